//! The formation controller, flown.

use crate::common::{Flight, assert_near, fly, fly_scenario, greatest, load, magnetic_force_x_n};
use crate::last_emff;
use lodestone_flight::GuestInput;
use lodestone_flight::formation::FormationParams;
use lodestone_model::{Command, FormationCommand, MobilityCommand, ScriptLine};
use lodestone_physics::{Quat, Vec3};
use lodestone_sim::{FinishedTick, FormationAnswer, Status};
use rand_distr::{Distribution, Uniform};

const TWO_SATELLITES: &str = "a: {model: emff_sat}, b: {model: emff_sat, position_m: [1.5, 0, 0]}";

fn scenario_text(bodies: &str, duration_s: f64, script: &str) -> String {
    format!("duration_s: {duration_s}\ntick_s: 0.1\nbodies: {{{bodies}}}\nscript: [{script}]\n")
}

/// Returns a body's position relative to the first body.
fn offset(FinishedTick { tick, .. }: FinishedTick, body: usize) -> Vec3 {
    tick.states[body].position() - tick.states[0].position()
}

fn formation_responses(flight: &Flight) -> Vec<i32> {
    flight
        .summary
        .goals
        .iter()
        .filter(|goal| goal.body == "formation")
        .map(|goal| goal.response)
        .collect()
}

fn formation(now: FinishedTick<'_>) -> &FormationAnswer {
    now.answers.formations.first().unwrap()
}

fn worst_error_m(flight: &Flight) -> f64 {
    let progress = flight.finished().map(|now| &formation(now).progress);
    greatest(progress.map(|progress| progress.position_error_m))
}

/// Returns the greatest share of its capacity that any wheel ever holds.
fn fullest_wheel(flight: &Flight) -> f64 {
    let progress = flight.finished().map(|now| &formation(now).progress);
    greatest(progress.map(|progress| progress.use_of_wheels))
}

#[test]
fn rings_steps_its_range_on_coils_with_no_fan_force_along_the_line() {
    let flight = fly(include_str!("../../../../scenarios/rings_range.yaml"));
    assert_eq!(
        (formation_responses(&flight), flight.summary.status),
        (vec![1; 4], Status::Done)
    );
    let holding = |from_s: usize, to_s: usize, range_m: f64| {
        greatest(
            flight
                .finished()
                .take(to_s * 125 / 2)
                .skip(from_s * 125 / 2)
                .map(|now| (offset(now, 1).norm() - range_m).abs()),
        )
    };
    let worst_m = greatest([
        holding(0, 20, 1.0),
        holding(40, 80, 0.6),
        holding(138, 180, 1.5),
        holding(224, 270, 1.0),
    ]);
    let mut along_line_n = Vec::new();
    for now in flight.finished() {
        for command in &formation(now).commands {
            if let Command::Mobility { body, command } = command
                && let MobilityCommand::Guide(GuestInput::Wrench(wrench)) = command
            {
                let state = &now.tick.states[now.world.find(body).unwrap()];
                let force = state.pose.rotation * wrench.force;
                along_line_n.push(force.dot(&offset(now, 1).normalize()).abs());
            }
        }
    }
    println!(
        "RINGS holds its range to {:.3} mm, and follows its steps to {:.3} mm",
        1e3 * worst_m,
        1e3 * worst_error_m(&flight)
    );
    assert_eq!(along_line_n.len(), 2 * flight.ticks.len());
    assert!(worst_m < 0.002 && worst_error_m(&flight) < 0.002 && greatest(along_line_n) < 1e-15);
}

