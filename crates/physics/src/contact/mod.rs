//! Compliant contact: where shapes touch, and with what force.
//!
//! [`Manifold::find`] is the narrow phase, which gives the points at which two shapes lie deepest
//! in each other. Points that adjoin make a *patch*. A [`Material`] turns a patch's greatest depth
//! into its force, which the patch spreads over its points, and adds friction. The docking hardware
//! that bodies carry (ports, latches, load sensors) is here too.

mod bounds;
mod boxes;
mod capsule_crossing;
mod clipping;
mod crossed_edges;
mod curve;
mod distance;
mod docking;
mod faces;
mod friction;
mod funnel;
mod law;
mod manifold;
mod material;
mod mesh;
mod mesh_phase;
mod narrow_phase;
mod patch;
mod patch_area;
mod point;
mod seams;
mod shape;
mod solids;
mod swept_sphere;
mod tube;
mod uniform_density;

pub use bounds::Bounds;
pub use curve::{Curve, Wire};
pub use docking::{
    DockingHardware, DockingPort, Latch, LatchId, LatchMagnet, LoadSensor, LoadSensorKind, Mount,
};
pub(crate) use friction::{AnchorSpring, FrictionAnchor, FrictionPoint};
pub use funnel::Funnel;
pub use law::{ContactIntegrator, ContactLaw, StepTolerance};
pub use manifold::Manifold;
pub use material::{FrictionLaw, Material, NormalLaw, StiffnessUnit};
pub use mesh::{MAX_TRIANGLES, MeshError, MeshSurface, TriangleMesh};
pub(crate) use patch::{Patches, ShapeContact};
pub use point::ContactPoint;
pub use shape::{Collider, PlacedShape, Shape};
pub use uniform_density::uniform_mass_properties;
