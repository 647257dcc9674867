//! Whole runs at the default tick, against reference tables, closed forms and conservation laws.

#[allow(dead_code)]
mod common;

use common::{Flight, fly, greatest, load_named, summary_of};
use lodestone_input::shipped_scenarios;
use lodestone_physics::{Quat, Vec3, angle_between};
use lodestone_sim::Status;
use rayon::prelude::*;
use std::collections::HashMap;

type Row = HashMap<String, f64>;

/// Returns the rows of the reference table for one run and one coil model.
fn reference(run: &str, model: &str) -> Vec<Row> {
    let mut table = csv::Reader::from_reader(
        include_str!("../../../tests/reference/thesis_runs.csv").as_bytes(),
    );
    let rows = table
        .deserialize::<HashMap<String, String>>()
        .map(Result::unwrap);
    let rows = rows.filter(|row| row["run"] == run && row["model"] == model);
    let rows: Vec<Row> = rows
        .map(|row| {
            row.into_iter()
                .filter_map(|(key, text)| Some((key, text.parse().ok()?)))
                .collect()
        })
        .collect();
    assert!(rows.len() > 20);
    rows
}

fn quaternion(xyzw: [f64; 4]) -> Quat {
    lodestone_model::unit_quaternion(xyzw).unwrap()
}

/// Returns the pose of a body's last link, by Lagrange's cubic through the four nearest ticks.
fn pose_at(flight: &Flight, body: usize, time_s: f64) -> (Vec3, Quat) {
    let mechanism = &flight.scenario.world.bodies[body].mechanism;
    let pose_in = |tick: usize| {
        mechanism
            .link_states(flight.state(tick, body))
            .pop()
            .unwrap()
            .pose
    };
    let place = time_s / flight.scenario.world.tick_s();
    let first = (place as usize)
        .saturating_sub(1)
        .min(flight.ticks.len() - 4);
    let first_rotation = pose_in(first).rotation.coords;
    let mut position = Vec3::zeros();
    let mut rotation = nalgebra::Vector4::zeros();
    for node in first..first + 4 {
        let others = (first..first + 4).filter(|&other| other != node);
        let factors = others.map(|other| (place - other as f64) / (node as f64 - other as f64));
        let weight: f64 = factors.product();
        let pose = pose_in(node);
        // A quaternion may change its sign from one tick to the next.
        let sign = pose.rotation.coords.dot(&first_rotation).signum();
        position += pose.translation.vector * weight;
        rotation += pose.rotation.coords * (sign * weight);
    }
    (position, quaternion(rotation.into()))
}

fn coil_pair(model: &str, duration_s: f64, keys_a: &str, keys_b: &str, expect: &str) -> Flight {
    let vehicle = "model: astrobee_rings, propulsion: idle, coil_current_a: [13.7]";
    fly(&format!(
        "{{duration_s: {duration_s}, emff: {{model: {model}}}, expect: [{expect}],
          bodies: {{a: {{{vehicle}, {keys_a}}}, b: {{{vehicle}, position_m: [1, 0, 0], {keys_b}}}}}}}"
    ))
}

#[test]
fn free_yaw_meets_the_reference_and_keeps_both_momenta() {
    for model in ["exact", "dipole"] {
        let flight = coil_pair(model, 8.0, "", "orientation: [0, 0, 1, 1]", "");
        let mut worst_m = 0.0_f64;
        let mut worst_rad = 0.0_f64;
        for row in reference("yaw_free", model) {
            for (body, name) in ["a", "b"].into_iter().enumerate() {
                let cell = |column: &str| row[&format!("{column}_{name}")];
                let (position, rotation) = pose_at(&flight, body, row["t"]);
                worst_m = worst_m.max((position - Vec3::from(["x", "y", "z"].map(cell))).norm());
                worst_rad = worst_rad.max(angle_between(
                    &rotation,
                    &quaternion(["qx", "qy", "qz", "qw"].map(cell)),
                ));
            }
        }
        println!("yaw_free, {model}: {worst_m:e} m, {worst_rad:e} rad");
        assert!(worst_m < 1e-5 && worst_rad < 1e-5);
        flight.assert_momenta_kept(1e-9);
    }
}

