//! Writes an MCAP file: chunks with their indexes, and a summary section.
//!
//! The `mcap` crate's writer is not used. It took a quarter of a recorded run, and it keeps every
//! chunk's index in memory.

use crate::{BagErrorCause, BagTopic, LIBRARY, MESSAGE_HEADER_BYTES, RECORD_PREFIX_BYTES};
use mcap::MAGIC;
use mcap::records::op;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use tempfile::SpooledTempFile;

/// The chunk indexes beyond this size wait in a file, so that memory does not grow with a run.
const HELD_INDEX_BYTES: usize = 1 << 16;

/// The quickest of Zstandard's usual levels. Higher ones gain little on measured numbers.
const ZSTD_LEVEL: i32 = 1;

/// One field of a record.
enum RecordField<'a> {
    U16(u16),
    U32(u32),
    U64(u64),
    /// Text, or the bytes of an array or a map, after their length.
    Prefixed(&'a [u8]),
    Raw(&'a [u8]),
}
use RecordField::{Prefixed, Raw, U16, U32, U64};

/// Appends fields to `out`, little-endian.
#[inline(always)]
fn put<const N: usize>(out: &mut Vec<u8>, fields: [RecordField; N]) {
    for field in fields {
        match field {
            U16(value) => out.extend_from_slice(&value.to_le_bytes()),
            U32(value) => out.extend_from_slice(&value.to_le_bytes()),
            U64(value) => out.extend_from_slice(&value.to_le_bytes()),
            Prefixed(bytes) => {
                out.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
                out.extend_from_slice(bytes);
            }
            Raw(bytes) => out.extend_from_slice(bytes),
        }
    }
}

/// Appends a whole record to `out`: its opcode, its length and its fields.
fn put_record<const N: usize>(out: &mut Vec<u8>, opcode: u8, fields: [RecordField; N]) {
    put(out, [Raw(&[opcode]), U64(0)]);
    let start = out.len();
    put(out, fields);
    let length = (out.len() - start) as u64;
    out[start - 8..start].copy_from_slice(&length.to_le_bytes());
}

/// Returns a string as a field.
fn text(string: &str) -> RecordField<'_> {
    Prefixed(string.as_bytes())
}

/// Returns the entries of a map of strings, without the map's length.
fn string_map(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut out = Vec::new();
    for (key, value) in entries {
        put(&mut out, [text(key), text(value)]);
    }
    out
}

/// A topic of the file that is being written.
pub struct WrittenChannel {
    /// The topic that the channel carries.
    pub topic: BagTopic,
    /// How many messages have been added to the channel.
    pub message_count: u64,
    schema: u16,
    /// The time and the offset of each of the channel's messages in the open chunk.
    index: Vec<u8>,
}

/// Records of one kind, which are kept for the summary section.
#[derive(Default)]
struct RecordGroup {
    bytes: Vec<u8>,
    count: u32,
}

impl RecordGroup {
    /// Adds a record to the group, and returns its bytes.
    fn add<const N: usize>(&mut self, opcode: u8, fields: [RecordField; N]) -> &[u8] {
        let start = self.bytes.len();
        put_record(&mut self.bytes, opcode, fields);
        self.count += 1;
        &self.bytes[start..]
    }
}

/// A writer of one MCAP file, which gathers messages into a chunk until it is flushed.
pub struct McapWriter {
    file: File,
    /// How many bytes have been written to the file.
    offset: u64,
    /// The cause of a failed write. No offset is known after one, so all later writes fail too.
    failure: Option<String>,
    checksum: crc32fast::Hasher,
    /// The file's channels, by their numbers.
    pub channels: Vec<WrittenChannel>,
    /// The first and the last time of all messages.
    pub span_ns: Option<[u64; 2]>,
    /// The first and the last time of the messages in the open chunk.
    chunk_span_ns: Option<[u64; 2]>,
    /// The records of the open chunk.
    chunk: Vec<u8>,
    compressor: Option<zstd::bulk::Compressor<'static>>,
    schemas: RecordGroup,
    channel_records: RecordGroup,
    chunk_indexes: SpooledTempFile,
    chunk_count: u32,
    metadata_indexes: RecordGroup,
}

impl McapWriter {
    /// Creates the file and writes its header.
    pub fn create(path: &Path, is_compressed: bool) -> io::Result<Self> {
        let folder = path.with_file_name(".");
        let mut writer = Self {
            file: File::create(path)?,
            offset: 0,
            failure: None,
            checksum: Default::default(),
            channels: Vec::new(),
            span_ns: None,
            chunk_span_ns: None,
            chunk: Vec::new(),
            compressor: is_compressed
                .then(|| zstd::bulk::Compressor::new(ZSTD_LEVEL))
                .transpose()?,
            schemas: RecordGroup::default(),
            channel_records: RecordGroup::default(),
            chunk_indexes: tempfile::spooled_tempfile_in(HELD_INDEX_BYTES, folder),
            chunk_count: 0,
            metadata_indexes: RecordGroup::default(),
        };
        let mut head = MAGIC.to_vec();
        put_record(&mut head, op::HEADER, [text("ros2"), text(LIBRARY)]);
        writer.write(&head)?;
        Ok(writer)
    }

