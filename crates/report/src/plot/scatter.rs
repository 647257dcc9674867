//! Draws one quantity against another, as dots or lines.

use super::axes::{AxisScale, Legend, draw_axes, stroke};
use super::picture::{SUBPIXELS, svg_document};
use crate::envelope::PlotPoint;
use lodestone_input::printable;
use plotters::prelude::*;
use std::io;

/// A plot of one quantity against another.
pub struct Scatter {
    /// The labels of the horizontal and the vertical axis.
    pub labels: [String; 2],
    /// The sets of points to draw, each in its own colour.
    pub series: Vec<Series>,
    /// The width and the height of the picture, in pixels.
    pub size: [u32; 2],
}

/// One set of points in a [`Scatter`] plot.
pub struct Series {
    /// The name of the series in the legend.
    pub label: String,
    /// The points of the series, as x and y.
    pub points: Vec<PlotPoint>,
    /// The radius of each point's dot, in pixels. `None` joins the points with a line.
    pub dot_radius: Option<f64>,
}

impl Scatter {
    /// Returns the plot as an SVG document.
    pub fn svg(&self) -> io::Result<String> {
        let labels = self.series.iter().map(|series| &series.label);
        let legend = Legend::new(labels, self.size[0]);
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x_scale = AxisScale::fit(points().map(|&[x, _]| x), 0.05);
        let y_scale = AxisScale::fit(points().map(|&[_, y]| y), 0.05);
        let x_label = x_scale.label(&printable(&self.labels[0]), "");
        let y_label = y_scale.label(&printable(&self.labels[1]), "");
        svg_document(self.size, |canvas| {
            let (above, below) = canvas.split_vertically(legend.height() * SUBPIXELS);
            legend.draw(&above)?;
            let mut chart = draw_axes(&below, [&x_scale, &y_scale], Some(x_label), y_label)?;
            for (index, series) in self.series.iter().enumerate() {
                let points = series.points.iter();
                let points = points.map(|&[x, y]| (x_scale.scaled(x), y_scale.scaled(y)));
                if let Some(radius) = series.dot_radius {
                    let radius = radius * f64::from(SUBPIXELS);
                    let dots = points.map(|at| Circle::new(at, radius, stroke(index).filled()));
                    chart.draw_series(dots)?;
                } else {
                    chart.draw_series(LineSeries::new(points, stroke(index)))?;
                }
            }
            Ok(())
        })
    }
}
