//! Runs the cases of a study, and notes each in its journal.

use super::{Journal, Study};
use lodestone_model::InputError;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, Ordering};

impl Study {
    /// On the threads of [`crate::on_threads`]. A case that `stop` cuts short is not recorded.
    pub fn run(
        &self,
        cases: &[usize],
        journal: &Journal,
        stop: &AtomicBool,
        done: impl Fn() + Sync,
    ) -> Result<(), InputError> {
        cases.iter().par_bridge().try_for_each(|&case| {
            if let Some(row) = (!stop.load(Ordering::Relaxed)).then(|| self.fly(case, stop)).flatten() {
                journal.add(&row)?;
                done();
            }
            Ok(())
        })
    }
}
