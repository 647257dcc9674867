//! A study's or a fit's file, whose keys another crate knows.

use crate::{Fault, InputError, Kind, Layer, Layers, Source, ambiguous, shipped_scenarios};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct Document {
    source: Source,
    layers: Layers,
}

impl Document {
    /// `name` is a shipped study or a path. Each of `settings` is `path=value`.
    pub fn study(name: &str, settings: &[String]) -> Result<Self, InputError> {
        Self::read(
            Source::find(Kind::Study, name, Path::new(""))
                .map_err(|cause| InputError::new("study", cause))?,
            settings,
        )
    }

    pub fn at(path: &Path, settings: &[String]) -> Result<Self, InputError> {
        Self::read(Source::Disk(path.into()), settings)
    }

    fn read(source: Source, settings: &[String]) -> Result<Self, InputError> {
        let text = source.read()?;
        refuse_decimal_commas(&source, &text)?;
        let layers = [Layer::of_text(&source, text)]
            .into_iter()
            .chain(settings.iter().map(|own| Layer::assignment(own)));
        let layers = Layers(layers.collect::<Result<_, _>>()?);
        crate::check_version(layers.at("version").parse().ok())
            .map_err(|fault| layers.blame(&fault))?;
        Ok(Self { source, layers })
    }

    pub fn name(&self) -> String {
        self.source
            .path()
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        self.layers.parse()
    }

    pub fn values(&self) -> Result<Value, InputError> {
        self.layers.merged()
    }

    /// It names the line of the value at these keys.
    pub fn error(&self, keys: &[&str], cause: impl ToString) -> InputError {
        self.layers.blame(&Fault {
            keys: keys.iter().map(ToString::to_string).collect(),
            ..Fault::new("", cause)
        })
    }

    /// From the working folder, for a path that it gives under `key`.
    pub fn path(&self, key: &str, given: &str) -> PathBuf {
        self.layers.folder_of(key).join(given)
    }

    /// As `lodestone run` would take the one that it names.
    pub fn scenario(&self, given: &str) -> String {
        let is_name = shipped_scenarios().contains(&given) || !given.contains(['.', '/']);
        if is_name {
            given.into()
        } else {
            self.path("scenario", given).to_string_lossy().into()
        }
    }
}

/// To YAML, `grid: [0,5, 1,5]` is four numbers. Other lists of numbers have a fixed length, which gives that away.
fn refuse_decimal_commas(source: &Source, text: &str) -> Result<(), InputError> {
    for (index, line) in text.lines().enumerate() {
        let without_comment = line.split('#').next().unwrap_or_default();
        let lists = without_comment
            .split("grid: [")
            .skip(1)
            .filter_map(|rest| rest.split(']').next());
        for list in lists.filter(|list| list.contains(", ")) {
            let is_fraction = |item: &&str| {
                item.contains(',') && item.trim().replace(',', ".").parse::<f64>().is_ok()
            };
            if let Some(item) = list.split(", ").find(is_fraction) {
                return Err(InputError::new(
                    format!("{source}:{}", index + 1),
                    ambiguous(item.trim()),
                ));
            }
        }
    }
    Ok(())
}
