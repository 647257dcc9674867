//! Collects what a bag's records say apart from the messages: its topics, and the run's summary.

use crate::parse::parse_record;
use crate::{BagTopic, Damage, MESSAGE_HEADER_BYTES, SUMMARY_RECORD};
use mcap::records::{Channel, Record, op};
use std::collections::HashMap;

#[derive(Clone, Default)]
struct SchemaRecord {
    name: String,
    encoding: String,
    text: String,
}

/// A message's record, with its channel resolved to a topic.
pub struct MessageRecord<'a> {
    /// The index of the message's topic in [`Catalog::topics`].
    pub topic_index: usize,
    /// The time at which the message was recorded, which MCAP calls the log time.
    pub time_ns: u64,
    /// The encoded message.
    pub payload: &'a [u8],
}

/// The topics of all files of a bag.
///
/// Each file numbers its schemas and channels by itself. A topic that several have is listed once.
pub struct Catalog {
    /// The schemas, by file and by the schema's number in that file.
    schemas: HashMap<(usize, u16), SchemaRecord>,
    /// The index of each channel's topic, by file and by the channel's number in that file.
    channels: Vec<Vec<Option<usize>>>,
    /// The topics, in the order in which they were met.
    pub topics: Vec<BagTopic>,
    /// The run's `summary.json`, once its record has been met.
    pub summary_json: Option<String>,
}

impl Catalog {
    /// Returns an empty catalog for a bag of this many files.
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
    ) -> Result<Option<MessageRecord<'a>>, Damage> {
        match opcode {
            op::MESSAGE => return self.message(file, body).map(Some),
            op::HEADER | op::STATISTICS | op::SCHEMA | op::CHANNEL | op::METADATA => {
                self.add(file, parse_record(opcode, body).ok_or(Damage::BadRecord)?);
            }
            _ => {}
        }
        Ok(None)
    }

    /// Takes in a schema, a channel or the run's summary. Other records are ignored.
    pub fn add(&mut self, file: usize, record: Record) {
        match record {
            Record::Schema { header, data } => {
                let schema = SchemaRecord {
                    name: header.name,
                    encoding: header.encoding,
                    text: String::from_utf8_lossy(&data).into_owned(),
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

    /// Parses the body of a message's record.
    ///
    /// With the `mcap` crate's parser in its place, a pass through a bag takes two thirds longer.
    #[inline]
    pub fn message<'a>(&self, file: usize, body: &'a [u8]) -> Result<MessageRecord<'a>, Damage> {
        let Some((header, payload)) = body.split_first_chunk::<MESSAGE_HEADER_BYTES>() else {
            return Err(Damage::ShortMessage);
        };
        let channel = usize::from(u16::from_le_bytes([header[0], header[1]]));
        let Some(&Some(topic_index)) = self.channels[file].get(channel) else {
            return Err(Damage::UnknownChannel);
        };
        Ok(MessageRecord {
            topic_index,
            time_ns: u64::from_le_bytes(std::array::from_fn(|index| header[6 + index])),
            payload,
        })
    }

    fn add_channel(&mut self, file: usize, channel: Channel) {
        let id = usize::from(channel.id);
        let count = self.channels[file].len().max(id + 1);
        self.channels[file].resize(count, None);
        if self.channels[file][id].is_some() {
            return;
        }
        let schema = self.schemas.get(&(file, channel.schema_id));
        let schema = schema.cloned().unwrap_or_default();
        let qos = channel.metadata.get("offered_qos_profiles");
        let qos = qos.map_or("", String::as_str);
        let topic = BagTopic {
            name: channel.topic,
            type_name: schema.name,
            encoding: channel.message_encoding,
            schema_encoding: schema.encoding,
            schema_text: schema.text,
            latched: is_latched(qos),
        };
        self.channels[file][id] = Some(self.topic_index(topic));
    }

    /// Returns the index of a topic, which is added unless it is listed.
    pub fn topic_index(&mut self, topic: BagTopic) -> usize {
        let known_index = self.topics.iter().position(|known| is_same(known, &topic));
        known_index.unwrap_or_else(|| {
            self.topics.push(topic);
            self.topics.len() - 1
        })
    }
}

/// Returns whether rosbag2's text of QoS profiles has the durability transient local.
pub fn is_latched(profiles: &str) -> bool {
    // Up to Iron, a policy was written as a number.
    profiles.contains("transient_local") || profiles.contains("durability: 1")
}

/// Returns whether two topics differ at most in their durability.
fn is_same(a: &BagTopic, b: &BagTopic) -> bool {
    a.name == b.name
        && a.type_name == b.type_name
        && a.encoding == b.encoding
        && a.schema_encoding == b.schema_encoding
        && a.schema_text == b.schema_text
}
