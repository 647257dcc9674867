//! The shipped Astrobee's fans and allocator, against figures derived apart from this code.

use lodestone_flight::{Allocator, Vehicle};
use lodestone_model::ScenarioSource;
use lodestone_physics::fans::FanState;
use lodestone_physics::{Vec3, Wrench};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

static ASTROBEE: LazyLock<Vehicle> = LazyLock::new(|| {
    let world = ScenarioSource::default().load().unwrap().world;
    world.new_body("honey", "astrobee", "0 0 0").unwrap().0.vehicle.unwrap()
});

fn delivered(wanted: &Wrench) -> Wrench {
    let Vehicle { fans, allocator, mass, .. } = &*ASTROBEE;
    let speeds_rad_s = fans.steady(3).speeds_rad_s;
    let openings = allocator.flaps(fans, &speeds_rad_s, wanted).iter().map(|&flap| f64::from(flap) / 255.0).collect();
    fans.wrench(&FanState { speeds_rad_s, openings }, mass.com_m)
}

#[test]
fn pressures_and_one_open_nozzle_meet_the_check_figures() {
    let fans = &ASTROBEE.fans;
    for (module, pressure) in fans.modules.iter().zip([79.4, 83.6]) {
        let shut = fans.pressure_scale(fans.gear_speed(2)) * fans.pressure_coefficient(module.leak_area_m2);
        // Our 15 points lie within 0.7% of the curve that these figures come from.
        assert!((shut / pressure - 1.0).abs() < 0.007, "{shut}");
    }
    let mut state = fans.steady(2);
    state.openings[0] = 1.0;
    let alone = fans.thrusts(&state).next().unwrap();
    assert!((alone / 0.214 - 1.0).abs() < 0.007, "{alone}");
    state.openings[2] = 1.0;
    // Nozzle 3 takes the open area from 69.6 to 83.9 cm², and so Cp from 0.0292 to 0.0224.
    assert!((fans.thrusts(&state).next().unwrap() / alone - 0.0224 / 0.0292).abs() < 0.005);
}

#[test]
fn the_allocator_gives_most_of_the_greatest_wrench_on_each_axis_and_never_more() {
    let fans = &ASTROBEE.fans;
    let allocator = Allocator::new(fans, Vec3::zeros()).unwrap();
    let top_gear =
        [[0.433, 0.448], [0.303, 0.248], [0.382, 0.388], [0.0507, 0.0462], [0.0310, 0.0316], [0.0562, 0.0495]];
    for (axis, most) in top_gear.into_iter().enumerate() {
        for (sign, most) in [1.0, -1.0].into_iter().zip(most) {
            let unit = Vec3::ith(axis % 3, sign);
            let wrench = if axis < 3 {
                Wrench { force: unit, ..Default::default() }
            } else {
                Wrench { torque: unit, ..Default::default() }
            };
            let capacity = allocator.capacity(fans, &fans.steady(3).speeds_rad_s, &wrench);
            println!("axis {axis}, sign {sign}: {:.3} of the table's", capacity / most);
            // The table is the best that any flaps can do. A pseudo-inverse stops at its weakest nozzle.
            assert!((0.8..1.007).contains(&(capacity / most)));
        }
    }
}

#[test]
fn the_limit_that_scenarios_expect_is_the_most_a_nozzle_can_give() {
    let fans = &ASTROBEE.fans;
    let alone = |(nozzle, flap): (usize, u8)| {
        let mut state = fans.steady(3);
        state.openings[nozzle] = f64::from(flap) / 255.0;
        fans.thrusts(&state).nth(nozzle).unwrap()
    };
    let most = (0..12).flat_map(|nozzle| (0..=255).map(move |flap| (nozzle, flap))).map(alone).fold(0.0, f64::max);
    assert!((most - 0.297).abs() < 5e-4, "{most}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_fans_give_the_wrench_asked_for_or_as_much_of_it_as_they_can(
        force in prop::array::uniform3(-1.0..1.0),
        torque in prop::array::uniform3(-0.1..0.1),
        size in prop_oneof![0.0..0.2, 0.2..50.0],
    ) {
        let wanted = Wrench { force: force.into(), torque: torque.into() } * size;
        let Vehicle { fans, allocator, .. } = &*ASTROBEE;
        let expected = wanted * allocator.capacity(fans, &fans.steady(3).speeds_rad_s, &wanted).min(1.0);
        let given = delivered(&wanted);
        // Flaps move in 255 steps, each worth up to a millinewton.
        prop_assert!((given.force - expected.force).norm() < 2e-3, "{given:?} for {expected:?}");
        prop_assert!((given.torque - expected.torque).norm() < 2e-4, "{given:?} for {expected:?}");
    }
}
