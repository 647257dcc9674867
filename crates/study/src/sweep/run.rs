//! Runs the cases of a study, and notes each in its journal.

use super::{Journal, Study};
use lodestone_input::InputError;
use lodestone_physics::checkpoint::{Watch, catch_abandoned};
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

impl Study {
    /// On the threads of [`crate::on_threads`]. A case that `stop` cuts short is not recorded.
    pub fn run(
        &self,
        cases: &[usize],
        journal: &Journal,
        stop: &Arc<AtomicBool>,
        done: impl Fn() + Sync,
    ) -> Result<(), InputError> {
        cases.iter().par_bridge().try_for_each(|&case| {
            if stop.load(Ordering::Relaxed) {
                return Ok(());
            }
            let _watch = Watch::until(stop.clone());
            if let Ok(Some(row)) = catch_abandoned(|| self.fly(case, stop)) {
                journal.add(&row)?;
                done();
            }
            Ok(())
        })
    }
}
