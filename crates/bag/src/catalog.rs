//! What a bag's records say about it apart from the messages: its topics, and the run's summary.

use crate::lengths::parse_record;
use crate::records::Fault;
use crate::{SUMMARY_RECORD, Topic};
use mcap::records::{Channel, Record, op};
use std::collections::HashMap;

/// A channel, a sequence number and two times.
const MESSAGE_HEADER_BYTES: usize = 22;

#[derive(Clone, Default)]
struct Schema {
    name: String,
    encoding: String,
    text: String,
}

/// A message's record, taken apart.
pub struct Message<'a> {
    /// Its topic's place in [`Catalog::topics`].
    pub topic_index: usize,
    /// When it was recorded, which MCAP calls the log time.
    pub time_ns: u64,
    pub payload: &'a [u8],
}

/// Each file of a bag numbers its schemas and channels by itself. A topic that several have is listed once.
pub struct Catalog {
    /// By file, and the schema's number there.
    schemas: HashMap<(usize, u16), Schema>,
    /// The index of each channel's topic: by file, and the channel's number there.
    channels: Vec<Vec<Option<usize>>>,
    /// In the order in which they were met.
    pub topics: Vec<Topic>,
    pub summary_json: Option<String>,
}

impl Catalog {
    pub fn new(file_count: usize) -> Self {
        Self {
            schemas: HashMap::new(),
            channels: vec![Vec::new(); file_count],
            topics: Vec::new(),
            summary_json: None,
        }
    }

    /// Takes in any record of a file, and returns it if it is a message.
    #[inline]
    pub fn read<'a>(
        &mut self,
        file: usize,
        opcode: u8,
        body: &'a [u8],
    ) -> Result<Option<Message<'a>>, Fault> {
        if opcode == op::MESSAGE {
            return self.message(file, body).map(Some);
        }
        if matches!(
            opcode,
            op::HEADER | op::STATISTICS | op::SCHEMA | op::CHANNEL | op::METADATA
        ) {
            let nonsense =
                || Fault::Damaged("a record about the topics or the bag makes no sense".into());
            self.add(file, parse_record(opcode, body).ok_or_else(nonsense)?);
        }
        Ok(None)
    }

    /// Takes in a schema, a channel or the run's summary. Other records are passed over.
    pub fn add(&mut self, file: usize, record: Record) {
        match record {
            Record::Schema { header, data } => {
                let text = String::from_utf8_lossy(&data).into_owned();
                let schema = Schema {
                    name: header.name,
                    encoding: header.encoding,
                    text,
                };
                self.schemas.entry((file, header.id)).or_insert(schema);
            }
            Record::Channel(channel) => self.add_channel(file, channel),
            Record::Metadata(mut record) if record.name == SUMMARY_RECORD => {
                self.summary_json = record.metadata.remove(SUMMARY_RECORD);
            }
            _ => {}
        }
    }

    #[inline]
    pub fn message<'a>(&self, file: usize, body: &'a [u8]) -> Result<Message<'a>, Fault> {
        let Some((header, payload)) = body.split_first_chunk::<MESSAGE_HEADER_BYTES>() else {
            return Err(Fault::Damaged(
                "a message is shorter than its header".into(),
            ));
        };
        let channel = usize::from(u16::from_le_bytes([header[0], header[1]]));
        let Some(&Some(topic_index)) = self.channels[file].get(channel) else {
            return Err(Fault::Damaged("a message belongs to no topic".into()));
        };
        let time_ns = u64::from_le_bytes(std::array::from_fn(|index| header[6 + index]));
        Ok(Message {
            topic_index,
            time_ns,
            payload,
        })
    }

    fn add_channel(&mut self, file: usize, channel: Channel) {
        let id = usize::from(channel.id);
        let known = &mut self.channels[file];
        known.resize(known.len().max(id + 1), None);
        if known[id].is_some() {
            return;
        }
        let schema = self
            .schemas
            .get(&(file, channel.schema_id))
            .cloned()
            .unwrap_or_default();
        let qos = channel
            .metadata
            .get("offered_qos_profiles")
            .map_or("", String::as_str);
        let topic = Topic {
            name: channel.topic,
            type_name: schema.name,
            encoding: channel.message_encoding,
            schema_encoding: schema.encoding,
            schema_text: schema.text,
            // Up to Iron, a policy was written as a number.
            latched: qos.contains("transient_local") || qos.contains("durability: 1"),
        };
        let is_same = |other: &Topic| {
            other.name == topic.name
                && Topic {
                    latched: topic.latched,
                    ..other.clone()
                } == topic
        };
        let index = self
            .topics
            .iter()
            .position(is_same)
            .unwrap_or(self.topics.len());
        if index == self.topics.len() {
            self.topics.push(topic);
        }
        known[id] = Some(index);
    }
}
