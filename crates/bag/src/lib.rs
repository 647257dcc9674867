//! rosbag2 (MCAP) in and out.

mod catalog;
mod container;
mod destination;
mod file_order;
mod files;
mod lengths;
mod metadata;
mod reader;
mod records;
mod survey;
mod time_order;
mod window;
mod writer;

pub use destination::{Destination, Dialect};
pub use reader::{BagReader, Bookmark, Entry};
pub use window::Window;
pub use writer::{BagWriter, TopicId};

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    pub name: String,
    /// `package/msg/Type`.
    pub type_name: String,
    /// Of the messages and of the schema, as MCAP names them.
    pub encoding: String,
    pub schema_encoding: String,
    pub schema_text: String,
    pub latched: bool,
}

impl Topic {
    /// CDR, with a schema in the `ros2msg` form.
    pub fn ros2(name: String, type_name: &str, schema_text: &str, latched: bool) -> Self {
        let (encoding, schema_encoding) = ("cdr".into(), "ros2msg".into());
        Self {
            name,
            type_name: type_name.into(),
            encoding,
            schema_encoding,
            schema_text: schema_text.into(),
            latched,
        }
    }
}

/// An opcode, a length, and the fields of a plain chunk that come before its records. No chunk is shorter.
const CHUNK_HEAD_BYTES: usize = 49;
/// In the header of the files that we write.
const LIBRARY: &str = "lodestone";
/// Names the MCAP metadata record that holds a run's `summary.json`, and its one key.
const SUMMARY_RECORD: &str = "lodestone_summary";

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct BagError {
    pub path: PathBuf,
    pub cause: String,
}

impl BagError {
    fn new(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self {
            path: path.into(),
            cause: cause.to_string(),
        }
    }
}
