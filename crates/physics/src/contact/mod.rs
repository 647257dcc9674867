//! Where shapes touch, and with what force.

mod bounds;
mod boxes;
mod manifold;
mod material;
mod ring;
mod shape;

pub use bounds::Bounds;
pub use manifold::{ContactPoint, Manifold};
pub use material::Material;
pub use shape::{Collider, Placed, Shape};

use serde::{Deserialize, Serialize};

/// What may touch, and how. The plant applies it inside its own sub-steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContactLaw {
    /// One per body. A body without a surface passes through everything.
    pub surfaces: Vec<Option<Material>>,
    /// A group of touching bodies that needs more sub-steps than this in one tick stops the run.
    pub max_substeps: u32,
}
