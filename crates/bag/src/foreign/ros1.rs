//! A ROS 1 bag, whose messages are converted to those of ROS 2. A segment is a chunk.

use crate::catalog::{Catalog, MessageRecord};
use crate::index::FileSegment;
use crate::{BagErrorCause, BagTopic, Damage};
use lodestone_input::catch_quietly;
use lodestone_messages::Ros1Type;
use rosbag::{ChunkRecord, IndexRecord, RosBag};
use std::collections::HashMap;
use std::panic::UnwindSafe;
use std::path::Path;

/// An open ROS 1 bag.
pub struct Ros1File {
    bag: RosBag,
    /// The index in the catalog and the type of each publisher's messages, by its connection's id.
    connections: HashMap<u32, (usize, Ros1Type)>,
}

/// Calls the `rosbag` crate, which panics if a bag has no index, and on some other damage.
fn guarded<T>(call: impl FnOnce() -> rosbag::Result<T> + UnwindSafe) -> Result<T, BagErrorCause> {
    let outcome = catch_quietly(call).ok_or(BagErrorCause::Ros1Unindexed)?;
    outcome.map_err(|cause| BagErrorCause::Ros1(cause.to_string()))
}

/// Returns the connections and the chunks that a bag's index lists.
fn index(bag: &RosBag) -> Result<Vec<IndexRecord<'_>>, BagErrorCause> {
    // A bag that was not closed says that its index is where its chunks begin, or before.
    guarded(|| Ok(bag.chunk_records()))?;
    let records: Vec<IndexRecord> = guarded(|| bag.index_records().collect())?;
    if (records.len() as u64) < u64::from(bag.get_conn_count()) + u64::from(bag.get_chunk_count()) {
        return Err(BagErrorCause::Ros1Unindexed);
    }
    Ok(records)
}

impl Ros1File {
    pub fn open(path: &Path, catalog: &mut Catalog) -> Result<Self, BagErrorCause> {
        let bag = RosBag::new(path)?;
        let mut connections = HashMap::new();
        for record in index(&bag)? {
            if let IndexRecord::Connection(connection) = record {
                let message_type = Ros1Type::new(connection.tp, connection.message_definition);
                let name = format!("/{}", connection.storage_topic.trim_start_matches('/'));
                let schema = message_type.ros2_schema();
                let topic = BagTopic::ros2(
                    name,
                    &message_type.ros2_name(),
                    &schema,
                    connection.latching,
                );
                connections.insert(connection.id, (catalog.topic_index(topic), message_type));
            }
        }
        Ok(Self { bag, connections })
    }

    pub fn segments(&self, file: usize) -> Result<Vec<FileSegment>, BagErrorCause> {
        let mut segments = Vec::new();
        for record in index(&self.bag)? {
            if let IndexRecord::ChunkInfo(chunk) = record {
                segments.push(FileSegment {
                    file,
                    start_offset: chunk.chunk_pos,
                    end_offset: chunk.chunk_pos,
                    first_ns: chunk.start_time,
                    last_ns: chunk.end_time,
                });
            }
        }
        Ok(segments)
    }

    pub fn read(
        &self,
        segment: &FileSegment,
        mut visit: impl FnMut(MessageRecord),
    ) -> Result<(), BagErrorCause> {
        let record = guarded(|| {
            let mut records = self.bag.chunk_records();
            records.seek(segment.start_offset)?;
            records.next().transpose()
        })?;
        let Some(ChunkRecord::Chunk(chunk)) = record else {
            return Err(BagErrorCause::Unsound(Damage::ChunkOffset));
        };
        let records: Vec<_> = guarded(|| chunk.messages().collect())?;
        for record in records {
            let rosbag::MessageRecord::MessageData(message) = record else {
                continue;
            };
            let connection = self.connections.get(&message.conn_id);
            let (topic_index, message_type) =
                connection.ok_or(BagErrorCause::Unsound(Damage::UnknownChannel))?;
            // A message that does not fit its definition is left empty, so that only its own topic fails.
            let payload = message_type.to_cdr(message.data).unwrap_or_default();
            visit(MessageRecord {
                topic_index: *topic_index,
                time_ns: message.time,
                payload: &payload,
            });
        }
        Ok(())
    }
}
