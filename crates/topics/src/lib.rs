//! What each public topic shows: pure functions of the world and a tick.
//!
//! The recorder and the nodes call the same ones, so a bag holds exactly what was published.

mod contact;
pub mod convert;
mod description;
mod diagnostics;
mod emff;
mod facility;
mod formation;
pub mod inputs;
mod markers;
pub mod mobility;
mod participants;
mod plant;
mod sensors;
mod signals;

pub use convert::stamp;
pub use diagnostics::pause_report;
pub use formation::formation_state;
pub use markers::force_arrow_m;
pub use participants::{write_answer, write_answers};
pub use plant::{write_plant, write_world};

use lodestone_messages::{Message, Schema};
use lodestone_model::World;
use lodestone_physics::BodyId;

pub const CLOCK_TOPIC: &str = "/clock";
pub const MODEL_STATES_TOPIC: &str = "/gazebo/model_states";
pub const TF_TOPIC: &str = "/tf";
pub const WORLD_TOPIC: &str = "/lodestone/world";
pub const COMMANDS_TOPIC: &str = "/lodestone/commands";
pub const CONTACTS_TOPIC: &str = "/contacts";
pub const CONTACT_POINTS_TOPIC: &str = "/contact_points";
pub const TOTALS_TOPIC: &str = "/totals";
pub const FORMATION_STATE_TOPIC: &str = "/formation/state";
pub const LEGS_TOPIC: &str = "/facility/legs";
/// From a table that is outside the simulation.
pub const FACILITY_WRENCH_TOPIC: &str = "/facility/wrench";
// These lie in a body's namespace.
pub const JOINT_STATES_TOPIC: &str = "joint_states";
pub const FANS_TOPIC: &str = "hw/fans";
pub const PROGRESS_TOPIC: &str = "mob/progress";
pub const COIL_WRENCH_TOPIC: &str = "emff/wrench";
pub const COIL_CURRENT_TOPIC: &str = "emff/coil_current";
pub const POWER_TOPIC: &str = "emff/power";
pub const WHEELS_TOPIC: &str = "hw/wheels";
pub const CONTACT_WRENCH_TOPIC: &str = "contact/wrench";

pub const WORLD_FRAME: &str = "world";

/// A topic's namespace, which may be a body's name, and the rest.
pub fn in_namespace(topic: &str) -> (&str, &str) {
    topic
        .trim_start_matches('/')
        .split_once('/')
        .unwrap_or_default()
}

#[derive(Clone, Copy, Debug)]
pub struct Topic<'a> {
    /// Absolute, or relative to the body's namespace.
    name: &'static str,
    body: Option<BodyId>,
    /// The sensor whose name ends the topic's, if the topic is one sensor's.
    sensor: Option<TopicSensor<'a>>,
    pub schema: Schema,
    pub kind: Kind,
}

/// One of a body's sensors that have a topic each under a common name.
#[derive(Clone, Copy, Debug)]
struct TopicSensor<'a> {
    /// Tells the sensor from the others under that name.
    index: usize,
    name: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Of something that goes on, so that any may be left out.
    Samples,
    Events,
    /// Changes of a state, whose last a late subscriber is given.
    Latched,
}

/// Tells topics apart without building their names.
pub type TopicKey = (&'static str, Option<BodyId>, Option<usize>);

/// A topic's name, and the body in whose namespace it lies.
type Place = (&'static str, Option<BodyId>);

impl Topic<'_> {
    pub fn key(&self) -> TopicKey {
        (self.name, self.body, self.sensor.map(|sensor| sensor.index))
    }

    pub fn full_name(&self, world: &World) -> String {
        let Some(body) = self.body.map(|body| &world.bodies[body]) else {
            return self.name.into();
        };
        let sensor = self.sensor.map_or("", |sensor| sensor.name);
        format!("/{}/{}{sensor}", body.name, self.name)
    }
}

/// A bag or a node's publishers.
pub trait Sink {
    /// Asked of every topic in every tick, even with nothing to write, so that it can be advertised.
    fn wants(&mut self, world: &World, topic: &Topic) -> bool;
    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]);

    /// How many ticks this one stands for, in a sink that leaves samples out.
    fn ticks_covered(&self) -> u64 {
        1
    }
}

struct Out<'a, S> {
    sink: &'a mut S,
    world: &'a World,
    payload: Vec<u8>,
}

impl<'a, S: Sink> Out<'a, S> {
    fn new(sink: &'a mut S, world: &'a World) -> Self {
        Self {
            sink,
            world,
            payload: Vec::with_capacity(1024),
        }
    }

    /// For a topic that comes once in each period.
    fn is_due(&self, tick: u64, period_ns: u64) -> bool {
        self.world
            .was_due_within(tick, self.sink.ticks_covered(), period_ns)
    }

    fn one<M: Message>(&mut self, key: Place, message: impl FnOnce() -> M) {
        self.each(key, Kind::Samples, || [message()]);
    }

    fn each<M: Message, I: IntoIterator<Item = M>>(
        &mut self,
        key: Place,
        kind: Kind,
        messages: impl FnOnce() -> I,
    ) {
        self.send(
            Topic {
                name: key.0,
                body: key.1,
                sensor: None,
                schema: M::SCHEMA,
                kind,
            },
            messages,
        );
    }

    fn send<M: Message, I: IntoIterator<Item = M>>(
        &mut self,
        topic: Topic,
        messages: impl FnOnce() -> I,
    ) {
        if self.sink.wants(self.world, &topic) {
            for message in messages() {
                message.encode_into(&mut self.payload);
                self.sink.write(self.world, &topic, &self.payload);
            }
        }
    }
}
