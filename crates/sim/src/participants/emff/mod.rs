//! The currents in the coils, the loads that come of them, and what a magnetometer reads.

mod circuits;
mod crowded;
mod held;
mod ideal;
mod sources;

pub(crate) use held::HeldLoads;

use crate::Tick;
use crate::noise::{Noise, Purpose};
use lodestone_model::{Body, CoilCommand, Command, World, WorldCommand};
use lodestone_physics::magnetics::circuit::{
    Account, BatteryState, CircuitState, Energies, Network,
};
use lodestone_physics::magnetics::{Averaging, Crowd, CurrentChange, Drive, Tone, UniformField};
use lodestone_physics::{BodyId, LinkId, Vec3, Wrench, with_body_ids};
use serde::{Deserialize, Serialize};
use sources::Sources;
use std::sync::Arc;

/// It has both the loads for the plant to hold over the tick, and what the plant needs to sub-step those that vary too
/// fast to be held: the currents, or the circuits that they flow in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EmffAnswer {
    /// One per body.
    pub bodies: Vec<EmffReport>,
    /// One for each magnet, and each coil that may carry current: its body and link, and its load in world axes about
    /// that link's centre of mass.
    pub loads: Vec<(BodyId, LinkId, Wrench)>,
    /// Whether any body's report has `power`.
    pub counts_energy: bool,
    /// The world's own.
    pub field: UniformField,
    /// As the tick begins, if circuits are on.
    pub network: Option<Arc<Network>>,
    pub current_change: CurrentChange,
    /// What the user should hear of, each with its body.
    pub warnings: Vec<(BodyId, String)>,
    /// No body has a coil, a magnet or a magnetometer, so it holds for as long as the world does.
    #[serde(skip)]
    is_inert: bool,
    #[serde(skip)]
    scratch: Option<Box<HeldLoads>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EmffReport {
    pub coils: Vec<CoilReading>,
    /// `None` unless circuits are on or it has a battery.
    pub power: Option<Power>,
    /// With circuits off: its battery runs flat this long into the tick, and its currents then stop.
    pub runs_flat_after_s: Option<f64>,
    /// At mid-tick, with AC averaged, in the magnetometer's axes.
    pub field_t: Option<Vec3>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CoilReading {
    pub commanded: Drive,
    /// At its strongest frequency.
    pub carried: Drive,
    /// At its peak; zero with no circuit.
    pub voltage_v: f64,
    /// By its greatest current or voltage, or by an empty battery.
    pub is_limited: bool,
}

/// Means over the tick that begins; and the energies and the charge at its start.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Power {
    pub supplied_w: f64,
    pub heat_w: f64,
    pub delivered_w: f64,
    /// What its loads receive, over what all bodies supply.
    pub efficiency: f64,
    pub so_far: Energies,
    pub charge_j: Option<f64>,
}

/// What is remembered of one body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Electrics {
    drives: Vec<Drive>,
    /// One per coil while circuits are on.
    circuits: Vec<CircuitState>,
    /// The velocity and the rate of each coil and magnet in the tick before, while circuits are on.
    twists: Vec<[Vec3; 2]>,
    account: Account,
    /// Of a clipped current, and of a flat battery.
    has_warned: bool,
    has_warned_flat: bool,
}

/// The stretch of time that an answer is for.
struct Interval {
    from_s: f64,
    step_s: f64,
    averaging: Averaging,
    field: UniformField,
}

