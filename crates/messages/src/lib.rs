//! ROS 2 messages as plain structs, with CDR and schema text, without ROS.
//!
//! The build script generates a module for each package, in which each struct is a [`Message`].
//! A [`Decoder`] reads messages of any other type from their schema.

mod cdr;
mod columns;
mod definition;
mod dynamic;
mod idl;
mod interfaces;
mod known;
mod path;
mod ros1;
mod yaml;

pub use cdr::{Cdr, DecodeError, Reader};
pub use columns::{ColumnType, Columns, FieldColumn, TooManyColumns};
pub use dynamic::{Decoder, Leaf, PathStep, ValuePath, walk_json};
pub use known::known_schema;
pub use path::{MAX_COLUMNS, dotted, is_within};
pub use ros1::Ros1Type;
pub use yaml::write_yaml;

include!(concat!(env!("OUT_DIR"), "/messages.rs"));

/// The name and the definition of a message type.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    /// The type's name, as `package/msg/Type`.
    pub name: &'static str,
    /// The type's definition and those of the types that it uses, as rosbag2 embeds them.
    pub text: &'static str,
}

/// A ROS 2 message whose type is known when the program is built.
pub trait Message: Cdr {
    /// The name and the definition of the message's type.
    const SCHEMA: Schema;

    /// Replaces the contents of `out` with the message as CDR, header included.
    fn encode_into(&self, out: &mut Vec<u8>) {
        out.clear();
        out.extend_from_slice(&cdr::HEADER);
        self.write(out);
    }

    /// Returns the message as CDR, header included.
    fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.encode_into(&mut out);
        out
    }

    /// Reads a message from CDR of either byte order. Bytes after its last field are ignored.
    fn decode(payload: &[u8]) -> Result<Self, DecodeError> {
        Self::read(&mut Reader::new(payload)?)
    }
}
