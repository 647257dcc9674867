//! Whether a command fits the world, and what it changes there.

use crate::error::{Fault, Under};
use crate::files::{Layer, Layers};
use crate::settings::Settings;
use crate::{Body, Command, FacilityPart, InputError, Malfunction, Upkeep, World, check, spec};
use lodestone_flight::formation::Target;
use lodestone_flight::{ManipulatorMode, ManipulatorOrder, Vehicle};
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::{LinkState, Mat3, Vec3};
use serde_json::Value;
use std::sync::Arc;

const MAX_MASS_KG: f64 = 1e9;
/// They are solved together, at a cost that grows as the cube.
const MAX_CIRCUITS: usize = 300;

impl World {
    /// Refuses a command that does not fit this world. Otherwise makes the change that it asks of it, if any.
    pub fn apply(&mut self, command: &Command) -> Result<(), String> {
        match command {
            Command::Goal { body, .. } | Command::Cancel { body, .. } | Command::Dock { body, .. } => {
                self.robot(Some(body)).map(drop)
            }
            Command::Latch { body, latch, .. } => self.bodies[self.find(body)?].latch(latch).map(drop),
            Command::Arm { body, .. } => self
                .robot(Some(body))?
                .2
                .arm
                .map(drop)
                .ok_or_else(|| format!("'{body}' has no arm; astrobee_arm is a model that has")),
            Command::Manipulate { body, order } => check_order(&self.bodies[self.find(body)?], order),
            Command::Measured(load) => {
                self.check_facility_input(FacilityPart::Vehicles, load.force.iter().chain(&load.torque))
            }
            Command::Legs(lengths_m) => self.check_facility_input(FacilityPart::Table, lengths_m),
            Command::Guide { body, input } => input.check(self.robot(Some(body))?.2),
            Command::Upkeep { body, upkeep: Upkeep::AssumeMass(mass) } => {
                check::position("", mass.com_m).map_err(|fault| fault.cause)?;
                self.robot(Some(body)).and(mass.check().map_err(|cause| cause.to_string()))
            }
            Command::Upkeep { body, .. } => self.robot(Some(body)).map(drop),
            Command::Fail { body, failure } => check_failure(failure, self.robot(Some(body))?.2),
            Command::Place { body, root } => {
                check_place(&self.bodies[self.find(body)?], root, self.settings.environment.air_bearing)
            }
            Command::Restore | Command::CancelFormation { .. } => Ok(()),
            Command::Drive { body, drives } => {
                check::drives(body, self.bodies[self.find(body)?].coils.len(), drives, self.settings.emff.circuits)
            }
            Command::Wheels { body, torques_n_m } => match self.bodies[self.find(body)?].devices.wheels.len() {
                count if count != torques_n_m.len() => {
                    Err(format!("{body} has {count} wheel(s), but {} torque(s) were given", torques_n_m.len()))
                }
                _ if torques_n_m.iter().all(|torque| torque.is_finite()) => Ok(()),
                _ => Err("a wheel's torque must be a finite number".into()),
            },
            Command::Formation(goal) => {
                goal.target.iter().try_for_each(|target| self.with_members(target).map(drop))?;
                self.revision += u32::from(!std::mem::replace(&mut self.has_formation, true));
                Ok(())
            }
            Command::Delete { body } => {
                let index = self.find(body)?;
                self.bodies[index] = self.bodies[index].remains();
                self.revision += 1;
                Ok(())
            }
            Command::Current { body, amperes } => {
                check::currents(body, self.bodies[self.find(body)?].coils.len(), amperes)
            }
            Command::Joints { body, goals } => {
                let body = &self.bodies[self.find(body)?];
                goals.iter().try_for_each(|goal| goal.index_in(body).map(drop))
            }
            Command::Push(push) => {
                let body = &self.bodies[self.find(&push.body)?];
                let link = push.link.as_ref().map(|name| body.frame(name)).transpose()?.map(|frame| frame.link);
                let is_still = body.mechanism.fixed && link.unwrap_or_default().0 == 0;
                if !push.force_n.iter().chain(&push.torque_n_m).all(|part| part.is_finite()) {
                    Err("a load must be finite numbers".into())
                } else if is_still {
                    Err(format!("'{}' is fixed there, so a push would do nothing", push.body))
                } else {
                    Ok(())
                }
            }
            Command::Spawn(body) => {
                self.check_name_is_free(&body.name)?;
                self.check_circuits(Some(body))?;
                let mut body = (**body).clone();
                if let Some(origin) = body.origin.take().filter(|origin| !origin.archive.meshes.is_empty()) {
                    Arc::make_mut(&mut self.origin).archive.meshes.extend(origin.archive.meshes);
                }
                self.bodies.push(body);
                self.revision += 1;
                Ok(())
            }
            Command::Set(changes) => {
                let mut changed = self.clone();
                changes
                    .iter()
                    .try_for_each(|(path, value)| changed.set(path, value))
                    .map_err(|error| error.to_string())?;
                changed.check_circuits(None)?;
                changed.check_material_pairs().map_err(|fault| fault.cause)?;
                changed.revision += u32::from(changed != *self);
                *self = changed;
                Ok(())
            }
        }
    }

