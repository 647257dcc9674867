//! Draws figures for a paper, as SVG or PNG: a bag's fields, scatter plots and heat maps.

mod axes;
mod fields;
mod heat_map;
mod picture;
mod probes;
mod scatter;
mod time_series;
mod units;

pub use fields::{FieldCurve, read_curves};
pub use heat_map::HeatMap;
pub use picture::save_picture;
pub use probes::Probes;
pub use scatter::{Scatter, Series};

use crate::ReportError;
use fields::{MAX_CURVES, read_curves_by_field};
use lodestone_bag::TimeWindow;
use lodestone_input::InputError;
use lodestone_record::poses::BodyChoice;
use std::path::{Path, PathBuf};

/// A curve keeps its peaks in this many points, several for each dot of a printed figure.
const CURVE_POINTS: usize = 8192;
/// The most points of a curve that is interpolated, and so must not be thinned if it can be helped.
const UNTHINNED_POINTS: usize = 1 << 20;

/// A request to plot fields of a bag.
pub struct Plot {
    /// The run's folder, the bag's folder or the MCAP file to read.
    pub bag: PathBuf,
    /// The names of the fields to draw, each of which may stand for several curves.
    pub fields: Vec<String>,
    /// The bodies whose states the fields may name. If it is empty, they are the bag's default ones.
    pub bodies: Vec<BodyChoice>,
    /// The field to put on the horizontal axis, in place of time.
    pub against: Option<String>,
    /// The span of time to draw.
    pub window: TimeWindow,
    /// The title above the plot. With `against`, it labels the vertical axis.
    pub title: Option<String>,
    /// The legend's names for the curves, in order, in place of their fields' names.
    pub labels: Vec<String>,
    /// The width and the height in pixels, at 96 to the inch. `None` gives each unit's axes a
    /// standard height.
    pub size: Option<[u32; 2]>,
}

impl Plot {
    /// Draws the plot, and saves it as SVG or PNG, as the ending of `path` says.
    pub fn save(&self, path: &Path) -> Result<(), ReportError> {
        save_picture(path, || self.svg())
    }

    fn svg(&self) -> Result<String, ReportError> {
        let max_points = match self.against {
            Some(_) => UNTHINNED_POINTS,
            None => CURVE_POINTS,
        };
        let mut curves = read_curves(
            &self.bag,
            &self.fields,
            &self.bodies,
            &self.window,
            max_points,
        )?;
        if self.labels.len() > curves.len() {
            let cause = format!(
                "there are {} labels for {} curve(s)",
                self.labels.len(),
                curves.len()
            );
            return Err(InputError::new("--label", cause).into());
        }
        for (curve, label) in curves.iter_mut().zip(&self.labels) {
            curve.label.clone_from(label);
        }
        match &self.against {
            Some(field) => self.svg_against(curves, field),
            None => Ok(time_series::svg(&curves, self.title.as_deref(), self.size)?),
        }
    }

    /// Draws the curves against another field, which is interpolated at their times.
    fn svg_against(&self, curves: Vec<FieldCurve>, x_field: &str) -> Result<String, ReportError> {
        let x_fields = [x_field.into()];
        let x_curves = read_single_curves(&self.bag, &x_fields, &self.bodies, &self.window)?;
        let x_curve = &x_curves[0];
        let x_label = x_curve.quantity.with_unit(&x_curve.label);
        let y_label = match &self.title {
            Some(title) => title.clone(),
            None => curves[0].quantity.with_unit(&curves[0].quantity.name),
        };
        let mut series = Vec::new();
        for mut curve in curves {
            for [x, _] in &mut curve.points {
                *x = value_at(&x_curve.points, *x);
            }
            series.push(Series {
                label: curve.label,
                points: curve.points,
                dot_radius: None,
            });
        }
        let scatter = Scatter {
            labels: [x_label, y_label],
            series,
            size: self.size.unwrap_or([720, 400]),
        };
        Ok(scatter.svg()?)
    }
}

/// Reads each field of a bag as one curve against time. A field that stands for several numbers is
/// refused. If `bodies` is not empty, it names the bodies whose states are fields.
pub fn read_single_curves(
    bag: &Path,
    fields: &[String],
    bodies: &[BodyChoice],
    window: &TimeWindow,
) -> Result<Vec<FieldCurve>, ReportError> {
    let mut single_curves = Vec::new();
    for fields in fields.chunks(MAX_CURVES) {
        let by_field = read_curves_by_field(bag, fields, bodies, window, UNTHINNED_POINTS)?;
        for (field, curves) in fields.iter().zip(by_field) {
            if curves.len() > 1 {
                let count = curves.len();
                let example = &curves[0].label;
                let cause =
                    format!("{field} stands for {count} numbers, such as {example}; name one");
                return Err(InputError::new(bag.display(), cause).into());
            }
            single_curves.extend(curves);
        }
    }
    Ok(single_curves)
}

/// Interpolates linearly between points that are in order of time. Beyond the ends the value is
/// held, and with no points it is NaN.
pub fn value_at(points: &[[f64; 2]], time_s: f64) -> f64 {
    let (before, after) = points.split_at(points.partition_point(|&[t, _]| t < time_s));
    match (before.last(), after.first()) {
        (Some([t0, y0]), Some([t1, y1])) => y0 + (y1 - y0) * (time_s - t0) / (t1 - t0),
        (Some(&[_, value]), None) | (None, Some(&[_, value])) => value,
        (None, None) => f64::NAN,
    }
}
