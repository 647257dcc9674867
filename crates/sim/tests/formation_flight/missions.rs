//! The controllers on what a mission asks of them: crowded moves, obstacles, orbit, batteries and
//! noisy estimates.

use crate::common::{Flight, fly, greatest};
use lodestone_physics::Vec3;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::f64::consts::TAU;

const SUCCESS: i32 = 1;
const CONTROLLERS: [&str; 2] = ["central", "decentralised"];

/// Flies satellites `s0`, `s1` and so on, which have the keys `member`, from one shape to another.
/// `top` has the scenario's other keys, and `others` its other bodies.
fn rearrange(top: &str, member: &str, from_m: &[Vec3], to_m: &[Vec3], others: &str) -> Flight {
    let mut bodies = String::new();
    let mut goal = String::new();
    for (index, (from_m, to_m)) in from_m.iter().zip(to_m).enumerate() {
        bodies += &format!(
            "s{index}: {{{member}, position_m: {:?}}}, ",
            from_m.as_slice()
        );
        goal += &format!("s{index}: {:?}, ", to_m.as_slice());
    }
    fly(&format!(
        "{{{top}, bodies: {{{bodies}{others}}}, script: [{{formation: {{positions_m: {{{goal}}}}}}}]}}"
    ))
}

fn hexagon(radius_m: f64) -> Vec<Vec3> {
    let corner = |index: u32| (TAU * f64::from(index) / 6.0).sin_cos();
    (0..6)
        .map(corner)
        .map(|(sine, cosine)| Vec3::new(0.0, cosine, sine) * radius_m)
        .collect()
}

/// Asserts that the goal succeeded, that the shape is within `tolerance_m`, and that nothing touched.
#[track_caller]
fn assert_arrives(flight: &Flight, to_m: &[Vec3], tolerance_m: f64) {
    assert_eq!(flight.responses(), [SUCCESS], "{}", flight.summary);
    for (index, position_m) in to_m.iter().enumerate() {
        let offset_m = flight.last(index).position() - flight.last(0).position();
        assert!(
            (offset_m - (position_m - to_m[0])).norm() < tolerance_m,
            "s{index} is at {offset_m}"
        );
    }
    assert!(
        flight
            .ticks
            .iter()
            .all(|now| now.tick.last_step.pairs.is_empty())
    );
}

fn fullest_wheel_n_m_s(flight: &Flight) -> f64 {
    let wheels = flight
        .ticks
        .iter()
        .flat_map(|now| &now.tick.states)
        .flat_map(|state| &state.wheels);
    greatest(wheels.map(|wheel| wheel.momentum_n_m_s.abs()))
}

#[test]
fn two_of_six_change_places_and_the_others_stay() {
    for (controller, other) in [
        ("central", 1),
        ("central", 3),
        ("decentralised", 2),
        ("decentralised", 3),
    ] {
        let from_m = hexagon(2.0);
        let mut to_m = from_m.clone();
        to_m.swap(0, other);
        let top =
            format!("duration_s: 2000, tick_s: 0.25, formation: {{controller: {controller}}}");
        let flight = rearrange(&top, "model: emff_sat", &from_m, &to_m, "");
        assert_arrives(&flight, &to_m, 0.002);
        for stayer in [4, 5] {
            assert!(
                greatest(
                    flight
                        .states(stayer)
                        .map(|state| (state.position() - from_m[stayer]).norm())
                ) < 0.02
            );
        }
        let momenta = flight.finished().map(|now| now.totals().momentum);
        assert!(greatest(momenta.map(|total| total.force.norm().max(total.torque.norm()))) < 1e-8);
    }
}

#[test]
fn satellites_at_random_places_reach_any_order_of_them() {
    for seed in 0..6 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut from_m: Vec<Vec3> = Vec::new();
        while from_m.len() < 5 {
            let place_m = Vec3::from_fn(|_, _| f64::from(random.next_u32() % 300) * 0.01);
            if from_m
                .iter()
                .all(|other_m| (other_m - place_m).norm() > 1.2)
            {
                from_m.push(place_m);
            }
        }
        let mut to_m = from_m.clone();
        to_m.rotate_left(1 + seed as usize % 4);
        let top = format!(
            "duration_s: 2500, tick_s: 0.25, formation: {{controller: {}}}",
            CONTROLLERS[seed as usize % 2]
        );
        assert_arrives(
            &rearrange(&top, "model: emff_sat", &from_m, &to_m, ""),
            &to_m,
            0.002,
        );
    }
}

