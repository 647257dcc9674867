//! The files that a world was made from, kept so that it can be made again without them.

use crate::Mesh;
use lodestone_input::Source;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// Each question is put to the disk once. After that, and in a bag, the archive answers it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Archive {
    pub texts: BTreeMap<String, String>,
    /// By the name or path that was given for it.
    pub models: BTreeMap<String, ModelFiles>,
    pub scenarios: BTreeMap<String, Source>,
    /// By a xacro file and its arguments.
    pub expansions: BTreeMap<String, String>,
    /// What xacro warned of, under the same keys.
    pub xacro_warnings: BTreeMap<String, Vec<String>>,
    /// An archive that is read back has come out of a bag or over the graph.
    #[serde(skip, default = "Expander::without_python")]
    pub expander: Expander,
    /// By a URDF and the name that it gives.
    pub mesh_files: BTreeMap<String, Result<MeshFile, String>>,
    /// By their ids.
    pub meshes: BTreeMap<String, Arc<Mesh>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFiles {
    pub urdf: Option<Source>,
    pub yaml: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshFile {
    /// Absolute, on the machine that read it.
    pub path: String,
    /// Or why it cannot be read.
    pub id: Result<String, String>,
}

#[derive(Clone, Debug, Default)]
pub struct Expansion {
    pub urdf: String,
    /// The text of each file that was read for it.
    pub files: BTreeMap<PathBuf, String>,
    pub warnings: Vec<String>,
}

/// What may be given to ROS's `xacro`, which evaluates files and arguments as Python.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Permission {
    /// The user named the files, and they are on this machine.
    #[default]
    Everything,
    /// The user asked for another expansion of a recorded model. Some arguments may still come from the bag.
    PlainArguments,
    /// The model came out of a bag or over the graph.
    Nothing,
}

/// Expands xacro. Its clones share their results, so the cases of a sweep do not each start Python.
#[derive(Clone, Debug, Default)]
pub struct Expander {
    pub permission: Permission,
    pub remembered: Arc<Mutex<HashMap<String, Expansion>>>,
}

/// An expander is no part of what a world is, so it never makes two worlds differ.
impl PartialEq for Expander {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Expander {
    /// For models that came out of a bag or over the graph.
    pub fn without_python() -> Self {
        Self {
            permission: Permission::Nothing,
            ..Self::default()
        }
    }
}
