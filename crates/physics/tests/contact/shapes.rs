//! Each kind of shape at rest, rolling or guiding.

use crate::{BALL, GRAVITY_M_S2, RING, Rig, alone, assert_near, cuboid, elastic, metal};
use lodestone_physics::contact::{
    Collider, Curve, Funnel, Material, MeshError, Shape, Wire, convex_pieces, filled,
};
use lodestone_physics::step::{Axes, LinkLoad};
use lodestone_physics::{LinkId, Pose, Quat, Vec3, Wrench};
use std::f64::consts::{FRAC_PI_2, TAU};

/// Triangles of a polygon, anticlockwise in x and y, drawn out from −`half_m` to `half_m` along z. Its first corner sees all the others.
pub fn prism(outline: &[[f64; 2]], half_m: f64) -> Vec<Vec3> {
    let at = |index: usize, z: f64| {
        Vec3::new(
            outline[index % outline.len()][0],
            outline[index % outline.len()][1],
            z * half_m,
        )
    };
    let sides = (0..outline.len()).flat_map(|i| {
        [
            at(i, -1.),
            at(i + 1, -1.),
            at(i + 1, 1.),
            at(i, -1.),
            at(i + 1, 1.),
            at(i, 1.),
        ]
    });
    let ends = (2..outline.len()).flat_map(|i| {
        [
            at(0, 1.),
            at(i - 1, 1.),
            at(i, 1.),
            at(0, -1.),
            at(i, -1.),
            at(i - 1, -1.),
        ]
    });
    sides.chain(ends).collect()
}

pub fn brick(x: f64, y: f64, z: f64) -> Vec<Vec3> {
    prism(
        &[
            [-x / 2., -y / 2.],
            [x / 2., -y / 2.],
            [x / 2., y / 2.],
            [-x / 2., y / 2.],
        ],
        z / 2.0,
    )
}

pub fn convex(corners: &[Vec3]) -> Shape {
    let [piece] = &convex_pieces(corners).unwrap()[..] else {
        panic!("a convex mesh is one piece")
    };
    piece.shape.clone()
}

/// A closed surface of revolution about z.
fn turned(profile: &[[f64; 2]], sides: usize) -> Vec<Vec3> {
    let at = |point: usize, side: usize| {
        let ([radius, z], angle) = (
            profile[point % profile.len()],
            TAU * (side % sides) as f64 / sides as f64,
        );
        Vec3::new(radius * angle.cos(), radius * angle.sin(), z).map(|part| f64::from(part as f32))
    };
    let quads = (0..profile.len()).flat_map(|point| (0..sides).map(move |side| (point, side)));
    quads
        .flat_map(|(p, s)| {
            [
                at(p, s),
                at(p, s + 1),
                at(p + 1, s + 1),
                at(p, s),
                at(p + 1, s + 1),
                at(p + 1, s),
            ]
        })
        .collect()
}

pub fn cylinder(radius_m: f64, length_m: f64) -> Shape {
    Shape::Cylinder {
        radius_m,
        half_length_m: length_m / 2.0,
    }
}

pub fn capsule(radius_m: f64, length_m: f64) -> Shape {
    Shape::Capsule {
        radius_m,
        half_length_m: length_m / 2.0,
    }
}

pub fn socket(scale: f64) -> Shape {
    let [
        mouth_radius_m,
        throat_radius_m,
        outer_radius_m,
        cone_depth_m,
        length_m,
    ] = [0.1, 0.02, 0.12, 0.08, 0.1].map(|own| own * scale);
    Shape::Funnel(Funnel {
        mouth_radius_m,
        throat_radius_m,
        outer_radius_m,
        cone_depth_m,
        length_m,
    })
}

