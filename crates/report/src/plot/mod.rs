//! Fields of a bag against time, as a figure for a paper.

mod draw;
mod fields;
mod heat_map;
mod probes;
mod scatter;
mod units;

pub use fields::{Curve, read_curves};
pub use heat_map::HeatMap;
pub use probes::Probes;
pub use scatter::{Scatter, Series};

use crate::{ReportError, save};
use lodestone_bag::Window;
use lodestone_input::InputError;
use std::path::{Path, PathBuf};

/// A curve keeps its peaks in this many points, several for each dot of a printed figure.
const CURVE_POINTS: usize = 8192;
const UNTHINNED_POINTS: usize = 1 << 20;

pub struct Plot {
    pub bag: PathBuf,
    pub fields: Vec<String>,
    /// A field to draw them against, in place of time.
    pub against: Option<String>,
    pub window: Window,
    pub title: Option<String>,
    /// For the curves in order, in place of their fields' names.
    pub labels: Vec<String>,
    /// In pixels at 96 to the inch. `None` gives each unit's axes the same room.
    pub size: Option<[u32; 2]>,
}

impl Plot {
    pub fn save(&self, path: &Path) -> Result<(), ReportError> {
        save_picture(path, || self.svg())
    }

    fn svg(&self) -> Result<String, ReportError> {
        let room = if self.against.is_some() {
            UNTHINNED_POINTS
        } else {
            CURVE_POINTS
        };
        let mut curves = read_curves(&self.bag, &self.fields, &self.window, room)?;
        if self.labels.len() > curves.len() {
            let cause = format!(
                "there are {} labels for {} curve(s)",
                self.labels.len(),
                curves.len()
            );
            return Err(InputError::new("--label", cause).into());
        }
        curves
            .iter_mut()
            .zip(&self.labels)
            .for_each(|(curve, label)| curve.label.clone_from(label));
        match &self.against {
            Some(field) => self.scatter(curves, field),
            None => Ok(draw::svg(&curves, self.title.as_deref(), self.size)?),
        }
    }

    fn scatter(&self, curves: Vec<Curve>, field: &String) -> Result<String, ReportError> {
        let across = read_curve(&self.bag, field, &self.window)?;
        let unit = |own: &Curve| {
            if own.measure.unit.is_empty() {
                String::new()
            } else {
                format!(" ({})", own.measure.unit)
            }
        };
        let up = self
            .title
            .clone()
            .unwrap_or_else(|| curves[0].measure.quantity.clone() + &unit(&curves[0]));
        let series = |Curve { label, points, .. }| {
            let points = points
                .iter()
                .map(|&[time_s, value]| [value_at(&across.points, time_s), value])
                .collect();
            Series {
                label,
                points,
                dot_radius: None,
            }
        };
        let (labels, size) = (
            [across.label.clone() + &unit(&across), up],
            self.size.unwrap_or([720, 400]),
        );
        Ok(Scatter {
            labels,
            series: curves.into_iter().map(series).collect(),
            size,
        }
        .svg()?)
    }
}

/// The ending of `path` chooses SVG or PNG.
pub fn save_picture(
    path: &Path,
    svg: impl FnOnce() -> Result<String, ReportError>,
) -> Result<(), ReportError> {
    let bytes = match path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("svg") => svg()?.into_bytes(),
        Some("png") => draw::png(&svg()?)?,
        _ => {
            return Err(InputError::new(
                path.display(),
                "a plot's file name must end in .svg or .png",
            )
            .into());
        }
    };
    save(path, |out| Ok(out.write_all(&bytes)?))
}

/// For a field that must be one number.
pub fn read_curve(bag: &Path, field: &String, window: &Window) -> Result<Curve, ReportError> {
    let several = |all: Vec<Curve>| {
        format!(
            "{field} stands for {} numbers, such as {}; name one",
            all.len(),
            all[0].label
        )
    };
    let curves = <[Curve; 1]>::try_from(read_curves(
        bag,
        std::slice::from_ref(field),
        window,
        UNTHINNED_POINTS,
    )?);
    let [curve] = curves.map_err(|all| InputError::new(bag.display(), several(all)))?;
    Ok(curve)
}

/// On straight lines between points that are in order of time, and level beyond them.
pub fn value_at(points: &[[f64; 2]], time_s: f64) -> f64 {
    let next = points.partition_point(|own| own[0] < time_s);
    match (next.checked_sub(1).map(|own| points[own]), points.get(next)) {
        (Some(a), Some(b)) => a[1] + (b[1] - a[1]) * (time_s - a[0]) / (b[0] - a[0]),
        (before, after) => before.or(after.copied()).map_or(f64::NAN, |own| own[1]),
    }
}
