//! `--set`, one to a line, on a scenario of one ball.

#![no_main]

use lodestone_scenario::{ScenarioSource};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // No input may choose a file outside the working folder to be read. A backslash could spell a slash.
    if text.contains(['/', '\\']) {
        return;
    }
    let ball = "bodies.a={shape: {sphere: 0.1}, mass_kg: 1}";
    let settings = [ball]
        .into_iter()
        .chain(text.lines())
        .map(Into::into)
        .collect();
    if let Err(error) = (ScenarioSource {
        settings,
        ..Default::default()
    })
    .load()
    {
        assert!(
            !error.to_string().starts_with(": "),
            "the error names no place: {error}"
        );
    }
});
