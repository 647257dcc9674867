//! Draws curves against time, with one set of axes for each unit.

use super::FieldCurve;
use super::axes::{AxisScale, Legend, X_LABEL_HEIGHT, draw_axes, font, stroke, subpixels};
use super::picture::{Canvas, DrawResult, SUBPIXELS, svg_document};
use indexmap::{IndexMap, IndexSet};
use lodestone_input::printable;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::io;

// These lengths are in pixels.
const DEFAULT_WIDTH: u32 = 720;
const DEFAULT_AXES_HEIGHT: u32 = 250;
const MIN_AXES_HEIGHT: u32 = 40;
const TITLE_HEIGHT: u32 = 30;

/// Returns the curves as an SVG document. `size` is its width and height in pixels.
pub fn svg(
    curves: &[FieldCurve],
    title: Option<&str>,
    size: Option<[u32; 2]>,
) -> io::Result<String> {
    // Curves share axes if they share a unit or, having none, a quantity.
    let mut subplots = IndexMap::<_, Vec<&FieldCurve>>::new();
    for curve in curves {
        let unit = curve.quantity.unit;
        let name = if unit.is_empty() {
            &*curve.quantity.name
        } else {
            ""
        };
        subplots.entry((unit, name)).or_default().push(curve);
    }
    let width = size.map_or(DEFAULT_WIDTH, |[width, _]| width);
    let mut legends = Vec::new();
    for curves in subplots.values() {
        legends.push(Legend::new(curves.iter().map(|curve| &curve.label), width));
    }
    let top_height = if title.is_some() { TITLE_HEIGHT } else { 6 };
    let text_height = legends.iter().map(Legend::height).sum::<u32>() + X_LABEL_HEIGHT + top_height;
    let default_height = text_height + DEFAULT_AXES_HEIGHT * subplots.len() as u32;
    let height = size.map_or(default_height, |[_, height]| height);
    let axes_height = height.saturating_sub(text_height) / subplots.len().max(1) as u32;
    if axes_height < MIN_AXES_HEIGHT {
        let cause = format!("{height} pixels are too few for these axes and their legends");
        return Err(io::Error::other(cause));
    }

    let points = curves.iter().flat_map(|curve| &curve.points);
    let time = AxisScale::fit(points.map(|&[time_s, _]| time_s), 0.0);
    svg_document([width, height], |canvas| {
        let (top, mut rest) = canvas.split_vertically(top_height * SUBPIXELS);
        if let Some(title) = title {
            draw_title(&top, title, width)?;
        }
        for (index, (curves, legend)) in subplots.values().zip(&legends).enumerate() {
            let is_last = index + 1 == subplots.len();
            let subplot_height = axes_height + if is_last { X_LABEL_HEIGHT } else { 0 };
            let (above, below) = rest.split_vertically(legend.height() * SUBPIXELS);
            let (subplot, below) = below.split_vertically(subplot_height * SUBPIXELS);
            legend.draw(&above)?;
            draw_subplot(&subplot, curves, &time, is_last)?;
            rest = below;
        }
        Ok(())
    })
}

fn draw_title(canvas: &Canvas, title: &str, width: u32) -> DrawResult {
    let fitting_size = 1.6 * f64::from(width) / title.chars().count().max(1) as f64;
    let style = font(fitting_size.clamp(6.0, 15.0)).pos(Pos::new(HPos::Center, VPos::Center));
    let centre = (subpixels(width / 2), subpixels(TITLE_HEIGHT / 2));
    canvas.draw_text(&printable(title), &style, centre)
}

fn draw_subplot(
    canvas: &Canvas,
    curves: &[&FieldCurve],
    time: &AxisScale,
    labels_time: bool,
) -> DrawResult {
    let points = curves.iter().flat_map(|curve| &curve.points);
    let values = AxisScale::fit(points.map(|&[_, value]| value), 0.05);
    let names: IndexSet<&str> = curves.iter().map(|curve| &*curve.quantity.name).collect();
    let names = printable(&Vec::from_iter(names).join(", "));
    let y_label = values.label(&names, curves[0].quantity.unit);
    let x_label = labels_time.then(|| time.label("time", "s"));
    let mut chart = draw_axes(canvas, [time, &values], x_label, y_label)?;
    for (index, curve) in curves.iter().enumerate() {
        let points = curve.points.iter();
        let points = points.map(|&[time_s, value]| (time.scaled(time_s), values.scaled(value)));
        let dot_radius = if curve.points.len() == 1 { 3 } else { 0 };
        let line = LineSeries::new(points, stroke(index).filled());
        chart.draw_series(line.point_size(dot_radius * SUBPIXELS))?;
    }
    Ok(())
}
