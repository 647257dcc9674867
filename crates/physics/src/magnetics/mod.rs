//! Force, torque and mutual inductance between circular coils, and the circuits that drive them.
//!
//! Each module imports only those that are listed before it:
//!
//! | Module | Job |
//! |---|---|
//! | `coil` | The geometry of a coil |
//! | `kernels` | The formulas for the field of a coil and the load between two |
//! | `model` | The choice among those formulas, and the poses at which they have no value |
//! | `far_field` | The multipole summation over many coils |
//! | `moving` | What the motion of a coil induces |
//! | `averaging`, `drive` | Alternating currents, and the means of their products |
//! | `circuit` | Coils as coupled RLC circuits, with their drivers and batteries |
//! | `law` | The coils and magnets of one tick, as the integrator is given them |
//! | `hold` | Which loads may be held over a tick, and which must be sub-stepped |
//! | `forces` | The sub-stepped loads, as the integrator evaluates them |

mod averaging;
pub mod circuit;
mod coil;
mod drive;
mod far_field;
mod forces;
mod hold;
mod kernels;
mod law;
mod model;
mod moving;

pub use averaging::{AcMode, Averaging, Phasor, Tone};
pub use coil::{Coil, CoilCoupling, MU_0};
pub use drive::CoilDrive;
pub use far_field::{FarFieldLoads, MultipoleSource, MultipoleSummation};
pub(crate) use forces::MagneticForces;
pub use hold::{CurrentChange, HoldCheck};
pub use kernels::gap::wire_gap;
pub use law::{Interaction, LinkSource, MagneticLaw, MagneticLink, SourceCurrent, UniformField};
pub use model::{CoilModel, SingularPair, SingularPose, check_wires_clear, mutual_on_link};
pub use moving::MovingCoil;
