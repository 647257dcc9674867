//! Runs a scenario in one process.

use crate::{Dynamics, Ending, Finished, Memory, Pace, Recorder, Role, Summary, Tally};
use lodestone_model::Scenario;
use std::ops::ControlFlow;
use std::time::Duration;

/// `watch` sees each tick, and may stop the run. The bag is completed however the run ends.
pub fn run(
    scenario: &Scenario,
    mut recorder: Option<Recorder>,
    watch: impl FnMut(Finished) -> ControlFlow<()>,
) -> Summary {
    let mut tally = Tally::new(scenario);
    let flown = fly(scenario, &mut tally, recorder.as_mut(), watch);
    let summary = tally.summary(flown.clone());
    match recorder.map(|recorder| recorder.finish(Some(&summary.to_json()))) {
        Some(Err(error)) => tally.summary(flown.and(Err(error.to_string()))),
        _ => summary,
    }
}

fn fly(
    scenario: &Scenario,
    tally: &mut Tally,
    mut recorder: Option<&mut Recorder>,
    mut watch: impl FnMut(Finished) -> ControlFlow<()>,
) -> Result<Ending, String> {
    let mut dynamics = Dynamics::new(scenario)?;
    let (mut memories, mut answers) = (Vec::<Memory>::new(), Vec::new());
    let mut pace = Pace::default();
    loop {
        let (world, tick) = (dynamics.world(), dynamics.tick());
        if tick.revised {
            Role::follow(world, &mut memories, Memory::role, |role| role.first_memory(world));
        }
        answers.clear();
        for memory in &mut memories {
            answers.push(memory.step(world, tick)?);
        }
        let finished = dynamics.finished(&answers);
        tally.observe(finished);
        recorder.iter_mut().try_for_each(|recorder| recorder.record(finished)).map_err(|error| error.to_string())?;
        let flow = watch(finished);
        if dynamics.is_at_end() {
            return Ok(Ending::Completed);
        } else if flow.is_break() {
            return Ok(Ending::Stopped);
        }
        dynamics.advance(&answers)?;
        let period = Duration::from_nanos(scenario.world.tick_ns);
        if let Some(timing) = dynamics.timing() {
            timing.overruns += u64::from(pace.left(period).is_none());
            while let Some(left) = pace.wait(period) {
                std::thread::sleep(left.saturating_sub(Pace::SLEEP_MARGIN));
            }
        }
    }
}
