//! Writes a bag so that whatever has been flushed survives a crash.

use crate::mcap_writer::McapWriter;
use crate::{
    BagEntry, BagError, BagReader, BagTopic, Destination, Dialect, SUMMARY_RECORD, metadata,
};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

const FILE_NAME: &str = "bag_0.mcap";
const CHUNK_BYTES: usize = 1 << 20;
/// The longest that a message waits in memory, which bounds what is lost if the process is killed.
const FLUSH_INTERVAL: Duration = Duration::from_millis(400);

/// The handle of a topic in the [`BagWriter`] that returned it.
#[derive(Clone, Copy, Debug)]
pub struct TopicId(u16);

/// A writer of one bag: an MCAP file and, when it is finished, its `metadata.yaml`.
pub struct BagWriter {
    path: PathBuf,
    dialect: Dialect,
    mcap: McapWriter,
    last_flush: Instant,
}

impl BagWriter {
    /// Starts a bag, replacing any bag of ours that is there.
    pub fn create(bag: &Destination) -> Result<Self, BagError> {
        fs::create_dir_all(&bag.folder).map_err(|cause| BagError::new(&bag.folder, cause))?;
        Self::create_file(bag.folder.join(FILE_NAME), bag)
    }

    /// Reopens a bag whose writer was killed. It keeps each flush that reached the file whole, and
    /// shows `on_kept` their messages.
    pub fn resume(bag: &Destination, mut on_kept: impl FnMut(&BagEntry)) -> Result<Self, BagError> {
        let path = bag.folder.join(FILE_NAME);
        if fs::metadata(&path).map_or(true, |file| file.len() < mcap::MAGIC.len() as u64) {
            return Self::create(bag);
        }
        // The old file stays until the copy is safe, in case this process is killed too.
        let mut writer = Self::create_file(path.with_extension("resumed"), bag)?;
        let mut reader = BagReader::open(&path)?;
        let mut last_time_ns = 0;
        while let Some(entry) = reader.next_entry()? {
            // The messages of one time stay in one chunk, so that none outlives the others.
            if entry.time_ns > last_time_ns {
                writer.flush_if_due()?;
            }
            last_time_ns = entry.time_ns;
            let topic = writer.topic(entry.topic)?;
            writer.write(topic, entry.time_ns, entry.payload);
            on_kept(&entry);
        }
        writer.flush()?;
        fs::rename(&writer.path, &path).map_err(|cause| BagError::new(&path, cause))?;
        writer.path = path;
        Ok(writer)
    }

    fn create_file(path: PathBuf, bag: &Destination) -> Result<Self, BagError> {
        let mcap = McapWriter::create(&path, bag.is_compressed);
        Ok(Self {
            mcap: mcap.map_err(|cause| BagError::new(&path, cause))?,
            path,
            dialect: bag.dialect,
            last_flush: Instant::now(),
        })
    }

    /// Returns the handle of a topic, which is added unless the bag has one of that name.
    pub fn topic(&mut self, topic: &BagTopic) -> Result<TopicId, BagError> {
        let mut channels = self.mcap.channels.iter();
        if let Some(index) = channels.position(|known| known.topic.name == topic.name) {
            return Ok(TopicId(index as u16));
        }
        let profiles = metadata::yaml(&metadata::qos_profiles(self.dialect, topic.latched));
        let qos = [
            ("offered_qos_profiles", &*profiles),
            ("topic_type_hash", ""),
        ];
        let id = self.mcap.add_channel(topic, &qos);
        id.map(TopicId)
            .map_err(|cause| BagError::new(&self.path, cause))
    }

    /// Adds a message, which is held in memory until the next flush. Times must not fall.
    pub fn write(&mut self, topic: TopicId, time_ns: u64, payload: &[u8]) {
        self.mcap.add_message(topic.0, time_ns, payload);
    }

    /// Writes the messages that are held in memory to the file, as one chunk.
    pub fn flush(&mut self) -> Result<(), BagError> {
        self.last_flush = Instant::now();
        self.mcap
            .flush()
            .map_err(|cause| BagError::new(&self.path, cause))
    }

    /// Flushes if about a megabyte is held, or the last flush is long ago. Returns whether it did.
    pub fn flush_if_due(&mut self) -> Result<bool, BagError> {
        let is_due = self.mcap.unflushed_bytes() >= CHUNK_BYTES
            || self.last_flush.elapsed() > FLUSH_INTERVAL;
        if is_due {
            self.flush()?;
        }
        Ok(is_due)
    }

    /// Writes the run's summary, if there is one, the index and `metadata.yaml`.
    pub fn finish(self, summary_json: Option<&str>) -> Result<(), BagError> {
        let information = metadata::information(self.dialect, FILE_NAME, &self.mcap);
        let closed = close(self.mcap, summary_json, &metadata::yaml(&information));
        let file = closed.map_err(|cause| BagError::new(&self.path, cause))?;
        // While this process stood frozen, another has resumed the bag, and has the right counts.
        if file.metadata().is_ok_and(|file| file.nlink() == 0) {
            return Ok(());
        }
        let path = self.path.with_file_name(metadata::FILE_NAME);
        let text = metadata::yaml(&serde_json::json!({ metadata::ROOT_KEY: information }));
        fs::write(&path, text).map_err(|cause| BagError::new(&path, cause))
    }
}

fn close(mut mcap: McapWriter, summary_json: Option<&str>, metadata: &str) -> io::Result<fs::File> {
    if let Some(json) = summary_json {
        mcap.add_metadata(SUMMARY_RECORD, SUMMARY_RECORD, json)?;
    }
    mcap.add_metadata("rosbag2", "serialized_metadata", metadata)?;
    mcap.finish()
}
