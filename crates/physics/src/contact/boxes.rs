//! Box against box: the axis of least overlap, then the clipped face or the crossing edges.

use super::{ContactPoint, Placed};
use crate::Vec3;

/// A box and its half edge lengths.
type Cuboid<'a> = (&'a Placed, Vec3);

/// Cosine of 3°. Edges that cross with a normal this near a face's take their points from that
/// face: its clipped outline holds the same point, and the others that let the boxes settle.
const FACE_CONE: f64 = 0.9986;

#[derive(Clone, Copy)]
enum Feature {
    FaceOfA(usize),
    FaceOfB(usize),
    Edges(usize, usize),
}

pub fn collect(a: Cuboid, b: Cuboid, points: &mut Vec<ContactPoint>) -> f64 {
    let offset = b.0.centre - a.0.centre;
    let overlap = |axis: Vec3| {
        let normal = if axis.dot(&offset) < 0.0 { -axis } else { axis };
        (extent(a, normal) + extent(b, normal) - normal.dot(&offset), normal)
    };
    let mut least = (f64::INFINITY, Vec3::x(), Feature::FaceOfA(0));
    let mut consider = |axis: Vec3, feature: Feature| {
        let (depth, normal) = overlap(axis);
        // Parallel faces tie; the margin keeps rounding from choosing between them.
        if depth < least.0 - 1e-12 {
            least = (depth, normal, feature);
        }
    };
    (0..3).for_each(|index| consider(a.0.axis(index), Feature::FaceOfA(index)));
    (0..3).for_each(|index| consider(b.0.axis(index), Feature::FaceOfB(index)));
    for (edge_a, edge_b) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        let Some(axis) = a.0.axis(edge_a).cross(&b.0.axis(edge_b)).try_normalize(1e-6) else { continue };
        let (in_a, in_b) = (a.0.axes.tr_mul(&axis), b.0.axes.tr_mul(&axis));
        let feature = match (in_a.amax(), in_b.amax()) {
            (cosine, _) if cosine > FACE_CONE => Feature::FaceOfA(in_a.iamax()),
            (_, cosine) if cosine > FACE_CONE => Feature::FaceOfB(in_b.iamax()),
            _ => Feature::Edges(edge_a, edge_b),
        };
        consider(axis, feature);
    }

    let (depth_m, normal, feature) = least;
    if depth_m <= 0.0 {
        return depth_m;
    }
    match feature {
        Feature::FaceOfA(face) => clip_face(a, face, normal, b, points),
        Feature::FaceOfB(face) => clip_face(b, face, -normal, a, points),
        Feature::Edges(edge_a, edge_b) => {
            let position = crossing(a, edge_a, b, edge_b, normal);
            points.push(ContactPoint { position, normal, depth_m, share: 1.0 });
        }
    }
    points.iter_mut().for_each(|point| point.normal = normal);
    points.iter().map(|point| point.depth_m).reduce(f64::max).unwrap_or(0.0)
}

fn extent((placed, half): Cuboid, direction: Vec3) -> f64 {
    placed.axes.tr_mul(&direction).abs().dot(&half)
}

/// The middle of the edge along `axis` that lies furthest in `direction`.
fn furthest_edge((placed, half): Cuboid, axis: usize, direction: Vec3) -> Vec3 {
    let mut local = half.zip_map(&placed.axes.tr_mul(&direction), f64::copysign);
    local[axis] = 0.0;
    placed.centre + placed.axes * local
}

fn crossing(a: Cuboid, edge_a: usize, b: Cuboid, edge_b: usize, normal: Vec3) -> Vec3 {
    let (middle_a, middle_b) = (furthest_edge(a, edge_a, normal), furthest_edge(b, edge_b, -normal));
    let (along_a, across_b) = (a.0.axis(edge_a), b.0.axis(edge_b).cross(&normal));
    let offset = middle_b - middle_a;
    let travel = (offset.dot(&across_b) / along_a.dot(&across_b)).clamp(-a.1[edge_a], a.1[edge_a]);
    middle_a + along_a * travel + normal * (0.5 * offset.dot(&normal))
}

/// Cuts the most opposed face of `incident` to the outline of `reference`'s face.
fn clip_face(reference: Cuboid, face: usize, normal: Vec3, incident: Cuboid, points: &mut Vec<ContactPoint>) {
    let cosine = reference.0.axis(face).dot(&normal);
    let outward = reference.0.axis(face) * cosine.signum();
    let facing = incident.0.axes.tr_mul(&outward);
    let opposed = facing.iamax();
    let arm = |turn: usize| incident.0.axis((opposed + turn) % 3) * incident.1[(opposed + turn) % 3];
    let middle = incident.0.centre - reference.0.centre - arm(0) * facing[opposed].signum();
    let mut outline = Outline::default();
    for (first, second) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)] {
        outline.push(middle + arm(1) * first + arm(2) * second);
    }
    for side in [(face + 1) % 3, (face + 2) % 3] {
        let (axis, limit) = (reference.0.axis(side), reference.1[side]);
        outline = outline.clipped(axis, limit).clipped(-axis, limit);
    }
    for (index, &corner) in outline.corners().iter().enumerate() {
        let depth_m = (reference.1[face] - corner.dot(&outward)) * cosine.abs();
        let position = reference.0.centre + corner + outward * (0.5 * depth_m);
        points.push(ContactPoint { position, normal, depth_m, share: outline.turn_at(index) });
    }
}

/// A convex polygon. Four cuts give a rectangle at most eight corners.
#[derive(Default)]
struct Outline {
    corners: [Vec3; 8],
    count: usize,
}

impl Outline {
    fn corners(&self) -> &[Vec3] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: Vec3) {
        let ends = self.corners().first().into_iter().chain(self.corners().last());
        let repeated = ends.into_iter().any(|end| (end - corner).norm_squared() < 1e-22);
        if !repeated && self.count < self.corners.len() {
            self.corners[self.count] = corner;
            self.count += 1;
        }
    }

    /// The part that reaches no further than `limit` along `axis`.
    fn clipped(&self, axis: Vec3, limit: f64) -> Self {
        let mut kept = Self::default();
        for (index, &from) in self.corners().iter().enumerate() {
            let to = self.corners[(index + 1) % self.count];
            let (beyond_from, beyond_to) = (from.dot(&axis) - limit, to.dot(&axis) - limit);
            if beyond_from <= 0.0 {
                kept.push(from);
            }
            if (beyond_from <= 0.0) != (beyond_to <= 0.0) {
                kept.push(from + (to - from) * (beyond_from / (beyond_from - beyond_to)));
            }
        }
        kept
    }

    /// The exterior angle. As a share of the load it stays continuous when a corner splits in
    /// two, or appears in the middle of a side.
    fn turn_at(&self, index: usize) -> f64 {
        if self.count < 3 {
            return 1.0;
        }
        let arriving = self.corners[index] - self.corners[(index + self.count - 1) % self.count];
        let leaving = self.corners[(index + 1) % self.count] - self.corners[index];
        arriving.cross(&leaving).norm().atan2(arriving.dot(&leaving))
    }
}
