//! Finds values in a scenario that are read as radians and look like degrees.

use lodestone_input::{Fault, Layer, degrees_warning, looks_like_degrees};
use serde_json::Value;

/// The keys of an expectation that are in the unit of its measure.
const BOUNDS: [&str; 3] = ["equals", "at_least", "at_most"];

/// One warning for each, with its file and line.
pub fn angles_in_degrees(layer: &Layer) -> Vec<String> {
    let mut faults = Vec::new();
    search(layer.tree(), &mut Vec::new(), &mut faults);
    faults
        .iter()
        .map(|fault| layer.blame(fault).to_string())
        .collect()
}

/// `keys` lead to `value`.
fn search(value: &Value, keys: &mut Vec<String>, faults: &mut Vec<Fault>) {
    match value {
        Value::Object(entries) => {
            let bounds_an_angle = value["measure"].as_str().is_some_and(names_an_angle);
            for (key, entry) in entries {
                // Yaw counts whole turns, so a bound on it may well be a large fraction.
                let is_whole_bound =
                    bounds_an_angle && BOUNDS.contains(&key.as_str()) && entry.is_i64();
                let is_angle = names_an_angle(key) || is_whole_bound;
                keys.push(key.clone());
                if let Some(angle) = entry
                    .as_f64()
                    .filter(|angle| is_angle && looks_like_degrees(*angle))
                {
                    faults.push(Fault {
                        keys: keys.clone(),
                        ..Fault::new("", degrees_warning("this", angle))
                    });
                }
                search(entry, keys, faults);
                keys.pop();
            }
        }
        Value::Array(items) => {
            for (index, item) in items
                .iter()
                .enumerate()
                .filter(|(_, item)| item.is_object())
            {
                keys.push(index.to_string());
                search(item, keys, faults);
                keys.pop();
            }
        }
        _ => {}
    }
}

/// A stiffness, in N/rad or N·m/rad, has the same ending.
fn names_an_angle(name: &str) -> bool {
    name.ends_with("_rad") && !name.ends_with("_n_rad") && !name.ends_with("_n_m_rad")
}
