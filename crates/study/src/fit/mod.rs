//! Tunes values of a scenario until it matches what was measured.

mod data;
mod solver;
mod tuned;

use crate::subject::{Subject, Values, divided, settings, unknown_field};
use data::Samples;
use indexmap::IndexMap;
use lodestone_model::{Document, Scenario, unknown};
use lodestone_report::{Probes, ReportError, value_at};
use rayon::prelude::*;
use serde::Deserialize;
use solver::{MAX_PARAMETERS, Point, Problem};
use std::ops::ControlFlow;
use std::path::Path;
use tuned::{Misfit, Tuned};

/// A command line's `--set` of any other key goes to the scenario.
const KEYS: [&str; 5] = ["scenario", "set", "parameters", "spread", "tests"];
/// Of the first trials, for each parameter; and how many of the best are followed downhill.
const TRIALS: usize = 24;
const FOLLOWED: usize = 3;
/// Of one test, which is run some hundreds of times.
const MAX_TICKS: f64 = 1e6;
pub const FIT_FILE: &str = "fit.json";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FitSpec {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    description: String,
    scenario: String,
    #[serde(default)]
    set: Values,
    parameters: IndexMap<String, Parameter>,
    spread: Option<f64>,
    tests: Vec<TestSpec>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameter {
    /// `None` takes its name for the path.
    path: Option<String>,
    start: f64,
    min: Option<f64>,
    max: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TestSpec {
    data: String,
    #[serde(default)]
    set: Values,
    time: Option<String>,
    /// The data's time at the scenario's start. Earlier readings are left out.
    #[serde(default)]
    time_zero: f64,
    /// By column, the time's included: what one of its units is in SI.
    #[serde(default)]
    scale: IndexMap<String, f64>,
    /// The scenario's field, by the data's column or field.
    columns: IndexMap<String, String>,
}

struct Test {
    scenario: Scenario,
    /// One for each column.
    measured: Vec<Samples>,
}

/// Parameters are tuned by the logarithms of their sizes, so none changes its sign.
pub struct Fit {
    pub name: String,
    spec: FitSpec,
    subject: Subject,
    tests: Vec<Test>,
    bounds: [Point; 2],
}

impl Fit {
    pub fn load(path: &Path, given: &[String]) -> Result<Self, ReportError> {
        let (own, of_scenario) = divided(given, &KEYS);
        let document = Document::at(path, &own)?;
        let spec: FitSpec = document.parse()?;
        let refuse = |keys: &[&str], cause: String| Err(document.error(keys, cause).into());
        if !(1..=MAX_PARAMETERS).contains(&spec.parameters.len()) {
            return refuse(&["parameters"], format!("a fit has from 1 to {MAX_PARAMETERS} parameters"));
        } else if spec.tests.is_empty() || spec.tests.iter().any(|own| own.columns.is_empty()) {
            return refuse(&["tests"], "a fit needs tests, each with at least one of `columns`".into());
        } else if spec.spread.is_some_and(|own| !(1.0..=1e6).contains(&own)) {
            return refuse(&["spread"], "it is a factor, from 1 to 1e6".into());
        }
        let subject = Subject::load(&document, &spec.scenario, &spec.set, of_scenario, None)?;
        let mut bounds = [f64::MIN, f64::MAX].map(|own| Point::repeat(spec.parameters.len(), own));
        for (index, (name, own @ Parameter { start, min, max, .. })) in spec.parameters.iter().enumerate() {
            let [least, most] = [min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX)];
            if *start == 0.0 || !(least..=most).contains(start) || least == most {
                return refuse(
                    &["parameters", name],
                    "its start is not zero, and lies between a min and a greater max".into(),
                );
            } else if let Err(cause) = subject.scenario.with(&[own.setting(name, *start)]) {
                return refuse(&["parameters", name], cause.to_string());
            }
            let sizes = [least, most].map(|own| (own * start.signum()).max(f64::MIN_POSITIVE).ln());
            (bounds[0][index], bounds[1][index]) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
        }
        let mut tests = Vec::new();
        for (index, own) in spec.tests.iter().enumerate() {
            let (place, file) = (index.to_string(), document.path("tests", &own.data));
            let names = || own.columns.keys().map(String::as_str).chain([own.time()]);
            if let Some(name) = own.scale.keys().find(|name| names().all(|own| own != *name)) {
                return refuse(&["tests", &place, "scale"], unknown("column", name, names()));
            } else if own.scale_of(own.time()) <= 0.0 {
                return refuse(&["tests", &place, "scale"], "that of the time is above 0".into());
            }
            let measured = data::read(&file, own)?;
            let end_s = measured.iter().filter_map(|own| own.last()).fold(0.0, |most, own| own[0].max(most));
            let whole = [format!("duration_s={}", end_s.min(MAX_TICKS)), "stop=null".into()];
            let scenario = subject.scenario.with(&Vec::from_iter(settings(&own.set).chain(whole)));
            let scenario = scenario.map_err(|cause| document.error(&["tests", &place], cause))?;
            if end_s > MAX_TICKS * scenario.world.tick_s().min(1.0) {
                let advice = "if they do not count seconds from the start, give `time_zero` or `scale`";
                return refuse(
                    &["tests", &place],
                    format!("its times go on to {end_s} s, over {MAX_TICKS} ticks; {advice}"),
                );
            } else if let Some((column, cause)) = unknown_field(&scenario, own.columns.values()) {
                return refuse(
                    &["tests", &place, "columns", own.columns.get_index(column).map_or("", |own| own.0)],
                    cause,
                );
            }
            tests.push(Test { scenario, measured });
        }
        Ok(Self { name: document.name(), spec, subject, tests, bounds })
    }

    /// On the threads of [`crate::on_threads`]. `ran` is told of each set of values that has been tried.
    pub fn run(&self, ran: impl Fn() + Sync) -> Result<Tuned<'_>, String> {
        let errors = |point: &Point| self.errors(point).inspect(|_| ran());
        let scaled = |all: Vec<Vec<f64>>, scales: &[f64]| {
            Point::from_vec(
                all.iter().zip(scales).flat_map(|(own, scale)| own.iter().map(move |own| own / scale)).collect(),
            )
        };
        let sizes = Vec::from_iter(self.measured().map(|own| {
            let mean = own.iter().map(|own| own[1]).sum::<f64>() / own.len() as f64;
            let spread = rms(own.iter().map(|own| own[1] - mean));
            if spread > 0.0 { spread } else { mean.abs().max(1.0) }
        }));
        // A blow that comes at the wrong time is no better for being nearer, but its running sum is.
        let summed = |point: &Point| {
            let running = |own: Vec<f64>| {
                let count = own.len() as f64;
                own.into_iter()
                    .scan(0.0, |sum, own| {
                        *sum += own / count;
                        Some(*sum)
                    })
                    .collect()
            };
            errors(point).map(|all| scaled(all.into_iter().map(running).collect(), &sizes))
        };
        let (rough, start) = (Problem { residuals: &summed, bounds: &self.bounds }, self.start());
        let trials = rough.trials(&start, self.spec.spread.unwrap_or(4.0).ln(), TRIALS * start.len());
        let followed: Vec<_> =
            trials.into_par_iter().take(FOLLOWED).filter_map(|own| rough.descend(own, 1e-2, 30)).collect();
        let best = followed.into_iter().min_by(|a, b| a.residuals.norm().total_cmp(&b.residuals.norm()));
        let unrunnable = || {
            let cause = self.tests.iter().zip(&self.spec.tests).find_map(|own| self.simulate(own, &start).err());
            format!("no values near the start can be run: {}", cause.unwrap_or_default())
        };
        let (mut point, mut scales) = (best.ok_or_else(unrunnable)?.point, sizes.clone());
        // The second round weighs each column by its own noise, which the first has shown.
        for is_last in [false, true] {
            let weighed = |point: &Point| errors(point).map(|all| scaled(all, &scales));
            let problem = Problem { residuals: &weighed, bounds: &self.bounds };
            let solution = problem.descend(point, 1e-6, 60).ok_or_else(unrunnable)?;
            let left = errors(&solution.point).ok_or_else(unrunnable)?;
            let left = Vec::from_iter(left.iter().zip(&sizes).map(|(own, size)| Misfit::new(own, *size)));
            if is_last {
                return Ok(Tuned::new(self, &solution, &problem.slopes(&solution.point, &solution.residuals), left));
            }
            (point, scales) =
                (solution.point, left.iter().zip(&sizes).map(|(own, size)| own.rms.max(1e-6 * size)).collect());
        }
        Err(unrunnable())
    }

    fn start(&self) -> Point {
        Point::from_vec(self.spec.parameters.values().map(|own| own.start.abs().ln()).collect())
    }

    fn values<'a>(&'a self, point: &'a Point) -> impl Iterator<Item = f64> {
        self.spec.parameters.values().zip(point).map(|(own, size)| size.exp().copysign(own.start))
    }

    fn settings(&self, point: &Point) -> Vec<String> {
        self.spec
            .parameters
            .iter()
            .zip(self.values(point))
            .map(|((name, own), value)| own.setting(name, value))
            .collect()
    }

    /// Every test's columns in turn.
    fn measured(&self) -> impl Iterator<Item = &Samples> {
        self.tests.iter().flat_map(|own| &own.measured)
    }

    /// The same, as simulated.
    fn simulated(&self, point: &Point) -> Option<Vec<Samples>> {
        let all: Option<Vec<_>> =
            self.tests.par_iter().zip(&self.spec.tests).map(|own| self.simulate(own, point).ok()).collect();
        all.map(|own| own.concat())
    }

    fn errors(&self, point: &Point) -> Option<Vec<Vec<f64>>> {
        let of = |(simulated, measured): (Samples, &Samples)| {
            measured
                .iter()
                .map(|&[time_s, value]| Some(value_at(&simulated, time_s) - value).filter(|own| own.is_finite()))
                .collect()
        };
        self.simulated(point)?.into_iter().zip(self.measured()).map(of).collect()
    }

    fn simulate(&self, (test, spec): (&Test, &TestSpec), point: &Point) -> Result<Vec<Samples>, String> {
        let scenario = test.scenario.with(&self.settings(point)).map_err(|cause| cause.to_string())?;
        let (mut probes, mut has_ended) = (Probes::new(&scenario.world, spec.columns.values()), false);
        let mut all = vec![Samples::new(); spec.columns.len()];
        let summary = lodestone_sim::run(&scenario, None, |finished| {
            let time_s = finished.world.time_s(finished.tick.index);
            for (samples, &value) in all.iter_mut().zip(probes.read(finished)) {
                samples.extend(value.is_finite().then_some([time_s, value]));
            }
            has_ended = scenario.last_tick == Some(finished.tick.index);
            ControlFlow::Continue(())
        });
        match all.iter().zip(spec.columns.values()).find(|own| own.0.is_empty()) {
            _ if !has_ended => Err(summary.failures.join("; ")),
            Some((_, field)) => Err(format!("{field} never has a value")),
            None => Ok(all),
        }
    }
}

impl TestSpec {
    fn time(&self) -> &str {
        self.time.as_deref().unwrap_or("t")
    }

    fn scale_of(&self, column: &str) -> f64 {
        self.scale.get(column).copied().unwrap_or(1.0)
    }
}

impl Parameter {
    fn setting(&self, name: &str, value: f64) -> String {
        format!("{}={value:?}", self.path.as_deref().unwrap_or(name))
    }
}

fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|own| own * own).sum::<f64>() / count).sqrt()
}
