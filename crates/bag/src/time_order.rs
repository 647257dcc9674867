//! Reads any bag in order of time, however its messages lie in chunks and files.
//!
//! A segment is read when the time of its earliest message has come, and its messages then wait in a heap for their
//! turn. So memory holds only the segments that overlap in time.

use crate::catalog::{Catalog, Message};
use crate::files::is_packed;
use crate::records::{Fault, Records};
use crate::survey::{Segment, TO_THE_END, survey};
use mcap::records::op;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

/// A message's place in the order. Messages of one time keep the order in which they were written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    time_ns: u64,
    file: usize,
    segment_offset: u64,
    place_in_segment: usize,
}

impl Turn {
    /// No message of the segment has an earlier turn.
    fn first_of(segment: &Segment) -> Self {
        Self {
            time_ns: segment.first_ns,
            file: segment.file,
            segment_offset: segment.start_offset,
            place_in_segment: 0,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    turn: Turn,
    topic_index: usize,
    payload: Vec<u8>,
}

pub struct TimeOrder {
    /// Those of all files, by their first turns.
    segments: Vec<Segment>,
    /// How many of them have been read or passed over.
    segments_done: usize,
    /// Earlier messages are passed over.
    from_ns: u64,
    waiting: BinaryHeap<Reverse<Waiting>>,
    current: Option<Waiting>,
    /// By file. One is open from its first segment to its last.
    open_files: Vec<Option<Records>>,
    /// The file that was read last.
    pub file: usize,
    pub is_cut_short: bool,
}

impl TimeOrder {
    /// Adds every topic to `catalog`. For a file with no index, that takes a pass through it.
    pub fn new(files: &[PathBuf], catalog: &mut Catalog) -> Self {
        let mut segments = Vec::new();
        let mut is_cut_short = false;
        let mut latest_ns = 0;
        for (file, path) in files.iter().enumerate() {
            let mut survey = survey(path, file, latest_ns, catalog);
            latest_ns = survey
                .segments
                .iter()
                .map(|segment| segment.last_ns)
                .fold(latest_ns, u64::max);
            if is_packed(path) {
                keep_in_file_order(&mut survey.segments);
            }
            segments.extend(survey.segments);
            is_cut_short |= survey.is_cut_short;
        }
        segments.sort_by_key(Turn::first_of);
        Self {
            segments,
            segments_done: 0,
            from_ns: 0,
            waiting: BinaryHeap::new(),
            current: None,
            open_files: files.iter().map(|_| None).collect(),
            file: 0,
            is_cut_short,
        }
    }

    /// The next message will be the first that is not earlier than this.
    pub fn go_to(&mut self, time_ns: u64) {
        self.from_ns = time_ns;
        self.segments_done = 0;
        self.waiting.clear();
        self.open_files.fill_with(|| None);
    }

    /// Moves on to the next message.
    pub fn advance(&mut self, files: &[PathBuf], catalog: &mut Catalog) -> Result<(), Fault> {
        while let Some(&segment) = self.segments.get(self.segments_done) {
            if self
                .waiting
                .peek()
                .is_some_and(|Reverse(earliest)| earliest.turn < Turn::first_of(&segment))
            {
                break;
            }
            if segment.last_ns >= self.from_ns {
                self.read_segment(segment, &files[segment.file], catalog)?;
            }
            self.segments_done += 1;
        }
        self.current = self.waiting.pop().map(|Reverse(message)| message);
        Ok(())
    }

    /// The message that [`Self::advance`] came to. `None` at the end.
    pub fn current(&self) -> Option<Message<'_>> {
        let Waiting {
            turn,
            topic_index,
            payload,
        } = self.current.as_ref()?;
        Some(Message {
            topic_index: *topic_index,
            time_ns: turn.time_ns,
            payload,
        })
    }

    /// Of the outermost record that was read last.
    pub fn offset(&self) -> u64 {
        self.open_files[self.file]
            .as_ref()
            .map_or(0, |records| records.offset)
    }

    fn read_segment(
        &mut self,
        segment: Segment,
        path: &Path,
        catalog: &mut Catalog,
    ) -> Result<(), Fault> {
        self.file = segment.file;
        let slot = &mut self.open_files[segment.file];
        slot.take_if(|records| records.boundary() != Some(segment.start_offset));
        let records = match slot {
            Some(records) => records,
            None => slot.insert(Records::open(path, segment.start_offset)?),
        };
        let mut turn = Turn::first_of(&segment);
        while records.boundary() != Some(segment.end_offset) {
            let (opcode, body) = records.next()?;
            if records.offset >= segment.end_offset
                || opcode == op::FOOTER && segment.end_offset != TO_THE_END
            {
                return Err(Fault::Damaged(
                    "a chunk is not where the index has it".into(),
                ));
            }
            if opcode == op::FOOTER {
                *slot = None;
                break;
            }
            let Some(message) = catalog.read(segment.file, opcode, &records.bytes()[body])? else {
                continue;
            };
            turn.time_ns = message.time_ns;
            turn.place_in_segment += 1;
            if message.time_ns >= self.from_ns {
                let payload = message.payload.to_vec();
                self.waiting.push(Reverse(Waiting {
                    turn,
                    topic_index: message.topic_index,
                    payload,
                }));
            }
        }
        Ok(())
    }
}

/// Has each segment read no later than those after it, for a file in which going back means unpacking it again.
fn keep_in_file_order(segments: &mut [Segment]) {
    let mut earliest_ns = u64::MAX;
    for segment in segments.iter_mut().rev() {
        earliest_ns = earliest_ns.min(segment.first_ns);
        segment.first_ns = earliest_ns;
    }
}
