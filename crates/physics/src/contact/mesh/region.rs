//! The regions in which two meshes overlap. Each is a connected piece of the crossing curve, with
//! the triangles of both meshes that it bounds.

use super::TriangleMesh;
use super::crossings::{Crossing, EdgeCut, RelativePose};
use super::marks::Marks;
use crate::Vec3;
use crate::contact::Bounds;

/// A region that is widened takes in no more than this many further triangles of each mesh.
const MAX_WIDENING_TRIANGLES: usize = 4000;
/// A region may reach this many times the size of the crossing curve beyond that curve. It is more
/// for closed meshes, where a thin rod may lie buried for much of its length.
const OPEN_REACH: f64 = 0.75;
const CLOSED_REACH: f64 = 10.0;

/// What is known of one of the two meshes.
#[derive(Clone, Debug, Default)]
pub struct RegionSide {
    /// The triangles of the present region.
    pub triangles: Vec<u32>,
    /// The vertices of the present region that lie inside the other mesh.
    pub inside_vertices: Vec<u32>,
    /// The edges that pass through the other mesh's surface.
    pub cut_edges: Marks,
    /// The vertices that are known to lie inside the other mesh.
    pub inside: Marks,
    /// The vertices whose triangles a region has taken.
    spread: Marks,
    taken_triangles: Marks,
    /// The triangle of each crossing on this mesh, with the crossing's index, sorted.
    crossings_by_triangle: Vec<[u32; 2]>,
}

/// Finds the regions of two meshes one after another.
#[derive(Clone, Debug, Default)]
pub struct RegionFinder {
    /// The crossings of the two meshes. Fill this in before [`Self::begin`].
    pub crossings: Vec<Crossing>,
    pub sides: [RegionSide; 2],
    /// The indices of the present region's crossings.
    region_crossings: Vec<u32>,
    /// Whether the inside of the present region ran on beyond any reasonable bound, as it does
    /// through a hole in a surface or behind a sheet.
    pub has_leaked: bool,
    taken_crossings: Marks,
    next_crossing: u32,
    cuts: Vec<EdgeCut>,
    /// The box, in the first mesh's frame, that no region may grow beyond.
    limits: Bounds,
    widened: Marks,
}

impl RegionFinder {
    /// Prepares to list the regions that the crossings bound.
    pub fn begin(&mut self, meshes: [&TriangleMesh; 2]) {
        for (index, (side, mesh)) in self.sides.iter_mut().zip(meshes).enumerate() {
            side.cut_edges.reset(mesh.adjacency.edges.len());
            side.inside.reset(mesh.surface.vertices.len());
            side.spread.reset(mesh.surface.vertices.len());
            side.taken_triangles.reset(mesh.surface.triangles.len());
            side.crossings_by_triangle.clear();
            for (number, crossing) in (0..).zip(&self.crossings) {
                let triangle = crossing.triangles[index];
                side.crossings_by_triangle.push([triangle, number]);
            }
            side.crossings_by_triangle.sort_unstable();
        }
        self.taken_crossings.reset(self.crossings.len());
        self.next_crossing = 0;
        self.mark_inside_ends(meshes);
        let bounds = Bounds::around(self.crossings.iter().flat_map(|crossing| &crossing.ends));
        let are_closed = meshes.iter().all(|mesh| mesh.is_closed());
        let reach = if are_closed { CLOSED_REACH } else { OPEN_REACH };
        self.limits = bounds.grown(reach * (bounds.max - bounds.min).norm());
    }

    /// Swaps the inside and the outside of one of the meshes, for a sheet that is touched from
    /// behind. Call it before [`Self::begin`].
    pub fn turn_over(&mut self, mesh: usize) {
        for cut in self
            .crossings
            .iter_mut()
            .flat_map(|crossing| &mut crossing.cuts)
        {
            cut.is_start_behind ^= cut.mesh != mesh;
        }
    }

    /// Returns the two ends of each crossing of the present region, in the first mesh's frame.
    pub fn curve(&self) -> impl Iterator<Item = [Vec3; 2]> + Clone {
        self.region_crossings
            .iter()
            .map(|index| self.crossings[*index as usize].ends)
    }

    /// Marks the cut edges, and those of their ends that the cut nearest to them puts inside.
    fn mark_inside_ends(&mut self, meshes: [&TriangleMesh; 2]) {
        self.cuts.clear();
        self.cuts
            .extend(self.crossings.iter().flat_map(|crossing| crossing.cuts));
        self.cuts.sort_unstable_by(|a, b| {
            let by_edge = (a.mesh, a.edge).cmp(&(b.mesh, b.edge));
            by_edge.then(a.fraction.total_cmp(&b.fraction))
        });
        for cuts in self
            .cuts
            .chunk_by(|a, b| a.mesh == b.mesh && a.edge == b.edge)
        {
            let first = cuts[0];
            let side = &mut self.sides[first.mesh];
            let [start, end] = meshes[first.mesh].edge(first.edge).ends;
            side.cut_edges.insert(first.edge);
            if first.is_start_behind {
                side.inside.insert(start);
            }
            if !cuts[cuts.len() - 1].is_start_behind {
                side.inside.insert(end);
            }
        }
    }

