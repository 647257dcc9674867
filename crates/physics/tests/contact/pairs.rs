//! Every shape against every other, in random poses.

use crate::shapes::{brick, capsule, convex, cylinder, prism, saddle, socket};
use crate::{RING, Rig, TICK_S, cuboid, elastic};
use lodestone_physics::contact::{Collider, ContactPoint, Manifold, Material, Shape};
use lodestone_physics::multibody::Frame;
use lodestone_physics::{LinkState, Pose, Quat, Vec3};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

fn all_shapes() -> [Shape; 8] {
    let wedge = prism(
        &[[-0.25, -0.2], [0.3, -0.1], [0.1, 0.25], [-0.2, 0.15]],
        0.2,
    );
    [
        Shape::Sphere { radius_m: 0.33 },
        cuboid(0.5, 0.4, 0.3),
        RING,
        cylinder(0.2, 0.5),
        capsule(0.12, 0.45),
        convex(&wedge),
        socket(2.4),
        saddle(0.2, 0.03),
    ]
}

/// Each pair in turn, with three random vectors.
fn cases(shapes: &[Shape], count: usize) -> impl Iterator<Item = ([&Shape; 2], [Vec3; 3])> {
    let (mut rng, kinds) = (
        TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        shapes.len(),
    );
    (0..count).map(move |case| {
        let vectors = [(); 3].map(|_| Vec3::from_fn(|_, _| rng.random_range(-2.0..2.0)));
        (
            [&shapes[case % kinds], &shapes[case / kinds % kinds]],
            vectors,
        )
    })
}

/// The bound on the depth, and the deepest point.
fn touch(shapes: [&Shape; 2], poses: [Pose; 2]) -> (f64, Option<ContactPoint>) {
    let colliders = [0, 1].map(|side| Collider::new(shapes[side].clone(), poses[side]));
    let [a, b] = colliders
        .each_ref()
        .map(|own| own.placed(&Frame::from(&LinkState::default())));
    let mut manifold = Manifold::default();
    (
        manifold.find(&a, &b),
        manifold
            .points
            .into_iter()
            .max_by(|a, b| a.depth_m.total_cmp(&b.depth_m)),
    )
}

/// The poses in which the second shape, coming along `way`, has gone `further_m` since it touched.
fn just_touching(
    shapes: [&Shape; 2],
    [first, second, way]: [Vec3; 3],
    further_m: f64,
) -> Option<[Pose; 2]> {
    let poses = |apart_m: f64| {
        [
            Pose::new(Vec3::zeros(), first),
            Pose::new(way.normalize() * apart_m, second),
        ]
    };
    let (mut clear_m, mut step_m) = (0.9, 0.004);
    while step_m > 1e-9 && clear_m > 0.0 {
        if touch(shapes, poses(clear_m - step_m)).0 > 0.0 {
            step_m /= 2.0
        } else {
            clear_m -= step_m
        }
    }
    (clear_m > 0.0).then(|| poses(clear_m - further_m))
}

/// The greatest share of energy that an undamped collision gains or loses. Both momenta must be kept.
fn worst_energy_error(shapes: &[Shape], count: usize, material: Material) -> f64 {
    let mut errors = Vec::new();
    for ([a, b], [first, second, spin]) in cases(shapes, count) {
        let mut rig = Rig::default();
        rig.add(a.clone(), 4.0, [0.0; 3], [0.0; 3]).pose.rotation = Quat::new(first);
        let moving = rig.add(b.clone(), 7.0, [0.8, 0.1, 0.05], [-0.3, 0.0, 0.0]);
        (moving.pose.rotation, moving.angular_velocity_world) = (Quat::new(second), spin / 4.0);
        let (before, touch) = (rig.totals(), rig.run(material, 3.0));
        while !rig.report.touches.is_empty() {
            rig.run(material, TICK_S);
        }
        let after = rig.totals();
        assert!((after.1 - before.1).norm() < 1e-12 && (after.2 - before.2).norm() < 1e-9);
        errors.extend((touch.time_in_contact_s > 0.0).then_some((after.0 / before.0 - 1.0).abs()));
        assert!(rig.substeps < 10.0, "{a:?} and {b:?}");
    }
    errors.sort_by(f64::total_cmp);
    let [median, rare, worst] =
        [50, 99, 100].map(|percent| errors[(errors.len() - 1) * percent / 100]);
    println!(
        "of {} collisions, energy errs by {median:.1e} at the median, {rare:.1e} at 99% and {worst:.1e}",
        errors.len()
    );
    assert!(errors.len() > count * 3 / 4);
    worst
}

#[test]
fn soft_undamped_collisions_of_spheres_boxes_and_rings_keep_energy_and_momentum() {
    assert!(worst_energy_error(&all_shapes()[..3], 200, elastic()) < 2e-3);
}

#[test]
fn hard_undamped_collisions_of_all_shapes_keep_energy_and_momentum() {
    assert!(worst_energy_error(&all_shapes(), 512, Material::elastic(1e11, 1.5)) < 3e-3);
}

#[test]
fn a_gap_is_never_overstated_and_a_depth_grows_from_nothing_and_does_not_depend_on_order_or_on_whether_a_box_is_a_mesh()
 {
    let (plain, mesh, shapes) = (
        cuboid(0.5, 0.4, 0.3),
        convex(&brick(0.5, 0.4, 0.3)),
        all_shapes(),
    );
    for (pair, vectors) in cases(&shapes, 3200) {
        let Some([a, b]) = just_touching(pair, vectors, 1e-4) else {
            continue;
        };
        let forward = touch(pair, [a, b]).0;
        for gap_m in [3e-4, 4e-3] {
            let back = Pose::from(vectors[2].normalize() * (gap_m + 1e-4)) * b;
            let told = -touch(pair, [a, back]).0;
            assert!(told <= 1.001 * gap_m, "{pair:?} are not {told} m apart");
        }
        let as_mesh = pair.map(|own| if *own == plain { &mesh } else { own });
        assert!(forward < 1.001e-4, "{pair:?} jump to {forward} m");
        for same in [
            touch([pair[1], pair[0]], [b, a]).0,
            touch(as_mesh, [a, b]).0,
        ] {
            assert!(
                (forward - same).abs() < 2e-6,
                "{pair:?}: {forward} and {same}"
            );
        }
    }
}

/// How far a box or a cylinder reaches along a direction.
fn reach_m(shape: &Shape, pose: &Pose, way: Vec3) -> f64 {
    let own = pose.rotation.inverse() * way;
    way.dot(&pose.translation.vector)
        + match shape {
            Shape::Box { half_m } => half_m.dot(&own.abs()),
            Shape::Cylinder {
                radius_m,
                half_length_m,
            } => radius_m * own.xy().norm() + half_length_m * own.z.abs(),
            _ => unreachable!(),
        }
}

#[test]
fn boxes_and_cylinders_begin_to_touch_where_a_plane_just_parts_them() {
    let shapes = [
        cylinder(0.2, 0.5),
        cylinder(0.3, 0.1),
        cuboid(0.5, 0.4, 0.3),
    ];
    for (pair, vectors) in cases(&shapes, 5000) {
        let [a, b] = just_touching(pair, vectors, 1e-5).unwrap();
        let deepest = touch(pair, [a, b]).1.unwrap();
        let overlap_m =
            reach_m(pair[0], &a, deepest.normal) + reach_m(pair[1], &b, -deepest.normal);
        assert!(
            deepest.depth_m < 1.01e-5 && (overlap_m - deepest.depth_m).abs() < 2e-7,
            "{pair:?} at {a} and {b}"
        );
    }
}
