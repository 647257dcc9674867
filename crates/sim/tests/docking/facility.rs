//! The test facility in the loop.

use crate::common::{assert_relative, load_named, summary_of};
use lodestone_physics::stewart::Stewart;
use lodestone_physics::{Pose, Vec3};
use lodestone_sim::Summary;
use proptest::prelude::*;

const PERFECT_SENSOR: &str =
    "facility={fixture: {frequency_hz: 0}, sensor: {noise_n: 0, noise_n_m: 0, filter_hz: 0}}";

fn bounce(settings: &[&str]) -> Summary {
    summary_of(&load_named(
        "facility_bounce",
        &[&["expect=[]"], settings].concat(),
    ))
}

fn rebound(settings: &[&str]) -> f64 {
    bounce(settings).bodies[1].velocity_m_s.x / 0.03
}

#[test]
fn the_tables_lag_adds_the_energy_that_theory_gives_and_a_lead_takes_it_away() {
    // A tick is a lag of its length_m, so it is made short.
    let table = [PERFECT_SENSOR, "tick_s=0.0001"];
    let lagging = rebound(&table);
    let led = rebound(&[table[0], table[1], "facility.legs.lead_s=0.02228"]);
    let delayed = rebound(&[
        PERFECT_SENSOR,
        "tick_s=0.01",
        "facility.legs.response.frequency_hz=0",
    ]);
    println!(
        "it rebounds at {lagging:.4}, at {led:.4} with a lead, and at {delayed:.4} with a delay of 10 ms"
    );
    assert_relative(lagging, 1.180, 2e-3);
    assert_relative(led, 1.001, 2e-3);
    assert_relative(delayed, 1.076, 2e-3);
    assert_relative(rebound(&["facility=null"]), 1.0, 1e-5);
}

#[test]
fn an_off_centre_blow_between_free_vehicles_ends_as_it_does_without_a_table() {
    let free = [
        "bodies.wall={fixed: false, mass_kg: 9000, com_m: [-0.05, 0.2, 0], rpy_deg: [20, 0, 3]}",
        "bodies.ball={position_m: [0.18, -0.3, 0.2], body_rate_rad_s: [0.01, 0, 0.02]}",
        "signals={a: {body: ball, frame: wall, measure: speed_m_s}, b: {body: ball, frame: wall, measure: omega_rad_s}}",
        "expect=[{signal: a, at_least: 0}, {signal: b, at_least: 0}]",
        "duration_s=2.5",
    ];
    let perfect = [
        PERFECT_SENSOR,
        "facility.legs.response.frequency_hz=0",
        "tick_s=0.0002",
    ];
    let [on_table, without] =
        [&perfect[..], &["facility=null"]].map(|table| bounce(&[&free, table].concat()));
    assert!(!without.contacts.is_empty());
    for (a, b) in on_table.expectations.iter().zip(&without.expectations) {
        assert_relative(a.value.unwrap(), b.value.unwrap(), 5e-3);
    }
}

#[test]
fn the_sensor_has_its_noise_and_dead_band_and_a_limit_stops_the_test() {
    let resting = "bodies.ball.velocity_m_s.0=0";
    assert_eq!(bounce(&[resting]).facility.unwrap().force_n, 0.0);
    let raw = bounce(&[
        resting,
        "facility.sensor={dead_band_sigmas: 0, filter_hz: 0}",
    ])
    .facility
    .unwrap();
    assert!(
        (7.0..11.0).contains(&raw.force_n) && (0.7..1.1).contains(&raw.torque_n_m),
        "{raw:?}"
    );
    assert!(
        bounce(&["facility.sensor.max_force_n=500"]).failures[0]
            .contains("stops the test: its sensor reads a force")
    );
    assert!(bounce(&["facility.legs.stroke_m=0.01"]).failures[0].contains("end of its stroke"));
    let slow = bounce(&["facility.legs.max_rate_m_s=0.01", "duration_s=0.5"]);
    assert!(
        slow.facility.unwrap().beyond.unwrap() == "rate"
            && slow.bodies[1].velocity_m_s.norm() < 0.012
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_platforms_pose_is_found_from_its_legs(shift in prop::array::uniform3(-0.3..0.3), turn in prop::array::uniform3(-0.2..0.2)) {
        let platform = Stewart { base_radius_m: 2.0, base_angle_deg: 10.0, top_radius_m: 1.5, top_angle_deg: 50.0, height_m: 2.5 };
        prop_assert!(platform.lengths_m(&Pose::identity()).iter().all(|length_m| (length_m - 2.811).abs() < 1e-3));
        let pose = Pose::new(Vec3::from(shift), Vec3::from(turn));
        let found = platform.pose(&platform.lengths_m(&pose), &Pose::identity()).unwrap();
        prop_assert!((found.to_matrix() - pose.to_matrix()).norm() < 1e-10);
    }
}
