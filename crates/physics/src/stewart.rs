//! The kinematics of a Stewart platform: six legs between a base and a top.

use crate::{Pose, Quat, Vec3, Wrench};
use nalgebra::{Matrix6, Vector6};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The forward kinematics are solved once every leg is within this of its length.
const LENGTH_TOLERANCE_M: f64 = 1e-13;

/// The geometry of a Stewart platform. Its joints lie in pairs on two circles, at 120°·n plus and
/// minus an angle. A pose of the top is measured from its neutral pose, with z up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stewart {
    /// The radius of the circle of joints on the base.
    pub base_radius_m: f64,
    /// Half the angle between the two joints of a pair on the base.
    pub base_angle_deg: f64,
    /// The radius of the circle of joints on the top.
    pub top_radius_m: f64,
    /// Half the angle between the two joints of a pair on the top.
    pub top_angle_deg: f64,
    /// The height of the top above the base at the neutral pose.
    pub height_m: f64,
}

/// One leg of the platform at some pose of the top, in the base's axes.
struct PlatformLeg {
    foot_to_head: Vec3,
    /// From the centre of the top to the leg's head.
    lever: Vec3,
}

impl Stewart {
    /// Returns the lengths of the legs for a pose of the top (the inverse kinematics).
    pub fn lengths_m(&self, top: &Pose) -> [f64; 6] {
        std::array::from_fn(|index| self.leg(index, top).foot_to_head.norm())
    }

    /// Returns the pose of the top for these lengths of the legs (the forward kinematics), by
    /// Newton's method. Returns `None` if no pose near `guess` has such legs.
    pub fn pose(&self, lengths_m: &[f64; 6], guess: &Pose) -> Option<Pose> {
        let mut top = *guess;
        for _ in 0..30 {
            let mut residual_m = Vector6::zeros();
            let mut jacobian = Matrix6::zeros();
            for (index, length_m) in lengths_m.iter().enumerate() {
                let leg = self.leg(index, &top);
                residual_m[index] = length_m - leg.foot_to_head.norm();
                // A leg's row of the Jacobian is the wrench of a unit force along it.
                let row: [f64; 6] =
                    Wrench::from_force(leg.foot_to_head.normalize(), leg.lever).into();
                jacobian.row_mut(index).copy_from_slice(&row);
            }
            if residual_m.amax() < LENGTH_TOLERANCE_M {
                return Some(top);
            }
            let change = jacobian.lu().solve(&residual_m)?;
            top.translation.vector += change.fixed_rows::<3>(0);
            top.rotation = Quat::new(change.fixed_rows::<3>(3).into_owned()) * top.rotation;
            top.rotation.renormalize();
        }
        None
    }

    fn leg(&self, index: usize, top: &Pose) -> PlatformLeg {
        let joint = |radius_m: f64, angle_deg: f64| {
            let bearing_deg = 120.0 * (index / 2) as f64 + [-angle_deg, angle_deg][index % 2];
            let (sine, cosine) = bearing_deg.to_radians().sin_cos();
            Vec3::new(cosine, sine, 0.0) * radius_m
        };
        let lever = top.rotation * joint(self.top_radius_m, self.top_angle_deg);
        let head = top.translation.vector + Vec3::z() * self.height_m + lever;
        let foot_to_head = head - joint(self.base_radius_m, self.base_angle_deg);
        PlatformLeg {
            foot_to_head,
            lever,
        }
    }
}
