//! Meshes collide as themselves, and with a force that does not depend on how they are cut.

use crate::geometry::*;
use crate::{BALL, GRAVITY_M_S2, TestWorld, assert_near, elastic, metal, padded};
use lodestone_physics::contact::{Collider, Material, MeshError, Shape, uniform_mass_properties};
use lodestone_physics::step::StepError;
use lodestone_physics::{Pose, Quat, Vec3};
use std::f64::consts::{FRAC_PI_2, TAU};

/// Returns the peak force of an undamped impact under Hertz's law.
fn hertz_peak_n(stiffness: f64, mass_kg: f64, speed_m_s: f64) -> f64 {
    stiffness * (1.25 * mass_kg * speed_m_s.powi(2) / stiffness).powf(0.6)
}

/// Drops 3 kg, whose lowest point is at its origin, onto a fixed body whose top is at z = 0. Returns
/// the peak force, after checking that the body rebounds as fast as it came.
#[track_caller]
fn peak_of_drop_n(below: Vec<Collider>, above: Vec<Collider>) -> f64 {
    let mut world = TestWorld::default();
    world.add_compound(below, 0.0, [0.0; 3], [0.0; 3]);
    world.add_compound(above, 3.0, [0.0, 0.0, 0.001], [0.0, 0.0, -0.2]);
    let touch = world.run(elastic(), 0.03);
    assert_near(world.states[1].velocity_world.z, 0.2, 2.5e-3);
    touch.peak_force_n
}

#[test]
fn a_ball_strikes_a_cone_with_the_closed_forms_force_however_fine_its_facets() {
    for stiffness in [1e6, 1e10] {
        for sides in [42, 250, 5000] {
            let cone = mesh(&socket_triangles(1.5, sides));
            for fraction_of_facet in [0.0, 0.25, 0.5] {
                let azimuth = TAU / sides as f64 * fraction_of_facet;
                let outward = Vec3::new(azimuth.cos(), azimuth.sin(), 0.0);
                let normal = (Vec3::z() - outward).normalize();
                let centre = outward * 0.09 - Vec3::z() * 0.06 + normal * 0.021;
                let mut world = TestWorld::default();
                world.add_compound(vec![cone.clone()], 0.0, [0.0; 3], [0.0; 3]);
                let ball = Shape::Sphere { radius_m: 0.02 };
                world.add(ball, 50.0, centre.into(), (normal * -0.05).into());
                let touch = world.run(Material::elastic(stiffness, 1.5), 0.2);
                assert_near(
                    touch.peak_force_n,
                    hertz_peak_n(stiffness, 50.0, 0.05),
                    0.01,
                );
                assert_near(world.states[1].velocity_world.norm(), 0.05, 2e-3);
            }
        }
    }
}

#[test]
fn a_face_has_the_materials_stiffness_however_it_and_the_floor_are_cut() {
    let slab = |times| moved(subdivided(brick(1.0, 1.0, 0.1), times), [0.0, 0.0, -0.05]);
    let half_slab = |x: f64| moved(brick(0.5, 1.0, 0.1), [x, 0.0, -0.05]);
    let floors = [
        vec![at(Shape::Plane, [0.0; 3])],
        vec![at(cuboid(0.3, 0.3, 0.1), [0.0, 0.0, -0.05])],
        [-0.25, 0.25]
            .map(|x| at(cuboid(0.5, 1.0, 0.1), [x, 0.0, -0.05]))
            .into(),
        vec![mesh(&slab(0))],
        vec![mesh(&slab(4))],
        vec![mesh(&inside_out(slab(1)))],
        vec![mesh(&[half_slab(-0.25), half_slab(0.25)].concat())],
        vec![mesh(
            &[half_slab(-0.25), subdivided(half_slab(0.2), 1)].concat(),
        )],
        vec![mesh(&sheet(1.0))],
        vec![mesh(&inside_out(subdivided(sheet(1.0), 3)))],
    ];
    let block = |times| moved(subdivided(brick(0.2, 0.2, 0.1), times), [0.0, 0.0, 0.05]);
    let half_block = |y: f64| moved(brick(0.2, 0.1, 0.1), [0.0, y, 0.05]);
    let blocks = [
        vec![at(cuboid(0.2, 0.2, 0.1), [0.0, 0.0, 0.05])],
        [-0.05, 0.05]
            .map(|y| at(cuboid(0.2, 0.1, 0.1), [0.0, y, 0.05]))
            .into(),
        vec![mesh(&block(0))],
        vec![mesh(&block(3))],
        vec![mesh(&[half_block(-0.05), half_block(0.05)].concat())],
        vec![at(cylinder(0.1, 0.1), [0.0, 0.0, 0.05])],
        vec![at(BALL, [0.0, 0.0, 0.05])],
        vec![mesh(&moved(faceted_ball(0.05, 60), [0.0, 0.0, 0.05]))],
        vec![mesh(&revolved(
            &[[0.08, 0.0], [0.1, 0.0], [0.1, 0.1], [0.08, 0.1]],
            24,
        ))],
    ];
    for (floor_index, floor) in floors.iter().enumerate() {
        for (block_index, block) in blocks.iter().enumerate() {
            println!("floor {floor_index}, block {block_index}");
            let peak_n = peak_of_drop_n(floor.clone(), block.clone());
            assert_near(peak_n, hertz_peak_n(1e8, 3.0, 0.2), 5e-3);
        }
    }
}

