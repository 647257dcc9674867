//! Applies each line as a `--set` to a scenario of one ball, and checks that errors name a place.

#![no_main]

use lodestone_scenario::ScenarioSource;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // No input may name a file outside the working folder. A backslash could spell a slash.
    if text.contains(['/', '\\']) {
        return;
    }
    let mut source = ScenarioSource {
        settings: vec!["bodies.a={shape: {sphere: 0.1}, mass_kg: 1}".into()],
        ..Default::default()
    };
    source.settings.extend(text.lines().map(String::from));
    if let Err(error) = source.load() {
        assert!(!error.place().is_empty(), "no place is named: {error}");
    }
});
