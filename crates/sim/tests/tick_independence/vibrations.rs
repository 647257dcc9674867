//! Nutation and vibration keep their size and their frequency, at any tick and for a long time.

use super::SampledRun;
use crate::common::greatest;
use lodestone_physics::Vec3;

const CUBESAT: &str = include_str!("../../../../tests/cases/wheel_nutation/s.yaml");
const SLIDER: &str = include_str!("../../../../tests/cases/joint_step/slider.urdf");
const RETRACT: &str = include_str!("../../../../tests/cases/joint_step/retract.yaml");

/// A hub that is an even cube, with a rotor on a free joint along x, which plays no part in a
/// nutation about x.
const HUB_AND_ROTOR: &str = r#"<robot name="r">
    <link name="hub"><inertial><mass value="1"/><inertia ixx="0.002" iyy="0.002" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial></link>
    <link name="rotor"><inertial><mass value="1"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial></link>
    <joint name="spin" type="continuous"><parent link="hub"/><child link="rotor"/><axis xyz="1 0 0"/></joint></robot>"#;

const WHEEL: &str = "wheels: [{axis: [1, 0, 0], max_torque_n_m: 0.005, max_momentum_n_m_s: 0.1}],
    wheel_momentum_n_m_s: [0.1], body_rate_rad_s: [0, 0.002, 0]";

fn body_rates(run: &SampledRun) -> impl Iterator<Item = Vec3> {
    run.samples
        .iter()
        .map(|sample| sample.states[0].body_rate())
}

#[test]
fn a_cubesat_with_a_wheel_keeps_its_energy_at_any_tick() {
    for tick_s in [0.016, 0.5, 1.0] {
        let run = SampledRun::new(CUBESAT, tick_s, 2.0);
        assert!(
            run.energy_drift() < 1e-8,
            "{} at {tick_s} s",
            run.energy_drift()
        );
        assert!(body_rates(&run).all(|rate| (0.001_999..0.004_473).contains(&rate.norm())));
    }
}

#[test]
fn a_small_cube_with_a_strong_wheel_still_nutates_after_an_hour() {
    let text = format!(
        "duration_s: 3600\nbodies: {{a: {{shape: {{box: [0.1, 0.1, 0.1]}}, mass_kg: 1.3, {WHEEL}}}}}"
    );
    let run = SampledRun::new(&text, 0.016, 3600.0);
    // With equal moments, the rate goes round the wheel's axis at the wheel's momentum over the
    // inertia.
    let phase_rad = 3600.0 * 0.1 / (1.3 * 0.01 / 6.0_f64);
    let rate = body_rates(&run).last().unwrap();
    assert!((rate.norm() / 0.002 - 1.0).abs() < 1e-6, "{rate}");
    assert!(
        (rate / 0.002 - Vec3::new(0.0, phase_rad.cos(), phase_rad.sin())).norm() < 1e-3,
        "{rate}"
    );
}

#[test]
fn a_jointed_body_with_a_wheel_nutates_as_the_formula_says() {
    let text =
        format!("{HUB_AND_ROTOR}\nduration_s: 60\nbodies: {{a: {{model: robot.urdf, {WHEEL}}}}}");
    for tick_s in [0.016, 1.0] {
        let rate = body_rates(&SampledRun::new(&text, tick_s, 60.0))
            .last()
            .unwrap();
        let phase_rad = 60.0 * 0.1 / 0.003_f64;
        assert!(
            (rate.norm() / 0.002 - 1.0).abs() < 1e-5,
            "{rate} at {tick_s} s"
        );
        assert!(
            (rate / 0.002 - Vec3::new(0.0, phase_rad.cos(), phase_rad.sin())).norm() < 2e-3,
            "{rate} at {tick_s} s"
        );
    }
}

#[test]
fn a_tumbling_wire_keeps_its_roll_rate() {
    for radius_m in [1e-2, 1e-3, 1e-4] {
        let side_m = 2.0 * radius_m;
        let text = format!(
            "duration_s: 20\nbodies: {{a: {{shape: {{box: [{side_m}, {side_m}, 2]}}, mass_kg: 1, body_rate_rad_s: [1, 0.5, 0.3]}}}}"
        );
        for tick_s in [0.016, 1.0] {
            // About an axis of symmetry, Euler's equation has no torque.
            let worst = greatest(
                body_rates(&SampledRun::new(&text, tick_s, 2.0)).map(|rate| (rate.z - 0.3).abs()),
            );
            assert!(
                worst < 1e-5,
                "{worst} with a radius of {radius_m} m, at {tick_s} s"
            );
        }
    }
}

