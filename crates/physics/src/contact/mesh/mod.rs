//! Triangle meshes as collision shapes. A mesh collides as its own triangles, whether it is convex
//! or concave, closed or open, of one part or of many.
//!
//! [`TriangleMesh`] holds the surface with its adjacency and a tree of bounding boxes. Three
//! algorithms find where it lies deepest in something else:
//!
//! | The other shape | Module | The depth is |
//! |---|---|---|
//! | A plane | [`plane`] | That of the lowest vertex |
//! | A sphere or a tube | [`round`] | The radius, less the distance from the centre to the surface |
//! | A mesh, or a solid that was cut into triangles | [`pair`] | The shortest move that parts the two |

mod adjacency;
mod candidates;
mod chords;
mod crossings;
mod cylinder;
mod features;
mod lobes;
mod marks;
mod nearest;
mod oriented_box;
pub(super) mod pair;
pub(super) mod plane;
mod region;
mod region_contacts;
mod repair;
pub(super) mod round;
mod tessellate;
mod tree;
mod triangle;
mod way_out;

use super::distance::SignedDistance;
use crate::{Vec3, smooth_step};
use adjacency::{Adjacency, MeshEdge};
use serde::{Deserialize, Serialize};
use tree::BoxTree;
use triangle::Triangle;

pub(super) use tessellate::Tessellations;

/// The most triangles that a mesh may have.
pub const MAX_TRIANGLES: usize = 4_000_000;
/// Mesh files hold about seven digits. Heights below this fraction of a mesh's radius are rounding.
const ROUNDING_FRACTION: f64 = 3e-7;
/// A gap may be understated by this factor, which spares most of the search for the nearest point.
const GAP_FACTOR: f64 = 0.5;
/// The sine of 2°. A vertex or an edge helps to carry a face's load while the surface beside it
/// rises by less than this toward the other shape.
const MAX_LEAN: f64 = 0.035;

/// The vertices and triangles of a mesh, from which all else is derived.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshSurface {
    /// The positions of the vertices.
    pub vertices: Vec<Vec3>,
    /// The three vertices of each triangle, anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// Why triangles cannot be used as a collision shape.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    /// The mesh has this many triangles, which is too many.
    #[error("it has {0} triangles, and the most is {MAX_TRIANGLES}")]
    TooFine(usize),
    /// Every triangle is a line or a point.
    #[error("none of its triangles has an area")]
    NoArea,
    /// A coordinate is NaN, or beyond a million metres.
    #[error("a vertex is not finite, or lies over 1,000 km away")]
    OutOfRange,
    /// A triangle names a vertex that the mesh does not have.
    #[error("a triangle names a vertex that does not exist")]
    MissingVertex,
}

/// A surface of triangles, prepared for collision.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "MeshSurface", try_from = "MeshSurface")]
pub struct TriangleMesh {
    surface: MeshSurface,
    /// The outward unit normal of each triangle.
    normals: Vec<Vec3>,
    adjacency: Adjacency,
    tree: BoxTree,
    /// The distance of the furthest vertex from the origin.
    radius_m: f64,
    /// An estimate of half the thickness of the solid, from its volume and its area.
    half_thickness_m: f64,
}

impl PartialEq for TriangleMesh {
    fn eq(&self, other: &Self) -> bool {
        self.surface == other.surface
    }
}

impl std::fmt::Debug for TriangleMesh {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "TriangleMesh of {}", self.normals.len())
    }
}

impl From<TriangleMesh> for MeshSurface {
    fn from(mesh: TriangleMesh) -> Self {
        mesh.surface
    }
}

impl TryFrom<MeshSurface> for TriangleMesh {
    type Error = MeshError;

    /// Prepares a surface that came from [`TriangleMesh::surface`], and changes nothing in it.
    fn try_from(surface: MeshSurface) -> Result<Self, MeshError> {
        let mut indices = surface.triangles.iter().flatten();
        if indices.any(|&index| index as usize >= surface.vertices.len()) {
            return Err(MeshError::MissingVertex);
        }
        check_size(surface.triangles.len(), &surface.vertices)?;
        Ok(Self::prepare(surface))
    }
}

