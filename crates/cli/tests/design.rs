//! Tests `coils` with a pair that is given by flags, and `field`, against worked figures.

mod common;

use common::{Sandbox, csv_rows, number};
use std::f64::consts::PI;

/// Asserts that a cell of the table that `line` prints is `expected` within `tolerance`.
#[track_caller]
fn assert_cell(line: &str, row: usize, column: &str, expected: f64, tolerance: f64) {
    let row = &csv_rows(&Sandbox::empty().ok(line))[row];
    let error = (number(row, column) - expected).abs();
    assert!(error <= tolerance, "{column} is not {expected}: {row:?}");
}

#[test]
fn one_pair_comes_from_flags_and_reads_back_as_a_table() {
    assert_cell("coils --at 1,0,0", 0, "fx", -0.100691, 1e-6);
    let crossed = "coils --at -1,0,0 --axis 0,2,0 --current 13.7,-27.4";
    assert_cell(crossed, 0, "tz", 2.0 * 0.058055, 2e-6);
    let table =
        Sandbox::empty().ok("coils --at 0.3,0.4,1 --radius 0.2,0.5 --turns 7 --winding 0.01,0.02");
    assert_eq!(Sandbox::with(&[("t.csv", &table)]).ok("coils t.csv"), table);
}

#[test]
fn magnets_and_conductors_are_given_by_their_keys() {
    let row_of = |flags: &str, parts: &[&str]| {
        let printed = Sandbox::empty()
            .command(flags)
            .args(parts)
            .output()
            .unwrap();
        csv_rows(&String::from_utf8(printed.stdout).unwrap()).remove(0)
    };
    let disc = "{cylinder: [0.01, 0.005], remanence_t: 1.3}";
    let magnets = row_of("coils --at 0.007,0,0", &["--a", disc, "--b", disc]);
    assert!((number(&magnets, "fx") / -40.3 - 1.0).abs() < 3e-3);

    // At a low frequency, a small shell in the field B takes the power 2π/3·σ·d·r⁴·ω²·B².
    let shell = "{sphere: 0.01, thickness_m: 0.0001, conductivity_s_m: 2.5e7}";
    let hull = row_of("coils --at 0,0,0 --frequency 50", &["--b", shell]);
    let field_t_a = 4e-7 * PI * 100.0 / 0.7;
    let expected_ohm = 2.0 * PI / 3.0 * 2500.0 * 1e-8 * (100.0 * PI * field_t_a).powi(2);
    assert!((number(&hull, "resistance") / expected_ohm - 1.0).abs() < 1e-3);
}

#[test]
fn inversion_gives_the_worked_currents() {
    for (model, x, y) in [("dipole", 6.5712, 5.2570), ("exact", 7.5964, 5.3733)] {
        let line = format!("coils --at 2,0,0 --force -0.005,0.002,0 --model {model}");
        assert_cell(&line, 0, "current_x", x, 1e-4);
        assert_cell(&line, 0, "current_y", y, 1e-4);
        assert_cell(&line, 0, "current_z", 0.0, 1e-9);
    }
}

#[test]
fn maps_hold_the_worked_figures() {
    let map = |quantity: &str| format!("field {quantity} --distance 0.5,1 --cells 2");
    assert_cell(&map("force"), 2, "distance_m", 1.0, 0.0);
    assert_cell(&map("force"), 2, "angle_deg", 0.0, 0.0);
    assert_cell(&map("force"), 2, "fx", -0.100691, 1e-6);
    assert_cell(&map("torque --bearing 0"), 3, "tz", -0.058055, 1e-6);
    assert_cell(&map("efficiency"), 0, "efficiency", 0.49578, 1e-5);
    assert_cell(&map("efficiency"), 2, "efficiency", 0.08270, 1e-5);
    assert_cell(&map("efficiency"), 2, "load_ohm", 1.1803, 1e-4);
    assert_cell(&map("dipole-error"), 2, "force_error", 0.656, 1e-3);
    assert_cell(&map("dipole-error"), 3, "force_error", 0.455, 1e-3);
    let from_centre = "field field --distance 0,1 --cells 2";
    let centre_field_t = 4e-7 * PI * 1370.0 / 0.7;
    assert_cell(from_centre, 0, "bx", centre_field_t, 1e-15);
    let crossed_wires = "0.5,90.0,,,,,\"the coils cannot lie like this";
    Sandbox::empty().assert_prints(&map("force"), crossed_wires);
}

#[test]
fn bad_coils_maps_and_drives_are_refused_with_the_cause() {
    let sandbox = Sandbox::empty();
    for (line, cause) in [
        ("coils --at 0,0.5,0", "wires cross"),
        ("coils --at 0.05,0,0 --winding 0.03", "wires cross"),
        ("coils --at 1,0,0 --radius 0", "radius_a: must be positive"),
        ("coils --at 1,nan,0", "not a finite number"),
        ("coils --at 1,0,0 --current 1e300", "too large"),
        ("coils --at 0,2,0 --force 0,0,0.001", "no currents in b"),
        ("field force --cells 1000", "250000"),
        ("field force --distance 3,1", "the lesser first"),
        ("field force --turns -1", "turns_a: must be positive"),
        ("field force -o map.gif", ".svg or .png"),
        ("formation a=1,2 b=0,0,0", "a: expected x,y,z"),
        ("formation", "give a position for each member"),
        (
            "run triangle --set bodies.a.coil_current_a=[1]",
            "has 3 coil(s), but 1",
        ),
        (
            "run triangle --set bodies.a.coil_current_a=[1,.nan,0]",
            "coil_current_a",
        ),
        (
            "run triangle --set script.0.formation.positions_m.d=[5,5,5]",
            "unknown body 'd'",
        ),
        ("run charging --set emff.circuits=false", "a load needs"),
        (
            "run charging --set bodies.honey.coils.0.circuit=null",
            "needs its `circuit`",
        ),
        (
            "run charging --set bodies.honey.coil_drive.0.frequency_hz=-1",
            "a frequency must be between",
        ),
    ] {
        sandbox.assert_refused(line, cause);
    }
}
