//! Neither the SIMD instruction set nor the number of threads changes any result.

mod common;

use common::{Sandbox, Transcript};
use lodestone_physics::VectorPath;

/// Returns two tables of coils and two bags, made with the environment `variable` set to `value`.
fn results_with(variable: &str, value: &str) -> Vec<Vec<u8>> {
    let poses = include_str!("../../../tests/reference/general.csv");
    let sandbox = Sandbox::with(&[("poses.csv", poses)]);
    let run = |line: String| {
        let output = Transcript::of(sandbox.command(&line).env(variable, value));
        output.assert_exit(0, &[]);
        output.stdout
    };
    let mut results = Vec::new();
    for tolerance in ["1e-6", "1e-9"] {
        results.push(run(format!("coils poses.csv --tolerance {tolerance}")).into_bytes());
    }
    for scenario in ["swarm --set duration_s=0.6", "iss_swap --set duration_s=5"] {
        run(format!(
            "run {scenario} --set expect=[] --out o --force --no-report"
        ));
        results.push(sandbox.bag("o"));
    }
    results
}

/// The reference tables are met on the usual path, so with the same bits they are met on all.
#[test]
fn every_path_and_any_number_of_threads_give_the_same_bits() {
    let usual = results_with("RAYON_NUM_THREADS", "1");
    assert!(results_with("RAYON_NUM_THREADS", "3") == usual);
    for (name, _) in VectorPath::available() {
        assert!(results_with(VectorPath::VARIABLE, name) == usual, "{name}");
    }
}
