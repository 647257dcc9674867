//! Every shape against every other, in random poses.

use crate::geometry::*;
use crate::{RING, TICK_S, TestWorld, elastic};
use lodestone_physics::contact::{Collider, ContactPoint, Manifold, Material, Shape};
use lodestone_physics::multibody::MovingFrame;
use lodestone_physics::{LinkState, Pose, Quat, Vec3};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::cell::Cell;

fn all_shapes() -> [Shape; 8] {
    let wedge = prism(
        &[[-0.25, -0.2], [0.3, -0.1], [0.1, 0.25], [-0.2, 0.15]],
        &[&[0, 1, 2, 3]],
        0.2,
    );
    [
        Shape::Sphere { radius_m: 0.33 },
        cuboid(0.5, 0.4, 0.3),
        RING,
        cylinder(0.2, 0.5),
        capsule(0.12, 0.45),
        mesh_shape(&wedge),
        socket(2.4),
        saddle(0.2, 0.03),
    ]
}

/// Returns convex and concave meshes, coarse and fine, and some plain shapes for them to meet.
fn meshes_and_shapes() -> [Shape; 10] {
    [
        mesh_shape(&subdivided(brick(0.5, 0.4, 0.3), 2)),
        mesh_shape(&faceted_ball(0.3, 24)),
        mesh_shape(&angle_bracket(1.6)),
        mesh_shape(&faceted_torus(0.25, 0.08, 12)),
        mesh_shape(&socket_triangles(2.4, 40)),
        Shape::Sphere { radius_m: 0.33 },
        cuboid(0.5, 0.4, 0.3),
        cylinder(0.2, 0.5),
        capsule(0.12, 0.45),
        RING,
    ]
}

/// Returns each pair of shapes in turn, with three random vectors.
fn cases(shapes: &[Shape], count: usize) -> impl Iterator<Item = ([&Shape; 2], [Vec3; 3])> {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let kinds = shapes.len();
    (0..count).map(move |case| {
        let pair = [&shapes[case % kinds], &shapes[case / kinds % kinds]];
        let vectors = [(); 3].map(|_| Vec3::from_fn(|_, _| rng.random_range(-2.0..2.0)));
        (pair, vectors)
    })
}

/// What the narrow phase finds for two shapes.
struct Penetration {
    /// The depth, or a bound on the gap as a negative depth.
    depth_m: f64,
    deepest: Option<ContactPoint>,
}

thread_local! {
    /// A manifold keeps the triangles that it has cut solids into, so one serves every pose.
    static MANIFOLD: Cell<Option<Manifold>> = const { Cell::new(None) };
}

fn collide(shapes: [&Shape; 2], poses: [Pose; 2]) -> Penetration {
    let [a, b] = [0, 1].map(|side| Collider::new(shapes[side].clone(), poses[side]));
    let origin = MovingFrame::from(&LinkState::default());
    let mut manifold = MANIFOLD.take().unwrap_or_default();
    let depth_m = manifold.find(&a.placed(&origin), &b.placed(&origin));
    let points = manifold.points.iter().copied();
    let deepest = points.max_by(|a, b| a.depth_m.total_cmp(&b.depth_m));
    MANIFOLD.set(Some(manifold));
    Penetration { depth_m, deepest }
}

/// Returns the poses in which the second shape, coming from `direction`, has gone `further_m` since
/// it touched the first. `first` and `second` are their rotation vectors.
fn just_touching(
    shapes: [&Shape; 2],
    [first, second, direction]: [Vec3; 3],
    further_m: f64,
) -> Option<[Pose; 2]> {
    let poses = |apart_m: f64| {
        let offset = direction.normalize() * apart_m;
        [Pose::new(Vec3::zeros(), first), Pose::new(offset, second)]
    };
    let mut clear_m = 0.9;
    let mut step_m = 0.004;
    while step_m > 1e-9 && clear_m > 0.0 {
        if collide(shapes, poses(clear_m - step_m)).depth_m > 0.0 {
            step_m /= 2.0;
        } else {
            clear_m -= step_m;
        }
    }
    (clear_m > 0.0).then(|| poses(clear_m - further_m))
}

