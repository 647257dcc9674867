//! Capture, hold, break and release.

use crate::common::{assert_relative, fly, load_named, summary_of};
use crate::{extreme, latch_events, run};
use lodestone_physics::BodyId;
use lodestone_physics::step::ContactEventKind::{Break, Capture, Miss, Release};

/// A probe of 4 kg, 5 cm from a free body of 12 kg that has the latch. Their shapes never meet.
fn approach(latch: &str, probe: &str, rest: &str) -> String {
    format!(
        "bodies:
  host:
    shape: {{sphere: 0.1}}
    mass_kg: 12
    latches: {{hook: {{fits: peg, position_m: [0.2, 0, 0], max_offset_m: 0.01, max_angle_rad: 0.1, max_speed_m_s: 0.05, {latch}}}}}
    load_sensors: {{hook: {{latch: hook}}}}
  probe: {{shape: {{sphere: 0.1}}, mass_kg: 4, ports: {{peg: {{fits: peg, position_m: [-0.2, 0, 0]}}}}, {probe}}}
{rest}"
    )
}

const GENTLY: &str = "position_m: [0.45, 0, 0], velocity_m_s: [-0.04, 0, 0]";

#[test]
fn a_capture_keeps_both_momenta_and_loads_the_latch_as_a_spring_would() {
    let flight = fly(&approach("damping_ratio: 0", GENTLY, "duration_s: 1.5"));
    assert_eq!(latch_events(&flight.summary), [Capture]);
    assert!((flight.summary.latches[0].time_s - 1.0).abs() < 0.02);
    // v·√(k·m), with the reduced mass
    assert_relative(
        extreme(&flight.summary, "hook", "fx_min").load[0],
        -0.04 * (1e5_f64 * 3.0).sqrt(),
        1e-3,
    );

    let askew = "position_m: [0.45, 0.004, 0], velocity_m_s: [-0.04, 0, 0], body_rate_rad_s: [0.03, 0, 0.02]";
    let flight = fly(&approach("", askew, "duration_s: 4"));
    flight.assert_momenta_kept(1e-8);
    assert!(
        (flight.last(0).angular_velocity_world - flight.last(1).angular_velocity_world).norm()
            < 1e-6
    );
}

#[test]
fn a_port_that_is_too_fast_too_crooked_or_too_far_aside_is_not_taken() {
    let events =
        |latch: &str, probe: &str| latch_events(&run(&approach(latch, probe, "duration_s: 2")));
    assert_eq!(
        events("", "position_m: [0.45, 0, 0], velocity_m_s: [-0.06, 0, 0]"),
        [Miss]
    );
    assert_eq!(
        events(
            "",
            "position_m: [0.45, 0, 0], velocity_m_s: [-5, 0, 0], collide: true"
        )[0],
        Miss
    );
    assert_eq!(
        events(
            "",
            "position_m: [0.45, 0.011, 0], velocity_m_s: [-0.04, 0, 0]"
        ),
        []
    );
    let rolled = format!("{GENTLY}, orientation: [0.1, 0, 0, 1]");
    assert_eq!(events("", &rolled), [Miss]);
    assert_eq!(events("any_roll: true", &rolled), [Capture]);
    assert_eq!(events("armed: false", GENTLY), []);
    assert_eq!(events("needs_touch: true", GENTLY), []);
}

#[test]
fn it_holds_below_its_break_away_load_and_lets_go_above_it_or_when_told() {
    // Three quarters of a pull on the probe pass through the latch. It is overdamped, so a step
    // overshoots by little.
    let pulled = |newtons: f64| {
        let script = format!(
            "duration_s: 3\nscript: [{{at_s: 2, push: {{body: probe, force_n: [{newtons}, 0, 0]}}}}]"
        );
        run(&approach(
            "break_force_n: 300, damping_ratio: 3",
            GENTLY,
            &script,
        ))
    };
    assert_eq!(latch_events(&pulled(380.0)), [Capture]);
    let broken = pulled(420.0);
    assert_eq!(latch_events(&broken), [Capture, Break]);
    assert_relative(extreme(&broken, "hook", "fx_max").load[0], 300.0, 3e-3);

    let twist = "duration_s: 3\nscript: [{at_s: 2, push: {body: probe, torque_n_m: [3, 0, 0], for_s: 0.1}}]";
    assert_eq!(
        latch_events(&run(&approach("break_torque_n_m: 2", GENTLY, twist))),
        [Capture, Break]
    );

    let ordered = |latch: &str, order: &str| {
        let script =
            format!("duration_s: 4\nscript: [{{at_s: 2, latch: {{host: {{hook: {order}}}}}}}]");
        latch_events(&run(&approach(latch, GENTLY, &script)))
    };
    assert_eq!(ordered("", "release"), [Capture, Release]);
    assert_eq!(
        ordered("rearm_s: 1", "release"),
        [Capture, Release, Capture]
    );
    assert_eq!(ordered("rearm_s: 1", "disable"), [Capture, Release]);
}

#[test]
fn a_magnet_draws_a_port_in_from_within_its_range_only() {
    let from = |gap_m: f64| {
        let probe = format!("position_m: [{}, 0, 0]", 0.4 + gap_m);
        fly(&approach(
            "magnet: {pull_n: 0.05, range_m: 0.05}",
            &probe,
            "duration_s: 10",
        ))
    };
    let near = from(0.04);
    assert_eq!(latch_events(&near.summary), [Capture]);
    near.assert_momenta_kept(1e-12);
    assert_eq!(from(0.051).last(1).velocity_world.norm(), 0.0);
}

#[test]
fn sprung_fingers_let_a_pin_in_and_bear_the_pull_that_would_take_it_out() {
    let steady = "script=[{at_s: 3, push: {body: pin, force_n: [0, 0, 2]}}]";
    let flight = crate::common::fly_scenario(load_named(
        "finger_latch",
        &[steady, "expect=[]", "duration_s=40"],
    ));
    assert!(flight.last(1).position().z < 0.05, "{}", flight.summary);
    let late = &flight.ticks[flight.ticks.len() - 1250..];
    let mean_n = late
        .iter()
        .map(|now| now.tick.last_step.mean_load(BodyId(0)).force.z)
        .sum::<f64>()
        / 1250.0;
    assert_relative(mean_n, 2.0, 0.05);
    assert!(
        summary_of(&load_named("finger_latch", &[])).bodies[1]
            .position_m
            .z
            > 0.2
    );
}
