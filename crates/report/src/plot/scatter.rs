//! One quantity against another, as dots or lines.

use super::draw::{FINE, Legend, Scale, document, empty_axes, stroke};
use crate::envelope::Point;
use lodestone_input::printable;
use plotters::prelude::*;
use std::io;

pub struct Scatter {
    /// Across, and up.
    pub labels: [String; 2],
    pub series: Vec<Series>,
    /// In pixels.
    pub size: [u32; 2],
}

pub struct Series {
    pub label: String,
    pub points: Vec<Point>,
    /// In pixels. Without it the points are joined.
    pub dot_radius: Option<f64>,
}

impl Scatter {
    pub fn svg(&self) -> io::Result<String> {
        let legend = Legend::new(self.series.iter().map(|own| &own.label), self.size[0]);
        let scales = [0, 1].map(|axis| {
            Scale::of(
                self.series
                    .iter()
                    .flat_map(|own| &own.points)
                    .map(|own| own[axis]),
                0.05,
            )
        });
        let [across, up] =
            [0, 1].map(|axis| scales[axis].label(&printable(&self.labels[axis]), ""));
        document(self.size, |whole| {
            let (above, below) = whole.split_vertically(legend.height() * FINE);
            legend.draw(&above)?;
            let mut chart = empty_axes(&below, scales.each_ref(), Some(across), up)?;
            for (index, series) in self.series.iter().enumerate() {
                let points = series
                    .points
                    .iter()
                    .map(|own| (scales[0].shown(own[0]), scales[1].shown(own[1])));
                match series.dot_radius.map(|own| own * f64::from(FINE)) {
                    Some(radius) => chart.draw_series(
                        points.map(|at| Circle::new(at, radius, stroke(index).filled())),
                    )?,
                    None => chart.draw_series(LineSeries::new(points, stroke(index)))?,
                };
            }
            Ok(())
        })
    }
}
