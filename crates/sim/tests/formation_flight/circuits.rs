//! AC, circuits, power transfer and limits.

use crate::common::{Flight, assert_near, fly, greatest};
use crate::{empty_battery_warnings, last_emff, pair};
use lodestone_sim::CoilPower;
use std::f64::consts::TAU;

const AC: &str = "current_a: 13.7, frequency_hz: 83.882";
const MODES: [&str; 4] = [
    "",
    "circuits: true",
    "ac: resolved",
    "ac: resolved, circuits: true",
];

/// Returns a scenario of two fixed coaxial coils, `range_m` apart, with these drives.
fn fixed_pair(duration_s: f64, emff: &str, range_m: f64, [a, b]: [&str; 2]) -> String {
    pair(
        duration_s,
        emff,
        &format!("fixed: true, coil_drive: [{{{a}}}]"),
        &format!("fixed: true, position_m: [{range_m}, 0, 0], coil_drive: [{{{b}}}]"),
    )
}

/// Returns the force along x on `b` in each tick.
fn pulls(flight: &Flight) -> Vec<f64> {
    flight
        .finished()
        .map(|now| now.answers.emff.loads[1].wrench.force.x)
        .collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn power(flight: &Flight, body: usize) -> CoilPower {
    last_emff(flight).bodies[body].power.unwrap()
}

#[test]
fn the_mean_force_goes_as_the_cosine_of_the_phase() {
    for emff in MODES {
        let flight = fly(&fixed_pair(
            20.0,
            emff,
            1.0,
            [AC, &format!("{AC}, phase_rad: {}", TAU / 6.0)],
        ));
        // A resolved mean ends part of the way through one of its 3,200 ripples.
        let tolerance = if emff.contains("resolved") {
            2e-5
        } else {
            1e-7
        };
        assert_near(mean(&pulls(&flight)[50..]), -0.0503454, tolerance);
    }
}

#[test]
fn other_frequencies_give_no_force_and_a_clock_error_a_slow_swing() {
    for emff in MODES {
        let pulls_at = |frequency_hz: f64| {
            pulls(&fly(&fixed_pair(
                10.0,
                emff,
                1.0,
                [
                    AC,
                    &format!("current_a: 13.7, frequency_hz: {frequency_hz}"),
                ],
            )))
        };
        assert_near(mean(&pulls_at(93.882)[125..625]), 0.0, 1e-4);
        assert_near(mean(&pulls_at(0.0)[125..625]), 0.0, 1e-4);
        let swinging = pulls_at(83.982);
        assert_near(mean(&swinging[300..325]), 0.1004, 1e-3);
        assert_near(mean(&swinging[144..169]), 0.0, 2e-3);
    }
}

#[test]
fn dc_rises_with_l_over_r_and_induces_the_opposite_in_a_partner() {
    let flight =
        fly(&(fixed_pair(0.06, "circuits: true", 0.5, ["current_a: 10", ""]) + "tick_s: 0.001"));
    // The sum and the difference of the currents decay by themselves, with L + M and L − M. M is
    // 0.9675 mH.
    for now in flight.finished() {
        let time_s = (now.tick.index as f64 + 0.5) * 0.001;
        let [sum, difference] =
            [0.0129675, 0.0110325].map(|henries: f64| 10.0 * (1.0 - (-time_s / henries).exp()));
        let current = |body: usize| now.answers.emff.bodies[body].coils[0].carried.current_a();
        assert_near(current(0), (sum + difference) / 2.0, 0.02);
        assert_near(current(1), (sum - difference) / 2.0, 0.004);
    }
}

#[test]
fn power_transfer_has_the_efficiency_of_the_closed_form_and_no_mean_force() {
    for (range_m, load_ohm, efficiency) in [(1.0, 1.1803, 0.08270), (0.5, 2.9665, 0.49578)] {
        for emff in ["circuits: true", "circuits: true, ac: resolved"] {
            let drives = [
                "current_a: 10, frequency_hz: 459.441",
                &format!("load_ohm: {load_ohm}, frequency_hz: 459.441"),
            ];
            let flight = fly(&fixed_pair(2.0, emff, range_m, drives));
            let steady = |body: usize, part: fn(CoilPower) -> f64| {
                flight
                    .finished()
                    .skip(60)
                    .map(|now| part(now.answers.emff.bodies[body].power.unwrap()))
                    .sum::<f64>()
            };
            let found = steady(1, |power| power.delivered_w) / steady(0, |power| power.supplied_w);
            let tolerance = if emff.contains("resolved") {
                1e-3
            } else {
                1e-5
            };
            assert_near(found, efficiency, tolerance);
            assert_near(mean(&pulls(&flight)[60..]), 0.0, 5e-4);
        }
    }
}

#[test]
fn a_battery_fills_to_its_capacity_and_an_empty_one_stops_the_coils() {
    let a = "fixed: true, coil_drive: [{current_a: 10, frequency_hz: 459.441}], battery: {capacity_j: 1000, charge_j: 1000}";
    let b = "fixed: true, position_m: [0.5, 0, 0], coil_drive: [{load_ohm: 2.9665, frequency_hz: 459.441}], battery: {capacity_j: 400, charge_j: 0}";
    let flight = fly(&pair(6.0, "circuits: true", a, b));
    assert_eq!(
        [0, 1].map(|body| power(&flight, body).charge_j),
        [Some(0.0), Some(400.0)]
    );
    assert_near(power(&flight, 1).totals.delivered_j, 495.78, 3.0);
    assert!(
        last_emff(&flight).bodies[0].coils[0]
            .carried
            .current_a()
            .abs()
            < 1e-6
    );
    assert!(empty_battery_warnings(&flight) > 0);
}

/// Flies two free vehicles with the same drive, `b` turned 60° and off the axis.
fn free_pair(emff: &str, drive: &str, script: &str) -> Flight {
    let b = format!(
        "position_m: [1, 0.2, 0], orientation: [0, 0, 0.5, 0.866], coil_drive: [{{{drive}}}]"
    );
    fly(&(pair(6.0, emff, &format!("coil_drive: [{{{drive}}}]"), &b) + script))
}

#[test]
fn resolved_and_averaged_ac_give_the_same_trajectory() {
    for circuits in ["circuits: false", "circuits: true"] {
        let [averaged, resolved] = ["averaged", "resolved"]
            .map(|mode| free_pair(&format!("{circuits}, ac: {mode}"), AC, ""));
        let start = averaged.state(0, 1);
        let end = averaged.last(1);
        let apart = greatest(
            averaged
                .states(1)
                .zip(resolved.states(1))
                .map(|(a, b)| (a.position() - b.position()).norm()),
        );
        let shares = [
            apart / (end.position() - start.position()).norm(),
            end.pose.rotation.angle_to(&resolved.last(1).pose.rotation)
                / end.pose.rotation.angle_to(&start.pose.rotation),
        ];
        println!("{circuits}: resolved and averaged differ by {shares:?} of the way");
        assert!(shares.iter().all(|share| (1e-9..0.01).contains(share)));
    }
}

#[test]
fn energy_supplied_is_heat_and_stored_and_mechanical_and_back_emf_does_the_mechanical_work() {
    let changes = "script: [{at_s: 2, drive: {a: [{current_a: 5, frequency_hz: 459.441}]}}, {at_s: 4, current: {a: [-9]}}]";
    for (mode, drive, script) in [
        ("averaged", "current_a: 13.7", ""),
        ("averaged", AC, ""),
        ("resolved", AC, ""),
        ("averaged", AC, changes),
        ("resolved", AC, changes),
    ] {
        let flight = free_pair(&format!("circuits: true, ac: {mode}"), drive, script);
        let kinetic_j = flight.end().totals().kinetic_j;
        let [a, b] = [0, 1].map(|body| power(&flight, body).totals);
        let supplied_j = a.supplied_j + b.supplied_j;
        let lacking =
            (supplied_j - a.heat_j - b.heat_j - a.stored_j - b.stored_j - kinetic_j) / supplied_j;
        // Each of the two sources works against the whole of it. The other half goes into the field
        // that they share.
        let work_error = greatest([a, b].map(|energy| (energy.back_emf_j / kinetic_j - 1.0).abs()));
        println!(
            "{mode}, {drive}: {lacking:.1e} of the energy is lacking, and the work is {work_error:.1e} off"
        );
        assert!(lacking.abs() < 1e-6 && work_error < 1e-3);
        // So the balance would not hold without the mechanical energy.
        assert!(lacking.abs() < 0.1 * kinetic_j / supplied_j);
    }
}

#[test]
fn a_magnet_that_moves_induces_a_current_that_brakes_it() {
    let magnet = "magnet: {shape: {sphere: 0.02}, mass_kg: 1, magnets: [{moment_a_m2: [200, 0, 0]}], position_m: [-1.5, 0, 0], velocity_m_s: [1, 0, 0]}";
    let flight = fly(&format!(
        "{{duration_s: 3, tick_s: 0.002, emff: {{circuits: true}}, bodies: {{a: {{{}, fixed: true, collide: false}}, {magnet}}}}}",
        crate::RINGS
    ));
    let lost_j = 0.5 * (1.0 - flight.last(1).velocity_world.norm_squared());
    assert!(lost_j > 1e-3);
    assert_near(power(&flight, 0).totals.heat_j, lost_j, 1e-3 * lost_j);
}

#[test]
fn current_and_voltage_are_clipped_and_reported_once() {
    let flight =
        fly("{duration_s: 1, bodies: {a: {model: emff_sat, coil_current_a: [-40, 3, 0]}}}");
    let report = &last_emff(&flight).bodies[0];
    assert_eq!(
        Vec::from_iter(
            report
                .coils
                .iter()
                .map(|coil| (coil.carried.current_a(), coil.is_limited))
        ),
        [(-16.0, true), (3.0, false), (0.0, false)]
    );
    assert_eq!(
        flight
            .finished()
            .map(|now| now.answers.emff.warnings.len())
            .sum::<usize>(),
        1
    );

    let flight = fly(
        "{duration_s: 1, emff: {circuits: true}, bodies: {a: {model: emff_sat, coil_drive: [{current_a: 16, frequency_hz: 120}, {}, {}]}}}",
    );
    let reading = &last_emff(&flight).bodies[0].coils[0];
    let omega = TAU * 120.0;
    assert!(reading.is_limited);
    assert_near(
        reading.carried.current_a().abs(),
        48.0 / 2_f64.sqrt() / (omega * 0.012 - 1.0 / (omega * 3e-4)).hypot(1.0),
        1e-4,
    );
}

#[test]
fn a_slow_current_is_followed_through_its_cycle() {
    for emff in MODES {
        let flight = fly(&fixed_pair(
            10.0,
            emff,
            1.0,
            ["current_a: 13.7, frequency_hz: 0.05", "current_a: 13.7"],
        )
        .replace("3.0e-4, 1.0e-5", ""));
        assert_near(pulls(&flight)[625], 0.100691 * 2_f64.sqrt(), 1e-4);
    }
}
