//! The contact law: which bodies are solid, of what materials, and how finely contact is stepped.

use super::{LatchId, Material};
use crate::BodyId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What may touch, and with what materials. Contact is stiff, so the plant applies this law inside
/// its own sub-steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContactLaw {
    /// Each body's range in `surfaces`. A body whose range is empty passes through everything.
    pub bodies: Vec<Range<usize>>,
    /// The index in `materials` of each [`Collider::surface`](super::Collider::surface), body by
    /// body.
    pub surfaces: Vec<usize>,
    /// The materials that the surfaces are made of.
    pub materials: Vec<Material>,
    /// The parameters that replace the usual combination for two of the materials, in either order.
    pub pairs: Vec<([usize; 2], Material)>,
    /// The latches that are released, and so neither pull nor hold.
    pub released: Vec<LatchId>,
    /// The most sub-steps that a group of touching bodies may take in one tick. Needing more stops
    /// the run.
    pub max_substeps: u32,
    /// Whether the contacts of every sub-step are recorded, as well as those of the whole tick.
    pub records_substeps: bool,
    /// How many times every sub-step is halved, to see whether a result depends on their length.
    pub halvings: u8,
    /// The error that one sub-step may make.
    pub tolerance: StepTolerance,
    /// The method that takes the sub-steps.
    pub integrator: ContactIntegrator,
}

/// The method that integrates bodies in contact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContactIntegrator {
    /// The precise method, but the fast one for a while whenever that costs too much.
    #[default]
    Auto,
    /// Runge-Kutta steps that resolve every impact, however many they take.
    Precise,
    /// Implicit steps that may span small impacts, wherever those can be used.
    Fast,
}

/// The relative error that one sub-step may make in a speed. The errors that are allowed in
/// positions, and at rest, scale with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct StepTolerance(pub f64);

impl Default for StepTolerance {
    fn default() -> Self {
        Self(1e-6)
    }
}

impl ContactLaw {
    /// Returns the error in a position that a step of the fast integrator may make. It is 0.1 mm by
    /// default, and goes as the square of the step's length.
    pub(crate) fn fast_tolerance_m(&self) -> f64 {
        100.0 * self.tolerance.0 / 4_f64.powi(self.halvings.into())
    }

    /// Returns whether a body can touch others.
    pub(crate) fn is_solid(&self, body: BodyId) -> bool {
        self.bodies
            .get(body.0)
            .is_some_and(|surfaces| !surfaces.is_empty())
    }

    /// Returns the material parameters, in SI units, for contact between a surface of each of two
    /// solid bodies.
    pub fn material_between(&self, bodies: [BodyId; 2], surfaces: [usize; 2]) -> Material {
        let [a, b] =
            [0, 1].map(|side| self.surfaces[self.bodies[bodies[side]].start + surfaces[side]]);
        for (pair, material) in &self.pairs {
            if *pair == [a, b] || *pair == [b, a] {
                return material.in_si();
            }
        }
        self.materials[a].combined_with(&self.materials[b])
    }
}
