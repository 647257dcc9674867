//! The `lodestone` program, as a user with no ROS runs it.

mod common;

use common::{CsvRow, Sandbox, csv_rows, number};

const GENERAL: &str = include_str!("../../../tests/reference/general.csv");
const COAXIAL: &str = include_str!("../../../tests/reference/coaxial.csv");
const COIL_COLUMNS: &str = "radius_a,turns_a,current_a,radius_b,turns_b,current_b,x,y,z,nx,ny,nz";

/// Returns the worst of a row's relative errors in force, torque and inductance. Where the
/// reference is zero, the error is measured against the pair's other loads.
fn coil_error(computed: &CsvRow, reference: &CsvRow) -> f64 {
    let currents = (number(reference, "current_a") * number(reference, "current_b")).abs();
    // Each quantity's columns, and the factor that turns it into an energy.
    let quantities: [(&[&str], f64); 3] = [
        (&["fx", "fy", "fz"], number(reference, "radius_b")),
        (&["tx", "ty", "tz"], 1.0),
        (&["mutual"], currents),
    ];
    let size = |columns| norm(columns, |column| number(reference, column));
    let energies = quantities.map(|(columns, factor)| size(columns) * factor);
    let energy = energies.into_iter().fold(0.0, f64::max);
    let mut worst = 0.0_f64;
    for (columns, factor) in quantities {
        let scale = if size(columns) > 0.0 {
            size(columns)
        } else {
            energy / factor
        };
        let difference = |column: &str| number(computed, column) - number(reference, column);
        worst = worst.max(norm(columns, difference) / scale);
    }
    worst
}

/// Returns the Euclidean norm of the vector that has a `value` for each of `columns`.
fn norm(columns: &[&str], value: impl Fn(&str) -> f64) -> f64 {
    let squares = columns.iter().map(|column| value(column).powi(2));
    squares.sum::<f64>().sqrt()
}

