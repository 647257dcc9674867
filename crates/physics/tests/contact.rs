//! Contact against reference tables, closed forms and conservation laws.

use lodestone_physics::contact::{Collider, ContactLaw, Manifold, Material, Shape};
use lodestone_physics::multibody::Frame;
use lodestone_physics::step::{Axes, ContactReport, LinkLoad, Loads, StepError, Stepper, Touch};
use lodestone_physics::{BodyState, LinkId, LinkState, Mechanism, Pose, Quat, Vec3, Wrench};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::HashMap;

const TICK_S: f64 = 0.016;
const ELASTIC: Material = Material {
    stiffness: 1e8,
    exponent: 1.5,
    max_damping: 0.0,
    damping_depth_m: 1e-4,
    friction: 0.0,
    slip_speed_m_s: 1e-4,
};
const BALL: Shape = Shape::Sphere { radius_m: 0.05 };
const RING: Shape = Shape::Ring { radius_m: 0.35, tube_radius_m: 0.025 };

fn cuboid(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box { half_m: Vec3::new(x, y, z) / 2.0 }
}

#[derive(Default)]
struct Rig {
    mechanisms: Vec<Mechanism>,
    states: Vec<BodyState>,
    loads: Vec<Loads>,
}

impl Rig {
    /// A mass of zero makes a fixed body.
    fn add(&mut self, shape: Shape, mass_kg: f64, position: [f64; 3], velocity: [f64; 3]) -> &mut BodyState {
        let collider = Collider { shape, link_from_shape: Pose::identity() };
        self.mechanisms.push(Mechanism::rigid(shape.solid(mass_kg), vec![collider], mass_kg == 0.0));
        self.loads.push(Loads::default());
        self.states.push(BodyState { pose: position.into(), velocity_world: velocity.into(), ..Default::default() });
        self.states.last_mut().unwrap()
    }

    fn try_run(&mut self, material: Material, duration_s: f64) -> Result<Touch, StepError> {
        let law = ContactLaw { surfaces: vec![Some(material); self.states.len()], max_substeps: 100_000 };
        let (mut stepper, mut report) = (Stepper::default(), ContactReport::default());
        let mut total = Touch::between([0, 1]);
        for _ in 0..(duration_s / TICK_S).ceil() as u32 {
            stepper.step(&self.mechanisms, &self.loads, &law, TICK_S, &mut self.states, &mut report)?;
            report.touches.iter().for_each(|touch| total.extend(touch));
        }
        Ok(total)
    }

    fn run(&mut self, material: Material, duration_s: f64) -> Touch {
        self.try_run(material, duration_s).unwrap()
    }

    /// Energy, momentum, and angular momentum about the origin.
    fn totals(&self) -> (f64, Vec3, Vec3) {
        let mut totals = (0.0, Vec3::zeros(), Vec3::zeros());
        for (mechanism, state) in self.mechanisms.iter().zip(&self.states) {
            let mass = mechanism.root().mass;
            let (momentum, spin) = (state.velocity_world * mass.mass_kg, mass.inertia_kg_m2 * state.body_rate());
            totals.0 += 0.5 * (momentum.dot(&state.velocity_world) + spin.dot(&state.body_rate()));
            totals.1 += momentum;
            totals.2 += state.position().cross(&momentum) + state.pose.rotation * spin;
        }
        totals
    }
}

#[track_caller]
fn assert_near(value: f64, expected: f64, relative: f64) {
    assert!((value - expected).abs() <= relative * expected.abs(), "{value} is not within {relative} of {expected}");
}

