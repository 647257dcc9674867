//! A simulation with its results, and its bag if it has one.

use crate::convert::refused;
use crate::error::SimulationError;
use crate::patience;
use lodestone_bag::Destination;
use lodestone_guest::submit_answer;
use lodestone_messages::lodestone_msgs::GuestAnswer;
use lodestone_model::Scenario;
use lodestone_physics::checkpoint::catch_abandoned;
use lodestone_record::{Recorder, RunFolder};
use lodestone_sim::{Ending, Simulation, Summary, Tally};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use std::path::Path;
use std::sync::Arc;

/// All that the future depends on.
#[derive(Clone)]
pub struct Run {
    pub scenario: Arc<Scenario>,
    pub simulation: Simulation,
    tally: Tally,
    /// How many commands have been given, for their goals' ids.
    pub commands: u64,
    failure: Option<String>,
    /// Ctrl-C has abandoned a tick half-way, and there was no copy to go back to.
    is_abandoned: bool,
    /// The next tick may be long enough for Ctrl-C to abandon it, so that a copy is worth its cost.
    may_be_slow: bool,
}

pub struct Recording {
    folder: RunFolder,
    recorder: Recorder,
}

impl Run {
    pub fn new(scenario: Arc<Scenario>) -> PyResult<Self> {
        let simulation = Simulation::new(&scenario)
            .map_err(|error| SimulationError::new_err(error.to_string()))?;
        Ok(Self::of(scenario, simulation))
    }

    pub fn of(scenario: Arc<Scenario>, simulation: Simulation) -> Self {
        Self {
            tally: Tally::new(&scenario),
            scenario,
            simulation,
            commands: 0,
            failure: None,
            is_abandoned: false,
            may_be_slow: true,
        }
    }

    pub fn time_s(&self) -> f64 {
        self.simulation.world().time_s(self.simulation.tick().index)
    }

    /// Logs a warning, and keeps it for the summary.
    pub fn warn(&mut self, warning: &str) {
        tracing::warn!("{warning}");
        self.tally.add_warning(warning);
    }

    pub fn check_sound(&self) -> PyResult<()> {
        if self.is_abandoned {
            let cause = "Ctrl-C left this tick half done; restore a saved state, or reset";
            return Err(SimulationError::new_err(format!(
                "at {} s: {cause}",
                self.time_s()
            )));
        }
        self.failure.as_ref().map_or(Ok(()), |cause| {
            Err(SimulationError::new_err(format!(
                "at {} s: {cause}",
                self.time_s()
            )))
        })
    }

    pub fn check_can_go_on(&self) -> PyResult<()> {
        self.check_sound()?;
        if self.simulation.is_at_end() {
            let cause = format!(
                "the scenario has ended, at {} s; reset it, or override duration_s",
                self.time_s()
            );
            return Err(SimulationError::new_err(cause));
        }
        Ok(())
    }

    /// One tick. Inputs that are refused change nothing.
    ///
    /// If Ctrl-C abandons the tick, the recording is closed, and the run goes back to the tick's start where it can.
    pub fn step(
        &mut self,
        inputs: Option<&GuestAnswer>,
        recording: &mut Option<Recording>,
    ) -> PyResult<()> {
        let before = self.may_be_slow.then(|| Box::new(self.clone()));
        let looks_before = patience::looks();
        if let Ok(stepped) = catch_abandoned(|| self.step_whole(inputs, recording.as_mut())) {
            self.may_be_slow = patience::looks() != looks_before;
            return stepped;
        }
        self.is_abandoned = true;
        if let Some(recording) = recording.take() {
            // The bag may hold this tick already, and the next step may give it other inputs.
            match recording.finish(self) {
                Ok(()) => tracing::warn!(
                    "Ctrl-C came in the middle of a tick, so the recording was closed"
                ),
                Err(error) => tracing::warn!("the recording could not be closed: {error}"),
            }
        }
        if let Some(before) = before {
            *self = *before;
        }
        Err(PyKeyboardInterrupt::new_err(()))
    }

    fn step_whole(
        &mut self,
        inputs: Option<&GuestAnswer>,
        recording: Option<&mut Recording>,
    ) -> PyResult<()> {
        inputs
            .iter()
            .try_for_each(|own| submit_answer(&mut self.simulation, own))
            .map_err(|cause| refused(cause.to_string()))?;
        self.failure = self
            .finish_tick(recording)
            .and_then(|()| Ok(self.simulation.advance()?))
            .err();
        self.check_sound()
    }

    /// As if the present tick were the last.
    pub fn summary(&self, recording: Option<&mut Recording>) -> Summary {
        if self.is_abandoned {
            return self.tally.summary(Ok(Ending::Stopped));
        }
        let (mut last, ending) = (
            self.clone(),
            if self.simulation.is_at_end() {
                Ending::Completed
            } else {
                Ending::Stopped
            },
        );
        let finished = self
            .failure
            .clone()
            .map_or_else(|| last.finish_tick(recording), Err);
        last.tally.summary(finished.map(|()| ending))
    }

    fn finish_tick(&mut self, recording: Option<&mut Recording>) -> Result<(), String> {
        let finished = self.simulation.answer()?;
        self.tally.observe(finished);
        recording
            .map_or(Ok(()), |own| own.recorder.record(finished))
            .map_err(|cause| cause.to_string())
    }
}

impl Recording {
    pub fn start(out: &Path, replace: bool) -> PyResult<Self> {
        let folder = RunFolder::claim(out, replace)
            .map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        let recorder = Recorder::create(&Destination::new(folder.bag(), None))
            .map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        Ok(Self { folder, recorder })
    }

    pub fn finish(mut self, run: &Run) -> PyResult<()> {
        let summary = run.summary(Some(&mut self));
        let closed = self
            .recorder
            .finish(Some(&summary.to_json()))
            .map_err(|cause| cause.to_string());
        closed
            .and(summary.write(&self.folder.path))
            .map_err(PyOSError::new_err)
    }
}
