//! An entry under a script line's key `joints`: a goal for joints or inputs.

use crate::checks::refuse;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{self, matches_pattern};
use lodestone_model::{Body, JointGoal, Sine};
use lodestone_physics::multibody::DriveMode;
use schemars::JsonSchema;
use serde::Deserialize;

/// A goal for a joint or an input. It has exactly one of the first five keys.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JointGoalSpec {
    /// A position for the joint's servo, in rad or m.
    position: Option<f64>,
    /// A velocity for the joint's servo, in rad/s or m/s.
    velocity: Option<f64>,
    /// A torque or a force on the joint, in N·m or N.
    effort: Option<f64>,
    /// A voltage for the joint's motor, in V.
    voltage: Option<f64>,
    /// A value for an input.
    value: Option<f64>,
    /// The time, in s, over which the goal ramps from the present value. The default is 0.
    over_s: Option<f64>,
    /// Whether the ramp is a cubic step rather than a straight line.
    #[serde(default)]
    smooth: bool,
    /// A sine wave that is added to the goal.
    sine: Option<Sine>,
}

impl JointGoalSpec {
    /// Returns a goal for each of the body's joints or inputs that `pattern` matches.
    pub fn goals(&self, body: &Body, pattern: &str) -> Result<Vec<JointGoal>, KeyError> {
        let (mode, target) = self.mode_and_target()?;
        if self.smooth && self.over_s.is_none() {
            return refuse("smooth", "this goes with `over_s`");
        }
        if let Some(sine) = self.sine {
            check::positive("sine.period_s", sine.period_s)?;
        }
        let over_s = check::time("over_s", self.over_s.unwrap_or(0.0))?;

        let linkage = &body.mechanism.linkage;
        let mut names: Vec<&str> = match mode {
            Some(_) => linkage.axes.iter().map(|axis| axis.name.as_str()).collect(),
            None => linkage.inputs.iter().map(String::as_str).collect(),
        };
        names.retain(|name| !name.is_empty() && matches_pattern(pattern, name));
        if names.is_empty() {
            // A name that matches nothing goes on, to be refused with the nearest one.
            names.push(pattern);
        }
        let mut goals = Vec::new();
        for name in names {
            let goal = JointGoal {
                name: name.into(),
                mode,
                target,
                over_s,
                is_smooth: self.smooth,
                sine: self.sine,
            };
            goal.index_in(body).at_key("")?;
            goals.push(goal);
        }
        Ok(goals)
    }

    /// Returns the drive mode, which an input does not have, and the target value.
    fn mode_and_target(&self) -> Result<(Option<DriveMode>, f64), KeyError> {
        let targets = [
            self.position,
            self.velocity,
            self.effort,
            self.voltage,
            self.value,
        ];
        match targets {
            [Some(target), None, None, None, None] => Ok((Some(DriveMode::Position), target)),
            [None, Some(target), None, None, None] => Ok((Some(DriveMode::Velocity), target)),
            [None, None, Some(target), None, None] => Ok((Some(DriveMode::Effort), target)),
            [None, None, None, Some(target), None] => Ok((Some(DriveMode::Voltage), target)),
            [None, None, None, None, Some(target)] => Ok((None, target)),
            _ => refuse(
                "",
                "give exactly one of position, velocity, effort, voltage, or an input's value",
            ),
        }
    }
}
