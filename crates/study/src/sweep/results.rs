//! A finished study as a table, and in words.

use super::case::{FAILED, Row};
use super::{Journal, Study};
use indexmap::{IndexMap, IndexSet};
use lodestone_input::InputError;
use lodestone_report::Cell;
use std::fmt::{self, Display, Formatter};

pub const OWN_COLUMNS: [&str; 7] = [
    "case",
    "outcome",
    "stopped_by",
    "time_s",
    "reason",
    "command",
    "warnings",
];
const MAX_LOGGED_WARNINGS: usize = 100;
/// For 95% confidence.
const Z: f64 = 1.959_964;

pub struct Results<'a> {
    pub(super) study: &'a Study,
    pub(super) rows: Vec<Row>,
}

pub struct Share {
    pub name: String,
    pub count: usize,
    pub percent: f64,
    /// Wilson's, in percent.
    pub interval: [f64; 2],
}

impl<'a> Results<'a> {
    /// `None` while any case is still to run.
    pub fn read(study: &'a Study, journal: &Journal) -> Result<Option<Self>, InputError> {
        let mut rows = journal.rows(study)?;
        journal.check_controller_files(study, &rows)?;
        Ok(study
            .cases()
            .map(|case| rows.remove(&case))
            .collect::<Option<_>>()
            .map(|rows| Self { study, rows }))
    }

    pub fn have_all_failed(&self) -> bool {
        self.rows.iter().all(|row| row.outcome == FAILED)
    }

    /// Each warning, with the numbers of the cases that gave it.
    pub(super) fn cases_by_warning(&self) -> IndexMap<&String, Vec<usize>> {
        let mut cases: IndexMap<&String, Vec<usize>> = IndexMap::new();
        for row in &self.rows {
            for warning in &row.warnings {
                cases.entry(warning).or_default().push(row.case);
            }
        }
        cases
    }

    /// Cases log nothing while they run, so this logs each of their warnings once.
    pub fn log_warnings(&self) {
        let all = self.cases_by_warning();
        for (warning, cases) in all.iter().take(MAX_LOGGED_WARNINGS) {
            match cases.len() - 1 {
                0 => tracing::warn!("case {}: {warning}", cases[0]),
                more => tracing::warn!("case {} and {more} more: {warning}", cases[0]),
            }
        }
        if all.len() > MAX_LOGGED_WARNINGS {
            tracing::info!(
                "cases.csv has {} more warnings",
                all.len() - MAX_LOGGED_WARNINGS
            );
        }
    }

    pub(super) fn count_beyond(&self, column: usize, limit: f64) -> usize {
        self.rows
            .iter()
            .filter(|row| row.values[column].is_some_and(|own| own.abs() > limit))
            .count()
    }

    pub(super) fn command(&self, row: &Row) -> String {
        self.study
            .subject
            .command(&[self.study.settings(row.case), row.start.clone()].concat())
    }

    pub(super) fn sensors(&self) -> IndexSet<&String> {
        self.rows
            .iter()
            .flat_map(|row| row.loads.keys())
            .collect::<IndexSet<_>>()
            .sorted_by(Ord::cmp)
            .collect()
    }

    /// Those of `order` come first, even if no case has them.
    pub(super) fn shares<'b>(
        &'b self,
        order: &'b [String],
        of: impl Fn(&'b Row) -> &'b str,
    ) -> Vec<Share> {
        let mut counts: IndexMap<&str, usize> =
            order.iter().map(|name| (name.as_str(), 0)).collect();
        self.rows
            .iter()
            .for_each(|row| *counts.entry(of(row)).or_default() += 1);
        let all = self.rows.len() as f64;
        let share = |(name, count): (&str, usize)| {
            let (part, weight) = (count as f64 / all, Z * Z / all);
            let (middle, half) = (
                part + weight / 2.0,
                Z * (part * (1.0 - part) / all + weight / (4.0 * all)).sqrt(),
            );
            let interval = [middle - half, middle + half]
                .map(|own| (100.0 * own / (1.0 + weight)).clamp(0.0, 100.0));
            Share {
                name: name.into(),
                count,
                percent: 100.0 * part,
                interval,
            }
        };
        counts
            .into_iter()
            .filter(|own| !own.0.is_empty())
            .map(share)
            .collect()
    }

    pub(super) fn outcomes(&self) -> Vec<Share> {
        self.shares(
            &self.study.subject.scenario.world.logic_names.outcomes,
            |row| &row.outcome,
        )
    }

