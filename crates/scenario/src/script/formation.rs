//! A formation's goal, as a script or a command line gives it.

use indexmap::IndexMap;
use lodestone_flight::formation::{FormationGoal, FormationShape, FormationTarget};
use lodestone_input::{NumberError, parse_vector};
use lodestone_model::check::{QuaternionError, unit_quaternion};
use lodestone_model::{Command, FormationCommand};
use lodestone_physics::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

/// A goal for the formation controller: positions, a range, a docking or a release.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FormationSpec {
    /// The formation's name, if several fly at once. Without it, the goal is for the default one.
    pub name: String,
    /// The position of each member, in m, by name. Only their differences count, unless `in_world`.
    #[schemars(with = "IndexMap<String, [f64; 3]>")]
    pub positions_m: IndexMap<String, Vec3>,
    /// The distance to keep between two members, in m.
    pub range_m: Option<f64>,
    /// The two members of a range or a docking. By default they are the two bodies with coils.
    pub members: Vec<String>,
    /// The orientation of a member, as x, y, z, w, by name.
    pub orientations: IndexMap<String, [f64; 4]>,
    /// The angular velocity of the whole formation in world axes, in rad/s.
    #[schemars(with = "[f64; 3]")]
    pub spin_rad_s: Vec3,
    /// Whether `positions_m` are positions in the world.
    pub in_world: bool,
    /// Whether the members close in until a latch holds.
    pub dock: bool,
    /// Whether the controller lets all members go, and switches their coils and wheels off.
    pub release: bool,
}

/// The reasons why keys or words do not make a formation's goal.
#[derive(Debug, thiserror::Error)]
pub enum FormationSpecError {
    /// A member's pose has something that is not a number.
    #[error("{member}: {cause}")]
    BadNumber {
        /// The member's name.
        member: String,
        /// What is wrong with the number.
        cause: NumberError,
    },
    /// The pose of the named member has neither three numbers nor seven.
    #[error("{0}: expected x,y,z or x,y,z,qx,qy,qz,qw")]
    BadPose(String),
    /// The named member is given two positions.
    #[error("'{0}' is named twice")]
    NamedTwice(String),
    /// A docking has keys of another kind of goal.
    #[error("a docking takes two members' names, or none, and nothing else")]
    DockingWithExtras,
    /// A release has keys that qualify a shape.
    #[error("a release takes nothing else: it lets all members go")]
    ReleaseWithExtras,
    /// The keys describe no kind of goal, or several.
    #[error(
        "give a position for each member; or a range, and the members' names if need be; or dock; or release"
    )]
    NoSingleShape,
    /// The named body has an orientation, and is no member.
    #[error("'{0}' has an orientation, but is not named among the members")]
    StrayOrientation(String),
    /// An orientation is no rotation.
    #[error(transparent)]
    BadOrientation(#[from] QuaternionError),
}

impl FormationSpec {
    /// Adds a member from a command line's word: `NAME`, `NAME=x,y,z` or `NAME=x,y,z,qx,qy,qz,qw`.
    pub fn add_member(&mut self, word: &str) -> Result<(), FormationSpecError> {
        let Some((name, numbers)) = word.split_once('=') else {
            self.members.push(word.into());
            return Ok(());
        };
        let numbers = parse_vector(numbers).map_err(|cause| FormationSpecError::BadNumber {
            member: name.into(),
            cause,
        })?;
        if let [_, _, _, qx, qy, qz, qw] = numbers[..] {
            self.orientations.insert(name.into(), [qx, qy, qz, qw]);
        } else if numbers.len() != 3 {
            return Err(FormationSpecError::BadPose(name.into()));
        }
        let position = Vec3::from_row_slice(&numbers[..3]);
        if self.positions_m.insert(name.into(), position).is_some() {
            return Err(FormationSpecError::NamedTwice(name.into()));
        }
        Ok(())
    }

    /// Returns the command that gives the formation controller this goal, under the name `id`.
    pub fn command(&self, id: String) -> Result<Command, FormationSpecError> {
        let target = match self.shape()? {
            Some(shape) => Some(self.target(shape)?),
            None => None,
        };
        Ok(Command::Formation(FormationCommand::Goal {
            name: self.name.clone(),
            goal: FormationGoal { id, target },
        }))
    }

    /// Returns the shape that the keys ask for, or `None` for a release.
    fn shape(&self) -> Result<Option<FormationShape>, FormationSpecError> {
        let positions: Vec<Vec3> = self.positions_m.values().copied().collect();
        let has_frames = self.in_world || !self.orientations.is_empty();
        let has_extras = has_frames || !self.members.is_empty() || self.spin_rad_s != Vec3::zeros();
        match (self.range_m, !positions.is_empty(), self.release) {
            (None, false, false) if self.dock && !has_frames => Ok(Some(FormationShape::Dock)),
            _ if self.dock => Err(FormationSpecError::DockingWithExtras),
            (None, false, true) if has_extras => Err(FormationSpecError::ReleaseWithExtras),
            (None, false, true) => Ok(None),
            (Some(range_m), false, false) if !self.in_world => {
                Ok(Some(FormationShape::Range(range_m)))
            }
            (None, true, false) if self.members.is_empty() && self.in_world => {
                Ok(Some(FormationShape::InWorld(positions)))
            }
            (None, true, false) if self.members.is_empty() => {
                Ok(Some(FormationShape::Relative(positions)))
            }
            _ => Err(FormationSpecError::NoSingleShape),
        }
    }

    fn target(&self, shape: FormationShape) -> Result<FormationTarget, FormationSpecError> {
        let members: Vec<String> = if !self.positions_m.is_empty() {
            self.positions_m.keys().cloned().collect()
        } else if self.members.is_empty() && self.orientations.len() == 2 {
            self.orientations.keys().cloned().collect()
        } else {
            self.members.clone()
        };
        if let Some(stray) = self
            .orientations
            .keys()
            .find(|name| !members.contains(name))
        {
            return Err(FormationSpecError::StrayOrientation(stray.clone()));
        }
        let mut attitudes = Vec::new();
        for name in &members {
            attitudes.push(match self.orientations.get(name) {
                Some(&xyzw) => Some(unit_quaternion(xyzw)?),
                None => None,
            });
        }
        Ok(FormationTarget {
            members,
            shape,
            attitudes,
            spin_rad_s: self.spin_rad_s,
        })
    }
}
