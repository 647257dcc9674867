//! Each kind of shape at rest, rolling or guiding.

use crate::geometry::{brick, capsule, cylinder, mesh_shape, saddle, socket};
use crate::{
    BALL, GRAVITY_M_S2, RING, TestWorld, assert_near, cuboid, elastic, metal, metal_with_friction,
    single_collider,
};
use lodestone_physics::contact::{Collider, Curve, Material, Shape, Wire};
use lodestone_physics::{Pose, Quat, Vec3};
use std::f64::consts::FRAC_PI_2;

#[test]
fn faces_and_sides_rest_without_rattling_and_cheaply() {
    let lying = Quat::new(Vec3::y() * FRAC_PI_2);
    let level = Quat::identity();
    let cube = cuboid(0.05, 0.05, 0.05);
    let mesh = mesh_shape(&brick(0.05, 0.05, 0.05));
    let cases = [
        (cube.clone(), cube.clone(), level),
        (mesh.clone(), mesh.clone(), level),
        (cube.clone(), mesh.clone(), Quat::new(Vec3::z() * 0.6)),
        (cylinder(0.025, 0.05), cylinder(0.025, 0.05), level),
        (cylinder(0.025, 0.05), cube.clone(), level),
        (cube.clone(), cylinder(0.03, 0.05), level),
        (cube.clone(), cylinder(0.025, 0.2), lying),
        (cube.clone(), cylinder(0.025, 0.03), lying),
        (mesh, capsule(0.025, 0.2), lying),
        (cylinder(0.04, 0.05), capsule(0.025, 0.2), lying),
    ];
    for (index, (below, above, rotation)) in cases.into_iter().enumerate() {
        let mut world = TestWorld::default();
        world.add_fixed(Shape::Plane);
        world.add(below, 0.3375, [0.0, 0.0, 0.025], [0.0; 3]);
        let offset_m = if index == 0 { 0.0 } else { 0.004 };
        world
            .add(above, 0.3375, [offset_m, 0.0, 0.0752], [0.0; 3])
            .pose
            .rotation = Quat::new(Vec3::y() * offset_m) * rotation;
        world.set_gravity(0.0);
        // The rattling calls in the fast integrator, which hands back to the precise one in this time.
        world.run(metal(), 2.5);
        let resting = world.run(metal(), 0.5);
        let top = &world.states[2];
        println!(
            "case {index}: {:e} m/s, {:e} rad/s, {:.1} sub-steps",
            top.velocity_world.norm(),
            top.angular_velocity_world.norm(),
            world.substeps_per_tick
        );
        assert!(
            (top.position() - Vec3::new(offset_m, 0.0, 0.075)).norm() < 3e-4,
            "case {index}: {:?}",
            top.position()
        );
        assert!(
            top.velocity_world.norm() < 1e-6 && world.substeps_per_tick < 3.0,
            "case {index}"
        );
        assert_near(resting.peak_force_n, 2.0 * 0.3375 * GRAVITY_M_S2, 1e-3);
    }
}

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds_of_a_slides_rate() {
    for (ground, z_m) in [(Shape::Plane, 0.0), (cuboid(4.0, 4.0, 1e-3), -5e-4)] {
        let mut world = TestWorld::default();
        world.add(ground, 0.0, [0.0, 0.0, z_m], [0.0; 3]);
        world
            .add(cylinder(0.05, 0.2), 2.0, [0.0, 0.0, 0.05], [0.0; 3])
            .pose
            .rotation = Quat::new(Vec3::x() * FRAC_PI_2);
        world.set_gravity(0.2);
        world.run(metal(), 0.8);
        assert_near(
            world.states[1].velocity_world.x,
            2.0 / 3.0 * GRAVITY_M_S2 * 0.2_f64.sin() * 0.8,
            1e-3,
        );
    }
}

