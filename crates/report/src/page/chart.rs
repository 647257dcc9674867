//! What a page plots, and how many points it has room for.

use crate::envelope::Point;

/// Of a whole page, which they keep under 15 MB.
pub const PAGE_POINTS: usize = 450_000;
/// Of one curve: about four for each pixel across its chart.
pub const CURVE_POINTS: usize = 4096;

pub struct Section {
    pub title: String,
    pub note: String,
    pub charts: Vec<Chart>,
}

pub struct Chart {
    pub title: String,
    pub note: String,
    /// The quantity and its unit.
    pub axis: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub label: String,
    pub colour: usize,
    /// 0 is solid.
    pub dashes: usize,
    pub points: Vec<Point>,
}