/// A half circle about the origin, below it in x and z, with a straight guide from each end.
pub fn saddle(radius_m: f64, wire_radius_m: f64) -> Shape {
    let [left, bottom, right] = [-Vec3::x(), -Vec3::z(), Vec3::x()].map(|way| way * radius_m);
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
    let (lying, level) = (Quat::new(Vec3::y() * FRAC_PI_2), Quat::identity());
    let (cube, mesh) = (cuboid(0.05, 0.05, 0.05), convex(&brick(0.05, 0.05, 0.05)));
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
        let mut rig = Rig::default();
        rig.add(Shape::Plane, 0.0, [0.0; 3], [0.0; 3]);
        rig.add(below, 0.3375, [0.0, 0.0, 0.025], [0.0; 3]);
        let offset_m = if index == 0 { 0.0 } else { 0.004 };
        rig.add(above, 0.3375, [offset_m, 0.0, 0.0752], [0.0; 3])
            .pose
            .rotation = Quat::new(Vec3::y() * offset_m) * rotation;
        rig.weigh(0.0);
        rig.run(metal(), 1.0);
        let resting = rig.run(metal(), 0.5);
        let top = &rig.states[2];
        println!(
            "case {index}: {:e} m/s, {:e} rad/s, {:.1} sub-steps",
            top.velocity_world.norm(),
            top.angular_velocity_world.norm(),
            rig.substeps
        );
        assert!(
            (top.position() - Vec3::new(offset_m, 0.0, 0.075)).norm() < 3e-4,
            "case {index}: {:?}",
            top.position()
        );
        assert!(
            top.velocity_world.norm() < 1e-6 && rig.substeps < 3.0,
            "case {index}"
        );
        assert_near(resting.peak_force_n, 2.0 * 0.3375 * GRAVITY_M_S2, 1e-3);
    }
}

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds_of_a_slides_rate() {
    for ground in [Shape::Plane, cuboid(4.0, 4.0, 1e-3)] {
        let mut rig = Rig::default();
        rig.add(
            ground.clone(),
            0.0,
            [0.0, 0.0, if ground == Shape::Plane { 0.0 } else { -5e-4 }],
            [0.0; 3],
        );
        rig.add(cylinder(0.05, 0.2), 2.0, [0.0, 0.0, 0.05], [0.0; 3])
            .pose
            .rotation = Quat::new(Vec3::x() * FRAC_PI_2);
        rig.weigh(0.2);
        rig.run(metal(), 0.8);
        assert_near(
            rig.states[1].velocity_world.x,
            2.0 / 3.0 * GRAVITY_M_S2 * 0.2_f64.sin() * 0.8,
            1e-3,
        );
    }
}

#[test]
fn a_socket_seats_a_ball_where_the_cone_is_as_wide_and_guides_a_pin_into_its_bore() {
    let slippery = Material {
        friction: 0.05,
        dynamic_friction: None,
        ..metal()
    };
    for (shape, start_m, height_m) in [
        (BALL, 0.06, -0.1 + 0.05 * 2.0_f64.sqrt()),
        (capsule(0.018, 0.2), 0.12, 0.018),
        (cylinder(0.018, 0.2), 0.11, 0.0),
    ] {
        let mut rig = Rig::default();
        let mut cup = alone(socket(1.0));
        cup.push(Collider::new(
            cylinder(0.12, 0.02),
            Pose::translation(0.0, 0.0, -0.11),
        ));
        rig.add_all(cup, 0.0, [0.0; 3], [0.0; 3]);
        rig.add(shape.clone(), 1.0, [0.004, 0.003, start_m], [0.0; 3]);
        // So that it does not topple first.
        rig.mechanisms[1].links[0].mass.inertia_kg_m2 *= 1e6;
        rig.weigh(0.0);
        rig.run(slippery, 3.0);
        assert!(
            (rig.states[1].position().z - height_m).abs() < if shape == BALL { 3e-5 } else { 3e-3 },
            "{shape:?}: {:?}",
            rig.states[1].position()
        );
    }
}

