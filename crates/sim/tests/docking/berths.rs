//! Astrobee's dock.

use crate::common::{fly, load, responses};
use crate::{latch_events, run};
use lodestone_flight::DockState;
use lodestone_physics::step::ContactEventKind::{Capture, Miss, Release};
use lodestone_physics::{Quat, Vec3, angle_between};
use lodestone_sim::Summary;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::ops::ControlFlow;

/// NASA's positions of a docked robot, for berths 1 and 2.
const COMPLETE_M: [Vec3; 2] = [
    Vec3::new(9.7862, -9.8065, 4.2956),
    Vec3::new(9.7862, -10.3145, 4.2956),
];
const AFT_M: Vec3 = Vec3::new(-0.1595, 0.0, 0.0);
const NEAR: &str = "position_m: [10.5, -9.7, 4.4], navigation: filter";

fn in_module(honey: &str, duration_s: f64, script: &str) -> String {
    format!(
        "world: iss\nduration_s: {duration_s}\nbodies: {{honey: {{model: astrobee, {honey}}}}}\nscript: [{script}]\n"
    )
}

fn until_a_goal_ends(text: &str) -> Summary {
    lodestone::run(&load(text), None, |finished| {
        let has_ended = |robot: &lodestone_sim::MobilityAnswer| robot.outcomes().next().is_some();
        if finished.answers.robots.iter().any(has_ended) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })
}

fn distance_from_berth_m(summary: &Summary) -> f64 {
    (summary.bodies[0].position_m - COMPLETE_M[0]).norm()
}

#[test]
fn it_docks_from_a_hundred_random_starts_on_its_filter() {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut docked = 0;
    let mut at_once = 0;
    let mut peak_n = 0.0_f64;
    for seed in 0..100 {
        let berth = seed % 2;
        let attitude = [(); 4].map(|_| rng.random_range(-1.0..1.0));
        let [x, y, z] = [0.4..1.2, -0.1..0.5, -0.2..0.3].map(|range| rng.random_range(range));
        let start: [f64; 3] = (COMPLETE_M[berth] + Vec3::new(x, y, z)).into();
        let honey = format!("position_m: {start:?}, orientation: {attitude:?}, navigation: filter");
        let text = in_module(
            &honey,
            400.0,
            &format!("{{dock: '-dock -berth {}'}}", berth + 1),
        );
        let summary = until_a_goal_ends(&format!("{text}seed: {seed}"));
        let robot = &summary.bodies[0];
        let upright = Quat::new(Vec3::x() * std::f64::consts::PI * berth as f64);
        let rotation = Quat::new_normalize(robot.orientation.into());
        let port_off_m =
            (robot.position_m - COMPLETE_M[berth] + (rotation * AFT_M - upright * AFT_M)).norm();
        if responses(&summary) == [1]
            && port_off_m < 0.0051
            && angle_between(&rotation, &upright) < 0.035
        {
            docked += 1;
            at_once += i32::from(latch_events(&summary) == [Capture]);
            peak_n = peak_n.max(summary.contacts[0].peak_force_n);
        } else {
            println!("{summary}");
        }
    }
    println!(
        "{docked} docked, {at_once} of them with no miss; the greatest contact force is {peak_n:.1} N"
    );
    assert!(docked >= 99);
}

#[test]
fn it_passes_through_nasas_states_and_stops_its_impellers() {
    let flight = fly(&in_module(
        NEAR,
        150.0,
        "{dock: -dock}, {at_s: 90, dock: -undock}",
    ));
    let robots = flight.ticks.iter().flat_map(|now| &now.answers.robots);
    let mut states = Vec::from_iter(robots.clone().map(|robot| robot.dock.state as i8));
    states.dedup();
    assert_eq!(states, [6, 5, 4, 3, 2, 1, 0, -2, -3, -4]);
    assert!(
        robots
            .filter(|robot| robot.dock.state == DockState::Docked)
            .all(|robot| robot.pilot.progress.mode == "off")
    );
    assert_eq!(
        (responses(&flight.summary), latch_events(&flight.summary)),
        (vec![1, 2], vec![Capture, Release])
    );
    assert!((distance_from_berth_m(&flight.summary) - 0.5).abs() < 0.02);
}