/// Returns the greatest fraction of its energy that an undamped collision gains or loses, and
/// checks that both momenta are conserved.
fn worst_energy_error(shapes: &[Shape], count: usize, material: Material) -> f64 {
    let mut errors = Vec::new();
    for ([a, b], [first, second, spin]) in cases(shapes, count) {
        let mut world = TestWorld::default();
        world.add(a.clone(), 4.0, [0.0; 3], [0.0; 3]).pose.rotation = Quat::new(first);
        let moving = world.add(b.clone(), 7.0, [0.8, 0.1, 0.05], [-0.3, 0.0, 0.0]);
        moving.pose.rotation = Quat::new(second);
        moving.angular_velocity_world = spin / 4.0;
        let before = world.totals();
        let touch = world.run(material, 3.0);
        while !world.report.pairs.is_empty() {
            world.run(material, TICK_S);
        }
        let after = world.totals();
        assert!((after.momentum - before.momentum).norm() < 1e-12);
        assert!((after.angular_momentum - before.angular_momentum).norm() < 1e-9);
        if touch.time_in_contact_s > 0.0 {
            errors.push((after.energy_j / before.energy_j - 1.0).abs());
        }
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
fn soft_undamped_collisions_of_all_shapes_keep_energy_and_momentum() {
    assert!(worst_energy_error(&all_shapes()[..3], 200, elastic()) < 2e-3);
    assert!(worst_energy_error(&all_shapes(), 128, Material::elastic(1e6, 1.5)) < 5e-3);
}

#[test]
fn hard_undamped_collisions_of_all_shapes_keep_energy_and_momentum() {
    assert!(worst_energy_error(&all_shapes(), 512, Material::elastic(1e11, 1.5)) < 3e-3);
}

#[test]
fn soft_undamped_collisions_of_meshes_and_shapes_keep_energy_and_momentum() {
    let soft = Material::elastic(1e6, 1.5);
    assert!(worst_energy_error(&meshes_and_shapes(), 600, soft) < 5e-3);
}

#[test]
fn hard_undamped_collisions_of_meshes_and_shapes_keep_energy_and_momentum() {
    assert!(worst_energy_error(&meshes_and_shapes(), 200, Material::elastic(1e11, 1.5)) < 3e-3);
}

/// A gap is never overstated, and a depth grows from nothing. Neither the order of the two shapes
/// nor whether a box is a mesh changes the depth.
#[test]
fn depths_and_gaps_are_consistent_for_every_pair() {
    let plain = cuboid(0.5, 0.4, 0.3);
    let mesh = mesh_shape(&brick(0.5, 0.4, 0.3));
    let shapes = all_shapes();
    for (pair, vectors) in cases(&shapes, 3200) {
        let Some([a, b]) = just_touching(pair, vectors, 1e-4) else {
            continue;
        };
        let forward = collide(pair, [a, b]).depth_m;
        for gap_m in [3e-4, 4e-3] {
            let back = Pose::from(vectors[2].normalize() * (gap_m + 1e-4)) * b;
            let reported_m = -collide(pair, [a, back]).depth_m;
            assert!(
                reported_m <= 1.001 * gap_m,
                "{pair:?} are not {reported_m} m apart"
            );
        }
        let as_mesh = pair.map(|shape| if *shape == plain { &mesh } else { shape });
        assert!(forward < 1.001e-4, "{pair:?} jump to {forward} m");
        for same in [
            collide([pair[1], pair[0]], [b, a]).depth_m,
            collide(as_mesh, [a, b]).depth_m,
        ] {
            assert!(
                (forward - same).abs() < 2e-6,
                "{pair:?}: {forward} and {same}"
            );
        }
    }
}

/// Returns how far a box or a cylinder reaches along a direction (its support function).
fn reach_m(shape: &Shape, pose: &Pose, direction: Vec3) -> f64 {
    let local = pose.rotation.inverse() * direction;
    let extent_m = match shape {
        Shape::Box { half_m } => half_m.dot(&local.abs()),
        Shape::Cylinder {
            radius_m,
            half_length_m,
        } => radius_m * local.xy().norm() + half_length_m * local.z.abs(),
        _ => unreachable!(),
    };
    direction.dot(&pose.translation.vector) + extent_m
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
        let deepest = collide(pair, [a, b]).deepest.unwrap();
        let overlap_m =
            reach_m(pair[0], &a, deepest.normal) + reach_m(pair[1], &b, -deepest.normal);
        assert!(
            deepest.depth_m < 1.01e-5 && (overlap_m - deepest.depth_m).abs() < 2e-7,
            "{pair:?} at {a} and {b}"
        );
    }
}
