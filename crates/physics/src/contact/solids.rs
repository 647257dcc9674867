//! Two convex solids: the direction of least overlap, and then the face, the side or the point that lies that way.
//!
//! The directions tried are the faces' normals, and those at which an edge of one lies in the other.

use super::faces::FACE_CONE;
use super::lead;
use super::path::Path;
use super::point::flip;
use super::{ContactPoint, Curve, Manifold, Placed, Shape};
use crate::{Vec3, smooth_step};

/// Sine of 3°: a normal this near to square with a cylinder's axis is on its side.
const SIDE_CONE: f64 = 0.0523;
/// A normal that leans this far from a face or a side, in radians, is that of two edges alone.
const CLEAR_LEAN: f64 = 1e-3;
pub const SQUARE: f64 = 1e-6;
const SAME_DEPTH_M: f64 = 1e-9;

/// The normal pushes the second solid. There is a position only if an edge gave it.
struct Overlap {
    depth_m: f64,
    normal: Vec3,
    position: Option<Vec3>,
}

/// Solids that are less than `margin_m` apart have points too.
pub fn collect(
    a: &Placed,
    b: &Placed,
    [level_m, margin_m]: [f64; 2],
    Manifold {
        points, outline, ..
    }: &mut Manifold,
) -> f64 {
    let mut least = among_faces(a, b);
    if least.depth_m > 0.0 {
        try_edges(a, b, &mut least);
    }
    let Overlap {
        depth_m,
        normal,
        position,
    } = least;
    if depth_m <= -margin_m {
        return depth_m;
    }
    let cosines = [a.facing(normal), b.facing(-normal)].map(|found| found.map_or(0.0, |own| own.1));
    let (first, cosine) = (points.len(), cosines[0].max(cosines[1]));
    let found_m = match position {
        _ if is_on_side(b, normal) => along_side(a, b, normal, level_m, points),
        _ if is_on_side(a, normal) => {
            flip(points, |points| along_side(b, a, -normal, level_m, points))
        }
        Some(position) if cosine < FACE_CONE => {
            points.push(ContactPoint {
                position,
                normal,
                depth_m,
                share: 1.0,
            });
            return depth_m;
        }
        _ if cosines[0] >= cosines[1] => outline.press([a, b], normal, level_m, points),
        _ => flip(points, |points| {
            outline.press([b, a], -normal, level_m, points)
        }),
    };
    if depth_m <= 0.0 {
        return depth_m;
    }
    let is_deepest = |point: &ContactPoint| (point.depth_m - depth_m).abs() < SAME_DEPTH_M;
    let is_true = |point: &ContactPoint| {
        is_deepest(point) && !is_beside_disc(a, point) && !is_beside_disc(b, point)
    };
    if !is_round(a) && !is_round(b)
        || position.is_none()
            && found_m < depth_m + SAME_DEPTH_M
            && points[first..].iter().any(is_true)
    {
        // Edges that pass each other may be nearer than these points say, so they tell of no gap.
        return found_m.max(0.0);
    }
    // Those points took a rim for a polygon or a ball. If no edge lies in the other solid, only that stand-in touches.
    let Some(position) = position.or_else(|| deepest_edge(a, b)) else {
        return 0.0;
    };
    let off_sides = [a, b]
        .into_iter()
        .filter(|own| is_on_side(own, normal))
        .map(|own| own.axis(2).dot(&normal).abs());
    let off_face = if cosine < FACE_CONE {
        0.0
    } else {
        (1.0 - cosine * cosine).max(0.0).sqrt()
    };
    let share = smooth_step(off_sides.fold(off_face, f64::max) / CLEAR_LEAN);
    settle_on(
        points,
        first,
        ContactPoint {
            position,
            normal,
            depth_m,
            share,
        },
    );
    depth_m
}

