//! Flush seams are not felt, whether they lie in a mesh, between shapes or between bodies.

use crate::geometry::*;
use crate::{BALL, GRAVITY_M_S2, TestWorld, assert_near, padded};
use lodestone_physics::contact::{Collider, Material, Shape};
use lodestone_physics::{Quat, Vec3};

fn slippery() -> Material {
    Material {
        friction: 0.0,
        ..padded()
    }
}

/// Returns floors whose top is at z = 0 with a seam at x = 0, each as the shapes of its bodies.
fn floors() -> Vec<Vec<Vec<Collider>>> {
    let plate = |x: f64| at(cuboid(1.0, 1.0, 0.1), [x, 0.0, -0.05]);
    let triangles = |x: f64| moved(brick(1.0, 1.0, 0.1), [x, 0.0, -0.05]);
    vec![
        vec![vec![plate(-0.5), plate(0.5)]],
        vec![vec![plate(-0.4), plate(0.5)]],
        vec![vec![plate(-0.5)], vec![plate(0.5)]],
        vec![vec![mesh(&triangles(-0.5))], vec![mesh(&triangles(0.5))]],
        vec![vec![mesh(&[triangles(-0.5), triangles(0.5)].concat())]],
        vec![vec![mesh(
            &[triangles(-0.5), subdivided(triangles(0.5), 1)].concat(),
        )]],
        vec![vec![mesh(
            &[triangles(-0.4), subdivided(triangles(0.5), 2)].concat(),
        )]],
    ]
}

#[test]
fn a_body_slides_over_a_seam_with_no_change_of_speed_or_height() {
    let sag_m = (GRAVITY_M_S2 / 1e6).powf(2.0 / 3.0);
    let lying = Quat::new(Vec3::x() * std::f64::consts::FRAC_PI_2);
    let sliders = [
        (cuboid(0.1, 0.1, 0.1), Quat::identity()),
        (cuboid(0.1, 0.1, 0.1), Quat::new(Vec3::z() * 0.4)),
        (mesh_shape(&brick(0.1, 0.1, 0.1)), Quat::identity()),
        (cylinder(0.05, 0.1), Quat::identity()),
        (capsule(0.05, 0.1), lying),
        (BALL, Quat::identity()),
    ];
    for (floor_index, floor) in floors().into_iter().enumerate() {
        for (slider_index, (shape, rotation)) in sliders.iter().enumerate() {
            let mut world = TestWorld::default();
            let start = [-0.1, 0.013, 0.05 - sag_m];
            world
                .add(shape.clone(), 1.0, start, [0.5, 0.0, 0.0])
                .pose
                .rotation = *rotation;
            for shapes in &floor {
                world.add_compound(shapes.clone(), 0.0, [0.0; 3], [0.0; 3]);
            }
            world.set_gravity(0.0);
            let touch = world.run(slippery(), 0.6);
            let state = &world.states[0];
            println!("floor {floor_index}, slider {slider_index}: {touch:?} {state:?}");
            assert_near(state.velocity_world.x, 0.5, 1e-3);
            assert_near(touch.peak_force_n, GRAVITY_M_S2, 0.02);
            assert_near(touch.max_penetration_m, sag_m, 0.02);
        }
    }
}

#[test]
fn a_block_slides_from_one_loose_plate_onto_another() {
    let mut world = TestWorld::default();
    world.add(
        cuboid(0.1, 0.1, 0.1),
        1.0,
        [-0.2, 0.0, 0.0995],
        [0.5, 0.0, 0.0],
    );
    for x in [-0.5, 0.5] {
        world.add(cuboid(1.0, 1.0, 0.1), 1e6, [x, 0.0, 0.0], [0.0; 3]);
    }
    world.push(0, Vec3::z() * -GRAVITY_M_S2);
    world.run(slippery(), 0.8);
    assert_near(world.states[0].velocity_world.x, 0.5, 5e-3);
}

#[test]
fn a_wall_that_stands_on_a_floor_still_stops_a_block() {
    let floor = moved(brick(1.0, 1.0, 0.1), [0.0, 0.0, -0.05]);
    let wall = moved(brick(0.1, 1.0, 0.3), [0.05, 0.0, 0.1]);
    let rooms = [
        vec![
            at(Shape::Plane, [0.0; 3]),
            at(cuboid(0.1, 1.0, 0.2), [0.05, 0.0, 0.1]),
        ],
        vec![mesh(&floor), mesh(&wall)],
        vec![mesh(&[floor, wall].concat())],
    ];
    for room in rooms {
        let mut world = TestWorld::default();
        world.add_compound(room, 0.0, [0.0; 3], [0.0; 3]);
        world.add(cuboid(0.1, 0.1, 0.1), 1.0, [-0.06, 0.0, 0.05], [0.0; 3]);
        world.set_gravity(0.5);
        world.run(slippery(), 1.0);
        let sunk_m = world.states[1].position() - Vec3::new(-0.05, 0.0, 0.05);
        let sag_m = |share: f64| (share * GRAVITY_M_S2 / 1e6).powf(2.0 / 3.0);
        assert_near(sunk_m.x, sag_m(0.5_f64.sin()), 0.01);
        assert_near(-sunk_m.z, sag_m(0.5_f64.cos()), 0.01);
    }
}
