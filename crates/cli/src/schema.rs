//! The JSON Schemas of `schema/`. `tests/test_schema.py` holds them to what the program accepts.

use clap::ValueEnum;
use serde_json::Value;

/// The name by which the model's schema refers to the scenario's.
pub const SCENARIO_FILE: &str = "scenario.schema.json";

const SCENARIO: &str = include_str!("../../../schema/scenario.schema.json");
const MODEL: &str = include_str!("../../../schema/model.schema.json");
const STUDY: &str = include_str!("../../../schema/study.schema.json");

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Scenario,
    Model,
    Study,
}

impl Format {
    /// It refers to no other file.
    pub fn schema(self) -> String {
        match self {
            Self::Scenario => SCENARIO.into(),
            Self::Study => STUDY.into(),
            Self::Model => {
                let parse = |text: &str| {
                    text.parse::<Value>()
                        .expect("the built-in schemas are JSON")
                };
                let mut model = parse(&MODEL.replace(&format!("{SCENARIO_FILE}#"), "#"));
                model["definitions"] = parse(SCENARIO)["definitions"].take();
                format!("{model:#}\n")
            }
        }
    }
}
