//! The keys of a study's file.

use crate::subject::Values;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

/// A command line's `--set` of any other key goes to the scenario.
pub const KEYS: [&str; 11] = [
    "scenario",
    "set",
    "seed",
    "draws",
    "variables",
    "screen",
    "sigma_classes",
    "back_up",
    "every",
    "columns",
    "envelope",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StudySpec {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    pub description: String,
    pub scenario: String,
    #[serde(default)]
    pub set: Values,
    pub seed: Option<u64>,
    pub draws: Option<usize>,
    pub variables: IndexMap<String, VariableSpec>,
    pub screen: Option<ScreenSpec>,
    #[serde(default)]
    pub sigma_classes: bool,
    pub back_up: Option<BackUpSpec>,
    pub every: Option<usize>,
    #[serde(default)]
    pub columns: IndexMap<String, ColumnSpec>,
    pub envelope: Option<[String; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VariableSpec {
    /// `None` takes its name for the path.
    pub path: Option<String>,
    pub uniform: Option<[f64; 2]>,
    /// The mean, and the standard deviation.
    pub normal: Option<[f64; 2]>,
    pub grid: Option<Vec<Value>>,
    pub range: Option<RangeSpec>,
    pub seeds: Option<usize>,
    /// Each draw has a seed of its own.
    #[serde(default)]
    pub drawn_seed: bool,
    pub choices: Option<IndexMap<String, Values>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RangeSpec {
    pub from: f64,
    pub to: f64,
    pub count: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScreenSpec {
    #[serde(default)]
    pub set: Values,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackUpSpec {
    pub until: String,
    #[serde(default)]
    pub set: Values,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnSpec {
    pub field: String,
    pub take: Statistic,
    /// Of its size.
    pub allowable: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    Min,
    Max,
    /// The greatest size, whatever the sign.
    Peak,
    Rms,
    Final,
}
