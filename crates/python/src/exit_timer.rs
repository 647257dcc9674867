//! Ends the process if something that holds the interpreter's lock never returns.

use pyo3::prelude::*;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// A timer that prints `message` after `seconds` and ends the process with `status`, unless it has
/// been cancelled.
///
/// A Python thread could not do that, since it would need the interpreter's lock.
#[pyclass(frozen, module = "lodestone._core")]
pub struct ExitTimer(mpsc::Sender<()>);

#[pymethods]
impl ExitTimer {
    #[new]
    #[allow(unsafe_code)]
    fn new(seconds: u64, status: u8, message: String) -> PyResult<Self> {
        let (cancel, cancelled) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let timeout = Duration::from_secs(seconds);
            if cancelled.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                eprintln!("{message}");
                // SAFETY: unlike `exit`, it runs none of the process's code, which might wait for
                // what hangs.
                unsafe { nix::libc::_exit(status.into()) }
            }
        })?;
        Ok(Self(cancel))
    }

    fn cancel(&self) {
        // It fails only if it was cancelled before.
        let _ = self.0.send(());
    }
}
