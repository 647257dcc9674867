//! The results of a finished sweep: the share of each outcome, and a summary in words.

use super::case::{CaseResult, FAILED};
use super::{Journal, Study};
use indexmap::IndexMap;
use lodestone_input::InputError;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

const MAX_LOGGED_WARNINGS: usize = 100;
/// The quantile of the normal distribution for a two-sided 95% confidence interval.
const Z_95: f64 = 1.959_964;

/// The results of every case of a study. They display as a summary for the terminal.
pub struct SweepResults<'a> {
    pub(super) study: &'a Study,
    pub(super) rows: Vec<CaseResult>,
}

/// The share of a sweep's cases that fall in one category, such as an outcome.
pub struct Proportion {
    /// The name of the category.
    pub name: String,
    /// The number of cases in the category.
    pub count: usize,
    /// The share of all cases that are in the category.
    pub percent: f64,
    /// The 95% Wilson score interval of the share.
    interval_percent: [f64; 2],
}

impl Proportion {
    fn new(name: &str, count: usize, total: usize) -> Self {
        let n = total as f64;
        let share = count as f64 / n;
        let weight = Z_95 * Z_95 / n;
        let centre = share + weight / 2.0;
        let half_width = Z_95 * (share * (1.0 - share) / n + weight / (4.0 * n)).sqrt();
        let to_percent = |end: f64| (100.0 * end / (1.0 + weight)).clamp(0.0, 100.0);
        Self {
            name: name.into(),
            count,
            percent: 100.0 * share,
            interval_percent: [centre - half_width, centre + half_width].map(to_percent),
        }
    }

    /// Returns the 95% confidence interval as text, such as `1.2 to 3.4%`.
    pub fn interval_text(&self) -> String {
        let [low, high] = self.interval_percent;
        format!("{low:.1} to {high:.1}%")
    }
}

impl<'a> SweepResults<'a> {
    /// Reads the results from `journal`, or returns `None` while any case is still to run.
    pub fn read(study: &'a Study, journal: &Journal) -> Result<Option<Self>, InputError> {
        let mut finished = journal.rows(study)?;
        journal.check_controller_files(study, &finished)?;
        let rows: Option<_> = study.cases().map(|case| finished.remove(&case)).collect();
        Ok(rows.map(|rows| Self { study, rows }))
    }

    /// Returns whether every case has the outcome `failed`.
    pub fn have_all_failed(&self) -> bool {
        self.rows.iter().all(|row| row.outcome == FAILED)
    }

    /// Returns each warning, with the numbers of the cases that gave it.
    pub(super) fn cases_by_warning(&self) -> IndexMap<&String, Vec<usize>> {
        let mut cases: IndexMap<&String, Vec<usize>> = IndexMap::new();
        for row in &self.rows {
            for warning in &row.warnings {
                cases.entry(warning).or_default().push(row.case);
            }
        }
        cases
    }

    /// Logs each of the cases' warnings once. Cases log nothing while they run.
    pub fn log_warnings(&self) {
        let warnings = self.cases_by_warning();
        for (warning, cases) in warnings.iter().take(MAX_LOGGED_WARNINGS) {
            match cases.len() - 1 {
                0 => tracing::warn!("case {}: {warning}", cases[0]),
                more => tracing::warn!("case {} and {more} more: {warning}", cases[0]),
            }
        }
        if warnings.len() > MAX_LOGGED_WARNINGS {
            let more = warnings.len() - MAX_LOGGED_WARNINGS;
            tracing::info!("cases.csv has {more} more warnings");
        }
    }

    /// Counts the cases in which the magnitude of a column's value exceeds `limit`.
    pub(super) fn count_beyond(&self, column: usize, limit: f64) -> usize {
        let values = self.rows.iter().filter_map(|row| row.values[column]);
        values.filter(|value| value.abs() > limit).count()
    }

    /// Returns the shell command that runs one case again.
    pub(super) fn command(&self, row: &CaseResult) -> String {
        let settings = [self.study.settings(row.case), row.start.clone()].concat();
        self.study.base.command(&settings)
    }

    /// Returns the name of every load sensor that any case has.
    pub(super) fn sensors(&self) -> BTreeSet<&String> {
        self.rows.iter().flat_map(|row| row.loads.keys()).collect()
    }

    /// Sorts the cases by `category`, and returns the share of each category that has a name.
    ///
    /// The categories in `listed_first` come first, even if no case is in them.
    pub(super) fn proportions<'b>(
        &'b self,
        listed_first: &'b [String],
        category: impl Fn(&'b CaseResult) -> &'b str,
    ) -> Vec<Proportion> {
        let mut counts: IndexMap<&str, usize> =
            listed_first.iter().map(|name| (name.as_str(), 0)).collect();
        for row in &self.rows {
            *counts.entry(category(row)).or_default() += 1;
        }
        counts.shift_remove("");
        let proportion = |(name, count)| Proportion::new(name, count, self.rows.len());
        counts.into_iter().map(proportion).collect()
    }

    /// Returns the share of each outcome, starting with those that the scenario names.
    pub(super) fn outcomes(&self) -> Vec<Proportion> {
        let named = &self.study.base.scenario.world.logic_names.outcomes;
        self.proportions(named, |row| &row.outcome)
    }

    /// Says how the cases came about, as in `500 draws, 420 clear of contact, 420 cases`.
    pub(super) fn describe_cases(&self) -> String {
        let Study { spec, draws, .. } = self.study;
        let mut text = String::new();
        if let Some(count) = spec.draws {
            text += &format!("{count} draws, ");
        }
        if spec.screen.is_some() {
            text += &format!("{} clear of contact, ", draws.clear_count);
        }
        if spec.sigma_classes {
            text += &format!("{} sigma classes, ", draws.kept.len());
        }
        if spec.draws.is_some() && self.study.combinations > 1 {
            text += &format!("each in {} ways, ", self.study.combinations);
        }
        if let Some(every @ 2..) = spec.every {
            text += &format!("one in {every} of those, ");
        }
        text + &format!("{} cases", self.rows.len())
    }
}

impl Display for SweepResults<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}: {}", self.study.name, self.describe_cases())?;
        for outcome in self.outcomes() {
            write!(out, "  {:<12} {:>6}", outcome.name, outcome.count)?;
            let interval = outcome.interval_text();
            writeln!(out, " {:>6.1}%   ({interval})", outcome.percent)?;
        }
        for (index, (name, column)) in self.study.spec.columns.iter().enumerate() {
            if let Some(limit) = column.allowable
                && let count @ 1.. = self.count_beyond(index, limit)
            {
                writeln!(
                    out,
                    "  {name} is beyond its allowable, {limit}, in {count} of them"
                )?;
            }
        }
        let warned = self.rows.iter().filter(|row| !row.warnings.is_empty());
        if let count @ 1.. = warned.count() {
            writeln!(out, "  there are warnings in {count} of them")?;
        }
        if let Some(row) = self.rows.iter().find(|row| row.outcome == FAILED) {
            let CaseResult { case, reason, .. } = row;
            writeln!(out, "  case {case} is the first that failed: {reason}")?;
        }
        Ok(())
    }
}