#[test]
fn coils_meets_both_tables_to_the_tolerance_asked_for() {
    for table in [GENERAL, COAXIAL] {
        let inputs: String = table
            .lines()
            .map(|line| line.split(',').take(12).collect::<Vec<_>>().join(",") + "\n")
            .collect();
        let sandbox = Sandbox::with(&[("in.csv", &inputs)]);
        for tolerance in [1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-9] {
            let computed = csv_rows(&sandbox.ok(&format!("coils in.csv --tolerance {tolerance}")));
            let reference = csv_rows(table);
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
    let sandbox = Sandbox::with(&[("clean.csv", COAXIAL), ("saved.csv", &saved)]);
    assert_eq!(sandbox.ok("coils saved.csv"), sandbox.ok("coils clean.csv"));
}

#[test]
fn coils_keeps_a_label_as_text_and_warns_of_the_printed_formulas() {
    let sandbox = Sandbox::with(&[(
        "t.csv",
        &format!("note,{COIL_COLUMNS}\n\"=1+1, b\",0.35,100,13.7,0.35,100,13.7,1,0,0,0,1,0\n"),
    )]);
    let output = sandbox.run("coils t.csv --model thesis_printed");
    output.assert_exit(0, &["is wrong"]);
    assert_eq!(csv_rows(&output.stdout)[0]["note"], "'=1+1, b");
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
        let sandbox = Sandbox::with(&[(
            "t.csv",
            &format!("{COIL_COLUMNS}\n1,1,1,1,1,1,5,0,0,1,0,0\n{row}\n"),
        )]);
        sandbox.assert_refused("coils t.csv", cause);
        assert_eq!(sandbox.run("coils t.csv").stdout, "");
    }
}

#[test]
fn export_gives_every_tick_of_every_body_with_every_digit() {
    let sandbox = Sandbox::empty();
    sandbox.ok("run torque_coils --out o");
    let table = sandbox.ok("export o/bag");
    assert!(
        table.starts_with("t,body,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz\n0.0,honey,0.0,0.0,5.0,")
    );
    let states = csv_rows(&table);
    assert_eq!(states.len(), 2 * 501);
    for (index, row) in states.iter().enumerate() {
        assert_eq!(number(row, "t"), (index / 2 * 16) as f64 / 1e3);
    }
    let final_y_m = &sandbox.summary("o")["bodies"][1]["position_m"][1];
    assert_eq!(number(&states[1001], "y"), final_y_m.as_f64().unwrap());

    let wrenches = csv_rows(&sandbox.ok("export o --topic bumble/emff/wrench"));
    assert!((number(&wrenches[0], "wrench.torque.z") + 0.058055).abs() < 1e-6);
    sandbox.assert_refused(
        "export o --topic /bumble/emf/wrench",
        "did you mean '/bumble/emff/wrench'?",
    );
    sandbox.assert_refused("export o/summary.json", "not an MCAP file");
}

#[test]
fn two_runs_give_the_same_bytes_and_neither_replaces_the_other_unasked() {
    let sandbox = Sandbox::empty();
    for _ in 0..2 {
        sandbox.ok("run rendezvous");
    }
    let bag = |number: u8| sandbox.bag(&format!("runs/rendezvous-{number}"));
    assert!(bag(1) == bag(2));
    sandbox.assert_refused("run one_newton --out runs/rendezvous-1", "--force");
    sandbox.assert_refused(
        "run one_newton --out runs/rendezvous-1 --force --set seed=x",
        "whole number",
    );
    assert!(bag(1) == bag(2));
    sandbox.ok("run one_newton --out runs/rendezvous-1 --force --no-record");
    assert_eq!(
        sandbox.summary("runs/rendezvous-1")["scenario"],
        "one_newton"
    );
    assert!(!sandbox.path("runs/rendezvous-1/bag").exists());
}

#[test]
fn the_summary_has_the_loads_of_a_bounce_that_is_shorter_than_a_tick() {
    let text = "{duration_s: 0.1, materials: {pad: {stiffness: 3.981071706e+11, exponent: 2.2}}, bodies: {
        wall: {shape: {box: [0.1, 2, 2]}, fixed: true, material: pad},
        ball: {shape: {sphere: 0.05}, mass_kg: 0.3375, material: pad, position_m: [0.1005, 0, 0], velocity_m_s: [-0.1, 0, 0]}}}";
    let sandbox = Sandbox::with(&[("s.yaml", text)]);
    sandbox.ok("run s.yaml --out o");
    let contact = &sandbox.summary("o")["contacts"][0];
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
    let impulse: f64 = csv_rows(&sandbox.ok("export o --topic /ball/contact/wrench"))
        .iter()
        .map(|row| number(row, "wrench.force.x") * 0.016)
        .sum();
    assert!((impulse - 2.0 * 0.3375 * 0.1).abs() < 1e-6);
}

#[test]
fn a_run_that_fails_says_why_and_keeps_its_bag() {
    let sandbox = Sandbox::empty();
    sandbox.assert_fails(
        "run one_newton --out a --set bodies.honey.mass_kg=20",
        "is 5.625000, not 4.57726",
    );
    assert_eq!(sandbox.summary("a")["status"], "failed");
    sandbox.assert_fails(
        "run one_newton --out b --set script.0.at_s=1 --set script.0.push.torque_n_m=[1e300,0,0]",
        "at 1.008 s: the motion of honey diverged",
    );
    assert_eq!(csv_rows(&sandbox.ok("export b")).len(), 64);
}

#[test]
fn commands_that_need_ros_say_how_to_get_it_but_give_help_without() {
    let sandbox = Sandbox::empty();
    for line in ["up", "teleop -stop", "spawn honey", "echo clock"] {
        sandbox.assert_fails(line, "make ros");
    }
    sandbox.assert_refused("teleop -move", "-move needs -pos or -att");
    for command in [
        "run", "up", "teleop", "spawn", "echo", "export", "coils", "check", "accel",
    ] {
        sandbox.assert_prints(&format!("{command} --help"), "Usage:");
    }
}
