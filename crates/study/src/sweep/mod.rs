//! Sweeps: loads a study, numbers its cases and runs them in parallel.

mod back_up;
mod case;
mod checks;
mod draws;
mod inputs;
mod journal;
mod report;
mod results;
mod shard;
mod slurm;
mod spec;
mod table;
mod variables;

pub use journal::{Journal, JournalOptions};
pub use results::SweepResults;
pub use shard::{Shard, ShardError};
pub use slurm::{SlurmError, SlurmJob};
pub use spec::schema;

use crate::base::{BaseScenario, split_settings};
use draws::Draws;
use inputs::CaseFiles;
use lodestone_guest::ControllerClass;
use lodestone_input::{Document, InputError};
use lodestone_physics::checkpoint::{CheckpointGuard, catch_abandoned};
use rayon::prelude::*;
use serde_json::{Value, json};
use spec::StudySpec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use variables::{Level, Variable};

const MAX_CASES: usize = 1_000_000;
/// The version of the format of what a sweep stores.
const RESULTS_VERSION: u32 = 1;

/// A scenario and the values to vary in it, loaded and checked.
///
/// A case is one draw of the random variables with one combination of the listed variables. Cases
/// are numbered from 0, draw by draw, and the last listed variable changes fastest.
pub struct Study {
    /// The name of the study's file, without its ending.
    pub name: String,
    spec: StudySpec,
    base: BaseScenario,
    variables: Vec<Variable>,
    draws: Draws,
    /// The number of combinations of the listed variables' levels.
    combinations: usize,
    case_files: CaseFiles,
    /// The contents of `study.json`. Results may be mixed only if this is the same.
    identity: Value,
    /// The warnings about the study's file, which every case repeats.
    warnings: Vec<String>,
}

impl Study {
    /// Loads a study by its shipped name or its path, and checks it without running its cases.
    ///
    /// Each of `settings` overrides a value of the study's file or else of its scenario.
    pub fn load(
        name: &str,
        settings: &[String],
        controller: Option<ControllerClass>,
    ) -> Result<Self, InputError> {
        let (study_settings, scenario_settings) = split_settings(settings, &spec::KEYS);
        let document = Document::study(name, &study_settings)?;
        let spec: StudySpec = document.parse()?;
        let mut variables = Vec::new();
        for (name, variable_spec) in &spec.variables {
            variables.push(Variable::load(&document, name, variable_spec)?);
        }
        let base = BaseScenario::load(
            &document,
            &spec.scenario,
            &spec.set,
            &scenario_settings,
            controller,
        )?;
        let mut keys = document.values()?;
        keys["scenario"] = base.checksum().into();
        keys["description"] = Value::Null;
        let identity = json!({
            "version": RESULTS_VERSION,
            "program": env!("CARGO_PKG_VERSION"),
            "study": keys,
        });
        let level_counts = variables.iter().map(Variable::level_count);
        let mut study = Self {
            name: document.name(),
            combinations: level_counts.fold(1, usize::saturating_mul),
            spec,
            base,
            variables,
            draws: Draws::default(),
            case_files: CaseFiles::default(),
            identity,
            warnings: Vec::new(),
        };
        study.check(&document)?;
        let scenario = &study.base.scenario;
        study.draws = Draws::new(&document, &study.spec, &study.variables, scenario)?;
        if study.draws.kept.len().saturating_mul(study.combinations) > MAX_CASES {
            let cause = format!("a study has at most {MAX_CASES} cases");
            return Err(document.error(&["variables"], cause));
        }
        study.identity["cases"] = study.read_case_files().into();
        study.warn_of_skipped_combinations();
        Ok(study)
    }

    /// Returns the numbers of the cases that the study runs.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        (0..self.draws.kept.len() * self.combinations).step_by(self.spec.every.unwrap_or(1))
    }

    /// Runs `cases` on the threads of [`crate::on_threads`]. As each finishes, it is added to
    /// `journal` and `on_finished` is called. A case that `stop` cuts short is not recorded.
    pub fn run(
        &self,
        cases: &[usize],
        journal: &Journal,
        stop: &Arc<AtomicBool>,
        on_finished: impl Fn() + Sync,
    ) -> Result<(), InputError> {
        cases.iter().par_bridge().try_for_each(|&case| {
            if stop.load(Ordering::Relaxed) {
                return Ok(());
            }
            let _abandon_on_stop = CheckpointGuard::until(stop.clone());
            if let Ok(Some(row)) = catch_abandoned(|| self.run_case(case, stop)) {
                journal.add(&row)?;
                on_finished();
            }
            Ok(())
        })
    }

    /// Returns the index of each variable's level in a case. It is 0 for a drawn variable.
    fn level_indices(&self, case: usize) -> impl Iterator<Item = usize> {
        let mut stride = self.combinations;
        self.variables.iter().map(move |variable| {
            stride /= variable.level_count();
            case / stride % variable.level_count()
        })
    }

    /// Returns the value of each variable in a case.
    fn levels(&self, case: usize) -> Vec<Level> {
        let mut drawn = self.draws.kept[case / self.combinations].iter().copied();
        let mut levels = Vec::new();
        for (variable, index) in self.variables.iter().zip(self.level_indices(case)) {
            levels.push(match variable {
                Variable::Drawn { path, distribution } => {
                    distribution.level(path, drawn.next().unwrap_or_default())
                }
                Variable::Listed(listed) => listed[index].clone(),
            });
        }
        levels
    }

    /// Returns the settings that turn the base scenario into that of a case.
    fn settings(&self, case: usize) -> Vec<String> {
        let levels = self.levels(case).into_iter();
        levels.flat_map(|level| level.settings).collect()
    }
}
