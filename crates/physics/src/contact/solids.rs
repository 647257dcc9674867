//! Two convex solids (boxes and cylinders), by the separating-axis test: first the
//! direction of least overlap, and then the face, the curved side or the point that lies that way.
//!
//! The directions tried are the faces' normals, and those at which an edge of one solid lies in
//! the other.

use super::crossed_edges::{PlacedEdge, find_crossing};
use super::faces::{FACE_CONE, Face, add_face_contact};
use super::point::flip_normals;
use super::tube::Tube;
use super::{ContactPoint, Curve, Manifold, PlacedShape, Shape, swept_sphere};
use crate::{Vec3, smooth_step};

/// The sine of 3°. A normal this near to perpendicular to a cylinder's axis is on its curved side.
const SIDE_CONE: f64 = 0.0523;
/// A normal that leans this far from a face or a side, in radians, is that of two edges alone.
const EDGE_LEAN_RAD: f64 = 1e-3;
/// A normal that leans by less than this sine counts as perpendicular to a cylinder's axis.
pub const PERPENDICULAR_SINE: f64 = 1e-6;
/// An edge that lies in a solid may cross one of its edges that is within this many depths.
const CROSSING_REACH_DEPTHS: f64 = 10.0;
const SAME_DEPTH_M: f64 = 1e-9;
/// The depth that marks a point which does not lie on the solid, and so never touches.
const OFF_SOLID_M: f64 = f64::MIN;

/// The overlap of two solids along one direction.
struct Overlap {
    depth_m: f64,
    /// The direction in which the second solid is pushed.
    normal: Vec3,
    /// Where an edge lies deepest, if an edge gave this direction.
    edge_position: Option<Vec3>,
}

impl Overlap {
    fn new(depth_m: f64, normal: Vec3, edge_position: Option<Vec3>) -> Self {
        Self {
            depth_m,
            normal,
            edge_position,
        }
    }
}

/// Adds the points at which `a` pushes `b`, and returns the depth.
pub fn collide(a: &PlacedShape, b: &PlacedShape, near_m: f64, manifold: &mut Manifold) -> f64 {
    let mut overlap = least_face_overlap(a, b);
    if overlap.depth_m > 0.0 {
        let side_depth_m = least_side_overlap_m(a, b);
        if side_depth_m <= 0.0 {
            return side_depth_m;
        }
        try_edge_directions(a, b, &mut overlap);
    }
    let depth_m = overlap.depth_m;
    if depth_m <= 0.0 {
        return depth_m;
    }
    let normal = overlap.normal;
    let cosine_a = a.face_toward(normal).map_or(0.0, |(_, cosine)| cosine);
    let cosine_b = b.face_toward(-normal).map_or(0.0, |(_, cosine)| cosine);
    let face_cosine = cosine_a.max(cosine_b);

    let before = manifold.length();
    let first = before.points;
    let points_depth_m;
    if is_on_side(b, normal) {
        points_depth_m = add_line_contact(a, b, normal, near_m, &mut manifold.points);
    } else if is_on_side(a, normal) {
        points_depth_m = add_line_contact(b, a, -normal, near_m, &mut manifold.points);
        manifold.flip(before);
    } else if let Some(position) = overlap.edge_position
        && face_cosine < FACE_CONE
    {
        let point = ContactPoint::new(position, normal, depth_m);
        manifold.points.push(point);
        return depth_m;
    } else if cosine_a >= cosine_b {
        points_depth_m = add_face_contact(a, b, normal, manifold);
    } else {
        points_depth_m = add_face_contact(b, a, -normal, manifold);
        manifold.flip(before);
    }

    let is_true_deepest = |point: &ContactPoint| {
        (point.depth_m - depth_m).abs() < SAME_DEPTH_M
            && !is_beside_disc(a, point)
            && !is_beside_disc(b, point)
    };
    let are_points_exact = !is_cylinder(a) && !is_cylinder(b)
        || overlap.edge_position.is_none()
            && points_depth_m < depth_m + SAME_DEPTH_M
            && manifold.points[first..].iter().any(is_true_deepest);
    if are_points_exact {
        // Edges that pass each other may be nearer than these points say, so they prove no gap.
        return points_depth_m.max(0.0);
    }
    // The points took a rim for a polygon or a sphere. If no edge lies in the other solid, only
    // that approximation touches.
    let Some(position) = overlap.edge_position.or_else(|| deepest_edge_point(a, b)) else {
        return 0.0;
    };
    let blend = smooth_step(lean_rad([a, b], normal, face_cosine) / EDGE_LEAN_RAD);
    let exact = ContactPoint::new(position, normal, depth_m);
    correct_points(&mut manifold.points, first, exact, blend);
    depth_m
}