    /// Returns the size of the records in the open chunk.
    pub fn unflushed_bytes(&self) -> usize {
        self.chunk.len()
    }

    /// Returns how many messages have been added, on all channels.
    pub fn message_count(&self) -> u64 {
        self.channels
            .iter()
            .map(|channel| channel.message_count)
            .sum()
    }

    /// Returns the number of the topic's schema, which is added unless another topic has it.
    fn schema_id(&mut self, topic: &BagTopic) -> u16 {
        for channel in self.channels.iter().rev() {
            let known = &channel.topic;
            if known.type_name == topic.type_name && known.schema_text == topic.schema_text {
                return channel.schema;
            }
        }
        let id = self.schemas.count as u16 + 1;
        let fields = [
            U16(id),
            text(&topic.type_name),
            text(&topic.schema_encoding),
            text(&topic.schema_text),
        ];
        let record = self.schemas.add(op::SCHEMA, fields);
        self.chunk.extend_from_slice(record);
        id
    }

    /// Adds a channel for a topic, and returns its number.
    pub fn add_channel(
        &mut self,
        topic: &BagTopic,
        metadata: &[(&str, &str)],
    ) -> Result<u16, BagErrorCause> {
        if self.channels.len() >= usize::from(u16::MAX) {
            return Err(BagErrorCause::TooManyTopics);
        }
        let id = self.channels.len() as u16;
        let schema = self.schema_id(topic);
        let fields = [
            U16(id),
            U16(schema),
            text(&topic.name),
            text(&topic.encoding),
            Prefixed(&string_map(metadata)),
        ];
        let record = self.channel_records.add(op::CHANNEL, fields);
        self.chunk.extend_from_slice(record);
        self.channels.push(WrittenChannel {
            topic: topic.clone(),
            message_count: 0,
            schema,
            index: Vec::new(),
        });
        Ok(id)
    }

    /// Adds a message to the open chunk. Times must not fall. Players order by log time and
    /// plotters by publish time, so both are set.
    pub fn add_message(&mut self, id: u16, time_ns: u64, payload: &[u8]) {
        let offset = self.unflushed_bytes() as u64;
        let channel = &mut self.channels[usize::from(id)];
        put(&mut channel.index, [U64(time_ns), U64(offset)]);
        let length = (MESSAGE_HEADER_BYTES + payload.len()) as u64;
        let mut head = [op::MESSAGE; RECORD_PREFIX_BYTES + MESSAGE_HEADER_BYTES];
        head[1..9].copy_from_slice(&length.to_le_bytes());
        head[9..11].copy_from_slice(&id.to_le_bytes());
        head[11..15].copy_from_slice(&(channel.message_count as u32).to_le_bytes());
        head[15..23].copy_from_slice(&time_ns.to_le_bytes());
        head[23..].copy_from_slice(&time_ns.to_le_bytes());
        self.chunk.extend_from_slice(&head);
        self.chunk.extend_from_slice(payload);
        channel.message_count += 1;
        for span in [&mut self.span_ns, &mut self.chunk_span_ns] {
            span.get_or_insert([time_ns; 2])[1] = time_ns;
        }
    }

    /// Ends the open chunk, which reaches the file in one write.
    pub fn flush(&mut self) -> io::Result<()> {
        let size = self.unflushed_bytes() as u64;
        if size == 0 {
            return Ok(());
        }
        let [first_ns, last_ns] = self.chunk_span_ns.take().unwrap_or_default();
        let compressed = self
            .compressor
            .as_mut()
            .map(|zstd| zstd.compress(&self.chunk))
            .transpose()?;
        let (compression, stored) = match &compressed {
            Some(bytes) => ("zstd", bytes),
            None => ("", &self.chunk),
        };
        let stored_size = stored.len() as u64;
        let fields = [
            U64(first_ns),
            U64(last_ns),
            U64(size),
            U32(crc32fast::hash(&self.chunk)),
            text(compression),
            U64(stored_size),
            Raw(stored),
        ];
        let mut out = Vec::new();
        put_record(&mut out, op::CHUNK, fields);
        self.chunk.clear();
        let chunk_length = out.len() as u64;

        let index_offsets = self.put_message_indexes(&mut out);
        let indexes_length = out.len() as u64 - chunk_length;
        let fields = [
            U64(first_ns),
            U64(last_ns),
            U64(self.offset),
            U64(chunk_length),
            Prefixed(&index_offsets),
            U64(indexes_length),
            text(compression),
            U64(stored_size),
            U64(size),
        ];
        let mut chunk_index = Vec::new();
        put_record(&mut chunk_index, op::CHUNK_INDEX, fields);
        self.chunk_count += 1;

        self.write(&out)?;
        let outcome = self.chunk_indexes.write_all(&chunk_index);
        self.remember_failure(outcome)
    }

