//! `report.html`: the outcome and the plots of one run, or of several laid over one another.

mod chart;
mod digest;
mod figures;
mod html;
mod panels;
mod tables;

pub use html::{note, write_plain_page};
pub use tables::{number, table};

use crate::ReportError;
use chart::{PAGE_POINTS, Section};
use digest::Run;
use indexmap::IndexMap;
use lodestone_input::InputError;
use std::io::Write;
use std::path::{Path, PathBuf};

const MAX_RUNS: usize = 20;
const PAGE_BODIES: usize = 200;

/// With a file of `figures`, those take the place of the usual plots.
pub fn write_report(
    bags: &[PathBuf],
    figures: Option<&Path>,
    out: &mut dyn Write,
) -> Result<(), ReportError> {
    if bags.len() > MAX_RUNS {
        return Err(InputError::new(
            "report",
            format!("a report holds at most {MAX_RUNS} runs, got {}", bags.len()),
        )
        .into());
    }
    let (names, figures) = (
        run_names(bags),
        figures.map(figures::Figures::read).transpose()?,
    );
    let bodies = if figures.is_some() {
        0
    } else {
        PAGE_BODIES / bags.len().max(1)
    };
    let read =
        |(bag, name): (&PathBuf, &String)| Run::read(bag, name, bodies, PAGE_POINTS / bags.len());
    let mut runs = bags
        .iter()
        .zip(&names)
        .map(read)
        .collect::<Result<Vec<_>, _>>()?;
    let (title, sections) = match figures {
        Some(figures) => (figures.title.clone(), vec![figures.section(bags, &names)?]),
        None => (None, overlay(&mut runs)),
    };
    Ok(html::write(out, title.as_deref(), &runs, &sections)?)
}

/// Each run's folder, numbered if two have the same name.
fn run_names(bags: &[PathBuf]) -> Vec<String> {
    let own_name = |bag: &PathBuf| {
        let path = bag.canonicalize().unwrap_or_else(|_| bag.clone());
        let is_telling = |name: &&std::ffi::OsStr| {
            !["bag", "bag_0.mcap", "metadata.yaml"]
                .iter()
                .any(|plain| name == plain)
        };
        path.iter()
            .rfind(is_telling)
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let names: Vec<String> = bags.iter().map(own_name).collect();
    let is_shared = |name: &String| names.iter().filter(|other| *other == name).count() > 1;
    names
        .iter()
        .zip(1..)
        .map(|(name, number)| {
            if is_shared(name) {
                format!("{name} ({number})")
            } else {
                name.clone()
            }
        })
        .collect()
}

/// Charts of the same title become one. A run has its own dashes, and in a chart of one quantity its own colour.
fn overlay(runs: &mut [Run]) -> Vec<Section> {
    let (mut sections, is_several) = (IndexMap::<String, Section>::new(), runs.len() > 1);
    for (index, run) in runs.iter_mut().enumerate() {
        for mut section in std::mem::take(&mut run.sections) {
            let charts = std::mem::take(&mut section.charts);
            let merged = &mut sections
                .entry(section.title.clone())
                .or_insert(section)
                .charts;
            for mut chart in charts {
                let is_single = chart.lines.len() == 1;
                for line in chart.lines.iter_mut().filter(|_| is_several) {
                    line.label = format!("{}: {}", run.name, line.label);
                    (line.colour, line.dashes) =
                        (if is_single { index } else { line.colour }, index);
                }
                match merged.iter_mut().find(|known| known.title == chart.title) {
                    Some(known) => known.lines.extend(chart.lines),
                    None => merged.push(chart),
                }
            }
        }
    }
    sections.into_values().collect()
}
