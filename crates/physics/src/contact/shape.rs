//! Collision shapes and their distance fields.

use crate::multibody::Frame;
use crate::{MassProperties, Mat3, Pose, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
}

/// A shape on a link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collider {
    pub shape: Shape,
    pub link_from_shape: Pose,
}

/// A shape in the world.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub shape: Shape,
    pub centre: Vec3,
    /// Columns are the shape's axes.
    pub axes: Mat3,
}

impl Shape {
    pub fn bounding_radius(&self) -> f64 {
        match *self {
            Self::Sphere { radius_m } => radius_m,
            Self::Box { half_m } => half_m.norm(),
            Self::Ring { radius_m, tube_radius_m } => radius_m + tube_radius_m,
        }
    }

    /// Half the least width.
    pub fn half_thickness(&self) -> f64 {
        match *self {
            Self::Sphere { radius_m } | Self::Ring { tube_radius_m: radius_m, .. } => radius_m,
            Self::Box { half_m } => half_m.min(),
        }
    }

    /// The shape filled evenly with `mass_kg`.
    pub fn solid(&self, mass_kg: f64) -> MassProperties {
        let moments = match *self {
            Self::Sphere { radius_m } => Vec3::repeat(0.4 * radius_m * radius_m),
            Self::Box { half_m } => half_m.map(|half| (half_m.norm_squared() - half * half) / 3.0),
            Self::Ring { radius_m, tube_radius_m } => {
                let (ring, tube) = (radius_m * radius_m, tube_radius_m * tube_radius_m);
                let across = 0.5 * ring + 0.625 * tube;
                Vec3::new(ring + 0.75 * tube, across, across)
            }
        };
        MassProperties { mass_kg, com_m: Vec3::zeros(), inertia_kg_m2: Mat3::from_diagonal(&(moments * mass_kg)) }
    }

    /// Signed distance from the surface to `point`, and the outward direction, in the shape's frame.
    fn distance(&self, point: Vec3) -> (f64, Vec3) {
        let from_core =
            |offset: Vec3, radius: f64| (offset.norm() - radius, offset.try_normalize(0.0).unwrap_or_else(Vec3::x));
        match *self {
            Self::Sphere { radius_m } => from_core(point, radius_m),
            Self::Ring { radius_m, tube_radius_m } => {
                let outward = Vec3::new(0.0, point.y, point.z).try_normalize(0.0).unwrap_or_else(Vec3::y);
                from_core(point - outward * radius_m, tube_radius_m)
            }
            Self::Box { half_m } => {
                let beyond = point.abs() - half_m;
                let (axis, most) = beyond.argmax();
                if most > 0.0 {
                    from_core(beyond.zip_map(&point, |excess, side| excess.max(0.0).copysign(side)), 0.0)
                } else {
                    (most, Vec3::ith(axis, 1.0_f64.copysign(point[axis])))
                }
            }
        }
    }
}

impl Collider {
    #[inline]
    pub fn placed(&self, link: &Frame) -> Placed {
        let frame = link.carried(&self.link_from_shape);
        Placed { shape: self.shape, centre: frame.origin, axes: frame.axes }
    }

    /// How far the surface moves, at most, when the link turns one radian about `pivot`.
    pub fn sweep_per_rad(&self, pivot: Vec3) -> f64 {
        let offset = (self.link_from_shape.translation.vector - pivot).norm();
        match self.shape {
            Shape::Sphere { .. } => offset,
            _ => offset + self.shape.bounding_radius(),
        }
    }
}

impl Placed {
    /// Signed distance from the surface to `point`, and the outward direction.
    pub(super) fn distance(&self, point: Vec3) -> (f64, Vec3) {
        let (distance, outward) = self.shape.distance(self.axes.tr_mul(&(point - self.centre)));
        (distance, self.axes * outward)
    }

    pub(super) fn axis(&self, index: usize) -> Vec3 {
        self.axes.column(index).into()
    }
}
