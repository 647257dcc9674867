//! Compliant contact: where shapes touch, and with what force.
//!
//! [`Manifold::find`] is the narrow phase, which gives the contact points of two shapes and each
//! point's share of the load. A [`Material`] turns a point's depth and slip into a normal force and
//! friction. The docking hardware that bodies carry (ports, latches, load sensors) is here too.

mod bounds;
mod boxes;
mod capsule_crossing;
mod clipping;
mod curve;
mod decompose;
mod distance;
mod docking;
mod faces;
mod friction;
mod funnel;
mod law;
mod load_sharing;
mod manifold;
mod material;
mod narrow_phase;
mod point;
mod polytope;
mod shape;
mod solids;
mod swept_sphere;
mod tube;
mod uniform_density;

pub use bounds::Bounds;
pub use curve::{Curve, Wire};
pub use decompose::{MeshError, convex_pieces};
pub use docking::{
    DockingHardware, DockingPort, Latch, LatchId, LatchMagnet, LoadSensor, LoadSensorKind, Mount,
};
pub(crate) use friction::{FrictionAnchor, LoadedPoint};
pub use funnel::Funnel;
pub use law::{ContactLaw, StepTolerance};
pub use manifold::Manifold;
pub use material::{FrictionLaw, Material, NormalLaw, StiffnessUnit};
pub use point::ContactPoint;
pub(crate) use point::SHARING_BAND_FRACTION;
pub use polytope::{Facet, Polytope};
pub use shape::{Collider, PlacedShape, Shape};
pub use uniform_density::uniform_mass_properties;
