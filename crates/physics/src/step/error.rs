//! Why a tick cannot be taken.

use crate::BodyId;
/// Bodies are named by their index.
#[derive(Debug, PartialEq)]
pub enum StepError {
    /// Its state is no longer finite, or it spins too fast to follow.
    Diverged { body: BodyId },
    /// The contact between these two needs more sub-steps than the law allows.
    TooStiff { bodies: [BodyId; 2] },
    /// These two are nearly at each other's middle, where the force would change sides.
    TooDeep { bodies: [BodyId; 2] },
    /// Coils or magnets of these two have met, where their force has no value.
    CoilsMeet { bodies: [BodyId; 2] },
    /// The magnetic loads between these two need more sub-steps than the law allows. For the loads of the world's
    /// field, they are the same body.
    MagneticTooFast { bodies: [BodyId; 2] },
    /// The coils have come so near that their circuits have no solution.
    Overcoupled,
}
