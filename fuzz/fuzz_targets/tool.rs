//! Parses a line as `teleop` and the tools like it do, and turns it into commands.

#![no_main]

use lodestone_model::World;
use lodestone_scenario::ScenarioSource;
use lodestone_teleop::Tool;
use std::sync::LazyLock;

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let source = ScenarioSource {
        settings: vec!["bodies.honey.model=astrobee".into()],
        ..Default::default()
    };
    source.load().unwrap().world
});

libfuzzer_sys::fuzz_target!(|line: &str| {
    let Some(words) = shlex::split(line) else {
        return;
    };
    for tool in [
        Tool::Teleop,
        Tool::Arm,
        Tool::Dock,
        Tool::Perch,
        Tool::Executive,
    ] {
        // A plan is a file, and no input may choose one to be read.
        if let Ok(line) = tool.parse(&words)
            && !words.iter().any(|word| word.contains("-exec"))
        {
            let _ = line.orders(&WORLD, "goal");
        }
    }
});
