//! The place at which an edge of one solid crosses an edge of another, when either may be a rim.

use super::{Curve, PlacedShape};
use crate::Vec3;
use nalgebra::{Matrix2, Vector2};

const MAX_ITERATIONS: usize = 8;
/// Newton's method has converged once it moves less than this fraction of each edge.
const FRACTION_TOLERANCE: f64 = 1e-9;

/// An edge of a solid, which is a straight line or a whole circle.
#[derive(Clone, Copy)]
pub struct PlacedEdge<'a> {
    pub curve: &'a Curve,
    pub solid: &'a PlacedShape<'a>,
}

/// Where two edges cross.
pub struct EdgeCrossing {
    /// The point midway between them.
    pub position: Vec3,
    /// A unit vector that is perpendicular to both.
    pub normal: Vec3,
}

impl PlacedEdge<'_> {
    /// Returns the point at a fraction of the edge, with its first and second derivatives.
    fn derivatives_at(&self, fraction: f64) -> [Vec3; 3] {
        let (point, tangent) = self.curve.point_and_tangent(fraction);
        let bending = match self.curve {
            Curve::Segment { .. } => Vec3::zeros(),
            Curve::Arc {
                centre, angle_rad, ..
            } => (centre - point) * angle_rad.powi(2),
        };
        let axes = self.solid.axes;
        [self.solid.point(point), axes * tangent, axes * bending]
    }

    /// Returns the fraction at which the edge's whole line or circle is nearest to `position`.
    fn nearest_fraction(&self, position: Vec3) -> f64 {
        let local = self.solid.local(position);
        match self.curve {
            Curve::Segment { from, to } => {
                (local - from).dot(&(to - from)) / (to - from).norm_squared()
            }
            Curve::Arc {
                centre,
                arms,
                angle_rad,
            } => {
                let [x, y] = arms.map(|arm| arm.dot(&(local - centre)));
                y.atan2(x) / angle_rad
            }
        }
    }

    fn holds(&self, fraction: f64) -> bool {
        matches!(self.curve, Curve::Arc { .. }) || (0.0..=1.0).contains(&fraction)
    }
}

/// Returns where two edges come closest to each other, if both pass within `reach_m` of `near`.
pub fn find_crossing(edges: [PlacedEdge; 2], near: Vec3, reach_m: f64) -> Option<EdgeCrossing> {
    let mut fractions = Vector2::from(edges.map(|edge| edge.nearest_fraction(near)));
    for iteration in 0..MAX_ITERATIONS {
        let [first, first_tangent, first_bending] = edges[0].derivatives_at(fractions[0]);
        let [second, second_tangent, second_bending] = edges[1].derivatives_at(fractions[1]);
        let offset = first - second;
        if iteration == 0 && offset.norm() > reach_m {
            return None;
        }
        let gradient = Vector2::new(offset.dot(&first_tangent), -offset.dot(&second_tangent));
        let coupling = -first_tangent.dot(&second_tangent);
        let hessian = Matrix2::new(
            first_tangent.norm_squared() + offset.dot(&first_bending),
            coupling,
            coupling,
            second_tangent.norm_squared() - offset.dot(&second_bending),
        );
        let step = hessian.try_inverse()? * gradient;
        fractions -= step;
        if step.amax() < FRACTION_TOLERANCE {
            let normal = first_tangent.cross(&second_tangent).try_normalize(0.0)?;
            let position = (first + second) / 2.0;
            let is_on_edges = edges[0].holds(fractions[0]) && edges[1].holds(fractions[1]);
            return is_on_edges.then_some(EdgeCrossing { position, normal });
        }
    }
    None
}
