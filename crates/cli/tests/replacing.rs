//! `--force` and `-o` never cost the user a file.

#[allow(dead_code)]
mod common;

use common::Shell;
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

fn shell() -> Shell {
    Shell::with(&[
        ("scen.yaml", SCENARIO),
        ("study.yaml", STUDY),
        ("fit.yaml", FIT),
        ("x.csv", MEASURED),
    ])
}

fn write(shell: &Shell, name: &str, contents: impl AsRef<[u8]>) {
    let path = shell.0.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Every file below a folder, with what it holds.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            files.extend(contents(&path));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

#[track_caller]
fn assert_fails_and_changes_nothing(shell: &Shell, line: &str, code: i32, cause: &str) {
    let before = contents(shell.0.path());
    shell.assert_fails(line, code, cause);
    assert!(contents(shell.0.path()) == before, "{line} changed a file");
}

#[test]
fn force_replaces_a_run_and_leaves_the_users_files_beside_it() {
    let shell = shell();
    let kept = [
        "p/bag/flight_day1/real.mcap",
        "p/bag/NOTES.txt",
        "p/reset-1/bag/notes.txt",
        "p/notes.txt",
    ];
    kept.iter().for_each(|name| write(&shell, name, "mine"));
    shell.ok("run scen.yaml --out p");
    shell.ok("run scen.yaml --out p/reset-1");
    shell.ok("run scen.yaml --out p --force --set duration_s=0.16");
    assert!(
        kept.iter()
            .all(|name| fs::read(shell.0.path().join(name)).unwrap() == b"mine")
    );
    assert_eq!(shell.summary("p")["ticks"], 11);
    assert!(shell.ok("rerun p").contains("all 11 ticks"));
    assert!(!shell.0.path().join("p/reset-1/summary.json").exists());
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
            let shell = shell();
            write(&shell, &format!("p/{name}"), ros_bag);
            assert_fails_and_changes_nothing(&shell, &format!("{command} --out p"), 2, name);
            assert_fails_and_changes_nothing(
                &shell,
                &format!("{command} --out p --force"),
                2,
                name,
            );
        }
    }
}

#[test]
fn force_removes_nothing_for_a_run_that_cannot_start_or_that_would_lose_its_input() {
    let shell = shell();
    // It is read without fault, and fails in its first tick.
    let unmeasurable = "duration_s: 1
bodies:
  a: {shape: {sphere: 0.1}, mass_kg: 1, magnetometer: {position_m: [1, 0, 0]}}
  b: {shape: {sphere: 0.1}, mass_kg: 1, position_m: [1, 0.35, 0], coils: [{radius_m: 0.35, turns: 1}], coil_current_a: [1]}";
    write(&shell, "unmeasurable.yaml", unmeasurable);
    for command in [
        "run scen.yaml --out p",
        "run scen.yaml --out p/reset-1",
        "sweep study.yaml --out sweep",
    ] {
        shell.ok(command);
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
        assert_fails_and_changes_nothing(&shell, line, code, cause);
    }
}

#[test]
fn an_output_never_replaces_an_input_a_scenario_or_a_model() {
    let shell = shell();
    shell.ok("run scen.yaml --out p");
    let path = |name: &str| shell.0.path().join(name);
    write(
        &shell,
        "figures.txt",
        "figures: [{title: x, fields: [ball.x]}]",
    );
    write(&shell, "scenario_with_no_ending", SCENARIO);
    write(
        &shell,
        "robot.xml",
        "<?xml version=\"1.0\"?>\n<robot name=\"r\"/>",
    );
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
        assert_fails_and_changes_nothing(&shell, line, 2, "choose another");
    }
    for line in [
        "export p -o states.csv",
        "report p -o page.html",
        "plot p ball.x -o x.svg",
    ] {
        shell.ok(line);
        shell.ok(line);
    }
}
