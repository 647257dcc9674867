//! Checks the coils' fields and couplings against routes that share no code with them.

use lodestone_physics::magnetics::{
    Coil, CoilModel, FarFieldLoads, MU_0, MultipoleSource, MultipoleSummation, SingularPose,
    mutual_on_link, wire_gap,
};
use lodestone_physics::{Pose, Quat, Vec3, Wrench};
use proptest::array::{uniform2, uniform3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::f64::consts::{PI, TAU};

/// Returns settings that draw the same cases in every run.
fn seeded(cases: u32, seed: u64) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Returns a thin coil of the size of those of RINGS.
fn rings(centre: [f64; 3], axis: Vec3) -> Coil {
    Coil {
        centre_m: centre.into(),
        axis,
        ..Coil::circle(0.35, 100.0)
    }
}

/// Returns a RINGS coil that is centred on the x axis and faces along it.
fn coaxial(x_m: f64) -> Coil {
    rings([x_m, 0.0, 0.0], Vec3::x())
}

/// A short piece of a wire.
struct WireElement {
    position: Vec3,
    /// The piece's length, in the direction of the current.
    length: Vec3,
}

/// Cuts a coil's wire into that many equal pieces.
fn elements(coil: &Coil, count: u32) -> Vec<WireElement> {
    let first = coil.axis.cross(&Vec3::new(0.3, -0.5, 0.81)).normalize() * coil.radius_m;
    let element = |index: u32| {
        let spoke = Quat::new(coil.axis * TAU * f64::from(index) / f64::from(count)) * first;
        WireElement {
            position: coil.centre_m + spoke,
            length: coil.axis.cross(&spoke) * TAU / f64::from(count),
        }
    };
    (0..count).map(element).collect()
}

fn any_coil() -> impl Strategy<Value = Coil> {
    let draws = (uniform3(-0.7..0.7), uniform3(-2.0..2.0), 0.1..0.6);
    draws.prop_map(|(centre, rotation, radius_m)| Coil {
        radius_m,
        turns: 3.0,
        ..rings(centre, Quat::new(Vec3::from(rotation)) * Vec3::x())
    })
}

fn any_model() -> impl Strategy<Value = CoilModel> {
    prop::sample::select(vec![CoilModel::Exact, CoilModel::Dipole])
}

/// Draws a thin coil, a thick winding or a magnet.
fn any_source() -> impl Strategy<Value = Coil> {
    (any_coil(), 0..3).prop_map(|(coil, kind)| match kind {
        0 => coil,
        1 => Coil {
            winding_radius_m: 0.02,
            ..coil
        },
        _ => Coil::from_magnet(coil.centre_m, coil.axis * 2.0),
    })
}

/// Returns the size of a load's force, plus that of its torque over a lever.
fn size_with_lever(load: Wrench, lever_m: f64) -> f64 {
    load.force.norm() + load.torque.norm() / lever_m
}

/// Returns the size of a load's force, plus that of its torque over a lever of 0.3 m.
fn size(load: Wrench) -> f64 {
    size_with_lever(load, 0.3)
}

/// Returns the exact model's load on `b` from `a`.
fn exact_load(a: &Coil, b: &Coil, tolerance: f64) -> Wrench {
    CoilModel::Exact.couple(a, b, tolerance).unwrap().on_b
}

proptest! {
    #![proptest_config(seeded(64, 2))]

    #[test]
    fn exact_coupling_matches_the_double_sums_of_biot_savart_and_neumann(
        a in any_coil(),
        b in any_coil(),
    ) {
        prop_assume!(wire_gap(&a, &b) > 0.05);
        let mut force = Vec3::zeros();
        let mut torque = Vec3::zeros();
        let mut mutual_h = 0.0;
        let scale = MU_0 / (4.0 * PI) * a.turns * b.turns;
        let sources = elements(&a, 400);
        for target in elements(&b, 400) {
            for source in &sources {
                let offset = target.position - source.position;
                let direction = target.length.cross(&source.length.cross(&offset));
                let pull = direction * (scale / offset.norm().powi(3));
                force += pull;
                torque += (target.position - b.centre_m).cross(&pull);
                mutual_h += scale * source.length.dot(&target.length) / offset.norm();
            }
        }
        let coupling = CoilModel::Exact.couple(&a, &b, 1e-9).unwrap();
        prop_assert!((coupling.on_b.force - force).norm() < 1e-9 * force.norm());
        prop_assert!((coupling.on_b.torque - torque).norm() < 1e-9 * torque.norm());
        prop_assert!((coupling.mutual_h.unwrap() - mutual_h).abs() < 1e-9 * mutual_h.abs());
    }

    #[test]
    fn the_wire_gap_is_between_half_the_true_gap_and_all_of_it(a in any_coil(), b in any_coil()) {
        let on_a = elements(&a, 500);
        let mut sampled = f64::INFINITY;
        for second in elements(&b, 500) {
            for first in &on_a {
                sampled = sampled.min((second.position - first.position).norm());
            }
        }
        let bound = wire_gap(&a, &b);
        prop_assert!(bound <= sampled && bound >= 0.5 * (sampled - 0.008), "{bound} for {sampled}");
    }

    #[test]
    fn far_apart_the_dipole_is_exact(a in any_coil(), mut b in any_coil()) {
        b.centre_m += Vec3::new(300.0, -200.0, 100.0);
        let exact = exact_load(&a, &b, 1e-9);
        let dipole = CoilModel::Dipole.couple(&a, &b, 1e-9).unwrap().on_b;
        prop_assert!((exact.force - dipole.force).norm() < 1e-4 * exact.force.norm());
        prop_assert!((exact.torque - dipole.torque).norm() < 1e-4 * exact.torque.norm());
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
        let [aligned, crossed] = [Vec3::x(), Vec3::y()].map(|axis| {
            let coupling = model.couple(&coaxial(0.0), &rings([1.0, 0.0, 0.0], axis), 1e-9);
            coupling.unwrap().on_b * 13.7_f64.powi(2)
        });
        assert!((aligned.force.x + pull_n).abs() < 1e-6, "{model:?}");
        assert!((crossed.torque.z + torque_n_m).abs() < 1e-6, "{model:?}");
    }
}

#[test]
fn singular_poses_are_refused() {
    let a = coaxial(0.0);
    let crossing = rings([0.0, 0.5, 0.0], Vec3::x());
    let tangent = rings([0.0, 0.7, 0.0], Vec3::x());
    let perpendicular = rings([0.0; 3], Vec3::y());
    for b in [a.clone(), crossing, tangent, perpendicular] {
        let error = CoilModel::Exact.couple(&a, &b, 1e-9).unwrap_err();
        assert_eq!(error, SingularPose::WiresTouch);
    }
    let inner = Coil {
        radius_m: 0.1,
        ..a.clone()
    };
    assert!(CoilModel::Exact.couple(&a, &inner, 1e-9).is_ok());
    let error = CoilModel::Dipole.couple(&a, &inner, 1e-9).unwrap_err();
    assert_eq!(error, SingularPose::CentresCoincide);
}

proptest! {
    #![proptest_config(seeded(128, 3))]

    #[test]
    fn forces_are_equal_and_opposite_and_moments_balance(
        a in any_source(),
        mut b in any_source(),
        model in any_model(),
    ) {
        // With equal radii each load is an integral round its coil, not the other's reaction.
        if b.radius_m > 0.01 && a.radius_m > 0.01 {
            b.radius_m = a.radius_m;
        }
        prop_assume!(model.clearance(&a, &b) > 0.05);
        let on_b = model.couple(&a, &b, 1e-10).unwrap().on_b;
        let on_a = model.couple(&b, &a, 1e-10).unwrap().on_b;
        prop_assert!(size(on_b + on_a.shifted(b.centre_m - a.centre_m)) < 1e-8 * size(on_b));
    }

    #[test]
    fn the_load_is_the_gradient_of_the_mutual_inductance(
        a in any_source(),
        b in any_source(),
        model in any_model(),
    ) {
        prop_assume!(model.clearance(&a, &b) > 0.05);
        let mutual_h = |shift: Vec3, turn: Vec3| {
            let moved = Coil { centre_m: b.centre_m + shift, axis: Quat::new(turn) * b.axis, ..b.clone() };
            model.couple(&a, &moved, 1e-12).unwrap().mutual_h.unwrap()
        };
        let derivative = |shift: Vec3, turn: Vec3| {
            (mutual_h(shift * 1e-4, turn * 1e-4) - mutual_h(shift * -1e-4, turn * -1e-4)) / 2e-4
        };
        let force = Vec3::from_fn(|axis, _| derivative(Vec3::ith(axis, 1.0), Vec3::zeros()));
        let torque = Vec3::from_fn(|axis, _| derivative(Vec3::zeros(), Vec3::ith(axis, 1.0)));
        let gradient = Wrench { force, torque };
        let on_b = model.couple(&a, &b, 1e-12).unwrap().on_b;
        prop_assert!(size(gradient + on_b * -1.0) < 1e-4 * size(on_b));
    }

    #[test]
    fn a_batch_gives_each_pair_its_own_coupling(
        mut pairs in prop::collection::vec([any_source(), any_source()], 0..200),
        model in any_model(),
    ) {
        for [_, b] in &mut pairs {
            b.centre_m.x += 1.5;
        }
        pairs.retain(|[a, b]| model.clearance(a, b) > 0.05);
        for ([a, b], batched) in pairs.iter().zip(model.couple_batch(&pairs, 1e-10).unwrap()) {
            let alone = model.couple(a, b, 1e-10).unwrap();
            // A magnet is a loop a micron wide, whose load is a difference of fields that share
            // their first six digits.
            let tolerance = if a.radius_m.min(b.radius_m) < 0.01 { 1e-8 } else { 2e-10 };
            prop_assert!(size(batched.on_b + alone.on_b * -1.0) < tolerance * size(alone.on_b));
            let mutual_error_h = batched.mutual_h.unwrap() - alone.mutual_h.unwrap();
            prop_assert!(mutual_error_h.abs() < 1e-9 * size(alone.on_b));
        }
        pairs.push([coaxial(0.0), coaxial(0.0)]);
        let error = model.couple_batch(&pairs, 1e-10).unwrap_err();
        prop_assert_eq!(error.index, pairs.len() - 1);
        prop_assert_eq!(error.cause, model.singularity());
    }

    #[test]
    fn a_rigid_motion_of_both_changes_nothing(
        a in any_source(),
        b in any_source(),
        model in any_model(),
        [shift, turn] in uniform2(uniform3(-3.0..3.0)),
    ) {
        prop_assume!(model.clearance(&a, &b) > 0.05);
        let pose = Pose::new(shift.into(), turn.into());
        let before = model.couple(&a, &b, 1e-10).unwrap();
        let after = model.couple(&a.transformed(&pose), &b.transformed(&pose), 1e-10).unwrap();
        let allowed = 1e-8 * size(before.on_b);
        prop_assert!(size(after.on_b + before.on_b.rotated(&pose.rotation) * -1.0) < allowed);
        prop_assert!((after.mutual_h.unwrap() - before.mutual_h.unwrap()).abs() < allowed);
    }

    #[test]
    fn the_field_is_biot_and_savarts_and_turns_a_magnet(a in any_coil(), b in any_coil()) {
        let magnet = Coil::from_magnet(b.centre_m, b.axis * 2.0);
        prop_assume!(wire_gap(&a, &magnet) > 0.05);
        let mut field = Vec3::zeros();
        for element in elements(&a, 400) {
            let offset = b.centre_m - element.position;
            field += element.length.cross(&offset) / offset.norm().powi(3);
        }
        field *= MU_0 / (4.0 * PI) * a.turns;
        let exact_field = CoilModel::Exact.field(&a, b.centre_m).unwrap();
        prop_assert!((exact_field - field).norm() < 1e-9 * field.norm());
        let torque = exact_load(&a, &magnet, 1e-9).torque;
        prop_assert!((torque - b.axis.cross(&field) * 2.0).norm() < 1e-8 * field.norm());
    }
}

#[test]
fn a_thick_winding_is_the_sum_of_the_turns_that_fill_it() {
    let thick = |x_m: f64| Coil {
        winding_radius_m: 0.032,
        ..coaxial(x_m)
    };
    // The section is cut into eight rings of equal area, each with twelve turns round it.
    let turn = |x_m: f64, index: u32| {
        let offset_m = 0.032 * ((f64::from(index / 12) + 0.5) / 8.0).sqrt();
        let angle = TAU * f64::from(index) / 12.0;
        Coil {
            radius_m: 0.35 + offset_m * angle.cos(),
            turns: 100.0 / 96.0,
            ..coaxial(x_m + offset_m * angle.sin())
        }
    };
    let pull = |a: Coil, b: Coil| exact_load(&a, &b, 1e-9).force.x;
    let mut summed = 0.0;
    for first in 0..96 {
        for second in 0..96 {
            summed += pull(turn(0.0, first), turn(0.2, second));
        }
    }
    let thin = pull(coaxial(0.0), coaxial(0.2));
    assert!((pull(thick(0.0), thick(0.2)) - summed).abs() < 0.01 * (thin - summed).abs());
    assert!((thick(0.0).self_inductance_h().unwrap() - 0.01197).abs() < 1e-6);
    let couple_at = |x_m: f64| CoilModel::Exact.couple(&thick(0.0), &thick(x_m), 1e-9);
    assert!(couple_at(0.063).is_err());
    assert!(couple_at(0.066).is_ok());
}

#[test]
fn coils_that_cross_on_one_link_have_the_inductance_of_neumanns_integral() {
    let a = coaxial(0.0);
    let tilted = rings([0.0; 3], Vec3::new(0.5, 0.75_f64.sqrt(), 0.0));
    assert!(mutual_on_link(&a, &rings([0.0; 3], Vec3::y())).abs() < 1e-15);
    // The series for two loops on one sphere: μ0·π·N²·a·Σ P¹ₙ(0)²·Pₙ(cos γ)/(n(n + 1)), over odd n.
    let mut previous = 1.0;
    let mut legendre = 0.5;
    let mut at_zero = 1.0;
    let mut sum = 0.0;
    for n in (1..4000).map(f64::from) {
        if n % 2.0 == 1.0 {
            sum += at_zero * at_zero * legendre / (n * (n + 1.0));
            at_zero *= (n + 2.0) / (n + 1.0);
        }
        let next = ((2.0 * n + 1.0) * 0.5 * legendre - n * previous) / (n + 1.0);
        previous = legendre;
        legendre = next;
    }
    assert!((mutual_on_link(&a, &tilted) / (MU_0 * PI * 1e4 * 0.35 * sum) - 1.0).abs() < 0.01);
}

/// Returns the multipole summation's loads between two links. Each coil comes with its current.
fn far_loads(a: &[(Coil, f64)], b: &[(Coil, f64)], tolerance: f64) -> FarFieldLoads {
    let coils = a.iter().enumerate().chain(b.iter().enumerate());
    let sources = coils.map(|(index, (coil, current_a))| MultipoleSource {
        coil,
        mean_a: *current_a,
        is_steady: true,
        is_on_previous_link: index > 0,
    });
    let mut summation = MultipoleSummation::default();
    summation.arrange(sources, tolerance);
    assert_eq!(summation.cluster_count(), 2);
    let mut result = FarFieldLoads::default();
    summation.far_loads(0..2, |_, _| 1.0, &mut result);
    result
}

proptest! {
    #![proptest_config(ProptestConfig { max_global_rejects: 20_000, ..seeded(20_000, 4) })]

    #[test]
    fn the_nodes_and_the_series_each_meet_the_tolerance_at_any_range(
        a in any_coil(),
        mut b in any_coil(),
        stretch in 0.0..4.5_f64,
        digits in 3.0..11.0_f64,
        has_same_radius: bool,
    ) {
        if has_same_radius {
            b.radius_m = a.radius_m;
        }
        b.centre_m = a.centre_m + (b.centre_m - a.centre_m) * stretch.exp();
        prop_assume!(wire_gap(&a, &b) > 0.01);
        let tolerance = 10_f64.powf(-digits);
        let offset = b.centre_m - a.centre_m;
        let size = |load: Wrench| size_with_lever(load, offset.norm().max(0.3));
        let exact = exact_load(&a, &b, 1e-15);
        let is_accurate = |load: Wrench| size(load + exact * -1.0) < tolerance * size(exact);
        prop_assert!(is_accurate(exact_load(&a, &b, tolerance)));
        let batch = CoilModel::Exact.couple_batch(&[[a.clone(), b.clone()]], tolerance).unwrap();
        prop_assert!(is_accurate(batch[0].on_b));
        let far = far_loads(&[(a.clone(), 1.0)], &[(b.clone(), 1.0)], tolerance);
        let is_near = !far.near_pairs.is_empty();
        prop_assert!(is_near || is_accurate(far.loads[1]));
        prop_assert!(size(far.loads[0].shifted(offset) + far.loads[1]) < 1e-13 * size(exact));
        prop_assert!(!is_near || offset.norm() < 10.0 * (a.radius_m + b.radius_m));
    }
}

/// Draws one to three coils, each with its current.
fn any_cluster() -> impl Strategy<Value = Vec<(Coil, f64)>> {
    prop::collection::vec((any_coil(), -9.0..9.0), 1..=3)
}

/// Draws a unit vector. It is often a pole, where the choice of axes round it changes.
fn any_direction() -> impl Strategy<Value = Vec3> {
    let any_axis = any_coil().prop_map(|coil| coil.axis);
    prop_oneof![Just(Vec3::z()), Just(-Vec3::z()), any_axis]
}

proptest! {
    #![proptest_config(seeded(2000, 5))]

    #[test]
    fn one_series_gives_the_sum_over_the_coils_of_two_clusters(
        mut a in any_cluster(),
        mut b in any_cluster(),
        range_m in 6.0..30.0,
        direction in any_direction(),
    ) {
        for (coil, _) in &mut a {
            coil.centre_m = Vec3::zeros();
        }
        for (coil, _) in &mut b {
            coil.centre_m = direction * range_m;
        }
        let mut error = far_loads(&a, &b, 1e-9).loads[a.len()] * -1.0;
        let mut total_size = 0.0;
        for (source, source_a) in &a {
            for (target, target_a) in &b {
                let load = exact_load(source, target, 1e-14) * (source_a * target_a);
                error += load;
                total_size += size_with_lever(load, range_m);
            }
        }
        prop_assert!(size_with_lever(error, range_m) < 1e-9 * total_size);
    }
}
