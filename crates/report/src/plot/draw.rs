//! Curves as a picture: one set of axes for each unit, over a common time.

use super::Curve;
use indexmap::IndexMap;
use lodestone_input::printable;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use resvg::{tiny_skia, usvg};
use std::error::Error;
use std::io;
use std::ops::Range;

/// Plotters places things on whole numbers, so it is given a finer grid than the picture's pixels.
pub(super) const FINE: u32 = 8;
/// A PNG has this many dots to a pixel: 288 to the inch.
const PNG_SCALE: f32 = 3.0;
// In pixels.
const WIDTH: u32 = 720;
const AXES_HEIGHT: u32 = 250;
const TITLE_HEIGHT: u32 = 30;
const TIME_LABEL_HEIGHT: u32 = 42;
const LEFT_MARGIN: u32 = 8;
const VALUE_LABEL_WIDTH: u32 = 78;
const LEGEND_ROW_HEIGHT: u32 = 17;
const LETTER_WIDTH: f64 = 7.4;

/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [(u8, u8, u8); 7] = [
    (0, 114, 178),
    (213, 94, 0),
    (0, 158, 115),
    (204, 121, 167),
    (230, 159, 0),
    (86, 180, 233),
    (0, 0, 0),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg(curves: &[Curve], title: Option<&str>, size: Option<[u32; 2]>) -> io::Result<String> {
    let mut panels = IndexMap::<_, Vec<&Curve>>::new();
    for curve in curves {
        let quantity_if_no_unit = curve
            .measure
            .unit
            .is_empty()
            .then_some(&curve.measure.quantity);
        panels
            .entry((curve.measure.unit, quantity_if_no_unit))
            .or_default()
            .push(curve);
    }
    let width = size.map_or(WIDTH, |size| size[0]);
    let legends: Vec<Legend> = panels
        .values()
        .map(|curves| Legend::new(curves.iter().map(|own| &own.label), width))
        .collect();
    let besides_axes = legends.iter().map(Legend::height).sum::<u32>()
        + TIME_LABEL_HEIGHT
        + title.map_or(6, |_| TITLE_HEIGHT);
    let height = size.map_or(besides_axes + AXES_HEIGHT * panels.len() as u32, |size| {
        size[1]
    });
    let axes_height = height.saturating_sub(besides_axes) / panels.len().max(1) as u32;
    if axes_height < 40 {
        return Err(io::Error::other(format!(
            "{height} pixels are too few for these axes and their legends"
        )));
    }

    let time = Scale::of(
        curves
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|point| point[0]),
        0.0,
    );
    document([width, height], |whole| {
        let (top, mut rest) = whole.split_vertically(title.map_or(6, |_| TITLE_HEIGHT) * FINE);
        if let Some(title) = title {
            let fitting = 1.6 * f64::from(width) / title.chars().count().max(1) as f64;
            let centred = font(fitting.clamp(6.0, 15.0)).pos(Pos::new(HPos::Center, VPos::Center));
            top.draw_text(
                &printable(title),
                &centred,
                (fine(width / 2), fine(TITLE_HEIGHT / 2)),
            )?;
        }
        for (index, (curves, legend)) in panels.values().zip(&legends).enumerate() {
            let is_last = index + 1 == panels.len();
            let (above, below) = rest.split_vertically(legend.height() * FINE);
            let (own, below) = below
                .split_vertically((axes_height + u32::from(is_last) * TIME_LABEL_HEIGHT) * FINE);
            legend.draw(&above)?;
            draw_axes(&own, curves, &time, is_last)?;
            rest = below;
        }
        Ok(())
    })
}

/// The size is in pixels, and `draw` works on the finer grid.
pub(super) fn document(
    [width, height]: [u32; 2],
    draw: impl FnOnce(&Area) -> Result<(), Box<dyn Error>>,
) -> io::Result<String> {
    let mut text = String::new();
    let fill = |whole: Area| -> Result<(), Box<dyn Error>> {
        whole.fill(&WHITE)?;
        draw(&whole)?;
        Ok(whole.present()?)
    };
    fill(SVGBackend::with_string(&mut text, (width * FINE, height * FINE)).into_drawing_area())
        .map_err(|cause| io::Error::other(cause.to_string()))?;
    let sized = |scale: u32| {
        format!(
            "<svg width=\"{}\" height=\"{}\"",
            width * scale,
            height * scale
        )
    };
    Ok(text.replacen(
        &sized(FINE),
        &format!("{} stroke-linejoin=\"round\"", sized(1)),
        1,
    ))
}

