//! Finding and reading the files that users write.

mod layers;
pub(crate) mod params;
mod source;
mod text;
pub(crate) mod urdf;
mod yaml;

pub(crate) use layers::{Layer, Layers};
pub(crate) use source::{Kind, Source};
pub use source::{shipped_models, shipped_scenarios};
pub use text::decode_text;
