//! `coils` from flags, and `field`.

#[allow(dead_code)]
mod common;

use common::Shell;
use std::collections::HashMap;

/// An empty or a text cell is NaN.
fn rows(table: &str) -> Vec<HashMap<String, f64>> {
    let cells = |row: HashMap<String, String>| {
        row.into_iter()
            .map(|(name, cell)| (name, cell.parse().unwrap_or(f64::NAN)))
            .collect()
    };
    csv::Reader::from_reader(table.as_bytes())
        .deserialize()
        .map(|row| cells(row.unwrap()))
        .collect()
}

#[track_caller]
fn assert_cells(line: &str, row: usize, expected: &[(&str, f64, f64)]) {
    let found = &rows(&Shell::with(&[]).ok(line))[row];
    assert!(
        expected
            .iter()
            .all(|(name, value, within)| (found[*name] - value).abs() <= *within),
        "{line}: {found:?}"
    );
}

#[test]
fn one_pair_comes_from_flags_and_reads_back_as_a_table() {
    assert_cells("coils --at 1,0,0", 0, &[("fx", -0.100691, 1e-6)]);
    assert_cells(
        "coils --at -1,0,0 --axis 0,2,0 --current 13.7,-27.4",
        0,
        &[("tz", 2.0 * 0.058055, 2e-6)],
    );
    let table =
        Shell::with(&[]).ok("coils --at 0.3,0.4,1 --radius 0.2,0.5 --turns 7 --winding 0.01,0.02");
    assert_eq!(Shell::with(&[("t.csv", &table)]).ok("coils t.csv"), table);
}

#[test]
fn inversion_gives_the_worked_currents() {
    for (model, x, y) in [("dipole", 6.5712, 5.2570), ("exact", 7.5964, 5.3733)] {
        let line = format!("coils --at 2,0,0 --force -0.005,0.002,0 --model {model}");
        assert_cells(
            &line,
            0,
            &[
                ("current_x", x, 1e-4),
                ("current_y", y, 1e-4),
                ("current_z", 0.0, 1e-9),
            ],
        );
    }
}

#[test]
fn maps_hold_the_worked_figures() {
    let grid = "--distance 0.5,1 --cells 2";
    assert_cells(
        &format!("field force {grid}"),
        2,
        &[
            ("distance_m", 1.0, 0.0),
            ("angle_deg", 0.0, 0.0),
            ("fx", -0.100691, 1e-6),
        ],
    );
    assert_cells(
        &format!("field torque {grid} --bearing 0"),
        3,
        &[("tz", -0.058055, 1e-6)],
    );
    assert_cells(
        &format!("field efficiency {grid}"),
        0,
        &[("efficiency", 0.49578, 1e-5)],
    );
    assert_cells(
        &format!("field efficiency {grid}"),
        2,
        &[("efficiency", 0.08270, 1e-5), ("load_ohm", 1.1803, 1e-4)],
    );
    assert_cells(
        &format!("field dipole-error {grid}"),
        2,
        &[("force_error", 0.656, 1e-3)],
    );
    assert_cells(
        &format!("field dipole-error {grid}"),
        3,
        &[("force_error", 0.455, 1e-3)],
    );
    assert_cells(
        "field field --distance 0,1 --cells 2",
        0,
        &[("bx", 4e-7 * std::f64::consts::PI * 1370.0 / 0.7, 1e-15)],
    );
    assert!(
        Shell::with(&[])
            .ok(&format!("field force {grid}"))
            .contains("0.5,90.0,,,,,\"the coils cannot lie like this")
    );
}

#[test]
fn bad_coils_maps_and_drives_are_refused_with_the_cause() {
    let shell = Shell::with(&[]);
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
        shell.assert_fails(line, 2, cause);
    }
}
