//! Why a tick cannot be taken.

use super::ForceId;
use crate::BodyId;

/// Why a tick cannot be taken. The caller has the bodies' names, and so puts it into words.
#[derive(Debug, PartialEq)]
pub enum StepError {
    /// A body's state is no longer finite, or it spins too fast to follow.
    Diverged {
        /// The body whose motion diverged.
        body: BodyId,
    },
    /// The contact between two bodies needs more sub-steps than the law allows.
    TooStiff {
        /// The two bodies that press deepest into each other.
        bodies: [BodyId; 2],
    },
    /// Two bodies have sunk nearly to each other's middle, where the force would change sides.
    TooDeep {
        /// The two bodies that are about to pass through each other.
        bodies: [BodyId; 2],
    },
    /// Coils or magnets of two bodies have met, where their force has no value.
    CoilsIntersect {
        /// The two bodies that carry the coils or magnets.
        bodies: [BodyId; 2],
    },
    /// The magnetic loads between two bodies need more sub-steps than the law allows.
    MagneticTooFast {
        /// The nearest two bodies, or one body twice if the loads are those of the world's field.
        bodies: [BodyId; 2],
    },
    /// The coils have come so near that their circuits have no solution.
    Overcoupled,
    /// A force between several links needs more sub-steps than the law allows.
    CouplingTooStiff {
        /// The coupling of the island whose force was greatest.
        force: ForceId,
    },
}
