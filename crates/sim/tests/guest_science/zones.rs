//! Zones, walls, obstacles and other robots in the Japanese module.

use crate::common::{Flight, FlownTick, fly};
use crate::{outcome, response, scripted};
use lodestone_physics::Vec3;

const RACK: &str =
    "environment: {zones: {rack: {keep: out, from_m: [9.8, -6, 3.7], to_m: [11.3, -5.6, 6]}}}";
const BAG: &str = "bag: {shape: {box: [0.3, 0.3, 0.3]}, fixed: true, position_m: [11, -5.5, 4.8]}";

fn in_the_module(model: &str, others: &str, flags: &str) -> String {
    let bodies = format!("honey: {{model: {model}, position_m: [11, -8, 4.8]}}, {others}");
    scripted(
        &bodies,
        170.0,
        &format!("{{teleop: '-ns honey -move {flags}'}}"),
    ) + "world: iss\n"
}

/// Returns points on the outside of a ring's housing, all through the flight.
fn ring(flight: &Flight, body: usize) -> impl Iterator<Item = Vec3> {
    flight
        .ticks
        .iter()
        .step_by(5)
        .flat_map(move |FlownTick { tick, .. }| {
            let point = |step: u32| {
                Vec3::new(
                    0.0,
                    (f64::from(step) * 0.2).cos(),
                    (f64::from(step) * 0.2).sin(),
                ) * 0.375
            };
            (0..32).map(move |step| tick.states[body].root().point_motion(point(step)).0)
        })
}

fn is_within(point: Vec3, min: [f64; 3], max: [f64; 3]) -> bool {
    point >= Vec3::from(min) && point <= Vec3::from(max)
}

fn is_in_the_cabin(point: Vec3) -> bool {
    is_within(point, [9.859, -9.236, 3.783], [11.995, -2.753, 5.918])
}