    /// How the cases came about.
    pub(super) fn counts(&self) -> String {
        let Study {
            spec,
            counts: [drawn, clear],
            draws,
            combinations,
            ..
        } = self.study;
        let steps = [
            spec.draws.map(|_| format!("{drawn} draws")),
            spec.screen
                .as_ref()
                .map(|_| format!("{clear} clear of contact")),
            spec.sigma_classes
                .then(|| format!("{} sigma classes", draws.len())),
            (spec.draws.is_some() && *combinations > 1)
                .then(|| format!("each in {combinations} ways")),
            spec.every
                .filter(|own| *own > 1)
                .map(|own| format!("one in {own} of those")),
            Some(format!("{} cases", self.rows.len())),
        ];
        Vec::from_iter(steps.into_iter().flatten()).join(", ")
    }

    pub(super) fn table(&self) -> (Vec<String>, Vec<Vec<Cell>>) {
        let (spec, sensors) = (&self.study.spec, self.sensors());
        let has_facility = self.rows.iter().any(|row| row.facility.is_some());
        let [case, outcome, stopped_by, time_s, reason, command, warnings] =
            OWN_COLUMNS.map(String::from);
        let mut names = Vec::from_iter(
            [case]
                .into_iter()
                .chain(spec.variables.keys().cloned())
                .chain([outcome, stopped_by, time_s]),
        );
        names.extend(spec.columns.keys().cloned());
        names.extend(
            sensors
                .iter()
                .flat_map(|name| ["force_n", "torque_n_m"].map(|kind| format!("{name}.{kind}"))),
        );
        let of_facility = ["stroke_m", "rate_m_s", "force_n", "torque_n_m", "beyond"];
        names.extend(
            of_facility
                .iter()
                .filter(|_| has_facility)
                .map(|own| format!("facility.{own}")),
        );
        names.extend([reason, command, warnings]);
        let cells = |row: &Row| {
            let mut cells = vec![Cell::Integer(row.case as i128)];
            cells.extend(self.study.levels(row.case).into_iter().map(|own| own.cell));
            cells.extend([
                Cell::Text(row.outcome.clone()),
                Cell::Text(row.stopped_by.clone()),
                Cell::Float(row.time_s),
            ]);
            cells.extend(
                row.values
                    .iter()
                    .map(|own| own.map_or(Cell::Missing, Cell::Float)),
            );
            let loads = sensors
                .iter()
                .flat_map(|name| row.loads.get(*name).copied().unwrap_or_default());
            cells.extend(loads.map(|own| {
                if row.was_run_through() {
                    Cell::Float(own)
                } else {
                    Cell::Missing
                }
            }));
            if let Some(own) = &row.facility {
                cells.extend(
                    [own.stroke_m, own.rate_m_s, own.force_n, own.torque_n_m].map(Cell::Float),
                );
                cells.push(Cell::Text(own.beyond.clone().unwrap_or_default()));
            }
            cells.resize(names.len() - 3, Cell::Missing);
            cells.extend(
                [
                    row.reason.clone(),
                    self.command(row),
                    row.warnings.join(" | "),
                ]
                .map(Cell::Text),
            );
            cells
        };
        let rows = self.rows.iter().map(cells).collect();
        (names, rows)
    }
}

impl Display for Results<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}: {}", self.study.name, self.counts())?;
        for Share {
            name,
            count,
            percent,
            interval: [least, most],
        } in self.outcomes()
        {
            writeln!(
                out,
                "  {name:<12} {count:>6} {percent:>6.1}%   ({least:.1} to {most:.1}%)"
            )?;
        }
        for (index, (name, column)) in self.study.spec.columns.iter().enumerate() {
            if let Some((limit, count @ 1..)) = column
                .allowable
                .map(|own| (own, self.count_beyond(index, own)))
            {
                writeln!(
                    out,
                    "  {name} is beyond its allowable, {limit}, in {count} of them"
                )?;
            }
        }
        let warned = self
            .rows
            .iter()
            .filter(|row| !row.warnings.is_empty())
            .count();
        if warned > 0 {
            writeln!(out, "  there are warnings in {warned} of them")?;
        }
        match self.rows.iter().find(|row| row.outcome == FAILED) {
            Some(row) => writeln!(
                out,
                "  case {} is the first that failed: {}",
                row.case, row.reason
            ),
            None => Ok(()),
        }
    }
}
