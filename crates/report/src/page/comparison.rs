//! The sections that set a report's bags side by side: how far their bodies part, and their paths.

use super::chart::{CURVE_POINTS, Chart, Line, Section};
use super::markup::{number, table};
use super::run::ReportedRun;
use crate::envelope::Envelope;
use crate::plot::{Scatter, Series};
use lodestone_record::poses::{BagTracks, Separation, SeparationSummary, Track, separations};
use std::io;

/// The most lines in a chart of distances. The table has them all.
const MAX_LINES: usize = 20;
/// The most paths in a picture.
const MAX_PATHS: usize = 8;
const PATH_PICTURE_SIZE: [u32; 2] = [460, 380];

/// One body as two bags have it.
struct BodyPair {
    label: String,
    separations: Vec<Separation>,
    summary: SeparationSummary,
}

/// Returns the section on how far each body of the later bags is from its namesake in the first, in
/// about `point_budget` points. One bag alone has none.
pub fn distances(
    runs: &[ReportedRun],
    all_tracks: &[BagTracks],
    point_budget: usize,
) -> Option<Section> {
    let [first, others @ ..] = all_tracks else {
        return None;
    };
    let mut pairs = Vec::new();
    for (tracks, run) in others.iter().zip(&runs[1..]) {
        for body in &tracks.bodies {
            if let Some(namesake) = first.bodies.iter().find(|other| other.name == body.name) {
                let label = format!("{}: {}", run.name, body.name);
                pairs.extend(BodyPair::new(label, &namesake.track, &body.track));
            }
        }
    }
    let mut section = Section {
        title: format!("Distance from {}", runs[0].name),
        ..Section::default()
    };
    if pairs.is_empty() {
        section.note = "No body is in two of the bags at the same time. --body NAME=SOURCE gives \
                        a body its name, and --offset shifts a bag in time."
            .into();
        let can_be_paired = !others.is_empty() && all_tracks.iter().any(BagTracks::is_foreign);
        return can_be_paired.then_some(section);
    }
    section.panels.push(summary_table(&pairs));
    pairs.truncate(MAX_LINES);
    let max_points = CURVE_POINTS.min(point_budget / (2 * pairs.len()));
    let chart = |title: &str, axis: &str, size: fn(&Separation) -> f64| Chart {
        title: title.into(),
        note: String::new(),
        axis: axis.into(),
        lines: lines(&pairs, size, max_points),
    };
    section.charts = vec![
        chart("Distance", "distance (m)", |each| each.distance_m),
        chart("Angle between attitudes", "angle (rad)", |each| {
            each.angle_rad
        }),
    ];
    Some(section)
}

impl BodyPair {
    /// Compares two tracks at the times of the sparser, or returns `None` if they share no time.
    fn new(label: String, a: &Track, b: &Track) -> Option<Self> {
        let spacing_s =
            |track: &Track| (track.end_s() - track.start_s()) / track.samples().len() as f64;
        let separations = if spacing_s(a) > spacing_s(b) {
            separations(a, b)
        } else {
            separations(b, a)
        };
        Some(Self {
            label,
            summary: SeparationSummary::of(&separations)?,
            separations,
        })
    }
}

fn summary_table(pairs: &[BodyPair]) -> String {
    let rows = pairs.iter().map(|BodyPair { label, summary, .. }| {
        let cells = [
            label.clone(),
            number(summary.rms_distance_m),
            number(summary.max_distance_m),
            number(summary.max_distance_at_s),
            number(summary.rms_angle_rad),
            number(summary.max_angle_rad),
            number(summary.max_angle_at_s),
        ];
        ("", cells)
    });
    let headings = [
        "Body",
        "RMS (m)",
        "Greatest (m)",
        "at (s)",
        "RMS (rad)",
        "Greatest (rad)",
        "at (s)",
    ];
    table(headings, rows)
}

fn lines(pairs: &[BodyPair], size: fn(&Separation) -> f64, max_points: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for (colour, pair) in pairs.iter().enumerate() {
        let mut envelope = Envelope::default();
        for separation in &pair.separations {
            envelope.push([separation.time_s, size(separation)], max_points);
        }
        lines.push(Line {
            label: pair.label.clone(),
            colour,
            dashes: 0,
            points: envelope.finish(max_points),
        });
    }
    lines
}

/// Returns the section with the bodies' paths as seen along each axis, in about `point_budget`
/// points.
pub fn paths(
    runs: &[ReportedRun],
    all_tracks: &[BagTracks],
    point_budget: usize,
) -> io::Result<Section> {
    const AXES: [&str; 3] = ["x (m)", "y (m)", "z (m)"];
    let mut section = Section {
        title: "Paths".into(),
        note: "Each axis has a scale of its own.".into(),
        ..Section::default()
    };
    let mut paths = Vec::new();
    for (tracks, run) in all_tracks.iter().zip(runs) {
        for body in &tracks.bodies {
            paths.push((format!("{}: {}", run.name, body.name), body.track.samples()));
        }
    }
    if paths.len() > MAX_PATHS {
        section.note += &format!(" These are the first {MAX_PATHS} of {} paths.", paths.len());
        paths.truncate(MAX_PATHS);
    }
    let max_points = point_budget / (AXES.len() * MAX_PATHS);
    for axes in [[0, 1], [0, 2], [1, 2]] {
        let mut series = Vec::new();
        for (label, samples) in &paths {
            let thinned = samples.iter().step_by(samples.len().div_ceil(max_points));
            let poses = thinned.chain(samples.last()).map(|each| each.state.pose);
            let points = poses.map(|pose| axes.map(|axis| pose.translation.vector[axis]));
            series.push(Series {
                label: label.clone(),
                points: points.collect(),
                dot_radius: None,
            });
        }
        let picture = Scatter {
            labels: axes.map(|axis| AXES[axis].into()),
            series,
            size: PATH_PICTURE_SIZE,
        };
        section.panels.push(picture.svg()?);
    }
    Ok(section)
}
