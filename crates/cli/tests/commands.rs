//! The `lodestone` program, as a user with no ROS runs it.

mod common;

use common::Shell;
use std::collections::HashMap;
use std::fs;

type Row = HashMap<String, String>;

fn rows(table: &str) -> Vec<Row> {
    csv::Reader::from_reader(table.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

const GENERAL: &str = include_str!("../../../tests/reference/general.csv");
const COAXIAL: &str = include_str!("../../../tests/reference/coaxial.csv");
const COIL_COLUMNS: &str = "radius_a,turns_a,current_a,radius_b,turns_b,current_b,x,y,z,nx,ny,nz";

/// The worst of a row's relative errors in force, torque and inductance. Where the reference is
/// zero, the error is measured against the pair's other loads.
fn coil_error(computed: &Row, reference: &Row) -> f64 {
    let norm = |columns: &[&str], value: &dyn Fn(&str) -> f64| {
        columns
            .iter()
            .map(|column| value(column).powi(2))
            .sum::<f64>()
            .sqrt()
    };
    let currents = (number(reference, "current_a") * number(reference, "current_b")).abs();
    let parts: [(&[&str], f64); 3] = [
        (&["fx", "fy", "fz"], number(reference, "radius_b")),
        (&["tx", "ty", "tz"], 1.0),
        (&["mutual"], currents),
    ];
    let size = |columns| norm(columns, &|column| number(reference, column));
    let energy = parts
        .iter()
        .map(|(columns, factor)| size(columns) * factor)
        .fold(0.0, f64::max);
    let errors = parts.map(|(columns, factor)| {
        let scale = if size(columns) > 0.0 {
            size(columns)
        } else {
            energy / factor
        };
        norm(columns, &|column| {
            number(computed, column) - number(reference, column)
        }) / scale
    });
    errors.into_iter().fold(0.0, f64::max)
}

#[test]
fn coils_meets_both_tables_to_the_tolerance_asked_for() {
    for table in [GENERAL, COAXIAL] {
        let inputs: String = table
            .lines()
            .map(|line| line.split(',').take(12).collect::<Vec<_>>().join(",") + "\n")
            .collect();
        let shell = Shell::with(&[("in.csv", &inputs)]);
        for tolerance in [1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-9] {
            let (computed, reference) = (
                rows(&shell.ok(&format!("coils in.csv --tolerance {tolerance}"))),
                rows(table),
            );
            assert_eq!(computed.len(), reference.len());
            let worst = computed
                .iter()
                .zip(&reference)
                .map(|(ours, theirs)| coil_error(ours, theirs))
                .fold(0.0, f64::max);
            println!("{} rows at {tolerance:e}: {worst:e}", computed.len());
            assert!(worst <= tolerance);
        }
    }
}

#[test]
fn coils_reads_a_spreadsheets_table_like_a_clean_one() {
    let saved = format!(
        "\u{feff}My coils\r\n\r\n{};;\r\n",
        COAXIAL
            .replace(',', ";")
            .replace('.', ",")
            .replace('\n', "\r\n")
    );
    let shell = Shell::with(&[("clean.csv", COAXIAL), ("saved.csv", &saved)]);
    assert_eq!(shell.ok("coils saved.csv"), shell.ok("coils clean.csv"));
}

#[test]
fn coils_keeps_a_label_as_text_and_warns_of_the_printed_formulas() {
    let shell = Shell::with(&[(
        "t.csv",
        &format!("note,{COIL_COLUMNS}\n\"=1+1, b\",0.35,100,13.7,0.35,100,13.7,1,0,0,0,1,0\n"),
    )]);
    let ran = shell.run("coils t.csv --model thesis_printed");
    assert!(ran.code == 0 && ran.err.contains("is wrong"));
    assert_eq!(rows(&ran.out)[0]["note"], "'=1+1, b");
}

#[test]
fn coils_names_the_line_of_a_bad_row_and_prints_nothing() {
    for (row, cause) in [
        (
            "0.35,100,1,0.35,100,1,0,0.5,0,1,0,0",
            "t.csv:3: the coils cannot lie like this: their wires cross",
        ),
        (
            "0.35,100,1,-1,100,1,1,0,0,1,0,0",
            "t.csv:3: radius_b: must be positive",
        ),
        (
            "0.35,100,NaN,0.35,100,1,1,0,0,1,0,0",
            "t.csv:3: current_a: expected a finite number",
        ),
        (
            "0.35,100,1,0.35,100,1,1,0,0,0,0,0",
            "t.csv:3: nx, ny, nz: a zero axis",
        ),
        (
            "0.35,100,1,0.35,100,1,1,0,0",
            "t.csv:3: nx: expected a finite number",
        ),
        (
            "#DIV/0!,100,1,0.35,100,1,1,0,0,1,0,0",
            "t.csv:3: radius_a: expected a finite number",
        ),
        (
            "0,35,100,1,0.35,100,1,1,0,0,1,0,0",
            "t.csv:3: 13 cells under 12 columns",
        ),
    ] {
        let shell = Shell::with(&[(
            "t.csv",
            &format!("{COIL_COLUMNS}\n1,1,1,1,1,1,5,0,0,1,0,0\n{row}\n"),
        )]);
        shell.assert_fails("coils t.csv", 2, cause);
        assert_eq!(shell.run("coils t.csv").out, "");
    }
}

#[test]
fn export_gives_every_tick_of_every_body_with_every_digit() {
    let shell = Shell::with(&[]);
    shell.ok("run torque_coils --out o");
    let table = shell.ok("export o/bag");
    assert!(
        table.starts_with("t,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n0.0,honey,0.0,0.0,5.0,")
    );
    let states = rows(&table);
    assert_eq!(states.len(), 2 * 501);
    assert!(
        states
            .iter()
            .enumerate()
            .all(|(index, row)| number(row, "t") == (index / 2 * 16) as f64 / 1e3)
    );
    assert_eq!(
        number(&states[1001], "y"),
        shell.summary("o")["bodies"][1]["position_m"][1]
            .as_f64()
            .unwrap()
    );

    let wrenches = rows(&shell.ok("export o --topic bumble/emff/wrench"));
    assert!((number(&wrenches[0], "wrench.torque.z") + 0.058055).abs() < 1e-6);
    shell.assert_fails(
        "export o --topic /bumble/emf/wrench",
        2,
        "did you mean '/bumble/emff/wrench'?",
    );
    shell.assert_fails("export o/summary.json", 2, "not an MCAP file");
}

#[test]
fn two_runs_give_the_same_bytes_and_neither_replaces_the_other_unasked() {
    let shell = Shell::with(&[]);
    for _ in 0..2 {
        shell.ok("run rendezvous");
    }
    let bag = |number: u8| {
        fs::read(
            shell
                .0
                .path()
                .join(format!("runs/rendezvous-{number}/bag/bag_0.mcap")),
        )
        .unwrap()
    };
    assert!(bag(1) == bag(2));
    shell.assert_fails("run one_newton --out runs/rendezvous-1", 2, "--force");
    shell.assert_fails(
        "run one_newton --out runs/rendezvous-1 --force --set seed=x",
        2,
        "whole number",
    );
    assert!(bag(1) == bag(2));
    shell.ok("run one_newton --out runs/rendezvous-1 --force --no-record");
    assert_eq!(shell.summary("runs/rendezvous-1")["scenario"], "one_newton");
    assert!(!shell.0.path().join("runs/rendezvous-1/bag").exists());
}

#[test]
fn the_summary_has_the_loads_of_a_bounce_that_is_shorter_than_a_tick() {
    let text = "{duration_s: 0.1, materials: {pad: {stiffness: 3.981071706e+11, exponent: 2.2}}, bodies: {
        wall: {shape: {box: [0.1, 2, 2]}, fixed: true, material: pad},
        ball: {shape: {sphere: 0.05}, mass_kg: 0.3375, material: pad, position_m: [0.1005, 0, 0], velocity_m_s: [-0.1, 0, 0]}}}";
    let shell = Shell::with(&[("s.yaml", text)]);
    shell.ok("run s.yaml --out o");
    let contact = &shell.summary("o")["contacts"][0];
    assert_eq!(contact["bodies"], serde_json::json!(["wall", "ball"]));
    for (key, expected) in [
        ("peak_force_n", 116.4182),
        ("max_penetration_m", 4.638452e-5),
        ("time_in_contact_s", 1.280091e-3),
    ] {
        assert!(
            (contact[key].as_f64().unwrap() / expected - 1.0).abs() < 1e-3,
            "{contact}"
        );
    }
    let impulse: f64 = rows(&shell.ok("export o --topic /ball/contact/wrench"))
        .iter()
        .map(|row| number(row, "wrench.force.x") * 0.016)
        .sum();
    assert!((impulse - 2.0 * 0.3375 * 0.1).abs() < 1e-6);
}

#[test]
fn a_run_that_fails_says_why_and_keeps_its_bag() {
    let shell = Shell::with(&[]);
    shell.assert_fails(
        "run one_newton --out a --set bodies.honey.mass_kg=20",
        1,
        "is 5.625000, not 4.57726",
    );
    assert_eq!(shell.summary("a")["status"], "failed");
    shell.assert_fails(
        "run one_newton --out b --set script.0.at_s=1 --set script.0.push.torque_n_m=[1e300,0,0]",
        1,
        "at 1.008 s: the motion of honey diverged",
    );
    assert_eq!(rows(&shell.ok("export b")).len(), 64);
}

#[test]
fn commands_that_need_ros_say_how_to_get_it_but_give_help_without() {
    let shell = Shell::with(&[]);
    for line in ["up", "teleop -stop", "spawn honey", "echo clock"] {
        shell.assert_fails(line, 1, "make ros");
    }
    shell.assert_fails("teleop -move", 2, "-move needs -pos or -att");
    for command in [
        "run", "up", "teleop", "spawn", "echo", "export", "coils", "check", "accel",
    ] {
        assert!(shell.ok(&format!("{command} --help")).contains("Usage:"));
    }
}
