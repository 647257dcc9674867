//! From one shape to another. The shape changes in a frame that makes the turn, so that members swing round each other.

use lodestone_physics::{Mat3, Pose, Quat, Vec3, rotation_vector};
use serde::{Deserialize, Serialize};

/// Rates are central differences over this.
const DIFFERENCE_S: f64 = 0.02;

/// One member's centre of mass, from the formation's. Vectors are in world axes.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    pub pose: Pose,
    pub velocity: Vec3,
    pub omega: Vec3,
    pub accel: Vec3,
    pub alpha: Vec3,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Path {
    pub duration_s: f64,
    /// Of each member, in the turning frame.
    ends: Vec<[Pose; 2]>,
    /// What that frame is to turn by, besides its spin.
    swing: Quat,
    /// At the start and the end; and the part of the formation's first rate that is not about that axis.
    spins_rad_s: [Vec3; 2],
    tumble_rad_s: Vec3,
}

/// The rotation that takes one set of offsets nearest to another, by Kabsch's method. Of equal ones it is the least.
pub fn best_turn(from: &[Vec3], to: &[Vec3]) -> Quat {
    let sum: Mat3 = from
        .iter()
        .zip(to)
        .map(|(from, to)| to * from.transpose())
        .sum();
    let svd = (sum + Mat3::identity() * (1e-6 * sum.norm())).svd(true, true);
    let (Some(mut left), Some(right)) = (svd.u, svd.v_t) else {
        return Quat::identity();
    };
    let sign = (left * right).determinant().signum();
    left.column_mut(2).scale_mut(sign);
    Quat::from_rotation_matrix(&nalgebra::Rotation3::from_matrix_unchecked(left * right))
}

impl Path {
    /// `turn` takes `from` nearly to `to`, and `rate_rad_s` is how the formation turns now.
    pub fn new(from: &[Pose], to: &[Pose], turn: Quat, rate_rad_s: Vec3, spin_rad_s: Vec3) -> Self {
        let axis = spin_rad_s.try_normalize(0.0).unwrap_or_default();
        // A spinning shape may be at any angle about its spin, so that part of the turn is left out.
        let twist = Quat::new(axis * 2.0 * turn.imag().dot(&axis).atan2(turn.w));
        let unturned = Pose::from_parts(Default::default(), turn.inverse());
        let first_spin = axis * axis.dot(&rate_rad_s);
        Self {
            duration_s: 1.0,
            ends: from
                .iter()
                .zip(to)
                .map(|(from, to)| [*from, unturned * to])
                .collect(),
            swing: twist.inverse() * turn,
            spins_rad_s: [first_spin, spin_rad_s],
            tumble_rad_s: rate_rad_s - first_spin,
        }
    }

    pub fn at(&self, time_s: f64) -> Vec<Motion> {
        let frames = [-DIFFERENCE_S, 0.0, DIFFERENCE_S].map(|later_s| self.frame(time_s + later_s));
        let motion = |[from, to]: &[Pose; 2]| {
            let [before, pose, after] = frames.map(|(frame, share)| {
                let turn =
                    Quat::new(rotation_vector(&(to.rotation * from.rotation.inverse())) * share);
                let position = from.translation.vector.lerp(&to.translation.vector, share);
                Pose::from_parts((frame * position).into(), frame * turn * from.rotation)
            });
            let rates = |from: &Pose, to: &Pose| {
                let turn = rotation_vector(&(to.rotation * from.rotation.inverse()));
                (
                    (to.translation.vector - from.translation.vector) / DIFFERENCE_S,
                    turn / DIFFERENCE_S,
                )
            };
            let (early, late) = (rates(&before, &pose), rates(&pose, &after));
            let (accel, alpha) = (
                (late.0 - early.0) / DIFFERENCE_S,
                (late.1 - early.1) / DIFFERENCE_S,
            );
            Motion {
                pose,
                velocity: (early.0 + late.0) * 0.5,
                omega: (early.1 + late.1) * 0.5,
                accel,
                alpha,
            }
        };
        self.ends.iter().map(motion).collect()
    }

    pub fn spin_rad_s(&self, time_s: f64) -> Vec3 {
        self.spins_rad_s[0].lerp(&self.spins_rad_s[1], self.frame(time_s).1)
    }

    /// With the share of the change that is done, which follows the curve of least jerk.
    fn frame(&self, time_s: f64) -> (Quat, f64) {
        let u = (time_s / self.duration_s).clamp(0.0, 1.0);
        let share = u.powi(3) * (10.0 + u * (6.0 * u - 15.0));
        // The integrals of the share, and of the rest.
        let done_s = self.duration_s * u.powi(4) * (2.5 + u * (u - 3.0))
            + (time_s - self.duration_s).max(0.0);
        let undone_s = time_s - done_s;
        let spin = Quat::new(self.spins_rad_s[0] * undone_s + self.spins_rad_s[1] * done_s);
        let left_to_turn = rotation_vector(
            &(Quat::new(self.tumble_rad_s * (-0.5 * self.duration_s)) * self.swing),
        );
        (
            spin * Quat::new(self.tumble_rad_s * undone_s) * Quat::new(left_to_turn * share),
            share,
        )
    }
}
