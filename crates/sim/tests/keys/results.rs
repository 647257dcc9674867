//! What a run gives its user: the topics of each tick, and the summary. What only repeats the input is left out.

use lodestone_model::{Scenario, World};
use lodestone_sim::{Ending, Lockstep, ResultCollector};
use lodestone_topics::{Topic, TopicSink, write_answers, write_plant};
use serde_json::Value;

/// They show the scenario, its parameters or its shapes, whether or not anything acts on those.
const ECHOING_TOPICS: [&str; 8] = [
    "/lodestone/world",
    "/lodestone/commands",
    "/markers/bodies",
    "/markers/coils",
    "/markers/zones",
    "robot_description",
    "mob/flight_mode",
    "mob/inertia",
];

/// Runs the two side by side, as far as their first difference.
pub fn differ(first: &Scenario, second: &Scenario) -> bool {
    let mut first = Run::new(first);
    let mut second = Run::new(second);
    while first.ending.is_none() && second.ending.is_none() {
        if first.next_tick() != second.next_tick() {
            return true;
        }
    }
    first.ending != second.ending || first.summary() != second.summary()
}

struct Run {
    simulation: Lockstep,
    results: ResultCollector,
    /// `None` while it goes on.
    ending: Option<Result<(), String>>,
}

/// The payloads of one tick.
#[derive(Default, PartialEq)]
struct Messages {
    bytes: Vec<u8>,
    /// The frames that never move are only what the scenario says, but for the one that shows which way is up.
    last_static_frame: Vec<u8>,
}

impl Run {
    fn new(scenario: &Scenario) -> Self {
        assert!(scenario.last_tick.is_some(), "a scene needs a duration");
        Self {
            simulation: Lockstep::new(scenario).unwrap(),
            results: ResultCollector::new(scenario),
            ending: None,
        }
    }

    fn next_tick(&mut self) -> Messages {
        let mut messages = Messages::default();
        match self.write_and_advance(&mut messages) {
            Ok(false) => {}
            Ok(true) => self.ending = Some(Ok(())),
            Err(cause) => self.ending = Some(Err(cause.to_string())),
        }
        messages
    }

    /// Returns whether that was the last tick.
    fn write_and_advance(
        &mut self,
        messages: &mut Messages,
    ) -> Result<bool, lodestone_sim::SimError> {
        let finished = self.simulation.answer()?;
        self.results.observe(finished);
        write_answers(messages, finished);
        write_plant(messages, finished);
        if self.simulation.is_at_end() {
            return Ok(true);
        }
        self.simulation.advance()?;
        Ok(false)
    }

    /// Without its words, which quote the scenario.
    fn summary(&mut self) -> Value {
        let mut summary = serde_json::json!(self.results.summary(Ok(Ending::Completed)));
        summary["warnings"].take();
        summary["failures"].take();
        for verdict in summary["expectations"].as_array_mut().unwrap() {
            verdict["what"].take();
            verdict["wanted"].take();
        }
        summary
    }
}

impl TopicSink for Messages {
    fn wants(&mut self, _: &World, topic: &Topic) -> bool {
        !ECHOING_TOPICS.contains(&topic.key().name)
    }

    fn write(&mut self, _: &World, topic: &Topic, payload: &[u8]) {
        if topic.key().name == "/tf_static" {
            // The message ends with that frame's quaternion.
            self.last_static_frame = payload[payload.len() - size_of::<[f64; 4]>()..].into();
        } else {
            self.bytes.extend_from_slice(payload);
        }
    }
}
