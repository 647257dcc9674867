//! Fields of a bag against time, as a figure for a paper.

mod draw;
mod fields;
mod heat_map;
mod units;

pub use fields::{Curve, read_curves};
pub use heat_map::HeatMap;

use crate::{ReportError, save};
use lodestone_bag::Window;
use lodestone_model::InputError;
use std::path::{Path, PathBuf};

/// A curve keeps its peaks in this many points, several for each dot of a printed figure.
const CURVE_POINTS: usize = 8192;

pub struct Plot {
    pub bag: PathBuf,
    pub fields: Vec<String>,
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
        let mut curves = read_curves(&self.bag, &self.fields, &self.window, CURVE_POINTS)?;
        if self.labels.len() > curves.len() {
            let cause = format!("there are {} labels for {} curve(s)", self.labels.len(), curves.len());
            return Err(InputError::new("--label", cause).into());
        }
        curves.iter_mut().zip(&self.labels).for_each(|(curve, label)| curve.label.clone_from(label));
        Ok(draw::svg(&curves, self.title.as_deref(), self.size)?)
    }
}

/// The ending of `path` chooses SVG or PNG.
pub fn save_picture(path: &Path, svg: impl FnOnce() -> Result<String, ReportError>) -> Result<(), ReportError> {
    let bytes = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => svg()?.into_bytes(),
        Some("png") => draw::png(&svg()?)?,
        _ => return Err(InputError::new(path.display(), "a plot's file name must end in .svg or .png").into()),
    };
    save(path, |out| Ok(out.write_all(&bytes)?))
}
