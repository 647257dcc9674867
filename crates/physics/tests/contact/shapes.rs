//! Each kind of shape at rest, rolling or guiding.

use crate::{
    BALL, GRAVITY_M_S2, RING, TestWorld, assert_near, cuboid, elastic, metal, metal_with_friction,
    single_collider,
};
use lodestone_physics::contact::{
    Collider, Curve, Funnel, Material, MeshError, Shape, Wire, convex_pieces,
    uniform_mass_properties,
};
use lodestone_physics::step::{Axes, LinkLoad};
use lodestone_physics::{LinkId, Pose, Quat, Vec3, Wrench};
use std::f64::consts::{FRAC_PI_2, TAU};

/// Returns the triangles of a polygon that is extruded from −`half_m` to `half_m` along z. The
/// outline runs anticlockwise in x and y, and its first corner must see all the others.
pub fn prism(outline: &[[f64; 2]], half_m: f64) -> Vec<Vec3> {
    let corner = |index: usize, z: f64| {
        let [x, y] = outline[index % outline.len()];
        Vec3::new(x, y, z)
    };
    let bottom = |index| corner(index, -half_m);
    let top = |index| corner(index, half_m);
    let mut corners = Vec::new();
    for i in 0..outline.len() {
        corners.extend([bottom(i), bottom(i + 1), top(i + 1)]);
        corners.extend([bottom(i), top(i + 1), top(i)]);
    }
    for i in 2..outline.len() {
        corners.extend([top(0), top(i - 1), top(i)]);
        corners.extend([bottom(0), bottom(i), bottom(i - 1)]);
    }
    corners
}

/// Returns the triangles of a box with these lengths.
pub fn brick(x: f64, y: f64, z: f64) -> Vec<Vec3> {
    let [x, y, z] = [x, y, z].map(|length| length / 2.0);
    prism(&[[-x, -y], [x, -y], [x, y], [-x, y]], z)
}

/// Returns the one shape of a convex mesh.
pub fn convex(corners: &[Vec3]) -> Shape {
    let [piece] = &convex_pieces(corners).unwrap()[..] else {
        panic!("a convex mesh is one piece")
    };
    piece.shape.clone()
}

/// Returns the triangles of a closed surface of revolution about z.
fn revolved(profile: &[[f64; 2]], sides: usize) -> Vec<Vec3> {
    let at = |point: usize, side: usize| {
        let [radius, z] = profile[point % profile.len()];
        let angle = TAU * (side % sides) as f64 / sides as f64;
        // Mesh files hold single precision.
        Vec3::new(radius * angle.cos(), radius * angle.sin(), z).map(|x| f64::from(x as f32))
    };
    let mut corners = Vec::new();
    for point in 0..profile.len() {
        for side in 0..sides {
            corners.extend([
                at(point, side),
                at(point, side + 1),
                at(point + 1, side + 1),
            ]);
            corners.extend([
                at(point, side),
                at(point + 1, side + 1),
                at(point + 1, side),
            ]);
        }
    }
    corners
}

/// Returns a cylinder of this whole length.
pub fn cylinder(radius_m: f64, length_m: f64) -> Shape {
    Shape::Cylinder {
        radius_m,
        half_length_m: length_m / 2.0,
    }
}

/// Returns a capsule whose straight part has this length.
pub fn capsule(radius_m: f64, length_m: f64) -> Shape {
    Shape::Capsule {
        radius_m,
        half_length_m: length_m / 2.0,
    }
}

/// Returns a funnel whose mouth has a radius of 0.1 m times `scale`.
pub fn socket(scale: f64) -> Shape {
    Shape::Funnel(Funnel {
        mouth_radius_m: 0.1 * scale,
        throat_radius_m: 0.02 * scale,
        outer_radius_m: 0.12 * scale,
        cone_depth_m: 0.08 * scale,
        length_m: 0.1 * scale,
    })
}

