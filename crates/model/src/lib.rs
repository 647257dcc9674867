//! The [`World`]: everything that stays the same from tick to tick, and the commands that change it.

mod archive;
pub mod check;
mod expectation;
mod logic;
mod mesh;
mod scenario;
mod visual;
mod world;

pub use archive::{Archive, Expander, Expansion, MeshFile, ModelFiles, Permission};
pub use check::unit_quaternion;
pub use expectation::{Expectation, Measure, Measured, Subject, When};
pub use logic::{CLOCKS, Logic, Rule, Signal, State};
pub use mesh::{InvalidMesh, Mesh};
pub use scenario::Scenario;
pub use visual::{Geometry, Visual, along};
pub use world::*;
