//! Coils as hardware, orbit and formation control, against closed forms and the figures worked out
//! for RINGS.

mod circuits;
#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
mod control;
mod currents;
mod measured;
mod missions;
mod orbit;
mod parts;
mod several;
mod supplies;
mod surroundings;

use common::Flight;
use lodestone_sim::EmffAnswer;

/// The thesis's vehicle with no fans, and a diagonal inertia.
const RINGS: &str = "shape: {sphere: 0.1}, mass_kg: 24.578, inertia_kg_m2: [[0.711, 0, 0], [0, 0.711, 0], [0, 0, 0.711]], \
    coils: [{radius_m: 0.35, turns: 100, circuit: {resistance_ohm: 1, inductance_h: 0.012, capacitors_f: [3.0e-4, 1.0e-5]}}]";

/// Returns a scenario of two [`RINGS`] vehicles, `a` and `b`, each with more keys.
fn pair(duration_s: f64, emff: &str, a: &str, b: &str) -> String {
    format!(
        "duration_s: {duration_s}\nemff: {{{emff}}}\nbodies:\n  a: {{{RINGS}, {a}}}\n  b: {{{RINGS}, {b}}}\n"
    )
}

fn last_emff(flight: &Flight) -> &EmffAnswer {
    &flight.end().answers.emff
}

/// Counts the warnings that a battery is empty.
fn empty_battery_warnings(flight: &Flight) -> usize {
    let warnings = flight.finished().flat_map(|now| &now.answers.emff.warnings);
    warnings
        .filter(|(_, text)| text.contains("battery is empty"))
        .count()
}
