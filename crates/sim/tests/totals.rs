//! The energy, momenta and contact points that a run reports, against closed forms and conservation
//! laws.

#[allow(dead_code)]
mod common;

use common::{Flight, fly, greatest};
use lodestone_physics::{BodyId, Vec3};
use lodestone_sim::FinishedTick;

/// Returns the greatest change in energy, as a share of the greatest kinetic energy.
fn energy_drift(flight: &Flight) -> f64 {
    let energy_j = |now: FinishedTick| {
        let totals = now.totals();
        totals.kinetic_j + totals.gravity_j + totals.spring_j + now.magnetic_energy_j()
    };
    let first_j = energy_j(flight.finished().next().unwrap());
    let drift_j = greatest(flight.finished().map(|now| (energy_j(now) - first_j).abs()));
    let share = drift_j / greatest(flight.finished().map(|now| now.totals().kinetic_j));
    println!("energy drifts by {share:e}");
    share
}

#[test]
fn a_spinning_ball_has_the_totals_of_the_textbook() {
    let ball = "{shape: {sphere: 0.5}, mass_kg: 2, position_m: [0, 3, 4], velocity_m_s: [5, 0, 0], body_rate_rad_s: [0, 0, 10]}";
    let flight = fly(&format!(
        "{{duration_s: 0, environment: {{gravity_m_s2: [0, 0, -10]}}, bodies: {{a: {ball}}}}}"
    ));
    let start = flight.finished().next().unwrap();
    let totals = start.totals();
    let magnetic_j = start.magnetic_energy_j();
    assert!(
        (totals.kinetic_j - (25.0 + 10.0)).abs() < 1e-12
            && totals.gravity_j == 80.0
            && magnetic_j == 0.0
    );
    assert_eq!(totals.momentum.force, Vec3::new(10.0, 0.0, 0.0));
    assert!((totals.momentum.torque - Vec3::new(0.0, 40.0, -30.0 + 2.0)).norm() < 1e-12);
}

#[test]
fn coils_turn_magnetic_energy_into_motion_and_keep_both_momenta() {
    let flight = fly(include_str!("../../../scenarios/torque_coils.yaml"));
    assert!(energy_drift(&flight) < 1e-4);
    for now in flight.finished() {
        let momentum = now.totals().momentum;
        assert!(momentum.force.norm() + momentum.torque.norm() < 1e-11);
    }
}

#[test]
fn gravity_and_springs_trade_energy_with_jointed_bodies() {
    let chain = "{model: chain, orientation: [0, 1, 0, 2], joints: {joint_*: {damping: 0}}}";
    let falling = format!(
        "{{duration_s: 1, tick_s: 0.001, environment: {{gravity_m_s2: [0, 0, -9.81]}}, bodies: {{a: {chain}}}}}"
    );
    assert!(energy_drift(&fly(&falling)) < 1e-4);
    let undamped = "{0: {damping_ratio: 0}, 1: {damping_ratio: 0}, 2: {damping_ratio: 0}}";
    let mut ringing = fly(&format!(
        "
        duration_s: 1
        tick_s: 0.0002
        bodies: {{a: {{model: cantilever, flexible: {{beam: {{modes: {undamped}}}}}}}}}
        script: [{{push: {{body: a, link: tip, force_n: [0, 0.1, 0], for_s: 0.1}}}}]"
    ));
    ringing.ticks.drain(..600);
    assert!(energy_drift(&ringing) < 1e-4);
}

#[test]
fn a_resting_box_stands_on_its_corners_and_they_bear_its_weight() {
    let flight = fly("
        duration_s: 2
        environment: {gravity_m_s2: [0, 0, -10]}
        bodies:
          floor: {shape: {box: [4, 4, 1]}, fixed: true, position_m: [0, 0, -0.5]}
          crate: {shape: {box: [0.4, 0.2, 0.2]}, mass_kg: 3, position_m: [1, 0, 0.1]}");
    let points = &flight.end().tick.last_step.points;
    assert!(
        points.len() == 4
            && points
                .iter()
                .all(|point| point.bodies == [BodyId(0), BodyId(1)])
    );
    assert!(points.iter().all(|point| {
        ((point.position - Vec3::x()).abs() - Vec3::new(0.2, 0.1, 0.0)).norm() < 1e-3
    }));
    assert!(
        (points.iter().map(|point| point.force).sum::<Vec3>() - Vec3::z() * 30.0).norm() < 1e-3
    );
}

#[test]
fn a_bounce_shorter_than_a_tick_still_has_its_point() {
    let flight = fly("
        duration_s: 0.2
        contact: {default_material: {stiffness: 1.0e+10, max_damping: 0}}
        bodies:
          a: {shape: {sphere: 0.1}, mass_kg: 1, velocity_m_s: [1, 0, 0]}
          b: {shape: {sphere: 0.1}, mass_kg: 1, position_m: [0.3, 0, 0]}");
    let points: Vec<_> = flight
        .ticks
        .iter()
        .flat_map(|now| &now.tick.last_step.points)
        .collect();
    assert!(points.len() == 1 && (points[0].position - Vec3::x() * 0.2).norm() < 1e-3);
    assert!((points[0].force.x / flight.summary.contacts[0].peak_force_n - 1.0).abs() < 0.01);
}
