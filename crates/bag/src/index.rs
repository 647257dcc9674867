//! Finds a file's topics, and which times lie where in it: from its summary section if that is
//! sound, and otherwise by a pass through the file.
//!
//! The `mcap` crate's `SummaryReader` is not used, because it neither checks the section's
//! checksum nor guards against false lengths.

use crate::RECORD_PREFIX_BYTES;
use crate::catalog::Catalog;
use crate::error::ReadError;
use crate::parse::parse_record;
use crate::records::RecordReader;
use mcap::MAGIC;
use mcap::records::{Record, op};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// Messages outside chunks, or in small ones, are taken together up to this much of the file.
const SEGMENT_BYTES: u64 = 1 << 16;
/// A longer summary section is ignored, and the topics are found by reading the messages.
const MAX_SUMMARY_BYTES: u64 = 32 << 20;
/// The size of the footer's body: two offsets and a checksum.
const FOOTER_BYTES: usize = 20;
/// The end offset of a segment that is read on to the file's footer.
pub const TO_THE_END: u64 = u64::MAX;

/// A stretch of a file that is read at once: as a rule, a chunk and the records up to the next.
#[derive(Clone, Copy, Debug)]
pub struct FileSegment {
    /// The index of the file among the bag's parts.
    pub file: usize,
    /// The offset of the segment's first record, or 0 for the start of the file. In an SQLite file,
    /// this and the next are the ids of its first and last rows.
    pub start_offset: u64,
    /// The offset of the first record after the segment, or [`TO_THE_END`].
    pub end_offset: u64,
    /// No message of the segment is earlier than this time.
    pub first_ns: u64,
    /// No message of the segment is later than this time.
    pub last_ns: u64,
}

impl FileSegment {
    /// Returns a segment with no messages, which comes last in order of time.
    fn empty(file: usize, start_offset: u64) -> Self {
        Self {
            file,
            start_offset,
            end_offset: TO_THE_END,
            first_ns: u64::MAX,
            last_ns: 0,
        }
    }

    fn has_messages(&self) -> bool {
        self.first_ns <= self.last_ns
    }
}

/// The segments of one file.
pub struct FileIndex {
    /// The segments in the file's order. They leave no gap, so that any damage is found.
    pub segments: Vec<FileSegment>,
    /// Whether the file ends early.
    pub is_cut_short: bool,
}

impl FileIndex {
    /// Indexes a file and adds its topics to `catalog`. `earlier_end_ns` is the latest time in the
    /// files before it. Damage is left for the pass that reads the messages to report.
    pub fn new(path: &Path, file: usize, earlier_end_ns: u64, catalog: &mut Catalog) -> Self {
        match read_summary(path, file, catalog) {
            Some(segments) => Self {
                segments,
                is_cut_short: false,
            },
            None => scan(path, file, earlier_end_ns, catalog),
        }
    }
}

/// Returns the latest time in `segments`, or `at_least_ns` if that is later.
pub fn latest_ns(segments: &[FileSegment], at_least_ns: u64) -> u64 {
    let ends = segments.iter().map(|segment| segment.last_ns);
    ends.fold(at_least_ns, u64::max)
}

/// Returns where the summary section of a closed file begins, if it passes its checksum.
fn summary_offset(path: &Path) -> Option<u64> {
    let file = File::open(path).ok()?;
    let mut tail = [0; RECORD_PREFIX_BYTES + FOOTER_BYTES + MAGIC.len()];
    let footer_offset = file.metadata().ok()?.len().checked_sub(tail.len() as u64)?;
    file.read_exact_at(&mut tail, footer_offset).ok()?;
    let body = tail[RECORD_PREFIX_BYTES..].strip_suffix(MAGIC)?;
    let Record::Footer(footer) = parse_record(tail[0], body)? else {
        return None;
    };
    // The checksum covers everything from the summary's start up to itself.
    let crc_offset = footer_offset + (RECORD_PREFIX_BYTES + FOOTER_BYTES - size_of::<u32>()) as u64;
    let length = crc_offset.checked_sub(footer.summary_start)?;
    if footer.summary_start == 0 || length >= MAX_SUMMARY_BYTES {
        return None;
    }
    let mut summary = vec![0; length as usize];
    file.read_exact_at(&mut summary, footer.summary_start)
        .ok()?;
    let is_sound = footer.summary_crc == 0 || footer.summary_crc == crc32fast::hash(&summary);
    is_sound.then_some(footer.summary_start)
}

