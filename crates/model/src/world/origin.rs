//! What a world and its bodies were made from. A bag holds it, so that they can be made again with other values.

use crate::Archive;
use lodestone_input::Source;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Of the program that read the files. It is empty in a bag that holds none.
    pub version: String,
    /// The scenario's.
    pub name: String,
    pub description: String,
    /// Each `dotted.path=value`.
    pub settings: Vec<String>,
    pub scenario: Option<Source>,
    /// Besides the shipped ones.
    pub params: Vec<Source>,
    pub archive: Archive,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpawnOrigin {
    /// Empty for a simple shape.
    pub model: String,
    pub pose: String,
    /// Each `path=value`, from the body's own keys.
    pub settings: Vec<String>,
    pub archive: Archive,
}
