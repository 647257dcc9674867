//! A simple tyre, and the road that it rolls on.
//!
//! The force is linear in slip up to the friction circle, and builds up over a relaxation length.
//! There is no aligning torque.

use super::{Attachment, MovingFrame, SpringDamper};
use crate::{Vec3, Wrench, smooth_step};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// The tread's damping over its stiffness. It steadies a car that stands still.
pub(super) const TREAD_LAG_S: f64 = 0.002;

/// A tyre on a wheel of a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tyre {
    /// The frame at the wheel's centre, with x along its axle.
    pub hub: Attachment,
    /// The tyre's radius when it carries no load.
    pub radius_m: f64,
    /// The spring and damper that resist the tyre's compression.
    pub vertical: SpringDamper,
    /// The force per unit of slip: along the wheel, and across it.
    pub slip_stiffness_n: [f64; 2],
    /// The distance that the tyre rolls while its force follows a change of slip.
    pub relaxation_m: f64,
    /// The coefficient of friction between the tyre and the road.
    pub friction: f64,
}

/// A road on the plane z = 0, with +Z up. Only tyres feel it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Road {
    /// The shape of the road along x.
    pub profile: RoadProfile,
    /// The x at which the profile begins. The road is flat before it.
    pub start_m: f64,
    /// The height of a step, or the amplitude of a wave.
    pub height_m: f64,
    /// The length of a step's ramp, or of a wave.
    pub length_m: f64,
}

/// The shape of a road along x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RoadProfile {
    /// There is no road.
    None,
    /// The road is level.
    Flat,
    /// The road rises smoothly to a new level.
    Step,
    /// The road is a sine wave.
    Sine,
    /// The road is a sine wave that is upside down where y is negative.
    Torsion,
}

impl Default for Road {
    fn default() -> Self {
        Self {
            profile: RoadProfile::None,
            start_m: 0.0,
            height_m: 0.0,
            length_m: 1.0,
        }
    }
}

impl Road {
    /// Returns the road's height under a point and its slope along x, or `None` if there is no
    /// road.
    fn surface(&self, at: Vec3) -> Option<(f64, f64)> {
        let along = (at.x - self.start_m) / self.length_m;
        let wave = |sign: f64| (sign * (TAU * along).sin(), sign * TAU * (TAU * along).cos());
        let (height, slope) = match self.profile {
            RoadProfile::None => return None,
            RoadProfile::Step if along > 0.0 => {
                (smooth_step(along), 6.0 * along * (1.0 - along).max(0.0))
            }
            RoadProfile::Sine if along > 0.0 => wave(1.0),
            RoadProfile::Torsion if along > 0.0 => wave(at.y.signum()),
            RoadProfile::Flat | RoadProfile::Step | RoadProfile::Sine | RoadProfile::Torsion => {
                (0.0, 0.0)
            }
        };
        Some((
            height * self.height_m,
            slope * self.height_m / self.length_m,
        ))
    }
}

impl Tyre {
    /// Returns the road's load on the wheel about its hub, and the rates of the tread's two
    /// deflections.
    pub(super) fn load(
        &self,
        hub: &MovingFrame,
        road: &Road,
        deflections: [f64; 2],
    ) -> (Wrench, [f64; 2]) {
        let in_the_air = (
            Wrench::default(),
            deflections.map(|deflection| -deflection / TREAD_LAG_S),
        );
        let Some((height, slope)) = road.surface(hub.origin) else {
            return in_the_air;
        };
        let up = Vec3::new(-slope, 0.0, 1.0).normalize();
        let Some(forward) = hub.axis(0).cross(&up).try_normalize(1e-3) else {
            return in_the_air;
        };
        let down_the_wheel = hub.axis(0).cross(&forward);
        let loaded_radius_m = (hub.origin.z - height) * up.z / -down_the_wheel.dot(&up);
        if loaded_radius_m >= self.radius_m {
            return in_the_air;
        }
        let lever = down_the_wheel * loaded_radius_m;
        let load_n = self
            .vertical
            .force(loaded_radius_m - self.radius_m, hub.velocity.dot(&up))
            .max(0.0);

        // Each deflection d obeys d′ = −slip − (speed / relaxation length)·d while it grips.
        let slip = hub.velocity + hub.omega.cross(&lever);
        let directions = [forward, up.cross(&forward)];
        let relaxation_rate = hub.velocity.dot(&forward).abs() / self.relaxation_m;
        let stiffness = self
            .slip_stiffness_n
            .map(|per_slip| per_slip / self.relaxation_m);
        let grip_n = [0, 1].map(|axis| {
            let rate = -slip.dot(&directions[axis]) - relaxation_rate * deflections[axis];
            stiffness[axis] * (deflections[axis] + TREAD_LAG_S * rate)
        });
        // The friction circle scales both forces down alike.
        let magnitude = (grip_n[0].powi(2) + grip_n[1].powi(2)).sqrt();
        let scale = (self.friction * load_n / magnitude).min(1.0);
        let force = up * load_n + (directions[0] * grip_n[0] + directions[1] * grip_n[1]) * scale;
        let rates = [0, 1]
            .map(|axis| (scale * grip_n[axis] / stiffness[axis] - deflections[axis]) / TREAD_LAG_S);
        (Wrench::from_force(force, lever), rates)
    }
}
