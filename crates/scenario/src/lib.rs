//! Scenario and model files, parameters and `--set`, laid over one another and built into a checked world.

mod load;
mod recording;
mod spec;

pub use load::{ScenarioSource, load, with_settings};
pub use recording::Recording;
pub use spec::{FormationSpec, body_of_model, commands_of, new_body, new_body_of_text};