pub fn png(svg: &str) -> io::Result<Vec<u8>> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().into());
    fonts.set_sans_serif_family("DejaVu Sans");
    let resolvers = usvg::Resolvers {
        font: &usvg::FontdbResolver::new(|| fonts),
        ..Default::default()
    };
    let tree =
        usvg::Tree::from_str(svg, &Default::default(), &resolvers).map_err(io::Error::other)?;
    let size = tree.size().to_int_size().scale_by(PNG_SCALE);
    let mut picture = size
        .and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()))
        .ok_or(io::ErrorKind::OutOfMemory)?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE),
        &mut picture.as_mut(),
    );
    picture.encode_png().map_err(io::Error::other)
}

fn draw_axes(
    area: &Area,
    curves: &[&Curve],
    time: &Scale,
    shows_time: bool,
) -> Result<(), Box<dyn Error>> {
    let values = Scale::of(
        curves
            .iter()
            .flat_map(|curve| &curve.points)
            .map(|point| point[1]),
        0.05,
    );
    let quantities: indexmap::IndexSet<&str> = curves
        .iter()
        .map(|curve| curve.measure.quantity.as_str())
        .collect();
    let up = values.label(
        &printable(&Vec::from_iter(quantities).join(", ")),
        curves[0].measure.unit,
    );
    let mut chart = empty_axes(
        area,
        [time, &values],
        shows_time.then(|| time.label("time", "s")),
        up,
    )?;
    for (index, curve) in curves.iter().enumerate() {
        let points = curve
            .points
            .iter()
            .map(|point| (time.shown(point[0]), values.shown(point[1])));
        let dot = if curve.points.len() == 1 { 3 * FINE } else { 0 };
        chart.draw_series(LineSeries::new(points, stroke(index).filled()).point_size(dot))?;
    }
    Ok(())
}

/// With no label `across`, it has no numbers there either.
pub(super) fn empty_axes<'a, 'b>(
    area: &'a Area<'b>,
    scales: [&Scale; 2],
    across: Option<String>,
    up: String,
) -> Result<
    ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>,
    Box<dyn Error>,
> {
    let mut chart = ChartBuilder::on(area)
        .margin_top(4 * FINE)
        .margin_left(LEFT_MARGIN * FINE)
        .margin_right(22 * FINE)
        .margin_bottom(8 * FINE)
        .x_label_area_size(u32::from(across.is_some()) * TIME_LABEL_HEIGHT * FINE)
        .y_label_area_size((VALUE_LABEL_WIDTH - LEFT_MARGIN) * FINE)
        .build_cartesian_2d(scales[0].range.clone(), scales[1].range.clone())?;
    chart
        .configure_mesh()
        .x_desc(across.unwrap_or_default())
        .y_desc(up)
        .y_labels(8)
        .x_label_formatter(&tick_text)
        .y_label_formatter(&tick_text)
        .max_light_lines(0)
        .bold_line_style(RGBColor(224, 224, 224).stroke_width(FINE * 3 / 4))
        .axis_style(BLACK.stroke_width(FINE))
        .set_all_tick_mark_size(4 * FINE)
        .label_style(font(12.0))
        .axis_desc_style(font(13.0))
        .draw()?;
    Ok(chart)
}

fn fine(pixels: u32) -> i32 {
    (pixels * FINE) as i32
}

pub(super) fn font(pixels: f64) -> TextStyle<'static> {
    // Plotters takes a size to be 1.24 times the font's.
    ("sans-serif", pixels * 1.24 * f64::from(FINE)).into()
}

/// Each round of the colours is paler.
pub(super) fn stroke(index: usize) -> ShapeStyle {
    let (red, green, blue) = COLOURS[index % COLOURS.len()];
    RGBColor(red, green, blue)
        .mix(0.6_f64.powi((index / COLOURS.len()) as i32).max(0.2))
        .stroke_width(FINE * 3 / 2)
}

pub(super) fn tick_text(value: &f64) -> String {
    let text = format!("{value:.9}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    if text == "-0" {
        "0".into()
    } else {
        text.replace('-', "−")
    }
}

