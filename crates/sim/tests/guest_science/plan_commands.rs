//! The commands at a plan's stations, and the stamps of a move's poses.

use crate::common::{Flight, fly_scenario, greatest};
use crate::{HONEY, commanded, first_robot, scripted};
use lodestone_flight::{MotionAction, MotionGoal, StampedPose};
use lodestone_input::InputError;
use lodestone_model::{Command, MobilityCommand, Scenario};
use lodestone_physics::Pose;
use lodestone_scenario::ScenarioSource;
use serde_json::{Value, json};

const WITH_ARM: &str = "bodies.honey.model=astrobee_arm";

fn station(x: f64, commands: Value) -> Value {
    json!({"type": "ModuleBayStation", "coordinate": {"x": x, "y": 0, "z": 0}, "sequence": commands})
}

/// Loads a scenario in which an Astrobee at the origin flies the plan, with these settings.
fn load_plan(stations: &[Value], settings: &[&str]) -> Result<Scenario, InputError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"sequence": stations}).to_string()).unwrap();
    let script = format!("script=[{{teleop: '-exec {}'}}]", file.path().display());
    let scene = ["duration_s=60", "bodies.honey.model=astrobee", &script];
    let settings = scene
        .iter()
        .chain(settings)
        .map(ToString::to_string)
        .collect();
    ScenarioSource {
        settings,
        ..Default::default()
    }
    .load()
}

fn fly_plan(stations: &[Value], settings: &[&str]) -> Flight {
    fly_scenario(load_plan(stations, settings).unwrap())
}

/// Returns the arm's pan, tilt and gripper at the end.
fn arm_values(flight: &Flight) -> [f64; 3] {
    first_robot(flight.end().answers)
        .arm
        .as_ref()
        .unwrap()
        .values
}

#[test]
fn waits_add_up_however_they_are_spelt() {
    let waits = json!([
        {"type": "stationKeep", "duration": 10},
        {"type": "StationKeep", "duration": 20},
        {"type": "WAIT", "duration": 5},
    ]);
    let flight = fly_plan(&[station(0.0, waits)], &[]);
    assert!(flight.responses() == [1] && flight.scenario.warnings.is_empty());
    assert!((flight.summary.goals[0].ended_s - 35.0).abs() < 0.05);
}

#[test]
fn the_arm_takes_its_commands_in_turn_and_the_plan_waits_for_it() {
    let commands = json!([
        {"type": "armPanAndTilt", "pan": 80, "tilt": 60, "which": "Tilt"},
        {"type": "ArmPanAndTilt", "pan": 20, "tilt": 0, "which": "pan"},
        {"type": "gripperControl", "open": true},
    ]);
    let flight = fly_plan(&[station(0.0, commands)], &[WITH_ARM, "duration_s=30"]);
    assert_eq!(flight.responses(), [1], "{}", flight.summary);
    let [pan, tilt, gripper] = arm_values(&flight);
    assert!((pan - 20.0).abs() < 0.3 && (tilt - 60.0).abs() < 0.3 && (gripper - 100.0).abs() < 1.0);
    // 140° in all, and then the fingers' 20°, at 0.12 rad/s.
    assert!(flight.summary.goals[0].ended_s > 159_f64.to_radians() / 0.12);
}

#[test]
fn an_arm_command_that_fails_fails_the_plan_and_a_plan_that_is_stopped_stops_the_arm() {
    let stowed = fly_plan(
        &[station(
            0.0,
            json!([{"type": "gripperControl", "open": true}]),
        )],
        &[WITH_ARM, "duration_s=1"],
    );
    assert!(stowed.responses() == [-4] && stowed.summary.goals[0].result.contains("arm code -10"));

    let deploy = [station(
        0.0,
        json!([{"type": "armPanAndTilt", "pan": 0, "tilt": 0, "which": "Both"}]),
    )];
    for stop in ["teleop: -stop", "arm: -stop"] {
        let flight = fly_plan(
            &deploy,
            &[
                WITH_ARM,
                "duration_s=4",
                &format!("script.1={{at_s: 2, {stop}}}"),
            ],
        );
        let mut responses = flight.responses();
        responses.sort();
        assert_eq!(responses, [0, 1], "{}", flight.summary);
        assert!((arm_values(&flight)[1] - (180.0 - 0.24_f64.to_degrees())).abs() < 1.0);
    }
}

