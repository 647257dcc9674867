//! Contact, latches and docking, as scenarios flown in one process.

mod berths;
#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod facility;
mod grips;
mod impacts;
mod latches;
mod mechanisms;
mod pairs;
mod sensors;

use lodestone_model::Scenario;
use lodestone_physics::step::EventKind;
use lodestone_scenario::ScenarioSource;
use lodestone_sim::Summary;
use std::ops::ControlFlow;

fn shipped(name: &str, settings: &[&str]) -> Scenario {
    let settings = settings.iter().map(ToString::to_string).collect();
    ScenarioSource {
        scenario: Some(name.into()),
        settings,
        ..Default::default()
    }
    .load()
    .unwrap()
}

fn summary_of(scenario: &Scenario) -> Summary {
    lodestone::run(scenario, None, |_| ControlFlow::Continue(()))
}

fn run(text: &str) -> Summary {
    summary_of(&common::load(text))
}

fn responses(summary: &Summary) -> Vec<i32> {
    summary.goals.iter().map(|goal| goal.response).collect()
}

fn latch_events(summary: &Summary) -> Vec<EventKind> {
    summary.latches.iter().map(|own| own.event).collect()
}

/// Its time, and all six components then.
#[track_caller]
fn extreme(summary: &Summary, sensor: &str, of: &str) -> (f64, [f64; 6]) {
    let loads = summary
        .loads
        .iter()
        .find(|own| own.sensor == sensor)
        .unwrap_or_else(|| panic!("{summary}"));
    let own = loads.extremes.iter().find(|own| own.of == of).unwrap();
    (
        own.time_s,
        std::array::from_fn(|part| [own.force_n, own.torque_n_m][part / 3][part % 3]),
    )
}

#[track_caller]
fn assert_near(value: f64, expected: f64, relative: f64) {
    assert!(
        (value - expected).abs() <= relative * expected.abs(),
        "{value} is not within {relative} of {expected}"
    );
}