/// Returns how far `normal` leans from the face or the curved side that it is nearly normal to.
fn lean_rad(solids: [&PlacedShape; 2], normal: Vec3, face_cosine: f64) -> f64 {
    let mut lean_rad: f64 = if face_cosine < FACE_CONE {
        0.0
    } else {
        (1.0 - face_cosine * face_cosine).max(0.0).sqrt()
    };
    for solid in solids {
        if is_on_side(solid, normal) {
            lean_rad = lean_rad.max(solid.axis(2).dot(&normal).abs());
        }
    }
    lean_rad
}

/// Shifts the depths of the points from `first` on so that the deepest has the `exact` depth, and
/// moves that one by `blend` toward the exact point. Energy would not be conserved otherwise.
fn correct_points(points: &mut Vec<ContactPoint>, first: usize, exact: ContactPoint, blend: f64) {
    let loaded = points[first..].iter();
    let deepest_m = loaded.map(|point| point.depth_m).reduce(f64::max);
    let Some(deepest_m) = deepest_m.filter(|depth_m| *depth_m > OFF_SOLID_M) else {
        points.push(exact);
        return;
    };
    for point in &mut points[first..] {
        if point.depth_m == deepest_m {
            point.position = point.position.lerp(&exact.position, blend);
            point.normal = point.normal.lerp(&exact.normal, blend).normalize();
        }
        point.depth_m += exact.depth_m - deepest_m;
    }
}

/// Returns where an edge of either solid lies deepest in the other, if any does.
fn deepest_edge_point(a: &PlacedShape, b: &PlacedShape) -> Option<Vec3> {
    let mut deepest = None::<ContactPoint>;
    for (solid, other) in [(a, b), (b, a)] {
        solid.visit_tubes(|edge| {
            if let Some(point) = swept_sphere::deepest(other, edge)
                && deepest.is_none_or(|so_far| point.depth_m > so_far.depth_m)
            {
                deepest = Some(point);
            }
        });
    }
    deepest.map(|point| point.position)
}

fn is_cylinder(solid: &PlacedShape) -> bool {
    matches!(solid.shape, Shape::Cylinder { .. })
}

/// Returns whether a point lies on the polygon that stands for a cylinder's end, but off its disc.
fn is_beside_disc(solid: &PlacedShape, point: &ContactPoint) -> bool {
    let &Shape::Cylinder { radius_m, .. } = solid.shape else {
        return false;
    };
    solid.axis(2).dot(&point.normal).abs() > FACE_CONE
        && solid.local(point.position).xy().norm() > radius_m + SAME_DEPTH_M
}

/// Returns whether `solid` is a cylinder, and `normal` is nearly a normal of its curved side.
fn is_on_side(solid: &PlacedShape, normal: Vec3) -> bool {
    is_cylinder(solid) && solid.axis(2).dot(&normal).abs() < SIDE_CONE
}

