//! A search over a grid of positions, whose result is then pulled straight.

use super::hull::Footprint;
use super::{Zones, shares};
use lodestone_physics::Vec3;
use lodestone_physics::checkpoint::checkpoint;
use pathfinding::prelude::astar;

const CELL_M: f64 = 0.1;
/// The Japanese module has about 30,000.
const MAX_CELLS: usize = 200_000;
const LINE_STEP_M: f64 = 0.02;
/// By how much a robot that starts too near to something may be taken to be smaller, until it has backed away.
const START_SLACKS_M: [f64; 5] = [0.0, 0.02, 0.05, 0.1, 0.2];

type Cell = [i32; 3];

/// Something that is, or will be, anywhere along a line.
pub struct Obstacle {
    pub footprint: Footprint,
    pub from: Vec3,
    pub to: Vec3,
}

impl Obstacle {
    pub fn blocks(&self, own: &Footprint, position: Vec3, margin_m: f64) -> bool {
        let (travel, offset) = (self.to - self.from, position - self.from);
        let nearest =
            travel * (offset.dot(&travel) / travel.norm_squared().max(1e-12)).clamp(0.0, 1.0);
        (offset - nearest).norm() < self.footprint.radius_m + own.radius_m + margin_m
            && self
                .footprint
                .bounds
                .crossing(travel, &own.bounds.grown(margin_m).shifted(offset))
                .is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub zones: &'a Zones<'a>,
    pub obstacles: &'a [Obstacle],
    pub footprint: Footprint,
    pub clearance_m: f64,
    pub is_planar: bool,
}

impl Space<'_> {
    pub fn has_room(&self, position: Vec3, margin_m: f64) -> bool {
        self.zones
            .allow(&self.footprint.bounds.grown(margin_m).shifted(position))
            && !self
                .obstacles
                .iter()
                .any(|obstacle| obstacle.blocks(&self.footprint, position, margin_m))
    }

    pub fn is_straight_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.freedom(from, Some(to))
            .is_some_and(|is_free| is_clear(from, to, &is_free))
    }

    /// The corners after `from`, with `to` last.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let is_free = self.freedom(from, Some(to)).filter(|is_free| is_free(to))?;
        if is_clear(from, to, &is_free) {
            return Some(vec![to]);
        }
        // Half as much again as the true distance: a path a little longer, found much sooner.
        let left = |at: Vec3| (15.0 * (to - at).abs().sum() / CELL_M) as u64;
        let mut points = self.search(from, &is_free, left, |at| {
            (to - at).norm() < 2.0 * CELL_M && is_clear(at, to, &is_free)
        })?;
        points.push(to);
        Some(pulled_straight(&points, &is_free))
    }

    /// The same, to the nearest place that is wanted. It is empty if `from` is such a place.
    pub fn path_to_any(&self, from: Vec3, is_wanted: impl Fn(Vec3) -> bool) -> Option<Vec<Vec3>> {
        let is_free = self.freedom(from, None)?;
        Some(pulled_straight(
            &self.search(from, &is_free, |_| 0, is_wanted)?,
            &is_free,
        ))
    }

    /// The clearance tapers toward both ends, which the user chose.
    fn freedom(&self, from: Vec3, to: Option<Vec3>) -> Option<impl Fn(Vec3) -> bool> {
        let slack_m = START_SLACKS_M
            .into_iter()
            .find(|slack_m| self.has_room(from, -slack_m))?;
        Some(move |at: Vec3| {
            let near_goal_m = to.map_or(f64::INFINITY, |to| 0.1 * (to - at).norm());
            let near_start_m = (at - from).norm() * if slack_m > 0.0 { 0.5 } else { 0.1 } - slack_m;
            self.has_room(at, self.clearance_m.min(near_start_m).min(near_goal_m))
        })
    }

    fn search(
        &self,
        from: Vec3,
        is_free: &impl Fn(Vec3) -> bool,
        left: impl Fn(Vec3) -> u64,
        is_goal: impl Fn(Vec3) -> bool,
    ) -> Option<Vec<Vec3>> {
        let (place, mut opened) = (
            |cell: &Cell| from + Vec3::from(cell.map(f64::from)) * CELL_M,
            0,
        );
        let next = |&cell: &Cell| {
            opened += 1;
            if opened % 64 == 0 {
                checkpoint();
            }
            let steps = (0..if opened > MAX_CELLS {
                0
            } else if self.is_planar {
                4
            } else {
                6
            })
                .map(move |step| {
                    let mut next = cell;
                    next[step / 2] += [1, -1][step % 2];
                    next
                });
            steps
                .filter(|next| is_free(place(next)))
                .map(|next| (next, 10))
        };
        let (cells, _) = astar(
            &[0; 3],
            next,
            |cell| left(place(cell)),
            |cell| is_goal(place(cell)),
        )?;
        Some(cells.iter().map(place).collect())
    }
}

fn is_clear(from: Vec3, to: Vec3, is_free: &impl Fn(Vec3) -> bool) -> bool {
    shares((to - from).norm() / LINE_STEP_M).all(|share| is_free(from.lerp(&to, share)))
}

/// Each corner costs a stop, so from each it goes to the furthest point that it can see. The first is left out.
fn pulled_straight(points: &[Vec3], is_free: &impl Fn(Vec3) -> bool) -> Vec<Vec3> {
    let (mut corners, mut at) = (Vec::new(), 0);
    while at + 1 < points.len() {
        let mut further = (at + 2..points.len()).rev().step_by(1 + points.len() / 200);
        at = further
            .find(|&next| is_clear(points[at], points[next], is_free))
            .unwrap_or(at + 1);
        corners.push(points[at]);
    }
    corners
}
