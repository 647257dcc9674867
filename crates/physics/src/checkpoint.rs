//! Lets a program follow a tick that takes long, and abandon it.
//!
//! A loop that may run for long calls [`checkpoint`] now and then. That does nothing unless the thread has a watcher,
//! and a watcher sees no state, so it cannot change a result. It can only give the tick up: the stack then unwinds to
//! [`catch_abandoned`], and whatever the tick was changing must be thrown away.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// It is told how many seconds into the tick an integrator has come, where that is known. `Break` abandons the tick.
type Watcher = Box<dyn FnMut(Option<f64>) -> ControlFlow<()>>;

thread_local! {
    static WATCHER: Cell<Option<Watcher>> = const { Cell::new(None) };
}

/// A watcher gave up the work at a checkpoint.
#[derive(Debug, PartialEq)]
pub struct Abandoned;

/// While this lives, its watcher is called at each checkpoint of the thread.
#[must_use]
pub struct Watch {
    outer: Option<Watcher>,
}

impl Watch {
    pub fn new(watcher: impl FnMut(Option<f64>) -> ControlFlow<()> + 'static) -> Self {
        Self {
            outer: WATCHER.replace(Some(Box::new(watcher))),
        }
    }

    /// Abandons the work at the first checkpoint after `stop` is set.
    pub fn until(stop: Arc<AtomicBool>) -> Self {
        Self::new(move |_| {
            if stop.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHER.set(self.outer.take());
    }
}

/// Calls the thread's watcher, which may read a clock. So call it after a microsecond of work or more.
pub fn checkpoint() {
    call_watcher(None);
}

/// The same, from an integrator that has come `time_s` into the tick.
pub fn checkpoint_at(time_s: f64) {
    call_watcher(Some(time_s));
}

fn call_watcher(time_s: Option<f64>) {
    // It is taken out for the call, so that it may itself run a simulation.
    let Some(mut watcher) = WATCHER.take() else {
        return;
    };
    let flow = watcher(time_s);
    WATCHER.set(Some(watcher));
    if flow.is_break() {
        // Unlike a panic, this prints nothing.
        resume_unwind(Box::new(Abandoned));
    }
}

/// Runs `work`, which ends early if a watcher abandons it. A panic passes through.
pub fn catch_abandoned<T>(work: impl FnOnce() -> T) -> Result<T, Abandoned> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Ok(result),
        Err(payload) if payload.is::<Abandoned>() => Err(Abandoned),
        Err(panic) => resume_unwind(panic),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_abandoned_where_its_watcher_says_and_only_while_it_is_watched() {
        let done = Cell::new(0);
        let work = || {
            for step in 0..10 {
                checkpoint_at(step.into());
                done.set(step + 1);
            }
        };
        let watch = Watch::new(|time_s| {
            if time_s == Some(3.0) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert_eq!((catch_abandoned(work), done.get()), (Err(Abandoned), 3));
        drop(watch);
        assert_eq!((catch_abandoned(work), done.get()), (Ok(()), 10));
    }
}
