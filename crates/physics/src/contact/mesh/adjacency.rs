//! How the vertices, edges and triangles of a mesh adjoin, and where its surface bends.

use super::MeshSurface;
use super::tree::BoxTree;
use super::triangle::Triangle;
use crate::Vec3;
use crate::union_find::UnionFind;
use std::f64::consts::{PI, TAU};

/// Parts of a mesh touch if they are within this many times its rounding of each other.
const TOUCH_ROUNDINGS: f64 = 30.0;
/// The least weight of a corner, which keeps a very blunt one in use.
const MIN_CORNER_WEIGHT: f64 = 1e-6;

/// One side of one triangle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfEdge {
    /// The vertices at its ends, the lower index first.
    pub ends: [u32; 2],
    pub triangle: u32,
    side: u8,
    /// Whether the triangle runs from the first end to the second.
    pub is_forward: bool,
}

impl HalfEdge {
    /// Returns which side of its triangle this is.
    pub fn side(&self) -> usize {
        self.side.into()
    }

    /// Returns whether two half-edges join the same vertices.
    pub fn is_same_edge(&self, other: &Self) -> bool {
        self.ends == other.ends
    }

    /// Returns whether as many of an edge's triangles run one way along it as the other. That holds
    /// for every edge of a closed surface.
    pub fn are_balanced(around: &[Self]) -> bool {
        2 * around.iter().filter(|half| half.is_forward).count() == around.len()
    }
}

/// Returns the sides of all triangles, with those of each edge next to each other.
pub fn sorted_half_edges(surface: &MeshSurface) -> Vec<HalfEdge> {
    let mut half_edges = Vec::with_capacity(3 * surface.triangles.len());
    for (triangle, vertices) in (0..).zip(&surface.triangles) {
        for side in 0..3 {
            let from = vertices[usize::from(side)];
            let to = vertices[usize::from(side + 1) % 3];
            half_edges.push(HalfEdge {
                ends: [from.min(to), from.max(to)],
                triangle,
                side,
                is_forward: from < to,
            });
        }
    }
    half_edges.sort_unstable();
    half_edges
}

/// An edge between two triangles, or the border of one.
///
/// Where more than two triangles meet, as they do where parts touch, each has a border of its own.
#[derive(Clone, Copy, Debug)]
pub struct MeshEdge {
    /// The vertices at the ends.
    pub ends: [u32; 2],
    /// The triangles on the two sides. A border has the same one twice.
    pub triangles: [u32; 2],
    /// The third vertex of each of those triangles.
    pub wings: [u32; 2],
    /// The sine of the angle by which the surface bends, or 1 beyond a right angle. It is positive
    /// at a ridge or a border, negative in a valley, and zero where the surface is flat.
    pub bend: f32,
}

impl MeshEdge {
    /// Returns whether the edge has a triangle on one side only.
    #[inline]
    pub fn is_border(&self) -> bool {
        self.triangles[0] == self.triangles[1]
    }

    /// Returns the vertex at the other end from `vertex`.
    #[inline]
    pub fn other_end(&self, vertex: u32) -> u32 {
        self.ends[0] ^ self.ends[1] ^ vertex
    }
}

/// The edges of a mesh, and what is known of its vertices.
#[derive(Clone, Debug, Default)]
pub struct Adjacency {
    pub edges: Vec<MeshEdge>,
    /// The edge on each side of each triangle.
    pub triangle_edges: Vec<[u32; 3]>,
    /// The edges at each vertex in turn.
    vertex_edges: Vec<u32>,
    /// Where each vertex's edges begin in `vertex_edges`, and where the last one's end.
    first_vertex_edge: Vec<u32>,
    /// For each vertex that is a corner, its angle defect as a fraction of a turn, and otherwise
    /// zero. The corners of a prism's end add up to 1.
    pub corner_weights: Vec<f64>,
    /// Sorted pairs of vertices, each of a different part, at which those parts touch.
    joins: Vec<[u32; 2]>,
    /// Whether the triangles enclose a volume.
    pub is_closed: bool,
    /// Whether there are borders or several parts, so that one triangle may cover another.
    pub has_seams: bool,
    /// Whether the mesh is one closed part with no valley.
    pub is_convex: bool,
}

