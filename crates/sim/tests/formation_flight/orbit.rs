//! Motion in orbit, the air, sunlight and the Earth's field, against closed forms and against an
//! integration in inertial axes.

use crate::common::{Flight, assert_near, assert_relative, fly, load};
use lodestone_physics::orbit::{EARTH_GM, EQUATOR_RADIUS_M, standard_density_kg_m3};
use lodestone_physics::{Mat3, Vec3};
use std::f64::consts::{PI, TAU};

const RADIUS_M: f64 = 6_878_137.0;
const BALL: &str = "shape: {sphere: 0.2}, mass_kg: 50";
/// The keys that leave only the gravity of a spherical Earth.
const KEPLER: &str = "j2: false, drag: false, sunlight_pressure: false";

fn orbit_rad_s() -> f64 {
    (EARTH_GM / RADIUS_M.powi(3)).sqrt()
}

fn in_orbit(orbit: &str, duration_s: f64, tick_s: f64, body: &str) -> Flight {
    fly(&format!(
        "{{world: orbit, environment: {{orbit: {{{orbit}}}}}, duration_s: {duration_s}, tick_s: {tick_s}, bodies: {{a: {{{body}}}}}}}"
    ))
}

/// Advances a position and a velocity in axes whose z is the Earth's, by Runge-Kutta steps of 1 s.
fn orbit_by_newton(mut state: [Vec3; 2], j2: f64, seconds: u32) -> [Vec3; 2] {
    let rate = |[position, velocity]: [Vec3; 2]| {
        let radius_m = position.norm();
        let sine_squared = (position.z / radius_m).powi(2);
        let flattening = Vec3::new(1.0, 1.0, 3.0).add_scalar(-5.0 * sine_squared)
            * (1.5 * j2 * (EQUATOR_RADIUS_M / radius_m).powi(2));
        [
            velocity,
            position.component_mul(&flattening.add_scalar(1.0)) * (-EARTH_GM / radius_m.powi(3)),
        ]
    };
    let after = |state: [Vec3; 2], rate: [Vec3; 2], step_s: f64| {
        [0, 1].map(|part| state[part] + rate[part] * step_s)
    };
    for _ in 0..seconds {
        let first = rate(state);
        let second = rate(after(state, first, 0.5));
        let third = rate(after(state, second, 0.5));
        let fourth = rate(after(state, third, 1.0));
        state = [0, 1].map(|part| {
            state[part] + (first[part] + (second[part] + third[part]) * 2.0 + fourth[part]) / 6.0
        });
    }
    state
}

#[test]
fn a_body_far_ahead_on_the_axis_is_above_the_orbit_and_falls_behind() {
    for (start_m, end_m) in [(10_000.0, 5872.0), (1000.0, 958.7)] {
        let body = format!("{BALL}, position_m: [0, {start_m}, 0]");
        let flight = in_orbit(
            &format!("radius_m: {RADIUS_M}, j2: false"),
            86400.0,
            1.0,
            &body,
        );
        assert_relative(flight.last(0).position().y, end_m, 1e-4);
    }
}

#[test]
fn relative_motion_about_an_eccentric_orbit_with_j2_is_that_of_two_orbits() {
    // In 2000 the Earth's axis was z of the inertial axes, to within its nutation.
    let chief = [Vec3::new(7.0e6, 0.0, 0.0), Vec3::new(300.0, 5500.0, 6500.0)];
    let deputy = [
        chief[0] + Vec3::new(2000.0, 30_000.0, -8000.0),
        chief[1] + Vec3::new(-20.0, 3.0, 1.0),
    ];
    let state = |[position, velocity]: [Vec3; 2]| {
        format!(
            "{{frame: inertial, position_m: {:?}, velocity_m_s: {:?}}}",
            position.as_slice(),
            velocity.as_slice()
        )
    };
    for (has_j2, j2, tolerance_m) in [(false, 0.0, 1e-3), (true, 1.082_626_68e-3, 0.3)] {
        let orbit = format!(
            "epoch: '2000-01-01T12:00:00Z', j2: {has_j2}, state: {}",
            state(chief)
        );
        let flight = in_orbit(
            &orbit,
            12000.0,
            1.0,
            &format!("{BALL}, orbit_state: {}", state(deputy)),
        );
        let [[position, velocity], [deputy_m, _]] =
            [chief, deputy].map(|start| orbit_by_newton(start, j2, 12000));
        let up = position.normalize();
        let normal = position.cross(&velocity).normalize();
        let expected_m =
            Mat3::from_columns(&[up, normal.cross(&up), normal]).tr_mul(&(deputy_m - position));
        let error_m = (flight.last(0).position() - expected_m).norm();
        println!(
            "with J2 {has_j2}: {error_m:e} m off, at {:.0} m",
            expected_m.norm()
        );
        assert!(error_m < tolerance_m);
    }
}

