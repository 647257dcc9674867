//! Rewords serde's messages for users, without Rust's names for types.

use crate::{InputErrorKind, KeyError, UnknownName};
use serde_path_to_error::Segment;

/// Converts a failure to deserialize into an error at the keys of the offending value.
pub fn to_key_error(error: &serde_path_to_error::Error<serde_json::Error>) -> KeyError {
    let keys = error.path().iter().map(|segment| match segment {
        Segment::Seq { index } => index.to_string(),
        other => other.to_string(),
    });
    let message = error.inner().to_string();
    if message.starts_with("unknown field") {
        KeyError {
            kind: InputErrorKind::UnknownKey,
            ..KeyError::at_keys(keys, unknown_name("key", &message))
        }
    } else if message.starts_with("unknown variant") {
        KeyError::at_keys(keys, unknown_name("value", &message))
    } else {
        KeyError::at_keys(keys, describe_mismatch(&message))
    }
}

/// Serde puts the unknown name in backquotes, and then each name that it expected.
fn unknown_name(what: &str, message: &str) -> UnknownName {
    let mut quoted = message.split('`').skip(1).step_by(2);
    UnknownName::new(what, quoted.next().unwrap_or_default(), quoted)
}

fn describe_mismatch(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.replace("field", "key");
    };
    let expected = match expected {
        "f64" => "a number",
        "u8" | "u32" | "u64" => "a whole number, 0 or more",
        "a boolean" => "true or false",
        "a sequence" => "a list, such as [1.0]",
        "fewer elements in array" => "fewer items",
        _ if expected.starts_with("struct") => "keys and values",
        _ if expected.contains("matrix") => "a list of 3 numbers",
        _ => expected,
    };
    let found = found
        .trim_start_matches("invalid type: ")
        .trim_start_matches("invalid value: ")
        .replace("invalid length", "a list of length")
        .replace("sequence", "a list");
    format!("expected {expected}, got {found:.120}")
}
