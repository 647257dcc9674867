//! The message types that ROS generates from a service or an action.
//!
//! For a topic of such a type, rosbag2 stores the `.srv` or `.action` text as the schema. That text does not describe
//! the messages: a service's event, for one, wraps the request and the response in lists, after a header.

use crate::definition::{Field, fields, sections, short_name};
use std::collections::BTreeMap;

/// The fields of each type, by `package/Type`.
pub type Types = BTreeMap<String, Vec<Field>>;

/// What the names of recorded types add to the name of their service or action. The first that fits applies.
const RECORDED_SUFFIXES: [&str; 4] = [
    "_SendGoal_Event",
    "_GetResult_Event",
    "_FeedbackMessage",
    "_Event",
];

/// ROS's own types that the generated ones use, and that such a schema leaves out.
const STANDARD_TYPES: [(&str, &str); 3] = [
    ("builtin_interfaces/Time", "int32 sec\nuint32 nanosec"),
    ("unique_identifier_msgs/UUID", "uint8[16] uuid"),
    (
        "service_msgs/ServiceEventInfo",
        "uint8 event_type\nbuiltin_interfaces/Time stamp\nchar[16] client_gid\nint64 sequence_number",
    ),
];

/// The types that a `ros2msg` schema defines. It begins with the text of a message, a service or an action.
pub fn msg_types(type_name: &str, schema: &str) -> Types {
    let is_heading = |line: &str| line.starts_with("SRV:") || line.starts_with("ACTION:");
    let lines: Vec<&str> = schema.lines().filter(|line| !is_heading(line)).collect();
    let mut types = Types::new();
    for (name, text) in sections(type_name, &lines.join("\n")) {
        let lines: Vec<&str> = text.lines().collect();
        let parts: Vec<&[&str]> = lines
            .split(|line| line.trim_start().starts_with("---"))
            .collect();
        let (stem, suffixes): (&str, &[&str]) = match parts.len() {
            1 => (&name, &[""]),
            2 => (interface_name(&name), &["_Request", "_Response"]),
            3 => (interface_name(&name), &["_Goal", "_Result", "_Feedback"]),
            _ => continue,
        };
        for (suffix, part) in suffixes.iter().zip(parts) {
            types.insert(format!("{stem}{suffix}"), fields(&name, &part.join("\n")));
        }
    }
    types
}

/// If `type_name` is generated from a service or an action whose parts are among `types`, adds it and what it uses.
pub fn add_generated(types: &mut Types, type_name: &str) {
    let name = short_name(type_name);
    if types.contains_key(&name) {
        return;
    }
    let interface = interface_name(&name);
    let mut generated = Vec::new();
    if types.contains_key(&format!("{interface}_Request")) {
        generated.push(service_event(interface));
    }
    if types.contains_key(&format!("{interface}_Goal")) {
        generated.extend(action_types(interface));
    }
    generated.extend(STANDARD_TYPES.map(|(name, text)| (name.to_owned(), text.to_owned())));
    for (name, text) in generated {
        types
            .entry(name)
            .or_insert_with_key(|name| fields(name, &text));
    }
}

/// `demo/Scale` for `demo/Scale_Event`.
fn interface_name(type_name: &str) -> &str {
    RECORDED_SUFFIXES
        .iter()
        .find_map(|suffix| type_name.strip_suffix(suffix))
        .unwrap_or(type_name)
}

/// The name and the `.msg` text of a service's event.
fn service_event(service: &str) -> (String, String) {
    let text = format!(
        "service_msgs/ServiceEventInfo info\n{service}_Request[<=1] request\n{service}_Response[<=1] response"
    );
    (format!("{service}_Event"), text)
}

/// The names and the `.msg` texts of the types that carry an action's goal, result and feedback.
fn action_types(action: &str) -> [(String, String); 7] {
    let goal_id = "unique_identifier_msgs/UUID goal_id";
    [
        (
            format!("{action}_SendGoal_Request"),
            format!("{goal_id}\n{action}_Goal goal"),
        ),
        (
            format!("{action}_SendGoal_Response"),
            "bool accepted\nbuiltin_interfaces/Time stamp".to_owned(),
        ),
        service_event(&format!("{action}_SendGoal")),
        (format!("{action}_GetResult_Request"), goal_id.to_owned()),
        (
            format!("{action}_GetResult_Response"),
            format!("int8 status\n{action}_Result result"),
        ),
        service_event(&format!("{action}_GetResult")),
        (
            format!("{action}_FeedbackMessage"),
            format!("{goal_id}\n{action}_Feedback feedback"),
        ),
    ]
}
