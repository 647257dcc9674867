//! Estimates of how much a magnetic load varies within a tick.
//!
//! Holding a load at its mid-tick value is the leapfrog rule. If the load changes by a share s in a tick, or would make
//! a body oscillate through an angle s, the motion that comes of it is wrong by about s²/12. The figures here estimate s².

use super::{MU_0, UniformField};
use crate::Vec3;
use std::f64::consts::TAU;

/// A dipole's field on its axis is this times its moment, over the distance cubed.
const AXIAL_FIELD: f64 = MU_0 / TAU;

/// What matters of one coil or magnet, apart from where it is and how its centre moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scales {
    pub radius_m: f64,
    /// How far its axis turns in the tick at its first rate, and by how much it was found to miss that prediction.
    pub tilt_rad: f64,
    pub tilt_miss_rad: f64,
    /// RMS, if it carries AC.
    pub moment_a_m2: f64,
    /// The moment that a change of one tesla in the field would induce in its circuit.
    pub susceptibility: f64,
    /// The acceleration of its centre per newton, and of its axis per newton metre.
    pub mobility: f64,
    pub angular_mobility: f64,
}

/// How two coils or magnets lie and move relative to each other.
#[derive(Clone, Copy, Debug)]
pub struct Relative {
    /// Between their wires, and between their centres.
    pub gap_m: f64,
    pub range_m: f64,
    /// How far one moves past the other in the tick at their first velocities, and by how much that was found to miss.
    pub travel_m: f64,
    pub miss_m: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Variation {
    /// s² from the motion that there is.
    pub of_motion: f64,
    /// s² from the oscillation that the load itself could cause.
    pub of_stiffness: f64,
    /// The part of that which is between unlike frequencies, and so has no mean.
    pub of_unlike_stiffness: f64,
    /// The size of the magnetic energy.
    pub strength_j: f64,
}

impl Scales {
    /// As if both were one coil, which has the worse of each.
    pub fn worse(self, other: Self) -> Self {
        Self {
            radius_m: self.radius_m.max(other.radius_m),
            tilt_rad: self.tilt_rad.max(other.tilt_rad),
            tilt_miss_rad: self.tilt_miss_rad.max(other.tilt_miss_rad),
            moment_a_m2: self.moment_a_m2.max(other.moment_a_m2),
            susceptibility: self.susceptibility.max(other.susceptibility),
            mobility: self.mobility.max(other.mobility),
            angular_mobility: self.angular_mobility.max(other.angular_mobility),
        }
    }

    /// A bound on the share by which a load changes if the coil misses its predicted place by `miss_m`, and its
    /// predicted tilt as it did. No other wire is nearer than `gap_m`.
    pub fn change_from_miss(&self, miss_m: f64, gap_m: f64) -> f64 {
        self.tilt_miss_rad
            + (4.0 * miss_m + self.radius_m * self.tilt_miss_rad) / gap_m.max(f64::EPSILON)
    }

    /// s² from its turning alone, however far away the other coil is.
    pub fn turning_variation(&self) -> f64 {
        self.tilt_rad.powi(2) + 2.0 * self.tilt_miss_rad
    }
}

impl Variation {
    /// A load goes as 1/range⁴ far away, and as 1/gap between near wires.
    #[inline]
    pub fn between(a: &Scales, b: &Scales, relative: &Relative, step_s: f64) -> Self {
        let per_gap = 1.0 / relative.gap_m.max(f64::EPSILON);
        // With this distance the dipole formula roughly holds for near loops too.
        let per_distance =
            1.0 / Vec3::new(relative.range_m.max(f64::EPSILON), a.radius_m, b.radius_m).norm();
        let change_per_m = per_gap + 3.0 * per_distance;
        let [per_rad_a, per_rad_b] = [a, b].map(|coil| 1.0 + coil.radius_m * per_gap);
        let change =
            relative.travel_m * change_per_m + a.tilt_rad * per_rad_a + b.tilt_rad * per_rad_b;
        let miss = relative.miss_m * change_per_m
            + a.tilt_miss_rad * per_rad_a
            + b.tilt_miss_rad * per_rad_b;

        // The second factor is for a small coil that lies beside the wire of a large one.
        let field_per_moment =
            AXIAL_FIELD * per_distance.powi(3) * (1.0 + (a.radius_m - b.radius_m).abs() * per_gap);
        let (field_at_a_t, field_at_b_t) = (
            field_per_moment * b.moment_a_m2,
            field_per_moment * a.moment_a_m2,
        );
        let strength_j = a.moment_a_m2 * field_at_a_t
            + a.susceptibility * field_at_a_t.powi(2)
            + b.susceptibility * field_at_b_t.powi(2);
        let turning =
            |coil: &Scales| coil.angular_mobility * (1.0 + (coil.radius_m * per_gap).powi(2));
        let mobility = (a.mobility + b.mobility) * change_per_m.powi(2) + turning(a) + turning(b);
        Self {
            of_motion: change * change + 2.0 * miss,
            of_stiffness: strength_j * mobility * step_s * step_s,
            of_unlike_stiffness: 0.0,
            strength_j,
        }
    }

    /// For the torque of a field that is not zero.
    pub fn in_field(coil: &Scales, field: &UniformField, step_s: f64) -> Self {
        let field_t = field.mid_tick_t.norm();
        let change = coil.tilt_rad + field.rate_t_s.norm() * step_s / field_t;
        let strength_j = (coil.moment_a_m2 + coil.susceptibility * field_t) * field_t;
        Self {
            of_motion: change * change + 2.0 * coil.tilt_miss_rad,
            of_stiffness: strength_j * coil.angular_mobility * step_s * step_s,
            of_unlike_stiffness: 0.0,
            strength_j,
        }
    }

    /// For two loads on the same links.
    pub fn and(self, other: Self) -> Self {
        if other.strength_j == 0.0 {
            return self;
        }
        Self {
            of_motion: self.of_motion.max(other.of_motion),
            of_stiffness: self.of_stiffness + other.of_stiffness,
            of_unlike_stiffness: self.of_unlike_stiffness + other.of_unlike_stiffness,
            strength_j: self.strength_j + other.strength_j,
        }
    }

    pub fn total(&self) -> f64 {
        self.of_motion + self.of_stiffness
    }
}
