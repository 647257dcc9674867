//! Reads a bag's messages in order of time. No index is needed, so a bag that was cut short opens.

use crate::catalog::Catalog;
use crate::chunk::read_up_to;
use crate::error::ReadError;
use crate::file_order::{FileOrder, is_ours};
use crate::files::{self, BagParts};
use crate::index::FileIndex;
use crate::time_order::TimeOrder;
use crate::{BagError, BagErrorCause, BagTopic, Damage, MAX_RECORD_BYTES};
use std::path::{Path, PathBuf};

/// The first bytes of a message that rosbag2 compressed by itself. No CDR begins with them.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// One message of a bag, borrowed from its reader.
pub struct BagEntry<'a> {
    /// The topic on which the message was recorded.
    pub topic: &'a BagTopic,
    /// The index of the message's topic in [`BagReader::topics`].
    pub topic_index: usize,
    /// The time at which the message was recorded.
    pub time_ns: u64,
    /// The encoded message, after any decompression.
    pub payload: &'a [u8],
    /// The place to which [`BagReader::go_to`] must return to read this message again.
    pub bookmark: Bookmark,
    /// The time of the bag's first message.
    pub(crate) start_ns: u64,
}

/// A place at a message or a little before it, to which the reader that met it can return.
///
/// It holds an offset for a file that is read straight through, and otherwise a time. Zero is the
/// start in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark(u64);

enum ReadOrder {
    /// Our recorder writes one file in order of time, which needs no sorting.
    File(FileOrder),
    /// Any other bag is merged into order of time.
    Time(TimeOrder),
}

/// A reader that streams a bag's messages in order of time, in little memory.
pub struct BagReader {
    path: PathBuf,
    parts: BagParts,
    catalog: Catalog,
    order: ReadOrder,
    /// The latest message, if it was compressed by itself.
    decompressed: Vec<u8>,
    last_time_ns: Option<u64>,
    start_ns: Option<u64>,
}

impl BagReader {
    /// Opens one file, a bag's folder or its `metadata.yaml`, or a run's folder.
    pub fn open(path: &Path) -> Result<Self, BagError> {
        let parts = files::find(path)?;
        let mut catalog = Catalog::new(parts.files.len());
        let order = match &parts.files[..] {
            [only] if is_ours(only) => ReadOrder::File(FileOrder::default()),
            files => ReadOrder::Time(TimeOrder::new(files, &mut catalog)?),
        };
        Ok(Self {
            path: path.into(),
            parts,
            catalog,
            order,
            decompressed: Vec::new(),
            last_time_ns: None,
            start_ns: None,
        })
    }

    /// Opens a bag so that [`Self::topics`] lists every topic from the start. If the bag has no
    /// index, that takes a pass through it.
    pub fn open_with_topics(path: &Path) -> Result<Self, BagError> {
        let mut reader = Self::open(path)?;
        if let ReadOrder::File(order) = &mut reader.order {
            let index = FileIndex::new(&reader.parts.files[0], 0, 0, &mut reader.catalog);
            order.is_cut_short = index.is_cut_short;
        }
        Ok(reader)
    }

    /// Returns the path that the bag was opened with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the bag's files, in the order in which they were written.
    pub fn files(&self) -> &[PathBuf] {
        &self.parts.files
    }

    /// Returns the names of the parts of a split bag that are not there.
    pub fn missing_parts(&self) -> &[String] {
        &self.parts.missing
    }

    /// Returns the topics that have been met so far, in that order.
    pub fn topics(&self) -> &[BagTopic] {
        &self.catalog.topics
    }

    /// Returns the run's `summary.json`. It lies at the end of a bag that was closed, and is known
    /// once the reader has got there.
    pub fn summary_json(&self) -> Option<&str> {
        self.catalog.summary_json.as_deref()
    }

    /// Returns whether the bag is not whole: a part is missing, or a file ends early.
    pub fn was_cut_short(&self) -> bool {
        self.ends_early() || !self.parts.missing.is_empty()
    }

