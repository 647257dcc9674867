//! Boils one bag down to what its report shows, in one pass and in bounded memory.

use super::chart::Section;
use super::panels::{Panel, Panels, Room};
use crate::ReportError;
use crate::motion::{Angles, body_rate};
use indexmap::IndexMap;
use lodestone_bag::{BagReader, Entry};
use lodestone_input::InputError;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::geometry_msgs::WrenchStamped;
use lodestone_messages::lodestone_msgs::{
    Contacts, FanState, FormationState, MotionProgress, Power, Totals, WheelStates,
};
use lodestone_messages::sensor_msgs::JointState;
use lodestone_messages::std_msgs::Float64MultiArray;
use lodestone_model::{Body, ScriptLine, World};
use lodestone_physics::Vec3;
use lodestone_physics::checkpoint::checkpoint;
use lodestone_record::recorded;
use lodestone_record::recorded::decode;
use lodestone_sim::Summary;
use lodestone_topics as topics;
use lodestone_topics::inputs::vector;
use std::path::Path;

const SHOWN_COMMANDS: usize = 100;
/// With more bodies than this, only the nearest and the furthest pair are drawn.
const MAX_PAIRED: usize = 4;

const BALANCE_NOTE: &str = "Drift is the change since the start. It measures the integrator only while nothing else \
    acts: fans, pushes, drag, gravity, an orbit, a fixed body, damping, friction, a change of current and a spawn all move these sums.";
const NO_TOTALS_NOTE: &str = "This bag has no /totals, so there is no energy or momentum. lodestone rerun --out DIR records one that has.";

#[derive(Default)]
pub struct Run {
    pub name: String,
    /// At the end. `None` for a run that was not recorded.
    pub world: Option<World>,
    pub summary: Option<Summary>,
    pub was_cut_short: bool,
    pub duration_s: f64,
    /// The first of those from outside, and how many there are.
    pub commands: Vec<ScriptLine>,
    pub command_count: usize,
    pub sections: Vec<Section>,
}

struct Followed {
    panels: Panels,
    angles: Angles,
    start_m: Option<Vec3>,
    can_move: bool,
    /// It moves or has coils, so that its distance from others matters.
    is_active: bool,
}

struct Digest<'a> {
    bag: &'a Path,
    bodies: IndexMap<String, Followed>,
    max_bodies: usize,
    overall: Panels,
    room: Room,
    /// Energy, momentum and angular momentum.
    first_totals: Option<(f64, Vec3, Vec3)>,
}

impl Run {
    /// It plots up to `max_bodies` bodies, in about `points` points.
    pub fn read(
        bag: &Path,
        name: &str,
        max_bodies: usize,
        points: usize,
    ) -> Result<Self, ReportError> {
        let mut run = Self {
            name: name.into(),
            ..Self::default()
        };
        if let Some(summary) = recorded::summary_in(bag).filter(|_| !bag.join("bag").exists()) {
            return Ok(Self {
                duration_s: summary.time_s,
                summary: Some(summary),
                ..run
            });
        }
        let room = Room { points, curves: 0 };
        let mut digest = Digest {
            bag,
            bodies: IndexMap::new(),
            max_bodies,
            overall: Panels::default(),
            room,
            first_totals: None,
        };
        let (mut reader, mut start_ns) = (BagReader::open(bag)?, None);
        // A body's first messages come before the world that has it, so that is read ahead.
        digest.admit(&first_world(bag, &mut reader)?);
        while let Some(entry) = reader.next_entry()? {
            checkpoint();
            run.duration_s = entry
                .time_ns
                .saturating_sub(*start_ns.get_or_insert(entry.time_ns))
                as f64
                / 1e9;
            if let Some(world) = recorded::world(bag, &entry)? {
                digest.admit(run.world.insert(world));
            } else if let Some(line) = recorded::command(bag, &entry)?.filter(|line| !line.scripted)
            {
                run.commands
                    .extend((run.command_count < SHOWN_COMMANDS).then_some(line));
                run.command_count += 1;
            } else if max_bodies > 0 {
                digest.take(&entry, run.duration_s)?;
            }
        }
        reader.warn_if_cut_short();
        let sections = digest.sections(run.world.as_ref().map_or(0, |world| world.bodies.len()));
        Ok(Self {
            summary: recorded::summary(&reader),
            was_cut_short: reader.was_cut_short(),
            sections,
            ..run
        })
    }
}

fn first_world(bag: &Path, reader: &mut BagReader) -> Result<World, ReportError> {
    while let Some(entry) = reader.next_entry()? {
        if let Some(world) = recorded::world(bag, &entry)? {
            reader.go_to(Default::default());
            return Ok(world);
        }
    }
    Err(recorded::not_ours(bag).into())
}

fn greatest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

