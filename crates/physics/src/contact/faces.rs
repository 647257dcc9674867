//! The flat faces of convex solids, and the points at which one lies on another.

use super::curve::NODES;
use super::shape::radially;
use super::{ContactPoint, Placed, Shape};
use crate::{Vec3, smooth_step};
use std::f64::consts::TAU;

/// Cosine of 3°. Edges that cross with a normal this near a face's take their points from that
/// face: its clipped outline holds the same point, and the others that let the solids settle.
pub const FACE_CONE: f64 = 0.9986;

/// One face of a shape, in its frame.
#[derive(Clone, Copy)]
pub struct Face {
    index: usize,
    pub normal: Vec3,
    pub offset_m: f64,
}

impl Shape {
    pub(super) fn faces(&self) -> impl Iterator<Item = Face> {
        let sign = |index: usize| [1.0, -1.0][index % 2];
        (0..).map_while(move |index| {
            let (normal, offset_m) = match self {
                Self::Box { half_m } if index < 6 => {
                    (Vec3::ith(index / 2, sign(index)), half_m[index / 2])
                }
                Self::Cylinder { half_length_m, .. } if index < 2 => {
                    (Vec3::z() * sign(index), *half_length_m)
                }
                Self::Polytope(own) => own
                    .faces
                    .get(index)
                    .map(|face| (face.normal, face.offset_m))?,
                _ => return None,
            };
            Some(Face {
                index,
                normal,
                offset_m,
            })
        })
    }

    /// Anticlockwise from outside. A tilted disc has one more, where it reaches furthest along `toward`.
    fn each_corner(&self, face: Face, toward: Vec3, mut take: impl FnMut(Vec3)) {
        let middle = face.normal * face.offset_m;
        match self {
            Self::Box { half_m } => {
                let arm = |turn: usize| {
                    Vec3::ith(
                        (face.index / 2 + turn) % 3,
                        half_m[(face.index / 2 + turn) % 3],
                    )
                };
                let (first, second) = (arm(1), arm(2) * face.normal.sum());
                [
                    first + second,
                    second - first,
                    -first - second,
                    first - second,
                ]
                .iter()
                .for_each(|own| take(middle + own));
            }
            Self::Cylinder { radius_m, .. } => {
                let (spacing, (lean, furthest)) = (TAU / NODES as f64, radially(toward));
                let after_node = ((furthest.y * face.normal.z)
                    .atan2(furthest.x)
                    .rem_euclid(TAU)
                    / spacing) as usize;
                for node in 0..NODES {
                    let (sine, cosine) = (node as f64 * spacing).sin_cos();
                    take(middle + Vec3::new(cosine, sine * face.normal.z, 0.0) * *radius_m);
                    if node == after_node && lean > 1e-9 {
                        take(middle + furthest * *radius_m);
                    }
                }
            }
            Self::Polytope(own) => own.faces[face.index]
                .corners
                .iter()
                .for_each(|&corner| take(own.vertices[corner])),
            _ => {}
        }
    }

    /// The planes that bound a face, each as its outward normal and offset.
    fn each_side(&self, face: Face, mut take: impl FnMut(Vec3, f64)) {
        match self {
            Self::Box { half_m } => {
                let others = self.faces().filter(|side| side.index / 2 != face.index / 2);
                others.for_each(|side| take(side.normal, half_m[side.index / 2]));
            }
            Self::Cylinder { radius_m, .. } => (0..NODES).for_each(|node| {
                let (sine, cosine) = (node as f64 * TAU / NODES as f64).sin_cos();
                take(Vec3::new(cosine, sine, 0.0), *radius_m)
            }),
            Self::Polytope(own) => own.sides(face.index).for_each(|(from, to)| {
                let outward = (to - from).cross(&face.normal).normalize();
                take(outward, outward.dot(&from))
            }),
            _ => {}
        }
    }
}

