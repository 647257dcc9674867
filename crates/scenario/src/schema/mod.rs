//! The JSON Schemas of users' files, derived from the types that the files are read into.
//!
//! A key's description is its field's doc comment. The files in `schema/` and the page
//! `docs/keys.md` are written from here by the test `schemas` of `lodestone-study`.

mod reference;

use crate::body::parts::{self, BodySchema};
use crate::keys::ScenarioSpec;
use crate::{facility, source};
use lodestone_model::{Archive, Origin};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub use reference::reference_page;

/// The keys whose type other keys share, so that their defaults are not those of the type.
const KEYS_OF_SHARED_TYPES: [&str; 3] = ["default_material", "response", "fixture"];

/// The keys that one kind of file takes, with their types, defaults and descriptions.
pub struct FileSchema(Value);

impl FileSchema {
    /// Derives the schema of a file that is read into a `T`.
    pub fn of<T: JsonSchema>(title: &str) -> Self {
        let mut settings = SchemaSettings::draft07();
        // This keeps a description beside its `$ref`, where editors look for it.
        settings.transforms.clear();
        let mut schema = settings.into_generator().into_root_schema_for::<T>();
        RecursiveTransform(simplify).transform(&mut schema);
        schema.insert("title".into(), title.into());
        Self(schema.to_value())
    }

    /// Returns the schema of a scenario file.
    pub fn scenario() -> Self {
        let mut defaults = shipped_defaults();
        defaults["facility"] = facility::defaults();
        let mut schema = Self::of::<ScenarioSpec>("Lodestone scenario");
        schema.set_defaults("", &defaults);
        schema.set_defaults("/definitions/Body", &body_defaults());
        schema
    }

    /// Returns the schema of a model's YAML file, which has the keys of a scenario's body.
    pub fn model() -> Self {
        let mut schema = Self::of::<BodySchema>("Lodestone model");
        schema.set_defaults("", &body_defaults());
        schema
    }

    /// Returns the text of a JSON Schema (draft 7) that one file must meet. It refers to no other.
    pub fn json(&self) -> String {
        let mut schema = Schema::try_from(self.0.clone()).expect("a derived schema is an object");
        RecursiveTransform(allow_layering).transform(&mut schema);
        // A file as a whole cannot be null.
        schema.insert("type".into(), "object".into());
        format!("{:#}\n", schema.as_value())
    }

    /// Notes `defaults` on the keys of the map at the JSON `pointer`, and on those of maps in it.
    fn set_defaults(&mut self, pointer: &str, defaults: &Value) {
        let Value::Object(defaults) = defaults else {
            return;
        };
        for (key, default) in defaults {
            let map = self.0.pointer_mut(pointer).expect("references are local");
            if let Some(Value::Array(required)) = map.get_mut("required") {
                required.retain(|name| name != key);
            }
            let property = map["properties"][key].as_object_mut();
            let property = property.expect("only a key of the schema has a default");
            if let Some(Value::String(reference)) = property.get("$ref").cloned()
                && default.is_object()
                && !KEYS_OF_SHARED_TYPES.contains(&key.as_str())
            {
                property.shift_remove("default");
                self.set_defaults(&reference[1..], default);
            } else {
                property.insert("default".into(), default.clone());
            }
        }
    }
}

/// Returns the values that an empty scenario has, most of which come from `params/`.
fn shipped_defaults() -> Value {
    let layers = source::read_layers(&Origin::default(), &mut Archive::default());
    layers
        .and_then(|layers| layers.merged())
        .expect("the shipped parameters are valid")
}

fn body_defaults() -> Value {
    let mut defaults = parts::defaults();
    defaults["mobility"] = shipped_defaults()["mobility"].take();
    defaults
}

/// Takes the marks of Rust's types out of one derived subschema: `Option`, the width of a number,
/// one subschema for each variant of an enum, and the line breaks of a doc comment.
fn simplify(schema: &mut Schema) {
    let Some(node) = schema.as_object_mut() else {
        return;
    };
    node.shift_remove("format");
    node.retain(|_, value| !value.is_null());
    if let Some(Value::Array(choices)) = node.get("anyOf")
        && let [Value::Object(some), none] = &choices[..]
        && none["type"] == "null"
    {
        let some = some.clone();
        node.shift_remove("anyOf");
        node.extend(some);
    }
    if let Some(Value::Array(types)) = node.get("type")
        && types.len() == 2
        && types[1] == "null"
    {
        node["type"] = types[0].clone();
    }
    if let Some(Value::Array(variants)) = node.shift_remove("oneOf") {
        let mut words = Vec::new();
        let mut descriptions = Vec::new();
        for variant in &variants {
            // Variants that have no doc comment share one subschema.
            match &variant["enum"] {
                Value::Array(undocumented) => words.extend_from_slice(undocumented),
                _ => words.push(variant["const"].clone()),
            }
            descriptions.resize(words.len(), one_line(&variant["description"]));
        }
        node.insert("type".into(), "string".into());
        node.insert("enum".into(), words.into());
        node.insert("enumDescriptions".into(), descriptions.into());
    }
    // Schemars leaves out serde's aliases, so an enum that has some lists them under this name.
    if let Some(Value::Array(aliases)) = node.shift_remove("aliases")
        && let Some(Value::Array(words)) = node.get_mut("enum")
    {
        words.extend(aliases);
    }
    if let Some(description) = node.get_mut("description") {
        *description = one_line(description);
    }
}

/// Returns a doc comment as one line, without the brackets of rustdoc's links.
fn one_line(doc_comment: &Value) -> Value {
    let words: Vec<&str> = doc_comment
        .as_str()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    words.join(" ").replace("[`", "`").replace("`]", "`").into()
}

/// Lets one subschema take what a single layer may give: any key may be left out or be null, and a
/// map of indices may stand for a list, to change some of its items.
fn allow_layering(schema: &mut Schema) {
    let Some(node) = schema.as_object_mut() else {
        return;
    };
    node.shift_remove("required");
    if let Some(Value::Array(words)) = node.get_mut("enum") {
        words.push(Value::Null);
    }
    let mut types = match node.get("type") {
        Some(Value::Array(types)) => types.clone(),
        Some(one_type) => vec![one_type.clone()],
        None => return,
    };
    if let Some(items) = node.get("items").cloned() {
        types.push("object".into());
        node.insert("patternProperties".into(), json!({"^[0-9]+$": items}));
        node.insert("additionalProperties".into(), false.into());
    }
    types.push("null".into());
    node["type"] = types.into();
}
