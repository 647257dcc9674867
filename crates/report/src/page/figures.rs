//! Reads the file that chooses a report's charts: fields of its runs, and the user's own points
//! to set beside them.

use super::chart::{CURVE_POINTS, Chart, Line, PAGE_POINTS, Section};
use super::run::ReportedRun;
use crate::ReportError;
use crate::envelope::{Envelope, PlotPoint};
use crate::plot::read_curves;
use lodestone_input::{FORMAT_VERSION, InputError, UnknownName, read_yaml};
use serde::Deserialize;
use std::path::{Path, PathBuf};

const MAX_CURVES: usize = 100;
/// The index of black in `COLOURS` of `report.js`.
const BLACK: usize = 10;

/// The contents of the file that `lodestone report --figures` takes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FiguresFile {
    version: Option<u32>,
    /// The report's heading. The default is the names of its runs.
    pub title: Option<String>,
    #[serde(default)]
    note: String,
    figures: Vec<Figure>,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Figure {
    title: String,
    #[serde(default)]
    note: String,
    /// The label of the vertical axis. The default is the first field's quantity and unit.
    axis: Option<String>,
    curves: Vec<CurveSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CurveSpec {
    label: Option<String>,
    /// The folder name of the run to read the field from. The default is every run.
    run: Option<String>,
    field: Option<String>,
    points: Option<Vec<PlotPoint>>,
}

/// The reason why an entry of `curves` cannot be drawn.
#[derive(Debug, thiserror::Error)]
enum CurveSpecError {
    #[error("give a `field`, perhaps with its `run`, or else `points`")]
    FieldOrPoints,
    #[error("a report's figures have at most {MAX_CURVES} curves")]
    TooManyCurves,
    #[error(transparent)]
    UnknownRun(#[from] UnknownName),
    #[error(transparent)]
    Unreadable(#[from] ReportError),
}

impl FiguresFile {
    /// Reads a file of figures, and checks its version.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let mut file: Self = read_yaml(path)?;
        file.path = path.into();
        if let Some(version) = file.version.filter(|&version| version != FORMAT_VERSION) {
            let cause = format!("version: this Lodestone reads {FORMAT_VERSION}, got {version}");
            return Err(InputError::new(path.display(), cause));
        }
        Ok(file)
    }

    /// Reads the figures' curves from the bags of `runs`, as one section.
    pub fn section(&self, runs: &[ReportedRun]) -> Result<Section, InputError> {
        let file = self.path.display();
        let mut charts = Vec::new();
        let mut line_count = 0;
        for (figure_index, figure) in self.figures.iter().enumerate() {
            let mut lines = Vec::new();
            let mut axis = figure.axis.clone();
            for (index, spec) in figure.curves.iter().enumerate() {
                let place = format!("{file}: figures.{figure_index}.curves.{index}");
                let added = spec.lines(runs, &mut axis);
                let added = added.map_err(|cause| InputError::new(&place, cause))?;
                line_count += added.len();
                if line_count > MAX_CURVES {
                    return Err(InputError::new(place, CurveSpecError::TooManyCurves));
                }
                lines.extend(added);
            }
            style_lines(&mut lines);
            charts.push(Chart {
                title: figure.title.clone(),
                note: figure.note.clone(),
                axis: axis.unwrap_or_default(),
                lines,
            });
        }
        Ok(Section {
            title: "Figures".into(),
            note: self.note.clone(),
            charts,
            ..Section::default()
        })
    }
}

/// Gives each solid line, which is simulated, a colour of its own. Each dashed line, which is the
/// user's points, becomes black with dashes of its own.
fn style_lines(lines: &mut [Line]) {
    for (line, colour) in lines.iter_mut().filter(|line| line.dashes == 0).zip(0..) {
        line.colour = colour;
    }
    for (line, dashes) in lines.iter_mut().filter(|line| line.dashes > 0).zip(1..) {
        line.colour = BLACK;
        line.dashes = dashes;
    }
}

impl CurveSpec {
    /// Returns the lines that this entry stands for. Its first field sets `axis`, if that is unset.
    fn lines(
        &self,
        all_runs: &[ReportedRun],
        axis: &mut Option<String>,
    ) -> Result<Vec<Line>, CurveSpecError> {
        let max_points = CURVE_POINTS.min(PAGE_POINTS / MAX_CURVES);
        let fields = match (&self.field, &self.points, &self.run) {
            (Some(field), None, _) => std::slice::from_ref(field),
            (None, Some(points), None) => {
                let mut envelope = Envelope::default();
                for &point in points {
                    envelope.push(point, max_points);
                }
                return Ok(vec![Line {
                    label: self.label.clone().unwrap_or_else(|| "given".into()),
                    colour: 0,
                    dashes: 1,
                    points: envelope.finish(max_points),
                }]);
            }
            _ => return Err(CurveSpecError::FieldOrPoints),
        };
        let mut runs: Vec<_> = all_runs.iter().collect();
        if let Some(name) = &self.run {
            runs.retain(|run| run.name == *name);
            if runs.is_empty() {
                let names = all_runs.iter().map(|run| run.name.as_str());
                return Err(UnknownName::new("run", name, names).into());
            }
        }
        let mut lines = Vec::new();
        for run in &runs {
            let bodies = run.foreign.as_ref().map_or(&[][..], |bag| &bag.bodies);
            let curves = read_curves(&run.bag, fields, bodies, &Default::default(), max_points)?;
            let is_only_line = runs.len() == 1 && curves.len() == 1;
            for mut curve in curves {
                for [time_s, _] in &mut curve.points {
                    *time_s += run.offset_s;
                }
                axis.get_or_insert_with(|| curve.quantity.with_unit(&curve.quantity.name));
                let label = match &self.label {
                    Some(label) if is_only_line => label.clone(),
                    _ => format!("{}: {}", run.name, curve.label),
                };
                lines.push(Line {
                    label,
                    colour: 0,
                    dashes: 0,
                    points: curve.points,
                });
            }
        }
        Ok(lines)
    }
}
