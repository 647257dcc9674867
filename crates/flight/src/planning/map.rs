//! The planner that goes round things: keep-out zones, obstacles that were seen, and other robots.
//!
//! Robots tell each other the route that each has yet to fly, and a new route keeps clear of all of those. So they need
//! no timing, and cannot meet. One that is kept waiting tells the route that it wishes for, and the others make way.

use super::hull::Footprint;
use super::search::{Obstacle, Space};
use super::{Hull, Zones, facing_forward};
use lodestone_physics::contact::Bounds;
use lodestone_physics::{Pose, Vec3, angle_between};
use serde::{Deserialize, Serialize};

/// A smaller change of attitude needs no room of its own.
const LEAST_TURN_RAD: f64 = 0.03;

/// Each is the ends of some legs, from where the robot is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub route: Vec<Pose>,
    pub wish: Vec<Pose>,
}

pub struct Neighbour<'a> {
    pub name: &'a str,
    pub pose: Pose,
    pub hull: Hull,
    pub intent: Option<&'a Intent>,
}

pub struct Map<'a> {
    pub zones: Zones<'a>,
    pub hull: Hull,
    pub neighbours: Vec<Neighbour<'a>>,
    pub clearance_m: f64,
    pub is_planar: bool,
}

impl Neighbour<'_> {
    /// The room for each leg of `ends`.
    fn along(&self, from: Pose, ends: &[Pose]) -> Vec<Obstacle> {
        let leg = |(from, to): (&Pose, &Pose)| Obstacle {
            footprint: self.hull.turning(from.rotation, to.rotation),
            from: from.translation.vector,
            to: to.translation.vector,
        };
        [from].iter().chain(ends).zip(ends).map(leg).collect()
    }

    fn claim(&self) -> Vec<Obstacle> {
        self.along(
            self.pose,
            &[
                &[self.pose][..],
                self.intent.map_or(&[][..], |intent| &intent.route),
            ]
            .concat(),
        )
    }
}

