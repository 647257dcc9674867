//! Where a robot is allowed to be: wholly within the keep-in zones taken together, and clear of every keep-out.

use super::Hull;
use crate::{Refusal, Response};
use indexmap::IndexMap;
use lodestone_physics::contact::Bounds;
use lodestone_physics::{Pose, Vec3};
use serde::{Deserialize, Serialize};

/// Keep-in zones that meet may be this far apart, from rounding.
const SEAM_M: f64 = 1e-3;
const TRESPASS_STEP_M: f64 = 0.01;

/// A box along the world's axes, between two opposite corners.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    pub keep: Keep,
    pub from_m: Vec3,
    pub to_m: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    In,
    Out,
}

pub struct Zones<'a> {
    /// With none, all of space is allowed.
    keep_in: Vec<(&'a str, Bounds)>,
    keep_out: Vec<(&'a str, Bounds)>,
}

impl<'a> Zones<'a> {
    pub fn new(zones: &'a IndexMap<String, Zone>) -> Self {
        let of_kind = |keep, margin_m| {
            let own = zones.iter().filter(move |(_, zone)| zone.keep == keep);
            own.map(|(name, zone)| {
                (
                    name.as_str(),
                    Bounds::between(zone.from_m, zone.to_m).grown(margin_m),
                )
            })
            .collect()
        };
        Self {
            keep_in: of_kind(Keep::In, SEAM_M / 2.0),
            keep_out: of_kind(Keep::Out, 0.0),
        }
    }

    /// A robot that is outside the keep-in zones altogether cannot leave them, and is not held to them.
    pub fn for_robot_at(mut self, position: Vec3) -> Self {
        if self.keep_in_at(position).is_none() {
            self.keep_in.clear();
        }
        self
    }

    /// What is wrong with being there, as in "is inside keep-out zone 'rack'".
    pub fn objection(&self, bounds: &Bounds) -> Option<String> {
        match self.keep_out_over(bounds) {
            Some(name) => Some(format!("is inside keep-out zone '{name}'")),
            None if self.keeps_in(bounds) => None,
            None => Some(
                match self.keep_in.iter().find(|zone| zone.1.overlaps(bounds)) {
                    Some((name, _)) => format!("is partly outside keep-in zone '{name}'"),
                    None => "is outside every keep-in zone".into(),
                },
            ),
        }
    }

    pub(super) fn allow(&self, bounds: &Bounds) -> bool {
        self.keep_out_over(bounds).is_none() && self.keeps_in(bounds)
    }

    /// A robot that starts over a border may move back from it.
    pub(crate) fn check_path(
        &self,
        hull: &Hull,
        poses: impl Iterator<Item = Pose>,
    ) -> Result<(), Refusal> {
        if self.keep_in.is_empty() && self.keep_out.is_empty() {
            return Ok(());
        }
        let (mut poses, mut start, mut has_been_clear, mut last_zone) =
            (poses.peekable(), None, false, None);
        while let Some(pose) = poses.next() {
            let (bounds, position) = (hull.bounds(&pose), pose.translation.vector);
            last_zone = self.keep_in_at(position).or(last_zone);
            let (first, trespass_m) =
                *start.get_or_insert_with(|| (position, self.trespass_m(&bounds)));
            let is_backing_off = (position - first).norm() < 2.0 * hull.radius_m()
                && trespass_m
                    .is_none_or(|depth_m| self.allow(&bounds.grown(-depth_m - TRESPASS_STEP_M)));
            if self.allow(&bounds) {
                has_been_clear = true;
            } else if has_been_clear || !is_backing_off || poses.peek().is_none() {
                let place = format!("at {:.3} {:.3} {:.3}", position.x, position.y, position.z);
                return Err(match (self.keep_out_over(&bounds), last_zone) {
                    (Some(name), _) => (
                        Response::ViolatesKeepOut,
                        format!("{place} the robot would enter keep-out zone '{name}'"),
                    ),
                    (None, Some(name)) => (
                        Response::ViolatesKeepIn,
                        format!("{place} the robot would leave keep-in zone '{name}'"),
                    ),
                    (None, None) => (
                        Response::ViolatesKeepIn,
                        format!("{place} the robot would be outside every keep-in zone"),
                    ),
                });
            }
        }
        Ok(())
    }

    /// How far it is over a border. `None` if even its middle is.
    fn trespass_m(&self, bounds: &Bounds) -> Option<f64> {
        let deepest_m = 0.5 * (bounds.most - bounds.least).min() - TRESPASS_STEP_M;
        let depths = (0..1000).map(|steps| TRESPASS_STEP_M * f64::from(steps));
        depths
            .take_while(|depth_m| *depth_m < deepest_m)
            .find(|depth_m| self.allow(&bounds.grown(-depth_m)))
    }

    pub(super) fn keep_in_at(&self, position: Vec3) -> Option<&'a str> {
        self.keep_in
            .iter()
            .find(|zone| zone.1.contains(&Bounds::between(position, position)))
            .map(|zone| zone.0)
    }

    fn keep_out_over(&self, bounds: &Bounds) -> Option<&'a str> {
        self.keep_out
            .iter()
            .find(|zone| zone.1.overlaps(bounds))
            .map(|zone| zone.0)
    }

    fn keeps_in(&self, bounds: &Bounds) -> bool {
        self.keep_in.is_empty() || is_covered(*bounds, &self.keep_in)
    }
}

/// Cuts off what sticks out of the first zone that it meets, and looks for each piece in the later ones.
fn is_covered(mut bounds: Bounds, zones: &[(&str, Bounds)]) -> bool {
    let Some(index) = zones
        .iter()
        .position(|zone| zone.1.overlaps(&bounds) || zone.1.contains(&bounds))
    else {
        return false;
    };
    let (zone, later) = (zones[index].1, &zones[index + 1..]);
    (0..3).all(|axis| {
        let (mut below, mut above) = (bounds, bounds);
        (below.most[axis], above.least[axis]) = (zone.least[axis], zone.most[axis]);
        (bounds.least[axis], bounds.most[axis]) = (
            bounds.least[axis].max(zone.least[axis]),
            bounds.most[axis].min(zone.most[axis]),
        );
        [below, above]
            .into_iter()
            .all(|piece| piece.least[axis] >= piece.most[axis] || is_covered(piece, later))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// On whole numbers, so that a box is covered exactly when the middle of each of its cells is.
    fn any_box(most: u8) -> impl Strategy<Value = Bounds> {
        (
            prop::array::uniform3(0..4_u8),
            prop::array::uniform3(1..=most),
        )
            .prop_map(|(least, size)| {
                let [least, size] = [least, size].map(|parts| Vec3::from(parts.map(f64::from)));
                Bounds {
                    least,
                    most: least + size,
                }
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_box_is_covered_exactly_when_all_of_its_cells_are(own in any_box(3), zones in prop::collection::vec(any_box(6), 0..12)) {
            let cells = (0..343).map(|cell| Vec3::from([cell % 7, cell / 7 % 7, cell / 49].map(f64::from)).add_scalar(0.5));
            let mut inside = cells.map(|middle| Bounds::between(middle, middle)).filter(|cell| own.contains(cell));
            let expected = inside.all(|cell| zones.iter().any(|zone| zone.contains(&cell)));
            prop_assert_eq!(is_covered(own, &Vec::from_iter(zones.iter().map(|zone| ("", *zone)))), expected);
        }
    }
}