#[test]
fn an_idle_robot_drifts_through_a_wait_and_flies_on_after_it() {
    let idle = json!([{"type": "idlePropulsion"}, {"type": "stationKeep", "duration": 15}]);
    let push = "script.1={at_s: 1, push: {body: honey, force_n: [0, 0.1, 0], for_s: 0.96}}";
    let flight = fly_plan(&[station(0.0, idle), station(0.3, json!([]))], &[push]);
    let drifting = flight.state(flight.scenario.world.ticks_in(14.9) as usize, 0);
    assert!(
        drifting.fans.speeds_rad_s == [0.0; 2]
            && (drifting.velocity_world.y - 0.096 / 9.584).abs() < 1e-4
    );
    assert_eq!(flight.responses(), [1], "{}", flight.summary);
    assert!(
        (flight.last(0).position() - Pose::translation(0.3, 0.0, 0.0).translation.vector).norm()
            < 0.005
    );
}

#[test]
fn zones_are_checked_as_the_plan_last_said() {
    let zone = "environment.zones.crate={keep: out, from_m: [0.4, -1, -1], to_m: [0.5, 1, 1]}";
    let check = |is_on: bool| json!([{"type": "setCheckZones", "checkZones": is_on}]);
    let fly = |stations: &[Value]| fly_plan(stations, &[zone]).responses();
    assert_eq!(fly(&[station(1.0, json!([]))]), [-28]);
    assert_eq!(fly(&[station(1.0, check(false))]), [1]);
    let back = fly_plan(
        &[
            station(0.0, check(false)),
            station(1.0, json!([])),
            station(1.0, check(true)),
            station(0.0, json!([])),
        ],
        &[zone],
    );
    assert!(back.responses() == [-28] && (back.last(0).position().x - 1.0).abs() < 0.01);
}

#[test]
fn the_other_settings_and_the_bias_estimate_act() {
    let zone =
        "environment.zones.crate={keep: out, from_m: [0.4, -0.1, -0.1], to_m: [0.5, 0.1, 0.1]}";
    let round = fly_plan(
        &[station(
            1.0,
            json!([{"type": "setPlanner", "planner": "qp"}]),
        )],
        &[zone, "duration_s=90"],
    );
    assert_eq!(round.responses(), [1]);

    let facing = fly_plan(
        &[station(
            -0.3,
            json!([{"type": "setHolonomicMode", "enableHolonomic": false}]),
        )],
        &[],
    );
    assert!(greatest(facing.states(0).map(|state| state.pose.rotation.angle())) > 3.0);

    let bag = [
        "environment.range_sensing=true",
        "bodies.bag={shape: {sphere: 0.1}, fixed: true, position_m: [0.7, 0, 0]}",
    ];
    for (checks_obstacles, touches) in [(true, false), (false, true)] {
        let flight = fly_plan(
            &[station(
                1.0,
                json!([{"type": "setCheckObstacles", "checkObstacles": checks_obstacles}]),
            )],
            &bag,
        );
        assert_eq!(!flight.summary.contacts.is_empty(), touches);
    }

    let filter = ["bodies.honey.navigation=filter", "duration_s=3"];
    let estimating = fly_plan(
        &[station(0.0, json!([{"type": "initializeBias"}]))],
        &filter,
    );
    assert!(
        estimating
            .ticks
            .iter()
            .any(|now| first_robot(&now.answers).estimate.is_estimating_bias)
    );
}

