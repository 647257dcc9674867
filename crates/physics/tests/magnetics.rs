//! Coil couplings against routes that share no code with them.

use lodestone_physics::magnetics::{Coil, CoilModel, MU_0, Singular, wire_gap};
use lodestone_physics::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::f64::consts::{PI, TAU};

fn rings(centre: [f64; 3], axis: Vec3) -> Coil {
    Coil { centre_m: centre.into(), axis, radius_m: 0.35, turns: 100.0 }
}

/// Points on the wire, each with its length of wire along the current.
fn elements(coil: &Coil, count: u32) -> Vec<(Vec3, Vec3)> {
    let first = coil.axis.cross(&Vec3::new(0.3, -0.5, 0.81)).normalize() * coil.radius_m;
    let arms = (0..count).map(|index| Quat::new(coil.axis * TAU * f64::from(index) / f64::from(count)) * first);
    arms.map(|arm| (coil.centre_m + arm, coil.axis.cross(&arm) * TAU / f64::from(count))).collect()
}

fn any_coil() -> impl Strategy<Value = Coil> {
    (prop::array::uniform3(-0.7..0.7), prop::array::uniform3(-2.0..2.0), 0.1..0.6).prop_map(
        |(centre, turn, radius_m)| Coil {
            centre_m: centre.into(),
            axis: Quat::new(Vec3::from(turn)) * Vec3::x(),
            radius_m,
            turns: 3.0,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn exact_coupling_matches_the_double_sums_of_biot_savart_and_neumann(a in any_coil(), b in any_coil()) {
        prop_assume!(wire_gap(&a, &b) > 0.05);
        let (mut force, mut torque, mut mutual) = (Vec3::zeros(), Vec3::zeros(), 0.0);
        let scale = MU_0 / (4.0 * PI) * a.turns * b.turns;
        let sources = elements(&a, 400);
        for (at_b, along_b) in elements(&b, 400) {
            for (at_a, along_a) in &sources {
                let offset = at_b - at_a;
                let pull = along_b.cross(&along_a.cross(&offset)) * (scale / offset.norm().powi(3));
                force += pull;
                torque += (at_b - b.centre_m).cross(&pull);
                mutual += scale * along_a.dot(&along_b) / offset.norm();
            }
        }
        let coupling = CoilModel::Exact.couple(&a, &b, 1e-9).unwrap();
        prop_assert!((coupling.on_b.force - force).norm() < 1e-9 * force.norm());
        prop_assert!((coupling.on_b.torque - torque).norm() < 1e-9 * torque.norm());
        prop_assert!((coupling.mutual_h.unwrap() - mutual).abs() < 1e-9 * mutual.abs());
    }

    #[test]
    fn the_wire_gap_is_between_half_the_true_gap_and_all_of_it(a in any_coil(), b in any_coil()) {
        let on_a = elements(&a, 500);
        let distances = elements(&b, 500).into_iter().flat_map(|(at_b, _)| on_a.iter().map(move |at_a| (at_b - at_a.0).norm()));
        let sampled = distances.fold(f64::INFINITY, f64::min);
        let bound = wire_gap(&a, &b);
        prop_assert!(bound <= sampled && bound >= 0.5 * (sampled - 0.008), "{bound} for {sampled}");
    }

    #[test]
    fn far_apart_the_dipole_is_exact(a in any_coil(), mut b in any_coil()) {
        b.centre_m += Vec3::new(300.0, -200.0, 100.0);
        let [exact, dipole] = [CoilModel::Exact, CoilModel::Dipole].map(|model| model.couple(&a, &b, 1e-9).unwrap());
        prop_assert!((exact.on_b.force - dipole.on_b.force).norm() < 1e-4 * exact.on_b.force.norm());
        prop_assert!((exact.on_b.torque - dipole.on_b.torque).norm() < 1e-4 * exact.on_b.torque.norm());
    }
}

#[test]
fn the_three_models_give_the_known_figures_at_one_metre() {
    let cases = [
        (CoilModel::Exact, 0.100691, 0.058055),
        (CoilModel::Dipole, 0.166788, 0.055596),
        (CoilModel::ThesisPrinted, 0.166788, 0.174660),
    ];
    for (model, pull_n, torque_n_m) in cases {
        let load = |axis| {
            let coupling = model.couple(&rings([0.0; 3], Vec3::x()), &rings([1.0, 0.0, 0.0], axis), 1e-9);
            coupling.unwrap().on_b * 13.7_f64.powi(2)
        };
        assert!((load(Vec3::x()).force.x + pull_n).abs() < 1e-6, "{model:?}");
        assert!((load(Vec3::y()).torque.z + torque_n_m).abs() < 1e-6, "{model:?}");
    }
}

#[test]
fn singular_poses_are_refused() {
    let a = rings([0.0; 3], Vec3::x());
    for b in [a, rings([0.0, 0.5, 0.0], Vec3::x()), rings([0.0, 0.7, 0.0], Vec3::x()), rings([0.0; 3], Vec3::y())] {
        assert_eq!(CoilModel::Exact.couple(&a, &b, 1e-9).unwrap_err(), Singular::WiresTouch);
    }
    let inner = Coil { radius_m: 0.1, ..a };
    assert!(CoilModel::Exact.couple(&a, &inner, 1e-9).is_ok());
    assert_eq!(CoilModel::Dipole.couple(&a, &inner, 1e-9).unwrap_err(), Singular::CentresCoincide);
}
