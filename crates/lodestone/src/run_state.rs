//! The engine together with its results. [`Simulation`](crate::Simulation) and
//! [`run`](crate::run) both go through a tick by way of this.

use crate::{Error, FinishedTick, Recorder, Scenario, Summary};
use lodestone_sim::{Ending, Lockstep, ResultCollector};

/// The state of the engine, and the results of the ticks so far.
#[derive(Clone)]
pub struct RunState {
    /// The dynamics and the participants.
    pub lockstep: Lockstep,
    /// What the summary is made from.
    pub results: ResultCollector,
}

impl RunState {
    /// Starts to collect the results of `lockstep`, which runs `scenario`.
    pub fn new(scenario: &Scenario, lockstep: Lockstep) -> Self {
        let results = ResultCollector::new(scenario);
        Self { lockstep, results }
    }

    /// Adds the present tick, which must have been answered, to the results and to any bag.
    #[inline]
    pub fn observe(&mut self, recorder: Option<&mut Recorder>) -> Result<FinishedTick<'_>, Error> {
        let finished = self.lockstep.finished();
        self.results.observe(finished);
        if let Some(recorder) = recorder {
            recorder.record(finished)?;
        }
        Ok(finished)
    }

    /// Has the participants answer the present tick, and observes it.
    pub fn finish_tick(&mut self, recorder: Option<&mut Recorder>) -> Result<(), Error> {
        self.lockstep.answer()?;
        self.observe(recorder)?;
        Ok(())
    }

    /// Finishes the run's last tick, whose samples a bag of any rate is given.
    pub fn finish_last_tick(&mut self, mut recorder: Option<&mut Recorder>) -> Result<(), Error> {
        self.finish_tick(recorder.as_deref_mut())?;
        if let Some(recorder) = recorder {
            recorder.record_end(self.lockstep.finished())?;
        }
        Ok(())
    }

    /// Returns how the run ends if the present tick is its last.
    pub fn ending(&self) -> Ending {
        if self.lockstep.is_at_end() {
            Ending::Completed
        } else {
            Ending::Stopped
        }
    }

    /// Returns the summary of the ticks that have been observed.
    pub fn summary(&self, ending: Result<Ending, &Error>) -> Summary {
        self.results.summary(ending.map_err(|error| error as _))
    }
}