#[test]
fn a_member_goes_round_a_body_and_a_keep_out_zone_but_does_not_end_in_one() {
    let from_m = [
        Vec3::new(0.0, 0.0, 0.0),
        Vec3::new(1.8, -1.2, 0.0),
        Vec3::new(-1.8, 1.2, 0.0),
    ];
    let to_m = [
        from_m[0],
        Vec3::new(1.8, 1.2, 0.0),
        Vec3::new(-1.8, -1.2, 0.0),
    ];
    let top = "duration_s: 1200, tick_s: 0.25";
    let post = "post: {shape: {box: [0.2, 0.2, 0.6]}, fixed: true, position_m: [2.1, 0, 0]}";
    assert_arrives(
        &rearrange(top, "model: emff_sat", &from_m, &to_m, post),
        &to_m,
        0.002,
    );

    let zoned = |y_m: f64| {
        let zone = format!(
            "{{keep: out, from_m: [1.7, {}, -0.2], to_m: [2.3, {}, 0.2]}}",
            y_m - 0.1,
            y_m + 0.1
        );
        rearrange(
            &format!("{top}, environment: {{zones: {{mast: {zone}}}}}"),
            "model: emff_sat",
            &from_m,
            &to_m,
            "",
        )
    };
    let flight = zoned(0.0);
    assert_arrives(&flight, &to_m, 0.002);
    for state in flight.states(1) {
        let outside_m =
            (state.position() - Vec3::new(2.0, 0.0, 0.0)).abs() - Vec3::new(0.3, 0.1, 0.2);
        assert!(outside_m.max() > 0.375);
    }
    assert!(
        zoned(1.2)
            .summary
            .to_string()
            .contains("s1 cannot keep to the zones")
    );
}

#[test]
fn a_pair_is_reversed_in_whichever_plane_a_flat_room_leaves() {
    let from_m = [Vec3::zeros(), Vec3::y() * 2.0];
    let to_m = [from_m[1], from_m[0]];
    for half_m in [[5.0, 5.0, 0.6], [0.6, 5.0, 5.0]] {
        let zone = format!(
            "{{keep: in, from_m: {:?}, to_m: {half_m:?}}}",
            half_m.map(|half| -half)
        );
        let top = format!("duration_s: 900, tick_s: 0.5, environment: {{zones: {{room: {zone}}}}}");
        assert_arrives(
            &rearrange(&top, "model: emff_sat", &from_m, &to_m, ""),
            &to_m,
            0.002,
        );
    }
}

#[test]
fn the_controller_allows_for_a_hull_that_weakens_and_delays_one_members_field() {
    let hull = "{sphere: 0.4, thickness_m: 0.001, conductivity_s_m: 2.5e7, resolution_m: 0.3}";
    let flight = fly(&format!(
        "{{duration_s: 300, tick_s: 0.5, script: [{{formation: {{range_m: 1.6}}}}], bodies: {{
            a: {{model: emff_sat, conductors: {{hull: {hull}}}}}, b: {{model: emff_sat, position_m: [1.8, 0, 0]}}}}}}"
    ));
    assert_arrives(&flight, &[Vec3::zeros(), Vec3::x() * 1.6], 0.002);
}

#[test]
fn the_earths_field_takes_the_momentum_of_a_steady_torque() {
    // Tilted 6° from level, out of the orbit's plane, the pair needs a steady torque.
    let shape_m = [Vec3::zeros(), Vec3::new(0.25, 2.0, 1.0)];
    for controller in CONTROLLERS {
        let fullest = |dump_above: f64| {
            let top = format!(
                "world: orbit, duration_s: 24000, tick_s: 1, formation: {{controller: {controller}, dump_above: {dump_above}}}"
            );
            let flight = rearrange(&top, "model: emff_sat", &shape_m, &shape_m, "");
            assert_arrives(&flight, &shape_m, 0.002);
            fullest_wheel_n_m_s(&flight)
        };
        let [dumped, kept] = [0.05, 1.0].map(fullest);
        println!(
            "{controller}: the fullest wheel has {dumped:.3} N·m·s, and {kept:.3} with no dumping"
        );
        assert!(dumped < 0.12 && kept > 0.25);
    }
}

