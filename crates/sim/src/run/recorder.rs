//! Writes every topic of every tick to a bag.

use crate::Finished;
use crate::topics::{self, CLOCK_TOPIC, Sink, Topic, TopicKey};
use foldhash::HashMap;
use lodestone_bag::{BagError, BagWriter, TopicId};
use lodestone_model::World;
use std::path::Path;

pub struct Recorder {
    bag: BagWriter,
    topics: HashMap<TopicKey, TopicId>,
    time_ns: u64,
    error: Option<BagError>,
    recorded: u64,
    flushed: u64,
}

impl Recorder {
    pub fn create(folder: &Path) -> Result<Self, BagError> {
        Ok(Self::new(BagWriter::create(folder)?, 0))
    }

    /// Carries on after the last whole tick of a bag whose recorder was killed.
    pub fn resume(folder: &Path) -> Result<Self, BagError> {
        BagWriter::resume(folder, CLOCK_TOPIC).map(|(bag, ticks)| Self::new(bag, ticks))
    }

    fn new(bag: BagWriter, ticks: u64) -> Self {
        Self { bag, topics: HashMap::default(), time_ns: 0, error: None, recorded: ticks, flushed: ticks }
    }

    /// How many ticks the bag has, and so the index of the next.
    pub fn recorded(&self) -> u64 {
        self.recorded
    }

    /// How many of them would survive if this process were killed.
    pub fn flushed(&self) -> u64 {
        self.flushed
    }

    pub fn record(&mut self, finished: Finished) -> Result<(), BagError> {
        self.time_ns = finished.tick.index * finished.world.tick_ns;
        for answer in finished.answers {
            topics::write_answer(self, finished.world, finished.tick, answer);
        }
        topics::write_plant(self, finished);
        self.error.take().map_or(Ok(()), Err)?;
        self.recorded += 1;
        if self.bag.flush_if_due()? {
            self.flushed = self.recorded;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), BagError> {
        self.bag.flush()?;
        self.flushed = self.recorded;
        Ok(())
    }

    /// `summary_json` is `None` if this process was stopped before the run was over.
    pub fn finish(self, summary_json: Option<&str>) -> Result<(), BagError> {
        self.bag.finish(summary_json)
    }

    fn try_write(&mut self, world: &World, topic: &Topic, payload: &[u8]) -> Result<(), BagError> {
        let id = match self.topics.get(&topic.key()) {
            Some(&id) => id,
            None => {
                let Topic { schema, latched, .. } = *topic;
                let id = self.bag.topic(&lodestone_bag::Topic::ros2(
                    topic.full_name(world),
                    schema.name,
                    schema.text,
                    latched,
                ))?;
                *self.topics.entry(topic.key()).or_insert(id)
            }
        };
        self.bag.write(id, self.time_ns, payload);
        Ok(())
    }
}

impl Sink for Recorder {
    fn wants(&mut self, _: &World, _: &Topic) -> bool {
        self.error.is_none()
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        if self.error.is_none() {
            self.error = self.try_write(world, topic, payload).err();
        }
    }
}
