//! A Stewart platform: six legs between a base and a top.

use crate::{Pose, Quat, Vec3};
use nalgebra::{Matrix6, Vector6};
use serde::{Deserialize, Serialize};

const CLOSED_M: f64 = 1e-13;

/// Joints lie in pairs on two circles, at 120°·n ± their angle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stewart {
    pub base_radius_m: f64,
    pub base_angle_deg: f64,
    pub top_radius_m: f64,
    pub top_angle_deg: f64,
    /// At neutral.
    pub height_m: f64,
}

/// Poses are the top's, from its neutral one, with z up.
impl Stewart {
    pub fn lengths_m(&self, top: &Pose) -> [f64; 6] {
        std::array::from_fn(|index| self.leg(index, top).0.norm())
    }

    /// By Newton's method. `None` if no pose near `guess` has such legs.
    pub fn pose(&self, lengths_m: &[f64; 6], guess: &Pose) -> Option<Pose> {
        let mut top = *guess;
        for _ in 0..30 {
            let legs: [_; 6] = std::array::from_fn(|index| self.leg(index, &top));
            let lacking = Vector6::from_fn(|index, _| lengths_m[index] - legs[index].0.norm());
            if lacking.amax() < CLOSED_M {
                return Some(top);
            }
            let slopes = Matrix6::from_fn(|index, part| {
                let (along, arm) = (legs[index].0.normalize(), legs[index].1);
                [along, arm.cross(&along)][part / 3][part % 3]
            });
            let change = slopes.lu().solve(&lacking)?;
            top.translation.vector += change.fixed_rows::<3>(0);
            top.rotation = Quat::new(change.fixed_rows::<3>(3).into_owned()) * top.rotation;
            top.rotation.renormalize();
        }
        None
    }

    /// From its foot to its head, and from the top's centre to its head.
    fn leg(&self, index: usize, top: &Pose) -> (Vec3, Vec3) {
        let joint = |radius_m: f64, angle_deg: f64| {
            let (sine, cosine) = (120.0 * (index / 2) as f64 + [-angle_deg, angle_deg][index % 2])
                .to_radians()
                .sin_cos();
            Vec3::new(cosine, sine, 0.0) * radius_m
        };
        let arm = top.rotation * joint(self.top_radius_m, self.top_angle_deg);
        (
            top.translation.vector + Vec3::z() * self.height_m + arm
                - joint(self.base_radius_m, self.base_angle_deg),
            arm,
        )
    }
}
