//! A funnel: the conical socket that guides a docking probe.

use super::distance::SignedDistance;
use crate::Vec3;
use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

/// A tube about the z axis and below z = 0, whose hole narrows from the mouth to the throat and
/// then goes straight on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Funnel {
    /// The radius of the hole at z = 0.
    pub mouth_radius_m: f64,
    /// The radius of the straight part of the hole.
    pub throat_radius_m: f64,
    /// The radius of the outside of the tube.
    pub outer_radius_m: f64,
    /// The distance from the mouth to the throat.
    pub cone_depth_m: f64,
    /// The distance from the mouth to the far end.
    pub length_m: f64,
}

impl Funnel {
    /// Returns the corners of the wall's section, each as a radius and a z. The section is convex,
    /// and runs clockwise.
    pub fn profile(&self) -> [Vector2<f64>; 5] {
        [
            Vector2::new(self.mouth_radius_m, 0.0),
            Vector2::new(self.outer_radius_m, 0.0),
            Vector2::new(self.outer_radius_m, -self.length_m),
            Vector2::new(self.throat_radius_m, -self.length_m),
            Vector2::new(self.throat_radius_m, -self.cone_depth_m),
        ]
    }

    /// Returns the signed distance to `point` from the wall's section on the side that the radial
    /// unit vector `outward` points to.
    pub(super) fn distance(&self, point: Vec3, outward: Vec3) -> SignedDistance {
        let profile = self.profile();
        let in_section = Vector2::new(point.dot(&outward), point.z);
        // The nearest side so far, as a distance and a direction in the plane of the section.
        let mut distance_m = f64::MIN;
        let mut direction = Vector2::x();
        for (index, from) in profile.iter().enumerate() {
            let side = profile[(index + 1) % profile.len()] - from;
            let Some(normal) = Vector2::new(-side.y, side.x).try_normalize(0.0) else {
                continue;
            };
            let offset = in_section - from;
            let mut side_distance_m = normal.dot(&offset);
            let mut side_direction = normal;
            let fraction = side.dot(&offset) / side.norm_squared();
            let is_outside = side_distance_m > 0.0;
            if is_outside && !(0.0..=1.0).contains(&fraction) {
                let from_corner = offset - side * fraction.clamp(0.0, 1.0);
                side_distance_m = from_corner.norm();
                side_direction = from_corner.normalize();
            }
            // Once the point is known to be outside, only the sides that face it count.
            let is_nearer = if distance_m > 0.0 {
                is_outside && side_distance_m < distance_m
            } else {
                side_distance_m > distance_m
            };
            if is_nearer {
                distance_m = side_distance_m;
                direction = side_direction;
            }
        }
        SignedDistance::new(distance_m, outward * direction.x + Vec3::z() * direction.y)
    }
}
