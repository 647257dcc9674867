//! What a topic is, and how its messages reach a bag or a node's publishers.

use lodestone_messages::{Message, Schema};
use lodestone_model::World;
use lodestone_physics::BodyId;

/// A topic that a [`TopicSink`] is offered.
#[derive(Clone, Copy, Debug)]
pub struct Topic<'a> {
    name: TopicName<'a>,
    /// The type of the topic's messages.
    pub schema: Schema,
    /// How the topic's messages may be thinned out or repeated.
    pub kind: TopicKind,
}

impl Topic<'_> {
    /// Returns what tells this topic from all others, without building its name.
    pub fn key(&self) -> TopicKey {
        self.name.key
    }

    /// Builds the topic's absolute name. This allocates, so a sink calls it once for each key.
    pub fn full_name(&self, world: &World) -> String {
        let TopicName { key, part } = self.name;
        let name = key.name.replace("{}", part);
        match key.body {
            Some(body) => format!("/{}/{name}", world.bodies[body].name),
            None => name,
        }
    }
}

/// What a topic's messages are, which decides how a sink treats them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopicKind {
    /// Samples of something that goes on, any of which may be left out.
    Samples,
    /// Things that happen once, none of which may be left out.
    Events,
    /// Changes of a state, the last of which a late subscriber is given.
    Latched,
}

/// Identifies a topic throughout a run, and is cheap to compare and to hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TopicKey {
    /// The topic's name, either absolute or relative to its body's namespace. A `{}` in it stands
    /// for a part that is known only at run time.
    pub name: &'static str,
    body: Option<BodyId>,
    part_index: usize,
}

/// A topic's name, kept in pieces so that no tick has to build it. An absolute name converts into
/// one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TopicName<'a> {
    key: TopicKey,
    part: &'a str,
}

impl From<&'static str> for TopicName<'_> {
    fn from(name: &'static str) -> Self {
        let key = TopicKey {
            name,
            body: None,
            part_index: 0,
        };
        Self { key, part: "" }
    }
}

impl<'a> TopicName<'a> {
    /// Puts `part` in the place of the name's `{}`. The `index` must tell this part from the others
    /// under the same name, and stay the same throughout a run.
    pub fn with_part(mut self, index: usize, part: &'a str) -> Self {
        self.key.part_index = index;
        self.part = part;
        self
    }
}

/// Returns the name of a topic in a body's namespace.
pub(crate) fn on_body<'a>(body: BodyId, name: &'static str) -> TopicName<'a> {
    let mut name = TopicName::from(name);
    name.key.body = Some(body);
    name
}

/// Takes the messages of topics: a bag, or a node's publishers.
pub trait TopicSink {
    /// Returns whether a topic's messages are to be built. It is asked of every topic in every
    /// tick, even with nothing to write, so that the topic can be advertised.
    fn wants(&mut self, world: &World, topic: &Topic) -> bool;

    /// Takes one encoded message of a topic that the sink wants.
    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]);

    /// Returns how many ticks the present one stands for, in a sink that leaves samples out.
    fn ticks_covered(&self) -> u64 {
        1
    }
}

/// Builds and encodes the messages that a sink wants, and no others.
pub(crate) struct TopicWriter<'a, S> {
    /// Where the messages go.
    pub sink: &'a mut S,
    /// The world of the tick that is being written.
    pub world: &'a World,
    /// Scratch for the encoded message.
    payload: Vec<u8>,
}

impl<'a, S: TopicSink> TopicWriter<'a, S> {
    /// Returns a writer to `sink` for one tick.
    pub fn new(sink: &'a mut S, world: &'a World) -> Self {
        Self {
            sink,
            world,
            payload: Vec::with_capacity(1024),
        }
    }

    /// Returns whether a topic that comes once in each period is due in this tick.
    pub fn is_due(&self, tick: u64, period_ns: u64) -> bool {
        self.world
            .was_due_within(tick, self.sink.ticks_covered(), period_ns)
    }

    /// Writes the message of a topic that has one sample in every tick.
    pub fn sample<'n, M: Message>(
        &mut self,
        name: impl Into<TopicName<'n>>,
        message: impl FnOnce() -> M,
    ) {
        self.write(name, TopicKind::Samples, || [message()]);
    }

    /// Writes any number of a topic's messages. An `Option` stands for one or none.
    pub fn write<'n, M: Message, I: IntoIterator<Item = M>>(
        &mut self,
        name: impl Into<TopicName<'n>>,
        kind: TopicKind,
        messages: impl FnOnce() -> I,
    ) {
        let topic = Topic {
            name: name.into(),
            schema: M::SCHEMA,
            kind,
        };
        if self.sink.wants(self.world, &topic) {
            for message in messages() {
                message.encode_into(&mut self.payload);
                self.sink.write(self.world, &topic, &self.payload);
            }
        }
    }
}
