//! Guards the `mcap` crate's record parser against false lengths.
//!
//! The parser allocates a string's stated length, up to 4 GiB, before it reads the string. Under a
//! cap on memory that aborts the process, so the lengths are checked against the record first.

use mcap::records::{Record, op};

/// How to step over one or more fields of a record.
enum Skip {
    Bytes(usize),
    /// A string or an array, after its length.
    Prefixed,
    StringMap,
}
use Skip::{Bytes, Prefixed, StringMap};

/// Parses a record's body. Returns `None` if it is malformed, or of a kind that is not needed here.
pub fn parse_record(opcode: u8, body: &[u8]) -> Option<Record<'_>> {
    let up_to_last_string: &[Skip] = match opcode {
        op::HEADER => &[Prefixed, Prefixed],
        op::SCHEMA => &[Bytes(2), Prefixed, Prefixed],
        op::CHANNEL => &[Bytes(4), Prefixed, Prefixed, StringMap],
        op::METADATA => &[Prefixed, StringMap],
        op::CHUNK => &[Bytes(28), Prefixed],
        op::CHUNK_INDEX => &[Bytes(32), Prefixed, Bytes(8), Prefixed],
        op::STATISTICS | op::FOOTER => &[],
        _ => return None,
    };
    let mut rest = body;
    for skip in up_to_last_string {
        match skip {
            Bytes(count) => rest = rest.get(*count..)?,
            Prefixed => _ = take_prefixed(&mut rest)?,
            StringMap => {
                let mut entries = take_prefixed(&mut rest)?;
                while !entries.is_empty() {
                    let _key = take_prefixed(&mut entries)?;
                    let _value = take_prefixed(&mut entries)?;
                }
            }
        }
    }
    mcap::parse_record(opcode, body).ok()
}

/// Takes a 32-bit length from the front of `bytes`, then takes and returns that many bytes.
pub fn take_prefixed<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    bytes.split_off(..u32::from_le_bytes(*length) as usize)
}

/// Returns the opcode and the stated length of the record that `bytes` begin with.
#[inline]
pub fn opcode_and_length(bytes: &[u8]) -> Option<(u8, u64)> {
    let (opcode, rest) = bytes.split_first()?;
    Some((*opcode, u64::from_le_bytes(*rest.first_chunk()?)))
}
