//! Users' meshes, seams, spinning bodies and jointed bodies, run by the program at default settings.

mod common;

use common::{CsvRow, Sandbox, number};
use serde_json::Value;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// Runs a case's scenario with further `settings`, and returns its summary.
fn run_case(case: &str, scenario: &str, settings: &str) -> Value {
    let sandbox = Sandbox::with_case(case);
    sandbox.ok(format!("run {scenario} --no-record --out run {settings}").trim_end());
    sandbox.summary("run")
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, relative: f64) {
    let value = value.as_f64().unwrap();
    assert!(
        (value / expected - 1.0).abs() < relative,
        "{value} is not {expected}"
    );
}

#[test]
fn a_ball_flies_through_the_hollow_of_a_fine_an_open_and_a_joined_mesh() {
    for case in ["mesh_box_fine", "mesh_box_open", "mesh_box_parts"] {
        let summary = run_case(case, "scenario.yaml", "");
        assert!(summary["contacts"][0].is_null(), "{case}");
        assert!(summary["warnings"][0].is_null(), "{case}");
    }
}

#[test]
fn a_ball_and_a_peg_leave_a_faceted_cone_with_the_energy_that_they_brought() {
    for scenario in ["ball.yaml", "peg.yaml"] {
        let summary = run_case("mesh_energy", scenario, "");
        let squared = |key: &str| {
            let components = summary["bodies"][1][key].as_array().unwrap().iter();
            components
                .map(|value| value.as_f64().unwrap().powi(2))
                .sum::<f64>()
        };
        let energy_j = 0.5 * (50.0 * squared("velocity_m_s") + 2.0 * squared("body_rate_rad_s"));
        assert!(summary["contacts"][0].is_object());
        assert_near(&energy_j.into(), 0.25, 5e-3);
    }
}

#[test]
fn a_block_slides_over_two_flush_plates() {
    let summary = run_case("seam", "s.yaml", "");
    assert_near(&summary["bodies"][1]["velocity_m_s"][0], 0.5, 1e-6);
    assert_near(&summary["contacts"][0]["peak_force_n"], 9.81, 0.01);
}

#[test]
fn a_disc_and_a_plate_stop_spinning_in_the_textbook_times() {
    let summary = run_case("spin_friction", "s.yaml", "--set duration_s=0.7");
    assert_near(&summary["expectations"][0]["value"], 0.507, 0.01);
    assert_near(&summary["expectations"][1]["value"], 0.589, 0.01);
}

#[test]
fn a_boom_strikes_its_own_bus_unless_that_is_turned_off() {
    let peak = "--set expect.0.peak=true";
    let summary = run_case("self_collision", "s.yaml", peak);
    assert_near(&summary["expectations"][0]["value"], 1.73, 0.01);
    let summary = run_case(
        "self_collision",
        "s.yaml",
        &format!("{peak} --set bodies.sat.self_collide=false"),
    );
    assert!(summary["contacts"][0].is_null());
    assert!(summary["expectations"][0]["value"].as_f64().unwrap() > 7.0);
}

#[test]
fn links_that_overlap_at_the_start_pass_through_each_other() {
    let summary = run_case(
        "self_collision",
        "s.yaml",
        "--set bodies.sat.joints.h.position=2.5",
    );
    assert!(summary["contacts"][0].is_null());
}

#[test]
fn bodies_that_grind_turn_to_the_fast_integrator_and_say_so() {
    let sandbox = Sandbox::with_case("contact_grinds");
    sandbox.assert_prints(
        "run min79.yaml --out run",
        "approximate; see contact.integrator",
    );
    assert!(sandbox.read("run/report.html").contains("(approximate)"));
    sandbox.assert_prints("rerun run", "identical");
    sandbox.write(
        "study.yaml",
        "scenario: min79.yaml\nvariables: {seed: {grid: [1]}}",
    );
    sandbox.ok("sweep study.yaml --out sweep");
    assert!(sandbox.cases("sweep")[0]["warnings"].contains("contact.integrator"));
}

#[test]
fn the_drogue_from_an_stl_file_captures_and_loads_as_the_socket_does() {
    let sandbox = Sandbox::empty();
    sandbox.ok(&format!(
        "sweep {EXAMPLES}/drogue_study.yaml --set draws=24 --out sweep"
    ));
    let cases = sandbox.cases("sweep");
    let with = |drogue: &'static str| cases.iter().filter(move |case| case["drogue"] == drogue);
    for (mesh, socket) in with("mesh").zip(with("socket")) {
        assert_eq!(mesh["outcome"], socket["outcome"]);
        let [mesh_n, socket_n] = [mesh, socket].map(|case| number(case, "peak_n"));
        assert!(
            (mesh_n - socket_n).abs() <= 0.03 * socket_n,
            "{mesh_n} and {socket_n}"
        );
    }
    let is_captured = |case: &&CsvRow| case["outcome"] == "captured";
    assert!((12..24).contains(&with("mesh").filter(is_captured).count()));
}