#[test]
fn the_yaw_on_a_hinge_and_on_a_ball_meets_the_reference() {
    for (run, mount) in [
        ("yaw_hinge", "rings_on_hinge"),
        ("yaw_ball", "rings_on_ball"),
    ] {
        for model in ["exact", "dipole"] {
            let flight = fly(&format!(
                "{{duration_s: 15, emff: {{model: {model}}}, bodies: {{a: {{model: astrobee_rings, fixed: true, coil_current_a: [13.7]}},
                  b: {{model: {mount}, position_m: [1, 0, 0], orientation: [0, 0, 1, 1], coil_current_a: [13.7]}}}}}}"
            ));
            let error = |row: &Row| {
                let (_, rotation) = pose_at(&flight, 1, row["t"]);
                let expected = quaternion(["qx_b", "qy_b", "qz_b", "qw_b"].map(|key| row[key]));
                angle_between(&rotation, &expected)
            };
            let worst_rad = greatest(reference(run, model).iter().map(error));
            println!("{run}, {model}: {worst_rad:e} rad");
            assert!(worst_rad < 1e-4);
        }
    }
}

#[test]
fn a_body_that_would_be_pushed_through_a_wall_stops_the_run() {
    let flight = fly("{duration_s: 1, materials: {pad: {stiffness: 1.0e+5}}, bodies: {wall: {shape: {box: [0.02, 2, 2]}, fixed: true, material: pad},
        ball: {shape: {sphere: 0.01}, mass_kg: 25, material: pad, position_m: [0.1, 0, 0], velocity_m_s: [-1, 0, 0]}}}");
    assert!(
        flight.summary.failures[0].contains("wall and ball have sunk"),
        "{}",
        flight.summary
    );
}

#[test]
fn approach_times_meet_the_reference() {
    let expect = "{body: a, measure: separation_m, other: b, first_reaches: 0.35, at_least: 0}";
    for (run, keys_a) in [("approach_fixed", "fixed: true"), ("approach_free", "")] {
        for model in ["exact", "dipole"] {
            let time_s = reference(run, model).last().unwrap()["t"];
            let flight = coil_pair(model, time_s + 0.02, keys_a, "", expect);
            let error = flight.summary.expectations[0].value.unwrap() / time_s - 1.0;
            println!("{run}, {model}: {error:e}");
            assert!(error.abs() < 1e-3);
        }
    }
}

#[test]
fn one_newton_moves_the_vehicle_as_newton_says() {
    let flight = fly(
        "{duration_s: 15, bodies: {b: {model: astrobee_rings, propulsion: idle}},
                       script: [{push: {body: b, force_n: [1, 0, 0]}}]}",
    );
    for row in reference("push", "none") {
        let (position, _) = pose_at(&flight, 0, row["t"]);
        assert!((position.x - row["x_b"]).abs() < 1e-9);
    }
}

#[test]
fn the_tumbling_rings_body_meets_the_reference_after_ten_minutes() {
    let flight = fly(
        "{duration_s: 600, bodies: {b: {model: astrobee_rings, propulsion: idle, body_rate_rad_s: [0.5, -0.3, 0.8]}}}",
    );
    let expected = quaternion([
        0.176175218913,
        -0.749687290307,
        0.630901210252,
        0.094312893580,
    ]);
    let error = angle_between(&flight.last(0).pose.rotation, &expected);
    println!("tumbling: {error:e} rad");
    assert!(error < 1e-6);
    assert!(
        (flight.last(0).body_rate() - Vec3::new(-0.385450350439, -0.823306643601, 0.438017085749))
            .norm()
            < 1e-6
    );
    flight.assert_momenta_kept(1e-9);
}

