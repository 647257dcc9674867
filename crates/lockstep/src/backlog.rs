//! Sends finished ticks to the recorder, and keeps each until it is safely in the bag.

use crate::batch_writer::Scribe;
use crate::wire::{BagStatus, Batch, Instance, encode};
use lodestone_bag::Destination;
use lodestone_sim::Finished;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, Instant};

const BATCH_BYTES: usize = 16 << 10;
/// For a batch that is not full; and between those that open or close the bag.
const BATCH_WAIT: Duration = Duration::from_millis(200);
const REPEAT: Duration = Duration::from_millis(50);
/// With this much unconfirmed the simulation waits: a slow disk slows the tick, and nothing is dropped.
const WINDOW_BYTES: usize = 4 * BATCH_BYTES;
const MAX_BACKLOG_BYTES: usize = 1 << 30;
const RESEND_AFTER: Duration = Duration::from_millis(200);

struct Record {
    world_json: Rc<str>,
    bytes: Vec<u8>,
    /// Of all the records before this one.
    offset: usize,
}

pub struct Feed {
    bag: Destination,
    /// Ticks from `first` on, which a recorder might lose if it were killed now.
    backlog: VecDeque<Record>,
    first: u64,
    total_bytes: usize,
    recorder: Option<Instance>,
    /// `None` until that recorder has opened the bag.
    status: Option<BagStatus>,
    sent: u64,
    sent_world: Option<Rc<str>>,
    last_sent: Instant,
    last_progress: Instant,
    /// Once the run is over.
    summary_json: Option<String>,
}

impl Feed {
    pub fn new(bag: Destination) -> Self {
        Self {
            bag,
            backlog: VecDeque::new(),
            first: 0,
            total_bytes: 0,
            recorder: None,
            status: None,
            sent: 0,
            sent_world: None,
            last_sent: Instant::now(),
            last_progress: Instant::now(),
            summary_json: None,
        }
    }

    pub fn push(&mut self, finished: Finished, world_json: Rc<str>) {
        let (bytes, offset) = (encode(&(finished.tick, finished.answers)), self.total_bytes);
        self.total_bytes += bytes.len();
        self.backlog.push_back(Record {
            world_json,
            bytes,
            offset,
        });
    }

    pub fn close(&mut self, summary_json: String) {
        self.summary_json = Some(summary_json);
    }

    pub fn is_closed(&self) -> bool {
        self.status == Some(BagStatus::Closed)
    }

    pub fn has_room(&self) -> bool {
        self.recorded()
            .is_some_and(|recorded| self.bytes_from(recorded) < WINDOW_BYTES)
    }

    pub fn check_backlog(&self) -> Result<(), String> {
        let is_full = self.bytes_from(self.first) > MAX_BACKLOG_BYTES;
        if is_full {
            Err(format!(
                "the recorder is {} GiB behind",
                MAX_BACKLOG_BYTES >> 30
            ))
        } else {
            Ok(())
        }
    }

    /// From whoever holds the recorder's seat. The error is why the run cannot be recorded.
    pub fn hear(&mut self, recorder: Instance, status: Option<BagStatus>) -> Result<(), String> {
        let recorded_before = self.recorded().filter(|_| self.recorder == Some(recorder));
        (self.recorder, self.status) = (Some(recorder), status);
        match self.status {
            Some(BagStatus::Failed(ref cause)) => {
                return Err(format!("the recorder failed: {cause}"));
            }
            Some(BagStatus::Open { recorded, .. })
                if !(self.first..=self.end()).contains(&recorded) =>
            {
                return Err(format!(
                    "{} was changed while the recorder was away",
                    self.bag.folder.display()
                ));
            }
            Some(BagStatus::Open { recorded, flushed }) => {
                match recorded_before {
                    None => self.rewind(recorded),
                    Some(before) if before < recorded => self.last_progress = Instant::now(),
                    Some(_) => {}
                }
                self.backlog
                    .drain(..flushed.saturating_sub(self.first) as usize);
                self.first = self.first.max(flushed);
                self.sent = self.sent.max(recorded);
            }
            Some(BagStatus::Closed) | None => {}
        }
        Ok(())
    }

    /// The next batch, if one is due.
    pub fn next_batch(&mut self) -> Option<Batch> {
        let (to, waited) = (self.recorder?, self.last_sent.elapsed());
        let Some(recorded) = self.recorded() else {
            // An empty batch tells a new recorder where the bag is.
            self.sent = self.end();
            return (waited > REPEAT && self.status.is_none()).then(|| self.batch(to));
        };
        if recorded == self.sent {
            self.last_progress = Instant::now();
        } else if self.last_progress.elapsed() > RESEND_AFTER {
            self.rewind(recorded);
        }
        let (unsent, unconfirmed) = (self.bytes_from(self.sent), self.bytes_from(recorded));
        let is_closing = self.summary_json.is_some();
        let is_due = unsent >= BATCH_BYTES
            || unsent > 0 && (is_closing || waited > BATCH_WAIT)
            || is_closing && waited > REPEAT;
        (is_due && unconfirmed - unsent < WINDOW_BYTES).then(|| self.batch(to))
    }

    /// Completes the bag in this process, for a run that must end while it has no recorder.
    pub fn salvage(&mut self) -> Result<(), String> {
        let mut scribe = Scribe::default();
        self.rewind(self.first);
        loop {
            let is_last = self.sent == self.end();
            scribe.write(self.batch(0));
            match scribe.status() {
                Some(BagStatus::Closed) => return Ok(()),
                Some(BagStatus::Failed(cause)) => return Err(cause),
                _ if is_last => {
                    return Err(format!(
                        "{} lacks ticks that had been recorded",
                        self.bag.folder.display()
                    ));
                }
                _ => {}
            }
        }
    }

    fn end(&self) -> u64 {
        self.first + self.backlog.len() as u64
    }

    fn recorded(&self) -> Option<u64> {
        match self.status {
            Some(BagStatus::Open { recorded, .. }) => Some(recorded),
            _ => None,
        }
    }

    fn bytes_from(&self, tick: u64) -> usize {
        self.backlog
            .get((tick - self.first) as usize)
            .map_or(0, |record| self.total_bytes - record.offset)
    }

    fn rewind(&mut self, tick: u64) {
        (self.sent, self.sent_world, self.last_progress) = (tick, None, Instant::now());
    }

    /// A batch has one world, so it ends where that changes.
    fn batch(&mut self, to: Instance) -> Batch {
        let unsent = self.backlog.range((self.sent - self.first) as usize..);
        let mut batch = Batch {
            to,
            bag: self.bag.clone(),
            world: None,
            records: Vec::new(),
            close_at: self.summary_json.clone().map(|json| (self.end(), json)),
        };
        if let Some(head) = unsent.clone().next() {
            let fits = |record: &&Record| {
                Rc::ptr_eq(&record.world_json, &head.world_json)
                    && record.offset - head.offset < BATCH_BYTES
            };
            batch.records = unsent
                .take_while(fits)
                .map(|record| record.bytes.clone())
                .collect();
            let is_known = self
                .sent_world
                .replace(head.world_json.clone())
                .is_some_and(|sent| Rc::ptr_eq(&sent, &head.world_json));
            batch.world = (!is_known).then(|| head.world_json.to_string());
        }
        self.sent += batch.records.len() as u64;
        self.last_sent = Instant::now();
        batch
    }
}
