//! The MCAP crate allocates a text's stated length before it reads the text, so lengths are checked first.

use mcap::records::{Record, op};

enum Field {
    Fixed(usize),
    Text,
    /// Of texts.
    Map,
}
use Field::{Fixed, Map, Text};

pub fn parse_record(opcode: u8, body: &[u8]) -> Option<Record<'_>> {
    let fields: &[Field] = match opcode {
        op::HEADER => &[Text, Text],
        op::SCHEMA => &[Fixed(2), Text, Text],
        op::CHANNEL => &[Fixed(4), Text, Text, Map],
        op::METADATA => &[Text, Map],
        op::CHUNK => &[Fixed(28), Text],
        op::STATISTICS => &[],
        _ => return None,
    };
    fields.iter().try_fold(body, |rest, field| match field {
        Fixed(bytes) => rest.get(*bytes..),
        Text => Some(counted(rest)?.1),
        Map => {
            let (mut entries, rest) = counted(rest)?;
            while !entries.is_empty() {
                entries = counted(counted(entries)?.1)?.1;
            }
            Some(rest)
        }
    })?;
    mcap::parse_record(opcode, body).ok()
}

/// The bytes that a length counts, and those after them.
pub fn counted(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_le_bytes(*length) as usize)
}
