//! Small helpers for reading keys, beside the range checks of [`lodestone_model::check`].

use lodestone_input::{KeyError, Layer, Layers, UnknownName};
use serde::Serialize;

/// Returns a fault at the dotted `path`, as an `Err`.
pub fn refuse<T>(path: &str, cause: impl ToString) -> Result<T, KeyError> {
    Err(KeyError::new(path, cause))
}

/// Applies `check` to the value of a key that may be left out.
pub fn optional<T, U>(
    key: &str,
    value: Option<T>,
    check: impl FnOnce(&str, T) -> Result<U, KeyError>,
) -> Result<Option<U>, KeyError> {
    value.map(|value| check(key, value)).transpose()
}

/// Returns the place of `name` among `names`, or a fault that suggests the nearest one. `noun`
/// says what the names are of.
pub fn index_of<'a>(
    noun: &str,
    name: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<usize, KeyError> {
    let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
    match names.iter().position(|known| *known == name) {
        Some(index) => Ok(index),
        None => refuse("", UnknownName::new(noun, name, names)),
    }
}

/// Returns `layers` with `defaults` laid under them.
pub fn over_defaults(defaults: &impl Serialize, mut layers: Layers) -> Layers {
    layers.0.insert(0, Layer::built_in(defaults));
    layers
}
