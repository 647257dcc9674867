//! The IMU on any body and in any world, and the range sensor when no planned move points it.

use crate::common::{Flight, FlownTick, fly, greatest};
use crate::{commanded, first_robot, scripted};
use lodestone_flight::{GuestInput, ImuSample};
use lodestone_model::{Command, MobilityCommand};
use lodestone_physics::{Vec3, Wrench};

const PERFECT_IMU: &str = "mobility: {sensors: {gyro_noise: 0, accel_noise: 0, gyro_bias_rad_s: 0, accel_bias_m_s2: 0, \
                           gyro_bias_walk: 0, accel_bias_walk: 0}}\n";

/// √(GM/r³) of the `orbit` world.
fn orbit_rate_rad_s() -> f64 {
    (3.986_004_418e14 / 6_798_137_f64.powi(3)).sqrt()
}

fn samples(flight: &Flight) -> impl Iterator<Item = ImuSample> {
    flight
        .ticks
        .iter()
        .map(|now| now.tick.navigation_readings[0].imu)
}

#[test]
fn an_imu_on_a_spinning_ball_reads_the_spin_and_its_pull_at_any_tick() {
    // From a small share of a turn in a tick to more than a whole one.
    for (rate, tick_s) in [
        (0.1, 0.016),
        (6.0, 0.016),
        (7.0, 0.016),
        (7.0, 0.25),
        (7.0, 1.0),
    ] {
        let ball = format!(
            "ball: {{shape: {{sphere: 0.2}}, mass_kg: 3, imu: {{position_m: [0.1, 0, 0]}}, body_rate_rad_s: [0, 0, {rate}]}}"
        );
        let flight = fly(&format!(
            "{}{PERFECT_IMU}tick_s: {tick_s}",
            scripted(&ball, 2.0, "")
        ));
        let pull = Vec3::x() * -0.1 * rate * rate;
        for sample in samples(&flight) {
            assert!(
                (sample.omega - Vec3::z() * rate).norm() < 1e-6,
                "{rate} rad/s, {tick_s} s: {sample:?}"
            );
            assert!(
                (sample.specific_force - pull).norm() < 5e-4 * pull.norm(),
                "{rate} rad/s, {tick_s} s: {sample:?}"
            );
        }
    }
}

#[test]
fn under_gravity_a_fixed_body_reads_its_weight_and_a_falling_one_nothing() {
    for (keys, weight) in [("fixed: true", 9.81), ("mass_kg: 1", 0.0)] {
        let body =
            format!("a: {{shape: {{sphere: 0.2}}, {keys}, imu: {{orientation: [1, 0, 0, 1]}}}}");
        let flight = fly(&format!(
            "{}{PERFECT_IMU}world: road",
            scripted(&body, 0.5, "")
        ));
        // A quarter turn about x brings the sensor's y up.
        assert!(
            greatest(
                samples(&flight).map(|sample| (sample.specific_force - Vec3::y() * weight).norm())
            ) < 1e-9
        );
    }
}

#[test]
fn in_orbit_an_imu_reads_thrust_and_tide_and_nothing_of_the_turning_axes() {
    let n = orbit_rate_rad_s();
    let run = |keys: &str, script: &str, tick_s: f64| {
        let ball = format!(
            "a: {{shape: {{sphere: 0.2}}, mass_kg: 2, position_m: [100, 80, -60], velocity_m_s: [1, -2, 3], {keys}}}"
        );
        fly(&format!(
            "{}{PERFECT_IMU}world: orbit\nenvironment: {{orbit: {{j2: false}}}}\ntick_s: {tick_s}",
            scripted(&ball, 20.0, script)
        ))
    };
    for tick_s in [0.016, 1.0] {
        // A ball that does not turn against the stars.
        for sample in samples(&run(
            &format!("imu: {{}}, body_rate_rad_s: [0, 0, {}]", -n),
            "",
            tick_s,
        )) {
            assert!(
                sample.omega.norm() < 1e-11 && sample.specific_force.norm() < 1e-9,
                "{sample:?}"
            );
        }
        // One that faces the Earth holds a point 2 m above its centre down by 3n²x.
        for sample in samples(&run("imu: {position_m: [2, 0, 0]}", "", tick_s)) {
            assert!((sample.omega - Vec3::z() * n).norm() < 1e-11, "{sample:?}");
            assert!(
                (sample.specific_force + Vec3::x() * 6.0 * n * n).norm() < 1e-9,
                "{sample:?}"
            );
        }
        for sample in samples(&run(
            "imu: {}",
            "{push: {body: a, force_n: [0, 0.1, 0]}}",
            tick_s,
        ))
        .skip(1)
        {
            assert!(
                (sample.specific_force - Vec3::y() * 0.05).norm() < 1e-8,
                "{sample:?}"
            );
        }
    }
}

