//! The currents in the coils, the loads that come of them, and what a magnetometer reads.

mod circuits;
mod crowded;
mod sources;

use crate::Tick;
use crate::noise::{Noise, Purpose};
use crowded::Crowded;
use lodestone_model::{Body, Command, MountedCoil, World};
use lodestone_physics::magnetics::circuit::{CircuitState, Energies};
use lodestone_physics::magnetics::{AcMode, Crowd, Drive};
use lodestone_physics::{LinkId, Vec3, Wrench};
use serde::{Deserialize, Serialize};
use sources::{Source, Sources};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EmffAnswer {
    /// One per body.
    pub bodies: Vec<EmffReport>,
    /// One for each magnet, and each coil that may carry current: its body and link, and its load in world axes about
    /// that link's centre of mass.
    pub loads: Vec<(usize, LinkId, Wrench)>,
    /// What the user should hear of, each with its body.
    pub warnings: Vec<(usize, String)>,
    /// No body has a coil, a magnet or a magnetometer, so it holds for as long as the world does.
    #[serde(skip)]
    is_inert: bool,
    /// Only room, for the next tick's sources, their mean currents and their crowd.
    #[serde(skip)]
    room: (Vec<Source>, Vec<f64>, Crowded),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EmffReport {
    pub coils: Vec<CoilReading>,
    /// `None` unless its coils are circuits.
    pub power: Option<Power>,
    /// The mean over the tick, in the magnetometer's axes.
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
    so_far: Energies,
    charge_j: f64,
    has_warned: bool,
}

struct Interval {
    from_s: f64,
    step_s: f64,
    /// The world's own, at mid-tick.
    field_t: Vec3,
}

impl Electrics {
    fn new(body: &Body) -> Self {
        Self {
            drives: body.start.drives(),
            charge_j: body.devices.battery.map_or(0.0, |own| own.charge_j),
            ..Self::default()
        }
    }

    /// As they are with ideal sources.
    fn report(&self, body: &Body, report: &mut EmffReport) {
        let reading = |(commanded, mounted): (&Drive, &MountedCoil)| {
            let most_a = mounted.max_current_a.unwrap_or(f64::INFINITY);
            let carried = Drive { current_a: commanded.current_a.clamp(-most_a, most_a), ..*commanded };
            CoilReading { commanded: *commanded, carried, voltage_v: 0.0, is_limited: carried != *commanded }
        };
        report.coils.clear();
        report.coils.extend(self.drives.iter().zip(&body.coils).map(reading));
        (report.power, report.field_t) = (None, None);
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
    let (settings, from_s, half_tick_s) = (&world.settings.emff, world.time_s(tick.index), 0.5 * world.tick_s());
    let now = Interval {
        from_s,
        step_s: world.time_s(ticks),
        field_t: world.settings.environment.field_t(from_s + half_tick_s),
    };
    answer.bodies.resize_with(world.bodies.len(), Default::default);
    memory.iter().zip(&world.bodies).zip(&mut answer.bodies).for_each(|((own, body), report)| own.report(body, report));
    answer.warnings.clear();
    answer.is_inert = !settings.circuits
        && world
            .bodies
            .iter()
            .all(|own| own.coils.is_empty() && own.devices.magnets.is_empty() && own.devices.magnetometer.is_none());
    let (room, mut steady_a, mut crowded) = std::mem::take(&mut answer.room);
    let drive_of = |body: usize, coil: usize| {
        Some(answer.bodies[body].coils[coil].carried).filter(|own| own.current_a != 0.0 || settings.circuits)
    };
    let mut sources = Sources::new(world, tick, half_tick_s, room, drive_of);
    if settings.circuits {
        steady_a = circuits::step(&mut sources, memory, &now, answer)?;
        crowded.arrange(&sources, &steady_a);
    } else {
        let product = |a: &Drive, b: &Drive| a.mean_product(b, settings.ac, from_s, now.step_s);
        steady_a.clear();
        steady_a.extend(sources.all.iter().map(|own| product(&own.drive, &Drive::dc(1.0))));
        sources.begin_loads(&steady_a, now.field_t, &mut answer.loads);
        crowded.arrange(&sources, &steady_a);
        crowded.add_every_pair(&sources, product, &mut answer.loads)?;
        sources.finish_loads(&mut answer.loads);
    }
    crowded.each(&mut answer.bodies, |index, report| {
        read_magnetometer(&sources, &steady_a, crowded.crowd(), tick, index, &now).map(|own| report.field_t = own)
    })?;
    for (index, (report, own)) in answer.bodies.iter().zip(memory).enumerate() {
        let warning = report.limit().filter(|_| !std::mem::replace(&mut own.has_warned, true));
        answer
            .warnings
            .extend(warning.map(|text| (index, text + "; emff/coils and /diagnostics show when that happens again")));
    }
    answer.room = (sources.all, steady_a, crowded);
    Ok(())
}

fn take_commands(world: &World, memory: &mut Vec<Electrics>, tick: &Tick) {
    memory.extend(world.bodies[memory.len()..].iter().map(Electrics::new));
    for command in tick.commands() {
        let (body, drives) = match command {
            Command::Current { body, amperes } => (body, amperes.iter().copied().map(Drive::dc).collect()),
            Command::Drive { body, drives } => (body, drives.clone()),
            _ => continue,
        };
        // The body may have been deleted since, and its name taken by another.
        if let Some(own) =
            world.find(body).ok().map(|body| &mut memory[body].drives).filter(|own| own.len() == drives.len())
        {
            *own = drives;
        }
    }
    for (own, body) in memory.iter_mut().zip(&world.bodies) {
        own.drives.truncate(body.coils.len());
        own.twists.retain(|_| world.settings.emff.circuits);
        own.circuits.resize(if world.settings.emff.circuits { body.coils.len() } else { 0 }, CircuitState::default());
    }
}

/// It feels the body's own coils too.
fn read_magnetometer(
    sources: &Sources,
    steady_a: &[f64],
    crowd: Option<&Crowd>,
    tick: &Tick,
    index: usize,
    now: &Interval,
) -> Result<Option<Vec3>, String> {
    let (world, body) = (sources.world, &sources.world.bodies[index]);
    let Some(sensor) = body.devices.magnetometer else { return Ok(None) };
    let pose = tick.states[index].root().coasted_pose(body.mechanism.root().mass.com_m, 0.5 * world.tick_s())
        * sensor.root_from_sensor;
    let field_t = now.field_t
        + sources.field_t(pose.translation.vector, steady_a, crowd, index).map_err(|other| {
            format!("the magnetometer of {} lies in a coil or a magnet of {}", body.name, world.bodies[other].name)
        })?;
    let noise = Noise::new(world, index, tick.index, Purpose::Magnetometer).normal() * sensor.noise_t;
    Ok(Some(pose.rotation.inverse_transform_vector(&field_t) + noise))
}

impl EmffReport {
    /// In words, of the first coil that cannot do as it was told.
    pub fn limit(&self) -> Option<String> {
        let (coil, reading) = self.coils.iter().enumerate().find(|(_, reading)| reading.is_limited)?;
        let rounded = |value: f64| (value * 1e3).round() / 1e3;
        let (asked_a, given_a) = (rounded(reading.commanded.current_a), rounded(reading.carried.current_a));
        Some(match self.power {
            None => format!("coil {coil} is clipped from {asked_a} A to its limit of {given_a} A"),
            Some(Power { charge_j: Some(0.0), .. }) => "its battery is empty, so its drivers give no voltage".into(),
            Some(_) => format!(
                "coil {coil} is clipped: it is asked for {asked_a} A, and driven with {} V",
                rounded(reading.voltage_v)
            ),
        })
    }
}

impl EmffAnswer {
    /// −Σ M·I·I over the pairs, and −m·B, whose gradient is the load at steady currents. NaN if the model has no M.
    pub fn potential_j(&self, world: &World, tick: &Tick) -> f64 {
        let drive_of = |body: usize, coil: usize| {
            self.bodies.get(body)?.coils.get(coil).map(|own| own.carried).filter(|own| own.current_a != 0.0)
        };
        let (sources, time_s) = (Sources::new(world, tick, 0.0, Vec::new(), drive_of), world.time_s(tick.index));
        let product = |a: &Drive, b: &Drive| a.mean_product(b, AcMode::Averaged, time_s, 0.0);
        let of_pairs = sources.pairs().map(|pair| {
            pair.ok().and_then(|own| {
                Some(own.coupling.mutual_h? * product(&sources.all[own.a].drive, &sources.all[own.b].drive))
            })
        });
        let field_t = world.settings.environment.field_t(time_s);
        let in_field =
            sources.all.iter().map(|own| own.coil.moment().dot(&field_t) * product(&own.drive, &Drive::dc(1.0)));
        0.0 - of_pairs.map(|joules| joules.unwrap_or(f64::NAN)).chain(in_field).sum::<f64>()
    }
}
