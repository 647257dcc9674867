//! The narrow phase of collision detection: chooses the algorithm for two shapes by their kinds.

use super::boxes::{self, PlacedBox};
use super::faces::add_face_contact;
use super::manifold::ManifoldLength;
use super::mesh::pair;
use super::point::{add_sphere_contact, flip_normals};
use super::solids::{self, PERPENDICULAR_SINE};
use super::{ContactPoint, Manifold, PlacedShape, Shape, capsule_crossing, swept_sphere};
use crate::Vec3;

/// A gap below this fraction of the smaller shape's bounding radius is measured closely, so that
/// the moment of touch can be found. A wider one is only bounded.
const NEAR_FRACTION: f64 = 0.05;
/// The width of the strip that stands for a line of contact, as a fraction of its length.
const LINE_WIDTH_FRACTION: f64 = 1e-4;

impl Manifold {
    /// Finds the points at which two shapes touch, and returns the deepest penetration. A negative
    /// result is a gap: the shapes are at least that far apart.
    pub fn find(&mut self, a: &PlacedShape, b: &PlacedShape) -> f64 {
        self.clear();
        self.add_pair(a, b)
    }

    /// Returns a lower bound on the gap between two shapes, which need only be close if it is about
    /// `reach_m`.
    pub(crate) fn gap_bound_m(&mut self, a: &PlacedShape, b: &PlacedShape, reach_m: f64) -> f64 {
        let between_spheres_m = -bounding_depth_m(a, b);
        if between_spheres_m > reach_m {
            return between_spheres_m;
        }
        match self.as_meshes(a, b) {
            Some([first, second]) => pair::gap_bound_m([&first, &second], [a, b], reach_m),
            None => -self.find(a, b),
        }
    }

    /// Adds the points at which two shapes touch, and returns what [`Self::find`] does.
    pub(crate) fn add_pair(&mut self, a: &PlacedShape, b: &PlacedShape) -> f64 {
        let before = self.length();
        let near_m = NEAR_FRACTION * a.shape.bounding_radius().min(b.shape.bounding_radius());
        let bounding_depth_m = bounding_depth_m(a, b);
        if bounding_depth_m < -near_m {
            return bounding_depth_m;
        }
        let depth_m = if rank(a.shape) <= rank(b.shape) {
            self.collide(a, b, near_m)
        } else {
            let depth_m = self.collide(b, a, near_m);
            self.flip(before);
            depth_m
        };
        if depth_m <= 0.0 {
            self.points.truncate(before.points);
        }
        self.keep_touching(before);
        if self.points.len() > before.points + 1 {
            if a.shape.is_convex() && b.shape.is_convex() {
                keep_one_peak(&mut self.points[before.points..]);
            }
            if self.outline.len() == before.outline {
                self.outline_line_contact([a, b], before);
            }
        }
        depth_m
    }

    /// Gives the points that were added `since` the outline of a thin strip, if they lie along the
    /// side of a capsule or a cylinder.
    fn outline_line_contact(&mut self, shapes: [&PlacedShape; 2], since: ManifoldLength) {
        let points = &self.points[since.points..];
        let normal = points[0].normal;
        let lies_on_side = |placed: &&PlacedShape| {
            matches!(placed.shape, Shape::Capsule { .. } | Shape::Cylinder { .. })
                && placed.axis(2).dot(&normal).abs() < 0.5
        };
        let Some(rod) = shapes.into_iter().find(lies_on_side) else {
            return;
        };
        let axis = rod.axis(2);
        let mut from = points[0].position;
        let mut to = from;
        for point in points {
            if (point.position - from).dot(&axis) < 0.0 {
                from = point.position;
            } else if (point.position - to).dot(&axis) > 0.0 {
                to = point.position;
            }
        }
        let left = normal.cross(&(to - from)) * LINE_WIDTH_FRACTION;
        let corners = [from, to, to + left, from + left];
        let sides = (0..4).map(|side| [corners[side], corners[(side + 1) % 4]]);
        self.outline.extend(sides);
    }

