//! `--force` and `-o` never cost the user a file.

mod common;

use common::Sandbox;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

const SCENARIO: &str = include_str!("../../../tests/cases/force_deletes_own_bag_folder/scen.yaml");
const STUDY: &str = "scenario: scen.yaml\nvariables: {seed: {seeds: 2}}";
const FIT: &str = "scenario: scen.yaml
parameters: {bodies.ball.velocity_m_s.0: {start: -0.1}}
tests: [{data: x.csv, columns: {x: ball.x}}]";
const MEASURED: &str = "t,x\n0,0.12\n0.032,0.1168\n0.064,0.1136\n0.096,0.1104\n";

fn with_inputs() -> Sandbox {
    Sandbox::with(&[
        ("scen.yaml", SCENARIO),
        ("study.yaml", STUDY),
        ("fit.yaml", FIT),
        ("x.csv", MEASURED),
    ])
}

/// Returns every file below a folder, with what it holds.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(contents(&path));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

#[track_caller]
fn assert_fails_and_changes_nothing(sandbox: &Sandbox, line: &str, code: i32, cause: &str) {
    let before = contents(&sandbox.path(""));
    sandbox.run(line).assert_exit(code, &[cause]);
    assert!(
        contents(&sandbox.path("")) == before,
        "{line} changed a file"
    );
}

#[test]
fn force_replaces_a_run_and_leaves_the_users_files_beside_it() {
    let sandbox = with_inputs();
    let kept = [
        "p/bag/flight_day1/real.mcap",
        "p/bag/NOTES.txt",
        "p/reset-1/bag/notes.txt",
        "p/notes.txt",
    ];
    for name in kept {
        sandbox.write(name, "mine");
    }
    sandbox.ok("run scen.yaml --out p");
    sandbox.ok("run scen.yaml --out p/reset-1");
    sandbox.ok("run scen.yaml --out p --force --set duration_s=0.16");
    for name in kept {
        assert_eq!(sandbox.read(name), "mine");
    }
    assert_eq!(sandbox.summary("p")["ticks"], 11);
    sandbox.assert_prints("rerun p", "all 11 ticks");
    assert!(!sandbox.path("p/reset-1/summary.json").exists());
}

#[test]
fn a_file_of_the_users_that_has_a_results_name_is_never_replaced() {
    // As `ros2 bag record -o bag` begins its file.
    let ros_bag = b"\x89MCAP0\r\n\x01\x19\0\0\0\0\0\0\0\x04\0\0\0ros2\x0d\0\0\0libmcap 1.3.0";
    for (command, names) in [
        (
            "run scen.yaml",
            &[
                "bag/bag_0.mcap",
                "bag/day_0.mcap",
                "bag/metadata.yaml",
                "summary.json",
                "report.html",
            ][..],
        ),
        (
            "sweep study.yaml",
            &["cases.csv", "report.html", "study.json"],
        ),
        (
            "fit fit.yaml",
            &["report.html", "overlay-1.svg", "fit.json"],
        ),
    ] {
        for name in names {
            let sandbox = with_inputs();
            sandbox.write(&format!("p/{name}"), ros_bag);
            for flags in ["--out p", "--out p --force"] {
                assert_fails_and_changes_nothing(&sandbox, &format!("{command} {flags}"), 2, name);
            }
        }
    }
}

#[test]
fn force_removes_nothing_for_a_run_that_cannot_start_or_that_would_lose_its_input() {
    let sandbox = with_inputs();
    // It is read without fault, and fails in its first tick.
    let unmeasurable = "duration_s: 1
bodies:
  a: {shape: {sphere: 0.1}, mass_kg: 1, magnetometer: {position_m: [1, 0, 0]}}
  b: {shape: {sphere: 0.1}, mass_kg: 1, position_m: [1, 0.35, 0], coils: [{radius_m: 0.35, turns: 1}], coil_current_a: [1]}";
    sandbox.write("unmeasurable.yaml", unmeasurable);
    for command in [
        "run scen.yaml --out p",
        "run scen.yaml --out p/reset-1",
        "sweep study.yaml --out sweep",
    ] {
        sandbox.ok(command);
    }
    for (line, code, cause) in [
        ("run unmeasurable.yaml --out p --force", 1, "lies in a coil"),
        (
            "rerun p/reset-1 --out p --force",
            2,
            "the bag to rerun lies in this folder",
        ),
        ("run scen.yaml --out sweep --force", 2, "holds a sweep"),
        (
            "sweep study.yaml --out sweep --force --slurm --sbatch=--wait",
            1,
            "sbatch cannot be given",
        ),
    ] {
        assert_fails_and_changes_nothing(&sandbox, line, code, cause);
    }
}

#[test]
fn an_output_never_replaces_an_input_a_scenario_or_a_model() {
    let sandbox = with_inputs();
    sandbox.ok("run scen.yaml --out p");
    let path = |name: &str| sandbox.path(name);
    sandbox.write("figures.txt", "figures: [{title: x, fields: [ball.x]}]");
    sandbox.write("scenario_with_no_ending", SCENARIO);
    sandbox.write("robot.xml", "<?xml version=\"1.0\"?>\n<robot name=\"r\"/>");
    fs::copy(path("p/bag/bag_0.mcap"), path("flight.dat")).unwrap();
    symlink("scen.yaml", path("link.svg")).unwrap();
    fs::hard_link(path("scen.yaml"), path("twin.svg")).unwrap();
    for line in [
        "export p -o scen.yaml",
        "export p -o scenario_with_no_ending",
        "export p -o robot.xml",
        "export flight.dat -o flight.dat",
        "report p -o study.yaml",
        "report p --figures figures.txt -o figures.txt",
        "plot p ball.x -o link.svg",
        "plot p ball.x -o twin.svg",
        "field force --cells 2 -o link.svg",
    ] {
        assert_fails_and_changes_nothing(&sandbox, line, 2, "choose another");
    }
    for line in [
        "export p -o states.csv",
        "report p -o page.html",
        "plot p ball.x -o x.svg",
    ] {
        sandbox.ok(line);
        sandbox.ok(line);
    }
}
