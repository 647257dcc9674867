//! An entry of a scenario's `expect` list.

use super::measure::MeasureSpec;
use lodestone_input::{Fault, Under, unknown};
use lodestone_model::{Expectation, Subject, When, World, check};
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectSpec {
    signal: Option<String>,
    body: Option<String>,
    link: Option<String>,
    joint: Option<String>,
    sensor: Option<String>,
    frame: Option<String>,
    measure: Option<String>,
    other: Option<String>,
    target: Option<Vec<f64>>,
    at_s: Option<f64>,
    first_reaches: Option<f64>,
    #[serde(default)]
    peak: bool,
    from_s: Option<f64>,
    equals: Option<f64>,
    within: Option<f64>,
    at_least: Option<f64>,
    at_most: Option<f64>,
}

impl ExpectSpec {
    pub fn expectation(&self, world: &World) -> Result<Expectation, Fault> {
        let (judged, subject) = self.subject(world)?;
        let (when, label) = match (self.at_s, self.first_reaches, self.peak) {
            (_, _, false) if self.from_s.is_some() => {
                return Err(Fault::new("from_s", "this goes with `peak: true`"));
            }
            (None, None, false) => (When::End, format!("{subject} at the end")),
            (Some(at_s), None, false) => (
                When::At(check::time("at_s", at_s)?),
                format!("{subject} at {at_s} s"),
            ),
            (None, Some(level), false) => (
                When::FirstReaches(level),
                format!("time_s when {subject} reaches {level}"),
            ),
            (None, None, true) => {
                let since = self
                    .from_s
                    .map(|from_s| format!(" from {from_s} s"))
                    .unwrap_or_default();
                (
                    When::Peak(check::time("from_s", self.from_s.unwrap_or(0.0))?),
                    format!("{subject} at its peak{since}"),
                )
            }
            _ => {
                return Err(Fault::new(
                    "",
                    "give at most one of at_s, first_reaches and peak",
                ));
            }
        };
        let (at_least, at_most, wanted) =
            match (self.equals, self.within, self.at_least, self.at_most) {
                (Some(value), Some(within), None, None) => {
                    check::not_negative("within", within)?;
                    (
                        Some(value - within),
                        Some(value + within),
                        format!("{value} ± {within}"),
                    )
                }
                (None, None, Some(least), Some(most)) => {
                    (Some(least), Some(most), format!("{least} to {most}"))
                }
                (None, None, Some(least), None) => (Some(least), None, format!("≥ {least}")),
                (None, None, None, Some(most)) => (None, Some(most), format!("≤ {most}")),
                _ => {
                    return Err(Fault::new(
                        "",
                        "give equals with within, or at_least, at_most or both",
                    ));
                }
            };
        Ok(Expectation {
            label,
            subject: judged,
            when,
            at_least,
            at_most,
            wanted,
        })
    }

    fn subject(&self, world: &World) -> Result<(Subject, String), Fault> {
        let Self {
            link,
            joint,
            sensor,
            frame,
            other,
            target,
            ..
        } = self.clone();
        match (&self.signal, self.body.clone(), self.measure.clone()) {
            (None, Some(body), Some(measure)) => {
                let spec = MeasureSpec {
                    body,
                    link,
                    joint,
                    sensor,
                    frame,
                    measure,
                    other,
                    target,
                    resolution: None,
                };
                Ok((
                    Subject::Measured(spec.measured(world)?.into()),
                    spec.in_words(),
                ))
            }
            (Some(name), None, None)
                if [link, joint, sensor, frame, other]
                    .iter()
                    .all(Option::is_none)
                    && target.is_none() =>
            {
                let names = || world.logic_names.signals.iter().map(String::as_str);
                let index = names()
                    .position(|own| own == name)
                    .ok_or_else(|| unknown("signal", name, names()));
                Ok((Subject::Signal(index.under("signal")?), name.clone()))
            }
            (Some(_), ..) => Err(Fault::new(
                "signal",
                "a signal stands in place of a body and its measure",
            )),
            (None, None, _) => Err(Fault::new("", "missing key `body`")),
            (None, _, None) => Err(Fault::new("", "missing key `measure`")),
        }
    }
}
