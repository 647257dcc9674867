//! Parses a schema as ros2msg and as IDL, and decodes a payload with it.
//!
//! A zero byte separates the schema from the payload.

#![no_main]

use lodestone_messages::{Decoder, write_yaml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let separator = bytes.iter().position(|byte| *byte == 0);
    let (schema, body) = bytes.split_at(separator.unwrap_or(bytes.len()));
    let schema = String::from_utf8_lossy(schema);
    let payload = [&[0, 1, 0, 0], body.get(1..).unwrap_or_default()].concat();
    let in_struct = format!("module p {{ module msg {{ struct T {{ {schema} }}; }}; }};");
    for (encoding, text) in [
        ("ros2msg", &*schema),
        ("ros2idl", &*schema),
        ("ros2idl", &in_struct),
    ] {
        let Ok(decoder) = Decoder::new("cdr", "p/msg/T", encoding, text) else {
            continue;
        };
        let mut yaml = String::new();
        let mut values = 0;
        let _ = decoder.walk(&payload, |place, leaf| {
            write_yaml(&mut yaml, place, leaf);
            values += 1;
        });
        // This is what keeps a huge fixed array from taking for ever.
        assert!(values <= payload.len(), "a value took no bytes");
    }
});
