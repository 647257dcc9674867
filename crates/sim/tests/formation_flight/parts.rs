//! Finite magnets, shaped coils, iron rods, conductors and tones in flight, against closed forms and
//! conservation laws.

use crate::common::{Flight, assert_near, assert_relative, fly};
use crate::last_emff;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::MU_0;
use std::f64::consts::{PI, TAU};

const ALUMINIUM_S_M: f64 = 2.5e7;
/// A body so heavy that it only measures the loads on it.
const HEAVY: &str = "shape: {sphere: 0.001}, mass_kg: 1.0e6, inertia_kg_m2: [[1.0e6, 0, 0], [0, 1.0e6, 0], [0, 0, 1.0e6]]";

/// Flies a fixed body `a` and a [`HEAVY`] body `b`. `top` has the scenario's other keys.
fn beside(top: &str, a: &str, b: &str) -> Flight {
    fly(&format!(
        "{{{top}, bodies: {{a: {{shape: {{sphere: 0.001}}, fixed: true, collide: false, {a}}}, b: {{{HEAVY}, {b}}}}}}}"
    ))
}

/// Returns the mean force and torque on `b` over the second half of a flight.
fn mean_load(flight: &Flight) -> [Vec3; 2] {
    let middle = (flight.ticks.len() - 1) / 2;
    let [before, after] = [flight.state(middle, 1), flight.last(1)].map(|state| state.root());
    let scale = 1e6
        / flight
            .scenario
            .world
            .time_s((flight.ticks.len() - 1 - middle) as u64);
    [
        (after.velocity - before.velocity) * scale,
        (after.omega - before.omega) * scale,
    ]
}

/// Returns the mutual inductance of two coaxial loops, by Neumann's integral.
fn coaxial_mutual_h(first_radius_m: f64, second_radius_m: f64, distance_m: f64) -> f64 {
    let product_m2 = first_radius_m * second_radius_m;
    let squares_m2 = Vec3::new(first_radius_m, second_radius_m, distance_m).norm_squared();
    let term = |step: u32| {
        let cosine = (TAU * f64::from(step) / 200.0).cos();
        cosine / (squares_m2 - 2.0 * product_m2 * cosine).sqrt()
    };
    0.5 * MU_0 * product_m2 * (0..200).map(term).sum::<f64>() * TAU / 200.0
}

#[test]
fn two_disc_magnets_pull_as_their_sheet_currents_do_and_point_dipoles_say_that_they_are_too_near() {
    let disc = "magnets: [{cylinder: [0.01, 0.005], remanence_t: 1.3}]";
    for (gap_m, force_n) in [(0.002, 40.3), (0.005, 21.0), (0.02, 2.24)] {
        let flight = beside(
            "duration_s: 0.032",
            disc,
            &format!("{disc}, position_m: [{}, 0, 0]", gap_m + 0.005),
        );
        assert_relative(mean_load(&flight)[0].x, -force_n, 3e-3);
        assert_eq!(flight.summary.warnings.len(), 0);
    }
    let dipole = "shape: {cylinder: [0.01, 0.005]}, magnets: [{moment_a_m2: [0, 0, 1.625]}]";
    let flight = fly(&format!(
        "{{duration_s: 0.016, bodies: {{a: {{{dipole}, fixed: true}}, b: {{{dipole}, mass_kg: 1000, position_m: [0, 0, 0.01]}}}}}}"
    ));
    assert!(format!("{:?}", flight.summary.warnings).contains("point dipole"));
}

#[test]
fn two_cube_magnets_snap_together_and_then_press_with_the_force_of_touching_faces() {
    let cube = "shape: {box: [0.01, 0.01, 0.01]}, mass_kg: 0.0075, magnets: [{box: [0.01, 0.01, 0.01], remanence_t: 1.3}]";
    let flight = fly(&format!(
        "{{duration_s: 0.48, bodies: {{a: {{{cube}}}, b: {{{cube}, position_m: [0.02, 0, 0]}}}}}}"
    ));
    assert!(flight.last(1).root().velocity.norm() < 1e-6);
    flight.assert_momenta_kept(1e-9);
    // Hertz's law with the default stiffness gives the force from the depth. Akoun and Yonnet's
    // closed form for these cubes is 54.72 N.
    let depth_m = 0.01 - (flight.last(1).position() - flight.last(0).position()).x;
    assert_relative(1e6 * depth_m.powf(1.5), 54.72, 0.01);
}

