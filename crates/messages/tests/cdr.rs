use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::{Contact, Contacts};
use lodestone_messages::std_msgs::{Float64MultiArray, Header};
use lodestone_messages::{DecodeError, Decoder, Message, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn fields_are_aligned_from_after_the_header() {
    let bytes = Float64MultiArray { data: vec![1.0], ..Default::default() }.encode();
    let expected = [[0, 1, 0, 0], [0; 4], [0; 4], [1, 0, 0, 0], [0; 4], [0; 4], [0, 0, 0xf0, 0x3f]];
    assert_eq!(bytes, expected.concat());
}

#[test]
fn a_schema_alone_is_enough_to_decode() {
    let bytes = Header { stamp: Time { sec: -3, nanosec: 7 }, frame_id: "wörld".into() }.encode();
    let stamp = Value::Record(vec![("sec".into(), Value::Integer(-3)), ("nanosec".into(), Value::Integer(7))]);
    let expected = Value::Record(vec![("stamp".into(), stamp), ("frame_id".into(), Value::Text("wörld".into()))]);
    assert_eq!(Decoder::new(Header::SCHEMA.name, Header::SCHEMA.text).decode(&bytes), Ok(expected));
}

#[test]
fn a_schema_that_contains_itself_is_refused() {
    assert_eq!(Decoder::new("a/msg/Loop", "Loop inner").decode(&[0, 1, 0, 0]), Err(DecodeError::TooDeep));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_message_comes_back_whole_and_no_part_of_it_decodes(names in [".{0,9}", ".{0,9}"], force in -1e9..1e9) {
        let contact = Contact { bodies: names, peak_force_n: force, ..Default::default() };
        let message = Contacts { contacts: vec![contact; 2], ..Default::default() };
        let bytes = message.encode();
        prop_assert_eq!(Contacts::decode(&bytes), Ok(message));
        prop_assert!((0..bytes.len()).all(|length| Contacts::decode(&bytes[..length]).is_err()));
    }
}
