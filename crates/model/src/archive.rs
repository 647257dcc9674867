//! The files that a world was made from, kept so that it can be made again without them.
//!
//! This module holds only the data. `lodestone_files::ReadFiles` fills it and reads from it.

use crate::{Mesh, PackedTriangles};
use lodestone_input::InputFile;
use lodestone_physics::Vec3;
use lodestone_physics::contact::Collider;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// Everything that loading a world took from the disk.
///
/// Each file is read once. After that, and in a bag, the archive stands in for the disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    /// The text of each file, by its path.
    pub texts: BTreeMap<String, String>,
    /// The files of each model, by the name or path that was given for it.
    pub models: BTreeMap<String, ModelFiles>,
    /// The file of each scenario that another builds on, by the name or path given for it.
    pub scenarios: BTreeMap<String, InputFile>,
    /// The URDF that xacro produced, by the xacro file and its arguments.
    pub expansions: BTreeMap<String, String>,
    /// The warnings that xacro gave, by the xacro file and its arguments.
    pub xacro_warnings: BTreeMap<String, Vec<String>>,
    /// The means to expand more xacro. An archive that is deserialized has come out of a bag or
    /// over the ROS graph, so it may not run Python.
    #[serde(skip, default = "XacroExpander::without_python")]
    pub expander: XacroExpander,
    /// Each mesh file, or the message of why it was not found, by its URI and the file naming it.
    pub mesh_files: BTreeMap<String, Result<MeshFile, String>>,
    /// The meshes that were read, by their [`Mesh::id`].
    pub meshes: BTreeMap<String, Arc<Mesh>>,
    /// Every triangle of each mesh file that collides, by the file's [`MeshFile::path`].
    pub collision_triangles: BTreeMap<String, Arc<PackedTriangles>>,
    /// The triangles of the mesh files that this process has parsed.
    #[serde(skip)]
    pub triangle_cache: TriangleCache,
    /// The colliders that this process has made of meshes.
    #[serde(skip)]
    pub mesh_colliders: ColliderCache,
}

/// A mesh's [`MeshFile::path`], and the bits of its scale along each axis.
type ScaledMeshKey = (String, [u64; 3]);

/// The colliders of meshes. Clones share them, so the cases of a sweep do not each prepare one.
#[derive(Clone, Debug, Default)]
pub struct ColliderCache(pub Arc<Mutex<HashMap<ScaledMeshKey, Collider>>>);

/// A cache is no part of what a world is, so it never makes two worlds differ.
impl PartialEq for ColliderCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The triangles of mesh files by their [`MeshFile::path`], so that a file that is drawn first and
/// collides later is parsed once.
#[derive(Clone, Debug, Default)]
pub struct TriangleCache(pub BTreeMap<String, Arc<Vec<[Vec3; 3]>>>);

/// A cache is no part of what a world is, so it never makes two worlds differ.
impl PartialEq for TriangleCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The files that describe one model. It has either of them, or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFiles {
    /// The URDF or xacro file, with the links and joints.
    pub urdf: Option<InputFile>,
    /// The YAML file, with the keys of a body.
    pub yaml: Option<InputFile>,
}

/// A mesh file that was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshFile {
    /// The absolute path of the file, on the machine that read it.
    pub path: String,
    /// The mesh's key in [`Archive::meshes`], or the message of why it could not be read.
    pub id: Result<String, String>,
    /// Why a material or a texture of the mesh is left out, for the first that is.
    pub paint_warning: Option<String>,
    /// The image that a URDF lays on the mesh, by its URI and the file naming it.
    pub urdf_texture: Option<String>,
}

/// The result of expanding one xacro file.
#[derive(Clone, Debug, Default)]
pub struct XacroExpansion {
    /// The plain URDF that xacro produced.
    pub urdf: String,
    /// The text of each file that xacro read, by its path.
    pub files: BTreeMap<PathBuf, String>,
    /// The warnings that xacro gave.
    pub warnings: Vec<String>,
}

/// What may be given to ROS's `xacro`, which evaluates files and arguments as Python.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum XacroPermission {
    /// The user named the files, and they are on this machine.
    #[default]
    Everything,
    /// The user asked for another expansion of a recorded model.
    /// Some arguments may still come from the bag.
    PlainArguments,
    /// The model came out of a bag or over the graph.
    Nothing,
}

/// The permission and the cache with which xacro files are expanded.
#[derive(Clone, Debug, Default)]
pub struct XacroExpander {
    /// What may be given to Python.
    pub permission: XacroPermission,
    /// Earlier results. Clones share them, so the cases of a sweep do not each start Python.
    pub cache: Arc<Mutex<HashMap<String, XacroExpansion>>>,
}

/// An expander is no part of what a world is, so it never makes two worlds differ.
impl PartialEq for XacroExpander {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl XacroExpander {
    /// Creates an expander for models that came out of a bag or over the ROS graph.
    pub fn without_python() -> Self {
        Self {
            permission: XacroPermission::Nothing,
            ..Self::default()
        }
    }
}
