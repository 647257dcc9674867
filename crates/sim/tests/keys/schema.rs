//! The keys that the scenario's JSON Schema offers, each named by its JSON pointer in that file.

use serde_json::Value;
use std::collections::BTreeSet;

pub struct Schema(Value);

impl Schema {
    pub fn read() -> Self {
        Self(serde_json::from_str(include_str!("../../../../schema/scenario.schema.json")).unwrap())
    }

    pub fn all_keys(&self) -> BTreeSet<String> {
        let mut keys = BTreeSet::new();
        collect_keys(&self.0, "", &mut keys);
        keys
    }

    /// The keys that a dotted path passes through. Names and list indices are none.
    pub fn keys_along(&self, path: &str) -> Vec<String> {
        let mut keys = Vec::new();
        let mut pointer = String::new();
        for part in path.split('.') {
            let map = self.map_at(&pointer);
            let key = format!("{map}/properties/{part}");
            if self.0.pointer(&key).is_some() {
                keys.push(key.clone());
                pointer = key;
            } else if self.0.pointer(&format!("{map}/items")).is_some() {
                pointer = format!("{map}/items");
            } else {
                pointer = format!("{map}/additionalProperties");
            }
        }
        keys
    }

    /// Follows references. Where a value may be a formula or a map, the map is the last of the choices.
    fn map_at(&self, pointer: &str) -> String {
        let node = self.0.pointer(pointer).unwrap_or(&Value::Null);
        if let Some(reference) = node["$ref"].as_str() {
            self.map_at(reference.trim_start_matches('#'))
        } else if let Some(choices) = node["anyOf"].as_array() {
            self.map_at(&format!("{pointer}/anyOf/{}", choices.len() - 1))
        } else {
            pointer.into()
        }
    }
}

fn collect_keys(node: &Value, pointer: &str, keys: &mut BTreeSet<String>) {
    let children: Vec<(String, &Value)> = match node {
        Value::Object(entries) => entries
            .iter()
            .map(|(name, child)| (name.clone(), child))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, child)| (index.to_string(), child))
            .collect(),
        _ => Vec::new(),
    };
    for (name, child) in children {
        let child_pointer = format!("{pointer}/{name}");
        if pointer.ends_with("/properties") {
            keys.insert(child_pointer.clone());
        }
        collect_keys(child, &child_pointer, keys);
    }
}
