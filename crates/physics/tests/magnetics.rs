//! Coil couplings against routes that share no code with them.

use lodestone_physics::magnetics::{
    Coil, CoilModel, Crowd, Energised, FarShare, MU_0, Singular, mutual_on_link, wire_gap,
};
use lodestone_physics::{Pose, Quat, Vec3, Wrench};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::f64::consts::{PI, TAU};

fn rings(centre: [f64; 3], axis: Vec3) -> Coil {
    Coil {
        centre_m: centre.into(),
        axis,
        radius_m: 0.35,
        turns: 100.0,
        winding_radius_m: 0.0,
    }
}

/// Points on the wire, each with its length of wire along the current.
fn elements(coil: &Coil, count: u32) -> Vec<(Vec3, Vec3)> {
    let first = coil.axis.cross(&Vec3::new(0.3, -0.5, 0.81)).normalize() * coil.radius_m;
    let arms = (0..count)
        .map(|index| Quat::new(coil.axis * TAU * f64::from(index) / f64::from(count)) * first);
    arms.map(|arm| {
        (
            coil.centre_m + arm,
            coil.axis.cross(&arm) * TAU / f64::from(count),
        )
    })
    .collect()
}

fn any_coil() -> impl Strategy<Value = Coil> {
    (
        prop::array::uniform3(-0.7..0.7),
        prop::array::uniform3(-2.0..2.0),
        0.1..0.6,
    )
        .prop_map(|(centre, turn, radius_m)| Coil {
            centre_m: centre.into(),
            axis: Quat::new(Vec3::from(turn)) * Vec3::x(),
            radius_m,
            turns: 3.0,
            winding_radius_m: 0.0,
        })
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
            let coupling = model.couple(
                &rings([0.0; 3], Vec3::x()),
                &rings([1.0, 0.0, 0.0], axis),
                1e-9,
            );
            coupling.unwrap().on_b * 13.7_f64.powi(2)
        };
        assert!((load(Vec3::x()).force.x + pull_n).abs() < 1e-6, "{model:?}");
        assert!(
            (load(Vec3::y()).torque.z + torque_n_m).abs() < 1e-6,
            "{model:?}"
        );
    }
}

#[test]
fn singular_poses_are_refused() {
    let a = rings([0.0; 3], Vec3::x());
    for b in [
        a,
        rings([0.0, 0.5, 0.0], Vec3::x()),
        rings([0.0, 0.7, 0.0], Vec3::x()),
        rings([0.0; 3], Vec3::y()),
    ] {
        assert_eq!(
            CoilModel::Exact.couple(&a, &b, 1e-9).unwrap_err(),
            Singular::WiresTouch
        );
    }
    let inner = Coil { radius_m: 0.1, ..a };
    assert!(CoilModel::Exact.couple(&a, &inner, 1e-9).is_ok());
    assert_eq!(
        CoilModel::Dipole.couple(&a, &inner, 1e-9).unwrap_err(),
        Singular::CentresCoincide
    );
}

fn any_model() -> impl Strategy<Value = CoilModel> {
    prop::sample::select(vec![CoilModel::Exact, CoilModel::Dipole])
}

/// A filament, a thick winding or a magnet.
fn any_source() -> impl Strategy<Value = Coil> {
    (any_coil(), 0..3).prop_map(|(coil, kind)| match kind {
        0 => coil,
        1 => Coil {
            winding_radius_m: 0.02,
            ..coil
        },
        _ => Coil::of_magnet(coil.centre_m, coil.axis * 2.0),
    })
}

