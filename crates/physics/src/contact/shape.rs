//! Collision shapes and their distance fields.

use super::curve::from_core;
use super::{Funnel, Polytope, Wire};
use crate::frame::Frame;
use crate::{Mat3, Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Stands for the size of a plane. It is beyond any coordinate, and keeps sums finite.
const BOUNDLESS_M: f64 = 1e9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Sphere {
        radius_m: f64,
    },
    Box {
        half_m: Vec3,
    },
    /// A torus about its own x axis. `radius_m` runs to the middle of the tube.
    Ring {
        radius_m: f64,
        tube_radius_m: f64,
    },
    /// These two lie along z. A capsule's length leaves out its round ends.
    Cylinder {
        radius_m: f64,
        half_length_m: f64,
    },
    Capsule {
        radius_m: f64,
        half_length_m: f64,
    },
    /// Solid where z is negative.
    Plane,
    Funnel(Funnel),
    Polytope(Arc<Polytope>),
    Wire(Arc<Wire>),
}

/// A shape on a link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collider {
    pub shape: Shape,
    pub link_from_shape: Pose,
    /// Which of its body's materials it has.
    #[serde(default)]
    pub surface: usize,
    /// Which of the model's links it came with, before those that are welded together were merged.
    #[serde(default)]
    pub part: usize,
    /// Two shapes that both have such a word touch only if it is the same.
    #[serde(default)]
    pub pair: Option<Arc<str>>,
    /// For a piece of a concave mesh: how many others come before it, and the whole's bounding radius.
    #[serde(default)]
    pub piece: Option<(usize, f64)>,
}

/// A shape in the world.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    pub shape: &'a Shape,
    pub centre: Vec3,
    /// Columns are the shape's axes.
    pub axes: Mat3,
}

impl Shape {
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        match self {
            Self::Sphere { radius_m } => *radius_m,
            Self::Box { half_m } => half_m.norm(),
            Self::Ring {
                radius_m,
                tube_radius_m,
            } => radius_m + tube_radius_m,
            Self::Cylinder {
                radius_m,
                half_length_m,
            } => (radius_m * radius_m + half_length_m * half_length_m).sqrt(),
            Self::Capsule {
                radius_m,
                half_length_m,
            } => radius_m + half_length_m,
            Self::Plane => BOUNDLESS_M,
            Self::Funnel(own) => own.outer_radius_m.hypot(own.length_m),
            Self::Polytope(own) => own.outer_radius_m,
            Self::Wire(own) => own.reach_m + own.radius_m,
        }
    }

    /// Half the least width.
    #[inline]
    pub(crate) fn half_thickness(&self) -> f64 {
        match self {
            Self::Sphere { radius_m }
            | Self::Capsule { radius_m, .. }
            | Self::Ring {
                tube_radius_m: radius_m,
                ..
            } => *radius_m,
            Self::Box { half_m } => half_m.min(),
            Self::Cylinder {
                radius_m,
                half_length_m,
            } => radius_m.min(*half_length_m),
            Self::Plane => BOUNDLESS_M,
            Self::Funnel(own) => 0.5 * (own.outer_radius_m - own.mouth_radius_m).min(own.length_m),
            Self::Polytope(own) => own.inner_radius_m,
            Self::Wire(own) => own.radius_m,
        }
    }

    /// Signed distance from the surface to `point`, and the outward direction, in the shape's frame.
    fn distance(&self, point: Vec3) -> (f64, Vec3) {
        match self {
            Self::Sphere { radius_m } => from_core(point, *radius_m),
            Self::Ring {
                radius_m,
                tube_radius_m,
            } => {
                let outward = Vec3::new(0.0, point.y, point.z)
                    .try_normalize(0.0)
                    .unwrap_or_else(Vec3::y);
                from_core(point - outward * *radius_m, *tube_radius_m)
            }
            Self::Box { half_m } => {
                let beyond = point.abs() - half_m;
                let (axis, most) = beyond.argmax();
                if most > 0.0 {
                    from_core(
                        beyond.zip_map(&point, |excess, side| excess.max(0.0).copysign(side)),
                        0.0,
                    )
                } else {
                    (most, Vec3::ith(axis, 1.0_f64.copysign(point[axis])))
                }
            }
            Self::Cylinder {
                radius_m,
                half_length_m,
            } => {
                let ((from_axis_m, outward), upward) =
                    (radially(point), Vec3::z() * 1.0_f64.copysign(point.z));
                match (from_axis_m - radius_m, point.z.abs() - half_length_m) {
                    (side, end) if side > 0.0 && end > 0.0 => {
                        from_core(outward * side + upward * end, 0.0)
                    }
                    (side, end) if side > end => (side, outward),
                    (_, end) => (end, upward),
                }
            }
            Self::Capsule {
                radius_m,
                half_length_m,
            } => from_core(
                point - Vec3::z() * point.z.clamp(-half_length_m, *half_length_m),
                *radius_m,
            ),
            Self::Plane => (point.z, Vec3::z()),
            Self::Funnel(own) => own.distance(point, radially(point).1),
            Self::Polytope(own) => own.distance(point),
            Self::Wire(own) => from_core(point - own.nearest(point), own.radius_m),
        }
    }
}

