//! Tunes values of a scenario until it matches what was measured.

mod data;
mod run;
mod solver;
mod spec;
mod tuned;

use crate::folder::{Owner, unusable};
use crate::subject::{Subject, divided, settings, unknown_field};
use data::Samples;
use lodestone_input::{Document, InputError, unknown};
use lodestone_model::Scenario;
use lodestone_report::{Probes, ReportError, value_at};
use lodestone_scenario::with_settings;
use rayon::prelude::*;
use solver::{MAX_PARAMETERS, Point};
use spec::{FitSpec, KEYS, Parameter, TestSpec};
use std::ops::ControlFlow;
use std::path::Path;

/// Of one test, which is run some hundreds of times.
const MAX_TICKS: f64 = 1e6;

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
            return refuse(
                &["parameters"],
                format!("a fit has from 1 to {MAX_PARAMETERS} parameters"),
            );
        } else if spec.tests.is_empty() || spec.tests.iter().any(|own| own.columns.is_empty()) {
            return refuse(
                &["tests"],
                "a fit needs tests, each with at least one of `columns`".into(),
            );
        } else if spec.spread.is_some_and(|own| !(1.0..=1e6).contains(&own)) {
            return refuse(&["spread"], "it is a factor, from 1 to 1e6".into());
        }
        let subject = Subject::load(&document, &spec.scenario, &spec.set, of_scenario, None)?;
        let mut bounds = [f64::MIN, f64::MAX].map(|own| Point::repeat(spec.parameters.len(), own));
        for (
            index,
            (
                name,
                own @ Parameter {
                    start, min, max, ..
                },
            ),
        ) in spec.parameters.iter().enumerate()
        {
            let [least, most] = [min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX)];
            if *start == 0.0 || !(least..=most).contains(start) || least == most {
                return refuse(
                    &["parameters", name],
                    "its start is not zero, and lies between a min and a greater max".into(),
                );
            } else if let Err(cause) =
                with_settings(&subject.scenario, &[own.setting(name, *start)])
            {
                return refuse(&["parameters", name], cause.to_string());
            }
            let sizes = [least, most].map(|own| (own * start.signum()).max(f64::MIN_POSITIVE).ln());
            (bounds[0][index], bounds[1][index]) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
        }
        let mut tests = Vec::new();
        for (index, own) in spec.tests.iter().enumerate() {
            let (place, file) = (index.to_string(), document.path("tests", &own.data));
            let names = || own.columns.keys().map(String::as_str).chain([own.time()]);
            if let Some(name) = own
                .scale
                .keys()
                .find(|name| names().all(|own| own != *name))
            {
                return refuse(
                    &["tests", &place, "scale"],
                    unknown("column", name, names()),
                );
            } else if own.scale_of(own.time()) <= 0.0 {
                return refuse(
                    &["tests", &place, "scale"],
                    "that of the time is above 0".into(),
                );
            }
            let measured = data::read(&file, own)?;
            let end_s = measured
                .iter()
                .filter_map(|own| own.last())
                .fold(0.0, |most, own| own[0].max(most));
            let whole = [
                format!("duration_s={}", end_s.min(MAX_TICKS)),
                "stop=null".into(),
            ];
            let scenario = with_settings(
                &subject.scenario,
                &Vec::from_iter(settings(&own.set).chain(whole)),
            );
            let scenario = scenario.map_err(|cause| document.error(&["tests", &place], cause))?;
            if end_s > MAX_TICKS * scenario.world.tick_s().min(1.0) {
                let advice =
                    "if they do not count seconds from the start, give `time_zero` or `scale`";
                return refuse(
                    &["tests", &place],
                    format!("its times go on to {end_s} s, over {MAX_TICKS} ticks; {advice}"),
                );
            } else if let Some((column, cause)) = unknown_field(&scenario, own.columns.values()) {
                return refuse(
                    &[
                        "tests",
                        &place,
                        "columns",
                        own.columns.get_index(column).map_or("", |own| own.0),
                    ],
                    cause,
                );
            }
            tests.push(Test { scenario, measured });
        }
        Ok(Self {
            name: document.name(),
            spec,
            subject,
            tests,
            bounds,
        })
    }

    /// Makes the folder for its results. One that has results is refused, unless they are a fit's and `replaces` is set.
    pub fn claim(&self, folder: &Path, replaces: bool) -> Result<(), InputError> {
        let is_of_another = Owner::Fit.finds_another_in(folder);
        if is_of_another || !replaces && Owner::Fit.has_results_in(folder) {
            let advice = if is_of_another {
                ""
            } else {
                ", or replace them with --force"
            };
            return Err(InputError::new(
                folder.display(),
                format!("this folder holds results already; choose another{advice}"),
            ));
        }
        let overlays = (0..self.measured().count()).map(tuned::overlay_file);
        let names = Vec::from_iter(overlays.chain([lodestone_record::REPORT_FILE.into()]));
        Owner::Fit.check_not_in_the_way(folder, &names)?;
        std::fs::create_dir_all(folder).map_err(|cause| unusable(folder, cause))
    }

    fn start(&self) -> Point {
        Point::from_vec(
            self.spec
                .parameters
                .values()
                .map(|own| own.start.abs().ln())
                .collect(),
        )
    }

    fn values<'a>(&'a self, point: &'a Point) -> impl Iterator<Item = f64> {
        self.spec
            .parameters
            .values()
            .zip(point)
            .map(|(own, size)| size.exp().copysign(own.start))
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
        let all: Option<Vec<_>> = self
            .tests
            .par_iter()
            .zip(&self.spec.tests)
            .map(|own| self.simulate(own, point).ok())
            .collect();
        all.map(|own| own.concat())
    }

    fn errors(&self, point: &Point) -> Option<Vec<Vec<f64>>> {
        let of = |(simulated, measured): (Samples, &Samples)| {
            measured
                .iter()
                .map(|&[time_s, value]| {
                    Some(value_at(&simulated, time_s) - value).filter(|own| own.is_finite())
                })
                .collect()
        };
        self.simulated(point)?
            .into_iter()
            .zip(self.measured())
            .map(of)
            .collect()
    }

    /// Those of every test, when it is run with these values.
    fn warnings(&self, point: &Point) -> Vec<String> {
        let mut warnings = indexmap::IndexSet::new();
        for scenario in self
            .tests
            .iter()
            .filter_map(|test| with_settings(&test.scenario, &self.settings(point)).ok())
        {
            warnings
                .extend(lodestone::run(&scenario, None, |_| ControlFlow::Continue(())).warnings);
        }
        warnings.into_iter().collect()
    }

    fn simulate(
        &self,
        (test, spec): (&Test, &TestSpec),
        point: &Point,
    ) -> Result<Vec<Samples>, String> {
        let scenario = with_settings(&test.scenario, &self.settings(point))
            .map_err(|cause| cause.to_string())?;
        let (mut probes, mut has_ended) =
            (Probes::new(&scenario.world, spec.columns.values()), false);
        let mut all = vec![Samples::new(); spec.columns.len()];
        let summary = lodestone::run(&scenario, None, |finished| {
            let time_s = finished.world.time_s(finished.tick.index);
            for (samples, &value) in all.iter_mut().zip(probes.read(finished)) {
                samples.extend(value.is_finite().then_some([time_s, value]));
            }
            has_ended = scenario.last_tick == Some(finished.tick.index);
            ControlFlow::Continue(())
        });
        match all
            .iter()
            .zip(spec.columns.values())
            .find(|own| own.0.is_empty())
        {
            _ if !has_ended => Err(summary.failures.join("; ")),
            Some((_, field)) => Err(format!("{field} never has a value")),
            None => Ok(all),
        }
    }
}
