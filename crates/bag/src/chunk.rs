//! Decompresses and checks an MCAP chunk.
//!
//! The `mcap` crate's readers are not used for this. They allocate a chunk's stated size before
//! they decompress it, and they hand out records that run past the end of an uncompressed chunk.

use crate::parse::{parse_record, take_prefixed};
use crate::{Damage, MAX_RECORD_BYTES};
use mcap::records::{Record, op};
use std::io::{self, Read};

/// Puts the records of the chunk with this `body` into `records`, which must be empty.
pub fn unpack(body: &[u8], records: &mut Vec<u8>) -> Result<(), Damage> {
    let Some(Record::Chunk { header, data }) = parse_record(op::CHUNK, body) else {
        return Err(Damage::BadChunkHeader);
    };
    let size = header.uncompressed_size;
    if size > MAX_RECORD_BYTES {
        return Err(Damage::TooLong);
    }
    let data = &data[..];
    let unpacked = match header.compression.as_str() {
        "" => read_up_to(Ok(data), size, records),
        "zstd" => read_up_to(zstd::Decoder::with_buffer(data), size, records),
        "lz4" => read_up_to(lz4::Decoder::new(data), size, records),
        _ => return Err(Damage::UnknownCompression(header.compression)),
    };
    if unpacked.is_err() || records.len() as u64 != size {
        return Err(Damage::ChunkSize);
    }
    // A checksum of zero means that the writer computed none.
    if header.uncompressed_crc != 0 && header.uncompressed_crc != crc32fast::hash(records) {
        return Err(Damage::ChunkCrc);
    }
    Ok(())
}

/// Appends at most `limit` bytes from a decoder to `out`, which grows only as they arrive.
pub fn read_up_to(
    decoder: io::Result<impl Read>,
    limit: u64,
    out: &mut Vec<u8>,
) -> io::Result<usize> {
    decoder?.take(limit).read_to_end(out)
}

/// Returns the length that a chunk's header implies for its body, of which the start is enough.
pub fn implied_length(body: &[u8]) -> Option<u64> {
    // Two times, a size and a checksum come before the name of the compression.
    let mut rest = body.get(28..)?;
    take_prefixed(&mut rest)?;
    let (data_length, data) = rest.split_first_chunk()?;
    match u64::from_le_bytes(*data_length) {
        // A power cut may have left zeros here.
        0 => None,
        data_length => data_length.checked_add((body.len() - data.len()) as u64),
    }
}

/// Returns whether `body` is that of a sound chunk, whatever its record's opcode says.
pub fn is_chunk(body: &[u8]) -> bool {
    implied_length(body) == Some(body.len() as u64) && unpack(body, &mut Vec::new()).is_ok()
}
