//! Sliding, creeping and sticking.

use crate::{BALL, GRAVITY_M_S2, Rig, assert_near, cuboid, elastic, metal};
use lodestone_physics::contact::{FrictionLaw, Material, Shape};
use lodestone_physics::step::{Axes, LinkLoad};
use lodestone_physics::{LinkId, Vec3, Wrench};

fn anchored(material: Material) -> Material {
    Material {
        friction_law: FrictionLaw::Anchored,
        ..material
    }
}

fn block_on_the_ground(velocity: [f64; 3], slope_rad: f64) -> Rig {
    let mut rig = Rig::default();
    rig.add(Shape::Plane, 0.0, [0.0; 3], [0.0; 3]);
    rig.add(cuboid(0.2, 0.2, 0.05), 1.0, [0.0, 0.0, 0.025], [0.0; 3]);
    rig.weigh(0.0);
    rig.run(metal(), 0.2);
    rig.states[1].velocity_world = velocity.into();
    rig.weigh(slope_rad);
    rig
}

/// Between two pads that press on it with 34 N.
fn gripped_cube() -> Rig {
    let (mut rig, depth_m) = (Rig::default(), (34.0 / metal().stiffness).powf(1.0 / 2.2));
    rig.add(cuboid(0.05, 0.05, 0.05), 0.3375, [0.0; 3], [0.0; 3]);
    for side in [1.0, -1.0] {
        rig.add(
            cuboid(0.01, 0.03, 0.03),
            0.0,
            [side * (0.03 - depth_m), 0.0, 0.0],
            [0.0; 3],
        );
    }
    rig.weigh(0.0);
    rig
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let rough = Material {
        max_damping: 1e4,
        friction: 0.3,
        ..elastic()
    };
    for material in [rough, anchored(rough)] {
        let mut rig = Rig::default();
        rig.add(cuboid(10.0, 1.0, 0.2), 0.0, [0.0, 0.0, -0.1], [0.0; 3]);
        rig.add(BALL, 1.0, [0.0, 0.0, 0.05], [1.0, 0.0, 0.0]);
        rig.weigh(0.0);
        rig.run(material, 0.5);
        assert_near(rig.states[1].velocity_world.x, 5.0 / 7.0, 1e-3);
    }
}

#[test]
fn a_block_on_a_slope_slides_by_coulombs_law() {
    let mut rig = block_on_the_ground([0.0; 3], 0.5);
    rig.run(
        Material {
            friction: 0.3,
            dynamic_friction: None,
            ..metal()
        },
        0.8,
    );
    assert_near(
        rig.states[1].velocity_world.x,
        GRAVITY_M_S2 * (0.5_f64.sin() - 0.3 * 0.5_f64.cos()) * 0.8,
        1e-3,
    );
}

#[test]
fn a_block_breaks_away_at_the_static_angle_and_slides_on_above_the_dynamic_one() {
    for material in [metal(), anchored(metal())] {
        let speed = |degrees: f64, start_m_s: f64| {
            let mut rig = block_on_the_ground([start_m_s, 0.0, 0.0], 0.0);
            // From rest the ground is tilted gently, or the jolt would free the block.
            for share in [0.5, 0.8, 0.9, 0.97, 0.99, 1.0]
                .into_iter()
                .filter(|share| start_m_s == 0.0 || *share == 1.0)
            {
                rig.weigh(share * degrees.to_radians());
                rig.run(material, 0.05);
            }
            rig.run(material, 1.0);
            rig.states[1].velocity_world.x
        };
        assert!(
            speed(31.3, 0.0) < 1e-4 && speed(31.5, 0.0) > 0.1,
            "{} {}",
            speed(31.3, 0.0),
            speed(31.5, 0.0)
        );
        assert!(speed(25.1, 0.1) < 0.1 && speed(25.25, 0.1) > 0.1);
    }
}

#[test]
fn a_sliding_block_stops_in_the_same_distance_at_any_heading() {
    for material in [metal(), anchored(metal())] {
        for heading in [0.0_f64, 20.0, 45.0].map(f64::to_radians) {
            let way = Vec3::new(heading.cos(), heading.sin(), 0.0);
            let mut rig = block_on_the_ground(way.into(), 0.0);
            rig.run(material, 0.4);
            let gone = rig.states[1].position().xy();
            println!(
                "it stops in {:.7} m, after {:.0} sub-steps a tick",
                gone.norm(),
                rig.substeps
            );
            assert!(
                (gone - way.xy() / (2.0 * 0.47 * GRAVITY_M_S2)).norm() < 2e-5,
                "{gone:?}"
            );
        }
    }
}

#[test]
fn a_gripped_cube_creeps_at_the_closed_forms_rate_and_costs_little() {
    for (slip_speed_m_s, dynamic_speed_m_s) in [(1e-4, 0.01), (0.1, 1.0)] {
        let (mut rig, material) = (
            gripped_cube(),
            Material {
                slip_speed_m_s,
                dynamic_speed_m_s,
                ..metal()
            },
        );
        rig.run(material, 0.2);
        rig.run(material, 0.3);
        assert_near(
            -rig.states[0].velocity_world.z,
            5.324e-2 * slip_speed_m_s,
            1e-3,
        );
        assert!(rig.substeps < 2.0, "{}", rig.substeps);
    }
}

#[test]
fn an_anchored_cube_sinks_by_its_springs_stretch_and_then_stays() {
    let (mut rig, material) = (
        gripped_cube(),
        Material {
            stick_stiffness_n_m: 5e5,
            ..anchored(metal())
        },
    );
    rig.run(material, 0.5);
    let sunk_m = -rig.states[0].position().z;
    rig.run(material, 60.0);
    println!(
        "it sinks {sunk_m:e} m, and then moves {:e} m",
        rig.states[0].position().z + sunk_m
    );
    assert_near(sunk_m, 3.31e-6, 1e-3);
    assert!((rig.states[0].position().z + sunk_m).abs() < 1e-9 && rig.substeps < 1.1);
}

#[test]
fn an_anchored_block_holds_a_torque_up_to_what_its_corners_can() {
    let limit_n_m = 0.61 * GRAVITY_M_S2 * 0.1 * 2.0_f64.sqrt();
    let turn = |share: f64| {
        let mut rig = block_on_the_ground([0.0; 3], 0.0);
        let wrench = Wrench {
            force: Vec3::zeros(),
            torque: Vec3::z() * share * limit_n_m,
        };
        rig.loads[1]
            .on_links
            .push(LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World));
        rig.run(anchored(metal()), 0.5);
        rig.states[1].angular_velocity_world.z
    };
    assert!(
        turn(0.8).abs() < 1e-9 && turn(1.05) > 1.0,
        "{} {}",
        turn(0.8),
        turn(1.05)
    );
}