    /// Finds the next region, and returns whether there was one.
    pub fn next_region(&mut self, meshes: [&TriangleMesh; 2], pose: &RelativePose) -> bool {
        let mut remaining = self.next_crossing..self.crossings.len() as u32;
        let Some(seed) = remaining.find(|index| !self.taken_crossings.contains(*index)) else {
            return false;
        };
        self.next_crossing = seed + 1;
        self.has_leaked = false;
        self.region_crossings.clear();
        for side in &mut self.sides {
            side.triangles.clear();
            side.inside_vertices.clear();
        }
        self.take_crossing(seed);
        // How many of each side's triangles and inside vertices have been followed.
        let mut followed = [[0; 2]; 2];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (index, [triangles, vertices]) in followed.iter_mut().enumerate() {
                while let Some(&triangle) = self.sides[index].triangles.get(*triangles) {
                    *triangles += 1;
                    self.follow_triangle(meshes[index], index, triangle);
                    has_grown = true;
                }
                while let Some(&vertex) = self.sides[index].inside_vertices.get(*vertices) {
                    *vertices += 1;
                    self.follow_vertex(meshes[index], pose, index, vertex);
                    has_grown = true;
                }
            }
        }
        true
    }

    fn take_crossing(&mut self, index: u32) {
        if self.taken_crossings.insert(index) {
            self.region_crossings.push(index);
            let triangles = self.crossings[index as usize].triangles;
            for (side, triangle) in self.sides.iter_mut().zip(triangles) {
                side.take_triangle(triangle);
            }
        }
    }

    /// Takes in the crossings and the inside vertices of a triangle.
    fn follow_triangle(&mut self, mesh: &TriangleMesh, index: usize, triangle: u32) {
        let listed = &self.sides[index].crossings_by_triangle;
        let mut entry = listed.partition_point(|entry| entry[0] < triangle);
        while let Some(&[owner, crossing]) = self.sides[index].crossings_by_triangle.get(entry)
            && owner == triangle
        {
            self.take_crossing(crossing);
            entry += 1;
        }
        let side = &mut self.sides[index];
        for vertex in mesh.surface.triangles[triangle as usize] {
            if side.inside.contains(vertex) && side.spread.insert(vertex) {
                side.inside_vertices.push(vertex);
            }
        }
    }

    /// Takes in the triangles round an inside vertex. An edge that is not cut leads to another.
    fn follow_vertex(
        &mut self,
        mesh: &TriangleMesh,
        pose: &RelativePose,
        index: usize,
        vertex: u32,
    ) {
        let position = pose.place(index, mesh.vertex(vertex));
        if self.has_leaked || !self.limits.contains(&Bounds::between(position, position)) {
            self.has_leaked = true;
            return;
        }
        let side = &mut self.sides[index];
        for edge in mesh.adjacency.edges_at(vertex) {
            let next = mesh.edge(edge).other_end(vertex);
            if !side.cut_edges.contains(edge) && side.spread.insert(next) {
                side.inside.insert(next);
                side.inside_vertices.push(next);
            }
            for triangle in mesh.edge(edge).triangles {
                side.take_triangle(triangle);
            }
        }
    }

    /// Makes the present region all the triangles that lead on from its crossing curve, on both
    /// sides, as far as `reach_m` from the curve's box.
    pub fn widen(&mut self, meshes: [&TriangleMesh; 2], pose: &RelativePose, reach_m: f64) {
        let crossings = self.region_crossings.iter();
        let crossings = crossings.map(|index| &self.crossings[*index as usize]);
        let limits =
            Bounds::around(crossings.clone().flat_map(|crossing| &crossing.ends)).grown(reach_m);
        for (index, mesh) in meshes.into_iter().enumerate() {
            self.widened.reset(mesh.surface.triangles.len());
            let triangles = &mut self.sides[index].triangles;
            let cut = crossings.clone().map(|crossing| crossing.triangles[index]);
            triangles.clear();
            triangles.extend(cut.filter(|triangle| self.widened.insert(*triangle)));
            let max_count = triangles.len() + MAX_WIDENING_TRIANGLES;
            let mut next = 0;
            while next < triangles.len() && triangles.len() < max_count {
                for edge in mesh.adjacency.triangle_edges[triangles[next] as usize] {
                    let edge = mesh.edge(edge);
                    let [from, to] = edge.ends.map(|end| pose.place(index, mesh.vertex(end)));
                    if limits.overlaps(&Bounds::between(from, to)) {
                        let beside = edge.triangles.into_iter();
                        triangles.extend(beside.filter(|other| self.widened.insert(*other)));
                    }
                }
                next += 1;
            }
        }
    }
}

impl RegionSide {
    fn take_triangle(&mut self, triangle: u32) {
        if self.taken_triangles.insert(triangle) {
            self.triangles.push(triangle);
        }
    }
}
