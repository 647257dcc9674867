//! The parts that every plot shares: axes and their scales, fonts, colours and the legend.

use super::picture::{Canvas, DrawResult, SUBPIXELS};
use lodestone_input::printable;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

/// The height of the numbers and the label below a horizontal axis, in pixels.
pub const X_LABEL_HEIGHT: u32 = 42;
// These lengths are in pixels too.
const LEFT_MARGIN: u32 = 8;
const VALUE_LABEL_WIDTH: u32 = 78;
const LEGEND_ROW_HEIGHT: u32 = 17;
const LETTER_WIDTH: f64 = 7.4;

/// The palette of Okabe and Ito, whose colours the colour-blind can tell apart.
const COLOURS: [(u8, u8, u8); 7] = [
    (0, 114, 178),
    (213, 94, 0),
    (0, 158, 115),
    (204, 121, 167),
    (230, 159, 0),
    (86, 180, 233),
    (0, 0, 0),
];

type Axes2d = Cartesian2d<RangedCoordf64, RangedCoordf64>;

/// Draws empty axes with a grid. With no `x_label`, the horizontal axis has no numbers either.
pub fn draw_axes<'a, 'b>(
    canvas: &'a Canvas<'b>,
    [x_scale, y_scale]: [&AxisScale; 2],
    x_label: Option<String>,
    y_label: String,
) -> DrawResult<ChartContext<'a, SVGBackend<'b>, Axes2d>> {
    let mut chart = ChartBuilder::on(canvas)
        .margin_top(4 * SUBPIXELS)
        .margin_left(LEFT_MARGIN * SUBPIXELS)
        .margin_right(22 * SUBPIXELS)
        .margin_bottom(8 * SUBPIXELS)
        .x_label_area_size(u32::from(x_label.is_some()) * X_LABEL_HEIGHT * SUBPIXELS)
        .y_label_area_size((VALUE_LABEL_WIDTH - LEFT_MARGIN) * SUBPIXELS)
        .build_cartesian_2d(x_scale.range.clone(), y_scale.range.clone())?;
    chart
        .configure_mesh()
        .x_desc(x_label.unwrap_or_default())
        .y_desc(y_label)
        .y_labels(8)
        .x_label_formatter(&tick_text)
        .y_label_formatter(&tick_text)
        .max_light_lines(0)
        .bold_line_style(RGBColor(224, 224, 224).stroke_width(SUBPIXELS * 3 / 4))
        .axis_style(BLACK.stroke_width(SUBPIXELS))
        .set_all_tick_mark_size(4 * SUBPIXELS)
        .label_style(font(12.0))
        .axis_desc_style(font(13.0))
        .draw()?;
    Ok(chart)
}

/// Converts a length in pixels to a coordinate on the canvas.
pub fn subpixels(pixels: u32) -> i32 {
    (pixels * SUBPIXELS) as i32
}

/// Returns the plots' font, at a size in pixels.
pub fn font(pixels: f64) -> TextStyle<'static> {
    // Plotters takes a size to be 1.24 times the font's.
    ("sans-serif", pixels * 1.24 * f64::from(SUBPIXELS)).into()
}

/// Returns the style of the line with this index. Each round of the colours is paler.
pub fn stroke(index: usize) -> ShapeStyle {
    let (red, green, blue) = COLOURS[index % COLOURS.len()];
    RGBColor(red, green, blue)
        .mix(0.6_f64.powi((index / COLOURS.len()) as i32).max(0.2))
        .stroke_width(SUBPIXELS * 3 / 2)
}

