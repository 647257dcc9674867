//! The IMPACT law and smooth Coulomb friction.

use crate::{Vec3, smooth_step};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// N/m^exponent.
    pub stiffness: f64,
    #[serde(default = "hertz_exponent")]
    pub exponent: f64,
    /// N·s/m, reached at `damping_depth_m`.
    #[serde(default)]
    pub max_damping: f64,
    #[serde(default = "usual_damping_depth_m")]
    pub damping_depth_m: f64,
    #[serde(default)]
    pub friction: f64,
    /// Slip speed at which friction reaches its full value.
    #[serde(default = "usual_slip_speed_m_s")]
    pub slip_speed_m_s: f64,
}

fn hertz_exponent() -> f64 {
    1.5
}

fn usual_damping_depth_m() -> f64 {
    1e-4
}

fn usual_slip_speed_m_s() -> f64 {
    1e-4
}

impl Material {
    /// The figures of a pair: those of the material that is softer at a depth of 1 mm, with the
    /// lesser friction. Exponents may differ, so springs in series would have no IMPACT form.
    pub fn against(&self, other: &Self) -> Self {
        let rank = |material: &Self| (material.normal_force(1e-3, 0.0), -material.max_damping);
        let softer = if rank(self) <= rank(other) { self } else { other };
        Self { friction: self.friction.min(other.friction), ..*softer }
    }

    /// max(0, k·xᵉ + c·S(x/d)·v), with depth x and its rate v positive inward.
    pub fn normal_force(&self, depth_m: f64, rate_m_s: f64) -> f64 {
        if depth_m <= 0.0 {
            return 0.0;
        }
        let damping = self.max_damping * smooth_step(depth_m / self.damping_depth_m);
        (self.stiffness * depth_m.powf(self.exponent) + damping * rate_m_s).max(0.0)
    }

    /// Opposes `slip`. It never sticks: a steady load creeps, slower than `slip_speed_m_s`.
    pub fn friction_force(&self, normal_force_n: f64, slip: Vec3) -> Vec3 {
        let speed = slip.norm();
        let ratio = speed / self.slip_speed_m_s;
        let per_speed = if ratio < 1.0 { 0.5 * (3.0 - ratio * ratio) / self.slip_speed_m_s } else { 1.0 / speed };
        slip * (-self.friction * normal_force_n * per_speed)
    }
}
