//! The files that a study's cases read beyond its scenario's: models, meshes and plans that its variables choose.
//!
//! They are read once, before any case runs. So a resumed sweep can tell whether one has changed, and one that is
//! edited while the sweep runs changes nothing.

use super::variables::{Level, Variable};
use super::{Study, case};
use crate::subject::{resolved, settings};
use lodestone_input::InputError;
use lodestone_model::{Origin, Scenario};
use lodestone_scenario::with_settings;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;

/// Cases with the same key read the same files, and use the same values of them. It has a number for each variable.
type FilesKey = Vec<usize>;

#[derive(Default)]
pub(super) struct CaseFiles {
    /// For each variable, the group of each of its listed levels. Levels of one group differ only in numbers.
    groups: Vec<Vec<usize>>,
    /// Of the first case with each key that can be read. An origin holds the files that it was read from.
    origins: HashMap<FilesKey, Arc<Origin>>,
}

impl Study {
    /// Reads them. The checksum changes if anything does that they give to any case.
    pub(super) fn read_case_files(&mut self) -> u32 {
        self.case_files.groups = self.variables.iter().map(groups_of).collect();
        let mut hasher = crc32fast::Hasher::new();
        let mut add = |scenario: &Result<Scenario, InputError>| {
            // A case that cannot be read fails. Its row is out of date once it can be.
            hasher.update(
                scenario
                    .as_ref()
                    .map_or("refused".into(), resolved)
                    .as_bytes(),
            );
        };
        if let Some(screen) = &self.spec.screen {
            add(&with_settings(
                &self.subject.scenario,
                &Vec::from_iter(settings(&screen.set)),
            ));
        }
        for case in self.cases() {
            let key = self.files_key(case);
            if self.case_files.origins.contains_key(&key) {
                continue;
            }
            let loaded = self.scenario_of(case);
            add(&loaded);
            let Ok(scenario) = loaded else { continue };
            if let Some(back_up) = &self.spec.back_up {
                add(&case::backward(&scenario, back_up));
            }
            self.case_files.origins.insert(key, scenario.world.origin);
        }
        hasher.finalize()
    }

    pub(super) fn scenario_of(&self, case: usize) -> Result<Scenario, InputError> {
        let base = &self.subject.scenario.world.origin;
        let mut origin = Origin::clone(
            self.case_files
                .origins
                .get(&self.files_key(case))
                .unwrap_or(base),
        );
        origin.settings = [base.settings.clone(), self.settings(case)].concat();
        lodestone_scenario::load(origin)
    }

    fn files_key(&self, case: usize) -> FilesKey {
        // As in `levels`, the last listed variable changes fastest.
        let mut stride = self.combinations;
        let group = |groups: &Vec<usize>| {
            stride /= groups.len();
            groups[case / stride % groups.len()]
        };
        self.case_files.groups.iter().map(group).collect()
    }
}

/// Numbers the levels of a variable so that those which may read other files, or set other keys, differ.
fn groups_of(variable: &Variable) -> Vec<usize> {
    let Variable::Listed(levels) = variable else {
        return vec![0];
    };
    let mut groups = HashMap::new();
    let group = |level: &Level| {
        let naming = Vec::from_iter(
            level
                .settings
                .iter()
                .filter(|setting| may_name_a_file(setting))
                .cloned(),
        );
        let next = groups.len();
        *groups.entry((level.paths(), naming)).or_insert(next)
    };
    levels.iter().map(group).collect()
}

/// Only numbers cannot, unless a xacro file makes a name of them.
fn may_name_a_file(setting: &str) -> bool {
    fn is_numeric(value: &Value) -> bool {
        value.is_number()
            || value
                .as_array()
                .is_some_and(|items| items.iter().all(is_numeric))
    }
    let value = setting
        .split_once('=')
        .and_then(|(_, text)| text.parse::<Value>().ok());
    setting.contains("xacro_args") || !value.as_ref().is_some_and(is_numeric)
}
