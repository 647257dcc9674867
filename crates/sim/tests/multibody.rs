//! Jointed bodies against references, closed forms and conservation laws.

#[allow(dead_code)]
mod common;

use common::{Flight, assert_near, fly, greatest, link, load};
use lodestone_physics::multibody::{Formalism, JointState, MultibodyDynamics, Road};
use lodestone_physics::{BodyState, Link, Vec3, Wrench};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::f64::consts::TAU;

const ARM: &str = include_str!("../../../tests/reference/multibody/free_flyer.urdf");
const GRAVITY: &str = "environment: {gravity_m_s2: [0, -9.81, 0]}";

/// Returns a URDF joint that has its child's name.
fn joint(kind: &str, parent: &str, child: &str, rest: &str) -> String {
    format!(
        r#"<joint name="{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{rest}</joint>"#
    )
}

/// Flies a wheel of 2 kg and 0.5 kg·m² on a fixed base, which moves along or about z.
fn wheel(kind: &str, in_urdf: &str, keys: &str, duration_s: f64, script: &str) -> Flight {
    let parts = link("wheel", 2.0, "0 0 0", [0.3, 0.3, 0.5])
        + &joint(
            kind,
            "world",
            "wheel",
            &format!(r#"<axis xyz="0 0 1"/>{in_urdf}"#),
        );
    fly(&format!(
        r#"<robot name="r"><link name="world"/>{parts}</robot>
{{duration_s: {duration_s}, bodies: {{a: {{model: robot.urdf, joints: {{wheel: {{{keys}}}}}}}}}, script: [{script}]}}"#
    ))
}

fn goal(goal: &str) -> String {
    format!("{{joints: {{a: {{wheel: {{{goal}}}}}}}}}")
}

fn joint_at(flight: &Flight, axis: usize, time_s: f64) -> JointState {
    let tick = flight.scenario.world.ticks_in(time_s) as usize;
    flight.state(tick, 0).linkage.joints[axis]
}

/// Returns the kinetic and gravitational energy of the first body's links.
fn energy(flight: &Flight, state: &BodyState) -> f64 {
    let gravity = flight.scenario.world.settings.environment.gravity_m_s2;
    let mechanism = &flight.scenario.world.bodies[0].mechanism;
    let mut energy_j = 0.0;
    for (Link { mass, .. }, link) in mechanism.links.iter().zip(mechanism.link_states(state)) {
        let (com, velocity) = link.point_motion(mass.com_m);
        let rate = link.pose.rotation.inverse() * link.omega;
        energy_j += mass.mass_kg * (0.5 * velocity.norm_squared() - gravity.dot(&com))
            + 0.5 * rate.dot(&(mass.inertia_kg_m2 * rate));
    }
    energy_j
}

/// Draws the URDF of a random tree, and the scenario's keys for its body.
fn any_tree() -> impl Strategy<Value = (String, String)> {
    let kinds = prop::sample::select(vec![
        "continuous",
        "prismatic",
        "planar",
        "fixed",
        "spherical",
        "cardan",
    ]);
    let part = (
        kinds,
        any::<prop::sample::Index>(),
        prop::array::uniform12(-1.0..1.0_f64),
    );
    (prop::collection::vec(part, 1..9), any::<bool>()).prop_map(|(parts, fixed)| {
        let mut urdf = link("l0", 3.0, "0.1 0 0", [0.2, 0.3, 0.4]);
        let mut joints = String::new();
        for ((kind, parent, r), number) in parts.into_iter().zip(1..) {
            let name = format!("l{number}");
            let axis = if kind == "cardan" {
                "1 0 0".into()
            } else {
                format!("{} {} 0.5", r[0], r[1])
            };
            let place = format!(
                r#"<origin xyz="{} {} {}" rpy="{} {} {}"/><axis xyz="{axis}"/>"#,
                r[2] / 3.0,
                r[3] / 3.0,
                r[4] / 3.0,
                r[5],
                r[6],
                r[7]
            );
            let rest = place + r#"<limit lower="-99" upper="99" effort="0" velocity="0"/>"#;
            urdf += &link(
                &name,
                1.5 + r[8],
                &format!("{} 0.1 0", r[9] / 5.0),
                [0.02, 0.03, 0.04],
            );
            urdf += &joint(
                if kind == "cardan" { "continuous" } else { kind },
                &format!("l{}", parent.index(number)),
                &name,
                &rest,
            );
            let shape = if kind == "cardan" {
                "type: cardan, second_axis: [0, 1, 0],"
            } else {
                ""
            };
            if kind != "fixed" {
                joints += &format!(
                    "{name}: {{{shape} position: {}, velocity: {}}},",
                    r[10], r[11]
                );
            }
        }
        let motion = if fixed {
            "fixed: true"
        } else {
            "velocity_m_s: [0.1, 0.2, 0.3], body_rate_rad_s: [0.5, -0.2, 0.4]"
        };
        (
            format!(r#"<robot name="r">{urdf}</robot>"#),
            format!("model: robot.urdf, {motion}, joints: {{{joints}}}"),
        )
    })
}

fn fly_tree((urdf, keys): &(String, String), more: &str, duration_s: f64) -> Flight {
    fly(&format!(
        "{urdf}{{duration_s: {duration_s}, environment: {{gravity_m_s2: [0, -2, 0]}}, bodies: {{a: {{{keys}, {more}}}}}}}"
    ))
}

/// The greatest distance between two runs' links at the end.
fn distance(a: &Flight, b: &Flight) -> f64 {
    let points = |flight: &Flight| {
        let mechanism = &flight.scenario.world.bodies[0].mechanism;
        let links = mechanism.link_states(flight.last(0)).into_iter();
        links.map(|link| link.point_motion(Vec3::repeat(0.2)).0)
    };
    greatest(points(a).zip(points(b)).map(|(a, b)| (a - b).norm()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn recursive_and_minimal_agree_on_random_trees((urdf, keys) in any_tree()) {
        let body = load(&format!("{urdf}{{bodies: {{a: {{{keys}}}}}}}")).world.bodies.remove(0);
        let pushes = vec![Wrench { force: Vec3::new(1.0, -2.0, 3.0), torque: Vec3::new(0.1, 0.2, -0.3) }; body.mechanism.links.len()];
        let [recursive, minimal] = [Formalism::Recursive, Formalism::Minimal].map(|formalism| {
            let mut mechanism = body.mechanism.clone();
            mechanism.linkage.formalisms.fill(formalism);
            let mut engine = MultibodyDynamics::new(&mechanism);
            let mut y = vec![0.0; engine.state_size()];
            let mut rates = vec![0.0; engine.state_size()];
            engine.pack(&mechanism, &body.start.state, &mut y);
            engine.derivatives(&mechanism, &body.start.state.linkage, &Road::default(), &y, &pushes, &mut rates);
            rates
        });
        prop_assert!(recursive.iter().zip(minimal).all(|(a, b)| (a - b).abs() < 1e-11 * b.abs().max(1.0)));
    }

    #[test]
    fn random_trees_keep_their_energy(tree in any_tree()) {
        let flight = fly_tree(&tree, "", 1.0);
        let change = energy(&flight, flight.last(0)) - energy(&flight, flight.state(0, 0));
        prop_assert!(change.abs() < 1e-7, "{change}");
    }

    #[test]
    fn couplings_converge_on_ideal_joints_as_they_stiffen(tree in any_tree()) {
        let ideal = fly_tree(&tree, "", 0.3);
        let [soft, stiff] = [1e4, 1e6].map(|stiffness| {
            distance(&fly_tree(&tree, &format!("formalism: couplings, coupling: {{stiffness: {stiffness}}}"), 0.3), &ideal)
        });
        prop_assert!(stiff < 1e-3 && stiff <= soft / 30.0 + 1e-9, "{soft} then {stiff}");
    }
}

#[test]
fn three_formalisms_in_one_chain_swing_like_one() {
    let chain = |keys: &str| {
        fly(&format!(
            "{{duration_s: 0.5, environment: {{gravity_m_s2: [0, 0, -9.81]}}, bodies: {{a: {{model: chain, xacro_args: {{links: 6}}, {keys}}}}}}}"
        ))
    };
    let mixed = chain(
        "formalism: minimal, subsystems: {link_3: couplings, link_5: recursive}, coupling: {stiffness: 1.0e+8}, joints: {joint_5: {coupling: {stiffness: 1.0e+8}}}",
    );
    let trees =
        lodestone_physics::multibody::kinematic_trees(&mixed.scenario.world.bodies[0].mechanism);
    assert_eq!(
        trees.iter().map(|tree| tree.dofs.len()).collect::<Vec<_>>(),
        [2, 6, 6, 7]
    );
    assert_eq!(
        (trees[0].formalism, trees[3].formalism),
        (Formalism::Minimal, Formalism::Recursive)
    );
    assert!(distance(&mixed, &chain("")) < 1e-4);
}

#[test]
fn leaving_out_the_velocity_terms_matters_only_at_speed() {
    let apart = |rate: f64| {
        let [full, without] = ["minimal", "minimal_without_velocity_terms"].map(|formalism| {
            fly(&format!("{{duration_s: 0.5, bodies: {{a: {{model: chain, formalism: {formalism}, joints: {{joint_*: {{position: 0.5, velocity: {rate}}}}}}}}}}}"))
        });
        distance(&full, &without)
    };
    assert_near(apart(0.02) / apart(0.01), 4.0, 0.1);
}

fn four_bar(keys: &str, duration_s: f64) -> Flight {
    fly(&format!(
        "{{duration_s: {duration_s}, tick_s: 0.0005, {GRAVITY}, bodies: {{a: {{model: four_bar, {keys}}}}}}}"
    ))
}

#[test]
fn the_four_bar_meets_its_reference_and_stays_closed() {
    let flight = four_bar("", 100.0);
    let reference = [
        (0.5, 4.409466775),
        (1.0, 7.836105326),
        (2.0, 14.100946816),
        (5.0, 32.892066984),
        (10.0, 64.195237943),
    ];
    let worst_rad = greatest(
        reference.map(|(time_s, angle)| (joint_at(&flight, 0, time_s).position - angle).abs()),
    );
    let gaps = flight.states(0).map(|state| {
        let [crank, coupler, rocker] = [0, 1, 2].map(|axis| state.linkage.joints[axis].position);
        let rod = |length: f64, angle: f64| Vec3::new(angle.cos(), angle.sin(), 0.0) * length;
        (rod(0.2, crank) + rod(0.6, crank + coupler) - rod(0.5, 0.0) - rod(0.4, rocker)).norm()
    });
    let worst_m = greatest(gaps);
    println!("four-bar: {worst_rad:e} rad, open by {worst_m:e} m");
    assert!(worst_rad < 1e-5 && worst_m < 1e-8);
    assert_near(energy(&flight, flight.last(0)), 6.969549495, 1e-6);
}

#[test]
fn the_four_bar_runs_the_same_in_any_plane_and_when_closed_by_couplings() {
    let turned = "{duration_s: 1, tick_s: 0.0005, environment: {gravity_m_s2: [6.54, -3.27, -6.54]},
        bodies: {a: {model: four_bar, formalism: recursive, position_m: [3, 4, 5], orientation: [1, 0, 1, 2]}}}";
    for (flight, tolerance) in [
        (fly(turned), 1e-7),
        (
            four_bar("loops: {pin: {coupling: {stiffness: 1.0e+9}}}", 1.0),
            1e-4,
        ),
        (four_bar("loops: {pin: {type: ball}}", 1.0), 1e-7),
    ] {
        assert_near(joint_at(&flight, 0, 1.0).position, 7.836105326, tolerance);
    }
}

#[test]
fn a_free_robot_that_waves_its_arm_keeps_both_momenta() {
    let wave = |joint: &str, period_s: f64| {
        format!("{joint}: {{position: 0, sine: {{amplitude: 1.2, period_s: {period_s}}}}}")
    };
    for formalism in ["recursive", "minimal", "couplings"] {
        let flight = fly(&format!(
            "{ARM}{{duration_s: 30, script: [{{joints: {{a: {{{}, {}}}}}}}], bodies: {{a: {{model: robot.urdf, formalism: {formalism},
              velocity_m_s: [0.1, 0, -0.05], body_rate_rad_s: [0.1, 0.2, 0], joints: {{elbow: {{friction: 0.01, damping: 0.02}}}}}}}}}}",
            wave("shoulder", 3.0),
            wave("elbow", 2.0)
        ));
        assert!(joint_at(&flight, 0, 0.8).position > 0.9);
        flight.assert_momenta_kept(1e-8);
    }
}

