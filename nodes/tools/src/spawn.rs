//! Adds a body to a running simulation. `dynamics` starts the mobility node, if it needs one.

use super::session::Session;
use lodestone_console::{Failure, SpawnArgs};
use lodestone_model::{Command, World, WorldCommand};
use lodestone_ros as ros;
use lodestone_ros::Event;
use lodestone_scenario::new_body;
use std::time::Duration;

/// Add a body to a running simulation
#[derive(clap::Parser)]
#[command(name = "spawn", version)]
struct Args {
    #[command(flatten)]
    spawn: SpawnArgs,
}

pub fn spawn_command(
    world: &World,
    name: &str,
    model: &str,
    pose: &str,
) -> Result<Command, Failure> {
    let (body, warnings) = new_body(&world, name, model, pose)?;
    warnings
        .iter()
        .for_each(|warning| tracing::warn!("{warning}"));
    Ok(Command::World(WorldCommand::Spawn(Box::new(body))))
}

pub fn main() -> Result<(), Failure> {
    let Args { spawn } = ros::parse_arguments();
    let name = spawn.ns.trim_matches('/');
    let (mut session, world) = Session::connect(Duration::from_secs(spawn.connect.into()))?;
    session
        .link
        .submit(spawn_command(&world, name, &spawn.model, &spawn.pose)?);
    while !session.is_interrupted() {
        if let Some(Event::Verdict(_, verdict)) = session.spin()?.pop() {
            verdict.map_err(Failure::BadInput)?;
            lodestone_console::print(format_args!("spawned {name}\n"));
            return Ok(());
        }
    }
    Err(Failure::run("interrupted before the simulation answered"))
}
