//! What a fit found: in words, as JSON, and as pictures.

use super::Fit;
use super::solver::{Point, Solution};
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

pub struct Tuned<'a> {
    fit: &'a Fit,
    point: Point,
    /// Of the logarithms.
    covariance: DMatrix<f64>,
    /// The RMS of each column's errors.
    left: Vec<f64>,
    pub has_settled: bool,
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
    pub(super) fn new(fit: &'a Fit, solution: &Solution, slopes: &DMatrix<f64>, left: Vec<f64>) -> Self {
        let (count, point) = (solution.point.len(), solution.point.clone());
        let variance = solution.residuals.norm_squared() / solution.residuals.len().saturating_sub(count).max(1) as f64;
        // The faint prior leaves a parameter that nothing depends on with a great variance, and the others with theirs.
        let information = slopes.tr_mul(slopes) / variance.max(1e-12) + DMatrix::identity(count, count) * 1e-4;
        let covariance = information.try_inverse().unwrap_or_else(|| DMatrix::identity(count, count) * 1e4);
        Self { fit, point, covariance, left, has_settled: solution.has_settled }
    }

    /// Returns the files that it wrote.
    pub fn save(&self, folder: &Path) -> Result<Vec<PathBuf>, ReportError> {
        let (mut files, mut pictures) = (Vec::new(), String::new());
        let mut write = |name: String, text: &str| {
            files.push(folder.join(&name));
            save(&folder.join(name), |out| Ok(out.write_all(text.as_bytes())?))
        };
        write("fit.json".into(), &format!("{:#}\n", self.json()))?;
        for (index, overlay) in self.overlays().into_iter().enumerate() {
            let svg = overlay.svg()?;
            write(format!("overlay-{}.svg", index + 1), &svg)?;
            pictures += &svg;
        }
        let rows =
            self.estimates().map(|own| ("", [own.name.clone(), number(own.start), number(own.value), own.doubt()]));
        let left = Vec::from_iter(
            self.columns()
                .zip(&self.left)
                .map(|((data, column), rms)| ("", [data.clone(), column.clone(), number(*rms)])),
        );
        let values = note(&self.fit.spec.description)
            + &table(["Parameter", "Start", "Value", "Uncertainty (1σ)"], Vec::from_iter(rows).into_iter())
            + &table(["Data", "Column", "RMS error"], left.into_iter())
            + &format!("<pre>{}</pre>", escape(&self.command()));
        let mut page = Vec::new();
        write_plain_page(&mut page, &self.fit.name, &[("Values", values), ("Measured and simulated", pictures)])?;
        write(lodestone_sim::REPORT_FILE.into(), &String::from_utf8_lossy(&page))?;
        Ok(files)
    }

    fn command(&self) -> String {
        self.fit.subject.command(&self.fit.settings(&self.point))
    }

    /// Each with the name of its data.
    fn columns(&self) -> impl Iterator<Item = (&String, &String)> {
        self.fit.spec.tests.iter().flat_map(|test| test.columns.keys().map(|column| (&test.data, column)))
    }

    fn estimates(&self) -> impl Iterator<Item = Estimate<'_>> {
        let all = self.fit.spec.parameters.iter().zip(self.fit.values(&self.point)).enumerate();
        all.map(|(index, ((name, own), value))| Estimate {
            name,
            start: own.start,
            value,
            uncertainty: Some(self.covariance[(index, index)].sqrt())
                .filter(|own| *own < UNKNOWN)
                .map(|own| own * value.abs()),
            is_at_bound: self.fit.bounds.iter().any(|own| own[index] == self.point[index]),
        })
    }

    fn json(&self) -> Value {
        let parameters: Map<String, Value> = self
            .estimates()
            .map(|own| (own.name.clone(), json!({"start": own.start, "value": own.value, "uncertainty": own.uncertainty, "at_bound": own.is_at_bound})))
            .collect();
        let (covariance, all) = (&self.covariance, 0..self.point.len());
        let correlation = |a: usize| {
            Vec::from_iter(all.clone().map(|b| covariance[(a, b)] / (covariance[(a, a)] * covariance[(b, b)]).sqrt()))
        };
        let errors = self
            .columns()
            .zip(&self.left)
            .map(|((data, column), rms)| json!({"data": data, "column": column, "rms": rms}));
        json!({
            "version": FIT_VERSION, "settled": self.has_settled, "parameters": parameters,
            "correlation": Vec::from_iter(all.clone().map(correlation)), "errors": Vec::from_iter(errors), "command": self.command(),
        })
    }

    fn overlays(&self) -> Vec<Scatter> {
        let [tuned, first] = [&self.point, &self.fit.start()].map(|own| self.fit.simulated(own).unwrap_or_default());
        let overlay = |index: usize, measured: &Vec<[f64; 2]>, (data, column): (&String, &String)| {
            let curves = [
                (data.as_str(), Some(measured), Some(1.3)),
                ("tuned", tuned.get(index), None),
                ("at the start", first.get(index), None),
            ];
            let series = curves.into_iter().filter_map(|(label, points, dot_radius)| {
                let points = points?.iter().step_by(points?.len().div_ceil(MAX_DRAWN).max(1)).copied().collect();
                Some(Series { label: label.into(), points, dot_radius })
            });
            Scatter { labels: ["time (s)".into(), column.clone()], series: series.collect(), size: [720, 340] }
        };
        self.fit.measured().zip(self.columns()).enumerate().map(|(index, own)| overlay(index, own.0, own.1)).collect()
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
        writeln!(out, "{}: {}", self.fit.name, if self.has_settled { "settled" } else { "not settled" })?;
        self.estimates()
            .try_for_each(|own| writeln!(out, "  value    {} = {} {}", own.name, number(own.value), own.doubt()))?;
        self.columns()
            .zip(&self.left)
            .try_for_each(|((data, column), rms)| writeln!(out, "  error    {data}, {column}: {} RMS", number(*rms)))
    }
}
