//! Starts the nodes as separate processes, as `sim.launch.py` does, and stops them cleanly.

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use lodestone_console::{Failure, UpArgs};
use lodestone_lockstep::wire::RECORDER_NODE;
use lodestone_ros::{self as ros, children};
use lodestone_sim::Role;
use std::process::ExitStatus;
use std::time::Duration;
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

/// How long a node may take to go once `dynamics` has, before it is killed.
const GRACE: Duration = Duration::from_secs(5);

/// Run a scenario as separate ROS 2 nodes, until it ends or Ctrl-C
#[derive(clap::Parser)]
#[command(name = "up", version)]
struct Args {
    #[command(flatten)]
    run: UpArgs,
}

/// Runs the `up` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { run } = ros::parse_arguments();
    if run.subnet {
        ros::environment::open_to_subnet()
    } else {
        ros::environment::stay_on_localhost()
    }
    // Bad input is refused before anything starts. `dynamics` gives the warnings.
    let scenario = run.inputs.source(run.scenario.as_deref()).load()?;
    let mut names = Vec::from(["/emff", "/contact", Role::FORMATION_NODE].map(String::from));
    names.extend(scenario.robot_names().map(Role::mobility_node_name));
    if !run.output.no_record {
        names.push(RECORDER_NODE.into());
    }

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(Failure::run)?;
    let status = runtime
        .block_on(supervise(&names))
        .map_err(|cause| Failure::Run(format!("cannot run the nodes: {cause}")))?;
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => Err(Failure::Status(code as u8)),
        None => Err(Failure::Run(format!("/dynamics ended early ({status})"))),
    }
}

/// Returns how `dynamics` ended, once every node has.
async fn supervise(names: &[String]) -> std::io::Result<ExitStatus> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let mut dynamics = Command::from(children::command("/dynamics"))
        .args(std::env::args_os().skip(1))
        .spawn()?;
    let (over, is_over) = watch::channel(false);
    let mut nodes = FuturesUnordered::new();
    for (name, command) in children::commands(names) {
        let node = Command::from(command).spawn()?;
        nodes.push(supervise_node(name, node, is_over.clone()));
    }
    let status = loop {
        tokio::select! {
            status = dynamics.wait() => break status,
            Some(()) = nodes.next() => continue,
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
        }
        // It closes the bag, and then lets the others go.
        interrupt_child(&dynamics);
    };
    over.send_replace(true);
    while nodes.next().await.is_some() {}
    status
}

fn interrupt_child(child: &Child) {
    if let Some(id) = child.id() {
        children::interrupt(id);
    }
}

/// A node that dies is not restarted: the simulation pauses, and `dynamics` says how to carry on.
async fn supervise_node(name: String, mut node: Child, mut is_over: watch::Receiver<bool>) {
    tokio::select! {
        status = node.wait() => {
            if let Ok(status) = status && status.code().is_none() {
                tracing::error!("{name} ended ({status})");
            }
            return;
        }
        _ = is_over.changed() => {}
    }
    interrupt_child(&node);
    if tokio::time::timeout(GRACE, node.wait()).await.is_err() && node.kill().await.is_ok() {
        tracing::error!("{name} did not stop, and was killed");
    }
}
