//! The shipped Astrobee's fans and allocator, against figures derived apart from this code.

#[allow(dead_code)]
mod common;

use common::greatest;
use lodestone_flight::{Allocator, PropulsionStatus, Vehicle};
use lodestone_model::Body;
use lodestone_physics::fans::FanState;
use lodestone_physics::{Vec3, Wrench};
use lodestone_scenario::{ScenarioSource, spawn_body_from_model};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

static ASTROBEE: LazyLock<Body> = LazyLock::new(|| robot("astrobee"));
static SPHERES: LazyLock<Body> = LazyLock::new(|| robot("spheres_rings"));

/// The greatest positive and negative load, for each force and then each torque about the origin,
/// in gears 1 to 3.
const MAX_LOADS: [[[f64; 2]; 6]; 3] = [
    [
        [0.221, 0.228],
        [0.154, 0.127],
        [0.195, 0.198],
        [0.0259, 0.0236],
        [0.0158, 0.0161],
        [0.0286, 0.0253],
    ],
    [
        [0.345, 0.357],
        [0.241, 0.198],
        [0.304, 0.309],
        [0.0404, 0.0368],
        [0.0247, 0.0252],
        [0.0448, 0.0395],
    ],
    [
        [0.433, 0.448],
        [0.303, 0.248],
        [0.382, 0.388],
        [0.0507, 0.0462],
        [0.0310, 0.0316],
        [0.0562, 0.0495],
    ],
];

fn robot(model: &str) -> Body {
    let world = ScenarioSource::default().load().unwrap().world;
    let (body, _) = spawn_body_from_model(&world, "honey", model, "0 0 0").unwrap();
    body
}

fn astrobee() -> Vehicle<'static> {
    ASTROBEE.vehicle().unwrap()
}

fn spheres() -> Vehicle<'static> {
    SPHERES.vehicle().unwrap()
}

/// Returns the wrench about `point` that the plant gives for the bytes that the allocator chooses.
fn delivered(
    vehicle: Vehicle,
    point: Vec3,
    gear: u8,
    stuck: &[Option<f64>],
    wanted: &Wrench,
) -> Wrench {
    let propulsion = vehicle.propulsion();
    let state = vehicle.propulsion().steady(gear);
    let allocator = Allocator::new(propulsion, point, None).unwrap();
    let openings = allocator
        .openings(
            PropulsionStatus {
                propulsion,
                state: &state,
                stuck,
            },
            wanted,
        )
        .into_iter()
        .enumerate();
    let real = |(index, opening): (usize, f64)| {
        stuck
            .get(index)
            .copied()
            .flatten()
            .unwrap_or((255.0 * opening).round() / 255.0)
    };
    propulsion.wrench(
        &FanState {
            openings: openings.map(real).collect(),
            ..state
        },
        point,
    )
}

/// Returns a wrench's six parts, with torques over a lever of 0.1 m so that all are about as large.
fn parts(wrench: &Wrench) -> [f64; 6] {
    std::array::from_fn(|axis| {
        if axis < 3 {
            wrench.force[axis]
        } else {
            10.0 * wrench.torque[axis - 3]
        }
    })
}

/// Returns `actual` as a multiple of `wanted`, and how many newtons of it are off that direction.
fn along_and_across(actual: &Wrench, wanted: &Wrench) -> (f64, f64) {
    let pairs = || parts(actual).into_iter().zip(parts(wanted));
    let share = pairs().map(|(actual, wanted)| actual * wanted).sum::<f64>()
        / pairs().map(|(_, wanted)| wanted * wanted).sum::<f64>();
    (
        share,
        pairs()
            .map(|(actual, wanted)| (actual - share * wanted).powi(2))
            .sum::<f64>()
            .sqrt(),
    )
}

#[test]
fn pressures_and_one_open_nozzle_meet_the_check_figures() {
    let fans = &ASTROBEE.fans;
    for (module, pressure) in fans.modules.iter().zip([79.4, 83.6]) {
        let shut = fans.pressure_scale(fans.gear_speed(2))
            * fans.pressure_coefficient(module.leak_area_m2);
        // Our 15 points lie within 0.7% of the curve that these figures come from.
        assert!((shut / pressure - 1.0).abs() < 0.007, "{shut}");
    }
    let mut state = astrobee().propulsion().steady(2);
    state.openings[0] = 1.0;
    let alone = fans.thrusts(&state)[0];
    assert!((alone / 0.214 - 1.0).abs() < 0.007, "{alone}");
    state.openings[2] = 1.0;
    // Nozzle 3 takes the open area from 69.6 to 83.9 cm², and so Cp from 0.0292 to 0.0224.
    assert!((fans.thrusts(&state)[0] / alone - 0.0224 / 0.0292).abs() < 0.005);
}

