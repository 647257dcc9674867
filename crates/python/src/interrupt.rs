//! Runs long work without the interpreter's lock, in such a way that Ctrl-C can still stop it.

use crate::log;
use lodestone_physics::checkpoint::{Abandoned, CheckpointGuard, catch_abandoned};
use pyo3::prelude::*;
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How often Python is asked to handle its signals.
pub const POLL_PERIOD: Duration = Duration::from_millis(20);
/// After Ctrl-C, the work under way has this long to finish before it is abandoned.
const GRACE_PERIOD: Duration = Duration::from_millis(200);

thread_local! {
    static POLL_COUNT: Cell<u64> = const { Cell::new(0) };
}

/// Returns how often this thread has polled for signals in the middle of its work. Work during
/// which this count rises was slow.
pub fn poll_count() -> u64 {
    POLL_COUNT.get()
}

/// Runs Python's signal handlers now and then, and keeps what one of them raises.
#[derive(Default)]
pub struct SignalPoller {
    /// The time of the last poll. There are no more polls once a handler has raised an exception.
    last_poll: Option<Instant>,
    raised: Option<PyErr>,
}

impl SignalPoller {
    /// Runs the handlers if that is due. Returns `Break` once one has raised an exception and the
    /// work has had its grace period.
    pub fn poll(&mut self) -> ControlFlow<()> {
        let now = Instant::now();
        let elapsed = now - *self.last_poll.get_or_insert(now);
        if self.raised.is_some() {
            if elapsed > GRACE_PERIOD {
                return ControlFlow::Break(());
            }
        } else if elapsed > POLL_PERIOD {
            self.last_poll = Some(now);
            POLL_COUNT.set(POLL_COUNT.get() + 1);
            self.raised = Python::attach(|py| py.check_signals()).err();
        }
        ControlFlow::Continue(())
    }

    /// Returns the result of the work, unless a handler raised an exception meanwhile.
    pub fn finish<T>(self, result: Result<T, Abandoned>) -> Result<T, Interrupted> {
        match self.raised {
            Some(error) => Err(Interrupted {
                error,
                left_unfinished: result.is_err(),
            }),
            None => Ok(result.expect("work is abandoned only after an exception")),
        }
    }
}

/// An exception from a signal handler: as a rule, the `KeyboardInterrupt` of Ctrl-C.
pub struct Interrupted {
    /// The exception that the handler raised.
    pub error: PyErr,
    /// Whether the work was abandoned in the middle of a tick. What it was changing must then be
    /// thrown away.
    pub left_unfinished: bool,
}

impl From<Interrupted> for PyErr {
    fn from(interruption: Interrupted) -> Self {
        interruption.error
    }
}

/// Runs `work` on this thread, and polls for signals at its checkpoints.
pub fn interruptible<T>(work: impl FnOnce() -> T) -> Result<T, Interrupted> {
    let poller = Rc::new(RefCell::new(SignalPoller::default()));
    let hook_poller = poller.clone();
    let guard = CheckpointGuard::new(move |_| hook_poller.borrow_mut().poll());
    let result = catch_abandoned(work);
    drop(guard);
    poller.take().finish(result)
}

/// Calls `step` without the interpreter's lock until it returns false. Between calls it passes
/// warnings on and handles signals, once in each poll period.
pub fn repeat(py: Python, mut step: impl FnMut() -> PyResult<bool> + Send) -> PyResult<()> {
    let mut work_for_a_period = || -> PyResult<bool> {
        let start = Instant::now();
        while step()? {
            if start.elapsed() > POLL_PERIOD {
                return Ok(true);
            }
        }
        Ok(false)
    };
    loop {
        let has_more = py.detach(|| interruptible(&mut work_for_a_period));
        log::flush(py)?;
        if !has_more?? {
            return Ok(());
        }
        py.check_signals()?;
    }
}