/// Returns `None` unless the summary section is sound, and lists chunks, channels and schemas.
fn read_summary(path: &Path, file: usize, catalog: &mut Catalog) -> Option<Vec<FileSegment>> {
    let mut records = RecordReader::open(path, summary_offset(path)?).ok()?;
    // The number 0 stands for no schema.
    let mut schema_ids = vec![0];
    let mut schemas = Vec::new();
    let mut channels = Vec::new();
    let mut segments = Vec::new();
    loop {
        let opcode = records.advance().ok()?;
        if !matches!(
            opcode,
            op::FOOTER | op::CHUNK_INDEX | op::SCHEMA | op::CHANNEL
        ) {
            continue;
        }
        match parse_record(opcode, records.body())?.into_owned() {
            Record::ChunkIndex(chunk) => segments.push(FileSegment {
                first_ns: chunk.message_start_time,
                last_ns: chunk.message_end_time,
                ..FileSegment::empty(file, chunk.chunk_start_offset)
            }),
            Record::Schema { header, data } => {
                schema_ids.push(header.id);
                schemas.push(Record::Schema { header, data });
            }
            Record::Channel(channel) => channels.push(channel),
            _footer => break,
        }
    }
    let has_every_schema = channels
        .iter()
        .all(|channel| schema_ids.contains(&channel.schema_id));
    if segments.is_empty() || channels.is_empty() || !has_every_schema {
        return None;
    }
    for schema in schemas {
        catalog.add(file, schema);
    }
    for channel in channels {
        catalog.add(file, Record::Channel(channel));
    }

    segments.sort_by_key(|segment| segment.start_offset);
    segments[0].start_offset = 0;
    for index in 1..segments.len() {
        segments[index - 1].end_offset = segments[index].start_offset;
    }
    Some(segments)
}

/// Indexes a file by reading all of its records.
fn scan(path: &Path, file: usize, earlier_end_ns: u64, catalog: &mut Catalog) -> FileIndex {
    let mut segments = vec![FileSegment::empty(file, 0)];
    let mut offset = 0;
    let outcome = scan_records(path, catalog, &mut segments, &mut offset);
    // What follows the last message belongs to its segment.
    if segments.len() > 1 {
        segments.pop_if(|last| !last.has_messages());
    }
    let is_cut_short = matches!(outcome, Err(ReadError::CutShort));
    if outcome.is_err() {
        // What is sound ends here, even if a recorder goes on writing.
        segments.retain(|segment| segment.start_offset < offset);
    }
    if let Some(last) = segments.last_mut() {
        last.end_offset = if outcome.is_err() { offset } else { TO_THE_END };
    }
    if outcome.is_err() && !is_cut_short {
        // The damage is met again once every sound message before it has been read.
        let time_ns = latest_ns(&segments, earlier_end_ns);
        segments.push(FileSegment {
            first_ns: time_ns,
            last_ns: time_ns,
            ..FileSegment::empty(file, offset)
        });
    }
    FileIndex {
        segments,
        is_cut_short,
    }
}

/// Extends the one segment in `segments` and adds more. `offset` is left at the top-level record
/// that was read last.
fn scan_records(
    path: &Path,
    catalog: &mut Catalog,
    segments: &mut Vec<FileSegment>,
    offset: &mut u64,
) -> Result<(), ReadError> {
    let file = segments[0].file;
    let mut records = RecordReader::open(path, 0)?;
    let mut current = 0;
    loop {
        if let Some(boundary) = records.next_top_level_offset() {
            *offset = boundary;
            let segment = &mut segments[current];
            if boundary - segment.start_offset >= SEGMENT_BYTES && segment.has_messages() {
                segment.end_offset = boundary;
                segments.push(FileSegment::empty(file, boundary));
                current += 1;
            }
        }
        let opcode = records.advance()?;
        if opcode == op::FOOTER {
            return Ok(());
        }
        if let Some(message) = catalog.read(file, opcode, records.body())? {
            let segment = &mut segments[current];
            segment.first_ns = segment.first_ns.min(message.time_ns);
            segment.last_ns = segment.last_ns.max(message.time_ns);
        }
    }
}
