//! Builds a body from its keys. A model's YAML file and a scenario's body take the same keys.
//!
//! The keys are flat, but each belongs to one of the [`parts`] that a body may have. The
//! [`BodyBuilder`] layers them, and each part then adds itself to a draft of the body.

mod builder;
mod draft;
mod model_files;
pub mod parts;
mod shapes;
mod spawn;

pub use builder::BodyBuilder;
pub use spawn::{build_spawn, load_model, spawn_body_from_model, spawn_body_from_text};