/// Gives the deepest of the points from `first` on the true depth, and moves it by its share toward the true point.
/// Energy would not be kept otherwise.
fn settle_on(points: &mut Vec<ContactPoint>, first: usize, truth: ContactPoint) {
    let counted = points[first..].iter().filter(|own| own.share > 0.0);
    let Some(deepest_m) = counted.map(|own| own.depth_m).reduce(f64::max) else {
        return points.push(ContactPoint {
            share: 1.0,
            ..truth
        });
    };
    for point in points[first..].iter_mut().filter(|own| own.share > 0.0) {
        if point.depth_m == deepest_m {
            point.position = point.position.lerp(&truth.position, truth.share);
            point.normal = point.normal.lerp(&truth.normal, truth.share).normalize();
        }
        point.depth_m += truth.depth_m - deepest_m;
    }
}

fn deepest_edge(a: &Placed, b: &Placed) -> Option<Vec3> {
    let mut deepest = None::<ContactPoint>;
    for (own, other) in [(a, b), (b, a)] {
        own.each_path(|path| {
            let is_deeper =
                |point: &ContactPoint| deepest.is_none_or(|so_far| point.depth_m > so_far.depth_m);
            deepest = lead::deepest(other, path).filter(is_deeper).or(deepest);
        });
    }
    deepest.map(|point| point.position)
}

fn is_round(solid: &Placed) -> bool {
    matches!(solid.shape, Shape::Cylinder { .. })
}

fn is_beside_disc(solid: &Placed, point: &ContactPoint) -> bool {
    let &Shape::Cylinder { radius_m, .. } = solid.shape else {
        return false;
    };
    solid.axis(2).dot(&point.normal).abs() > FACE_CONE
        && solid.local(point.position).xy().norm() > radius_m + SAME_DEPTH_M
}

fn is_on_side(solid: &Placed, normal: Vec3) -> bool {
    is_round(solid) && solid.axis(2).dot(&normal).abs() < SIDE_CONE
}

fn among_faces(a: &Placed, b: &Placed) -> Overlap {
    let mut least = Overlap {
        depth_m: f64::INFINITY,
        normal: Vec3::x(),
        position: None,
    };
    for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
        let (other_centre, other_core_m) = (own.local(other.centre), other.shape.half_thickness());
        let nearest = own.facing(other.centre - own.centre).map(|found| found.0);
        for face in nearest.into_iter().chain(own.shape.faces()) {
            // Parallel faces tie; the margin keeps rounding from choosing between them.
            let (to_centre_m, to_beat_m) = (
                face.offset_m - face.normal.dot(&other_centre),
                least.depth_m - 1e-12,
            );
            if to_centre_m + other_core_m < to_beat_m {
                let outward = own.axes * face.normal;
                let depth_m = to_centre_m + other.extent(-outward);
                if depth_m < to_beat_m {
                    least = Overlap {
                        depth_m,
                        normal: outward * sign,
                        position: None,
                    };
                }
            }
        }
    }
    least
}

fn try_edges(a: &Placed, b: &Placed, least: &mut Overlap) {
    let first_normal = least.normal;
    for (own, other, sign) in [(b, a, 1.0), (a, b, -1.0)] {
        // Where edges cross, either shape's finds the place. Straight ones are the cheaper.
        let is_needed = if sign > 0.0 {
            is_round(a) || !is_round(b)
        } else {
            is_round(b)
        };
        if !is_needed {
            continue;
        }
        let outward = first_normal * sign;
        let top_m = other.centre.dot(&outward) + other.extent(outward);
        let mut consider = |path: Path| {
            if let [Curve::Segment { from, to }] = path.curves
                && own
                    .point(*from)
                    .dot(&outward)
                    .min(own.point(*to).dot(&outward))
                    - path.radius_m
                    > top_m
            {
                return;
            }
            // The ball that is led along a cylinder's axis stands out beyond its ends.
            let is_real = |point: &ContactPoint| {
                path.radius_m == 0.0 || own.axis(2).dot(&point.normal).abs() < SQUARE
            };
            let Some(point) = lead::deepest(other, path).filter(is_real) else {
                return;
            };
            let normal = point.normal * sign;
            let depth_m = a.extent(normal) + b.extent(-normal) - normal.dot(&(b.centre - a.centre));
            if depth_m < least.depth_m - 1e-12 {
                *least = Overlap {
                    depth_m,
                    normal,
                    position: Some(point.position),
                };
            }
        };
        own.each_path(&mut consider);
        if let &Shape::Cylinder {
            radius_m,
            half_length_m,
        } = own.shape
        {
            consider(Path {
                curves: &[Curve::along_z(half_length_m)],
                radius_m,
                on: own,
            });
        }
    }
}

