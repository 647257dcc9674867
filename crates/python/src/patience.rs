//! Long work without the interpreter's lock, which Ctrl-C can still stop.

use crate::log;
use lodestone_physics::checkpoint::{Abandoned, Watch, catch_abandoned};
use pyo3::prelude::*;
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// How often Python is asked to handle its signals.
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// After Ctrl-C, the work under way has this long to finish before it is abandoned.
const GRACE: Duration = Duration::from_millis(200);

thread_local! {
    static LOOKS: Cell<u64> = const { Cell::new(0) };
}

/// How often this thread has looked for signals in the middle of its work. Work during which this rises was slow.
pub fn looks() -> u64 {
    LOOKS.get()
}

/// Runs Python's signal handlers now and then, and keeps what one of them raises.
#[derive(Default)]
pub struct Signals {
    last_look: Option<Instant>,
    raised: Option<(PyErr, Instant)>,
}

impl Signals {
    /// `Break` means that a handler has raised an exception, and that the work has had its time to finish.
    pub fn look(&mut self) -> ControlFlow<()> {
        let now = Instant::now();
        if let Some((_, since)) = &self.raised {
            return if now - *since > GRACE {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            };
        }
        if now - *self.last_look.get_or_insert(now) > BETWEEN_LOOKS {
            self.last_look = Some(now);
            LOOKS.set(LOOKS.get() + 1);
            self.raised = Python::attach(|py| py.check_signals())
                .err()
                .map(|error| (error, now));
        }
        ControlFlow::Continue(())
    }

    /// Joins what was raised, if anything, to the result of the work that was watched.
    pub fn conclude<T>(self, result: Result<T, Abandoned>) -> Result<T, Interruption> {
        match self.raised {
            Some((error, _)) => Err(Interruption {
                error,
                left_unfinished: result.is_err(),
            }),
            None => Ok(result.expect("work is abandoned only after an exception")),
        }
    }
}

/// An exception from a signal handler: as a rule, the `KeyboardInterrupt` of Ctrl-C.
pub struct Interruption {
    pub error: PyErr,
    /// The work was abandoned in the middle of a tick, so what it was changing must be thrown away.
    pub left_unfinished: bool,
}

impl From<Interruption> for PyErr {
    fn from(interruption: Interruption) -> Self {
        interruption.error
    }
}

/// Runs `work` on this thread, and looks for signals at its checkpoints.
pub fn interruptible<T>(work: impl FnOnce() -> T) -> Result<T, Interruption> {
    let signals = Rc::new(RefCell::new(Signals::default()));
    let watched = signals.clone();
    let watch = Watch::new(move |_| watched.borrow_mut().look());
    let result = catch_abandoned(work);
    drop(watch);
    signals.take().conclude(result)
}

/// Calls `piece` until it returns false.
pub fn repeat(py: Python, mut piece: impl FnMut() -> PyResult<bool> + Send) -> PyResult<()> {
    let mut work_a_while = || -> PyResult<bool> {
        let since = Instant::now();
        while piece()? {
            if since.elapsed() > BETWEEN_LOOKS {
                return Ok(true);
            }
        }
        Ok(false)
    };
    loop {
        let has_more = py.detach(|| interruptible(&mut work_a_while));
        log::flush(py)?;
        if !has_more?? {
            return Ok(());
        }
        py.check_signals()?;
    }
}
