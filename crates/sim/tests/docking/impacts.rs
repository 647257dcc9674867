//! Blows and materials, as a user writes them.

use crate::common::{assert_relative, fly};
use crate::run;
use lodestone_physics::step::ContactEventKind;
use std::collections::HashMap;

fn against_wall(
    materials: &str,
    [ball, wall]: [&str; 2],
    mass_kg: f64,
    speed_m_s: f64,
    gap_m: f64,
) -> String {
    format!(
        "materials: {{{materials}}}
bodies:
  wall: {{shape: {{box: [0.2, 2, 2]}}, fixed: true, material: {wall}}}
  ball: {{shape: {{sphere: 0.05}}, mass_kg: {mass_kg}, material: {ball}, position_m: [{}, 0, 0], velocity_m_s: [-{speed_m_s}, 0, 0]}}
",
        0.15 + gap_m
    )
}

#[test]
fn every_reference_impact_is_met_from_sixteen_gaps() {
    let mut table =
        csv::Reader::from_reader(include_str!("../../../../tests/reference/impact.csv").as_bytes());
    let mut worst = [0.0_f64; 4];
    for row in table
        .deserialize::<HashMap<String, f64>>()
        .map(Result::unwrap)
    {
        let material = format!(
            "m: {{stiffness: {}, exponent: {}, max_damping: {}, damping_depth_m: {}}}",
            row["stiffness"], row["exponent"], row["max_damping"], row["damping_depth"]
        );
        for sixteenths in 1..=16 {
            let flight_s = 0.016 * (1.0 + f64::from(sixteenths) / 16.0);
            let text = against_wall(
                &material,
                ["m"; 2],
                row["mass"],
                row["speed"],
                flight_s * row["speed"],
            );
            let summary = run(&format!("{text}duration_s: {}", row["duration"] + 0.1));
            let [touch] = &summary.contacts[..] else {
                panic!("{summary}")
            };
            let errors = [
                summary.bodies[1].velocity_m_s.x / row["speed"] / row["restitution"],
                touch.peak_force_n / row["peak_force"],
                touch.time_in_contact_s / row["duration"],
                touch.max_penetration_m / row["max_penetration"],
            ];
            worst = std::array::from_fn(|figure| worst[figure].max((errors[figure] - 1.0).abs()));
            assert!(
                (touch.first_touch_s.unwrap() - flight_s).abs() < 1e-6,
                "{touch:?}"
            );
            assert_relative(touch.touch_speed_m_s.unwrap(), row["speed"], 0.01);
        }
    }
    println!("restitution, peak force, duration and depth are off by {worst:?}");
    assert!(worst.iter().all(|error| *error < 1e-3));
}

#[test]
fn of_two_materials_the_softer_governs_unless_the_pair_has_figures_of_its_own() {
    let materials =
        "soft: {stiffness: 100, stiffness_unit: N/mm, exponent: 1}, hard: {stiffness: 1.0e12}";
    let peak_n = |sides, more: &str| {
        run(&format!(
            "{}duration_s: 0.2\n{more}",
            against_wall(materials, sides, 10.0, 0.1, 1e-3)
        ))
        .contacts[0]
            .peak_force_n
    };
    // v·√(k·m)
    assert_relative(peak_n(["soft", "hard"], ""), 100.0, 1e-4);
    assert_relative(peak_n(["hard", "soft"], ""), 100.0, 1e-4);
    assert_relative(
        peak_n(
            ["soft", "hard"],
            "material_pairs: {hard: {soft: {stiffness: 4.0e5, exponent: 1}}}",
        ),
        200.0,
        1e-4,
    );
}

#[test]
fn a_blow_within_one_tick_leaves_its_events_its_impulse_and_every_substep() {
    let text = against_wall(
        "m: {stiffness: 1.0e7, exponent: 1}",
        ["m"; 2],
        1.0,
        0.5,
        0.01,
    );
    let flight = fly(&format!(
        "{text}duration_s: 0.1\ncontact: {{record_substeps: true}}"
    ));
    let report = &flight.ticks[2].tick.last_step;
    let half_period_s = std::f64::consts::PI / 1e7_f64.sqrt();
    assert_eq!(
        Vec::from_iter(report.events.iter().map(|event| event.kind)),
        [ContactEventKind::Touch, ContactEventKind::Part]
    );
    assert_relative(report.events[0].after_s, 0.004, 1e-4);
    assert_relative(report.events[1].after_s, 0.004 + half_period_s, 1e-4);
    assert_relative(report.pairs[0].impulse_n_s.x, 1.0, 1e-5);
    assert!(report.substep_points.len() > 10);
    for sample in &report.substep_points {
        let time_s = sample.after_s;
        let point = sample.point;
        let expected_n = 0.5 * 1e7_f64.sqrt() * ((time_s - 0.004) * 1e7_f64.sqrt()).sin();
        assert!(
            (point.force.x - expected_n).abs() < 0.2 && point.normal.x == 1.0,
            "{point:?} at {time_s}"
        );
    }
}

#[test]
fn a_soft_cube_that_rocks_as_it_bounces_keeps_its_energy() {
    let flight = fly("duration_s: 5
environment: {gravity_m_s2: [0, 0, -10]}
materials: {m: {stiffness: 1.0e7}}
bodies:
  cube: {shape: {box: [0.1, 0.1, 0.1]}, mass_kg: 1, material: m, position_m: [0, 0, 0.06], rpy_deg: [0.46, 0.19, 0]}
  floor: {shape: {plane: [0, 0, 1]}, fixed: true, material: m}");
    let aloft = flight
        .ticks
        .iter()
        .filter(|now| now.tick.last_step.pairs.is_empty())
        .map(|now| &now.tick.states[0]);
    for cube in aloft {
        let energy_j = 0.5 * cube.velocity_world.norm_squared()
            + cube.angular_velocity_world.norm_squared() / 1200.0;
        assert_relative(energy_j + 10.0 * (cube.position().z - 0.05), 0.1, 2e-3);
    }
}

#[test]
fn a_round_peg_meets_a_sockets_cone_with_its_rim() {
    let summary = run("duration_s: 1
materials: {m: {stiffness: 1.0e5, stiffness_unit: N/mm, exponent: 2.2}}
bodies:
  peg: {shape: {cylinder: [0.01, 0.12]}, mass_kg: 1, material: m, position_m: [0.001, 0, 0.03], velocity_m_s: [0, 0, -0.1]}
  socket:
    {shape: {socket: {mouth_radius_m: 0.04, throat_radius_m: 0.0105, depth_m: 0.04, wall_m: 0.005, bore_depth_m: 0.05}},
     fixed: true, material: m}");
    assert!(
        summary.contacts[0].peak_force_n < 370.0 && summary.bodies[0].velocity_m_s.norm() < 0.11,
        "{summary}"
    );
}