/// Returns the least overlap along the normals of the two solids' faces.
fn least_face_overlap(a: &PlacedShape, b: &PlacedShape) -> Overlap {
    let mut best = Overlap::new(f64::INFINITY, Vec3::x(), None);
    for (solid, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
        let other_centre = solid.local(other.centre);
        let other_core_m = other.shape.half_thickness();
        let mut test_face = |face: Face| {
            let centre_depth_m = face.offset_m - face.normal.dot(&other_centre);
            // Parallel faces tie; the margin keeps rounding from choosing between them.
            let to_beat_m = best.depth_m - 1e-12;
            if centre_depth_m + other_core_m < to_beat_m {
                let outward = solid.axes * face.normal;
                let depth_m = centre_depth_m + other.extent(-outward);
                if depth_m < to_beat_m {
                    best = Overlap::new(depth_m, outward * sign, None);
                }
            }
        };
        // The likeliest face goes first, so that most of the others fail the cheap test.
        if let Some((likeliest, _)) = solid.face_toward(other.centre - solid.centre) {
            test_face(likeliest);
        }
        for face in solid.shape.faces() {
            test_face(face);
        }
    }
    best
}

/// Returns how far two solids overlap along a unit vector that leads from `a` to `b`.
fn overlap_m(a: &PlacedShape, b: &PlacedShape, normal: Vec3) -> f64 {
    a.extent(normal) + b.extent(-normal) - normal.dot(&(b.centre - a.centre))
}

/// Returns the least overlap along a few normals of a cylinder's curved side. They often show a gap,
/// which spares the search along the edges.
fn least_side_overlap_m(a: &PlacedShape, b: &PlacedShape) -> f64 {
    let mut least_m = f64::MAX;
    for (cylinder, other) in [(a, b), (b, a)]
        .into_iter()
        .filter(|(solid, _)| is_cylinder(solid))
    {
        let axis = cylinder.axis(2);
        let apart = other.centre - cylinder.centre;
        let first_edge = if is_cylinder(other) { 2 } else { 0 };
        let across_edges = (first_edge..3).map(|edge| axis.cross(&other.axis(edge)));
        for direction in across_edges.chain([apart - axis * apart.dot(&axis)]) {
            if let Some(normal) = direction.try_normalize(1e-9) {
                let outward = normal * normal.dot(&apart).signum();
                least_m = least_m.min(overlap_m(cylinder, other, outward));
            }
        }
    }
    least_m
}

/// Improves `best` with the directions at which an edge of one solid lies in the other.
fn try_edge_directions(a: &PlacedShape, b: &PlacedShape, best: &mut Overlap) {
    let face_normal = best.normal;
    // Where edges cross, those of either solid find the place. Straight ones are the cheaper.
    let needs_b = is_cylinder(a) || !is_cylinder(b);
    let needs_a = is_cylinder(b);
    for (solid, other, sign, is_needed) in [(b, a, 1.0, needs_b), (a, b, -1.0, needs_a)] {
        if !is_needed {
            continue;
        }
        let outward = face_normal * sign;
        let top_m = other.centre.dot(&outward) + other.extent(outward);
        let local_outward = solid.axes.tr_mul(&outward);
        let mut test_edge = |edge: Tube| {
            let lowest_m =
                solid.centre.dot(&outward) - edge.curves[0].extent_bound_m(-local_outward);
            if lowest_m - edge.radius_m > top_m {
                return;
            }
            let Some(point) = swept_sphere::deepest(other, edge) else {
                return;
            };
            // The sphere that is swept along a cylinder's axis stands out beyond its ends.
            let is_on_solid =
                edge.radius_m == 0.0 || solid.axis(2).dot(&point.normal).abs() < PERPENDICULAR_SINE;
            if !is_on_solid {
                return;
            }
            let mut test_direction = |normal: Vec3, position: Vec3| {
                let depth_m = overlap_m(a, b, normal);
                if depth_m < best.depth_m - 1e-12 {
                    *best = Overlap::new(depth_m, normal, Some(position));
                }
            };
            test_direction(point.normal * sign, point.position);
            if edge.radius_m > 0.0 {
                return;
            }
            // The sweep's normal is only close to the true one where a rim crosses another edge.
            other.visit_tubes(|other_edge| {
                let edges = [edge, other_edge].map(|tube| PlacedEdge {
                    curve: &tube.curves[0],
                    solid: tube.frame,
                });
                let reach_m = CROSSING_REACH_DEPTHS * point.depth_m;
                if let Some(crossing) = find_crossing(edges, point.position, reach_m) {
                    let facing = crossing.normal.dot(&(b.centre - a.centre)).signum();
                    test_direction(crossing.normal * facing, crossing.position);
                }
            });
        };
        solid.visit_tubes(&mut test_edge);
        if let &Shape::Cylinder {
            radius_m,
            half_length_m,
        } = solid.shape
        {
            test_edge(solid.tube(&[Curve::along_z(half_length_m)], radius_m));
        }
    }
}

