//! The records of one MCAP file in order, with its chunks checked and unpacked.
//!
//! The MCAP crate's own readers cannot say where they are, which an error and a bookmark need.

use crate::CHUNK_HEAD_BYTES;
use crate::files::is_packed;
use crate::lengths::{counted, parse_record};
use mcap::MAGIC;
use mcap::records::{Record, op};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

pub const MAX_RECORD_BYTES: u64 = 1 << 30;
/// With a longer one, the topics are found by reading the messages.
const MAX_SUMMARY_BYTES: u64 = 32 << 20;
/// An opcode and a length.
const PREFIX_BYTES: usize = 9;

pub enum Fault {
    /// The file ends early, as it does while it is being written or if its writer was killed.
    CutShort,
    Foreign,
    Damaged(String),
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::UnexpectedEof {
            Self::CutShort
        } else {
            Self::Io(cause)
        }
    }
}

pub struct Records {
    input: Box<dyn Read + Send>,
    /// Of a file whose writer closed it, so that an early end means damage.
    whole_bytes: Option<u64>,
    /// Where the outermost record being read begins, and where the next does.
    pub offset: u64,
    next_offset: u64,
    outer: Vec<u8>,
    /// The records of a chunk, or one that stood outside any.
    unpacked: Vec<u8>,
    position: usize,
    is_past_data: bool,
}

impl Records {
    /// `offset` is that of an outermost record, or 0.
    pub fn open(path: &Path, offset: u64) -> Result<Self, Fault> {
        let mut file = File::open(path)?;
        let (bytes, mut end) = (file.metadata()?.len(), [0; MAGIC.len()]);
        let is_closed = bytes > 2 * MAGIC.len() as u64
            && file.read_exact_at(&mut end, bytes - 8).is_ok()
            && end == MAGIC;
        let mut input: Box<dyn Read + Send> = if is_packed(path) {
            let mut unpacked = zstd::Decoder::new(file)?;
            io::copy(&mut unpacked.by_ref().take(offset), &mut io::sink())?;
            Box::new(unpacked)
        } else {
            file.seek(SeekFrom::Start(offset))?;
            Box::new(BufReader::new(file))
        };
        if offset == 0 {
            let mut start = Vec::new();
            input
                .by_ref()
                .take(MAGIC.len() as u64)
                .read_to_end(&mut start)?;
            if start != MAGIC {
                return Err(if MAGIC.starts_with(&start) {
                    Fault::CutShort
                } else {
                    Fault::Foreign
                });
            }
        }
        let (whole_bytes, next_offset) =
            (is_closed.then_some(bytes), offset.max(MAGIC.len() as u64));
        Ok(Self {
            input,
            whole_bytes,
            offset,
            next_offset,
            outer: Vec::new(),
            unpacked: Vec::new(),
            position: 0,
            is_past_data: false,
        })
    }

    /// The next record's opcode, and where its body lies in [`Self::bytes`]. The last is the footer.
    #[inline]
    pub fn next(&mut self) -> Result<(u8, Range<usize>), Fault> {
        while self.position == self.unpacked.len() {
            self.read_outer()?;
        }
        let (opcode, length) = prefix(&self.unpacked[self.position..]).unwrap_or((0, u64::MAX));
        let start = self.position + PREFIX_BYTES;
        if length > self.unpacked.len().saturating_sub(start) as u64 {
            return Err(Fault::Damaged(
                "a record runs past the end of its chunk".into(),
            ));
        }
        self.position = start + length as usize;
        Ok((opcode, start..self.position))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.unpacked
    }

    /// The offset of the next record, unless that lies inside a chunk.
    pub fn boundary(&self) -> Option<u64> {
        (self.position == self.unpacked.len()).then_some(self.next_offset)
    }

    fn read_outer(&mut self) -> Result<(), Fault> {
        (self.offset, self.position) = (self.next_offset, 0);
        self.unpacked.clear();
        self.outer.resize(PREFIX_BYTES, 0);
        let overrun = || Fault::Damaged("a record runs past the end of the file".into());
        let started = self.input.read_exact(&mut self.outer).map_err(Fault::from);
        started.map_err(|fault| {
            if self.whole_bytes.is_some() {
                overrun()
            } else {
                fault
            }
        })?;
        let (opcode, length) = prefix(&self.outer).unwrap_or_default();
        self.next_offset = (self.offset + PREFIX_BYTES as u64).saturating_add(length);
        match opcode {
            // After a power cut, a file may end in blocks of zeros.
            0 if self.whole_bytes.is_none() && length == 0 => return Err(Fault::CutShort),
            0x10..0x80 | 0 => {
                return Err(Fault::Damaged(format!(
                    "there is no kind of record numbered {opcode}"
                )));
            }
            op::MESSAGE if self.is_past_data => {
                return Err(Fault::Damaged("a message lies in the index".into()));
            }
            _ if self
                .whole_bytes
                .is_some_and(|bytes| self.next_offset > bytes) =>
            {
                return Err(overrun());
            }
            _ if length > MAX_RECORD_BYTES => return Err(too_long()),
            _ => {}
        }
        self.is_past_data |= opcode == op::DATA_END;
        if self
            .input
            .by_ref()
            .take(length)
            .read_to_end(&mut self.outer)? as u64
            != length
        {
            let own_length =
                chunk_length(&self.outer[PREFIX_BYTES..]).filter(|_| opcode == op::CHUNK);
            let is_damaged = own_length.is_some_and(|own| own != length);
            return Err(if is_damaged {
                Fault::Damaged("a chunk has the wrong length".into())
            } else {
                Fault::CutShort
            });
        }
        if opcode == op::CHUNK {
            unpack(&self.outer[PREFIX_BYTES..], &mut self.unpacked)
        } else if is_chunk(&self.outer[PREFIX_BYTES..]) {
            // No checksum covers the opcode, and the chunk's messages would be passed over in silence.
            Err(Fault::Damaged(
                "a chunk is marked as another kind of record".into(),
            ))
        } else if opcode == op::MESSAGE_INDEX && !is_whole_index(&self.outer[PREFIX_BYTES..]) {
            // With a wrong length, it could swallow the chunk after it.
            Err(Fault::Damaged(
                "a message index has the wrong length".into(),
            ))
        } else {
            std::mem::swap(&mut self.outer, &mut self.unpacked);
            Ok(())
        }
    }
}

