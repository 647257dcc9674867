//! Our CDR against the middleware's, for every topic that a run publishes.

use lodestone_messages::{Decoder, Value};
use lodestone_model::{ScenarioSource, World};
use lodestone_sim::topics::{self, Sink, Topic};
use r2r::WrappedNativeMsgUntyped;
use serde_json::json;
use std::collections::HashSet;
use std::ops::ControlFlow;

#[derive(Default)]
struct Comparison {
    types: HashSet<&'static str>,
}

fn to_json(value: Value) -> serde_json::Value {
    match value {
        Value::Bool(value) => json!(value),
        Value::Integer(value) => json!(value),
        Value::Float(value) => json!(value),
        Value::Text(value) => json!(value),
        Value::List(items) => items.into_iter().map(to_json).collect(),
        Value::Record(fields) => fields.into_iter().map(|(name, value)| (name, to_json(value))).collect(),
    }
}

impl Sink for Comparison {
    fn wants(&mut self, _: &World, _: &Topic) -> bool {
        true
    }

    fn write(&mut self, _: &World, topic: &Topic, payload: &[u8]) {
        let decoder = Decoder::new(topic.schema.name, topic.schema.text);
        let ours = decoder.decode(payload).unwrap();
        let mut theirs = WrappedNativeMsgUntyped::new_from(topic.schema.name).unwrap();
        theirs.from_serialized_bytes(payload).unwrap();
        assert_eq!(theirs.to_json().unwrap(), to_json(ours), "{}", topic.schema.name);
        self.types.insert(topic.schema.name);
    }
}

#[test]
fn ros_reads_every_message_as_we_meant_it() {
    let settings = vec!["bodies.car={model: car, position_m: [9, 0, 0]}".into()];
    let scenario =
        ScenarioSource { scenario: Some("rendezvous".into()), settings, ..Default::default() }.load().unwrap();
    let mut comparison = Comparison::default();
    lodestone_sim::run(&scenario, None, |finished| {
        finished
            .answers
            .iter()
            .for_each(|answer| topics::write_answer(&mut comparison, finished.world, finished.tick, answer));
        topics::write_plant(&mut comparison, finished);
        ControlFlow::Continue(())
    });
    assert_eq!(comparison.types.len(), 17, "{:?}", comparison.types);
}
