//! Friction: sliding, creeping and sticking.

use crate::{
    BALL, GRAVITY_M_S2, TestWorld, assert_near, cuboid, elastic, metal, metal_with_friction,
};
use lodestone_physics::contact::{FrictionLaw, Material, Shape};
use lodestone_physics::step::{Axes, LinkLoad};
use lodestone_physics::{LinkId, Vec3, Wrench};

fn anchored(material: Material) -> Material {
    Material {
        friction_law: FrictionLaw::Anchored,
        ..material
    }
}

fn block_on_the_ground(velocity: [f64; 3], slope_rad: f64) -> TestWorld {
    let mut world = TestWorld::default();
    world.add_fixed(Shape::Plane);
    world.add(cuboid(0.2, 0.2, 0.05), 1.0, [0.0, 0.0, 0.025], [0.0; 3]);
    world.set_gravity(0.0);
    world.run(metal(), 0.2);
    world.states[1].velocity_world = velocity.into();
    world.set_gravity(slope_rad);
    world
}

/// Returns a cube between two pads that press on it with 34 N.
fn gripped_cube() -> TestWorld {
    let mut world = TestWorld::default();
    let depth_m = (34.0 / metal().stiffness).powf(1.0 / 2.2);
    world.add(cuboid(0.05, 0.05, 0.05), 0.3375, [0.0; 3], [0.0; 3]);
    for side in [1.0, -1.0] {
        let position = [side * (0.03 - depth_m), 0.0, 0.0];
        world.add(cuboid(0.01, 0.03, 0.03), 0.0, position, [0.0; 3]);
    }
    world.set_gravity(0.0);
    world
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let rough = Material {
        max_damping: 1e4,
        friction: 0.3,
        ..elastic()
    };
    for material in [rough, anchored(rough)] {
        let mut world = TestWorld::default();
        world.add(cuboid(10.0, 1.0, 0.2), 0.0, [0.0, 0.0, -0.1], [0.0; 3]);
        world.add(BALL, 1.0, [0.0, 0.0, 0.05], [1.0, 0.0, 0.0]);
        world.set_gravity(0.0);
        world.run(material, 0.5);
        assert_near(world.states[1].velocity_world.x, 5.0 / 7.0, 1e-3);
    }
}

#[test]
fn a_block_on_a_slope_slides_by_coulombs_law() {
    let mut world = block_on_the_ground([0.0; 3], 0.5);
    world.run(metal_with_friction(0.3), 0.8);
    let acceleration = GRAVITY_M_S2 * (0.5_f64.sin() - 0.3 * 0.5_f64.cos());
    assert_near(world.states[1].velocity_world.x, acceleration * 0.8, 1e-3);
}

#[test]
fn a_block_breaks_away_at_the_static_angle_and_slides_on_above_the_dynamic_one() {
    for material in [metal(), anchored(metal())] {
        let speed = |degrees: f64, start_m_s: f64| {
            let mut world = block_on_the_ground([start_m_s, 0.0, 0.0], 0.0);
            // From rest the ground is tilted gently, or the jolt would free the block.
            let ramp = [0.5, 0.8, 0.9, 0.97, 0.99, 1.0];
            let fractions = if start_m_s == 0.0 { &ramp[..] } else { &[1.0] };
            for fraction in fractions {
                world.set_gravity(fraction * degrees.to_radians());
                world.run(material, 0.05);
            }
            world.run(material, 1.0);
            world.states[1].velocity_world.x
        };
        let held = speed(31.3, 0.0);
        let freed = speed(31.5, 0.0);
        assert!(held < 1e-4 && freed > 0.1, "{held} {freed}");
        assert!(speed(25.1, 0.1) < 0.1 && speed(25.25, 0.1) > 0.1);
    }
}

#[test]
fn a_sliding_block_stops_in_the_same_distance_at_any_heading() {
    for material in [metal(), anchored(metal())] {
        for heading in [0.0_f64, 20.0, 45.0].map(f64::to_radians) {
            let direction = Vec3::new(heading.cos(), heading.sin(), 0.0);
            let mut world = block_on_the_ground(direction.into(), 0.0);
            world.run(material, 0.4);
            let travelled = world.states[1].position().xy();
            println!(
                "it stops in {:.7} m, after {:.0} sub-steps a tick",
                travelled.norm(),
                world.substeps_per_tick
            );
            assert!(
                (travelled - direction.xy() / (2.0 * 0.47 * GRAVITY_M_S2)).norm() < 2e-5,
                "{travelled:?}"
            );
        }
    }
}

#[test]
fn a_gripped_cube_creeps_at_the_closed_forms_rate_and_costs_little() {
    for (slip_speed_m_s, dynamic_speed_m_s) in [(1e-4, 0.01), (0.1, 1.0)] {
        let mut world = gripped_cube();
        let material = Material {
            slip_speed_m_s,
            dynamic_speed_m_s,
            ..metal()
        };
        world.run(material, 0.2);
        world.run(material, 0.3);
        assert_near(
            -world.states[0].velocity_world.z,
            5.324e-2 * slip_speed_m_s,
            1e-3,
        );
        assert!(world.substeps_per_tick < 2.0, "{}", world.substeps_per_tick);
    }
}

#[test]
fn an_anchored_cube_sinks_by_its_springs_stretch_and_then_stays() {
    let mut world = gripped_cube();
    let material = Material {
        stick_stiffness_n_m: 5e5,
        ..anchored(metal())
    };
    world.run(material, 0.5);
    let sunk_m = -world.states[0].position().z;
    world.run(material, 60.0);
    println!(
        "it sinks {sunk_m:e} m, and then moves {:e} m",
        world.states[0].position().z + sunk_m
    );
    assert_near(sunk_m, 3.31e-6, 1e-3);
    assert!((world.states[0].position().z + sunk_m).abs() < 1e-9 && world.substeps_per_tick < 1.1);
}

#[test]
fn an_anchored_block_holds_a_torque_up_to_what_even_pressure_can() {
    // The mean distance of a square's area from its centre is 0.3826 of its side.
    let limit_n_m = 0.61 * GRAVITY_M_S2 * 0.2 * 0.3826;
    let spin_rate = |fraction: f64| {
        let mut world = block_on_the_ground([0.0; 3], 0.0);
        let wrench = Wrench {
            force: Vec3::zeros(),
            torque: Vec3::z() * fraction * limit_n_m,
        };
        world.loads[1]
            .held
            .push(LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World));
        world.run(anchored(metal()), 0.5);
        world.states[1].angular_velocity_world.z
    };
    let held = spin_rate(0.8);
    let freed = spin_rate(1.05);
    assert!(held.abs() < 1e-9 && freed > 1.0, "{held} {freed}");
}
