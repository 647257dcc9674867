//! Box against box: the axis of least overlap, then the clipped face or the crossing edges.

use super::faces::FACE_CONE;
use super::{ContactPoint, Manifold, Placed};
use crate::Vec3;

/// A box and its half edge lengths.
type Cuboid<'a> = (&'a Placed<'a>, Vec3);

#[derive(Clone, Copy)]
enum Feature {
    FaceOfA,
    FaceOfB,
    Edges(usize, usize),
}

pub fn collect(
    a: Cuboid,
    b: Cuboid,
    level_m: f64,
    Manifold {
        points, outline, ..
    }: &mut Manifold,
) -> f64 {
    let offset = b.0.centre - a.0.centre;
    let overlap = |axis: Vec3| {
        let normal = if axis.dot(&offset) < 0.0 { -axis } else { axis };
        (
            extent(a, normal) + extent(b, normal) - normal.dot(&offset),
            normal,
        )
    };
    let mut least = (f64::INFINITY, Vec3::x(), Feature::FaceOfA);
    let mut consider = |axis: Vec3, feature: Feature| {
        let (depth, normal) = overlap(axis);
        // Parallel faces tie; the margin keeps rounding from choosing between them.
        if depth < least.0 - 1e-12 {
            least = (depth, normal, feature);
        }
    };
    (0..3).for_each(|index| consider(a.0.axis(index), Feature::FaceOfA));
    (0..3).for_each(|index| consider(b.0.axis(index), Feature::FaceOfB));
    for (edge_a, edge_b) in (0..9).map(|pair| (pair / 3, pair % 3)) {
        let Some(axis) =
            a.0.axis(edge_a)
                .cross(&b.0.axis(edge_b))
                .try_normalize(1e-6)
        else {
            continue;
        };
        let (in_a, in_b) = (a.0.axes.tr_mul(&axis), b.0.axes.tr_mul(&axis));
        let feature = match (in_a.amax(), in_b.amax()) {
            (cosine, _) if cosine > FACE_CONE => Feature::FaceOfA,
            (_, cosine) if cosine > FACE_CONE => Feature::FaceOfB,
            _ => Feature::Edges(edge_a, edge_b),
        };
        consider(axis, feature);
    }

    let (depth_m, normal, feature) = least;
    if depth_m <= 0.0 {
        return depth_m;
    }
    let depth_m = match feature {
        Feature::FaceOfA => outline.press([a.0, b.0], normal, level_m, points),
        Feature::FaceOfB => outline.press([b.0, a.0], -normal, level_m, points),
        Feature::Edges(edge_a, edge_b) => {
            let position = crossing(a, edge_a, b, edge_b, normal);
            points.push(ContactPoint {
                position,
                normal,
                depth_m,
                share: 1.0,
            });
            depth_m
        }
    };
    points.iter_mut().for_each(|point| point.normal = normal);
    depth_m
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
    let (middle_a, middle_b) = (
        furthest_edge(a, edge_a, normal),
        furthest_edge(b, edge_b, -normal),
    );
    let (along_a, across_b) = (a.0.axis(edge_a), b.0.axis(edge_b).cross(&normal));
    let offset = middle_b - middle_a;
    let travel = (offset.dot(&across_b) / along_a.dot(&across_b)).clamp(-a.1[edge_a], a.1[edge_a]);
    middle_a + along_a * travel + normal * (0.5 * offset.dot(&normal))
}
