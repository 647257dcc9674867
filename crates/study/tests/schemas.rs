//! Holds the files in `schema/`, and the reference of keys, to the types that they come from.

use lodestone_scenario::schema::{FileSchema, reference_page};
use std::path::Path;
use std::{env, fs};

#[test]
fn the_generated_schemas_and_the_reference_of_keys_are_up_to_date() {
    let study = lodestone_study::schema();
    let generated = [
        ("schema/scenario.schema.json", FileSchema::scenario().json()),
        ("schema/model.schema.json", FileSchema::model().json()),
        ("schema/study.schema.json", study.json()),
        ("docs/keys.md", reference_page(&study)),
    ];
    for (name, text) in generated {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../..")
            .join(name);
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap() == text,
            "{name} is stale. Renew it with \
             `UPDATE_SCHEMAS=1 cargo test -p lodestone-study --test schemas`"
        );
    }
}