/// Of the force, and of the torque over a lever of 0.3 m.
fn size(load: Wrench) -> f64 {
    load.force.norm() + load.torque.norm() / 0.3
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn forces_are_equal_and_opposite_and_moments_balance(a in any_source(), mut b in any_source(), model in any_model()) {
        // With equal radii each load is an integral round its own coil, and not the other's reaction.
        b.radius_m = if b.radius_m > 0.01 && a.radius_m > 0.01 { a.radius_m } else { b.radius_m };
        prop_assume!(model.clearance(&a, &b) > 0.05);
        let [on_b, on_a] = [(&a, &b), (&b, &a)].map(|(source, target)| model.couple(source, target, 1e-10).unwrap().on_b);
        prop_assert!(size(on_b + on_a.shifted(b.centre_m - a.centre_m)) < 1e-8 * size(on_b));
    }

    #[test]
    fn the_load_is_the_gradient_of_the_mutual_inductance(a in any_source(), b in any_source(), model in any_model()) {
        prop_assume!(model.clearance(&a, &b) > 0.05);
        let mutual = |shift: Vec3, turn: Vec3| {
            let moved = Coil { centre_m: b.centre_m + shift, axis: Quat::new(turn) * b.axis, ..b };
            model.couple(&a, &moved, 1e-12).unwrap().mutual_h.unwrap()
        };
        let slope = |shift: Vec3, turn: Vec3| (mutual(shift * 1e-4, turn * 1e-4) - mutual(shift * -1e-4, turn * -1e-4)) / 2e-4;
        let force = Vec3::from_fn(|axis, _| slope(Vec3::ith(axis, 1.0), Vec3::zeros()));
        let torque = Vec3::from_fn(|axis, _| slope(Vec3::zeros(), Vec3::ith(axis, 1.0)));
        let on_b = model.couple(&a, &b, 1e-12).unwrap().on_b;
        let gradient = Wrench { force, torque };
        prop_assert!(size(gradient + on_b * -1.0) < 1e-4 * size(on_b));
    }

    #[test]
    fn a_batch_gives_each_pair_its_own_coupling(
        mut pairs in prop::collection::vec([any_source(), any_source()], 0..200),
        model in any_model(),
    ) {
        pairs.iter_mut().for_each(|pair| pair[1].centre_m.x += 1.5);
        pairs.retain(|[a, b]| model.clearance(a, b) > 0.05);
        for ([a, b], found) in pairs.iter().zip(model.couple_each(&pairs, 1e-10).unwrap()) {
            let alone = model.couple(a, b, 1e-10).unwrap();
            // A magnet is a loop a micron wide, whose load is a difference of fields that share their first six digits.
            let share = if a.radius_m.min(b.radius_m) < 0.01 { 1e-8 } else { 2e-10 };
            prop_assert!(size(found.on_b + alone.on_b * -1.0) < share * size(alone.on_b));
            prop_assert!((found.mutual_h.unwrap() - alone.mutual_h.unwrap()).abs() < 1e-9 * size(alone.on_b));
        }
        pairs.push([rings([0.0; 3], Vec3::x()); 2]);
        prop_assert_eq!(model.couple_each(&pairs, 1e-10).unwrap_err(), (pairs.len() - 1, model.singularity()));
    }

    #[test]
    fn a_rigid_motion_of_both_changes_nothing(
        a in any_source(),
        b in any_source(),
        model in any_model(),
        [shift, turn] in prop::array::uniform2(prop::array::uniform3(-3.0..3.0)),
    ) {
        prop_assume!(model.clearance(&a, &b) > 0.05);
        let pose = Pose::new(shift.into(), turn.into());
        let (here, there) = (model.couple(&a, &b, 1e-10).unwrap(), model.couple(&a.transformed(&pose), &b.transformed(&pose), 1e-10).unwrap());
        prop_assert!(size(there.on_b + here.on_b.rotated(&pose.rotation) * -1.0) < 1e-8 * size(here.on_b));
        prop_assert!((there.mutual_h.unwrap() - here.mutual_h.unwrap()).abs() < 1e-8 * size(here.on_b));
    }

    #[test]
    fn the_field_is_biot_and_savarts_and_turns_a_magnet(a in any_coil(), b in any_coil()) {
        let magnet = Coil::of_magnet(b.centre_m, b.axis * 2.0);
        prop_assume!(wire_gap(&a, &magnet) > 0.05);
        let parts = elements(&a, 400).into_iter().map(|(at, along)| along.cross(&(b.centre_m - at)) / (b.centre_m - at).norm().powi(3));
        let field = parts.sum::<Vec3>() * (MU_0 / (4.0 * PI) * a.turns);
        prop_assert!((CoilModel::Exact.field(&a, b.centre_m).unwrap() - field).norm() < 1e-9 * field.norm());
        let torque = CoilModel::Exact.couple(&a, &magnet, 1e-9).unwrap().on_b.torque;
        prop_assert!((torque - b.axis.cross(&field) * 2.0).norm() < 1e-8 * field.norm());
    }
}

#[test]
fn a_thick_winding_is_the_sum_of_the_turns_that_fill_it() {
    let thick = |x: f64| Coil {
        winding_radius_m: 0.032,
        ..rings([x, 0.0, 0.0], Vec3::x())
    };
    // Rings of equal area, each with twelve turns round it.
    let turns = |x: f64| {
        (0..96).map(move |turn: u32| {
            let (out_m, angle) = (
                0.032 * ((f64::from(turn / 12) + 0.5) / 8.0).sqrt(),
                TAU * f64::from(turn) / 12.0,
            );
            Coil {
                radius_m: 0.35 + out_m * angle.cos(),
                turns: 100.0 / 96.0,
                ..rings([x + out_m * angle.sin(), 0.0, 0.0], Vec3::x())
            }
        })
    };
    let pull = |a: &Coil, b: &Coil| CoilModel::Exact.couple(a, b, 1e-9).unwrap().on_b.force.x;
    let summed: f64 = turns(0.0)
        .flat_map(|a| turns(0.2).map(move |b| pull(&a, &b)))
        .sum();
    let thin = pull(
        &rings([0.0; 3], Vec3::x()),
        &rings([0.2, 0.0, 0.0], Vec3::x()),
    );
    assert!((pull(&thick(0.0), &thick(0.2)) - summed).abs() < 0.01 * (thin - summed).abs());
    assert!((thick(0.0).self_inductance_h().unwrap() - 0.01197).abs() < 1e-6);
    assert!(
        CoilModel::Exact
            .couple(&thick(0.0), &thick(0.063), 1e-9)
            .is_err()
    );
    assert!(
        CoilModel::Exact
            .couple(&thick(0.0), &thick(0.066), 1e-9)
            .is_ok()
    );
}