#[test]
fn two_feet_are_two_patches_whether_they_are_one_mesh_or_three_shapes() {
    let outline = [
        [-0.1, 0.0],
        [-0.06, 0.0],
        [-0.06, 0.01],
        [0.06, 0.01],
        [0.06, 0.0],
        [0.1, 0.0],
        [0.1, 0.05],
        [-0.1, 0.05],
    ];
    let arch = prism(
        &outline,
        &[&[7, 0, 1, 2], &[7, 2, 3, 6], &[6, 3, 4, 5]],
        0.05,
    );
    let arch = moved(arch, Pose::rotation(Vec3::x() * FRAC_PI_2));
    let shapes = vec![
        at(cuboid(0.04, 0.1, 0.01), [-0.08, 0.0, 0.005]),
        at(cuboid(0.04, 0.1, 0.01), [0.08, 0.0, 0.005]),
        at(cuboid(0.2, 0.1, 0.04), [0.0, 0.0, 0.03]),
    ];
    let slab = moved(brick(1.0, 1.0, 0.1), [0.0, 0.0, -0.05]);
    for floor in [at(Shape::Plane, [0.0; 3]), mesh(&slab)] {
        for feet in [
            vec![mesh(&arch)],
            vec![mesh(&subdivided(arch.clone(), 2))],
            shapes.clone(),
        ] {
            let peak_n = peak_of_drop_n(vec![floor.clone()], feet);
            assert_near(peak_n, hertz_peak_n(2e8, 3.0, 0.2), 5e-3);
        }
    }
}

#[test]
fn a_corner_that_goes_right_through_a_thin_wall_is_pushed_back() {
    let wall = moved(subdivided(brick(0.5, 0.5, 0.001), 2), [0.0, 0.0, -0.0005]);
    let corner_down = Quat::rotation_between(&Vec3::repeat(1.0), &-Vec3::z()).unwrap();
    for times in [0, 6] {
        let mut world = TestWorld::default();
        world.add_compound(vec![mesh(&wall)], 0.0, [0.0; 3], [0.0; 3]);
        let cube = mesh_shape(&subdivided(brick(0.1, 0.1, 0.1), times));
        world
            .add(cube, 5.0, [0.01, 0.02, 0.088], [0.0, 0.0, -0.3])
            .pose
            .rotation = corner_down;
        let touch = world.run(Material::elastic(1e6, 1.5), 0.1);
        assert!(touch.max_penetration_m > 0.003);
        assert_near(touch.peak_force_n, hertz_peak_n(1e6, 5.0, 0.3), 1e-3);
        assert_near(world.states[1].velocity_world.z, 0.3, 1e-3);
    }
}

