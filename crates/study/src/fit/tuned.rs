//! What a fit found: in words, as JSON, and as pictures.

use super::Fit;
use super::solver::{Point, Solution};
use crate::folder::Owner;
use crate::subject::{Values, settings};
use lodestone_report::html::{escape, note, number, table, write_plain_page};
use lodestone_report::{ReportError, Scatter, Series, save};
use nalgebra::DMatrix;
use serde_json::{Map, Value, json};
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

const FIT_VERSION: u32 = 1;
const MAX_DRAWN: usize = 4000;
/// Beyond this standard error of its logarithm, the data say nothing of a parameter.
const UNKNOWN: f64 = 3.0;
/// An error under this share of the data's spread is not worth a remark.
const NEGLIGIBLE: f64 = 0.02;

pub struct Tuned<'a> {
    fit: &'a Fit,
    point: Point,
    /// Of the logarithms.
    covariance: DMatrix<f64>,
    /// One for each column.
    left: Vec<Misfit>,
    has_settled: bool,
    /// Of the tests, when they are run with the tuned values.
    pub warnings: Vec<String>,
}

/// What is left of a column's errors.
pub struct Misfit {
    pub rms: f64,
    /// The share of the data's variance that the scenario accounts for.
    explained: f64,
    /// Each error is much like the last, so they are not noise.
    is_systematic: bool,
}

impl Misfit {
    /// `spread` is the data's standard deviation.
    pub fn new(errors: &[f64], spread: f64) -> Self {
        let (size, steps) = (
            rms(errors.iter().copied()),
            rms(errors.windows(2).map(|own| own[1] - own[0])),
        );
        // White noise has steps of √2 times its size.
        let is_systematic = steps < size && size > NEGLIGIBLE * spread;
        Self {
            rms: size,
            explained: 1.0 - (size / spread).powi(2),
            is_systematic,
        }
    }

    fn in_words(&self) -> String {
        let doubt = if self.is_systematic {
            "; the errors are not noise, so the uncertainties are too small"
        } else {
            ""
        };
        format!(
            "{} RMS, with {:.1}% of the variance explained{doubt}",
            number(self.rms),
            100.0 * self.explained
        )
    }
}

struct Estimate<'a> {
    name: &'a String,
    start: f64,
    value: f64,
    /// One standard deviation.
    uncertainty: Option<f64>,
    is_at_bound: bool,
}

impl<'a> Tuned<'a> {
    pub(super) fn new(
        fit: &'a Fit,
        solution: &Solution,
        slopes: &DMatrix<f64>,
        left: Vec<Misfit>,
    ) -> Self {
        let (count, point) = (solution.point.len(), solution.point.clone());
        let variance = solution.residuals.norm_squared()
            / solution.residuals.len().saturating_sub(count).max(1) as f64;
        // The faint prior leaves a parameter that nothing depends on with a great variance, and the others with theirs.
        let information =
            slopes.tr_mul(slopes) / variance.max(1e-12) + DMatrix::identity(count, count) * 1e-4;
        let covariance = information
            .try_inverse()
            .unwrap_or_else(|| DMatrix::identity(count, count) * 1e4);
        let warnings = fit.warnings(&point);
        Self {
            fit,
            point,
            covariance,
            left,
            has_settled: solution.has_settled,
            warnings,
        }
    }