fn check_size(triangle_count: usize, vertices: &[Vec3]) -> Result<(), MeshError> {
    if triangle_count == 0 {
        Err(MeshError::NoArea)
    } else if triangle_count > MAX_TRIANGLES {
        Err(MeshError::TooFine(triangle_count))
    } else if !vertices.iter().flatten().all(|x| x.abs() <= 1e6) {
        Err(MeshError::OutOfRange)
    } else {
        Ok(())
    }
}

impl TriangleMesh {
    /// Builds a mesh from the triangles of a file. Returns it with the position of its origin among
    /// them, which is the centre of their bounding box.
    ///
    /// Corners that coincide are joined, and the triangles of each part are turned to face outward.
    /// Every coordinate of the result is a single-precision number.
    pub fn from_triangles(triangles: &[[Vec3; 3]]) -> Result<(Self, Vec3), MeshError> {
        check_size(triangles.len(), triangles.as_flattened())?;
        let (surface, origin) = repair::clean_surface(triangles);
        if surface.triangles.is_empty() {
            return Err(MeshError::NoArea);
        }
        Ok((Self::prepare(surface), origin))
    }

    fn prepare(surface: MeshSurface) -> Self {
        let radius_m = surface.vertices.iter().map(Vec3::norm).fold(0.0, f64::max);
        let mut normals = Vec::with_capacity(surface.triangles.len());
        let mut area_m2 = 0.0;
        let mut volume_m3 = 0.0;
        for [a, b, c] in surface.all_corners() {
            let doubled_area = (b - a).cross(&(c - a));
            normals.push(doubled_area.try_normalize(0.0).unwrap_or_else(Vec3::z));
            area_m2 += doubled_area.norm() / 2.0;
            volume_m3 += a.dot(&doubled_area) / 6.0;
        }
        let tree = BoxTree::new(&surface, radius_m);
        let adjacency = Adjacency::new(&surface, &normals, &tree, ROUNDING_FRACTION * radius_m);
        // For a plate the volume over the area is half the thickness, and for a ball a third of it.
        let half_thickness_m = (volume_m3 / area_m2).max(0.005 * radius_m);
        Self {
            surface,
            normals,
            adjacency,
            tree,
            radius_m,
            half_thickness_m,
        }
    }

    /// Returns the vertices and the triangles.
    pub fn surface(&self) -> &MeshSurface {
        &self.surface
    }

    /// Returns whether the triangles enclose a volume.
    pub fn is_closed(&self) -> bool {
        self.adjacency.is_closed
    }

    pub(super) fn has_seams(&self) -> bool {
        self.adjacency.has_seams
    }

    pub(super) fn radius_m(&self) -> f64 {
        self.radius_m
    }

    pub(super) fn half_thickness_m(&self) -> f64 {
        self.half_thickness_m
    }

    pub(super) fn half_width_m(&self) -> f64 {
        self.tree.root().half_width_m()
    }

    /// Returns the height below which a bump in the surface is only rounding.
    fn rounding_m(&self) -> f64 {
        ROUNDING_FRACTION * self.radius_m
    }

    #[inline]
    fn vertex(&self, index: u32) -> Vec3 {
        self.surface.vertices[index as usize]
    }

    #[inline]
    fn edge(&self, index: u32) -> &MeshEdge {
        &self.adjacency.edges[index as usize]
    }

    #[inline]
    fn triangle(&self, index: u32) -> Triangle {
        Triangle {
            corners: self.surface.corners(index),
            normal: self.normals[index as usize],
        }
    }

    /// Returns the sine of the steepest rise along `direction` from a vertex to a neighbour. It is
    /// zero if the vertex reaches furthest that way. The search ends at a rise of `enough`.
    fn vertex_lean(&self, vertex: u32, direction: Vec3, enough: f64) -> f64 {
        let mut lean = 0.0_f64;
        for neighbour in self.adjacency.neighbours(vertex) {
            lean = lean.max(self.rise(self.vertex(neighbour) - self.vertex(vertex), direction));
            if lean >= enough {
                break;
            }
        }
        lean
    }

