//! For crates that panic on bad input.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::sync::Once;

/// `None` if it panicked, of which nothing is printed. Other threads' panics still are.
pub fn catch_quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |about| {
            if !IS_QUIET.get() {
                usual(about);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(work).ok();
    IS_QUIET.set(false);
    result
}