impl Map<'_> {
    /// The ends of its legs. `seen` holds obstacles that are on no map.
    pub(crate) fn route(
        &self,
        from: Pose,
        to: Pose,
        face_forward: bool,
        seen: &[Bounds],
        minds_robots: bool,
    ) -> Option<Vec<Pose>> {
        let (start, goal) = (from.translation.vector, to.translation.vector);
        let obstacles = self.obstacles(seen, minds_robots);
        let at =
            |attitude: Pose| move |corner: Vec3| Pose::from_parts(corner.into(), attitude.rotation);
        let [before, turning, after] = [(from, from), (from, to), (to, to)]
            .map(|(a, b)| self.space(&obstacles, self.hull.turning(a.rotation, b.rotation)));
        if face_forward {
            // Where an end has no room to turn in, it slides between there and the nearest place that has.
            let spinning = self.space(&obstacles, self.hull.in_any_attitude());
            let to_room = |space: &Space, end: Vec3| {
                let has_room = |place: Vec3| {
                    spinning.has_room(place, if place == end { 0.0 } else { self.clearance_m })
                };
                Some([vec![end], space.path_to_any(end, has_room)?].concat())
            };
            let (lead, tail) = (
                to_room(&before, start)?,
                after.has_room(goal, 0.0).then(|| to_room(&after, goal))??,
            );
            let (first, last) = (*lead.last()?, *tail.last()?);
            let corners = Vec::from_iter(spinning.path(first, last)?.into_iter().map(at(to)));
            let faced = facing_forward(at(from)(first), &corners, self.is_planar);
            let (lead, tail) = (
                lead.into_iter().skip(1).map(at(from)),
                tail.into_iter().rev().skip(1).map(at(to)),
            );
            return Some(lead.chain(faced).chain(tail).collect());
        } else if turning.is_straight_clear(start, goal) {
            return Some(vec![to]);
        } else if angle_between(&from.rotation, &to.rotation) < LEAST_TURN_RAD {
            return Some(after.path(start, goal)?.into_iter().map(at(to)).collect());
        } else if !after.has_room(goal, 0.0) {
            return None;
        } else if let Some(corners) = turning
            .has_room(goal, 0.0)
            .then(|| before.path(start, goal))
            .flatten()
        {
            return Some(corners.into_iter().map(at(from)).chain([to]).collect());
        }
        let to_turn =
            before.path_to_any(start, |place| turning.has_room(place, self.clearance_m))?;
        let turn_at = to_turn.last().copied().unwrap_or(start);
        let onward = [turn_at].into_iter().chain(after.path(turn_at, goal)?);
        Some(
            to_turn
                .into_iter()
                .map(at(from))
                .chain(onward.map(at(to)))
                .collect(),
        )
    }

    /// To the nearest place that is off the routes which others wish for, or at least off their goals. Empty if that is here.
    pub(crate) fn way_aside(&self, from: Pose, seen: &[Bounds]) -> Vec<Pose> {
        let obstacles = self.obstacles(seen, true);
        let space = self.space(&obstacles, self.hull.turning(from.rotation, from.rotation));
        let clear_of = |only_goals: bool| {
            let wishes = self.neighbours.iter().filter_map(|other| {
                let wish = &other.intent?.wish;
                let goal = *wish.last()?;
                Some(if only_goals {
                    other.along(goal, &[goal])
                } else {
                    other.along(other.pose, wish)
                })
            });
            let wishes: Vec<Obstacle> = wishes.flatten().collect();
            // More than the clearance, so that a place once reached stays good enough.
            let is_aside = |place: Vec3| {
                let margin_m = self.clearance_m
                    * if place == from.translation.vector {
                        1.2
                    } else {
                        2.0
                    };
                !wishes
                    .iter()
                    .any(|wish| wish.blocks(&space.footprint, place, margin_m))
            };
            space.path_to_any(from.translation.vector, is_aside)
        };
        let corners = clear_of(false)
            .or_else(|| clear_of(true))
            .unwrap_or_default();
        corners
            .into_iter()
            .map(|corner| Pose::from_parts(corner.into(), from.rotation))
            .collect()
    }

    /// The names of those that stand on `route`, or are to fly across it.
    pub(crate) fn in_the_way(&self, from: Pose, route: &[Pose]) -> Vec<&str> {
        let poses = || {
            [from]
                .into_iter()
                .chain(route.to_vec())
                .zip(route)
                .flat_map(|(from, to)| super::straight(from, *to))
        };
        let footprint = |pose: &Pose| Footprint {
            bounds: self.hull.bounds(pose).shifted(-pose.translation.vector),
            radius_m: self.hull.radius_m(),
        };
        let is_in_the_way = |other: &&Neighbour| {
            other.claim().iter().any(|claim| {
                poses().any(|pose| {
                    claim.blocks(&footprint(&pose), pose.translation.vector, self.clearance_m)
                })
            })
        };
        self.neighbours
            .iter()
            .filter(is_in_the_way)
            .map(|other| other.name)
            .collect()
    }

    pub(crate) fn has_traffic(&self) -> bool {
        self.neighbours
            .iter()
            .filter_map(|other| other.intent)
            .any(|intent| !intent.route.is_empty())
    }

    fn obstacles(&self, seen: &[Bounds], minds_robots: bool) -> Vec<Obstacle> {
        let still = |&bounds: &Bounds| Obstacle {
            footprint: Footprint {
                bounds,
                radius_m: f64::INFINITY,
            },
            from: Vec3::zeros(),
            to: Vec3::zeros(),
        };
        seen.iter()
            .map(still)
            .chain(
                self.neighbours
                    .iter()
                    .filter(|_| minds_robots)
                    .flat_map(Neighbour::claim),
            )
            .collect()
    }

    fn space<'a>(&'a self, obstacles: &'a [Obstacle], footprint: Footprint) -> Space<'a> {
        Space {
            zones: &self.zones,
            obstacles,
            footprint,
            clearance_m: self.clearance_m,
            is_planar: self.is_planar,
        }
    }
}
