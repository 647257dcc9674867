//! An A* search over a grid of positions, whose result is then pulled straight.

use super::hull::Footprint;
use super::{PlanningMap, even_shares};
use lodestone_physics::Vec3;
use lodestone_physics::checkpoint::checkpoint;
use pathfinding::prelude::astar;

const CELL_M: f64 = 0.1;
/// The most cells that one search expands. The Japanese module has about 30,000.
const MAX_CELLS: usize = 200_000;
/// The steps to a cell's neighbours. The first four are horizontal.
const STEPS: [[i32; 3]; 6] = [
    [1, 0, 0],
    [-1, 0, 0],
    [0, 1, 0],
    [0, -1, 0],
    [0, 0, 1],
    [0, 0, -1],
];
const STEP_COST: u64 = 10;
/// The spacing of the points at which a line is checked.
const LINE_STEP_M: f64 = 0.02;
/// By how much a robot that starts too near to something may be taken to be smaller, until it has
/// backed away.
const START_SLACKS_M: [f64; 5] = [0.0, 0.02, 0.05, 0.1, 0.2];

/// Something that is, or will be, anywhere along a line.
pub struct Obstacle {
    /// The space that the obstacle takes up about each point of the line.
    pub footprint: Footprint,
    /// The start of the line, in the world.
    pub from: Vec3,
    /// The end of the line, in the world.
    pub to: Vec3,
}

impl Obstacle {
    /// Returns whether a `robot` at `position` would come within `margin_m` of this obstacle.
    pub fn blocks(&self, robot: &Footprint, position: Vec3, margin_m: f64) -> bool {
        let Footprint { bounds, radius_m } = &self.footprint;
        let travel = self.to - self.from;
        let offset = position - self.from;
        let share = offset.dot(&travel) / travel.norm_squared().max(1e-12);
        let distance_m = (offset - travel * share.clamp(0.0, 1.0)).norm();
        distance_m < radius_m + robot.radius_m + margin_m
            && bounds
                .crossing(travel, &robot.bounds.grown(margin_m).shifted(offset))
                .is_some()
    }
}

/// The positions at which a robot of one footprint is clear of zones and obstacles.
pub struct FreeSpace<'a> {
    /// The map, which has the zones and the clearance to keep.
    pub map: &'a PlanningMap<'a>,
    /// The obstacles to keep clear of.
    pub obstacles: &'a [Obstacle],
    /// The space that the robot takes up.
    pub footprint: Footprint,
}

impl FreeSpace<'_> {
    /// Returns whether the robot fits at `position`, with `margin_m` to spare.
    pub fn fits(&self, position: Vec3, margin_m: f64) -> bool {
        let bounds = self.footprint.bounds.grown(margin_m).shifted(position);
        let blocks = |obstacle: &Obstacle| obstacle.blocks(&self.footprint, position, margin_m);
        self.map.zones.allow(&bounds) && !self.obstacles.iter().any(blocks)
    }

    /// Returns whether the robot can fly straight from `from` to `to`.
    pub fn is_straight_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.clearance_test(from, Some(to))
            .is_some_and(|is_free| is_line_free(from, to, &is_free))
    }

    /// Returns the corners of a path, without `from` and with `to` last.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let is_free = self.clearance_test(from, Some(to))?;
        if !is_free(to) {
            return None;
        }
        if is_line_free(from, to, &is_free) {
            return Some(vec![to]);
        }
        // The heuristic is half as much again as the true cost, which finds a slightly longer path
        // much sooner.
        let heuristic = |at: Vec3| (15.0 * (to - at).abs().sum() / CELL_M) as u64;
        let is_goal = |at: Vec3| (to - at).norm() < 2.0 * CELL_M && is_line_free(at, to, &is_free);
        let mut points = self.search(from, &is_free, heuristic, is_goal)?;
        points.push(to);
        Some(pulled_straight(&points, &is_free))
    }

    /// Returns the corners of a path to the nearest place that `is_goal`, without `from`. It is
    /// empty if `from` is such a place.
    pub fn path_to_nearest(&self, from: Vec3, is_goal: impl Fn(Vec3) -> bool) -> Option<Vec<Vec3>> {
        let is_free = self.clearance_test(from, None)?;
        let points = self.search(from, &is_free, |_| 0, is_goal)?;
        Some(pulled_straight(&points, &is_free))
    }

    /// Returns the test of whether a path may pass through a point, or `None` if the robot cannot
    /// start at all. The clearance tapers toward both ends, since the user chose those.
    fn clearance_test(&self, from: Vec3, to: Option<Vec3>) -> Option<impl Fn(Vec3) -> bool> {
        let mut slacks_m = START_SLACKS_M.into_iter();
        let slack_m = slacks_m.find(|slack_m| self.fits(from, -slack_m))?;
        let start_taper = if slack_m > 0.0 { 0.5 } else { 0.1 };
        Some(move |at: Vec3| {
            let near_goal_m = to.map_or(f64::INFINITY, |to| 0.1 * (to - at).norm());
            let near_start_m = (at - from).norm() * start_taper - slack_m;
            self.fits(at, self.map.clearance_m.min(near_start_m).min(near_goal_m))
        })
    }

    fn search(
        &self,
        from: Vec3,
        is_free: &impl Fn(Vec3) -> bool,
        heuristic: impl Fn(Vec3) -> u64,
        is_goal: impl Fn(Vec3) -> bool,
    ) -> Option<Vec<Vec3>> {
        let position = |cell: &[i32; 3]| from + Vec3::from(cell.map(f64::from)) * CELL_M;
        let step_count = if self.map.is_planar { 4 } else { 6 };
        let mut expanded = 0;
        let successors = |&[x, y, z]: &[i32; 3]| {
            expanded += 1;
            if expanded % 64 == 0 {
                checkpoint();
            }
            let count = if expanded > MAX_CELLS { 0 } else { step_count };
            STEPS[..count]
                .iter()
                .map(move |[dx, dy, dz]| [x + dx, y + dy, z + dz])
                .filter(|next| is_free(position(next)))
                .map(|next| (next, STEP_COST))
        };
        let cost_left = |cell: &[i32; 3]| heuristic(position(cell));
        let is_goal_cell = |cell: &[i32; 3]| is_goal(position(cell));
        let (cells, _) = astar(&[0; 3], successors, cost_left, is_goal_cell)?;
        Some(cells.iter().map(position).collect())
    }
}

fn is_line_free(from: Vec3, to: Vec3, is_free: &impl Fn(Vec3) -> bool) -> bool {
    even_shares((to - from).norm() / LINE_STEP_M).all(|share| is_free(from.lerp(&to, share)))
}

/// Returns the corners that a path needs, without its first point. Each corner costs a stop, so
/// from each the path goes to the furthest point in sight.
fn pulled_straight(points: &[Vec3], is_free: &impl Fn(Vec3) -> bool) -> Vec<Vec3> {
    let mut corners = Vec::new();
    let mut at = 0;
    while at + 1 < points.len() {
        let mut further = (at + 2..points.len()).rev().step_by(1 + points.len() / 200);
        let in_sight = further.find(|&next| is_line_free(points[at], points[next], is_free));
        at = in_sight.unwrap_or(at + 1);
        corners.push(points[at]);
    }
    corners
}
