//! The YAML file of a study or a fit, with `--set` applied. Other crates define its keys.

use crate::{
    InputError, InputFile, InputFileKind, KeyError, Layer, Layers, NumberError, shipped_scenarios,
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// A study's or a fit's file, with the command line's settings laid over it.
pub struct Document {
    file: InputFile,
    layers: Layers,
}

impl Document {
    /// Reads a study by its shipped name or its path. Each of `settings` is `path=value`.
    pub fn study(name: &str, settings: &[String]) -> Result<Self, InputError> {
        let file = InputFile::find(InputFileKind::Study, name, Path::new(""))
            .map_err(|cause| InputError::new("study", cause))?;
        Self::read(file, settings)
    }

    /// Reads the file at `path`. Each of `settings` is `path=value`.
    pub fn open(path: &Path, settings: &[String]) -> Result<Self, InputError> {
        Self::read(InputFile::Disk(path.into()), settings)
    }

    fn read(file: InputFile, settings: &[String]) -> Result<Self, InputError> {
        let text = file.read()?;
        refuse_decimal_commas(&file, &text)?;
        let mut layers = Layers(vec![Layer::from_text(&file, text)?]);
        for setting in settings {
            layers.0.push(Layer::assignment(setting)?);
        }
        let version = layers.at("version").parse().ok();
        crate::check_version(version).map_err(|error| layers.locate(&error))?;
        Ok(Self { file, layers })
    }

    /// Returns the name of the file, without its folder and extension.
    pub fn name(&self) -> String {
        let stem = self.file.path().file_stem().unwrap_or_default();
        stem.to_string_lossy().into()
    }

    /// Deserializes the document into a `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        self.layers.parse()
    }

    /// Returns the document's values as one tree.
    pub fn values(&self) -> Result<Value, InputError> {
        self.layers.merged()
    }

    /// Creates an error that names the line of the value at `keys`.
    pub fn error(&self, keys: &[&str], cause: impl ToString) -> InputError {
        self.layers.locate(&KeyError::at_keys(keys, cause))
    }

    /// Resolves `path`, which the document gives at `key`, against the folder it is relative to.
    pub fn resolve_path(&self, key: &str, path: &str) -> PathBuf {
        self.layers.folder_of(key).join(path)
    }

    /// Resolves the document's `scenario` into a name or a path that `lodestone run` would take.
    pub fn resolve_scenario(&self, scenario: &str) -> String {
        if shipped_scenarios().contains(&scenario) || !scenario.contains(['.', '/']) {
            scenario.into()
        } else {
            self.resolve_path("scenario", scenario)
                .to_string_lossy()
                .into()
        }
    }
}

/// Refuses `grid: [0,5, 1,5]`, which YAML reads as four numbers.
///
/// Other lists of numbers have a fixed length, which gives such a mistake away.
fn refuse_decimal_commas(file: &InputFile, text: &str) -> Result<(), InputError> {
    let has_decimal_comma =
        |item: &&str| item.contains(',') && item.trim().replace(',', ".").parse::<f64>().is_ok();
    for (index, line) in text.lines().enumerate() {
        let without_comment = line.split('#').next().unwrap_or_default();
        for rest in without_comment.split("grid: [").skip(1) {
            let list = rest.split(']').next().unwrap_or_default();
            if !list.contains(", ") {
                continue;
            }
            if let Some(item) = list.split(", ").find(has_decimal_comma) {
                let cause = NumberError::Ambiguous(item.trim().into());
                return Err(InputError::new(format!("{file}:{}", index + 1), cause));
            }
        }
    }
    Ok(())
}