impl Digest<'_> {
    /// Where there is no room for all, robots and coils go first, and scenery last.
    fn admit(&mut self, world: &World) {
        let mut new: Vec<&Body> = world
            .bodies
            .iter()
            .filter(|body| !self.bodies.contains_key(&body.name))
            .collect();
        new.sort_by_key(|body| {
            (
                body.vehicle.is_none() && body.coils.is_empty(),
                body.mechanism.is_immovable(),
            )
        });
        for body in new.into_iter().take(self.max_bodies - self.bodies.len()) {
            let can_move = !body.mechanism.fixed;
            let is_active = can_move || !body.coils.is_empty();
            self.bodies.insert(
                body.name.clone(),
                Followed {
                    panels: Panels::default(),
                    angles: Angles::default(),
                    start_m: None,
                    can_move,
                    is_active,
                },
            );
        }
    }

    fn take(&mut self, entry: &Entry, time_s: f64) -> Result<(), InputError> {
        match entry.topic.name.as_str() {
            topics::MODEL_STATES_TOPIC => self.take_states(&decode(self.bag, entry)?, time_s),
            topics::TOTALS_TOPIC => self.take_totals(&decode(self.bag, entry)?, time_s),
            topics::FORMATION_STATE_TOPIC => {
                let FormationState {
                    position_error,
                    coil_use,
                    wheel_use,
                    ..
                } = decode(self.bag, entry)?;
                self.overall.add(
                    Panel::FormationError,
                    0,
                    time_s,
                    [position_error],
                    &mut self.room,
                );
                self.overall.add(
                    Panel::FormationUse,
                    0,
                    time_s,
                    [100.0 * coil_use.min(10.0), 100.0 * wheel_use],
                    &mut self.room,
                );
            }
            topics::CONTACTS_TOPIC => {
                let Contacts { contacts, .. } = decode(self.bag, entry)?;
                for (name, body) in &mut self.bodies {
                    let own = contacts
                        .iter()
                        .filter(|contact| contact.bodies.contains(name));
                    body.panels.add(
                        Panel::ContactLoad,
                        0,
                        time_s,
                        [greatest(own.map(|contact| contact.peak_force_n))],
                        &mut self.room,
                    );
                }
            }
            _ => self.take_of_body(entry, time_s)?,
        }
        Ok(())
    }

    fn take_of_body(&mut self, entry: &Entry, time_s: f64) -> Result<(), InputError> {
        let (name, topic) = topics::in_namespace(&entry.topic.name);
        let Some(Followed { panels, .. }) = self.bodies.get_mut(name) else {
            return Ok(());
        };
        let (bag, room) = (self.bag, &mut self.room);
        match topic {
            topics::PROGRESS_TOPIC => {
                let MotionProgress { progress, .. } = decode(bag, entry)?;
                panels.add(
                    Panel::PositionError,
                    0,
                    time_s,
                    [progress.error_position],
                    room,
                );
                panels.add(
                    Panel::AttitudeError,
                    0,
                    time_s,
                    [progress.error_attitude],
                    room,
                );
            }
            topics::FANS_TOPIC => {
                let FanState {
                    nozzle_opening: openings,
                    nozzle_thrust,
                    wrench,
                    ..
                } = decode(bag, entry)?;
                let mean = openings.iter().sum::<f64>() / openings.len() as f64;
                panels.add(
                    Panel::Nozzles,
                    0,
                    time_s,
                    [100.0 * greatest(openings.into_iter()), 100.0 * mean],
                    room,
                );
                panels.add(
                    Panel::Thrust,
                    0,
                    time_s,
                    [
                        vector(&wrench.force).norm(),
                        greatest(nozzle_thrust.into_iter()),
                    ],
                    room,
                );
            }
            topics::COIL_CURRENT_TOPIC => {
                let Float64MultiArray { data, .. } = decode(bag, entry)?;
                panels.add_named(
                    Panel::CoilCurrent,
                    time_s,
                    data.into_iter().enumerate(),
                    |coil| format!("coil {coil}"),
                    room,
                );
            }
            topics::COIL_WRENCH_TOPIC => {
                let WrenchStamped { wrench, .. } = decode(bag, entry)?;
                panels.add::<3>(
                    Panel::CoilForce,
                    0,
                    time_s,
                    vector(&wrench.force).into(),
                    room,
                );
                panels.add::<3>(
                    Panel::CoilTorque,
                    0,
                    time_s,
                    vector(&wrench.torque).into(),
                    room,
                );
            }
            topics::POWER_TOPIC => {
                let Power {
                    supplied,
                    heat,
                    received,
                    efficiency,
                    received_energy,
                    charge,
                    ..
                } = decode(bag, entry)?;
                panels.add(Panel::Power, 0, time_s, [supplied, heat, received], room);
                if received_energy > 0.0 {
                    panels.add(Panel::Efficiency, 0, time_s, [100.0 * efficiency], room);
                }
                if charge.is_finite() {
                    panels.add(Panel::Charge, 0, time_s, [charge], room);
                }
            }
            topics::WHEELS_TOPIC => {
                let WheelStates { momentum, .. } = decode(bag, entry)?;
                panels.add_named(
                    Panel::Wheels,
                    time_s,
                    momentum.into_iter().enumerate(),
                    |wheel| format!("wheel {wheel}"),
                    room,
                );
            }
            topics::CONTACT_WRENCH_TOPIC => {
                let WrenchStamped { wrench, .. } = decode(bag, entry)?;
                panels.add(
                    Panel::ContactLoad,
                    1,
                    time_s,
                    [vector(&wrench.force).norm()],
                    room,
                );
            }
            topics::JOINT_STATES_TOPIC => {
                let JointState { name, position, .. } = decode(bag, entry)?;
                let positions = position.into_iter().take(name.len()).enumerate();
                panels.add_named(
                    Panel::Joints,
                    time_s,
                    positions,
                    |joint| name[joint].clone(),
                    room,
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn take_states(&mut self, states: &ModelStates, time_s: f64) {
        let (room, mut active) = (&mut self.room, Vec::new());
        for ((name, pose), twist) in states.name.iter().zip(&states.pose).zip(&states.twist) {
            let Some(body) = self.bodies.get_mut(name) else {
                continue;
            };
            let position = Vec3::new(pose.position.x, pose.position.y, pose.position.z);
            active.extend(body.is_active.then_some((name, position)));
            if body.can_move {
                body.panels
                    .add::<3>(Panel::Position, 0, time_s, position.into(), room);
                let displacement = position - *body.start_m.get_or_insert(position);
                body.panels
                    .add::<3>(Panel::Displacement, 0, time_s, displacement.into(), room);
                body.panels
                    .add(Panel::Attitude, 0, time_s, body.angles.follow(pose), room);
                body.panels.add::<3>(
                    Panel::Velocity,
                    0,
                    time_s,
                    vector(&twist.linear).into(),
                    room,
                );
                body.panels.add::<3>(
                    Panel::BodyRates,
                    0,
                    time_s,
                    body_rate(pose, twist).into(),
                    room,
                );
            }
        }
        // A spawn only adds pairs at the end, so each keeps its line.
        let pairs =
            (0..active.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let distances = pairs
            .clone()
            .map(|(a, b)| (active[a].1 - active[b].1).norm());
        if active.len() > MAX_PAIRED {
            let range = distances.fold([f64::INFINITY, 0.0], |[least, most], next| {
                [next.min(least), next.max(most)]
            });
            self.overall
                .add(Panel::SeparationRange, 0, time_s, range, room);
        } else {
            let name = |line| {
                pairs.clone().nth(line).map_or(String::new(), |(a, b)| {
                    format!("{} to {}", active[a].0, active[b].0)
                })
            };
            self.overall
                .add_named(Panel::Separation, time_s, distances.enumerate(), name, room);
        }
    }

    fn take_totals(&mut self, totals: &Totals, time_s: f64) {
        let energies = [
            totals.kinetic_energy,
            totals.gravity_energy,
            totals.magnetic_energy,
            totals.spring_energy,
        ];
        let now = (
            energies.iter().sum::<f64>(),
            vector(&totals.momentum),
            vector(&totals.angular_momentum),
        );
        let (first, room) = (*self.first_totals.get_or_insert(now), &mut self.room);
        self.overall.add(Panel::Energy, 0, time_s, energies, room);
        self.overall
            .add(Panel::EnergyDrift, 0, time_s, [now.0 - first.0], room);
        self.overall.add::<3>(
            Panel::MomentumDrift,
            0,
            time_s,
            (now.1 - first.1).into(),
            room,
        );
        self.overall.add::<3>(
            Panel::AngularMomentumDrift,
            0,
            time_s,
            (now.2 - first.2).into(),
            room,
        );
    }

    fn sections(self, body_count: usize) -> Vec<Section> {
        let mut note = if self.first_totals.is_some() {
            BALANCE_NOTE
        } else {
            NO_TOTALS_NOTE
        }
        .to_owned();
        if body_count > self.bodies.len() {
            note += &format!(
                " Of {body_count} bodies, {} are plotted and measured against each other; lodestone plot draws any.",
                self.bodies.len()
            );
        }
        let of_body = |(title, body): (String, Followed)| Section {
            title,
            note: String::new(),
            charts: body.panels.charts(&self.room),
        };
        let overall = Section {
            title: "All bodies".into(),
            note,
            charts: self.overall.charts(&self.room),
        };
        self.bodies
            .into_iter()
            .map(of_body)
            .chain([overall])
            .collect()
    }
}
