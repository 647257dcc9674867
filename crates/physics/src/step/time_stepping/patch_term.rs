//! The normal force of one patch at the end of an implicit step, and its derivative.
//!
//! Each point's depth moves on at its final closing speed. The patch's depth is a smooth maximum
//! (log-sum-exp) of its points', whose derivatives are their shares. That makes the normal force
//! the gradient of a convex function.

use super::spatial::Spatial;
use crate::contact::Material;
use nalgebra::Matrix6;
use std::ops::Range;

/// The least difference in depth over which a patch's force passes from one point to another.
const MIN_SHARING_DEPTH_M: f64 = 1e-7;
/// A point with less than this share of its patch's force is left out of the derivatives.
pub const MIN_SHARE: f64 = 1e-9;
/// In one step the depth of a bounce may change by this fraction of its greatest.
const DEPTH_CHANGE_FRACTION: f64 = 0.25;
/// The depth of a patch that does not bounce may also change by this many tolerances.
const DAMPED_CHANGE_TOLERANCES: f64 = 3.0;

/// A contact point of a patch.
#[derive(Clone, Copy)]
pub struct PatchPoint {
    /// Its index in the manifold.
    pub index: usize,
    /// The load of a unit force along its normal.
    pub unit_load: Spatial,
    pub weight: f64,
    /// How much shallower it is than the patch, as the step begins.
    pub shortfall_m: f64,
    /// Its share of the force, as evaluated last.
    pub share: f64,
}

/// One patch.
#[derive(Clone)]
pub struct PatchTerm {
    pub columns: Range<usize>,
    pub points: Range<usize>,
    pub friction: Range<usize>,
    pub material: Material,
    pub depth_m: f64,
    /// The speed at which the patch closes as the step begins.
    pub closing_m_s: f64,
    /// How fast the turning of the links bends the paths of its points, in m/s².
    pub curving_m_s2: f64,
    /// The inertia that its normal force meets, roughly.
    pub mass_kg: f64,
    /// The members of the island that it lies between.
    pub members: [usize; 2],
    /// Whether either of those has joints.
    pub has_joints: bool,
    /// The part of gravity that lies along its normal.
    pub gravity_m_s2: f64,
    /// The depth at which its spring would hold all its energy.
    pub peak_depth_m: f64,
    /// Whether it makes a bounce that must be resolved.
    pub bounces: bool,
    /// The power of a point's depth that its share of the force goes as.
    pub sharing_power: f64,
    /// The difference in depth over which the force passes from one point to another.
    pub sharing_depth_m: f64,
    /// The sum of the points' weights in the smooth maximum, as the step begins.
    pub start_weight: f64,
    pub force_n: f64,
    /// The derivative of that force with respect to the final depth.
    pub stiffness_n_m: f64,
}

impl PatchTerm {
    /// Prepares for a step of `step_s`, given the patch's points.
    pub fn begin_step(&mut self, points: &[PatchPoint], step_s: f64) {
        // A patch that has only just touched will be deeper for most of the step.
        let depth_m = self.depth_m.max(0.5 * step_s * self.closing_m_s);
        self.sharing_depth_m = (depth_m / self.sharing_power).max(MIN_SHARING_DEPTH_M);
        let weight =
            |point: &PatchPoint| point.weight * (-point.shortfall_m / self.sharing_depth_m).exp();
        self.start_weight = points.iter().map(weight).sum();
    }

    /// Returns the kinetic energy with which the patch closes or opens.
    fn approach_energy_j(&self) -> f64 {
        0.5 * self.mass_kg * self.closing_m_s.powi(2)
    }

    /// Returns the energy that the patch has, of motion and in its spring.
    pub fn energy_j(&self) -> f64 {
        self.approach_energy_j() + self.material.stored_energy_j(self.depth_m)
    }

    /// Finds how deep the patch would go, and whether it makes a bounce that must be resolved. That
    /// takes more than `least_energy_j`. Implicit steps take the energy out of any other.
    pub fn judge_bounce(&mut self, least_energy_j: f64) {
        self.peak_depth_m = self.material.depth_for_energy_m(self.energy_j());
        // A jointed body loses most of a bounce in its joints, so only a fast approach counts.
        let energy_j = if self.has_joints {
            self.approach_energy_j()
        } else {
            self.energy_j()
        };
        let damping_ratio = self
            .material
            .critical_damping_ratio(self.peak_depth_m, self.mass_kg);
        self.bounces = energy_j > least_energy_j && damping_ratio < 1.0;
    }

    /// Returns how much the depth may change in a step that may be wrong by `tolerance_m`.
    pub fn allowed_change_m(&self, tolerance_m: f64) -> f64 {
        let allowed_m = DEPTH_CHANGE_FRACTION * self.peak_depth_m;
        if self.bounces {
            allowed_m
        } else {
            allowed_m.max(DAMPED_CHANGE_TOLERANCES * tolerance_m)
        }
    }

    /// Finds the force and the points' shares at the end of a step, and returns their load.
    #[inline]
    pub fn evaluate_normal_force(
        &mut self,
        points: &mut [PatchPoint],
        step_s: f64,
        motion: &Spatial,
    ) -> Spatial {
        let sinking_m =
            |point: &PatchPoint| -step_s * point.unit_load.dot(motion) - point.shortfall_m;
        let mut change_m = points.iter().map(sinking_m).fold(f64::MIN, f64::max);
        let mut unit_load = points[0].unit_load;
        if points.len() > 1 {
            let mut total_weight = 0.0;
            for point in points.iter_mut() {
                point.share =
                    point.weight * ((sinking_m(point) - change_m) / self.sharing_depth_m).exp();
                total_weight += point.share;
            }
            unit_load.fill(0.0);
            for point in points.iter_mut() {
                point.share /= total_weight;
                unit_load += point.unit_load * point.share;
            }
            change_m += self.sharing_depth_m * (total_weight / self.start_weight).ln();
        }
        let law = self
            .material
            .normal_force_slopes(self.depth_m + change_m, change_m / step_s);
        self.force_n = law.force_n;
        self.stiffness_n_m = (law.per_depth_n_m + law.per_rate_n_s_m / step_s).max(0.0);
        unit_load * self.force_n
    }

    /// Returns how the normal force's load falls with the relative motion.
    #[inline]
    pub fn normal_derivative(&self, points: &[PatchPoint], step_s: f64) -> Matrix6<f64> {
        let mean: Spatial = points
            .iter()
            .map(|point| point.unit_load * point.share)
            .sum();
        let mut derivative = (mean * (step_s * self.stiffness_n_m)) * mean.transpose();
        let rocking = step_s * self.force_n / self.sharing_depth_m;
        for point in points.iter().filter(|point| point.share > MIN_SHARE) {
            let offset = point.unit_load - mean;
            derivative += (offset * (rocking * point.share)) * offset.transpose();
        }
        derivative
    }
}
