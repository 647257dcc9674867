//! Axis-aligned bounding boxes, and how far one shape can travel before it meets another.

use super::{Manifold, PlacedShape};
use crate::Vec3;
use serde::{Deserialize, Serialize};

/// The smallest advance in a sweep, and so the most by which its answer can be too far.
const SWEEP_STEP_M: f64 = 0.01;
/// Shapes that touch already count as meeting only once they are this much deeper, so that they can
/// part or slide.
const SWEEP_SLACK_M: f64 = 1e-3;

/// An axis-aligned bounding box in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub min: Vec3,
    /// The corner with the largest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// Returns the box that has `a` and `b` as opposite corners.
    pub fn between(a: Vec3, b: Vec3) -> Self {
        Self {
            min: a.inf(&b),
            max: a.sup(&b),
        }
    }

    /// Returns the smallest box that holds both boxes.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.inf(&other.min),
            max: self.max.sup(&other.max),
        }
    }

    /// Returns the smallest box that holds some points.
    #[inline]
    pub fn around<'a>(points: impl IntoIterator<Item = &'a Vec3>) -> Self {
        let boxes = points
            .into_iter()
            .map(|point| Self::between(*point, *point));
        boxes.reduce(Self::union).unwrap_or_default()
    }

    /// Returns the part that two boxes which overlap have in common.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: self.min.sup(&other.min),
            max: self.max.inf(&other.max),
        }
    }

    /// Returns the box moved by `offset`.
    pub fn shifted(self, offset: Vec3) -> Self {
        Self {
            min: self.min + offset,
            max: self.max + offset,
        }
    }

    /// Returns the box with each of its faces moved outward by `margin_m`.
    pub fn grown(self, margin_m: f64) -> Self {
        Self {
            min: self.min.add_scalar(-margin_m),
            max: self.max.add_scalar(margin_m),
        }
    }

    /// Returns whether `other` lies wholly inside this box.
    pub fn contains(&self, other: &Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// Returns whether the two boxes overlap. Boxes that only touch do not.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    /// Returns the fractions of `travel`, from 0 to 1, at which this box enters and leaves `other`
    /// as it moves, by the slab method. Returns `None` if it misses.
    pub fn crossing(&self, travel: Vec3, other: &Self) -> Option<(f64, f64)> {
        let mut enter = 0.0_f64;
        let mut leave = 1.0_f64;
        for axis in 0..3 {
            let to_near_m = other.min[axis] - self.max[axis];
            let to_far_m = other.max[axis] - self.min[axis];
            if travel[axis] != 0.0 {
                let near = to_near_m / travel[axis];
                let far = to_far_m / travel[axis];
                enter = enter.max(near.min(far));
                leave = leave.min(near.max(far));
            } else if to_near_m >= 0.0 || to_far_m <= 0.0 {
                return None;
            }
        }
        (enter < leave).then_some((enter, leave))
    }
}

impl PlacedShape<'_> {
    /// Returns an axis-aligned box that holds the shape.
    pub fn bounds(&self) -> Bounds {
        let reach = |sign: f64| Vec3::from_fn(|axis, _| self.extent(Vec3::ith(axis, sign)));
        Bounds {
            min: self.centre - reach(-1.0),
            max: self.centre + reach(1.0),
        }
    }

    /// Returns how far the shape can travel along the unit vector `direction` before it meets
    /// `other`, if that is within `reach_m`. It uses conservative advancement.
    pub fn sweep(
        &self,
        direction: Vec3,
        reach_m: f64,
        other: &PlacedShape,
        scratch: &mut Manifold,
    ) -> Option<f64> {
        let travel = direction * reach_m;
        let (enter, leave) = self.bounds().crossing(travel, &other.bounds())?;
        let mut depth_after = |travelled_m: f64| {
            let centre = self.centre + direction * travelled_m;
            scratch.find(&Self { centre, ..*self }, other)
        };
        let hit_depth_m = depth_after(0.0).max(0.0) + SWEEP_SLACK_M;
        let mut travelled_m = enter * reach_m;
        while travelled_m <= leave * reach_m {
            let depth_m = depth_after(travelled_m);
            if depth_m > hit_depth_m {
                return Some((travelled_m - depth_m).max(0.0));
            }
            travelled_m += SWEEP_STEP_M.max(-depth_m);
        }
        None
    }
}
