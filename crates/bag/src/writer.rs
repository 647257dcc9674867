//! Writes a bag so that whatever has been flushed survives a crash.

use crate::{BagError, BagReader, LIBRARY, SUMMARY_RECORD, Topic, metadata};
use mcap::records::{MessageHeader, Metadata};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FILE_NAME: &str = "bag_0.mcap";
const CHUNK_BYTES: usize = 1 << 20;
/// Bounds what is lost if the process is killed.
const LONGEST_UNFLUSHED: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug)]
pub struct TopicId(usize);

pub struct BagWriter {
    path: PathBuf,
    mcap: mcap::Writer<BufWriter<File>>,
    /// Each with its message count.
    topics: Vec<(Topic, u64)>,
    channels: Vec<u16>,
    span_ns: Option<(u64, u64)>,
    unflushed_bytes: usize,
    last_flush: Instant,
}

impl BagWriter {
    /// Replaces any bag of ours in `folder`.
    pub fn create(folder: &Path) -> Result<Self, BagError> {
        fs::create_dir_all(folder).map_err(|cause| BagError::new(folder, cause))?;
        Self::create_file(folder.join(FILE_NAME))
    }

    /// Reopens a bag whose writer was killed. It keeps what was written up to the last message on
    /// `commit_topic`, and returns how many of those there are.
    pub fn resume(folder: &Path, commit_topic: &str) -> Result<(Self, u64), BagError> {
        let path = folder.join(FILE_NAME);
        if fs::metadata(&path).map_or(true, |file| file.len() < mcap::MAGIC.len() as u64) {
            return Ok((Self::create(folder)?, 0));
        }
        // The old file stays until the copy is safe, in case this process is killed too.
        let mut writer = Self::create_file(path.with_extension("resumed"))?;
        let (mut commits, mut pending) = (0, Vec::new());
        let mut reader = BagReader::open(&path)?;
        while let Some(entry) = reader.next_entry()? {
            pending.push((entry.topic_index, entry.time_ns, entry.payload.to_vec()));
            if entry.topic.name == commit_topic {
                commits += 1;
                for (topic, time_ns, payload) in pending.drain(..) {
                    let topic = writer.topic(&reader.topics()[topic])?;
                    writer.write(topic, time_ns, &payload)?;
                }
                writer.flush_if_due()?;
            }
        }
        writer.flush()?;
        fs::rename(&writer.path, &path).map_err(|cause| BagError::new(&path, cause))?;
        writer.path = path;
        Ok((writer, commits))
    }

    fn create_file(path: PathBuf) -> Result<Self, BagError> {
        let file = File::create(&path).map_err(|cause| BagError::new(&path, cause))?;
        // Without seeking, a chunk reaches the file whole. The caller decides where chunks end.
        let options = mcap::WriteOptions::new()
            .profile("ros2")
            .library(LIBRARY)
            .compression(None)
            .chunk_size(None)
            .disable_seeking(true);
        let mcap = options.create(BufWriter::new(file)).map_err(|error| BagError::mcap(&path, error))?;
        Ok(Self {
            path,
            mcap,
            topics: Vec::new(),
            channels: Vec::new(),
            span_ns: None,
            unflushed_bytes: 0,
            last_flush: Instant::now(),
        })
    }

    /// Adds the topic unless the bag has it.
    pub fn topic(&mut self, topic: &Topic) -> Result<TopicId, BagError> {
        if let Some(index) = self.topics.iter().position(|known| known.0.name == topic.name) {
            return Ok(TopicId(index));
        }
        let notes = BTreeMap::from([
            ("offered_qos_profiles".into(), metadata::yaml(&metadata::qos_profiles(topic.latched))),
            ("topic_type_hash".into(), String::new()),
        ]);
        let schema = self.mcap.add_schema(&topic.type_name, &topic.schema_encoding, topic.schema_text.as_bytes());
        let channel = schema.and_then(|schema| self.mcap.add_channel(schema, &topic.name, &topic.encoding, &notes));
        self.channels.push(channel.map_err(|error| BagError::mcap(&self.path, error))?);
        self.topics.push((topic.clone(), 0));
        Ok(TopicId(self.topics.len() - 1))
    }

    /// Times must not fall. Players order by log time and plotters by publish time, so both are set.
    pub fn write(&mut self, topic: TopicId, time_ns: u64, payload: &[u8]) -> Result<(), BagError> {
        let count = &mut self.topics[topic.0].1;
        let header = MessageHeader {
            channel_id: self.channels[topic.0],
            sequence: *count as u32,
            log_time: time_ns,
            publish_time: time_ns,
        };
        *count += 1;
        self.span_ns = Some((self.span_ns.map_or(time_ns, |span| span.0), time_ns));
        self.unflushed_bytes += payload.len();
        self.mcap.write_to_known_channel(&header, payload).map_err(|error| BagError::mcap(&self.path, error))
    }

    pub fn flush(&mut self) -> Result<(), BagError> {
        (self.unflushed_bytes, self.last_flush) = (0, Instant::now());
        self.mcap.flush().map_err(|error| BagError::mcap(&self.path, error))
    }

    /// Flushes once there is about a megabyte, or a little has waited long, and says whether it did.
    pub fn flush_if_due(&mut self) -> Result<bool, BagError> {
        let is_due = self.unflushed_bytes >= CHUNK_BYTES || self.last_flush.elapsed() > LONGEST_UNFLUSHED;
        if is_due {
            self.flush()?;
        }
        Ok(is_due)
    }

    /// Writes the run's summary, if there is one, the index and `metadata.yaml`.
    pub fn finish(mut self, summary_json: Option<&str>) -> Result<(), BagError> {
        if let Some(json) = summary_json {
            let metadata = BTreeMap::from([(SUMMARY_RECORD.into(), json.into())]);
            let written = self.mcap.write_metadata(&Metadata { name: SUMMARY_RECORD.into(), metadata });
            written.map_err(|error| BagError::mcap(&self.path, error))?;
        }
        let information = metadata::information(FILE_NAME, &self.topics, self.span_ns.unwrap_or_default());
        let entries = BTreeMap::from([("serialized_metadata".into(), metadata::yaml(&information))]);
        let written = self.mcap.write_metadata(&Metadata { name: "rosbag2".into(), metadata: entries });
        written.and_then(|()| self.mcap.finish()).map_err(|error| BagError::mcap(&self.path, error))?;
        let file = self.mcap.into_inner().into_inner().map_err(|cause| BagError::new(&self.path, cause.error()))?;
        // While this process stood frozen, another has resumed the bag, and its counts are the right ones.
        if file.metadata().is_ok_and(|file| file.nlink() == 0) {
            return Ok(());
        }
        let path = self.path.with_file_name("metadata.yaml");
        let text = metadata::yaml(&serde_json::json!({ metadata::ROOT_KEY: information }));
        fs::write(&path, text).map_err(|cause| BagError::new(&path, cause))
    }
}