/// Adds the points of a cylinder whose curved side lies on `other`: at its two ends, and where the
/// other's edges cross it. Returns their greatest depth, or zero.
fn add_line_contact(
    other: &PlacedShape,
    cylinder: &PlacedShape,
    normal: Vec3,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let &Shape::Cylinder {
        radius_m,
        half_length_m,
    } = cylinder.shape
    else {
        return 0.0;
    };
    let first = points.len();
    collide_side(other, cylinder, 2.0 * SIDE_CONE, near_m, points);

    let first_crossing = points.len();
    let shape = &Shape::Capsule {
        radius_m,
        half_length_m,
    };
    let capsule = PlacedShape { shape, ..*cylinder };
    other.visit_tubes(|edge| {
        let [Curve::Segment { from, to }] = *edge.curves else {
            swept_sphere::collide(&capsule, edge, near_m, points);
            return;
        };
        // Only the part of a straight edge that lies between the cylinder's ends can touch.
        let [start_m, end_m] = [from, to].map(|end| cylinder.local(other.point(end)).z);
        let [low, high] =
            [-half_length_m, half_length_m].map(|z| (z - start_m) / (end_m - start_m));
        let enter = low.min(high).max(0.0);
        let leave = low.max(high).min(1.0);
        if enter < leave {
            let curves = &[Curve::Segment {
                from: from.lerp(&to, enter),
                to: from.lerp(&to, leave),
            }];
            swept_sphere::collide(&capsule, Tube { curves, ..edge }, near_m, points);
        }
    });
    if is_on_side(other, normal) {
        collide_side(&capsule, other, 2.0 * SIDE_CONE, near_m, points);
    }
    flip_normals(&mut points[first_crossing..]);
    for point in &mut points[first_crossing..] {
        // A point on the capsule's round ends is not on the cylinder.
        if point.normal.dot(&cylinder.axis(2)).abs() > PERPENDICULAR_SINE {
            point.depth_m = OFF_SOLID_M;
        }
    }
    let depths_m = points[first..].iter().map(|point| point.depth_m);
    depths_m.fold(0.0, f64::max)
}

/// Adds the points at which `other` pushes a cylinder's curved side. Returns their depth, or a
/// bound on the gap.
///
/// `max_lean` is the sine by which a normal may lean along the axis. The result holds for a leaning
/// normal only against a flat face; against anything else, pass [`PERPENDICULAR_SINE`].
pub fn collide_side(
    other: &PlacedShape,
    cylinder: &PlacedShape,
    max_lean: f64,
    near_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let &Shape::Cylinder {
        radius_m,
        half_length_m,
    } = cylinder.shape
    else {
        return f64::MIN;
    };
    let first = points.len();
    let axis = cylinder.axis(2);
    let centre_line = [Curve::along_z(half_length_m)];
    let tube = cylinder.tube(&centre_line, radius_m);
    let mut deepest_m = swept_sphere::collide(other, tube, near_m, points).min(0.0);
    // What was swept along the axis is a sphere, and the cylinder is only that sphere's equator.
    for point in &mut points[first..] {
        let lean = point.normal.dot(&axis);
        point.depth_m -= radius_m * (1.0 - (1.0 - lean * lean).max(0.0).sqrt());
        point.position += axis * (radius_m * lean);
        if lean.abs() > max_lean {
            point.depth_m = OFF_SOLID_M;
        } else {
            deepest_m = deepest_m.max(point.depth_m);
        }
    }
    deepest_m
}