/// How far from the z axis, and in which direction.
pub(super) fn radially(point: Vec3) -> (f64, Vec3) {
    from_core(Vec3::new(point.x, point.y, 0.0), 0.0)
}

impl Collider {
    pub fn new(shape: Shape, link_from_shape: Pose) -> Self {
        Self {
            shape,
            link_from_shape,
            surface: 0,
            part: 0,
            pair: None,
            piece: None,
        }
    }

    /// Of the whole that it may be a piece of.
    #[inline]
    pub(crate) fn size_m(&self) -> f64 {
        self.piece
            .map_or_else(|| self.shape.bounding_radius(), |own| own.1)
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.pair.is_none() || other.pair.is_none() || self.pair == other.pair
    }

    /// The same, in a frame from which its link is seen at `pose`.
    pub fn moved(&self, pose: &Pose) -> Self {
        Self {
            link_from_shape: pose * self.link_from_shape,
            ..self.clone()
        }
    }

    #[inline]
    pub fn placed(&self, link: &Frame) -> Placed<'_> {
        let Pose {
            translation,
            rotation,
        } = &self.link_from_shape;
        let is_turned = rotation.imag() != Vec3::zeros();
        let axes = if is_turned {
            link.axes * rotation.to_rotation_matrix().into_inner()
        } else {
            link.axes
        };
        Placed {
            shape: &self.shape,
            centre: link.point(translation.vector),
            axes,
        }
    }

    /// How far the surface moves, at most, when the link turns one radian about `pivot`.
    pub(crate) fn sweep_per_rad(&self, pivot: Vec3) -> f64 {
        let offset = (self.link_from_shape.translation.vector - pivot).norm();
        match self.shape {
            // A plane is only ever on a link that is fixed.
            Shape::Sphere { .. } | Shape::Plane => offset,
            _ => offset + self.shape.bounding_radius(),
        }
    }
}

impl Placed<'_> {
    /// Signed distance from the surface to `point`, and the outward direction.
    pub(super) fn distance(&self, point: Vec3) -> (f64, Vec3) {
        let (distance, outward) = self.shape.distance(self.local(point));
        (distance, self.axes * outward)
    }

    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.axes.tr_mul(&(point - self.centre))
    }

    pub(super) fn point(&self, local: Vec3) -> Vec3 {
        self.centre + self.axes * local
    }

    pub(super) fn axis(&self, index: usize) -> Vec3 {
        self.axes.column(index).into()
    }

    /// How far it reaches from its centre along a unit vector. For a hollow shape that is only a bound.
    pub(super) fn extent(&self, direction: Vec3) -> f64 {
        let local = self.axes.tr_mul(&direction);
        match self.shape {
            Shape::Box { half_m } => local.abs().dot(half_m),
            Shape::Ring {
                radius_m,
                tube_radius_m,
            } => radius_m * local.yz().norm() + tube_radius_m,
            Shape::Cylinder {
                radius_m,
                half_length_m,
            } => radius_m * local.xy().norm() + half_length_m * local.z.abs(),
            Shape::Capsule {
                radius_m,
                half_length_m,
            } => radius_m + half_length_m * local.z.abs(),
            Shape::Plane if local.z > 1.0 - 1e-15 => 0.0,
            Shape::Funnel(own) => {
                own.outer_radius_m * local.xy().norm() + (-own.length_m * local.z).max(0.0)
            }
            Shape::Polytope(own) => own
                .vertices
                .iter()
                .map(|vertex| vertex.dot(&local))
                .fold(f64::MIN, f64::max),
            Shape::Sphere { .. } | Shape::Plane | Shape::Wire(_) => self.shape.bounding_radius(),
        }
    }
}
