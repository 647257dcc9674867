//! Streams the records of one MCAP file in order, with those inside chunks in the chunk's place.
//!
//! This module only cuts the file at the records' lengths; the `mcap` crate parses their fields.
//! That crate's `LinearReader` cannot say where it is, or tell a damaged file from one cut short.
//! Wrapped so that it can, it is 9% slower on our bags and 29% slower on files without chunks.

use crate::error::{Damage, ReadError};
use crate::files::is_compressed;
use crate::parse::{opcode_and_length, take_prefixed};
use crate::{CHUNK_HEAD_BYTES, MAX_RECORD_BYTES, RECORD_PREFIX_BYTES, chunk};
use mcap::MAGIC;
use mcap::records::op;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// A cursor over the records of one file.
pub struct RecordReader {
    input: Box<dyn Read + Send>,

    /// The size of the file if its writer closed it, in which case an early end means damage.
    closed_size: Option<u64>,
    /// The offset of the top-level record that was read last.
    pub offset: u64,
    next_offset: u64,
    /// The body of the top-level record as the file has it.
    scratch: Vec<u8>,
    /// The records of a chunk, or the body of a record that stands outside chunks.
    buffer: Vec<u8>,
    /// Where the body of the current record lies in `buffer`.
    body: Range<usize>,
    is_past_data: bool,
}

impl RecordReader {
    /// Opens a file at `offset`, which is 0 or the offset of a top-level record.
    pub fn open(path: &Path, offset: u64) -> Result<Self, ReadError> {
        let mut file = File::open(path)?;
        let closed_size = size_if_closed(&file)?;
        let mut input: Box<dyn Read + Send> = if is_compressed(path) {
            let mut decoder = zstd::Decoder::new(file)?;
            io::copy(&mut decoder.by_ref().take(offset), &mut io::sink())?;
            Box::new(decoder)
        } else {
            file.seek(SeekFrom::Start(offset))?;
            Box::new(BufReader::new(file))
        };
        if offset == 0 {
            skip_magic(&mut input)?;
        }
        Ok(Self {
            input,

            closed_size,
            offset,
            next_offset: offset.max(MAGIC.len() as u64),
            scratch: Vec::new(),
            buffer: Vec::new(),
            body: 0..0,
            is_past_data: false,
        })
    }

    /// Moves to the next record and returns its opcode. The footer is the last.
    #[inline]
    pub fn advance(&mut self) -> Result<u8, ReadError> {
        while self.body.end == self.buffer.len() {
            let opcode = self.read_top_level()?;
            if opcode != op::CHUNK {
                return Ok(opcode);
            }
        }
        let start = self.body.end + RECORD_PREFIX_BYTES;
        match opcode_and_length(&self.buffer[self.body.end..]) {
            Some((opcode, length)) if length <= (self.buffer.len() - start) as u64 => {
                self.body = start..start + length as usize;
                Ok(opcode)
            }
            _ => Err(Damage::PastEndOfChunk.into()),
        }
    }

    /// Returns the body of the record that [`Self::advance`] moved to.
    #[inline]
    pub fn body(&self) -> &[u8] {
        &self.buffer[self.body.clone()]
    }

    /// Returns the offset of the next record, unless that record lies inside a chunk.
    pub fn next_top_level_offset(&self) -> Option<u64> {
        (self.body.end == self.buffer.len()).then_some(self.next_offset)
    }

    /// Reads the next top-level record into the buffer, and returns its opcode.
    fn read_top_level(&mut self) -> Result<u8, ReadError> {
        self.offset = self.next_offset;
        self.scratch.clear();
        self.buffer.clear();
        self.body = 0..0;
        let mut prefix = [0; RECORD_PREFIX_BYTES];
        match self.input.read_exact(&mut prefix) {
            Err(_) if self.closed_size.is_some() => return Err(Damage::PastEndOfFile.into()),
            outcome => outcome?,
        }
        let (opcode, length) = opcode_and_length(&prefix).unwrap_or_default();
        self.next_offset = (self.offset + RECORD_PREFIX_BYTES as u64).saturating_add(length);
        self.check_prefix(opcode, length)?;
        self.is_past_data |= opcode == op::DATA_END;

        // The scratch grows as bytes arrive, so a false length allocates no more than the file has.
        let count = (&mut self.input)
            .take(length)
            .read_to_end(&mut self.scratch)?;
        if count as u64 != length {
            return Err(match chunk::implied_length(&self.scratch) {
                Some(implied) if opcode == op::CHUNK && implied != length => {
                    Damage::ChunkLength.into()
                }
                _ => ReadError::CutShort,
            });
        }
        if opcode == op::CHUNK {
            chunk::unpack(&self.scratch, &mut self.buffer)?;
        } else {
            check_unchunked(opcode, &self.scratch)?;
            std::mem::swap(&mut self.scratch, &mut self.buffer);
            self.body = 0..count;
        }
        Ok(opcode)
    }

    fn check_prefix(&self, opcode: u8, length: u64) -> Result<(), ReadError> {
        let is_past_end = self.closed_size.is_some_and(|size| self.next_offset > size);
        let damage = match opcode {
            // After a power cut, a file may end in blocks of zeros.
            0 if self.closed_size.is_none() && length == 0 => return Err(ReadError::CutShort),
            0x10..0x80 | 0 => Damage::UnknownOpcode(opcode),
            op::MESSAGE if self.is_past_data => Damage::MessageAfterData,
            _ if is_past_end => Damage::PastEndOfFile,
            _ if length > MAX_RECORD_BYTES => Damage::TooLong,
            _ => return Ok(()),
        };
        Err(damage.into())
    }
}

/// Returns the size of a file that ends in MCAP's closing magic.
fn size_if_closed(file: &File) -> io::Result<Option<u64>> {
    let size = file.metadata()?.len();
    let mut end = [0; MAGIC.len()];
    let is_closed = size > 2 * MAGIC.len() as u64
        && file
            .read_exact_at(&mut end, size - MAGIC.len() as u64)
            .is_ok()
        && end == MAGIC;
    Ok(is_closed.then_some(size))
}

/// Reads the opening magic. A file that holds only the start of it is a bag that was cut short.
fn skip_magic(input: impl Read) -> Result<(), ReadError> {
    let mut start = Vec::new();
    input.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if start == MAGIC {
        Ok(())
    } else if MAGIC.starts_with(&start) {
        Err(ReadError::CutShort)
    } else {
        Err(ReadError::NotMcap)
    }
}

/// Finds damage to a record's prefix that would hide a chunk, since no checksum covers a prefix.
fn check_unchunked(opcode: u8, body: &[u8]) -> Result<(), Damage> {
    if chunk::is_chunk(body) {
        Err(Damage::ChunkOpcode)
    } else if opcode == op::MESSAGE_INDEX && !is_whole_index(body) {
        Err(Damage::MessageIndexLength)
    } else {
        Ok(())
    }
}

/// Returns whether a message index holds its entries and has not swallowed the chunk after it.
/// A later version of MCAP may add fields to its end.
fn is_whole_index(body: &[u8]) -> bool {
    let mut after_channel = body.get(2..).unwrap_or_default();
    take_prefixed(&mut after_channel).is_some() && after_channel.len() < CHUNK_HEAD_BYTES
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_index_may_have_further_fields_but_not_room_for_a_chunk() {
        let index = |bytes: usize| [&[1, 0, 16, 0, 0, 0][..], &vec![7; bytes]].concat();
        assert_eq!(
            [15, 16, 19, 65].map(|bytes| super::is_whole_index(&index(bytes))),
            [false, true, true, false]
        );
    }
}
