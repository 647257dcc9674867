//! Writes every topic of each tick to a bag.

use foldhash::HashMap;
use lodestone_bag::{BagError, BagWriter, Destination, TopicId};
use lodestone_model::World;
use lodestone_sim::Finished;
use lodestone_topics as topics;
use lodestone_topics::{CLOCK_TOPIC, Kind, Sink, Topic, TopicKey};

const SAMPLES: &[Kind] = &[Kind::Samples];
const THE_REST: &[Kind] = &[Kind::Events, Kind::Latched];
const ALL: &[Kind] = &[Kind::Samples, Kind::Events, Kind::Latched];

pub struct Recorder {
    bag: BagWriter,
    topics: HashMap<TopicKey, TopicId>,
    time_ns: u64,
    /// Between samples; zero keeps them all.
    period_ns: u64,
    ticks_since_sample: u64,
    /// Of what is being written.
    kinds: &'static [Kind],
    error: Option<BagError>,
    recorded: u64,
    flushed: u64,
}

impl Recorder {
    pub fn create(bag: &Destination) -> Result<Self, BagError> {
        Ok(Self::new(BagWriter::create(bag)?, 0))
    }

    /// Carries on after the last whole tick of a bag whose recorder was killed.
    pub fn resume(bag: &Destination) -> Result<Self, BagError> {
        BagWriter::resume(bag, CLOCK_TOPIC).map(|(bag, ticks)| Self::new(bag, ticks))
    }

    fn new(bag: BagWriter, ticks: u64) -> Self {
        Self {
            bag,
            topics: HashMap::default(),
            time_ns: 0,
            period_ns: 0,
            ticks_since_sample: 0,
            kinds: ALL,
            error: None,
            recorded: ticks,
            flushed: ticks,
        }
    }

    /// It then takes samples only this often. Such a bag cannot be resumed.
    pub fn at_rate(self, rate_hz: f64) -> Self {
        Self {
            period_ns: (1e9 / rate_hz).round() as u64,
            ..self
        }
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
        self.ticks_since_sample += 1;
        self.write_topics(finished, if self.is_due(finished) { ALL } else { THE_REST })?;
        self.recorded += 1;
        if self.bag.flush_if_due()? {
            self.flushed = self.recorded;
        }
        Ok(())
    }

    /// For the last tick that was recorded, so that a bag of any rate shows how its run ended.
    pub fn record_end(&mut self, finished: Finished) -> Result<(), BagError> {
        if self.is_due(finished) {
            Ok(())
        } else {
            self.write_topics(finished, SAMPLES)
        }
    }

    fn is_due(&self, Finished { world, tick, .. }: Finished) -> bool {
        self.period_ns == 0 || world.is_due(tick.index, self.period_ns)
    }

    fn write_topics(&mut self, finished: Finished, kinds: &'static [Kind]) -> Result<(), BagError> {
        (self.time_ns, self.kinds) = (finished.tick.index * finished.world.tick_ns, kinds);
        topics::write_answers(self, finished);
        topics::write_plant(self, finished);
        if kinds.contains(&Kind::Samples) {
            self.ticks_since_sample = 0;
        }
        self.error.take().map_or(Ok(()), Err)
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
                let Topic { schema, kind, .. } = *topic;
                let id = self.bag.topic(&lodestone_bag::Topic::ros2(
                    topic.full_name(world),
                    schema.name,
                    schema.text,
                    kind == Kind::Latched,
                ))?;
                *self.topics.entry(topic.key()).or_insert(id)
            }
        };
        self.bag.write(id, self.time_ns, payload);
        Ok(())
    }
}

impl Sink for Recorder {
    fn wants(&mut self, _: &World, topic: &Topic) -> bool {
        self.error.is_none() && self.kinds.contains(&topic.kind)
    }

    fn ticks_covered(&self) -> u64 {
        self.ticks_since_sample
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        if self.error.is_none() {
            self.error = self.try_write(world, topic, payload).err();
        }
    }
}
