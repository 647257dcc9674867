//! Goals, flown on the real fans.

#[allow(dead_code)]
mod common;

use common::{Flight, fly, greatest, load};
use lodestone_model::World;
use lodestone_physics::{Quat, Vec3, angle_between, heading};
use lodestone_sim::{Answers, Dynamics, Memory, Role, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Serialize, de::DeserializeOwned};

fn robot(keys: &str, duration_s: f64, script: &str) -> Flight {
    fly(&format!(
        "{{duration_s: {duration_s}, bodies: {{honey: {{{keys}}}}}, script: [{script}]}}"
    ))
}

/// Returns the greatest position and attitude errors along the way.
fn worst_tracking(flight: &Flight) -> (f64, f64) {
    let robots = flight.ticks.iter().map(|now| &now.answers.robots[0]);
    let errors = robots.map(|robot| robot.pilot.progress.error);
    let worst_m = greatest(errors.clone().map(|error| error.position_m));
    (worst_m, greatest(errors.map(|error| error.attitude_rad)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_vehicle_follows_any_move_closely_and_arrives(
        model in prop::sample::select(vec!["astrobee", "astrobee_thesis", "astrobee_rings", "astrobee_rings, mass_kg: 60"]),
        mode in prop::sample::select(vec!["nominal", "difficult"]),
        [x, y, z] in prop::array::uniform3(-1.5..1.5),
        [ax, ay, az] in prop::array::uniform3(-1.0..1.0),
        angle in 0.1..3.1,
    ) {
        let line = format!(r#"{{teleop: '-move -pos "{x} {y} {z}" -att "{angle} {ax} {ay} {az}" -mode {mode}'}}"#);
        let flight = robot(&format!("model: {model}"), 120.0, &line);
        let (worst_m, worst_rad) = worst_tracking(&flight);
        prop_assert_eq!(flight.responses(), [1]);
        prop_assert!(worst_m < 0.003 && worst_rad < 0.01, "strays by {worst_m} m and {worst_rad} rad");
        prop_assert!((flight.last(0).position() - Vec3::new(x, y, z)).norm() < 1e-3);
        prop_assert!(angle_between(&flight.last(0).pose.rotation, &Quat::new(Vec3::new(ax, ay, az).normalize() * angle)) < 1e-3);
    }
}

#[test]
fn a_light_vehicle_takes_the_modes_time_and_a_heavy_one_longer() {
    let arrival = |model: &str| {
        robot(model, 80.0, r#"{teleop: '-move -pos "0 -3 0"'}"#)
            .summary
            .goals[0]
            .ended_s
    };
    assert!((arrival("model: astrobee") - 2.0 * (3.0 / (0.0175_f64 / 2.0)).sqrt()).abs() < 0.02);
    // The fans can give 0.198 N along −y in this gear, and the planner keeps a fifth back.
    let planned_force_n = 24.578 * 4.0 * 3.0 / arrival("model: astrobee_rings").powi(2);
    assert!(
        (0.75..0.8).contains(&(planned_force_n / 0.198)),
        "{planned_force_n}"
    );
}

#[test]
fn a_heading_keeps_the_tilt_and_a_short_position_keeps_the_rest() {
    let keys = "model: astrobee, position_m: [0, 2, 3], orientation: [0.2, 0.1, 0, 1]";
    let flight = robot(keys, 40.0, "{teleop: '-move -pos 0.5 -att 2'}");
    let before = flight.state(0, 0).pose.rotation;
    let after = flight.last(0).pose.rotation;
    assert!((heading(&after) - 2.0).abs() < 1e-3);
    assert!((before.inverse() * Vec3::z() - after.inverse() * Vec3::z()).norm() < 1e-3);
    assert!((flight.last(0).position() - Vec3::new(0.5, 2.0, 3.0)).norm() < 1e-3);
}

#[test]
fn an_idle_robot_spins_up_before_it_moves_and_its_impellers_cancel() {
    let flight = robot(
        "model: astrobee, propulsion: idle",
        12.4,
        "{teleop: '-move -pos 0.2'}",
    );
    assert_eq!(flight.last(0).position(), Vec3::zeros());
    flight.assert_momenta_kept(1e-15);
    let flight = robot(
        "model: astrobee, propulsion: idle",
        30.0,
        "{teleop: '-move -pos 0.2'}",
    );
    assert!(
        (flight.summary.goals[0].ended_s - 12.5 - 2.0 * (0.2 / 0.00875_f64).sqrt()).abs() < 0.05
    );
}

#[test]
fn one_impeller_spinning_up_turns_the_body_the_other_way() {
    let keys = "shape: {sphere: 0.2}, mass_kg: 10, propulsion: idle";
    let model =
        include_str!("../../../models/astrobee.yaml").replace("[0, -1, 0]\n", "[0, 1, 0]\n");
    let model: String = model.lines().map(|line| format!("\n    {line}")).collect();
    let keys = keys.replace(", ", "\n    ");
    let flight = fly(&format!(
        "duration_s: 13\nscript: [{{teleop: -prep}}]\nbodies:\n  honey:\n    {keys}{model}"
    ));
    let expected = -2.0 * 0.001 * 261.799388 / (0.4 * 10.0 * 0.2 * 0.2);
    assert!((flight.last(0).body_rate() - Vec3::y() * expected).norm() < 1e-9);
}

#[test]
fn a_new_goal_preempts_and_the_robot_stops_before_it_turns_back() {
    let flight = robot(
        "model: astrobee_rings",
        90.0,
        "{teleop: '-move -pos 3'}, {at_s: 15, teleop: '-move -pos 0'}",
    );
    assert_eq!(
        (flight.responses(), flight.summary.status),
        (vec![0, 1], Status::Done)
    );
    assert!(flight.last(0).position().norm() < 1e-3);
}

#[test]
fn a_heavy_robot_that_is_still_drifting_comes_to_rest_before_it_departs() {
    for mass_kg in [24.578, 100.0] {
        let keys =
            format!("model: astrobee_rings, mass_kg: {mass_kg}, velocity_m_s: [0, 0, -0.019]");
        let flight = robot(&keys, 80.0, r#"{teleop: '-move -pos "0 0 0.3"'}"#);
        assert_eq!(flight.responses(), [1]);
        let (worst_m, _) = worst_tracking(&flight);
        assert!(worst_m < 0.005);
    }
}

#[test]
fn goals_that_differ_a_little_do_not_stop_the_robot_each_time() {
    let line = |index: u32| {
        format!(
            r#"{{at_s: {index}, teleop: '-move -pos "{} 0 0"'}},"#,
            1.0 + 1e-4 * f64::from(index)
        )
    };
    let flight = robot(
        "model: astrobee_rings",
        30.0,
        &(0..20).map(line).collect::<String>(),
    );
    assert!(
        (flight.last(0).position().x - 1.0019).abs() < 1e-3,
        "{}",
        flight.summary
    );
}

#[test]
fn a_turn_that_is_blocked_fails() {
    let wall = "{shape: {box: [0.1, 2, 2]}, fixed: true, position_m: [0.211, 0, 0]}";
    let flight = fly(&format!(
        "{{duration_s: 30, script: [{{teleop: '-move -att 0.3'}}],
          bodies: {{honey: {{model: astrobee}}, ahead: &wall {wall}, behind: {{<<: *wall, position_m: [-0.211, 0, 0]}}}}}}"
    ));
    assert_eq!(flight.responses(), [-24]);
}

#[test]
fn stop_holds_idle_drifts_and_a_near_goal_is_already_there() {
    let moving =
        "model: astrobee, propulsion: idle, flight_mode: nominal, velocity_m_s: [0.1, 0, 0]";
    assert!(
        robot(moving, 30.0, "{teleop: -stop}")
            .last(0)
            .velocity_world
            .norm()
            < 1e-4
    );
    let drifting = robot(
        "model: astrobee",
        20.0,
        "{teleop: '-move -pos 3'}, {at_s: 10, teleop: -idle}",
    );
    assert!((drifting.last(0).velocity_world.x - 0.0875).abs() < 1e-3);
    let near = robot("model: astrobee", 20.0, "{teleop: '-move -pos 0.04'}");
    assert_eq!(near.responses(), [2]);
    assert!((near.last(0).position().x - 0.04).abs() < 1e-3);
}

#[test]
fn a_robot_pushed_off_its_plan_aborts_and_fails_the_run_unless_that_is_allowed() {
    for (may_fail, status) in [(false, Status::Failed), (true, Status::Done)] {
        let script = format!(
            "{{teleop: '-move -pos 3', may_fail: {may_fail}}}, {{at_s: 2, push: {{body: honey, force_n: [0, 1, 0], for_s: 3}}}}"
        );
        let flight = robot("model: astrobee", 60.0, &script);
        assert_eq!(
            (flight.responses(), flight.summary.status),
            (vec![-23], status)
        );
        assert!(flight.last(0).velocity_world.norm() < 1e-3);
    }
}

#[test]
fn a_scripted_setting_changes_the_flight_and_a_spawned_robot_flies() {
    let flight = fly("
        duration_s: 30
        script:
          - {at_s: 1, spawn: {bumble: {model: astrobee, position_m: [2, 0, 0]}}}
          - {at_s: 2, set: {mobility.planner.accel_share: 1}}
          - {at_s: 4, teleop: '-move -pos 3'}
    ");
    assert!(flight.ticks[62].tick.states.is_empty() && flight.ticks[63].tick.states.len() == 1);
    assert!((flight.summary.goals[0].ended_s - 4.0 - 2.0 * (1.0 / 0.0175_f64).sqrt()).abs() < 0.02);
}

/// Encodes and decodes a value, as sending it between nodes does.
fn round_trip<T: Serialize + DeserializeOwned>(value: &T) -> T {
    postcard::from_bytes(&postcard::to_stdvec(value).unwrap()).unwrap()
}

#[test]
fn nothing_is_lost_when_the_world_ticks_memories_and_answers_are_sent() {
    let text = include_str!("../../../scenarios/rendezvous.yaml");
    let mut dynamics = Dynamics::new(&load(text)).unwrap();
    let world: World = serde_json::from_str(&dynamics.world().to_json()).unwrap();
    assert_eq!(&world, dynamics.world());
    let mut memories: Vec<Memory> = Role::roster(&world)
        .map(|role| role.first_memory(&world))
        .collect();
    for expected in fly(text).ticks {
        let tick = round_trip(dynamics.tick());
        assert_eq!(tick.states, expected.tick.states);
        memories = round_trip(&memories);
        let answers: Answers = memories
            .iter_mut()
            .map(|memory| memory.answer(&world, &tick).unwrap())
            .collect();
        dynamics.advance(&round_trip(&answers)).unwrap();
    }
}
