//! A file that chooses a report's plots: fields of its runs, and points of one's own to set beside them.

use super::chart::{CURVE_POINTS, Chart, Line, PAGE_POINTS, Section};
use crate::ReportError;
use crate::envelope::{Envelope, Point};
use crate::plot::read_curves;
use lodestone_input::{FORMAT_VERSION, InputError, read_yaml, unknown};
use serde::Deserialize;
use std::path::{Path, PathBuf};

const MAX_CURVES: usize = 100;
/// Its place among the colours of `report.js`.
const BLACK: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figures {
    version: Option<u32>,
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
    /// The default is the first field's quantity and unit.
    axis: Option<String>,
    curves: Vec<CurveSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CurveSpec {
    label: Option<String>,
    /// A run's folder name. The default is every run.
    run: Option<String>,
    field: Option<String>,
    points: Option<Vec<Point>>,
}

impl Figures {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let file = Self {
            path: path.into(),
            ..read_yaml(path)?
        };
        match file.version.filter(|version| *version != FORMAT_VERSION) {
            Some(version) => Err(InputError::new(
                path.display(),
                format!("version: this Lodestone reads {FORMAT_VERSION}, got {version}"),
            )),
            None => Ok(file),
        }
    }

    pub fn section(&self, bags: &[PathBuf], names: &[String]) -> Result<Section, ReportError> {
        let (mut charts, mut count) = (Vec::new(), 0);
        for (number, figure) in self.figures.iter().enumerate() {
            let (mut lines, mut axis) = (Vec::new(), figure.axis.clone());
            for (index, spec) in figure.curves.iter().enumerate() {
                let refuse = |cause: String| {
                    InputError::new(
                        format!("{}: figures.{number}.curves.{index}", self.path.display()),
                        cause,
                    )
                };
                let new = spec
                    .lines(bags, names, &mut axis)
                    .map_err(|error| refuse(error.to_string()))?;
                count += new.len();
                if count > MAX_CURVES {
                    return Err(refuse(format!(
                        "a report's figures have at most {MAX_CURVES} curves"
                    ))
                    .into());
                }
                lines.extend(new);
            }
            let (given, simulated): (Vec<_>, Vec<_>) =
                lines.iter_mut().partition(|line| line.dashes > 0);
            simulated
                .into_iter()
                .zip(0..)
                .for_each(|(line, colour)| line.colour = colour);
            given
                .into_iter()
                .zip(1..)
                .for_each(|(line, dashes)| (line.colour, line.dashes) = (BLACK, dashes));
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
        })
    }
}

impl CurveSpec {
    fn lines(
        &self,
        bags: &[PathBuf],
        names: &[String],
        axis: &mut Option<String>,
    ) -> Result<Vec<Line>, Box<dyn std::error::Error>> {
        let room = CURVE_POINTS.min(PAGE_POINTS / MAX_CURVES);
        let field = match (&self.field, &self.points, &self.run) {
            (Some(field), None, _) => field,
            (None, Some(points), None) => {
                let mut envelope = Envelope::default();
                points.iter().for_each(|point| envelope.push(*point, room));
                let label = self.label.clone().unwrap_or_else(|| "given".into());
                return Ok(vec![Line {
                    label,
                    colour: 0,
                    dashes: 1,
                    points: envelope.finish(room),
                }]);
            }
            _ => return Err("give a `field`, perhaps with its `run`, or else `points`".into()),
        };
        let runs: Vec<_> = bags
            .iter()
            .zip(names)
            .filter(|(_, name)| self.run.as_ref().is_none_or(|run| run == *name))
            .collect();
        if runs.is_empty() {
            return Err(unknown(
                "run",
                self.run.as_deref().unwrap_or_default(),
                names.iter().map(String::as_str),
            )
            .into());
        }
        let mut lines = Vec::new();
        for (bag, name) in &runs {
            let curves = read_curves(bag, std::slice::from_ref(field), &Default::default(), room)?;
            let is_alone = runs.len() == 1 && curves.len() == 1;
            for curve in curves {
                axis.get_or_insert_with(|| {
                    format!("{} ({})", curve.measure.quantity, curve.measure.unit)
                        .replace(" ()", "")
                });
                let label = self
                    .label
                    .clone()
                    .filter(|_| is_alone)
                    .unwrap_or_else(|| format!("{name}: {}", curve.label));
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
