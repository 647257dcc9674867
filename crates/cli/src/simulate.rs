//! `run` and `rerun`: the simulation in this process.

use clap::Args;
use lodestone_console::{BAG_HELP, Failure, OutputArgs, Progress, ScenarioArgs, SlowTicks, print};
use lodestone_guest::{Controller, ControllerProcess};
use lodestone_model::Scenario;
use lodestone_record::{Original, REPORT_FILE, Recorder, RunFolder};
use lodestone_report::{save, write_report};
use lodestone_scenario::Recording;
use lodestone_sim::{Finished, Summary};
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
    pub fn controller(&self) -> Option<Controller> {
        self.controller.clone().map(Controller)
    }
}

#[derive(Args)]
pub struct RunArgs {
    /// A scenario file or a shipped name
    scenario: String,

    #[command(flatten)]
    output: OutputArgs,

    /// Record states only this often. Commands, results and contact events are all kept [default: each tick]
    #[arg(long, value_name = "HZ", value_parser = rate_hz, conflicts_with = "no_record", allow_hyphen_values = true)]
    record_rate: Option<f64>,

    #[command(flatten)]
    inputs: ScenarioArgs,

    #[command(flatten)]
    guest: ControllerArgs,
}

fn rate_hz(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (1e-6..=1e6).contains(rate))
        .ok_or("a rate is a number from 1e-6 to 1e6")
}

pub fn run(
    RunArgs {
        scenario: name,
        output,
        record_rate,
        inputs,
        guest,
    }: &RunArgs,
) -> Result<(), Failure> {
    let mut scenario = inputs.load(Some(name))?;
    if scenario.guests.len() > guest.controller.iter().len() {
        return Err(Failure::BadInput(format!(
            "{name} has guests, which join over ROS: use `lodestone up`, or --set guests=[]; or --controller in place of one"
        )));
    }
    let mut controller = guest.controller().map(|own| own.start()).transpose()?;
    let mut out = output.prepare(&scenario)?;
    if scenario.last_tick.is_none() {
        let warning = format!("{name} has no duration_s, so it runs until Ctrl-C");
        tracing::warn!("{warning}");
        scenario.warnings.push(warning);
    }
    let start = || {
        let recorder = start_recording(output, out.as_mut())?;
        Ok(recorder.map(|recorder| recorder.at_rate(record_rate.unwrap_or(f64::INFINITY))))
    };
    let summary = fly(&scenario, controller.as_mut(), start, |_| {
        ControlFlow::Continue(())
    })?;
    conclude(&summary, output, out.as_ref())
}

pub fn rerun(
    RerunArgs {
        bag,
        settings,
        mut output,
    }: RerunArgs,
) -> Result<(), Failure> {
    let original = Original::read(&bag)?;
    let mut scenario = original.recording.scenario(&settings)?;
    let (is_what_if, has_own_end) = (
        !settings.is_empty(),
        Recording::changes_duration(&settings) && scenario.last_tick.is_some(),
    );
    if is_what_if {
        scenario.warnings.extend(original.replay_warning());
    }
    scenario
        .warnings
        .iter()
        .for_each(|warning| tracing::warn!("{warning}"));
    // Reading the bag has logged whether it was cut short.
    for warning in lodestone_console::take_warnings() {
        if !scenario.warnings.contains(&warning) {
            scenario.warnings.push(warning);
        }
    }
    output.no_record |= !is_what_if && output.out.is_none();
    let mut out = output.prepare(&scenario)?;
    if let Some(out) = out.as_ref().filter(|out| original.lies_in(out)) {
        let folder = out.path.display();
        return Err(Failure::BadInput(format!(
            "{folder}: the bag to rerun lies in this folder; choose another"
        )));
    }

    let (caveats, mut comparison) = (original.caveats(), original.into_comparison());
    let (mut unreadable, mut is_whole) = (None, false);
    let start = || start_recording(&output, out.as_mut());
    let summary = fly(&scenario, None, start, |finished| {
        unreadable = comparison.observe(finished).err();
        is_whole = if has_own_end {
            scenario.last_tick == Some(finished.tick.index)
        } else {
            comparison.is_at_end()
        };
        if is_whole || unreadable.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    let concluded = conclude(&summary, &output, out.as_ref());
    unreadable.map_or(Ok(()), Err)?;
    print(&comparison);
    if is_what_if {
        // An expectation that no longer holds is an answer, and no failure of this command.
        return if is_whole { Ok(()) } else { concluded };
    } else if !comparison.is_the_same() {
        caveats.iter().for_each(|caveat| tracing::info!("{caveat}"));
        return concluded.and(Err(Failure::Status(1)));
    }
    Ok(())
}

/// Once the run is sure to start: removes the one that it replaces, and opens its bag.
fn start_recording(
    output: &OutputArgs,
    out: Option<&mut RunFolder>,
) -> Result<Option<Recorder>, String> {
    let Some(out) = out else { return Ok(None) };
    out.remove_earlier_run()
        .map_err(|error| error.to_string())?;
    output
        .bag(Some(out))
        .as_ref()
        .map(Recorder::create)
        .transpose()
        .map_err(|error| error.to_string())
}

fn fly(
    scenario: &Scenario,
    controller: Option<&mut ControllerProcess>,
    start: impl FnOnce() -> Result<Option<Recorder>, String>,
    mut watch: impl FnMut(Finished) -> ControlFlow<()>,
) -> Result<Summary, Failure> {
    let stop = lodestone_console::stop_flag()?;
    let mut progress = Progress::new(scenario);
    let slow_ticks = SlowTicks::watch("the tick", stop.clone());
    Ok(lodestone::run_with(
        scenario,
        controller,
        start,
        move |finished| {
            progress.update(finished.tick.index);
            slow_ticks.begin_tick(finished.world.time_s(finished.tick.index));
            watch(finished)?;
            if stop.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        },
    ))
}

fn conclude(
    summary: &Summary,
    output: &OutputArgs,
    out: Option<&RunFolder>,
) -> Result<(), Failure> {
    let report = |folder: &Path| {
        save(&folder.join(REPORT_FILE), |page| {
            write_report(&[folder.into()], None, page)
        })
        .map_err(|error| error.to_string())
    };
    lodestone_console::conclude(summary, out, (!output.no_report).then_some(report))
}
