//! What a command changes in the world.

use super::settings::{Settings, check_flight, check_flight_for};
use crate::{Body, Command, FormationCommand, World, WorldCommand, check};
use lodestone_flight::FlightParams;
use lodestone_input::{Fault, InputError, Layer, Layers, Under};
use lodestone_physics::{BodyId, Mat3, Vec3};
use serde_json::Value;
use std::sync::Arc;

const MAX_MASS_KG: f64 = 1e9;

impl World {
    /// Refuses a command that does not fit this world. Otherwise makes the change that it asks of it, if any.
    pub fn apply(&mut self, command: &Command) -> Result<(), String> {
        self.try_apply(command).map_err(|fault| fault.cause)
    }

    /// The same, but the refusal keeps its kind.
    pub fn try_apply(&mut self, command: &Command) -> Result<(), Fault> {
        self.check(command).under("")?;
        match command {
            Command::Formation(FormationCommand::Goal(_)) => {
                self.revision += u32::from(!std::mem::replace(&mut self.has_formation, true))
            }
            Command::World(WorldCommand::Delete { body }) => {
                let index = self.find(body).under("")?;
                self.bodies[index] = self.bodies[index].remains();
                self.revision += 1;
            }
            Command::World(WorldCommand::Spawn(body)) => {
                let mut body = (**body).clone();
                if let Some(origin) = body
                    .origin
                    .take()
                    .filter(|origin| !origin.archive.meshes.is_empty())
                {
                    Arc::make_mut(&mut self.origin)
                        .archive
                        .meshes
                        .extend(origin.archive.meshes);
                }
                self.bodies.push(body);
                self.revision += 1;
            }
            Command::World(WorldCommand::Set(changes)) => {
                let mut changed = self.clone();
                changes
                    .iter()
                    .try_for_each(|(path, value)| changed.set(path, value))
                    .map_err(|error| Fault::of_kind(error.kind(), error))?;
                changed.check_circuits(None).under("")?;
                changed
                    .check_material_pairs()
                    .map_err(|fault| fault.cause)
                    .under("")?;
                changed.check_tick_after_change(self).under("")?;
                changed.revision += u32::from(changed != *self);
                *self = changed;
            }
            _ => {}
        }
        Ok(())
    }

    fn set(&mut self, path: &str, value: &str) -> Result<(), InputError> {
        let label = format!("{path} = {value}");
        let over = |base: Layer, path: &str| {
            Ok(Layers(vec![
                base,
                Layer::setting(label.clone(), path, value)?,
            ]))
        };
        let (bodies, path_in_mobility): (Vec<BodyId>, _) = match path
            .splitn(4, '.')
            .collect::<Vec<_>>()[..]
        {
            ["bodies", name, "mobility", rest] => {
                let index = self
                    .find(name)
                    .map_err(|cause| InputError::new(&label, cause))?;
                let is_for_imu =
                    self.bodies[index].devices.imu.is_some() && rest.starts_with("sensors");
                if !is_for_imu {
                    self.robot(Some(name))
                        .map_err(|cause| InputError::new(&label, cause))?;
                }
                (vec![index], rest)
            }
            [
                "bodies",
                name,
                key @ ("mass_kg" | "com_m" | "inertia_kg_m2"),
            ] => {
                let (index, layers) = (
                    self.find(name)
                        .map_err(|cause| InputError::new(&label, cause))?,
                    Layer::setting(label.clone(), key, value)?,
                );
                return set_mass(&mut self.bodies[index], key, &Layers(vec![layers]));
            }
            [
                "environment" | "emff" | "contact" | "materials" | "material_pairs" | "mobility"
                | "formation",
                ..,
            ] => {
                let layers: Layers = over(Layer::built_in(&self.settings), path)?;
                let settings: Settings = layers.parse()?;
                settings.check().map_err(|fault| layers.blame(&fault))?;
                if self
                    .settings
                    .materials
                    .keys()
                    .any(|name| !settings.materials.contains_key(name))
                {
                    return Err(InputError::new(
                        label,
                        "a material cannot be removed while the simulation runs",
                    ));
                }
                let [old, new] = [&self.settings, &settings]
                    .map(|own| (&own.environment.scenery, own.environment.air_bearing));
                if old != new {
                    return Err(InputError::new(
                        label,
                        "the scenery and the air bearing cannot change while the simulation runs",
                    ));
                }
                self.settings = settings;
                let Some(rest) = path.strip_prefix("mobility") else {
                    return Ok(());
                };
                (
                    self.present().map(|(index, _)| index).collect(),
                    rest.trim_start_matches('.'),
                )
            }
            _ => {
                let changeable = "environment, emff, contact, materials, material_pairs, mobility and formation, and a body's mobility, mass_kg, com_m and inertia_kg_m2";
                return Err(InputError::new(
                    label,
                    format!("while it runs, only values under {changeable}, can be set"),
                ));
            }
        };
        for index in bodies {
            if let Some(imu) = &mut self.bodies[index].devices.imu {
                let before = FlightParams {
                    sensors: imu.sensors,
                    ..self.settings.mobility.clone()
                };
                let layers: Layers = over(Layer::built_in(&before), path_in_mobility)?;
                let params: FlightParams = layers.parse()?;
                check_flight(&params).map_err(|fault| layers.blame(&fault))?;
                imu.sensors = params.sensors;
            }
            let Some(vehicle) = &mut self.bodies[index].vehicle else {
                continue;
            };
            let layers: Layers = over(Layer::built_in(&vehicle.params), path_in_mobility)?;
            let params: FlightParams = layers.parse()?;
            let kept = vehicle
                .params
                .modes
                .keys()
                .try_for_each(|name| params.mode(name).map(drop));
            let checked = kept
                .under("modes")
                .and_then(|()| check_flight_for(&params, &vehicle.fans));
            checked.map_err(|fault| layers.blame(&fault))?;
            vehicle.params = params;
        }
        Ok(())
    }
}

/// Of the root link. An inertia is three rows, or nine numbers in one.
fn set_mass(body: &mut Body, key: &str, layers: &Layers) -> Result<(), InputError> {
    let (mut mass, value) = (body.mechanism.root().mass, layers.merged()?[key].take());
    let items = |value: &Value| {
        value
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![value.clone()])
    };
    let numbers: Option<Vec<f64>> = items(&value)
        .iter()
        .flat_map(items)
        .map(|item| item.as_f64())
        .collect();
    let mut change = || {
        match (key, numbers.as_deref().unwrap_or_default()) {
            ("mass_kg", &[mass_kg]) => {
                mass.mass_kg = check::between("", mass_kg, 1e-9, MAX_MASS_KG)?
            }
            ("com_m", &[x, y, z]) => mass.com_m = check::position("", Vec3::new(x, y, z))?,
            ("inertia_kg_m2", entries @ [_, _, _, _, _, _, _, _, _]) => {
                mass.inertia_kg_m2 = Mat3::from_row_slice(entries)
            }
            _ => {
                return Err(Fault::new(
                    "",
                    "expected one number for mass_kg, 3 for com_m, or 9 for inertia_kg_m2",
                ));
            }
        }
        mass.check().map_err(|cause| Fault::new("", cause))?;
        body.mechanism.links[0].mass = mass;
        let Some(vehicle) = &mut body.vehicle else {
            return Ok(());
        };
        vehicle.mass = body.mechanism.locked_mass(&body.start.state);
        vehicle.allocator = vehicle
            .allocator
            .about(vehicle.propulsion(), vehicle.mass.com_m)
            .under("")?;
        Ok(())
    };
    change().map_err(|fault| layers.blame(&fault))
}
