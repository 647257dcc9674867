//! The soft capture and berthing mechanisms, and the arm. Their shipped scenarios have expectations
//! of their own.

use crate::common::{assert_relative, fly, fly_scenario, load_named, summary_of};
use crate::run;
use lodestone_sim::Summary;

fn ending(summary: &Summary) -> [&str; 2] {
    [&summary.logic.outcome, &summary.logic.stopped_by]
        .map(|name| name.as_deref().unwrap_or_default())
}

#[test]
fn a_capture_keeps_momentum_and_one_far_outside_the_envelope_is_stopped_by_an_extension() {
    let askew = ["bodies.hubble={position_m: [0.16, 0.03, -0.02], rpy_deg: [1, 0.5, -0.5]}"];
    let flight = fly_scenario(load_named("soft_capture", &askew));
    assert_eq!(ending(&flight.summary), ["full", "latched"]);
    flight.assert_momenta_kept(1e-3);
    let from = |place: &str| {
        summary_of(&load_named(
            "soft_capture",
            &[&format!("bodies.hubble={place}")],
        ))
    };
    assert_eq!(
        ending(&from("{position_m: [0.15, 0, 0], rpy_deg: [12, 0, 0]}")),
        ["none", "extension"]
    );
    assert_eq!(
        ending(&from("{position_m: [0.15, 0, 0], rpy_deg: [6.5, 0, 0]}")),
        ["none", "separation"]
    );
}

#[test]
fn a_latch_that_stalls_opens_all_four_again() {
    let weak = [
        "bodies.station.joints.crank3={limits: [-1, 3.5]}",
        "duration_s=130",
    ];
    let summary = summary_of(&load_named("berthing", &weak));
    let states = Vec::from_iter(
        summary
            .logic
            .states
            .iter()
            .map(|entry| entry.state.as_str()),
    );
    assert_eq!(
        states,
        [
            "approaching",
            "reaching",
            "drawing",
            "reopening",
            "reopened"
        ]
    );
    assert_eq!(ending(&summary)[0], "not_berthed");
}

const ARM: &str = "bodies: {arm: {model: berthing_arm}}
signals:
  x: {body: arm, link: tip, measure: x_m}
  y: {body: arm, link: tip, measure: y_m}
  z: {body: arm, link: tip, measure: z_m}
  yaw: {body: arm, link: tip, measure: yaw_rad}
";

/// Runs a script on the arm, and returns its tip's x, y, z and yaw at the end.
fn tip_after(duration_s: f64, script: &str) -> Vec<f64> {
    let text = format!("{ARM}duration_s: {duration_s}\nscript: [{script}]");
    fly(&text).end().tick.logic.signals.clone()
}

#[test]
fn the_arms_tip_goes_where_a_twist_sends_it_within_its_limits() {
    let moved = tip_after(
        40.0,
        "{manipulator: {body: arm, velocity_m_s: [-0.02, 0.03, 0.01], rate_rad_s: [0, 0, 0.005], for_s: 16}}",
    );
    for (value, expected) in moved.iter().zip([8.2 - 0.32, 0.48, 0.16, 0.08]) {
        assert!((value - expected).abs() < 1e-3, "{moved:?}");
    }
    let hurried = tip_after(
        30.0,
        "{manipulator: {body: arm, velocity_m_s: [0, 0, 5], for_s: 4}}",
    );
    assert!(
        (0.1..0.2401).contains(&hurried[2]) && (hurried[0] - 8.2).abs() < 1e-3,
        "{hurried:?}"
    );
}

#[test]
fn pushed_at_its_tip_the_arm_yields_by_its_servos_by_its_booms_alone_or_freely() {
    let yields = |mode: &str| {
        tip_after(
            20.0,
            &format!(
                "{{manipulator: {{body: arm, mode: {mode}}}}}, {{push: {{body: arm, link: tip, force_n: [0, 10, 0]}}}}"
            ),
        )[1]
    };
    let [held, braked, limp] = ["hold", "brake", "limp"].map(yields);
    // The shoulder's servo and the wrist's, each a spring of 2e5 N·m/rad, in series with what the
    // brakes leave.
    assert_relative(
        held - braked,
        10.0 * (8.2 * 8.2 + 1.0) * (1.0 / 2e5 - 1.0 / 1e7),
        0.02,
    );
    assert!(
        braked > 2e-4 && limp > 100.0 * held,
        "{held}, {braked}, {limp}"
    );
}

#[test]
fn a_rule_must_hold_without_a_break_and_a_state_gives_its_commands_once() {
    let summary = run("duration_s: 20
tick_s: 0.01
bodies: {ball: {shape: {sphere: 0.1}, mass_kg: 1, velocity_m_s: [1, 0, 0]}}
signals: {x: {body: ball, measure: x_m, resolution: 0.5}, far: x >= 2}
states:
  out: {next: {back: far}}
  back: {do: [{push: {body: ball, force_n: [-2, 0, 0], for_s: 1}}], next: {home: x < 0 and state_s > 1}}
  home: {}
stop: {lingering: {when: far, for_s: 1.1}, gone: {when: x < 0, for_s: 0.5}}
outcomes: {returned: x < 0, lost: true}");
    let entered = Vec::from_iter(summary.logic.states.iter().map(|entry| entry.time_s));
    assert!(
        entered
            .iter()
            .zip([0.0, 1.75, 4.75])
            .all(|(time_s, expected)| (time_s - expected).abs() < 0.025),
        "{summary}"
    );
    assert!(
        ending(&summary) == ["returned", "gone"]
            && (summary.time_s - entered[2] - 0.5).abs() < 1e-9,
        "{summary}"
    );
}
