//! Starts nodes as child processes that do not outlive their parent.

use lodestone_lockstep::wire::{MAX_SEPARATE_ROBOTS, robot_of_node};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getppid};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const PARENT_VARIABLE: &str = "LODESTONE_PARENT";

/// Returns the command that starts the node called `name`, such as `/emff` or `/honey/mobility`.
pub fn command(name: &str) -> Command {
    let program = name.rsplit('/').next().unwrap_or_default();
    let this_program = std::env::current_exe().unwrap_or_default();
    let mut command = Command::new(this_program.with_file_name(program));
    if let Some(robot) = robot_of_node(name) {
        command.args(["--ros-args", "-r", &format!("__ns:=/{robot}")]);
    }
    command.env(PARENT_VARIABLE, std::process::id().to_string());
    command.stdin(Stdio::null());
    command
}

/// Returns the commands that start these nodes, each with a name for its process. The `mobility`
/// nodes of more than a few robots share one process.
pub fn commands(names: &[String]) -> Vec<(String, Command)> {
    let robots = Vec::from_iter(names.iter().filter_map(|name| robot_of_node(name)));
    let is_fleet = robots.len() > MAX_SEPARATE_ROBOTS;
    let mut commands = Vec::new();
    for name in names {
        if !is_fleet || robot_of_node(name).is_none() {
            commands.push((name.clone(), command(name)));
        }
    }
    if is_fleet {
        let mut fleet = command("mobility");
        fleet.arg("--fleet").args(robots);
        commands.push(("the fleet's mobility".into(), fleet));
    }
    commands
}

/// Returns [`commands`] as indented lines for a person to paste into a shell, each after a newline.
pub fn command_lines(names: &[String]) -> String {
    let commands = commands(names);
    let lines = commands.iter().map(|(_, command)| command_line(command));
    lines.map(|line| ["\n    ", &line].concat()).collect()
}

/// Returns the names of nodes as words. Of a long list, it gives the first few and a count.
pub fn describe_nodes(names: &[String]) -> String {
    const MAX_NAMED: usize = 8;
    if names.len() <= MAX_NAMED {
        return names.join(" and ");
    }
    let others = names.len() - MAX_NAMED;
    format!("{} and {others} more", names[..MAX_NAMED].join(", "))
}

fn command_line(command: &Command) -> String {
    let program = command.get_program().to_string_lossy();
    let mut words = vec![shlex::try_quote(&program).unwrap_or_default()];
    words.extend(command.get_args().map(|word| word.to_string_lossy()));
    words.join(" ")
}

/// Asks a child that has not been waited for to stop cleanly.
pub fn interrupt(child_id: u32) {
    // It fails only if the child has just ended.
    let _ = kill(Pid::from_raw(child_id as i32), Signal::SIGINT);
}

/// Interrupts a child and waits for it. One that does not end within three seconds is killed.
pub fn stop(child: &mut Child) {
    let deadline = Instant::now() + Duration::from_secs(3);
    while matches!(child.try_wait(), Ok(None)) {
        if Instant::now() < deadline {
            interrupt(child.id());
        } else {
            let _ = child.kill();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Makes a process that [`command`] started stop cleanly even if its parent is killed outright.
pub fn stop_with_parent() {
    if std::env::var(PARENT_VARIABLE).is_ok_and(|parent| parent == getppid().to_string())
        && let Err(cause) = nix::sys::prctl::set_pdeathsig(Signal::SIGTERM)
    {
        tracing::warn!("this node may outlive its parent: {cause}");
    }
}