/// Returns a wire: a half circle about the origin, below it in x and z, with a straight guide from
/// each end.
pub fn saddle(radius_m: f64, wire_radius_m: f64) -> Shape {
    let [left, bottom, right] =
        [-Vec3::x(), -Vec3::z(), Vec3::x()].map(|direction| direction * radius_m);
    let curves = vec![
        Curve::Segment {
            from: left * 1.5 - bottom,
            to: left,
        },
        Curve::arc_through(left, bottom, right).unwrap(),
        Curve::Segment {
            from: right,
            to: right * 1.5 - bottom,
        },
    ];
    Shape::Wire(Wire::new(curves, wire_radius_m).into())
}

#[test]
fn faces_and_sides_rest_without_rattling_and_cheaply() {
    let lying = Quat::new(Vec3::y() * FRAC_PI_2);
    let level = Quat::identity();
    let cube = cuboid(0.05, 0.05, 0.05);
    let mesh = convex(&brick(0.05, 0.05, 0.05));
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
        world.run(metal(), 1.0);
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
fn a_concave_mesh_is_filled_exactly_and_holds_a_ball_inside() {
    let profile = [
        [0.0, 0.0],
        [0.1, 0.0],
        [0.1, 0.1],
        [0.09, 0.1],
        [0.09, 0.01],
        [0.0, 0.01],
    ];
    let cup = revolved(&profile, 24);
    let l_outline = [
        [0.1, 0.1],
        [0.1, 0.3],
        [0., 0.3],
        [0., 0.],
        [0.3, 0.],
        [0.3, 0.1],
    ];
    let l_shape = prism(&l_outline, 0.05);
    let l_pieces = convex_pieces(&l_shape).unwrap();
    assert!(
        l_pieces.len() == 2
            && (uniform_mass_properties(&l_pieces, 1.0).com_m - Vec3::new(0.11, 0.11, 0.0)).norm()
                < 1e-9
    );
    let pieces = convex_pieces(&cup).unwrap();
    assert_near(
        uniform_mass_properties(&pieces, 1.0).com_m.z,
        (0.1 * 0.05 - 0.081 * 0.9 * 0.055) / (0.1 - 0.081 * 0.9),
        1e-4,
    );

    let mut world = TestWorld::default();
    world.add_compound(pieces, 0.0, [0.0; 3], [0.0; 3]);
    world.add(
        Shape::Sphere { radius_m: 0.02 },
        0.1,
        [0.0, 0.01, 0.12],
        [0.4, 0.1, 0.0],
    );
    world.set_gravity(0.0);
    world.run(metal(), 1.5);
    assert!(
        world.states[1].position().xy().norm() < 0.07
            && (world.states[1].position().z - 0.03).abs() < 1e-3
    );

    // Its pieces touch as one, with the material's own stiffness.
    let mut world = TestWorld::default();
    world.add_fixed(Shape::Plane);
    world.add_compound(
        convex_pieces(&cup).unwrap(),
        3.0,
        [0.0, 0.0, 0.001],
        [0.0, 0.0, -0.2],
    );
    assert_near(
        world.run(elastic(), 0.03).max_penetration_m,
        (2.5 * 3.0 * 0.04 / 2e8_f64).powf(0.4),
        0.02,
    );

    assert_eq!(convex_pieces(&cup[6 * 30..]), Err(MeshError::Open));
    assert_eq!(
        convex_pieces(&brick(1.0, 1.0, 1.0)[6..]),
        Err(MeshError::Open)
    );
    assert_eq!(convex_pieces(&brick(1.0, 1.0, 0.0)), Err(MeshError::Flat));
    let round = Vec::from_iter(
        (0..=30)
            .map(|row| f64::from(row) * TAU / 60.0)
            .map(|polar| [polar.sin(), -polar.cos()]),
    );
    let ball = uniform_mass_properties(&single_collider(convex(&revolved(&round, 60))), 1.0);
    assert_near(ball.inertia_kg_m2.trace(), 1.2, 5e-3);
    let torus = Vec::from_iter(
        (0..24)
            .map(|row| f64::from(row) * TAU / 24.0)
            .map(|around| [2.0 + around.cos(), around.sin()]),
    );
    assert_eq!(
        convex_pieces(&revolved(&torus, 40)),
        Err(MeshError::TooIntricate)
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
    let wrench = Wrench {
        force: Vec3::new(-5.0, 0.0, 0.0),
        torque: Vec3::zeros(),
    };
    world.loads[1]
        .held
        .push(LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World));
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