impl Adjacency {
    /// Finds the adjacency of a surface. A bump below `rounding_m` counts as flat.
    pub fn new(surface: &MeshSurface, normals: &[Vec3], tree: &BoxTree, rounding_m: f64) -> Self {
        let mut adjacency = Self::default();
        adjacency.find_edges(surface, normals, rounding_m);
        let touch_m = TOUCH_ROUNDINGS * rounding_m;
        adjacency.is_closed =
            adjacency.is_closed || adjacency.are_borders_sealed(surface, normals, tree, touch_m);
        adjacency.list_vertex_edges(surface.vertices.len());
        adjacency.weigh_corners(surface);
        let parts = adjacency.find_parts();
        let has_several_parts = parts.iter().any(|part| *part != parts[0]);
        if has_several_parts {
            adjacency.find_joins(surface, normals, tree, &parts, touch_m);
        }
        let edges = &adjacency.edges;
        adjacency.has_seams = has_several_parts || edges.iter().any(MeshEdge::is_border);
        adjacency.is_convex = !adjacency.has_seams && edges.iter().all(|edge| edge.bend >= 0.0);
        adjacency
    }

    fn find_edges(&mut self, surface: &MeshSurface, normals: &[Vec3], rounding_m: f64) {
        self.is_closed = true;
        self.triangle_edges = vec![[0; 3]; surface.triangles.len()];
        let mut add_edge = |sides: [HalfEdge; 2]| {
            for half in sides {
                self.triangle_edges[half.triangle as usize][half.side()] = self.edges.len() as u32;
            }
            let wing =
                |half: HalfEdge| surface.triangles[half.triangle as usize][(half.side() + 2) % 3];
            let mut edge = MeshEdge {
                ends: sides[0].ends,
                triangles: sides.map(|half| half.triangle),
                wings: sides.map(wing),
                bend: 1.0,
            };
            if !edge.is_border() {
                edge.bend = bend(surface, normals, &edge, rounding_m) as f32;
            }
            self.edges.push(edge);
        };
        for around in sorted_half_edges(surface).chunk_by(HalfEdge::is_same_edge) {
            let is_balanced = HalfEdge::are_balanced(around);
            self.is_closed &= is_balanced;
            match *around {
                [a, b] if is_balanced => add_edge([a, b]),
                _ => {
                    for &half in around {
                        add_edge([half, half]);
                    }
                }
            }
        }
    }

    /// Returns whether the surface has no hole, because each border lies along other triangles, as at
    /// a T-junction.
    fn are_borders_sealed(
        &self,
        surface: &MeshSurface,
        normals: &[Vec3],
        tree: &BoxTree,
        touch_m: f64,
    ) -> bool {
        let areas = surface
            .all_corners()
            .map(|[a, b, c]| (b - a).cross(&(c - a)));
        let net_area: Vec3 = areas.clone().sum();
        let total_area: f64 = areas.map(|area| area.norm()).sum();
        let is_sealed = |border: &MeshEdge| {
            let [from, to] = border.ends.map(|end| surface.vertices[end as usize]);
            let middle = (from + to) / 2.0;
            let mut limit_m = touch_m;
            tree.search(
                |bounds| bounds.distance_m(middle),
                touch_m,
                |index| {
                    let triangle = Triangle {
                        corners: surface.corners(index),
                        normal: normals[index as usize],
                    };
                    if index != border.triangles[0]
                        && (triangle.closest_point(middle).0 - middle).norm() < touch_m
                    {
                        limit_m = 0.0;
                    }
                    limit_m
                },
            );
            limit_m == 0.0
        };
        net_area.norm() < 1e-5 * total_area
            && self
                .edges
                .iter()
                .filter(|edge| edge.is_border())
                .all(is_sealed)
    }

    /// Returns the part of each triangle. Triangles that share only a corner are not joined by it.
    fn find_parts(&self) -> Vec<usize> {
        let count = self.triangle_edges.len();
        let mut parts = UnionFind::new(count);
        for edge in &self.edges {
            parts.unite(edge.triangles[0] as usize, edge.triangles[1] as usize);
        }
        (0..count).map(|triangle| parts.find(triangle)).collect()
    }

    fn list_vertex_edges(&mut self, vertex_count: usize) {
        let mut first = vec![0; vertex_count + 1];
        for end in self.edges.iter().flat_map(|edge| edge.ends) {
            first[end as usize + 1] += 1;
        }
        for vertex in 0..vertex_count {
            first[vertex + 1] += first[vertex];
        }
        let mut next = first.clone();
        self.vertex_edges = vec![0; 2 * self.edges.len()];
        for (index, edge) in (0..).zip(&self.edges) {
            for end in edge.ends {
                self.vertex_edges[next[end as usize] as usize] = index;
                next[end as usize] += 1;
            }
        }
        self.first_vertex_edge = first;
    }

