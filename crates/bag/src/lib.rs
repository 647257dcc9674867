//! rosbag2 (MCAP) in and out.

mod metadata;
mod reader;
mod writer;

pub use reader::{BagReader, Entry};
pub use writer::{BagWriter, TopicId};

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    pub name: String,
    /// `package/msg/Type`.
    pub type_name: String,
    /// In the `ros2msg` form.
    pub schema_text: String,
    pub latched: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct BagError {
    path: PathBuf,
    cause: String,
}

impl BagError {
    fn new(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }

    /// The MCAP crate's own words for a failed read or write leave out the system's reason.
    fn mcap(path: &Path, error: mcap::McapError) -> Self {
        match error {
            mcap::McapError::Io(cause) => Self::new(path, cause),
            other => Self::new(path, other),
        }
    }
}
