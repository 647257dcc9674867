//! A positive quantity over two others, in colours on a logarithmic scale.

use super::draw::{FINE, document, font, power_of_ten, tick_text};
use plotters::prelude::*;
use std::io;

/// In pixels.
const SIZE: [u32; 2] = [720, 460];
const BAR_WIDTH: u32 = 110;
const BAR_STEPS: u32 = 96;
/// Smaller values take the darkest colour.
const MAX_DECADES: f64 = 6.0;
/// From least to greatest. They grow lighter, so that they print in grey.
const RAMP: [[f64; 3]; 5] = [
    [30.0, 15.0, 75.0],
    [45.0, 85.0, 150.0],
    [30.0, 150.0, 140.0],
    [120.0, 205.0, 80.0],
    [250.0, 235.0, 60.0],
];

pub struct HeatMap {
    /// Of the axis across, of that upward, and of the colours.
    pub labels: [String; 3],
    /// The middles of the first and the last cell.
    pub ranges: [[f64; 2]; 2],
    pub counts: [usize; 2],
    /// Column by column. `None` is left white.
    pub values: Vec<Option<f64>>,
}

fn colour(share: f64) -> ShapeStyle {
    let place = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let below = (place as usize).min(RAMP.len() - 2);
    let [red, green, blue] = [0, 1, 2].map(|part| {
        (RAMP[below][part] + (RAMP[below + 1][part] - RAMP[below][part]) * (place - below as f64))
            as u8
    });
    RGBColor(red, green, blue).filled()
}

impl HeatMap {
    pub fn svg(&self) -> io::Result<String> {
        let powers = || {
            self.values
                .iter()
                .flatten()
                .filter(|value| **value > 0.0)
                .map(|value| value.log10())
        };
        let most = powers().reduce(f64::max).unwrap_or(0.0).ceil();
        let least = powers()
            .fold(most - 1.0, f64::min)
            .floor()
            .max(most - MAX_DECADES);
        let edge = |axis: usize, cell: usize| {
            let [first, last] = self.ranges[axis];
            (first + (last - first) * (cell as f64 - 0.5) / (self.counts[axis] - 1) as f64)
                .clamp(first, last)
        };
        let svg = document(SIZE, |whole| {
            let (left, right) = whole.split_horizontally((SIZE[0] - BAR_WIDTH) * FINE);
            let [across, upward] = self.ranges.map(|[first, last]| first..last);
            let mut map = ChartBuilder::on(&left)
                .margin(14 * FINE)
                .x_label_area_size(42 * FINE)
                .y_label_area_size(58 * FINE)
                .build_cartesian_2d(across, upward)?;
            let cells = self.values.iter().enumerate().filter_map(|(index, value)| {
                let (column, row) = (index / self.counts[1], index % self.counts[1]);
                let corners = [0, 1].map(|far| (edge(0, column + far), edge(1, row + far)));
                Some(Rectangle::new(
                    corners,
                    colour(((*value)?.log10() - least) / (most - least)),
                ))
            });
            map.draw_series(cells)?;
            let mut bar = ChartBuilder::on(&right)
                .margin(14 * FINE)
                .x_label_area_size(42 * FINE)
                .right_y_label_area_size(66 * FINE)
                .build_cartesian_2d(0.0..1.0, least..most)?;
            let level = |step: u32| least + (most - least) * f64::from(step) / f64::from(BAR_STEPS);
            bar.draw_series((0..BAR_STEPS).map(|step| {
                Rectangle::new(
                    [(0.0, level(step)), (1.0, level(step + 1))],
                    colour(f64::from(step) / f64::from(BAR_STEPS)),
                )
            }))?;

            // Padded, since plotters would set the shorter ones flush right.
            let decade = |power: &f64| {
                if (power - power.round()).abs() < 1e-9 {
                    format!("{:\u{a0}<4}", power_of_ten(power.round() as i32))
                } else {
                    String::new()
                }
            };
            let (mut axes, mut scale) = (map.configure_mesh(), bar.configure_mesh());
            axes.x_desc(&self.labels[0])
                .y_desc(&self.labels[1])
                .x_label_formatter(&tick_text)
                .y_label_formatter(&tick_text);
            scale
                .disable_x_axis()
                .y_desc(&self.labels[2])
                .y_labels(MAX_DECADES as usize + 1)
                .y_label_formatter(&decade);
            for mesh in [&mut axes, &mut scale] {
                mesh.disable_mesh()
                    .axis_style(BLACK.stroke_width(FINE))
                    .set_all_tick_mark_size(4 * FINE);
                mesh.label_style(font(12.0))
                    .axis_desc_style(font(13.0))
                    .draw()?;
            }
            Ok(())
        });
        // Or a pale line would show between each two cells.
        Ok(svg?.replace("<rect ", "<rect shape-rendering=\"crispEdges\" "))
    }
}
