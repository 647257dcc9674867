//! The corners, ridges and faces that one mesh has in a region of overlap, in the region's frame.

use super::TriangleMesh;
use super::adjacency::MeshEdge;
use super::marks::Marks;
use super::region::RegionSide;
use super::triangle::Triangle;
use crate::contact::Bounds;
use crate::{Mat3, Vec3};

/// Features that follow each other lie near each other, so this many share one bounding box.
const GROUP_SIZE: usize = 12;

/// A mesh, and its pose in the frame of a region.
#[derive(Clone, Copy)]
pub struct MeshInRegion<'a> {
    pub mesh: &'a TriangleMesh,
    pub rotation: Mat3,
    pub offset: Vec3,
    /// Whether the backs of the triangles may be touched too.
    pub is_two_sided: bool,
}

impl MeshInRegion<'_> {
    /// Returns the position of a vertex.
    #[inline]
    pub fn vertex(&self, index: u32) -> Vec3 {
        self.rotation * self.mesh.vertex(index) + self.offset
    }

    /// Returns one of the mesh's triangles.
    #[inline]
    pub fn triangle(&self, index: u32) -> Triangle {
        let vertices = self.mesh.surface.triangles[index as usize];
        Triangle {
            corners: vertices.map(|vertex| self.vertex(vertex)),
            normal: self.rotation * self.mesh.normals[index as usize],
        }
    }

    /// Converts a direction from the region's frame to the mesh's.
    #[inline]
    pub fn local_direction(&self, direction: Vec3) -> Vec3 {
        self.rotation.tr_mul(&direction)
    }

    #[inline]
    fn ridge(&self, edge: &MeshEdge) -> Ridge {
        let flanks = self.mesh.flanks(edge);
        Ridge {
            ends: edge.ends.map(|end| self.vertex(end)),
            flanks: flanks.map(|flank| self.rotation * flank.normalize()),
        }
    }

    /// Returns whether an edge stands out on a side from which the mesh may be touched.
    fn is_ridge(&self, edge: &MeshEdge) -> bool {
        edge.bend > 0.0 || edge.bend < 0.0 && self.is_two_sided
    }
}

/// A vertex, an edge or a triangle of a mesh, with its index there.
#[derive(Clone, Copy, Debug)]
pub struct Feature<Geometry> {
    pub index: u32,
    pub geometry: Geometry,
    pub bounds: Bounds,
}

/// An edge that stands out.
#[derive(Clone, Copy, Debug)]
pub struct Ridge {
    pub ends: [Vec3; 2],
    /// The unit vectors that lead straight from the edge into its two triangles.
    pub flanks: [Vec3; 2],
}

impl Ridge {
    /// Returns the steeper rise of the flanks along `direction`, in units of its length.
    #[inline]
    pub fn rise(&self, direction: Vec3) -> f64 {
        let [first, second] = self.flanks.map(|flank| flank.dot(&direction));
        first.max(second)
    }
}

/// A list of features that can be searched by place.
#[derive(Clone, Debug)]
pub struct FeatureList<Geometry> {
    pub features: Vec<Feature<Geometry>>,
    /// The box that holds each group of features.
    groups: Vec<Bounds>,
}

impl<Geometry> Default for FeatureList<Geometry> {
    fn default() -> Self {
        Self {
            features: Vec::new(),
            groups: Vec::new(),
        }
    }
}

impl<Geometry> FeatureList<Geometry> {
    fn clear(&mut self) {
        self.features.clear();
        self.groups.clear();
    }

    /// Adds a feature, unless it lies wholly outside `limits`.
    fn add(&mut self, index: u32, geometry: Geometry, bounds: Bounds, limits: &Bounds) {
        if !bounds.overlaps(limits) {
            return;
        }
        let bounds = bounds.intersection(*limits);
        match self.groups.last_mut() {
            Some(group) if !self.features.len().is_multiple_of(GROUP_SIZE) => {
                *group = group.union(bounds);
            }
            _ => self.groups.push(bounds),
        }
        self.features.push(Feature {
            index,
            geometry,
            bounds,
        });
    }

    /// Returns the features whose boxes overlap `bounds`.
    #[inline]
    pub fn within(&self, bounds: Bounds) -> impl Iterator<Item = &Feature<Geometry>> {
        let groups = self.groups.iter().zip(self.features.chunks(GROUP_SIZE));
        groups
            .filter(move |(group, _)| group.overlaps(&bounds))
            .flat_map(|(_, features)| features)
            .filter(move |feature| feature.bounds.overlaps(&bounds))
    }
}

/// The features of one mesh in one region.
#[derive(Clone, Debug, Default)]
pub struct RegionFeatures {
    pub corners: FeatureList<Vec3>,
    pub ridges: FeatureList<Ridge>,
    pub faces: FeatureList<Triangle>,
    listed_vertices: Marks,
    listed_edges: Marks,
    listed_triangles: Marks,
}

impl RegionFeatures {
    /// Lists the features of a region's triangles that reach into `limits`. If `only_inside`, a
    /// corner or a ridge must also reach into the other mesh.
    pub fn list(
        &mut self,
        placed: &MeshInRegion,
        side: &RegionSide,
        limits: &Bounds,
        only_inside: bool,
    ) {
        let mesh = placed.mesh;
        self.corners.clear();
        self.ridges.clear();
        self.faces.clear();
        self.listed_vertices.reset(mesh.surface.vertices.len());
        self.listed_edges.reset(mesh.adjacency.edges.len());
        self.listed_triangles.reset(mesh.surface.triangles.len());
        for &triangle in &side.triangles {
            self.add_face(placed, triangle, limits);
            for vertex in mesh.surface.triangles[triangle as usize] {
                let is_corner = mesh.adjacency.corner_weights[vertex as usize] > 0.0;
                let is_wanted = !only_inside || is_corner && side.inside.contains(vertex);
                if is_wanted && self.listed_vertices.insert(vertex) {
                    let position = placed.vertex(vertex);
                    let bounds = Bounds::between(position, position);
                    self.corners.add(vertex, position, bounds, limits);
                }
            }
            for index in mesh.adjacency.triangle_edges[triangle as usize] {
                let edge = mesh.edge(index);
                if edge.bend == 0.0 || !self.listed_edges.insert(index) {
                    continue;
                }
                let is_inside =
                    side.cut_edges.contains(index) || side.inside.contains(edge.ends[0]);
                if edge.bend < 0.0 || placed.is_two_sided {
                    // A corner that lies under a valley is pushed by the faces on both sides.
                    for beside in edge.triangles {
                        self.add_face(placed, beside, limits);
                    }
                }
                if placed.is_ridge(edge) && (is_inside || !only_inside) {
                    let ridge = placed.ridge(edge);
                    let bounds = Bounds::between(ridge.ends[0], ridge.ends[1]);
                    self.ridges.add(index, ridge, bounds, limits);
                }
            }
        }
    }

    fn add_face(&mut self, placed: &MeshInRegion, index: u32, limits: &Bounds) {
        if self.listed_triangles.insert(index) {
            let triangle = placed.triangle(index);
            let bounds = Bounds::around(&triangle.corners);
            self.faces.add(index, triangle, bounds, limits);
        }
    }
}
