//! Magnets and coils that move fast for their tick.

use crate::common::link;
use crate::{LONG_TICK_S, Random, SHORT_TICK_S, SampledRun, common, seeds};
use lodestone_physics::{BodyId, Vec3, heading};
use lodestone_sim::Status;
use rayon::prelude::*;
use std::f64::consts::TAU;

/// The peak contact force when two 1 kg cubes are drawn together from rest by magnets 1 cm under
/// their faces. Their energy gives the speed at which they touch, and RK4 follows the default
/// material from there.
fn capture_peak_n(moment_a_m2: f64, first_gap_m: f64) -> f64 {
    let reduced_mass_kg = 0.5;
    let pull = 6e-7 * moment_a_m2 * moment_a_m2;
    let push_n = |gap_m: f64, rate_m_s: f64| {
        let onset = (-gap_m / 1e-4).clamp(0.0, 1.0);
        (1e6 * (-gap_m).max(0.0).powf(1.5)
            - 1000.0 * onset * onset * (3.0 - 2.0 * onset) * rate_m_s)
            .max(0.0)
    };
    let rates = |state: Vec3| {
        Vec3::new(
            state.y,
            (push_n(state.x, state.y) - pull / (0.02 + state.x).powi(4)) / reduced_mass_kg,
            0.0,
        )
    };
    let gained_j = pull / 3.0 * (0.02_f64.powi(-3) - (0.02 + first_gap_m).powi(-3));
    let mut state = Vec3::new(0.0, -(2.0 * gained_j / reduced_mass_kg).sqrt(), 0.0);
    let step_s = 1e-7;
    let mut peak_n = 0.0_f64;
    for _ in 0..20_000 {
        let first = rates(state);
        let second = rates(state + first * (0.5 * step_s));
        let third = rates(state + second * (0.5 * step_s));
        let fourth = rates(state + third * step_s);
        state += (first + (second + third) * 2.0 + fourth) * (step_s / 6.0);
        peak_n = peak_n.max(push_n(state.x, state.y));
    }
    peak_n
}

#[test]
fn the_load_of_a_capture_by_magnets_does_not_depend_on_where_the_tick_falls() {
    let case = include_str!("../../../../tests/cases/magnet_tick/s.yaml");
    assert!(capture_peak_n(3.0, 0.05).round() == 850.0);
    for (position_m, tick_s) in [
        (0.15, 0.016),
        (0.151, 0.016),
        (0.152, 0.016),
        (0.153, 0.016),
        (0.154, 0.25),
    ] {
        let text = case
            .replace("[1, 0, 0]", "[3, 0, 0]")
            .replace("[0.15, 0, 0]", &format!("[{position_m}, 0, 0]"))
            .replace(
                "duration_s: 120",
                &format!("duration_s: 1\ntick_s: {tick_s}"),
            );
        let peak_n = common::fly(&text).summary.contacts[0].peak_force_n;
        let error = peak_n / capture_peak_n(3.0, position_m - 0.1) - 1.0;
        println!("from {position_m} m at a tick of {tick_s} s: {peak_n} N, {error:.1e} off");
        assert!(error.abs() < 1e-3);
    }
}

#[test]
fn coils_that_contact_keeps_apart_do_not_stop_the_run_at_a_coarse_tick() {
    let summary = common::fly(include_str!(
        "../../../../tests/cases/wires_cross_coarse_tick/s99.yaml"
    ))
    .summary;
    assert_eq!(summary.status, Status::Done, "{summary}");
}

#[test]
fn a_compass_needle_swings_at_its_own_period_even_if_the_tick_is_longer() {
    // Its inertia is 4e-5 kg·m², and it starts 0.002 rad off the field.
    let text = "duration_s: 5\nenvironment: {magnetic_field_t: [0.02, 0, 0]}\nbodies:\n  \
        needle: {shape: {sphere: 0.01}, mass_kg: 1, orientation: [0, 0, 0.001, 1], magnets: [{moment_a_m2: [2, 0, 0]}]}";
    let rate_rad_s = (2.0 * 0.02 / 4e-5_f64).sqrt();
    for run in SampledRun::at_both_ticks(text) {
        for (index, sample) in run.samples.iter().enumerate() {
            let expected_rad = 0.002 * (rate_rad_s * index as f64 * LONG_TICK_S).cos();
            assert!((heading(&sample.states[0].pose.rotation) - expected_rad).abs() < 2e-6);
        }
    }
}

