//! The `dynamics` node: the plant, the clock, and the conductor of the other nodes.

mod companions;
mod conductor;
mod desk;
mod exchange;
mod feed;
mod joint_goals;
mod roster;
mod seats;
mod settings;

use crate::ros;
use conductor::Conductor;
use exchange::Exchange;
use lodestone_console::{Failure, UpArgs};
use lodestone_sim::{Dynamics, Tally};

/// Simulates a scenario, once the emff, contact, mobility and recorder nodes have joined.
#[derive(clap::Parser)]
#[command(name = "dynamics", version)]
struct Args {
    #[command(flatten)]
    run: UpArgs,
}

pub fn main() -> Result<(), Failure> {
    let Args { mut run } = ros::parse_arguments();
    let stop = lodestone_console::stop_flag()?;
    let node = ros::create_node("dynamics")?;
    settings::apply_overrides(&node, &mut run)?;
    let scenario = run.inputs.load(run.scenario.as_deref())?;
    let viewer = run.view.then(|| companions::Viewer::start(&run.browser)).transpose()?;
    let out = run.output.prepare(&scenario)?;
    // The recorder may work in another folder.
    let bag = out.as_ref().filter(|_| !run.output.no_record).map(|out| std::path::absolute(out.bag()));
    let bag = bag.transpose().map_err(Failure::run)?;

    let report = (!run.output.no_report).then_some(companions::write_report);
    let mut tally = Tally::new(&scenario);
    let dynamics = match Dynamics::new(&scenario) {
        Ok(dynamics) => dynamics,
        Err(cause) => return lodestone_console::conclude(&tally.summary(Err(cause)), out.as_ref(), report),
    };
    let exchange =
        Exchange::new(node, settings::Own::new(&scenario, &run, out.as_ref().map(|out| out.path.as_path())), bag)?;
    let mut conductor = Conductor::new(dynamics, exchange, stop)?;
    let flown = conductor.fly(&scenario, &mut tally);
    let closed = conductor.finish(&tally.summary(flown.clone()));
    drop(viewer);
    lodestone_console::conclude(&tally.summary(flown.and_then(|ending| closed.map(|()| ending))), out.as_ref(), report)
}
