//! The narrow phase of collision detection: chooses the algorithm for two shapes by their kinds.

use super::boxes::{self, PlacedBox};
use super::point::{SHARING_BAND_FRACTION, add_sphere_contact, flip_normals};
use super::solids::{self, PERPENDICULAR_SINE};
use super::{ContactPoint, Manifold, PlacedShape, Shape, capsule_crossing, swept_sphere};

impl Manifold {
    /// Finds the points at which two shapes touch, and returns the deepest penetration. A negative
    /// result is a gap: the shapes are at least that far apart.
    pub fn find(&mut self, a: &PlacedShape, b: &PlacedShape) -> f64 {
        let size_m = a.shape.bounding_radius().min(b.shape.bounding_radius());
        self.points.clear();
        let depth_m = self.add_pair(a, b, size_m, false);
        self.share_load(size_m);
        depth_m
    }

    /// Adds the candidate points of two shapes, and returns the deepest penetration.
    ///
    /// The convex pieces of a mesh touch as one, so add them all before the load is shared.
    /// `size_m` is the bounding radius of the smaller of the two whole shapes.
    pub(crate) fn add_pair(
        &mut self,
        a: &PlacedShape,
        b: &PlacedShape,
        size_m: f64,
        is_piece: bool,
    ) -> f64 {
        let first = self.points.len();
        let band_m = SHARING_BAND_FRACTION * size_m;
        let bounding_depth_m = bounding_depth_m(a, b);
        if bounding_depth_m < -band_m {
            return bounding_depth_m;
        }
        // A piece that nearly touches takes its share from one that does.
        let margin_m = if is_piece { band_m } else { 0.0 };
        let depth_m = if rank(a.shape) <= rank(b.shape) {
            self.collide(a, b, band_m, margin_m)
        } else {
            let depth_m = self.collide(b, a, band_m, margin_m);
            flip_normals(&mut self.points[first..]);
            depth_m
        };
        if depth_m <= 0.0 {
            if !is_piece {
                self.points.truncate(first);
            }
            for point in &mut self.points[first..] {
                point.depth_m = point.depth_m.min(depth_m);
            }
        }
        depth_m
    }

    /// Adds the points at which `a` pushes `b`, whose rank must be no lower than that of `a`.
    fn collide(&mut self, a: &PlacedShape, b: &PlacedShape, band_m: f64, margin_m: f64) -> f64 {
        let points = &mut self.points;
        if let Some(depth_m) = collide_across_capsule(a, b, band_m, points) {
            return depth_m;
        }
        match (a.shape, b.shape) {
            (_, Shape::Ring { .. }) => collide_tubes(a, b, band_m, points),
            (_, Shape::Sphere { radius_m }) => add_sphere_contact(a, b.centre, *radius_m, points),
            (Shape::Plane, _) => collide_tubes(a, b, band_m, points),
            (_, Shape::Wire(_) | Shape::Capsule { .. } | Shape::Funnel(_)) => {
                let into_a_m = collide_tubes(a, b, band_m, points);
                let first = points.len();
                let mut into_b_m = collide_tubes(b, a, band_m, points);
                if let Shape::Funnel(_) = b.shape {
                    let side_m = solids::collide_side(b, a, PERPENDICULAR_SINE, band_m, points);
                    into_b_m = into_b_m.max(side_m);
                }
                flip_normals(&mut points[first..]);
                into_a_m.max(into_b_m)
            }
            (Shape::Box { half_m: half_a }, Shape::Box { half_m: half_b }) => {
                let as_box = |placed, half_m| PlacedBox { placed, half_m };
                boxes::collide(as_box(a, *half_a), as_box(b, *half_b), band_m, self)
            }
            (_, Shape::Box { .. } | Shape::Cylinder { .. } | Shape::Polytope(_) | Shape::Plane) => {
                solids::collide(a, b, band_m, margin_m, self)
            }
        }
    }
}

/// Returns how far the bounding spheres of two shapes overlap. A plane counts as itself.
#[inline]
fn bounding_depth_m(a: &PlacedShape, b: &PlacedShape) -> f64 {
    match (a.shape, b.shape) {
        (Shape::Plane, Shape::Plane) => f64::MIN,
        (Shape::Plane, other) => other.bounding_radius() - a.local(b.centre).z,
        (other, Shape::Plane) => other.bounding_radius() - b.local(a.centre).z,
        _ => a.shape.bounding_radius() + b.shape.bounding_radius() - (b.centre - a.centre).norm(),
    }
}

/// Of two shapes, the one that ranks higher decides which algorithm is used.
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

/// Tries the fast path for a capsule `a` against a capsule or a wire `b`. Returns `None` if it
/// does not apply.
fn collide_across_capsule(
    a: &PlacedShape,
    b: &PlacedShape,
    band_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let (Shape::Capsule { .. }, Shape::Capsule { .. } | Shape::Wire(_)) = (a.shape, b.shape) else {
        return None;
    };
    let mut depth_m = None;
    b.visit_tubes(|tube| depth_m = capsule_crossing::collide(a, tube, band_m, points));
    if depth_m.is_none() && matches!(b.shape, Shape::Capsule { .. }) {
        let first = points.len();
        a.visit_tubes(|tube| depth_m = capsule_crossing::collide(b, tube, band_m, points));
        flip_normals(&mut points[first..]);
    }
    depth_m
}

/// Adds the points at which `a` pushes the tubes or edges of `b`, and returns the greatest depth.
fn collide_tubes(
    a: &PlacedShape,
    b: &PlacedShape,
    band_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let mut deepest_m = f64::MIN;
    b.visit_tubes(|tube| deepest_m = deepest_m.max(swept_sphere::collide(a, tube, band_m, points)));
    deepest_m
}