#[test]
fn a_magnet_that_is_struck_within_a_tick_feels_the_field_along_its_new_path() {
    // The deflection is a 3,000th of the speed, so the blow itself must be followed more closely
    // than usual.
    let text = "duration_s: 1\ncontact: {tolerance: 1.0e-9}\nbodies:\n  \
        post: {shape: {sphere: 0.01}, fixed: true, position_m: [0, 0.3, 0], magnets: [{moment_a_m2: [0, 300, 0]}]}\n  \
        puck: {shape: {sphere: 0.05}, mass_kg: 1, magnets: [{moment_a_m2: [0, 0.1, 0]}]}\n  \
        ball: {shape: {sphere: 0.05}, mass_kg: 1, position_m: [-0.2, 0, 0], velocity_m_s: [2, 0, 0]}";
    let [short, long] =
        SampledRun::at_both_ticks(text).map(|run| run.samples[4].states[1].velocity_world.y);
    assert!(
        short > 1e-4 && (long / short - 1.0).abs() < 1e-4,
        "{long} is not {short}"
    );
}

/// Two coils 1 m apart, the second a quarter turn ahead in phase and at `frequency_hz`. Returns how
/// far it drifts.
fn beat_drift_m(frequency_hz: f64, tick_s: f64, emff: &str) -> f64 {
    let vehicle = "shape: {sphere: 0.1}, mass_kg: 250, coils: [{radius_m: 0.35, turns: 100}]";
    let text = format!(
        "duration_s: 5\nemff: {{{emff}}}\nbodies:\n  \
         a: {{{vehicle}, coil_drive: [{{current_a: 10, frequency_hz: 80}}]}}\n  \
         b: {{{vehicle}, position_m: [1, 0, 0], coil_drive: [{{current_a: 10, frequency_hz: {frequency_hz}, phase_rad: {}}}]}}",
        TAU / 4.0
    );
    SampledRun::new(&text, tick_s, 5.0).samples[1].states[1]
        .position()
        .x
        - 1.0
}

#[test]
fn near_frequencies_beat_at_any_tick() {
    // The pull of RINGS coils at 1 m is 0.1006908 N at 13.7 A.
    let accel_m_s2 = 0.1006908 * (10.0_f64 / 13.7).powi(2) / 250.0;
    for beat_hz in [0.99, 1.0, 1.01, 4.0, 30.0] {
        let omega = TAU * beat_hz;
        let expected_m = accel_m_s2 / omega * (5.0 - (omega * 5.0).sin() / omega);
        for tick_s in [0.02, LONG_TICK_S] {
            let drift_m = beat_drift_m(80.0 + beat_hz, tick_s, "");
            assert!(
                (drift_m / expected_m - 1.0).abs() < 2e-3,
                "{drift_m} is not {expected_m}, at {beat_hz} Hz"
            );
        }
    }
    // The ripple at 161 Hz adds a drift of its own.
    let resolved_m = beat_drift_m(81.0, LONG_TICK_S, "ac: resolved");
    assert!((resolved_m / (accel_m_s2 * 5.0 / TAU * (1.0 + 1.0 / 161.0)) - 1.0).abs() < 2e-3);
}

