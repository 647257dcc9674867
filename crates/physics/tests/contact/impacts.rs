//! The laws of the normal force, and impacts that are over within a tick.

use crate::geometry::{capsule, cylinder};
use crate::{BALL, GRAVITY_M_S2, RING, TICK_S, TestWorld, assert_near, cuboid, elastic, metal};
use lodestone_physics::contact::{Material, NormalLaw, Shape, StiffnessUnit};
use lodestone_physics::step::StepError;
use lodestone_physics::{BodyId, Quat, Vec3};
use std::collections::HashMap;

#[test]
fn every_reference_impact_is_met_wherever_in_the_tick_it_starts() {
    let text = include_str!("../../../../tests/reference/impact.csv");
    for row in csv::Reader::from_reader(text.as_bytes()).deserialize() {
        let row: HashMap<String, f64> = row.unwrap();
        let speed = row["speed"];
        let material = Material {
            stiffness: row["stiffness"],
            exponent: row["exponent"],
            max_damping: row["max_damping"],
            damping_depth_m: row["damping_depth"],
            ..elastic()
        };
        for start_ticks in [0.0, 0.37, 1.99] {
            let mut world = TestWorld::default();
            world.add_fixed(cuboid(0.2, 2.0, 2.0));
            let start_x = 0.15 + start_ticks * TICK_S * speed;
            world.add(BALL, row["mass"], [start_x, 0.0, 0.0], [-speed, 0.0, 0.0]);
            let touch = world.run(material, row["duration"] + 0.1);
            let rebound = world.states[1].velocity_world.x;
            assert_near(rebound / speed, row["restitution"], 1e-3);
            assert_near(touch.peak_force_n, row["peak_force"], 1e-3);
            assert_near(touch.max_penetration_m, row["max_penetration"], 1e-3);
            assert_near(touch.time_in_contact_s, row["duration"], 1e-3);
            assert_near(touch.impulse_n_s.x, row["mass"] * (rebound + speed), 1e-6);
        }
    }
}