#[test]
fn the_greatest_force_and_torque_on_each_axis_and_gear_are_the_tables() {
    let mut worst: f64 = 0.0;
    for (gear, table) in (1..).zip(MAX_LOADS) {
        for (axis, both) in table.into_iter().enumerate() {
            for (sign, maximum) in [1.0, -1.0].into_iter().zip(both) {
                let load = Vec3::ith(axis % 3, sign * maximum);
                let none = Vec3::zeros();
                let (force, torque) = if axis < 3 { (load, none) } else { (none, load) };
                let table = Wrench { force, torque };
                let (share, across) = along_and_across(
                    &delivered(astrobee(), none, gear, &[], &(table * 10.0)),
                    &table,
                );
                assert!(
                    (share - 1.0).abs() < 0.02 && across < 3e-3,
                    "gear {gear}, {table:?}: {share}, {across}"
                );
                worst = worst.max((share - 1.0).abs());
            }
        }
    }
    println!("the worst is {:.2}% off", 100.0 * worst);
}

#[test]
fn the_limit_that_scenarios_expect_is_the_most_a_nozzle_can_give() {
    let alone = |(nozzle, flap): (usize, u8)| {
        let mut state = astrobee().propulsion().steady(3);
        state.openings[nozzle] = f64::from(flap) / 255.0;
        ASTROBEE.fans.thrusts(&state)[nozzle]
    };
    let maximum = greatest(
        (0..12)
            .flat_map(|nozzle| (0..=255).map(move |flap| (nozzle, flap)))
            .map(alone),
    );
    assert!((maximum - 0.297).abs() < 5e-4, "{maximum}");
}

#[test]
fn two_thrusters_push_and_two_turn() {
    let ask =
        |force, torque| delivered(spheres(), Vec3::zeros(), 2, &[], &Wrench { force, torque });
    assert!((ask(Vec3::x(), Vec3::zeros()).force - Vec3::x() * 0.22).norm() < 1e-12);
    assert!((ask(Vec3::zeros(), Vec3::z()).torque - Vec3::z() * 0.22 * 0.0965).norm() < 1e-12);
}

fn any_wrench() -> impl Strategy<Value = Wrench> {
    (
        prop::array::uniform3(-1.0..1.0),
        prop::array::uniform3(-0.1..0.1),
    )
        .prop_map(|(force, torque)| Wrench {
            force: force.into(),
            torque: torque.into(),
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_propulsion_gives_the_wrench_asked_for_or_less_of_it_in_the_same_direction(
        wrench in any_wrench(),
        size in prop_oneof![0.01..0.2, 0.2..50.0],
        has_fans in any::<bool>(),
    ) {
        let vehicle = if has_fans { astrobee() } else { spheres() };
        let wanted = wrench * size;
        let propulsion = vehicle.propulsion();
        let state = vehicle.propulsion().steady(3);
        let min_share = vehicle.allocator.capacity(PropulsionStatus { propulsion, state: &state, stuck: &[] }, &wanted).min(1.0);
        let (share, across) = along_and_across(&delivered(vehicle, vehicle.mass.com_m, 3, &[], &wanted), &wanted);
        // Flaps move in 255 steps, each worth up to a millinewton.
        let step = 2e-3 / parts(&wanted).map(|part| part * part).iter().sum::<f64>().sqrt();
        prop_assert!((min_share - step..1.0 + step).contains(&share) && across < 2e-3, "{share} of at least {min_share}, {across} across");
    }

    #[test]
    fn it_works_round_a_nozzle_that_is_known_to_be_stuck(wrench in any_wrench(), nozzle in 0..12_usize, opening in 0.3..0.6) {
        let mut stuck = [None; 12];
        let wanted = wrench * 0.005;
        stuck[nozzle] = Some(opening);
        let propulsion = astrobee().propulsion();
        let state = astrobee().propulsion().steady(3);
        let mut openings = astrobee().allocator.openings(PropulsionStatus { propulsion, state: &state, stuck: &stuck }, &wanted);
        openings[nozzle] = opening;
        let actual = propulsion.wrench(&FanState { openings: openings.to_vec(), ..state }, astrobee().mass.com_m);
        let miss = greatest(parts(&(actual + wanted * -1.0)).map(f64::abs));
        // Less than one of a flap's 255 steps.
        prop_assert!(miss < 1e-3, "{actual:?} for {wanted:?}");
    }
}