#[test]
fn every_reference_impact_is_met_wherever_in_the_tick_it_starts() {
    let mut table = csv::Reader::from_reader(include_str!("../../../tests/reference/impact.csv").as_bytes());
    for row in table.deserialize::<HashMap<String, f64>>().map(Result::unwrap) {
        let material = Material {
            stiffness: row["stiffness"],
            exponent: row["exponent"],
            max_damping: row["max_damping"],
            damping_depth_m: row["damping_depth"],
            ..ELASTIC
        };
        for start_ticks in [0.0, 0.37, 1.99] {
            let mut rig = Rig::default();
            rig.add(cuboid(0.2, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
            let start_x = 0.15 + start_ticks * TICK_S * row["speed"];
            rig.add(BALL, row["mass"], [start_x, 0.0, 0.0], [-row["speed"], 0.0, 0.0]);
            let touch = rig.run(material, row["duration"] + 0.1);
            assert_near(rig.states[1].velocity_world.x / row["speed"], row["restitution"], 1e-3);
            assert_near(touch.peak_force_n, row["peak_force"], 1e-3);
            assert_near(touch.max_penetration_m, row["max_penetration"], 1e-3);
            assert_near(touch.time_in_contact_s, row["duration"], 1e-3);
        }
    }
}

#[test]
fn a_face_a_corner_and_a_flat_ring_all_touch_with_the_materials_figures() {
    let corner_first = Quat::rotation_between(&Vec3::repeat(1.0), &-Vec3::x()).unwrap();
    let cases =
        [(cuboid(0.2, 0.2, 0.2), Quat::identity()), (cuboid(0.2, 0.2, 0.2), corner_first), (RING, Quat::identity())];
    for (shape, rotation) in cases {
        let mut rig = Rig::default();
        rig.add(cuboid(0.2, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
        rig.add(shape, 3.0, [0.3, 0.0, 0.0], [-0.2, 0.0, 0.0]).pose.rotation = rotation;
        let touch = rig.run(ELASTIC, 1.5);
        let depth = (2.5 * 3.0 * 0.2_f64.powi(2) / (2.0 * ELASTIC.stiffness)).powf(0.4);
        assert_near(touch.max_penetration_m, depth, 1e-4);
        assert_near(rig.states[1].velocity_world.x, 0.2, 1e-4);
        assert!(rig.states[1].angular_velocity_world.norm() < 1e-6);
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_thin_wall() {
    let mut rig = Rig::default();
    rig.add(cuboid(0.002, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
    rig.add(Shape::Sphere { radius_m: 0.01 }, 0.01, [1.0, 0.0, 0.0], [-100.0, 0.0, 0.0]);
    rig.run(Material { stiffness: 1e10, ..ELASTIC }, 0.05);
    assert_near(rig.states[1].velocity_world.x, 100.0, 1e-4);
}

#[test]
fn a_knock_passes_down_a_row_within_one_tick() {
    let mut rig = Rig::default();
    rig.add(BALL, 1.0, [-0.101, 0.0, 0.0], [2.0, 0.0, 0.0]);
    for index in 0..4 {
        rig.add(BALL, 1.0, [0.102 * f64::from(index), 0.0, 0.0], [0.0; 3]);
    }
    rig.run(Material { stiffness: 1e10, ..ELASTIC }, TICK_S);
    assert_near(rig.states[4].velocity_world.x, 2.0, 1e-4);
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed() {
    let mut rig = Rig::default();
    rig.add(cuboid(10.0, 1.0, 0.2), 0.0, [0.0, 0.0, -0.1], [0.0; 3]);
    rig.add(BALL, 1.0, [0.0, 0.0, 0.05], [1.0, 0.0, 0.0]);
    rig.loads[1].gravity_m_s2 = Vec3::new(0.0, 0.0, -9.81);
    rig.run(Material { max_damping: 1e4, friction: 0.3, ..ELASTIC }, 0.5);
    assert_near(rig.states[1].velocity_world.x, 5.0 / 7.0, 1e-3);
}

#[test]
fn a_block_on_a_slope_slides_by_coulombs_law() {
    let mut rig = Rig::default();
    rig.add(cuboid(10.0, 1.0, 0.2), 0.0, [0.0, 0.0, -0.1], [0.0; 3]);
    rig.add(cuboid(0.2, 0.2, 0.05), 1.0, [0.0, 0.0, 0.025], [0.0; 3]);
    let (sine, cosine) = 0.5_f64.sin_cos();
    rig.loads[1].gravity_m_s2 = Vec3::new(sine, 0.0, -cosine) * 9.81;
    rig.run(Material { max_damping: 1e4, friction: 0.3, ..ELASTIC }, 0.8);
    assert_near(rig.states[1].velocity_world.x, 9.81 * (sine - 0.3 * cosine) * 0.8, 1e-3);
}

#[test]
fn rings_pressed_together_askew_settle_flat() {
    let mut rig = Rig::default();
    rig.add(RING, 0.0, [0.0; 3], [0.0; 3]);
    rig.add(RING, 5.0, [0.08, 0.0, 0.0], [0.0; 3]).pose.rotation = Quat::new(Vec3::new(0.0, 0.03, 0.04));
    let wrench = Wrench { force: Vec3::new(-5.0, 0.0, 0.0), torque: Vec3::zeros() };
    rig.loads[1].on_links.push(LinkLoad::about_com(LinkId::ROOT, wrench, Axes::World));
    let damped = Material { stiffness: 1e6, max_damping: 1e3, friction: 0.3, slip_speed_m_s: 1e-3, ..ELASTIC };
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
    assert_eq!(rig.run(ELASTIC, 0.5).time_in_contact_s, 0.0);
    assert!(rig.states[1].position().x < -0.2);
}

#[test]
fn contact_too_stiff_to_follow_is_reported() {
    let mut rig = Rig::default();
    rig.add(cuboid(0.2, 2.0, 2.0), 0.0, [0.0; 3], [0.0; 3]);
    rig.add(BALL, 1e-3, [0.1495, 0.0, 0.0], [-0.1, 0.0, 0.0]);
    rig.loads[1].gravity_m_s2 = Vec3::new(-9.81, 0.0, 0.0);
    let result = rig.try_run(Material { max_damping: 1e9, ..ELASTIC }, 0.1);
    assert_eq!(result, Err(StepError::TooStiff { bodies: [0, 1] }));
}

fn any_shape() -> impl Strategy<Value = Shape> {
    prop_oneof![Just(Shape::Sphere { radius_m: 0.33 }), Just(cuboid(0.5, 0.4, 0.3)), Just(RING)]
}

fn any_vector(size: f64) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-size..size).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn elastic_collisions_keep_energy_and_momentum(
        shapes in [any_shape(), any_shape()],
        turns in [any_vector(2.0), any_vector(2.0)],
        spin in any_vector(0.5),
    ) {
        let mut rig = Rig::default();
        rig.add(shapes[0], 4.0, [0.0; 3], [0.0; 3]).pose.rotation = Quat::new(turns[0]);
        let second = rig.add(shapes[1], 7.0, [0.8, 0.1, 0.05], [-0.3, 0.0, 0.0]);
        (second.pose.rotation, second.angular_velocity_world) = (Quat::new(turns[1]), spin);
        let before = rig.totals();
        let touch = rig.run(ELASTIC, 3.0);
        let after = rig.totals();
        prop_assume!(touch.time_in_contact_s > 0.0);
        prop_assert!((after.0 / before.0 - 1.0).abs() < 2e-3, "energy {} to {}", before.0, after.0);
        prop_assert!((after.1 - before.1).norm() < 1e-12);
        prop_assert!((after.2 - before.2).norm() < 1e-9);
    }

    #[test]
    fn swapping_two_shapes_keeps_their_depth(
        shapes in [any_shape(), any_shape()],
        turns in [any_vector(2.0), any_vector(2.0)],
        offset in any_vector(0.5),
    ) {
        let place = |index: usize, position| {
            Collider { shape: shapes[index], link_from_shape: Pose::new(position, turns[index]) }.placed(&Frame::from(&LinkState::default()))
        };
        let (a, b) = (place(0, Vec3::zeros()), place(1, offset));
        let (forward, backward) = (Manifold::default().find(&a, &b), Manifold::default().find(&b, &a));
        prop_assert!((forward.max(0.0) - backward.max(0.0)).abs() < 1e-9, "{forward} and {backward}");
    }
}
