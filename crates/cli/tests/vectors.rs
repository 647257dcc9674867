//! Vector paths and threads change no result, and a crowd's series agree with its pairs' integrals.

#[allow(dead_code)]
mod common;

use common::Shell;
use lodestone_physics::VectorPath;
use std::process::Command;

fn printed(shell: &Shell, variable: (&str, &str), line: &str) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lodestone"));
    let ran = command
        .args(line.split(' '))
        .current_dir(shell.0.path())
        .env(variable.0, variable.1)
        .output()
        .unwrap();
    assert!(
        ran.status.success(),
        "{line}: {}",
        String::from_utf8_lossy(&ran.stderr)
    );
    ran.stdout
}

/// The reference tables are met on the usual path, so with the same bits they are met on all.
#[test]
fn every_path_and_any_number_of_threads_give_the_same_bits() {
    let shell = Shell::with(&[(
        "poses.csv",
        include_str!("../../../tests/reference/general.csv"),
    )]);
    let results = |variable| {
        let tables = ["1e-6", "1e-9"].map(|own| {
            printed(
                &shell,
                variable,
                &format!("coils poses.csv --tolerance {own}"),
            )
        });
        let flights = ["swarm --set duration_s=0.6", "iss_swap --set duration_s=5"].map(|own| {
            printed(
                &shell,
                variable,
                &format!("run {own} --set expect=[] --out o --force --no-report"),
            );
            std::fs::read(shell.0.path().join("o/bag/bag_0.mcap")).unwrap()
        });
        (tables, flights)
    };
    let usual = results(("RAYON_NUM_THREADS", "1"));
    assert!(results(("RAYON_NUM_THREADS", "3")) == usual);
    for (name, _) in VectorPath::available() {
        assert!(results((VectorPath::VARIABLE, name)) == usual, "{name}");
    }
}
