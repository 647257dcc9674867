//! The command `replay`, which flies a recorded flight's commands in this process. The doc comments
//! on the fields of its arguments are its help.

use crate::outcome::to_failure;
use crate::simulate::{conclude, keep_logged_warnings, simulate, start_recording};
use clap::Args;
use lodestone_console::{BAG_HELP, Failure, OutputArgs, ScenarioArgs, SpanArgs, print};
use lodestone_record::poses::BodyChoice;
use lodestone_study::{FlightReplay, ReplayRequest};
use std::path::PathBuf;

/// The arguments of `lodestone replay`.
#[derive(Args)]
pub struct ReplayArgs {
    #[arg(help = BAG_HELP)]
    bag: PathBuf,

    /// A scenario file or a shipped name, which gives the robots and their world
    scenario: String,

    /// Fly this robot, and take its recorded poses from this source, as in honey=/gnc/ekf
    /// [default: each robot that has a body of its name in the bag]
    #[arg(long = "body", value_name = "ROBOT=SOURCE")]
    bodies: Vec<BodyChoice>,

    /// The topic of the setpoints, wrenches or nozzle commands [default: the first that the bag has
    /// of gnc/ctl/traj, gnc/ctl/setpoint, gnc/ctl/wrench, gnc/ctl/command and hw/pmc/command]
    #[arg(long, value_name = "TOPIC")]
    commands: Option<String>,

    #[command(flatten)]
    span: SpanArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    inputs: ScenarioArgs,
}

/// Flies a bag's commands in a scenario, and prints and saves how far the two flights part.
pub fn replay(args: ReplayArgs) -> Result<(), Failure> {
    let request = ReplayRequest {
        bag: args.bag,
        bodies: args.bodies,
        commands: args.commands,
        window: args.span.window(None)?,
    };
    let base = args.inputs.source(Some(&args.scenario)).load()?;
    let (mut replay, mut scenario) = FlightReplay::load(&request, &base)?;
    keep_logged_warnings(&mut scenario);
    let output = &args.output;
    if let Some(out) = &output.out {
        replay.check_is_outside(out)?;
    }
    let mut folder = output.prepare(&scenario)?;
    if let Some(folder) = &folder {
        replay.check_folder(folder)?;
    }

    let open_bag = || start_recording(output, folder.as_mut(), &scenario);
    let summary = simulate(&scenario, None, open_bag, |finished| {
        replay.observe(finished);
        false
    })?;
    let concluded = conclude(&summary, output, folder.as_ref());
    let Some(result) = replay.finish() else {
        concluded?;
        return Err(Failure::run("the run ended before any recorded pose"));
    };
    print(&result);
    // A run that never started leaves the one that it was to replace.
    if let Some(folder) = folder.filter(|folder| folder.earlier_run.is_none()) {
        for file in result.save(&folder.path).map_err(to_failure)? {
            print(format_args!("  saved {}\n", file.display()));
        }
        if !output.no_record {
            let arguments = result.overlay_arguments(&folder.path);
            print(format_args!("  see both: lodestone view {arguments}\n"));
        }
    }
    concluded
}
