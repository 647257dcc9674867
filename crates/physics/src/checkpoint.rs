//! Lets a program follow the progress of a tick that takes long, and abandon it.
//!
//! A loop that may run for long calls [`checkpoint`] now and then. That does nothing unless the
//! thread has a hook, and a hook sees no state, so it cannot change a result. It can only abandon
//! the tick: the stack then unwinds to [`catch_abandoned`], and whatever the tick was changing must
//! be thrown away.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A callback for checkpoints. It gets how many seconds into the tick an integrator has come, where
/// that is known, and returns `Break` to abandon the tick.
type CheckpointHook = Box<dyn FnMut(Option<f64>) -> ControlFlow<()>>;

thread_local! {
    static HOOK: Cell<Option<CheckpointHook>> = const { Cell::new(None) };
}

/// The error of work that a hook abandoned at a checkpoint.
#[derive(Debug, PartialEq)]
pub struct Abandoned;

/// Keeps a hook installed for the checkpoints of this thread. Dropping it restores the hook that
/// was there before.
#[must_use]
pub struct CheckpointGuard {
    previous_hook: Option<CheckpointHook>,
}

impl CheckpointGuard {
    /// Installs `hook`. At each checkpoint it gets how many seconds into the tick an integrator has
    /// come, where that is known, and returns `Break` to abandon the work.
    pub fn new(hook: impl FnMut(Option<f64>) -> ControlFlow<()> + 'static) -> Self {
        Self {
            previous_hook: HOOK.replace(Some(Box::new(hook))),
        }
    }

    /// Installs a hook that abandons the work at the first checkpoint after `stop` is set.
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

impl Drop for CheckpointGuard {
    fn drop(&mut self) {
        HOOK.set(self.previous_hook.take());
    }
}

/// Calls the thread's hook, if it has one. The hook may read a clock, so call this only after a
/// microsecond of work or more.
pub fn checkpoint() {
    call_hook(None);
}

/// Calls the thread's hook, if it has one, from an integrator that has come `time_s` into the tick.
pub fn checkpoint_at(time_s: f64) {
    call_hook(Some(time_s));
}

fn call_hook(time_s: Option<f64>) {
    // The hook is taken out for the call, so that it may itself run a simulation.
    let Some(mut hook) = HOOK.take() else {
        return;
    };
    let flow = hook(time_s);
    HOOK.set(Some(hook));
    if flow.is_break() {
        // Unlike a panic, this prints nothing.
        resume_unwind(Box::new(Abandoned));
    }
}

/// Runs `work`, which ends early if a hook abandons it. A panic passes through.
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
    fn work_is_abandoned_where_the_hook_says_and_only_while_it_is_installed() {
        let done = Cell::new(0);
        let work = || {
            for step in 0..10 {
                checkpoint_at(step.into());
                done.set(step + 1);
            }
        };
        let guard = CheckpointGuard::new(|time_s| {
            if time_s == Some(3.0) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert_eq!((catch_abandoned(work), done.get()), (Err(Abandoned), 3));
        drop(guard);
        assert_eq!((catch_abandoned(work), done.get()), (Ok(()), 10));
    }
}
