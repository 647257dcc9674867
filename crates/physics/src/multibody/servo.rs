//! A joint's servo: a velocity loop inside a position loop, and an integral term that takes over a steady load.
//!
//! The integral term is a disturbance observer. It follows the effort less the part that accelerates the load, so it
//! does not wind up at a limit or during a move. The loop is stable with up to ten times the inertia that it allows for.

use super::{Axis, Drive, DriveMode, JointState};
use serde::{Deserialize, Serialize};

/// How fast the integral term takes over a steady load, per second.
const INTEGRAL_RATE: f64 = 5.0;
/// Under a payload, default gains rise so that the position loop's natural frequency is at least this.
const LOADED_RAD_S: f64 = 4.0;
/// The share of the greatest effort that a default servo plans to brake with.
const BRAKING_SHARE: f64 = 0.8;
/// As multiples of the velocity limit: where a servo begins to cut its effort, and where it brakes with all of it.
/// The first is above 1 so that a joint which cruises at its limit stays clear of this stiff law.
const OVERSPEED: [f64; 2] = [1.002, 1.01];
/// Between those, a servo with no effort limit has this many times its damping.
const OVERSPEED_DAMPING: f64 = 100.0;

/// Gains of zero are filled in from the joint's inertia.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Servo {
    pub stiffness: f64,
    pub damping: f64,
    pub max_effort: Option<f64>,
    pub max_velocity: Option<f64>,
    /// The most inertia that it may have to move with no payload. Filled in with the gains.
    pub heaviest: f64,
    /// It starts on, or was given gains, so every explicit step allows for it. Others shorten it only while they are on.
    pub is_planned: bool,
    /// Which gains were filled in. Only those rise under a payload.
    pub has_default_stiffness: bool,
    pub has_default_damping: bool,
    /// It has no integral term, and so gives way to a load as a spring does.
    pub is_compliant: bool,
}

/// A servo's gains under its present load.
#[derive(Clone, Copy)]
pub(crate) struct Gains {
    pub stiffness: f64,
    damping: f64,
    /// The inertia that they allow for.
    inertia: f64,
}

/// The integral term I obeys I′ = `rate`·(effort − I) − `damping`·acceleration.
pub(crate) struct Observer {
    pub rate: f64,
    pub damping: f64,
}

impl Servo {
    /// `overload` is as in [`Drive`].
    #[inline]
    pub(crate) fn gains(&self, overload: f64) -> Gains {
        let mut gains = Gains {
            stiffness: self.stiffness,
            damping: self.damping,
            inertia: self.heaviest,
        };
        if overload == 0.0 {
            return gains;
        }
        gains.inertia *= overload.exp();
        if self.has_default_damping {
            if self.has_default_stiffness {
                gains.stiffness = self.stiffness.max(gains.inertia * LOADED_RAD_S.powi(2));
            }
            let unloaded_ratio = self.damping / (2.0 * (self.stiffness * self.heaviest).sqrt());
            let critical = 2.0 * (gains.stiffness * gains.inertia).sqrt();
            gains.damping = self.damping.max(critical * unloaded_ratio.min(1.0));
        }
        gains
    }
}

impl Drive {
    pub fn is_servo(&self) -> bool {
        matches!(self.mode, DriveMode::Position | DriveMode::Velocity)
    }

    pub(crate) fn observer(&self, axis: &Axis) -> Observer {
        let gains = axis.servo.gains(self.overload);
        let most_damping = gains.damping / 4.0;
        // A velocity loop is stable at any rate. Near a position limit it becomes a position loop.
        let rate = if self.mode == DriveMode::Velocity && axis.limits.is_none() {
            INTEGRAL_RATE
        } else {
            INTEGRAL_RATE.min(most_damping / gains.inertia)
        };
        Observer {
            rate,
            damping: most_damping.min(rate * gains.inertia),
        }
    }

    /// What the servo asks for, before the limits of its effort and its motor.
    pub(super) fn servo_effort(&self, axis: &Axis, joint: &JointState) -> f64 {
        let gains = axis.servo.gains(self.overload);
        let toward = |position: f64| approach_velocity(axis, &gains, position - joint.position);
        let mut velocity = if self.mode == DriveMode::Position {
            toward(self.target)
        } else {
            self.target
        };
        if let Some([lower, upper]) = axis.limits {
            // A servo comes to rest at a limit, and does not press into its stop.
            velocity = velocity.max(toward(lower)).min(toward(upper));
        }
        let Some(max_velocity) = axis.servo.max_velocity else {
            return gains.damping * (velocity - joint.velocity) + self.integral;
        };
        let effort = gains.damping * (velocity.clamp(-max_velocity, max_velocity) - joint.velocity)
            + self.integral;
        let excess = joint.velocity.abs() - OVERSPEED[0] * max_velocity;
        if excess <= 0.0 || axis.servo.is_compliant {
            return effort;
        }
        let band = (OVERSPEED[1] - OVERSPEED[0]) * max_velocity;
        let slope = axis
            .greatest_effort()
            .map_or(OVERSPEED_DAMPING * gains.damping, |most| 2.0 * most / band);
        effort - (slope * excess).copysign(joint.velocity)
    }
}

/// Toward a position that is `distance` ahead. A default servo goes no faster than its effort can stop it from.
fn approach_velocity(axis: &Axis, gains: &Gains, distance: f64) -> f64 {
    let rate = gains.stiffness / gains.damping;
    let plans_braking = axis.servo.has_default_damping && !axis.servo.is_compliant;
    if let Some(most) = axis.greatest_effort().filter(|_| plans_braking) {
        let braking = BRAKING_SHARE * most / gains.inertia;
        if distance.abs() * rate * rate > braking {
            return (2.0 * braking * distance.abs() - (braking / rate).powi(2))
                .sqrt()
                .copysign(distance);
        }
    }
    rate * distance
}
