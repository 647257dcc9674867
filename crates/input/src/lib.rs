//! Reads what people type: text, numbers, formulas and layers of YAML. Its errors name the file and the line.

mod address;
mod document;
mod error;
mod escape;
mod formula;
mod layers;
mod numbers;
mod panics;
mod source;
pub mod text;
mod yaml;

pub use address::{addressed_file, file_address};
pub use document::Document;
pub use error::{Fault, InputError, InputErrorKind, Under, unknown};
pub use escape::{escape, printable};
pub use formula::Formula;
pub use layers::{Layer, Layers, leaves};
pub use numbers::{ambiguous, degrees_warning, looks_like_degrees, parse_numbers, parse_vector};
pub use panics::catch_quietly;
pub use source::{Kind, Source, shipped_models, shipped_scenarios, shipped_studies, shipped_text};
pub use text::{check_text_size, read_file_limited, read_limited};

use std::path::Path;

/// Of scenario and model files, and of the world and commands that a bag holds.
pub const FORMAT_VERSION: u32 = 1;

pub fn check_version(version: Option<u32>) -> Result<(), Fault> {
    match version {
        Some(version) if version != FORMAT_VERSION => Err(Fault::new(
            "version",
            format!(
                "this is format {version}, and this Lodestone reads format {}",
                FORMAT_VERSION
            ),
        )),
        _ => Ok(()),
    }
}

/// Also reads JSON, which is YAML.
pub fn read_yaml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, InputError> {
    Layers(vec![Layer::read(&Source::Disk(path.into()))?]).parse()
}

/// Whether a shipped name or a path is that of a scenario, and not of a model.
pub fn is_scenario(name: &str) -> bool {
    let Ok(source) = Source::find(Kind::Scenario, name, Path::new("")) else {
        return false;
    };
    let has_its_keys = |layer: Layer| {
        ["bodies", "duration_s", "script", "scenario"]
            .iter()
            .any(|key| layer.at(key).is_some())
    };
    source.is_yaml() && Layer::read(&source).is_ok_and(has_its_keys)
}
