//! Finding and reading the files that users write.

mod address;
mod angles;
mod archive;
mod collada;
mod document;
mod geometry;
mod layers;
mod mesh;
mod package;
pub(crate) mod params;
mod plan;
mod plan_command;
mod source;
mod text;
pub(crate) mod urdf;
mod urdf_lint;
mod urdf_xml;
mod xacro;
mod xml;
mod yaml;
pub(crate) mod zones;

pub use address::{addressed_file, file_address};
pub(crate) use angles::angles_in_degrees;
pub(crate) use archive::Archive;
pub use document::Document;
pub use layers::leaves;
pub(crate) use layers::{Layer, Layers};
pub(crate) use plan::Plan;
pub use plan::plan_text;
pub(crate) use plan_command::Equipment;
pub(crate) use source::{Kind, Source};
pub use source::{shipped_models, shipped_scenarios, shipped_studies, shipped_text};
pub(crate) use text::check_text_size;
pub use text::{read_file_limited, read_limited};
pub(crate) use xacro::is_xacro;
pub use xacro::use_python_for_xacro;

use crate::InputError;
use std::path::Path;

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

/// For NASA's formats, in which unknown keys are passed over.
fn parse_json<T: serde::de::DeserializeOwned>(
    source: &Source,
    text: &str,
) -> Result<T, InputError> {
    if text.trim().is_empty() {
        return Err(InputError::new(source, "the file is empty"));
    }
    let tree: serde_json::Value = serde_json::from_str(text).map_err(|cause| {
        InputError::new(
            format!("{source}:{}", cause.line()),
            format!("this is not JSON: {cause}"),
        )
    })?;
    Layers(vec![Layer::of_tree(source, text.into(), tree)?]).parse()
}