impl Interval {
    /// From this tick on, for a number of `ticks`.
    fn new(world: &World, tick: &Tick, ticks: u64) -> Self {
        let from_s = world.time_s(tick.index);
        let (environment, tick_s) = (&world.settings.environment, world.tick_s());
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
}

impl Electrics {
    fn new(body: &Body) -> Self {
        let battery = body.devices.battery.map(|own| BatteryState {
            capacity_j: own.capacity_j,
            charge_j: own.charge_j,
        });
        Self {
            drives: body.start.coil_drive.clone(),
            account: Account {
                battery,
                ..Account::default()
            },
            ..Self::default()
        }
    }
}

impl Power {
    /// For what `flowed` in a tick of `step_s`, from an account as that tick began.
    fn new(account: &Account, flowed: &Energies, efficiency: f64, step_s: f64) -> Self {
        Self {
            supplied_w: flowed.supplied_j / step_s,
            heat_w: flowed.heat_j / step_s,
            delivered_w: flowed.delivered_j / step_s,
            efficiency,
            so_far: account.so_far,
            charge_j: account.battery.map(|battery| battery.charge_j),
        }
    }
}

/// `ticks` have passed since the last step. The `answer` is a new one, or the last for this same world.
pub fn step(
    world: &World,
    memory: &mut Vec<Electrics>,
    tick: &Tick,
    ticks: u64,
    answer: &mut EmffAnswer,
) -> Result<(), String> {
    if answer.is_inert {
        return Ok(());
    }
    take_commands(world, memory, tick);
    let (has_circuits, now) = (
        world.settings.emff.circuits,
        Interval::new(world, tick, ticks),
    );
    answer
        .bodies
        .resize_with(world.bodies.len(), Default::default);
    for ((electrics, body), report) in memory.iter_mut().zip(&world.bodies).zip(&mut answer.bodies)
    {
        report.coils.clear();
        report.coils.extend(
            electrics
                .drives
                .iter()
                .zip(&body.coils)
                .map(|(drive, coil)| ideal::clipped(drive, coil)),
        );
        report.power = None;
        report.runs_flat_after_s = None;
        if !has_circuits {
            ideal::supply(body, &mut electrics.account, &now, report);
        }
    }
    answer.warnings.clear();
    answer.is_inert = !has_circuits
        && world.bodies.iter().all(|own| {
            own.coils.is_empty()
                && own.devices.magnets.is_empty()
                && own.devices.magnetometer.is_none()
        });
    let mut scratch = answer.scratch.take().unwrap_or_default();
    let sources = if has_circuits {
        // The network finds the currents.
        let every_coil = |_, _| Some(Tone::default());
        let mut sources = Sources::new(
            world,
            tick,
            0.5 * world.tick_s(),
            std::mem::take(&mut scratch.sources),
            every_coil,
        );
        scratch.mean_currents_a = circuits::step(&mut sources, memory, &now, answer)?;
        scratch.crowded.arrange(&sources, &scratch.mean_currents_a);
        sources
    } else {
        let sources = scratch.place(world, tick, &answer.bodies, &now);
        scratch.find(&sources, &now, &mut answer.loads)?;
        sources
    };
    let HeldLoads {
        mean_currents_a,
        crowded,
        ..
    } = &*scratch;
    crowded.each(&mut answer.bodies, |index, report| {
        report.field_t = read_magnetometer(
            &sources,
            mean_currents_a,
            crowded.crowd(),
            tick,
            BodyId(index),
            &now,
        )?;
        Ok::<_, String>(())
    })?;
    for (index, (report, electrics)) in with_body_ids(answer.bodies.iter().zip(memory)) {
        let has_warned = if report.is_flat() {
            &mut electrics.has_warned_flat
        } else {
            &mut electrics.has_warned
        };
        if !*has_warned && let Some(text) = report.limit() {
            *has_warned = true;
            answer.warnings.push((
                index,
                text + "; emff/coils and /diagnostics show when that happens again",
            ));
        }
    }
    scratch.sources = sources.all;
    answer.scratch = Some(scratch);
    answer.field = now.field;
    answer.counts_energy = answer.bodies.iter().any(|report| report.power.is_some());
    Ok(())
}

/// Also takes over the circuits' state from the plant, if that sub-stepped them in the tick before.
fn take_commands(world: &World, memory: &mut Vec<Electrics>, tick: &Tick) {
    memory.extend(world.bodies[memory.len()..].iter().map(Electrics::new));
    if let Some(network) = &tick.contacts.network {
        circuits::adopt(network, memory);
    }
    for command in tick.commands() {
        let (body, drives) = match command {
            Command::Coils {
                body,
                command: CoilCommand::Currents(amperes),
            } => (body, amperes.iter().copied().map(Drive::dc).collect()),
            Command::Coils {
                body,
                command: CoilCommand::Drives(drives),
            } => (body, drives.clone()),
            _ => continue,
        };
        // The body may have been deleted since, and its name taken by another.
        if let Some(own) = world
            .find(body)
            .ok()
            .map(|body| &mut memory[body].drives)
            .filter(|own| own.len() == drives.len())
        {
            *own = drives;
        }
    }
    let has_circuits = world.settings.emff.circuits;
    // A velocity that changed fast, or by a jump, says nothing of how it will go on.
    let was_moved = || {
        tick.commands().any(|command| {
            matches!(
                command,
                Command::World(WorldCommand::Place { .. }) | Command::World(WorldCommand::Restore)
            )
        })
    };
    let keeps_twists = has_circuits && tick.contacts.network.is_none() && !was_moved();
    for (electrics, body) in memory.iter_mut().zip(&world.bodies) {
        electrics.drives.truncate(body.coils.len());
        electrics.circuits.resize(
            if has_circuits { body.coils.len() } else { 0 },
            CircuitState::default(),
        );
        if !keeps_twists {
            electrics.twists.clear();
        }
        if body.is_deleted {
            electrics.account.battery = None;
        }
    }
}

/// It feels the body's own coils too.
fn read_magnetometer(
    sources: &Sources,
    steady_a: &[f64],
    crowd: Option<&Crowd>,
    tick: &Tick,
    index: BodyId,
    now: &Interval,
) -> Result<Option<Vec3>, String> {
    let (world, body) = (sources.world, &sources.world.bodies[index]);
    let Some(sensor) = body.devices.magnetometer else {
        return Ok(None);
    };
    let pose = tick.states[index]
        .root()
        .coasted_pose(body.mechanism.root().mass.com_m, 0.5 * world.tick_s())
        * sensor.root_from_sensor;
    let field_t = now.field.mid_tick_t
        + sources
            .field_t(pose.translation.vector, steady_a, crowd, index)
            .map_err(|other| {
                format!(
                    "the magnetometer of {} lies in a coil or a magnet of {}",
                    body.name, world.bodies[other].name
                )
            })?;
    let noise =
        Noise::new(world, index, tick.index, Purpose::Magnetometer).normal() * sensor.noise_t;
    Ok(Some(
        pose.rotation.inverse_transform_vector(&field_t) + noise,
    ))
}

impl EmffReport {
    /// What a coil carries with circuits off, or `None` if that is nothing.
    #[inline]
    pub(crate) fn given_current(&self, coil: usize) -> Option<Tone> {
        self.coils
            .get(coil)
            .filter(|reading| reading.carried.current_a != 0.0)
            .map(|reading| reading.carried.tone())
    }

