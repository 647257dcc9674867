//! Goals for a body's actuators and inputs.

use crate::Body;
use lodestone_input::unknown;
pub use lodestone_physics::multibody::Sine;
use lodestone_physics::multibody::{Control, DriveMode, JointKind, Signal};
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
    pub is_smooth: bool,
    /// Added to the target.
    pub sine: Option<Sine>,
}

impl JointGoal {
    pub fn step(name: &str, mode: Option<DriveMode>, target: f64) -> Self {
        Self {
            name: name.into(),
            mode,
            target,
            over_s: 0.0,
            is_smooth: false,
            sine: None,
        }
    }

    /// Its axis's index, or its input's. The error says why this body cannot take it.
    pub fn index_in(&self, body: &Body) -> Result<usize, String> {
        let (linkage, name) = (&body.mechanism.linkage, &self.name);
        if !(-MAX_GOAL..=MAX_GOAL).contains(&self.target) {
            return Err(format!(
                "the goal for '{name}' must be a number within ±{MAX_GOAL:e}, got {:?}",
                self.target
            ));
        }
        let Some(mode) = self.mode else {
            let inputs = || linkage.inputs.iter().map(String::as_str);
            return inputs()
                .position(|input| input == name)
                .ok_or_else(|| unknown("input", name, inputs()));
        };
        let axis = body.axis(name)?;
        let is_ball = linkage
            .joints
            .iter()
            .any(|joint| joint.kind == JointKind::Ball && joint.axes().contains(&axis));
        match mode {
            DriveMode::Voltage if linkage.axes[axis].motor.is_none() => {
                Err(format!("joint '{name}' has no motor to take a voltage"))
            }
            DriveMode::Position if is_ball => Err(format!(
                "'{name}' is part of a ball joint, which has no position servo"
            )),
            _ => Ok(axis),
        }
    }

    /// What it asks of the axis or input at `index`, whose value it finds at `from`.
    pub fn signal(&self, index: usize, from: f64) -> Signal {
        Signal {
            control: if self.mode.is_some() {
                Control::Drive(index)
            } else {
                Control::Input(index)
            },
            from,
            to: self.target,
            over_s: self.over_s,
            is_smooth: self.is_smooth,
            sine: self.sine,
            elapsed_s: 0.0,
        }
    }
}
