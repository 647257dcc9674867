//! Values from several files and settings, laid over one another.
//!
//! Each layer remembers where it came from, so an error in the merged values can be traced back to
//! its file and line.

use crate::{InputError, InputFile, KeyError, serde_errors, yaml};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::rc::Rc;

const MAX_KEYS_IN_PATH: usize = 32;

/// Where the values of a layer came from.
#[derive(Clone)]
enum Provenance {
    /// A file, with its text, in which lines are looked up.
    File(InputFile, Rc<str>),
    /// A setting on a command line or in a ROS parameter, with the label that errors give it.
    Setting(String),
    /// Defaults, which are already checked.
    BuiltIn,
}

/// A tree of values from one file, one setting or the defaults.
#[derive(Clone)]
pub struct Layer {
    provenance: Provenance,
    tree: Value,
    /// The keys from the top of the file to where `tree` was taken.
    keys_in_file: Vec<String>,
    /// How many of the outer keys of `tree` were added here, and are not in the file.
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

    /// Reads and parses a YAML file.
    pub fn read(file: &InputFile) -> Result<Self, InputError> {
        Self::from_text(file, file.read()?)
    }

    /// Parses `text`, the YAML that was read from `file`.
    pub fn from_text(file: &InputFile, text: String) -> Result<Self, InputError> {
        let tree = yaml::parse(&text)
            .map_err(|error| InputError::new(file_and_line(file, error.line()), error))?;
        Self::from_tree(file, text, tree)
    }

    /// Wraps `tree`, which was parsed from the `text` of `file`. It must be a map.
    pub fn from_tree(file: &InputFile, text: String, tree: Value) -> Result<Self, InputError> {
        match tree {
            Value::Object(_) => Ok(Self::new(Provenance::File(file.clone(), text.into()), tree)),
            Value::Null => Err(InputError::new(file, "the file is empty")),
            _ => Err(InputError::new(file, "expected lines of `key: value`")),
        }
    }

    /// Creates a layer that sets the dotted `path` to the YAML `value`. Errors start with `label`.
    pub fn setting(label: String, path: &str, value: &str) -> Result<Self, InputError> {
        if path.split('.').any(str::is_empty) || path.split('.').count() > MAX_KEYS_IN_PATH {
            let cause = "expected keys joined by dots, such as bodies.honey.mass_kg";
            return Err(InputError::new(label, cause));
        }
        let tree = yaml::parse(value).map_err(|error| InputError::new(&label, error))?;
        Ok(Self::from_value(label, tree).nested_under(path))
    }

    /// Parses the `path=value` that follows `--set` on a command line.
    pub fn assignment(setting: &str) -> Result<Self, InputError> {
        let label = format!("--set {setting}");
        let Some((path, value)) = setting.split_once('=') else {
            return Err(InputError::new(label, "expected path=value"));
        };
        if value.trim().is_empty() {
            let cause = "the value is missing; to remove one, set it to null";
            return Err(InputError::new(label, cause));
        }
        Self::setting(label, path.trim(), value)
    }

    /// Creates a setting from values that are already parsed. Errors start with `label`.
    pub fn from_value(label: String, tree: Value) -> Self {
        Self::new(Provenance::Setting(label), tree)
    }

    /// Creates a layer of defaults, which errors are not attributed to.
    pub fn built_in(values: &impl Serialize) -> Self {
        Self::new(Provenance::BuiltIn, json!(values))
    }

    /// Returns the values of this layer.
    pub fn tree(&self) -> &Value {
        &self.tree
    }

    /// Moves the values of this layer below the dotted `path`.
    pub fn nested_under(mut self, path: &str) -> Self {
        for key in path.rsplit('.').filter(|key| !key.is_empty()) {
            self.tree = json!({ key: self.tree });
            self.added_keys += 1;
        }
        self
    }

    /// Returns the part of this layer at `key`, which may be an index into a list.
    pub fn at(&self, key: &str) -> Option<Self> {
        self.at_keys(&[key])
    }

    /// Returns the part of this layer that `keys` lead to, and copies nothing else.
    pub fn at_keys(&self, keys: &[&str]) -> Option<Self> {
        let mut node = &self.tree;
        for key in keys {
            node = child(node, key)?;
        }
        let in_file = keys.iter().skip(self.added_keys).map(ToString::to_string);
        Some(Self {
            tree: node.clone(),
            provenance: self.provenance.clone(),
            keys_in_file: self.keys_in_file.iter().cloned().chain(in_file).collect(),
            added_keys: self.added_keys.saturating_sub(keys.len()),
        })
    }

    /// Adds the file and line, or the setting's label, to an error about a value of this layer.
    pub fn locate(&self, error: &KeyError) -> InputError {
        let inner_keys = error.keys.get(self.added_keys..).unwrap_or_default();
        let keys = [&self.keys_in_file, inner_keys].concat();
        let (mut place, keys) = match &self.provenance {
            Provenance::File(file, text) => {
                (file_and_line(file, yaml::line_of(text, &keys)), &keys)
            }
            Provenance::Setting(label) => (label.clone(), &keys),
            Provenance::BuiltIn => ("the defaults".into(), &error.keys),
        };
        if !keys.is_empty() {
            place = format!("{place}: {}", keys.join("."));
        }
        InputError::from_key_error(place, error)
    }

