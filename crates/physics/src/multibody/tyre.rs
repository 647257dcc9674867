//! A simple tyre: linear in slip up to the friction circle, with a relaxation length and no aligning torque.

use super::{Attachment, Frame, SpringDamper};
use crate::{Vec3, Wrench, smooth_step};
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// The tread's damping over its stiffness. It steadies a car that stands still.
pub(super) const TREAD_LAG_S: f64 = 0.002;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tyre {
    /// The wheel's centre, with x along its axle.
    pub hub: Attachment,
    pub radius_m: f64,
    pub vertical: SpringDamper,
    /// Force per unit of slip: along the wheel, and across it.
    pub slip_stiffness_n: [f64; 2],
    pub relaxation_m: f64,
    pub friction: f64,
}

/// The plane z = 0, with +Z up. Only tyres feel it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Road {
    pub profile: RoadProfile,
    /// Along x, where the profile begins.
    pub start_m: f64,
    pub height_m: f64,
    /// Of a step's ramp, or of a wave.
    pub length_m: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RoadProfile {
    None,
    Flat,
    Step,
    Sine,
    /// A sine, upside down where y is negative.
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
    /// Height, and its slope along x.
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
            _ => (0.0, 0.0),
        };
        Some((
            height * self.height_m,
            slope * self.height_m / self.length_m,
        ))
    }
}

impl Tyre {
    /// The load about the hub, and the rates of the tread's two deflections.
    pub(super) fn load(
        &self,
        hub: &Frame,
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
        let reach_m = (hub.origin.z - height) * up.z / -down_the_wheel.dot(&up);
        if reach_m >= self.radius_m {
            return in_the_air;
        }
        let arm = down_the_wheel * reach_m;
        let load_n = self
            .vertical
            .force(reach_m - self.radius_m, hub.velocity.dot(&up))
            .max(0.0);

        let (slip, directions) = (
            hub.velocity + hub.omega.cross(&arm),
            [forward, up.cross(&forward)],
        );
        let renewal = hub.velocity.dot(&forward).abs() / self.relaxation_m;
        let stiffness = self
            .slip_stiffness_n
            .map(|per_slip| per_slip / self.relaxation_m);
        let gripping = [0, 1].map(|axis| {
            let rate = -slip.dot(&directions[axis]) - renewal * deflections[axis];
            stiffness[axis] * (deflections[axis] + TREAD_LAG_S * rate)
        });
        let share =
            (self.friction * load_n / (gripping[0].powi(2) + gripping[1].powi(2)).sqrt()).min(1.0);
        let force =
            up * load_n + (directions[0] * gripping[0] + directions[1] * gripping[1]) * share;
        let rates = [0, 1].map(|axis| {
            (share * gripping[axis] / stiffness[axis] - deflections[axis]) / TREAD_LAG_S
        });
        (Wrench::of_force(force, arm), rates)
    }
}
