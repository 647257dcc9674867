//! Batteries, the supply's voltage and short circuits, with circuits on and off.

use crate::common::{assert_near, fly, greatest, magnetic_force_x_n};
use crate::{empty_battery_warnings, last_emff};
use std::f64::consts::{PI, TAU};

const BATTERY_CASE: &str = include_str!("../../../../tests/cases/battery_ignored/s.yaml");

#[test]
fn a_battery_runs_flat_at_the_same_instant_whatever_the_tick_and_whether_or_not_circuits_are_on() {
    // The pull of RINGS coils at 2 m is 9.0 mN at 13.7 A. 16 A in 1 Ω empties 1000 J in 3.906 s.
    let start = fly(&BATTERY_CASE.replace("duration_s: 30", "duration_s: 0"));
    let pull_n = last_emff(&start).loads[1].wrench.force.x;
    let speed_m_s = pull_n / 25.0 * 1000.0 / 256.0;
    for (circuits, tick_s) in [(false, 0.016), (false, 1.0), (true, 0.016), (true, 1.0)] {
        let flight = fly(&format!(
            "{BATTERY_CASE}emff: {{circuits: {circuits}}}\ntick_s: {tick_s}"
        ));
        assert_near(flight.last(1).position().x - 2.0, -0.054, 5e-4);
        // The pull grows by a few thousandths as they close.
        assert_near(flight.last(1).velocity_world.x / speed_m_s, 1.005, 0.005);
        let power = last_emff(&flight).bodies[0].power.unwrap();
        assert_eq!(power.charge_j, Some(0.0));
        assert_near(power.totals.supplied_j, 1000.0, 0.01);
        assert_eq!(flight.summary.bodies[0].battery_charge_j, Some(0.0));
        assert_eq!(empty_battery_warnings(&flight), 2);
    }
}

#[test]
fn the_supplys_voltage_limits_the_current_whether_or_not_circuits_are_on() {
    let omega = TAU * 200.0;
    let max_current_a = 48.0 / 2_f64.sqrt() / (omega * 0.012 - 1.0 / (omega * 3e-4)).hypot(1.0);
    for circuits in [false, true] {
        let text = BATTERY_CASE
            .replace("83.882", "200")
            .replace("duration_s: 30", "duration_s: 1");
        let flight = fly(&format!("{text}emff: {{circuits: {circuits}}}"));
        let reading = &last_emff(&flight).bodies[1].coils[0];
        assert!(reading.is_limited);
        assert_near(reading.carried.current_a().abs(), max_current_a, 0.01);
        let pull_n = magnetic_force_x_n(last_emff(&flight), 1);
        assert_near(pull_n, -0.354e-3, 3e-6);
    }
}

#[test]
fn a_battery_that_is_charged_more_slowly_than_it_is_drained_passes_on_what_it_is_given() {
    let coil = "radius_m: 0.35, turns: 100, circuit: {resistance_ohm: 1, inductance_h: 0.012, capacitors_f: [1.0e-5]}";
    let flight = fly(&format!(
        "duration_s: 0.5\ntick_s: 0.25\nemff: {{circuits: true}}\nbodies:\n  \
         a: {{shape: {{sphere: 0.1}}, fixed: true, coils: [{{{coil}}}], coil_drive: [{{current_a: 3, frequency_hz: 459.441}}]}}\n  \
         b: {{shape: {{sphere: 0.1}}, fixed: true, position_m: [0.8, 0, 0], coils: [{{{coil}}}, {{{coil}, axis: [0, 1, 0]}}], \
              coil_drive: [{{load_ohm: 1, frequency_hz: 459.441}}, {{current_a: 10}}], battery: {{capacity_j: 10, charge_j: 0}}}}"
    ));
    let so_far = last_emff(&flight).bodies[1].power.unwrap().totals;
    assert!(so_far.delivered_j > 0.5);
    assert_near(so_far.supplied_j, so_far.delivered_j, 1e-3);
}

#[test]
fn a_load_of_zero_is_a_short_circuit() {
    let flight = fly(
        &include_str!("../../../../tests/cases/load_ohm_zero/s.yaml")
            .replace("duration_s: 5", "duration_s: 0.5"),
    );
    // Thomson's ring. The mutual inductance and its slope are Maxwell's, for coaxial loops.
    let mutual_h = |range_m: f64| {
        let neumann = |angle: f64| {
            angle.cos()
                / (0.35_f64.powi(2) + 0.25_f64.powi(2) + range_m * range_m - 0.175 * angle.cos())
                    .sqrt()
        };
        100.0
            * 2e-7
            * PI
            * 0.0875
            * (0..200)
                .map(|node| neumann(TAU * f64::from(node) / 200.0))
                .sum::<f64>()
            * TAU
            / 200.0
    };
    let omega = TAU * 50.0;
    let slope_h_m = (mutual_h(0.5001) - mutual_h(0.4999)) / 2e-4;
    let impedance_ohm = (omega * 1.11e-6).hypot(1.43e-4);
    let push_n =
        -100.0 * omega * omega * 1.11e-6 * mutual_h(0.5) * slope_h_m / impedance_ohm.powi(2);
    assert_near(push_n, 9.71e-3, 1e-5);
    assert_near(last_emff(&flight).loads[1].wrench.force.x, push_n, 5e-6);
    assert_near(
        last_emff(&flight).bodies[1].coils[0]
            .carried
            .current_a()
            .abs(),
        10.0 * omega * mutual_h(0.5) / impedance_ohm,
        0.02,
    );
}

#[test]
fn a_shorted_disc_is_levitated() {
    let text = include_str!("../../../../tests/cases/load_ohm_zero/team28.yaml")
        .replace("duration_s: 0.1", "duration_s: 0.08");
    let flight = fly(&text);
    let highest_m = greatest(flight.states(1).map(|state| state.position().z));
    assert_near(highest_m, 0.0185, 1e-3);
}

#[test]
fn the_turning_of_the_earths_field_induces_a_current() {
    let flight = fly(
        "{world: orbit, environment: {orbit: {j2: false, equator_field_t: 3.0e-5}}, duration_s: 2, tick_s: 1,
          emff: {circuits: true}, bodies: {a: {shape: {sphere: 0.1}, fixed: true,
          coils: [{radius_m: 0.35, turns: 100, circuit: {resistance_ohm: 1, inductance_h: 0.012}}], coil_drive: [{load_ohm: 0}]}}}",
    );
    // As it crosses the equator, the upward field changes at −2·n·B·sin i.
    let field_rate_t_s =
        -2.0 * 1.126378e-3 * 3e-5 * (6371.2_f64 / 6798.137).powi(3) * 0.9006_f64.sin();
    let expected_a = -100.0 * PI * 0.35 * 0.35 * field_rate_t_s;
    assert_near(
        last_emff(&flight).bodies[0].coils[0].carried.current_a() / expected_a,
        1.0,
        1e-4,
    );
}
