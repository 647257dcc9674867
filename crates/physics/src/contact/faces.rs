//! The flat faces of convex solids, and the contact points where one face lies on another.

use super::curve::CIRCLE_SAMPLES;
use super::distance::SignedDistance;
use super::{ContactPoint, Manifold, PlacedShape, Shape};
use crate::{Vec3, smooth_step};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// The cosine of 3°. Edges that cross with a normal this near a face's take their points from that
/// face: its clipped outline holds the same point, and the others that let the solids settle.
pub const FACE_CONE: f64 = 0.9986;

/// The unit vectors from the axis of a cylinder to the corners of the polygon that stands for its
/// end.
static RIM_DIRECTIONS: LazyLock<[Vec3; CIRCLE_SAMPLES]> = LazyLock::new(|| {
    std::array::from_fn(|sample| {
        let (sine, cosine) = (sample as f64 * TAU / CIRCLE_SAMPLES as f64).sin_cos();
        Vec3::new(cosine, sine, 0.0)
    })
});

/// One flat face of a shape, in the shape's frame.
#[derive(Clone, Copy)]
pub struct Face {
    index: usize,
    /// The outward unit normal of the face.
    pub normal: Vec3,
    /// The distance of the face's plane from the shape's origin.
    pub offset_m: f64,
}

impl Shape {
    /// Returns the flat faces of a box, a cylinder or a plane. Other shapes have none.
    pub(super) fn faces(&self) -> impl Iterator<Item = Face> {
        (0..).map_while(move |index| {
            let sign = [1.0, -1.0][index % 2];
            let face = |normal, offset_m| {
                Some(Face {
                    index,
                    normal,
                    offset_m,
                })
            };
            match self {
                Self::Box { half_m } if index < 6 => {
                    face(Vec3::ith(index / 2, sign), half_m[index / 2])
                }
                Self::Cylinder { half_length_m, .. } if index < 2 => {
                    face(Vec3::z() * sign, *half_length_m)
                }
                Self::Plane if index == 0 => face(Vec3::z(), 0.0),
                _ => None,
            }
        })
    }

    /// Visits the corners of a face, anticlockwise from outside. A disc counts as a polygon, which
    /// if it is tilted has one more corner where it reaches furthest along `toward`.
    fn visit_corners(&self, face: Face, toward: Vec3, mut visit: impl FnMut(Vec3)) {
        let middle = face.normal * face.offset_m;
        match self {
            Self::Box { half_m } => {
                for offset in box_face_corners(*half_m, face.index / 2, face.normal.sum()) {
                    visit(middle + offset);
                }
            }
            Self::Cylinder { radius_m, .. } => {
                let spacing_rad = TAU / CIRCLE_SAMPLES as f64;
                let tilt = SignedDistance::from_z_axis(toward);
                let furthest_rad = (tilt.normal.y * face.normal.z).atan2(tilt.normal.x);
                let sample_before_furthest = (furthest_rad.rem_euclid(TAU) / spacing_rad) as usize;
                for (sample, rim) in RIM_DIRECTIONS.iter().enumerate() {
                    visit(middle + Vec3::new(rim.x, rim.y * face.normal.z, 0.0) * *radius_m);
                    if sample == sample_before_furthest && tilt.distance_m > 1e-9 {
                        visit(middle + tilt.normal * *radius_m);
                    }
                }
            }
            _ => {}
        }
    }

    /// Visits the planes that bound a face, each as its outward normal and its offset.
    fn visit_side_planes(&self, face: Face, mut visit: impl FnMut(Vec3, f64)) {
        match self {
            Self::Box { .. } => {
                for side in self.faces().filter(|side| side.index / 2 != face.index / 2) {
                    visit(side.normal, side.offset_m);
                }
            }
            Self::Cylinder { radius_m, .. } => {
                for &outward in RIM_DIRECTIONS.iter() {
                    visit(outward, *radius_m);
                }
            }
            _ => {}
        }
    }
}

