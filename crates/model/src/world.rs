//! Everything that is constant from tick to tick, and the commands that change it.

use crate::error::Under;
use crate::files::{Layer, Layers};
use crate::origin::SpawnOrigin;
use crate::settings::Settings;
use crate::{Body, Command, InputError, Mesh, Origin, check, spec, unknown};
use indexmap::IndexMap;
use lodestone_flight::Vehicle;
use lodestone_physics::magnetics::check_wires_clear;
use lodestone_physics::{BodyState, step};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_BODIES: usize = 2000;
/// Bodies may start pressed together, but a deep overlap would fling them apart.
const MAX_START_OVERLAP_M: f64 = 1e-3;

/// Self-contained: nothing here needs a file. Bodies are only ever added, so indices last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct World {
    /// Rises with each spawn or change of settings.
    pub revision: u32,
    pub seed: u64,
    pub tick_ns: u64,
    pub clock: Clock,
    pub settings: Settings,
    /// Parameters given for single robots by name, which may be spawned later.
    pub(crate) robot_mobility: IndexMap<String, Value>,
    pub bodies: Vec<Body>,
    #[serde(default)]
    pub origin: Arc<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// Each tick waits for every participant, so that runs repeat exactly.
    Lockstep,
    /// Ticks come at a fixed rate, and a late answer is held over.
    Realtime,
}

impl World {
    /// It reads back the same to the last bit.
    pub fn to_json(&self) -> String {
        json!(self).to_string()
    }

    /// By their ids.
    pub fn meshes(&self) -> &BTreeMap<String, Arc<Mesh>> {
        &self.origin.archive.meshes
    }

    pub fn tick_s(&self) -> f64 {
        self.time_s(1)
    }

    pub fn time_s(&self, tick: u64) -> f64 {
        (tick * self.tick_ns) as f64 / 1e9
    }

    /// Rounded up.
    pub fn ticks_in(&self, seconds: f64) -> u64 {
        ((seconds * 1e9).round() as u64).div_ceil(self.tick_ns)
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        let names = || self.bodies.iter().map(|body| body.name.as_str());
        names().position(|known| known == name).ok_or_else(|| unknown("body", name, names()))
    }

    pub fn robots(&self) -> impl Iterator<Item = (usize, &Body, &Vehicle)> + Clone {
        self.bodies.iter().enumerate().filter_map(|(index, body)| Some((index, body, body.vehicle.as_ref()?)))
    }

    /// With no name, the only robot there is.
    pub fn robot(&self, name: Option<&str>) -> Result<(usize, &Body, &Vehicle), String> {
        let names: Vec<&str> = self.robots().map(|(_, body, _)| body.name.as_str()).collect();
        let wanted = match (name, &names[..]) {
            (Some(name), _) => name,
            (None, [only]) => only,
            (None, []) => return Err("there is no robot; spawn one first".into()),
            (None, _) => return Err(format!("choose a robot with -ns: {}", names.join(", "))),
        };
        self.robots().find(|(_, body, _)| body.name == wanted).ok_or_else(|| match self.find(wanted) {
            Ok(_) => format!("'{wanted}' is not a robot: it is fixed, or has no fans"),
            Err(_) => unknown("robot", wanted, names),
        })
    }

    /// Builds a body to spawn. `model` is a shipped name or a path, and `pose` is "x y z [qx qy qz qw]".
    /// Also returns warnings.
    pub fn new_body(&self, name: &str, model: &str, pose: &str) -> Result<(Body, Vec<String>), InputError> {
        SpawnOrigin { model: model.into(), pose: pose.into(), ..SpawnOrigin::default() }.build(self, name)
    }