/// Measures a signal's frequency from the first and last of its upward zero crossings.
fn frequency_hz(flight: &Flight, signal: impl Fn(&BodyState) -> f64) -> f64 {
    let values: Vec<f64> = flight.states(0).map(signal).collect();
    let rising = values
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let crossings: Vec<f64> = rising
        .map(|(index, pair)| index as f64 + pair[0] / (pair[0] - pair[1]))
        .collect();
    (crossings.len() - 1) as f64
        / ((crossings[crossings.len() - 1] - crossings[0]) * flight.scenario.world.tick_s())
}

/// Strikes the shipped beam at its tip, and returns its strongest frequency within a fifth of each
/// guess.
fn beam_frequencies(urdf: &str, keys: &str, guesses: &[f64]) -> Vec<f64> {
    let modes: String = include_str!("../../../models/cantilever.yaml")
        .lines()
        .map(|line| format!("\n    {line}"))
        .collect();
    let flight = fly(&format!(
        "{urdf}\nduration_s: 20\ntick_s: 0.002\nscript: [{{push: {{body: a, link: tip, force_n: [0, 0.1, 0], for_s: 0.002}}}}]\nbodies:\n  a:\n    model: robot.urdf\n    {keys}{modes}"
    ));
    let mechanism = &flight.scenario.world.bodies[0].mechanism;
    let spins: Vec<f64> = flight
        .states(0)
        .map(|state| mechanism.link_states(state)[1].omega.z)
        .collect();
    let strength = |hz: f64| {
        let window = |index: usize| 1.0 - (TAU * index as f64 / spins.len() as f64).cos();
        let parts = spins
            .iter()
            .enumerate()
            .map(|(index, spin)| (spin * window(index), TAU * hz * 0.002 * index as f64));
        parts
            .map(|(size, phase)| Vec3::new(phase.cos(), phase.sin(), 0.0) * size)
            .sum::<Vec3>()
            .norm()
    };
    let closer = |guess: f64, share: f64| {
        let candidates = (-100..=100).map(|step| guess * (1.0 + share * f64::from(step) / 100.0));
        let spectrum = candidates.map(|hz| (strength(hz), hz));
        let (_, peak_hz) = spectrum.max_by(|(a, _), (b, _)| a.total_cmp(b)).unwrap();
        peak_hz
    };
    guesses
        .iter()
        .map(|&guess| closer(closer(guess, 0.2), 0.002))
        .collect()
}

