//! The viewer and the report. Each is a process of its own, so that neither can slow a tick or fail a run.

use crate::children;
use lodestone_console::{BrowserArgs, Failure};
use lodestone_view::Port;
use std::path::Path;
use std::process::{Child, Stdio};

/// It is stopped when dropped.
pub struct Viewer(Child);

impl Viewer {
    pub fn start(browser: &BrowserArgs) -> Result<Self, Failure> {
        // A port that is taken is found out before the run begins.
        drop(Port::open(browser.port).map_err(Failure::Run)?);
        let started = children::command("view").args(browser.words()).spawn();
        started.map(Self).map_err(|cause| Failure::Run(format!("cannot start the viewer: {cause}")))
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        children::stop(&mut self.0);
    }
}

pub fn write_report(folder: &Path) -> Result<(), String> {
    // From lib/lodestone/ of the same installation.
    let own = std::env::current_exe().map_err(|cause| cause.to_string())?;
    let program = own.ancestors().nth(3).unwrap_or(&own).join("bin/lodestone");
    let status = std::process::Command::new(&program).args(["report", "--"]).arg(folder).stdout(Stdio::null()).status();
    match status.map_err(|cause| format!("cannot start {}: {cause}", program.display()))? {
        status if status.success() => Ok(()),
        status => Err(format!("`lodestone report` ended early ({status})")),
    }
}