#[test]
fn a_cup_holds_a_ball_and_a_bin_holds_a_block_in_its_corner() {
    let section = [
        [0.0, 0.0],
        [0.1, 0.0],
        [0.1, 0.1],
        [0.09, 0.1],
        [0.09, 0.01],
        [0.0, 0.01],
    ];
    let mut world = TestWorld::default();
    world.add_compound(vec![mesh(&revolved(&section, 24))], 0.0, [0.0; 3], [0.0; 3]);
    let ball = Shape::Sphere { radius_m: 0.02 };
    world.add(ball, 0.1, [0.0, 0.01, 0.12], [0.4, 0.1, 0.0]);
    world.set_gravity(0.0);
    world.run(metal(), 1.5);
    let position = world.states[1].position();
    assert!(position.xy().norm() < 0.07 && (position.z - 0.03).abs() < 1e-3);

    // The floor and each of two walls carry their part of the weight, as three separate patches.
    let bin = moved(
        revolved(&section, 4),
        Pose::rotation(Vec3::z() * (TAU / 8.0)),
    );
    let wall_m = 0.09 * 0.5_f64.sqrt();
    let gravity = Vec3::new(3.0, 4.0, -8.0);
    let slippery = Material {
        friction: 0.0,
        ..padded()
    };
    for block in [
        cuboid(0.04, 0.04, 0.04),
        mesh_shape(&subdivided(brick(0.04, 0.04, 0.04), 2)),
    ] {
        let mut world = TestWorld::default();
        world.add_compound(vec![mesh(&bin)], 0.0, [0.0; 3], [0.0; 3]);
        world.add(block, 1.0, [wall_m - 0.022, wall_m - 0.021, 0.03], [0.0; 3]);
        world.frame.gravity_m_s2 = gravity;
        world.run(slippery, 1.0);
        let sunk_m = world.states[1].position() - Vec3::new(wall_m - 0.02, wall_m - 0.02, 0.03);
        for axis in 0..3 {
            assert_near(
                sunk_m[axis].abs(),
                (gravity[axis].abs() / 1e6).powf(2.0 / 3.0),
                0.01,
            );
        }
    }
}

#[test]
fn a_cylinder_rolls_down_a_mesh_as_it_does_down_a_plane() {
    let ramp = moved(subdivided(brick(3.0, 1.0, 0.1), 3), [0.0, 0.013, -0.05]);
    let mut world = TestWorld::default();
    world.add_compound(vec![mesh(&ramp)], 0.0, [0.0; 3], [0.0; 3]);
    let roller = world.add(cylinder(0.05, 0.2), 2.0, [0.0, 0.0, 0.05], [0.0; 3]);
    roller.pose.rotation = Quat::new(Vec3::x() * FRAC_PI_2);
    world.set_gravity(0.2);
    world.run(metal(), 0.8);
    let speed_m_s = 2.0 / 3.0 * GRAVITY_M_S2 * 0.2_f64.sin() * 0.8;
    assert_near(world.states[1].velocity_world.x, speed_m_s, 2e-3);
}

#[test]
fn a_mesh_has_the_mass_of_its_solid_or_else_of_its_shell() {
    let mass = |triangles: &Triangles| uniform_mass_properties(&[mesh(triangles)], 1.0);
    assert!((mass(&angle_bracket(1.0)).com_m - Vec3::new(0.11, 0.11, 0.0)).norm() < 1e-7);
    let ball = faceted_ball(1.0, 40);
    assert_near(mass(&ball).inertia_kg_m2.trace(), 1.2, 5e-3);
    assert_near(
        mass(&inside_out(ball.clone())).inertia_kg_m2.trace(),
        1.2,
        5e-3,
    );
    let bowl = Vec::from_iter(ball.into_iter().filter(|[a, b, c]| (a + b + c).z < 0.0));
    assert_near(mass(&bowl).com_m.z, -0.5, 5e-3);
    assert_near(mass(&sheet(1.0)).inertia_kg_m2.m33, 1.0 / 6.0, 1e-9);
}

#[test]
fn triangles_that_cannot_collide_are_refused() {
    let refusal = |corners: [Vec3; 3]| Collider::from_triangles(&[corners]).unwrap_err();
    assert_eq!(
        refusal([Vec3::x(), Vec3::zeros(), -Vec3::x()]),
        MeshError::NoArea
    );
    assert_eq!(
        refusal([Vec3::x(), Vec3::y(), Vec3::z() * f64::NAN]),
        MeshError::OutOfRange
    );
}

/// Returns a world in which a plate 0.2 mm thick, of 1 kg, falls flat onto `floor`.
fn foil_above(floor: Collider, tilt_rad: f64) -> TestWorld {
    let mut world = TestWorld::default();
    world.add_compound(vec![floor], 0.0, [0.0; 3], [0.0; 3]);
    let foil = mesh_shape(&brick(0.1, 0.1, 2e-4));
    world
        .add(foil, 1.0, [0.01, 0.02, 0.005], [0.0; 3])
        .pose
        .rotation = Quat::new(Vec3::x() * tilt_rad);
    world.set_gravity(0.0);
    world
}

