//! Reads a bag from start to end, without its index, so that one cut short still opens.

use crate::lengths::parse_record;
use crate::records::{Fault, MAX_RECORD_BYTES, Records, summary_offset};
use crate::{BagError, LIBRARY, SUMMARY_RECORD, Topic, files};
use mcap::records::{Channel, Record, op};
use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A channel, a sequence number and two times.
const MESSAGE_HEADER_BYTES: usize = 22;
/// How a message begins that rosbag2 compressed by itself. No CDR does.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub struct Entry<'a> {
    pub topic: &'a Topic,
    /// The topic's place in [`BagReader::topics`].
    pub topic_index: usize,
    pub time_ns: u64,
    pub payload: &'a [u8],
    pub bookmark: Bookmark,
    /// Our recorder writes in order of time. Other programs need not.
    pub(crate) is_in_order: bool,
    /// The earliest time in the bag, as far as it is known. [`BagReader::open_with_topics`] finds it.
    pub(crate) start_ns: u64,
}

/// The start of a chunk, to which the reader that met it can return.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    file: usize,
    offset: u64,
}

#[derive(Clone, Default)]
struct Schema {
    name: String,
    encoding: String,
    text: String,
}

pub struct BagReader {
    path: PathBuf,
    files: Vec<PathBuf>,
    /// The file being read, and where to open it.
    start: Bookmark,
    records: Option<Records>,
    /// By file and number. A channel gives its topic's index.
    schemas: HashMap<(usize, u16), Schema>,
    channels: Vec<Vec<Option<usize>>>,
    topics: Vec<Topic>,
    summary_json: Option<String>,
    unpacked: Vec<u8>,
    last_time_ns: Option<u64>,
    cut_short: bool,
    is_ours: bool,
    start_ns: u64,
}

impl BagReader {
    /// `path` is an `.mcap` file, a bag's folder or its `metadata.yaml`, or a run's folder.
    pub fn open(path: &Path) -> Result<Self, BagError> {
        let files = files::find(path)?;
        Ok(Self {
            path: path.into(),
            channels: vec![Vec::new(); files.len()],
            files,
            start: Bookmark::default(),
            records: None,
            schemas: HashMap::new(),
            topics: Vec::new(),
            summary_json: None,
            unpacked: Vec::new(),
            last_time_ns: None,
            cut_short: false,
            is_ours: false,
            start_ns: u64::MAX,
        })
    }

