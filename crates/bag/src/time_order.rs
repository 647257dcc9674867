//! Reads any bag in order of time, however its messages lie in chunks and files.
//!
//! This is a k-way merge. A segment is read when the time of its earliest message has come, and its
//! messages then wait in a heap. So memory holds only the segments that overlap in time.

use crate::BagError;
use crate::catalog::{Catalog, MessageRecord};
use crate::error::{Damage, ReadError};
use crate::files::is_compressed;
use crate::foreign::ForeignFile;
use crate::index::{FileIndex, FileSegment, TO_THE_END, latest_ns};
use crate::records::RecordReader;
use mcap::records::op;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

/// What messages are sorted by. Those of one time keep the order in which they were written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MergeKey {
    time_ns: u64,
    file: usize,
    segment_offset: u64,
    index_in_segment: usize,
}

impl MergeKey {
    /// Returns a key that no message of the segment comes before.
    fn lower_bound(segment: &FileSegment) -> Self {
        Self {
            time_ns: segment.first_ns,
            file: segment.file,
            segment_offset: segment.start_offset,
            index_in_segment: 0,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedMessage {
    key: MergeKey,
    topic_index: usize,
    payload: Vec<u8>,
}

/// A cursor over the messages of all files of a bag, in order of time.
pub struct TimeOrder {
    /// The segments of all files, sorted by their lower bounds.
    segments: Vec<FileSegment>,
    /// How many of the segments have been read or skipped.
    segments_done: usize,
    /// Messages before this time are skipped.
    from_ns: u64,
    queue: BinaryHeap<Reverse<QueuedMessage>>,
    current: Option<QueuedMessage>,
    /// The reader of each file, which is open from the file's first segment to its last.
    open_files: Vec<Option<RecordReader>>,
    /// Each file that is not MCAP, which stays open.
    foreign_files: Vec<Option<ForeignFile>>,
    /// The index of the file that was read last.
    pub file: usize,
    /// Whether any of the files ends early.
    pub is_cut_short: bool,
}

impl TimeOrder {
    /// Indexes the files and adds every topic to `catalog`. For a file with no summary section,
    /// that takes a pass through it.
    pub fn new(files: &[PathBuf], catalog: &mut Catalog) -> Result<Self, BagError> {
        let mut foreign_files = Vec::new();
        let mut segments = Vec::new();
        let mut is_cut_short = false;
        let mut end_ns = 0;
        for (file, path) in files.iter().enumerate() {
            let in_file = |cause| BagError::new(path, cause);
            foreign_files.push(ForeignFile::open(path, catalog).map_err(in_file)?);
            if let Some(foreign) = &foreign_files[file] {
                segments.extend(foreign.segments(file).map_err(in_file)?);
                continue;
            }
            let mut index = FileIndex::new(path, file, end_ns, catalog);
            end_ns = latest_ns(&index.segments, end_ns);
            if is_compressed(path) {
                keep_in_file_order(&mut index.segments);
            }
            segments.extend(index.segments);
            is_cut_short |= index.is_cut_short;
        }
        segments.sort_by_key(MergeKey::lower_bound);
        Ok(Self {
            foreign_files,
            segments,
            segments_done: 0,
            from_ns: 0,
            queue: BinaryHeap::new(),
            current: None,
            open_files: files.iter().map(|_| None).collect(),
            file: 0,
            is_cut_short,
        })
    }

    /// Moves so that the next message is the first that is not earlier than `time_ns`.
    pub fn go_to(&mut self, time_ns: u64) {
        self.from_ns = time_ns;
        self.segments_done = 0;
        self.queue.clear();
        self.open_files.fill_with(|| None);
    }

    /// Moves to the next message.
    pub fn advance(&mut self, files: &[PathBuf], catalog: &mut Catalog) -> Result<(), ReadError> {
        while let Some(&segment) = self.segments.get(self.segments_done) {
            let earliest = self.queue.peek();
            if earliest.is_some_and(|Reverse(queued)| queued.key < MergeKey::lower_bound(&segment))
            {
                break;
            }
            if segment.last_ns >= self.from_ns {
                self.read_segment(segment, &files[segment.file], catalog)?;
            }
            self.segments_done += 1;
        }
        self.current = self.queue.pop().map(|Reverse(message)| message);
        Ok(())
    }

    /// Returns the message that [`Self::advance`] moved to, or `None` at the end.
    pub fn current(&self) -> Option<MessageRecord<'_>> {
        let queued = self.current.as_ref()?;
        Some(MessageRecord {
            topic_index: queued.topic_index,
            time_ns: queued.key.time_ns,
            payload: &queued.payload,
        })
    }

    /// Returns the offset of the top-level record that was read last.
    pub fn offset(&self) -> u64 {
        let records = self.open_files[self.file].as_ref();
        records.map_or(0, |records| records.offset)
    }

    /// Puts the messages of a segment in the queue.
    fn read_segment(
        &mut self,
        segment: FileSegment,
        path: &Path,
        catalog: &mut Catalog,
    ) -> Result<(), ReadError> {
        self.file = segment.file;
        let mut key = MergeKey::lower_bound(&segment);
        let mut enqueue = |message: MessageRecord| {
            key.time_ns = message.time_ns;
            key.index_in_segment += 1;
            if message.time_ns >= self.from_ns {
                self.queue.push(Reverse(QueuedMessage {
                    key,
                    topic_index: message.topic_index,
                    payload: message.payload.to_vec(),
                }));
            }
        };
        if let Some(foreign) = &self.foreign_files[segment.file] {
            return foreign
                .read(&segment, enqueue)
                .map_err(|cause| ReadError::Foreign(cause.into()));
        }
        let slot = &mut self.open_files[segment.file];
        slot.take_if(|records| records.next_top_level_offset() != Some(segment.start_offset));
        let records = match slot {
            Some(records) => records,
            None => slot.insert(RecordReader::open(path, segment.start_offset)?),
        };
        while records.next_top_level_offset() != Some(segment.end_offset) {
            let opcode = records.advance()?;
            let is_early_footer = opcode == op::FOOTER && segment.end_offset != TO_THE_END;
            if records.offset >= segment.end_offset || is_early_footer {
                return Err(Damage::ChunkOffset.into());
            }
            if opcode == op::FOOTER {
                *slot = None;
                break;
            }
            if let Some(message) = catalog.read(segment.file, opcode, records.body())? {
                enqueue(message);
            }
        }
        Ok(())
    }
}

/// Makes each segment due no later than those after it. This is for a compressed file, in which
/// going back means decompressing it again.
fn keep_in_file_order(segments: &mut [FileSegment]) {
    let mut earliest_ns = u64::MAX;
    for segment in segments.iter_mut().rev() {
        earliest_ns = earliest_ns.min(segment.first_ns);
        segment.first_ns = earliest_ns;
    }
}
