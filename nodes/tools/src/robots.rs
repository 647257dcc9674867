//! Tells a launch file what it must know of a scenario, so that it need not read one.

use lodestone_console::{Failure, ScenarioArgs};
use lodestone_lockstep::wire::MAX_SEPARATE_ROBOTS;
use lodestone_ros as ros;

/// Print as JSON a scenario's robots, whether they share a process, and whether its world is a table
#[derive(clap::Parser)]
#[command(name = "robots", version)]
struct Args {
    /// A scenario file or a shipped name [default: an empty world]
    scenario: Option<String>,

    #[command(flatten)]
    inputs: ScenarioArgs,
}

/// Runs the `robots` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let args: Args = ros::parse_arguments();
    let mut scenario = args.inputs.source(args.scenario.as_deref()).load()?;
    let robots = Vec::from_iter(scenario.robot_names().map(String::from));
    scenario.script.clear();
    let facts = serde_json::json!({
        "is_fleet": robots.len() > MAX_SEPARATE_ROBOTS,
        "robots": robots,
        "robots_at_start": Vec::from_iter(scenario.robot_names()),
        "is_table": scenario.world.settings.environment.air_bearing,
    });
    lodestone_console::print(format_args!("{facts}\n"));
    Ok(())
}
