//! Decodes a payload both as a struct and by its schema, and checks that the two agree.
//!
//! The first byte picks the message type.

#![no_main]

use lodestone_messages::{
    Decoder, Message, diagnostic_msgs, gazebo_msgs, sensor_msgs, tf2_msgs, visualization_msgs,
};
use std::sync::OnceLock;

fn decode<M: Message>(payload: &[u8], decoder: &OnceLock<Decoder>) {
    let decoder = decoder
        .get_or_init(|| Decoder::new("cdr", M::SCHEMA.name, "ros2msg", M::SCHEMA.text).unwrap());
    let typed = M::decode(payload);
    let by_schema = decoder.walk(payload, |_, _| {});
    assert_eq!(typed.as_ref().err(), by_schema.as_ref().err());
    if let Ok(message) = typed {
        let bytes = message.encode();
        assert_eq!(M::decode(&bytes).unwrap().encode(), bytes);
    }
}

const TYPES: [fn(&[u8], &OnceLock<Decoder>); 5] = [
    decode::<diagnostic_msgs::DiagnosticArray>,
    decode::<gazebo_msgs::ModelStates>,
    decode::<sensor_msgs::JointState>,
    decode::<tf2_msgs::TFMessage>,
    decode::<visualization_msgs::MarkerArray>,
];
static DECODERS: [OnceLock<Decoder>; TYPES.len()] = [const { OnceLock::new() }; TYPES.len()];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [choice, payload @ ..] = bytes {
        let index = usize::from(*choice) % TYPES.len();
        TYPES[index](payload, &DECODERS[index]);
    }
});
