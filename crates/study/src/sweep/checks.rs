//! Finds what is wrong with a study, as far as that can be told without running its cases.

use super::Study;
use super::back_up::reversed_scenario;
use super::table::FIXED_COLUMNS;
use super::variables::Level;
use crate::base::find_unknown_field;
use indexmap::IndexMap;
use lodestone_input::{Document, InputError, InputErrorKind, UnknownName};
use lodestone_messages::is_within;
use lodestone_scenario::with_settings;

impl Study {
    /// Refuses a study that cannot work, naming the place in `document`.
    pub(super) fn check(&self, document: &Document) -> Result<(), InputError> {
        if self.variables.is_empty() {
            return Err(document.error(&["variables"], "a study needs something to vary"));
        }
        if self.base.scenario.last_tick.is_none() {
            let cause = "it never ends; give it a duration_s, there or under `set`";
            return Err(document.error(&["scenario"], cause));
        }
        if self.spec.every == Some(0) {
            return Err(document.error(&["every"], "it is 1 or more"));
        }
        self.check_variables(document)?;
        self.check_columns(document)?;
        self.check_envelope(document)?;
        if let Some(back_up) = &self.spec.back_up {
            reversed_scenario(&self.base.scenario, back_up)
                .map_err(|cause| document.error(&["back_up"], cause))?;
        }
        Ok(())
    }

    fn check_variables(&self, document: &Document) -> Result<(), InputError> {
        let mut variable_by_path: IndexMap<String, &String> = IndexMap::new();
        for (name, variable) in self.spec.variables.keys().zip(&self.variables) {
            let samples = variable.samples();
            self.check_samples(document, name, &samples)?;
            let paths: Vec<String> = samples.iter().flat_map(Level::paths).collect();
            for (earlier, other) in &variable_by_path {
                if paths.iter().any(|path| is_within(earlier, path)) {
                    let cause =
                        format!("it would replace {earlier}, which the variable '{other}' sets");
                    return Err(document.error(&["variables", name], cause));
                }
            }
            variable_by_path.extend(paths.into_iter().map(|path| (path, name)));
        }
        Ok(())
    }

    /// Tries some values of the variable `name` on the scenario.
    ///
    /// One value that is refused is only a case that fails. A wrong path, or every value refused,
    /// is a wrong study.
    fn check_samples(
        &self,
        document: &Document,
        name: &str,
        samples: &[Level],
    ) -> Result<(), InputError> {
        let scenario = &self.base.scenario;
        let mut refusals = Vec::new();
        for sample in samples {
            if let Err(cause) = with_settings(scenario, &sample.settings) {
                refusals.push((sample.paths(), cause));
            }
        }
        let are_all_refused = refusals.len() == samples.len();
        for (paths, cause) in refusals {
            if cause.kind() == InputErrorKind::Overlap {
                continue;
            }
            let mut bodies = paths
                .iter()
                .filter_map(|path| path.strip_prefix("bodies.")?.split('.').next());
            if let Some(unknown_body) = bodies.find_map(|body| scenario.world.find(body).err()) {
                let cause = format!("{unknown_body}; as a new body: {cause}");
                return Err(document.error(&["variables", name], cause));
            }
            if are_all_refused || cause.kind() == InputErrorKind::UnknownKey {
                return Err(document.error(&["variables", name], cause));
            }
        }
        Ok(())
    }

    fn check_columns(&self, document: &Document) -> Result<(), InputError> {
        const TAKEN: &str = "the table has a column of this name already";
        let spec = &self.spec;
        let fields = spec.columns.values().map(|column| &column.field);
        if let Some((index, cause)) = find_unknown_field(&self.base.scenario, fields) {
            let name = &spec.columns.keys()[index];
            return Err(document.error(&["columns", name, "field"], cause));
        }
        for (name, column) in &spec.columns {
            if spec.variables.contains_key(name) || FIXED_COLUMNS.contains(&name.as_str()) {
                return Err(document.error(&["columns", name], TAKEN));
            }
            if column.allowable.is_some_and(|allowable| allowable <= 0.0) {
                let keys = ["columns", name, "allowable"];
                return Err(document.error(&keys, "it is a size, above 0"));
            }
        }
        for name in spec.variables.keys() {
            if FIXED_COLUMNS.contains(&name.as_str()) {
                return Err(document.error(&["variables", name], TAKEN));
            }
        }
        Ok(())
    }

    fn check_envelope(&self, document: &Document) -> Result<(), InputError> {
        let spec = &self.spec;
        let Some(axes) = &spec.envelope else {
            return Ok(());
        };
        for name in axes {
            if !spec.variables.contains_key(name) && !spec.columns.contains_key(name) {
                let known = spec.variables.keys().chain(spec.columns.keys());
                let cause = UnknownName::new("variable or column", name, known.map(String::as_str));
                return Err(document.error(&["envelope"], cause));
            }
        }
        Ok(())
    }

    /// Warns if `every` steps over some combinations of the listed variables in every draw.
    pub(super) fn warn_of_skipped_combinations(&mut self) {
        let every = self.spec.every.unwrap_or(1);
        let combinations = self.combinations;
        let divides_both =
            |factor| every.is_multiple_of(factor) && combinations.is_multiple_of(factor);
        if (2..=every.min(combinations)).any(divides_both) {
            let warning = format!(
                "`every`, {every}, shares a factor with the {combinations} listed combinations, \
                 so some never come"
            );
            tracing::warn!("{warning}");
            self.warnings.push(warning);
        }
    }
}