#[test]
fn a_cantilever_rings_at_its_frequencies_and_at_other_ones_when_loaded_or_set_free() {
    let beam = include_str!("../../../models/cantilever.urdf");
    let hz = |beta_l: f64| 2.0 * (beta_l / 1.8751040687).powi(2);
    let with_tip_mass = beam.replace(
        r#"<link name="tip"/>"#,
        &link("tip", 1.0, "0 0 0", [0.0; 3]),
    );
    let clamped = [1.8751040687, 4.6940911330, 7.8547574382].map(hz);
    // With a tip mass equal to its own, a beam of these three modes rings where Σ 4f²/(fₖ² − f²) =
    // 1.
    let loaded = |(mut low, mut high): (f64, f64)| {
        for _ in 0..50 {
            let f = 0.5 * (low + high);
            let terms = clamped.map(|mode| 4.0 * f * f / (mode * mode - f * f));
            if terms.iter().sum::<f64>() < 1.0 {
                low = f
            } else {
                high = f
            }
        }
        low
    };
    for (urdf, keys, expected, tolerance) in [
        (beam, "", clamped.to_vec(), 5e-5),
        (
            &with_tip_mass,
            "",
            [(0.0, clamped[0]), (clamped[0], clamped[1])]
                .map(loaded)
                .to_vec(),
            5e-5,
        ),
        // Rayleigh-Ritz on these modes and the rigid motion, solved apart. The whole free beam
        // gives 12.7265.
        (beam, "fixed: false", vec![12.741368], 5e-5),
    ] {
        for (found, expected) in beam_frequencies(urdf, keys, &expected)
            .into_iter()
            .zip(&expected)
        {
            println!("beam: {found:.5} Hz for {expected:.5}");
            assert_near(found / expected, 1.0, tolerance);
        }
    }
}