/// Returns the offsets from the middle of a box's face to its corners, anticlockwise from outside.
/// The face's normal is `sign` times `axis`.
#[inline]
fn box_face_corners(half_m: Vec3, axis: usize, sign: f64) -> [Vec3; 4] {
    let u = Vec3::ith((axis + 1) % 3, half_m[(axis + 1) % 3]);
    let v = Vec3::ith((axis + 2) % 3, half_m[(axis + 2) % 3]) * sign;
    [u + v, v - u, -u - v, u - v]
}

impl PlacedShape<'_> {
    /// Returns the face whose normal is nearest to `direction`, and the cosine between the two.
    pub(super) fn face_toward(&self, direction: Vec3) -> Option<(Face, f64)> {
        let local = self.axes.tr_mul(&direction);
        self.shape
            .faces()
            .map(|face| (face, face.normal.dot(&local)))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
    }
}

/// Takes the face of `reference` that looks along `normal`, and clips the most opposed face of
/// `incident` to it. Adds the corners as points that push `incident` along `normal`, with the
/// outline of the part that touches, and returns their greatest depth.
pub fn add_face_contact(
    reference: &PlacedShape,
    incident: &PlacedShape,
    normal: Vec3,
    manifold: &mut Manifold,
) -> f64 {
    let Some((face, cosine)) = reference.face_toward(normal) else {
        return 0.0;
    };
    let outward = reference.axes * face.normal;
    let Some((incident_face, alignment)) = incident.face_toward(-outward) else {
        return 0.0;
    };

    // The polygon is in the frame of the reference shape.
    let rotation = reference.axes.tr_mul(&incident.axes);
    let offset = reference.local(incident.centre);
    let polygon = &mut manifold.polygon;
    polygon.corners.clear();
    let inward = rotation.tr_mul(&-face.normal);
    let add_corner = |corner: Vec3| polygon.push(offset + rotation * corner);
    incident
        .shape
        .visit_corners(incident_face, inward, add_corner);
    let clip = |side, limit_m| polygon.clip(side, limit_m);
    reference.shape.visit_side_planes(face, clip);

    let depth_at = |corner: &Vec3| (face.offset_m - corner.dot(&face.normal)) * cosine;
    let point_at = |corner: &Vec3| {
        let depth_m = depth_at(corner);
        let position = reference.point(*corner) + outward * (0.5 * depth_m);
        ContactPoint::new(position, normal, depth_m)
    };
    let corners = &polygon.corners;
    let Some(deepest) = corners
        .iter()
        .max_by(|a, b| depth_at(a).total_cmp(&depth_at(b)))
    else {
        return 0.0;
    };
    let deepest = point_at(deepest);
    let points = &mut manifold.points;
    let first = points.len();
    let mut flatness = 1.0;
    if let Shape::Cylinder { radius_m, .. } = incident.shape {
        // A tilted disc touches at one point of its rim, and only a flat one all round.
        let tilt_sine = (1.0 - alignment * alignment).max(0.0).sqrt();
        flatness -= smooth_step(2.0 * radius_m * tilt_sine / deepest.depth_m.max(1e-12));
    }
    for (index, corner) in corners.iter().enumerate() {
        if flatness > 0.0 && depth_at(corner) > 0.0 {
            let weight = flatness * polygon.exterior_angle(index) / TAU;
            points.push(point_at(corner).with_weight(weight));
        }
    }
    if flatness < 1.0 || points.len() == first {
        points.push(deepest.with_weight(1.0 - flatness));
    }

    if deepest.depth_m > 0.0 {
        polygon.clip(face.normal, face.offset_m);
        let corners = polygon
            .corners
            .iter()
            .map(|corner| reference.point(*corner));
        // The incident face looks against the normal, so its corners run the other way.
        let following = corners.clone().cycle().skip(1);
        let sides = following.zip(corners).map(|(from, to)| [from, to]);
        manifold.outline.extend(sides);
    }
    deepest.depth_m
}
