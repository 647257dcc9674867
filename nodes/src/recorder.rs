//! The `recorder` node. It subscribes to no public topic: it is sent every finished tick, and runs
//! the same functions that publish them.

use crate::lockstep::wire::{BagStatus, Batch, RECORDER_SEAT, Receiver, SILENCE};
use crate::lockstep::{Event, Link};
use crate::ros;
use crate::ros::parameter_values::Named;
use crate::ros::{Every, POLL, ParameterHost, ParameterServer};
use lodestone_console::Failure;
use lodestone_model::World;
use lodestone_record::Recorder;
use lodestone_sim::{Answers, Finished, Tick};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

const FLUSH_PERIOD: Duration = Duration::from_millis(400);

/// Writes the simulation's bag, in the folder that dynamics was given. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "recorder", version)]
struct Args {}

/// Turns batches into a bag.
#[derive(Default)]
pub struct Scribe {
    recorder: Option<Recorder>,
    folder: PathBuf,
    world: Option<World>,
    /// Closed or failed.
    end: Option<BagStatus>,
}

pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let stop = lodestone_console::stop_flag()?;
    let mut node = ros::create_node("recorder")?;
    let mut parameters = ParameterServer::new(&mut node)?;
    let mut link = Link::new(Some(RECORDER_SEAT.into()))?;
    let mut batches = Receiver::<Batch>::new(&mut link.node)?;
    let mut scribe = Scribe::default();
    let (mut flush, mut public_spin) = (Every::new(FLUSH_PERIOD), Every::new(POLL));
    let mut stopped_at = None;
    loop {
        for event in link.spin()? {
            match event {
                Event::NewSimulation => std::mem::take(&mut scribe).close()?,
                Event::Ended => return scribe.close(),
                Event::Verdict(..) | Event::Goal(_) => {}
            }
        }
        if let Some(batch) = batches
            .take()
            .filter(|batch| batch.to == link.request.sender)
        {
            scribe.write(batch);
        }
        if flush.is_due() {
            scribe.flush();
        }
        if link.request.bag != scribe.status() {
            link.request.bag = scribe.status();
            link.send_soon();
        }
        if public_spin.is_due() {
            node.spin_once(Duration::ZERO);
            parameters.serve(&mut scribe);
        }
        // Ctrl-C reaches every node at once, and dynamics still has ticks to send.
        if stop.load(Ordering::Relaxed) {
            let waited = stopped_at.get_or_insert_with(Instant::now).elapsed();
            if scribe.status().is_none()
                || waited > SILENCE && (!link.ending || link.silence() > SILENCE)
            {
                return scribe.close();
            }
        }
    }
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

    fn flush(&mut self) {
        if let Some(Err(cause)) = self
            .recorder
            .as_mut()
            .filter(|_| self.end.is_none())
            .map(Recorder::flush)
        {
            self.end = Some(BagStatus::Failed(cause.to_string()));
        }
    }

    fn close(self) -> Result<(), Failure> {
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

impl ParameterHost for Scribe {
    fn trees(&self) -> [Value; 2] {
        [json!({}), json!({"bag": self.folder})]
    }

    fn change(&mut self, _: Named) -> Result<Option<u64>, String> {
        Err("the recorder has nothing to set".into())
    }
}