#[test]
fn a_move_is_slowed_to_what_the_batteries_hold_and_refused_if_they_are_empty() {
    let from_m = [Vec3::zeros(), Vec3::x() * 1.5];
    let to_m = [Vec3::zeros(), Vec3::x() * 2.5];
    for controller in CONTROLLERS {
        let with_charge = |charge_j: f64| {
            let member =
                format!("model: emff_sat, battery: {{capacity_j: 1.0e5, charge_j: {charge_j}}}");
            rearrange(
                &format!("duration_s: 2000, tick_s: 0.25, formation: {{controller: {controller}}}"),
                &member,
                &from_m,
                &to_m,
                "",
            )
        };
        let spent_j = |charge_j: f64| {
            let flight = with_charge(charge_j);
            assert_arrives(&flight, &to_m, 0.002);
            charge_j
                - flight.end().answers.emff.bodies[0]
                    .power
                    .unwrap()
                    .charge_j
                    .unwrap()
        };
        // The reserve is 5,000 J.
        assert!(spent_j(1e5) > 3000.0);
        assert!(spent_j(8000.0) < 3000.0);
        assert!(
            with_charge(4000.0)
                .summary
                .to_string()
                .contains("the battery of s0 would not last")
        );
    }
}

#[test]
fn satellites_fly_on_estimates_that_are_better_than_their_ranging_and_ride_out_a_push() {
    let from_m = hexagon(2.0)[..4].to_vec();
    let to_m = Vec::from_iter(from_m.iter().map(|position_m| position_m * 0.8));
    for controller in CONTROLLERS {
        let top = format!(
            "world: orbit, duration_s: 1500, tick_s: 0.25, formation: {{controller: {controller}}}, \
             states: {{calm: {{next: {{pushed: time_s > 700}}}}, pushed: {{do: [{{push: {{body: s2, force_n: [0.02, 0, 0], for_s: 1}}}}]}}}}"
        );
        let flight = rearrange(
            &top,
            "model: emff_sat, navigation: filter, ranging: {range_noise_m: 0.003}",
            &from_m,
            &to_m,
            "",
        );
        assert_arrives(&flight, &to_m, 0.005);
        let error_m = |now: &crate::common::FlownTick| {
            let estimate = now.answers.formations[0]
                .estimates
                .iter()
                .find(|(body, _)| body.0 == 1)
                .unwrap()
                .1;
            (estimate.pose.translation.vector - now.tick.states[1].position()).norm()
        };
        let worst_m = greatest(flight.ticks[10..2800].iter().map(error_m));
        println!("{controller}: an estimate is at most {worst_m:.4} m off");
        assert!(1e-4 < worst_m && worst_m < 0.003);
    }
}

#[test]
fn neighbours_share_a_frequency_that_no_pair_near_them_has_and_keep_within_their_voltage() {
    let line_m = Vec::from_iter((0..12).map(|index| Vec3::y() * (1.5 * f64::from(index))));
    let to_m = Vec::from_iter(line_m.iter().map(|position_m| position_m * 1.05));
    let flight = rearrange(
        "duration_s: 900, tick_s: 0.25, formation: {controller: decentralised}",
        "model: emff_sat",
        &line_m,
        &to_m,
        "",
    );
    assert_arrives(&flight, &to_m, 0.003);
    let reports = &flight.ticks[40].answers.emff.bodies;
    let frequencies_hz = |member: usize| {
        Vec::from_iter(
            reports[member].coils[0].commanded.tones[1..]
                .iter()
                .map(|tone| tone.frequency_hz),
        )
    };
    for member in 0..11 {
        for other in member + 1..12.min(member + 3) {
            let shared = frequencies_hz(member)
                .iter()
                .filter(|hertz| frequencies_hz(other).contains(hertz))
                .count();
            assert_eq!(shared, usize::from(other == member + 1));
        }
        assert!(greatest(frequencies_hz(member)) <= 7.0);
    }
    let mut readings = flight
        .ticks
        .iter()
        .flat_map(|now| &now.answers.emff.bodies)
        .flat_map(|report| &report.coils);
    assert!(readings.all(|reading| !reading.is_limited));
}
