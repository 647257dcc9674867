//! rosbag2's `metadata.yaml`, version 9, as Jazzy writes it.

use crate::container::{Channel, Container};
use serde_json::{Value, json};

pub const ROOT_KEY: &str = "rosbag2_bagfile_information";

pub fn qos_profiles(latched: bool) -> Value {
    let infinite = json!({"sec": 9_223_372_036_u64, "nsec": 854_775_807});
    json!([{
        "history": "keep_last",
        "depth": if latched { 1 } else { 100 },
        "reliability": "reliable",
        "durability": if latched { "transient_local" } else { "volatile" },
        "deadline": infinite,
        "lifespan": infinite,
        "liveliness": "automatic",
        "liveliness_lease_duration": infinite,
        "avoid_ros_namespace_conventions": false,
    }])
}

pub fn information(file_name: &str, container: &Container) -> Value {
    let (topics, [first_ns, last_ns]) = (&container.channels, container.span_ns.unwrap_or_default());
    let describe = |Channel { topic, messages: count, .. }: &Channel| {
        json!({
            "topic_metadata": {
                "name": topic.name,
                "type": topic.type_name,
                "serialization_format": "cdr",
                "offered_qos_profiles": qos_profiles(topic.latched),
                "type_description_hash": "",
            },
            "message_count": count,
        })
    };
    let start = json!({"nanoseconds_since_epoch": first_ns});
    let duration = json!({"nanoseconds": last_ns - first_ns});
    let count: u64 = topics.iter().map(|topic| topic.messages).sum();
    json!({
        "version": 9,
        "storage_identifier": "mcap",
        "duration": duration,
        "starting_time": start,
        "message_count": count,
        "topics_with_message_count": topics.iter().map(describe).collect::<Vec<_>>(),
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [file_name],
        "files": [{"path": file_name, "starting_time": start, "duration": duration, "message_count": count}],
        "custom_data": null,
        "ros_distro": "jazzy",
    })
}

pub fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).expect("JSON is always valid YAML")
}
