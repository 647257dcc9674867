//! Keys that are accepted take effect, as a user of the program sees it.
//!
//! `crates/sim/tests/keys` walks all the others.

mod common;

use common::Sandbox;

/// Returns the three numbers under `field` in a message that `echo` printed.
fn vector(message: &str, field: &str) -> Vec<f64> {
    let lines = message
        .lines()
        .skip_while(|line| !line.starts_with(&format!("{field}:")))
        .skip(1)
        .take(3);
    lines
        .map(|line| line.split(':').nth(1).unwrap().trim().parse().unwrap())
        .collect()
}

#[test]
fn a_satellites_imu_is_in_the_bag_and_an_arm_of_no_joints_is_refused() {
    let sandbox = Sandbox::with_case("imu_ignored");
    sandbox.ok("run s.yaml --out r");
    sandbox.assert_prints("info r", "/a/hw/imu");
    let message = sandbox.ok("echo a/hw/imu --bag r --from 0.9 --once");
    let rate = vector(&message, "angular_velocity");
    // Its bias and its noise are each about 1e-4 rad/s.
    assert!((rate[2] - 0.1).abs() < 1e-3, "{rate:?}");
    let arm = "--set bodies.a.arm.pan=x --set bodies.a.arm.tilt=y --set bodies.a.arm.gripper=z";
    sandbox.assert_refused(
        &format!("run s.yaml --no-record {arm}"),
        "unknown joint 'x'",
    );
}

#[test]
fn in_orbit_the_gyro_reads_the_orbits_rate_and_the_accelerometer_free_fall() {
    let sandbox = Sandbox::with_case("imu_orbit");
    sandbox.ok("run s.yaml --out r --set environment.orbit.drag=false");
    let message = sandbox.ok("echo r/hw/imu --bag r --from 1.9 --once");
    assert!(
        (vector(&message, "angular_velocity")[2] - 1.126e-3).abs() < 1e-6,
        "{message}"
    );
    // What is left is the tide over the 3 cm from the centre of mass.
    for component in vector(&message, "linear_acceleration") {
        assert!(component.abs() < 1e-7, "{message}");
    }
}

#[test]
fn air_in_orbit_carries_a_satellite_ahead_and_down() {
    let sandbox = Sandbox::with_case("orbit_drag");
    sandbox.ok("run s.yaml --no-record --out r");
    let position_m = &sandbox.summary("r")["bodies"][0]["position_m"];
    for (axis, expected_m) in [(0, -3.27), (1, 15.4)] {
        let error = position_m[axis].as_f64().unwrap() / expected_m - 1.0;
        assert!(error.abs() < 0.01, "{position_m}");
    }
}

#[test]
fn the_description_is_in_the_report_and_a_run_without_its_guests_is_refused() {
    let sandbox = Sandbox::empty();
    sandbox.ok("run one_newton --set description=Quince --out r");
    assert!(sandbox.read("r/report.html").contains("Quince"));
    sandbox.assert_refused("run one_newton --set guests=[pilot] --no-record", "guest");
}
