//! The laws along the normal, and blows that are over within a tick.

use crate::{BALL, GRAVITY_M_S2, RING, Rig, TICK_S, assert_near, cuboid, elastic, metal};
use lodestone_physics::contact::{Material, NormalLaw, Shape, StiffnessUnit};
use lodestone_physics::step::StepError;
use lodestone_physics::{BodyId, Quat, Vec3};
use std::collections::HashMap;

#[test]
fn every_reference_impact_is_met_wherever_in_the_tick_it_starts() {
    let mut table =
        csv::Reader::from_reader(include_str!("../../../../tests/reference/impact.csv").as_bytes());
    for row in table
        .deserialize::<HashMap<String, f64>>()
        .map(Result::unwrap)
    {
        let material = Material {
            stiffness: row["stiffness"],
            exponent: row["exponent"],
            max_damping: row["max_damping"],
            damping_depth_m: row["damping_depth"],
            ..elastic()
        };
        for start_ticks in [0.0, 0.37, 1.99] {
            let mut rig = Rig::default();
            rig.add(cuboid(0.2, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
            let start_x = 0.15 + start_ticks * TICK_S * row["speed"];
            rig.add(
                BALL,
                row["mass"],
                [start_x, 0.0, 0.0],
                [-row["speed"], 0.0, 0.0],
            );
            let touch = rig.run(material, row["duration"] + 0.1);
            assert_near(
                rig.states[1].velocity_world.x / row["speed"],
                row["restitution"],
                1e-3,
            );
            assert_near(touch.peak_force_n, row["peak_force"], 1e-3);
            assert_near(touch.max_penetration_m, row["max_penetration"], 1e-3);
            assert_near(touch.time_in_contact_s, row["duration"], 1e-3);
            assert_near(
                touch.impulse_n_s.x,
                row["mass"] * (rig.states[1].velocity_world.x + row["speed"]),
                1e-6,
            );
        }
    }
}

#[test]
fn a_face_a_corner_a_side_and_a_flat_ring_all_touch_with_the_materials_figures() {
    let corner_first = Quat::rotation_between(&Vec3::repeat(1.0), &-Vec3::x()).unwrap();
    let (end_first, rod) = (
        Quat::new(Vec3::y() * std::f64::consts::FRAC_PI_2),
        (0.1, 0.15),
    );
    let cases = [
        (cuboid(0.2, 0.2, 0.2), Quat::identity()),
        (cuboid(0.2, 0.2, 0.2), corner_first),
        (RING, Quat::identity()),
        (
            Shape::Cylinder {
                radius_m: rod.0,
                half_length_m: rod.1,
            },
            Quat::identity(),
        ),
        (
            Shape::Cylinder {
                radius_m: rod.0,
                half_length_m: rod.1,
            },
            end_first,
        ),
        (
            Shape::Capsule {
                radius_m: rod.0,
                half_length_m: rod.1,
            },
            Quat::identity(),
        ),
    ];
    for (shape, rotation) in cases {
        let mut rig = Rig::default();
        rig.add(cuboid(0.2, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
        rig.add(shape, 3.0, [0.3, 0.0, 0.0], [-0.2, 0.0, 0.0])
            .pose
            .rotation = rotation;
        let touch = rig.run(elastic(), 1.5);
        let depth = (2.5 * 3.0 * 0.2_f64.powi(2) / (2.0 * elastic().stiffness)).powf(0.4);
        assert_near(touch.max_penetration_m, depth, 1e-4);
        assert_near(rig.states[1].velocity_world.x, 0.2, 1e-4);
        assert!(rig.states[1].angular_velocity_world.norm() < 1e-6);
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let mut rig = Rig::default();
    rig.add(cuboid(0.002, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
    rig.add(
        Shape::Sphere { radius_m: 0.01 },
        0.01,
        [1.0, 0.0, 0.0],
        [-100.0, 0.0, 0.0],
    );
    rig.run(
        Material {
            stiffness: 1e10,
            ..elastic()
        },
        0.05,
    );
    assert_near(rig.states[1].velocity_world.x, 100.0, 1e-4);
}

#[test]
fn a_knock_passes_down_a_row_within_one_tick() {
    let mut rig = Rig::default();
    rig.add(BALL, 1.0, [-0.101, 0.0, 0.0], [2.0, 0.0, 0.0]);
    for index in 0..4 {
        rig.add(BALL, 1.0, [0.102 * f64::from(index), 0.0, 0.0], [0.0; 3]);
    }
    rig.run(
        Material {
            stiffness: 1e10,
            ..elastic()
        },
        TICK_S,
    );
    assert_near(rig.states[4].velocity_world.x, 2.0, 1e-4);
}

fn rebound(material: Material, speed_m_s: f64) -> f64 {
    let mut rig = Rig::default();
    rig.add(Shape::Plane, 0.0, [0.0; 3], [0.0; 3]);
    rig.add(BALL, 2.0, [0.0, 0.0, 0.051], [0.0, 0.0, -speed_m_s]);
    rig.run(material, 0.2);
    rig.states[1].velocity_world.z / speed_m_s
}

#[test]
fn the_restitution_and_hunt_crossley_laws_give_their_closed_forms() {
    for (restitution, expected) in [(0.2, 0.2008), (0.5, 0.5001), (0.9, 0.9)] {
        let material = Material {
            law: NormalLaw::Restitution,
            restitution,
            restitution_speed_m_s: 0.005,
            ..elastic()
        };
        assert!(
            (rebound(material, 0.5) - expected).abs() < 1e-4,
            "{}",
            rebound(material, 0.5)
        );
        assert_near(
            rebound(
                Material {
                    restitution_speed_m_s: 1e-4,
                    ..material
                },
                0.5,
            ),
            restitution,
            1e-4,
        );
    }
    for (z, expected) in [(0.1, 0.93748), (0.5, 0.74843), (1.0, 0.59362)] {
        assert_near(
            rebound(
                Material {
                    law: NormalLaw::HuntCrossley,
                    dissipation_s_m: z / 0.5,
                    ..elastic()
                },
                0.5,
            ),
            expected,
            2e-5,
        );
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
        let mut rig = Rig::default();
        rig.add(Shape::Plane, 0.0, [0.0; 3], [0.0; 3]);
        rig.add(BALL, 1.0, [0.0, 0.0, 0.25], [0.0; 3]);
        rig.weigh(0.0);
        rig.run(material, 100.0 * 2.0 * (0.4 / GRAVITY_M_S2).sqrt() + 0.4);
        while rig.states[1].position().z < 0.06 {
            rig.run(material, TICK_S);
        }
        let height_m = rig.states[1].position().z - 0.05 + rig.totals().0 / GRAVITY_M_S2;
        println!("the height changes by {:e}", height_m / 0.2 - 1.0);
        assert_near(height_m, 0.2, 1e-3);
    }
}

#[test]
fn a_rough_collision_of_spinning_bodies_keeps_momentum_and_gains_no_energy() {
    let mut rig = Rig::default();
    rig.add(cuboid(0.3, 0.2, 0.1), 4.0, [0.0; 3], [0.1, 0.0, 0.02])
        .angular_velocity_world = Vec3::new(1.0, -2.0, 0.5);
    let rod = Shape::Cylinder {
        radius_m: 0.08,
        half_length_m: 0.15,
    };
    rig.add(rod, 7.0, [0.5, 0.09, 0.05], [-0.4, 0.0, 0.0])
        .angular_velocity_world = Vec3::new(-0.7, 0.3, 3.0);
    let (before, touch) = (rig.totals(), rig.run(metal(), 3.0));
    let after = rig.totals();
    println!(
        "momentum {:e}, angular momentum {:e}",
        (after.1 - before.1).norm(),
        (after.2 - before.2).norm()
    );
    assert!(touch.peak_force_n > 10.0 && after.0 < before.0);
    assert!((after.1 - before.1).norm() < 1e-9 && (after.2 - before.2).norm() < 1e-6);
}

#[test]
fn a_ten_millimetre_ball_at_ten_metres_a_second_does_not_pass_a_one_millimetre_plate() {
    for start_m in [0.02, 0.1, 0.163, 0.31] {
        let mut rig = Rig::default();
        rig.add(cuboid(0.001, 1.0, 1.0), 0.0, [0.0; 3], [0.0; 3]);
        rig.add(
            Shape::Sphere { radius_m: 0.005 },
            0.004,
            [start_m, 0.0, 0.0],
            [-10.0, 0.3, 0.0],
        );
        rig.run(elastic(), 0.05);
        assert_near(rig.states[1].velocity_world.x, 10.0, 1e-4);
    }
}

#[test]
fn contact_that_needs_too_many_substeps_is_reported() {
    let mut rig = Rig::default();
    rig.add(cuboid(0.2, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
    rig.add(BALL, 1e-3, [0.1505, 0.0, 0.0], [-0.1, 0.0, 0.0]);
    assert_eq!(
        rig.try_run(elastic(), 0.1, 10),
        Err(StepError::TooStiff {
            bodies: [BodyId(0), BodyId(1)]
        })
    );
}
