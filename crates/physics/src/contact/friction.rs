//! Friction at the points where two shapes touch: a regularised Coulomb law, and an anchored law
//! that truly sticks. Both are isotropic, so neither depends on a choice of axes.

use super::{ContactPoint, Material};
use crate::{Vec3, smooth_step};

/// A contact point with the forces that act there on the second shape, in world axes.
#[derive(Clone, Copy)]
pub struct LoadedPoint {
    /// The position, normal and depth of the point.
    pub point: ContactPoint,
    /// The size of the force along the normal.
    pub normal_force_n: f64,
    /// The velocity of the second shape along the surface of the first.
    pub slip: Vec3,
    /// The friction force.
    pub friction: Vec3,
}

/// The state of anchored friction: how far two shapes have been sheared since they stuck, in world
/// axes.
///
/// Points come and go, so the stretch belongs to the whole patch: a shift at the centre of its
/// load, and a twist about that centre.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrictionAnchor {
    /// The tangential stretch at the centre of the load.
    pub shift_m: Vec3,
    /// The rotation vector of the twist, times the size of the shapes.
    pub twist_m: Vec3,
}

impl Material {
    /// Returns the coefficient at a slip speed, which passes from the static to the dynamic one.
    fn friction_coefficient(&self, speed_m_s: f64) -> f64 {
        match self.dynamic_friction {
            Some(dynamic) if speed_m_s > self.slip_speed_m_s => {
                let slip_m_s = self.slip_speed_m_s;
                let span_m_s = (self.dynamic_speed_m_s - slip_m_s).max(slip_m_s * 1e-3);
                let blend = smooth_step((speed_m_s - slip_m_s) / span_m_s);
                self.friction + (dynamic - self.friction) * blend
            }
            _ => self.friction,
        }
    }

    /// Returns the regularised Coulomb friction that opposes the velocity `slip`. It never sticks:
    /// a steady load creeps, slower than `slip_speed_m_s`.
    pub(crate) fn smooth_friction(&self, normal_force_n: f64, slip: Vec3) -> Vec3 {
        let speed = slip.norm();
        let ratio = speed / self.slip_speed_m_s;
        let per_speed = if ratio < 1.0 {
            0.5 * (3.0 - ratio * ratio) / self.slip_speed_m_s
        } else {
            1.0 / speed
        };
        slip * (-self.friction_coefficient(speed) * normal_force_n * per_speed)
    }
}

impl FrictionAnchor {
    /// The number of entries that an anchor takes in an integrator's state.
    pub const SIZE: usize = 6;

    /// Reads an anchor from the first six of `values`: the shift, then the twist.
    pub fn read_from(values: &[f64]) -> Self {
        Self {
            shift_m: Vec3::from_column_slice(&values[..3]),
            twist_m: Vec3::from_column_slice(&values[3..6]),
        }
    }

    /// Writes the anchor into the first six of `values`: the shift, then the twist.
    pub fn write_to(&self, values: &mut [f64]) {
        values[..3].copy_from_slice(self.shift_m.as_slice());
        values[3..6].copy_from_slice(self.twist_m.as_slice());
    }

    /// Sets each point's friction, and returns the anchor's time derivative. `omega` is the mean
    /// angular velocity of the two shapes.
    ///
    /// A critically damped spring holds each point up to its Coulomb limit. The spring's stretch
    /// follows the slip while it holds, and settles at the limit while it slides, so there is no
    /// switch for the integrator to find.
    pub fn apply_friction(
        &self,
        material: &Material,
        mass_kg: f64,
        size_m: f64,
        omega: Vec3,
        points: &mut [LoadedPoint],
    ) -> Self {
        let stiffness = material.stick_stiffness_n_m;
        let damping = 2.0 * (stiffness * mass_kg).sqrt();
        let load_n: f64 = points.iter().map(|contact| contact.normal_force_n).sum();
        if load_n <= 0.0 {
            let decay_per_s = -stiffness / damping;
            return Self {
                shift_m: self.shift_m * decay_per_s,
                twist_m: self.twist_m * decay_per_s,
            };
        }
        let load_weighted_mean = |vector: fn(&ContactPoint) -> Vec3| {
            let weighted = |contact: &LoadedPoint| vector(&contact.point) * contact.normal_force_n;
            points.iter().map(weighted).sum::<Vec3>() / load_n
        };
        let centre = load_weighted_mean(|point| point.position);
        let mean_normal = load_weighted_mean(|point| point.normal);
        let mut shift_rate = Vec3::zeros();
        let mut rate_moment = Vec3::zeros();
        let mut spread_m2 = 1e-12 * size_m * size_m;
        for contact in points {
            let normal = contact.point.normal;
            let arm = contact.point.position - centre;
            let weight = contact.normal_force_n / load_n;
            let stretch = self.shift_m + self.twist_m.cross(&arm) / size_m;
            let spring = (stretch - normal * stretch.dot(&normal)) * stiffness;
            let limit_n = material.friction_coefficient(contact.slip.norm()) * load_n;
            let force = (spring + contact.slip * damping).cap_magnitude(limit_n);
            contact.friction = force * -weight;
            let stretch_rate = (force - spring) * (weight / damping);
            shift_rate += stretch_rate;
            rate_moment += arm.cross(&stretch_rate);
            spread_m2 += weight * arm.norm_squared();
        }
        // The stretch turns with the surfaces about their normal.
        let transport_rate = (mean_normal * omega.dot(&mean_normal)).cross(&self.shift_m);
        Self {
            shift_m: shift_rate + transport_rate,
            twist_m: rate_moment * (size_m / spread_m2),
        }
    }
}
