//! Sends finished ticks to the recorder, and keeps each until it is safely in the bag.
//!
//! This is a sliding window with go-back-N: the recorder's heartbeat says how many ticks it has,
//! and if that number stalls, everything after it is sent again.

use crate::BatchWriter;
use crate::wire::{BagEnd, BagStatus, InstanceId, RemoteError, TickBatch, encode};
use lodestone_record::BagPlan;
use lodestone_sim::FinishedTick;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

const BATCH_BYTES: usize = 16 << 10;
/// How long a batch that is not full waits for more ticks.
const BATCH_WAIT: Duration = Duration::from_millis(200);
/// The period of the batches that open or close the bag.
const REPEAT_PERIOD: Duration = Duration::from_millis(50);
/// With this much unconfirmed the simulation waits: a slow disk slows the tick, and drops nothing.
const WINDOW_BYTES: usize = 4 * BATCH_BYTES;
const MAX_BACKLOG_BYTES: usize = 1 << 30;
const RESEND_TIMEOUT: Duration = Duration::from_millis(200);

/// Why a run cannot be recorded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RecordingError {
    /// The real-time clock, which cannot wait, has left the recorder too far behind.
    #[error("the recorder is {} GiB behind", MAX_BACKLOG_BYTES >> 30)]
    TooFarBehind,
    /// The recorder could not write the bag.
    #[error("the recorder failed: {0}")]
    RecorderFailed(RemoteError),
    /// A restarted recorder found a number of ticks in this folder that the run cannot go on from.
    #[error("{} was changed while the recorder was away", .0.display())]
    BagChanged(PathBuf),
    /// The bag could not be completed without a recorder.
    #[error(transparent)]
    Salvage(RemoteError),
    /// The bag in this folder has lost ticks that are no longer in the backlog.
    #[error("{} lacks ticks that had been recorded", .0.display())]
    TicksLost(PathBuf),
}

struct EncodedTick {
    world_json: Rc<str>,
    bytes: Vec<u8>,
    /// The size of all the ticks before this one.
    offset: usize,
}

/// The ticks that a recorder might lose if it were killed now.
pub struct Backlog {
    bag: BagPlan,
    ticks: VecDeque<EncodedTick>,
    /// The index of the first of `ticks`.
    first_index: u64,
    total_bytes: usize,
    recorder: Option<InstanceId>,
    /// The recorder's last report, which is `None` until it has opened the bag.
    status: Option<BagStatus>,
    next_to_send: u64,
    sent_world: Option<Rc<str>>,
    last_sent: Instant,
    last_progress: Instant,
    /// The run's summary, once it is over.
    summary_json: Option<String>,
}

impl Backlog {
    /// Returns an empty backlog for the bag that is to be written at `bag`.
    pub fn new(bag: BagPlan) -> Self {
        Self {
            bag,
            ticks: VecDeque::new(),
            first_index: 0,
            total_bytes: 0,
            recorder: None,
            status: None,
            next_to_send: 0,
            sent_world: None,
            last_sent: Instant::now(),
            last_progress: Instant::now(),
            summary_json: None,
        }
    }

    /// Encodes a finished tick, and queues it with its world for the recorder.
    pub fn push(&mut self, finished: FinishedTick, world_json: Rc<str>) {
        let bytes = encode(&(finished.tick, finished.answers));
        let offset = self.total_bytes;
        self.total_bytes += bytes.len();
        self.ticks.push_back(EncodedTick {
            world_json,
            bytes,
            offset,
        });
    }

    /// Notes that the run is over, so that the recorder is told to close the bag with this summary.
    pub fn close(&mut self, summary_json: String) {
        self.summary_json = Some(summary_json);
    }

    /// Returns whether the recorder has reported that the bag is closed.
    pub fn is_closed(&self) -> bool {
        self.status == Some(BagStatus::Closed)
    }

    /// Returns whether the recorder has the bag open, and is near enough to take another tick.
    pub fn is_window_open(&self) -> bool {
        self.recorded()
            .is_some_and(|recorded| self.bytes_from(recorded) < WINDOW_BYTES)
    }

    /// Returns whether the backlog holds more than [`MAX_BACKLOG_BYTES`].
    pub fn is_overflowing(&self) -> bool {
        self.bytes_from(self.first_index) > MAX_BACKLOG_BYTES
    }

