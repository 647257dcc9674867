//! What can be wrong with one link or joint of a well-formed URDF.

use crate::{ArchivedMeshError, MeshColliderError};
use lodestone_input::{InputErrorKind, KeyError};

/// A mistake in a `<link>` or a `<joint>`. [`super::Urdf::error`] adds its name and its line.
#[derive(Debug, thiserror::Error)]
pub enum UrdfElementError {
    /// Another element of the same kind has this name.
    #[error("duplicate name")]
    DuplicateName,
    /// The joint names a link that does not exist.
    #[error("there is no link '{0}'")]
    NoSuchLink(String),
    /// The joint's child link already has a parent joint.
    #[error(
        "it makes a cycle, since link '{child}' hangs from joint '{first_joint}' already; \
         close a loop under `loops` in the model's YAML"
    )]
    SecondParent { child: String, first_joint: String },
    /// No chain of joints connects the link to the root.
    #[error("no joint connects it to '{root}'")]
    Disconnected { root: String },
    /// A joint and those above it form a cycle.
    #[error("joint '{joint}' and those above it form a cycle")]
    Cycle { joint: String },
    /// The joint's axis is zero or not finite.
    #[error("its axis is zero or not finite")]
    Axis,
    /// The joint's lower or upper limit is NaN.
    #[error("its limits must be numbers")]
    Limits,
    /// The joint's damping or friction is not finite.
    #[error("its damping and friction must be finite")]
    Dynamics,
    /// The joint's mimic multiplier or offset is not finite.
    #[error("its mimic multiplier and offset must be finite")]
    Mimic,
    /// An origin's roll, pitch or yaw is not finite.
    #[error("rpy must be finite, got {roll} {pitch} {yaw}")]
    Rpy { roll: f64, pitch: f64, yaw: f64 },
    /// An origin's position is invalid.
    #[error(transparent)]
    Position(KeyError),
    /// The link's mass or inertia is not finite.
    #[error("its mass and inertia must be finite")]
    Mass,
    /// A collision shape has an invalid size.
    #[error("a collision size {0}")]
    CollisionSize(KeyError),
    /// A visual shape has an invalid size.
    #[error("a size {0}")]
    VisualSize(KeyError),
    /// A mesh could not be loaded.
    #[error(transparent)]
    Mesh(#[from] ArchivedMeshError),
    /// A mesh could not be made into a collision shape.
    #[error(transparent)]
    MeshCollider(#[from] MeshColliderError),
    /// A mesh's scale is not finite.
    #[error("a mesh's scale is not finite")]
    MeshScale,
}

impl UrdfElementError {
    /// Returns the category of an error that has this cause.
    pub fn kind(&self) -> InputErrorKind {
        match self {
            Self::Mesh(cause) | Self::MeshCollider(MeshColliderError::File(cause)) => cause.kind(),
            _ => InputErrorKind::Other,
        }
    }
}