    /// Why its values should not be trusted.
    pub fn fault(&self) -> Option<&'static str> {
        if self.left.iter().all(|own| own.explained < 0.5) {
            Some(
                "the scenario does not match the data: it explains under half of the variance of every column",
            )
        } else {
            (!self.has_settled).then_some("the fit has not settled; start again from these values")
        }
    }

    /// Returns the files that it wrote.
    pub fn save(&self, folder: &Path) -> Result<Vec<PathBuf>, ReportError> {
        let (mut files, mut pictures) = (Vec::new(), String::new());
        let mut write = |name: String, text: &str| {
            files.push(folder.join(&name));
            save(
                &folder.join(name),
                |out| Ok(out.write_all(text.as_bytes())?),
            )
        };
        write(Owner::Fit.file().into(), &format!("{:#}\n", self.json()))?;
        for (index, overlay) in self.overlays().into_iter().enumerate() {
            let svg = overlay.svg()?;
            write(overlay_file(index), &svg)?;
            pictures += &svg;
        }
        let rows = self.estimates().map(|own| {
            (
                "",
                [
                    own.name.clone(),
                    number(own.start),
                    number(own.value),
                    own.doubt(),
                ],
            )
        });
        let left = Vec::from_iter(
            self.columns()
                .zip(&self.left)
                .map(|((data, column), own)| ("", [data.clone(), column.clone(), own.in_words()])),
        );
        let values = note(&self.fit.spec.description)
            + &note(self.fault().unwrap_or_default())
            + &table(
                ["Warning"],
                self.warnings.iter().map(|warning| ("", [warning.clone()])),
            )
            + &table(
                ["Parameter", "Start", "Value", "Uncertainty (1σ)"],
                Vec::from_iter(rows).into_iter(),
            )
            + &table(["Data", "Column", "Error"], left.into_iter())
            + &self
                .fit
                .spec
                .tests
                .iter()
                .map(|test| format!("<pre>{}</pre>", escape(&self.command(&test.set))))
                .collect::<String>();
        let mut page = Vec::new();
        write_plain_page(
            &mut page,
            &self.fit.name,
            &[("Values", values), ("Measured and simulated", pictures)],
        )?;
        write(
            lodestone_record::REPORT_FILE.into(),
            &String::from_utf8_lossy(&page),
        )?;
        Ok(files)
    }

    fn command(&self, of_test: &Values) -> String {
        self.fit.subject.command(&Vec::from_iter(
            settings(of_test).chain(self.fit.settings(&self.point)),
        ))
    }

    /// Each with the name of its data.
    fn columns(&self) -> impl Iterator<Item = (&String, &String)> {
        self.fit
            .spec
            .tests
            .iter()
            .flat_map(|test| test.columns.keys().map(|column| (&test.data, column)))
    }

    fn estimates(&self) -> impl Iterator<Item = Estimate<'_>> {
        let all = self
            .fit
            .spec
            .parameters
            .iter()
            .zip(self.fit.values(&self.point))
            .enumerate();
        all.map(|(index, ((name, own), value))| Estimate {
            name,
            start: own.start,
            value,
            uncertainty: Some(self.covariance[(index, index)].sqrt())
                .filter(|own| *own < UNKNOWN)
                .map(|own| own * value.abs()),
            is_at_bound: self
                .fit
                .bounds
                .iter()
                .any(|own| own[index] == self.point[index]),
        })
    }

    fn json(&self) -> Value {
        let parameters: Map<String, Value> = self
            .estimates()
            .map(|own| (own.name.clone(), json!({"start": own.start, "value": own.value, "uncertainty": own.uncertainty, "at_bound": own.is_at_bound})))
            .collect();
        let (covariance, all) = (&self.covariance, 0..self.point.len());
        let correlation = |a: usize| {
            Vec::from_iter(
                all.clone()
                    .map(|b| covariance[(a, b)] / (covariance[(a, a)] * covariance[(b, b)]).sqrt()),
            )
        };
        let errors = self.columns().zip(&self.left).map(
            |((data, column), own)| json!({"data": data, "column": column, "rms": own.rms, "explained": own.explained}),
        );
        json!({
            "version": FIT_VERSION, "settled": self.has_settled, "parameters": parameters,
            "correlation": Vec::from_iter(all.clone().map(correlation)), "errors": Vec::from_iter(errors), "command": self.command(&Values::new()),
            "warnings": self.warnings,
        })
    }

    fn overlays(&self) -> Vec<Scatter> {
        let [tuned, first] =
            [&self.point, &self.fit.start()].map(|own| self.fit.simulated(own).unwrap_or_default());
        let overlay =
            |index: usize, measured: &Vec<[f64; 2]>, (data, column): (&String, &String)| {
                let curves = [
                    (data.as_str(), Some(measured), Some(1.8)),
                    ("tuned", tuned.get(index), None),
                    ("at the start", first.get(index), None),
                ];
                let series = curves
                    .into_iter()
                    .filter_map(|(label, points, dot_radius)| {
                        let points = points?
                            .iter()
                            .step_by(points?.len().div_ceil(MAX_DRAWN).max(1))
                            .copied()
                            .collect();
                        Some(Series {
                            label: label.into(),
                            points,
                            dot_radius,
                        })
                    });
                Scatter {
                    labels: ["time (s)".into(), column.clone()],
                    series: series.collect(),
                    size: [720, 340],
                }
            };
        self.fit
            .measured()
            .zip(self.columns())
            .enumerate()
            .map(|(index, own)| overlay(index, own.0, own.1))
            .collect()
    }
}

impl Estimate<'_> {
    fn doubt(&self) -> String {
        match self.uncertainty {
            _ if self.is_at_bound => "at its bound".into(),
            Some(own) => format!("± {own:.1e} ({:.2}%)", 100.0 * own / self.value.abs()),
            None => "the data do not fix it".into(),
        }
    }
}

impl Display for Tuned<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(
            out,
            "{}: {}",
            self.fit.name,
            if self.has_settled {
                "settled"
            } else {
                "not settled"
            }
        )?;
        self.estimates().try_for_each(|own| {
            writeln!(
                out,
                "  value    {} = {} {}",
                own.name,
                number(own.value),
                own.doubt()
            )
        })?;
        self.columns()
            .zip(&self.left)
            .try_for_each(|((data, column), own)| {
                writeln!(out, "  error    {data}, {column}: {}", own.in_words())
            })
    }
}

/// Of the column with this index.
pub(super) fn overlay_file(index: usize) -> String {
    format!("overlay-{}.svg", index + 1)
}

pub fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|own| own * own).sum::<f64>() / count).sqrt()
}
