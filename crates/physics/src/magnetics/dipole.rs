//! Point models.

use super::{Coil, Coupling, MU_0};
use crate::{Vec3, Wrench};
use std::f64::consts::PI;

pub fn field(coil: &Coil, point: Vec3) -> Vec3 {
    let offset = point - coil.centre_m;
    let (range, moment) = (offset.norm(), coil.moment());
    let line = offset / range;
    (line * (3.0 * moment.dot(&line)) - moment) * (MU_0 / (4.0 * PI * range.powi(3)))
}

pub fn couple(a: &Coil, b: &Coil) -> Coupling {
    let offset = b.centre_m - a.centre_m;
    let range = offset.norm();
    let line = offset / range;
    let (moment_a, moment_b) = (a.moment(), b.moment());
    let (along_a, along_b) = (moment_a.dot(&line), moment_b.dot(&line));
    let scale = MU_0 / (4.0 * PI * range.powi(3));
    let field = field(a, b.centre_m);
    let radial = moment_a.dot(&moment_b) - 5.0 * along_a * along_b;
    let force = (moment_b * along_a + moment_a * along_b + line * radial) * (3.0 * scale / range);
    Coupling {
        on_b: Wrench {
            force,
            torque: moment_b.cross(&field),
        },
        mutual_h: Some(moment_b.dot(&field)),
    }
}

/// F = 3μ0·m²/(2πr⁴) along the line of centres, and T = μ0·m²·sin β/(2r⁴), with β between the axes.
/// The thesis gives sizes only; here the force attracts and the torque aligns.
pub fn couple_as_printed(a: &Coil, b: &Coil) -> Coupling {
    let offset = b.centre_m - a.centre_m;
    let range = offset.norm();
    let scale = MU_0 * a.moment().norm() * b.moment().norm() / (2.0 * range.powi(4));
    let force = offset * (-3.0 * scale / (PI * range));
    Coupling {
        on_b: Wrench {
            force,
            torque: b.axis.cross(&a.axis) * scale,
        },
        mutual_h: None,
    }
}
