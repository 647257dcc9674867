//! What the derived JSON Schema tells an editor, against what loading a scenario does.

use lodestone_scenario::ScenarioSource;
use lodestone_scenario::schema::FileSchema;
use serde_json::Value;

fn scenario_schema() -> Value {
    FileSchema::scenario().json().parse().unwrap()
}

#[test]
fn every_key_has_a_description_and_no_map_of_keys_takes_others() {
    let schema = scenario_schema();
    let definitions = schema["definitions"].as_object().unwrap();
    let maps = definitions.values().chain([&schema]);
    for map in maps.filter(|map| map.get("properties").is_some()) {
        assert_eq!(map["additionalProperties"], false, "{map}");
        for (key, property) in map["properties"].as_object().unwrap() {
            assert!(
                property["description"].is_string(),
                "`{key}` needs a doc comment"
            );
        }
    }
}

#[test]
fn the_defaults_are_those_that_a_scenario_gets() {
    let source = ScenarioSource {
        settings: vec!["bodies.a={shape: {sphere: 1}, mass_kg: 1}".into()],
        ..ScenarioSource::default()
    };
    let world = source.load().unwrap().world;
    let schema = scenario_schema();
    let resolve = |node: &Value| {
        schema
            .pointer(&node["$ref"].as_str().unwrap()[1..])
            .unwrap()
    };
    let keys = &schema["properties"];
    assert_eq!(keys["tick_s"]["default"], world.tick_s());
    let contact = &resolve(&keys["contact"])["properties"];
    assert_eq!(
        contact["max_substeps"]["default"],
        world.settings.contact.max_substeps
    );
    let body = &resolve(&keys["bodies"]["additionalProperties"])["properties"];
    assert_eq!(body["collide"]["default"], world.bodies[0].collide);
}
