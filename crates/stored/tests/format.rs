//! The bags' format: its layout, exact round trips, migration, and what it refuses.

use lodestone_bag::BagReader;
use lodestone_messages::{Message, lodestone_msgs as msg};
use lodestone_model::{CoilCommand, Command, World, XacroPermission};
use lodestone_physics::contact::Shape;
use lodestone_physics::magnetics::CoilDrive;
use lodestone_scenario::ScenarioSource;
use lodestone_stored::{
    BAG_FORMAT, command_from_json, command_to_json, world_from_json, world_to_json,
};
use serde_json::{Value, json};
use std::path::Path;

/// A ball with a coil, a hinged body and a robot, with their long lists cut short.
const GOLDEN_WORLD: &str = include_str!("golden/world.json");
/// A list with at least one command of each kind.
const GOLDEN_COMMANDS: &str = include_str!("golden/commands.json");
const RELEASED_RUN: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/released/0.1.0/run"
);

fn parse(json: &str) -> Value {
    json.parse().unwrap()
}

/// Compares the engine's own JSON too, which tells -0 from 0 where `==` does not.
fn assert_same_bits<T: PartialEq + serde::Serialize>(read: &T, written: &T, scenario: &str) {
    let text = |value| serde_json::to_string(value).unwrap();
    assert!(read == written && text(read) == text(written), "{scenario}");
}

#[test]
fn every_shipped_scenario_reads_back_to_the_bit() {
    for name in lodestone_input::shipped_scenarios() {
        let source = ScenarioSource {
            scenario: Some(name.into()),
            ..Default::default()
        };
        let scenario = source.load().unwrap();
        let world = world_from_json(BAG_FORMAT, &world_to_json(&scenario.world)).unwrap();
        assert_same_bits(&world, &scenario.world, name);
        for line in &scenario.script {
            let command = command_from_json(BAG_FORMAT, &command_to_json(&line.command)).unwrap();
            assert_same_bits(&command, &line.command, name);
        }
    }
}

#[test]
fn the_layout_is_that_of_the_golden_files() {
    let world = world_from_json(BAG_FORMAT, GOLDEN_WORLD).unwrap();
    assert_eq!(parse(&world_to_json(&world)), parse(GOLDEN_WORLD));
    let ball = world.present().next().unwrap().1;
    assert_eq!(ball.mechanism.root().mass.mass_kg, 2.0);
    assert_eq!(ball.start.coil_drive, [CoilDrive::dc(3.0)]);

    for golden in parse(GOLDEN_COMMANDS).as_array().unwrap() {
        let command = command_from_json(BAG_FORMAT, &golden.to_string()).unwrap();
        assert_eq!(&parse(&command_to_json(&command)), golden);
    }
}

#[test]
fn stored_files_are_never_evaluated_as_python() {
    let world = world_from_json(BAG_FORMAT, GOLDEN_WORLD).unwrap();
    assert_eq!(
        world.origin.archive.expander.permission,
        XacroPermission::Nothing
    );
}

#[test]
fn the_released_bag_migrates() {
    let mut worlds: Vec<World> = Vec::new();
    let mut commands = Vec::new();
    let mut reader = BagReader::open(Path::new(RELEASED_RUN)).unwrap();
    while let Some(entry) = reader.next_entry().unwrap() {
        if entry.topic.name == "/lodestone/world" {
            let message = msg::World::decode(entry.payload).unwrap();
            assert!(world_from_json(BAG_FORMAT, &message.json).is_err());
            worlds.push(world_from_json(message.format_version, &message.json).unwrap());
        } else if entry.topic.name == "/lodestone/commands" {
            let message = msg::Command::decode(entry.payload).unwrap();
            commands.push(command_from_json(message.format_version, &message.json).unwrap());
        }
    }

    // The values are those of first.yaml, which lies beside the run.
    let bodies: Vec<_> = worlds[0].present().map(|(_, body)| body).collect();
    assert_eq!([&bodies[0].name, &bodies[1].name], ["honey", "bumble"]);
    assert_eq!(bodies[0].start.coil_drive, [CoilDrive::dc(5.0)]);
    assert_eq!(commands.len(), 4);
    assert_eq!(commands[0].spawned_body(), Some(bodies[1]));
    assert_eq!(commands[1].goal_id(), Some("script.1"));
    assert_eq!(
        commands[2],
        Command::coils("honey", CoilCommand::Currents(vec![10.0]))
    );
}

#[test]
fn a_convex_piece_of_format_1_becomes_a_mesh_of_the_same_solid() {
    let mut reader = BagReader::open(Path::new(RELEASED_RUN)).unwrap();
    let mut world = loop {
        let entry = reader.next_entry().unwrap().unwrap();
        if entry.topic.name == "/lodestone/world" {
            break parse(&msg::World::decode(entry.payload).unwrap().json);
        }
    };
    let faces = [
        vec![0, 3, 2, 1],
        vec![0, 1, 4],
        vec![1, 2, 4],
        vec![2, 3, 4],
        vec![3, 0, 4],
    ];
    world["bodies"][0]["mechanism"]["links"][0]["colliders"][0]["shape"] = json!({"polytope": {
        "vertices": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0], [0, 0, 3]],
        "faces": faces.map(|corners| json!({"corners": corners})),
    }});

    let world = world_from_json(1, &world.to_string()).unwrap();
    let Shape::Mesh(pyramid) = &world.bodies[0].mechanism.root().colliders[0].shape else {
        panic!("it is no mesh");
    };
    let volumes = pyramid
        .surface()
        .all_corners()
        .map(|[a, b, c]| a.dot(&b.cross(&c)) / 6.0);
    assert!(pyramid.is_closed());
    assert_eq!(volumes.sum::<f64>(), 4.0);
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let cause = |format, json: &str| world_from_json(format, json).unwrap_err().to_string();
    let later = "it has format 3, and this Lodestone reads up to 2; use a later one";
    assert_eq!(cause(3, GOLDEN_WORLD), later);
    assert_eq!(
        command_from_json(3, "\"restore\"").unwrap_err().to_string(),
        later
    );

    let zero_tick = GOLDEN_WORLD.replace("\"tick_ns\": 16000000", "\"tick_ns\": 0");
    assert_eq!(cause(BAG_FORMAT, &zero_tick), "its tick has no length");
    for format in [1, BAG_FORMAT] {
        for json in ["", "[]", r#"{"origin": 1, "bodies": [3, {"start": 4}]}"#] {
            assert!(cause(format, json).starts_with("its JSON cannot be read: "));
        }
    }
}