#[test]
fn drag_carries_a_body_ahead_and_down_as_clohessy_and_wiltshire_say() {
    let period_s = 5677.0;
    let text = format!(
        "{{world: orbit, environment: {{air_density_kg_m3: 5.0e-13, orbit: {{radius_m: {RADIUS_M}, j2: false}}}}, \
         duration_s: {period_s}, tick_s: 1, bodies: {{a: {{{BALL}, drag_area_m2: 1.1}}}}}}"
    );
    let accel_m_s2 = 0.5 * 5e-13 * (orbit_rad_s() * RADIUS_M).powi(2) * 1.1 / 50.0;
    let position_m = fly(&text).last(0).position();
    assert_relative(position_m.y, 1.5 * accel_m_s2 * period_s * period_s, 1e-3);
    assert_relative(
        position_m.x,
        -2.0 * accel_m_s2 * period_s / orbit_rad_s(),
        1e-3,
    );
}

#[test]
fn the_standard_atmosphere_turns_with_the_earth_and_its_drag_has_a_torque() {
    // The U.S. Standard Atmosphere of 1976.
    for (altitude_km, density) in [
        (200.0, 2.541e-10),
        (400.0, 2.803e-12),
        (500.0, 5.215e-13),
        (800.0, 1.136e-14),
    ] {
        assert_relative(standard_density_kg_m3(altitude_km * 1e3), density, 2e-3);
    }
    let body =
        "shape: {sphere: 0.2}, mass_kg: 50, drag_area_m2: 1.1, pressure_centre_m: [0.1, 0, 0]";
    let orbit = format!("radius_m: {RADIUS_M}, inclination_rad: 0, density_factor: 2");
    let flight = in_orbit(&orbit, 1.0, 1.0, body);
    let frame = flight
        .scenario
        .world
        .settings
        .environment
        .frame(0.0)
        .orbit
        .unwrap();
    let speed_m_s = frame.velocity_m_s.y - 7.292115e-5 * RADIUS_M;
    let drag_n = 0.5 * 2.0 * 5.215e-13 * speed_m_s.powi(2) * 1.1;
    assert_relative(flight.last(0).root().velocity.y, -drag_n / 50.0, 3e-3);
    assert_relative(flight.last(0).root().omega.z, -0.1 * drag_n / 0.8, 3e-3);
    assert_eq!(
        in_orbit("drag: false", 1.0, 1.0, body).last(0).position(),
        Vec3::zeros()
    );
}

#[test]
fn sunlight_presses_on_a_black_area_and_twice_as_hard_on_a_mirror() {
    // On 4 April the Earth is one astronomical unit from the Sun.
    let orbit = "epoch: '2025-04-04T00:00:00Z', drag: false, eclipses: false";
    let black = in_orbit(orbit, 1.0, 1.0, &format!("{BALL}, sunlight_area_m2: 2"));
    let velocity = black.last(0).root().velocity;
    assert_relative(velocity.norm(), 2.0 * 1361.0 / 299_792_458.0 / 50.0, 2e-3);
    let panel = format!(
        "{BALL}, panels: [{{area_m2: 2, reflectance: 1, normal: {:?}}}]",
        velocity.as_slice()
    );
    assert_relative(
        in_orbit(orbit, 1.0, 1.0, &panel)
            .last(0)
            .root()
            .velocity
            .norm(),
        2.0 * velocity.norm(),
        1e-4,
    );
}

