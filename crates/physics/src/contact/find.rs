//! Chooses how two shapes are compared, by their kinds.

use super::point::{LEVEL_SHARE, flip, touch_ball};
use super::{ContactPoint, Manifold, Placed, Shape, boxes, crossing, lead, solids};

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
            (first, second) => {
                first.bounding_radius() + second.bounding_radius() - (b.centre - a.centre).norm()
            }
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
            self.points[first..]
                .iter_mut()
                .for_each(|point| point.normal = -point.normal);
            depth
        };
        if depth <= 0.0 {
            self.points
                .truncate(if is_piece { usize::MAX } else { first });
            self.points[first..]
                .iter_mut()
                .for_each(|point| point.depth_m = point.depth_m.min(depth));
        }
        depth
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
            (_, Shape::Wire(_) | Shape::Capsule { .. }) => paths_against(a, b, level_m, points)
                .max(flip(points, |points| paths_against(b, a, level_m, points))),
            (_, Shape::Funnel(_)) => {
                paths_against(a, b, level_m, points).max(flip(points, |points| {
                    paths_against(b, a, level_m, points).max(solids::side_against(
                        b,
                        a,
                        solids::SQUARE,
                        level_m,
                        points,
                    ))
                }))
            }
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

fn across_capsule(
    a: &Placed,
    b: &Placed,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let (Shape::Capsule { .. }, Shape::Capsule { .. } | Shape::Wire(_)) = (a.shape, b.shape) else {
        return None;
    };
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

fn paths_against(
    other: &Placed,
    own: &Placed,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let mut deepest_m = f64::MIN;
    own.each_path(|path| deepest_m = deepest_m.max(lead::collect(other, path, level_m, points)));
    deepest_m
}
