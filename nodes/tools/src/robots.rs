//! Tells a launch file which mobility nodes a scenario needs, so that it need not read scenarios.

use lodestone_console::{Failure, ScenarioArgs};
use lodestone_ros as ros;

/// List a scenario's robots, one to a line
#[derive(clap::Parser)]
#[command(name = "robots", version)]
struct Args {
    /// A scenario file or a shipped name [default: an empty world]
    scenario: Option<String>,

    #[command(flatten)]
    inputs: ScenarioArgs,

    /// Leave out those that the script spawns
    #[arg(long)]
    at_start: bool,
}

/// Runs the `robots` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let args: Args = ros::parse_arguments();
    let mut scenario = args.inputs.source(args.scenario.as_deref()).load()?;
    if args.at_start {
        scenario.script.clear();
    }
    for name in scenario.robot_names() {
        lodestone_console::print(format_args!("{name}\n"));
    }
    Ok(())
}
