//! Draws a positive quantity over two others, in colours on a logarithmic scale.

use super::axes::{font, power_of_ten, tick_text};
use super::picture::{Canvas, DrawResult, SUBPIXELS, svg_document};
use plotters::prelude::*;
use std::io;

/// The width and the height of the picture, in pixels.
const SIZE: [u32; 2] = [720, 460];
const BAR_WIDTH: u32 = 110;
const BAR_STEPS: u32 = 96;
/// The most powers of ten that the colours span. Smaller values take the darkest colour.
const MAX_DECADES: f64 = 6.0;
/// The colours from the smallest value to the largest. They grow lighter, so that they print in
/// grey.
const RAMP: [[f64; 3]; 5] = [
    [30.0, 15.0, 75.0],
    [45.0, 85.0, 150.0],
    [30.0, 150.0, 140.0],
    [120.0, 205.0, 80.0],
    [250.0, 235.0, 60.0],
];

/// A grid of positive values, to be drawn as colours.
pub struct HeatMap {
    /// The labels of the horizontal axis, of the vertical axis and of the colour bar.
    pub labels: [String; 3],
    /// The centres of the first and the last cell, horizontally and then vertically.
    pub ranges: [[f64; 2]; 2],
    /// The number of columns and the number of rows, each at least 2.
    pub counts: [usize; 2],
    /// The cells' values, column by column. A cell that is `None` is left white.
    pub values: Vec<Option<f64>>,
}

/// Returns the colour at a `share` of the way along the ramp, from 0 to 1.
fn colour(share: f64) -> ShapeStyle {
    let position = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let index = (position as usize).min(RAMP.len() - 2);
    let channel = |channel: usize| {
        let from = RAMP[index][channel];
        (from + (RAMP[index + 1][channel] - from) * (position - index as f64)) as u8
    };
    RGBColor(channel(0), channel(1), channel(2)).filled()
}

/// Returns the label of a tick on the colour bar, which has one only at each power of ten.
fn decade_label(exponent: &f64) -> String {
    if (exponent - exponent.round()).abs() < 1e-9 {
        // It is padded, since plotters would set the shorter labels flush right.
        format!("{:\u{a0}<4}", power_of_ten(exponent.round() as i32))
    } else {
        String::new()
    }
}

impl HeatMap {
    /// Returns the map as an SVG document.
    pub fn svg(&self) -> io::Result<String> {
        let svg = svg_document(SIZE, |canvas| self.draw(canvas))?;
        // With smoothed edges, a pale line would show between each two cells.
        Ok(svg.replace("<rect ", "<rect shape-rendering=\"crispEdges\" "))
    }

    /// Returns the exponents of the powers of ten at which the colours start and end.
    fn decades(&self) -> [f64; 2] {
        let positive = self.values.iter().flatten().filter(|value| **value > 0.0);
        let exponents = positive.map(|value| value.log10());
        let max = exponents.clone().reduce(f64::max).unwrap_or(0.0).ceil();
        let min = exponents.fold(max - 1.0, f64::min).floor();
        [min.max(max - MAX_DECADES), max]
    }

    /// Returns the coordinate of a cell's lower edge along an axis.
    fn edge(&self, axis: usize, cell: usize) -> f64 {
        let [first, last] = self.ranges[axis];
        let edge = first + (last - first) * (cell as f64 - 0.5) / (self.counts[axis] - 1) as f64;
        edge.clamp(first, last)
    }

    fn draw(&self, canvas: &Canvas) -> DrawResult {
        let [min, max] = self.decades();
        let (left, right) = canvas.split_horizontally((SIZE[0] - BAR_WIDTH) * SUBPIXELS);
        let [x_range, y_range] = self.ranges.map(|[first, last]| first..last);
        let mut map = ChartBuilder::on(&left)
            .margin(14 * SUBPIXELS)
            .x_label_area_size(42 * SUBPIXELS)
            .y_label_area_size(58 * SUBPIXELS)
            .build_cartesian_2d(x_range, y_range)?;
        let cells = self.values.iter().enumerate().filter_map(|(index, value)| {
            let column = index / self.counts[1];
            let row = index % self.counts[1];
            let corners = [0, 1].map(|far| (self.edge(0, column + far), self.edge(1, row + far)));
            let share = ((*value)?.log10() - min) / (max - min);
            Some(Rectangle::new(corners, colour(share)))
        });
        map.draw_series(cells)?;
        let mut bar = ChartBuilder::on(&right)
            .margin(14 * SUBPIXELS)
            .x_label_area_size(42 * SUBPIXELS)
            .right_y_label_area_size(66 * SUBPIXELS)
            .build_cartesian_2d(0.0..1.0, min..max)?;
        let level = |step: u32| min + (max - min) * f64::from(step) / f64::from(BAR_STEPS);
        bar.draw_series((0..BAR_STEPS).map(|step| {
            let corners = [(0.0, level(step)), (1.0, level(step + 1))];
            Rectangle::new(corners, colour(f64::from(step) / f64::from(BAR_STEPS)))
        }))?;

        let mut axes = map.configure_mesh();
        let mut scale = bar.configure_mesh();
        axes.x_desc(&self.labels[0])
            .y_desc(&self.labels[1])
            .x_label_formatter(&tick_text)
            .y_label_formatter(&tick_text);
        scale
            .disable_x_axis()
            .y_desc(&self.labels[2])
            .y_labels(MAX_DECADES as usize + 1)
            .y_label_formatter(&decade_label);
        for mesh in [&mut axes, &mut scale] {
            mesh.disable_mesh()
                .axis_style(BLACK.stroke_width(SUBPIXELS))
                .set_all_tick_mark_size(4 * SUBPIXELS);
            mesh.label_style(font(12.0))
                .axis_desc_style(font(13.0))
                .draw()?;
        }
        Ok(())
    }
}
