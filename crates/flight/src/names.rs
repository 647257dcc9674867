//! The names by which Astrobee's messages know our states.

use std::fmt::Debug;

/// `StowingPanning` becomes `STOWING_PANNING`.
pub fn capitals(variant: impl Debug) -> String {
    let name = format!("{variant:?}");
    let letters = name.char_indices().flat_map(|(at, own)| {
        (at > 0 && own.is_uppercase())
            .then_some('_')
            .into_iter()
            .chain([own])
    });
    letters.collect::<String>().to_uppercase()
}
