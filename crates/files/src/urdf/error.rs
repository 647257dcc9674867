//! What can be wrong with one link or joint of a well-formed URDF.

use crate::ArchivedMeshError;
use lodestone_input::KeyError;
use lodestone_physics::MassError;

/// A mistake in a `<link>` or a `<joint>`. [`super::Urdf::error`] adds its name and its line.
#[derive(Debug, thiserror::Error)]
pub enum UrdfElementError {
    #[error("duplicate name")]
    DuplicateName,
    #[error("there is no link '{0}'")]
    NoSuchLink(String),
    #[error(
        "it makes a cycle, since link '{child}' hangs from joint '{first_joint}' already; \
         close a loop under `loops` in the model's YAML"
    )]
    SecondParent { child: String, first_joint: String },
    #[error("no joint connects it to '{root}'")]
    Disconnected { root: String },
    #[error("joint '{joint}' and those above it form a cycle")]
    Cycle { joint: String },
    #[error("its axis is zero or not finite")]
    Axis,
    #[error("its lower limit, {lower}, must not be above its upper one, {upper}")]
    Limits { lower: f64, upper: f64 },
    #[error("its damping and friction must be finite, and not negative")]
    Dynamics,
    #[error("its mimic multiplier and offset must be finite")]
    Mimic,
    #[error("rpy must be finite, got {roll} {pitch} {yaw}")]
    Rpy { roll: f64, pitch: f64, yaw: f64 },
    #[error(transparent)]
    Position(KeyError),
    #[error(transparent)]
    Mass(#[from] MassError),
    #[error("a collision size {0}")]
    CollisionSize(KeyError),
    #[error("a size {0}")]
    VisualSize(KeyError),
    #[error(transparent)]
    Mesh(#[from] ArchivedMeshError),
    #[error("its mesh is missing")]
    MeshMissing,
    #[error("a mesh's scale is not finite")]
    MeshScale,
}