    /// Checked. One that names no members is for every free body that has coils.
    pub fn with_members(&self, target: &Target) -> Result<Target, String> {
        let mut target = target.clone();
        if target.members.is_empty() {
            let able = self.present().filter(|(_, body)| !body.coils.is_empty() && !body.mechanism.fixed);
            target.members = able.map(|(_, body)| body.name.clone()).collect();
            if target.members.len() < 2 {
                return Err("a formation needs two bodies that have coils and are not fixed".into());
            }
        }
        target.check()?;
        target.members.iter().try_for_each(|name| self.member(name).map(drop))?;
        Ok(target)
    }

    /// The index of a body that can fly in a formation.
    pub fn member(&self, name: &str) -> Result<usize, String> {
        let index = self.find(name)?;
        match &self.bodies[index] {
            body if body.coils.is_empty() => Err(format!("'{name}' has no coils")),
            body if body.mechanism.fixed => Err(format!("'{name}' is fixed, and a formation's members must be free")),
            _ => Ok(index),
        }
    }

    /// With a body that is about to be added.
    pub(crate) fn check_circuits(&self, new: Option<&Body>) -> Result<(), String> {
        let bodies = || self.bodies.iter().chain(new).filter(|_| self.settings.emff.circuits);
        if let Some(body) = bodies().find(|body| body.coils.iter().any(|coil| coil.circuit.is_none())) {
            Err(format!("with circuits on, each coil of '{}' needs its `circuit`", body.name))
        } else if bodies().map(|body| body.coils.len()).sum::<usize>() > MAX_CIRCUITS {
            Err(format!("with circuits on, a world has at most {MAX_CIRCUITS} coils"))
        } else if self.settings.emff.circuits && self.settings.emff.model == CoilModel::ThesisPrinted {
            Err("circuits need a mutual inductance, which the thesis_printed model lacks".into())
        } else {
            Ok(())
        }
    }

    fn set(&mut self, path: &str, value: &str) -> Result<(), InputError> {
        let label = format!("{path} = {value}");
        let over = |base: Layer, path: &str| Ok(Layers(vec![base, Layer::setting(label.clone(), path, value)?]));
        let (robots, path_in_robot): (Vec<usize>, _) = match path.splitn(4, '.').collect::<Vec<_>>()[..] {
            ["bodies", name, "mobility", rest] => {
                (vec![self.robot(Some(name)).map_err(|cause| InputError::new(&label, cause))?.0], rest)
            }
            ["bodies", name, key @ ("mass_kg" | "com_m" | "inertia_kg_m2")] => {
                let (index, layers) = (
                    self.find(name).map_err(|cause| InputError::new(&label, cause))?,
                    Layer::setting(label.clone(), key, value)?,
                );
                return set_mass(&mut self.bodies[index], key, &Layers(vec![layers]));
            }
            ["environment" | "emff" | "contact" | "materials" | "material_pairs" | "mobility" | "formation", ..] => {
                let layers: Layers = over(Layer::built_in(&self.settings), path)?;
                let settings: Settings = layers.parse()?;
                settings.check().map_err(|fault| layers.blame(&fault))?;
                if self.settings.materials.keys().any(|name| !settings.materials.contains_key(name)) {
                    return Err(InputError::new(label, "a material cannot be removed while the simulation runs"));
                }
                let [old, new] =
                    [&self.settings, &settings].map(|own| (&own.environment.scenery, own.environment.air_bearing));
                if old != new {
                    return Err(InputError::new(
                        label,
                        "the scenery and the air bearing cannot change while the simulation runs",
                    ));
                }
                self.settings = settings;
                let Some(rest) = path.strip_prefix("mobility") else { return Ok(()) };
                (self.robots().map(|robot| robot.0).collect(), rest.trim_start_matches('.'))
            }
            _ => {
                let changeable = "environment, emff, contact, materials, material_pairs, mobility and formation, and a body's mobility, mass_kg, com_m and inertia_kg_m2";
                return Err(InputError::new(
                    label,
                    format!("while it runs, only values under {changeable}, can be set"),
                ));
            }
        };
        for index in robots {
            let Some(vehicle) = &mut self.bodies[index].vehicle else { continue };
            let layers: Layers = over(Layer::built_in(&vehicle.params), path_in_robot)?;
            let params: lodestone_flight::FlightParams = layers.parse()?;
            let kept = vehicle.params.modes.keys().try_for_each(|name| params.mode(name).map(drop));
            let checked = kept.under("modes").and_then(|()| spec::check_flight_for(&params, &vehicle.fans));
            checked.map_err(|fault| layers.blame(&fault))?;
            vehicle.params = params;
        }
        Ok(())
    }
}

