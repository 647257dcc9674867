//! Reads NASA's files of keep-in and keep-out zones.

use super::parse_json;
use lodestone_flight::{Keep, Zone};
use lodestone_input::{InputError, InputFile};
use lodestone_model::check;
use lodestone_physics::Vec3;
use serde::Deserialize;

/// The keys of a zone file that are read. Others are ignored.
#[derive(Deserialize)]
struct ZoneFile {
    name: Option<String>,
    /// Whether the zones are keep-in zones.
    safe: bool,
    /// Two opposite corners of each box, in any order.
    sequence: Vec<[f64; 6]>,
}

/// Reads the zones in the `text` of `file`. Each is named after the file's set, and numbered from
/// 0.
pub fn read(file: &InputFile, text: &str) -> Result<Vec<(String, Zone)>, InputError> {
    let set: ZoneFile = parse_json(file, text)?;
    let stem = file.path().file_stem().unwrap_or_default();
    let name = set.name.filter(|name| !name.is_empty());
    let name = name.unwrap_or(stem.to_string_lossy().into());
    // The name becomes part of a ROS parameter's name.
    let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let mut zones = Vec::new();
    for (index, corners) in set.sequence.iter().enumerate() {
        let corner = |coordinates| {
            check::position("", Vec3::from_column_slice(coordinates))
                .map_err(|cause| InputError::new(format!("{file}: sequence.{index}"), cause))
        };
        let zone = Zone {
            keep: if set.safe { Keep::In } else { Keep::Out },
            from_m: corner(&corners[..3])?,
            to_m: corner(&corners[3..])?,
            name: None,
            index: None,
        };
        zones.push((format!("{name}_{index}"), zone));
    }
    Ok(zones)
}
