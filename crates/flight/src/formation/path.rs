//! A formation's path from one shape to another, on a minimum-jerk profile.
//!
//! The shape changes in a frame that makes the turn, so that members swing round each other.

use lodestone_physics::{Mat3, Pose, Quat, Vec3, rotation_vector};
use serde::{Deserialize, Serialize};

/// The step of the central differences that give a path's velocities and accelerations.
const DIFFERENCE_S: f64 = 0.02;

/// The motion of one member's centre of mass, relative to the formation's, in world axes.
#[derive(Clone, Copy, Default)]
pub struct MemberMotion {
    /// The position of the centre of mass, and the member's attitude.
    pub pose: Pose,
    /// The velocity in m/s.
    pub velocity: Vec3,
    /// The angular velocity in rad/s.
    pub omega: Vec3,
    /// The acceleration in m/s².
    pub accel: Vec3,
    /// The angular acceleration in rad/s².
    pub alpha: Vec3,
}

/// A member's planned motion less its estimated motion, in world axes.
pub struct MemberError {
    /// The error in position, in metres.
    pub position: Vec3,
    /// The error in velocity, in m/s.
    pub velocity: Vec3,
    /// The error in attitude, as a rotation vector in radians.
    pub attitude: Vec3,
    /// The error in angular velocity, in rad/s.
    pub omega: Vec3,
}

impl MemberMotion {
    /// Returns the position of the member's centre of mass.
    pub fn position(&self) -> Vec3 {
        self.pose.translation.vector
    }

    /// Returns this planned motion less the `actual` one.
    pub fn error(&self, actual: &Self) -> MemberError {
        MemberError {
            position: self.position() - actual.position(),
            velocity: self.velocity - actual.velocity,
            attitude: turn_between(&actual.pose, &self.pose),
            omega: self.omega - actual.omega,
        }
    }
}

/// Returns the rotation vector that takes the attitude of `from` to that of `to`, in world axes.
fn turn_between(from: &Pose, to: &Pose) -> Vec3 {
    rotation_vector(&(to.rotation * from.rotation.inverse()))
}

/// The planned motion of all members of a formation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FormationPath {
    /// The time that the change of shape takes. After that, the formation keeps its spin.
    pub duration_s: f64,
    /// The first and the last pose of each member, in the turning frame.
    ends: Vec<[Pose; 2]>,
    /// What the turning frame is to turn by, besides its spin.
    swing: Quat,
    start_spin_rad_s: Vec3,
    end_spin_rad_s: Vec3,
    /// The part of the formation's first angular velocity that is not about the spin's axis.
    tumble_rad_s: Vec3,
}

/// Returns the rotation that takes one set of offsets nearest to another, by the Kabsch algorithm.
/// Of rotations that are equally good, it is the smallest.
pub fn best_turn(from: &[Vec3], to: &[Vec3]) -> Quat {
    let pairs = from.iter().zip(to);
    let covariance: Mat3 = pairs.map(|(from, to)| to * from.transpose()).sum();
    let svd = (covariance + Mat3::identity() * (1e-6 * covariance.norm())).svd(true, true);
    let (Some(mut left), Some(right)) = (svd.u, svd.v_t) else {
        return Quat::identity();
    };
    let sign = (left * right).determinant().signum();
    left.column_mut(2).scale_mut(sign);
    Quat::from_rotation_matrix(&nalgebra::Rotation3::from_matrix_unchecked(left * right))
}

impl FormationPath {
    /// Returns a path that takes one second. `turn` takes the poses `from` nearly to `to`.
    /// The formation turns at `rate_rad_s` now, and is to end with the spin `spin_rad_s`.
    pub fn new(from: &[Pose], to: &[Pose], turn: Quat, rate_rad_s: Vec3, spin_rad_s: Vec3) -> Self {
        let axis = spin_rad_s.try_normalize(0.0).unwrap_or_default();
        // A spinning shape may be at any angle about its spin, so leave out that part of the turn.
        let twist = Quat::new(axis * 2.0 * turn.imag().dot(&axis).atan2(turn.w));
        let unturned = Pose::from_parts(Default::default(), turn.inverse());
        let start_spin_rad_s = axis * axis.dot(&rate_rad_s);
        let pairs = from.iter().zip(to);
        Self {
            duration_s: 1.0,
            ends: pairs.map(|(from, to)| [*from, unturned * to]).collect(),
            swing: twist.inverse() * turn,
            start_spin_rad_s,
            end_spin_rad_s: spin_rad_s,
            tumble_rad_s: rate_rad_s - start_spin_rad_s,
        }
    }

    /// Returns the motion of each member at `time_s` from the start.
    pub fn at(&self, time_s: f64) -> Vec<MemberMotion> {
        let times_s = [-DIFFERENCE_S, 0.0, DIFFERENCE_S].map(|later_s| time_s + later_s);
        let frames = times_s.map(|time_s| self.turning_frame(time_s));
        let shares = times_s.map(|time_s| self.share_done(time_s));
        let mut motions = Vec::with_capacity(self.ends.len());
        for [from, to] in &self.ends {
            let whole_turn = turn_between(from, to);
            let [before, pose, after] = [0, 1, 2].map(|sample| {
                let frame = frames[sample];
                let share = shares[sample];
                let position = from.translation.vector.lerp(&to.translation.vector, share);
                let attitude = frame * Quat::new(whole_turn * share) * from.rotation;
                Pose::from_parts((frame * position).into(), attitude)
            });
            let velocity_before =
                (pose.translation.vector - before.translation.vector) / DIFFERENCE_S;
            let velocity_after =
                (after.translation.vector - pose.translation.vector) / DIFFERENCE_S;
            let omega_before = turn_between(&before, &pose) / DIFFERENCE_S;
            let omega_after = turn_between(&pose, &after) / DIFFERENCE_S;
            motions.push(MemberMotion {
                pose,
                velocity: (velocity_before + velocity_after) * 0.5,
                omega: (omega_before + omega_after) * 0.5,
                accel: (velocity_after - velocity_before) / DIFFERENCE_S,
                alpha: (omega_after - omega_before) / DIFFERENCE_S,
            });
        }
        motions
    }

    /// Returns the formation's planned spin at `time_s` from the start.
    pub fn spin_rad_s(&self, time_s: f64) -> Vec3 {
        let share = self.share_done(time_s);
        self.start_spin_rad_s.lerp(&self.end_spin_rad_s, share)
    }

    /// Returns the share of the change that is done, which is 10u³ − 15u⁴ + 6u⁵ for minimum jerk.
    fn share_done(&self, time_s: f64) -> f64 {
        let u = (time_s / self.duration_s).clamp(0.0, 1.0);
        u.powi(3) * (10.0 + u * (6.0 * u - 15.0))
    }

    /// Returns the attitude in the world of the frame in which the shape changes.
    fn turning_frame(&self, time_s: f64) -> Quat {
        let u = (time_s / self.duration_s).clamp(0.0, 1.0);
        // These are the integrals over time of the share that is done, and of the rest.
        let done_s = self.duration_s * u.powi(4) * (2.5 + u * (u - 3.0))
            + (time_s - self.duration_s).max(0.0);
        let undone_s = time_s - done_s;
        let spin = Quat::new(self.start_spin_rad_s * undone_s + self.end_spin_rad_s * done_s);
        let tumble = Quat::new(self.tumble_rad_s * undone_s);
        let untumble = Quat::new(self.tumble_rad_s * (-0.5 * self.duration_s));
        let left_to_turn = rotation_vector(&(untumble * self.swing));
        spin * tumble * Quat::new(left_to_turn * self.share_done(time_s))
    }
}
