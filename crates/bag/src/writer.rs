//! Writes a bag so that whatever has been flushed survives a crash.

use crate::container::Container;
use crate::{BagError, BagReader, Destination, Dialect, SUMMARY_RECORD, Topic, metadata};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const FILE_NAME: &str = "bag_0.mcap";
const CHUNK_BYTES: usize = 1 << 20;
/// Bounds what is lost if the process is killed.
const LONGEST_UNFLUSHED: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug)]
pub struct TopicId(u16);

pub struct BagWriter {
    path: PathBuf,
    dialect: Dialect,
    container: Container,
    last_flush: Instant,
}

impl BagWriter {
    /// Replaces any bag of ours that is there.
    pub fn create(Destination { folder, dialect }: &Destination) -> Result<Self, BagError> {
        fs::create_dir_all(folder).map_err(|cause| BagError::new(folder, cause))?;
        Self::create_file(folder.join(FILE_NAME), *dialect)
    }

    /// Reopens a bag whose writer was killed. It keeps what was written up to the last message on
    /// `commit_topic`, and returns how many of those there are.
    pub fn resume(bag: &Destination, commit_topic: &str) -> Result<(Self, u64), BagError> {
        let path = bag.folder.join(FILE_NAME);
        if fs::metadata(&path).map_or(true, |file| file.len() < mcap::MAGIC.len() as u64) {
            return Ok((Self::create(bag)?, 0));
        }
        // The old file stays until the copy is safe, in case this process is killed too.
        let mut writer = Self::create_file(path.with_extension("resumed"), bag.dialect)?;
        let (mut commits, mut pending) = (0, Vec::new());
        let mut reader = BagReader::open(&path)?;
        while let Some(entry) = reader.next_entry()? {
            pending.push((entry.topic_index, entry.time_ns, entry.payload.to_vec()));
            if entry.topic.name == commit_topic {
                commits += 1;
                for (topic, time_ns, payload) in pending.drain(..) {
                    let topic = writer.topic(&reader.topics()[topic])?;
                    writer.write(topic, time_ns, &payload);
                }
                writer.flush_if_due()?;
            }
        }
        writer.flush()?;
        fs::rename(&writer.path, &path).map_err(|cause| BagError::new(&path, cause))?;
        writer.path = path;
        Ok((writer, commits))
    }

    fn create_file(path: PathBuf, dialect: Dialect) -> Result<Self, BagError> {
        let container = Container::create(&path).map_err(|cause| BagError::new(&path, cause))?;
        Ok(Self {
            path,
            dialect,
            container,
            last_flush: Instant::now(),
        })
    }

    /// Adds the topic unless the bag has it.
    pub fn topic(&mut self, topic: &Topic) -> Result<TopicId, BagError> {
        if let Some(index) = self
            .container
            .channels
            .iter()
            .position(|known| known.topic.name == topic.name)
        {
            return Ok(TopicId(index as u16));
        }
        let profiles = metadata::yaml(&metadata::qos_profiles(self.dialect, topic.latched));
        let added = self.container.add_channel(
            topic,
            &[("offered_qos_profiles", &profiles), ("topic_type_hash", "")],
        );
        added
            .map(TopicId)
            .map_err(|cause| BagError::new(&self.path, cause))
    }

    /// Times must not fall. It is held in memory until the next flush.
    pub fn write(&mut self, topic: TopicId, time_ns: u64, payload: &[u8]) {
        self.container.add_message(topic.0, time_ns, payload);
    }

    pub fn flush(&mut self) -> Result<(), BagError> {
        self.last_flush = Instant::now();
        self.container
            .flush()
            .map_err(|cause| BagError::new(&self.path, cause))
    }

    /// Flushes once there is about a megabyte, or a little has waited long, and says whether it did.
    pub fn flush_if_due(&mut self) -> Result<bool, BagError> {
        let is_due = self.container.unflushed_bytes() >= CHUNK_BYTES
            || self.last_flush.elapsed() > LONGEST_UNFLUSHED;
        if is_due {
            self.flush()?;
        }
        Ok(is_due)
    }

    /// Writes the run's summary, if there is one, the index and `metadata.yaml`.
    pub fn finish(mut self, summary_json: Option<&str>) -> Result<(), BagError> {
        let information = metadata::information(self.dialect, FILE_NAME, &self.container);
        let closed = summary_json
            .map_or(Ok(()), |json| {
                self.container
                    .add_metadata(SUMMARY_RECORD, SUMMARY_RECORD, json)
            })
            .and_then(|()| {
                self.container.add_metadata(
                    "rosbag2",
                    "serialized_metadata",
                    &metadata::yaml(&information),
                )
            })
            .and_then(|()| self.container.finish());
        let file = closed.map_err(|cause| BagError::new(&self.path, cause))?;
        // While this process stood frozen, another has resumed the bag, and its counts are the right ones.
        if file.metadata().is_ok_and(|file| file.nlink() == 0) {
            return Ok(());
        }
        let path = self.path.with_file_name(metadata::FILE_NAME);
        let text = metadata::yaml(&serde_json::json!({ metadata::ROOT_KEY: information }));
        fs::write(&path, text).map_err(|cause| BagError::new(&path, cause))
    }
}
