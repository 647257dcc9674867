//! Writes `report.html`: the outcome and the charts of one run, or of several laid over one
//! another.

mod chart;
mod collector;
mod comparison;
mod figures;
mod foreign;
mod html;
mod markup;
mod motion_charts;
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
use lodestone_record::poses::{BagTracks, Overlay};
use lodestone_record::recorded::{is_foreign, unrecorded_summary};
use run::ReportedRun;
use std::io::Write;
use std::path::Path;

const MAX_RUNS: usize = 20;
/// The most bodies that a page charts, over all of its runs.
const PAGE_BODIES: usize = 200;
/// The share of a page's points that its distances get, and that its paths get.
const COMPARISON_POINTS: usize = PAGE_POINTS / 20;

/// Writes the HTML report of one or more runs, or bags of other programs. If a file of `figures` is
/// given, its charts take the place of the standard ones.
pub fn write_report(
    overlay: &Overlay,
    figures: Option<&Path>,
    out: &mut dyn Write,
) -> Result<(), ReportError> {
    let run_count = overlay.bags.len();
    if run_count > MAX_RUNS {
        let cause = format!("a report holds at most {MAX_RUNS} runs, got {run_count}");
        return Err(InputError::new("report", cause).into());
    }
    let figures = figures.map(FiguresFile::read).transpose()?;
    let all_tracks = read_tracks(overlay, figures.is_some())?;
    let page_bodies = if figures.is_some() { 0 } else { PAGE_BODIES };
    let mut page_points = PAGE_POINTS;
    if !all_tracks.is_empty() {
        page_points -= 2 * COMPARISON_POINTS;
    }
    let mut runs = Vec::new();
    for (index, (bag, name)) in overlay.bags.iter().zip(overlay.names()).enumerate() {
        let mut run = ReportedRun {
            name,
            bag: bag.clone(),
            offset_s: overlay.offset_s(index),
            ..ReportedRun::default()
        };
        let max_bodies = page_bodies / run_count;
        let point_budget = page_points / run_count;
        match all_tracks.get(index).filter(|tracks| tracks.is_foreign()) {
            Some(tracks) => run.add_foreign(tracks, max_bodies, point_budget),
            None => run.read(max_bodies, point_budget)?,
        }
        runs.push(run);
    }
    let mut sections = Vec::new();
    if let Some(figures) = &figures {
        sections.push(figures.section(&runs)?);
    } else {
        sections.extend(comparison::distances(&runs, &all_tracks, COMPARISON_POINTS));
        if all_tracks.iter().any(BagTracks::is_foreign) {
            sections.push(comparison::paths(&runs, &all_tracks, COMPARISON_POINTS)?);
        }
        sections.extend(merge_sections(&mut runs));
    }
    let title = figures.and_then(|figures| figures.title);
    Ok(html::write_page(out, title.as_deref(), &runs, &sections)?)
}

/// Returns the motion of the bodies in each bag, or nothing if the report has no use for it.
fn read_tracks(overlay: &Overlay, has_figures: bool) -> Result<Vec<BagTracks>, InputError> {
    let mut is_needed = !overlay.bodies.is_empty() || overlay.bags.len() > 1 && !has_figures;
    for bag in &overlay.bags {
        is_needed = is_needed || unrecorded_summary(bag).is_none() && is_foreign(bag)?;
    }
    if !is_needed {
        return Ok(Vec::new());
    }
    let all_tracks = overlay.read_tracks()?;
    // Figures may be of any field, but the standard charts are of bodies.
    if !has_figures {
        for tracks in all_tracks.iter().filter(|tracks| tracks.is_foreign()) {
            tracks.check_has_bodies()?;
        }
    }
    Ok(all_tracks)
}

/// Takes the sections out of the runs, and merges those sections and charts that share a title.
fn merge_sections(runs: &mut [ReportedRun]) -> Vec<Section> {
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
