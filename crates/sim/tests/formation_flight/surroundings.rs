//! The Earth's field, orbit, wheels, and a pair that spins with no control.

use crate::common::{Flight, assert_near, fly, greatest, link};
use crate::{RINGS, last_emff, pair};
use lodestone_physics::{Vec3, heading};
use std::f64::consts::{PI, TAU};

const ORBIT_RAD_S: f64 = 1.126378e-3;
/// The world for which the closed forms hold: a spherical Earth with an axial dipole.
const SIMPLE_ORBIT: &str =
    "world: orbit, environment: {orbit: {j2: false, equator_field_t: 3.0e-5}}";

fn in_orbit(duration_s: f64, body: &str) -> Flight {
    fly(&format!(
        "{{{SIMPLE_ORBIT}, duration_s: {duration_s}, tick_s: {}, bodies: {{a: {{{body}}}}}}}",
        duration_s / 6000.0 + 1e-9
    ))
}

#[test]
fn the_earths_field_turns_a_coil_on_dc_and_not_on_ac() {
    let torque = |frequency_hz: f64| {
        let body = format!(
            "{RINGS}, fixed: true, coil_drive: [{{current_a: 13.7, frequency_hz: {frequency_hz}}}]"
        );
        last_emff(&fly(&format!(
            "{{duration_s: 0, environment: {{magnetic_field_t: [0, 3.0e-5, 0]}}, bodies: {{a: {{{body}}}}}}}"
        )))
        .loads[0]
            .wrench
            .torque
    };
    assert_near(torque(0.0).z, 0.0158171, 5e-8);
    assert_eq!(torque(83.882), Vec3::zeros());
}

#[test]
fn a_magnetometer_reads_its_own_coils_in_its_own_axes() {
    let body = "model: emff_sat, coil_current_a: [2, 0, 0], magnetometer: {noise_t: 0, position_m: [0.1, 0, 0], orientation: [0, 0, 1, 1]}";
    let field_t = last_emff(&fly(&format!(
        "{{duration_s: 0, bodies: {{a: {{{body}}}}}}}"
    )))
    .bodies[0]
        .field_t
        .unwrap();
    let on_axis = 4e-7 * PI * 200.0 * 0.35_f64.powi(2) / (2.0 * 0.35_f64.hypot(0.1).powi(3));
    assert!((field_t + Vec3::y() * on_axis).norm() < 1e-15);
}

#[test]
fn the_earths_field_is_a_dipoles_seen_from_the_orbit() {
    let flight = in_orbit(
        TAU / ORBIT_RAD_S,
        "shape: {sphere: 0.1}, mass_kg: 1, magnetometer: {}",
    );
    for now in flight.finished().step_by(500) {
        let angle = ORBIT_RAD_S * (now.tick.index as f64 + 0.5) * flight.scenario.world.tick_s();
        let node = Vec3::x();
        let normal = Vec3::new(0.0, -0.9006_f64.sin(), 0.9006_f64.cos());
        let up = node * angle.cos() + normal.cross(&node) * angle.sin();
        // The Earth's moment points south.
        let field_t = (Vec3::z() - up * (3.0 * up.z)) * (3e-5 * (6371.2_f64 / 6798.137).powi(3));
        let expected = Vec3::from([up, normal.cross(&up), normal].map(|axis| axis.dot(&field_t)));
        assert!((now.answers.emff.bodies[0].field_t.unwrap() - expected).norm() < 1e-10);
    }
}

#[test]
fn a_body_drifts_in_orbit_as_clohessy_and_wiltshire_say() {
    let period_s = TAU / ORBIT_RAD_S;
    let body = "shape: {sphere: 0.1}, mass_kg: 1";
    let drifted = in_orbit(period_s, &format!("{body}, position_m: [1, 0, 0.5]"))
        .last(0)
        .position();
    assert!(
        (drifted - Vec3::new(1.0, -37.699, 0.5)).norm() < 1e-3,
        "{drifted}"
    );
    let closed = in_orbit(
        period_s,
        &format!(
            "{body}, position_m: [1, 0, 0], velocity_m_s: [0, {}, 0]",
            -2.0 * ORBIT_RAD_S
        ),
    );
    assert!((closed.last(0).position() - Vec3::x()).norm() < 1e-4);
}

