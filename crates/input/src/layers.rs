//! Values from several files laid over one another, each of which can be traced back to its line.

use super::yaml;
use crate::{Fault, InputError, InputErrorKind, Source, unknown};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use serde_path_to_error::Segment;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Clone)]
enum Provenance {
    File(Source, Rc<str>),
    /// A command line's or a parameter's setting, in words. Only these can remove a value, with `null`.
    Setting(String),
    /// Values that are checked already.
    BuiltIn,
}

#[derive(Clone)]
pub struct Layer {
    provenance: Provenance,
    tree: Value,
    /// Keys from the top of the file to where `tree` was taken.
    keys_in_file: Vec<String>,
    /// How many keys have been put above it since.
    added_keys: usize,
}

impl Layer {
    fn new(provenance: Provenance, tree: Value) -> Self {
        Self {
            provenance,
            tree,
            keys_in_file: Vec::new(),
            added_keys: 0,
        }
    }

    pub fn read(source: &Source) -> Result<Self, InputError> {
        Self::of_text(source, source.read()?)
    }

    pub fn of_text(source: &Source, text: String) -> Result<Self, InputError> {
        let tree = yaml::parse(&text)
            .map_err(|(line, cause)| InputError::new(place(source, line), cause))?;
        Self::of_tree(source, text, tree)
    }

    pub fn of_tree(source: &Source, text: String, tree: Value) -> Result<Self, InputError> {
        if !tree.is_object() {
            let cause = if tree.is_null() {
                "the file is empty"
            } else {
                "expected lines of `key: value`"
            };
            return Err(InputError::new(source, cause));
        }
        Ok(Self::new(
            Provenance::File(source.clone(), text.into()),
            tree,
        ))
    }

    /// The YAML `value` at the dotted `path`. Errors start with `label`.
    pub fn setting(label: String, path: &str, value: &str) -> Result<Self, InputError> {
        if path.split('.').any(str::is_empty) || path.split('.').count() > 32 {
            return Err(InputError::new(
                label,
                "expected keys joined by dots, such as bodies.honey.mass_kg",
            ));
        }
        let tree = yaml::parse(value).map_err(|(_, cause)| InputError::new(&label, cause))?;
        Ok(Self::value(label, tree).under(path))
    }

    /// From `path=value` on a command line.
    pub fn assignment(setting: &str) -> Result<Self, InputError> {
        let label = format!("--set {setting}");
        let (path, value) = setting
            .split_once('=')
            .ok_or_else(|| InputError::new(&label, "expected path=value"))?;
        if value.trim().is_empty() {
            return Err(InputError::new(
                label,
                "the value is missing; to remove one, set it to null",
            ));
        }
        Self::setting(label, path.trim(), value)
    }

    pub fn value(label: String, tree: Value) -> Self {
        Self::new(Provenance::Setting(label), tree)
    }

    pub fn built_in(values: &impl Serialize) -> Self {
        Self::new(Provenance::BuiltIn, json!(values))
    }

    pub fn tree(&self) -> &Value {
        &self.tree
    }

    /// The same values, below the dotted `path`.
    pub fn under(mut self, path: &str) -> Self {
        for key in path.rsplit('.').filter(|key| !key.is_empty()) {
            self.tree = json!({ key: self.tree });
            self.added_keys += 1;
        }
        self
    }

    pub fn at(&self, key: &str) -> Option<Self> {
        self.along(&[key])
    }

    /// It copies only what lies at the end of them.
    pub fn along(&self, keys: &[&str]) -> Option<Self> {
        let in_file = keys.iter().skip(self.added_keys).map(ToString::to_string);
        Some(Self {
            tree: keys
                .iter()
                .try_fold(&self.tree, |node, key| child(node, key))?
                .clone(),
            provenance: self.provenance.clone(),
            keys_in_file: self.keys_in_file.iter().cloned().chain(in_file).collect(),
            added_keys: self.added_keys.saturating_sub(keys.len()),
        })
    }

    pub fn blame(&self, fault: &Fault) -> InputError {
        let keys = [
            &self.keys_in_file,
            fault.keys.get(self.added_keys..).unwrap_or_default(),
        ]
        .concat();
        let at = |place: String, keys: &[String]| match keys {
            [] => InputError::of_fault(place, fault),
            _ => InputError::of_fault(format!("{place}: {}", keys.join(".")), fault),
        };
        match &self.provenance {
            Provenance::File(source, text) => at(place(source, yaml::line_of(text, &keys)), &keys),
            Provenance::Setting(label) => at(label.clone(), &keys),
            Provenance::BuiltIn => at("the defaults".into(), &fault.keys),
        }
    }

    /// How many of `keys` lead somewhere in this layer.
    fn depth_along(&self, keys: &[String]) -> usize {
        keys.iter()
            .scan(&self.tree, |node, key| {
                child(node, key).map(|next| *node = next)
            })
            .count()
    }
}

/// What `value`, which lies at `path`, holds at the ends of its maps, each by its dotted path. An empty map is an end.
pub fn leaves<'a>(path: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    match value.as_object().filter(|map| !map.is_empty()) {
        Some(map) => map
            .iter()
            .flat_map(|(key, own)| leaves(&format!("{path}.{key}"), own))
            .collect(),
        None => vec![(path.into(), value)],
    }
}

