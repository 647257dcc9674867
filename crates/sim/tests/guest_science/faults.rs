//! Propulsion that has failed, and propulsion other than Astrobee's.

use crate::common::{fly, greatest};
use crate::{HONEY, first_robot, progress, scripted};
use lodestone_physics::Vec3;

const MOVE: &str = r#"{at_s: 1, teleop: '-move -pos "0.4 0.5 -0.3" -att "1 1 1 0"'}"#;

#[test]
fn it_flies_true_with_any_one_nozzle_dead() {
    for nozzle in 1..=12 {
        let flight = fly(&scripted(
            HONEY,
            40.0,
            &format!("{{fault: {{body: honey, nozzle: {nozzle}, dead: true}}}}, {MOVE}"),
        ));
        assert_eq!(flight.responses(), [1], "{nozzle}: {}", flight.summary);
        assert!(greatest(progress(&flight).map(|now| now.error.position_m)) < 0.005);
        assert!(
            flight
                .states(0)
                .all(|state| state.fans.openings[nozzle - 1] == 0.0)
        );
    }
}

#[test]
fn a_stuck_nozzle_pushes_the_robot_off_unless_it_is_known_and_until_it_is_mended() {
    let stuck = |more: &str| {
        fly(&scripted(
            HONEY,
            25.0,
            &format!("{{fault: {{body: honey, nozzle: 5, stuck_at: 0.5, {more}"),
        ))
    };
    assert!(stuck("known: true}}").last(0).position().norm() < 1e-3);
    assert!(stuck("known: false}}").last(0).position().norm() > 5e-3);
    assert!(
        stuck("known: false}}, {at_s: 5, fault: {body: honey, nozzle: 5, mended: true}}")
            .last(0)
            .position()
            .norm()
            < 1e-3
    );
}

#[test]
fn flaps_follow_their_command_with_a_lag() {
    let flight = fly(&scripted(HONEY, 1.0, "{teleop: '-move -pos 1'}"));
    let commands = &first_robot(&flight.ticks[0].answers).pilot.fans.flaps;
    let after = &flight.state(1, 0).fans.openings;
    assert!(commands.iter().any(|flap| *flap > 0));
    let expected = commands
        .iter()
        .map(|flap| f64::from(*flap) / 255.0 * (1.0 - (-0.016_f64 / 0.05).exp()));
    assert!(
        expected
            .zip(after)
            .all(|(expected, opening)| (expected - opening).abs() < 1e-12)
    );
}

#[test]
fn air_slows_a_drifting_robot_as_the_square_law_says() {
    let body =
        "honey: {model: astrobee, com_m: [0, 0, 0], propulsion: idle, velocity_m_s: [0, 0.3, 0.4]}";
    let flight = fly(&(scripted(body, 40.0, "") + "environment: {air_density_kg_m3: 1.225}"));
    assert!(
        (flight.last(0).velocity_world.norm() - 1.0 / (1.0 / 0.5 + 0.059748 / 9.583788668 * 40.0))
            .abs()
            < 1e-6
    );
}

#[test]
fn unequal_impellers_make_a_turning_body_precess_the_right_way() {
    let model = include_str!("../../../../models/astrobee.yaml")
        .replace("[0, -1, 0]\n", "[0, 1, 0]\n")
        .replace('\n', "\n    ");
    let keys = "shape: {sphere: 0.2}\n    mass_kg: 10\n    body_rate_rad_s: [0.01, 0, 0]";
    let flight = fly(&format!(
        "duration_s: 0.4\nscript: [{{teleop: -idle}}]\nbodies:\n  honey:\n    {keys}\n    {model}"
    ));
    // I ω' = −ω × h, with h along +y.
    let angle = 2.0 * 0.001 * 261.799388 / 0.16 * 0.4_f64;
    assert!(
        (flight.last(0).body_rate() - Vec3::new(angle.cos(), 0.0, -angle.sin()) * 0.01).norm()
            < 1e-7
    );
}

#[test]
fn thrusters_fly_a_move_whether_they_are_on_off_or_proportional() {
    let shipped = include_str!("../../../../models/spheres_rings.yaml");
    for on_off in [true, false] {
        let model = shipped
            .replace("on_off: true", &format!("on_off: {on_off}"))
            .replace('\n', "\n    ");
        let flight = fly(&format!(
            "duration_s: 50\nscript: [{MOVE}]\nbodies:\n  sphere:\n    {model}"
        ));
        assert!(
            flight.responses() == [1]
                && (flight.last(0).position() - Vec3::new(0.4, 0.5, -0.3)).norm() < 2e-3,
            "{}",
            flight.summary
        );
        let mut valves = flight.states(0).flat_map(|state| &state.fans.openings);
        assert_eq!(valves.all(|valve| [0.0, 1.0].contains(valve)), on_off);
    }
}

#[test]
fn a_move_that_the_nozzles_left_cannot_fly_is_refused() {
    let dead = "{fault: {body: honey, nozzle: 1, dead: true}}, {fault: {body: honey, nozzle: 8, dead: true}}";
    assert_eq!(
        fly(&scripted(HONEY, 5.0, &format!("{dead}, {MOVE}"))).responses(),
        [-1]
    );
}
