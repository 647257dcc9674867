//! CDR is laid out as ROS has it, and any schema decodes to the YAML that ROS would print.

use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::{Contact, Contacts};
use lodestone_messages::std_msgs::{Float64MultiArray, Header};
use lodestone_messages::{DecodeError, Decoder, Message, write_yaml};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn fields_are_aligned_from_after_the_header() {
    let bytes = Float64MultiArray {
        data: vec![1.0],
        ..Default::default()
    }
    .encode();
    let expected = [
        [0, 1, 0, 0],
        [0; 4],
        [0; 4],
        [1, 0, 0, 0],
        [0; 4],
        [0; 4],
        [0, 0, 0xf0, 0x3f],
    ];
    assert_eq!(bytes, expected.concat());
}

fn yaml(
    type_name: &str,
    schema_encoding: &str,
    schema: &str,
    payload: &[u8],
) -> Result<String, DecodeError> {
    let mut text = String::new();
    let decoder = Decoder::new("cdr", type_name, schema_encoding, schema)?;
    decoder.walk(payload, |place, leaf| write_yaml(&mut text, place, leaf))?;
    Ok(text)
}

fn message_yaml<M: Message>(message: M) -> String {
    yaml(M::SCHEMA.name, "ros2msg", M::SCHEMA.text, &message.encode()).unwrap()
}

#[test]
fn a_schema_alone_is_enough_to_decode() {
    let header = Header {
        stamp: Time {
            sec: -3,
            nanosec: 7,
        },
        frame_id: "wörld".into(),
    };
    assert_eq!(
        message_yaml(header),
        "stamp:\n  sec: -3\n  nanosec: 7\nframe_id: wörld\n"
    );
}

#[test]
fn lists_numbers_and_text_are_laid_out_as_ros2_topic_echo_does() {
    let contact = Contact {
        bodies: ["no".into(), "a\n'b'".into()],
        peak_force_n: 1e-5,
        max_penetration_m: f64::NAN,
        time_in_contact_s: 2.5e20,
    };
    let item = "- bodies:\n  - 'no'\n  - \"a\\n'b'\"\n  peak_force_n: 1.0e-05\n  max_penetration_m: .nan\n  \
                time_in_contact_s: 2.5e+20\n";
    let header = "header:\n  stamp:\n    sec: 0\n    nanosec: 0\n  frame_id: ''\n";
    let message = Contacts {
        contacts: vec![contact; 2],
        ..Default::default()
    };
    assert_eq!(
        message_yaml(message),
        format!("{header}contacts:\n{item}{item}")
    );
    assert_eq!(
        message_yaml(Contacts::default()),
        format!("{header}contacts: []\n")
    );
}

#[test]
fn constants_defaults_bounds_and_big_endian_are_understood() {
    let schema =
        "int16 A = 1\nstring B=\"x\"\nstring<=9 name \"a=b\" # c\nint16[<=3] few [1]\nwstring wide";
    let payload = [
        &[0, 0, 0, 0][..],
        &[0, 0, 0, 2, b'a', 0, 0, 0],
        &[0, 0, 0, 1, 1, 0, 0, 0],
        &[0, 0, 0, 1, 0, 0, 0, 0xe9],
    ];
    assert_eq!(
        yaml("a/msg/B", "ros2msg", schema, &payload.concat()).unwrap(),
        "name: a\nfew:\n- 256\nwide: é\n"
    );
}

#[test]
fn an_idl_schema_reads_like_its_msg() {
    let idl = r#"================================================================================
IDL: a/msg/B
#include "c/msg/D.idl"
module a { module msg {
  typedef double double__2[2];
  module B_Constants { const string WORD = "}; struct"; };
  @verbatim (language="comment", text="a \" ) brace }" "\n" "more")
  struct B {
    @default (value=1) unsigned long count; // how many
    sequence<c::msg::D, 4> items;
    double__2 pair;
    sequence<string<5>> words;
  };
}; };
================================================================================
IDL: c/msg/D
module c { module msg { /* a flag */ struct D { boolean set; }; }; };"#;
    let msg =
        "uint32 count\nc/D[<=4] items\nfloat64[2] pair\nstring<=5[] words\n===\nMSG: c/D\nbool set";
    let numbers = [0.5_f64, -2.0].map(f64::to_le_bytes).concat();
    let payload = [
        &[0, 1, 0, 0, 7, 0, 0, 0, 1, 0, 0, 0][..],
        &[1, 0, 0, 0, 0, 0, 0, 0],
        &numbers,
        &[0; 4],
    ]
    .concat();
    let expected = "count: 7\nitems:\n- set: true\npair:\n- 0.5\n- -2.0\nwords: []\n";
    assert_eq!(yaml("a/msg/B", "ros2idl", idl, &payload).unwrap(), expected);
    assert_eq!(yaml("a/msg/B", "ros2msg", msg, &payload).unwrap(), expected);
}

#[test]
fn a_schema_that_contains_itself_is_refused() {
    assert_eq!(
        yaml("a/msg/Loop", "ros2msg", "Loop inner", &[0, 1, 0, 0]),
        Err(DecodeError::TooDeep)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_schema_and_no_payload_make_the_decoder_panic(
        schema in "(module a |struct B |typedef |sequence|[{};<>,\"@()é\n\\[\\]]|uint8 |B |x |9999999){0,30}",
        body in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        for encoding in ["ros2msg", "ros2idl"] {
            let text = yaml("a/msg/B", encoding, &schema, &[&[0, 1, 0, 0], &body[..]].concat());
            prop_assert!(text.is_err() || text.is_ok_and(|text| text.ends_with('\n')));
        }
    }

    #[test]
    fn a_message_comes_back_whole_and_no_part_of_it_decodes(names in [".{0,9}", ".{0,9}"], force in -1e9..1e9) {
        let contact = Contact { bodies: names, peak_force_n: force, ..Default::default() };
        let message = Contacts { contacts: vec![contact; 2], ..Default::default() };
        let bytes = message.encode();
        prop_assert_eq!(Contacts::decode(&bytes), Ok(message));
        prop_assert!((0..bytes.len()).all(|length| Contacts::decode(&bytes[..length]).is_err()));
    }
}

#[test]
fn a_message_that_is_longer_than_its_schema_is_refused_unless_the_rest_is_padding() {
    let decode = |body: &[u8]| {
        yaml(
            "a/msg/B",
            "ros2msg",
            "uint8 x",
            &[&[0, 1, 0, 0], body].concat(),
        )
    };
    assert_eq!(decode(&[7, 9, 9, 9]).unwrap(), "x: 7\n");
    assert_eq!(decode(&[7, 0, 0, 0, 0, 0, 0, 0]).unwrap(), "x: 7\n");
    assert_eq!(decode(&[7, 0, 0, 0, 1]), Err(DecodeError::Surplus(4)));
}

#[test]
fn a_services_text_is_not_taken_for_the_schema_of_another_type() {
    let refusal = yaml(
        "a/msg/B",
        "ros2msg",
        "uint8 x\n---\nuint8 y",
        &[0, 1, 0, 0, 1, 2],
    );
    assert_eq!(refusal, Err(DecodeError::UnknownType("a/msg/B".into())));
}
