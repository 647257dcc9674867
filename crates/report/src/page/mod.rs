//! Writes `report.html`: the outcome and the charts of one run, or of several laid over one
//! another.

mod chart;
mod collector;
mod figures;
mod html;
mod markup;
mod outcome;
mod run;
mod standard_charts;

pub use html::write_plain_page;
pub use markup::{note, number, table};

use crate::ReportError;
use chart::{Chart, PAGE_POINTS, Section};
use figures::FiguresFile;
use indexmap::IndexMap;
use lodestone_input::InputError;
use run::ReportedRun;
use std::io::Write;
use std::path::{Path, PathBuf};

const MAX_RUNS: usize = 20;
/// The most bodies that a page charts, over all of its runs.
const PAGE_BODIES: usize = 200;

/// Writes the HTML report of one or more runs. If a file of `figures` is given, its charts take
/// the place of the standard ones.
pub fn write_report(
    bags: &[PathBuf],
    figures: Option<&Path>,
    out: &mut dyn Write,
) -> Result<(), ReportError> {
    if bags.len() > MAX_RUNS {
        let cause = format!("a report holds at most {MAX_RUNS} runs, got {}", bags.len());
        return Err(InputError::new("report", cause).into());
    }
    let names = run_names(bags);
    let figures = figures.map(FiguresFile::read).transpose()?;
    let page_bodies = if figures.is_some() { 0 } else { PAGE_BODIES };
    let mut runs = Vec::new();
    for (bag, name) in bags.iter().zip(&names) {
        let max_bodies = page_bodies / bags.len();
        let point_budget = PAGE_POINTS / bags.len();
        runs.push(ReportedRun::read(bag, name, max_bodies, point_budget)?);
    }
    let sections = match &figures {
        Some(figures) => vec![figures.section(bags, &names)?],
        None => overlay(&mut runs),
    };
    let title = figures.and_then(|figures| figures.title);
    Ok(html::write_page(out, title.as_deref(), &runs, &sections)?)
}

/// Returns the name of each run's folder, with a number if two have the same name.
fn run_names(bags: &[PathBuf]) -> Vec<String> {
    let folder_names: Vec<String> = bags.iter().map(|bag| folder_name(bag)).collect();
    let mut names = folder_names.clone();
    for (name, number) in names.iter_mut().zip(1..) {
        if folder_names.iter().filter(|other| *other == name).count() > 1 {
            *name += &format!(" ({number})");
        }
    }
    names
}

/// Returns the last part of a bag's path that is not the same for every run.
fn folder_name(bag: &Path) -> String {
    let path = bag.canonicalize().unwrap_or_else(|_| bag.into());
    let mut parts = path.iter().map(|part| part.to_string_lossy());
    let name = parts.rfind(|part| !["bag", "bag_0.mcap", "metadata.yaml"].contains(&&**part));
    name.unwrap_or_default().into_owned()
}

/// Takes the sections out of the runs, and merges those sections and charts that share a title.
fn overlay(runs: &mut [ReportedRun]) -> Vec<Section> {
    let mut sections = IndexMap::<String, Section>::new();
    let has_several_runs = runs.len() > 1;
    for (run_index, run) in runs.iter_mut().enumerate() {
        for mut section in std::mem::take(&mut run.sections) {
            let charts = std::mem::take(&mut section.charts);
            let merged = sections.entry(section.title.clone()).or_insert(section);
            for mut chart in charts {
                if has_several_runs {
                    mark_run(&mut chart, &run.name, run_index);
                }
                match merged
                    .charts
                    .iter_mut()
                    .find(|old| old.title == chart.title)
                {
                    Some(old) => old.lines.extend(chart.lines),
                    None => merged.charts.push(chart),
                }
            }
        }
    }
    sections.into_values().collect()
}

/// Gives a chart's lines their run's name and dashes. A lone line also gets its run's colour.
fn mark_run(chart: &mut Chart, run_name: &str, run_index: usize) {
    for line in &mut chart.lines {
        line.label = format!("{run_name}: {}", line.label);
        line.dashes = run_index;
    }
    if let [line] = &mut chart.lines[..] {
        line.colour = run_index;
    }
}
