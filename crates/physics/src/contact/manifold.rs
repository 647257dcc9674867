//! The points at which two shapes touch.

use super::{Placed, Shape, boxes, ring};
use crate::Vec3;

/// Points count as level, and share the stiffness, within this share of the smaller shape's size.
/// It is far above any depth, so shares hardly change during an impact and energy is kept.
const LEVEL_SHARE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    pub position: Vec3,
    /// The direction in which the second shape is pushed.
    pub normal: Vec3,
    pub depth_m: f64,
    /// The part of the material's force that this point carries.
    pub share: f64,
}

/// Reused from pair to pair, so that finding contacts does not allocate.
#[derive(Debug)]
pub struct Manifold {
    pub points: Vec<ContactPoint>,
}

impl Default for Manifold {
    fn default() -> Self {
        Self { points: Vec::with_capacity(2 * ring::NODES) }
    }
}

impl Manifold {
    /// Finds the points in contact and returns the deepest penetration. A negative result is
    /// a gap: the shapes are at least that far apart.
    pub fn find(&mut self, a: &Placed, b: &Placed) -> f64 {
        self.points.clear();
        let (radius_a, radius_b) = (a.shape.bounding_radius(), b.shape.bounding_radius());
        let level_m = LEVEL_SHARE * radius_a.min(radius_b);
        let bounding_depth = radius_a + radius_b - (b.centre - a.centre).norm();
        if bounding_depth < -level_m {
            return bounding_depth;
        }
        let depth = collect(a, b, level_m, &mut self.points);
        self.share_out(level_m);
        depth
    }

    /// A face touches with the material's figures however many points stand for it, and so does a corner.
    fn share_out(&mut self, level_m: f64) {
        let deepest = self.points.iter().map(|point| point.depth_m).fold(0.0, f64::max);
        let mut total = 0.0;
        for point in &mut self.points {
            let below = ((deepest - point.depth_m) / level_m).min(1.0);
            point.share *= (1.0 - below * below).powi(2);
            total += point.share;
        }
        self.points.retain(|point| point.depth_m > 0.0 && point.share > 0.0);
        self.points.iter_mut().for_each(|point| point.share /= total);
    }
}

fn collect(a: &Placed, b: &Placed, level_m: f64, points: &mut Vec<ContactPoint>) -> f64 {
    match (a.shape, b.shape) {
        (_, Shape::Ring { radius_m, tube_radius_m }) => ring::collect(a, b, radius_m, tube_radius_m, level_m, points),
        (Shape::Box { half_m: half_a }, Shape::Box { half_m: half_b }) => {
            boxes::collect((a, half_a), (b, half_b), points)
        }
        (Shape::Sphere { .. } | Shape::Box { .. }, Shape::Sphere { radius_m }) => {
            let point = ball_against(a, b.centre, radius_m);
            points.push(point);
            point.depth_m
        }
        (Shape::Ring { .. }, _) | (Shape::Sphere { .. }, Shape::Box { .. }) => {
            let depth = collect(b, a, level_m, points);
            points.iter_mut().for_each(|point| point.normal = -point.normal);
            depth
        }
    }
}

pub(super) fn ball_against(shape: &Placed, centre: Vec3, radius_m: f64) -> ContactPoint {
    let (distance, normal) = shape.distance(centre);
    let depth_m = radius_m - distance;
    ContactPoint { position: centre - normal * (radius_m - 0.5 * depth_m), normal, depth_m, share: 1.0 }
}
