//! At a long tick a controller holds as it does at a short one, or is refused before it starts.

mod common;

use common::Sandbox;

/// Runs `s.yaml` with one more setting, and returns the value of each of its expectations.
fn measured(sandbox: &Sandbox, setting: &str) -> Vec<f64> {
    sandbox.ok(&format!(
        "run s.yaml --no-record --no-report --out o --force --set {setting}"
    ));
    let expectations = sandbox.summary("o")["expectations"].take();
    expectations
        .as_array()
        .unwrap()
        .iter()
        .map(|expectation| expectation["value"].as_f64().unwrap())
        .collect()
}

#[test]
fn a_formation_on_dc_holds_its_attitude_against_the_earths_torque_at_a_tick_of_a_second() {
    let sandbox = Sandbox::with_case("dc_attitude");
    // At a tick of 0.1 s it strays by 3.3°. The peak comes while the wheels are at their limit, and
    // scatters with the order in which the currents reverse. A loop that slowed with the tick would
    // stray 25 times as far.
    let errors_deg = measured(&sandbox, "tick_s=1");
    assert!(
        errors_deg[0].max(errors_deg[1]) < 2.0 * 3.3,
        "{errors_deg:?}"
    );
}

#[test]
fn a_formation_is_as_stiff_against_an_unknown_torque_at_any_tick() {
    let scenario = "duration_s: 100
bodies: {a: {model: emff_sat}, b: {model: emff_sat, position_m: [2, 0, 0]}}
script: [{formation: {range_m: 2}}, {at_s: 20, push: {body: a, torque_n_m: [0.005, 0, 0]}}]
expect: [{body: a, measure: attitude_error_deg, target: [0, 0, 0, 1], at_most: 180}]";
    let sandbox = Sandbox::with(&[("s.yaml", scenario)]);
    // Torque over inertia over the square of the bandwidth.
    let expected_deg = (0.005_f64 / 1.375 / 0.49).to_degrees();
    for tick_s in [0.1, 0.25, 0.5, 1.0] {
        let error_deg = measured(&sandbox, &format!("tick_s={tick_s}"))[0];
        assert!(
            (error_deg / expected_deg - 1.0).abs() < 0.01,
            "{tick_s} s: {error_deg}°, not {expected_deg}°"
        );
    }
}

#[test]
fn a_controller_that_cannot_hold_is_refused_with_a_tick_that_will_do() {
    let idle = "bodies: {a: {model: astrobee_arm, propulsion: idle}}";
    let pair = "bodies: {a: {model: emff_sat}, b: {model: emff_sat, position_m: [2, 0, 0]}}";
    for (scenario, controller, longest_s) in [
        (
            "bodies: {a: {model: astrobee}}".into(),
            "flight software of 'a'",
            "0.25",
        ),
        (
            "bodies: {a: {model: astrobee, mobility: {gains: {omega_kd: 8}}}}".into(),
            "flight software",
            "0.1",
        ),
        (
            "script: [{spawn: {a: {model: astrobee}}}]".into(),
            "flight software",
            "0.25",
        ),
        (
            format!("{idle}\nscript: [{{teleop: -move -pos 1}}]"),
            "flight software",
            "0.25",
        ),
        (
            format!("{idle}\nscript: [{{arm: -deploy}}]"),
            "flight software",
            "0.25",
        ),
        (
            format!("{idle}\nscript: [{{set: {{mobility.gains.vel_kd: 4}}}}]"),
            "flight software",
            "0.2",
        ),
        (
            format!("{pair}\nscript: [{{formation: {{range_m: 1}}}}]"),
            "formation's controller",
            "0.4",
        ),
        (
            format!("{pair}\nscript: [{{formation: {{range_m: 2, spin_rad_s: [0, 0, 0.05]}}}}]"),
            "formation's",
            "0.5",
        ),
        (
            format!(
                "{pair}\nformation: {{attitude_bandwidth_rad_s: 1.5}}\nscript: [{{formation: {{range_m: 2}}}}]"
            ),
            "formation's controller",
            "0.5",
        ),
        ("scenario: berthing".into(), "manipulator of", "0.21"),
        (
            "scenario: facility_bounce".into(),
            "facility's loop",
            "0.01",
        ),
    ] {
        let sandbox = Sandbox::with(&[("s.yaml", &scenario)]);
        let output = sandbox.run("run s.yaml --set tick_s=1 --set duration_s=0");
        output.assert_exit(2, &[controller]);
        let advice = format!("tick_s: {longest_s}");
        assert!(
            output.stderr.trim().ends_with(&advice),
            "{scenario}: {output:?}"
        );
        sandbox.ok(&format!("check s.yaml --set tick_s={longest_s}"));
    }
    Sandbox::with(&[("s.yaml", idle)])
        .ok("run s.yaml --no-record --set tick_s=1 --set duration_s=2");
}

#[test]
fn a_robot_holds_against_a_push_at_its_longest_tick_as_at_its_own() {
    let scenario = "duration_s: 40
bodies: {a: {model: astrobee, navigation: filter}}
script: [{at_s: 5, push: {body: a, force_n: [0, 0.1, 0], torque_n_m: [0.01, 0, 0]}}]
expect:
  - {body: a, measure: position_error_m, target: [0, 0, 0], peak: true, at_most: 1}
  - {body: a, measure: attitude_error_deg, target: [0, 0, 0, 1], peak: true, at_most: 180}";
    let sandbox = Sandbox::with(&[("s.yaml", scenario)]);
    let [short, long] = ["tick_s=0.016", "tick_s=0.25"].map(|tick| measured(&sandbox, tick));
    for (short, long) in short.iter().zip(&long) {
        assert!((long / short - 1.0).abs() < 0.2, "{short} {long}");
    }
}