#[test]
fn springs_dampers_and_friction_follow_their_closed_forms() {
    let sprung = wheel("continuous", "", "stiffness: 8, rest: 0.3", 20.0, "");
    assert_near(
        frequency_hz(&sprung, |state| state.linkage.joints[0].position - 0.3),
        4.0 / TAU,
        1e-6,
    );
    let damped = wheel(
        "continuous",
        r#"<dynamics damping="0.25"/>"#,
        "velocity: 3",
        2.0,
        "",
    );
    assert_near(
        joint_at(&damped, 0, 2.0).velocity,
        3.0 * (-1.0_f64).exp(),
        1e-9,
    );
    // It stops after v²/2a, and then a load below the friction does not move it.
    let rubbing = wheel(
        "continuous",
        r#"<dynamics friction="1"/>"#,
        "velocity: 2",
        10.0,
        "{at_s: 2, joints: {a: {wheel: {effort: 0.9}}}}",
    );
    assert_near(joint_at(&rubbing, 0, 2.0).position, 1.0, 1e-3);
    assert_near(
        joint_at(&rubbing, 0, 10.0).position,
        joint_at(&rubbing, 0, 3.0).position,
        1e-9,
    );
}

#[test]
fn servos_keep_to_their_limits_and_a_stop_holds() {
    let limit = r#"<limit lower="-1" upper="2" effort="4" velocity="0.5"/>"#;
    let pushed = wheel("prismatic", limit, "", 4.0, &goal("effort: 100"));
    assert_near(joint_at(&pushed, 0, 0.8).velocity, 4.0 / 2.0 * 0.8, 1e-12);
    assert_near(joint_at(&pushed, 0, 4.0).position, 2.0, 1e-4);
    for asked in ["position: 5", "velocity: 9"] {
        let flight = wheel("revolute", limit, "", 8.0, &goal(asked));
        assert_near(joint_at(&flight, 0, 2.0).velocity, 0.5, 1e-3);
        assert_near(joint_at(&flight, 0, 8.0).position, 2.0, 1e-6);
    }
    let loaded = format!(
        "{}, {{push: {{body: a, link: wheel, torque_n_m: [0, 0, 3]}}}}",
        goal("position: -0.5")
    );
    assert_near(
        joint_at(&wheel("revolute", limit, "", 8.0, &loaded), 0, 8.0).position,
        -0.5,
        1e-6,
    );
}

