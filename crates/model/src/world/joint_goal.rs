//! Goals for a body's actuators and inputs.

use crate::{Body, unknown};
use lodestone_physics::multibody::{DriveMode, JointKind};
use serde::{Deserialize, Serialize};

const MAX_GOAL: f64 = 1e9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointGoal {
    /// Of a joint's axis, or of an input.
    pub name: String,
    /// `None` for an input.
    pub mode: Option<DriveMode>,
    pub target: f64,
    /// How long to ramp from the present value.
    pub over_s: f64,
    /// The ramp is a cubic step, which starts and ends at rest.
    #[serde(default)]
    pub is_smooth: bool,
    /// Added to the target.
    pub sine: Option<Sine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sine {
    pub amplitude: f64,
    pub period_s: f64,
    /// `None` goes on for good.
    pub cycles: Option<f64>,
}

impl JointGoal {
    pub fn step(name: &str, mode: Option<DriveMode>, target: f64) -> Self {
        Self { name: name.into(), mode, target, over_s: 0.0, is_smooth: false, sine: None }
    }

    /// Its axis's index, or its input's. The error says why this body cannot take it.
    pub fn index_in(&self, body: &Body) -> Result<usize, String> {
        let (linkage, name) = (&body.mechanism.linkage, &self.name);
        if !(-MAX_GOAL..=MAX_GOAL).contains(&self.target) {
            return Err(format!("the goal for '{name}' must be a number within ±{MAX_GOAL:e}, got {:?}", self.target));
        }
        let Some(mode) = self.mode else {
            let inputs = || linkage.inputs.iter().map(String::as_str);
            return inputs().position(|input| input == name).ok_or_else(|| unknown("input", name, inputs()));
        };
        let axis = body.axis(name)?;
        let is_ball = linkage.joints.iter().any(|joint| joint.kind == JointKind::Ball && joint.axes().contains(&axis));
        match mode {
            DriveMode::Voltage if linkage.axes[axis].motor.is_none() => {
                Err(format!("joint '{name}' has no motor to take a voltage"))
            }
            DriveMode::Position if is_ball => {
                Err(format!("'{name}' is part of a ball joint, which has no position servo"))
            }
            _ => Ok(axis),
        }
    }

    /// What it asks for `elapsed_s` after it found the value at `from`, and whether that is final.
    pub fn value(&self, from: f64, elapsed_s: f64) -> (f64, bool) {
        let is_ramping = elapsed_s < self.over_s;
        let ramped = match (is_ramping, self.is_smooth) {
            (true, true) => from + (self.target - from) * lodestone_physics::smooth_step(elapsed_s / self.over_s),
            (true, false) => from + (self.target - from) * elapsed_s / self.over_s,
            (false, _) => self.target,
        };
        let wave = self.sine.filter(|sine| sine.cycles.is_none_or(|cycles| elapsed_s < cycles * sine.period_s));
        let swing = wave.map_or(0.0, |sine| sine.amplitude * (std::f64::consts::TAU * elapsed_s / sine.period_s).sin());
        (ramped + swing, !is_ramping && wave.is_none())
    }
}
