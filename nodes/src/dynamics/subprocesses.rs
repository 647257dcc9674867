//! The viewer and the report. Each is a process, so that neither can slow a tick or fail a run.

use lodestone_console::{BrowserArgs, Failure};
use lodestone_lockstep::POLL;
use lodestone_physics::checkpoint::checkpoint;
use lodestone_ros::children;
use lodestone_view::ViewServer;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::JoinHandle;

/// A child process that is stopped when this is dropped.
pub struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        children::stop(&mut self.0);
    }
}

/// Starts the 3D view of the live graph.
pub fn start_viewer(browser: &BrowserArgs) -> Result<ChildGuard, Failure> {
    // A port that is taken is found out before the run begins.
    drop(ViewServer::open(browser.port).map_err(Failure::run)?);
    let child = children::command("view").args(browser.to_args()).spawn();
    let child = child.map_err(|cause| Failure::Run(format!("cannot start the viewer: {cause}")))?;
    Ok(ChildGuard(child))
}

/// Why `lodestone report` wrote no report.
#[derive(Debug, thiserror::Error)]
pub enum ReportProcessError {
    /// The program could not be started.
    #[error("cannot start {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
    /// The program failed, or was killed.
    #[error("`lodestone report` ended early ({0})")]
    Ended(ExitStatus),
    /// The program could not be found, or waited for.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Runs `lodestone report` on a run's folder, and waits for it.
pub fn write_report(folder: &Path) -> Result<(), ReportProcessError> {
    // This program is in lib/lodestone/ of the same installation.
    let this_program = std::env::current_exe()?;
    let prefix = this_program.ancestors().nth(3).unwrap_or(&this_program);
    let program = prefix.join("bin/lodestone");
    let mut command = Command::new(&program);
    let child = command
        .args(["report", "--"])
        .arg(folder)
        .stdout(Stdio::null())
        .spawn();
    let mut child =
        ChildGuard(child.map_err(|cause| ReportProcessError::Start { program, cause })?);
    loop {
        match child.0.try_wait()? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(ReportProcessError::Ended(status)),
            None => checkpoint(),
        }
        std::thread::sleep(POLL);
    }
}

/// The reports of runs that a reset has ended, written while the next goes on. Dropping this waits
/// for them.
#[derive(Default)]
pub struct BackgroundReports(Vec<JoinHandle<()>>);

impl BackgroundReports {
    /// Starts the report of the run in `folder`.
    pub fn start(&mut self, folder: PathBuf) {
        self.0.retain(|report| !report.is_finished());
        self.0.push(std::thread::spawn(move || {
            if let Err(cause) = write_report(&folder) {
                tracing::warn!("there is no report: {cause}");
            }
        }));
    }
}

impl Drop for BackgroundReports {
    fn drop(&mut self) {
        for report in self.0.drain(..) {
            let _ = report.join();
        }
    }
}