#[test]
fn a_servo_arrives_though_a_gear_or_an_extending_boom_makes_its_load_far_heavier() {
    let about_z = r#"<axis xyz="0 0 1"/>"#;
    let pinion =
        link("pinion", 0.01, "0 0 0", [1e-3; 3]) + &joint("continuous", "world", "pinion", about_z);
    let flywheel =
        link("load", 5.0, "0 0 0", [0.5; 3]) + &joint("continuous", "world", "load", about_z);
    let boom = link("load", 2.0, "0 0 0", [1e-3; 3])
        + &joint(
            "prismatic",
            "pinion",
            "load",
            r#"<limit lower="0" upper="1" effort="50" velocity="1"/>"#,
        );
    for (load, keys, goals) in [
        (&flywheel, "gears: {g: {joints: {pinion: 1, load: -3}}}", ""),
        (&boom, "", "load: {position: 0.8}"),
        (
            &boom,
            "formalism: couplings, coupling: {stiffness: 1.0e+4, angular_stiffness: 1.0e+3}",
            "load: {position: 0.8}",
        ),
    ] {
        let flight = fly(&format!(
            r#"<robot name="r"><link name="world"/>{pinion}{load}</robot>{{duration_s: 20, bodies: {{a: {{model: robot.urdf, {keys}}}}},
               script: [{{joints: {{a: {{pinion: {{position: 0.2, over_s: 2}}, {goals}}}}}}}]}}"#
        ));
        assert_near(joint_at(&flight, 0, 20.0).position, 0.2, 1e-3);
    }
}

