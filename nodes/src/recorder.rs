//! The `recorder` node. It subscribes to no public topic: it is sent every finished tick, and runs
//! the same functions that publish them.

use lodestone_console::Failure;
use lodestone_lockstep::wire::{LIVENESS_TIMEOUT, RECORDER_NODE, TickBatch};
use lodestone_lockstep::{BatchWriter, ClientEvent, CloseError, POLL, RateLimiter};
use lodestone_ros::{self as ros, ChannelReceiver, Connection, ParameterHost, ParameterServer};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

const FLUSH_PERIOD: Duration = Duration::from_millis(400);

/// Writes the simulation's bag, in the folder that dynamics was given. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "recorder", version)]
struct Args {}

/// Runs the node until the simulation ends.
pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let stop = lodestone_console::stop_flag()?;
    let mut node = ros::create_node("recorder")?;
    let mut parameters = ParameterServer::new(&mut node)?;
    let mut connection = Connection::new()?;
    connection.client.claim(RECORDER_NODE.into());
    let mut batches = ChannelReceiver::<TickBatch>::new(&mut connection.node)?;
    let mut writer = BatchWriter::default();
    let mut flush = RateLimiter::new(FLUSH_PERIOD);
    let mut public_spin = RateLimiter::new(POLL);
    let mut stopped_at = None;
    'recording: loop {
        for event in connection.spin()? {
            match event {
                ClientEvent::NewSimulation => close(std::mem::take(&mut writer))?,
                ClientEvent::Ended => break 'recording,
                ClientEvent::Result(..) => {}
            }
        }
        let client = &mut connection.client;
        if let Some(batch) = batches.take()
            && batch.to == client.heartbeat.sender
        {
            writer.write(batch);
        }
        if flush.is_due() {
            writer.flush();
        }
        if client.heartbeat.bag != writer.status() {
            client.heartbeat.bag = writer.status();
            client.send_soon();
        }
        if public_spin.is_due() {
            node.spin_once(Duration::ZERO);
            parameters.serve(&mut RecorderParameters(writer.folder()));
        }
        // Ctrl-C reaches every node at once, and dynamics still has ticks to send.
        if stop.load(Ordering::Relaxed) {
            let waited = stopped_at.get_or_insert_with(Instant::now).elapsed();
            let is_closing = client.is_ending && client.silence() <= LIVENESS_TIMEOUT;
            if writer.status().is_none() || waited > LIVENESS_TIMEOUT && !is_closing {
                break;
            }
        }
    }
    let closed = close(writer);
    ros::await_delivery(&mut node, || {});
    closed
}

fn close(writer: BatchWriter) -> Result<(), Failure> {
    writer.close().map_err(|error| match error {
        // `dynamics` has been told, and says why.
        CloseError::AlreadyFailed => Failure::Status(1),
        CloseError::Finish(_) => Failure::run(error),
    })
}

/// The bag's folder, which is the node's only parameter.
struct RecorderParameters<'a>(&'a Path);

impl ParameterHost for RecorderParameters<'_> {
    fn read_only(&self) -> Value {
        json!({"bag": self.0})
    }
}
