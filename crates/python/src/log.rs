//! Passes warnings to Python's logger `lodestone`. They are queued, since they may come while the
//! interpreter's lock is not held.

use pyo3::prelude::*;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

const MAX_QUEUED: usize = 100;

static QUEUE: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn lock_queue() -> MutexGuard<'static, Vec<String>> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

struct QueueWriter;

impl Write for QueueWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut queue = lock_queue();
        if queue.len() < MAX_QUEUED {
            queue.push(String::from_utf8_lossy(line).trim().into());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Starts to queue the engine's warnings.
pub fn start() {
    // It fails only if the module was loaded before, and then there is a subscriber already.
    let _ = tracing_subscriber::fmt()
        .without_time()
        .with_level(false)
        .with_target(false)
        .with_max_level(tracing::Level::WARN)
        .with_writer(|| QueueWriter)
        .try_init();
}

/// Gives the queued warnings to Python's logger.
pub fn flush(py: Python) -> PyResult<()> {
    let lines = std::mem::take(&mut *lock_queue());
    for line in lines {
        let logging = py.import("logging")?;
        let logger = logging.call_method1("getLogger", ("lodestone",))?;
        logger.call_method1("warning", (line,))?;
    }
    Ok(())
}
