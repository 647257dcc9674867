//! Friction acts over the whole patch, so spinning bodies stop in the textbook times.

use crate::geometry::*;
use crate::{BALL, GRAVITY_M_S2, RING, TICK_S, TestWorld, assert_near, elastic};
use lodestone_physics::contact::{Collider, FrictionLaw, Material, Shape};
use lodestone_physics::{Pose, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

const FRICTION: f64 = 0.3;

fn rough() -> Material {
    Material {
        max_damping: 1e4,
        friction: FRICTION,
        ..elastic()
    }
}

/// Returns a world in which 1 kg, whose lowest point is at its origin, has come to rest on a floor.
fn at_rest(floor: Collider, shapes: Vec<Collider>) -> TestWorld {
    let mut world = TestWorld::default();
    world.add_compound(vec![floor], 0.0, [0.0; 3], [0.0; 3]);
    world.add_compound(shapes, 1.0, [0.0; 3], [0.0; 3]);
    world.set_gravity(0.0);
    world.run(rough(), 0.1);
    world
}

/// Returns the torque of friction on a spinning body, over the friction force that it could give.
fn friction_lever_m(mut world: TestWorld, material: Material) -> f64 {
    world.states[1].angular_velocity_world = Vec3::z() * 20.0;
    let inertia = world.mechanisms[1].root().mass.inertia_kg_m2.m33;
    world.run(material, 3.0 * TICK_S);
    let slowing = (20.0 - world.states[1].angular_velocity_world.z) / (3.0 * TICK_S);
    inertia * slowing / (FRICTION * GRAVITY_M_S2)
}

#[test]
fn a_spinning_body_meets_the_torque_of_even_pressure() {
    let square_m = 0.2 * (SQRT_2 + (1.0 + SQRT_2).ln()) / 6.0;
    let washer = revolved(&[[0.06, 0.0], [0.1, 0.0], [0.1, 0.02], [0.06, 0.02]], 64);
    let washer_m = 2.0 / 3.0 * (0.1_f64.powi(3) - 0.06_f64.powi(3)) / (0.01 - 0.0036);
    let lying =
        |shape, z_m| Collider::new(shape, Pose::new(Vec3::z() * z_m, Vec3::y() * FRAC_PI_2));
    let cases = [
        (
            vec![at(cylinder(0.1, 0.02), [0.0, 0.0, 0.01])],
            2.0 / 3.0 * 0.1,
        ),
        (vec![at(cuboid(0.2, 0.2, 0.02), [0.0, 0.0, 0.01])], square_m),
        (
            [-0.05, 0.05]
                .map(|x| at(cuboid(0.1, 0.2, 0.02), [x, 0.0, 0.01]))
                .into(),
            square_m,
        ),
        (
            vec![mesh(&moved(
                subdivided(brick(0.2, 0.2, 0.02), 2),
                [0.0, 0.0, 0.01],
            ))],
            square_m,
        ),
        (vec![mesh(&washer)], washer_m),
        (vec![lying(RING, 0.025)], 0.35),
    ];
    let slab = mesh(&moved(
        subdivided(brick(2.0, 2.0, 0.1), 2),
        [0.1, 0.0, -0.05],
    ));
    let anchored = Material {
        friction_law: FrictionLaw::Anchored,
        ..rough()
    };
    for floor in [
        at(Shape::Plane, [0.0; 3]),
        at(cuboid(2.0, 2.0, 0.1), [0.0, 0.0, -0.05]),
        slab,
    ] {
        for (index, (shapes, lever_m)) in cases.iter().enumerate() {
            for material in [rough(), anchored] {
                println!("case {index} on {:?}", floor.shape);
                let world = at_rest(floor.clone(), shapes.clone());
                assert_near(friction_lever_m(world, material), *lever_m, 0.01);
            }
        }
    }
}

#[test]
fn a_spinning_ball_meets_the_torque_of_hertzs_circle() {
    let world = at_rest(at(Shape::Plane, [0.0; 3]), vec![at(BALL, [0.0, 0.0, 0.05])]);
    let sag_m = (GRAVITY_M_S2 / 1e8).powf(2.0 / 3.0);
    let lever_m = 3.0 * PI / 16.0 * (0.05 * sag_m).sqrt();
    assert_near(friction_lever_m(world, rough()), lever_m, 1e-3);
}

/// Returns the speed and the spin of a disc of radius 0.1 m after `duration_s`, by summing Coulomb
/// friction over a fine grid under even pressure.
fn disc_under_even_pressure(mut speed_m_s: f64, mut rate_rad_s: f64, duration_s: f64) -> [f64; 2] {
    let grid =
        (0..3600).map(|cell| [cell % 60, cell / 60].map(|step| (f64::from(step) - 29.5) / 300.0));
    let cells = Vec::from_iter(grid.filter(|[x, y]| x.hypot(*y) < 0.1));
    let step_s = duration_s / 400.0;
    for _ in 0..400 {
        let mut force = 0.0;
        let mut torque = 0.0;
        for [x, y] in &cells {
            let slip = Vec3::new(speed_m_s - rate_rad_s * y, rate_rad_s * x, 0.0).normalize();
            force += slip.x;
            torque += x * slip.y - y * slip.x;
        }
        let per_cell = FRICTION * GRAVITY_M_S2 * step_s / cells.len() as f64;
        speed_m_s -= force * per_cell;
        rate_rad_s -= torque * per_cell / 0.005;
    }
    [speed_m_s, rate_rad_s]
}

#[test]
fn a_disc_that_slides_and_spins_at_once_slows_as_under_even_pressure() {
    for (speed_m_s, rate_rad_s) in [(2.0, 5.0), (1.0, 10.0), (0.6, 16.0)] {
        let disc = vec![at(cylinder(0.1, 0.001), [0.0, 0.0, 0.0005])];
        let mut world = at_rest(at(Shape::Plane, [0.0; 3]), disc);
        world.states[1].velocity_world = Vec3::x() * speed_m_s;
        world.states[1].angular_velocity_world = Vec3::z() * rate_rad_s;
        world.run(rough(), 15.0 * TICK_S);
        let [speed, rate] = disc_under_even_pressure(speed_m_s, rate_rad_s, 15.0 * TICK_S);
        let state = &world.states[1];
        assert_near(speed_m_s - state.velocity_world.x, speed_m_s - speed, 0.05);
        assert_near(
            rate_rad_s - state.angular_velocity_world.z,
            rate_rad_s - rate,
            0.05,
        );
    }
}
