//! Writes an MCAP file: plain chunks with their indexes, and a summary.

use crate::{CHUNK_HEAD_BYTES, LIBRARY, Topic};
use mcap::MAGIC;
use mcap::records::op;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use tempfile::SpooledTempFile;

/// Further indexes of chunks wait in a file, so that memory does not grow with the length of a run.
const HELD_INDEX_BYTES: usize = 1 << 16;

/// One field of a record.
enum Field<'a> {
    U16(u16),
    U32(u32),
    U64(u64),
    /// Text, or the bytes of an array or a map, after their length.
    Counted(&'a [u8]),
    Raw(&'a [u8]),
}
use Field::{Counted, Raw, U16, U32, U64};

#[inline(always)]
fn put<const N: usize>(out: &mut Vec<u8>, fields: [Field; N]) {
    for field in fields {
        match field {
            U16(value) => out.extend_from_slice(&value.to_le_bytes()),
            U32(value) => out.extend_from_slice(&value.to_le_bytes()),
            U64(value) => out.extend_from_slice(&value.to_le_bytes()),
            Counted(bytes) => {
                out.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
                out.extend_from_slice(bytes);
            }
            Raw(bytes) => out.extend_from_slice(bytes),
        }
    }
}

fn put_record<const N: usize>(out: &mut Vec<u8>, opcode: u8, fields: [Field; N]) {
    put(out, [Raw(&[opcode]), U64(0)]);
    let start = out.len();
    put(out, fields);
    let length = (out.len() - start) as u64;
    out[start - 8..start].copy_from_slice(&length.to_le_bytes());
}

fn map(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut out = Vec::new();
    entries.iter().for_each(|(key, value)| {
        put(
            &mut out,
            [Counted(key.as_bytes()), Counted(value.as_bytes())],
        )
    });
    out
}

pub struct Channel {
    pub topic: Topic,
    pub messages: u64,
    schema: u16,
    /// The time and the place of each of its messages in the open chunk.
    index: Vec<u8>,
}

/// Records of one kind, for the summary.
#[derive(Default)]
struct Group {
    bytes: Vec<u8>,
    count: u32,
}

impl Group {
    /// Returns the record.
    fn add<const N: usize>(&mut self, opcode: u8, fields: [Field; N]) -> &[u8] {
        let start = self.bytes.len();
        put_record(&mut self.bytes, opcode, fields);
        self.count += 1;
        &self.bytes[start..]
    }
}

pub struct Container {
    file: File,
    written: u64,
    /// After a failed write, no offset is known.
    failure: Option<String>,
    checksum: crc32fast::Hasher,
    /// By their numbers.
    pub channels: Vec<Channel>,
    /// The first and the last time, of all messages and of those in the open chunk.
    pub span_ns: Option<[u64; 2]>,
    chunk_span_ns: Option<[u64; 2]>,
    /// With room for its head.
    chunk: Vec<u8>,
    schemas: Group,
    channel_records: Group,
    chunk_indexes: SpooledTempFile,
    chunks: u32,
    metadata_indexes: Group,
}

impl Container {
    pub fn create(path: &Path) -> io::Result<Self> {
        let [schemas, channel_records, metadata_indexes] = Default::default();
        let mut own = Self {
            file: File::create(path)?,
            written: 0,
            failure: None,
            checksum: Default::default(),
            channels: Vec::new(),
            span_ns: None,
            chunk_span_ns: None,
            chunk: vec![0; CHUNK_HEAD_BYTES],
            schemas,
            channel_records,
            chunk_indexes: tempfile::spooled_tempfile_in(
                HELD_INDEX_BYTES,
                path.with_file_name("."),
            ),
            chunks: 0,
            metadata_indexes,
        };
        let mut head = MAGIC.to_vec();
        put_record(
            &mut head,
            op::HEADER,
            [Counted(b"ros2"), Counted(LIBRARY.as_bytes())],
        );
        own.write(&head).map(|()| own)
    }

    pub fn unflushed_bytes(&self) -> usize {
        self.chunk.len() - CHUNK_HEAD_BYTES
    }

    /// Returns its number.
    pub fn add_channel(&mut self, topic: &Topic, notes: &[(&str, &str)]) -> io::Result<u16> {
        let id = u16::try_from(self.channels.len())
            .ok()
            .filter(|own| *own < u16::MAX);
        let id = id.ok_or_else(|| {
            io::Error::other(format!("a bag can have at most {} topics", u16::MAX))
        })?;
        let Topic {
            name,
            type_name,
            encoding,
            schema_encoding,
            schema_text,
            ..
        } = topic;
        let is_alike = |own: &&Channel| {
            (&own.topic.type_name, &own.topic.schema_text) == (type_name, schema_text)
        };
        let schema = self
            .channels
            .iter()
            .rfind(is_alike)
            .map(|own| own.schema)
            .unwrap_or_else(|| {
                let (id, [name, encoding, text]) = (
                    self.schemas.count as u16 + 1,
                    [type_name, schema_encoding, schema_text].map(|own| Counted(own.as_bytes())),
                );
                self.chunk.extend_from_slice(
                    self.schemas
                        .add(op::SCHEMA, [U16(id), name, encoding, text]),
                );
                id
            });
        let fields = [
            U16(id),
            U16(schema),
            Counted(name.as_bytes()),
            Counted(encoding.as_bytes()),
            Counted(&map(notes)),
        ];
        self.chunk
            .extend_from_slice(self.channel_records.add(op::CHANNEL, fields));
        self.channels.push(Channel {
            topic: topic.clone(),
            messages: 0,
            schema,
            index: Vec::new(),
        });
        Ok(id)
    }

    /// Times must not fall. Players order by log time and plotters by publish time, so both are set.
    pub fn add_message(&mut self, id: u16, time_ns: u64, payload: &[u8]) {
        let (offset, channel) = (
            self.unflushed_bytes() as u64,
            &mut self.channels[usize::from(id)],
        );
        put(&mut channel.index, [U64(time_ns), U64(offset)]);
        let mut head = [op::MESSAGE; 31];
        head[1..9].copy_from_slice(&(22 + payload.len() as u64).to_le_bytes());
        head[9..11].copy_from_slice(&id.to_le_bytes());
        head[11..15].copy_from_slice(&(channel.messages as u32).to_le_bytes());
        head[15..23].copy_from_slice(&time_ns.to_le_bytes());
        head[23..].copy_from_slice(&time_ns.to_le_bytes());
        self.chunk.extend_from_slice(&head);
        self.chunk.extend_from_slice(payload);
        channel.messages += 1;
        for span in [&mut self.span_ns, &mut self.chunk_span_ns] {
            span.get_or_insert([time_ns; 2])[1] = time_ns;
        }
    }

    /// Ends the chunk, which reaches the file in one piece.
    pub fn flush(&mut self) -> io::Result<()> {
        let size = self.unflushed_bytes() as u64;
        if size == 0 {
            return Ok(());
        }
        let (mut out, mut head, mut places) =
            (std::mem::take(&mut self.chunk), Vec::new(), Vec::new());
        let ([first, last], length) = (
            self.chunk_span_ns.take().unwrap_or_default(),
            out.len() as u64,
        );
        let checksum = crc32fast::hash(&out[CHUNK_HEAD_BYTES..]);
        put(
            &mut head,
            [
                Raw(&[op::CHUNK]),
                U64(length - 9),
                U64(first),
                U64(last),
                U64(size),
                U32(checksum),
                Counted(b""),
                U64(size),
            ],
        );
        out[..CHUNK_HEAD_BYTES].copy_from_slice(&head);
        for (id, channel) in (0..)
            .zip(&mut self.channels)
            .filter(|own| !own.1.index.is_empty())
        {
            put(&mut places, [U16(id), U64(self.written + out.len() as u64)]);
            put_record(
                &mut out,
                op::MESSAGE_INDEX,
                [U16(id), Counted(&channel.index)],
            );
            channel.index.clear();
        }
        let (start, indexes) = (U64(self.written), U64(out.len() as u64 - length));
        let fields = [
            U64(first),
            U64(last),
            start,
            U64(length),
            Counted(&places),
            indexes,
            Counted(b""),
            U64(size),
            U64(size),
        ];
        let mut index = Vec::new();
        put_record(&mut index, op::CHUNK_INDEX, fields);
        self.chunks += 1;
        let written = self
            .write(&out)
            .and_then(|()| self.chunk_indexes.write_all(&index));
        let written = self.note(written);
        out.truncate(CHUNK_HEAD_BYTES);
        self.chunk = out;
        written
    }

    pub fn add_metadata(&mut self, name: &str, key: &str, value: &str) -> io::Result<()> {
        self.flush()?;
        let mut out = Vec::new();
        put_record(
            &mut out,
            op::METADATA,
            [Counted(name.as_bytes()), Counted(&map(&[(key, value)]))],
        );
        self.metadata_indexes.add(
            op::METADATA_INDEX,
            [
                U64(self.written),
                U64(out.len() as u64),
                Counted(name.as_bytes()),
            ],
        );
        self.write(&out)
    }

    pub fn finish(mut self) -> io::Result<File> {
        self.flush()?;
        let mut end = Vec::new();
        put_record(
            &mut end,
            op::DATA_END,
            [U32(self.checksum.clone().finalize())],
        );
        self.write(&end)?;
        let (summary_start, mut offsets) = (self.written, Vec::new());
        self.checksum.reset();
        let mut chunk_indexes = std::mem::replace(&mut self.chunk_indexes, SpooledTempFile::new(0));
        chunk_indexes.rewind()?;
        let held = |group: &Group| Box::new(io::Cursor::new(group.bytes.clone()));
        let groups: [(u8, Box<dyn Read>); 5] = [
            (op::SCHEMA, held(&self.schemas)),
            (op::CHANNEL, held(&self.channel_records)),
            (op::STATISTICS, held(&self.statistics())),
            (op::CHUNK_INDEX, Box::new(chunk_indexes)),
            (op::METADATA_INDEX, held(&self.metadata_indexes)),
        ];
        for (opcode, mut records) in groups {
            let (start, mut piece) = (self.written, Vec::new());
            while records
                .by_ref()
                .take(HELD_INDEX_BYTES as u64)
                .read_to_end(&mut piece)?
                > 0
            {
                self.write(&piece)?;
                piece.clear();
            }
            if self.written > start {
                put_record(
                    &mut offsets,
                    op::SUMMARY_OFFSET,
                    [Raw(&[opcode]), U64(start), U64(self.written - start)],
                );
            }
        }
        put(
            &mut offsets,
            [
                Raw(&[op::FOOTER]),
                U64(20),
                U64(summary_start),
                U64(self.written),
            ],
        );
        self.write(&offsets)?;
        self.write(&[&self.checksum.clone().finalize().to_le_bytes(), MAGIC].concat())
            .map(|()| self.file)
    }

    fn statistics(&self) -> Group {
        let (mut group, mut counts, [first, last]) = (
            Group::default(),
            Vec::new(),
            self.span_ns.unwrap_or_default(),
        );
        (0..)
            .zip(&self.channels)
            .for_each(|(id, own)| put(&mut counts, [U16(id), U64(own.messages)]));
        let (messages, schemas) = (
            U64(self.channels.iter().map(|own| own.messages).sum()),
            U16(self.schemas.count as u16),
        );
        let [channels, attachments, metadata, chunks] = [
            self.channel_records.count,
            0,
            self.metadata_indexes.count,
            self.chunks,
        ]
        .map(U32);
        group.add(
            op::STATISTICS,
            [
                messages,
                schemas,
                channels,
                attachments,
                metadata,
                chunks,
                U64(first),
                U64(last),
                Counted(&counts),
            ],
        );
        group
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.failure
            .clone()
            .map_or(Ok(()), |cause| Err(io::Error::other(cause)))?;
        self.checksum.update(bytes);
        self.written += bytes.len() as u64;
        let written = self.file.write_all(bytes);
        self.note(written)
    }

    fn note(&mut self, written: io::Result<()>) -> io::Result<()> {
        written.inspect_err(|cause| self.failure = Some(cause.to_string()))
    }
}
