//! What a run's bag holds.

use crate::check::between;
use lodestone_input::KeyError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a run's bag holds. No choice here changes a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecordSettings {
    /// How often states and sensors are recorded, in Hz. The default is every tick. Commands, results
    /// and contact events are all kept.
    pub rate_hz: Option<f64>,
    /// The topics to record, in whose names `*` stands for any text. The default is all. The clock,
    /// the bodies' states and what a rerun needs are always recorded.
    pub topics: Option<Vec<String>>,
    /// Whether the bag's chunks are compressed, with Zstandard.
    pub compress: bool,
}

impl Default for RecordSettings {
    fn default() -> Self {
        Self {
            rate_hz: None,
            topics: None,
            compress: true,
        }
    }
}

impl RecordSettings {
    /// Checks the rate, and that each topic could be a ROS name.
    pub fn check(&self) -> Result<(), KeyError> {
        if let Some(rate_hz) = self.rate_hz {
            between("rate_hz", rate_hz, 1e-6, 1e6)?;
        }
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "/_*".contains(letter);
        for (index, name) in self.topics.iter().flatten().enumerate() {
            if name.is_empty() || !name.chars().all(is_allowed) {
                let cause = format!("a topic has letters, digits, `_`, `/` and `*`, got {name:?}");
                return Err(KeyError::new(&format!("topics.{index}"), cause));
            }
        }
        Ok(())
    }
}
