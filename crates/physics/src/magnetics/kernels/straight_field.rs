//! The field of a straight wire and of a flat rectangular sheet, with its gradient.
//!
//! Both are made of Λ = ∫ dl/r along a segment. If the segment has the length L, and the distances
//! to its ends add up to S, then Λ = ln((S + L)/(S − L)).

use super::field_sample::FieldSample;
use crate::magnetics::coil::MU_0;
use crate::{Mat3, Vec3};
use std::f64::consts::PI;

/// The vector from the end of a segment to a point, and its length.
#[derive(Clone, Copy)]
pub struct Sight {
    offset_m: Vec3,
    distance_m: f64,
}

impl Sight {
    /// Returns how `point_m` lies from `end_m`.
    #[inline]
    pub fn new(end_m: Vec3, point_m: Vec3) -> Self {
        let offset_m = point_m - end_m;
        let distance_m = offset_m.norm();
        Self {
            offset_m,
            distance_m,
        }
    }

    #[inline]
    fn direction(&self) -> Vec3 {
        self.offset_m * (1.0 / self.distance_m)
    }
}

/// A segment as a point sees it.
struct Segment {
    ends: [Sight; 2],
    /// The unit vector along the segment.
    tangent: Vec3,
    length_m: f64,
    /// S.
    distance_sum_m: f64,
    /// 1/(S² − L²).
    nearness: f64,
}

impl Segment {
    #[inline]
    fn new(ends @ [from, to]: [Sight; 2], side_m: Vec3) -> Self {
        let length_m = side_m.norm();
        let product = from.distance_m * to.distance_m;
        let dot = from.offset_m.dot(&to.offset_m);
        // Beside the wire the plain sum cancels, and the second form does not.
        let half_excess = if dot >= 0.0 {
            product + dot
        } else {
            side_m.cross(&from.offset_m).norm_squared() / (product - dot)
        };
        Self {
            ends,
            tangent: side_m / length_m,
            length_m,
            distance_sum_m: from.distance_m + to.distance_m,
            nearness: 0.5 / half_excess.max(1e-100),
        }
    }

    #[inline]
    fn integral(&self) -> f64 {
        (2.0 * self.length_m * (self.distance_sum_m + self.length_m) * self.nearness).ln_1p()
    }

    #[inline]
    fn gradient(&self) -> Vec3 {
        let [from, to] = &self.ends;
        (from.direction() + to.direction()) * (-2.0 * self.length_m * self.nearness)
    }

    fn hessian(&self) -> Mat3 {
        let mut sum_gradient = Vec3::zeros();
        let mut sum_hessian = Mat3::zeros();
        for end in &self.ends {
            let direction = end.direction();
            sum_gradient += direction;
            sum_hessian += (Mat3::identity() - direction * direction.transpose()) / end.distance_m;
        }
        let bend = sum_gradient * sum_gradient.transpose();
        (bend * (2.0 * self.distance_sum_m * self.nearness) - sum_hessian)
            * (2.0 * self.length_m * self.nearness)
    }
}

/// Adds the field of a straight wire to `sum`. `side_m` runs from the first of its `ends` to the
/// second, along the current.
#[inline]
pub fn add_wire(ends: [Sight; 2], side_m: Vec3, current_a: f64, sum: &mut FieldSample) {
    let segment = Segment::new(ends, side_m);
    let element = segment.tangent * (MU_0 * current_a / (4.0 * PI));
    sum.potential_t_m += element * segment.integral();
    sum.field_t += segment.gradient().cross(&element);
    if let Some(gradient) = &mut sum.gradient_t_m {
        *gradient -= element.cross_matrix() * segment.hessian();
    }
}

/// The potential φ = ∫ dS/r of a rectangle at a point, with its first two derivatives.
pub struct RectanglePotential {
    /// φ itself.
    pub value_m: f64,
    gradient: Vec3,
    hessian: Mat3,
}

impl RectanglePotential {
    /// Returns the potential of the rectangle that has these two sides and its centre at the origin.
    pub fn new([first, second]: [Vec3; 2], point_m: Vec3, needs_hessian: bool) -> Self {
        let normal = first.cross(&second).normalize();
        let corners = [
            -first - second,
            first - second,
            first + second,
            second - first,
        ];
        let sights = corners.map(|corner| Sight::new(corner * 0.5, point_m));
        let area = first.cross(&second).dot(&point_m);
        let [a, b, c, d] = &sights;
        let solid_angle = triangle_angle(area, [a, b, c]) + triangle_angle(area, [a, c, d]);
        let mut potential = Self {
            value_m: -normal.dot(&point_m) * solid_angle,
            gradient: normal * -solid_angle,
            hessian: Mat3::zeros(),
        };
        for (index, side_m) in [first, second, -first, -second].into_iter().enumerate() {
            let edge = Segment::new([sights[index], sights[(index + 1) % 4]], side_m);
            let outward = edge.tangent.cross(&normal);
            let integral = edge.integral();
            potential.value_m -= outward.dot(&sights[index].offset_m) * integral;
            potential.gradient -= outward * integral;
            if needs_hessian {
                // The solid angle's gradient is the field of a current round the edge, reversed.
                let slope = edge.gradient();
                potential.hessian +=
                    normal * slope.cross(&edge.tangent).transpose() - outward * slope.transpose();
            }
        }
        potential
    }
}

/// Returns the signed solid angle of a triangle, by Van Oosterom and Strackee's formula. `triple` is
/// the triple product of the three sights.
fn triangle_angle(triple: f64, [a, b, c]: [&Sight; 3]) -> f64 {
    let denominator = a.distance_m * b.distance_m * c.distance_m
        + a.offset_m.dot(&b.offset_m) * c.distance_m
        + a.offset_m.dot(&c.offset_m) * b.distance_m
        + b.offset_m.dot(&c.offset_m) * a.distance_m;
    2.0 * triple.atan2(denominator)
}

/// Adds the field of a rectangular sheet, whose centre is at the origin, to `sum`. The current runs
/// along the first of its `sides`.
pub fn add_rectangle(sides: [Vec3; 2], current_a: f64, point_m: Vec3, sum: &mut FieldSample) {
    let potential = RectanglePotential::new(sides, point_m, sum.gradient_t_m.is_some());
    let density = sides[0].normalize() * (MU_0 * current_a / (4.0 * PI * sides[1].norm()));
    sum.potential_t_m += density * potential.value_m;
    sum.field_t += potential.gradient.cross(&density);
    if let Some(gradient) = &mut sum.gradient_t_m {
        *gradient -= density.cross_matrix() * potential.hessian;
    }
}