#[test]
fn at_the_equinox_a_panel_charges_the_battery_by_day_and_the_shadow_lasts_as_geometry_says() {
    let orbit = format!(
        "epoch: '2025-03-20T09:00:00Z', radius_m: {RADIUS_M}, inclination_rad: 0, {KEPLER}"
    );
    let body = format!(
        "{BALL}, panels: [{{area_m2: 1, efficiency: 0.3}}], battery: {{capacity_j: 1.0e7, charge_j: 1.0e6, load_w: 20}}"
    );
    let period_s = TAU / orbit_rad_s();
    let flight = in_orbit(&orbit, period_s.round(), 1.0, &body);
    let reports = || flight.finished().map(|now| &now.answers.emff.bodies[0]);
    let shadow_s: f64 = reports()
        .map(|report| 1.0 - report.sunlight.unwrap().visible_share)
        .sum();
    assert_relative(
        shadow_s,
        period_s * (EQUATOR_RADIUS_M / RADIUS_M).asin() / PI,
        1e-3,
    );
    // A panel that faces up has 1/π of its full power on average. The Sun is 0.9959 AU away.
    let income_w = 0.3 * 1361.0 / 0.9959_f64.powi(2) / PI - 20.0;
    let charge_j = reports()
        .next_back()
        .unwrap()
        .power
        .unwrap()
        .charge_j
        .unwrap();
    assert_relative(charge_j - 1e6, income_w * period_s, 2e-3);
}

#[test]
fn the_turning_of_the_earths_field_spins_up_a_shell() {
    // In a polar orbit the mean torque on a shell that spins at ω is K·B²·(4.5·n − 2.5·ω), for the
    // field B over the equator.
    let field_t = 3e-5 * (6_371_200.0 / RADIUS_M).powi(3);
    let decay_per_s = 2.5 * (PI * 0.25).powi(2) / 6.732e-5 * field_t * field_t / 2.827;
    let shell = "shape: {sphere: 0.5}, mass_kg: 17, inertia_kg_m2: [[2.827, 0, 0], [0, 2.827, 0], [0, 0, 2.827]]";
    let ring = |axis| {
        format!(
            "{{radius_m: 0.5, turns: 1, axis: {axis}, circuit: {{resistance_ohm: 6.732e-5, inductance_h: 9.870e-7}}}}"
        )
    };
    let rings = format!(
        "coils: [{}], coil_drive: [{{load_ohm: 0}}, {{load_ohm: 0}}, {{load_ohm: 0}}]",
        ["[1, 0, 0]", "[0, 1, 0]", "[0, 0, 1]"].map(ring).join(", ")
    );
    let hull = "conductors: {hull: {sphere: 0.5, thickness_m: 0.002, conductivity_s_m: 3.5e7}}";
    for metal in [rings.as_str(), hull] {
        for rate_rad_s in [-orbit_rad_s(), 0.0] {
            let gain_rad_s =
                (0.8 * orbit_rad_s() - rate_rad_s) * (1.0 - f64::exp(-decay_per_s * 5677.0));
            let flight = fly(&format!(
                "{{world: orbit, environment: {{orbit: {{radius_m: {RADIUS_M}, inclination_rad: 1.5707963, j2: false, equator_field_t: 3.0e-5}}}}, \
                 duration_s: 5677, tick_s: 1, emff: {{circuits: true}}, bodies: {{a: {{{shell}, {metal}, body_rate_rad_s: [0, 0, {rate_rad_s}]}}}}}}"
            ));
            let gained_rad_s = flight.last(0).body_rate().z - rate_rad_s;
            println!("the shell gains {gained_rad_s:e} rad/s");
            assert_relative(gained_rad_s, gain_rad_s, 0.003);
        }
    }
}

#[test]
fn elements_and_a_two_line_set_give_their_orbits() {
    let frame_of = |orbit: &str| {
        let scenario = load(&format!(
            "{{world: orbit, duration_s: 1, environment: {{orbit: {{{orbit}}}}}}}"
        ));
        scenario
            .world
            .settings
            .environment
            .frame(0.0)
            .orbit
            .unwrap()
    };
    let perigee =
        frame_of("elements: {semi_major_axis_m: 2.0e7, eccentricity: 0.6, inclination_rad: 1.1}");
    assert_near(perigee.radius_m, 8e6, 1e-6);
    assert_relative(perigee.velocity_m_s.y, (EARTH_GM * 1.6 / 8e6).sqrt(), 1e-12);

    // Vanguard 1 is at 7022.465, −1400.083, 0.040 km at its epoch, by Vallado's test of SGP4.
    let vanguard = frame_of(
        "tle: ['1 00005U 58002B   00179.78495062  .00000023  00000-0  28098-4 0  4753', \
         '2 00005  34.2682 348.7242 1859667 331.7664  19.3264 10.82419157413667']",
    );
    assert_near(
        vanguard.radius_m,
        Vec3::new(7_022_465.3, -1_400_083.0, 40.0).norm(),
        1.0,
    );
    assert_near(
        vanguard.velocity_m_s.norm(),
        Vec3::new(1893.841, 6405.894, 4534.807).norm(),
        0.01,
    );
}
