//! Finds the files of a scenario, and lays them over one another.

use crate::keys::ScenarioSpec;
use lodestone_files::{ReadFiles, params};
use lodestone_input::{InputError, InputFile, InputFileKind, KeyError, Layer, Layers};
use lodestone_model::{Archive, Origin, Scenario};
use std::path::{Path, PathBuf};

/// The most scenarios that may build on each other.
const MAX_BASES: usize = 8;

/// What a user names to run a scenario: its file, parameter files and settings.
#[derive(Clone, Debug, Default)]
pub struct ScenarioSource {
    /// The scenario, as a shipped name or a path. With `None` the world is empty.
    pub scenario: Option<String>,
    /// ROS parameter files, or folders of them, which override the shipped ones.
    pub params: Vec<PathBuf>,
    /// Settings of the form `dotted.path=value`, which override all files.
    pub settings: Vec<String>,
}

impl ScenarioSource {
    /// Reads the files, and returns the checked scenario.
    pub fn load(&self) -> Result<Scenario, InputError> {
        let mut origin = Origin {
            settings: self.settings.clone(),
            ..Origin::default()
        };
        if let Some(name) = &self.scenario {
            let file = InputFile::find(InputFileKind::Scenario, name, Path::new(""));
            origin.scenario = Some(file.map_err(|cause| InputError::new("scenario", cause))?);
        }
        for path in &self.params {
            origin.params.extend(params::find(path)?);
        }
        if let Some(file) = origin
            .params
            .iter()
            .find(|file| file.path().to_str().is_none())
        {
            let cause = "a bag cannot record a path that is not UTF-8 text";
            return Err(InputError::new(file, cause));
        }
        crate::load(origin)
    }
}

/// Returns a scenario's layers from the bottom up: the defaults, the parameter files, the
/// scenarios that it builds on, its file, and the settings.
pub fn read_layers(origin: &Origin, archive: &mut Archive) -> Result<Layers, InputError> {
    let mut layers = vec![Layer::built_in(&ScenarioSpec::defaults())];
    layers.extend(params::layers(&origin.params, archive)?);

    let mut scenarios = Vec::new();
    let mut next_file = origin.scenario.clone();
    while let Some(file) = next_file.take() {
        let layer = archive.layer(&file)?;
        if let Some(base) = layer.tree().get("scenario") {
            let error = |cause: &str| layer.locate(&KeyError::new("scenario", cause));
            if scenarios.len() == MAX_BASES {
                return Err(error(&format!(
                    "over {MAX_BASES} scenarios build on each other"
                )));
            }
            let name = base
                .as_str()
                .ok_or_else(|| error("expected a shipped name or a path"))?;
            let base_file = archive.find_scenario(name, file.folder());
            next_file = Some(base_file.map_err(|cause| error(&cause.to_string()))?);
        }
        scenarios.push(layer);
    }
    layers.extend(scenarios.into_iter().rev());

    for setting in &origin.settings {
        let layer = Layer::assignment(setting)?;
        if layer.tree().get("scenario").is_some() {
            let cause = "the scenario to build on can be named only in a file";
            return Err(layer.locate(&KeyError::new("scenario", cause)));
        }
        layers.push(layer);
    }
    Ok(Layers(layers))
}
