//! The participant `emff`: the currents in the coils, the loads that come of them, and what each
//! magnetometer reads. EMFF stands for electromagnetic formation flight.
//!
//! | Module | Job |
//! |---|---|
//! | `memory` | What is kept of each body from tick to tick, and the commands that change it |
//! | `ideal` | The currents with `emff.circuits` off |
//! | `circuits` | The currents and the loads with `emff.circuits` on |
//! | `sources` | The coils and magnets at mid-tick, and the load of one pair |
//! | `summation` | The sum over all pairs |
//! | `held` | The loads of prescribed currents, which the plant holds over the tick |
//! | `field` | The magnetic field at a point, and the magnetometers |
//! | `answer` | What the plant and the topics are told |

mod answer;
mod circuits;
mod field;
mod held;
mod ideal;
mod memory;
mod sources;
mod summation;

pub use answer::{CoilPower, CoilReading, EmffAnswer, EmffReport};
pub(crate) use field::magnetic_field_t;
pub(crate) use held::HeldLoads;
pub use memory::CoilMemory;
pub use sources::CoilsIntersect;

use crate::{SensorError, Tick};
use field::Magnetometers;
use lodestone_model::{Body, World};
use lodestone_physics::magnetics::circuit::Overcoupled;
use lodestone_physics::magnetics::{Averaging, Tone, UniformField};
use lodestone_physics::with_body_ids;

/// Why `emff` cannot answer a tick.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EmffError {
    /// Two coils or magnets are where their force has no value.
    #[error(transparent)]
    CoilsIntersect(#[from] CoilsIntersect),
    /// Circuits are on, and a coil has none.
    #[error("a coil has no circuit")]
    MissingCircuit,
    /// The mutual inductances are too great for the coils' self-inductances.
    #[error(transparent)]
    Overcoupled(#[from] Overcoupled),
    /// A magnetometer cannot be mounted or read.
    #[error(transparent)]
    Magnetometer(#[from] SensorError),
}

/// What an answer keeps for the next, so that a warm tick need not allocate.
#[derive(Clone, Debug)]
struct EmffScratch {
    held: HeldLoads,
    magnetometers: Magnetometers,
}

/// The stretch of time that an answer is for.
struct AnswerInterval {
    from_s: f64,
    step_s: f64,
    averaging: Averaging,
    /// The environment's field over the interval's first tick.
    field: UniformField,
}

impl AnswerInterval {
    /// Returns the interval that begins with `tick`, and lasts a number of `ticks`.
    fn new(world: &World, tick: &Tick, ticks: u64) -> Self {
        let from_s = world.time_s(tick.index);
        let tick_s = world.tick_s();
        let environment = &world.settings.environment;
        let field = UniformField {
            mid_tick_t: environment.field_t(from_s + 0.5 * tick_s),
            rate_t_s: (environment.field_t(from_s + tick_s) - environment.field_t(from_s)) / tick_s,
        };
        Self {
            from_s,
            step_s: world.time_s(ticks),
            averaging: world.settings.emff.ac.averaging(),
            field,
        }
    }

    /// Returns the mean of the product of two currents over the interval, in A².
    #[inline]
    fn mean_product(&self, a: &Tone, b: &Tone) -> f64 {
        self.averaging.mean_product(a, b, self.from_s, self.step_s)
    }
}

/// Answers a tick, `ticks` after the last that was answered. `answer` must be a new one, or the
/// last for this same world.
pub fn answer(
    world: &World,
    memory: &mut Vec<CoilMemory>,
    tick: &Tick,
    ticks: u64,
    answer: &mut EmffAnswer,
) -> Result<(), EmffError> {
    if answer.is_inert {
        return Ok(());
    }
    memory::update(world, memory, tick);
    let has_circuits = world.settings.emff.circuits;
    let interval = AnswerInterval::new(world, tick, ticks);
    drive_coils(world, memory, &interval, &mut answer.bodies);

    let mut scratch = match answer.scratch.take() {
        Some(scratch) => scratch,
        None => Box::new(EmffScratch {
            held: HeldLoads::default(),
            magnetometers: Magnetometers::new(world)?,
        }),
    };
    let held = &mut scratch.held;
    let mut sources;
    if has_circuits {
        // Any coil may carry current, which the network finds.
        sources = held.place_sources(world, tick, |_, _| Some(Tone::default()));
        held.mean_currents_a = circuits::step(&mut sources, memory, &interval, answer)?;
        held.summation.arrange(&sources, &held.mean_currents_a);
    } else {
        sources = held.place_live_sources(world, tick, &answer.bodies, &interval);
        held.find_loads(&sources, &interval, &mut answer.loads)?;
    }
    for (source, &mean_current_a) in sources.list.iter().zip(&held.mean_currents_a) {
        if let Some(coil) = source.coil_index {
            answer.bodies[source.body].coils[coil].mean_current_a = mean_current_a;
        }
    }
    let magnetometers = &mut scratch.magnetometers;
    magnetometers.read(&sources, held, &interval, &mut answer.bodies)?;
    held.sources = sources.list;

    warn_of_limits(memory, answer);
    answer.scratch = Some(scratch);
    answer.field = interval.field;
    answer.counts_energy = answer.bodies.iter().any(|report| report.power.is_some());
    answer.is_inert = !has_circuits && !world.bodies.iter().any(is_magnetic);
    Ok(())
}

/// Begins each body's report with the currents that its drivers are asked for. With circuits off,
/// that also settles what the coils carry and what they draw from the battery.
fn drive_coils(
    world: &World,
    memory: &mut [CoilMemory],
    interval: &AnswerInterval,
    reports: &mut Vec<EmffReport>,
) {
    reports.resize_with(world.bodies.len(), EmffReport::default);
    for ((memory, body), report) in memory.iter_mut().zip(&world.bodies).zip(reports) {
        report.coils.clear();
        let coils = memory.drives.iter().zip(&body.coils);
        report
            .coils
            .extend(coils.map(|(drive, coil)| ideal::clip_current(drive, coil)));
        report.power = None;
        report.runs_flat_after_s = None;
        if !world.settings.emff.circuits {
            ideal::limit_by_supply(body, &memory.account, &mut report.coils);
            ideal::drain_battery(body, &mut memory.account, interval, report);
        }
    }
}

/// Warns once for each body of a clipped current, and once of an empty battery.
fn warn_of_limits(memory: &mut [CoilMemory], answer: &mut EmffAnswer) {
    answer.warnings.clear();
    for (body, (report, memory)) in with_body_ids(answer.bodies.iter().zip(memory)) {
        let has_warned = if report.has_empty_battery() {
            &mut memory.has_warned_of_battery
        } else {
            &mut memory.has_warned_of_clipping
        };
        if !*has_warned && let Some(limit) = report.describe_limit() {
            *has_warned = true;
            let text = limit + "; emff/coils and /diagnostics show when that happens again";
            answer.warnings.push((body, text));
        }
    }
}

/// Returns whether a body has anything that makes or reads a magnetic field.
fn is_magnetic(body: &Body) -> bool {
    !body.coils.is_empty() || !body.magnets.is_empty() || body.sensors.magnetometer.is_some()
}