#[test]
fn a_boom_that_is_drawn_in_keeps_its_adiabatic_invariant() {
    let text = format!("{SLIDER}{}", RETRACT.replace("slider.urdf", "robot.urdf"));
    let inertia_kg_m2 = |length_m: f64| 2e-4 + 2.0 * length_m * length_m;
    for tick_s in [0.016, 1.0] {
        let run = SampledRun::new(&text, tick_s, 6.0);
        let [hinge, slide] = run.samples[1].states[0].linkage.joints[..] else {
            panic!("it has two joints")
        };
        let rad_s = (5000.0 / inertia_kg_m2(slide.position)).sqrt();
        let amplitude_rad = hinge.position.hypot(hinge.velocity / rad_s);
        let expected_rad = 0.001 * (inertia_kg_m2(1.0) / inertia_kg_m2(0.05)).powf(0.25);
        assert!(
            (amplitude_rad / expected_rad - 1.0).abs() < 2e-4,
            "{amplitude_rad} at {tick_s} s"
        );
    }
}

#[test]
fn an_undamped_joint_rings_on_for_ten_thousand_periods() {
    let text = format!(
        "{HUB_AND_ROTOR}\nduration_s: 200\nbodies: {{a: {{model: robot.urdf, fixed: true, joints: {{spin: {{stiffness: 100, position: 0.001}}}}}}}}"
    );
    let drift = SampledRun::new(&text, 0.016, 20.0).energy_drift();
    assert!(drift < 1e-4, "{drift}");
}

#[test]
fn a_wave_far_shorter_than_a_step_gives_its_impulse() {
    let text = format!(
        "{HUB_AND_ROTOR}\nduration_s: 1\nbodies: {{a: {{model: robot.urdf, fixed: true}}}}
script: [{{joints: {{a: {{spin: {{effort: 0, sine: {{amplitude: 1, period_s: 0.0005, cycles: 0.5}}}}}}}}}}]"
    );
    for run in SampledRun::at_both_ticks(&text) {
        let velocity = run.samples[4].states[0].linkage.joints[0].velocity;
        assert!(
            (velocity - 0.0005 / std::f64::consts::PI / 0.001).abs() < 1e-6,
            "{velocity}"
        );
    }
}

#[test]
fn nutation_is_kept_by_a_body_that_takes_the_steps_of_contact() {
    let text = format!(
        "{HUB_AND_ROTOR}\nduration_s: 60\nbodies: {{a: {{model: robot.urdf, adaptive_steps: true, {WHEEL}}}}}"
    );
    let rate = body_rates(&SampledRun::new(&text, 0.25, 60.0))
        .last()
        .unwrap();
    assert!((rate.norm() / 0.002 - 1.0).abs() < 1e-5, "{rate}");
}

#[test]
fn the_peak_of_a_joints_vibration_is_found_between_ticks() {
    // The amplitude goes as the inertia to the power −1/4. At the default tick every sample misses
    // the crest.
    let expected_rad = 0.001 * (2.0002_f64 / 0.0052).powf(0.25);
    for tick_s in [0.016, 0.25] {
        let summary = crate::common::fly(&format!(
            "{}{}\ntick_s: {tick_s}",
            SLIDER.trim_end(),
            RETRACT.replace("slider.urdf", "robot.urdf")
        ))
        .summary;
        let peak_rad = summary.expectations[0].value.unwrap();
        assert!(
            (peak_rad / expected_rad - 1.0).abs() < 1e-3,
            "{peak_rad} at {tick_s} s"
        );
    }
}

#[test]
fn an_accelerometer_reads_a_thrust_that_turns_with_its_body_at_any_tick() {
    for (rate_rad_s, tick_s) in [
        (12.0, 0.016),
        (12.0, 0.25),
        (8.0 * std::f64::consts::PI, 0.25),
    ] {
        let flight = crate::common::fly(&format!(
            "{{duration_s: 1, tick_s: {tick_s}, script: [{{push: {{body: b, force_n: [1, 0, 0], axes: body}}}}],
              mobility: {{sensors: {{accel_noise: 1.0e-12, accel_bias_m_s2: 1.0e-12, accel_bias_walk: 1.0e-12}}}},
              bodies: {{b: {{shape: {{sphere: 0.1}}, mass_kg: 1, body_rate_rad_s: [0, 0, {rate_rad_s}], imu: {{}}}}}}}}"
        ));
        let reading = flight.end().tick.navigation_readings[0].imu.specific_force;
        assert!(
            (reading - Vec3::x()).norm() < 1e-6,
            "{reading} at {rate_rad_s} rad/s and {tick_s} s"
        );
    }
}
