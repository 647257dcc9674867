//! Reads one file from start to end, without its index. For a file that we wrote, that is the
//! order of time.

use crate::LIBRARY;
use crate::catalog::Catalog;
use crate::error::ReadError;
use crate::parse::parse_record;
use crate::records::RecordReader;
use mcap::records::{Record, op};
use std::path::Path;

/// Returns whether the file's header names our writer.
pub fn is_ours(path: &Path) -> bool {
    let Ok(mut records) = RecordReader::open(path, 0) else {
        return false;
    };
    let Ok(opcode) = records.advance() else {
        return false;
    };
    let first = parse_record(opcode, records.body());
    matches!(first, Some(Record::Header(header)) if header.library == LIBRARY)
}

/// A cursor over the messages of one file, in the order in which they are stored.
#[derive(Default)]
pub struct FileOrder {
    /// The offset at which the file is opened when the next message is wanted.
    start_offset: u64,
    records: Option<RecordReader>,
    is_at_end: bool,
    /// Whether the file has been found to end early.
    pub is_cut_short: bool,
}

impl FileOrder {
    /// Moves to `offset`, which is 0 or the offset of a top-level record.
    pub fn go_to(&mut self, offset: u64) {
        self.start_offset = offset;
        self.records = None;
        self.is_at_end = false;
    }

    /// Moves to the next message, and adds the topics that it passes to `catalog`.
    #[inline]
    pub fn advance(&mut self, path: &Path, catalog: &mut Catalog) -> Result<(), ReadError> {
        match self.find_message(path, catalog) {
            Err(ReadError::CutShort) => {
                self.is_cut_short = true;
                self.is_at_end = true;
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// Returns the body of the message that [`Self::advance`] moved to, or `None` at the end.
    #[inline]
    pub fn current(&self) -> Option<&[u8]> {
        match &self.records {
            Some(records) if !self.is_at_end => Some(records.body()),
            _ => None,
        }
    }

    /// Returns the offset of the top-level record that was read last.
    pub fn offset(&self) -> u64 {
        self.records.as_ref().map_or(0, |records| records.offset)
    }

    #[inline]
    fn find_message(&mut self, path: &Path, catalog: &mut Catalog) -> Result<(), ReadError> {
        while !self.is_at_end {
            let records = match &mut self.records {
                Some(records) => records,
                closed => closed.insert(RecordReader::open(path, self.start_offset)?),
            };
            match records.advance()? {
                op::MESSAGE => break,
                op::FOOTER => self.is_at_end = true,
                opcode => _ = catalog.read(0, opcode, records.body())?,
            }
        }
        Ok(())
    }
}
