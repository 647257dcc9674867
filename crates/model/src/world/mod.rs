//! Everything that is constant from tick to tick.

mod admission;
mod body;
mod changes;
mod command;
mod facility;
mod joint_goal;
mod looks;
mod origin;
mod settings;
mod tick_limits;
mod touch;

pub use body::{Battery, Body, Devices, Frame, Magnetometer, MountedCoil, Start, Surfaces};
pub use command::{
    CoilCommand, Command, FacilityCommand, FormationCommand, LatchOrder, Malfunction,
    MobilityCommand, PlantCommand, Push, ScriptLine, Upkeep, WorldCommand,
};
pub use facility::{Facility, FacilityPart, Resonance};
pub use joint_goal::{JointGoal, Sine};
pub use origin::Origin;
pub use settings::{ContactSettings, EmffSettings, Environment, Settings, TOLERANCE_RANGE};

pub use body::{find_axis, find_frame};
pub use facility::FacilitySettings;
pub use origin::SpawnOrigin;
pub use settings::{check_flight, check_flight_for, check_material};

use crate::Mesh;
use indexmap::IndexMap;
use lodestone_flight::Vehicle;
use lodestone_input::unknown;
use lodestone_physics::{BodyId, with_body_ids};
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
    pub robot_mobility: IndexMap<String, Value>,
    pub bodies: Vec<Body>,
    /// The formation controller takes part from its first goal on, or from the start if the script has one.
    pub has_formation: bool,
    pub origin: Arc<Origin>,
    pub logic_names: Arc<LogicNames>,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogicNames {
    pub signals: Vec<String>,
    pub stops: Vec<String>,
    pub outcomes: Vec<String>,
    pub states: Vec<String>,
}

impl World {
    /// Returns the world as JSON for the nodes of this build, which read it back to the last bit.
    /// Bags hold the format of `lodestone-stored` instead.
    pub fn to_json(&self) -> String {
        json!(self).to_string()
    }

    /// By their ids.
    pub fn meshes(&self) -> &BTreeMap<String, Arc<Mesh>> {
        &self.origin.archive.meshes
    }

    /// For a world that its files no longer give: a rerun of its bag then starts from the world itself.
    pub fn forget_files(&mut self) {
        Arc::make_mut(&mut self.origin).version.clear();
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

    /// Whether this tick is the first of a period.
    pub fn is_due(&self, tick: u64, period_ns: u64) -> bool {
        self.was_due_within(tick, 1, period_ns)
    }

    /// Whether one of the last `ticks`, up to this one, was.
    pub fn was_due_within(&self, tick: u64, ticks: u64, period_ns: u64) -> bool {
        tick * self.tick_ns % period_ns < ticks * self.tick_ns
    }

    /// Those that have not been deleted, each with its index.
    pub fn present(&self) -> impl Iterator<Item = (BodyId, &Body)> + Clone {
        with_body_ids(&self.bodies).filter(|(_, body)| !body.is_deleted)
    }

    pub fn find(&self, name: &str) -> Result<BodyId, String> {
        let found = self
            .present()
            .find(|(_, body)| body.name == name)
            .map(|(index, _)| index);
        found.ok_or_else(|| {
            unknown(
                "body",
                name,
                self.present().map(|(_, body)| body.name.as_str()),
            )
        })
    }

    pub fn robots(&self) -> impl Iterator<Item = (BodyId, &Body, &Vehicle)> + Clone {
        with_body_ids(&self.bodies)
            .filter_map(|(index, body)| Some((index, body, body.vehicle.as_ref()?)))
    }

    /// With no name, the only robot there is.
    pub fn robot(&self, name: Option<&str>) -> Result<(BodyId, &Body, &Vehicle), String> {
        let names: Vec<&str> = self
            .robots()
            .map(|(_, body, _)| body.name.as_str())
            .collect();
        let wanted = match (name, &names[..]) {
            (Some(name), _) => name,
            (None, [only]) => only,
            (None, []) => return Err("there is no robot; spawn one first".into()),
            (None, _) => return Err(format!("choose a robot with -ns: {}", names.join(", "))),
        };
        self.robots()
            .find(|(_, body, _)| body.name == wanted)
            .ok_or_else(|| match self.find(wanted) {
                Ok(_) => {
                    format!("'{wanted}' is not a robot: it is fixed, or has no fans or thrusters")
                }
                Err(_) => unknown("robot", wanted, names),
            })
    }

    pub fn check_name_is_free(&self, name: &str) -> Result<(), String> {
        if self.present().any(|own| own.1.name == name) {
            Err(format!(
                "duplicate name: there is already a body called '{name}'"
            ))
        } else {
            Self::check_count(self.bodies.len() + 1)
        }
    }

    pub fn check_count(bodies: usize) -> Result<(), String> {
        if bodies > MAX_BODIES {
            return Err(format!(
                "a world holds at most {MAX_BODIES} bodies, deleted ones included"
            ));
        }
        Ok(())
    }
}
