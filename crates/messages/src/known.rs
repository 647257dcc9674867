//! Finds the definition of a type that a bag names and does not define.

use crate::definition::{fields, rust_primitive, sections, short_name};
use std::collections::BTreeSet;
use std::{env, fs};

/// The standard types that Lodestone publishes.
const STANDARD: &str = include_str!("../standard.msgs");

/// Returns the part of a `ros2msg` schema that defines a type which the first one uses.
pub(crate) fn section(name: &str, text: &str) -> String {
    format!("\n{}\nMSG: {name}\n{text}", "=".repeat(80))
}

/// Returns the `ros2msg` schema of a type, from the ROS that is sourced or else from the standard
/// types that are built in.
pub fn known_schema(type_name: &str) -> Option<String> {
    let root = short_name(type_name);
    let mut schema = String::new();
    let mut seen = BTreeSet::from([root.clone()]);
    let mut waiting = vec![root.clone()];
    while let Some(name) = waiting.pop() {
        let text = installed_text(&name).or_else(|| built_in_text(&name))?;
        for field in fields(&name, &text) {
            if field.type_name.contains('/') && seen.insert(field.type_name.clone()) {
                waiting.push(field.type_name);
            }
        }
        schema += &if name == root {
            text
        } else {
            section(&name, &text)
        };
    }
    Some(schema)
}

fn installed_text(name: &str) -> Option<String> {
    let (package, message) = name.split_once('/')?;
    // The name comes from a bag, and must not lead out of the package's folder.
    let is_word = |word: &str| {
        word.chars()
            .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    if !is_word(package) || !is_word(message) {
        return None;
    }
    let file = format!("share/{package}/msg/{message}.msg");
    env::split_paths(&env::var_os("AMENT_PREFIX_PATH")?)
        .find_map(|prefix| fs::read_to_string(prefix.join(&file)).ok())
}

fn built_in_text(name: &str) -> Option<String> {
    // Each primitive has a message in `std_msgs` that holds only it.
    let primitive = name.strip_prefix("std_msgs/").map(str::to_lowercase);
    match primitive.filter(|primitive| rust_primitive(primitive).is_some()) {
        Some(primitive) => Some(format!("{primitive} data\n")),
        None => sections("", STANDARD).remove(name),
    }
}
