//! The field of a circular filament and of a cylindrical sheet at a single point, with its
//! gradient. Both lie round the x axis, with their centres at the origin.

use super::field_sample::FieldSample;
use crate::magnetics::coil::MU_0;
use crate::{Mat3, Vec3};
use std::f64::consts::{FRAC_PI_2, PI};

/// Nearer to the axis than this share of a sheet's radius, the elliptic integrals cancel.
const NEAR_AXIS: f64 = 0.1;
/// Near the axis, the midpoint rule round half of the sheet is exact to rounding with this many.
const NEAR_AXIS_NODES: u32 = 9;

/// A field that is symmetric about the x axis, at a point that is ρ from the axis.
#[derive(Clone, Copy, Default)]
struct RoundField {
    /// Bx.
    axial: f64,
    /// Bρ/ρ.
    radial: f64,
    /// Aφ/ρ.
    potential: f64,
    /// The derivative of `axial` along x.
    axial_slope: f64,
    /// The derivative of `radial` along x.
    radial_slope: f64,
}

impl RoundField {
    /// Adds the field to `sum`. The gradient follows from B having no divergence and no curl.
    #[inline]
    fn add_to(&self, point_m: Vec3, scale: f64, sum: &mut FieldSample) {
        let outward = Vec3::new(0.0, point_m.y, point_m.z);
        sum.field_t += (Vec3::x() * self.axial + outward * self.radial) * scale;
        sum.potential_t_m += Vec3::x().cross(&outward) * (self.potential * scale);
        if let Some(gradient) = &mut sum.gradient_t_m {
            let unit = outward.try_normalize(0.0).unwrap_or_default();
            let shear = Vec3::x() * outward.transpose() * self.radial_slope;
            let diagonal = Vec3::new(self.axial_slope, self.radial, self.radial);
            let spreading = unit * unit.transpose() * (self.axial_slope + 2.0 * self.radial);
            *gradient +=
                (Mat3::from_diagonal(&diagonal) + shear + shear.transpose() - spreading) * scale;
        }
    }
}

/// Returns the field of a loop with one ampere. It has the form that `loop_field` explains.
#[inline]
fn loop_at(radius_m: f64, x: f64, rho_squared: f64) -> RoundField {
    let radius_squared = radius_m * radius_m;
    let inside = radius_squared - rho_squared - x * x;
    let outside = radius_squared + rho_squared + x * x;
    let distance_product = inside * inside + 4.0 * radius_squared * x * x;
    let mut geometric = distance_product.sqrt();
    let mut arithmetic = 0.5 * (outside + geometric);
    let mut term = radius_squared / arithmetic;
    let mut sum = 0.0;
    let mut weight = 1.0;
    while rho_squared * term > 1e-5 * arithmetic && weight < 1e5 {
        sum += term * weight;
        weight *= 2.0;
        let product = (arithmetic * geometric).sqrt();
        arithmetic = 0.25 * (arithmetic + geometric) + 0.5 * product;
        geometric = product;
        term = rho_squared * term * term / (16.0 * arithmetic);
    }
    let m = rho_squared * term / arithmetic;
    let scale = 0.25 * MU_0 / (arithmetic.sqrt() * distance_product);
    let k_part = scale * (1.0 + m * (1.0 / 4.0 + m * 9.0 / 64.0));
    let sum_part = sum * k_part + term * weight * scale * (1.0 + m * (3.0 / 8.0 + m * 15.0 / 64.0));
    let potential = sum_part * distance_product;
    let radial_per_x = 4.0 * radius_squared * k_part - sum_part * outside;
    // The potential is a Legendre function of degree ½, whose equation gives its second derivative.
    let curvature = (3.0 * potential + 4.0 * outside * radial_per_x) / distance_product;
    RoundField {
        axial: 2.0 * radius_squared * k_part * (inside + 2.0 * x * x)
            - sum_part * rho_squared * inside,
        radial: x * radial_per_x,
        potential,
        axial_slope: 0.5 * x * (radial_per_x - curvature * (inside + 2.0 * x * x)),
        radial_slope: radial_per_x - x * x * curvature,
    }
}

