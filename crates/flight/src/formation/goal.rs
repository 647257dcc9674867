//! What a formation can be asked to do, and the controller's settings.

use crate::Waypoint;
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// The currents of all of them are solved for together, at a cost that grows as the cube.
pub const MAX_MEMBERS: usize = 100;
const MAX_SPIN_RAD_S: f64 = 10.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormationGoal {
    pub id: String,
    /// `None` switches the coils and wheels off.
    pub target: Option<Target>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub members: Vec<String>,
    pub shape: Shape,
    /// One for each member, or none at all. `None` leaves it to the controller.
    pub attitudes: Vec<Option<Quat>>,
    /// Of the whole formation, in world axes. With a spin, the shape may be turned about it by any angle.
    pub spin_rad_s: Vec3,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Of two members, along the line that they are on.
    Range(f64),
    /// Only their differences count.
    Relative(Vec<Vec3>),
    InWorld(Vec<Vec3>),
    /// Two members, with the port of one in the latch of the other.
    Dock,
}

/// `params/formation.yaml` holds the values and explains them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FormationParams {
    pub model: CoilModel,
    pub frequency_hz: f64,
    pub max_current_a: f64,
    pub period_s: f64,
    pub bandwidth_rad_s: f64,
    pub attitude_bandwidth_rad_s: f64,
    pub plan_share: f64,
    pub settled_m: f64,
    pub settled_rad: f64,
    pub settle_s: f64,
    pub tolerance_m: f64,
    #[serde(default = "default_tolerance_rad")]
    pub tolerance_rad: f64,
    pub unload_above: f64,
    pub unload_until: f64,
}

fn default_tolerance_rad() -> f64 {
    0.5
}

// For worlds that were stored without them. A test holds these to the shipped file.
impl Default for FormationParams {
    fn default() -> Self {
        Self {
            model: CoilModel::Exact,
            frequency_hz: 83.882,
            max_current_a: 16.0,
            period_s: 0.1,
            bandwidth_rad_s: 0.3,
            attitude_bandwidth_rad_s: 0.7,
            plan_share: 0.5,
            settled_m: 0.001,
            settled_rad: 0.01,
            settle_s: 600.0,
            tolerance_m: 0.5,
            tolerance_rad: default_tolerance_rad(),
            unload_above: 0.3,
            unload_until: 0.1,
        }
    }
}

impl Target {
    /// Whether it makes sense at all. Whether it can be reached is for the controller to say.
    pub fn check(&self) -> Result<(), String> {
        let count = self.members.len();
        if !(2..=MAX_MEMBERS).contains(&count) {
            return Err(format!(
                "a formation has from 2 to {MAX_MEMBERS} members, got {count}"
            ));
        } else if let Some(twice) =
            (1..count).find(|&index| self.members[..index].contains(&self.members[index]))
        {
            return Err(format!("'{}' is named twice", self.members[twice]));
        } else if ![0, count].contains(&self.attitudes.len()) {
            return Err(format!(
                "there are {} attitudes for {count} members",
                self.attitudes.len()
            ));
        } else if !self
            .spin_rad_s
            .iter()
            .all(|part| part.abs() <= MAX_SPIN_RAD_S)
        {
            return Err(format!(
                "a spin must be numbers within ±{MAX_SPIN_RAD_S} rad/s"
            ));
        }
        match &self.shape {
            Shape::Dock if count > 2 => Err(format!(
                "a docking is between two members; name two of {}",
                self.members.join(", ")
            )),
            Shape::Dock
                if self.spin_rad_s != Vec3::zeros()
                    || self.attitudes.iter().any(Option::is_some) =>
            {
                Err("a docking takes no spin and no attitudes".into())
            }
            Shape::Dock => Ok(()),
            Shape::Range(_) if count > 2 => Err(format!(
                "a range is between two members; name two of {}",
                self.members.join(", ")
            )),
            Shape::Range(range_m) if *range_m > 0.0 => {
                Waypoint::check_coordinate(*range_m).map(drop)
            }
            Shape::Range(range_m) => {
                Err(format!("a range must be a positive number, got {range_m}"))
            }
            Shape::Relative(all) | Shape::InWorld(all) if all.len() == count => all
                .iter()
                .flatten()
                .try_for_each(|part| Waypoint::check_coordinate(*part).map(drop)),
            Shape::Relative(all) | Shape::InWorld(all) => Err(format!(
                "there are {} positions for {count} members",
                all.len()
            )),
        }
    }
}