#[test]
fn rings_swings_its_line_round_on_fans_and_flies_on_its_filter() {
    let bodies = "a: {model: astrobee_rings, navigation: filter}, b: {model: astrobee_rings, navigation: filter, position_m: [1, 0, 0]}";
    let flight = fly(&scenario_text(
        bodies,
        150.0,
        "{formation: {positions_m: {a: [0, 0, 0], b: [0, 0.6, 0.6]}}}",
    ));
    assert_eq!(formation_responses(&flight), [1], "{}", flight.summary);
    assert!((offset(flight.end(), 1) - Vec3::new(0.0, 0.6, 0.6)).norm() < 0.015);
    assert!((flight.last(1).pose.rotation * Vec3::x()).angle(&Vec3::new(0.0, 1.0, 1.0)) < 0.02);
}

#[test]
fn a_spinning_pair_started_off_holds_for_twenty_turns_on_fans_or_on_wheels() {
    for (model, off) in [
        ("astrobee_rings", "0.5025"),
        ("emff_sat", "0.5025"),
        ("emff_sat", "0.4975"),
    ] {
        let flight = fly(&include_str!("../../../../scenarios/spin_closed_loop.yaml")
            .replace("astrobee_rings", model)
            .replace("0.5025", off));
        let late_m = greatest(
            flight
                .finished()
                .skip(1400)
                .map(|now| (offset(now, 1).norm() - 1.0).abs()),
        );
        println!(
            "{model}: after its first turn the pair holds {:.3} mm",
            1e3 * late_m
        );
        assert_eq!(
            (formation_responses(&flight), flight.summary.status),
            (vec![1], Status::Done),
            "{}",
            flight.summary
        );
        assert!(
            (flight.last(0).position() + flight.last(1).position()).norm() < 0.2,
            "{}",
            flight.summary
        );
    }
}

#[test]
fn a_triangle_reaches_its_shape_from_twenty_random_starts_and_keeps_its_momentum() {
    let mut random = rand_pcg::Pcg64::new(6, 6);
    let mut worst = [0.0_f64; 4];
    let mut draw =
        |size: f64| Vec3::from_fn(|_, _| Uniform::new(-size, size).unwrap().sample(&mut random));
    let goal = [
        Vec3::zeros(),
        Vec3::new(1.6, 0.0, 0.0),
        Vec3::new(0.8, 1.386, 0.0),
    ];
    for start in 0..20 {
        let turn = Quat::new(draw(1.8));
        let mut body = |(name, corner): (&str, [f64; 3])| {
            let [position, velocity, rate] = [
                turn * (Vec3::from(corner) + draw(0.25)),
                draw(0.001),
                draw(0.02),
            ]
            .map(|vector| format!("{:?}", vector.as_slice()));
            format!(
                "{name}: {{model: emff_sat, position_m: {position}, velocity_m_s: {velocity}, body_rate_rad_s: {rate}, orientation: {:?}}},",
                Quat::new(draw(2.0)).coords.as_slice()
            )
        };
        let bodies = [
            ("a", [0.0; 3]),
            ("b", [1.5, 0.0, 0.0]),
            ("c", [0.0, 1.7, 0.0]),
        ]
        .map(&mut body)
        .concat();
        let script =
            "{formation: {positions_m: {a: [0, 0, 0], b: [1.6, 0, 0], c: [0.8, 1.386, 0]}}}";
        let frequency_hz = if start % 4 == 3 { 0.0 } else { 83.882 };
        let flight = fly(&format!(
            "{}formation: {{frequency_hz: {frequency_hz}, period_s: 0.3}}",
            scenario_text(&bodies, 900.0, script)
        ));
        assert!(
            formation_responses(&flight) == [1] && flight.summary.contacts.is_empty(),
            "{start}: {bodies}\n{}",
            flight.summary
        );
        let first = flight.finished().next().unwrap().totals().momentum;
        let last = flight.end();
        let drifts = flight
            .finished()
            .step_by(50)
            .map(|now| now.totals().momentum + first * -1.0);
        let found = [
            greatest([1, 2].map(|body| (offset(last, body) - goal[body]).norm())),
            greatest(drifts.map(|drift| drift.force.norm().max(drift.torque.norm()))),
            fullest_wheel(&flight),
            flight.summary.goals[0].ended_s,
        ];
        worst = std::array::from_fn(|figure| worst[figure].max(found[figure]));
    }
    let [error_m, drift, wheel_use, ended_s] = worst;
    println!(
        "the worst triangle: {error_m:.1e} m off, momenta off by {drift:.1e}, wheels {wheel_use:.2} full, after {ended_s} s"
    );
    assert!(error_m < 0.01 && drift < 1e-9 && wheel_use < 1.0);
}

