//! The solver for currents, against closed forms.

use crate::common::{assert_near, fly};
use crate::last_emff;
use lodestone_flight::formation::{CoilCouplings, FormationCoil, LoadConstraint};
use lodestone_physics::magnetics::{Coil, CoilModel};
use lodestone_physics::{Quat, Vec3, Wrench};
use nalgebra::{DMatrix, Matrix3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Returns the couplings of vehicles at these poses, each with three orthogonal coils.
fn couplings(poses: &[(Vec3, Quat)]) -> CoilCouplings {
    let windings = poses
        .iter()
        .enumerate()
        .flat_map(|(member, &(centre_m, attitude))| {
            let coil = move |axis| Coil {
                centre_m,
                axis: attitude * Vec3::ith(axis, 1.0),
                radius_m: 0.35,
                turns: 100.0,
                winding_radius_m: 0.0,
                shape: None,
            };
            (0..3).map(move |axis| FormationCoil {
                member,
                coil: coil(axis),
                resistance_ohm: 1.0,
            })
        });
    CoilCouplings::new(
        windings.collect(),
        &Vec::from_iter(poses.iter().map(|&(centre_m, _)| centre_m)),
        CoilModel::Exact,
    )
    .unwrap()
}

/// Returns the demands for these forces on all members but the first.
fn demands(forces: &[Vec3]) -> Vec<LoadConstraint> {
    let demand = |row: usize| LoadConstraint {
        weights: vec![(
            1 + row / 3,
            Wrench {
                force: Vec3::ith(row % 3, 1.0),
                ..Wrench::default()
            },
        )],
        value: forces[row / 3][row % 3],
    };
    (0..3 * forces.len()).map(demand).collect()
}

/// Returns the minimum of a convex function between −5 and 5, by golden-section search.
fn minimum(function: impl Fn(f64) -> f64) -> f64 {
    let mut from = -5.0;
    let mut to = 5.0;
    for _ in 0..30 {
        let left = to - 0.618 * (to - from);
        let right = from + 0.618 * (to - from);
        if function(left) < function(right) {
            to = right
        } else {
            from = left
        }
    }
    function(from)
}

fn any_vector(size: f64) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-size..size).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    /// F·λ = Iaᵀ(Σ λₖGₖ)Ib ≤ σ·|Ia||Ib| for any λ, so no currents have less heat than 2F·λ/σ.
    #[test]
    fn a_pairs_currents_meet_the_lower_bound_on_heat(
        offset in any_vector(1.0), turns in prop::array::uniform2(any_vector(2.0)), force in any_vector(0.005), channels in 1..=2_usize,
    ) {
        let couplings = couplings(&[(Vec3::zeros(), Quat::new(turns[0])), (Vec3::x() * 2.0 + offset, Quat::new(turns[1]))]);
        let (currents, is_met) = couplings.solve(&demands(&[force]), channels, &mut DMatrix::zeros(0, 0));
        prop_assert!(is_met && (couplings.loads(&currents)[1].force - force).norm() < 1e-5 * force.norm());
        let unit = |a: usize, b: usize| couplings.loads(&DMatrix::from_fn(6, 1, |coil, _| f64::from(coil == a || coil == 3 + b)))[1].force;
        let units = [0, 1, 2].map(|a| [0, 1, 2].map(|b| unit(a, b)));
        let ahead = force.normalize();
        let across = force.cross(&Vec3::new(0.3, 0.5, 0.7)).normalize();
        let sigma = |x: f64, y: f64| Matrix3::from_fn(|a, b| units[a][b].dot(&(ahead + across * x + ahead.cross(&across) * y))).singular_values().max();
        let bound = 2.0 * force.norm() / minimum(|x| minimum(|y| sigma(x, y)));
        // DC has half the freedom, and may not reach it.
        let max_ratio = if channels == 2 { 1.002 } else { 1.1 };
        prop_assert!((0.9999..max_ratio).contains(&(currents.norm_squared() / bound)), "{} for {bound}", currents.norm_squared());
    }

    #[test]
    fn four_vehicles_get_any_forces(offsets in prop::array::uniform4(any_vector(0.4)), turns in prop::array::uniform4(any_vector(2.0)), forces in prop::array::uniform3(any_vector(0.002))) {
        let corners = [Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::z()];
        let couplings = couplings(&[0, 1, 2, 3].map(|body| (corners[body] * 2.0 + offsets[body], Quat::new(turns[body]))));
        let (currents, is_met) = couplings.solve(&demands(&forces), 2, &mut DMatrix::zeros(0, 0));
        prop_assert!(is_met && couplings.loads(&currents)[1..].iter().zip(forces).all(|(load, force)| (load.force - force).norm() < 1e-7));
    }
}

#[test]
fn the_worked_inversion_gives_its_force_and_its_torque() {
    let bodies = "a: {model: emff_sat, coil_current_a: [13.7, 0, 0]}, b: {model: emff_sat, position_m: [2, 0, 0], coil_current_a: [7.5964, 5.3733, 0]}";
    let flight = fly(&format!("{{duration_s: 0, bodies: {{{bodies}}}}}"));
    let loads = &last_emff(&flight).loads;
    assert!(
        (loads[1].wrench.force + loads[2].wrench.force - Vec3::new(-0.005, 0.002, 0.0)).norm()
            < 1e-7
    );
    assert_near(
        loads.iter().map(|load| load.wrench.torque.z).sum(),
        -0.004,
        1e-7,
    );
}