    /// Returns the vectors that lead straight from an edge to the far corners of its two triangles.
    #[inline]
    fn flanks(&self, edge: &MeshEdge) -> [Vec3; 2] {
        let [from, to] = edge.ends.map(|end| self.vertex(end));
        let along = to - from;
        edge.wings.map(|wing| {
            let offset = self.vertex(wing) - from;
            offset - along * (offset.dot(&along) / along.norm_squared())
        })
    }

    /// Returns the sine of the steeper rise along `direction` from an edge into its two triangles.
    fn edge_lean(&self, edge: &MeshEdge, direction: Vec3) -> f64 {
        let [first, second] = self.flanks(edge).map(|flank| self.rise(flank, direction));
        first.max(second)
    }

    /// Returns the sine by which `offset` rises along `direction`, or zero if that is rounding.
    #[inline]
    fn rise(&self, offset: Vec3, direction: Vec3) -> f64 {
        let height_m = offset.dot(&direction) - self.rounding_m();
        if height_m > 0.0 {
            height_m / offset.norm()
        } else {
            0.0
        }
    }

    /// Returns how far the mesh reaches from its origin along a unit vector.
    pub(super) fn extent(&self, direction: Vec3) -> f64 {
        let mut furthest_m = f64::MIN;
        self.tree.search(
            |node| -node.reach_m(direction),
            f64::MAX,
            |triangle| {
                for corner in self.surface.corners(triangle) {
                    furthest_m = furthest_m.max(corner.dot(&direction));
                }
                -furthest_m
            },
        );
        furthest_m
    }

    /// Returns the signed distance from the surface to `point`, or `limit_m` if the point is
    /// further outside than that. An open mesh has no inside.
    pub(super) fn distance(&self, point: Vec3, limit_m: f64) -> SignedDistance {
        let is_inside = self.contains(point);
        let search_m = if is_inside { f64::MAX } else { limit_m };
        let mut nearest = SignedDistance::new(search_m, Vec3::z());
        self.tree.search(
            |node| node.distance_m(point),
            search_m,
            |triangle| {
                let (closest, _) = self.triangle(triangle).closest_point(point);
                if (point - closest).norm() < nearest.distance_m {
                    nearest = SignedDistance::from_sphere(point - closest, 0.0);
                }
                nearest.distance_m
            },
        );
        if is_inside {
            SignedDistance::new(-nearest.distance_m, -nearest.normal)
        } else {
            nearest
        }
    }

    /// Returns whether `point` lies inside a closed mesh: whether a ray from it leaves more parts
    /// than it enters.
    pub(super) fn contains(&self, point: Vec3) -> bool {
        if !self.is_closed() || self.tree.root().distance_m(point) > 0.0 {
            return false;
        }
        // No mesh is likely to have an edge in this direction.
        let direction = Vec3::new(0.531_274, 0.619_853, 0.577_519);
        let end = point + direction * (point.norm() + 2.0 * self.radius_m);
        let mut winding_number = 0;
        self.tree.search(
            |node| node.segment_distance_m(point, end),
            f64::MIN_POSITIVE,
            |triangle| {
                winding_number += self.triangle(triangle).ray_crossing(point, direction);
                f64::MIN_POSITIVE
            },
        );
        winding_number > 0
    }
}

impl MeshSurface {
    /// Returns the corners of every triangle.
    pub fn all_corners(&self) -> impl Iterator<Item = [Vec3; 3]> + Clone {
        (0..self.triangles.len() as u32).map(|triangle| self.corners(triangle))
    }

    #[inline]
    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        let vertex = |index: u32| self.vertices[index as usize];
        [vertex(a), vertex(b), vertex(c)]
    }
}

/// Returns the factor on a point's weight that falls from 1 at a peak to 0 at [`MAX_LEAN`].
fn lean_factor(lean: f64) -> f64 {
    1.0 - smooth_step(lean / MAX_LEAN)
}

/// The scratch of the algorithms for meshes.
#[derive(Clone, Debug, Default)]
pub(super) struct MeshScratch {
    marks: marks::Marks,
    lobes: lobes::LobeFinder,
    nearest: Vec<nearest::NearestPoint>,
    regions: region::RegionFinder,
    region_contacts: region_contacts::RegionContacts,
}