#[test]
fn a_rotor_that_turns_at_the_drives_frequency_is_braked() {
    let field_t = 4e-7 * std::f64::consts::PI * 1000.0 * 0.35_f64.powi(2)
        / (2.0 * 0.35_f64.hypot(0.8).powi(3));
    let torque_n_m = 10.0 * field_t / 2_f64.sqrt();
    for (frequency_hz, tick_s) in [
        (2.0, 0.016),
        (2.0, LONG_TICK_S),
        (60.0, 0.0005),
        (60.0, LONG_TICK_S),
    ] {
        let flight = common::fly(&format!(
            "duration_s: 2\ntick_s: {tick_s}\nbodies:\n  \
             stator: {{shape: {{sphere: 0.01}}, fixed: true, coils: [{{radius_m: 0.35, turns: 100}}], \
                       coil_drive: [{{current_a: 10, frequency_hz: {frequency_hz}}}]}}\n  \
             rotor: {{shape: {{sphere: 0.1}}, mass_kg: 50, position_m: [0.8, 0, 0], rpy_deg: [0, 0, 90], \
                      body_rate_rad_s: [0, 0, {}], magnets: [{{moment_a_m2: [10, 0, 0]}}]}}",
            TAU * frequency_hz
        ));
        let lost_rad_s = TAU * frequency_hz - flight.last(1).angular_velocity_world.z;
        assert!(
            (lost_rad_s / (torque_n_m * 2.0 / 0.2) - 1.0).abs() < 2e-3,
            "{lost_rad_s} at {frequency_hz} Hz"
        );
        // The tick reports the mean of what acted, and not the average for a rotor at rest.
        let reported = flight
            .ticks
            .iter()
            .flat_map(|now| &now.tick.last_step.magnetic_loads)
            .filter(|load| load.body == BodyId(1));
        let impulse: f64 = reported.map(|load| load.wrench.torque.z * tick_s).sum();
        assert!((impulse / (-0.2 * lost_rad_s) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_levitated_disc_rises_alike_however_stiff_its_source_and_whatever_the_tick() {
    let case = include_str!("../../../../tests/cases/resolved_substeps/s.yaml");
    let variants = [
        ("1000", 0.016, "resolved"),
        ("10000", 0.004, "resolved"),
        ("10000", 0.032, "averaged"),
    ];
    variants
        .into_par_iter()
        .for_each(|(resistance_ohm, tick_s, ac)| {
            let text = case
                .replace(
                    "resistance_ohm: 1000}",
                    &format!("resistance_ohm: {resistance_ohm}}}"),
                )
                .replace("duration_s: 0.096", "duration_s: 0.064")
                .replace("ac: resolved", &format!("ac: {ac}"));
            let gap_m = SampledRun::new(&text, tick_s, 0.064).samples[1].states[1]
                .position()
                .z
                - 0.0015;
            println!("{resistance_ohm} Ω, {ac}, at a tick of {tick_s} s: {gap_m} m");
            // From SciPy's solve_ivp, for the same rings under an ideal source, on a floor that
            // pushes but does not pull.
            assert!((gap_m - 0.017448).abs() < 2e-5);
        });
}

#[test]
fn a_magnet_bounces_off_a_superconducting_ring_with_the_speed_that_it_came_with() {
    let text = "duration_s: 2\nemff: {circuits: true}\nbodies:\n  \
        ring: {shape: {sphere: 0.001}, fixed: true, collide: false, coil_drive: [{load_ohm: 0}], \
               coils: [{radius_m: 0.05, turns: 1, circuit: {resistance_ohm: 1.0e-9, inductance_h: 2.0e-7}}]}\n  \
        magnet: {shape: {sphere: 0.02}, mass_kg: 0.1, position_m: [-0.5, 0, 0], velocity_m_s: [0.5, 0, 0], \
                 magnets: [{moment_a_m2: [20, 0, 0]}]}";
    for run in SampledRun::at_both_ticks(text) {
        // The ring keeps its flux, so its current holds (Φ − Φ₀)²/2L. Its resistance takes about a
        // thousandth of that.
        let flux_wb =
            |x_m: f64| 2e-7 * std::f64::consts::PI * 20.0 * 0.0025 / x_m.hypot(0.05).powi(3);
        for magnet in run.samples.iter().map(|sample| &sample.states[1]) {
            let stored_j = (flux_wb(magnet.position().x) - flux_wb(0.5)).powi(2) / 4e-7;
            assert!(
                ((0.05 * magnet.velocity_world.norm_squared() + stored_j) / 0.0125 - 1.0).abs()
                    < 2e-3
            );
        }
        assert!(run.samples[8].states[1].velocity_world.x < -0.49);
    }
}

/// Two or three bodies about a metre apart, with magnets, coils and wheels.
struct RandomMagnets {
    text: String,
    /// Nothing is fixed, and there is no field of the world's own.
    keeps_momentum: bool,
    /// Every current is steady and prescribed, and nothing can touch.
    keeps_energy: bool,
}

impl RandomMagnets {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (has_circuits, has_field, has_post) =
            (random.chance(0.3), random.chance(0.3), random.chance(0.2));
        let carrier_hz = [0.0, 0.0, random.magnitude(0.3, 30.0), 80.0][random.below(4)];
        let field_t = random.list(if has_field { 1e-4 } else { 0.0 });
        let mut text = format!(
            "duration_s: 2\nemff: {{circuits: {has_circuits}}}\nenvironment: {{magnetic_field_t: {field_t}}}\nbodies:\n"
        );
        let mut script = String::new();
        let mut has_battery = false;
        for body in 0..2 + random.below(2) {
            let position_m = [Vec3::zeros(), Vec3::x(), Vec3::y()][body] + random.vector(0.1);
            let mut keys = vec![
                format!(
                    "shape: {{box: [0.2, {}, 0.3]}}, collide: false",
                    random.between(0.1, 0.3)
                ),
                format!(
                    "mass_kg: {}, position_m: {:?}",
                    random.magnitude(3.0, 30.0),
                    position_m.as_slice()
                ),
                format!("rpy_deg: {}", random.list(90.0)),
            ];
            if has_post && body == 0 {
                keys.push("fixed: true".into());
            } else {
                let rate_rad_s = random.magnitude(0.01, 5.0);
                keys.push(format!(
                    "velocity_m_s: {}, body_rate_rad_s: {}",
                    random.list(0.04),
                    random.list(rate_rad_s)
                ));
                if random.chance(0.3) {
                    keys.push(
                        "wheels: [{axis: [0, 1, 0], max_torque_n_m: 0.1, max_momentum_n_m_s: 1}]"
                            .into(),
                    );
                    keys.push(format!(
                        "wheel_momentum_n_m_s: [{}]",
                        random.between(-1.0, 1.0)
                    ));
                }
            }
            if random.chance(0.4) {
                keys.push(format!(
                    "magnets: [{{moment_a_m2: {}, position_m: {}}}]",
                    random.list(100.0),
                    random.list(0.08)
                ));
            } else {
                let resistance_ohm = random.magnitude(0.05, 100.0);
                keys.push(format!(
                    "coils: [{{radius_m: {}, turns: 100, axis: {}, position_m: {}, \
                     circuit: {{resistance_ohm: {resistance_ohm}, inductance_h: 0.01}}}}]",
                    random.between(0.1, 0.2),
                    random.list(1.0),
                    random.list(0.05)
                ));
                let frequency_hz = if carrier_hz > 0.0 && random.chance(0.5) {
                    carrier_hz + random.magnitude(0.01, 5.0)
                } else {
                    carrier_hz
                };
                let drive = |current_a: f64| {
                    format!("[{{current_a: {current_a}, frequency_hz: {frequency_hz}}}]")
                };
                let current_a = random.between(5.0, 15.0);
                if has_circuits && body > 0 && random.chance(0.3) {
                    keys.push("coil_drive: [{load_ohm: 0}]".into());
                } else {
                    keys.push(format!("coil_drive: {}", drive(current_a)));
                }
                if random.chance(0.2) {
                    let charge_j =
                        resistance_ohm * current_a * current_a * random.between(0.5, 2.0);
                    keys.push(format!(
                        "battery: {{capacity_j: {charge_j}, charge_j: {charge_j}}}"
                    ));
                    has_battery = true;
                }
                if random.chance(0.2) {
                    script += &format!(
                        "{{at_s: 0.75, drive: {{b{body}: {}}}}}, ",
                        drive(-0.5 * current_a)
                    );
                }
            }
            text += &format!("  b{body}: {{{}}}\n", keys.join(", "));
        }
        Self {
            text: format!("{text}script: [{script}]"),
            keeps_momentum: !has_field && !has_post,
            keeps_energy: !has_circuits && !has_battery && carrier_hz == 0.0 && script.is_empty(),
        }
    }
}

#[test]
fn random_worlds_of_magnets_and_coils_agree_at_both_ticks_and_keep_what_they_should() {
    let check = |seed: u64| {
        let world = RandomMagnets::new(seed);
        let [short, long] = SampledRun::at_both_ticks(&world.text);
        let differences = short.differences_from(&long);
        assert!(
            differences.position < 1e-4 && differences.velocity < 1e-4,
            "seed {seed}: {differences:?} in\n{}",
            world.text
        );
        for run in [&short, &long] {
            assert!(
                !world.keeps_momentum || run.momentum_drift() < 1e-5,
                "seed {seed}: {}",
                run.momentum_drift()
            );
            assert!(
                !world.keeps_energy || run.energy_drift() < 2e-4,
                "seed {seed}: {}",
                run.energy_drift()
            );
        }
        [differences.position, differences.velocity]
    };
    let worst = seeds(40)
        .into_par_iter()
        .map(check)
        .reduce(|| [0.0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
    println!("ticks of {SHORT_TICK_S} and {LONG_TICK_S} s differ by at most {worst:?}");
}

#[test]
fn one_spinning_satellite_in_a_swarm_moves_alike_at_both_ticks() {
    let mut text = "duration_s: 0.5\nemff: {tolerance: 1.0e-6}\nbodies:\n".to_owned();
    let mut random = Random::new(1);
    for body in 0..12 {
        let position_m = [2 * (body % 4), 2 * (body / 4), 0];
        let rate_rad_s = if body == 5 { 25.0 } else { 0.0 };
        text += &format!(
            "  s{body}: {{model: emff_sat, coil_current_a: [10, 5, 8], position_m: {position_m:?}, rpy_deg: {}, \
             body_rate_rad_s: [0, 0, {rate_rad_s}]}}\n",
            random.list(90.0)
        );
    }
    let [short, long] = SampledRun::at_both_ticks(&text);
    let differences = short.differences_from(&long);
    assert!(
        differences.position < 1e-5 && differences.velocity < 1e-5,
        "{differences:?}"
    );
    assert!(long.momentum_drift() < 1e-6);
}

#[test]
fn a_magnet_swings_through_a_coil_and_keeps_its_energy() {
    let text = "duration_s: 4\nbodies:\n  \
        coil: {shape: {sphere: 0.01}, fixed: true, collide: false, coils: [{radius_m: 0.35, turns: 100}], coil_current_a: [10]}\n  \
        magnet: {shape: {sphere: 0.02}, mass_kg: 0.1, position_m: [0.1, 0, 0], magnets: [{moment_a_m2: [10, 0, 0]}]}";
    let [short, long] = SampledRun::at_both_ticks(text);
    assert!(
        long.samples
            .iter()
            .any(|sample| sample.states[1].position().x < -0.09)
    );
    assert!(
        short.differences_from(&long).position < 1e-4
            && short.energy_drift() < 2e-4
            && long.energy_drift() < 2e-4
    );
}

#[test]
fn a_magnet_on_the_root_of_a_sprung_body_resonates_with_the_drive() {
    let slide = r#"<joint name="j" type="prismatic"><parent link="a"/><child link="b"/><axis xyz="1 0 0"/><limit lower="-1" upper="1" effort="0" velocity="0"/></joint>"#;
    let stiffness = (TAU * 60.0).powi(2) * 0.1 * 10.0 / 10.1;
    let text = format!(
        r#"<robot name="r">{}{}{slide}</robot>
duration_s: 0.25
bodies:
  coil: {{shape: {{sphere: 0.01}}, fixed: true, coils: [{{radius_m: 0.35, turns: 100}}], coil_drive: [{{current_a: 10, frequency_hz: 60}}]}}
  shaker: {{model: robot.urdf, position_m: [0.2, 0, 0], joints: {{j: {{stiffness: {stiffness}}}}}, magnets: [{{moment_a_m2: [1, 0, 0]}}]}}"#,
        link("a", 0.1, "0 0 0", [1.0; 3]),
        link("b", 10.0, "0 0 0", [1.0; 3])
    );
    // At resonance the speed grows as F·t/2m, where F is the peak of the moment times the field's
    // slope.
    let force_n = 2_f64.sqrt() * 1.5 * 2e-7 * TAU * 1000.0 * 0.35_f64.powi(2) * 0.2
        / 0.35_f64.hypot(0.2).powi(5);
    for run in SampledRun::at_both_ticks(&text) {
        let speed_m_s = run.samples[1].states[1].linkage.joints[0].velocity;
        assert!(
            (speed_m_s / (force_n * 0.25 / 0.2) - 1.0).abs() < 1e-3,
            "{speed_m_s}"
        );
    }
}

#[test]
fn a_light_magnet_in_an_alternating_field_swings_as_kapitza_says() {
    // It lies at the middle of the coil, 0.02 rad off its axis. The mean torque of its shaking
    // swings it at Ω²/(√2·ω).
    let peak_field_t = 2_f64.sqrt() * 1e-7 * TAU * 1000.0 / 0.35;
    let slow_rad_s = 2.0 * peak_field_t / 1.2e-6 / (2_f64.sqrt() * TAU * 1000.0);
    for ac in ["averaged", "resolved"] {
        let text = format!(
            "duration_s: 0.5\nemff: {{ac: {ac}}}\nbodies:\n  \
             coil: {{shape: {{sphere: 0.01}}, fixed: true, collide: false, coils: [{{radius_m: 0.35, turns: 100}}], \
                    coil_drive: [{{current_a: 10, frequency_hz: 1000}}]}}\n  \
             magnet: {{shape: {{sphere: 0.01}}, mass_kg: 0.03, orientation: [0, 0, 0.01, 1], magnets: [{{moment_a_m2: [2, 0, 0]}}]}}"
        );
        let turn_rad = heading(
            &SampledRun::new(&text, LONG_TICK_S, 0.5).samples[1].states[1]
                .pose
                .rotation,
        );
        assert!(
            (turn_rad - 0.02 * (slow_rad_s * 0.5).cos()).abs() < 3e-5,
            "{ac}: {turn_rad}"
        );
    }
}
