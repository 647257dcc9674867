//! Coils as point dipoles, with one ampere in each.
//!
//! In the formulas, m is a coil's moment, r the distance, and n the unit vector from the source.

use crate::magnetics::coil::{Coil, CoilCoupling, MU_0};
use crate::{Vec3, Wrench};
use std::f64::consts::PI;

/// Returns the field of a dipole at a point: B = μ0/(4πr³)·(3(m·n)n − m).
pub fn field(coil: &Coil, point: Vec3) -> Vec3 {
    let offset = point - coil.centre_m;
    let range = offset.norm();
    let direction = offset / range;
    let moment = coil.moment();
    (direction * (3.0 * moment.dot(&direction)) - moment) * (MU_0 / (4.0 * PI * range.powi(3)))
}

/// Returns the coupling of two dipoles. With B the field of `a` at `b`:
///
/// ```text
/// F = 3μ0/(4πr⁴)·((ma·n)·mb + (mb·n)·ma + (ma·mb − 5(ma·n)(mb·n))·n)
/// T = mb × B
/// M = mb·B
/// ```
pub fn couple(a: &Coil, b: &Coil) -> CoilCoupling {
    let offset = b.centre_m - a.centre_m;
    let range = offset.norm();
    let direction = offset / range;
    let moment_a = a.moment();
    let moment_b = b.moment();
    let along_a = moment_a.dot(&direction);
    let along_b = moment_b.dot(&direction);
    let scale = MU_0 / (4.0 * PI * range.powi(3));
    let field_at_b = field(a, b.centre_m);
    let radial = moment_a.dot(&moment_b) - 5.0 * along_a * along_b;
    let force =
        (moment_b * along_a + moment_a * along_b + direction * radial) * (3.0 * scale / range);
    let torque = moment_b.cross(&field_at_b);
    CoilCoupling {
        on_b: Wrench { force, torque },
        mutual_h: Some(moment_b.dot(&field_at_b)),
    }
}

/// Returns the coupling by the thesis's formulas as printed: F = 3μ0·m²/(2πr⁴) along the line of
/// centres, and T = μ0·m²·sin β/(2r⁴), with β the angle between the axes.
///
/// The thesis gives magnitudes only. Here the force attracts and the torque aligns.
pub fn couple_as_printed(a: &Coil, b: &Coil) -> CoilCoupling {
    let offset = b.centre_m - a.centre_m;
    let range = offset.norm();
    let scale = MU_0 * a.moment().norm() * b.moment().norm() / (2.0 * range.powi(4));
    let force = offset * (-3.0 * scale / (PI * range));
    let torque = b.axis.cross(&a.axis) * scale;
    CoilCoupling {
        on_b: Wrench { force, torque },
        mutual_h: None,
    }
}
