//! The participant `emff`: the currents in the coils, the loads that come of them, and what each
//! magnetometer reads. EMFF stands for electromagnetic formation flight.
//!
//! | Module | Job |
//! |---|---|
//! | `memory` | What is kept of each body from tick to tick, and the commands that change it |
//! | `surroundings` | The world's field at each body, and the sunlight that charges its battery |
//! | `ideal` | The currents with `emff.circuits` off |
//! | `circuits` | The currents and the loads with `emff.circuits` on |
//! | `sources` | The coils and magnets at mid-tick, and the load of one pair |
//! | `summation` | The sum over all pairs |
//! | `held` | The loads of prescribed currents, which the plant holds over the tick |
//! | `law` | The parts of a tick as a law, which the plant sub-steps |
//! | `induced` | That law as the tick begins, in a world with iron rods or conductors |
//! | `warnings` | Clipped currents, and point magnets that are too near |
//! | `field` | The magnetic field at a point, and the magnetometers |
//! | `answer` | What the plant and the topics are told |

mod answer;
mod circuits;
mod field;
mod held;
mod ideal;
mod induced;
mod law;
mod memory;
mod sources;
mod summation;
mod surroundings;
mod warnings;

pub use answer::{CoilPower, CoilReading, EmffAnswer, EmffReport, SunlightReport};
pub(crate) use field::magnetic_field_t;
pub(crate) use held::HeldLoads;
pub(crate) use law::fill_law;
pub use memory::CoilMemory;
pub use sources::CoilsIntersect;

use crate::{SensorError, Tick};
use field::Magnetometers;
use induced::InducedStart;
use lodestone_model::{Body, World};
use lodestone_physics::magnetics::circuit::Overcoupled;
use lodestone_physics::magnetics::{Averaging, Tone, Tones};

/// Why `emff` cannot answer a tick.
#[derive(Clone, Debug, thiserror::Error)]
pub enum EmffError {
    /// Two coils or magnets are where their force has no value.
    #[error(transparent)]
    CoilsIntersect(#[from] CoilsIntersect),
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
    /// The law as the tick begins, if the world has iron rods or conductors.
    induced: Option<InducedStart>,
}

/// The stretch of time that an answer is for.
struct AnswerInterval {
    from_s: f64,
    step_s: f64,
    averaging: Averaging,
}

impl AnswerInterval {
    /// Returns the interval that begins with `tick`, and lasts a number of `ticks`.
    fn new(world: &World, tick: &Tick, ticks: u64) -> Self {
        Self {
            from_s: world.time_s(tick.index),
            step_s: world.time_s(ticks),
            averaging: world.settings.emff.ac.averaging(),
        }
    }

    /// Returns the mean of the product of two currents over the interval, in A².
    #[inline]
    fn mean_product(&self, a: &[Tone], b: &[Tone]) -> f64 {
        self.averaging.mean_of_sums(a, b, self.from_s, self.step_s)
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
    answer.warnings.clear();
    answer
        .bodies
        .resize_with(world.bodies.len(), EmffReport::default);
    surroundings::meet_surroundings(world, tick, &interval, memory, &mut answer.bodies);
    drive_coils(world, memory, &interval, &mut answer.bodies);

    let mut scratch = match answer.scratch.take() {
        Some(scratch) => scratch,
        None => Box::new(EmffScratch {
            held: HeldLoads::default(),
            magnetometers: Magnetometers::new(world)?,
            induced: world
                .bodies
                .iter()
                .any(Body::has_induced_parts)
                .then(InducedStart::default),
        }),
    };
    let EmffScratch {
        held,
        magnetometers,
        induced,
    } = &mut *scratch;
    let mut sources;
    if has_circuits {
        // Any coil may carry current, which the network finds.
        sources = held.place_sources(world, tick, |_, _| Some(Tones::from([Tone::default()])));
        held.mean_currents_a =
            circuits::step(&mut sources, memory, &interval, induced.as_mut(), answer)?;
        held.summation.arrange(&sources, &held.mean_currents_a);
    } else {
        sources = held.place_live_sources(world, tick, &answer.bodies, &interval);
        if let Some(induced) = induced {
            held.arrange(&sources, &interval);
            induced.evaluate(world, tick, memory, answer);
        } else {
            held.find_loads(&sources, &interval, &answer.bodies, &mut answer.loads)?;
        }
    }
    for (source, &mean_current_a) in sources.list.iter().zip(&held.mean_currents_a) {
        if let Some(coil) = source.coil_index {
            answer.bodies[source.body].coils[coil].mean_current_a = mean_current_a;
        }
    }
    magnetometers.read(&sources, held, induced.as_ref(), &mut answer.bodies)?;
    warnings::warn_of_near_dipoles(world, &sources.list, memory, answer);
    warnings::warn_of_limits(world, memory, answer);
    held.sources = sources.list;

    answer.scratch = Some(scratch);
    answer.counts_energy = answer.bodies.iter().any(|report| report.power.is_some());
    answer.is_inert = !has_circuits && !world.bodies.iter().any(concerns_emff);
    Ok(())
}

/// Begins each body's report with the currents that its drivers are asked for. With circuits off,
/// that also settles what the coils carry and what they draw from the battery.
fn drive_coils(
    world: &World,
    memory: &mut [CoilMemory],
    interval: &AnswerInterval,
    reports: &mut [EmffReport],
) {
    for ((memory, body), report) in memory.iter_mut().zip(&world.bodies).zip(reports) {
        report.coils.clear();
        let coils = memory.drives.iter().zip(&body.coils);
        report
            .coils
            .extend(coils.map(|(drive, coil)| ideal::clip_current(drive, coil)));
        report.power = None;
        report.rod_polarisations_t.clear();
        report.eddy_heat_w = None;
        report.runs_flat_after_s = None;
        if !world.settings.emff.circuits {
            ideal::limit_by_supply(body, &memory.account, &mut report.coils);
            ideal::account_for_heat(body, &mut memory.account, interval, report);
        }
    }
}

/// Returns whether a body has anything that makes or reads a magnetic field, or stores energy.
fn concerns_emff(body: &Body) -> bool {
    body.is_magnetic()
        || body.sensors.magnetometer.is_some()
        || body.battery.is_some()
        || !body.panels.is_empty()
}
