//! Ends a run: saves and prints its summary, and has its report written.

use crate::{Failure, print, stop_flag};
use lodestone_physics::checkpoint::{CheckpointGuard, catch_abandoned};
use lodestone_record::{REPORT_FILE, RunFolder};
use lodestone_sim::Summary;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// The time that a report gets even after Ctrl-C, because one Ctrl-C may reach a node twice: from
/// the terminal, and from `up`.
const REPORT_GRACE: Duration = Duration::from_millis(700);

#[derive(Debug, thiserror::Error)]
enum NoReport<E> {
    #[error("{0}")]
    Failed(E),
    #[error("it was interrupted; `lodestone report` writes it")]
    Interrupted,
}

/// Saves a run's summary in `out` and prints it. `write_report` is then called with that folder.
///
/// It fails if the run did, or if the summary cannot be saved.
pub fn conclude<E: Display>(
    summary: &Summary,
    out: Option<&RunFolder>,
    write_report: Option<impl FnOnce(&Path) -> Result<(), E>>,
) -> Result<(), Failure> {
    // A run that never started leaves the one that it was to replace.
    let folder = out.filter(|folder| folder.earlier_run.is_none());
    let mut saved = folder.map_or(Ok(()), |folder| summary.write(&folder.path));
    print(summary);
    if let (Some(RunFolder { path, .. }), Ok(())) = (folder, &saved) {
        print(format_args!("  saved in {}\n", path.display()));
        if let Some(write_report) = write_report {
            if let Err(cause) = unless_interrupted(|| write_report(path)) {
                // A report can be made again, so the run has not failed.
                let warning = format!("there is no report: {cause}");
                tracing::warn!("{warning}");
                let mut amended = summary.clone();
                amended.add_warning(&warning);
                saved = amended.write(path);
            } else {
                print(format!("  report: {}\n", path.join(REPORT_FILE).display()));
            }
        }
    }
    let mut failures = summary.failures.clone();
    if let Err(cause) = saved {
        failures.push(cause.to_string());
    }
    if failures.is_empty() {
        Ok(())
    } else {
        Err(Failure::Run(failures.join("\n       ")))
    }
}

/// Writes a report, which Ctrl-C may cut short. The Ctrl-C that ended the run does not count.
fn unless_interrupted<E>(write_report: impl FnOnce() -> Result<(), E>) -> Result<(), NoReport<E>> {
    let stop = stop_flag().unwrap_or_default();
    let started = Instant::now();
    let _watch = CheckpointGuard::new(move |_| {
        if stop.load(Ordering::Relaxed) && started.elapsed() > REPORT_GRACE {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let written = catch_abandoned(write_report).map_err(|_| NoReport::Interrupted)?;
    written.map_err(NoReport::Failed)
}
