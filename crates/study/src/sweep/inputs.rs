//! The files that a study's variables choose: models, meshes and plans beyond its scenario's.
//!
//! They are read once, before any case runs. So a resumed sweep can tell whether one has changed,
//! and one that is edited while the sweep runs changes nothing.

use super::Study;
use super::back_up::reversed_scenario;
use super::variables::Variable;
use crate::base::{fingerprint, to_settings};
use lodestone_input::InputError;
use lodestone_model::{Origin, Scenario};
use lodestone_scenario::with_settings;
use serde_json::Value;
use std::collections::HashMap;
use std::sync::Arc;

/// The group of each variable's level in a case. Cases with the same key read the same files, and
/// use the same values of them.
type FilesKey = Vec<usize>;

/// The files that the cases of a study read.
#[derive(Default)]
pub(super) struct CaseFiles {
    /// For each variable, the group of each of its levels. Within a group only numbers differ.
    groups: Vec<Vec<usize>>,
    /// The origin, which holds the files, of the first case with each key that can be loaded.
    origins: HashMap<FilesKey, Arc<Origin>>,
}

impl Study {
    /// Reads the files of every case, and returns a CRC-32 of all that they give to any case.
    pub(super) fn read_case_files(&mut self) -> u32 {
        self.case_files.groups = self.variables.iter().map(group_levels).collect();
        let mut hasher = crc32fast::Hasher::new();
        let mut hash = |loaded: &Result<Scenario, InputError>| match loaded {
            Ok(scenario) => hasher.update(fingerprint(scenario).as_bytes()),
            // A case that cannot be loaded fails. Its row is out of date once it can be.
            Err(_) => hasher.update(b"refused"),
        };
        if let Some(screen) = &self.spec.screen {
            let settings = to_settings(&screen.set);
            hash(&with_settings(&self.base.scenario, &settings));
        }
        for case in self.cases() {
            let key = self.files_key(case);
            if self.case_files.origins.contains_key(&key) {
                continue;
            }
            let loaded = self.case_scenario(case);
            hash(&loaded);
            let Ok(scenario) = loaded else { continue };
            if let Some(back_up) = &self.spec.back_up {
                hash(&reversed_scenario(&scenario, back_up));
            }
            self.case_files.origins.insert(key, scenario.world.origin);
        }
        hasher.finalize()
    }

    /// Loads the scenario of a case from the files that were read at the start.
    pub(super) fn case_scenario(&self, case: usize) -> Result<Scenario, InputError> {
        let base = &self.base.scenario.world.origin;
        let cached = self.case_files.origins.get(&self.files_key(case));
        let mut origin = Origin::clone(cached.unwrap_or(base));
        origin.settings = [base.settings.clone(), self.settings(case)].concat();
        lodestone_scenario::load(origin)
    }

    fn files_key(&self, case: usize) -> FilesKey {
        let groups = self.case_files.groups.iter().zip(self.level_indices(case));
        groups.map(|(groups, level)| groups[level]).collect()
    }
}

/// Returns a group number for each level of `variable`. Levels that may read different files, or
/// that set different keys, are in different groups.
fn group_levels(variable: &Variable) -> Vec<usize> {
    let Variable::Listed(levels) = variable else {
        return vec![0];
    };
    let mut group_by_inputs = HashMap::new();
    let mut groups = Vec::new();
    for level in levels {
        let mut file_settings = level.settings.clone();
        file_settings.retain(|setting| may_name_a_file(setting));
        let new_group = group_by_inputs.len();
        let entry = group_by_inputs.entry((level.paths(), file_settings));
        groups.push(*entry.or_insert(new_group));
    }
    groups
}

/// Returns whether a setting may name a file. Numbers cannot, unless xacro makes a name of them.
fn may_name_a_file(setting: &str) -> bool {
    let (_, value) = setting.split_once('=').unwrap_or_default();
    setting.contains("xacro_args") || !is_numeric(&value.parse().unwrap_or_default())
}

fn is_numeric(value: &Value) -> bool {
    match value.as_array() {
        Some(items) => items.iter().all(is_numeric),
        None => value.is_number(),
    }
}
