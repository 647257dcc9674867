//! Whether a command fits the world.

use crate::{
    Body, CoilCommand, Command, FacilityCommand, FacilityPart, FormationCommand, Malfunction,
    MobilityCommand, PlantCommand, Upkeep, World, WorldCommand, check,
};
use lodestone_flight::formation::Target;
use lodestone_flight::{ManipulatorMode, ManipulatorOrder, Vehicle};
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::{BodyId, LinkState, Vec3};
use serde_json::json;

/// They are solved together, at a cost that grows as the cube.
const MAX_CIRCUITS: usize = 300;

impl World {
    /// Refuses a command that does not fit this world.
    pub(super) fn check(&self, command: &Command) -> Result<(), String> {
        self.check_contents(command)?;
        self.check_tick_for(command)
    }

    fn check_contents(&self, command: &Command) -> Result<(), String> {
        match command {
            Command::Mobility {
                body,
                command: MobilityCommand::Goal(_),
            }
            | Command::Mobility {
                body,
                command: MobilityCommand::Cancel { goal_id: _ },
            }
            | Command::Mobility {
                body,
                command: MobilityCommand::Dock(_),
            } => self.robot(Some(body)).map(drop),
            Command::Latch { body, latch, .. } => {
                self.bodies[self.find(body)?].latch(latch).map(drop)
            }
            Command::Mobility {
                body,
                command: MobilityCommand::Arm(_),
            } => self
                .robot(Some(body))?
                .2
                .arm
                .map(drop)
                .ok_or_else(|| format!("'{body}' has no arm; astrobee_arm is a model that has")),
            Command::Plant {
                body,
                command: PlantCommand::Manipulate(order),
            } => check_order(&self.bodies[self.find(body)?], order),
            Command::Facility(FacilityCommand::MeasuredLoad(load)) => self.check_facility_input(
                FacilityPart::Vehicles,
                load.force.iter().chain(&load.torque),
            ),
            Command::Facility(FacilityCommand::LegLengths(lengths_m)) => {
                self.check_facility_input(FacilityPart::Table, lengths_m)
            }
            Command::Mobility {
                body,
                command: MobilityCommand::Guide(input),
            } => input.check(self.robot(Some(body))?.2),
            Command::Mobility {
                body,
                command: MobilityCommand::Upkeep(Upkeep::AssumeMass(mass)),
            } => {
                check::position("", mass.com_m).map_err(|fault| fault.cause)?;
                self.robot(Some(body))
                    .and(mass.check().map_err(|cause| cause.to_string()))
            }
            Command::Mobility {
                body,
                command: MobilityCommand::Upkeep(_),
            } => self.robot(Some(body)).map(drop),
            Command::Plant {
                body,
                command: PlantCommand::Fail(failure),
            } => check_failure(failure, self.robot(Some(body))?.2),
            Command::World(WorldCommand::Place { body, root }) => check_place(
                &self.bodies[self.find(body)?],
                root,
                self.settings.environment.air_bearing,
            ),
            Command::World(WorldCommand::Restore)
            | Command::Formation(FormationCommand::Cancel { .. }) => Ok(()),
            Command::Coils {
                body,
                command: CoilCommand::Drives(drives),
            } => check::drives(
                body,
                self.bodies[self.find(body)?].coils.len(),
                drives,
                self.settings.emff.circuits,
            ),
            Command::Plant {
                body,
                command: PlantCommand::WheelTorques(torques_n_m),
            } => match self.bodies[self.find(body)?].devices.wheels.len() {
                count if count != torques_n_m.len() => Err(format!(
                    "{body} has {count} wheel(s), but {} torque(s) were given",
                    torques_n_m.len()
                )),
                _ if torques_n_m.iter().all(|torque| torque.is_finite()) => Ok(()),
                _ => Err("a wheel's torque must be a finite number".into()),
            },
            Command::Formation(FormationCommand::Goal(goal)) => goal
                .target
                .iter()
                .try_for_each(|target| self.with_members(target).map(drop)),
            Command::World(WorldCommand::Delete { body }) => self.find(body).map(drop),
            Command::Coils {
                body,
                command: CoilCommand::Currents(amperes),
            } => check::currents(body, self.bodies[self.find(body)?].coils.len(), amperes),
            Command::Plant {
                body,
                command: PlantCommand::Joints(goals),
            } => {
                let body = &self.bodies[self.find(body)?];
                goals
                    .iter()
                    .try_for_each(|goal| goal.index_in(body).map(drop))
            }
            Command::Plant {
                body,
                command: PlantCommand::Push(push),
            } => {
                let body = &self.bodies[self.find(body)?];
                let link = push
                    .link
                    .as_ref()
                    .map(|name| body.frame(name))
                    .transpose()?
                    .map(|frame| frame.link);
                let is_still = body.mechanism.fixed && link.unwrap_or_default().0 == 0;
                if !push
                    .force_n
                    .iter()
                    .chain(&push.torque_n_m)
                    .all(|part| part.is_finite())
                {
                    Err("a load must be finite numbers".into())
                } else if is_still {
                    Err(format!(
                        "'{}' is fixed there, so a push would do nothing",
                        body.name
                    ))
                } else {
                    Ok(())
                }
            }
            Command::World(WorldCommand::Spawn(body)) => self
                .check_name_is_free(&body.name)
                .and_then(|()| self.check_circuits(Some(body))),
            // A setting can be judged only by making it.
            Command::World(WorldCommand::Set(_)) => Ok(()),
        }
    }

