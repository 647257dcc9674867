//! The perch behaviour, on a handrail.

use crate::common::{load, responses};
use lodestone_flight::{ArmState, PerchState};
use lodestone_physics::{Pose, Vec3};
use lodestone_sim::Summary;
use std::ops::ControlFlow;

/// Where the gripper of a deployed arm is on the robot, by adding up the joints of NASA's arm.
const GRASP_M: Vec3 = Vec3::new(-0.316, 0.0, -0.1797);
/// The middle of the bar, on the handrail.
const BAR_M: Vec3 = Vec3::new(0.0615, 0.0, 0.0);

/// What a run has shown of its robot.
struct PerchFlight {
    summary: Summary,
    /// The states of perching, in the order in which they came.
    states: Vec<i8>,
    /// How far the gripper was from the middle of the bar when the robot was last perched.
    grip_error_m: f64,
    last_pose: Pose,
    last_arm_state: Option<ArmState>,
}

/// Flies `script` until `goals` goals have ended, and for a tick more.
fn fly(honey: &str, rail: &str, script: &str, goals: usize) -> PerchFlight {
    let text = format!(
        "duration_s: 400\nbodies:\n  honey: {{model: astrobee_arm, {honey}}}\n  \
         rail: {{model: handrail, {rail}}}\nscript: [{script}]\n"
    );
    let mut states = Vec::new();
    let mut grip_error_m = f64::NAN;
    let mut last_pose = Pose::identity();
    let mut last_arm_state = None;
    let mut ended = 0;
    let summary = lodestone::run(&load(&text), None, |finished| {
        let robot = &finished.answers.robots[0];
        states.push(robot.perch.state as i8);
        let [honey, rail] = [0, 1].map(|body| finished.tick.states[body].pose);
        if robot.perch.state == PerchState::Perched {
            let gap = (honey * Pose::from(GRASP_M)).inverse() * rail * Pose::from(BAR_M);
            grip_error_m = gap.translation.vector.norm();
        }
        last_pose = honey;
        last_arm_state = robot.arm.as_ref().map(|arm| arm.state);
        if ended >= goals {
            return ControlFlow::Break(());
        }
        ended += robot.outcomes().count();
        ControlFlow::Continue(())
    });
    states.dedup();
    PerchFlight {
        summary,
        states,
        grip_error_m,
        last_pose,
        last_arm_state,
    }
}

#[test]
fn a_robot_perches_through_nasas_states_and_leaves_again() {
    let script = "{perch: -perch}, {at_s: 110, perch: -perch}, {at_s: 111, perch: -unperch}";
    let flight = fly("position_m: [0.9, 0.2, 0.1]", "", script, 3);
    assert_eq!(responses(&flight.summary), [1, 4, 2], "{}", flight.summary);
    let perching = [11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];
    let unperching = [-2, -3, -4, -5, -6, 0];
    assert_eq!(flight.states, [&perching[..], &unperching].concat());
    assert!(flight.grip_error_m < 0.015, "{}", flight.grip_error_m);
    let backed_off_m = BAR_M - GRASP_M + Vec3::x() * 0.3;
    assert!((flight.last_pose.translation.vector - backed_off_m).norm() < 0.03);
    assert_eq!(flight.last_arm_state, Some(ArmState::Stowed));
}

#[test]
fn a_robot_that_is_upside_down_perches_so_on_a_turned_rail_by_its_filter() {
    let honey =
        "position_m: [1.1, 2.9, 3], orientation: [0.7071, 0.7071, 0, 0], navigation: filter";
    let rail = "position_m: [1, 2, 3], orientation: [0, 0, 0.7071, 0.7071]";
    let flight = fly(honey, rail, "{perch: -perch}", 1);
    assert_eq!(responses(&flight.summary), [1], "{}", flight.summary);
    assert!(flight.grip_error_m < 0.02, "{}", flight.grip_error_m);
    assert!((flight.last_pose.rotation * Vec3::z()).z < -0.99);
}

#[test]
fn a_robot_that_is_far_off_or_behind_the_rail_is_refused_and_a_free_one_is_unperched() {
    for position in ["[2, 0, 0]", "[-0.8, 0, 0]"] {
        let script = "{perch: -perch, may_fail: true}, {at_s: 0.1, perch: -unperch}";
        let flight = fly(&format!("position_m: {position}"), "", script, 2);
        assert_eq!(responses(&flight.summary), [-4, 3], "{}", flight.summary);
    }
}

