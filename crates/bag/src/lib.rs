//! Writes ROS 2 bags (rosbag2) as MCAP, and reads those, SQLite ones and the bags of ROS 1.
//!
//! [`BagWriter`] records a bag so that a crash loses little. [`BagReader`] gives the messages of
//! any bag in order of time, even if it was cut short, compressed or split into parts.

mod catalog;
mod chunk;
mod destination;
mod error;
mod file_order;
mod files;
mod foreign;
mod index;
mod mcap_writer;
mod metadata;
mod parse;
mod reader;
mod records;
mod time_order;
mod window;
mod writer;

pub use destination::{Destination, Dialect, UnknownDistribution};
pub use error::{BagError, BagErrorCause, Damage};
pub use files::is_named_as_bag;
pub use reader::{BagEntry, BagReader, Bookmark};
pub use window::{ReversedWindow, TimeWindow};
pub use writer::{BagWriter, TopicId};

/// The size of what begins every MCAP record: an opcode and a length.
const RECORD_PREFIX_BYTES: usize = 9;
/// The size of a message's fields before its payload: a channel, a sequence number and two times.
const MESSAGE_HEADER_BYTES: usize = 22;
/// The size of an uncompressed chunk without its records. No chunk is shorter.
const CHUNK_HEAD_BYTES: usize = 49;
/// The largest record that is read, before or after decompression.
const MAX_RECORD_BYTES: u64 = 1 << 30;
/// The library that the header of our files names.
const LIBRARY: &str = "lodestone";
/// The name of the MCAP metadata record that holds a run's `summary.json`, and of its one key.
const SUMMARY_RECORD: &str = "lodestone_summary";

/// A topic of a bag, with what is needed to decode its messages.
#[derive(Clone, Debug, PartialEq)]
pub struct BagTopic {
    /// The topic's full name, such as `/clock`.
    pub name: String,
    /// The type of the messages, as `package/msg/Type`.
    pub type_name: String,
    /// The encoding of the messages as MCAP names it, such as `cdr`.
    pub encoding: String,
    /// The encoding of the schema as MCAP names it, such as `ros2msg`.
    pub schema_encoding: String,
    /// The definition of the message type and of the types that it uses.
    pub schema_text: String,
    /// Whether the topic's durability is transient local, so that late subscribers get a message.
    pub latched: bool,
}

impl BagTopic {
    /// Returns a topic of CDR messages with a schema in the `ros2msg` form.
    pub fn ros2(name: String, type_name: &str, schema_text: &str, latched: bool) -> Self {
        Self {
            name,
            type_name: type_name.into(),
            encoding: "cdr".into(),
            schema_encoding: "ros2msg".into(),
            schema_text: schema_text.into(),
            latched,
        }
    }
}
