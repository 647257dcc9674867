//! A part of a rosbag2 that is stored as SQLite. A segment is a range of row ids.

use crate::catalog::{Catalog, MessageRecord, is_latched};
use crate::files::is_compressed;
use crate::index::FileSegment;
use crate::{BagErrorCause, BagTopic, Damage};
use lodestone_messages::known_schema;
use rusqlite::{Connection, OpenFlags, Row};
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use tempfile::NamedTempFile;

/// A segment ends once its messages take this much memory.
const SEGMENT_BYTES: u64 = 1 << 20;
/// About what a message takes in memory beside its payload.
const MESSAGE_OVERHEAD_BYTES: u64 = 100;

/// An open database of messages.
pub struct SqliteFile {
    database: Connection,
    /// The index in the catalog of each of the database's topics, by its id.
    topic_indices: HashMap<i64, usize>,
    /// SQLite cannot read a compressed file, so that is unpacked into this one.
    _unpacked: Option<NamedTempFile>,
}

/// Returns a column that holds a count or a time, neither of which is negative.
fn unsigned(row: &Row, column: usize) -> rusqlite::Result<u64> {
    let value: i64 = row.get(column)?;
    u64::try_from(value).map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, value))
}

impl SqliteFile {
    pub fn open(path: &Path, catalog: &mut Catalog) -> Result<Self, BagErrorCause> {
        let mut unpacked = None;
        if is_compressed(path) {
            zstd::stream::copy_decode(File::open(path)?, unpacked.insert(NamedTempFile::new()?))?;
        }
        let file = unpacked.as_ref().map_or(path, NamedTempFile::path);
        let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let mut topic_indices = HashMap::new();
        for (id, topic) in topics(&database)? {
            topic_indices.insert(id, catalog.topic_index(topic));
        }
        Ok(Self {
            database,
            topic_indices,
            _unpacked: unpacked,
        })
    }

    pub fn segments(&self, file: usize) -> rusqlite::Result<Vec<FileSegment>> {
        let query = "SELECT id, timestamp, length(data) FROM messages ORDER BY id";
        let mut statement = self.database.prepare(query)?;
        let mut rows = statement.query([])?;
        let mut segments: Vec<FileSegment> = Vec::new();
        let mut segment_bytes = 0;
        while let Some(row) = rows.next()? {
            let [id, time_ns] = [unsigned(row, 0)?, unsigned(row, 1)?];
            match segments.last_mut() {
                Some(open) if segment_bytes < SEGMENT_BYTES => {
                    open.end_offset = id;
                    open.first_ns = open.first_ns.min(time_ns);
                    open.last_ns = open.last_ns.max(time_ns);
                }
                _ => {
                    segment_bytes = 0;
                    segments.push(FileSegment {
                        file,
                        start_offset: id,
                        end_offset: id,
                        first_ns: time_ns,
                        last_ns: time_ns,
                    });
                }
            }
            segment_bytes += unsigned(row, 2)? + MESSAGE_OVERHEAD_BYTES;
        }
        Ok(segments)
    }

    pub fn read(
        &self,
        segment: &FileSegment,
        mut visit: impl FnMut(MessageRecord),
    ) -> Result<(), BagErrorCause> {
        let query =
            "SELECT topic_id, timestamp, data FROM messages WHERE id BETWEEN ?1 AND ?2 ORDER BY id";
        let mut statement = self.database.prepare(query)?;
        let mut rows = statement.query([segment.start_offset as i64, segment.end_offset as i64])?;
        while let Some(row) = rows.next()? {
            let topic_index = self.topic_indices.get(&row.get(0)?);
            let payload: Vec<u8> = row.get(2)?;
            visit(MessageRecord {
                topic_index: *topic_index.ok_or(BagErrorCause::Unsound(Damage::UnknownChannel))?,
                time_ns: unsigned(row, 1)?,
                payload: &payload,
            });
        }
        Ok(())
    }
}

/// Returns each topic with its id. Up to Humble a bag holds no definitions of its types.
fn topics(database: &Connection) -> rusqlite::Result<Vec<(i64, BagTopic)>> {
    let mut schemas = HashMap::new();
    if database.table_exists(None, "message_definitions")? {
        let query =
            "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions";
        let mut statement = database.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let schema: (String, String) = (row.get(1)?, row.get(2)?);
            if schema.0 != "unknown" {
                schemas.insert(row.get::<_, String>(0)?, schema);
            }
        }
    }
    let topic = |row: &Row| {
        let type_name: String = row.get("type")?;
        let known = || Some(("ros2msg".into(), known_schema(&type_name)?));
        let (schema_encoding, schema_text) = schemas
            .get(&type_name)
            .cloned()
            .or_else(known)
            .unwrap_or_default();
        let qos: String = row.get("offered_qos_profiles").unwrap_or_default();
        let topic = BagTopic {
            name: row.get("name")?,
            encoding: row.get("serialization_format")?,
            latched: is_latched(&qos),
            type_name,
            schema_encoding,
            schema_text,
        };
        Ok((row.get("id")?, topic))
    };
    database
        .prepare("SELECT * FROM topics ORDER BY id")?
        .query_map([], topic)?
        .collect()
}