#[test]
fn a_robot_whose_rail_has_gone_backs_away_and_stows_its_arm() {
    let script = "{perch: -perch, may_fail: true}, {at_s: 5, delete: rail}";
    let flight = fly("position_m: [0.7, 0, 0.18]", "", script, 1);
    assert_eq!(responses(&flight.summary), [-5], "{}", flight.summary);
    assert!(
        flight.states.ends_with(&[5, 16, 17, 18, 0]),
        "{:?}",
        flight.states
    );
    assert_eq!(flight.last_arm_state, Some(ArmState::Stowed));
}

#[test]
fn a_goal_for_the_arm_or_a_move_pre_empts_a_perching() {
    for other in ["arm: -stop", "teleop: -stop"] {
        let script = format!("{{perch: -perch, may_fail: true}}, {{at_s: 12, {other}}}");
        let flight = fly("position_m: [0.6775, 0, 0.18]", "", &script, 2);
        let mut codes = responses(&flight.summary);
        codes.sort();
        assert_eq!(codes, [0, 1], "{}", flight.summary);
        assert!(flight.states.ends_with(&[9, 0]), "{:?}", flight.states);
    }
}

#[test]
fn a_plan_perches_waits_and_unperches() {
    let plan = serde_json::json!({"sequence": [{
        "type": "ModuleBayStation",
        "coordinate": {"x": 0.7, "y": 0, "z": 0.18, "roll": 0, "pitch": 0, "yaw": 0},
        "sequence": [{"type": "perch"}, {"type": "wait", "duration": 2}, {"type": "unperch"}],
    }]});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, plan.to_string()).unwrap();
    let script = format!("{{teleop: '-exec {}'}}", file.path().display());
    let flight = fly("position_m: [0.7, 0, 0.18]", "", &script, 1);
    assert_eq!(responses(&flight.summary), [1], "{}", flight.summary);
    assert!(
        flight.states.ends_with(&[2, 1, -1, -2, -3, -4, -5, -6, 0]),
        "{:?}",
        flight.states
    );
}

const AT_APPROACH: &str = "position_m: [0.6775, 0, 0.18]";

#[test]
fn a_perched_robot_refuses_to_fly_or_stow_and_a_stop_leaves_its_fans_off() {
    let script = "{perch: -perch}, {at_s: 80, teleop: '-move -pos 2', may_fail: true}, \
                  {at_s: 81, arm: -stow, may_fail: true}, {at_s: 82, teleop: -stop}, \
                  {at_s: 85, arm: '-pan 20'}";
    let flight = fly(AT_APPROACH, "", script, 5);
    assert_eq!(
        responses(&flight.summary),
        [1, -4, -5, 1, 1],
        "{}",
        flight.summary
    );
    let (_, _, yaw_rad) = flight.last_pose.rotation.euler_angles();
    assert!((yaw_rad.to_degrees() + 20.0).abs() < 2.0, "{yaw_rad}");
    assert!(flight.summary.lost_goals.is_empty());
}

#[test]
fn a_grip_that_is_torn_off_is_a_lost_goal_and_one_that_is_opened_is_not() {
    for (event, lost) in [
        ("push: {body: honey, force_n: [3, 0, 0], for_s: 1}", 1),
        ("arm: -open", 0),
    ] {
        let script =
            format!("{{perch: -perch}}, {{at_s: 80, {event}}}, {{at_s: 90, teleop: -idle}}");
        let flight = fly(AT_APPROACH, "", &script, 3 - lost);
        assert!(flight.states.ends_with(&[1, 0]), "{:?}", flight.states);
        assert_eq!(flight.summary.lost_goals.len(), lost, "{}", flight.summary);
    }
}

#[test]
fn a_robot_that_has_let_go_but_is_still_at_the_rail_backs_away() {
    let script = "{perch: -perch}, {at_s: 80, arm: -open}, {at_s: 85, perch: -unperch}";
    let flight = fly(AT_APPROACH, "", script, 3);
    assert_eq!(responses(&flight.summary), [1, 1, 2], "{}", flight.summary);
    assert!(flight.last_pose.translation.x > 0.6);
}

#[test]
fn a_rail_at_which_another_robot_is_is_refused() {
    let script = "{spawn: {bumble: {model: astrobee, position_m: [0.4, 0, 0.2]}}}, \
                  {at_s: 1, perch: '-ns honey -perch', may_fail: true}";
    let flight = fly("position_m: [1, 0.9, 0]", "", script, 1);
    assert_eq!(responses(&flight.summary), [-5], "{}", flight.summary);
    assert!(
        flight
            .summary
            .to_string()
            .contains("bumble is at the handrail")
    );
}
