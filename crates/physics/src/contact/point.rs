//! One point of contact, and those that a ball makes.

use super::shape::radially;
use super::{Placed, Shape};
use crate::Vec3;

/// Points count as level, and share the stiffness, within this share of the smaller shape's size.
/// It is far above any depth, so shares change little during an impact.
pub const LEVEL_SHARE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    pub position: Vec3,
    /// The direction in which the second shape is pushed.
    pub normal: Vec3,
    pub depth_m: f64,
    /// The part of the material's force that this point carries.
    pub share: f64,
}

/// Turns round the points that `add` adds.
pub(super) fn flip(
    points: &mut Vec<ContactPoint>,
    add: impl FnOnce(&mut Vec<ContactPoint>) -> f64,
) -> f64 {
    let first = points.len();
    let depth_m = add(points);
    points[first..]
        .iter_mut()
        .for_each(|point| point.normal = -point.normal);
    depth_m
}

/// A ball that is seated in a funnel touches all round, and three points stand for that.
pub(super) fn touch_ball(
    shape: &Placed,
    centre: Vec3,
    radius_m: f64,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let nearest = ball_against(shape, centre, radius_m);
    points.push(nearest);
    if let Shape::Funnel(funnel) = shape.shape {
        let (local, outward) = (shape.local(centre), radially(shape.local(centre)).1);
        for across in [1.0, -1.0].map(|side| Vec3::z().cross(&outward) * (side * 0.75_f64.sqrt())) {
            let (distance_m, normal) = funnel.distance(local, across - outward * 0.5);
            points.push(ball_at(centre, radius_m, (distance_m, shape.axes * normal)));
        }
    }
    nearest.depth_m
}

pub(super) fn ball_against(shape: &Placed, centre: Vec3, radius_m: f64) -> ContactPoint {
    ball_at(centre, radius_m, shape.distance(centre))
}

fn ball_at(centre: Vec3, radius_m: f64, (distance_m, normal): (f64, Vec3)) -> ContactPoint {
    let depth_m = radius_m - distance_m;
    ContactPoint {
        position: centre - normal * (radius_m - 0.5 * depth_m),
        normal,
        depth_m,
        share: 1.0,
    }
}
