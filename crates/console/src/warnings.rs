//! The warnings that this process has logged, kept until a run's results take them.
//!
//! A node warns of things that no tick knows, such as a message that it refused.

use std::sync::{Mutex, PoisonError};

/// The most warnings that are kept, since a stream of bad input must not fill the memory or the
/// summary.
const MAX_KEPT: usize = 1000;
const OVERFLOW: &str = "there were more warnings than can be kept; the rest are only in the log";

static KEPT: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Keeps a warning without logging it. One that is kept already is not kept again.
pub fn keep_warning(warning: &str) {
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let warning = if kept.len() < MAX_KEPT {
        warning
    } else {
        OVERFLOW
    };
    if !kept.iter().any(|known| known == warning) {
        kept.push(warning.into());
    }
}

/// Returns the warnings kept since the last call, oldest first.
pub fn take_warnings() -> Vec<String> {
    std::mem::take(&mut KEPT.lock().unwrap_or_else(PoisonError::into_inner))
}
