//! Where shapes touch, and with what force.

mod bounds;
mod boxes;
mod crossing;
mod curve;
mod decompose;
mod faces;
mod filling;
mod find;
mod fittings;
mod friction;
mod funnel;
mod law;
mod lead;
mod manifold;
mod material;
mod path;
mod point;
mod polytope;
mod shape;
mod sharing;
mod solids;

pub use bounds::Bounds;
pub use curve::{Curve, Wire};
pub use decompose::{MeshError, convex_pieces};
pub use filling::filled;
pub use fittings::{Fittings, Gauge, GaugeKind, Latch, LatchId, Magnet, Mount, Port};
pub(crate) use friction::{Anchor, Pressed};
pub use funnel::Funnel;
pub use law::{ContactLaw, StepTolerance};
pub use manifold::Manifold;
pub use material::{FrictionLaw, Material, NormalLaw, StiffnessUnit};
pub use point::ContactPoint;
pub(crate) use point::LEVEL_SHARE;
pub use polytope::Polytope;
pub use shape::{Collider, Placed, Shape};
