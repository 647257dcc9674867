//! Finds a file's topics, and which times lie where in it: by its index, or else by a pass through it.

use crate::catalog::Catalog;
use crate::lengths::parse_record;
use crate::records::{Fault, Records, summary_offset};
use mcap::records::{Record, op};
use std::path::Path;

/// Messages that stand outside chunks, or in small ones, are taken together up to this much of the file.
const SEGMENT_BYTES: u64 = 1 << 16;
/// The end of a segment that is read on to the file's footer.
pub const TO_THE_END: u64 = u64::MAX;

/// A stretch of a file that is read at once: as a rule, a chunk and the records between it and the next.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub file: usize,
    pub start_offset: u64,
    pub end_offset: u64,
    /// None of its messages is earlier than the first of these times, or later than the second.
    pub first_ns: u64,
    pub last_ns: u64,
}

impl Segment {
    fn has_messages(&self) -> bool {
        self.first_ns <= self.last_ns
    }
}

pub struct Survey {
    /// In the file's order. They leave no gap, so that every record is read and any damage is found.
    pub segments: Vec<Segment>,
    pub is_cut_short: bool,
}

/// Adds the file's topics to `catalog`. `earlier_files_end_ns` is the latest time in the files before it.
///
/// Damage is left for the pass that reads the messages to report.
pub fn survey(
    path: &Path,
    file: usize,
    earlier_files_end_ns: u64,
    catalog: &mut Catalog,
) -> Survey {
    match read_index(path, file, catalog) {
        Some(segments) => Survey {
            segments,
            is_cut_short: false,
        },
        None => scan(path, file, earlier_files_end_ns, catalog),
    }
}

/// `None` unless the file's summary section is sound, and has the chunks, the channels and their schemas.
fn read_index(path: &Path, file: usize, catalog: &mut Catalog) -> Option<Vec<Segment>> {
    let mut records = Records::open(path, summary_offset(path)?).ok()?;
    let mut schemas = Vec::new();
    let mut channels = Vec::new();
    let mut segments = Vec::new();
    loop {
        let (opcode, body) = records.next().ok()?;
        let body = &records.bytes()[body];
        match opcode {
            op::FOOTER => break,
            op::CHUNK_INDEX => segments.push(indexed_segment(file, body)?),
            op::SCHEMA | op::CHANNEL => match parse_record(opcode, body)? {
                Record::Schema { header, data } => schemas.push((header, data.into_owned())),
                Record::Channel(channel) => channels.push(channel),
                _ => {}
            },
            _ => {}
        }
    }
    // The number 0 stands for no schema.
    let is_listed =
        |schema_id: u16| schema_id == 0 || schemas.iter().any(|(header, _)| header.id == schema_id);
    if segments.is_empty()
        || channels.is_empty()
        || !channels.iter().all(|channel| is_listed(channel.schema_id))
    {
        return None;
    }
    for (header, data) in schemas {
        catalog.add(
            file,
            Record::Schema {
                header,
                data: data.into(),
            },
        );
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

/// A chunk's index begins with the times of its earliest and its latest message, and its offset.
fn indexed_segment(file: usize, chunk_index: &[u8]) -> Option<Segment> {
    let number = |place: usize| {
        Some(u64::from_le_bytes(
            *chunk_index.get(8 * place..)?.first_chunk()?,
        ))
    };
    Some(Segment {
        file,
        first_ns: number(0)?,
        last_ns: number(1)?,
        start_offset: number(2)?,
        end_offset: TO_THE_END,
    })
}

fn scan(path: &Path, file: usize, earlier_files_end_ns: u64, catalog: &mut Catalog) -> Survey {
    let mut segments = vec![empty_segment(file, 0)];
    let mut offset = 0;
    let outcome = scan_records(path, catalog, &mut segments, &mut offset);
    // What follows the last message belongs to its segment.
    if segments.len() > 1 {
        segments.pop_if(|last| !last.has_messages());
    }
    let is_cut_short = matches!(outcome, Err(Fault::CutShort));
    if outcome.is_err() {
        // What is sound ends here, even if a recorder goes on writing.
        segments.retain(|segment| segment.start_offset < offset);
    }
    if let Some(last) = segments.last_mut() {
        last.end_offset = if outcome.is_err() { offset } else { TO_THE_END };
    }
    if outcome.is_err() && !is_cut_short {
        // The damage is met again once every sound message before it has been read.
        let latest_ns = segments
            .iter()
            .map(|segment| segment.last_ns)
            .fold(earlier_files_end_ns, u64::max);
        segments.push(Segment {
            first_ns: latest_ns,
            last_ns: latest_ns,
            ..empty_segment(file, offset)
        });
    }
    Survey {
        segments,
        is_cut_short,
    }
}

/// Extends the last of `segments` and adds more. `offset` is left at the outermost record that was read last.
fn scan_records(
    path: &Path,
    catalog: &mut Catalog,
    segments: &mut Vec<Segment>,
    offset: &mut u64,
) -> Result<(), Fault> {
    let file = segments[0].file;
    let mut records = Records::open(path, 0)?;
    let mut current = 0;
    loop {
        if let Some(boundary) = records.boundary() {
            *offset = boundary;
            if boundary - segments[current].start_offset >= SEGMENT_BYTES
                && segments[current].has_messages()
            {
                segments[current].end_offset = boundary;
                segments.push(empty_segment(file, boundary));
                current += 1;
            }
        }
        let (opcode, body) = records.next()?;
        if opcode == op::FOOTER {
            return Ok(());
        }
        if let Some(message) = catalog.read(file, opcode, &records.bytes()[body])? {
            let segment = &mut segments[current];
            segment.first_ns = segment.first_ns.min(message.time_ns);
            segment.last_ns = segment.last_ns.max(message.time_ns);
        }
    }
}

/// With no messages, it comes last in order of time.
fn empty_segment(file: usize, start_offset: u64) -> Segment {
    Segment {
        file,
        start_offset,
        end_offset: TO_THE_END,
        first_ns: u64::MAX,
        last_ns: 0,
    }
}
