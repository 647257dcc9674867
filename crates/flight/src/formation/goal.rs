//! What a formation can be asked to do, and the controller's settings.

use crate::{BadCoordinate, Waypoint};
use lodestone_physics::magnetics::CoilModel;
use lodestone_physics::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most members of a formation.
const MAX_MEMBERS: usize = 1000;
const MAX_SPIN_RAD_S: f64 = 10.0;

/// A goal for the formation controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormationGoal {
    /// The id that the sender chose, to match the goal with its progress and its outcome.
    pub id: String,
    /// The formation to fly to. `None` switches the coils and wheels off.
    pub target: Option<FormationTarget>,
}

/// The members that are to fly in formation, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormationTarget {
    /// The names of the members.
    pub members: Vec<String>,
    /// Where the members are to be.
    pub shape: FormationShape,
    /// An attitude in the world for each member, or none at all. `None` leaves a member's attitude
    /// to the controller.
    pub attitudes: Vec<Option<Quat>>,
    /// The angular velocity of the whole formation, in world axes. With a spin, the shape may be
    /// turned about it by any angle.
    pub spin_rad_s: Vec3,
}

/// Where the members of a formation are to be. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormationShape {
    /// Two members, this far apart along the line that they are on.
    Range(f64),
    /// A position for each member, of which only the differences count.
    Relative(Vec<Vec3>),
    /// A position in the world for each member.
    InWorld(Vec<Vec3>),
    /// Two members, with the port of one in the latch of the other.
    Dock,
}

/// How the currents of a formation are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormationController {
    /// All currents have one frequency, and are solved for together.
    #[default]
    Central,
    /// Each pair of neighbours has a frequency of its own, and finds its own currents.
    Decentralised,
}

/// The settings of the formation controller. `params/formation.yaml` holds the shipped values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FormationParams {
    /// How the currents are found. A change takes effect with the next goal.
    #[serde(default)]
    pub controller: FormationController,
    /// The model by which the controller computes the coils' loads.
    pub model: CoilModel,
    /// The frequency of the central controller's currents. Zero is DC.
    pub frequency_hz: f64,
    /// The decentralised controller's frequencies are whole multiples of this.
    #[serde(default = "default_frequency_step_hz")]
    pub frequency_step_hz: f64,
    /// The greatest current in a coil that has no limit of its own.
    pub max_current_a: f64,
    /// The time between two solutions for the currents.
    pub period_s: f64,
    /// The greatest bandwidth of the position loop. It is lower where the coils are weak, or
    /// `period_s` is long.
    pub bandwidth_rad_s: f64,
    /// The bandwidth of the attitude loop.
    pub attitude_bandwidth_rad_s: f64,
    /// The share that a move may use of what coils, wheels and fans have to spare. The rest is for
    /// corrections.
    pub plan_share: f64,
    /// The position error within which a goal is done.
    pub settled_m: f64,
    /// The attitude error within which a goal is done.
    pub settled_rad: f64,
    /// How long after its plan a goal fails if it has not settled.
    pub settle_s: f64,
    /// The position error at which the formation lets its members go, and the run fails.
    pub tolerance_m: f64,
    /// The attitude error at which the run fails, once the members are in formation.
    #[serde(default = "default_tolerance_rad")]
    pub tolerance_rad: f64,
    /// Wheels are evened out when one is off the mean by this share of the capacity that is left.
    pub unload_above: f64,
    /// Wheels are evened out until each is within this share of the capacity that is left.
    pub unload_until: f64,
    /// Wheels that are fuller than this share are emptied against the Earth's field.
    #[serde(default = "default_dump_above")]
    pub dump_above: f64,
    /// The share of a battery's capacity that the coils leave in it.
    #[serde(default = "default_battery_reserve")]
    pub battery_reserve: f64,
}

fn default_frequency_step_hz() -> f64 {
    1.0
}

fn default_dump_above() -> f64 {
    0.05
}

