//! Writes the HTML report of a finished sweep, and saves its table beside it.

use super::SweepResults;
use super::case::{CaseResult, FAILED};
use super::journal::RESULT_FILES;
use super::results::Proportion;
use super::spec::Statistic;
use super::table::{CaseTable, facility_numbers};
use lodestone_report::html::{escape_markup, note, number, table, write_plain_page};
use lodestone_report::{Cell, ReportError, Scatter, Series, TableFormat, save};
use std::path::{Path, PathBuf};

/// The ratio of a sensor's suggested range to its load, before the range is rounded up.
const HEADROOM: f64 = 1.5;
/// The number of worst cases that are shown for each column.
const WORST_SHOWN: usize = 3;
/// The number of cases beyond which the envelope plot is thinned.
const MAX_DOTS: usize = 20_000;

impl SweepResults<'_> {
    /// Writes the table of cases and the report into `folder`, and returns their paths.
    pub fn save(&self, folder: &Path, with_parquet: bool) -> Result<Vec<PathBuf>, ReportError> {
        let [csv, parquet, report] = RESULT_FILES.map(|name| folder.join(name));
        let cases = CaseTable::new(self);
        let save_table = |path: &Path, format: TableFormat| {
            save(path, |out| format.write(&cases.names, &cases.rows, out))
        };
        save_table(&csv, TableFormat::Csv)?;
        let mut written = vec![csv];
        if with_parquet {
            save_table(&parquet, TableFormat::Parquet)?;
            written.push(parquet);
        }
        let test_rig = sensor_ranges(self) + &facility_needs(self);
        let sections = [
            ("Outcomes", outcomes(self)),
            ("Warnings", warnings(self)),
            ("Envelope", envelope(self, &cases).svg()?),
            ("Loads and margins", loads_and_margins(self)),
            ("What a test rig needs", test_rig),
            ("Worst cases", worst_cases(self)),
        ];
        let title = &self.study.name;
        save(&report, |out| Ok(write_plain_page(out, title, &sections)?))?;
        written.push(report);
        Ok(written)
    }
}

fn outcomes(results: &SweepResults) -> String {
    let stops = results.proportions(&[], |row| &row.stopped_by);
    note(&results.study.spec.description)
        + &note(&results.describe_cases())
        + &proportion_table("Outcome", &results.outcomes())
        + &proportion_table("Stopped by", &stops)
}

/// Lists each warning once, with the cases that gave it.
fn warnings(results: &SweepResults) -> String {
    let by_warning = results.cases_by_warning();
    let rows = by_warning.into_iter().map(|(warning, cases)| {
        let count = cases.len().to_string();
        ("", [warning.clone(), count, cases[0].to_string()])
    });
    table(["Warning", "Cases", "First case"], rows)
}

fn proportion_table(heading: &str, proportions: &[Proportion]) -> String {
    let rows = proportions.iter().map(|proportion| {
        let name = proportion.name.clone();
        let count = proportion.count.to_string();
        let percent = format!("{:.1}%", proportion.percent);
        ("", [name, count, percent, proportion.interval_text()])
    });
    table([heading, "Cases", "Share", "95% interval"], rows)
}