#[test]
fn a_command_that_cannot_act_is_refused_or_reported() {
    let load =
        |command: Value, settings: &[&str]| load_plan(&[station(0.0, json!([command]))], settings);
    let refusal = |command: Value| load(command, &[WITH_ARM]).unwrap_err().to_string();
    assert!(
        refusal(json!({"type": "stationKep", "duration": 3}))
            .contains("did you mean 'stationKeep'")
    );
    assert!(
        refusal(json!({"type": "stationKeep"}))
            .contains("sequence.0.sequence.0: a stationKeep needs its `duration`")
    );
    assert!(
        refusal(json!({"type": "armPanAndTilt", "tilt": 200, "which": "Tilt"}))
            .contains("from -20 to 180")
    );
    assert!(
        refusal(json!({"type": "armPanAndTilt", "tilt": 20, "which": "Up"}))
            .contains("unknown value 'Up'")
    );
    let warning = |command: Value| load(command, &[]).unwrap().warnings.concat();
    assert!(
        warning(json!({"type": "gripperControl", "open": true}))
            .contains("for a robot with no arm")
    );
    assert!(
        warning(json!({"type": "PowerOnItem", "which": "Laser Pointer"})).contains("is skipped")
    );
}

/// Flies a move along x that is sent at 2 s, through these positions with their stamps.
fn stamped(poses: &[(f64, f64)], more: &str) -> Flight {
    let poses = poses.iter().map(|&(x, stamp_s)| StampedPose {
        pose: Pose::translation(x, 0.0, 0.0),
        stamp_s,
    });
    let goal = MotionGoal::new(
        "move",
        MotionAction::StampedMove {
            poses: poses.collect(),
            from_here: false,
        },
    );
    commanded(
        &(scripted(HONEY, 70.0, "") + more),
        [(2.0, Command::mobility("honey", MobilityCommand::Goal(goal)))],
    )
}

#[test]
fn a_leg_lasts_at_least_from_one_stamp_to_the_next() {
    let ended_s = |poses: &[(f64, f64)]| stamped(poses, "").summary.goals[0].ended_s;
    let fastest_s = 2.0 * (0.35 / 0.00875_f64).sqrt();
    // No stamp, the present, one that is too soon, and one of the wall clock.
    for stamp_s in [0.0, 2.0, 5.0, 1.8e9] {
        assert!(
            (ended_s(&[(0.35, stamp_s)]) - 2.0 - fastest_s).abs() < 0.05,
            "{stamp_s}"
        );
    }
    assert!((ended_s(&[(0.35, 32.0), (0.0, 57.0)]) - 57.0).abs() < 0.05);
    assert!((ended_s(&[(0.35, 0.0), (0.0, 25.0)]) - 2.0 - fastest_s - 25.0).abs() < 0.05);

    // NASA's planner keeps the acceleration a, and cruises at (aT − √(a²T² − 4ad))/2.
    let slow = stamped(&[(0.35, 32.0)], "");
    let cruise_m_s = (0.00875 * 30.0 - (0.2625_f64.powi(2) - 4.0 * 0.00875 * 0.35).sqrt()) / 2.0;
    assert!((slow.state(1062, 0).velocity_world.x / cruise_m_s - 1.0).abs() < 0.01);

    let zone = "mobility: {moves: {planner: grid}}\n\
                environment: {zones: {crate: {keep: out, from_m: [0.4, -0.1, -0.1], to_m: [0.5, 0.1, 0.1]}}}";
    let round = stamped(&[(1.0, 68.0)], zone);
    assert!(
        round.responses() == [1] && (round.summary.goals[0].ended_s - 68.0).abs() < 0.1,
        "{}",
        round.summary
    );
}

#[test]
fn a_goal_that_is_repeated_with_new_stamps_is_one_move() {
    let goal = |stamp_s: f64| {
        let poses = vec![StampedPose {
            pose: Pose::translation(0.35, 0.0, 0.0),
            stamp_s,
        }];
        Command::mobility(
            "honey",
            MobilityCommand::Goal(MotionGoal::new(
                "topic",
                MotionAction::StampedMove {
                    poses,
                    from_here: true,
                },
            )),
        )
    };
    let flight = commanded(
        &scripted(HONEY, 20.0, ""),
        (0..10).map(f64::from).map(|at_s| (at_s, goal(at_s))),
    );
    assert!(flight.responses() == [1] && (flight.last(0).position().x - 0.35).abs() < 1e-3);
}