#[test]
fn a_light_link_with_a_strong_actuator_is_still_stopped_held_and_driven() {
    let finger = |friction: f64, asked: &str| {
        let rest = format!(
            r#"<limit lower="0" upper="0.8" effort="5" velocity="2"/><dynamics damping="0.1" friction="{friction}"/>"#
        );
        let parts =
            link("wheel", 0.02, "0 0 0", [2e-5; 3]) + &joint("revolute", "world", "wheel", &rest);
        let scenario = format!(
            "{{duration_s: 2, bodies: {{a: {{model: robot.urdf}}}}, script: [{}]}}",
            goal(asked)
        );
        let flight = fly(&format!(
            r#"<robot name="r"><link name="world"/>{parts}</robot>{scenario}"#
        ));
        joint_at(&flight, 0, 2.0).position
    };
    assert_near(finger(0.0, "effort: -5"), 0.0, 5.1e-3);
    assert_near(finger(2.0, "effort: 1"), 0.0, 5e-3);
    assert_near(finger(0.1, "position: 0.5"), 0.5, 2e-3);
}

#[test]
fn a_geared_motor_spins_up_with_its_time_constant_and_a_servo_cannot_outrun_it() {
    let motor = "motor: {resistance_ohm: 2, torque_constant_n_m_a: 0.02, gear_ratio: 50, rotor_inertia_kg_m2: 1.0e-4, max_voltage_v: 12}";
    let no_load = 12.0 / (50.0 * 0.02);
    let time_constant_s = (0.5 + 50.0 * 50.0 * 1e-4) * 2.0 / (50.0 * 0.02_f64).powi(2);
    for asked in ["voltage: 24", "velocity: 100"] {
        let flight = wheel("continuous", "", motor, 2.0, &goal(asked));
        assert_near(
            joint_at(&flight, 0, 2.0).velocity,
            no_load * (1.0 - (-2.0 / time_constant_s).exp()),
            1e-8,
        );
    }
}

#[test]
fn a_gear_reflects_inertia_and_a_clutch_shares_momentum() {
    let shaft = |name: &str, inertia: f64| {
        link(name, 1.0, "0 0 0", [inertia, 1.0, 1.0]) + &joint("continuous", "world", name, "")
    };
    let pair = |keys: &str, script: &str| {
        let urdf = format!(
            r#"<robot name="r"><link name="world"/>{}{}</robot>"#,
            shaft("small", 0.1),
            shaft("large", 1.8)
        );
        fly(&format!(
            "{urdf}{{duration_s: 2, bodies: {{a: {{model: robot.urdf, {keys}}}}}, script: [{{joints: {{a: {{{script}}}}}}}]}}"
        ))
    };
    let geared = pair(
        "gears: {g: {joints: {small: 1, large: 3}}}",
        "small: {effort: 0.6}",
    );
    assert_near(
        joint_at(&geared, 0, 2.0).velocity,
        0.6 / (0.1 + 1.8 / 9.0) * 2.0,
        1e-10,
    );
    assert_near(
        joint_at(&geared, 1, 2.0).position,
        joint_at(&geared, 0, 2.0).position / -3.0,
        1e-10,
    );
    let keys = "inputs: {pedal: 0}, joints: {small: {velocity: 19}}, gears: {g: {joints: {small: 1, large: -1}, capacity: 4, engaged_by: pedal}}";
    let clutched = pair(keys, "pedal: {value: 0.5}");
    assert_near(
        joint_at(&clutched, 0, 0.4).velocity,
        19.0 - 2.0 / 0.1 * 0.4,
        1e-9,
    );
    assert_near(joint_at(&clutched, 1, 2.0).velocity, 1.0, 1e-9);
}

