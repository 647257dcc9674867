//! Warnings and lost goals reach a run's results.

mod common;

use common::Sandbox;
use lodestone_scenario::{ScenarioSource, with_settings};

/// A scenario that gives a warning while it loads, one in the plant and one in a participant.
const WARNED: &str = "duration_s: 1
emff: {model: thesis_printed}
bodies: {a: {model: emff_sat}, b: {model: emff_sat, position_m: [2, 0, 0]}}
script: [{current: {a: [1000, 0, 0]}}, {at_s: 5, current: {a: [0, 0, 0]}}]
";
const WARNINGS: [&str; 3] = [
    "the run ends before its script does",
    "thesis_printed coil model is wrong",
    "emff/coils",
];

fn logged_warnings(log: &str) -> Vec<&str> {
    log.lines()
        .filter_map(|line| line.strip_prefix("warning: "))
        .collect()
}

#[test]
fn the_summary_and_the_report_have_every_warning_that_a_run_or_a_rerun_logs() {
    let sandbox = Sandbox::with(&[("s.yaml", WARNED)]);
    for (command, folder) in [
        ("run s.yaml --out first", "first"),
        ("rerun first --out again", "again"),
    ] {
        let output = sandbox.run(command);
        let logged = logged_warnings(&output.stderr);
        assert_eq!(
            sandbox.summary(folder)["warnings"],
            serde_json::json!(logged)
        );
        let report = sandbox.read(&format!("{folder}/report.html"));
        for warning in WARNINGS {
            assert!(output.stderr.contains(warning), "{warning}: {output:?}");
            assert!(report.contains(warning), "{warning}");
        }
    }
    sandbox.ok("run one_newton --out clean --no-record --no-report");
    assert_eq!(sandbox.summary("clean")["warnings"], serde_json::json!([]));
}

#[test]
fn each_case_of_a_sweep_has_its_own_warnings() {
    let study = "scenario: s.yaml\nset: {duration_s: 6}\nvariables: {duration_s: {grid: [6, 1]}}";
    let sandbox = Sandbox::with(&[("s.yaml", WARNED), ("study.yaml", study)]);
    let output = sandbox.run("sweep study.yaml --out o");
    let cases = sandbox.cases("o");
    let report = sandbox.read("o/report.html");
    assert_eq!(
        WARNINGS.map(|warning| cases[0]["warnings"].contains(warning)),
        [false, true, true]
    );
    for warning in WARNINGS {
        assert!(
            cases[1]["warnings"].contains(warning)
                && report.contains(warning)
                && output.stderr.contains(warning)
        );
    }
}

#[test]
fn a_formation_whose_wheels_fill_fails_the_run_and_the_sweeps_cases() {
    let sandbox = Sandbox::with_case("formation_lost");
    // By default the Earth's field empties the wheels, and the pair holds.
    sandbox.ok("run s.yaml --no-record");
    sandbox.assert_fails(
        "run s.yaml --record-rate 0.02 --out r --set formation.dump_above=1",
        "of formation was lost",
    );
    let summary = sandbox.summary("r");
    assert_eq!(summary["status"], "failed");
    // The wheels' 8 N·m·s are full when the controller's own forecast says, and attitude goes
    // before position.
    let forecast = summary["warnings"][0].as_str().unwrap();
    let full_s: f64 = forecast.rsplit(' ').nth(1).unwrap().parse().unwrap();
    let [attitude, position] = [0, 1].map(|index| &summary["lost_goals"][index]);
    assert!(
        attitude["cause"].as_str().unwrap().starts_with("Attitude"),
        "{summary}"
    );
    assert!(
        (attitude["time_s"].as_f64().unwrap() / full_s - 1.0).abs() < 0.1,
        "{summary}"
    );
    assert!(
        position["cause"].as_str().unwrap().starts_with("Position"),
        "{summary}"
    );
    assert!(
        sandbox
            .read("r/report.html")
            .contains("Position tolerance violated")
    );

    sandbox.assert_fails(
        "sweep study.yaml --out sw --set formation.dump_above=1",
        "every case failed",
    );
    for case in sandbox.cases("sw") {
        assert!(case["outcome"] == "failed" && case["reason"].contains("was lost"));
    }
}

