//! The `dynamics` node: the plant, the clock, and the conductor of the other nodes.

mod companions;
mod conductor;
mod control;
mod entities;
mod entity_filter;
mod entity_requests;
mod exchange;
mod guests;
mod joint_goals;
mod plant_inputs;
mod settings;
mod spawned;

use conductor::Conductor;
use exchange::Exchange;
use lodestone_bag::Destination;
use lodestone_console::{Failure, UpArgs};
use lodestone_record::RunFolder;
use lodestone_ros as ros;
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
    if run.subnet {
        ros::environment::open_to_subnet();
    }
    let stop = lodestone_console::stop_flag()?;
    let node = ros::create_node("dynamics")?;
    settings::apply_overrides(&node, &mut run)?;
    let mut scenario = run.inputs.load(run.scenario.as_deref())?;
    let viewer = run
        .view
        .then(|| companions::Viewer::start(&run.browser))
        .transpose()?;
    let mut first_out = run.output.prepare(&scenario)?;
    let report = (!run.output.no_report).then_some(companions::write_report);
    let dynamics = match Dynamics::new(&scenario) {
        Ok(dynamics) => dynamics,
        Err(cause) => {
            return lodestone_console::conclude(
                &Tally::new(&scenario).summary(Err(cause)),
                first_out.as_ref(),
                report,
            );
        }
    };
    let own = settings::Own::new(
        &scenario,
        &run,
        first_out.as_ref().map(|out| out.path.as_path()),
    );
    let mut exchange = Exchange::new(
        node,
        own,
        bag_in(first_out.as_ref(), &run).map_err(Failure::Run)?,
    )?;
    exchange.earlier_run = first_out.as_mut().and_then(|out| out.earlier_run.take());
    let mut conductor = Conductor::new(&scenario, dynamics, exchange, stop, run.paused)?;

    let (mut later_out, mut resets, mut reports) = (None, 0, companions::Reports::default());
    let summary = loop {
        let mut tally = Tally::new(&scenario);
        let (flown, next) = conductor.fly(&scenario, &mut tally);
        lodestone_console::take_warnings()
            .iter()
            .for_each(|warning| tally.add_warning(warning));
        let closed = conductor.close_bag(&tally.summary(flown.clone()));
        let summary = tally.summary(flown.and_then(|ending| closed.clone().map(|()| ending)));
        let Some(next) = next.filter(|_| closed.is_ok()) else {
            break summary;
        };
        resets += 1;
        let mut restart = || -> Result<Option<RunFolder>, String> {
            conductor.remove_earlier_run()?;
            let claim = |first: &RunFolder| {
                RunFolder::claim(&first.after_reset(resets), true)
                    .map_err(|error| error.to_string())
            };
            let next_out = first_out.as_ref().map(claim).transpose()?;
            conductor.restart(&next, bag_in(next_out.as_ref(), &run)?)?;
            if let Some(out) = later_out.as_ref().or(first_out.as_ref()) {
                summary.write(&out.path)?;
                reports.extend(report.map(|_| out.path.clone()));
                tracing::info!(
                    "reset at {} s; the run so far is in {}",
                    summary.time_s,
                    out.path.display()
                );
            }
            Ok(next_out)
        };
        match restart() {
            Ok(next_out) => (scenario, later_out) = (next, next_out),
            Err(cause) => break tally.summary(Err(format!("cannot reset: {cause}"))),
        }
    };
    let earlier_run = conductor.finish();
    if let Some(out) = &mut first_out {
        out.earlier_run = earlier_run;
    }
    drop(viewer);
    lodestone_console::conclude(&summary, later_out.as_ref().or(first_out.as_ref()), report)
}

/// Absolute, since the recorder may work in another folder.
fn bag_in(out: Option<&RunFolder>, run: &UpArgs) -> Result<Option<Destination>, String> {
    let absolute = |bag: Destination| {
        std::path::absolute(&bag.folder).map(|folder| Destination { folder, ..bag })
    };
    run.output
        .bag(out)
        .map(absolute)
        .transpose()
        .map_err(|cause| cause.to_string())
}