fn default_battery_reserve() -> f64 {
    0.05
}

fn default_tolerance_rad() -> f64 {
    0.5
}

// For worlds that were stored without them. A test holds these to the shipped file.
impl Default for FormationParams {
    fn default() -> Self {
        Self {
            controller: FormationController::Central,
            model: CoilModel::Exact,
            frequency_hz: 83.882,
            frequency_step_hz: default_frequency_step_hz(),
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
            dump_above: default_dump_above(),
            battery_reserve: default_battery_reserve(),
        }
    }
}

/// Why a formation's target makes no sense.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TargetError {
    /// There are this many members, which is too few or too many.
    #[error("a formation has from 2 to {MAX_MEMBERS} members, got {0}")]
    MemberCount(usize),
    /// The member of this name is listed twice.
    #[error("'{0}' is named twice")]
    DuplicateMember(String),
    /// A list does not have one entry for each member.
    #[error("there are {got} {list} for {members} members")]
    ListLength {
        /// What the list holds: attitudes or positions.
        list: &'static str,
        /// The length of the list.
        got: usize,
        /// The number of members.
        members: usize,
    },
    /// The spin is not a number, or is too fast to be meant.
    #[error("a spin must be numbers within ±{MAX_SPIN_RAD_S} rad/s")]
    Spin,
    /// A shape for two members was given more.
    #[error("a {shape} is between two members; name two of {}", members.join(", "))]
    NotAPair {
        /// The kind of shape: a docking or a range.
        shape: &'static str,
        /// The names of the members that were given.
        members: Vec<String>,
    },
    /// A docking was given a spin or attitudes.
    #[error("a docking takes no spin and no attitudes")]
    OverconstrainedDocking,
    /// This range is not above zero.
    #[error("a range must be a positive number, got {0}")]
    Range(f64),
    /// A range or a position is out of bounds.
    #[error(transparent)]
    Coordinate(#[from] BadCoordinate),
}

impl FormationTarget {
    /// Checks that the target makes sense. Whether it can be reached is for the controller to say.
    pub fn check(&self) -> Result<(), TargetError> {
        let members = self.members.len();
        let wrong_length = |list, got| TargetError::ListLength { list, got, members };
        let not_a_pair = |shape| TargetError::NotAPair {
            shape,
            members: self.members.clone(),
        };
        if !(2..=MAX_MEMBERS).contains(&members) {
            return Err(TargetError::MemberCount(members));
        }
        for (index, name) in self.members.iter().enumerate() {
            if self.members[..index].contains(name) {
                return Err(TargetError::DuplicateMember(name.clone()));
            }
        }
        if !self.attitudes.is_empty() && self.attitudes.len() != members {
            return Err(wrong_length("attitudes", self.attitudes.len()));
        }
        let is_in_bounds = |part: &f64| part.abs() <= MAX_SPIN_RAD_S;
        if !self.spin_rad_s.iter().all(is_in_bounds) {
            return Err(TargetError::Spin);
        }
        match &self.shape {
            FormationShape::Dock if members > 2 => return Err(not_a_pair("docking")),
            FormationShape::Dock => {
                if self.spin_rad_s != Vec3::zeros() || self.attitudes.iter().any(Option::is_some) {
                    return Err(TargetError::OverconstrainedDocking);
                }
            }
            FormationShape::Range(_) if members > 2 => return Err(not_a_pair("range")),
            &FormationShape::Range(range_m) if range_m > 0.0 => {
                Waypoint::check_coordinate(range_m)?;
            }
            &FormationShape::Range(range_m) => return Err(TargetError::Range(range_m)),
            FormationShape::Relative(positions) | FormationShape::InWorld(positions) => {
                if positions.len() != members {
                    return Err(wrong_length("positions", positions.len()));
                }
                for &coordinate in positions.iter().flatten() {
                    Waypoint::check_coordinate(coordinate)?;
                }
            }
        }
        Ok(())
    }
}
