//! The viewer and the report. Each is a process of its own, so that neither can slow a tick or fail a run.

use lodestone_console::{BrowserArgs, Failure};
use lodestone_physics::checkpoint::checkpoint;
use lodestone_ros::POLL;
use lodestone_ros::children;
use lodestone_view::Port;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::thread::JoinHandle;

/// A child process that is stopped when this is dropped.
struct Companion(Child);

impl Drop for Companion {
    fn drop(&mut self) {
        children::stop(&mut self.0);
    }
}

/// It is stopped when dropped.
pub struct Viewer {
    _process: Companion,
}

impl Viewer {
    pub fn start(browser: &BrowserArgs) -> Result<Self, Failure> {
        // A port that is taken is found out before the run begins.
        drop(Port::open(browser.port).map_err(Failure::run)?);
        let started = children::command("view").args(browser.words()).spawn();
        let child =
            started.map_err(|cause| Failure::Run(format!("cannot start the viewer: {cause}")))?;
        Ok(Self {
            _process: Companion(child),
        })
    }
}

/// Of the runs that a reset has ended, written while the next goes on. Dropping it waits for them.
#[derive(Default)]
pub struct Reports(Vec<JoinHandle<()>>);

impl Extend<PathBuf> for Reports {
    fn extend<I: IntoIterator<Item = PathBuf>>(&mut self, folders: I) {
        self.0.retain(|report| !report.is_finished());
        let write = |folder: PathBuf| {
            write_report(&folder)
                .unwrap_or_else(|cause| tracing::warn!("there is no report: {cause}"))
        };
        self.0.extend(
            folders
                .into_iter()
                .map(|folder| std::thread::spawn(move || write(folder))),
        );
    }
}

impl Drop for Reports {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|report| drop(report.join()));
    }
}

pub fn write_report(folder: &Path) -> Result<(), String> {
    // From lib/lodestone/ of the same installation.
    let own = std::env::current_exe().map_err(|cause| cause.to_string())?;
    let program = own.ancestors().nth(3).unwrap_or(&own).join("bin/lodestone");
    let started = std::process::Command::new(&program)
        .args(["report", "--"])
        .arg(folder)
        .stdout(Stdio::null())
        .spawn();
    let mut writer =
        Companion(started.map_err(|cause| format!("cannot start {}: {cause}", program.display()))?);
    loop {
        match writer.0.try_wait().map_err(|cause| cause.to_string())? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(format!("`lodestone report` ended early ({status})")),
            None => checkpoint(),
        }
        std::thread::sleep(POLL);
    }
}
