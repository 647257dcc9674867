//! A study's report, and the tables that are saved with it.

use super::Results;
use super::case::{FAILED, Row};
use super::journal::RESULT_FILES;
use super::results::Share;
use super::spec::Statistic;
use lodestone_report::html::{escape, note, number, table, write_plain_page};
use lodestone_report::{Cell, ReportError, Scatter, Series, TableFormat, save};
use std::io::Write;
use std::path::{Path, PathBuf};

/// A sensor's range is this many times the greatest load, rounded up to 1, 2 or 5 times a power of ten.
const HEADROOM: f64 = 1.5;
const WORST_SHOWN: usize = 3;
const MAX_DOTS: usize = 20_000;

impl Results<'_> {
    /// Returns the files that it wrote.
    pub fn save(&self, folder: &Path, as_parquet_too: bool) -> Result<Vec<PathBuf>, ReportError> {
        let ([csv, parquet, report], (names, cells)) =
            (RESULT_FILES.map(|name| folder.join(name)), self.table());
        let tables = [(csv, TableFormat::Csv)]
            .into_iter()
            .chain(as_parquet_too.then_some((parquet, TableFormat::Parquet)));
        let mut written = tables
            .map(|(path, format)| {
                save(&path, |out| format.write(&names, &cells, out)).map(|()| path)
            })
            .collect::<Result<Vec<_>, _>>()?;
        save(&report, |out| write(self, &names, &cells, out))?;
        written.push(report);
        Ok(written)
    }
}

fn write(
    results: &Results,
    names: &[String],
    cells: &[Vec<Cell>],
    out: &mut dyn Write,
) -> Result<(), ReportError> {
    let outcomes = note(&results.study.spec.description)
        + &note(&results.counts())
        + &shares("Outcome", results.outcomes())
        + &shares("Stopped by", results.shares(&[], |row| &row.stopped_by));
    let sections = [
        ("Outcomes", outcomes),
        ("Warnings", warnings(results)),
        ("Envelope", envelope(results, names, cells)?),
        ("Loads and margins", percentiles(results)),
        (
            "What a test rig needs",
            sensor_ranges(results) + &facility(results),
        ),
        ("Worst cases", worst_cases(results)),
    ];
    Ok(write_plain_page(out, &results.study.name, &sections)?)
}

/// Each warning once, with the cases that gave it.
fn warnings(results: &Results) -> String {
    let row = |(warning, cases): (&String, Vec<usize>)| {
        (
            "",
            [
                warning.clone(),
                cases.len().to_string(),
                cases[0].to_string(),
            ],
        )
    };
    table(
        ["Warning", "Cases", "First case"],
        results.cases_by_warning().into_iter().map(row),
    )
}

fn shares(what: &str, all: Vec<Share>) -> String {
    let row = |Share {
                   name,
                   count,
                   percent,
                   interval: [least, most],
               }| {
        (
            "",
            [
                name,
                count.to_string(),
                format!("{percent:.1}%"),
                format!("{least:.1} to {most:.1}%"),
            ],
        )
    };
    table(
        [what, "Cases", "Share", "95% interval"],
        all.into_iter().map(row),
    )
}

fn envelope(
    results: &Results,
    names: &[String],
    cells: &[Vec<Cell>],
) -> Result<String, ReportError> {
    let spec = &results.study.spec;
    let column = |name: &String| names.iter().position(|own| own == name);
    let value = |row: &[Cell], column: usize| {
        matches!(row[column], Cell::Float(_) | Cell::Integer(_)).then(|| row[column].float())
    };
    let is_numeric = |column: &usize| cells.iter().any(|row| value(row, *column).is_some());
    let candidates = spec
        .envelope
        .iter()
        .flatten()
        .chain(spec.variables.keys())
        .chain(spec.columns.keys());
    let mut columns = candidates
        .filter_map(column)
        .filter(is_numeric)
        .chain([0, column(&"time_s".into()).unwrap_or(0)]);
    let [across, up] = [(); 2].map(|()| columns.next().unwrap_or(0));
    let outcomes = results.outcomes();
    let series = |(index, Share { name, .. }): (usize, &Share)| {
        let own = results
            .rows
            .iter()
            .zip(cells)
            .step_by(cells.len().div_ceil(MAX_DOTS))
            .filter(|own| own.0.outcome == *name);
        let points = own
            .filter_map(|(_, row)| Some([value(row, across)?, value(row, up)?]))
            .collect();
        // Later outcomes have smaller dots, so that cases at one place all show.
        Series {
            label: name.clone(),
            points,
            dot_radius: Some(2.0 + 4.5 * (1.0 - (index + 1) as f64 / outcomes.len() as f64)),
        }
    };
    let labels = [across, up].map(|own| names[own].clone());
    Ok(Scatter {
        labels,
        series: outcomes.iter().enumerate().map(series).collect(),
        size: [720, 520],
    }
    .svg()?)
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut all = Vec::from_iter(values);
    all.sort_by(f64::total_cmp);
    all
}

/// By nearest rank.
fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted
        .get((sorted.len() * percent).div_ceil(100).saturating_sub(1))
        .copied()
        .unwrap_or(f64::NAN)
}

