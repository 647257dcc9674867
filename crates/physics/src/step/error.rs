//! Why a tick cannot be taken.

/// Bodies are named by their index.
#[derive(Debug, PartialEq)]
pub enum StepError {
    /// Its state is no longer finite, or it spins too fast to follow.
    Diverged { body: usize },
    /// The contact between these two needs more sub-steps than the law allows.
    TooStiff { bodies: [usize; 2] },
    /// These two are nearly at each other's middle, where the force would change sides.
    TooDeep { bodies: [usize; 2] },
}
