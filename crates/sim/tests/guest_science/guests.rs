//! A guest's commands, at each of the three levels.

use crate::common::Flight;
use crate::{commanded, progress, scripted};
use lodestone_flight::{Activity, GuestInput, Setpoint};
use lodestone_model::{Command, MobilityCommand};
use lodestone_physics::{Pose, Vec3, Wrench};

/// Flies a robot that is sent the same input ten times a second, until `until_s`.
fn guided(input: GuestInput, until_s: u32, duration_s: f64, script: &str) -> Flight {
    let command = Command::mobility("honey", MobilityCommand::Guide(input));
    let commands = (1..until_s * 10).map(|tenths| (f64::from(tenths) / 10.0, command.clone()));
    commanded(&scripted(crate::HONEY, duration_s, script), commands)
}

#[test]
fn a_setpoint_preempts_a_goal_and_is_tracked() {
    let input = GuestInput::Setpoint {
        setpoint: Setpoint::at_rest(Pose::translation(0.05, 0.0, 0.02)),
        when_s: None,
    };
    let flight = guided(input, 20, 20.0, "{teleop: '-move -pos -3'}");
    assert!(
        flight.responses() == [0]
            && (flight.last(0).position() - Vec3::new(0.05, 0.0, 0.02)).norm() < 1e-3
    );
}

#[test]
fn a_wrench_accelerates_the_robot_and_silence_stops_it() {
    let flight = guided(
        GuestInput::Wrench(Wrench {
            force: Vec3::y() * 0.1,
            ..Wrench::default()
        }),
        5,
        20.0,
        "",
    );
    let speed = |tick: usize| flight.state(tick, 0).velocity_world.y;
    assert!(((speed(300) - speed(50)) / 4.0 * 9.583788668 / 0.1 - 1.0).abs() < 0.01);
    let activities = Vec::from_iter(progress(&flight).map(|now| now.activity));
    let is_guided = |activity: &Activity| *activity == Activity::Controlling;
    let last_guided = activities.iter().rposition(is_guided).unwrap();
    assert!((last_guided as f64 * 0.016 - 4.9 - 0.32).abs() < 0.02);
    assert!(flight.last(0).velocity_world.norm() < 1e-4);
}

#[test]
fn one_open_nozzle_gives_the_check_figure_about_the_centre_of_mass() {
    let flaps = [&[255][..], &[0; 11]].concat();
    let flight = guided(
        GuestInput::Nozzles {
            speeds_rad_s: Vec::new(),
            flaps,
        },
        1,
        0.8,
        "",
    );
    let [before, after] = [40, 41].map(|tick| flight.state(tick, 0));
    let lever =
        Vec3::new(0.1524, 0.101854, -0.039624) - Vec3::new(0.003713818, -0.000326347, -0.002532192);
    let alpha = lever.cross(&(Vec3::x() * -0.214)).component_div(&Vec3::new(
        0.153427995,
        0.14271405,
        0.162302759,
    ));
    assert!(
        ((after.body_rate() - before.body_rate()) / 0.016 - alpha).norm() < 0.01 * alpha.norm()
    );
}
