//! Walks every key of the scenario and model formats, and shows that changing it changes a result or is refused.
//!
//! The keys come from the JSON Schema, which `tests/test_schema.py` holds to the types that files are read into. A model
//! file has the keys of a scenario's body. `changes.txt` lists the changes, so a new key needs a line there.

mod results;
mod schema;

use lodestone_input::InputError;
use lodestone_model::{Scenario, ScriptLine};
use lodestone_scenario::{ScenarioSource, with_settings};
use lodestone_stored::{BAG_FORMAT, command_from_json};
use rayon::prelude::*;

/// Only the `lodestone` program acts on these, so `crates/cli/tests/keys.rs` has their test.
const KEYS_OF_THE_PROGRAM: [&str; 8] = [
    "description",
    "environment.zones.z.name",
    "environment.zones.z.index",
    "environment.zones_stamp_ns",
    "guests",
    "record.rate_hz",
    "record.topics",
    "record.compress",
];

/// One line of `changes.txt`.
struct Change {
    line: usize,
    /// A shipped name or a path. `None` is the empty world.
    scenario: Option<&'static str>,
    /// The settings that both runs have.
    context: Vec<&'static str>,
    /// A command that both runs get in their first tick, as JSON.
    command: Option<&'static str>,
    /// The `path=value` that only the second run has.
    setting: &'static str,
    /// Words of the error, if the setting is to be refused.
    refusal: Option<&'static str>,
}

fn changes() -> Vec<Change> {
    let mut changes = Vec::new();
    let mut scenario = None;
    let mut scene_settings = Vec::new();
    let mut command = None;
    for (index, text) in include_str!("changes.txt").lines().enumerate() {
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        if let Some(name) = text.strip_prefix('@') {
            scenario = Some(name.trim()).filter(|name| !name.is_empty());
            scene_settings.clear();
            command = None;
        } else if let Some(json) = text.strip_prefix("> ") {
            command = Some(json);
        } else if let Some(setting) = text.strip_prefix("+ ") {
            scene_settings.push(setting);
        } else {
            let (settings, refusal) = match text.split_once(" => ") {
                Some((settings, words)) => (settings, Some(words)),
                None => (text, None),
            };
            let mut context = scene_settings.clone();
            context.extend(settings.split("; "));
            let setting = context.pop().unwrap();
            changes.push(Change {
                line: index + 1,
                scenario,
                context,
                command,
                setting,
                refusal,
            });
        }
    }
    changes
}

fn load(scenario: Option<&str>, settings: &[&str]) -> Result<Scenario, InputError> {
    let settings = settings.iter().map(ToString::to_string).collect();
    ScenarioSource {
        scenario: scenario.map(Into::into),
        params: Vec::new(),
        settings,
    }
    .load()
}

impl Change {
    fn check(&self) -> Result<(), String> {
        let before = load(self.scenario, &self.context)
            .map_err(|error| format!("its scene is refused: {error}"))?;
        match (with_settings(&before, &[self.setting.into()]), self.refusal) {
            (Ok(after), None) => {
                let has_effect = results::differ(&self.commanded(before), &self.commanded(after));
                if has_effect {
                    Ok(())
                } else {
                    Err("it is accepted, and changes no result".into())
                }
            }
            (Ok(_), Some(_)) => Err("it is accepted".into()),
            (Err(error), Some(words)) if error.to_string().contains(words) => Ok(()),
            (Err(error), _) => Err(format!("it is refused: {error}")),
        }
    }

    fn commanded(&self, mut scenario: Scenario) -> Scenario {
        if let Some(json) = self.command {
            let command = command_from_json(BAG_FORMAT, json).unwrap();
            scenario.script.insert(
                0,
                ScriptLine {
                    tick: 0,
                    command,
                    may_fail: false,
                    scripted: true,
                },
            );
        }
        scenario
    }
}

#[test]
fn every_key_of_the_schema_has_a_change() {
    let schema = schema::Schema::read();
    let changes = changes();
    let paths = changes
        .iter()
        .map(|change| change.setting.split('=').next().unwrap());
    let mut unwalked = schema.all_keys();
    for path in paths.chain(KEYS_OF_THE_PROGRAM) {
        for key in schema.keys_along(path) {
            unwalked.remove(&key);
        }
    }
    println!(
        "{} changes walk {} keys",
        changes.len(),
        schema.all_keys().len()
    );
    assert!(
        unwalked.is_empty(),
        "changes.txt has no line for these keys: {unwalked:#?}"
    );
}

#[test]
fn every_change_changes_a_result_or_is_refused() {
    let failure = |change: &Change| {
        let cause = change.check().err()?;
        Some(format!(
            "changes.txt:{}: {}: {cause}",
            change.line, change.setting
        ))
    };
    let failures: Vec<String> = changes().par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn a_value_that_is_only_stored_or_repeated_is_no_result() {
    let scene = [
        "duration_s=1",
        "bodies.honey={model: astrobee, navigation: filter}",
        "expect=[{body: honey, measure: x_m, at_most: 1}]",
    ];
    let before = load(None, &scene).unwrap();
    for idle in [
        "worlds.iss.air_density_kg_m3=2",
        "mobility.modes.nominal.tolerance_m=0.3",
        "expect.0.at_most=2",
    ] {
        assert!(
            !results::differ(&before, &with_settings(&before, &[idle.into()]).unwrap()),
            "{idle}"
        );
    }
}

#[test]
fn a_joint_that_is_made_fixed_stays_at_its_position() {
    let settings = [
        "bodies.a={model: tests/keys/arm.urdf}",
        "bodies.a.joints={shoulder: {type: fixed, position: 0.5}, grip: {type: fixed, position: 0.05}}",
    ];
    let world = load(None, &settings).unwrap().world;
    let body = &world.bodies[0];
    let finger = body.frame("finger").unwrap();
    let pose =
        body.mechanism.link_states(&body.start.state)[finger.link.0].pose * finger.link_from_frame;
    // The finger lies 0.7 m along the arm and 0.05 m across it, from a shoulder at x = 0.2 m.
    let (sine, cosine) = 0.5_f64.sin_cos();
    assert!((pose.translation.x - (0.2 + 0.7 * cosine - 0.05 * sine)).abs() < 1e-12);
    assert!((pose.translation.y - (0.7 * sine + 0.05 * cosine)).abs() < 1e-12);
}