#[test]
fn offset_coils_on_three_tumbling_bodies_keep_both_momenta() {
    let flight = fly("
        duration_s: 5
        bodies:
          a: &body
            shape: {box: [0.2, 0.3, 0.4]}
            mass_kg: 6
            com_m: [0.03, -0.02, 0.05]
            body_rate_rad_s: [0.3, 0.1, -0.4]
            coils: [{radius_m: 0.2, turns: 80, position_m: [0.1, 0, 0]}, {radius_m: 0.3, turns: 50, axis: [0, 1, 1]}]
            coil_current_a: [20, -15]
          b: {<<: *body, position_m: [1.1, 0.3, -0.2], orientation: [1, 2, 3, 4]}
          c: {<<: *body, position_m: [0.2, 1.2, 0.4], orientation: [-2, 1, 0, 1]}
    ");
    assert!(flight.last(1).velocity_world.norm() > 1e-3);
    flight.assert_momenta_kept(1e-9);
}

#[test]
fn attracting_vehicles_meet_and_come_to_rest_however_they_are_turned() {
    for keys_b in ["", "orientation: [0.1, 0.05, 0.2, 1]"] {
        let flight = coil_pair("exact", 40.0, "", keys_b, "");
        let a = flight.last(0);
        let b = flight.last(1);
        assert!(
            ((a.pose.inverse() * b.pose).translation.x - 0.319).abs() < 1e-3,
            "{}",
            flight.summary
        );
        // Smooth friction lets the coils creep into line, slower than the material's slip speed.
        assert!(
            (b.velocity_world - a.velocity_world).norm() < 1e-3
                && b.angular_velocity_world.norm() < 1e-3
        );
        assert_eq!(flight.summary.contacts[0].bodies, ["a", "b"]);
        // A bounce takes the bodies off the path that the tick's coil force was worked out for:
        // about 1 N on a lever of 0.4 mm for 16 ms.
        flight.assert_momenta_kept(1e-5);
    }
}

#[test]
fn cabin_air_slows_a_drifting_robot_as_the_closed_form_says() {
    let flight = fly(
        "{duration_s: 20, world: iss, bodies: {a: {model: astrobee, propulsion: idle, velocity_m_s: [0, 2, 0]}}}",
    );
    let expected = 2.0 / (1.0 + 0.059748 / 9.583788668 * 2.0 * 20.0);
    assert!((flight.last(0).velocity_world.y - expected).abs() < 1e-5);
}

#[test]
fn a_push_in_body_axes_turns_with_the_body_and_ends_on_time() {
    let flight = fly("{duration_s: 3, bodies: {b: {shape: {sphere: 0.1}, mass_kg: 2, body_rate_rad_s: [0, 0, 1]}},
                       script: [{push: {body: b, force_n: [4, 0, 0], axes: body, for_s: 1.6}}]}");
    let expected = Vec3::new(1.6_f64.sin(), 1.0 - 1.6_f64.cos(), 0.0) * 2.0;
    assert!((flight.last(0).velocity_world - expected).norm() < 1e-9);
}

#[test]
fn wires_that_run_into_each_other_stop_the_run() {
    let flight = coil_pair("exact", 20.0, "collide: false", "", "");
    assert_eq!(flight.summary.status, Status::Failed);
    assert!(
        flight.summary.failures[0].contains("the coils of a and b"),
        "{:?}",
        flight.summary.failures
    );
    assert!(flight.last(1).position().x > flight.last(0).position().x);
}

#[test]
fn every_shipped_scenario_meets_what_it_expects() {
    shipped_scenarios()
        .into_par_iter()
        .with_max_len(1)
        .for_each(|name| {
            let summary = summary_of(&load_named(name, &[]));
            assert!(
                !summary.expectations.is_empty() && summary.status == Status::Done,
                "{summary}"
            );
            assert!(
                summary
                    .bodies
                    .iter()
                    .all(|body| body.goal_under_way.is_none()),
                "{summary}"
            );
        });
}
