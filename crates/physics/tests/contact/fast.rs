//! The fast integrator, against closed forms, conservation laws and the precise integrator.

use crate::geometry::*;
use crate::{BALL, GRAVITY_M_S2, TestWorld, assert_near, elastic, metal, padded};
use lodestone_physics::contact::{ContactIntegrator, FrictionLaw, Material, Shape};
use lodestone_physics::{Quat, Vec3};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

fn world_with(integrator: ContactIntegrator) -> TestWorld {
    TestWorld {
        integrator,
        ..TestWorld::default()
    }
}

/// Adds cubes of 0.1 kg in random attitudes, in two by two stacks above the origin.
fn add_cubes(world: &mut TestWorld, count: usize) {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for index in 0..count {
        let position = [index % 2, index / 2 % 2, index / 4 + 1].map(|place| 0.09 * place as f64);
        let cube = world.add(cuboid(0.05, 0.05, 0.05), 0.1, position, [0.0; 3]);
        cube.pose.rotation = Quat::new(Vec3::from_fn(|_, _| rng.random_range(-2.0..2.0)));
    }
}

#[test]
fn an_impact_has_the_peak_and_the_rebound_that_the_precise_integrator_finds() {
    for material in [elastic(), metal(), padded()] {
        for speed_m_s in [0.02, 0.3, 3.0] {
            let [precise, fast] =
                [ContactIntegrator::Precise, ContactIntegrator::Fast].map(|integrator| {
                    let mut world = world_with(integrator);
                    world.add_fixed(Shape::Plane);
                    world.add(BALL, 10.0, [0.0, 0.0, 0.0503], [0.0, 0.0, -speed_m_s]);
                    let touch = world.run(material, 0.2);
                    assert_eq!(touch.is_approximate, integrator == ContactIntegrator::Fast);
                    [
                        touch.peak_force_n,
                        world.states[1].velocity_world.z / speed_m_s,
                    ]
                });
            println!(
                "at {speed_m_s} m/s, the peak and the restitution are {fast:.3?} for {precise:.3?}"
            );
            assert_near(fast[0], precise[0], 0.15);
            assert!((fast[1] - precise[1]).abs() < 0.05);
        }
    }
}

#[test]
fn a_block_slides_down_a_steep_slope_and_holds_on_a_gentle_one() {
    for friction_law in [FrictionLaw::Smooth, FrictionLaw::Anchored] {
        for slope_rad in [0.2_f64, 0.5] {
            let mut world = world_with(ContactIntegrator::Fast);
            world.add_fixed(Shape::Plane);
            world.add(cuboid(0.2, 0.2, 0.05), 1.0, [0.0, 0.0, 0.0246], [0.0; 3]);
            world.set_gravity(slope_rad);
            let material = Material {
                friction_law,
                ..padded()
            };
            world.run(material, 0.8);
            let net = (slope_rad.sin() - material.friction * slope_rad.cos()).max(0.0);
            let expected_m_s = net * GRAVITY_M_S2 * 0.8;
            let error_m_s = world.states[1].velocity_world.x - expected_m_s;
            // Smooth friction creeps at up to the slip speed.
            assert!(error_m_s.abs() < material.slip_speed_m_s + 5e-3 * expected_m_s);
        }
    }
}

#[test]
fn cubes_that_collide_in_free_fall_keep_their_momentum_and_gain_no_energy() {
    let mut world = world_with(ContactIntegrator::Fast);
    add_cubes(&mut world, 8);
    for state in &mut world.states {
        state.velocity_world = (Vec3::new(0.04, 0.05, 0.13) - state.position()) * 5.0;
    }
    let before = world.totals();
    let touch = world.run(padded(), 0.5);
    let after = world.totals();
    assert!(touch.peak_force_n > 1.0);
    assert!((after.momentum - before.momentum).norm() < 1e-9);
    assert!((after.angular_momentum - before.angular_momentum).norm() < 1e-5);
    assert!(after.energy_j < before.energy_j);
}

#[test]
fn a_heap_turns_to_it_by_default_and_comes_to_rest_on_the_floor() {
    let mut world = TestWorld::default();
    world.add_fixed(Shape::Plane);
    add_cubes(&mut world, 12);
    world.set_gravity(0.0);
    assert!(world.run(metal(), 1.5).is_approximate);
    let resting = world.run(metal(), 0.16);
    for cube in &world.states[1..] {
        assert!(cube.position().z > 0.0249 && cube.velocity_world.norm() < 1e-3);
    }
    assert!(resting.max_penetration_m < 5e-5);
}

#[test]
fn an_undamped_ball_that_rattles_between_two_walls_keeps_its_speed() {
    let mut world = TestWorld::default();
    for x_m in [-0.5505, 0.5505] {
        world.add(cuboid(1.0, 1.0, 1.0), 0.0, [x_m, 0.0, 0.0], [0.0; 3]);
    }
    world.add(BALL, 1.0, [0.0; 3], [10.0, 0.0, 0.0]);
    let touch = world.run(Material::elastic(1e16, 1.5), 0.016);
    assert!(!touch.is_approximate);
    // The ball may be in a wall at the end, so its energy is read from the last tick's peak.
    let peak_n = world.run(Material::elastic(1e16, 1.5), 0.016).peak_force_n;
    assert_near(peak_n, 1e16 * (125.0 / 1e16_f64).powf(0.6), 0.01);
}