    /// Checked. One that names no members is for every free body that has coils.
    pub fn with_members(&self, target: &Target) -> Result<Target, String> {
        let mut target = target.clone();
        if target.members.is_empty() {
            let able = self
                .present()
                .filter(|(_, body)| !body.coils.is_empty() && !body.mechanism.fixed);
            target.members = able.map(|(_, body)| body.name.clone()).collect();
            if target.members.len() < 2 {
                return Err(
                    "a formation needs two bodies that have coils and are not fixed".into(),
                );
            }
        }
        target.check()?;
        target
            .members
            .iter()
            .try_for_each(|name| self.member(name).map(drop))?;
        Ok(target)
    }

    /// The index of a body that can fly in a formation.
    pub fn member(&self, name: &str) -> Result<BodyId, String> {
        let index = self.find(name)?;
        match &self.bodies[index] {
            body if body.coils.is_empty() => Err(format!("'{name}' has no coils")),
            body if body.mechanism.fixed => Err(format!(
                "'{name}' is fixed, and a formation's members must be free"
            )),
            _ => Ok(index),
        }
    }

    /// With a body that is about to be added.
    pub fn check_circuits(&self, new: Option<&Body>) -> Result<(), String> {
        let bodies = || {
            self.bodies
                .iter()
                .chain(new)
                .filter(|_| self.settings.emff.circuits)
        };
        if let Some(body) =
            bodies().find(|body| body.coils.iter().any(|coil| coil.circuit.is_none()))
        {
            Err(format!(
                "with circuits on, each coil of '{}' needs its `circuit`",
                body.name
            ))
        } else if bodies().map(|body| body.coils.len()).sum::<usize>() > MAX_CIRCUITS {
            Err(format!(
                "with circuits on, a world has at most {MAX_CIRCUITS} coils"
            ))
        } else if self.settings.emff.circuits
            && self.settings.emff.model == CoilModel::ThesisPrinted
        {
            Err("circuits need a mutual inductance, which the thesis_printed model lacks".into())
        } else {
            Ok(())
        }
    }

    fn check_facility_input<'a>(
        &self,
        part: FacilityPart,
        numbers: impl IntoIterator<Item = &'a f64>,
    ) -> Result<(), String> {
        if self
            .facility
            .as_ref()
            .is_none_or(|own| own.settings.part != part)
        {
            Err(format!(
                "this needs a facility with `part: {}`",
                json!(part).as_str().unwrap_or_default()
            ))
        } else if numbers.into_iter().all(|own| own.is_finite()) {
            Ok(())
        } else {
            Err("a facility takes only finite numbers".into())
        }
    }
}

fn check_order(body: &Body, order: &ManipulatorOrder) -> Result<(), String> {
    let name = &body.name;
    match (&body.devices.manipulator, order) {
        (None, _) => Err(format!(
            "'{name}' has no `manipulator`; berthing_arm is a model that has"
        )),
        (Some(own), ManipulatorOrder::Mode(ManipulatorMode::Brake)) if own.brakes.is_none() => {
            Err(format!("'{name}' has no brakes"))
        }
        (
            _,
            ManipulatorOrder::Move {
                velocity_m_s,
                rate_rad_s,
                ..
            },
        ) if !velocity_m_s
            .iter()
            .chain(rate_rad_s)
            .all(|part| part.abs() <= 1e6) =>
        {
            Err("a twist must be finite numbers".into())
        }
        _ => Ok(()),
    }
}

fn check_failure(failure: &Malfunction, vehicle: &Vehicle) -> Result<(), String> {
    let count = vehicle.propulsion().count();
    match *failure {
        Malfunction::Stuck { nozzle, .. } if nozzle >= count => Err(format!(
            "its nozzles and thrusters are numbered from 1 to {count}, got {}",
            nozzle.wrapping_add(1)
        )),
        Malfunction::Stuck {
            opening: Some(opening),
            ..
        } => check::between("", opening, 0.0, 1.0)
            .map(drop)
            .map_err(|fault| fault.cause),
        Malfunction::Stuck { .. } => Ok(()),
        Malfunction::LoseFix { for_s } => check::time("", for_s)
            .map(drop)
            .map_err(|fault| fault.cause),
    }
}

fn check_place(body: &Body, root: &LinkState, on_bearing: bool) -> Result<(), String> {
    check::position("", root.pose.translation.vector).map_err(|fault| fault.cause)?;
    let normal = |rotation: &lodestone_physics::Quat| rotation.inverse() * Vec3::z();
    let is_level =
        (normal(&root.pose.rotation) - normal(&body.start.state.pose.rotation)).norm() < 1e-6;
    if !root
        .velocity
        .iter()
        .chain(&root.omega)
        .all(|rate| rate.abs() <= 1e5)
    {
        Err("a velocity must be a number within ±100000".into())
    } else if body.mechanism.fixed && (root.velocity, root.omega) != Default::default() {
        Err(format!("'{}' is fixed, and cannot move", body.name))
    } else if on_bearing
        && !body.mechanism.fixed
        && !(is_level && check::is_in_plane(root.velocity, root.omega))
    {
        Err(
            "on an air bearing a body keeps its tilt, moves along x and y, and turns about z"
                .into(),
        )
    } else {
        Ok(())
    }
}
