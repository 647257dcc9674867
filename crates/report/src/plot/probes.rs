//! Reads fields from a run as it goes, with no bag. A field is named as for a plot, or is one of
//! the scenario's signals.

use super::fields::{ANGLES, ItemNames};
use crate::motion::UnwrappedAngles;
use lodestone_input::UnknownName;
use lodestone_messages::{Decoder, dotted, is_within};
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_sim::FinishedTick;
use lodestone_topics as topics;
use lodestone_topics::convert::{STATE_COLUMNS, pose, state_numbers, twist};
use lodestone_topics::{Topic, TopicKey, TopicSink};
use std::collections::{BTreeSet, HashMap};

/// Reads a list of numeric fields from each finished tick of a simulation.
pub struct Probes {
    sources: Vec<ProbeSource>,
    /// The value of each field in the tick last read, or NaN where it had none.
    values: Vec<f64>,
    /// The reader of each topic met so far, or `None` if no field is in that topic.
    readers: HashMap<TopicKey, Option<ProbedTopic>>,
    /// The names seen in the first tick. It is `None` from the second tick on.
    seen: Option<SeenNames>,
}

#[derive(Default)]
struct SeenNames {
    topics: BTreeSet<String>,
    /// The numeric fields of the topics that were read.
    fields: BTreeSet<String>,
}

enum ProbeSource {
    /// The index of one of the scenario's signals.
    Signal(usize),
    State {
        body: BodyId,
        /// The index into [`STATE_COLUMNS`] followed by [`ANGLES`].
        column: usize,
        angles: UnwrappedAngles,
    },
    /// The dotted path of a topic and a field in it.
    Topic(String),
}

struct ProbedTopic {
    decoder: Decoder,
    name: String,
    /// The index of each probe of this topic, with its field's path in the message.
    fields: Vec<(usize, String)>,
}

impl ProbeSource {
    fn new(world: &World, field: &str) -> Self {
        let signals = &world.logic_names.signals;
        if let Some(index) = signals.iter().position(|signal| signal == field) {
            return Self::Signal(index);
        }
        let mut columns = STATE_COLUMNS.iter().chain(&ANGLES);
        if let Some((body, column)) = field.split_once('.')
            && let Some(column) = columns.position(|name| *name == column)
            && let Ok(body) = world.find(body)
        {
            return Self::State {
                body,
                column,
                angles: UnwrappedAngles::default(),
            };
        }
        Self::Topic(dotted(field))
    }

    fn topic_path(&self) -> Option<&str> {
        match self {
            Self::Topic(path) => Some(path),
            Self::Signal(_) | Self::State { .. } => None,
        }
    }
}

impl Probes {
    /// Returns probes for the named fields. The names are checked only after the first tick.
    pub fn new<'a>(world: &World, fields: impl Iterator<Item = &'a String>) -> Self {
        let sources: Vec<_> = fields.map(|field| ProbeSource::new(world, field)).collect();
        Self {
            values: vec![f64::NAN; sources.len()],
            sources,
            readers: HashMap::new(),
            seen: Some(SeenNames::default()),
        }
    }

    /// Returns the value of each field in a finished tick, or NaN where the tick has none.
    pub fn read(&mut self, finished: FinishedTick) -> &[f64] {
        let tick = finished.tick;
        if tick.index > 0 {
            self.seen = None;
        }
        let mut needs_topics = false;
        for (source, value) in self.sources.iter_mut().zip(&mut self.values) {
            *value = match source {
                ProbeSource::Signal(index) => tick.logic.signals[*index],
                ProbeSource::State {
                    body,
                    column,
                    angles,
                } => {
                    let root = tick.states[*body].root();
                    let pose = pose(&root.pose);
                    let state = state_numbers(&pose, &twist(root.velocity, root.omega));
                    let mut columns = state.into_iter().chain(angles.update(&pose));
                    columns.nth(*column).unwrap_or(f64::NAN)
                }
                ProbeSource::Topic(_) => {
                    needs_topics = true;
                    f64::NAN
                }
            };
        }
        if needs_topics {
            topics::write_answers(self, finished);
            topics::write_plant(self, finished);
        }
        &self.values
    }

    /// Returns the index of the first field that the run cannot have, and why not.
    /// Call it after reading the first tick, and before the second.
    pub fn unknown_field(&self, world: &World) -> Option<(usize, UnknownName)> {
        let SeenNames { topics, fields } = self.seen.as_ref()?;
        for (index, source) in self.sources.iter().enumerate() {
            let Some(path) = source.topic_path() else {
                continue;
            };
            let Some(topic) = topics.iter().rfind(|topic| is_within(path, topic)) else {
                let known = world.logic_names.signals.iter().chain(topics);
                let cause = UnknownName::new("signal or topic", path, known.map(String::as_str));
                return Some((index, cause));
            };
            let mut known: Vec<&str> = fields.iter().map(String::as_str).collect();
            known.retain(|field| is_within(field, topic));
            if !known.is_empty() && !fields.contains(path) {
                return Some((index, UnknownName::new("numeric field", path, known)));
            }
        }
        None
    }
}

impl ProbedTopic {
    /// Returns a reader for the topic with this dotted name, or `None` if no probe is in it.
    fn new(topic: &Topic, name: String, sources: &[ProbeSource]) -> Option<Self> {
        let mut fields = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            if let Some(path) = source.topic_path().filter(|path| is_within(path, &name)) {
                fields.push((index, path[name.len()..].trim_start_matches('.').into()));
            }
        }
        if fields.is_empty() {
            return None;
        }
        let decoder = Decoder::new("cdr", topic.schema.name, "ros2msg", topic.schema.text).ok()?;
        Some(Self {
            decoder,
            name,
            fields,
        })
    }
}

impl TopicSink for Probes {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        let reader = self.readers.entry(topic.key()).or_insert_with(|| {
            let name = dotted(&topic.full_name(world));
            if let Some(seen) = &mut self.seen {
                seen.topics.insert(name.clone());
            }
            ProbedTopic::new(topic, name, &self.sources)
        });
        reader.is_some()
    }

    fn write(&mut self, _: &World, topic: &Topic, payload: &[u8]) {
        let Some(Some(reader)) = self.readers.get(&topic.key()) else {
            return;
        };
        let mut store = |path: &str, value: f64| {
            if let Some(seen) = &mut self.seen {
                seen.fields.insert(format!("{}.{path}", reader.name));
            }
            for (index, _) in reader.fields.iter().filter(|(_, field)| field == path) {
                self.values[*index] = value;
            }
        };
        let mut names = ItemNames::default();
        // Decoding cannot fail, since these bytes were just encoded by the same schema.
        let _ = reader.decoder.walk(payload, |place, leaf| {
            let path_by_name = names.path_by_name(place, leaf);
            let Some(value) = leaf.number() else { return };
            if let Some(path) = path_by_name {
                store(&path, value);
            }
            store(&place.path, value);
        });
    }
}