    fn is_flat(&self) -> bool {
        self.power.is_some_and(|power| power.charge_j == Some(0.0))
    }

    /// In words, of the first coil that cannot do as it was told.
    pub fn limit(&self) -> Option<String> {
        let (coil, reading) = self
            .coils
            .iter()
            .enumerate()
            .find(|(_, reading)| reading.is_limited)?;
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let (asked_a, given_a) = (
            rounded(reading.commanded.current_a),
            rounded(reading.carried.current_a),
        );
        Some(if self.is_flat() {
            "its battery is empty, so its drivers give no voltage".into()
        } else if reading.carried.is_loaded() {
            format!("coil {coil} has a load, but receives nothing while emff.circuits is off")
        } else if reading.voltage_v == 0.0 {
            format!("coil {coil} is clipped from {asked_a} A to its limit of {given_a} A")
        } else {
            format!(
                "coil {coil} is clipped from {asked_a} A to {given_a} A, and driven with {} V",
                rounded(reading.voltage_v)
            )
        })
    }
}

impl EmffAnswer {
    /// −Σ M·I·I over the pairs, and −m·B, whose gradient is the load at steady currents. NaN if the model has no M.
    pub fn potential_j(&self, world: &World, tick: &Tick) -> f64 {
        let current_of = |body: BodyId, coil: usize| self.bodies.get(body.0)?.given_current(coil);
        let (sources, time_s) = (
            Sources::new(world, tick, 0.0, Vec::new(), current_of),
            world.time_s(tick.index),
        );
        let product = |a: &Tone, b: &Tone| Averaging::USUAL.mean_product(a, b, time_s, 0.0);
        let of_pairs = sources.pairs().map(|pair| {
            pair.ok().and_then(|own| {
                Some(
                    own.coupling.mutual_h?
                        * product(&sources.all[own.a].current, &sources.all[own.b].current),
                )
            })
        });
        let field_t = world.settings.environment.field_t(time_s);
        let in_field = sources
            .all
            .iter()
            .map(|own| own.coil.moment().dot(&field_t) * product(&own.current, &Tone::ONE));
        0.0 - of_pairs
            .map(|joules| joules.unwrap_or(f64::NAN))
            .chain(in_field)
            .sum::<f64>()
    }
}