    fn weigh_corners(&mut self, surface: &MeshSurface) {
        let mut angles_rad = vec![0.0; surface.vertices.len()];
        for (vertices, corners) in surface.triangles.iter().zip(surface.all_corners()) {
            for corner in 0..3 {
                let u = corners[(corner + 1) % 3] - corners[corner];
                let v = corners[(corner + 2) % 3] - corners[corner];
                angles_rad[vertices[corner] as usize] += u.cross(&v).norm().atan2(u.dot(&v));
            }
        }
        for (vertex, angle_rad) in (0..).zip(angles_rad) {
            let edges = || self.edges_at(vertex).map(|edge| &self.edges[edge as usize]);
            // An open mesh may be touched from behind, where a valley is a ridge.
            let is_ridge = |edge: &&MeshEdge| edge.bend > 0.0 || edge.bend < 0.0 && !self.is_closed;
            let is_on_border = edges().any(MeshEdge::is_border);
            let flat_rad = if is_on_border { PI } else { TAU };
            let defect = (flat_rad - angle_rad).abs() / TAU;
            let is_corner = edges().filter(is_ridge).count() >= 3 || is_on_border && defect > 1e-5;
            let weight = defect.clamp(MIN_CORNER_WEIGHT, 0.5);
            self.corner_weights
                .push(if is_corner { weight } else { 0.0 });
        }
    }

    /// Joins each corner to the triangles of other parts that are within `touch_m` of it.
    /// `parts` has the part of each triangle.
    fn find_joins(
        &mut self,
        surface: &MeshSurface,
        normals: &[Vec3],
        tree: &BoxTree,
        parts: &[usize],
        touch_m: f64,
    ) {
        for (vertex, &position) in (0..).zip(&surface.vertices) {
            if self.corner_weights[vertex as usize] == 0.0 {
                continue;
            }
            let first_edge = self.edges_at(vertex).next().unwrap_or_default();
            let part = parts[self.edges[first_edge as usize].triangles[0] as usize];
            let join_if_touching = |index: u32| {
                let others = surface.triangles[index as usize];
                let triangle = Triangle {
                    corners: surface.corners(index),
                    normal: normals[index as usize],
                };
                if parts[index as usize] != part
                    && (triangle.closest_point(position).0 - position).norm() < touch_m
                {
                    for other in others {
                        self.joins.extend([[vertex, other], [other, vertex]]);
                    }
                }
                touch_m
            };
            tree.search(|node| node.distance_m(position), touch_m, join_if_touching);
        }
        self.joins.sort_unstable();
        self.joins.dedup();
    }

    /// Returns the edges that meet at a vertex.
    #[inline]
    pub fn edges_at(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let start = self.first_vertex_edge[vertex as usize] as usize;
        let end = self.first_vertex_edge[vertex as usize + 1] as usize;
        self.vertex_edges[start..end].iter().copied()
    }

    /// Returns the vertices that an edge joins to `vertex`.
    #[inline]
    pub fn neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let edges = self.edges_at(vertex);
        edges.map(move |edge| self.edges[edge as usize].other_end(vertex))
    }

    /// Returns the vertices of other parts that `vertex` is joined to, where those parts touch.
    pub fn joined_to(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let first = self.joins.partition_point(|join| join[0] < vertex);
        let joins = self.joins[first..].iter();
        joins.map_while(move |join| (join[0] == vertex).then_some(join[1]))
    }
}

/// Returns [`MeshEdge::bend`] for an edge between two triangles.
fn bend(surface: &MeshSurface, normals: &[Vec3], edge: &MeshEdge, rounding_m: f64) -> f64 {
    let [first, second] = edge.triangles.map(|triangle| normals[triangle as usize]);
    let on_edge = surface.vertices[edge.ends[0] as usize];
    let [first_wing, second_wing] = edge
        .wings
        .map(|wing| surface.vertices[wing as usize] - on_edge);
    let first_drop_m = -first_wing.dot(&second);
    let second_drop_m = -second_wing.dot(&first);
    let sign = (first_drop_m + second_drop_m).signum();
    if first.dot(&second) < 0.0 {
        sign
    } else if first_drop_m.abs().min(second_drop_m.abs()) < rounding_m {
        // The narrower triangle is within rounding of the plane of the wider one.
        0.0
    } else {
        sign * first.cross(&second).norm()
    }
}
