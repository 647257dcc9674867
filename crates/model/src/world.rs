//! Everything that is constant from tick to tick.

use crate::files::{Archive, Layer, Layers};
use crate::origin::SpawnOrigin;
use crate::settings::Settings;
use crate::{Body, Facility, InputError, LogicNames, Mesh, Origin, spec, unknown};
use indexmap::IndexMap;
use lodestone_flight::Vehicle;
use lodestone_physics::BodyState;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_BODIES: usize = 2000;

/// Self-contained: nothing here needs a file. A deleted body keeps its place, so indices last.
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
    /// The formation controller takes part from its first goal on, or from the start if the script has one.
    #[serde(default)]
    pub has_formation: bool,
    #[serde(default)]
    pub origin: Arc<Origin>,
    #[serde(default)]
    pub logic_names: Arc<LogicNames>,
    #[serde(default)]
    pub facility: Option<Arc<Facility>>,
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

    /// Those that have not been deleted, each with its index.
    pub fn present(&self) -> impl Iterator<Item = (usize, &Body)> + Clone {
        self.bodies.iter().enumerate().filter(|(_, body)| !body.is_deleted)
    }

    pub fn find(&self, name: &str) -> Result<usize, String> {
        let found = self.present().find(|(_, body)| body.name == name).map(|(index, _)| index);
        found.ok_or_else(|| unknown("body", name, self.present().map(|(_, body)| body.name.as_str())))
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
            Ok(_) => format!("'{wanted}' is not a robot: it is fixed, or has no fans or thrusters"),
            Err(_) => unknown("robot", wanted, names),
        })
    }

    /// Builds a body to spawn. `model` is a shipped name or a path, and `pose` is "x y z [qx qy qz qw]".
    /// Also returns warnings.
    pub fn new_body(&self, name: &str, model: &str, pose: &str) -> Result<(Body, Vec<String>), InputError> {
        SpawnOrigin { model: model.into(), pose: pose.into(), ..SpawnOrigin::default() }.build(self, name)
    }

    /// The same from the text of a URDF, a xacro or a model's YAML file.
    pub fn new_body_of_text(&self, name: &str, text: &str, pose: &str) -> Result<(Body, Vec<String>), InputError> {
        let model = if text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            "resource.urdf"
        } else {
            "resource.yaml"
        };
        SpawnOrigin {
            model: model.into(),
            pose: pose.into(),
            settings: Vec::new(),
            archive: Archive::of_model(model, text),
        }
        .build(self, name)
    }

    /// A model by itself, at the origin. Each of `settings` is `path=value`, from the model's own keys.
    pub fn body_of_model(&self, model: &str, settings: &[String]) -> Result<(Body, Vec<String>), InputError> {
        let named = Ok(Layer::value(model.into(), json!({"model": model})));
        let layers = [named].into_iter().chain(settings.iter().map(|setting| Layer::assignment(setting)));
        let mut builder = spec::BodyBuilder::new(Default::default());
        Ok((builder.build(self, "model", Layers(layers.collect::<Result<_, _>>()?))?, builder.finish().1))
    }

    pub(crate) fn check_name_is_free(&self, name: &str) -> Result<(), String> {
        if self.present().any(|own| own.1.name == name) {
            Err(format!("duplicate name: there is already a body called '{name}'"))
        } else if self.bodies.len() >= MAX_BODIES {
            Err(format!("a world holds at most {MAX_BODIES} bodies, deleted ones included"))
        } else {
            Ok(())
        }
    }

    /// Whether `new` can be put among the bodies as they are in `states`. Returns warnings.
    pub fn check_room<'a>(
        &self,
        new: &Body,
        states: impl IntoIterator<Item = &'a BodyState>,
    ) -> Result<Vec<String>, String> {
        self.check_name_is_free(&new.name)?;
        self.bodies
            .iter()
            .zip(states)
            .filter_map(|old| self.settings.check_apart((new, &new.start.state), old).transpose())
            .collect()
    }

    /// Whether the body with this index can be put as in `state`, among the others as they are in `states`.
    pub fn check_room_for(&self, index: usize, state: &BodyState, states: &[BodyState]) -> Result<(), String> {
        let mut others = self.bodies.iter().zip(states).enumerate().filter(|(other, _)| *other != index);
        others.try_for_each(|(_, old)| self.settings.check_apart((&self.bodies[index], state), old).map(drop))
    }
}
