//! Reads one file from start to end, without its index. That is the order of time for a file that we wrote.

use crate::LIBRARY;
use crate::catalog::Catalog;
use crate::lengths::parse_record;
use crate::records::{Fault, Records};
use mcap::records::{Record, op};
use std::ops::Range;
use std::path::Path;

/// Whether the file's header names our writer.
pub fn is_ours(path: &Path) -> bool {
    let Ok(mut records) = Records::open(path, 0) else {
        return false;
    };
    let Ok((opcode, body)) = records.next() else {
        return false;
    };
    matches!(parse_record(opcode, &records.bytes()[body]), Some(Record::Header(header)) if header.library == LIBRARY)
}

#[derive(Default)]
pub struct FileOrder {
    /// Where to open the file.
    start_offset: u64,
    records: Option<Records>,
    /// Where the present message's record lies among the open file's bytes.
    current: Option<Range<usize>>,
    is_at_end: bool,
    pub is_cut_short: bool,
}

impl FileOrder {
    /// `offset` is that of an outermost record, or 0.
    pub fn go_to(&mut self, offset: u64) {
        self.start_offset = offset;
        self.records = None;
        self.is_at_end = false;
    }

    /// Moves on to the next message.
    #[inline]
    pub fn advance(&mut self, path: &Path, catalog: &mut Catalog) -> Result<(), Fault> {
        self.current = match self.find_message(path, catalog) {
            Err(Fault::CutShort) => {
                self.is_cut_short = true;
                None
            }
            found => found?,
        };
        self.is_at_end = self.current.is_none();
        Ok(())
    }

    /// The record of the message that [`Self::advance`] came to. `None` at the end.
    #[inline]
    pub fn current(&self) -> Option<&[u8]> {
        self.records.as_ref()?.bytes().get(self.current.clone()?)
    }

    /// Of the outermost record that was read last.
    pub fn offset(&self) -> u64 {
        self.records.as_ref().map_or(0, |records| records.offset)
    }

    #[inline]
    fn find_message(
        &mut self,
        path: &Path,
        catalog: &mut Catalog,
    ) -> Result<Option<Range<usize>>, Fault> {
        if self.is_at_end {
            return Ok(None);
        }
        let records = match &mut self.records {
            Some(records) => records,
            closed => closed.insert(Records::open(path, self.start_offset)?),
        };
        loop {
            match records.next()? {
                (op::MESSAGE, body) => return Ok(Some(body)),
                (op::FOOTER, _) => return Ok(None),
                (opcode, body) => catalog.read(0, opcode, &records.bytes()[body])?,
            };
        }
    }
}
