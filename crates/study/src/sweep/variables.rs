//! What a study varies.

use super::spec::{RangeSpec, VariableSpec};
use crate::subject::settings;
use lodestone_input::leaves;
use lodestone_report::Cell;
use rand_distr::{Distribution, StandardNormal, StandardUniform};
use rand_pcg::Pcg64;
use serde_json::Value;
use std::collections::HashSet;

pub const MAX_LEVELS: usize = 100_000;

/// One value of a variable: as the table shows it, and as the scenario is given it.
#[derive(Clone)]
pub struct Level {
    pub cell: Cell,
    pub settings: Vec<String>,
}

pub enum Variable {
    Drawn(String, Law),
    Listed(Vec<Level>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Law {
    Uniform([f64; 2]),
    Normal([f64; 2]),
    Seed,
}

impl Law {
    pub fn draw(self, rng: &mut Pcg64) -> f64 {
        let mut share = || -> f64 { StandardUniform.sample(rng) };
        match self {
            Self::Uniform([least, most]) => least + (most - least) * share(),
            Self::Seed => (share() * 1e9).floor(),
            Self::Normal([mean, sigma]) => {
                mean + sigma * Distribution::<f64>::sample(&StandardNormal, rng)
            }
        }
    }

    /// `None` for one whose values have no order.
    pub fn centre(self) -> Option<f64> {
        match self {
            Self::Uniform([least, most]) => Some(0.5 * (least + most)),
            Self::Normal([mean, _]) => Some(mean),
            Self::Seed => None,
        }
    }

    pub fn level(self, path: &str, value: f64) -> Level {
        Level::of(
            path,
            &if self == Self::Seed {
                (value as u64).into()
            } else {
                value.into()
            },
        )
    }
}

impl Level {
    fn of(path: &str, value: &Value) -> Self {
        let cell = match value {
            Value::Number(own) => own.as_i64().map_or_else(
                || Cell::Float(own.as_f64().unwrap_or(f64::NAN)),
                |own| Cell::Integer(own.into()),
            ),
            Value::String(own) => Cell::Text(own.clone()),
            other => Cell::Text(other.to_string()),
        };
        Self {
            cell,
            settings: vec![format!("{path}={value}")],
        }
    }

    /// Those that it replaces. A map is merged, so it stands for its keys.
    pub fn paths(&self) -> Vec<String> {
        let below = |(path, text): (&str, &str)| {
            let value: Value = text.parse().unwrap_or_default();
            // An empty map replaces nothing.
            Vec::from_iter(
                leaves(path, &value)
                    .into_iter()
                    .filter(|own| !own.1.is_object())
                    .map(|own| own.0),
            )
        };
        self.settings
            .iter()
            .filter_map(|own| own.split_once('='))
            .flat_map(below)
            .collect()
    }
}

impl Variable {
    /// The error has the key that is wrong.
    pub fn new(name: &str, spec: &VariableSpec) -> Result<Self, (&'static str, String)> {
        let is_seed = spec.seeds.is_some() || spec.drawn_seed;
        let path = spec
            .path
            .as_deref()
            .unwrap_or(if is_seed { "seed" } else { name });
        let listed = |count: usize, level: &dyn Fn(usize) -> Level| match count {
            1..=MAX_LEVELS => Ok(Self::Listed((0..count).map(level).collect())),
            0 => Err("it is empty".to_owned()),
            _ => Err(format!("a variable has at most {MAX_LEVELS} values")),
        };
        let rising = |least: f64, most: f64| match most - least {
            width if width > 0.0 && width.is_finite() => Ok(()),
            _ => Err(format!(
                "a range goes from a lesser number to a greater, and this is from {least} to {most}"
            )),
        };
        let range = |RangeSpec { from, to, count }| {
            let share = |index: usize| index as f64 / (count - 1) as f64;
            rising(from, to).and(if count == 1 {
                Err("its count is 2 or more".into())
            } else {
                Ok(())
            })?;
            listed(count, &|index| {
                Level::of(
                    path,
                    &(from * (1.0 - share(index)) + to * share(index)).into(),
                )
            })
        };
        let normal = |own @ [_, sigma]: [f64; 2]| match sigma > 0.0 {
            true => Ok(Self::Drawn(path.into(), Law::Normal(own))),
            false => Err(format!(
                "it takes a mean and a standard deviation above 0, got {sigma}"
            )),
        };
        let choice = |index: usize| {
            let (name, values) = spec.choices.iter().flatten().nth(index).unzip();
            Level {
                cell: name.cloned().map_or(Cell::Missing, Cell::Text),
                settings: values.into_iter().flat_map(settings).collect(),
            }
        };
        let kinds = [
            (
                "uniform",
                spec.uniform.map(|own| {
                    rising(own[0], own[1]).map(|()| Self::Drawn(path.into(), Law::Uniform(own)))
                }),
            ),
            ("normal", spec.normal.map(normal)),
            (
                "drawn_seed",
                spec.drawn_seed
                    .then(|| Ok(Self::Drawn(path.into(), Law::Seed))),
            ),
            (
                "grid",
                spec.grid
                    .as_ref()
                    .map(|all| listed(all.len(), &|index| Level::of(path, &all[index]))),
            ),
            ("range", spec.range.map(range)),
            (
                "seeds",
                spec.seeds
                    .map(|count| listed(count, &|index| Level::of(path, &(index + 1).into()))),
            ),
            (
                "choices",
                spec.choices.as_ref().map(|all| listed(all.len(), &choice)),
            ),
        ];
        let keys = kinds.each_ref().map(|kind| kind.0).join(", ");
        let mut given = kinds
            .into_iter()
            .filter_map(|(key, own)| Some(own?.map_err(|cause| (key, cause))));
        match (given.next(), given.next()) {
            _ if spec.choices.is_some() && spec.path.is_some() => {
                Err(("path", "each choice names its own paths".into()))
            }
            (Some(own), None) => own,
            _ => Err(("", format!("a variable takes exactly one of {keys}"))),
        }
    }

    /// Some that it may take, to be tried before anything runs. They have every path that it sets.
    pub fn samples(&self) -> Vec<Level> {
        match self {
            Self::Drawn(path, law) => vec![law.level(path, law.centre().unwrap_or(1.0))],
            Self::Listed(all) => {
                let mut seen = HashSet::new();
                let is_kept = |(index, own): &(usize, &Level)| {
                    seen.insert(own.paths()) || index % all.len().div_ceil(20) == 0
                };
                all.iter()
                    .enumerate()
                    .filter(is_kept)
                    .map(|own| own.1.clone())
                    .collect()
            }
        }
    }
}
