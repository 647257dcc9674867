//! The names by which messages and commands know our states and latches.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// Identifies a latch by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatchName {
    /// The name of the body that the latch is mounted on.
    pub body: String,
    /// The name of the latch on that body.
    pub latch: String,
}

/// Spells a variant as Astrobee's messages do: `StowingPanning` becomes `STOWING_PANNING`.
pub fn upper_snake_case(variant: impl Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}