#[test]
fn coils_that_cross_on_one_link_have_the_inductance_of_neumanns_integral() {
    let (a, tilted) = (
        rings([0.0; 3], Vec3::x()),
        rings([0.0; 3], Vec3::new(0.5, 0.75_f64.sqrt(), 0.0)),
    );
    assert!(mutual_on_link(&a, &rings([0.0; 3], Vec3::y())).abs() < 1e-15);
    // The series for two loops on one sphere: μ0·π·N²·a·Σ P¹ₙ(0)²·Pₙ(cos γ)/(n(n + 1)), over odd n.
    let (mut legendre, mut at_zero, mut sum) = ([1.0, 0.5], 1.0, 0.0);
    for n in (1..4000).map(f64::from) {
        if n % 2.0 == 1.0 {
            sum += at_zero * at_zero * legendre[1] / (n * (n + 1.0));
            at_zero *= (n + 2.0) / (n + 1.0);
        }
        legendre = [
            legendre[1],
            ((2.0 * n + 1.0) * 0.5 * legendre[1] - n * legendre[0]) / (n + 1.0),
        ];
    }
    assert!((mutual_on_link(&a, &tilted) / (MU_0 * PI * 1e4 * 0.35 * sum) - 1.0).abs() < 0.01);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, max_global_rejects: 20_000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_nodes_and_the_series_each_meet_the_tolerance_at_any_range(
        a in any_coil(),
        mut b in any_coil(),
        stretch in 0.0..4.5_f64,
        digits in 3.0..11.0_f64,
        is_alike: bool,
    ) {
        b.radius_m = if is_alike { a.radius_m } else { b.radius_m };
        b.centre_m = a.centre_m + (b.centre_m - a.centre_m) * stretch.exp();
        prop_assume!(wire_gap(&a, &b) > 0.01);
        let (tolerance, range_m) = (10_f64.powf(-digits), (b.centre_m - a.centre_m).norm());
        let [exact, found] = [1e-15, tolerance].map(|own| CoilModel::Exact.couple(&a, &b, own).unwrap().on_b);
        let size = |load: Wrench| load.force.norm() + load.torque.norm() / range_m.max(0.3);
        prop_assert!(size(found + exact * -1.0) < tolerance * size(exact));
        let in_batch = CoilModel::Exact.couple_each(&[[a, b]], tolerance).unwrap()[0].on_b;
        prop_assert!(size(in_batch + exact * -1.0) < tolerance * size(exact));
        let FarShare { loads, near, .. } = far_loads(&[(a, 1.0)], &[(b, 1.0)], tolerance);
        let is_near = !near.is_empty();
        prop_assert!(is_near || size(loads[1] + exact * -1.0) < tolerance * size(exact));
        prop_assert!(size(loads[0].shifted(b.centre_m - a.centre_m) + loads[1]) < 1e-13 * size(exact));
        prop_assert!(!is_near || range_m < 10.0 * (a.radius_m + b.radius_m));
    }
}

/// Of two links' coils, each with its current.
fn far_loads(a: &[(Coil, f64)], b: &[(Coil, f64)], tolerance: f64) -> FarShare {
    let coils = [a, b].into_iter().flat_map(|link| link.iter().enumerate());
    let (mut crowd, mut share) = (Crowd::default(), FarShare::default());
    crowd.arrange(
        coils.map(|(place, own)| Energised {
            coil: &own.0,
            mean_a: own.1,
            is_steady: true,
            may_join: place > 0,
        }),
        tolerance,
    );
    assert_eq!(crowd.cluster_count(), 2);
    crowd.far_loads(0..2, |_, _| 1.0, &mut share);
    share
}

fn any_cluster() -> impl Strategy<Value = Vec<(Coil, f64)>> {
    prop::collection::vec((any_coil(), -9.0..9.0), 1..=3)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_series_gives_the_sum_over_the_coils_of_two_clusters(
        mut a in any_cluster(),
        mut b in any_cluster(),
        range_m in 6.0..30.0,
        way in prop_oneof![Just(Vec3::z()), Just(-Vec3::z()), any_coil().prop_map(|own| own.axis)],
    ) {
        a.iter_mut().for_each(|own| own.0.centre_m = Vec3::zeros());
        b.iter_mut().for_each(|own| own.0.centre_m = way * range_m);
        let size = |load: Wrench| load.force.norm() + load.torque.norm() / range_m;
        let (mut miss, mut sizes) = (far_loads(&a, &b, 1e-9).loads[a.len()] * -1.0, 0.0);
        for ((source, theirs_a), (target, own_a)) in a.iter().flat_map(|source| b.iter().map(move |target| (source, target))) {
            let part = CoilModel::Exact.couple(source, target, 1e-14).unwrap().on_b * (theirs_a * own_a);
            (miss, sizes) = (miss + part, sizes + size(part));
        }
        prop_assert!(size(miss) < 1e-9 * sizes);
    }
}
