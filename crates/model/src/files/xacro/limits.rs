//! How far an expansion may go, and the words for one that goes further.

use std::time::Duration;

pub const MAX_EXPANDED_BYTES: usize = 8 << 20;
pub const MAX_VALUE_BYTES: usize = 4 << 10;
/// A recursive macro uses two levels a turn: its call and its `xacro:if`.
pub const MAX_EXPANSION_DEPTH: usize = 1000;
pub const MAX_TIME: Duration = Duration::from_secs(10);
/// Room for the deepest expansion allowed. Only the pages touched are ever allocated.
pub const STACK_BYTES: usize = 256 << 20;

pub fn too_large() -> String {
    format!("expands past the limit of {} MiB", MAX_EXPANDED_BYTES >> 20)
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
