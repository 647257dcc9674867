//! Box against box, by the separating-axis test: first the axis of least overlap, and then the
//! clipped face or the crossing edges that lie along it.

use super::faces::{FACE_CONE, add_face_contact};
use super::{ContactPoint, Manifold, PlacedShape};
use crate::Vec3;

/// A box in the world.
#[derive(Clone, Copy)]
pub struct PlacedBox<'a> {
    /// The box's pose.
    pub placed: &'a PlacedShape<'a>,
    /// Half the length of the box along each of its axes.
    pub half_m: Vec3,
}

/// What gives the axis of least overlap.
#[derive(Clone, Copy)]
enum ContactFeature {
    FaceOfA,
    FaceOfB,
    /// An edge of each box, by the axis that it runs along.
    Edges(usize, usize),
}

/// Adds the points at which box `a` pushes box `b`. Returns their depth, or a bound on the gap as a
/// negative depth.
pub fn collide(a: PlacedBox, b: PlacedBox, manifold: &mut Manifold) -> f64 {
    let offset = b.placed.centre - a.placed.centre;
    let mut depth_m = f64::INFINITY;
    let mut normal = Vec3::x();
    let mut feature = ContactFeature::FaceOfA;
    let mut test_axis = |axis: Vec3, source: ContactFeature| {
        let toward_b = if axis.dot(&offset) < 0.0 { -axis } else { axis };
        let overlap_m = a.extent(toward_b) + b.extent(toward_b) - toward_b.dot(&offset);
        // Parallel faces tie; the margin keeps rounding from choosing between them.
        if overlap_m < depth_m - 1e-12 {
            depth_m = overlap_m;
            normal = toward_b;
            feature = source;
        }
    };
    for index in 0..3 {
        test_axis(a.placed.axis(index), ContactFeature::FaceOfA);
    }
    for index in 0..3 {
        test_axis(b.placed.axis(index), ContactFeature::FaceOfB);
    }
    for edge_a in 0..3 {
        for edge_b in 0..3 {
            let across = a.placed.axis(edge_a).cross(&b.placed.axis(edge_b));
            let Some(axis) = across.try_normalize(1e-6) else {
                continue;
            };
            let source = if a.placed.axes.tr_mul(&axis).amax() > FACE_CONE {
                ContactFeature::FaceOfA
            } else if b.placed.axes.tr_mul(&axis).amax() > FACE_CONE {
                ContactFeature::FaceOfB
            } else {
                ContactFeature::Edges(edge_a, edge_b)
            };
            test_axis(axis, source);
        }
    }

    if depth_m <= 0.0 {
        return depth_m;
    }
    let before = manifold.length();
    match feature {
        ContactFeature::FaceOfA => add_face_contact(a.placed, b.placed, normal, manifold),
        ContactFeature::FaceOfB => {
            let depth_m = add_face_contact(b.placed, a.placed, -normal, manifold);
            manifold.flip(before);
            depth_m
        }
        ContactFeature::Edges(edge_a, edge_b) => {
            let position = edge_crossing(a, edge_a, b, edge_b, normal);
            manifold
                .points
                .push(ContactPoint::new(position, normal, depth_m));
            depth_m
        }
    }
}

impl PlacedBox<'_> {
    /// Returns how far the box reaches from its centre along a unit vector.
    fn extent(&self, direction: Vec3) -> f64 {
        self.placed.axes.tr_mul(&direction).abs().dot(&self.half_m)
    }

    /// Returns the middle of the edge along `axis` that lies furthest in `direction`.
    fn furthest_edge(&self, axis: usize, direction: Vec3) -> Vec3 {
        let local_direction = self.placed.axes.tr_mul(&direction);
        let mut middle = self.half_m.zip_map(&local_direction, f64::copysign);
        middle[axis] = 0.0;
        self.placed.point(middle)
    }
}

/// Returns the point midway between two edges, where they cross as seen along `normal`.
fn edge_crossing(a: PlacedBox, edge_a: usize, b: PlacedBox, edge_b: usize, normal: Vec3) -> Vec3 {
    let middle_a = a.furthest_edge(edge_a, normal);
    let offset = b.furthest_edge(edge_b, -normal) - middle_a;
    let along_a = a.placed.axis(edge_a);
    let across_b = b.placed.axis(edge_b).cross(&normal);
    let half_m = a.half_m[edge_a];
    let travel_m = (offset.dot(&across_b) / along_a.dot(&across_b)).clamp(-half_m, half_m);
    middle_a + along_a * travel_m + normal * (0.5 * offset.dot(&normal))
}