    /// A model by itself, at the origin. Each of `settings` is `path=value`, from the model's own keys.
    pub fn body_of_model(&self, model: &str, settings: &[String]) -> Result<(Body, Vec<String>), InputError> {
        let named = Ok(Layer::value(model.into(), json!({"model": model})));
        let layers = [named].into_iter().chain(settings.iter().map(|setting| Layer::assignment(setting)));
        let mut builder = spec::BodyBuilder::new(Default::default());
        Ok((builder.build(self, "model", Layers(layers.collect::<Result<_, _>>()?))?, builder.finish().1))
    }

    /// Refuses a command that does not fit this world. Otherwise makes the change that it asks of it, if any.
    pub fn apply(&mut self, command: &Command) -> Result<(), String> {
        match command {
            Command::Goal { body, .. } | Command::Cancel { body, .. } => self.robot(Some(body)).map(drop),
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
                if is_still {
                    Err(format!("'{}' is fixed there, so a push would do nothing", push.body))
                } else {
                    Ok(())
                }
            }
            Command::Spawn(body) => {
                self.check_name_is_free(&body.name)?;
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
                changed.revision += u32::from(changed != *self);
                *self = changed;
                Ok(())
            }
        }
    }

    pub(crate) fn check_name_is_free(&self, name: &str) -> Result<(), String> {
        match self.find(name) {
            Ok(_) => Err(format!("duplicate name: there is already a body called '{name}'")),
            Err(_) if self.bodies.len() >= MAX_BODIES => Err(format!("a world holds at most {MAX_BODIES} bodies")),
            Err(_) => Ok(()),
        }
    }

    /// Whether `new` can be put among the bodies as they are in `states`.
    pub fn check_room<'a>(&self, new: &Body, states: impl IntoIterator<Item = &'a BodyState>) -> Result<(), String> {
        self.check_name_is_free(&new.name)?;
        let new_coils = new.placed_coils(&new.start.state);
        for (old, state) in self.bodies.iter().zip(states) {
            for a in old.placed_coils(state) {
                let clash = new_coils.iter().find_map(|b| check_wires_clear(&a, b).err());
                if let Some(cause) = clash {
                    return Err(format!(
                        "the coils of '{}' and '{}' cannot lie like this: {cause}",
                        old.name, new.name
                    ));
                }
            }
            if old.collide && new.collide && !(old.mechanism.fixed && new.mechanism.fixed) {
                let depth_m = step::overlap((&old.mechanism, state), (&new.mechanism, &new.start.state));
                if depth_m > MAX_START_OVERLAP_M {
                    return Err(format!(
                        "'{}' would overlap '{}' by {depth_m:.4} m; move it, or give one `collide: false`",
                        new.name, old.name
                    ));
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, path: &str, value: &str) -> Result<(), InputError> {
        let label = format!("{path} = {value}");
        let over = |base: Layer, path: &str| Ok(Layers(vec![base, Layer::setting(label.clone(), path, value)?]));
        let (robots, path_in_robot): (Vec<usize>, _) = match path.splitn(4, '.').collect::<Vec<_>>()[..] {
            ["bodies", name, "mobility", rest] => {
                (vec![self.robot(Some(name)).map_err(|cause| InputError::new(&label, cause))?.0], rest)
            }
            ["environment" | "emff" | "contact" | "materials" | "mobility", ..] => {
                let layers: Layers = over(Layer::built_in(&self.settings), path)?;
                let settings: Settings = layers.parse()?;
                settings.check().map_err(|fault| layers.blame(&fault))?;
                if self.settings.materials.keys().any(|name| !settings.materials.contains_key(name)) {
                    return Err(InputError::new(label, "a material cannot be removed while the simulation runs"));
                }
                self.settings = settings;
                let Some(rest) = path.strip_prefix("mobility") else { return Ok(()) };
                (self.robots().map(|robot| robot.0).collect(), rest.trim_start_matches('.'))
            }
            _ => {
                let changeable = "environment, emff, contact, materials, mobility and bodies.<name>.mobility";
                return Err(InputError::new(
                    label,
                    format!("while it runs, only values under {changeable} can be set"),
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
