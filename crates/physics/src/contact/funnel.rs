//! The wall of a cone socket.

use crate::Vec3;
use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

/// A tube below z = 0, whose hole narrows from the mouth to the throat and then goes straight on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Funnel {
    pub mouth_radius_m: f64,
    pub throat_radius_m: f64,
    pub outer_radius_m: f64,
    /// From the mouth to the throat, and to the far end.
    pub cone_depth_m: f64,
    pub length_m: f64,
}

impl Funnel {
    /// The wall's section, as radius and z. It is convex, and runs clockwise.
    pub fn profile(&self) -> [Vector2<f64>; 5] {
        let Self {
            mouth_radius_m: mouth,
            throat_radius_m: throat,
            outer_radius_m: outer,
            length_m,
            ..
        } = *self;
        [
            [mouth, 0.0],
            [outer, 0.0],
            [outer, -length_m],
            [throat, -length_m],
            [throat, -self.cone_depth_m],
        ]
        .map(Vector2::from)
    }

    /// To the wall's section on the side that `outward` points to.
    pub(super) fn distance(&self, point: Vec3, outward: Vec3) -> (f64, Vec3) {
        let (profile, at) = (self.profile(), Vector2::new(point.dot(&outward), point.z));
        let (mut inside, mut outside) = ((f64::MIN, Vector2::x()), None::<(f64, Vector2<f64>)>);
        for (index, from) in profile.iter().enumerate() {
            let side = profile[(index + 1) % profile.len()] - from;
            let Some(normal) = Vector2::new(-side.y, side.x).try_normalize(0.0) else {
                continue;
            };
            let (above, along) = (
                normal.dot(&(at - from)),
                side.dot(&(at - from)) / side.norm_squared(),
            );
            if above > 0.0 {
                let offset = at - from - side * along.clamp(0.0, 1.0);
                let own = if (0.0..=1.0).contains(&along) {
                    (above, normal)
                } else {
                    (offset.norm(), offset.normalize())
                };
                outside = outside.filter(|nearest| nearest.0 <= own.0).or(Some(own));
            } else if above > inside.0 {
                inside = (above, normal);
            }
        }
        let (distance, normal) = outside.unwrap_or(inside);
        (distance, outward * normal.x + Vec3::z() * normal.y)
    }
}