pub(super) fn power_of_ten(exponent: i32) -> String {
    let raised = |letter: char| {
        letter
            .to_digit(10)
            .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
            .unwrap_or('⁻')
    };
    format!(
        "10{}",
        exponent.to_string().chars().map(raised).collect::<String>()
    )
}

/// Takes an offset and a power of ten out of an axis's numbers where they would be too long.
pub(super) struct Scale {
    offset: f64,
    exponent: i32,
    pub range: Range<f64>,
}

impl Scale {
    const LARGEST: f64 = 1e150;

    /// `margin` is a share of the span.
    pub fn of(values: impl Iterator<Item = f64>, margin: f64) -> Self {
        let values = values.map(|value| value.clamp(-Self::LARGEST, Self::LARGEST));
        let (least, most) = values
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let size = least.abs().max(most.abs());
        let is_level = most - least <= (1e-14 * size).max(1.0 / Self::LARGEST);
        let room = if !is_level {
            margin * (most - least)
        } else if size * Self::LARGEST > 1.0 {
            0.1 * size
        } else {
            1.0
        };
        let (least, most) = (least - room, most + room);
        let is_narrow = most - least < 1e-4 * size;
        let digits = (size / (most - least)).log10().floor().max(1.0) as usize - 1;
        let offset = if is_narrow {
            format!("{least:.digits$e}").parse().unwrap_or(least)
        } else {
            0.0
        };
        let magnitude = (least - offset)
            .abs()
            .max((most - offset).abs())
            .log10()
            .floor() as i32;
        let exponent = if (-2..5).contains(&magnitude) {
            0
        } else {
            magnitude.div_euclid(3) * 3
        };
        let unranged = Self {
            offset,
            exponent,
            range: 0.0..1.0,
        };
        Self {
            range: unranged.shown(least)..unranged.shown(most),
            ..unranged
        }
    }

    pub fn shown(&self, value: f64) -> f64 {
        (value.clamp(-Self::LARGEST, Self::LARGEST) - self.offset) / 10_f64.powi(self.exponent)
    }

    pub fn label(&self, quantity: &str, unit: &str) -> String {
        let power = power_of_ten(self.exponent);
        let unit = format!("{} {unit}", if self.exponent == 0 { "" } else { &power });
        let offset = match self.offset {
            0.0 => String::new(),
            offset => format!(
                " {} {:?}",
                if offset > 0.0 { '−' } else { '+' },
                offset.abs()
            ),
        };
        if unit.trim().is_empty() {
            format!("{quantity}{offset}")
        } else {
            format!("{quantity}{offset} ({})", unit.trim())
        }
    }
}

/// Above its axes, where it hides no data.
pub(super) struct Legend {
    /// Each label, with its distance from the left and its row.
    entries: Vec<(String, u32, u32)>,
}

impl Legend {
    pub fn new<'a>(labels: impl Iterator<Item = &'a String>, width: u32) -> Self {
        let (mut left, mut row) = (VALUE_LABEL_WIDTH, 0);
        let place = |label: &String| {
            let label = printable(label);
            let own_width =
                44 + (label.chars().count() as f64 * LETTER_WIDTH).min(width.into()) as u32;
            if left > VALUE_LABEL_WIDTH && left + own_width > width {
                (left, row) = (VALUE_LABEL_WIDTH, row + 1);
            }
            left += own_width;
            (label, left - own_width, row)
        };
        Self {
            entries: labels.map(place).collect(),
        }
    }

    pub fn height(&self) -> u32 {
        LEGEND_ROW_HEIGHT * self.entries.last().map_or(0, |entry| entry.2 + 1)
    }

    pub fn draw(&self, area: &Area) -> Result<(), Box<dyn Error>> {
        for (index, (label, left, row)) in self.entries.iter().enumerate() {
            let y = fine(row * LEGEND_ROW_HEIGHT + LEGEND_ROW_HEIGHT / 2);
            area.draw(&PathElement::new(
                [(fine(*left), y), (fine(left + 22), y)],
                stroke(index),
            ))?;
            area.draw_text(
                label,
                &font(12.0).pos(Pos::new(HPos::Left, VPos::Center)),
                (fine(left + 28), y),
            )?;
        }
        Ok(())
    }
}