#[test]
fn a_gentle_arrival_is_captured_and_a_fast_or_crooked_one_bounces_off() {
    let drifting = |speed_m_s: f64, yaw_rad: f64| {
        let [x, y, z] = COMPLETE_M[0].into();
        let position = [x + 0.15, y, z];
        let orientation = [0.0, 0.0, (yaw_rad / 2.0).tan(), 1.0];
        let honey = format!(
            "propulsion: idle, position_m: {position:?}, orientation: {orientation:?}, velocity_m_s: [-{speed_m_s}, 0, 0]"
        );
        run(&in_module(&honey, 20.0, ""))
    };
    assert_eq!(latch_events(&drifting(0.02, 0.0)), [Capture]);
    let fast = drifting(0.15, 0.0);
    let crooked = drifting(0.06, 0.35);
    assert_eq!(latch_events(&fast), [Miss]);
    assert!(!latch_events(&crooked).contains(&Capture), "{crooked}");
    assert!(
        [fast, crooked]
            .iter()
            .all(|summary| !summary.contacts.is_empty() && distance_from_berth_m(summary) > 0.1)
    );
}

#[test]
fn with_a_dead_latch_it_tries_three_times_backs_away_and_says_so() {
    let summary = until_a_goal_ends(&in_module(
        NEAR,
        600.0,
        "{latch: {dock: {berth1: disable}}}, {dock: -dock}",
    ));
    assert_eq!(responses(&summary), [-11], "{summary}");
    assert!(
        summary.goals[0]
            .result
            .contains("in try 3; it has backed away")
            && (distance_from_berth_m(&summary) - 0.5).abs() < 0.02
    );
    assert!(summary.failures[0].contains("did not capture"));
}

#[test]
fn after_a_miss_or_a_lost_fix_it_backs_away_and_docks_at_the_next_try() {
    for faults in [
        "{latch: {dock: {berth1: disable}}}, {at_s: 75, latch: {dock: {berth1: arm}}}",
        "{at_s: 30, fault: {body: honey, lose_fix_for_s: 10}}",
    ] {
        let flight = fly(&in_module(
            NEAR,
            200.0,
            &format!("{faults}, {{dock: -dock}}"),
        ));
        let is_recovering = |robot: &lodestone_sim::MobilityAnswer| robot.dock.state as i8 == 14;
        assert!(
            flight
                .ticks
                .iter()
                .flat_map(|now| &now.answers.robots)
                .any(is_recovering),
            "{}",
            flight.summary
        );
        assert!(
            responses(&flight.summary) == [1] && distance_from_berth_m(&flight.summary) < 0.005,
            "{}",
            flight.summary
        );
    }
}

#[test]
fn goals_that_make_no_sense_get_nasas_codes() {
    let code = |honey: &str, flags: &str| {
        until_a_goal_ends(&in_module(honey, 400.0, &format!("{{dock: '{flags}'}}"))).goals[0]
            .response
    };
    let far = "position_m: [11, -6, 4.8]";
    assert_eq!(
        [
            code(NEAR, "-undock"),
            code(NEAR, "-dock -berth 3"),
            code(far, "-dock")
        ],
        [3, -2, -15]
    );
    assert_eq!(code(far, "-dock -return_dock"), 1);
    let later = "{at_s: 90, dock: -dock}, {at_s: 91, dock: -dock -berth 2}, {at_s: 92, teleop: -move -pos 11}";
    assert_eq!(
        responses(&run(&in_module(
            NEAR,
            93.0,
            &format!("{{dock: -dock}}, {later}")
        ))),
        [1, 4, -3, -4]
    );
    let moved = "{dock: -dock}, {at_s: 5, teleop: -move -pos 11}";
    assert_eq!(responses(&run(&in_module(NEAR, 60.0, moved))), [0, 1]);
}

#[test]
fn a_plan_docks_waits_undocks_and_flies_on() {
    let station = |x: f64, commands: serde_json::Value| serde_json::json!({"type": "ModuleBayStation", "coordinate": {"x": x, "y": -9.6, "z": 4.4}, "sequence": commands});
    let docking = serde_json::json!([{"type": "dock", "berth": 2}, {"type": "wait", "duration": 3}, {"type": "undock"}]);
    let plan = serde_json::json!({"sequence": [station(10.6, docking), station(11.0, serde_json::json!([]))]});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, plan.to_string()).unwrap();
    let summary = until_a_goal_ends(&in_module(
        NEAR,
        400.0,
        &format!("{{teleop: '-exec {}'}}", file.path().display()),
    ));
    assert_eq!(
        (responses(&summary), latch_events(&summary)),
        (vec![1], vec![Capture, Release]),
        "{summary}"
    );
    assert!(
        summary.latches[0].latch == "berth2"
            && (summary.bodies[0].position_m.x - 11.0).abs() < 0.02
    );
}