#[inline]
fn prefix(bytes: &[u8]) -> Option<(u8, u64)> {
    let (opcode, rest) = bytes.split_first()?;
    Some((*opcode, u64::from_le_bytes(*rest.first_chunk()?)))
}

fn too_long() -> Fault {
    Fault::Damaged(format!(
        "a record is longer than the limit of {} GiB",
        MAX_RECORD_BYTES >> 30
    ))
}

/// A later version of MCAP may add fields to its end.
fn is_whole_index(body: &[u8]) -> bool {
    body.get(2..)
        .and_then(counted)
        .is_some_and(|(_, surplus)| surplus.len() < CHUNK_HEAD_BYTES)
}

/// By its header: two times, a size and a checksum; the compression's name; the length of the rest.
fn chunk_length(body: &[u8]) -> Option<u64> {
    let (_, after_name) = counted(body.get(28..)?)?;
    let (length, data) = after_name.split_first_chunk()?;
    // A power cut may have left zeros here.
    let length = Some(u64::from_le_bytes(*length)).filter(|length| *length > 0)?;
    length.checked_add((body.len() - data.len()) as u64)
}

fn is_chunk(body: &[u8]) -> bool {
    chunk_length(body) == Some(body.len() as u64) && unpack(body, &mut Vec::new()).is_ok()
}

fn unpack(chunk: &[u8], out: &mut Vec<u8>) -> Result<(), Fault> {
    let Some(Record::Chunk { header, data }) = parse_record(op::CHUNK, chunk) else {
        return Err(Fault::Damaged("a chunk's header makes no sense".into()));
    };
    let (packed, size) = (&data[..], header.uncompressed_size);
    let read = match header.compression.as_str() {
        _ if size > MAX_RECORD_BYTES => return Err(too_long()),
        "" => packed.take(size).read_to_end(out),
        "zstd" => {
            zstd::Decoder::with_buffer(packed).and_then(|input| input.take(size).read_to_end(out))
        }
        "lz4" => lz4::Decoder::new(packed).and_then(|input| input.take(size).read_to_end(out)),
        other => {
            return Err(Fault::Damaged(format!(
                "a chunk has the unknown compression {other:?}"
            )));
        }
    };
    if !read.is_ok_and(|read| read as u64 == size) {
        Err(Fault::Damaged(
            "a chunk does not unpack to its stated size".into(),
        ))
    } else if header.uncompressed_crc != 0 && header.uncompressed_crc != crc32fast::hash(out) {
        Err(Fault::Damaged("a chunk fails its CRC check".into()))
    } else {
        Ok(())
    }
}

/// Where the summary section of a closed file begins, if it is sound. It lists every topic.
pub fn summary_offset(path: &Path) -> Option<u64> {
    let file = File::open(path).ok()?;
    // The footer's prefix, two offsets and a checksum, then the closing magic.
    let mut end = [0; PREFIX_BYTES + 20 + MAGIC.len()];
    let start = file.metadata().ok()?.len().checked_sub(end.len() as u64)?;
    file.read_exact_at(&mut end, start).ok()?;
    let offset = u64::from_le_bytes(*end[PREFIX_BYTES..].first_chunk()?);
    let crc = u32::from_le_bytes(*end[PREFIX_BYTES + 16..].first_chunk()?);
    if end[0] != op::FOOTER || !end.ends_with(MAGIC) || offset == 0 {
        return None;
    }
    // The checksum runs from the summary's start up to itself.
    let length = (start + PREFIX_BYTES as u64 + 16)
        .checked_sub(offset)
        .filter(|length| *length < MAX_SUMMARY_BYTES)?;
    let mut summary = vec![0; length as usize];
    file.read_exact_at(&mut summary, offset).ok()?;
    (crc == 0 || crc == crc32fast::hash(&summary)).then_some(offset)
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