#[test]
fn a_ball_that_strikes_a_swinging_link_keeps_energy_and_angular_momentum_about_the_hinge() {
    let paddle = link("paddle", 2.0, "0.5 0 0", [0.01, 0.17, 0.17]).replace(
        "</link>",
        r#"<collision><origin xyz="0.5 0 0"/><geometry><box size="1 0.05 0.2"/></geometry></collision></link>"#,
    );
    let flight = fly(&format!(
        r#"<robot name="r"><link name="world"/>{paddle}{}</robot>{{duration_s: 0.3, materials: {{steel: {{stiffness: 1.0e+9}}}}, bodies: {{
            a: {{model: robot.urdf, material: steel}},
            ball: {{shape: {{sphere: 0.05}}, mass_kg: 1, material: steel, position_m: [0.8, -0.2, 0], velocity_m_s: [0, 1, 0]}}}}}}"#,
        joint("continuous", "world", "paddle", r#"<axis xyz="0 0 1"/>"#)
    ));
    assert_near(
        joint_at(&flight, 0, 0.3).velocity,
        2.0 * 0.8 / (0.67 + 0.8 * 0.8),
        1e-4,
    );
}

#[test]
fn the_cars_steady_yaw_rate_is_the_single_track_formulas() {
    let flight = fly(include_str!("../../../scenarios/car_step_steer.yaml"));
    let mass = flight.scenario.world.bodies[0]
        .mechanism
        .locked_mass(flight.last(0));
    let state = flight.last(0);
    let ahead = 1.2 - mass.com_m.x;
    let behind = 1.5 + mass.com_m.x;
    let speed = state.velocity_world.norm();
    let understeer = mass.mass_kg / 2.7 * (behind / 1.4e5 - ahead / 1.6e5);
    let error =
        state.angular_velocity_world.z / (speed * 0.02 / (2.7 + understeer * speed * speed)) - 1.0;
    println!("car: yaw rate off by {error:e}");
    assert!(error.abs() < 0.05, "{}", flight.summary);
}

#[test]
fn the_car_drives_off_on_either_drive_and_its_brakes_hold_it() {
    for front_drive in [0, 1] {
        let flight = fly(&format!(
            "{{duration_s: 7, tick_s: 0.001, world: road, bodies: {{car: {{model: car, inputs: {{gear: 2, clutch: 0, front_drive: {front_drive}}}}}}}, script: [
              {{joints: {{car: {{crankshaft: {{effort: 100}}, clutch: {{value: 1, over_s: 1}}}}}}}},
              {{at_s: 3, joints: {{car: {{crankshaft: {{effort: 0}}, clutch: {{value: 0}}, brake: {{value: 0.5}}}}}}}}]}}"
        ));
        // All of the engine's angular impulse reaches the road, or stays in what turns.
        let ratio = 2.1 * 3.6;
        let radius = 0.297;
        let turning = (0.22 * ratio * ratio + 0.04 * 3.6 * 3.6 + 4.0 * 1.24) / (radius * radius);
        assert_near(
            flight.state(3000, 0).velocity_world.x
                / (100.0 * 3.0 * ratio / radius / (1474.0 + turning)),
            1.0,
            0.02,
        );
        assert!(flight.last(0).velocity_world.norm() < 0.01);
    }
}
