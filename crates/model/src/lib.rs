//! The [`World`]: everything that stays the same from tick to tick, and the commands that change it.

mod archive;
pub mod check;
mod expectation;
mod logic;
mod mesh;
mod paint;
mod record_settings;
mod scenario;
mod triangles;
mod visual;
mod world;

pub use archive::{
    Archive, MeshFile, ModelFiles, TriangleCache, XacroExpander, XacroExpansion, XacroPermission,
};
pub use check::unit_quaternion;
pub use expectation::{BodyMeasurement, CheckTime, CheckedQuantity, Expectation, Measure};
pub use logic::{CLOCKS, Logic, LogicState, Rule, ScenarioSignal};
pub use mesh::{InvalidMesh, Mesh};
pub use paint::{FaceGroup, FilePaint, MeshMaterial, MeshPaint, TrianglePaint};
pub use record_settings::RecordSettings;
pub use scenario::Scenario;
pub use triangles::PackedTriangles;
pub use visual::{Geometry, Visual, align_axis};
pub use world::*;
