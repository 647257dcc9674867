//! The `recorder` node. It subscribes to no public topic: it is sent every finished tick, and runs
//! the same functions that publish them.

use lodestone_console::Failure;
use lodestone_lockstep::wire::{Batch, RECORDER_SEAT, SILENCE};
use lodestone_ros as ros;
use lodestone_ros::channel::Receiver;
use lodestone_ros::parameter_values::Named;
use lodestone_ros::{Event, Link};
use lodestone_ros::{Every, POLL, ParameterHost, ParameterServer};
use serde_json::{Value, json};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

const FLUSH_PERIOD: Duration = Duration::from_millis(400);

/// Writes the simulation's bag, in the folder that dynamics was given. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "recorder", version)]
struct Args {}

use lodestone_lockstep::batch_writer::Scribe;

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
            parameters.serve(&mut BagParameters(&scribe));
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

impl ParameterHost for BagParameters<'_> {
    fn trees(&self) -> [Value; 2] {
        [json!({}), json!({"bag": self.0.folder})]
    }

    fn change(&mut self, _: Named) -> Result<Option<u64>, String> {
        Err("the recorder has nothing to set".into())
    }
}

struct BagParameters<'a>(&'a Scribe);