#[test]
fn the_fields_at_the_centres_of_a_square_a_spiral_and_a_thick_solenoid_are_the_textbooks() {
    let spiral_t: f64 = (0..10)
        .map(|turn| MU_0 / (2.0 * (0.05 - 0.002 * f64::from(turn))))
        .sum();
    let solenoid_t =
        MU_0 * 500.0 / 0.04 * ((0.04 + 0.04_f64.hypot(0.05)) / (0.02 + 0.02_f64.hypot(0.05))).ln();
    for (coil, field_t) in [
        (
            "rectangle_m: [0.09, 0.09], turns: 100",
            100.0 * 2.0 * 2_f64.sqrt() * MU_0 / (PI * 0.09),
        ),
        ("radius_m: 0.05, pitch_m: 0.002, turns: 10", spiral_t),
        (
            "radius_m: 0.03, section_m: [0.02, 0.1], turns: 500",
            solenoid_t,
        ),
    ] {
        let flight = beside(
            "duration_s: 0",
            &format!("coils: [{{{coil}}}], coil_current_a: [1]"),
            "magnetometer: {}",
        );
        assert_relative(
            last_emff(&flight).bodies[1].field_t.unwrap().x,
            field_t,
            1e-7,
        );
    }
}

#[test]
fn a_spinning_shell_is_braked_as_the_closed_form_says_at_any_speed() {
    let [radius_m, thickness_m, field_t] = [0.4, 0.002, 0.01_f64];
    let time_constant_s = MU_0 * ALUMINIUM_S_M * thickness_m * radius_m / 3.0;
    for rate_rad_s in [0.1, 30.0, 300.0] {
        let shell = format!(
            "body_rate_rad_s: [0, 0, {rate_rad_s}], conductors: {{hull: {{sphere: {radius_m}, thickness_m: {thickness_m}, conductivity_s_m: {ALUMINIUM_S_M}}}}}"
        );
        let flight = beside(
            &format!("duration_s: 0.32, environment: {{magnetic_field_t: [{field_t}, 0, 0]}}"),
            "",
            &shell,
        );
        let slow_n_m = TAU / 3.0
            * ALUMINIUM_S_M
            * thickness_m
            * radius_m.powi(4)
            * field_t.powi(2)
            * rate_rad_s;
        let expected_n_m = -slow_n_m / (1.0 + (rate_rad_s * time_constant_s).powi(2));
        let torque_n_m = mean_load(&flight)[1].z;
        println!(
            "at {rate_rad_s} rad/s the torque is {:.2e} off",
            torque_n_m / expected_n_m - 1.0
        );
        assert_relative(torque_n_m, expected_n_m, 0.01);
    }
}

#[test]
fn a_ring_over_an_ac_coil_is_repelled_as_a_shorted_circuit_is() {
    let [radius_m, width_m, thickness_m] = [0.05, 0.002, 0.001];
    let resistance_ohm = TAU * radius_m / (ALUMINIUM_S_M * width_m * thickness_m);
    // The geometric mean distance of a rectangle is 0.2235 times the sum of its sides.
    let inductance_h =
        MU_0 * radius_m * ((8.0 * radius_m / (0.2235 * (width_m + thickness_m))).ln() - 2.0);
    let mutual_h = |height_m: f64| 100.0 * coaxial_mutual_h(0.06, radius_m, height_m);
    let slope_h_m = (mutual_h(0.04001) - mutual_h(0.03999)) / 2e-5;
    let ring = format!(
        "position_m: [0.04, 0, 0], conductors: {{ring: {{disc: 0.051, hole_radius_m: 0.049, thickness_m: {thickness_m}, conductivity_s_m: {ALUMINIUM_S_M}}}}}"
    );
    for frequency_hz in [500.0, 3000.0] {
        let coil = format!(
            "coils: [{{radius_m: 0.06, turns: 100}}], coil_drive: [{{current_a: 5, frequency_hz: {frequency_hz}}}]"
        );
        let omega = TAU * frequency_hz;
        let expected_n = -25.0 * mutual_h(0.04) * slope_h_m * omega * omega * inductance_h
            / resistance_ohm.hypot(omega * inductance_h).powi(2);
        let force_n = mean_load(&beside("duration_s: 0.064", &coil, &ring))[0].x;
        println!(
            "at {frequency_hz} Hz the force is {:.2e} off",
            force_n / expected_n - 1.0
        );
        assert_relative(force_n, expected_n, 0.01);
    }
}

#[test]
fn a_magnet_falls_through_a_pipe_at_the_terminal_speed_of_a_dipole() {
    let flight = fly(
        "{duration_s: 0.48, environment: {gravity_m_s2: [-9.81, 0, 0]}, bodies: {
            pipe: {shape: {sphere: 0.001}, fixed: true, collide: false,
                   conductors: {wall: {tube: [0.01, 0.12], thickness_m: 0.0005, conductivity_s_m: 5.8e7}}},
            magnet: {shape: {sphere: 0.002}, mass_kg: 0.002, position_m: [0.015, 0, 0], magnets: [{moment_a_m2: [1.2, 0, 0]}]}}}",
    );
    let drag_n_s_m = 45.0 * (MU_0 * 1.2).powi(2) * 5.8e7 * 0.0005 / (1024.0 * 0.01_f64.powi(4));
    assert_relative(
        flight.last(1).root().velocity.x,
        -0.002 * 9.81 / drag_n_s_m,
        0.01,
    );
}