fn check_order(body: &Body, order: &ManipulatorOrder) -> Result<(), String> {
    let name = &body.name;
    match (&body.devices.manipulator, order) {
        (None, _) => Err(format!("'{name}' has no `manipulator`; berthing_arm is a model that has")),
        (Some(own), ManipulatorOrder::Mode(ManipulatorMode::Brake)) if own.brakes.is_none() => {
            Err(format!("'{name}' has no brakes"))
        }
        (_, ManipulatorOrder::Move { velocity_m_s, rate_rad_s, .. })
            if !velocity_m_s.iter().chain(rate_rad_s).all(|part| part.abs() <= 1e6) =>
        {
            Err("a twist must be finite numbers".into())
        }
        _ => Ok(()),
    }
}

fn check_failure(failure: &Malfunction, vehicle: &Vehicle) -> Result<(), String> {
    let count = vehicle.propulsion().count();
    match *failure {
        Malfunction::Stuck { nozzle, .. } if nozzle >= count => {
            Err(format!("its nozzles and thrusters are numbered from 1 to {count}, got {}", nozzle.wrapping_add(1)))
        }
        Malfunction::Stuck { opening: Some(opening), .. } => {
            check::between("", opening, 0.0, 1.0).map(drop).map_err(|fault| fault.cause)
        }
        Malfunction::Stuck { .. } => Ok(()),
        Malfunction::LoseFix { for_s } => check::time("", for_s).map(drop).map_err(|fault| fault.cause),
    }
}

fn check_place(body: &Body, root: &LinkState, on_bearing: bool) -> Result<(), String> {
    check::position("", root.pose.translation.vector).map_err(|fault| fault.cause)?;
    let normal = |rotation: &lodestone_physics::Quat| rotation.inverse() * Vec3::z();
    let is_level = (normal(&root.pose.rotation) - normal(&body.start.state.pose.rotation)).norm() < 1e-6;
    if !root.velocity.iter().chain(&root.omega).all(|rate| rate.abs() <= 1e5) {
        Err("a velocity must be a number within ±100000".into())
    } else if body.mechanism.fixed && (root.velocity, root.omega) != Default::default() {
        Err(format!("'{}' is fixed, and cannot move", body.name))
    } else if on_bearing && !body.mechanism.fixed && !(is_level && check::is_in_plane(root.velocity, root.omega)) {
        Err("on an air bearing a body keeps its tilt, moves along x and y, and turns about z".into())
    } else {
        Ok(())
    }
}

/// Of the root link. An inertia is three rows, or nine numbers in one.
fn set_mass(body: &mut Body, key: &str, layers: &Layers) -> Result<(), InputError> {
    let (mut mass, value) = (body.mechanism.root().mass, layers.merged()?[key].take());
    let items = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let numbers: Option<Vec<f64>> = items(&value).iter().flat_map(items).map(|item| item.as_f64()).collect();
    let mut change = || {
        match (key, numbers.as_deref().unwrap_or_default()) {
            ("mass_kg", &[mass_kg]) => mass.mass_kg = check::between("", mass_kg, 1e-9, MAX_MASS_KG)?,
            ("com_m", &[x, y, z]) => mass.com_m = check::position("", Vec3::new(x, y, z))?,
            ("inertia_kg_m2", entries @ [_, _, _, _, _, _, _, _, _]) => {
                mass.inertia_kg_m2 = Mat3::from_row_slice(entries)
            }
            _ => return Err(Fault::new("", "expected one number for mass_kg, 3 for com_m, or 9 for inertia_kg_m2")),
        }
        mass.check().map_err(|cause| Fault::new("", cause))?;
        body.mechanism.links[0].mass = mass;
        let Some(vehicle) = &mut body.vehicle else { return Ok(()) };
        vehicle.mass = body.mechanism.locked_mass(&body.start.state);
        vehicle.allocator = vehicle.allocator.about(vehicle.propulsion(), vehicle.mass.com_m).under("")?;
        Ok(())
    };
    change().map_err(|fault| layers.blame(&fault))
}
