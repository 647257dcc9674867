//! Friction at the points where two shapes touch. It depends on no axes.

use super::{ContactPoint, Material};
use crate::{Vec3, smooth_step};

/// A point in contact, as the second shape has it.
#[derive(Clone, Copy)]
pub struct Pressed {
    pub point: ContactPoint,
    pub push_n: f64,
    /// Along the surface.
    pub slip: Vec3,
    pub friction: Vec3,
}

/// How far two shapes have been sheared since they stuck, in world axes.
///
/// Points come and go, so the stretch belongs to the patch: a shift at the centre of its load, and a turn about that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Anchor {
    pub shift_m: Vec3,
    /// The turn times the size of the shapes.
    pub twist_m: Vec3,
}

impl Material {
    fn coefficient(&self, speed_m_s: f64) -> f64 {
        let Some(dynamic) = self
            .dynamic_friction
            .filter(|_| speed_m_s > self.slip_speed_m_s)
        else {
            return self.friction;
        };
        let span_m_s =
            (self.dynamic_speed_m_s - self.slip_speed_m_s).max(self.slip_speed_m_s * 1e-3);
        self.friction
            + (dynamic - self.friction) * smooth_step((speed_m_s - self.slip_speed_m_s) / span_m_s)
    }

    /// Opposes `slip`. It never sticks: a steady load creeps, slower than `slip_speed_m_s`.
    pub(crate) fn smooth_friction(&self, normal_force_n: f64, slip: Vec3) -> Vec3 {
        let speed = slip.norm();
        let ratio = speed / self.slip_speed_m_s;
        let per_speed = if ratio < 1.0 {
            0.5 * (3.0 - ratio * ratio) / self.slip_speed_m_s
        } else {
            1.0 / speed
        };
        slip * (-self.coefficient(speed) * normal_force_n * per_speed)
    }
}

impl Anchor {
    pub const SIZE: usize = 6;

    pub fn read_from(values: &[f64]) -> Self {
        Self {
            shift_m: Vec3::from_column_slice(&values[..3]),
            twist_m: Vec3::from_column_slice(&values[3..6]),
        }
    }

    pub fn write_to(&self, values: &mut [f64]) {
        values[..3].copy_from_slice(self.shift_m.as_slice());
        values[3..6].copy_from_slice(self.twist_m.as_slice());
    }

    /// Sets each point's friction, and returns the anchor's rate. `omega` is the shapes' mean angular velocity.
    ///
    /// A critically damped spring holds each point up to its limit. Its stretch follows the slip while it holds,
    /// and settles at the limit while it slides, so there is no switch for the integrator to find.
    pub fn hold(
        &self,
        material: &Material,
        mass_kg: f64,
        size_m: f64,
        omega: Vec3,
        points: &mut [Pressed],
    ) -> Self {
        let stiffness = material.stick_stiffness_n_m;
        let (damping, load_n) = (
            2.0 * (stiffness * mass_kg).sqrt(),
            points.iter().map(|own| own.push_n).sum::<f64>(),
        );
        if load_n <= 0.0 {
            return Self {
                shift_m: self.shift_m * (-stiffness / damping),
                twist_m: self.twist_m * (-stiffness / damping),
            };
        }
        let mean = |of: fn(&Pressed) -> Vec3| {
            points.iter().map(|own| of(own) * own.push_n).sum::<Vec3>() / load_n
        };
        let (centre, normal) = (mean(|own| own.point.position), mean(|own| own.point.normal));
        let (mut shifting, mut turning, mut spread_m2) =
            (Vec3::zeros(), Vec3::zeros(), 1e-12 * size_m * size_m);
        for own in points {
            let (arm, weight) = (own.point.position - centre, own.push_n / load_n);
            let stretch = self.shift_m + self.twist_m.cross(&arm) / size_m;
            let spring = (stretch - own.point.normal * stretch.dot(&own.point.normal)) * stiffness;
            let held = (spring + own.slip * damping)
                .cap_magnitude(material.coefficient(own.slip.norm()) * load_n);
            own.friction = held * -weight;
            let rate = (held - spring) * (weight / damping);
            (shifting, turning) = (shifting + rate, turning + arm.cross(&rate));
            spread_m2 += weight * arm.norm_squared();
        }
        // The stretch turns with the surfaces about their normal.
        let carried = (normal * omega.dot(&normal)).cross(&self.shift_m);
        Self {
            shift_m: shifting + carried,
            twist_m: turning * (size_m / spread_m2),
        }
    }
}
