//! A joint's axis, its DC motor, and what drives it.

use super::{JointState, Servo, SpringDamper};
use serde::{Deserialize, Serialize};

/// What belongs to one joint freedom. Units are radians and N·m, or metres and N.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Empty for a modal coordinate, which is neither shown nor driven.
    pub name: String,
    pub limits: Option<[f64; 2]>,
    pub stop: SpringDamper,
    /// Inertia that moves with this coordinate alone, such as a geared rotor's.
    pub armature: f64,
    pub servo: Servo,
    pub motor: Option<Motor>,
}

impl Axis {
    pub fn is_modal(&self) -> bool {
        self.name.is_empty()
    }

    /// At rest, if its servo or its motor has a limit.
    pub(super) fn greatest_effort(&self) -> Option<f64> {
        let of_motor = self
            .motor
            .map(|motor| motor.effort(motor.max_voltage_v, 0.0).abs());
        of_motor
            .into_iter()
            .chain(self.servo.max_effort)
            .reduce(f64::min)
    }
}

/// Without inductance, whose time constant is far below the mechanical one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    pub resistance_ohm: f64,
    /// At the joint, so with the gear ratio in it: effort per ampere, and volts per unit of speed.
    pub constant: f64,
    pub max_voltage_v: f64,
    pub max_current_a: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriveMode {
    #[default]
    Free,
    Effort,
    Velocity,
    Position,
    Voltage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drive {
    pub mode: DriveMode,
    pub target: f64,
    /// The servo's integral term, as an effort.
    pub integral: f64,
    /// The logarithm of how many times [`Servo::heaviest`] the servo's gains now allow for. It is zero with no payload.
    pub overload: f64,
}

fn within(value: f64, most: Option<f64>) -> f64 {
    most.map_or(value, |most| value.clamp(-most, most))
}

impl Motor {
    fn effort(&self, voltage_v: f64, velocity: f64) -> f64 {
        let current_a = (within(voltage_v, Some(self.max_voltage_v)) - self.constant * velocity)
            / self.resistance_ohm;
        self.constant * within(current_a, self.max_current_a)
    }
}

impl Drive {
    pub fn set(&mut self, mode: DriveMode, target: f64) {
        self.mode = mode;
        self.target = target;
        // The integral holds the load, whichever servo it passes to.
        if !self.is_servo() {
            self.integral = 0.0;
            self.overload = 0.0;
        }
    }

    #[inline]
    pub fn effort(&self, axis: &Axis, state: &JointState) -> f64 {
        let wanted = match (self.mode, &axis.motor) {
            (DriveMode::Free, _) | (DriveMode::Voltage, None) => return 0.0,
            (DriveMode::Voltage, Some(motor)) => motor.effort(self.target, state.velocity),
            (DriveMode::Effort, _) => self.target,
            (DriveMode::Velocity | DriveMode::Position, _) => self.servo_effort(axis, state),
        };
        let possible = axis.motor.map_or(wanted, |motor| {
            motor.effort(
                motor.constant * state.velocity + motor.resistance_ohm * wanted / motor.constant,
                state.velocity,
            )
        });
        within(possible, axis.servo.max_effort)
    }
}
