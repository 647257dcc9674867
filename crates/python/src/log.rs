//! Warnings go to Python's logger `lodestone`. They wait here, since they may come while the interpreter's lock is not held.

use pyo3::prelude::*;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

const MAX_WAITING: usize = 100;

static WAITING: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Queue;

fn waiting() -> MutexGuard<'static, Vec<String>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut all = waiting();
        if all.len() < MAX_WAITING {
            all.push(String::from_utf8_lossy(line).trim().into());
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start() {
    let bare = tracing_subscriber::fmt()
        .without_time()
        .with_level(false)
        .with_target(false);
    // It fails only if the module was loaded before, and then there is one already.
    let _ = bare
        .with_max_level(tracing::Level::WARN)
        .with_writer(|| Queue)
        .try_init();
}

pub fn flush(py: Python) -> PyResult<()> {
    let lines = std::mem::take(&mut *waiting());
    lines.into_iter().try_for_each(|line| {
        py.import("logging")?
            .call_method1("getLogger", ("lodestone",))?
            .call_method1("warning", (line,))
            .map(drop)
    })
}