    /// Logs a warning if a part of the bag is missing, and one if a file ends early.
    pub fn warn_if_cut_short(&self) {
        let path = self.path.display();
        if !self.parts.missing.is_empty() {
            let missing = self.parts.missing.join(", ");
            tracing::warn!("{path}: the bag is incomplete: it lacks {missing}");
        }
        if self.ends_early() {
            tracing::warn!(
                "{path}: the bag was cut short (it was not closed); this is what had been saved"
            );
        }
    }

    /// Reads on to the end of the bag, to report any damage in the rest of it.
    pub fn check_end(&mut self) -> Result<(), BagError> {
        while self.next_entry()?.is_some() {}
        Ok(())
    }

    /// Returns to a bookmark. The default bookmark is the start of the bag.
    pub fn go_to(&mut self, bookmark: Bookmark) {
        self.last_time_ns = None;
        match &mut self.order {
            ReadOrder::File(order) => order.go_to(bookmark.0),
            ReadOrder::Time(order) => order.go_to(bookmark.0),
        }
    }

    /// Returns the next message, or `None` at the end. Times never fall, and messages of one time
    /// come in the order in which they were written.
    pub fn next_entry(&mut self) -> Result<Option<BagEntry<'_>>, BagError> {
        let found = match &mut self.order {
            ReadOrder::File(order) => order.advance(&self.parts.files[0], &mut self.catalog),
            ReadOrder::Time(order) => order.advance(&self.parts.files, &mut self.catalog),
        };
        found.map_err(|error| self.locate(error))?;
        let message = match &self.order {
            ReadOrder::File(order) => match order.current() {
                Some(body) => self
                    .catalog
                    .message(0, body)
                    .map_err(|damage| self.locate(damage.into()))?,
                None => return Ok(None),
            },
            ReadOrder::Time(order) => match order.current() {
                Some(message) => message,
                None => return Ok(None),
            },
        };
        let bookmark = match &self.order {
            ReadOrder::File(order) => Bookmark(order.offset()),
            ReadOrder::Time(_) => Bookmark(message.time_ns),
        };
        if message.time_ns < self.last_time_ns.unwrap_or(0) {
            return Err(self.locate(Damage::OutOfOrder.into()));
        }
        let mut payload = message.payload;
        if payload.starts_with(&ZSTD_MAGIC) {
            self.decompressed.clear();
            let decoder = zstd::Decoder::with_buffer(payload);
            if read_up_to(decoder, MAX_RECORD_BYTES, &mut self.decompressed).is_err() {
                return Err(self.locate(Damage::BadCompressedMessage.into()));
            }
            payload = &self.decompressed;
        }
        self.last_time_ns = Some(message.time_ns);
        Ok(Some(BagEntry {
            topic: &self.catalog.topics[message.topic_index],
            topic_index: message.topic_index,
            time_ns: message.time_ns,
            payload,
            bookmark,
            start_ns: *self.start_ns.get_or_insert(message.time_ns),
        }))
    }

    /// A file ends early while it is being written, or if its writer was killed.
    fn ends_early(&self) -> bool {
        match &self.order {
            ReadOrder::File(order) => order.is_cut_short,
            ReadOrder::Time(order) => order.is_cut_short,
        }
    }

    /// Adds the file, the offset and the last sound time to an error.
    #[cold]
    fn locate(&self, error: ReadError) -> BagError {
        let (file, offset) = match &self.order {
            ReadOrder::File(order) => (0, order.offset()),
            ReadOrder::Time(order) => (order.file, order.offset()),
        };
        let cause = match error {
            ReadError::CutShort => BagErrorCause::CutShort,
            ReadError::NotMcap => BagErrorCause::NotMcap,
            ReadError::Foreign(cause) => *cause,
            ReadError::Io(cause) => BagErrorCause::Io(cause),
            ReadError::Damaged(damage) => BagErrorCause::Damaged {
                offset,
                last_time_ns: self.last_time_ns,
                damage,
            },
        };
        BagError::new(&self.parts.files[file], cause)
    }
}
