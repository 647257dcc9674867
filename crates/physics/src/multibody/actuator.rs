//! A joint's axis, and the servo and DC motor on it.

use super::{JointState, SpringDamper};
use serde::{Deserialize, Serialize};

/// How fast a servo's integral takes over a steady load, per second.
const INTEGRAL_RATE: f64 = 5.0;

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
}

/// A velocity loop inside a position loop. Gains of zero are filled in from the joint's inertia.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Servo {
    pub stiffness: f64,
    pub damping: f64,
    pub max_effort: Option<f64>,
    pub max_velocity: Option<f64>,
    /// The most inertia that it may have to move. Filled in with the gains.
    pub heaviest: f64,
    /// It starts on, or was given gains, so every step allows for it. Others shorten the step only while they are on.
    pub is_planned: bool,
    /// It has no integral term, and so gives way to a load as a spring does.
    #[serde(default)]
    pub is_compliant: bool,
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
    pub integral: f64,
}

fn within(value: f64, most: Option<f64>) -> f64 {
    most.map_or(value, |most| value.clamp(-most, most))
}

impl Motor {
    fn effort(&self, voltage_v: f64, velocity: f64) -> f64 {
        let current_a = (within(voltage_v, Some(self.max_voltage_v)) - self.constant * velocity) / self.resistance_ohm;
        self.constant * within(current_a, self.max_current_a)
    }
}

impl Drive {
    pub fn set(&mut self, mode: DriveMode, target: f64) {
        // The integral holds the load, whichever servo it passes to.
        let integral = if matches!(mode, DriveMode::Position | DriveMode::Velocity) { self.integral } else { 0.0 };
        *self = Self { mode, target, integral };
    }

    #[inline]
    pub fn effort(&self, axis: &Axis, state: &JointState) -> f64 {
        let wanted = match (self.mode, &axis.motor) {
            (DriveMode::Free, _) | (DriveMode::Voltage, None) => return 0.0,
            (DriveMode::Voltage, Some(motor)) => motor.effort(self.target, state.velocity),
            (DriveMode::Effort, _) => self.target,
            (DriveMode::Velocity | DriveMode::Position, _) => self.proportional(axis, state) + self.integral,
        };
        let possible = axis.motor.map_or(wanted, |motor| {
            motor.effort(
                motor.constant * state.velocity + motor.resistance_ohm * wanted / motor.constant,
                state.velocity,
            )
        });
        within(possible, axis.servo.max_effort)
    }

    /// Once a tick. The integral stands still while the effort is at a limit, or it would wind up.
    pub(super) fn integrate(&mut self, axis: &Axis, state: &JointState, tick_s: f64) {
        if matches!(self.mode, DriveMode::Velocity | DriveMode::Position) && !axis.servo.is_compliant {
            let (proportional, effort) = (self.proportional(axis, state), self.effort(axis, state));
            let shortfall = proportional + self.integral - effort;
            if shortfall * proportional <= 1e-9 * (effort * proportional).abs() {
                // A position loop is unstable once this rate passes damping over inertia.
                let stable_rate = axis.servo.damping / (4.0 * axis.servo.heaviest);
                let rate =
                    if self.mode == DriveMode::Position { INTEGRAL_RATE.min(stable_rate) } else { INTEGRAL_RATE };
                self.integral += proportional * (rate * tick_s).min(0.5);
            }
        }
    }

    fn proportional(&self, axis: &Axis, state: &JointState) -> f64 {
        let servo = &axis.servo;
        let toward = |position: f64| (position - state.position) * servo.stiffness / servo.damping;
        let velocity = if self.mode == DriveMode::Position { toward(self.target) } else { self.target };
        // A servo comes to rest at a limit, and does not press into its stop.
        let velocity = axis.limits.map_or(velocity, |[lower, upper]| velocity.max(toward(lower)).min(toward(upper)));
        servo.damping * (within(velocity, servo.max_velocity) - state.velocity)
    }
}
