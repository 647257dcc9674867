//! Reads what people type: text, numbers, formulas, tables and layers of YAML.
//!
//! Its errors name the file and the line of a mistake. It also holds the models, scenarios,
//! parameters and studies that are built into the program.

mod document;
mod error;
mod escape;
mod file_url;
mod formula;
mod layers;
mod numbers;
mod panics;
mod serde_errors;
mod source;
mod spreadsheet;
pub mod text;
mod unknown_name;
mod yaml;

pub use document::Document;
pub use error::{AtKey, InputError, InputErrorKind, KeyError};
pub use escape::{escape_markup, printable};
pub use file_url::{file_url, path_from_file_url};
pub use formula::{Formula, FormulaError};
pub use layers::{Layer, Layers, leaves};
pub use numbers::{NumberError, degrees_warning, looks_like_degrees, parse_numbers, parse_vector};
pub use panics::catch_quietly;
pub use source::{
    FindError, InputFile, InputFileKind, shipped_models, shipped_scenarios, shipped_studies,
    shipped_text,
};
pub use spreadsheet::{Spreadsheet, SpreadsheetRow, column_key, unit_in_si};
pub use text::{check_text_size, read_file_limited, read_limited};
pub use unknown_name::UnknownName;

use std::path::Path;

/// The version of the format of scenario and model files, and of the world and commands in a bag.
pub const FORMAT_VERSION: u32 = 1;

/// Refuses a file whose `version` key is not [`FORMAT_VERSION`]. The key may be left out.
pub fn check_version(version: Option<u32>) -> Result<(), KeyError> {
    match version {
        Some(version) if version != FORMAT_VERSION => Err(KeyError::new(
            "version",
            format!("this is format {version}, and this Lodestone reads format {FORMAT_VERSION}"),
        )),
        _ => Ok(()),
    }
}

/// Reads a YAML or JSON file into a `T`.
pub fn read_yaml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, InputError> {
    Layers(vec![Layer::read(&InputFile::Disk(path.into()))?]).parse()
}

/// Returns whether a shipped name or a path is that of a scenario, and not of a model.
pub fn is_scenario(name: &str) -> bool {
    let Ok(file) = InputFile::find(InputFileKind::Scenario, name, Path::new("")) else {
        return false;
    };
    let has_scenario_keys = |layer: Layer| {
        let keys = ["bodies", "duration_s", "script", "scenario"];
        keys.iter().any(|key| layer.at(key).is_some())
    };
    file.is_yaml() && Layer::read(&file).is_ok_and(has_scenario_keys)
}
