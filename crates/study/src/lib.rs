//! Runs one scenario many times: sweeps over its values, and fits to measured data.
//!
//! A sweep loads a [`Study`], runs its cases into a [`Journal`] and reads them back as
//! [`SweepResults`]. A [`Fit`] tunes parameters by least squares, which gives a [`FitResult`].
//! A [`FlightReplay`] flies the commands of a recorded flight, which gives a [`ReplayResult`].

mod base;
mod fit;
mod folder;
mod replay;
mod sweep;

pub use fit::{Fit, FitError, FitResult, PoorFit, TestRunError};
pub use replay::{FlightReplay, ReplayRequest, ReplayResult};
pub use sweep::{
    Journal, JournalOptions, Shard, ShardError, SlurmError, SlurmJob, Study, SweepResults, schema,
};

use tracing::subscriber::{NoSubscriber, with_default};

/// The operating system refused to start the worker threads.
#[derive(Debug, thiserror::Error)]
#[error("cannot start threads: {0}")]
pub struct ThreadsError(#[from] rayon::ThreadPoolBuildError);

/// Runs `work` in a pool of `count` threads, or of one thread for each core.
///
/// Simulations on these threads log nothing, since there are so many of them.
pub fn on_threads<T: Send>(
    count: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, ThreadsError> {
    let run_quietly =
        |thread: rayon::ThreadBuilder| with_default(NoSubscriber::new(), || thread.run());
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0));
    Ok(builder.build_scoped(run_quietly, |pool| pool.install(work))?)
}
