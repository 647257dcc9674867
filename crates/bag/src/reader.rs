//! Reads a bag's messages in order of time. No index is needed, so a bag that was cut short still opens.

use crate::catalog::Catalog;
use crate::file_order::{FileOrder, is_ours};
use crate::files::{self, Parts};
use crate::records::{Fault, MAX_RECORD_BYTES};
use crate::survey::survey;
use crate::time_order::TimeOrder;
use crate::{BagError, Topic};
use std::io::Read;
use std::path::{Path, PathBuf};

/// How a message begins that rosbag2 compressed by itself. No CDR does.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub struct Entry<'a> {
    pub topic: &'a Topic,
    /// The topic's place in [`BagReader::topics`].
    pub topic_index: usize,
    pub time_ns: u64,
    pub payload: &'a [u8],
    pub bookmark: Bookmark,
    /// The time of the bag's first message.
    pub(crate) start_ns: u64,
}

/// A place at a message or a little before it, to which the reader that met it can return.
///
/// It holds an offset for a file that is read straight through, and otherwise a time. Zero is the start in both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark(u64);

enum Order {
    /// Our recorder writes one file in order of time, which needs no sorting.
    File(FileOrder),
    Time(TimeOrder),
}

pub struct BagReader {
    path: PathBuf,
    parts: Parts,
    catalog: Catalog,
    order: Order,
    /// The latest message, if it was compressed by itself.
    unpacked: Vec<u8>,
    last_time_ns: Option<u64>,
    start_ns: Option<u64>,
}

impl BagReader {
    /// `path` is an `.mcap` file, a bag's folder or its `metadata.yaml`, or a run's folder.
    pub fn open(path: &Path) -> Result<Self, BagError> {
        let parts = files::find(path)?;
        let mut catalog = Catalog::new(parts.files.len());
        let order = match &parts.files[..] {
            [only] if is_ours(only) => Order::File(FileOrder::default()),
            files => Order::Time(TimeOrder::new(files, &mut catalog)),
        };
        Ok(Self {
            path: path.into(),
            parts,
            catalog,
            order,
            unpacked: Vec::new(),
            last_time_ns: None,
            start_ns: None,
        })
    }

    /// The same, knowing every topic from the start. If the bag has no index, that takes a pass through it.
    pub fn open_with_topics(path: &Path) -> Result<Self, BagError> {
        let mut reader = Self::open(path)?;
        if let Order::File(order) = &mut reader.order {
            order.is_cut_short =
                survey(&reader.parts.files[0], 0, 0, &mut reader.catalog).is_cut_short;
        }
        Ok(reader)
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.parts.files
    }

    /// The parts of a split bag that are not there.
    pub fn missing_parts(&self) -> &[String] {
        &self.parts.missing
    }

    /// Those met so far, in that order.
    pub fn topics(&self) -> &[Topic] {
        &self.catalog.topics
    }

    /// The `summary.json` of the run. It lies at the end of a bag that was closed.
    pub fn summary_json(&self) -> Option<&str> {
        self.catalog.summary_json.as_deref()
    }

    /// Whether the bag is not whole: a part is missing, or a file ends early.
    pub fn was_cut_short(&self) -> bool {
        self.ends_early() || !self.parts.missing.is_empty()
    }

    pub fn warn_if_cut_short(&self) {
        let path = self.path.display();
        if !self.parts.missing.is_empty() {
            tracing::warn!(
                "{path}: the bag is incomplete: it lacks {}",
                self.parts.missing.join(", ")
            );
        }
        if self.ends_early() {
            tracing::warn!(
                "{path}: the bag was cut short (it was not closed); this is what had been saved"
            );
        }
    }

    /// Reads on to the end, for whatever is wrong with the bag.
    pub fn check_end(&mut self) -> Result<(), BagError> {
        while self.next_entry()?.is_some() {}
        Ok(())
    }

    /// The default bookmark is the start of the bag.
    pub fn go_to(&mut self, bookmark: Bookmark) {
        self.last_time_ns = None;
        match &mut self.order {
            Order::File(order) => order.go_to(bookmark.0),
            Order::Time(order) => order.go_to(bookmark.0),
        }
    }

    /// Times never fall. Messages of one time come in the order in which they were written.
    pub fn next_entry(&mut self) -> Result<Option<Entry<'_>>, BagError> {
        let found = match &mut self.order {
            Order::File(order) => order.advance(&self.parts.files[0], &mut self.catalog),
            Order::Time(order) => order.advance(&self.parts.files, &mut self.catalog),
        };
        found.map_err(|fault| self.explain(fault))?;
        let (message, bookmark) = match &self.order {
            Order::File(order) => {
                let Some(body) = order.current() else {
                    return Ok(None);
                };
                (
                    self.catalog
                        .message(0, body)
                        .map_err(|fault| self.explain(fault))?,
                    Bookmark(order.offset()),
                )
            }
            Order::Time(order) => {
                let Some(message) = order.current() else {
                    return Ok(None);
                };
                let bookmark = Bookmark(message.time_ns);
                (message, bookmark)
            }
        };
        if self
            .last_time_ns
            .is_some_and(|last_ns| message.time_ns < last_ns)
        {
            let cause = "a message is earlier than the file's index or header says that it can be";
            return Err(self.explain(Fault::Damaged(cause.into())));
        }
        let mut payload = message.payload;
        if payload.starts_with(&ZSTD_MAGIC) {
            self.unpacked.clear();
            let input = zstd::Decoder::with_buffer(payload);
            if input
                .and_then(|input| input.take(MAX_RECORD_BYTES).read_to_end(&mut self.unpacked))
                .is_err()
            {
                return Err(self.explain(Fault::Damaged(
                    "a compressed message does not unpack".into(),
                )));
            }
            payload = &self.unpacked;
        }
        self.last_time_ns = Some(message.time_ns);
        Ok(Some(Entry {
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
            Order::File(order) => order.is_cut_short,
            Order::Time(order) => order.is_cut_short,
        }
    }

    fn explain(&self, fault: Fault) -> BagError {
        let (file, offset) = match &self.order {
            Order::File(order) => (0, order.offset()),
            Order::Time(order) => (order.file, order.offset()),
        };
        let cause = match fault {
            Fault::CutShort => "the file ends early".into(),
            Fault::Foreign => "this is not an MCAP file".into(),
            Fault::Io(cause) => cause.to_string(),
            Fault::Damaged(cause) => {
                let after = self
                    .last_time_ns
                    .map(|time_ns| format!(", after the message at {} s", time_ns as f64 / 1e9));
                format!(
                    "the bag is damaged at byte {offset}{}: {cause}",
                    after.unwrap_or_default()
                )
            }
        };
        BagError::new(&self.parts.files[file], cause)
    }
}