#[test]
fn a_socket_seats_a_ball_where_the_cone_is_as_wide_and_guides_a_pin_into_its_bore() {
    let slippery = metal_with_friction(0.05);
    for (shape, start_m, height_m) in [
        (BALL, 0.06, -0.1 + 0.05 * 2.0_f64.sqrt()),
        (capsule(0.018, 0.2), 0.12, 0.018),
        (cylinder(0.018, 0.2), 0.11, 0.0),
    ] {
        let mut world = TestWorld::default();
        let mut cup = single_collider(socket(1.0));
        cup.push(Collider::new(
            cylinder(0.12, 0.02),
            Pose::translation(0.0, 0.0, -0.11),
        ));
        world.add_compound(cup, 0.0, [0.0; 3], [0.0; 3]);
        world.add(shape.clone(), 1.0, [0.004, 0.003, start_m], [0.0; 3]);
        // So that it does not topple first.
        world.mechanisms[1].links[0].mass.inertia_kg_m2 *= 1e6;
        world.set_gravity(0.0);
        world.run(slippery, 3.0);
        let tolerance_m = if shape == BALL { 3e-5 } else { 3e-3 };
        let position = world.states[1].position();
        assert!(
            (position.z - height_m).abs() < tolerance_m,
            "{shape:?}: {position:?}"
        );
    }
}

#[test]
fn a_pin_slides_down_a_guide_into_its_saddle_and_a_shared_corner_counts_once() {
    let mut world = TestWorld::default();
    let across = Quat::new(Vec3::x() * FRAC_PI_2);
    let outlines =
        [-0.02, 0.02].map(|y| Collider::new(saddle(0.023, 0.002), Pose::translation(0.0, y, 0.0)));
    world.add_compound(outlines.into(), 0.0, [0.0; 3], [0.0; 3]);
    world
        .add(capsule(0.019, 0.3), 1.0, [0.01, 0.0, 0.04], [0.0; 3])
        .pose
        .rotation = across;
    world.set_gravity(0.0);
    world.run(metal_with_friction(0.15), 2.0);
    assert!(
        (world.states[1].position().norm() - 0.002).abs() < 3e-5
            && world.states[1].position().z < -1e-3
    );

    let ridge = [-1.0, 1.0].map(|side| Vec3::new(0.1 * side, 0.0, -0.1));
    let curves = vec![
        Curve::Segment {
            from: ridge[0],
            to: Vec3::zeros(),
        },
        Curve::Segment {
            from: Vec3::zeros(),
            to: ridge[1],
        },
    ];
    let mut world = TestWorld::default();
    world.add_fixed(Shape::Wire(Wire::new(curves, 0.002).into()));
    let body = world.add(capsule(0.019, 0.3), 3.0, [0.0, 0.0, 0.03], [0.0, 0.0, -0.2]);
    body.pose.rotation = across;
    assert_near(
        world.run(elastic(), 0.2).max_penetration_m,
        (2.5 * 3.0 * 0.04 / 2e8_f64).powf(0.4),
        1e-4,
    );
}

#[test]
fn rings_pressed_together_askew_settle_flat() {
    let mut world = TestWorld::default();
    world.add_fixed(RING);
    world
        .add(RING, 5.0, [0.08, 0.0, 0.0], [0.0; 3])
        .pose
        .rotation = Quat::new(Vec3::new(0.0, 0.03, 0.04));
    world.push(1, Vec3::x() * -5.0);
    let damped = Material {
        stiffness: 1e6,
        max_damping: 1e3,
        friction: 0.3,
        slip_speed_m_s: 1e-3,
        ..elastic()
    };
    world.run(damped, 4.0);
    let resting = world.run(damped, 0.1);
    assert!((world.states[1].pose.rotation * Vec3::x() - Vec3::x()).norm() < 1e-4);
    assert_near(resting.peak_force_n, 5.0, 1e-2);
}

#[test]
fn a_ball_passes_through_the_hole_of_a_ring() {
    let mut world = TestWorld::default();
    world.add_fixed(RING);
    world.add(BALL, 1.0, [0.2, 0.27, 0.0], [-1.0, 0.0, 0.0]);
    assert_eq!(world.run(elastic(), 0.5).time_in_contact_s, 0.0);
    assert!(world.states[1].position().x < -0.2);
}
