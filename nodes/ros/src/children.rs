//! Starting nodes as child processes that do not outlive their parent.

use lodestone_lockstep::wire::robot_of_seat;
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getppid};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const PARENT_VARIABLE: &str = "LODESTONE_PARENT";

/// The program and arguments that start the node called `name`, such as `/emff` or `/honey/mobility`.
fn words(name: &str) -> (PathBuf, Vec<String>) {
    let program = name.rsplit('/').next().unwrap_or_default();
    let path = std::env::current_exe()
        .unwrap_or_default()
        .with_file_name(program);
    let namespace = robot_of_seat(name)
        .map(|robot| ["--ros-args".into(), "-r".into(), format!("__ns:=/{robot}")]);
    (path, namespace.into_iter().flatten().collect())
}

pub fn command(name: &str) -> Command {
    let (path, arguments) = words(name);
    let mut command = Command::new(path);
    command
        .args(arguments)
        .env(PARENT_VARIABLE, std::process::id().to_string())
        .stdin(Stdio::null());
    command
}

/// For a person to paste into a shell.
pub fn command_line(name: &str) -> String {
    let (path, arguments) = words(name);
    let path = path.to_string_lossy();
    let path = shlex::try_quote(&path).unwrap_or_default().into_owned();
    [vec![path], arguments].concat().join(" ")
}

/// Asks a child that has not been waited for to stop cleanly.
pub fn interrupt(child_id: u32) {
    // It fails only if the child has just ended.
    let _ = kill(Pid::from_raw(child_id as i32), Signal::SIGINT);
}

/// Interrupts a child and waits for it. One that does not go is killed.
pub fn stop(child: &mut Child) {
    let deadline = Instant::now() + Duration::from_secs(3);
    while matches!(child.try_wait(), Ok(None)) {
        if Instant::now() < deadline {
            interrupt(child.id())
        } else {
            drop(child.kill())
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// In a process made by [`command`]: stop cleanly even if the parent is killed outright.
pub fn stop_with_parent() {
    if std::env::var(PARENT_VARIABLE).is_ok_and(|parent| parent == getppid().to_string())
        && let Err(cause) = nix::sys::prctl::set_pdeathsig(Signal::SIGTERM)
    {
        tracing::warn!("this node may outlive its parent: {cause}");
    }
}
