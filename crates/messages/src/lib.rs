//! ROS 2 messages as plain structs, with CDR and schema text, without ROS.

mod cdr;
mod definition;
mod dynamic;
mod idl;
mod interfaces;
mod path;
mod yaml;

pub use cdr::{Cdr, DecodeError, Reader};
pub use dynamic::{Decoder, Leaf, Place, Step, walk_json};
pub use path::{MAX_COLUMNS, dotted, is_within};
pub use yaml::write_yaml;

include!(concat!(env!("OUT_DIR"), "/messages.rs"));

#[derive(Clone, Copy, Debug)]
pub struct Schema {
    /// `package/msg/Type`.
    pub name: &'static str,
    /// The definition and those of the types it uses, as rosbag2 embeds them.
    pub text: &'static str,
}

pub trait Message: Cdr {
    const SCHEMA: Schema;

    /// Replaces what `out` holds.
    fn encode_into(&self, out: &mut Vec<u8>) {
        out.clear();
        out.extend_from_slice(&cdr::HEADER);
        self.write(out);
    }

    fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.encode_into(&mut out);
        out
    }

    fn decode(payload: &[u8]) -> Result<Self, DecodeError> {
        Self::read(&mut Reader::new(payload)?)
    }
}
