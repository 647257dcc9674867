//! How far an expansion may go, and the words for one that goes further.

use std::time::Duration;

pub const MAX_EXPANDED_BYTES: usize = 8 << 20;
/// What an element and a call of a macro count for besides their text, since they cost far more time and memory.
const ELEMENT_BYTES: usize = 80;
pub const CALL_BYTES: usize = 600;
pub const MAX_VALUE_BYTES: usize = 4 << 10;
/// A recursive macro uses two levels a turn: its call and its `xacro:if`.
pub const MAX_EXPANSION_DEPTH: usize = 1000;
pub const MAX_TIME: Duration = Duration::from_secs(10);
/// Room for the deepest expansion allowed. Only the pages touched are ever allocated.
pub const STACK_BYTES: usize = 256 << 20;

/// Of rewritten XML, in which each of the user's elements has an end tag.
pub fn bytes_for_elements(xml: &str) -> usize {
    ELEMENT_BYTES * xml.matches("</").count()
}

pub fn too_large() -> String {
    let limit = MAX_EXPANDED_BYTES >> 20;
    format!(
        "expands past the limit of {limit} MiB, with {ELEMENT_BYTES} bytes for each element and {CALL_BYTES} for each call"
    )
}

pub fn too_slow() -> String {
    format!("takes longer to expand than the limit of {} s", MAX_TIME.as_secs())
}

pub fn too_deep() -> String {
    format!("nests past the limit of {MAX_EXPANSION_DEPTH} levels; does a macro call itself without end?")
}

pub fn too_long() -> String {
    format!("a value is longer than the limit of {} KiB", MAX_VALUE_BYTES >> 10)
}
