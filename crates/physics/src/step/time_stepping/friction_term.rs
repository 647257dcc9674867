//! The friction at one place of a patch at the end of an implicit step, and its derivative.

use super::spatial::{Spatial, spatial, split};
use crate::contact::{FrictionPoint, Material};
use crate::{Mat3, Vec3};
use nalgebra::{Matrix6, Matrix6x3};

/// The first estimate of a saturated demand is this long. Below 1, sliding keeps some stiffness.
const FIRST_ESTIMATE: f64 = 0.9;

/// A place of friction. Its force is −limit·saturate(offset + gain·slip).
#[derive(Clone, Copy)]
pub struct FrictionTerm {
    /// Its index among the island's places of friction.
    pub index: usize,
    /// The index of its contact among the island's.
    pub contact: usize,
    /// The place, with its position counted from the patch's centre.
    pub place: FrictionPoint,
    /// The force of an anchor's spring as the step begins, and its force per unit of slip.
    pub anchor: Option<(Vec3, f64)>,
    pub limit_n: f64,
    /// The force that it would take to hold the place, over the limit.
    pub demand: Vec3,
    pub offset: Vec3,
    pub gain_s_m: f64,
    /// Newton's own estimate of the saturated demand, as in a primal-dual method. Where it lags the
    /// demand the derivative keeps some stiffness, so that iterates do not leap across sticking.
    pub estimate: Vec3,
}

impl FrictionTerm {
    /// Returns the slip at the place, for a motion of the patch.
    #[inline]
    pub fn slip(&self, motion: &Spatial) -> Vec3 {
        let (omega, velocity) = split(motion);
        let velocity = velocity + omega.cross(&self.place.position);
        self.place.slip_of(velocity, omega)
    }

    /// Returns the load of a friction force at the place.
    #[inline]
    pub fn load(&self, friction: Vec3) -> Spatial {
        let wrench = self.place.wrench_of(friction);
        let torque = wrench.torque + self.place.position.cross(&wrench.force);
        spatial(torque, wrench.force)
    }

    /// Sets the limit and the law in a patch that carries `patch_n`.
    #[inline]
    pub fn set_load(&mut self, material: &Material, patch_n: f64) {
        let coefficient = material.friction_coefficient(self.place.slip.norm());
        self.place.normal_force_n = self.place.load_fraction * patch_n;
        self.limit_n = coefficient * self.place.normal_force_n;
        self.gain_s_m = 1.0 / material.slip_speed_m_s;
        if let Some((spring_force, damping_n_s_m)) = self.anchor {
            let patch_limit_n = (coefficient * patch_n).max(1e-30);
            self.offset = spring_force / patch_limit_n;
            self.gain_s_m = damping_n_s_m / patch_limit_n;
        }
    }

    /// Returns the factor that saturates the demand, and the fraction of it that the derivative
    /// loses along the demand.
    #[inline]
    pub fn saturation(&self) -> (f64, f64) {
        let squared = self.demand.norm_squared();
        if squared >= 1.0 {
            (1.0 / squared.sqrt(), 1.0)
        } else if self.anchor.is_some() {
            (1.0, 0.0)
        } else {
            let factor = 1.5 - 0.5 * squared;
            (factor, squared / factor)
        }
    }

    /// Returns the derivative of the saturated demand, made symmetric.
    #[inline]
    fn saturation_derivative(&self) -> Mat3 {
        let (factor, loss) = self.saturation();
        let Some(direction) = self.demand.try_normalize(1e-9) else {
            return Mat3::identity() * factor;
        };
        let outer = self.estimate * direction.transpose();
        (Mat3::identity() - (outer + outer.transpose()) * (0.5 * loss)) * factor
    }

    /// Starts the estimate from the demand that was evaluated last.
    pub fn begin_estimate(&mut self) {
        self.estimate = self.demand.try_normalize(1e-9).unwrap_or_default() * FIRST_ESTIMATE;
    }

    /// Moves the estimate by a Newton step, which changes the patch's motion by `change`.
    pub fn update_estimate(&mut self, change: &Spatial) {
        let (factor, loss) = self.saturation();
        let demand_change = self.slip(change) * self.gain_s_m;
        let direction = self.demand.try_normalize(1e-9).unwrap_or_default();
        let lost = self.estimate * (loss * direction.dot(&demand_change));
        self.estimate = ((self.demand + demand_change - lost) * factor).cap_magnitude(1.0);
    }

    /// Returns how the load falls with the patch's motion.
    #[inline]
    pub fn derivative(&self) -> Matrix6<f64> {
        let loads =
            Matrix6x3::from_columns(&[Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| self.load(axis)));
        let damping = self.saturation_derivative() * (self.limit_n * self.gain_s_m);
        (loads * damping) * loads.transpose()
    }
}