    /// Only a setting can remove a value. In a file, `null` leaves the value as it was.
    fn null_removes(&self) -> bool {
        matches!(self.provenance, Provenance::Setting(_))
    }

    /// Returns how many of `keys`, from the first, lead somewhere in this layer.
    fn depth_along(&self, keys: &[String]) -> usize {
        let mut node = &self.tree;
        for (depth, key) in keys.iter().enumerate() {
            match child(node, key) {
                Some(next) => node = next,
                None => return depth,
            }
        }
        keys.len()
    }
}

/// Flattens the nested maps of `value`, which lies at `path`, into dotted paths and their values.
///
/// A list or an empty map counts as one value.
pub fn leaves<'a>(path: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    match value.as_object().filter(|map| !map.is_empty()) {
        Some(map) => map
            .iter()
            .flat_map(|(key, child)| leaves(&format!("{path}.{key}"), child))
            .collect(),
        None => vec![(path.into(), value)],
    }
}

fn child<'a>(node: &'a Value, key: &str) -> Option<&'a Value> {
    if let Some(value) = node.get(key) {
        return Some(value);
    }
    let index: usize = key.parse().ok()?;
    let Value::Object(map) = node else {
        return node.get(index);
    };
    // A map of indices may spell 1 as 01.
    let (_, value) = map.iter().find(|(key, _)| key.parse() == Ok(index))?;
    Some(value)
}

fn file_and_line(file: &InputFile, line: Option<usize>) -> String {
    match line {
        Some(line) => format!("{file}:{line}"),
        None => file.to_string(),
    }
}

/// A stack of layers, in which later ones win.
///
/// Maps merge key by key. A list is replaced whole, unless a map of indices is laid over it.
#[derive(Clone, Default)]
pub struct Layers(pub Vec<Layer>);

impl Layers {
    /// Returns each layer's part at `key`, without those that a later layer replaces or removes.
    pub fn at(&self, key: &str) -> Self {
        let last_list = self.0.iter().rposition(|layer| layer.tree.is_array());
        let in_effect = &self.0[last_list.unwrap_or(0)..];
        let mut parts = Vec::new();
        for part in in_effect.iter().filter_map(|layer| layer.at(key)) {
            if part.tree.is_null() && part.null_removes() {
                parts.clear();
            } else {
                parts.push(part);
            }
        }
        Self(parts)
    }

    /// Merges the layers into one tree of values.
    pub fn merged(&self) -> Result<Value, InputError> {
        let mut merged = json!({});
        for layer in &self.0 {
            merge(&mut merged, &layer.tree, layer.null_removes())
                .map_err(|error| layer.locate(&error))?;
        }
        Ok(merged)
    }

    /// Merges the layers and deserializes the result into a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        serde_path_to_error::deserialize(self.merged()?)
            .map_err(|error| self.locate(&serde_errors::to_key_error(&error)))
    }

    /// Locates an error in the last layer that has the wrong value, or that comes nearest to it.
    pub fn locate(&self, error: &KeyError) -> InputError {
        if let Some(located) = &error.in_other_file {
            return (**located).clone();
        }
        let is_from_user = |layer: &&Layer| !matches!(layer.provenance, Provenance::BuiltIn);
        let user_layers = self.0.iter().filter(is_from_user);
        match user_layers.max_by_key(|layer| layer.depth_along(&error.keys)) {
            Some(layer) => layer.locate(error),
            None => InputError::from_key_error(error.keys.join("."), error),
        }
    }

    /// Returns the folder that a path given at `key` is relative to.
    ///
    /// That is the folder of the file that gave it, or else the working directory.
    pub fn folder_of(&self, key: &str) -> PathBuf {
        let last = self.0.iter().rfind(|layer| layer.tree.get(key).is_some());
        match last.map(|layer| &layer.provenance) {
            Some(Provenance::File(file, _)) => file.folder().into(),
            _ => PathBuf::new(),
        }
    }
}

/// Lays `overlay` over `base`. It fails only at an index beyond the end of a list.
fn merge(base: &mut Value, overlay: &Value, null_removes: bool) -> Result<(), KeyError> {
    let Value::Object(entries) = overlay else {
        if !overlay.is_null() {
            *base = overlay.clone();
        }
        return Ok(());
    };
    let edits_list = base.is_array() && entries.keys().all(|key| key.parse::<usize>().is_ok());
    if !base.is_object() && !edits_list {
        *base = json!({});
    }
    for (key, value) in entries {
        let target = match &mut *base {
            Value::Object(map) if null_removes && value.is_null() => {
                map.shift_remove(key);
                continue;
            }
            Value::Array(items) => item_or_append(items, key)?,
            map => &mut map[key],
        };
        if let Err(mut error) = merge(target, value, null_removes) {
            error.keys.insert(0, key.clone());
            return Err(error);
        }
    }
    Ok(())
}

/// Returns the item whose index is `key`. The index just past the end appends an item.
fn item_or_append<'a>(items: &'a mut Vec<Value>, key: &str) -> Result<&'a mut Value, KeyError> {
    let index = key.parse().unwrap_or(usize::MAX);
    let length = items.len();
    if index == length {
        items.push(Value::Null);
    }
    let cause = || format!("the list has {length} item(s), counted from 0");
    items
        .get_mut(index)
        .ok_or_else(|| KeyError::new(key, cause()))
}