#[test]
fn a_pin_slides_down_a_guide_into_its_saddle_and_a_shared_corner_counts_once() {
    let (mut rig, across) = (Rig::default(), Quat::new(Vec3::x() * FRAC_PI_2));
    let outlines =
        [-0.02, 0.02].map(|y| Collider::new(saddle(0.023, 0.002), Pose::translation(0.0, y, 0.0)));
    rig.add_all(outlines.into(), 0.0, [0.0; 3], [0.0; 3]);
    rig.add(capsule(0.019, 0.3), 1.0, [0.01, 0.0, 0.04], [0.0; 3])
        .pose
        .rotation = across;
    rig.weigh(0.0);
    rig.run(
        Material {
            friction: 0.15,
            dynamic_friction: None,
            ..metal()
        },
        2.0,
    );
    assert!(
        (rig.states[1].position().norm() - 0.002).abs() < 3e-5
            && rig.states[1].position().z < -1e-3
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
    let mut rig = Rig::default();
    rig.add(
        Shape::Wire(Wire::new(curves, 0.002).into()),
        0.0,
        [0.0; 3],
        [0.0; 3],
    );
    rig.add(capsule(0.019, 0.3), 3.0, [0.0, 0.0, 0.03], [0.0, 0.0, -0.2])
        .pose
        .rotation = across;
    assert_near(
        rig.run(elastic(), 0.2).max_penetration_m,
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
    let (cup, l_shape) = (
        turned(&profile, 24),
        prism(
            &[
                [0.1, 0.1],
                [0.1, 0.3],
                [0., 0.3],
                [0., 0.],
                [0.3, 0.],
                [0.3, 0.1],
            ],
            0.05,
        ),
    );
    let l_pieces = convex_pieces(&l_shape).unwrap();
    assert!(
        l_pieces.len() == 2
            && (filled(&l_pieces, 1.0).com_m - Vec3::new(0.11, 0.11, 0.0)).norm() < 1e-9
    );
    let pieces = convex_pieces(&cup).unwrap();
    assert_near(
        filled(&pieces, 1.0).com_m.z,
        (0.1 * 0.05 - 0.081 * 0.9 * 0.055) / (0.1 - 0.081 * 0.9),
        1e-4,
    );

    let mut rig = Rig::default();
    rig.add_all(pieces, 0.0, [0.0; 3], [0.0; 3]);
    rig.add(
        Shape::Sphere { radius_m: 0.02 },
        0.1,
        [0.0, 0.01, 0.12],
        [0.4, 0.1, 0.0],
    );
    rig.weigh(0.0);
    rig.run(metal(), 1.5);
    assert!(
        rig.states[1].position().xy().norm() < 0.07
            && (rig.states[1].position().z - 0.03).abs() < 1e-3
    );

    // Its pieces touch as one, with the material's own stiffness.
    let mut rig = Rig::default();
    rig.add(Shape::Plane, 0.0, [0.0; 3], [0.0; 3]);
    rig.add_all(
        convex_pieces(&cup).unwrap(),
        3.0,
        [0.0, 0.0, 0.001],
        [0.0, 0.0, -0.2],
    );
    assert_near(
        rig.run(elastic(), 0.03).max_penetration_m,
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
    assert_near(
        filled(&alone(convex(&turned(&round, 60))), 1.0)
            .inertia_kg_m2
            .trace(),
        1.2,
        5e-3,
    );
    let torus = Vec::from_iter(
        (0..24)
            .map(|row| f64::from(row) * TAU / 24.0)
            .map(|around| [2.0 + around.cos(), around.sin()]),
    );
    assert_eq!(
        convex_pieces(&turned(&torus, 40)),
        Err(MeshError::TooIntricate)
    );
}

#[test]
fn rings_pressed_together_askew_settle_flat() {
    let mut rig = Rig::default();
    rig.add(RING, 0.0, [0.0; 3], [0.0; 3]);
    rig.add(RING, 5.0, [0.08, 0.0, 0.0], [0.0; 3]).pose.rotation =
        Quat::new(Vec3::new(0.0, 0.03, 0.04));
    let wrench = Wrench {
        force: Vec3::new(-5.0, 0.0, 0.0),
        torque: Vec3::zeros(),
    };
    rig.loads[1]
        .on_links
        .push(LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World));
    let damped = Material {
        stiffness: 1e6,
        max_damping: 1e3,
        friction: 0.3,
        slip_speed_m_s: 1e-3,
        ..elastic()
    };
    rig.run(damped, 4.0);
    let resting = rig.run(damped, 0.1);
    assert!((rig.states[1].pose.rotation * Vec3::x() - Vec3::x()).norm() < 1e-4);
    assert_near(resting.peak_force_n, 5.0, 1e-2);
}

#[test]
fn a_ball_passes_through_the_hole_of_a_ring() {
    let mut rig = Rig::default();
    rig.add(RING, 0.0, [0.0; 3], [0.0; 3]);
    rig.add(BALL, 1.0, [0.2, 0.27, 0.0], [-1.0, 0.0, 0.0]);
    assert_eq!(rig.run(elastic(), 0.5).time_in_contact_s, 0.0);
    assert!(rig.states[1].position().x < -0.2);
}
