//! Boxes along the world's axes, and how far one set of shapes can travel before it meets another.

use super::{Manifold, Placed};
use crate::Vec3;
use serde::{Deserialize, Serialize};

/// The least advance in a sweep, and so how much too far its answer can be.
const SWEEP_STEP_M: f64 = 0.01;
/// Shapes that touch already have met only once they are this much deeper, so that they can part or slide.
const DEEPER_M: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub least: Vec3,
    pub most: Vec3,
}

impl Bounds {
    /// From any two opposite corners.
    pub fn between(a: Vec3, b: Vec3) -> Self {
        Self {
            least: a.inf(&b),
            most: a.sup(&b),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            least: self.least.inf(&other.least),
            most: self.most.sup(&other.most),
        }
    }

    pub fn shifted(self, offset: Vec3) -> Self {
        Self {
            least: self.least + offset,
            most: self.most + offset,
        }
    }

    pub fn grown(self, margin_m: f64) -> Self {
        Self {
            least: self.least.add_scalar(-margin_m),
            most: self.most.add_scalar(margin_m),
        }
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    /// Touching is not overlapping.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.least < other.most && other.least < self.most
    }

    /// The shares of `travel`, from 0 to 1, between which this box overlaps `other` as it goes.
    pub fn crossing(&self, travel: Vec3, other: &Self) -> Option<(f64, f64)> {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let gaps = [
                other.least[axis] - self.most[axis],
                other.most[axis] - self.least[axis],
            ];
            if travel[axis] != 0.0 {
                let [a, b] = gaps.map(|gap| gap / travel[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if gaps[0] >= 0.0 || gaps[1] <= 0.0 {
                return None;
            }
        }
        (enter < leave).then_some((enter, leave))
    }
}

impl Placed<'_> {
    pub fn bounds(&self) -> Bounds {
        let reach = |sign: f64| Vec3::from_fn(|axis, _| self.extent(Vec3::ith(axis, sign)));
        Bounds {
            least: self.centre - reach(-1.0),
            most: self.centre + reach(1.0),
        }
    }

    /// How far it can go along the unit vector `direction` before it meets `other`, if that is within `reach_m`.
    pub fn sweep(
        &self,
        direction: Vec3,
        reach_m: f64,
        other: &Placed,
        scratch: &mut Manifold,
    ) -> Option<f64> {
        let (enter, leave) = self
            .bounds()
            .crossing(direction * reach_m, &other.bounds())?;
        let mut depth_after = |gone_m: f64| {
            scratch.find(
                &Self {
                    centre: self.centre + direction * gone_m,
                    ..*self
                },
                other,
            )
        };
        let (mut gone_m, met_at_m) = (enter * reach_m, depth_after(0.0).max(0.0) + DEEPER_M);
        while gone_m <= leave * reach_m {
            let depth_m = depth_after(gone_m);
            if depth_m > met_at_m {
                return Some((gone_m - depth_m).max(0.0));
            }
            gone_m += SWEEP_STEP_M.max(-depth_m);
        }
        None
    }
}
