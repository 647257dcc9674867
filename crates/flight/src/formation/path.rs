//! A formation's path from one shape to another, on a minimum-jerk profile.
//!
//! The shape changes in a frame that makes the turn, so that members swing round each other.
//! In that frame each member's way is a straight line, plus a sine series that bends it.

use lodestone_physics::{Mat3, Pose, Quat, Vec3, rotation_vector};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// The step of the central differences that give a path's velocities and accelerations.
const DIFFERENCE_S: f64 = 0.02;
/// The number of terms in the sine series that bends a member's way.
const BEND_TERMS: usize = 4;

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
    /// For each member, the amplitude of sin(kπ·share) in its way, for k from 1.
    bends_m: Vec<[Vec3; BEND_TERMS]>,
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

/// Returns sin(kπ·share) for k from 1.
fn sines(share: f64) -> [f64; BEND_TERMS] {
    let (first, cosine) = (PI * share).sin_cos();
    let second = 2.0 * cosine * first;
    let third = 2.0 * cosine * second - first;
    [first, second, third, 2.0 * cosine * third - second]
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
            bends_m: vec![Default::default(); from.len()],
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
        for (member, [from, to]) in self.ends.iter().enumerate() {
            let whole_turn = turn_between(from, to);
            let [before, pose, after] = [0, 1, 2].map(|sample| {
                let frame = frames[sample];
                let share = shares[sample];
                let position = self.position_m(member, share);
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

    /// Returns a member's position in the turning frame, when `share` of its way is done.
    pub fn position_m(&self, member: usize, share: f64) -> Vec3 {
        let [from, to] = &self.ends[member];
        let mut position_m = from.translation.vector.lerp(&to.translation.vector, share);
        if 0.0 < share && share < 1.0 {
            for (amplitude_m, sine) in self.bends_m[member].iter().zip(sines(share)) {
                position_m += amplitude_m * sine;
            }
        }
        position_m
    }

    /// Returns where a member starts, in the turning frame.
    pub fn start_m(&self, member: usize) -> Vec3 {
        self.ends[member][0].translation.vector
    }

    /// Returns the vector from a member's start to its end, in the turning frame.
    pub fn travel_m(&self, member: usize) -> Vec3 {
        self.ends[member][1].translation.vector - self.start_m(member)
    }

    /// Returns a bound on how far a member strays from its straight line.
    pub fn widest_bend_m(&self, member: usize) -> f64 {
        self.bends_m[member].iter().map(Vec3::norm).sum()
    }

    /// Returns about the length of the longest way that any member has, with the frame's turning.
    pub fn longest_way_m(&self) -> f64 {
        const CHORDS: u32 = 16;
        let mut lengths_m = vec![0.0; self.ends.len()];
        let mut before = self.at(0.0);
        for chord in 1..=CHORDS {
            let after = self.at(self.duration_s * f64::from(chord) / f64::from(CHORDS));
            for (member, length_m) in lengths_m.iter_mut().enumerate() {
                *length_m += (after[member].position() - before[member].position()).norm();
            }
            before = after;
        }
        lengths_m.into_iter().fold(0.0, f64::max)
    }

    /// Moves the point of a member's way at `share` by `push_m`, and the rest as a taut string would.
    pub fn bend(&mut self, member: usize, share: f64, push_m: Vec3) {
        let sines = sines(share);
        let weights: [f64; BEND_TERMS] =
            std::array::from_fn(|term| sines[term] / ((term + 1) as f64).powi(2));
        let effect: f64 = weights
            .iter()
            .zip(sines)
            .map(|(weight, sine)| weight * sine)
            .sum();
        // The ends cannot be moved, and the floor keeps a push beside one from flinging the rest.
        for (amplitude_m, weight) in self.bends_m[member].iter_mut().zip(weights) {
            *amplitude_m += push_m * (weight / effect.max(0.1));
        }
    }

    /// Takes out of the bends what would move the centre of mass, which coils cannot do. Each
    /// member gives way in proportion to its mobility.
    pub fn keep_centre(&mut self, masses_kg: &[f64], mobilities: &[f64]) {
        let mobile_kg: f64 = masses_kg
            .iter()
            .zip(mobilities)
            .map(|(mass_kg, mobility)| mass_kg * mobility)
            .sum();
        for term in 0..BEND_TERMS {
            let moments = self
                .bends_m
                .iter()
                .zip(masses_kg)
                .map(|(bends_m, mass_kg)| bends_m[term] * *mass_kg);
            let shift_m = moments.sum::<Vec3>() / mobile_kg;
            for (bends_m, mobility) in self.bends_m.iter_mut().zip(mobilities) {
                bends_m[term] -= shift_m * *mobility;
            }
        }
    }

    /// Returns the formation's planned spin at `time_s` from the start.
    pub fn spin_rad_s(&self, time_s: f64) -> Vec3 {
        let share = self.share_done(time_s);
        self.start_spin_rad_s.lerp(&self.end_spin_rad_s, share)
    }

    /// Returns the share of the change that is done, which is 10u³ − 15u⁴ + 6u⁵ for minimum jerk.
    pub fn share_done(&self, time_s: f64) -> f64 {
        let u = (time_s / self.duration_s).clamp(0.0, 1.0);
        u.powi(3) * (10.0 + u * (6.0 * u - 15.0))
    }

    /// Returns the attitude in the world of the frame in which the shape changes.
    pub fn turning_frame(&self, time_s: f64) -> Quat {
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