    /// Adds the points at which `a` pushes `b`, whose rank must be no lower than that of `a`.
    fn collide(&mut self, a: &PlacedShape, b: &PlacedShape, near_m: f64) -> f64 {
        let points = &mut self.points;
        if let Some(depth_m) = collide_across_capsule(a, b, near_m, points) {
            return depth_m;
        }
        match (a.shape, b.shape) {
            (_, Shape::Mesh(mesh)) => self.collide_with_mesh(a, mesh, b),
            (_, Shape::Ring { .. }) => collide_tubes(a, b, near_m, points),
            (_, Shape::Sphere { radius_m }) => add_sphere_contact(a, b.centre, *radius_m, points),
            (Shape::Plane, _) if has_face_toward(b, -a.axis(2)) => {
                add_face_contact(a, b, a.axis(2), self)
            }
            (Shape::Plane, _) => collide_tubes(a, b, near_m, points),
            (_, Shape::Wire(_) | Shape::Capsule { .. } | Shape::Funnel(_)) => {
                let before = points.len();
                let into_a_m = collide_tubes(a, b, near_m, points);
                let first = points.len();
                let mut into_b_m = collide_tubes(b, a, near_m, points);
                if let Shape::Funnel(_) = b.shape {
                    let side_m = solids::collide_side(b, a, PERPENDICULAR_SINE, near_m, points);
                    into_b_m = into_b_m.max(side_m);
                }
                flip_normals(&mut points[first..]);
                if matches!(b.shape, Shape::Funnel(_))
                    && do_edges_cross([&points[before..first], &points[first..]], [a, b])
                    && let Some(depth_m) = self.collide_as_meshes([a, b], before)
                {
                    return depth_m;
                }
                into_a_m.max(into_b_m)
            }
            (Shape::Box { half_m: half_a }, Shape::Box { half_m: half_b }) => {
                let as_box = |placed, half_m| PlacedBox { placed, half_m };
                boxes::collide(as_box(a, *half_a), as_box(b, *half_b), self)
            }
            (_, Shape::Box { .. } | Shape::Cylinder { .. } | Shape::Plane) => {
                solids::collide(a, b, near_m, self)
            }
        }
    }
}

/// Returns whether the part of a shape that reaches furthest in `direction` is on one flat face,
/// and no other part is nearly as far.
fn has_face_toward(placed: &PlacedShape, direction: Vec3) -> bool {
    let face = placed.face_toward(direction);
    face.is_some_and(|(_, cosine)| cosine > 0.5)
}

/// Returns whether the edges of two solids lie in each other at the same place, given the points of
/// each one's edges. The depth of either edge in the other solid is then not that of the contact.
fn do_edges_cross(points: [&[ContactPoint]; 2], [a, b]: [&PlacedShape; 2]) -> bool {
    let size_m = a.shape.bounding_radius().min(b.shape.bounding_radius());
    let is_beside = |first: &ContactPoint| {
        let mut seconds = points[1].iter();
        seconds.any(|second| second.depth_m > 0.0 && first.is_beside(second, size_m))
    };
    points[0]
        .iter()
        .filter(|first| first.depth_m > 0.0)
        .any(is_beside)
}

/// Makes the deepest point the only peak, since two convex shapes touch in one patch.
fn keep_one_peak(points: &mut [ContactPoint]) {
    let mut deepest = 0;
    for index in 0..points.len() {
        points[index].is_peak = false;
        if points[index].depth_m > points[deepest].depth_m {
            deepest = index;
        }
    }
    points[deepest].is_peak = true;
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
        Shape::Box { .. } | Shape::Cylinder { .. } => 1,
        Shape::Funnel(_) => 2,
        Shape::Capsule { .. } => 3,
        Shape::Sphere { .. } => 4,
        Shape::Wire(_) => 5,
        Shape::Ring { .. } => 6,
        Shape::Mesh(_) => 7,
    }
}

/// Tries the fast path for a capsule `a` against a capsule or a wire `b`. Returns `None` if it
/// does not apply.
fn collide_across_capsule(
    a: &PlacedShape,
    b: &PlacedShape,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> Option<f64> {
    let (Shape::Capsule { .. }, Shape::Capsule { .. } | Shape::Wire(_)) = (a.shape, b.shape) else {
        return None;
    };
    let mut depth_m = None;
    b.visit_tubes(|tube| depth_m = capsule_crossing::collide(a, tube, near_m, points));
    if depth_m.is_none() && matches!(b.shape, Shape::Capsule { .. }) {
        let first = points.len();
        a.visit_tubes(|tube| depth_m = capsule_crossing::collide(b, tube, near_m, points));
        flip_normals(&mut points[first..]);
    }
    depth_m
}

/// Adds the points at which `a` pushes the tubes or edges of `b`, and returns the greatest depth.
fn collide_tubes(
    a: &PlacedShape,
    b: &PlacedShape,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let mut deepest_m = f64::MIN;
    b.visit_tubes(|tube| deepest_m = deepest_m.max(swept_sphere::collide(a, tube, near_m, points)));
    deepest_m
}
