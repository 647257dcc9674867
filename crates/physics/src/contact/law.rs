//! Which bodies are solid, and of what material.

use super::{LatchId, Material};
use crate::BodyId;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What may touch, and how. The plant applies it inside its own sub-steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContactLaw {
    /// For each body, its part of `surfaces`. A body that has none passes through everything.
    pub bodies: Vec<Range<usize>>,
    /// For each [`Collider::surface`](super::Collider::surface), its place in `materials`.
    pub surfaces: Vec<usize>,
    pub materials: Vec<Material>,
    /// Figures of their own for two of the materials, in either order.
    pub pairs: Vec<([usize; 2], Material)>,
    /// These neither pull nor hold.
    pub released: Vec<LatchId>,
    /// A group of touching bodies that needs more sub-steps than this in one tick stops the run.
    pub max_substeps: u32,
    pub records_substeps: bool,
    /// How many times every sub-step is halved, to see whether a result depends on their length.
    pub halvings: u8,
    pub tolerance: StepTolerance,
}

/// The error that one sub-step may make in a speed, as a share of it. Those allowed in positions and at rest go with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StepTolerance(pub f64);

impl Default for StepTolerance {
    fn default() -> Self {
        Self(1e-6)
    }
}

impl ContactLaw {
    pub(crate) fn is_solid(&self, body: BodyId) -> bool {
        self.bodies
            .get(body.0)
            .is_some_and(|surfaces| !surfaces.is_empty())
    }

    /// In SI units, for a surface of each of two solid bodies.
    pub fn between(&self, bodies: [BodyId; 2], surfaces: [usize; 2]) -> Material {
        let [a, b] =
            [0, 1].map(|side| self.surfaces[self.bodies[bodies[side]].start + surfaces[side]]);
        let own = self
            .pairs
            .iter()
            .find(|pair| pair.0 == [a, b] || pair.0 == [b, a]);
        own.map_or_else(
            || self.materials[a].against(&self.materials[b]),
            |pair| pair.1.in_si(),
        )
    }
}