#[test]
fn a_face_a_corner_a_side_and_a_flat_ring_all_touch_with_the_materials_figures() {
    let corner_first = Quat::rotation_between(&Vec3::repeat(1.0), &-Vec3::x()).unwrap();
    let end_first = Quat::new(Vec3::y() * std::f64::consts::FRAC_PI_2);
    let cases = [
        (cuboid(0.2, 0.2, 0.2), Quat::identity()),
        (cuboid(0.2, 0.2, 0.2), corner_first),
        (RING, Quat::identity()),
        (cylinder(0.1, 0.3), Quat::identity()),
        (cylinder(0.1, 0.3), end_first),
        (capsule(0.1, 0.3), Quat::identity()),
    ];
    for (shape, rotation) in cases {
        let mut world = TestWorld::default();
        world.add_fixed(cuboid(0.2, 2.0, 2.0));
        let body = world.add(shape, 3.0, [0.3, 0.0, 0.0], [-0.2, 0.0, 0.0]);
        body.pose.rotation = rotation;
        let touch = world.run(elastic(), 1.5);
        let depth = (2.5 * 3.0 * 0.2_f64.powi(2) / (2.0 * elastic().stiffness)).powf(0.4);
        assert_near(touch.max_penetration_m, depth, 1e-4);
        assert_near(world.states[1].velocity_world.x, 0.2, 1e-4);
        assert!(world.states[1].angular_velocity_world.norm() < 1e-6);
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let mut world = TestWorld::default();
    world.add_fixed(cuboid(0.002, 2.0, 2.0));
    world.add(
        Shape::Sphere { radius_m: 0.01 },
        0.01,
        [1.0, 0.0, 0.0],
        [-100.0, 0.0, 0.0],
    );
    world.run(Material::elastic(1e10, 1.5), 0.05);
    assert_near(world.states[1].velocity_world.x, 100.0, 1e-4);
}

#[test]
fn a_knock_passes_down_a_row_within_one_tick() {
    let mut world = TestWorld::default();
    world.add(BALL, 1.0, [-0.101, 0.0, 0.0], [2.0, 0.0, 0.0]);
    for index in 0..4 {
        world.add(BALL, 1.0, [0.102 * f64::from(index), 0.0, 0.0], [0.0; 3]);
    }
    world.run(Material::elastic(1e10, 1.5), TICK_S);
    assert_near(world.states[4].velocity_world.x, 2.0, 1e-4);
}

/// Returns the ratio of the speeds at which a ball leaves and strikes a plane.
fn rebound(material: Material, speed_m_s: f64) -> f64 {
    let mut world = TestWorld::default();
    world.add_fixed(Shape::Plane);
    world.add(BALL, 2.0, [0.0, 0.0, 0.051], [0.0, 0.0, -speed_m_s]);
    world.run(material, 0.2);
    world.states[1].velocity_world.z / speed_m_s
}

#[test]
fn the_restitution_and_hunt_crossley_laws_give_their_closed_forms() {
    for (restitution, expected) in [(0.2, 0.2008), (0.5, 0.5001), (0.9, 0.9)] {
        let mut material = Material {
            law: NormalLaw::Restitution,
            restitution,
            restitution_speed_m_s: 0.005,
            ..elastic()
        };
        let measured = rebound(material, 0.5);
        assert!((measured - expected).abs() < 1e-4, "{measured}");
        material.restitution_speed_m_s = 1e-4;
        assert_near(rebound(material, 0.5), restitution, 1e-4);
    }
    for (alpha_times_speed, expected) in [(0.1, 0.93748), (0.5, 0.74843), (1.0, 0.59362)] {
        let material = Material {
            law: NormalLaw::HuntCrossley,
            dissipation_s_m: alpha_times_speed / 0.5,
            ..elastic()
        };
        assert_near(rebound(material, 0.5), expected, 2e-5);
    }
}

#[test]
fn a_stiffness_is_converted_with_its_exponent() {
    let in_si = |stiffness, exponent, stiffness_unit| {
        Material {
            stiffness_unit,
            ..Material::elastic(stiffness, exponent)
        }
        .in_si()
    };
    assert_near(
        in_si(1e5, 2.2, StiffnessUnit::NewtonMillimetre).stiffness,
        3.981071706e11,
        1e-9,
    );
    assert_near(
        in_si(40_000.0, 1.5, StiffnessUnit::PoundFoot).stiffness,
        1057362.645,
        1e-9,
    );
}

#[test]
fn an_undamped_ball_keeps_its_height_over_a_hundred_bounces() {
    for material in [
        elastic(),
        Material::elastic(3.981071706e11, 2.2),
        Material::elastic(1e7, 1.0),
    ] {
        let mut world = TestWorld::default();
        world.add_fixed(Shape::Plane);
        world.add(BALL, 1.0, [0.0, 0.0, 0.25], [0.0; 3]);
        world.set_gravity(0.0);
        world.run(material, 100.0 * 2.0 * (0.4 / GRAVITY_M_S2).sqrt() + 0.4);
        while world.states[1].position().z < 0.06 {
            world.run(material, TICK_S);
        }
        let height_m = world.states[1].position().z - 0.05 + world.totals().energy_j / GRAVITY_M_S2;
        println!("the height changes by {:e}", height_m / 0.2 - 1.0);
        assert_near(height_m, 0.2, 1e-3);
    }
}

#[test]
fn a_rough_collision_of_spinning_bodies_keeps_momentum_and_gains_no_energy() {
    let mut world = TestWorld::default();
    world
        .add(cuboid(0.3, 0.2, 0.1), 4.0, [0.0; 3], [0.1, 0.0, 0.02])
        .angular_velocity_world = Vec3::new(1.0, -2.0, 0.5);
    let rod = cylinder(0.08, 0.3);
    let body = world.add(rod, 7.0, [0.5, 0.09, 0.05], [-0.4, 0.0, 0.0]);
    body.angular_velocity_world = Vec3::new(-0.7, 0.3, 3.0);
    let before = world.totals();
    let touch = world.run(metal(), 3.0);
    let after = world.totals();
    println!(
        "momentum {:e}, angular momentum {:e}",
        (after.momentum - before.momentum).norm(),
        (after.angular_momentum - before.angular_momentum).norm()
    );
    assert!(touch.peak_force_n > 10.0 && after.energy_j < before.energy_j);
    assert!(
        (after.momentum - before.momentum).norm() < 1e-9
            && (after.angular_momentum - before.angular_momentum).norm() < 1e-6
    );
}

#[test]
fn a_ten_millimetre_ball_at_ten_metres_a_second_does_not_pass_a_one_millimetre_plate() {
    for start_m in [0.02, 0.1, 0.163, 0.31] {
        let mut world = TestWorld::default();
        world.add_fixed(cuboid(0.001, 1.0, 1.0));
        world.add(
            Shape::Sphere { radius_m: 0.005 },
            0.004,
            [start_m, 0.0, 0.0],
            [-10.0, 0.3, 0.0],
        );
        world.run(elastic(), 0.05);
        assert_near(world.states[1].velocity_world.x, 10.0, 1e-4);
    }
}

#[test]
fn contact_that_needs_too_many_substeps_is_reported() {
    let mut world = TestWorld::default();
    world.add_fixed(cuboid(0.2, 2.0, 2.0));
    world.add(BALL, 1e-3, [0.1505, 0.0, 0.0], [-0.1, 0.0, 0.0]);
    assert_eq!(
        world.try_run(elastic(), 0.1, 10),
        Err(StepError::TooStiff {
            bodies: [BodyId(0), BodyId(1)]
        })
    );
}
