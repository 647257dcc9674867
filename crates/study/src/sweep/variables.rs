//! The variables of a study: values that are drawn at random, or listed.

use super::spec::{RangeSpec, VariableSpec};
use crate::base::to_settings;
use lodestone_input::{Document, InputError, leaves};
use lodestone_report::Cell;
use rand_distr::{Distribution as _, StandardNormal, StandardUniform};
use rand_pcg::Pcg64;
use serde_json::Value;
use std::collections::HashSet;

const MAX_LEVELS: usize = 100_000;
/// About how many evenly spaced levels of a listed variable are tried before any case runs.
const SAMPLED_LEVELS: usize = 20;

/// One value of a variable.
#[derive(Clone)]
pub struct Level {
    /// The value as the table of cases shows it.
    pub cell: Cell,
    /// The settings that give the value to the scenario.
    pub settings: Vec<String>,
}

/// Something that differs between the cases of a study.
pub enum Variable {
    /// A number at the dotted `path` that is drawn at random, once for each draw.
    Drawn {
        path: String,
        distribution: Distribution,
    },
    /// A list of values, each of which is run with every draw.
    Listed(Vec<Level>),
}

/// The probability distribution of a drawn variable.
#[derive(Clone, Copy)]
pub enum Distribution {
    /// Every value between `min` and `max` is equally likely.
    Uniform { min: f64, max: f64 },
    /// A normal distribution, whose standard deviation is `sigma`.
    Normal { mean: f64, sigma: f64 },
    /// A whole number below 10⁹, which seeds the noise of a run.
    Seed,
}

/// What is wrong with the values that a variable is given.
#[derive(Debug, thiserror::Error)]
enum VariableError {
    #[error("it is empty")]
    Empty,
    #[error("a variable has at most {MAX_LEVELS} values")]
    TooManyLevels,
    #[error("a range goes from a lesser number to a greater, and this is from {min} to {max}")]
    NotRising { min: f64, max: f64 },
    #[error("its count is 2 or more")]
    RangeOfOne,
    #[error("it takes a mean and a standard deviation above 0, got {sigma}")]
    BadSigma { sigma: f64 },
}

impl Distribution {
    /// Draws one value.
    pub fn sample(self, rng: &mut Pcg64) -> f64 {
        let standard: f64 = match self {
            Self::Uniform { .. } | Self::Seed => StandardUniform.sample(rng),
            Self::Normal { .. } => StandardNormal.sample(rng),
        };
        match self {
            Self::Uniform { min, max } => min + (max - min) * standard,
            Self::Normal { mean, sigma } => mean + sigma * standard,
            Self::Seed => (standard * 1e9).floor(),
        }
    }

    /// Returns the mean, or `None` for seeds, whose values have no order.
    pub fn centre(self) -> Option<f64> {
        match self {
            Self::Uniform { min, max } => Some(0.5 * (min + max)),
            Self::Normal { mean, .. } => Some(mean),
            Self::Seed => None,
        }
    }

    /// Returns the level that sets `path` to a drawn `value`.
    pub fn level(self, path: &str, value: f64) -> Level {
        match self {
            Self::Uniform { .. } | Self::Normal { .. } => Level::new(path, value),
            Self::Seed => Level::new(path, value as u64),
        }
    }
}

impl Level {
    fn new(path: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        let cell = if let Some(integer) = value.as_i64() {
            Cell::Integer(integer.into())
        } else if let Some(float) = value.as_f64() {
            Cell::Float(float)
        } else if let Some(text) = value.as_str() {
            Cell::Text(text.into())
        } else {
            Cell::Text(value.to_string())
        };
        let settings = vec![format!("{path}={value}")];
        Self { cell, settings }
    }

    /// Returns the dotted paths whose values this level replaces.
    ///
    /// A map is merged into the scenario's, so it stands for its keys, and an empty one for none.
    pub fn paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (path, text) in self.settings.iter().filter_map(|text| text.split_once('=')) {
            let value: Value = text.parse().unwrap_or_default();
            for (leaf_path, leaf) in leaves(path, &value) {
                if !leaf.is_object() {
                    paths.push(leaf_path);
                }
            }
        }
        paths
    }
}