fn child<'a>(node: &'a Value, key: &str) -> Option<&'a Value> {
    node.get(key).or_else(|| {
        let index = key.parse::<usize>().ok()?;
        // A map of indices may spell one as 01.
        node.get(index).or_else(|| {
            Some(
                node.as_object()?
                    .iter()
                    .find(|own| own.0.parse() == Ok(index))?
                    .1,
            )
        })
    })
}

fn place(source: &Source, line: Option<usize>) -> String {
    line.map_or_else(|| source.to_string(), |line| format!("{source}:{line}"))
}

/// Later layers win. Maps merge key by key, and a list is replaced whole unless a map of indices is laid over it.
#[derive(Clone, Default)]
pub struct Layers(pub Vec<Layer>);

impl Layers {
    pub fn at(&self, key: &str) -> Self {
        let last_list = self
            .0
            .iter()
            .rposition(|layer| layer.tree.is_array())
            .unwrap_or(0);
        let mut own = Vec::from_iter(self.0[last_list..].iter().filter_map(|layer| layer.at(key)));
        let removed = own.iter().rposition(|layer| {
            layer.tree.is_null() && matches!(layer.provenance, Provenance::Setting(_))
        });
        Self(own.split_off(removed.map_or(0, |last| last + 1)))
    }

    pub fn merged(&self) -> Result<Value, InputError> {
        let mut merged = json!({});
        for layer in &self.0 {
            let removes = matches!(layer.provenance, Provenance::Setting(_));
            merge(&mut merged, &layer.tree, removes).map_err(|fault| layer.blame(&fault))?;
        }
        Ok(merged)
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        serde_path_to_error::deserialize(self.merged()?).map_err(|error| {
            let keys = error.path().iter().map(|segment| match segment {
                Segment::Seq { index } => index.to_string(),
                other => other.to_string(),
            });
            self.blame(&Fault {
                keys: keys.collect(),
                ..in_plain_words(&error.inner().to_string())
            })
        })
    }

    /// Names the last layer that has the faulty value, or comes nearest to it.
    pub fn blame(&self, fault: &Fault) -> InputError {
        if let Some(error) = &fault.elsewhere {
            return (**error).clone();
        }
        let given = self
            .0
            .iter()
            .filter(|layer| !matches!(layer.provenance, Provenance::BuiltIn));
        match given.max_by_key(|layer| layer.depth_along(&fault.keys)) {
            Some(layer) => layer.blame(fault),
            None => InputError::of_fault(fault.keys.join("."), fault),
        }
    }

    /// Where a path given under `key` starts from: its file's folder, or else the working one.
    pub fn folder_of(&self, key: &str) -> PathBuf {
        match self
            .0
            .iter()
            .rfind(|layer| layer.tree.get(key).is_some())
            .map(|layer| &layer.provenance)
        {
            Some(Provenance::File(source, _)) => source.folder().into(),
            _ => Path::new("").into(),
        }
    }
}

fn merge(base: &mut Value, over: &Value, null_removes: bool) -> Result<(), Fault> {
    let Value::Object(entries) = over else {
        if !over.is_null() {
            *base = over.clone();
        }
        return Ok(());
    };
    if !(base.is_object()
        || base.is_array() && entries.keys().all(|key| key.parse::<usize>().is_ok()))
    {
        *base = json!({});
    }
    for (key, value) in entries {
        let place = match &mut *base {
            Value::Object(map) if null_removes && value.is_null() => {
                map.shift_remove(key);
                continue;
            }
            Value::Array(items) => {
                let (index, length) = (key.parse().unwrap_or(usize::MAX), items.len());
                if index == length {
                    items.push(Value::Null);
                }
                let cause = || {
                    Fault::new(
                        key,
                        format!("the list has {length} item(s), counted from 0"),
                    )
                };
                items.get_mut(index).ok_or_else(cause)?
            }
            map => &mut map[key],
        };
        merge(place, value, null_removes).map_err(|fault| Fault {
            keys: [vec![key.clone()], fault.keys].concat(),
            ..fault
        })?;
    }
    Ok(())
}

/// Serde's messages, without Rust's names for things.
fn in_plain_words(message: &str) -> Fault {
    let mut quoted = message.split('`').skip(1).step_by(2);
    for (start, what, kind) in [
        ("unknown field", "key", InputErrorKind::UnknownKey),
        ("unknown variant", "value", InputErrorKind::Other),
    ] {
        if message.starts_with(start) {
            return Fault::of_kind(
                kind,
                unknown(what, quoted.next().unwrap_or_default(), quoted),
            );
        }
    }
    Fault::new("", mismatch_in_words(message))
}

fn mismatch_in_words(message: &str) -> String {
    let Some((found, wanted)) = message.rsplit_once(", expected ") else {
        return message.replace("field", "key");
    };
    let wanted = match wanted {
        "f64" => "a number",
        "u8" | "u32" | "u64" => "a whole number, 0 or more",
        "a boolean" => "true or false",
        "a sequence" => "a list, such as [1.0]",
        "fewer elements in array" => "fewer items",
        _ if wanted.starts_with("struct") => "keys and values",
        _ if wanted.contains("matrix") => "a list of 3 numbers",
        _ => wanted,
    };
    let found = found
        .trim_start_matches("invalid type: ")
        .trim_start_matches("invalid value: ");
    let found: String = found
        .replace("invalid length", "a list of length")
        .replace("sequence", "a list");
    format!(
        "expected {wanted}, got {}",
        found.chars().take(120).collect::<String>()
    )
}