#[test]
fn a_radial_pair_takes_the_worked_pull_and_on_dc_reverses_its_currents_against_the_earth() {
    let bodies = "a: {model: emff_sat, mass_kg: 24.578, position_m: [-1, 0, 0]}, b: {model: emff_sat, mass_kg: 24.578, position_m: [1, 0, 0]}";
    let orbit = scenario_text(bodies, 5580.0, "{formation: {range_m: 2}}")
        .replace("tick_s: 0.1", "tick_s: 0.5")
        + "world: orbit\n";
    let flight = fly(&(orbit.clone() + "environment: {orbit: {j2: false}}"));
    assert_near(
        magnetic_force_x_n(last_emff(&flight), 1),
        -93.55e-6,
        0.01e-6,
    );
    // Left to itself, the Earth's torque would store 5 N·m·s.
    let flight = fly(&(orbit + "formation: {frequency_hz: 0}"));
    assert!(worst_error_m(&flight) < 1e-3 && fullest_wheel(&flight) < 0.05);
}

#[test]
fn wheels_store_the_moment_of_a_shear_as_worked_out() {
    // Pushes stand for the force (−5, 2, 0) mN that the coils must then give.
    let pushes = "{push: {body: b, force_n: [0.005, -0.002, 0]}}, {push: {body: a, force_n: [-0.005, 0.002, 0]}}";
    let flight = fly(&scenario_text(
        &TWO_SATELLITES.replace("1.5", "2"),
        260.0,
        &format!("{{formation: {{range_m: 2}}}}, {pushes}"),
    ));
    let stored = |tick: usize| {
        flight.ticks[tick]
            .tick
            .states
            .iter()
            .map(|state| state.wheels[2].momentum_n_m_s)
            .sum::<f64>()
    };
    assert_near(stored(2600) - stored(2000), -0.24, 0.001);
}

#[test]
fn uneven_wheels_are_evened_out_while_the_shape_holds() {
    let bodies = "a: {model: emff_sat, wheel_momentum_n_m_s: [0.6, 0.2, -0.8]}, b: {model: emff_sat, position_m: [1.5, 0, 0], wheel_momentum_n_m_s: [-0.6, 0, 0.8]}";
    let flight = fly(&scenario_text(bodies, 700.0, "{formation: {range_m: 1.5}}"));
    assert!(
        formation(flight.end()).progress.use_of_wheels < 0.21,
        "{:?}",
        flight.summary.bodies
    );
    assert!(worst_error_m(&flight) < 1e-3);
}

#[test]
fn it_flies_through_real_circuits_and_turns_its_members() {
    let script = "{formation: {positions_m: {a: [0, 0, 0], b: [1, 0.4, 0]}, orientations: {b: [0, 1, 0, 1]}}}";
    let flight = fly(&(scenario_text(TWO_SATELLITES, 200.0, script) + "emff: {circuits: true}"));
    assert!(
        formation_responses(&flight) == [1] && worst_error_m(&flight) < 2e-3,
        "{}",
        flight.summary
    );
    assert!((flight.last(1).pose.rotation * Vec3::x() + Vec3::z()).norm() < 1e-3);
}

