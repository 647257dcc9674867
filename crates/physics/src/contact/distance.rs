//! The result of asking a shape's signed distance field about a point.

use crate::Vec3;

/// The signed distance from a surface to a point, with its gradient.
#[derive(Clone, Copy, Debug)]
pub(super) struct SignedDistance {
    /// The distance, which is negative inside the shape.
    pub distance_m: f64,
    /// The unit vector along which the distance grows.
    pub normal: Vec3,
}

impl SignedDistance {
    /// Creates a signed distance from its value and its unit gradient.
    pub fn new(distance_m: f64, normal: Vec3) -> Self {
        Self { distance_m, normal }
    }

    /// Returns the distance from a sphere to a point that is `offset` from its centre.
    pub fn from_sphere(offset: Vec3, radius_m: f64) -> Self {
        let length_m = offset.norm();
        let normal = if length_m > 0.0 {
            offset / length_m
        } else {
            Vec3::x()
        };
        Self::new(length_m - radius_m, normal)
    }

    /// Returns the distance from the z axis to `point`.
    pub fn from_z_axis(point: Vec3) -> Self {
        Self::from_sphere(Vec3::new(point.x, point.y, 0.0), 0.0)
    }
}
