//! Writes the reference of keys as Markdown, with a table for each section and each part of a body.

use super::FileSchema;
use crate::body::parts::PARTS;
use indexmap::IndexMap;
use serde_json::Value;

const INTRODUCTION: &str = "\
# Keys of scenario, model and study files

This page lists every key that Lodestone reads. `lodestone schema NAME` prints the same keys as a
JSON Schema, which lets an editor complete and check them. Both are generated from the doc comments
in the source, by `UPDATE_SCHEMAS=1 cargo test -p lodestone-study --test schemas`.

- A heading gives the dotted path of its keys, as `--set` takes it. `NAME` stands for a name that
  you choose, and `N` for an index in a list, counted from 0.
- A model's YAML file takes the keys of a body, without `bodies.NAME`.
- Files are laid over one another and over the defaults. A key that is *required* must come from
  one of them, wherever the map that holds it is given. `--set KEY=null` removes a value.
- A key with no default in its row is optional.
";

/// The longest default that a table spells out. Only `params/` has longer ones.
const MAX_DEFAULT_LENGTH: usize = 160;

/// Returns the text of `docs/keys.md`.
pub fn reference_page(study: &FileSchema) -> String {
    let mut text = INTRODUCTION.to_owned();
    for (title, schema) in [
        ("Scenario files", &FileSchema::scenario()),
        ("Study files", study),
    ] {
        let mut chapter = ReferenceChapter {
            schema: &schema.0,
            paths: IndexMap::new(),
            text: format!("\n## {title}\n"),
        };
        chapter.write_section(&schema.0, "");
        text += &chapter.text;
    }
    text
}

/// The tables of one kind of file, while they are written.
struct ReferenceChapter<'a> {
    schema: &'a Value,
    /// The dotted path at which each kind of map was first met, by the pointer to its definition.
    paths: IndexMap<&'a str, String>,
    text: String,
}

impl<'a> ReferenceChapter<'a> {
    /// Writes the keys of the map at `path`. A body's keys are grouped by part.
    fn write_section(&mut self, map: &'a Value, path: &str) {
        self.text += &format!("\n{}\n", description(map));
        if path != "bodies.NAME" {
            let keys = map["properties"]
                .as_object()
                .expect("a section has keys")
                .keys();
            return self.write_table(map, &Vec::from_iter(keys.map(String::as_str)), path);
        }
        for part in PARTS {
            let part_schema = (part.schema)(&mut Default::default());
            let summary = description(part_schema.as_value());
            self.text += &format!("\n### Body: {}\n\n{summary}\n", part.title);
            self.write_table(map, (part.key_names)(), path);
        }
    }

    /// Writes a table of `keys`, and then a section for each kind of map that they first lead to.
    fn write_table(&mut self, map: &'a Value, keys: &[&str], path: &str) {
        let first_new = self.paths.len();
        self.text += "\n| Key | Type | Default | Description |\n|---|---|---|---|\n";
        for key in keys {
            let property = &map["properties"][key];
            let type_name =
                self.type_name(property, format!("{path}.{key}").trim_start_matches('.'));
            let is_required = map["required"]
                .as_array()
                .is_some_and(|keys| keys.contains(&(*key).into()));
            let default = match property.get("default").map(Value::to_string) {
                Some(text) if text == r#""""# => "empty".into(),
                Some(text) if text.len() > MAX_DEFAULT_LENGTH => "see `params/`".into(),
                Some(text) => format!(
                    "`{}`",
                    text.replace('"', "").replace(',', ", ").replace(':', ": ")
                ),
                None if is_required => "required".into(),
                None => String::new(),
            };
            let meaning = description(property).to_owned() + &word_meanings(self.resolve(property));
            let meaning = meaning.replace('|', "\\|");
            self.text += &format!("| `{key}` | {type_name} | {default} | {meaning} |\n");
        }
        for index in first_new..self.paths.len() {
            let (pointer, path) = self.paths.get_index(index).expect("paths are only added");
            let definition = self.schema.pointer(pointer).expect("references are local");
            let path = path.clone();
            self.text += &format!("\n### `{path}`\n");
            self.write_section(definition, &path);
        }
    }

    /// Returns the words for the type of the value at `path`, with links to the sections of maps.
    fn type_name(&mut self, node: &'a Value, path: &str) -> String {
        let resolved = self.resolve(node);
        if let Some(words) = resolved["enum"].as_array() {
            let words = words
                .iter()
                .map(|word| format!("`{word}`").replace('"', ""));
            return Vec::from_iter(words).join(", ");
        }
        if let Some(reference) = node["$ref"].as_str()
            && resolved.get("properties").is_some()
        {
            let first_path = self.paths.entry(&reference[1..]).or_insert(path.into());
            return format!("[keys](#{})", first_path.replace('.', "").to_lowercase());
        }
        if let Some(choices) = resolved["anyOf"].as_array() {
            let names = choices.iter().map(|choice| self.type_name(choice, path));
            return Vec::from_iter(names).join(" or ");
        }
        match resolved["type"].as_str() {
            Some("array") => {
                let item = self.type_name(&resolved["items"], &format!("{path}.N"));
                match resolved["maxItems"].as_u64() {
                    Some(count) => format!("{count} × {item}"),
                    None => format!("list of {item}"),
                }
            }
            Some("object") => {
                let entry = &resolved["additionalProperties"];
                format!("map of {}", self.type_name(entry, &format!("{path}.NAME")))
            }
            Some(name) => name.into(),
            // Only a formula has several types.
            None if resolved["type"].is_array() => "formula".into(),
            None => "any value".into(),
        }
    }

    fn resolve(&self, node: &'a Value) -> &'a Value {
        let reference = node["$ref"].as_str();
        reference
            .and_then(|reference| self.schema.pointer(&reference[1..]))
            .unwrap_or(node)
    }
}

fn description(node: &Value) -> &str {
    node["description"].as_str().unwrap_or_default()
}

/// Returns a line for each word of an enum that has a description.
fn word_meanings(node: &Value) -> String {
    let mut lines = String::new();
    let Some(words) = node["enum"].as_array() else {
        return lines;
    };
    for (index, word) in words.iter().enumerate() {
        if let (Some(word), Some(meaning)) =
            (word.as_str(), node["enumDescriptions"][index].as_str())
            && !meaning.is_empty()
        {
            lines += &format!("<br>`{word}`: {meaning}");
        }
    }
    lines
}
