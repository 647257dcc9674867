//! A pool of threads that survives a fork of the process, and that Ctrl-C can stop.

use crate::error::simulation_error;
use crate::interrupt::{Interrupted, POLL_PERIOD, SignalPoller, interruptible};
use lodestone_physics::checkpoint::{CheckpointGuard, catch_abandoned};
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};

const MAX_THREADS: usize = 1024;

/// Threads that are started when they are first needed.
pub struct Workers {
    /// The number of threads. 0 is one for each core, and 1 is the caller's own.
    pub thread_count: usize,
    pool: Option<ThreadPool>,
    /// The id of the process that has the pool's threads.
    pool_process: u32,
}

impl Workers {
    /// Returns workers that have not started their threads yet.
    pub fn new(thread_count: usize) -> Self {
        Self {
            thread_count: thread_count.min(MAX_THREADS),
            pool: None,
            pool_process: 0,
        }
    }

    /// Calls `work` with the index of each item and the item, without the interpreter's lock. The
    /// results are in the items' order, whatever the threads. Ctrl-C gives the inner error.
    pub fn map<T: Send, U: Send>(
        &mut self,
        py: Python,
        items: &mut [T],
        work: impl Fn(usize, &mut T) -> U + Send + Sync,
    ) -> PyResult<Result<Vec<U>, Interrupted>> {
        if self.thread_count == 1 || items.len() == 1 {
            let numbered = items.iter_mut().enumerate();
            let results = numbered.map(|(index, item)| work(index, item));
            return Ok(py.detach(|| interruptible(|| results.collect())));
        }
        let pool = self.pool()?;
        Ok(py.detach(|| map_in_pool(pool, items, work)))
    }

    fn pool(&mut self) -> PyResult<&ThreadPool> {
        let process = std::process::id();
        if self.pool_process != process {
            // A forked child has the pool but none of its threads, which may have held its locks.
            std::mem::forget(self.pool.take());
            self.pool_process = process;
        }
        match &mut self.pool {
            Some(pool) => Ok(pool),
            empty => match ThreadPoolBuilder::new()
                .num_threads(self.thread_count)
                .build()
            {
                Ok(pool) => Ok(empty.insert(pool)),
                Err(cause) => Err(simulation_error(format!("cannot start threads: {cause}"))),
            },
        }
    }
}

/// Only the calling thread can run Python's signal handlers, so it does that while the pool works.
fn map_in_pool<T: Send, U: Send>(
    pool: &ThreadPool,
    items: &mut [T],
    work: impl Fn(usize, &mut T) -> U + Send + Sync,
) -> Result<Vec<U>, Interrupted> {
    let must_stop = Arc::new(AtomicBool::new(false));
    let mut poller = SignalPoller::default();
    let mut results = Vec::new();
    let finished = catch_abandoned(|| {
        pool.in_place_scope(|scope| {
            // Nothing is sent: the channel closes when the work ends, however it ends.
            let (sender, work_ended) = mpsc::channel::<()>();
            scope.spawn(|_| {
                let _sender = sender;
                let install_hook = || CheckpointGuard::until(must_stop.clone());
                results = items
                    .par_iter_mut()
                    .enumerate()
                    .map_init(install_hook, |_, (index, item)| work(index, item))
                    .collect();
            });
            while work_ended.recv_timeout(POLL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                must_stop.store(poller.poll().is_break(), Ordering::Relaxed);
            }
        })
    });
    poller.finish(finished.map(|()| results))
}
