//! Reads fields from a run as it goes, with no bag. They are named as for a plot, or are the scenario's signals.

use super::fields::{ANGLES, Names};
use crate::bags::{dotted, is_within};
use crate::export::{STATE_COLUMNS, state_numbers};
use crate::motion::Angles;
use lodestone_input::unknown;
use lodestone_messages::Decoder;
use lodestone_model::World;
use lodestone_physics::BodyId;
use lodestone_sim::Finished;
use lodestone_topics as topics;
use lodestone_topics::convert::{pose, twist};
use lodestone_topics::{Sink, Topic, TopicKey};
use std::collections::{BTreeSet, HashMap};

pub struct Probes {
    sources: Vec<Source>,
    /// Each field's, in the tick last read. NaN where it had none.
    values: Vec<f64>,
    topics: HashMap<TopicKey, Option<Listener>>,
    /// Kept in the first tick only: the topics that there are, and the fields of those that were listened to.
    known: Option<[BTreeSet<String>; 2]>,
}

enum Source {
    Signal(usize),
    /// A body, and a place among its state's columns and then its angles.
    State(BodyId, usize, Angles),
    Topic(String),
}

struct Listener {
    decoder: Decoder,
    name: String,
    /// Each with its path in the message.
    fields: Vec<(usize, String)>,
}

impl Probes {
    pub fn new<'a>(world: &World, fields: impl Iterator<Item = &'a String>) -> Self {
        let source = |field: &String| {
            let signal = world
                .logic_names
                .signals
                .iter()
                .position(|own| own == field)
                .map(Source::Signal);
            let state = || {
                let (body, column) = field.split_once('.')?;
                let column = STATE_COLUMNS
                    .iter()
                    .chain(&ANGLES)
                    .position(|own| *own == column)?;
                Some(Source::State(
                    world.find(body).ok()?,
                    column,
                    Angles::default(),
                ))
            };
            signal
                .or_else(state)
                .unwrap_or_else(|| Source::Topic(dotted(field)))
        };
        let sources = Vec::from_iter(fields.map(source));
        Self {
            values: vec![f64::NAN; sources.len()],
            sources,
            topics: HashMap::new(),
            known: Some(Default::default()),
        }
    }

    pub fn read(&mut self, finished: Finished) -> &[f64] {
        let tick = finished.tick;
        self.known.take_if(|_| tick.index > 0);
        for (source, value) in self.sources.iter_mut().zip(&mut self.values) {
            *value = match source {
                Source::Signal(index) => tick.logic.signals[*index],
                Source::State(body, column, angles) => {
                    let root = tick.states[*body].root();
                    let (pose, twist) = (pose(&root.pose), twist(root.velocity, root.omega));
                    state_numbers(&pose, &twist)
                        .into_iter()
                        .chain(angles.follow(&pose))
                        .nth(*column)
                        .unwrap_or(f64::NAN)
                }
                Source::Topic(_) => f64::NAN,
            };
        }
        if self
            .sources
            .iter()
            .any(|own| matches!(own, Source::Topic(_)))
        {
            topics::write_answers(self, finished);
            topics::write_plant(self, finished);
        }
        &self.values
    }

    /// After the first tick: a field that cannot be there, by its place, and why.
    pub fn stranger(&self, world: &World) -> Option<(usize, String)> {
        let [topics, fields] = self.known.as_ref()?;
        self.sources.iter().enumerate().find_map(|(index, source)| {
            let Source::Topic(path) = source else {
                return None;
            };
            let Some(topic) = topics.iter().rfind(|own| is_within(path, own)) else {
                let known = world
                    .logic_names
                    .signals
                    .iter()
                    .chain(topics)
                    .map(String::as_str);
                return Some((index, unknown("signal or topic", path, known)));
            };
            let mut own = fields
                .iter()
                .filter(|own| is_within(own, topic))
                .map(String::as_str)
                .peekable();
            (own.peek().is_some() && !fields.contains(path))
                .then(|| (index, unknown("numeric field", path, own)))
        })
    }
}

impl Sink for Probes {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        let listener = self.topics.entry(topic.key()).or_insert_with(|| {
            let name = dotted(&topic.full_name(world));
            self.known
                .iter_mut()
                .for_each(|known| known[0].extend([name.clone()]));
            let inside = |(index, source): (usize, &Source)| match source {
                Source::Topic(path) => Some((
                    index,
                    path.strip_prefix(&name)?
                        .strip_prefix('.')
                        .or((*path == name).then_some(""))?
                        .into(),
                )),
                _ => None,
            };
            let fields = Some(Vec::from_iter(
                self.sources.iter().enumerate().filter_map(inside),
            ))
            .filter(|own| !own.is_empty())?;
            Some(Listener {
                decoder: Decoder::new("cdr", topic.schema.name, "ros2msg", topic.schema.text)
                    .ok()?,
                name,
                fields,
            })
        });
        listener.is_some()
    }

    fn write(&mut self, _: &World, topic: &Topic, payload: &[u8]) {
        let (Some(Some(listener)), mut names) = (self.topics.get(&topic.key()), Names::default())
        else {
            return;
        };
        // These bytes were just encoded by the same schema.
        let _ = listener.decoder.walk(payload, |place, leaf| {
            let named = names.path_by_name(place, leaf);
            let Some(value) = leaf.number() else { return };
            for path in named.iter().chain([&place.path]) {
                self.known
                    .iter_mut()
                    .for_each(|known| known[1].extend([format!("{}.{path}", listener.name)]));
                listener
                    .fields
                    .iter()
                    .filter(|own| own.1 == *path)
                    .for_each(|own| self.values[own.0] = value);
            }
        });
    }
}
