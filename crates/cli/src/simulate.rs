//! The commands `run` and `rerun`, which simulate in this process. The doc comments on the fields
//! of their arguments are their help.

use clap::Args;
use lodestone::{
    ControllerClass, ControllerProcess, Error, FinishedTick, Recorder, Scenario, Summary,
};
use lodestone_console::{
    BAG_HELP, Failure, OutputArgs, RunProgress, ScenarioArgs, SlowTicks, print,
};
use lodestone_record::poses::Overlay;
use lodestone_record::{REPORT_FILE, RecordedRun, RunFolder};
use lodestone_report::{save, write_report};
use lodestone_scenario::Recording;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

#[derive(Args)]
#[command(mut_arg("out", |out| out.help("Record it here [default: nowhere; with --set, runs/SCENARIO-N]")))]
pub struct RerunArgs {
    #[arg(help = BAG_HELP)]
    bag: PathBuf,

    /// Ask what if: the same run with another value, as in bodies.honey.mass_kg=20
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<String>,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Args)]
pub struct ControllerArgs {
    /// A Python class that commands the bodies in each tick, in place of a guest
    #[arg(long, value_name = "FILE.py:CLASS")]
    controller: Option<String>,
}

impl ControllerArgs {
    /// Returns the controller that the user named, if any.
    pub fn controller(&self) -> Option<ControllerClass> {
        self.controller.clone().map(ControllerClass)
    }
}

#[derive(Args)]
pub struct RunArgs {
    /// A scenario file or a shipped name
    scenario: String,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    inputs: ScenarioArgs,

    #[command(flatten)]
    guest: ControllerArgs,
}

/// Runs a scenario, and saves and prints its results.
pub fn run(args: &RunArgs) -> Result<(), Failure> {
    let name = &args.scenario;
    let mut scenario = args.inputs.load(Some(name))?;
    let class = args.guest.controller();
    if scenario.guests.len() > usize::from(class.is_some()) {
        return Err(Failure::BadInput(format!(
            "{name} has guests, which join over ROS: use `lodestone up`, or --set guests=[]; or \
             --controller in place of one"
        )));
    }
    let mut controller = class.as_ref().map(ControllerClass::start).transpose()?;
    let mut folder = args.output.prepare(&scenario)?;
    if scenario.last_tick.is_none() {
        let warning = format!("{name} has no duration_s, so it runs until Ctrl-C");
        tracing::warn!("{warning}");
        scenario.warnings.push(warning);
    }
    let open_bag = || start_recording(&args.output, folder.as_mut(), &scenario);
    let never_stop = |_: FinishedTick| false;
    let summary = simulate(&scenario, controller.as_mut(), open_bag, never_stop)?;
    conclude(&summary, &args.output, folder.as_ref())
}

/// Simulates a recorded run again, and compares the two. With settings it asks what would have
/// happened with those; without, any difference is a failure.
pub fn rerun(args: RerunArgs) -> Result<(), Failure> {
    let recorded = RecordedRun::read(&args.bag)?;
    let scenario = scenario_to_rerun(&recorded, &args.settings)?;
    let is_what_if = !args.settings.is_empty();
    let has_new_end = Recording::changes_duration(&args.settings) && scenario.last_tick.is_some();
    let mut output = args.output;
    output.no_record |= !is_what_if && output.out.is_none();
    let mut folder = output.prepare(&scenario)?;
    if let Some(folder) = &folder
        && recorded.lies_in(folder)
    {
        let path = folder.path.display();
        let cause = format!("{path}: the bag to rerun lies in this folder; choose another");
        return Err(Failure::BadInput(cause));
    }

    let caveats = recorded.caveats();
    let mut comparison = recorded.into_comparison();
    let mut bag_read = Ok(());
    let mut reached_end = false;
    let open_bag = || start_recording(&output, folder.as_mut(), &scenario);
    let summary = simulate(&scenario, None, open_bag, |finished| {
        bag_read = comparison.observe(finished);
        reached_end = if has_new_end {
            scenario.last_tick == Some(finished.tick.index)
        } else {
            comparison.is_at_end()
        };
        reached_end || bag_read.is_err()
    })?;
    let concluded = conclude(&summary, &output, folder.as_ref());
    bag_read?;
    print(&comparison);
    if is_what_if {
        // An expectation that no longer holds is an answer, and no failure of this command.
        return if reached_end { Ok(()) } else { concluded };
    }
    if comparison.is_the_same() {
        return Ok(());
    }
    for caveat in caveats {
        tracing::info!("{caveat}");
    }
    concluded?;
    Err(Failure::Status(1))
}

/// Returns the scenario of a recorded run with `settings` applied, and logs its warnings.
fn scenario_to_rerun(recorded: &RecordedRun, settings: &[String]) -> Result<Scenario, Failure> {
    let mut scenario = recorded.recording.scenario(settings)?;
    if !settings.is_empty()
        && let Some(warning) = recorded.replay_warning()
    {
        scenario.warnings.push(warning);
    }
    if !recorded.added_sensors.is_empty() {
        let names = recorded.added_sensors.join(", ");
        let warning = format!("a rerun lacks the sensors that a program added ({names})");
        scenario.warnings.push(warning);
    }
    keep_logged_warnings(&mut scenario);
    Ok(scenario)
}

/// Logs a scenario's warnings, and adds to them those that were logged while a bag was read.
pub fn keep_logged_warnings(scenario: &mut Scenario) {
    for warning in &scenario.warnings {
        tracing::warn!("{warning}");
    }
    for warning in lodestone_console::take_warnings() {
        if !scenario.warnings.contains(&warning) {
            scenario.warnings.push(warning);
        }
    }
}

/// Removes the run that this one replaces, and opens the new bag. Call it once the run is sure to
/// start.
pub fn start_recording(
    output: &OutputArgs,
    folder: Option<&mut RunFolder>,
    scenario: &Scenario,
) -> Result<Option<Recorder>, Error> {
    let Some(folder) = folder else {
        return Ok(None);
    };
    folder.remove_earlier_run().map_err(Error::RunFolder)?;
    let Some(bag) = output.bag(Some(folder), scenario) else {
        return Ok(None);
    };
    Ok(Some(Recorder::create(&bag)?))
}

/// Runs a scenario with a progress bar, until its end, Ctrl-C, or a tick for which `should_stop`
/// returns true.
pub fn simulate(
    scenario: &Scenario,
    controller: Option<&mut ControllerProcess>,
    open_bag: impl FnOnce() -> Result<Option<Recorder>, Error>,
    mut should_stop: impl FnMut(FinishedTick) -> bool,
) -> Result<Summary, Failure> {
    let interrupted = lodestone_console::stop_flag()?;
    let mut progress = RunProgress::new(scenario);
    let slow_ticks = SlowTicks::watch("the tick", interrupted.clone());
    let on_tick = move |finished: FinishedTick| {
        progress.update(finished.tick.index);
        slow_ticks.begin_tick(finished.world.time_s(finished.tick.index));
        if should_stop(finished) || interrupted.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    Ok(lodestone::run_with(scenario, controller, open_bag, on_tick))
}

/// Saves and prints the summary, and writes the report unless the user wants none.
pub fn conclude(
    summary: &Summary,
    output: &OutputArgs,
    folder: Option<&RunFolder>,
) -> Result<(), Failure> {
    let report = |folder: &Path| {
        save(&folder.join(REPORT_FILE), |page| {
            write_report(&Overlay::of(folder), None, page)
        })
    };
    lodestone_console::conclude(summary, folder, (!output.no_report).then_some(report))
}