/// Returns the number beside a tick mark, with no trailing zeros.
pub fn tick_text(value: &f64) -> String {
    let text = format!("{value:.9}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" {
        "0".into()
    } else {
        text.replace('-', "−")
    }
}

/// Returns a power of ten as text, with its exponent in superscript.
pub fn power_of_ten(exponent: i32) -> String {
    const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let mut text = String::from("10");
    for character in exponent.to_string().chars() {
        let digit = character.to_digit(10);
        text.push(digit.map_or('⁻', |digit| SUPERSCRIPTS[digit as usize]));
    }
    text
}

/// The scale of an axis. It takes an offset and a power of ten out of the numbers along the axis
/// where those would be too long.
pub struct AxisScale {
    offset: f64,
    exponent: i32,
    range: Range<f64>,
}

impl AxisScale {
    /// Values are clamped to this size, so that the arithmetic of drawing cannot overflow.
    const LIMIT: f64 = 1e150;

    /// Returns a scale that spans the values, and a `margin` at each end as a share of their span.
    pub fn fit(values: impl Iterator<Item = f64>, margin: f64) -> Self {
        let mut values = values.map(|value| value.clamp(-Self::LIMIT, Self::LIMIT));
        let mut min = values.next().unwrap_or_default();
        let mut max = min;
        for value in values {
            min = min.min(value);
            max = max.max(value);
        }
        let size = min.abs().max(max.abs());
        let is_level = max - min <= (1e-14 * size).max(1.0 / Self::LIMIT);
        let padding = if !is_level {
            margin * (max - min)
        } else if size * Self::LIMIT > 1.0 {
            0.1 * size
        } else {
            1.0
        };
        min -= padding;
        max += padding;

        let mut offset = 0.0;
        if max - min < 1e-4 * size {
            // The offset is made of the leading digits that all the values share.
            let digits = (size / (max - min)).log10().floor().max(1.0) as usize - 1;
            offset = format!("{min:.digits$e}").parse().unwrap_or(min);
        }
        let largest = (min - offset).abs().max((max - offset).abs());
        let exponent = match largest.log10().floor() as i32 {
            -2..5 => 0,
            magnitude => magnitude.div_euclid(3) * 3,
        };
        let mut scale = Self {
            offset,
            exponent,
            range: 0.0..1.0,
        };
        scale.range = scale.scaled(min)..scale.scaled(max);
        scale
    }

    /// Returns a value as the axis shows it, without the offset and the power of ten.
    pub fn scaled(&self, value: f64) -> f64 {
        (value.clamp(-Self::LIMIT, Self::LIMIT) - self.offset) / 10_f64.powi(self.exponent)
    }

    /// Returns the axis's label, which tells the offset and the power of ten too.
    pub fn label(&self, quantity: &str, unit: &str) -> String {
        let mut label = quantity.to_owned();
        if self.offset != 0.0 {
            let sign = if self.offset > 0.0 { '−' } else { '+' };
            label += &format!(" {sign} {:?}", self.offset.abs());
        }
        let unit = match self.exponent {
            0 => unit.into(),
            exponent => format!("{} {unit}", power_of_ten(exponent)),
        };
        if !unit.is_empty() {
            label += &format!(" ({})", unit.trim());
        }
        label
    }
}

/// The legend of one set of axes. It stands above them, where it hides no data.
pub struct Legend(Vec<LegendEntry>);

struct LegendEntry {
    label: String,
    /// The distance from the picture's left edge, in pixels.
    left: u32,
    row: u32,
}

impl Legend {
    /// Lays out the labels in rows, for a picture that is `width` pixels wide.
    pub fn new<'a>(labels: impl Iterator<Item = &'a String>, width: u32) -> Self {
        let mut entries = Vec::new();
        let mut left = VALUE_LABEL_WIDTH;
        let mut row = 0;
        for label in labels {
            let label = printable(label);
            let text_width = (label.chars().count() as f64 * LETTER_WIDTH).min(width.into());
            let entry_width = 44 + text_width as u32;
            if left > VALUE_LABEL_WIDTH && left + entry_width > width {
                left = VALUE_LABEL_WIDTH;
                row += 1;
            }
            entries.push(LegendEntry { label, left, row });
            left += entry_width;
        }
        Self(entries)
    }

    /// Returns the legend's height in pixels.
    pub fn height(&self) -> u32 {
        LEGEND_ROW_HEIGHT * self.0.last().map_or(0, |entry| entry.row + 1)
    }

    /// Draws each label beside a sample of its line.
    pub fn draw(&self, canvas: &Canvas) -> DrawResult {
        let style = font(12.0).pos(Pos::new(HPos::Left, VPos::Center));
        for (index, LegendEntry { label, left, row }) in self.0.iter().enumerate() {
            let y = subpixels(row * LEGEND_ROW_HEIGHT + LEGEND_ROW_HEIGHT / 2);
            let sample = [(subpixels(*left), y), (subpixels(left + 22), y)];
            canvas.draw(&PathElement::new(sample, stroke(index)))?;
            canvas.draw_text(label, &style, (subpixels(left + 28), y))?;
        }
        Ok(())
    }
}
