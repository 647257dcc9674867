//! Many runs of a scenario: sweeps, and fitting to measured data.

mod fit;
mod folder;
mod subject;
mod sweep;

pub use fit::Fit;
pub use sweep::{Journal, Results, Shard, SlurmJob, Study, schema};

/// Runs `work` with that many threads, or one for each core. Runs on them log nothing, since there are so many.
pub fn on_threads<T: Send>(
    count: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, String> {
    let quietly = |thread: rayon::ThreadBuilder| {
        tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), || thread.run())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0));
    pool.build_scoped(quietly, |pool| pool.install(work))
        .map_err(|cause| format!("cannot start threads: {cause}"))
}
