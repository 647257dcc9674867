//! The keys of a body that force models read.

use crate::check::not_negative;
use lodestone_input::KeyError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The figures that force models read from a body.
// Each field is a key of a body. The scenario's reader takes it from here, and a bag stores it as
// it is, so a new force's keys need no line elsewhere. Unknown fields must not be denied here,
// since this is read from the keys of the whole body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ForceSpecs {
    /// The drag coefficient times the frontal area, in m².
    pub drag_area_m2: f64,
}

impl ForceSpecs {
    /// Checks that each figure is within its range.
    pub fn check(&self) -> Result<(), KeyError> {
        not_negative("drag_area_m2", self.drag_area_m2)?;
        Ok(())
    }
}
