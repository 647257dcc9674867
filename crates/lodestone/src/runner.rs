//! Runs a scenario in one process.

use lodestone_guest::{ControllerProcess, shown_tick};
use lodestone_model::Scenario;
use lodestone_physics::checkpoint::{catch_abandoned, checkpoint};
use lodestone_record::Recorder;
use lodestone_sim::{Ending, Finished, Pace, Simulation, Summary, Tally};
use std::ops::ControlFlow;
use std::time::Duration;

/// On the real-time clock, a long wait is cut into pieces so that it can be abandoned.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

/// `watch` sees each tick, and may stop the run. The bag is completed however the run ends.
pub fn run(
    scenario: &Scenario,
    recorder: Option<Recorder>,
    watch: impl FnMut(Finished) -> ControlFlow<()>,
) -> Summary {
    run_with(scenario, None, || Ok(recorder), watch)
}

/// The same, with a controller that is asked in each tick, as a guest on ROS would be.
///
/// `start` gives the recorder. It is called once the first tick has been answered, so never for a run that cannot start.
pub fn run_with(
    scenario: &Scenario,
    controller: Option<&mut ControllerProcess>,
    start: impl FnOnce() -> Result<Option<Recorder>, String>,
    watch: impl FnMut(Finished) -> ControlFlow<()>,
) -> Summary {
    let mut tally = Tally::new(scenario);
    let mut recorder = None;
    // A tick that is abandoned half-way leaves no trace: the tally and the bag end with the last whole one.
    let flown = catch_abandoned(|| {
        fly(
            scenario,
            controller,
            &mut tally,
            start,
            &mut recorder,
            watch,
        )
    })
    .unwrap_or(Ok(Ending::Stopped));
    let summary = tally.summary(flown.clone());
    match recorder.map(|recorder| recorder.finish(Some(&summary.to_json()))) {
        Some(Err(error)) => tally.summary(flown.and(Err(error.to_string()))),
        _ => summary,
    }
}

fn fly(
    scenario: &Scenario,
    mut controller: Option<&mut ControllerProcess>,
    tally: &mut Tally,
    start: impl FnOnce() -> Result<Option<Recorder>, String>,
    recorder: &mut Option<Recorder>,
    mut watch: impl FnMut(Finished) -> ControlFlow<()>,
) -> Result<Ending, String> {
    let (mut simulation, mut pace) = (Simulation::new(scenario)?, Pace::default());
    let mut start = Some(start);
    loop {
        if let Some(controller) = &mut controller {
            let answer = controller.ask(&shown_tick(simulation.world(), simulation.tick(), 0));
            answer
                .map_err(String::from)
                .and_then(|answer| Ok(lodestone_guest::submit_answer(&mut simulation, &answer)?))
                .map_err(|cause| format!("the controller: {cause}"))?;
        }
        let finished = simulation.answer()?;
        if let Some(start) = start.take() {
            *recorder = start()?;
        }
        tally.observe(finished);
        recorder
            .iter_mut()
            .try_for_each(|recorder| recorder.record(finished))
            .map_err(|error| error.to_string())?;
        let flow = watch(finished);
        if simulation.is_at_end() || flow.is_break() {
            let recorded = recorder.as_mut().map_or(Ok(()), |recorder| {
                recorder.record_end(simulation.finished())
            });
            recorded.map_err(|error| error.to_string())?;
            return Ok(if simulation.is_at_end() {
                Ending::Completed
            } else {
                Ending::Stopped
            });
        }
        simulation.advance()?;
        let period = Duration::from_nanos(scenario.world.tick_ns);
        if let Some(timing) = simulation.timing() {
            timing.overruns += u64::from(pace.left(period).is_none());
            while let Some(left) = pace.wait(period) {
                checkpoint();
                std::thread::sleep(left.saturating_sub(Pace::SLEEP_MARGIN).min(LONGEST_SLEEP));
            }
        }
    }
}