fn percentiles(results: &Results) -> String {
    let rows = results
        .study
        .spec
        .columns
        .iter()
        .enumerate()
        .map(|(index, (name, column))| {
            let values = sorted(results.rows.iter().filter_map(|row| row.values[index]));
            let [least, median, often, rare, most] =
                [0, 50, 95, 99, 100].map(|own| number(percentile(&values, own)));
            let size = values.iter().fold(0.0, |most, own| own.abs().max(most));
            let (class, [allowable, beyond, margin]) =
                column.allowable.map_or(Default::default(), |limit| {
                    let beyond = results.count_beyond(index, limit);
                    let margin = if size > 0.0 {
                        format!("{:+.2}", limit / size - 1.0)
                    } else {
                        "no load".into()
                    };
                    (
                        if beyond == 0 { "met" } else { "unmet" },
                        [number(limit), beyond.to_string(), margin],
                    )
                });
            (
                class,
                [
                    name.clone(),
                    least,
                    median,
                    often,
                    rare,
                    most,
                    allowable,
                    beyond,
                    margin,
                ],
            )
        });
    let html = table(
        [
            "Column",
            "Least",
            "Median",
            "95%",
            "99%",
            "Greatest",
            "Allowable",
            "Cases beyond",
            "Margin",
        ],
        rows,
    );
    let left_out = match results
        .rows
        .iter()
        .filter(|row| !row.was_run_through())
        .count()
    {
        0 => String::new(),
        count => format!(" These figures leave out the cases that were not run through: {count}."),
    };
    let rule = format!("The margin is the allowable over the greatest size, less one.{left_out}");
    if html.is_empty() {
        html
    } else {
        html + &note(&rule)
    }
}

fn range_for(load: f64) -> f64 {
    let decade = 10_f64.powf((HEADROOM * load).log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .map(|own| own * decade)
        .into_iter()
        .find(|own| *own >= HEADROOM * load)
        .unwrap_or(0.0)
}

fn sensor_ranges(results: &Results) -> String {
    let row = |name: &String| {
        let [
            [force, fine_force, full_force],
            [torque, fine_torque, full_torque],
        ] = [0, 1].map(|kind| {
            let loads = sorted(
                results
                    .rows
                    .iter()
                    .filter_map(|row| Some(row.loads.get(name)?[kind])),
            );
            let (median, most) = (percentile(&loads, 50), percentile(&loads, 100));
            [most, range_for(median), range_for(most)].map(number)
        });
        (
            "",
            [
                name.clone(),
                force,
                full_force,
                fine_force,
                torque,
                full_torque,
                fine_torque,
            ],
        )
    };
    let headings = [
        "Sensor",
        "Greatest force (N)",
        "Range (N)",
        "Fine range (N)",
        "Greatest torque (N·m)",
        "Range (N·m)",
        "Fine range (N·m)",
    ];
    let html = table(headings, results.sensors().into_iter().map(row));
    let rule = format!(
        "A range is {HEADROOM} times the greatest load on any axis, rounded up. A fine one serves the gentler half of the cases that load it."
    );
    if html.is_empty() {
        html
    } else {
        html + &note(&rule)
    }
}

fn facility(results: &Results) -> String {
    let demands = || results.rows.iter().filter_map(|row| row.facility.as_ref());
    let Some(most) = demands()
        .map(|own| [own.stroke_m, own.rate_m_s, own.force_n, own.torque_n_m])
        .reduce(|a, b| std::array::from_fn(|own| a[own].max(b[own])))
    else {
        return String::new();
    };
    let verdicts = results.shares(&[], |row| {
        let otherwise = if row.was_run_through() {
            "nothing: it can be run"
        } else {
            "unknown: it failed"
        };
        row.facility
            .as_ref()
            .map_or("", |own| own.beyond.as_deref().unwrap_or(otherwise))
    });
    table(
        [
            "Table's stroke (m)",
            "Leg rate (m/s)",
            "Force (N)",
            "Torque (N·m)",
        ],
        [("", most.map(number))].into_iter(),
    ) + &shares("Beyond the facility's", verdicts)
}

fn worst_cases(results: &Results) -> String {
    let shown = |row: &Row, what: String| {
        format!(
            "<p>Case {}: {}</p><pre>{}</pre>",
            row.case,
            escape(&what),
            escape(&results.command(row))
        )
    };
    let greatest = |name: &String, size: &dyn Fn(&Row) -> Option<(f64, f64)>| {
        let mut ranked = Vec::from_iter(
            results
                .rows
                .iter()
                .filter_map(|row| Some((size(row)?, row))),
        );
        ranked.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
        let cases = ranked
            .iter()
            .take(WORST_SHOWN)
            .map(|((_, value), row)| shown(row, format!("{}, {}", number(*value), row.outcome)));
        format!("<h3>{}</h3>{}", escape(name), cases.collect::<String>())
    };
    let failed = results
        .rows
        .iter()
        .filter(|row| row.outcome == FAILED || !row.reason.is_empty())
        .take(3 * WORST_SHOWN);
    let mut html: String = failed
        .map(|row| shown(row, format!("{}: {}", row.outcome, row.reason)))
        .collect();
    let columns = &results.study.spec.columns;
    for (index, (name, column)) in columns.iter().enumerate() {
        let rank = |value: f64| {
            if column.take == Statistic::Min && column.allowable.is_none() {
                -value
            } else {
                value.abs()
            }
        };
        html += &greatest(name, &|row| row.values[index].map(|own| (rank(own), own)));
    }
    for name in results.sensors().into_iter().filter(|_| columns.is_empty()) {
        html += &greatest(&format!("{name}.force_n"), &|row| {
            row.loads.get(name).map(|own| (own[0], own[0]))
        });
    }
    if html.is_empty() {
        html
    } else {
        note(
            "Each command runs that case again, with a bag, from the folder where the sweep was run.",
        ) + &html
    }
}