#[test]
fn a_plate_that_sinks_deeper_than_it_is_thick_still_rests_on_a_solid() {
    let sag_m = (GRAVITY_M_S2 / 1e6).powf(2.0 / 3.0);
    for width_m in [0.15, 2.0] {
        let slab = moved(brick(width_m, width_m, 0.1), [0.0, 0.0, -0.05]);
        for floor in [
            mesh(&slab),
            at(cuboid(width_m, width_m, 0.1), [0.0, 0.0, -0.05]),
        ] {
            for tilt_rad in [0.0, 0.03] {
                let mut world = foil_above(floor.clone(), tilt_rad);
                world.run(padded(), 0.6);
                assert_near(world.states[1].position().z - 1e-4, -sag_m, 0.02);
            }
        }
    }
}

#[test]
fn a_plate_that_would_sink_through_an_open_mesh_stops_the_run() {
    let error = foil_above(mesh(&sheet(1.0)), 0.0).try_run(padded(), 0.6, 100_000);
    assert!(matches!(error, Err(StepError::TooDeep { .. })));
}

#[test]
fn thin_tubes_that_meet_rim_to_rim_bounce_straight_back() {
    for (wall_m, offset_m) in [(5e-4, 0.0), (5e-3, 0.006), (5e-3, 0.01)] {
        let inner_m = 0.05 - wall_m;
        let section = [
            [inner_m, -0.05],
            [0.05, -0.05],
            [0.05, 0.05],
            [inner_m, 0.05],
        ];
        let tube = mesh_shape(&revolved(&section, 32));
        let mut world = TestWorld::default();
        world.add_fixed(tube.clone());
        world.add(tube, 1.0, [offset_m, 0.0, 0.101], [0.0, 0.0, -0.5]);
        let touch = world.run(Material::elastic(1e7, 1.5), 0.02);
        assert_near(touch.peak_force_n, hertz_peak_n(1e7, 1.0, 0.5), 0.02);
        assert_near(world.states[1].velocity_world.z, 0.5, 5e-3);
    }
}

#[test]
fn a_tumbling_slab_stays_in_an_open_bowl_whichever_way_that_faces() {
    let ball = faceted_ball(0.15, 16).into_iter();
    let bowl: Triangles = ball
        .filter(|corners| corners.iter().all(|corner| corner.z < 1e-9))
        .collect();
    for bowl in [bowl.clone(), inside_out(bowl)] {
        for turn in [[1.0, 0.4, 0.0], [0.3, 2.0, 0.7]] {
            let mut world = TestWorld::default();
            world.add_compound(vec![mesh(&bowl)], 0.0, [0.0; 3], [0.0; 3]);
            let slab = world.add(cuboid(0.1, 0.05, 0.01), 0.1, [0.01, 0.02, 0.0], [0.0; 3]);
            slab.pose.rotation = Quat::new(Vec3::from(turn));
            world.set_gravity(0.0);
            let touch = world.run(padded(), 0.6);
            assert!(touch.max_penetration_m < 1e-3 && world.states[1].position().norm() < 0.15);
        }
    }
}

#[test]
fn corners_that_were_rounded_apart_are_joined() {
    let mut cube = subdivided(brick(0.1, 0.1, 0.1), 2);
    for (index, corner) in cube.as_flattened_mut().iter_mut().enumerate() {
        *corner += Vec3::from_fn(|axis, _| 1e-7 * ((3 * index + axis) as f64).sin());
    }
    assert!(matches!(mesh_shape(&cube), Shape::Mesh(mesh) if mesh.is_closed()));
}

#[test]
fn a_solid_with_t_junctions_is_closed_and_one_with_a_hole_is_not() {
    let mut cube = brick(0.1, 0.1, 0.1);
    let face = cube.split_off(10);
    assert!(matches!(mesh_shape(&cube), Shape::Mesh(mesh) if !mesh.is_closed()));
    cube.extend(subdivided(face, 2));
    assert!(matches!(mesh_shape(&cube), Shape::Mesh(mesh) if mesh.is_closed()));
}
