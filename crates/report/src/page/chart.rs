//! The charts of a report, and the limits on their numbers of points.

use crate::envelope::PlotPoint;

/// The most points on a whole page, which keeps the page under 15 MB.
pub const PAGE_POINTS: usize = 450_000;
/// The most points of one line: about four for each pixel across its chart.
pub const CURVE_POINTS: usize = 4096;

/// A titled group of charts, such as those of one body.
#[derive(Default)]
pub struct Section {
    /// The section's heading.
    pub title: String,
    /// The text below the heading, which may be empty.
    pub note: String,
    /// The HTML of each table or picture that comes before the charts.
    pub panels: Vec<String>,
    /// The section's charts, in order.
    pub charts: Vec<Chart>,
}

/// One set of axes, with time along the bottom.
pub struct Chart {
    /// The chart's caption.
    pub title: String,
    /// The text below the chart, which may be empty.
    pub note: String,
    /// The label of the vertical axis: the quantity and its unit.
    pub axis: String,
    /// The lines that the chart draws.
    pub lines: Vec<Line>,
}

/// One line of a chart.
pub struct Line {
    /// The line's name in the legend.
    pub label: String,
    /// The index of the line's colour in `COLOURS` of `report.js`.
    pub colour: usize,
    /// The index of the line's dash pattern in `DASHES` of `report.js`. Pattern 0 is solid.
    pub dashes: usize,
    /// The line's times and values.
    pub points: Vec<PlotPoint>,
}
