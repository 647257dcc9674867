//! NASA's zone files.

use super::parse_json;
use lodestone_flight::{Keep, Zone};
use lodestone_input::{InputError, Source};
use lodestone_model::check;
use lodestone_physics::Vec3;
use serde::Deserialize;

#[derive(Deserialize)]
struct ZoneFile {
    name: Option<String>,
    /// True for keep-in.
    safe: bool,
    /// Two opposite corners each, in any order.
    sequence: Vec<[f64; 6]>,
}

/// Each is named after the file's set, and numbered from 0.
pub fn read(source: &Source, text: &str) -> Result<Vec<(String, Zone)>, InputError> {
    let ZoneFile {
        name,
        safe,
        sequence,
    } = parse_json(source, text)?;
    let stem = source
        .path()
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    // It is to be part of a parameter's name.
    let name = name
        .filter(|name| !name.is_empty())
        .unwrap_or(stem.into())
        .replace(|letter: char| !letter.is_alphanumeric(), "_");
    let zone = |(index, corners): (usize, [f64; 6])| {
        let refuse = |cause: String| InputError::new(format!("{source}: sequence.{index}"), cause);
        let [from_m, to_m] = [0, 3].map(|first| {
            check::position("", Vec3::from_column_slice(&corners[first..first + 3]))
                .map_err(|fault| refuse(fault.cause))
        });
        Ok((
            format!("{name}_{index}"),
            Zone {
                keep: if safe { Keep::In } else { Keep::Out },
                from_m: from_m?,
                to_m: to_m?,
            },
        ))
    };
    sequence.into_iter().enumerate().map(zone).collect()
}
