//! Repeats a kernel on a file of numbers and prints its results, for `benches/side_by_side` to time
//! and to check.
//!
//! - `kernels coils|batch TOLERANCE FILE REPEATS` takes a centre and an axis for each pose.
//! - `kernels chain LINKS FILE REPEATS` takes a position and a velocity for each joint.

mod chain;

use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, CoilModel};
use lodestone_physics::multibody::{Formalism, JointState};
use std::error::Error;
use std::hint::black_box;

/// The number of coil pairs in a batch: as many as the Python module takes at once.
const BATCH: usize = 1024;

/// Returns the wrench on a coil at each pose in `numbers`, from a coil at the origin.
fn coil_wrenches(
    is_batched: bool,
    tolerance: f64,
    numbers: &[f64],
    repeats: u32,
) -> Result<Vec<f64>, Box<dyn Error>> {
    let source = Coil {
        axis: Vec3::z(),
        ..Coil::circle(0.35, 100.0)
    };
    let mut pairs = Vec::new();
    for pose in numbers.chunks_exact(6) {
        let mut target = source.clone();
        target.centre_m = Vec3::from_row_slice(&pose[..3]);
        target.axis = Vec3::from_row_slice(&pose[3..]);
        pairs.push([source.clone(), target]);
    }
    let mut loads = vec![0.0; numbers.len()];
    for _ in 0..repeats {
        let load_batches = black_box(&mut loads).chunks_mut(6 * BATCH);
        for (pairs, loads) in black_box(&pairs).chunks(BATCH).zip(load_batches) {
            let loads = loads.chunks_exact_mut(6);
            if is_batched {
                let couplings = CoilModel::Exact.couple_batch(pairs, black_box(tolerance))?;
                for (coupling, load) in couplings.iter().zip(loads) {
                    coupling.on_b.write_to(load);
                }
            } else {
                for ([a, b], load) in pairs.iter().zip(loads) {
                    let coupling = CoilModel::Exact.couple(a, b, black_box(tolerance))?;
                    coupling.on_b.write_to(load);
                }
            }
        }
    }
    Ok(loads)
}

/// Returns the joint accelerations of a chain in the state that `numbers` gives.
fn accelerations(links: usize, numbers: &[f64], repeats: u32) -> Vec<f64> {
    let (mechanism, mut state) = chain::chain(links, &[Vec3::y()], Formalism::Recursive, None);
    let joints = numbers.as_chunks().0.iter();
    let joints = joints.map(|&[position, velocity]| JointState { position, velocity });
    state.linkage.joints = joints.collect();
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
    let repeats = repeats.parse()?;
    let results = match kernel.as_str() {
        "coils" | "batch" => coil_wrenches(kernel == "batch", setting.parse()?, &numbers, repeats)?,
        _ => accelerations(setting.parse()?, &numbers, repeats),
    };
    let words = Vec::from_iter(results.iter().map(f64::to_string));
    println!("{}", words.join(" "));
    Ok(())
}
