//! The points at which two shapes touch.

use super::faces::Outline;
use super::path::NODES;
use super::shape::radially;
use super::sharing::Sharing;
use super::{Placed, Shape, boxes, crossing, lead, solids};
use crate::Vec3;

/// Points count as level, and share the stiffness, within this share of the smaller shape's size.
/// It is far above any depth, so shares change little during an impact.
pub const LEVEL_SHARE: f64 = 0.05;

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
#[derive(Clone, Debug)]
pub struct Manifold {
    pub points: Vec<ContactPoint>,
    pub(super) outline: Outline,
    pub(crate) sharing: Sharing,
}

impl Default for Manifold {
    fn default() -> Self {
        Self {
            points: Vec::with_capacity(8 * NODES),
            outline: Outline::with_room(),
            sharing: Sharing::with_room(8 * NODES),
        }
    }
}

impl Manifold {
    /// Finds the points in contact and returns the deepest penetration. A negative result is
    /// a gap: the shapes are at least that far apart.
    pub fn find(&mut self, a: &Placed, b: &Placed) -> f64 {
        let size_m = a.shape.bounding_radius().min(b.shape.bounding_radius());
        self.points.clear();
        let depth_m = self.add(a, b, size_m, false);
        self.share_out(size_m);
        depth_m
    }

    /// The two steps of `find`, for pieces of a mesh, which touch as one. `size_m` is the smaller whole's radius.
    pub(crate) fn add(&mut self, a: &Placed, b: &Placed, size_m: f64, is_piece: bool) -> f64 {
        let (first, level_m) = (self.points.len(), LEVEL_SHARE * size_m);
        let bounding_depth = match (a.shape, b.shape) {
            (Shape::Plane, Shape::Plane) => f64::MIN,
            (Shape::Plane, other) => other.bounding_radius() - a.local(b.centre).z,
            (other, Shape::Plane) => other.bounding_radius() - b.local(a.centre).z,
            (first, second) => first.bounding_radius() + second.bounding_radius() - (b.centre - a.centre).norm(),
        };
        if bounding_depth < -level_m {
            return bounding_depth;
        }
        // A piece that nearly touches takes its share from one that does.
        let margin_m = if is_piece { level_m } else { 0.0 };
        let depth = if rank(a.shape) <= rank(b.shape) {
            self.collect(a, b, level_m, margin_m)
        } else {
            let depth = self.collect(b, a, level_m, margin_m);
            self.points[first..].iter_mut().for_each(|point| point.normal = -point.normal);
            depth
        };
        if depth <= 0.0 {
            self.points.truncate(if is_piece { usize::MAX } else { first });
            self.points[first..].iter_mut().for_each(|point| point.depth_m = point.depth_m.min(depth));
        }
        depth
    }

    pub(crate) fn share_out(&mut self, size_m: f64) {
        self.sharing.share_out(&mut self.points, LEVEL_SHARE * size_m);
    }

    /// `b` has no lower a rank than `a`.
    fn collect(&mut self, a: &Placed, b: &Placed, level_m: f64, margin_m: f64) -> f64 {
        let points = &mut self.points;
        if let Some(depth_m) = across_capsule(a, b, level_m, points) {
            return depth_m;
        }
        match (a.shape, b.shape) {
            (_, Shape::Ring { .. }) => paths_against(a, b, level_m, points),
            (_, Shape::Sphere { radius_m }) => touch_ball(a, b.centre, *radius_m, points),
            (Shape::Plane, _) => paths_against(a, b, level_m, points),
            (_, Shape::Wire(_) | Shape::Capsule { .. }) => {
                paths_against(a, b, level_m, points).max(flip(points, |points| paths_against(b, a, level_m, points)))
            }
            (_, Shape::Funnel(_)) => paths_against(a, b, level_m, points).max(flip(points, |points| {
                paths_against(b, a, level_m, points).max(solids::side_against(b, a, solids::SQUARE, level_m, points))
            })),
            (Shape::Box { half_m: half_a }, Shape::Box { half_m: half_b }) => {
                boxes::collect((a, *half_a), (b, *half_b), level_m, self)
            }
            _ => solids::collect(a, b, [level_m, margin_m], self),
        }
    }
}

/// Of two shapes, the one that ranks higher decides how they are compared.
fn rank(shape: &Shape) -> u8 {
    match shape {
        Shape::Plane => 0,
        Shape::Box { .. } | Shape::Cylinder { .. } | Shape::Polytope(_) => 1,
        Shape::Funnel(_) => 2,
        Shape::Capsule { .. } => 3,
        Shape::Sphere { .. } => 4,
        Shape::Wire(_) => 5,
        Shape::Ring { .. } => 6,
    }
}

fn across_capsule(a: &Placed, b: &Placed, level_m: f64, points: &mut Vec<ContactPoint>) -> Option<f64> {
    let (Shape::Capsule { .. }, Shape::Capsule { .. } | Shape::Wire(_)) = (a.shape, b.shape) else { return None };
    let mut found = None;
    b.each_path(|path| found = crossing::collect(a, path, level_m, points));
    if found.is_none() && matches!(b.shape, Shape::Capsule { .. }) {
        flip(points, |points| {
            a.each_path(|path| found = crossing::collect(b, path, level_m, points));
            0.0
        });
    }
    found
}

fn paths_against(other: &Placed, own: &Placed, level_m: f64, points: &mut Vec<ContactPoint>) -> f64 {
    let mut deepest_m = f64::MIN;
    own.each_path(|path| deepest_m = deepest_m.max(lead::collect(other, path, level_m, points)));
    deepest_m
}

/// Turns round the points that `add` adds.
pub(super) fn flip(points: &mut Vec<ContactPoint>, add: impl FnOnce(&mut Vec<ContactPoint>) -> f64) -> f64 {
    let first = points.len();
    let depth_m = add(points);
    points[first..].iter_mut().for_each(|point| point.normal = -point.normal);
    depth_m
}

/// A ball that is seated in a funnel touches all round, and three points stand for that.
pub(super) fn touch_ball(shape: &Placed, centre: Vec3, radius_m: f64, points: &mut Vec<ContactPoint>) -> f64 {
    let nearest = ball_against(shape, centre, radius_m);
    points.push(nearest);
    if let Shape::Funnel(funnel) = shape.shape {
        let (local, outward) = (shape.local(centre), radially(shape.local(centre)).1);
        for across in [1.0, -1.0].map(|side| Vec3::z().cross(&outward) * (side * 0.75_f64.sqrt())) {
            let (distance_m, normal) = funnel.distance(local, across - outward * 0.5);
            points.push(ball_at(centre, radius_m, (distance_m, shape.axes * normal)));
        }
    }
    nearest.depth_m
}

pub(super) fn ball_against(shape: &Placed, centre: Vec3, radius_m: f64) -> ContactPoint {
    ball_at(centre, radius_m, shape.distance(centre))
}

fn ball_at(centre: Vec3, radius_m: f64, (distance_m, normal): (f64, Vec3)) -> ContactPoint {
    let depth_m = radius_m - distance_m;
    ContactPoint { position: centre - normal * (radius_m - 0.5 * depth_m), normal, depth_m, share: 1.0 }
}