#[test]
fn the_gravity_gradient_makes_a_long_body_librate_whether_it_is_rigid_or_jointed() {
    // In pitch, ω² = 3n²(Iyy − Ixx)/Izz. The inertias are 1, 3 and 3.
    let half_period_s = PI / (ORBIT_RAD_S * 2_f64.sqrt());
    for joint in [r#""fixed">"#, r#""continuous"><axis xyz="1 0 0"/>"#] {
        let urdf = format!(
            r#"<robot name="r">{}{}<joint name="j" type={joint}<parent link="a"/><child link="b"/></joint></robot>"#,
            link("a", 1.0, "-1 0 0", [0.5; 3]),
            link("b", 1.0, "1 0 0", [0.5; 3])
        );
        let body = "{model: robot.urdf, orientation: [0, 0, 0.001, 1]}";
        let flight = fly(&format!(
            "{urdf}{{{SIMPLE_ORBIT}, duration_s: {}, tick_s: 1, bodies: {{a: {body}}}}}",
            half_period_s.round()
        ));
        assert_near(heading(&flight.last(0).pose.rotation), -0.002, 1e-7);
        assert_near(heading(&flight.state(986, 0).pose.rotation), 0.0, 2e-6);
    }
}

#[test]
fn a_spinning_sphere_keeps_its_axis_among_the_stars() {
    let flight = in_orbit(
        0.25 * TAU / ORBIT_RAD_S,
        &format!(
            "shape: {{sphere: 0.1}}, mass_kg: 1, body_rate_rad_s: [0.01, 0, {}]",
            -ORBIT_RAD_S
        ),
    );
    assert!((flight.last(0).pose.rotation * Vec3::x() + Vec3::y()).norm() < 1e-5);
}

#[test]
fn a_wheel_turns_its_body_the_other_way_within_its_limits() {
    let flight = fly(
        "{duration_s: 24, bodies: {a: {model: emff_sat}}, script: [{wheels: {a: [0, 0, 0.2]}}]}",
    );
    assert_near(
        flight.state(500, 0).body_rate().z,
        -0.05 * 8.0 / 1.375,
        1e-12,
    );
    assert_near(flight.last(0).wheels[2].momentum_n_m_s, 1.0, 1e-12);
    assert!(
        greatest(
            flight
                .finished()
                .map(|now| now.totals().momentum.torque.norm())
        ) < 1e-13
    );
}

/// Flies a pair that circles at 1 m and 13.7 A, each vehicle starting `off_m` outside the circle.
fn spinning(model: &str, force_n: f64, yaw_inertia: f64, off_m: f64, duration_s: f64) -> Flight {
    let rate = (2.0 * force_n / 24.578).sqrt();
    let keys = |side: f64| {
        format!(
            "coil_current_a: [13.7], position_m: [{}, 0, 0], velocity_m_s: [0, {}, 0], body_rate_rad_s: [0, 0, {rate}]",
            side * (0.5 + off_m),
            side * 0.5 * rate
        )
    };
    fly(&pair(
        duration_s,
        &format!("model: {model}"),
        &keys(-1.0),
        &keys(1.0),
    )
    .replace("0.711", &yaw_inertia.to_string()))
}

#[test]
fn a_pair_spins_with_the_period_and_diverges_at_the_rate_that_were_worked_out() {
    for (model, force_n, period_s) in [("exact", 0.1006908, 69.413), ("dipole", 0.166788, 53.933)] {
        let position = spinning(model, force_n, 0.711, 0.0, 16.0)
            .last(1)
            .position();
        assert_near(TAU * 16.0 / position.y.atan2(position.x), period_s, 1e-3);
    }
    // A body with next to no inertia keeps its axis on the line of centres.
    for (yaw_inertia, e_fold_s, duration_s) in [(0.001, 27.8, 150.0), (0.711, 15.1, 100.0)] {
        let [on, off] =
            [0.0, 1e-7].map(|off_m| spinning("exact", 0.1006908, yaw_inertia, off_m, duration_s));
        let gap = |tick: usize| {
            off.state(tick, 1).position().norm() - on.state(tick, 1).position().norm()
        };
        // Differences leave out the steady offset that comes of the angular momentum.
        let last = on.ticks.len() - 1;
        let growth = (gap(last) - gap(last - 1000)) / (gap(last - 1000) - gap(last - 2000));
        println!("an error grows by e in {:.2} s", 16.0 / growth.ln());
        assert_near(16.0 / growth.ln(), e_fold_s, 0.01 * e_fold_s);
    }
}
