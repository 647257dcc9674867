//! Guards calls into third-party parsers that panic on bad input.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::sync::Once;

/// Runs `work`, and returns `None` if it panics, without printing the panic.
///
/// Panics on other threads are still printed.
pub fn catch_quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                previous_hook(info);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(work).ok();
    IS_QUIET.set(false);
    result
}
