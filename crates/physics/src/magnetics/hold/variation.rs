//! Estimates of how much a magnetic load varies within a tick.
//!
//! Holding a load at its mid-tick value is the leapfrog rule. If the load changes by a fraction s
//! in a tick, or would make a body oscillate through an angle s, the motion that comes of it is
//! wrong by about s²/12. A load's *variation* is an estimate of s².

use crate::Vec3;
use crate::magnetics::coil::MU_0;
use crate::magnetics::law::UniformField;
use std::f64::consts::TAU;

/// A load is held if its variation is at most this. The motion is then right to about 1e-4.
pub const MAX_HELD_VARIATION: f64 = 1e-3;
/// A change of current within the tick shifts a body by about as much as this many ticks of its
/// stiffness do.
const CURRENT_CHANGE_WEIGHT: f64 = 100.0;
/// A dipole's field on its axis is this times its moment, over the distance cubed.
const AXIAL_FIELD: f64 = MU_0 / TAU;

/// The magnitudes that describe one coil or magnet, apart from the place and path of its centre.
#[derive(Clone, Copy, Debug, Default)]
pub struct SourceScales {
    /// The radius of the coil.
    pub radius_m: f64,
    /// How far the coil's axis would turn in the tick, at its initial rate.
    pub tilt_rad: f64,
    /// How far a trial of the tick left the coil's axis from that prediction.
    pub tilt_error_rad: f64,
    /// The coil's magnetic moment, which is the RMS value if it carries AC.
    pub moment_a_m2: f64,
    /// The moment that a change of one tesla in the field would induce in the coil's circuit.
    pub susceptibility: f64,
    /// The acceleration of the coil's centre per newton.
    pub mobility: f64,
    /// The angular acceleration of the coil's axis per newton metre.
    pub angular_mobility: f64,
}

/// How two coils or magnets lie and move relative to each other.
#[derive(Clone, Copy, Debug)]
pub struct PairMotion {
    /// The distance between their wires.
    pub gap_m: f64,
    /// The distance between their centres.
    pub range_m: f64,
    /// How far one would move past the other in the tick, at their initial velocities.
    pub travel_m: f64,
    /// How far a trial of the tick left their relative position from that prediction.
    pub travel_error_m: f64,
}

/// The parts of the variation of one load, and the load's strength.
#[derive(Clone, Copy, Debug, Default)]
pub struct Variation {
    /// The variation from the motion that the bodies already have.
    pub motion: f64,
    /// The variation from the oscillation that the load itself could cause.
    pub stiffness: f64,
    /// The part of `stiffness` that is between different frequencies, and so has no mean.
    pub zero_mean_stiffness: f64,
    /// The size of the magnetic energy of the load.
    pub strength_j: f64,
}

impl SourceScales {
    /// Returns the scales of a coil that has the greater of each magnitude.
    pub fn max(self, other: Self) -> Self {
        Self {
            radius_m: self.radius_m.max(other.radius_m),
            tilt_rad: self.tilt_rad.max(other.tilt_rad),
            tilt_error_rad: self.tilt_error_rad.max(other.tilt_error_rad),
            moment_a_m2: self.moment_a_m2.max(other.moment_a_m2),
            susceptibility: self.susceptibility.max(other.susceptibility),
            mobility: self.mobility.max(other.mobility),
            angular_mobility: self.angular_mobility.max(other.angular_mobility),
        }
    }

    /// Returns a bound on the fraction by which a load changes because the coil missed its
    /// predicted tilt, and its predicted place by `error_m`. No other wire is nearer than `gap_m`.
    pub fn load_error(&self, error_m: f64, gap_m: f64) -> f64 {
        self.tilt_error_rad
            + (4.0 * error_m + self.radius_m * self.tilt_error_rad) / gap_m.max(f64::EPSILON)
    }

    /// Returns the variation from the coil's turning alone, however far away the other coil is.
    pub fn turning_variation(&self) -> f64 {
        self.tilt_rad.powi(2) + 2.0 * self.tilt_error_rad
    }
}

impl Variation {
    /// Returns the variation of the load between two sources. A load goes as 1/range⁴ far away, and
    /// as 1/gap between near wires.
    #[inline]
    pub fn between(a: &SourceScales, b: &SourceScales, pair: &PairMotion, step_s: f64) -> Self {
        let per_gap = 1.0 / pair.gap_m.max(f64::EPSILON);
        // With this distance the dipole formula roughly holds for near loops too.
        let distance_m = Vec3::new(pair.range_m.max(f64::EPSILON), a.radius_m, b.radius_m).norm();
        let per_distance = 1.0 / distance_m;
        let change_per_m = per_gap + 3.0 * per_distance;
        let per_rad_a = 1.0 + a.radius_m * per_gap;
        let per_rad_b = 1.0 + b.radius_m * per_gap;
        let change = pair.travel_m * change_per_m + a.tilt_rad * per_rad_a + b.tilt_rad * per_rad_b;
        let error = pair.travel_error_m * change_per_m
            + a.tilt_error_rad * per_rad_a
            + b.tilt_error_rad * per_rad_b;

        // The last factor is for a small coil that lies beside the wire of a large one.
        let field_per_moment =
            AXIAL_FIELD * per_distance.powi(3) * (1.0 + (a.radius_m - b.radius_m).abs() * per_gap);
        let field_at_a_t = field_per_moment * b.moment_a_m2;
        let field_at_b_t = field_per_moment * a.moment_a_m2;
        let strength_j = a.moment_a_m2 * field_at_a_t
            + a.susceptibility * field_at_a_t.powi(2)
            + b.susceptibility * field_at_b_t.powi(2);
        let turning_a = a.angular_mobility * (1.0 + (a.radius_m * per_gap).powi(2));
        let turning_b = b.angular_mobility * (1.0 + (b.radius_m * per_gap).powi(2));
        let mobility = (a.mobility + b.mobility) * change_per_m.powi(2) + turning_a + turning_b;
        Self {
            motion: change * change + 2.0 * error,
            stiffness: strength_j * mobility * step_s * step_s,
            zero_mean_stiffness: 0.0,
            strength_j,
        }
    }

    /// Returns the variation of the torque on a source from a uniform field, which is not zero.
    pub fn in_field(source: &SourceScales, field: &UniformField, step_s: f64) -> Self {
        let field_t = field.mid_tick_t.norm();
        let change = source.tilt_rad + field.rate_t_s.norm() * step_s / field_t;
        let strength_j = (source.moment_a_m2 + source.susceptibility * field_t) * field_t;
        Self {
            motion: change * change + 2.0 * source.tilt_error_rad,
            stiffness: strength_j * source.angular_mobility * step_s * step_s,
            zero_mean_stiffness: 0.0,
            strength_j,
        }
    }

    /// Includes the variation of another load on the same links.
    pub fn include(&mut self, other: Self) {
        if other.strength_j != 0.0 {
            self.motion = self.motion.max(other.motion);
            self.stiffness += other.stiffness;
            self.zero_mean_stiffness += other.zero_mean_stiffness;
            self.strength_j += other.strength_j;
        }
    }

    /// Returns the whole variation while the currents are steady.
    pub fn total(&self) -> f64 {
        self.motion + self.stiffness
    }

    /// Returns the whole variation while the currents change by that fraction within the tick.
    pub fn with_current_change(&self, fraction: f64) -> f64 {
        self.total() + self.stiffness * CURRENT_CHANGE_WEIGHT * fraction
    }
}
