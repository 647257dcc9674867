//! Thin conductors, and the eddy currents that they can carry.
//!
//! A current in a conductor's surface is a sum of polynomial patterns, none of which has a
//! divergence. Their resistance and inductance are two matrices, whose common eigenvectors are the
//! conductor's *modes*. Each mode is then a shorted coil that is coupled to no other.
//!
//! | Module | Job |
//! |---|---|
//! | `shape` | A conductor as the world describes it, and how finely it is resolved |
//! | `patterns` | The patterns of current on a surface, at its quadrature nodes |
//! | `inductance` | The inductance between any two patterns |
//! | `modes` | The modes of the conductors on one link |
//! | `coupling` | The flux and the load between the modes and a source, or other modes |
//! | `history` | The modes' currents after a step of time |

mod coupling;
mod history;
mod inductance;
mod modes;
mod patterns;
mod shape;

pub(super) use coupling::{ConductorPair, SourceCoupling};
pub(super) use history::{FluxModel, ModeHistory, ModeResponse};
pub use modes::EddyModes;
pub use shape::{Conductor, ConductorShape};
