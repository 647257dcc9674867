//! `lodestone schema`: the JSON Schema of each kind of file, derived from the types that read it.

use clap::ValueEnum;
use lodestone_scenario::schema::FileSchema;

/// The name of the schema that `lodestone new` writes beside a scenario.
pub const SCENARIO_FILE: &str = "scenario.schema.json";

/// A kind of file that has a JSON Schema.
#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Scenario,
    Model,
    Study,
}

impl Format {
    /// Returns the text of the schema, which refers to no other file.
    pub fn schema(self) -> String {
        match self {
            Self::Scenario => FileSchema::scenario().json(),
            Self::Model => FileSchema::model().json(),
            Self::Study => lodestone_study::schema().json(),
        }
    }
}
