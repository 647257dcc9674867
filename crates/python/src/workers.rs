//! Threads that survive a fork of the process.

use crate::error::SimulationError;
use crate::patience::{BETWEEN_LOOKS, Interruption, Signals, interruptible};
use lodestone_physics::checkpoint::{Watch, catch_abandoned};
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};

const MAX_THREADS: usize = 1024;

pub struct Workers {
    /// None is one for each core, and one is the caller's.
    pub count: usize,
    /// With the process that has its threads.
    pool: Option<(u32, ThreadPool)>,
}

impl Workers {
    pub fn new(count: usize) -> Self {
        Self {
            count: count.min(MAX_THREADS),
            pool: None,
        }
    }

    /// In order, whatever the threads, and without the interpreter's lock. Ctrl-C gives the inner error.
    pub fn map<T: Send, U: Send>(
        &mut self,
        py: Python,
        items: &mut [T],
        work: impl Fn((usize, &mut T)) -> U + Send + Sync,
    ) -> PyResult<Result<Vec<U>, Interruption>> {
        if self.count == 1 || items.len() == 1 {
            return Ok(
                py.detach(|| interruptible(|| items.iter_mut().enumerate().map(work).collect()))
            );
        }
        let pool = self.pool()?;
        Ok(py.detach(|| map_in_pool(pool, items, work)))
    }

    fn pool(&mut self) -> PyResult<&ThreadPool> {
        let process = std::process::id();
        // A forked child has the pool but none of its threads, which may have held its locks.
        std::mem::forget(self.pool.take_if(|own| own.0 != process));
        let (_, pool) = match &mut self.pool {
            Some(own) => own,
            empty => {
                let pool = ThreadPoolBuilder::new().num_threads(self.count).build();
                let pool = pool.map_err(|cause| {
                    SimulationError::new_err(format!("cannot start threads: {cause}"))
                })?;
                empty.insert((process, pool))
            }
        };
        Ok(pool)
    }
}

/// Only the calling thread can run Python's signal handlers, so it does that while the pool works.
fn map_in_pool<T: Send, U: Send>(
    pool: &ThreadPool,
    items: &mut [T],
    work: impl Fn((usize, &mut T)) -> U + Send + Sync,
) -> Result<Vec<U>, Interruption> {
    let must_stop = Arc::new(AtomicBool::new(false));
    let mut signals = Signals::default();
    let mut results = Vec::new();
    let finished = catch_abandoned(|| {
        pool.in_place_scope(|scope| {
            // Nothing is sent: the channel closes when the work ends, however it ends.
            let (working, has_ended) = mpsc::channel::<()>();
            scope.spawn(|_| {
                let _working = working;
                let watch = || Watch::until(must_stop.clone());
                results = items
                    .par_iter_mut()
                    .enumerate()
                    .map_init(watch, |_, item| work(item))
                    .collect();
            });
            while has_ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                must_stop.store(signals.look().is_break(), Ordering::Relaxed);
            }
        })
    });
    signals.conclude(finished.map(|()| results))
}
