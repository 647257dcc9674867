//! The message types that ROS generates from a service or an action.
//!
//! For a topic of such a type, rosbag2 stores the `.srv` or `.action` text as the schema. That text
//! does not describe the messages: a service's event, for one, wraps the request and the response
//! in lists, after a header.

use crate::definition::{FieldDefinition, fields, sections, short_name};
use std::collections::BTreeMap;

/// The fields of each type, by `package/Type`.
pub type Types = BTreeMap<String, Vec<FieldDefinition>>;

/// What the names of recorded types add to that of their service or action. The first that fits
/// applies.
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

/// Returns the types that a `ros2msg` schema defines. The schema begins with the text of a message,
/// a service or an action.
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

/// Adds `type_name` and the types that it uses, if it is generated from a service or an action
/// whose parts are among `types`.
pub fn add_generated(types: &mut Types, type_name: &str) {
    let name = short_name(type_name);
    if types.contains_key(&name) {
        return;
    }
    let interface = interface_name(&name);
    if types.contains_key(&format!("{interface}_Request")) {
        define_service_event(types, interface);
    }
    if types.contains_key(&format!("{interface}_Goal")) {
        define_action_types(types, interface);
    }
    for (name, text) in STANDARD_TYPES {
        define(types, name.into(), text);
    }
}

/// Adds a type from its `.msg` text, unless the schema has defined it.
fn define(types: &mut Types, name: String, text: &str) {
    types
        .entry(name)
        .or_insert_with_key(|name| fields(name, text));
}

/// Returns the service or action behind a recorded type: `demo/Scale` for `demo/Scale_Event`.
fn interface_name(type_name: &str) -> &str {
    RECORDED_SUFFIXES
        .iter()
        .find_map(|suffix| type_name.strip_suffix(suffix))
        .unwrap_or(type_name)
}

/// Adds the type of a service's events.
fn define_service_event(types: &mut Types, service: &str) {
    let text = format!(
        "service_msgs/ServiceEventInfo info\n{service}_Request[<=1] request\n{service}_Response[<=1] response"
    );
    define(types, format!("{service}_Event"), &text);
}

/// Adds the types that carry an action's goal, result and feedback.
fn define_action_types(types: &mut Types, action: &str) {
    let goal_id = "unique_identifier_msgs/UUID goal_id";
    let goal = format!("{goal_id}\n{action}_Goal goal");
    let acceptance = "bool accepted\nbuiltin_interfaces/Time stamp";
    let result = format!("int8 status\n{action}_Result result");
    let feedback = format!("{goal_id}\n{action}_Feedback feedback");
    define(types, format!("{action}_SendGoal_Request"), &goal);
    define(types, format!("{action}_SendGoal_Response"), acceptance);
    define_service_event(types, &format!("{action}_SendGoal"));
    define(types, format!("{action}_GetResult_Request"), goal_id);
    define(types, format!("{action}_GetResult_Response"), &result);
    define_service_event(types, &format!("{action}_GetResult"));
    define(types, format!("{action}_FeedbackMessage"), &feedback);
}
