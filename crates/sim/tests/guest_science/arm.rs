//! The flags of `arm_tool`, against the joint angles that NASA gives for them.

use crate::common::{Flight, fly};
use crate::{first_robot, scripted};
use lodestone_flight::ArmState::*;

fn fly_arm(lines: &[(u32, &str)], duration_s: f64) -> Flight {
    let script: String = lines
        .iter()
        .map(|(at_s, flags)| format!("{{at_s: {at_s}, arm: '{flags}'}},"))
        .collect();
    fly(&scripted(
        "honey: {model: astrobee_arm}",
        duration_s,
        &script,
    ))
}

fn angle(flight: &Flight, link: &str) -> f64 {
    let joints = &flight.summary.bodies[0].joints;
    joints
        .iter()
        .find(|joint| joint.name == format!("top_aft_{link}_joint"))
        .unwrap()
        .state
        .position
}

#[test]
fn it_deploys_pans_tilts_and_grips() {
    let flight = fly_arm(
        &[(0, "-deploy"), (28, "-pan 30 -tilt 20"), (38, "-open")],
        43.0,
    );
    assert_eq!(flight.responses(), [1, 1, 1], "{}", flight.summary);
    // Half a turn at 0.12 rad/s.
    assert!((flight.summary.goals[0].ended_s - std::f64::consts::PI / 0.12).abs() < 0.5);
    let joints = [
        ("arm_distal", 30_f64.to_radians()),
        ("arm_proximal", -1.2217),
        ("gripper_left_proximal", 0.6981),
        ("gripper_right_proximal", -0.6981),
        ("gripper_left_distal", -0.6981),
    ];
    assert!(
        joints
            .iter()
            .all(|(link, wanted)| (angle(&flight, link) - wanted).abs() < 0.005),
        "{:?}",
        flight.summary.bodies
    );
    assert!(
        flight.last(0).position().norm() < 0.002 && flight.last(0).pose.rotation.angle() < 0.005
    );
}

#[test]
fn it_stows_by_shutting_then_centring_then_folding() {
    let flight = fly_arm(
        &[(0, "-pan 10 -tilt 80"), (18, "-set 50"), (21, "-stow")],
        42.0,
    );
    let mut states: Vec<_> = flight
        .ticks
        .iter()
        .map(|now| first_robot(&now.answers).arm.as_ref().unwrap().state)
        .collect();
    states.dedup();
    assert_eq!(
        states,
        [
            Tilting,
            Panning,
            Deployed,
            Setting,
            Deployed,
            StowingSetting,
            StowingPanning,
            StowingTilting,
            Stowed
        ]
    );
}

#[test]
fn what_is_out_of_range_or_would_strike_the_body_is_refused() {
    let lines = [
        "-tilt 181",
        "-pan -91",
        "-set 101",
        "-pan 20",
        "-open",
        "-pan 20 -tilt 100",
    ]
    .map(|flags| (0, flags));
    let flight = fly_arm(&lines, 1.0);
    assert_eq!(flight.responses(), [-2, -3, -4, -10, -10, -10]);
    assert!(angle(&flight, "arm_distal").abs() < 1e-6);
}

#[test]
fn stop_preempts_and_holds() {
    let flight = fly_arm(&[(0, "-deploy"), (5, "-stop")], 9.0);
    assert!(
        flight.responses() == [0, 1]
            && (angle(&flight, "arm_proximal") - (90_f64.to_radians() - 0.6)).abs() < 0.02
    );
}
