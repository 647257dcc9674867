//! Force, torque and mutual inductance between coils, magnets, iron and conductors, and the
//! circuits that drive them.
//!
//! Each module imports only those that are listed before it:
//!
//! | Module | Job |
//! |---|---|
//! | `winding`, `coil` | The geometry of a coil or a magnet |
//! | `kernels` | The formulas for the field of a coil and the load between two |
//! | `model` | The choice among those formulas, and the poses at which they have no value |
//! | `far_field` | The multipole summation over many coils |
//! | `moving` | What the motion of a coil induces |
//! | `averaging`, `tone_products`, `drive` | Alternating currents, and the means of their products |
//! | `iron`, `conductor` | How an iron rod and a conductor answer a field |
//! | `pair` | The steady load between any two parts, with its derivatives |
//! | `circuit` | Coils as coupled RLC circuits, with their drivers and batteries |
//! | `law` | The coils and magnets of one tick, as the integrator is given them |
//! | `induced` | The rods' polarisations and the eddy currents, at any instant of a tick |
//! | `hold` | Which loads may be held over a tick, and which must be sub-stepped |
//! | `forces` | The sub-stepped loads, as the integrator evaluates them |

mod averaging;
pub mod circuit;
mod coil;
mod conductor;
mod dense;
mod drive;
mod far_field;
mod forces;
mod hold;
mod induced;
mod iron;
mod kernels;
mod law;
mod model;
mod moving;
mod overlap;
mod pair;
mod tone_products;
mod touching;
mod winding;

pub use averaging::{AcMode, Averaging, Phasor, Tone};
pub use coil::{Coil, CoilCoupling, CoilShape, MU_0};
pub use conductor::{Conductor, ConductorShape, EddyModes};
pub use drive::{CoilDrive, DriveTone, Tones};
pub use far_field::{FarFieldLoads, MultipoleSource, MultipoleSummation};
pub use forces::MagneticForces;
pub use hold::{CurrentChange, HoldCheck, induced_cutoff_hz};
pub use induced::{EddyState, Encounter, InducedCurrents, InducedParts};
pub use iron::IronRod;
pub use kernels::gap::wire_gap;
pub use law::{Interaction, LinkSource, MagneticLaw, MagneticLink, SourceCurrent, UniformField};
pub use model::{CoilModel, SingularPair, SingularPose, check_wires_clear, mutual_on_link};
pub use moving::MovingCoil;
pub use pair::{MagneticPart, PairLoad, PartPair};
pub use tone_products::ToneProducts;
pub use winding::{Corner, MagnetisedSolid, SolidShape, Strip, StripPath, Winding};
