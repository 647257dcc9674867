//! Long work without the interpreter's lock, which Ctrl-C can still stop.

use crate::log;
use pyo3::prelude::*;
use std::time::{Duration, Instant};

const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// Calls `piece` until it returns false.
pub fn repeat(py: Python, mut piece: impl FnMut() -> PyResult<bool> + Send) -> PyResult<()> {
    loop {
        let has_more = py.detach(|| {
            let since = Instant::now();
            while piece()? {
                if since.elapsed() > BETWEEN_LOOKS {
                    return Ok(true);
                }
            }
            Ok::<_, PyErr>(false)
        });
        log::flush(py)?;
        if !has_more? {
            return Ok(());
        }
        py.check_signals()?;
    }
}