#[test]
fn a_goal_that_was_reached_fails_the_run_if_it_is_lost_but_not_if_it_is_ended() {
    let pair = "a: {model: emff_sat}, b: {model: emff_sat, position_m: [1.5, 0, 0]}";
    let robot = "a: {model: astrobee}";
    let hold = "formation: {range_m: 1.5}";
    let fly = "teleop: '-move -pos 0.1'";
    let shove = "push: {body: a, force_n: [0, 5, 0], for_s: 2}";
    for (bodies, goal, later, lost) in [
        (pair, hold, shove, Some("Position tolerance violated")),
        (
            pair,
            hold,
            "push: {body: a, torque_n_m: [0.2, 0, 0], for_s: 5}",
            Some("Attitude tolerance violated"),
        ),
        (pair, hold, "delete: b", Some("A member was deleted")),
        (pair, hold, "formation: {release: true}", None),
        (pair, hold, "current: {b: [0, 2, 0]}", None),
        (pair, &format!("{hold}, may_fail: true"), shove, None),
        (
            robot,
            fly,
            "push: {body: a, force_n: [0, 1, 0]}",
            Some("The robot ends"),
        ),
        (
            robot,
            fly,
            "push: {body: a, force_n: [0, 2, 0], for_s: 1.5}",
            None,
        ),
        (robot, fly, "teleop: '-move -pos 1'", None),
    ] {
        let text = format!(
            "duration_s: 90\ntick_s: 0.05\nbodies: {{{bodies}}}\nscript: [{{{goal}}}, {{at_s: 20, {later}}}]"
        );
        let sandbox = Sandbox::with(&[("s.yaml", &text)]);
        let output = sandbox.run("run s.yaml --no-record --no-report --out o");
        let summary = sandbox.summary("o");
        assert_eq!(summary["goals"][0]["response"], 1, "{text}");
        assert_eq!(
            output.code,
            i32::from(lost.is_some()),
            "{text}\n{}",
            output.stderr
        );
        if let Some(cause) = lost {
            let failure = summary["failures"][0].as_str().unwrap();
            assert!(failure.contains(cause), "{summary}");
        }
    }
}

#[test]
fn a_docking_whose_latch_breaks_fails_the_run() {
    let script = "[{at_s: 1, dock: -dock -berth 1}, {at_s: 84, push: {body: honey, force_n: [400, 0, 0], for_s: 0.1}}]";
    let text = format!("scenario: iss_dock\nduration_s: 85\nexpect: []\nscript: {script}");
    Sandbox::with(&[("s.yaml", &text)])
        .assert_fails("run s.yaml --no-record", "between dock and honey broke");
}

/// Runs a scenario, and records it as if another version had, whose run differed by `setting`.
fn record_as_another_version(sandbox: &Sandbox, setting: &str) {
    let file = sandbox.path("s.yaml").display().to_string();
    let claimed = ScenarioSource {
        scenario: Some(file),
        ..Default::default()
    }
    .load()
    .unwrap();
    let mut flown = with_settings(&claimed, &[setting.into()]).unwrap();
    flown.world.origin = claimed.world.origin;
    std::sync::Arc::make_mut(&mut flown.world.origin).version = "0.0.1".into();
    let bag = lodestone_bag::Destination::new(sandbox.path("old"), None);
    let recorder =
        lodestone_record::Recorder::create(&lodestone_record::BagPlan::new(bag, &flown)).unwrap();
    lodestone::run(&flown, Some(recorder), |_| {
        std::ops::ControlFlow::Continue(())
    });
}

#[test]
fn a_rerun_of_another_versions_bag_compares_more_than_the_poses() {
    let scenario = "duration_s: 0
bodies:
  sat: {model: emff_sat, coil_current_a: [1, 0, 0], velocity_m_s: [1, 0, 0]}
  arm: {model: astrobee_arm, position_m: [5, 0, 0]}";
    for (setting, code, verdict) in [
        (
            "bodies.sat.velocity_m_s.0=1.000000000001",
            0,
            "the same to rounding",
        ),
        (
            "bodies.sat.velocity_m_s.0=1.001",
            1,
            "/gazebo/model_states differs most in twist.0.linear.x",
        ),
        (
            "bodies.sat.wheel_momentum_n_m_s=[0, 0.1, 0]",
            1,
            "/sat/hw/wheels differs most in momentum.1",
        ),
        (
            "bodies.sat.coil_current_a.0=2",
            1,
            "/sat/emff/coil_current differs",
        ),
        (
            "bodies.arm.joints.top_aft_arm_distal_joint.position=0.1",
            1,
            "/arm/joint_states differs",
        ),
        ("bodies.arm.flight_mode=quiet", 1, "/arm/hw/fans differs"),
    ] {
        let sandbox = Sandbox::with(&[("s.yaml", scenario)]);
        record_as_another_version(&sandbox, setting);
        let output = sandbox.run("rerun old");
        output.assert_exit(code, &[]);
        assert!(output.stdout.contains(verdict), "{setting}: {output:?}");
    }
}
