//! Several formations that fly at once, each under its own name.

use crate::common::{Flight, assert_near, fly, load};
use lodestone_scenario::with_settings;

/// Two pairs, so far apart that each hardly feels the other.
const TWO_PAIRS: &str = "
duration_s: 400
tick_s: 0.1
bodies:
  a: {model: emff_sat}
  b: {model: emff_sat, position_m: [1.5, 0, 0]}
  c: {model: emff_sat, position_m: [0, 1000, 0]}
  d: {model: emff_sat, position_m: [1.5, 1000, 0]}
script:
  - formation: {name: left, members: [a, b], range_m: 1.4}
";

fn final_range_m(flight: &Flight, first: usize, second: usize) -> f64 {
    (flight.last(first).position() - flight.last(second).position()).norm()
}

fn outcomes(flight: &Flight) -> Vec<(&str, i32)> {
    let goals = flight.summary.goals.iter();
    let mut outcomes: Vec<_> = goals
        .map(|goal| (goal.body.as_str(), goal.response))
        .collect();
    outcomes.sort_unstable();
    outcomes
}

#[test]
fn two_formations_reach_their_own_ranges_as_each_would_alone() {
    let alone = fly(TWO_PAIRS);
    let both = fly(&format!(
        "{TWO_PAIRS}  - formation: {{members: [c, d], range_m: 1.6}}"
    ));
    assert_eq!(outcomes(&both), [("formation", 1), ("formation/left", 1)]);
    assert_near(final_range_m(&both, 0, 1), 1.4, 1e-3);
    assert_near(final_range_m(&both, 2, 3), 1.6, 1e-3);
    assert_near(
        final_range_m(&both, 0, 1),
        final_range_m(&alone, 0, 1),
        1e-9,
    );
    assert_near(final_range_m(&alone, 2, 3), 1.5, 1e-9);
}

#[test]
fn a_goal_that_takes_a_member_pre_empts_its_formation() {
    let line = "{at_s: 2, formation: {name: right, members: [a, b], range_m: 1.6}}";
    let flight = fly(&format!("{TWO_PAIRS}  - {line}"));
    assert_eq!(
        outcomes(&flight),
        [("formation/left", 0), ("formation/right", 1)]
    );
    assert_near(final_range_m(&flight, 0, 1), 1.6, 1e-3);
}

#[test]
fn a_name_that_fits_no_topic_or_no_formation_is_refused() {
    let refusal = |setting: &str| with_settings(&load(TWO_PAIRS), &[setting.into()]).unwrap_err();
    assert!(
        refusal("script.0.formation.name=a b")
            .cause()
            .contains("cannot name a formation")
    );
    let misspelt = refusal("script.1={formation: {name: lefft, release: true}}");
    assert!(misspelt.cause().contains("did you mean 'left'"));
}

#[test]
fn a_release_without_a_name_is_refused_while_only_named_formations_fly() {
    let flight = fly(&format!(
        "{TWO_PAIRS}  - {{at_s: 2, formation: {{release: true}}}}"
    ));
    assert_eq!(
        outcomes(&flight),
        [("formation", -1), ("formation/left", 1)]
    );
    assert!(flight.summary.goals[0].result.contains("to release: left"));
}

#[test]
fn a_holding_formation_that_loses_a_member_says_whom_it_lets_go() {
    let line = "{at_s: 390, formation: {name: right, members: [b, e], range_m: 1.9}}";
    let scenario = format!("{TWO_PAIRS}  - {line}").replace(
        "script:",
        "  e: {model: emff_sat, position_m: [3.5, 0, 0]}\nscript:",
    );
    let summary = fly(&scenario).summary;
    let printed = summary.warnings.join("\n");
    assert!(
        printed.contains("it lets go of a, because formation/right took b"),
        "{printed}"
    );
    assert_eq!(
        summary.formation_under_way.as_deref(),
        Some("script.1 (right)")
    );
}
