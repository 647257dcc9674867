//! Tells the lobes of a mesh apart. Two contact points lie on different lobes if a valley of the
//! surface parts them, as it does two feet, and they then belong to different patches.

use super::TriangleMesh;
use super::marks::Marks;
use crate::contact::{ContactPoint, PlacedShape};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A search that visits this many vertices and meets no valley takes the surface to be connected.
const MAX_SEARCHED_VERTICES: usize = 2000;
/// Beyond this many points, one that is beside the one before it is compared with no other.
const MAX_COMPARED_POINTS: usize = 16;

/// The scratch for finding the lobes of a pair's contact points.
#[derive(Clone, Debug, Default)]
pub struct LobeFinder {
    /// For each point in turn, a vertex beside it on each of the two shapes that is a mesh.
    pub seeds: Vec<[u32; 2]>,
    /// The lobe of each point on the mesh that is being searched.
    lobes: Vec<u32>,
    /// The vertices that a search has reached, and the point whose search it was.
    reached: Marks,
    reached_by: Vec<u32>,
    /// The vertices to go on from, by the bits of their squared distance from the goal.
    frontier: BinaryHeap<Reverse<(u64, u32)>>,
}

impl LobeFinder {
    /// Gives different [`ContactPoint::lobe`]s to the points that a valley of `mesh` parts. The
    /// mesh is at `placed`, and is shape number `side` of the two, of which the first pushes.
    /// `size_m` is the bounding radius of the smaller.
    pub fn separate(
        &mut self,
        mesh: &TriangleMesh,
        placed: &PlacedShape,
        side: usize,
        size_m: f64,
        points: &mut [ContactPoint],
    ) {
        if mesh.adjacency.is_convex || points.len() < 2 {
            return;
        }
        let vertex_count = mesh.surface.vertices.len();
        self.reached.reset(vertex_count);
        self.reached_by
            .resize(vertex_count.max(self.reached_by.len()), 0);
        self.lobes.clear();
        for index in 0..points.len() {
            if index >= MAX_COMPARED_POINTS
                && let [before, point] = &points[index - 1..=index]
                && point.faces_like(before)
                && point.is_beside(before, size_m)
            {
                self.reach(self.seeds[index][side], index);
                self.lobes.push(self.lobes[index - 1]);
                continue;
            }
            let lobe = self.find_lobe(mesh, placed, side, size_m, &points[..=index]);
            self.lobes.push(lobe);
            self.merge_lobes_beside(size_m, &points[..=index]);
        }
        for (point, lobe) in points.iter_mut().zip(&self.lobes) {
            point.lobe[side] = *lobe;
        }
    }

    /// Returns the lobe of the last of `points`, by a search from it toward the nearest earlier one
    /// that faces the same way. The search stays on the part of the surface that touches.
    fn find_lobe(
        &mut self,
        mesh: &TriangleMesh,
        placed: &PlacedShape,
        side: usize,
        size_m: f64,
        points: &[ContactPoint],
    ) -> u32 {
        let index = points.len() - 1;
        let point = &points[index];
        let distance_m2 = |other: &ContactPoint| (other.position - point.position).norm_squared();
        let alike = (0..index).filter(|other| points[*other].faces_like(point));
        let nearest =
            alike.min_by(|a, b| distance_m2(&points[*a]).total_cmp(&distance_m2(&points[*b])));
        let seed = self.seeds[index][side];
        let Some(nearest) = nearest else {
            // No valley has been shown, and a later point may yet link this one to the others.
            self.reach(seed, index);
            return self.lobes.first().copied().unwrap_or(0);
        };
        let goal = &points[nearest];
        if point.is_beside(goal, size_m) {
            self.reach(seed, index);
            return self.lobes[nearest];
        }

        let outward = placed.axes.tr_mul(&point.normal) * if side == 0 { 1.0 } else { -1.0 };
        // A curved surface falls away from its tangent plane as far as its normal turns.
        let curvature_fall_m = distance_m2(goal).sqrt() * (goal.normal - point.normal).norm();
        let depth_m = point.depth_m.max(goal.depth_m);
        let valley_m = mesh.vertex(seed).dot(&outward) - depth_m - curvature_fall_m;
        let goal = placed.local(goal.position);
        self.frontier.clear();
        self.frontier.push(Reverse((0, seed)));
        for _ in 0..MAX_SEARCHED_VERTICES {
            let Some(Reverse((_, vertex))) = self.frontier.pop() else {
                return index as u32;
            };
            if !self.reach(vertex, index) {
                let owner = self.reached_by[vertex as usize] as usize;
                if owner == index {
                    continue;
                } else if points[owner].faces_like(point) {
                    return self.lobes[owner];
                }
                self.reached_by[vertex as usize] = index as u32;
            }
            let adjacency = &mesh.adjacency;
            for next in adjacency
                .neighbours(vertex)
                .chain(adjacency.joined_to(vertex))
            {
                let position = mesh.vertex(next);
                let is_new =
                    !self.reached.contains(next) || self.reached_by[next as usize] != index as u32;
                if is_new && position.dot(&outward) >= valley_m - mesh.rounding_m() {
                    let to_goal_m2 = (position - goal).norm_squared();
                    self.frontier.push(Reverse((to_goal_m2.to_bits(), next)));
                }
            }
        }
        let first_alike = points.iter().position(|other| other.faces_like(point));
        self.lobes[first_alike.unwrap_or(0)]
    }

    /// Merges into the lobe of the last of `points` those of the points beside it.
    fn merge_lobes_beside(&mut self, size_m: f64, points: &[ContactPoint]) {
        let last = points.len() - 1;
        let kept = self.lobes[last];
        for (index, point) in points.iter().enumerate() {
            let merged = self.lobes[index];
            if merged != kept
                && point.faces_like(&points[last])
                && point.is_beside(&points[last], size_m)
            {
                for lobe in self.lobes.iter_mut().filter(|lobe| **lobe == merged) {
                    *lobe = kept;
                }
            }
        }
    }

    /// Notes that the search from a point has reached a vertex, and returns whether it is the first.
    fn reach(&mut self, vertex: u32, point: usize) -> bool {
        let is_first = self.reached.insert(vertex);
        if is_first {
            self.reached_by[vertex as usize] = point as u32;
        }
        is_first
    }
}
