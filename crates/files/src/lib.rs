//! Reads the formats that others define: URDF, xacro, meshes, ROS parameter files, and NASA's
//! plans and zones.
//!
//! Files are read through a [`lodestone_model::Archive`], by the methods of [`ReadFiles`], so that
//! a recorded run can be built again without them.

mod archive;
mod collider;
mod mesh;
mod nasa;
mod package;
pub mod params;
pub mod urdf;
mod xacro;
mod xml;

pub use archive::{ArchivedMesh, ArchivedMeshError, ReadFiles};
pub use collider::{MeshColliderError, read_mesh_collider};
pub use nasa::{Equipment, Plan, plan_text, zones};
pub use xacro::XacroError;
pub use xacro::{is_xacro, use_python_for_xacro};
