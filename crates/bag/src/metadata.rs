//! Reads and writes rosbag2's `metadata.yaml`: version 9 as Jazzy has it, or 5 as Humble does.

use crate::Dialect;
use crate::mcap_writer::{McapWriter, WrittenChannel};
use serde::Deserialize;
use serde_json::{Value, json};

use std::path::{Path, PathBuf};

/// The one key at the top of `metadata.yaml`.
pub const ROOT_KEY: &str = "rosbag2_bagfile_information";
/// The name of the metadata's file in a bag's folder.
pub const FILE_NAME: &str = "metadata.yaml";

/// Why `metadata.yaml` does not say which files a bag has.
#[derive(Debug, thiserror::Error)]
pub enum MetadataError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is not rosbag2's YAML.
    #[error(transparent)]
    Yaml(#[from] serde_yaml::Error),
    /// The file's list of parts is empty.
    #[error("it lists no files")]
    NoFiles,
}

/// Returns the parts of the bag as the metadata at `path` lists them. There is at least one.
pub fn listed_files(path: &Path) -> Result<Vec<PathBuf>, MetadataError> {
    #[derive(Deserialize)]
    struct Metadata {
        rosbag2_bagfile_information: Information,
    }
    #[derive(Deserialize)]
    struct Information {
        relative_file_paths: Vec<PathBuf>,
    }
    let metadata: Metadata = serde_yaml::from_slice(&std::fs::read(path)?)?;
    let listed = metadata.rosbag2_bagfile_information.relative_file_paths;
    if listed.is_empty() {
        Err(MetadataError::NoFiles)
    } else {
        Ok(listed)
    }
}

/// Returns the quality of service that a topic is recorded as having offered.
pub fn qos_profiles(dialect: Dialect, latched: bool) -> Value {
    let infinite = json!({"sec": 9_223_372_036_u64, "nsec": 854_775_807});
    // Humble knows a policy only by its number in rmw.
    let policy = |name: &str, number: u8| match dialect {
        Dialect::Humble => json!(number),
        Dialect::Jazzy => json!(name),
    };
    json!([{
        "history": policy("keep_last", 1),
        "depth": if latched { 1 } else { 100 },
        "reliability": policy("reliable", 1),
        "durability": if latched { policy("transient_local", 1) } else { policy("volatile", 2) },
        "deadline": infinite,
        "lifespan": infinite,
        "liveliness": policy("automatic", 1),
        "liveliness_lease_duration": infinite,
        "avoid_ros_namespace_conventions": false,
    }])
}

fn describe_topic(dialect: Dialect, channel: &WrittenChannel) -> Value {
    let topic = &channel.topic;
    let profiles = qos_profiles(dialect, topic.latched);
    let mut about =
        json!({"name": topic.name, "type": topic.type_name, "serialization_format": "cdr"});
    match dialect {
        Dialect::Humble => about["offered_qos_profiles"] = yaml(&profiles).into(),
        Dialect::Jazzy => {
            about["offered_qos_profiles"] = profiles;
            about["type_description_hash"] = "".into();
        }
    }
    json!({"topic_metadata": about, "message_count": channel.message_count})
}

/// Returns what goes under [`ROOT_KEY`] for a bag of one file.
pub fn information(dialect: Dialect, file_name: &str, file: &McapWriter) -> Value {
    let [first_ns, last_ns] = file.span_ns.unwrap_or_default();
    let start = json!({"nanoseconds_since_epoch": first_ns});
    let duration = json!({"nanoseconds": last_ns - first_ns});
    let count = file.message_count();
    let topics = file
        .channels
        .iter()
        .map(|channel| describe_topic(dialect, channel));
    let mut information = json!({
        "version": if dialect == Dialect::Humble { 5 } else { 9 },
        "storage_identifier": "mcap",
        "duration": duration,
        "starting_time": start,
        "message_count": count,
        "topics_with_message_count": topics.collect::<Vec<_>>(),
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file_name],
        "files": [{"path": file_name, "starting_time": start, "duration": duration, "message_count": count}],
    });
    if dialect == Dialect::Jazzy {
        information["custom_data"] = Value::Null;
        information["ros_distro"] = "jazzy".into();
    }
    information
}

/// Returns a value as YAML text.
pub fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).expect("JSON is always valid YAML")
}