#[test]
fn an_iron_rod_is_magnetised_as_its_demagnetising_factor_says_until_it_saturates() {
    let rod = "iron_rods: [{cylinder: [0.005, 0.2], relative_permeability: 2000, saturation_t: 1.5, demagnetising_factor: 0.006}]";
    let volume_m3 = PI * 0.005_f64.powi(2) * 0.2;
    for (along_t, polarisation_t) in [(1e-5, 1e-5 * 1999.0 / (1.0 + 0.006 * 1999.0)), (1.0, 1.5)] {
        let flight = beside(
            &format!(
                "duration_s: 0.032, environment: {{magnetic_field_t: [{along_t}, 1.0e-3, 0]}}"
            ),
            "",
            rod,
        );
        assert_relative(
            mean_load(&flight)[1].z,
            polarisation_t * volume_m3 / MU_0 * 1e-3,
            2e-3,
        );
    }
}

#[test]
fn free_bodies_with_every_kind_of_part_keep_their_momenta() {
    let body = "shape: {sphere: 0.01}, mass_kg: 1, inertia_kg_m2: [[0.004, 0, 0], [0, 0.005, 0], [0, 0, 0.006]]";
    let flight = fly(&format!(
        "{{duration_s: 1, bodies: {{
            a: {{{body}, coils: [{{rectangle_m: [0.09, 0.06], turns: 200}}], coil_drive: [{{tones: [{{current_a: 3}}, {{current_a: 2, frequency_hz: 400}}]}}]}},
            b: {{{body}, position_m: [0.15, 0.03, 0], magnets: [{{box: [0.02, 0.01, 0.01], remanence_t: 1.3, axis: [0, 1, 1]}}]}},
            c: {{{body}, position_m: [0, 0.2, 0.05], iron_rods: [{{cylinder: [0.005, 0.1], relative_permeability: 2000, saturation_t: 1.5}}]}},
            d: {{{body}, position_m: [0.1, -0.1, 0.1], body_rate_rad_s: [3, 1, 2],
                 conductors: {{plate: {{plate: [0.1, 0.08], thickness_m: 0.003, conductivity_s_m: 2.5e7}}}}}}}}}}"
    ));
    for body in 0..4 {
        assert!(flight.last(body).root().velocity.norm() > 1e-7);
    }
    flight.assert_momenta_kept(1e-9);
}

#[test]
fn tones_of_one_frequency_pull_and_share_their_coils_limit() {
    let coil = |limit_a: f64, tones: &str| {
        format!(
            "coils: [{{radius_m: 0.35, turns: 100, max_current_a: {limit_a}}}], coil_drive: [{{tones: [{tones}]}}]"
        )
    };
    let force_n = |limit_a: f64| {
        let a = coil(
            limit_a,
            "{current_a: 3, frequency_hz: 80}, {current_a: 4, frequency_hz: 130}",
        );
        let b = coil(
            100.0,
            "{current_a: 2, frequency_hz: 80, phase_rad: 1.0471975512}, {current_a: -1, frequency_hz: 130}, {current_a: 5, frequency_hz: 200}",
        );
        mean_load(&beside(
            "duration_s: 2, tick_s: 0.02",
            &a,
            &format!("{b}, position_m: [1, 0, 0]"),
        ))[0]
            .x
    };
    // At 1 m these coils attract with 0.1006908 N at 13.7 A.
    let expected_n = -0.1006908 / 13.7_f64.powi(2) * (3.0 * 2.0 * 0.5 - 4.0);
    assert_relative(force_n(100.0), expected_n, 1e-4);
    assert_relative(force_n(2.5), 0.5 * expected_n, 1e-4);
}

#[test]
fn an_ideal_source_induces_a_current_in_a_circuit_beside_it() {
    let source =
        "coils: [{radius_m: 0.35, turns: 100}], coil_drive: [{current_a: 5, frequency_hz: 100}]";
    let shorted = "position_m: [1, 0, 0], coils: [{radius_m: 0.35, turns: 100, circuit: {resistance_ohm: 1, inductance_h: 0.012}}], \
                   coil_drive: [{load_ohm: 0, frequency_hz: 100}]";
    let flight = beside("duration_s: 0.5, emff: {circuits: true}", source, shorted);
    let current_a = |body: usize| {
        last_emff(&flight).bodies[body].coils[0]
            .carried
            .current_a()
            .abs()
    };
    assert_near(current_a(0), 5.0, 1e-12);
    let mutual_h = 1e4 * coaxial_mutual_h(0.35, 0.35, 1.0);
    assert_relative(
        current_a(1),
        5.0 * TAU * 100.0 * mutual_h / (TAU * 1.2_f64).hypot(1.0),
        2e-3,
    );
}
