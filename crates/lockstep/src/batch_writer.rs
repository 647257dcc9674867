//! Writes batches to a bag.

use crate::wire::{BagStatus, Batch};
use lodestone_console::Failure;
use lodestone_model::World;
use lodestone_record::Recorder;
use lodestone_sim::{Answers, Finished, Tick};
use std::path::PathBuf;

/// Turns batches into a bag.
#[derive(Default)]
pub struct Scribe {
    recorder: Option<Recorder>,
    pub folder: PathBuf,
    world: Option<World>,
    /// Closed or failed.
    end: Option<BagStatus>,
}

impl Scribe {
    pub fn status(&self) -> Option<BagStatus> {
        let open = |recorder: &Recorder| BagStatus::Open {
            recorded: recorder.recorded(),
            flushed: recorder.flushed(),
        };
        self.end.clone().or(self.recorder.as_ref().map(open))
    }

    /// Ticks that the bag has already, or that would leave a gap, are skipped.
    pub fn write(&mut self, batch: Batch) {
        if self.end.is_none()
            && let Err(cause) = self.try_write(batch)
        {
            self.end = Some(BagStatus::Failed(cause.to_string()));
        }
    }

    fn try_write(&mut self, batch: Batch) -> Result<(), Box<dyn std::error::Error>> {
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            unopened => unopened.insert(Recorder::resume(&batch.bag)?),
        };
        self.folder = batch.bag.folder;
        if let Some(json) = batch.world {
            self.world = Some(serde_json::from_str(&json)?);
        }
        for record in &batch.records {
            let (tick, answers): (Tick, Answers) = postcard::from_bytes(record)?;
            let world = self
                .world
                .as_ref()
                .filter(|world| world.revision == tick.revision);
            if let Some(world) = world.filter(|_| tick.index == recorder.recorded()) {
                recorder.record(Finished {
                    world,
                    tick: &tick,
                    answers: &answers,
                })?;
            }
        }
        if let Some((ticks, summary_json)) = batch.close_at
            && let Some(recorder) = self
                .recorder
                .take_if(|recorder| recorder.recorded() == ticks)
        {
            recorder.finish(Some(&summary_json))?;
            self.end = Some(BagStatus::Closed);
        }
        Ok(())
    }

    pub fn flush(&mut self) {
        if let Some(Err(cause)) = self
            .recorder
            .as_mut()
            .filter(|_| self.end.is_none())
            .map(Recorder::flush)
        {
            self.end = Some(BagStatus::Failed(cause.to_string()));
        }
    }

    pub fn close(self) -> Result<(), Failure> {
        match self.end {
            // `dynamics` has been told, and says why.
            Some(BagStatus::Failed(_)) => Err(Failure::Status(1)),
            _ => self
                .recorder
                .map_or(Ok(()), |recorder| recorder.finish(None))
                .map_err(Failure::run),
        }
    }
}