/// The side of `cylinder` lies on `other`: at its own two ends, and where the other's edges cross it.
fn along_side(
    other: &Placed,
    cylinder: &Placed,
    normal: Vec3,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let &Shape::Cylinder {
        radius_m,
        half_length_m,
    } = cylinder.shape
    else {
        return 0.0;
    };
    let own_first = points.len();
    side_against(other, cylinder, 2.0 * SIDE_CONE, level_m, points);
    let rod = Placed {
        shape: &Shape::Capsule {
            radius_m,
            half_length_m,
        },
        ..*cylinder
    };
    let first = points.len();
    flip(points, |points| {
        other.each_path(|path| match *path.curves {
            [Curve::Segment { from, to }] => {
                let [start, end] = [from, to].map(|own| cylinder.local(other.point(own)).z);
                let [enter, leave] =
                    [-half_length_m, half_length_m].map(|z| (z - start) / (end - start));
                let (enter, leave) = (enter.min(leave).max(0.0), enter.max(leave).min(1.0));
                if enter < leave {
                    let curves = &[Curve::Segment {
                        from: from.lerp(&to, enter),
                        to: from.lerp(&to, leave),
                    }];
                    lead::collect(&rod, Path { curves, ..path }, level_m, points);
                }
            }
            _ => drop(lead::collect(&rod, path, level_m, points)),
        });
        if is_on_side(other, normal) {
            side_against(&rod, other, 2.0 * SIDE_CONE, level_m, points);
        }
        0.0
    });
    let is_astray = |point: &&mut ContactPoint| point.normal.dot(&cylinder.axis(2)).abs() > SQUARE;
    points[first..]
        .iter_mut()
        .filter(is_astray)
        .for_each(|point| (point.depth_m, point.share) = (0.0, 0.0));
    points[own_first..]
        .iter()
        .map(|point| point.depth_m)
        .fold(0.0, f64::max)
}

/// Adds the points at which `other` pushes a cylinder's curved side. Returns their depth, or a bound on the gap.
/// Against a flat face it holds for a normal that leans, and against anything else only for one that is [`SQUARE`].
pub fn side_against(
    other: &Placed,
    cylinder: &Placed,
    max_lean: f64,
    level_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let &Shape::Cylinder {
        radius_m,
        half_length_m,
    } = cylinder.shape
    else {
        return f64::MIN;
    };
    let (first, axis) = (points.len(), cylinder.axis(2));
    let path = Path {
        curves: &[Curve::along_z(half_length_m)],
        radius_m,
        on: cylinder,
    };
    let mut deepest_m = lead::collect(other, path, level_m, points).min(0.0);
    // What was led along the axis is a ball, and the cylinder is only that ball's equator.
    for point in &mut points[first..] {
        let lean = point.normal.dot(&axis);
        point.depth_m -= radius_m * (1.0 - (1.0 - lean * lean).max(0.0).sqrt());
        point.position += axis * (radius_m * lean);
        if lean.abs() > max_lean {
            (point.depth_m, point.share) = (0.0, 0.0);
        } else {
            deepest_m = deepest_m.max(point.depth_m);
        }
    }
    deepest_m
}