/// Adds the field of a circular filament to `sum`.
#[inline]
pub fn add_loop(radius_m: f64, current_a: f64, point_m: Vec3, sum: &mut FieldSample) {
    loop_at(radius_m, point_m.x, point_m.yz().norm_squared()).add_to(point_m, current_a, sum);
}

/// Adds the field of a current that is spread evenly over the side of a cylinder to `sum`. It is
/// the difference of two terms, one for each rim.
pub fn add_cylinder(
    radius_m: f64,
    height_m: f64,
    current_a: f64,
    point_m: Vec3,
    sum: &mut FieldSample,
) {
    let rho_m = point_m.yz().norm();
    for sense in [1.0, -1.0] {
        let x = point_m.x + sense * 0.5 * height_m;
        let rim = loop_at(radius_m, x, rho_m * rho_m);
        let [axial, potential] = rim_integrals(radius_m, x, rho_m);
        let field = RoundField {
            axial,
            radial: -rim.potential,
            potential,
            axial_slope: rim.axial,
            radial_slope: rim.radial,
        };
        field.add_to(point_m, sense * current_a / height_m, sum);
    }
}

/// Returns a loop's Bx and Aφ/ρ, each integrated along the axis from 0 to `x` (Derby and Olbert).
fn rim_integrals(radius_m: f64, x: f64, rho_m: f64) -> [f64; 2] {
    let scale = MU_0 * radius_m * x / PI;
    if rho_m.min(radius_m) < NEAR_AXIS * rho_m.max(radius_m) {
        let spacing = PI / f64::from(NEAR_AXIS_NODES);
        let mut sums = [0.0; 2];
        for node in 0..NEAR_AXIS_NODES {
            let cos = ((f64::from(node) + 0.5) * spacing).cos();
            let across_squared = radius_m * radius_m + rho_m * (rho_m - 2.0 * radius_m * cos);
            let kernel = 1.0 / (across_squared * (across_squared + x * x).sqrt());
            sums[0] += (radius_m - rho_m * cos) * kernel;
            sums[1] += radius_m * (1.0 - cos * cos) * kernel;
        }
        return sums.map(|sum| 0.5 * scale * spacing * sum);
    }
    let span_m = radius_m + rho_m;
    let far_m = (span_m * span_m + x * x).sqrt();
    let modulus = ((radius_m - rho_m).powi(2) + x * x).sqrt() / far_m;
    // A point on the sheet counts as just outside it.
    let ratio = if radius_m == rho_m {
        -f64::EPSILON
    } else {
        (radius_m - rho_m) / span_m
    };
    let square = ratio * ratio;
    let axial = elliptic(modulus, square, 1.0, ratio) / span_m;
    let potential =
        (elliptic(modulus, 1.0, 0.0, 1.0) - elliptic(modulus, square, 0.0, square)) / rho_m;
    [axial, potential].map(|integral| scale * integral / far_m)
}

/// Returns Bulirsch's general complete elliptic integral, for a positive `p`:
///
/// ```text
/// ∫ (a·cos²θ + b·sin²θ) / ((cos²θ + p·sin²θ)·√(cos²θ + modulus²·sin²θ)) dθ,  from 0 to π/2
/// ```
fn elliptic(modulus: f64, p: f64, mut a: f64, b: f64) -> f64 {
    let mut root = p.sqrt();
    let mut b = b / root;
    // Each pass is one Gauss transformation. The two means are doubled rather than halved.
    let mut arithmetic = 1.0;
    let mut geometric = modulus.max(f64::EPSILON);
    loop {
        let has_converged = !(1e-8 * arithmetic..).contains(&(arithmetic - geometric).abs());
        let product = arithmetic * geometric;
        let next_a = a + b / root;
        b = 2.0 * (b + a * product / root);
        a = next_a;
        root += product / root;
        arithmetic += geometric;
        if has_converged {
            return FRAC_PI_2 * (b + a * arithmetic) / (arithmetic * (arithmetic + root));
        }
        geometric = 2.0 * product.sqrt();
    }
}