#[test]
fn what_coils_cannot_do_is_refused_with_the_reason() {
    let rings = "a: {model: astrobee_rings}, b: {model: astrobee_rings, position_m: [1, 0, 0]}";
    let three = format!("{TWO_SATELLITES}, c: {{model: astrobee_rings, position_m: [0, 2, 0]}}");
    for (bodies, goal, reason) in [
        (
            TWO_SATELLITES,
            "positions_m: {a: [1, 0, 0], b: [2.5, 0, 0]}, in_world: true",
            "cannot move the centre of mass",
        ),
        (
            TWO_SATELLITES,
            "range_m: 1.5, spin_rad_s: [0, 0, 0.2]",
            "times the force that the coils can give",
        ),
        (
            &TWO_SATELLITES.replace("sat}", "sat, wheel_momentum_n_m_s: [0, 0, -1]}"),
            "range_m: 1.5, spin_rad_s: [0, 0, 0.035]",
            "angular momentum",
        ),
        (
            TWO_SATELLITES,
            "range_m: 1.5, spin_rad_s: [0.015, 0, 0.015]",
            "fill the wheels",
        ),
        (TWO_SATELLITES, "range_m: 0.5", "a and b would touch"),
        (TWO_SATELLITES, "range_m: 500", "too weak"),
        (
            rings,
            "range_m: 1, members: [a, b], orientations: {a: [0, 0, 0, 1], b: [0, 0, 1, 1]}",
            "no force along the line",
        ),
        (
            &three,
            "positions_m: {a: [0, 0, 0], b: [2, 0, 0], c: [0, 2, 0]}",
            "c has no coils along three axes",
        ),
        (&three, "range_m: 2, members: [a, c]", "a has none"),
    ] {
        let flight = fly(&scenario_text(
            bodies,
            1.0,
            &format!("{{formation: {{{goal}}}}}"),
        ));
        assert!(
            formation_responses(&flight) == [-1] && flight.summary.goals[0].result.contains(reason),
            "{goal}: {}",
            flight.summary
        );
        assert!(last_emff(&flight).loads.is_empty());
    }
    let flight = fly(&scenario_text(
        TWO_SATELLITES,
        90.0,
        "{formation: {positions_m: {a: [0.1, 0, 0], b: [1.4, 0, 0]}, in_world: true}}",
    ));
    assert!(
        formation_responses(&flight) == [1] && (flight.last(0).position().x - 0.1).abs() < 1e-3
    );
}

#[test]
fn a_goal_ends_by_another_a_cancel_a_release_a_command_for_a_member_or_a_knock() {
    let after = |line: &str| {
        fly(&scenario_text(
            TWO_SATELLITES,
            120.0,
            &format!("{{formation: {{range_m: 1}}}}, {{at_s: 15, {line}}}"),
        ))
    };
    let currents = |flight: &Flight| {
        Vec::from_iter(
            last_emff(flight)
                .bodies
                .iter()
                .flat_map(|body| &body.coils)
                .map(|coil| coil.carried.current_a()),
        )
    };
    assert_eq!(
        formation_responses(&after("formation: {range_m: 1.4}")),
        [0, 1]
    );
    assert_eq!(
        formation_responses(&after("formation: {range_m: 0.1}")),
        [-1, 1]
    );
    for (line, codes, left_a) in [
        ("formation: {release: true}", &[0, 1][..], &[0.0; 6][..]),
        (
            "current: {b: [0, 2, 0]}",
            &[0],
            &[0.0, 0.0, 0.0, 0.0, 2.0, 0.0],
        ),
        ("delete: b", &[-4], &[0.0; 3]),
        (
            "push: {body: b, force_n: [5, 0, 0], for_s: 1}",
            &[-23],
            &[0.0; 6],
        ),
    ] {
        let flight = after(line);
        assert_eq!(
            (&formation_responses(&flight)[..], &currents(&flight)[..]),
            (codes, left_a),
            "{line}"
        );
    }
    let mut scenario = load(&scenario_text(
        TWO_SATELLITES,
        150.0,
        "{formation: {range_m: 1}}",
    ));
    scenario.script.push(ScriptLine {
        tick: 200,
        command: Command::Formation(FormationCommand::Cancel {
            goal_id: "script.0".into(),
        }),
        may_fail: true,
        scripted: true,
    });
    let flight = fly_scenario(scenario);
    assert_eq!(formation_responses(&flight), [-38]);
    assert!((flight.last(1).position() - flight.state(200, 1).position()).norm() < 1e-3);
}

