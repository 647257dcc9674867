//! What is wrong with a study, as far as can be told without running it.

use super::variables::Level;
use super::{Study, case, results};
use crate::subject::unknown_field;
use indexmap::IndexMap;
use lodestone_input::{Document, InputError, InputErrorKind, unknown};
use lodestone_scenario::with_settings;

impl Study {
    pub(super) fn check(&self, document: &Document) -> Result<(), InputError> {
        let (spec, scenario) = (&self.spec, &self.subject.scenario);
        let refuse = |keys: &[&str], cause: &str| Err(document.error(keys, cause));
        if self.variables.is_empty() {
            return refuse(&["variables"], "a study needs something to vary");
        } else if scenario.last_tick.is_none() {
            return refuse(
                &["scenario"],
                "it never ends; give it a duration_s, there or under `set`",
            );
        } else if spec.every == Some(0) {
            return refuse(&["every"], "it is 1 or more");
        }
        self.check_variables(document)?;
        if let Some((index, cause)) =
            unknown_field(scenario, spec.columns.values().map(|own| &own.field))
        {
            return refuse(
                &[
                    "columns",
                    spec.columns.get_index(index).map_or("", |own| own.0),
                    "field",
                ],
                &cause,
            );
        }
        for (name, column) in &spec.columns {
            if spec.variables.contains_key(name) || results::OWN_COLUMNS.contains(&name.as_str()) {
                return refuse(
                    &["columns", name],
                    "the table has a column of this name already",
                );
            } else if column.allowable.is_some_and(|own| own <= 0.0) {
                return refuse(&["columns", name, "allowable"], "it is a size, above 0");
            }
        }
        if let Some(name) = spec
            .variables
            .keys()
            .find(|name| results::OWN_COLUMNS.contains(&name.as_str()))
        {
            return refuse(
                &["variables", name],
                "the table has a column of this name already",
            );
        }
        let plotted = || {
            spec.variables
                .keys()
                .chain(spec.columns.keys())
                .map(String::as_str)
        };
        if let Some(name) = spec
            .envelope
            .iter()
            .flatten()
            .find(|name| plotted().all(|own| own != *name))
        {
            return refuse(
                &["envelope"],
                &unknown("variable or column", name, plotted()),
            );
        }
        let backward = spec
            .back_up
            .as_ref()
            .map(|own| case::backward(scenario, own));
        backward
            .transpose()
            .map(drop)
            .map_err(|cause| document.error(&["back_up"], cause))
    }

    fn check_variables(&self, document: &Document) -> Result<(), InputError> {
        let mut setters: IndexMap<String, &String> = IndexMap::new();
        for (name, variable) in self.spec.variables.keys().zip(&self.variables) {
            let (samples, blame) = (variable.samples(), |cause: String| {
                document.error(&["variables", name], cause)
            });
            self.try_samples(&samples).map_err(blame)?;
            let paths = Vec::from_iter(samples.iter().flat_map(Level::paths));
            let is_replaced = |earlier: &str| {
                paths
                    .iter()
                    .any(|own| lodestone_messages::is_within(earlier, own))
            };
            if let Some((path, other)) = setters.iter().find(|own| is_replaced(own.0)) {
                return Err(blame(format!(
                    "it would replace {path}, which the variable '{other}' sets"
                )));
            }
            setters.extend(paths.into_iter().map(|path| (path, name)));
        }
        Ok(())
    }

    /// One value that is refused is a case that fails. A wrong path, or every value refused, is a wrong study.
    fn try_samples(&self, samples: &[Level]) -> Result<(), String> {
        let scenario = &self.subject.scenario;
        let refused = |own: &Level| {
            with_settings(&scenario, &own.settings)
                .err()
                .map(|cause| (own.paths(), cause))
        };
        let refusals = Vec::from_iter(samples.iter().filter_map(refused));
        let are_all_refused = refusals.len() == samples.len();
        for (paths, cause) in refusals {
            let mut bodies = paths
                .iter()
                .filter_map(|own| own.strip_prefix("bodies.")?.split('.').next());
            if cause.kind() == InputErrorKind::Overlap {
                continue;
            } else if let Some(stranger) = bodies.find_map(|name| scenario.world.find(name).err()) {
                return Err(format!("{stranger}; as a new body: {cause}"));
            } else if are_all_refused || cause.kind() == InputErrorKind::UnknownKey {
                return Err(cause.to_string());
            }
        }
        Ok(())
    }

    pub(super) fn warn_of_values_left_out(&mut self) {
        let (every, combinations) = (self.spec.every.unwrap_or(1), self.combinations);
        if (2..=every.min(combinations))
            .any(|factor| every % factor == 0 && combinations % factor == 0)
        {
            let warning = format!(
                "`every`, {every}, shares a factor with the {combinations} listed combinations, so some never come"
            );
            tracing::warn!("{warning}");
            self.warnings.push(warning);
        }
    }
}
