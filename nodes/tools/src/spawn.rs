//! Adds a body to a running simulation. `dynamics` starts the mobility node, if it needs one.
//!
//! The body is built here and sent whole, as a lockstep client's command, so that its files need
//! be only on this machine.

use crate::{LOST_TIMEOUT, QUIET_SEARCH, SessionError};
use lodestone_console::{Failure, SpawnArgs};
use lodestone_lockstep::ClientEvent;
use lodestone_model::{Command, World, WorldCommand};
use lodestone_ros::Connection;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Add a body to a running simulation
#[derive(clap::Parser)]
#[command(name = "spawn", version)]
struct Args {
    #[command(flatten)]
    spawn: SpawnArgs,
}

/// Builds a body from its model, logs any warnings, and returns the command that spawns it.
pub fn spawn_command(
    world: &World,
    name: &str,
    model: &str,
    pose: &str,
) -> Result<Command, Failure> {
    let (body, warnings) = lodestone_scenario::spawn_body_from_model(world, name, model, pose)?;
    for warning in warnings {
        tracing::warn!("{warning}");
    }
    Ok(Command::World(WorldCommand::Spawn(Box::new(body))))
}

/// Runs the `spawn` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { spawn } = lodestone_ros::parse_arguments();
    let name = spawn.ns.trim_matches('/');
    let stop = lodestone_console::stop_flag()?;
    let mut connection = Connection::new()?;
    let world = wait_for_world(&mut connection, spawn.connect.into(), &stop)?;
    let command = spawn_command(&world, name, &spawn.model, &spawn.pose)?;
    connection.client.submit(command);
    let mut told_pause = None;
    while !stop.load(Ordering::Relaxed) {
        // A new run comes last, after the results of the commands that were lost with the old one.
        match connection.spin()?.pop() {
            Some(ClientEvent::Result(_, result)) => {
                result.map_err(Failure::bad_input)?;
                lodestone_console::print(format_args!("spawned {name}\n"));
                return Ok(());
            }
            Some(ClientEvent::Ended | ClientEvent::NewSimulation) => {
                return Err(SessionError::Ended.into());
            }
            None if connection.client.silence() > LOST_TIMEOUT => {
                return Err(SessionError::Lost.into());
            }
            None => {}
        }
        if told_pause != connection.client.pause_reason {
            told_pause.clone_from(&connection.client.pause_reason);
            if let Some(reason) = &told_pause {
                tracing::warn!("the simulation is {reason}");
            }
        }
    }
    Err(SessionError::Interrupted.into())
}

fn wait_for_world(
    connection: &mut Connection,
    timeout_s: f64,
    stop: &AtomicBool,
) -> Result<Rc<World>, Failure> {
    let started = Instant::now();
    let mut has_told = false;
    loop {
        connection.spin()?;
        if let Some(world) = &connection.client.world {
            return Ok(world.clone());
        } else if stop.load(Ordering::Relaxed) || started.elapsed().as_secs_f64() > timeout_s {
            return Err(SessionError::NoSimulation.into());
        } else if started.elapsed() > QUIET_SEARCH && !has_told {
            tracing::info!("waiting for a simulation");
            has_told = true;
        }
    }
}
