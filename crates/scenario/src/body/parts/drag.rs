//! The area on which the world's air drags a body.

use super::{BodyDraft, Part};
use lodestone_input::KeyError;
use lodestone_model::check::not_negative;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// The air drag on a body.
#[derive(Deserialize, JsonSchema)]
pub struct DragKeys {
    /// The drag coefficient times the frontal area, in m².
    drag_area_m2: f64,
}

impl Part for DragKeys {
    fn defaults() -> Value {
        json!({"drag_area_m2": 0})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        draft.body.drag_area_m2 = not_negative("drag_area_m2", self.drag_area_m2)?;
        Ok(())
    }
}