#[test]
fn a_move_that_leaves_the_zones_is_refused_by_name_and_the_robot_stays() {
    let flight = fly(&in_the_module("astrobee", "", "-pos 13"));
    assert!(flight.responses() == [-29] && flight.summary.goals[0].result.contains("'jem_cabin'"));
    assert_eq!(flight.last(0).position(), Vec3::new(11.0, -8.0, 4.8));
    let (code, words) = outcome(&(in_the_module("astrobee", "", r#"-pos "11 -4""#) + RACK));
    assert!(code == -28 && words.contains("'rack'"), "{words}");
    assert_eq!(
        response(&(in_the_module("astrobee", "", r#"-pos "11 -4" -novalidate"#) + RACK)),
        1
    );
}

#[test]
fn the_ring_counts_as_part_of_the_robot() {
    let code = |model: &str| response(&in_the_module(model, "", r#"-pos "11 -8 5.65""#));
    assert_eq!([code("astrobee"), code("astrobee_rings")], [1, -29]);
}

#[test]
fn the_grid_planner_takes_a_ring_round_a_keep_out_if_it_fits() {
    let text = in_the_module("astrobee_rings", "", r#"-pos "11 -4" -planner qp"#);
    let flight = fly(&(text.clone() + RACK));
    assert_eq!(flight.responses(), [1], "{}", flight.summary);
    assert!(
        ring(&flight, 0).all(|point| is_in_the_cabin(point)
            && !is_within(point, [9.8, -6.0, 3.7], [11.3, -5.6, 6.0]))
    );
    // A slot 60 cm high, which only the bare robot passes.
    let slot = RACK.replace("[11.3, -5.6, 6]", "[12.1, -5.6, 5.318]");
    assert_eq!(
        [
            response(&(text.clone() + &slot)),
            response(&(text.replace("_rings", "") + &slot))
        ],
        [-1, 1]
    );
}

#[test]
fn it_stops_before_what_is_on_no_map_or_goes_round_it_or_does_not_look() {
    for model in ["astrobee", "astrobee_rings"] {
        for (flags, code) in [("", -5), ("-mode difficult", -5), ("-replan", 1)] {
            let flight = fly(&in_the_module(
                model,
                BAG,
                &format!(r#"-pos "11 -3.5" {flags}"#),
            ));
            assert!(
                flight.responses() == [code] && flight.summary.contacts.is_empty(),
                "{model} {flags}: {}",
                flight.summary
            );
        }
    }
    assert_eq!(
        fly(&in_the_module(
            "astrobee",
            BAG,
            r#"-pos "11 -3.5" -nocollision"#
        ))
        .summary
        .contacts
        .len(),
        1
    );
    // It may end just short of it.
    assert_eq!(
        response(&in_the_module("astrobee", BAG, r#"-pos "11 -5.9""#)),
        1
    );
}

#[test]
fn the_walls_are_solid() {
    let flight = fly(&in_the_module(
        "astrobee",
        "",
        "-pos 13 -novalidate -nocollision",
    ));
    assert_eq!(flight.summary.contacts[0].bodies, ["honey", "jem"]);
    assert!(
        flight
            .states(0)
            .all(|state| state.position().x < 11.995 + 0.05 - 0.155)
    );
}

#[test]
fn three_robots_with_rings_change_places_in_every_way_untouched_and_inside_the_zones() {
    let names = ["honey", "bumble", "queen"];
    let places = [-4.0, -5.5, -7.0];
    for (seed, order) in [[1, 2, 0], [2, 0, 1], [2, 1, 0], [1, 0, 2], [0, 2, 1]]
        .into_iter()
        .enumerate()
    {
        let body = |robot: usize| {
            format!(
                "{}: {{model: astrobee_rings, navigation: filter, position_m: [11, {}, 4.8]}},",
                names[robot], places[robot]
            )
        };
        let line = |robot: usize| {
            format!(
                r#"{{teleop: '-ns {} -move -pos "11 {} 4.8" -planner grid'}},"#,
                names[robot], places[order[robot]]
            )
        };
        let flight = fly(&format!(
            "{}world: iss\nseed: {seed}",
            scripted(
                &[0, 1, 2].map(body).concat(),
                300.0,
                &[0, 1, 2].map(line).concat()
            )
        ));
        println!("{order:?}: {}", flight.summary);
        assert!(
            flight
                .summary
                .goals
                .iter()
                .filter(|goal| goal.response > 0)
                .count()
                == 3
                && flight.summary.contacts.is_empty()
        );
        for robot in 0..3 {
            assert!(
                (flight.last(robot).position() - Vec3::new(11.0, places[order[robot]], 4.8)).norm()
                    < 0.015
            );
            assert!(ring(&flight, robot).all(is_in_the_cabin));
        }
    }
}

#[test]
fn a_goal_that_another_robot_occupies_fails_with_its_name() {
    let other = "bumble: {model: astrobee, position_m: [11, -6, 4.8]}";
    let (code, words) = outcome(&in_the_module(
        "astrobee",
        other,
        r#"-pos "11 -6" -planner grid"#,
    ));
    assert!(code == -1 && words.contains("bumble"), "{words}");
}

#[test]
#[ignore = "needs NASA's files: set ASTROBEE_DATA to their folder"]
fn nasas_zone_files_take_the_place_of_ours() {
    let data = crate::plans::nasa_data();
    let files = format!(
        "zone_files: {:?}",
        ["keepin.json", "keepouts.json"].map(|name| data.join(name))
    );
    let flight = fly(&(in_the_module("astrobee", "", "-pos 11.7") + &files));
    assert_eq!(
        flight.scenario.world.settings.environment.zones.len(),
        26 + 8
    );
    assert!(
        flight.responses() == [-28] && flight.summary.goals[0].result.contains("'KeepoutSet_2'")
    );
}

#[test]
fn robots_that_fly_at_each_other_or_across_stop_in_time() {
    let head_on = [
        ("[11, -8.5, 4.8]", "11 -3.5"),
        ("[11, -3.5, 4.8]", "11 -8.5"),
    ];
    let across = [("[11, -8, 4.8]", "11 -4"), ("[9, -6, 4.8]", "13 -6")];
    for (ends, model, flags) in [
        (head_on, "astrobee", ""),
        (head_on, "astrobee_rings", ""),
        (head_on, "astrobee_rings", "-replan"),
        (across, "astrobee", ""),
    ] {
        let mut bodies = String::new();
        let mut script = String::new();
        for (robot, (start, goal)) in ends.into_iter().enumerate() {
            bodies += &format!("r{robot}: {{model: {model}, position_m: {start}}},");
            script += &format!(r#"{{teleop: '-ns r{robot} -move -pos "{goal}" {flags}'}},"#);
        }
        let flight =
            fly(&(scripted(&bodies, 250.0, &script) + "environment: {range_sensing: true}"));
        assert!(
            flight.summary.contacts.is_empty() && flight.summary.goals.len() == 2,
            "{model} {flags}: {}",
            flight.summary
        );
        assert_eq!(
            flight.responses() == [1, 1],
            flags == "-replan",
            "{}",
            flight.summary
        );
    }
}

#[test]
fn facing_forward_it_backs_off_from_a_wall_before_it_turns() {
    let text = in_the_module("astrobee_rings", "", r#"-pos "11.75 -4" -planner grid -ff"#)
        .replace("[11, -8,", "[11.75, -8,");
    let flight = fly(&text);
    assert!(
        flight.responses() == [1] && ring(&flight, 0).all(is_in_the_cabin),
        "{}",
        flight.summary
    );
}

#[test]
fn a_robot_over_a_border_may_back_away_but_not_go_through() {
    let sheet =
        "environment: {zones: {sheet: {keep: out, from_m: [9, -7.85, 3], to_m: [13, -7.8, 6]}}}";
    let code = |flags: &str| response(&(in_the_module("astrobee", "", flags) + sheet));
    assert_eq!([r#"-pos "11 -8.5""#, r#"-pos "11 -7""#].map(code), [1, -28]);
}

#[test]
fn a_keep_out_that_appears_ahead_stops_the_move() {
    let set = "{at_s: 5, set: {environment.zones.new: {keep: out, from_m: [9, -6, 3], to_m: [13, -5.8, 6]}}}";
    let flight =
        fly(&in_the_module("astrobee", "", r#"-pos "11 -4""#)
            .replace("'}]", &format!("'}}, {set}]")));
    assert!(flight.responses() == [-28] && flight.last(0).position().y < -7.0);
}

#[test]
fn a_lower_gear_waits_until_the_robot_has_stopped() {
    let later = r#"'}, {at_s: 31, teleop: '-move -pos "11 -8" -mode quiet'}]"#;
    let flight = fly(
        &in_the_module("astrobee_rings", "", r#"-pos "11 -3.2" -mode difficult"#)
            .replace("'}]", later),
    );
    assert!(ring(&flight, 0).all(is_in_the_cabin));
}