    /// The same, knowing every topic from the start. If the bag has no index, that takes a pass through it.
    pub fn open_with_topics(path: &Path) -> Result<Self, BagError> {
        let mut reader = Self::open(path)?;
        for file in 0..reader.files.len() {
            for offset in summary_offset(&reader.files[file]).into_iter().chain([0]) {
                reader.go_to(Bookmark { file, offset });
                loop {
                    match reader.next_in_file() {
                        Ok(Some(body)) => {
                            // For its time.
                            drop(reader.entry(body));
                            continue;
                        }
                        Err(Fault::CutShort) if offset == 0 => reader.cut_short = true,
                        // Damage is reported by the pass that reads the messages.
                        Ok(None) | Err(_) => {}
                    }
                    break;
                }
                if !reader.channels[file].is_empty() {
                    break;
                }
            }
        }
        reader.go_to(Bookmark::default());
        Ok(reader)
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Those met so far, in that order.
    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// The `summary.json` of the run. It lies at the end of a bag that was closed.
    pub fn summary_json(&self) -> Option<&str> {
        self.summary_json.as_deref()
    }

    /// Whether a file ended early, as it does while it is being written or if its writer was killed.
    pub fn was_cut_short(&self) -> bool {
        self.cut_short
    }

    pub fn warn_if_cut_short(&self) {
        if self.cut_short {
            tracing::warn!(
                "{}: the bag was cut short (it was not closed); this is what had been saved",
                self.path.display()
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
        (self.start, self.records, self.last_time_ns) = (bookmark, None, None);
    }

    pub fn next_entry(&mut self) -> Result<Option<Entry<'_>>, BagError> {
        while self.start.file < self.files.len() {
            match self.next_in_file() {
                Ok(Some(body)) => return self.entry(body).map(Some),
                Ok(None) => {}
                Err(Fault::CutShort) => self.cut_short = true,
                Err(fault) => return Err(self.explain(fault)),
            }
            self.go_to(Bookmark { file: self.start.file + 1, offset: 0 });
        }
        Ok(None)
    }

    /// Where the next message's record lies among the open file's bytes.
    fn next_in_file(&mut self) -> Result<Option<Range<usize>>, Fault> {
        let file = self.start.file;
        loop {
            let records = match &mut self.records {
                Some(records) => records,
                closed => closed.insert(Records::open(&self.files[file], self.start.offset)?),
            };
            let (opcode, body) = records.next()?;
            match opcode {
                op::MESSAGE => return Ok(Some(body)),
                op::FOOTER => return Ok(None),
                op::HEADER | op::STATISTICS | op::SCHEMA | op::CHANNEL | op::METADATA => {}
                _ => continue,
            }
            match parse_record(opcode, &records.bytes()[body]) {
                Some(Record::Schema { header, data }) => {
                    let text = String::from_utf8_lossy(&data).into_owned();
                    self.schemas.entry((file, header.id)).or_insert(Schema {
                        name: header.name,
                        encoding: header.encoding,
                        text,
                    });
                }
                Some(Record::Header(header)) => self.is_ours = header.library == LIBRARY,
                Some(Record::Statistics(own)) if own.message_count > 0 => {
                    self.start_ns = self.start_ns.min(own.message_start_time)
                }
                Some(Record::Channel(channel)) => self.add_channel(channel),
                Some(Record::Metadata(mut record)) if record.name == SUMMARY_RECORD => {
                    self.summary_json = record.metadata.remove(SUMMARY_RECORD)
                }
                Some(_) => {}
                None => {
                    return Err(Fault::Damaged("a record about the topics or the bag makes no sense".into()));
                }
            }
        }
    }

    fn add_channel(&mut self, channel: Channel) {
        let (id, known) = (usize::from(channel.id), &mut self.channels[self.start.file]);
        known.resize(known.len().max(id + 1), None);
        known[id].get_or_insert_with(|| {
            let schema = self.schemas.get(&(self.start.file, channel.schema_id)).cloned().unwrap_or_default();
            let qos = channel.metadata.get("offered_qos_profiles").map_or("", String::as_str);
            let topic = Topic {
                name: channel.topic,
                type_name: schema.name,
                encoding: channel.message_encoding,
                schema_encoding: schema.encoding,
                schema_text: schema.text,
                // Up to Iron, a policy was written as a number.
                latched: qos.contains("transient_local") || qos.contains("durability: 1"),
            };
            let same = self.topics.iter().position(|known| {
                known.name == topic.name && Topic { latched: topic.latched, ..known.clone() } == topic
            });
            same.unwrap_or_else(|| {
                self.topics.push(topic);
                self.topics.len() - 1
            })
        });
    }

    fn entry(&mut self, body: Range<usize>) -> Result<Entry<'_>, BagError> {
        let (file, records) = (self.start.file, self.records.as_ref());
        let bytes = records.map_or(&[][..], |records| &records.bytes()[body]);
        let Some((header, mut payload)) = bytes.split_first_chunk::<MESSAGE_HEADER_BYTES>() else {
            return Err(self.explain(Fault::Damaged("a message is shorter than its header".into())));
        };
        let channel = usize::from(u16::from_le_bytes([header[0], header[1]]));
        let Some(&Some(topic_index)) = self.channels[file].get(channel) else {
            return Err(self.explain(Fault::Damaged("a message belongs to no topic".into())));
        };
        if payload.starts_with(&ZSTD_MAGIC) {
            self.unpacked.clear();
            let input = zstd::Decoder::with_buffer(payload);
            if input.and_then(|input| input.take(MAX_RECORD_BYTES).read_to_end(&mut self.unpacked)).is_err() {
                return Err(self.explain(Fault::Damaged("a compressed message does not unpack".into())));
            }
            payload = &self.unpacked;
        }
        let time_ns = u64::from_le_bytes(std::array::from_fn(|index| header[6 + index]));
        let start_ns = self.start_ns.min(time_ns);
        (self.last_time_ns, self.start_ns) = (Some(time_ns), start_ns);
        let bookmark = Bookmark { file, offset: records.map_or(0, |records| records.offset) };
        Ok(Entry {
            topic: &self.topics[topic_index],
            topic_index,
            time_ns,
            payload,
            bookmark,
            is_in_order: self.is_ours,
            start_ns,
        })
    }

    fn explain(&self, fault: Fault) -> BagError {
        let cause = match fault {
            Fault::CutShort => "the file ends early".into(),
            Fault::Foreign => "this is not an MCAP file".into(),
            Fault::Io(cause) => cause.to_string(),
            Fault::Damaged(cause) => {
                let offset = self.records.as_ref().map_or(0, |records| records.offset);
                let after =
                    self.last_time_ns.map(|time_ns| format!(", after the message at {} s", time_ns as f64 / 1e9));
                format!("the bag is damaged at byte {offset}{}: {cause}", after.unwrap_or_default())
            }
        };
        BagError::new(&self.files[self.start.file], cause)
    }
}
