//! The figures that force models read from a body, such as its drag area.

use super::{BodyDraft, Part};
use lodestone_input::KeyError;
use lodestone_model::ForceSpecs;

impl Part for ForceSpecs {
    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        self.check()?;
        draft.body.forces = self.clone();
        Ok(())
    }
}