/// Plots the cases by outcome, against the study's `envelope` or else its first numeric columns.
fn envelope(results: &SweepResults, cases: &CaseTable) -> Scatter {
    let spec = &results.study.spec;
    let find_column = |name: &str| cases.names.iter().position(|column| column == name);
    let value =
        |cell: &Cell| matches!(cell, Cell::Float(_) | Cell::Integer(_)).then(|| cell.float());
    let requested = spec.envelope.as_ref().map_or(&[][..], |names| names);
    let mut candidates = (requested.iter())
        .chain(spec.variables.keys())
        .chain(spec.columns.keys())
        .filter_map(|name| find_column(name))
        .filter(|&column| cases.rows.iter().any(|row| value(&row[column]).is_some()))
        .chain([0, find_column("time_s").unwrap_or(0)]);
    let x_column = candidates.next().unwrap_or(0);
    let y_column = candidates.next().unwrap_or(0);

    let stride = cases.rows.len().div_ceil(MAX_DOTS);
    let outcomes = results.outcomes();
    let mut series = Vec::new();
    for (index, outcome) in outcomes.iter().enumerate() {
        let shown = results.rows.iter().zip(&cases.rows).step_by(stride);
        let points = shown
            .filter(|(row, _)| row.outcome == outcome.name)
            .filter_map(|(_, cells)| Some([value(&cells[x_column])?, value(&cells[y_column])?]));
        series.push(Series {
            label: outcome.name.clone(),
            points: points.collect(),
            // Later outcomes have smaller dots, so that cases at one place all show.
            dot_radius: Some(2.0 + 4.5 * (1.0 - (index + 1) as f64 / outcomes.len() as f64)),
        });
    }
    Scatter {
        labels: [x_column, y_column].map(|column| cases.names[column].clone()),
        series,
        size: [720, 520],
    }
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// Returns a percentile by the nearest-rank method, or NaN if there are no values.
fn percentile(sorted: &[f64], percent: usize) -> f64 {
    let rank = (sorted.len() * percent).div_ceil(100);
    *sorted.get(rank.saturating_sub(1)).unwrap_or(&f64::NAN)
}

/// Adds a note below a table, unless the table is empty.
fn with_footnote(table: String, footnote: &str) -> String {
    if table.is_empty() {
        return table;
    }
    table + &note(footnote)
}

fn loads_and_margins(results: &SweepResults) -> String {
    let mut rows = Vec::new();
    for (index, (name, column)) in results.study.spec.columns.iter().enumerate() {
        let values = sorted(results.rows.iter().filter_map(|row| row.values[index]));
        let [min, median, p95, p99, max] =
            [0, 50, 95, 99, 100].map(|percent| number(percentile(&values, percent)));
        let mut class = "";
        let mut allowable = String::new();
        let mut beyond = String::new();
        let mut margin = String::new();
        if let Some(limit) = column.allowable {
            let count = results.count_beyond(index, limit);
            let peak = values.iter().fold(0.0, |peak, value| value.abs().max(peak));
            class = if count == 0 { "met" } else { "unmet" };
            allowable = number(limit);
            beyond = count.to_string();
            margin = if peak > 0.0 {
                format!("{:+.2}", limit / peak - 1.0)
            } else {
                "no load".into()
            };
        }
        let name = name.clone();
        let cells = [name, min, median, p95, p99, max, allowable, beyond, margin];
        rows.push((class, cells));
    }
    let headings = [
        "Column",
        "Least",
        "Median",
        "95%",
        "99%",
        "Greatest",
        "Allowable",
        "Cases beyond",
        "Margin",
    ];
    let mut footnote = "The margin is the allowable over the greatest size, less one.".to_owned();
    let cut_short = results.rows.iter().filter(|row| !row.ran_to_end()).count();
    if cut_short > 0 {
        footnote +=
            &format!(" These figures leave out the cases that were not run through: {cut_short}.");
    }
    with_footnote(table(headings, rows.into_iter()), &footnote)
}

/// Returns `load` with headroom, rounded up to 1, 2 or 5 times a power of ten.
fn sensor_range(load: f64) -> f64 {
    let needed = HEADROOM * load;
    let decade = 10_f64.powf(needed.log10().floor());
    let mut ranges = [1.0, 2.0, 5.0, 10.0].into_iter().map(|step| step * decade);
    ranges.find(|range| *range >= needed).unwrap_or(0.0)
}

fn sensor_ranges(results: &SweepResults) -> String {
    let rows = results.sensors().into_iter().map(|sensor| {
        let loads = || results.rows.iter().filter_map(|row| row.loads.get(sensor));
        let forces_n = sorted(loads().map(|&[force_n, _]| force_n));
        let torques_n_m = sorted(loads().map(|&[_, torque_n_m]| torque_n_m));
        let cells = [
            sensor.clone(),
            number(percentile(&forces_n, 100)),
            number(sensor_range(percentile(&forces_n, 100))),
            number(sensor_range(percentile(&forces_n, 50))),
            number(percentile(&torques_n_m, 100)),
            number(sensor_range(percentile(&torques_n_m, 100))),
            number(sensor_range(percentile(&torques_n_m, 50))),
        ];
        ("", cells)
    });
    let headings = [
        "Sensor",
        "Greatest force (N)",
        "Range (N)",
        "Fine range (N)",
        "Greatest torque (N·m)",
        "Range (N·m)",
        "Fine range (N·m)",
    ];
    let footnote = format!(
        "A range is {HEADROOM} times the greatest load on any axis, rounded up. \
         A fine one serves the gentler half of the cases that load it."
    );
    with_footnote(table(headings, rows), &footnote)
}

/// Shows the most that any case asks of the test facility, and which limits the cases exceed.
fn facility_needs(results: &SweepResults) -> String {
    let demands = results.rows.iter().filter_map(|row| row.facility.as_ref());
    let larger = |a: [f64; 4], b: [f64; 4]| std::array::from_fn(|index| a[index].max(b[index]));
    let Some(peaks) = demands.map(facility_numbers).reduce(larger) else {
        return String::new();
    };
    let limits_exceeded = results.proportions(&[], |row| {
        let Some(demand) = &row.facility else {
            return "";
        };
        match &demand.beyond {
            Some(limit) => limit,
            None if row.ran_to_end() => "nothing: it can be run",
            None => "unknown: it failed",
        }
    });
    let headings = [
        "Table's stroke (m)",
        "Leg rate (m/s)",
        "Force (N)",
        "Torque (N·m)",
    ];
    table(headings, [("", peaks.map(number))].into_iter())
        + &proportion_table("Beyond the facility's", &limits_exceeded)
}

fn worst_cases(results: &SweepResults) -> String {
    let mut html = String::new();
    let has_failed = |row: &&CaseResult| row.outcome == FAILED || !row.reason.is_empty();
    for row in results.rows.iter().filter(has_failed).take(3 * WORST_SHOWN) {
        html += &case_with_command(results, row, &format!("{}: {}", row.outcome, row.reason));
    }
    let columns = &results.study.spec.columns;
    for (index, (name, column)) in columns.iter().enumerate() {
        let lowest_is_worst = column.take == Statistic::Min && column.allowable.is_none();
        let severity = |value: f64| if lowest_is_worst { -value } else { value.abs() };
        html += &ranked_cases(results, name, |row| row.values[index], severity);
    }
    if columns.is_empty() {
        for sensor in results.sensors() {
            let force_n = |row: &CaseResult| row.loads.get(sensor).map(|&[force_n, _]| force_n);
            html += &ranked_cases(results, &format!("{sensor}.force_n"), force_n, f64::abs);
        }
    }
    if html.is_empty() {
        return html;
    }
    note("Each command runs that case again, with a bag, from the folder where the sweep was run.")
        + &html
}

/// Lists, under `heading`, the few cases whose `value` has the greatest `severity`.
fn ranked_cases(
    results: &SweepResults,
    heading: &str,
    value: impl Fn(&CaseResult) -> Option<f64>,
    severity: impl Fn(f64) -> f64,
) -> String {
    let rows = results.rows.iter();
    let mut ranked: Vec<_> = rows.filter_map(|row| Some((value(row)?, row))).collect();
    ranked.sort_by(|(a, _), (b, _)| severity(*b).total_cmp(&severity(*a)));
    let mut html = format!("<h3>{}</h3>", escape_markup(heading));
    for (value, row) in ranked.into_iter().take(WORST_SHOWN) {
        html += &case_with_command(results, row, &format!("{}, {}", number(value), row.outcome));
    }
    html
}

fn case_with_command(results: &SweepResults, row: &CaseResult, remark: &str) -> String {
    let remark = escape_markup(remark);
    let command = escape_markup(&results.command(row));
    format!("<p>Case {}: {remark}</p><pre>{command}</pre>", row.case)
}