    /// Appends each channel's message index to `chunk`, and returns the map of their offsets.
    fn put_message_indexes(&mut self, chunk: &mut Vec<u8>) -> Vec<u8> {
        let mut offsets = Vec::new();
        for (id, channel) in (0..).zip(&mut self.channels) {
            if !channel.index.is_empty() {
                let offset = self.offset + chunk.len() as u64;
                put(&mut offsets, [U16(id), U64(offset)]);
                put_record(
                    chunk,
                    op::MESSAGE_INDEX,
                    [U16(id), Prefixed(&channel.index)],
                );
                channel.index.clear();
            }
        }
        offsets
    }

    /// Writes a metadata record that has one entry.
    pub fn add_metadata(&mut self, name: &str, key: &str, value: &str) -> io::Result<()> {
        self.flush()?;
        let mut out = Vec::new();
        let entries = string_map(&[(key, value)]);
        put_record(&mut out, op::METADATA, [text(name), Prefixed(&entries)]);
        let fields = [U64(self.offset), U64(out.len() as u64), text(name)];
        self.metadata_indexes.add(op::METADATA_INDEX, fields);
        self.write(&out)
    }

    /// Writes the summary section and the footer, and returns the file.
    pub fn finish(mut self) -> io::Result<File> {
        self.flush()?;
        let mut data_end = Vec::new();
        let data_checksum = self.checksum.clone().finalize();
        put_record(&mut data_end, op::DATA_END, [U32(data_checksum)]);
        self.write(&data_end)?;

        let summary_start = self.offset;
        self.checksum.reset();
        let mut tail = self.write_summary()?;
        // The footer's last field is a checksum of everything from the summary's start up to it.
        put(&mut tail, [Raw(&[op::FOOTER]), U64(20)]);
        put(&mut tail, [U64(summary_start), U64(self.offset)]);
        self.write(&tail)?;
        let summary_checksum = self.checksum.clone().finalize();
        self.write(&[&summary_checksum.to_le_bytes(), MAGIC].concat())?;
        Ok(self.file)
    }

    /// Writes the summary section, and returns the records that say where its groups lie.
    fn write_summary(&mut self) -> io::Result<Vec<u8>> {
        let mut chunk_indexes = std::mem::replace(&mut self.chunk_indexes, SpooledTempFile::new(0));
        chunk_indexes.rewind()?;
        let reader = |group: &RecordGroup| Box::new(io::Cursor::new(group.bytes.clone()));
        let groups: [(u8, Box<dyn Read>); 5] = [
            (op::SCHEMA, reader(&self.schemas)),
            (op::CHANNEL, reader(&self.channel_records)),
            (op::STATISTICS, reader(&self.statistics())),
            (op::CHUNK_INDEX, Box::new(chunk_indexes)),
            (op::METADATA_INDEX, reader(&self.metadata_indexes)),
        ];
        let mut offsets = Vec::new();
        let mut block = vec![0; HELD_INDEX_BYTES];
        for (opcode, mut records) in groups {
            let start = self.offset;
            while let count @ 1.. = records.read(&mut block)? {
                self.write(&block[..count])?;
            }
            if self.offset > start {
                let fields = [Raw(&[opcode]), U64(start), U64(self.offset - start)];
                put_record(&mut offsets, op::SUMMARY_OFFSET, fields);
            }
        }
        Ok(offsets)
    }

    fn statistics(&self) -> RecordGroup {
        let [first_ns, last_ns] = self.span_ns.unwrap_or_default();
        let mut counts = Vec::new();
        for (id, channel) in (0..).zip(&self.channels) {
            put(&mut counts, [U16(id), U64(channel.message_count)]);
        }
        let attachment_count = 0;
        let fields = [
            U64(self.message_count()),
            U16(self.schemas.count as u16),
            U32(self.channel_records.count),
            U32(attachment_count),
            U32(self.metadata_indexes.count),
            U32(self.chunk_count),
            U64(first_ns),
            U64(last_ns),
            Prefixed(&counts),
        ];
        let mut group = RecordGroup::default();
        group.add(op::STATISTICS, fields);
        group
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Some(cause) = &self.failure {
            return Err(io::Error::other(cause.clone()));
        }
        self.checksum.update(bytes);
        self.offset += bytes.len() as u64;
        let outcome = self.file.write_all(bytes);
        self.remember_failure(outcome)
    }

    fn remember_failure(&mut self, outcome: io::Result<()>) -> io::Result<()> {
        outcome.inspect_err(|cause| self.failure = Some(cause.to_string()))
    }
}
