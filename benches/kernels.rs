//! Repeats a kernel on a file of numbers and prints its results, for `benches/side_by_side` to time and to check.
//!
//! `kernels coils|batch TOLERANCE FILE REPEATS` takes a centre and an axis for each pose, and `kernels chain LINKS FILE REPEATS` a
//! position and a velocity for each joint.

mod chain;

use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, CoilModel};
use lodestone_physics::multibody::{Formalism, JointState};
use std::error::Error;
use std::hint::black_box;

/// As many as the Python module takes at once.
const BATCH: usize = 1024;

fn coils(
    is_batched: bool,
    tolerance: f64,
    numbers: &[f64],
    repeats: u32,
) -> Result<Vec<f64>, Box<dyn Error>> {
    let source = Coil {
        centre_m: Vec3::zeros(),
        axis: Vec3::z(),
        radius_m: 0.35,
        turns: 100.0,
        winding_radius_m: 0.0,
    };
    let pairs = Vec::from_iter(numbers.chunks_exact(6).map(|pose| {
        [
            source,
            Coil {
                centre_m: Vec3::from_row_slice(&pose[..3]),
                axis: Vec3::from_row_slice(&pose[3..]),
                ..source
            },
        ]
    }));
    let mut loads = vec![0.0; numbers.len()];
    for _ in 0..repeats {
        for (pairs, loads) in black_box(&pairs)
            .chunks(BATCH)
            .zip(black_box(&mut loads).chunks_mut(6 * BATCH))
        {
            let loads = loads.chunks_exact_mut(6);
            if is_batched {
                let couplings = CoilModel::Exact
                    .couple_each(pairs, black_box(tolerance))
                    .map_err(|own| own.1)?;
                couplings
                    .iter()
                    .zip(loads)
                    .for_each(|(own, load)| own.on_b.write_to(load));
                continue;
            }
            for ([a, b], load) in pairs.iter().zip(loads) {
                CoilModel::Exact
                    .couple(a, b, black_box(tolerance))?
                    .on_b
                    .write_to(load);
            }
        }
    }
    Ok(loads)
}

fn accelerations(links: usize, numbers: &[f64], repeats: u32) -> Vec<f64> {
    let (mechanism, mut state) = chain::chain(links, &[Vec3::y()], Formalism::Recursive, None);
    state.linkage.joints = numbers
        .chunks_exact(2)
        .map(|own| JointState {
            position: own[0],
            velocity: own[1],
        })
        .collect();
    chain::evaluator(mechanism, state)(repeats)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, kernel, setting, file, repeats] = &Vec::from_iter(std::env::args())[..] else {
        println!("`make bench` runs this one");
        return Ok(());
    };
    let numbers = std::fs::read_to_string(file)?
        .lines()
        .map(str::parse)
        .collect::<Result<Vec<f64>, _>>()?;
    let results = match kernel.as_str() {
        "coils" | "batch" => coils(
            kernel == "batch",
            setting.parse()?,
            &numbers,
            repeats.parse()?,
        )?,
        _ => accelerations(setting.parse()?, &numbers, repeats.parse()?),
    };
    println!(
        "{}",
        Vec::from_iter(results.iter().map(f64::to_string)).join(" ")
    );
    Ok(())
}