impl Variable {
    /// Builds the variable `name` of a study. An error names the key of `document` that is wrong.
    pub fn load(document: &Document, name: &str, spec: &VariableSpec) -> Result<Self, InputError> {
        if spec.choices.is_some() && spec.path.is_some() {
            let keys = ["variables", name, "path"];
            return Err(document.error(&keys, "each choice names its own paths"));
        }
        let is_seed = spec.seeds.is_some() || spec.drawn_seed;
        let default_path = if is_seed { "seed" } else { name };
        let path = spec.path.as_deref().unwrap_or(default_path);

        // The variable that each of the keys would give. Exactly one must be there.
        let mut by_key = Vec::new();
        if let Some([min, max]) = spec.uniform {
            let uniform = Distribution::Uniform { min, max };
            by_key.push(("uniform", Self::drawn(path, uniform)));
        }
        if let Some([mean, sigma]) = spec.normal {
            let normal = Distribution::Normal { mean, sigma };
            by_key.push(("normal", Self::drawn(path, normal)));
        }
        if spec.drawn_seed {
            by_key.push(("drawn_seed", Self::drawn(path, Distribution::Seed)));
        }
        if let Some(values) = &spec.grid {
            let levels = values.iter().map(|value| Level::new(path, value.clone()));
            by_key.push(("grid", Self::listed(levels)));
        }
        if let Some(range) = spec.range {
            by_key.push(("range", Self::evenly_spaced(path, range)));
        }
        if let Some(count) = spec.seeds {
            let levels = (0..count).map(|index| Level::new(path, index + 1));
            by_key.push(("seeds", Self::listed(levels)));
        }
        if let Some(choices) = &spec.choices {
            let levels = choices.iter().map(|(choice, values)| Level {
                cell: Cell::Text(choice.clone()),
                settings: to_settings(values),
            });
            by_key.push(("choices", Self::listed(levels)));
        }
        let Ok([(key, variable)]) = <[_; 1]>::try_from(by_key) else {
            let cause = "a variable takes exactly one of \
                         uniform, normal, drawn_seed, grid, range, seeds, choices";
            return Err(document.error(&["variables", name], cause));
        };
        variable.map_err(|cause| document.error(&["variables", name, key], cause))
    }

    fn drawn(path: &str, distribution: Distribution) -> Result<Self, VariableError> {
        match distribution {
            Distribution::Uniform { min, max } => check_rising(min, max)?,
            Distribution::Normal { sigma, .. } if sigma > 0.0 => {}
            Distribution::Normal { sigma, .. } => return Err(VariableError::BadSigma { sigma }),
            Distribution::Seed => {}
        }
        let path = path.into();
        Ok(Self::Drawn { path, distribution })
    }

    fn listed(levels: impl ExactSizeIterator<Item = Level>) -> Result<Self, VariableError> {
        match levels.len() {
            0 => Err(VariableError::Empty),
            1..=MAX_LEVELS => Ok(Self::Listed(levels.collect())),
            _ => Err(VariableError::TooManyLevels),
        }
    }

    fn evenly_spaced(path: &str, range: RangeSpec) -> Result<Self, VariableError> {
        check_rising(range.from, range.to)?;
        if range.count == 1 {
            return Err(VariableError::RangeOfOne);
        }
        Self::listed((0..range.count).map(|index| {
            let fraction = index as f64 / (range.count - 1) as f64;
            Level::new(path, range.from * (1.0 - fraction) + range.to * fraction)
        }))
    }

    /// Returns how many values the variable takes within one draw.
    pub fn level_count(&self) -> usize {
        match self {
            Self::Drawn { .. } => 1,
            Self::Listed(levels) => levels.len(),
        }
    }

    /// Returns a few values to try before any case runs. They cover every path that is ever set.
    pub fn samples(&self) -> Vec<Level> {
        match self {
            Self::Drawn { path, distribution } => {
                vec![distribution.level(path, distribution.centre().unwrap_or(1.0))]
            }
            Self::Listed(levels) => {
                let stride = levels.len().div_ceil(SAMPLED_LEVELS);
                let mut seen_paths = HashSet::new();
                let mut samples = Vec::new();
                for (index, level) in levels.iter().enumerate() {
                    if seen_paths.insert(level.paths()) || index % stride == 0 {
                        samples.push(level.clone());
                    }
                }
                samples
            }
        }
    }
}

fn check_rising(min: f64, max: f64) -> Result<(), VariableError> {
    let width = max - min;
    if width > 0.0 && width.is_finite() {
        return Ok(());
    }
    Err(VariableError::NotRising { min, max })
}
