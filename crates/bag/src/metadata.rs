//! rosbag2's `metadata.yaml`: version 9 as Jazzy writes it, or version 5 as Humble does.

use crate::Dialect;
use crate::container::{Channel, Container};
use serde::Deserialize;
use serde_json::{Value, json};
use std::error::Error;
use std::path::{Path, PathBuf};

pub const ROOT_KEY: &str = "rosbag2_bagfile_information";
pub const FILE_NAME: &str = "metadata.yaml";

/// The parts of the bag, as the metadata at `path` lists them. There is at least one.
pub fn listed_files(path: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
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
        Err("it lists no files".into())
    } else {
        Ok(listed)
    }
}

pub fn qos_profiles(dialect: Dialect, latched: bool) -> Value {
    let infinite = json!({"sec": 9_223_372_036_u64, "nsec": 854_775_807});
    // Humble knows a policy only by its number in rmw.
    let policy = |name: &str, number: u8| {
        if dialect == Dialect::Humble {
            json!(number)
        } else {
            json!(name)
        }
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

pub fn information(dialect: Dialect, file_name: &str, container: &Container) -> Value {
    let (topics, [first_ns, last_ns]) =
        (&container.channels, container.span_ns.unwrap_or_default());
    let describe = |Channel {
                        topic,
                        messages: count,
                        ..
                    }: &Channel| {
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
        json!({"topic_metadata": about, "message_count": count})
    };
    let start = json!({"nanoseconds_since_epoch": first_ns});
    let duration = json!({"nanoseconds": last_ns - first_ns});
    let count: u64 = topics.iter().map(|topic| topic.messages).sum();
    let mut information = json!({
        "version": if dialect == Dialect::Humble { 5 } else { 9 },
        "storage_identifier": "mcap",
        "duration": duration,
        "starting_time": start,
        "message_count": count,
        "topics_with_message_count": topics.iter().map(describe).collect::<Vec<_>>(),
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

pub fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).expect("JSON is always valid YAML")
}
