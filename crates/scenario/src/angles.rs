//! Finds values in a scenario that are read as radians but look like degrees.

use lodestone_input::{KeyError, Layer, degrees_warning, looks_like_degrees};
use serde_json::Value;

/// The keys of an expectation whose values are in the unit of its measure.
const BOUND_KEYS: [&str; 3] = ["equals", "at_least", "at_most"];

/// Returns a warning, with its file and line, for each angle in `layer` that looks like degrees.
pub fn angles_in_degrees(layer: &Layer) -> Vec<String> {
    let mut suspects = Vec::new();
    search(layer.tree(), &mut Vec::new(), &mut suspects);
    let locate = |suspect| layer.locate(suspect).to_string();
    suspects.iter().map(locate).collect()
}

/// Searches `value`, which `keys` lead to, and everything below it.
fn search(value: &Value, keys: &mut Vec<String>, suspects: &mut Vec<KeyError>) {
    if let Value::Array(items) = value {
        for (index, item) in items.iter().enumerate() {
            if item.is_object() {
                keys.push(index.to_string());
                search(item, keys, suspects);
                keys.pop();
            }
        }
    } else if let Value::Object(entries) = value {
        let measures_angle = value["measure"].as_str().is_some_and(names_an_angle);
        for (key, entry) in entries {
            // Yaw counts whole turns, so a bound on it may well be a large fraction.
            let is_whole_bound =
                measures_angle && BOUND_KEYS.contains(&key.as_str()) && entry.is_i64();
            keys.push(key.clone());
            if (names_an_angle(key) || is_whole_bound)
                && let Some(angle) = entry.as_f64()
                && looks_like_degrees(angle)
            {
                suspects.push(KeyError::at_keys(&*keys, degrees_warning("this", angle)));
            }
            search(entry, keys, suspects);
            keys.pop();
        }
    }
}

/// A stiffness, in N/rad or N·m/rad, also ends in `_rad`, but is no angle.
fn names_an_angle(name: &str) -> bool {
    name.ends_with("_rad") && !name.ends_with("_n_rad") && !name.ends_with("_n_m_rad")
}