/// This is the study that docs/formation.md describes.
#[test]
fn a_controller_that_takes_the_coils_for_dipoles_strays_far_more() {
    let [exact, dipole] = ["exact", "dipole"].map(|model| {
        let flight = fly(&format!(
            "{}formation: {{model: {model}}}",
            include_str!("../../../../scenarios/rings_range.yaml")
        ));
        println!(
            "designed with the {model} model it strays by {:.2} mm: {}",
            1e3 * worst_error_m(&flight),
            flight.summary
        );
        worst_error_m(&flight)
    });
    assert!(dipole > 10.0 * exact);
}

#[test]
fn worlds_that_were_stored_without_its_parameters_get_the_shipped_ones() {
    assert_eq!(
        load("{}").world.settings.formation,
        FormationParams::default()
    );
}

#[test]
fn members_that_close_or_part_fast_are_stopped_first_if_they_can_be() {
    for (speed, code) in [(-0.065, 1), (0.03, 1), (0.12, -1)] {
        let bodies = format!(
            "a: {{model: emff_sat}}, b: {{model: emff_sat, position_m: [2, 0, 0], velocity_m_s: [{speed}, 0, 0]}}"
        );
        let flight = fly(&scenario_text(&bodies, 500.0, "{formation: {range_m: 2}}"));
        assert!(
            formation_responses(&flight) == [code] && flight.summary.contacts.is_empty(),
            "{speed}: {}",
            flight.summary
        );
    }
}

#[test]
fn the_world_and_the_hardware_bound_what_is_taken() {
    let outcome = |bodies: &str, goal: &str, more: &str| {
        formation_responses(&fly(&(scenario_text(
            bodies,
            200.0,
            &format!("{{formation: {{{goal}}}}}"),
        ) + more)))
    };
    let in_place = "positions_m: {a: [0, 0, 0], b: [1.5, 0, 0]}, in_world: true";
    assert_eq!(
        [
            outcome(TWO_SATELLITES, in_place, ""),
            outcome(TWO_SATELLITES, in_place, "world: orbit")
        ],
        [[1], [-1]]
    );
    let on_table = |z: f64| {
        outcome(
            TWO_SATELLITES,
            &format!("positions_m: {{a: [0, 0, 0], b: [1.2, 0.3, {z}]}}"),
            "world: granite",
        )
    };
    assert_eq!([on_table(0.0), on_table(0.3)], [[1], [-1]]);
    assert_eq!(
        outcome(
            &TWO_SATELLITES.replace(
                "emff_sat",
                "emff_sat, wheel_momentum_n_m_s: [0.6, 0.6, 0.6]"
            ),
            "range_m: 1.5",
            ""
        ),
        [1]
    );
    // Off its resonance, 48 V drives only 6 A.
    assert_eq!(
        outcome(
            TWO_SATELLITES,
            "range_m: 1.4",
            "emff: {circuits: true}\nformation: {frequency_hz: 120}"
        ),
        [1]
    );
}

#[test]
fn a_spinning_triangle_keeps_its_wheels_from_filling() {
    let bodies = format!("{TWO_SATELLITES}, c: {{model: emff_sat, position_m: [0.75, 1.299, 0]}}");
    let goal = "{formation: {positions_m: {a: [0, 0, 0], b: [1.5, 0, 0], c: [0.75, 1.299, 0]}, spin_rad_s: [0, 0, 0.03]}}";
    let flight = fly(&(scenario_text(&bodies, 1500.0, goal) + "formation: {period_s: 0.2}"));
    let fullest = fullest_wheel(&flight);
    assert!(
        formation_responses(&flight) == [1] && fullest < 0.95,
        "{fullest}: {}",
        flight.summary
    );
}
