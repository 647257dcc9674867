//! How a program ends: 0 done, 1 the run or goal failed, 2 bad input.

use lodestone_bag::BagError;
use lodestone_input::InputError;
use lodestone_physics::checkpoint::{Watch, catch_abandoned};
use lodestone_record::{REPORT_FILE, RunFolder};
use lodestone_sim::Summary;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A report gets this long in any case, because one Ctrl-C may reach a node twice: from the terminal, and from `up`.
const REPORT_GRACE: Duration = Duration::from_millis(700);

#[derive(Debug)]
pub enum Failure {
    Run(String),
    BadInput(String),
    /// Another process has said why.
    Status(u8),
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::BadInput(error.to_string())
    }
}

impl From<BagError> for Failure {
    fn from(error: BagError) -> Self {
        Self::BadInput(error.to_string())
    }
}

impl Failure {
    pub fn run(cause: impl ToString) -> Self {
        Self::Run(cause.to_string())
    }
}

/// Also tells the user why.
pub fn exit_status(result: Result<(), Failure>) -> u8 {
    let (code, message) = match result {
        Ok(()) => (0, None),
        Err(Failure::Run(message)) => (1, Some(message)),
        Err(Failure::BadInput(message)) => (2, Some(message)),
        Err(Failure::Status(code)) => (code, None),
    };
    message.inspect(|message| tracing::error!("{message}"));
    code
}

/// To standard output. Returns false if nobody reads it any more, where `print!` would panic.
pub fn print(text: impl std::fmt::Display) -> bool {
    let mut out = std::io::stdout().lock();
    write!(out, "{text}").and_then(|()| out.flush()).is_ok()
}

/// Saves and prints a run's results. `report` is given the folder, and is to write the report in it.
pub fn conclude(
    summary: &Summary,
    out: Option<&RunFolder>,
    report: Option<impl FnOnce(&Path) -> Result<(), String>>,
) -> Result<(), Failure> {
    // A run that never started leaves the one that it was to replace.
    let out = out
        .filter(|folder| folder.earlier_run.is_none())
        .map(|folder| &folder.path);
    let mut saved = out.map(|out| summary.write(out)).transpose();
    print(summary);
    if let (Some(out), Ok(_)) = (out, &saved) {
        print(format_args!("  saved in {}\n", out.display()));
        match report.map(|report| unless_stopped(|| report(out))) {
            Some(Ok(())) => drop(print(format_args!(
                "  report: {}\n",
                out.join(REPORT_FILE).display()
            ))),
            // It can be made again, so the run has not failed.
            Some(Err(cause)) => {
                let warning = format!("there is no report: {cause}");
                tracing::warn!("{warning}");
                let mut amended = summary.clone();
                amended.add_warning(&warning);
                saved = amended.write(out).map(Some);
            }
            None => {}
        }
    }
    let failures: Vec<String> = summary
        .failures
        .iter()
        .cloned()
        .chain(saved.err())
        .collect();
    if failures.is_empty() {
        Ok(())
    } else {
        Err(Failure::Run(failures.join("\n       ")))
    }
}

/// Writes a report, which Ctrl-C may cut short. The Ctrl-C that ended the run does not count.
fn unless_stopped(write_report: impl FnOnce() -> Result<(), String>) -> Result<(), String> {
    let Ok(stop) = stop_flag() else {
        return write_report();
    };
    let started = Instant::now();
    let _watch = Watch::new(move |_| {
        if stop.load(Ordering::Relaxed) && started.elapsed() > REPORT_GRACE {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    catch_abandoned(write_report)
        .unwrap_or_else(|_| Err("it was interrupted; `lodestone report` writes it".into()))
}

/// Set by Ctrl-C, by a polite kill, or by the terminal closing.
pub fn stop_flag() -> Result<Arc<AtomicBool>, Failure> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, flag.clone()).map_err(Failure::run)?;
    }
    Ok(flag)
}