#[test]
fn in_orbit_the_filter_carries_a_drifting_robot_through_a_minute_with_no_fix() {
    let honey = "honey: {model: astrobee, navigation: filter, propulsion: idle, position_m: [300, 0, 100], \
                 velocity_m_s: [0.2, -0.5, 0.1], body_rate_rad_s: [0.02, 0.01, 0]}";
    let blind = "{at_s: 20, fault: {body: honey, lose_fix_for_s: 99}}";
    let exact = PERFECT_IMU.replace("}}", ", fix_position_m: 0, fix_attitude_rad: 0}}");
    let flight = fly(&format!(
        "{}{exact}world: orbit",
        scripted(honey, 80.0, blind)
    ));
    let estimate = first_robot(flight.end().answers).estimate.root;
    let truth = flight.last(0).root();
    // A filter that knew nothing of the orbit would be off by 1 m and 4°.
    assert!((estimate.pose.translation.vector - truth.pose.translation.vector).norm() < 1e-3);
    assert!(estimate.pose.rotation.angle_to(&truth.pose.rotation) < 1e-5);
    assert!((estimate.omega - truth.omega).norm() < 1e-5);
}

#[test]
fn in_orbit_a_robot_flies_a_move_on_its_filter() {
    let honey = "honey: {model: astrobee, navigation: filter, position_m: [20, 0, 10]}";
    let flight = fly(&(scripted(
        honey,
        40.0,
        r#"{teleop: '-move -pos "20.5 0.3 10" -att 1'}"#,
    ) + "world: orbit"));
    assert_eq!(flight.responses(), [1], "{}", flight.summary);
    assert!((flight.last(0).position() - Vec3::new(20.5, 0.3, 10.0)).norm() < 0.01);
}

#[test]
fn another_bodys_imu_leaves_a_robots_flight_as_it_is() {
    let end = |keys: &str| {
        let bodies = format!(
            "a: {{shape: {{sphere: 0.1}}, mass_kg: 1, position_m: [0, 5, 0], {keys}}}, honey: {{model: astrobee}}"
        );
        fly(&scripted(
            &bodies,
            3.0,
            "{at_s: 0.016, teleop: '-move -pos 1 -planner grid'}",
        ))
        .last(1)
        .clone()
    };
    assert!(end("imu: {}") == end(""));
}

/// Astrobee's face is 0.16 m from its centre, and the wall's is at y = 1.
const BY_A_WALL: &str = "wall: {shape: {box: [4, 0.2, 4]}, fixed: true, position_m: [0, 1.1, 0]}";

/// Returns the greatest difference between the range and the true gap, from the second tick on.
fn worst_range_error_m(flight: &Flight) -> f64 {
    greatest(flight.ticks[1..].iter().map(|FlownTick { tick, .. }| {
        let gap_m = 0.84 - tick.states[0].position().y;
        (tick.navigation_readings[0].range.unwrap().range_m - gap_m).abs()
    }))
}

#[test]
fn the_range_sensor_looks_the_way_that_a_guest_flies() {
    // The robot is turned so that it flies neither nose first nor along the axis that the guest
    // names.
    let bodies = format!("honey: {{model: astrobee, rpy_deg: [90, 0, 0]}}, {BY_A_WALL}");
    let input = GuestInput::Wrench(Wrench {
        force: Vec3::z() * -0.1,
        ..Wrench::default()
    });
    let command = Command::mobility("honey", MobilityCommand::Guide(input));
    let commands = (0..60).map(|tenths| (f64::from(tenths) / 10.0, command.clone()));
    let flight = commanded(
        &(scripted(&bodies, 6.0, "") + "environment: {range_sensing: true}"),
        commands,
    );
    assert!(flight.last(0).position().y > 0.15);
    assert!(worst_range_error_m(&flight) < 0.01);
}

#[test]
fn the_range_sensor_looks_ahead_of_a_robot_that_drifts_or_that_a_guest_keeps_at_rest() {
    let sensing = "environment: {range_sensing: true}";
    let drifting = format!(
        "honey: {{model: astrobee, propulsion: idle, velocity_m_s: [0, 0.1, 0]}}, {BY_A_WALL}"
    );
    let facing = format!("honey: {{model: astrobee, rpy_deg: [0, 0, 90]}}, {BY_A_WALL}");
    let nothing = Command::mobility(
        "honey",
        MobilityCommand::Guide(GuestInput::Wrench(Wrench::default())),
    );
    let flights = [
        fly(&(scripted(&drifting, 3.0, "") + sensing)),
        commanded(&(scripted(&facing, 0.3, "") + sensing), [(0.0, nothing)]),
    ];
    for flight in flights {
        assert!(worst_range_error_m(&flight) < 0.002);
    }
}