impl Placed<'_> {
    /// The face that looks most nearly along `direction`, and the cosine between them.
    pub(super) fn facing(&self, direction: Vec3) -> Option<(Face, f64)> {
        let local = self.axes.tr_mul(&direction);
        self.shape
            .faces()
            .map(|face| (face, face.normal.dot(&local)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// A convex polygon, with room to cut it in.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub corners: Vec<Vec3>,
    uncut: Vec<Vec3>,
}

impl Outline {
    pub fn with_room() -> Self {
        Self {
            corners: Vec::with_capacity(3 * NODES),
            uncut: Vec::with_capacity(3 * NODES),
        }
    }

    /// Cuts the most opposed face of `incident` to the face of `reference` that looks along `normal`. The points push
    /// `incident` along that. Returns the greatest depth.
    pub fn press(
        &mut self,
        [reference, incident]: [&Placed; 2],
        normal: Vec3,
        level_m: f64,
        points: &mut Vec<ContactPoint>,
    ) -> f64 {
        let Some((face, cosine)) = reference.facing(normal) else {
            return 0.0;
        };
        let outward = reference.axes * face.normal;
        let Some((opposed, flatness)) = incident.facing(-outward) else {
            return 0.0;
        };
        let (turn, offset) = (
            reference.axes.tr_mul(&incident.axes),
            reference.local(incident.centre),
        );
        self.corners.clear();
        incident
            .shape
            .each_corner(opposed, turn.tr_mul(&-face.normal), |corner| {
                self.push(offset + turn * corner)
            });
        reference
            .shape
            .each_side(face, |side, limit_m| self.clip(side, limit_m));

        let first = points.len();
        for (index, &corner) in self.corners.iter().enumerate() {
            let depth_m = (face.offset_m - corner.dot(&face.normal)) * cosine;
            let position = reference.point(corner) + outward * (0.5 * depth_m);
            points.push(ContactPoint {
                position,
                normal,
                depth_m,
                share: self.turn_at(index),
            });
        }
        let Some(&deepest) = points[first..]
            .iter()
            .max_by(|a, b| a.depth_m.total_cmp(&b.depth_m))
        else {
            return 0.0;
        };
        if let Shape::Cylinder { radius_m, .. } = incident.shape {
            // A tilted disc touches at one point of its rim, and only a flat one all round.
            let sharpness =
                smooth_step(2.0 * radius_m * (1.0 - flatness * flatness).max(0.0).sqrt() / level_m);
            points[first..]
                .iter_mut()
                .for_each(|point| point.share *= 1.0 - sharpness);
            points.push(ContactPoint {
                share: sharpness * TAU,
                ..deepest
            });
        }
        deepest.depth_m
    }

    pub fn push(&mut self, corner: Vec3) {
        let mut ends = self.corners.first().into_iter().chain(self.corners.last());
        if !ends.any(|end| (end - corner).norm_squared() < 1e-22) {
            self.corners.push(corner);
        }
    }

    /// Keeps the part that reaches no further than `limit` along `axis`.
    pub fn clip(&mut self, axis: Vec3, limit: f64) {
        if self.corners.iter().all(|corner| corner.dot(&axis) <= limit) {
            return;
        }
        std::mem::swap(&mut self.corners, &mut self.uncut);
        self.corners.clear();
        for index in 0..self.uncut.len() {
            let (from, to) = (
                self.uncut[index],
                self.uncut[(index + 1) % self.uncut.len()],
            );
            let (beyond_from, beyond_to) = (from.dot(&axis) - limit, to.dot(&axis) - limit);
            if beyond_from <= 0.0 {
                self.push(from);
            }
            if (beyond_from <= 0.0) != (beyond_to <= 0.0) {
                self.push(from + (to - from) * (beyond_from / (beyond_from - beyond_to)));
            }
        }
    }

    /// The exterior angle. As a share of the load it stays continuous when a corner splits in
    /// two, or appears in the middle of a side.
    fn turn_at(&self, index: usize) -> f64 {
        let count = self.corners.len();
        if count < 3 {
            return 1.0;
        }
        let arriving = self.corners[index] - self.corners[(index + count - 1) % count];
        let leaving = self.corners[(index + 1) % count] - self.corners[index];
        arriving
            .cross(&leaving)
            .norm()
            .atan2(arriving.dot(&leaving))
    }
}
