//! Threads that survive a fork of the process.

use crate::error::SimulationError;
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MAX_THREADS: usize = 1024;

pub struct Workers {
    /// None is one for each core, and one is the caller's.
    pub count: usize,
    /// With the process that has its threads.
    pool: Option<(u32, ThreadPool)>,
}

impl Workers {
    pub fn new(count: usize) -> Self {
        Self { count: count.min(MAX_THREADS), pool: None }
    }

    /// In order, whatever the threads, and without the interpreter's lock.
    pub fn map<T: Send, U: Send>(
        &mut self,
        py: Python,
        items: &mut [T],
        work: impl Fn((usize, &mut T)) -> U + Send + Sync,
    ) -> PyResult<Vec<U>> {
        if self.count == 1 || items.len() == 1 {
            return Ok(py.detach(|| items.iter_mut().enumerate().map(work).collect()));
        }
        let process = std::process::id();
        // A forked child has the pool but none of its threads, which may have held its locks.
        std::mem::forget(self.pool.take_if(|own| own.0 != process));
        let (_, pool) = match &mut self.pool {
            Some(own) => own,
            empty => {
                let pool = ThreadPoolBuilder::new().num_threads(self.count).build();
                let pool = pool.map_err(|cause| SimulationError::new_err(format!("cannot start threads: {cause}")))?;
                empty.insert((process, pool))
            }
        };
        Ok(py.detach(|| pool.install(|| items.par_iter_mut().enumerate().map(work).collect())))
    }
}
