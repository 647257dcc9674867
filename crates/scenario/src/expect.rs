//! An entry of a scenario's `expect` list: what is measured, when, and within which bounds.

use crate::checks::{index_of, refuse};
use crate::measure::MeasureSpec;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::{CheckTime, CheckedQuantity, Expectation, World, check};
use schemars::JsonSchema;
use serde::Deserialize;

/// An expectation: what is measured, when, and the bounds that it must keep.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectSpec {
    /// The name of a signal, in place of a body and a measure.
    signal: Option<String>,
    /// The name of the body that is measured.
    body: Option<String>,
    /// The quantity that is measured.
    #[schemars(extend("enum" = crate::measure::MEASURES))]
    measure: Option<String>,
    /// The link that is measured. The default is the root.
    link: Option<String>,
    /// The joint, for `joint_position` and `joint_velocity`.
    joint: Option<String>,
    /// The load sensor, for `sensor_force_n` and `sensor_torque_n_m`.
    sensor: Option<String>,
    /// The frame that the body is seen from, as `BODY` or `BODY/LINK`. The default is the world.
    frame: Option<String>,
    /// The second body of a separation or a latching, or the one that `target` is taken from.
    other: Option<String>,
    /// What an error is measured from: a position in m, a quaternion, or a distance in m.
    target: Option<Vec<f64>>,
    /// The time at which the value is judged, in s. The default is the end of the run.
    at_s: Option<f64>,
    /// A level. What is judged is then the time, in s, at which the value first passes it.
    first_reaches: Option<f64>,
    /// Whether the greatest value of the run is judged.
    #[serde(default)]
    peak: bool,
    /// The time, in s, before which `peak` leaves values out. The default is 0.
    from_s: Option<f64>,
    /// The expected value, which goes with `within`.
    equals: Option<f64>,
    /// How far from `equals` the value may be.
    within: Option<f64>,
    /// A lower bound on the value.
    at_least: Option<f64>,
    /// An upper bound on the value.
    at_most: Option<f64>,
}

impl ExpectSpec {
    /// Checks the entry against a world that has every body of the run.
    pub fn expectation(&self, world: &World) -> Result<Expectation, KeyError> {
        let (subject, subject_label) = self.subject(world)?;
        let (when, label) = self.when(&subject_label)?;
        let mut at_least = self.at_least;
        let mut at_most = self.at_most;
        let wanted = match (self.equals, self.within, at_least, at_most) {
            (Some(value), Some(within), None, None) => {
                check::not_negative("within", within)?;
                at_least = Some(value - within);
                at_most = Some(value + within);
                format!("{value} ± {within}")
            }
            (None, None, Some(min), Some(max)) => format!("{min} to {max}"),
            (None, None, Some(min), None) => format!("≥ {min}"),
            (None, None, None, Some(max)) => format!("≤ {max}"),
            _ => return refuse("", "give equals with within, or at_least, at_most or both"),
        };
        Ok(Expectation {
            label,
            subject,
            when,
            at_least,
            at_most,
            bounds_text: wanted,
        })
    }

    /// Returns what is judged, and its name in the run's summary.
    fn subject(&self, world: &World) -> Result<(CheckedQuantity, String), KeyError> {
        if let Some(name) = &self.signal {
            let measure_keys = [
                &self.body,
                &self.measure,
                &self.link,
                &self.joint,
                &self.sensor,
                &self.frame,
                &self.other,
            ];
            if measure_keys.iter().any(|key| key.is_some()) || self.target.is_some() {
                return refuse(
                    "signal",
                    "a signal stands in place of a body and its measure",
                );
            }
            let index = index_of("signal", name, &world.logic_names.signals).at_key("signal")?;
            return Ok((CheckedQuantity::Signal(index), name.clone()));
        }
        let spec = MeasureSpec {
            body: self.body.clone().ok_or("missing key `body`").at_key("")?,
            measure: self
                .measure
                .clone()
                .ok_or("missing key `measure`")
                .at_key("")?,
            link: self.link.clone(),
            joint: self.joint.clone(),
            sensor: self.sensor.clone(),
            frame: self.frame.clone(),
            other: self.other.clone(),
            target: self.target.clone(),
            resolution: None,
        };
        Ok((
            CheckedQuantity::Measured(spec.measured(world)?.into()),
            spec.label(),
        ))
    }

    /// Returns when the subject is judged, and the whole expectation's label.
    fn when(&self, subject: &str) -> Result<(CheckTime, String), KeyError> {
        if self.from_s.is_some() && !self.peak {
            return refuse("from_s", "this goes with `peak: true`");
        }
        match (self.at_s, self.first_reaches, self.peak) {
            (None, None, false) => Ok((CheckTime::End, format!("{subject} at the end"))),
            (Some(at_s), None, false) => {
                check::time("at_s", at_s)?;
                Ok((CheckTime::At(at_s), format!("{subject} at {at_s} s")))
            }
            (None, Some(level), false) => {
                let label = format!("time_s when {subject} reaches {level}");
                Ok((CheckTime::FirstReaches(level), label))
            }
            (None, None, true) => {
                let from_s = check::time("from_s", self.from_s.unwrap_or(0.0))?;
                let mut label = format!("{subject} at its peak");
                if self.from_s.is_some() {
                    label += &format!(" from {from_s} s");
                }
                Ok((CheckTime::Peak(from_s), label))
            }
            _ => refuse("", "give at most one of at_s, first_reaches and peak"),
        }
    }
}