    /// Takes the status from the recorder's heartbeat, and drops the ticks that it has flushed.
    pub fn acknowledge(
        &mut self,
        recorder: InstanceId,
        status: Option<BagStatus>,
    ) -> Result<(), RecordingError> {
        let recorded_before = self.recorded().filter(|_| self.recorder == Some(recorder));
        self.recorder = Some(recorder);
        self.status = status.clone();
        match status {
            Some(BagStatus::Failed(cause)) => return Err(RecordingError::RecorderFailed(cause)),
            Some(BagStatus::Open { recorded, flushed }) => {
                if !(self.first_index..=self.end_index()).contains(&recorded) {
                    return Err(RecordingError::BagChanged(
                        self.bag.destination.folder.clone(),
                    ));
                }
                match recorded_before {
                    None => self.rewind(recorded),
                    Some(before) if before < recorded => self.last_progress = Instant::now(),
                    Some(_) => {}
                }
                let safe = flushed.saturating_sub(self.first_index);
                self.ticks.drain(..safe as usize);
                self.first_index += safe;
                self.next_to_send = self.next_to_send.max(recorded);
            }
            Some(BagStatus::Closed) | None => {}
        }
        Ok(())
    }

    /// Returns the next batch, if one is due.
    pub fn next_batch(&mut self) -> Option<TickBatch> {
        let recorder = self.recorder?;
        let waited = self.last_sent.elapsed();
        let Some(recorded) = self.recorded() else {
            // An empty batch tells a new recorder where the bag is.
            self.next_to_send = self.end_index();
            return (waited > REPEAT_PERIOD && self.status.is_none()).then(|| self.batch(recorder));
        };
        if recorded == self.next_to_send {
            self.last_progress = Instant::now();
        } else if self.last_progress.elapsed() > RESEND_TIMEOUT {
            self.rewind(recorded);
        }
        let unsent_bytes = self.bytes_from(self.next_to_send);
        let in_flight_bytes = self.bytes_from(recorded) - unsent_bytes;
        let is_closing = self.summary_json.is_some();
        let is_due = unsent_bytes >= BATCH_BYTES
            || unsent_bytes > 0 && (is_closing || waited > BATCH_WAIT)
            || is_closing && waited > REPEAT_PERIOD;
        (is_due && in_flight_bytes < WINDOW_BYTES).then(|| self.batch(recorder))
    }

    /// Completes the bag in this process, for a run that must end while it has no recorder.
    pub fn salvage(&mut self) -> Result<(), RecordingError> {
        let mut writer = BatchWriter::default();
        self.rewind(self.first_index);
        loop {
            let is_last = self.next_to_send == self.end_index();
            writer.write(self.batch(0));
            match writer.status() {
                Some(BagStatus::Closed) => return Ok(()),
                Some(BagStatus::Failed(cause)) => return Err(RecordingError::Salvage(cause)),
                _ if is_last => {
                    return Err(RecordingError::TicksLost(
                        self.bag.destination.folder.clone(),
                    ));
                }
                Some(BagStatus::Open { .. }) | None => {}
            }
        }
    }

    fn end_index(&self) -> u64 {
        self.first_index + self.ticks.len() as u64
    }

    fn recorded(&self) -> Option<u64> {
        match self.status {
            Some(BagStatus::Open { recorded, .. }) => Some(recorded),
            _ => None,
        }
    }

    fn bytes_from(&self, index: u64) -> usize {
        let tick = self.ticks.get((index - self.first_index) as usize);
        tick.map_or(0, |tick| self.total_bytes - tick.offset)
    }

    fn rewind(&mut self, index: u64) {
        self.next_to_send = index;
        self.sent_world = None;
        self.last_progress = Instant::now();
    }

    /// A batch has one world, so it ends where that changes.
    fn batch(&mut self, to: InstanceId) -> TickBatch {
        let ticks = self.end_index();
        let end = |summary_json| BagEnd {
            ticks,
            summary_json,
        };
        let mut batch = TickBatch {
            to,
            bag: self.bag.clone(),
            flushed_ticks: self.first_index,
            world: None,
            records: Vec::new(),
            end: self.summary_json.clone().map(end),
        };
        let start = (self.next_to_send - self.first_index) as usize;
        if let Some(first) = self.ticks.get(start) {
            let is_same_world = |json: &Rc<str>| Rc::ptr_eq(json, &first.world_json);
            for tick in self.ticks.range(start..) {
                if !is_same_world(&tick.world_json) || tick.offset - first.offset >= BATCH_BYTES {
                    break;
                }
                batch.records.push(tick.bytes.clone());
            }
            if !self.sent_world.as_ref().is_some_and(is_same_world) {
                batch.world = Some(first.world_json.to_string());
                self.sent_world = Some(first.world_json.clone());
            }
        }
        self.next_to_send += batch.records.len() as u64;
        self.last_sent = Instant::now();
        batch
    }
}
