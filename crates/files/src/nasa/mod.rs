//! Reads the JSON files of NASA's Astrobee software: flight plans and zones.

mod plan;
mod plan_command;
mod plan_writer;
pub mod zones;

pub use plan::Plan;
pub use plan_command::Equipment;
pub use plan_writer::plan_text;

use lodestone_input::{InputError, InputFile, Layer, Layers};
use serde::de::DeserializeOwned;

/// Parses the JSON `text` of `file`. An error names the line, and the keys of a wrong value.
fn parse_json<T: DeserializeOwned>(file: &InputFile, text: &str) -> Result<T, InputError> {
    if text.trim().is_empty() {
        return Err(InputError::new(file, "the file is empty"));
    }
    let tree = serde_json::from_str(text).map_err(|cause| {
        let place = format!("{file}:{}", cause.line());
        InputError::new(place, format!("this is not JSON: {cause}"))
    })?;
    Layers(vec![Layer::from_tree(file, text.into(), tree)?]).parse()
}
