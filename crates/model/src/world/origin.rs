//! What a world and its bodies were made from. A bag holds it, so that they can be made again with other values.

use crate::Archive;
use lodestone_input::InputFile;
use serde::{Deserialize, Serialize};

/// The files and settings that a world was loaded from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The version of Lodestone that read the files. It is empty if the files no longer give this
    /// world.
    pub version: String,
    /// The scenario's name.
    pub name: String,
    /// The scenario's description.
    pub description: String,
    /// The `--set` overrides, each `dotted.path=value`.
    pub settings: Vec<String>,
    /// The scenario file. An empty world has none.
    pub scenario: Option<InputFile>,
    /// The parameter files that were laid over the shipped ones.
    pub params: Vec<InputFile>,
    /// The contents of every file that was read.
    pub archive: Archive,
    /// The names of the force models that a program added. No file gives those.
    pub added_force_models: Vec<String>,
    /// The sensors that a program added, each `body/name`. No file gives those.
    pub added_sensors: Vec<String>,
}

/// What a body that was spawned from outside was built from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpawnOrigin {
    /// The shipped name or the path of its model. It is empty for a simple shape.
    pub model: String,
    /// Its pose as it was typed: `x y z`, or `x y z qx qy qz qw`.
    pub pose: String,
    /// Overrides of the body's keys, each `path=value`.
    pub settings: Vec<String>,
    /// The contents of every file that was read for it.
    pub archive: Archive,
}
