//! The keys of a fit's file.

use crate::subject::Values;
use indexmap::IndexMap;
use serde::Deserialize;

/// A command line's `--set` of any other key goes to the scenario.
pub const KEYS: [&str; 5] = ["scenario", "set", "parameters", "spread", "tests"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FitSpec {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    pub description: String,
    pub scenario: String,
    #[serde(default)]
    pub set: Values,
    pub parameters: IndexMap<String, Parameter>,
    pub spread: Option<f64>,
    pub tests: Vec<TestSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// `None` takes its name for the path.
    pub path: Option<String>,
    pub start: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestSpec {
    pub data: String,
    #[serde(default)]
    pub set: Values,
    pub time: Option<String>,
    /// The data's time at the scenario's start. Earlier readings are left out.
    #[serde(default)]
    pub time_zero: f64,
    /// By column, the time's included: what one of its units is in SI. It overrides a unit that the table names.
    #[serde(default)]
    pub scale: IndexMap<String, f64>,
    /// The scenario's field, by the data's column or field.
    pub columns: IndexMap<String, String>,
}

impl TestSpec {
    pub fn time(&self) -> &str {
        self.time.as_deref().unwrap_or("t")
    }

    pub fn scale_of(&self, column: &str) -> f64 {
        self.scale.get(column).copied().unwrap_or(1.0)
    }
}

impl Parameter {
    pub fn setting(&self, name: &str, value: f64) -> String {
        format!("{}={value:?}", self.path.as_deref().unwrap_or(name))
    }
}
