//! A convex solid with flat faces.

use super::Curve;
use super::distance::SignedDistance;
use crate::Vec3;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A convex solid with flat faces, whose origin lies inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Polytope {
    /// The corners of the solid.
    pub vertices: Vec<Vec3>,
    /// The faces of the solid.
    pub faces: Vec<Facet>,
    /// The two vertices of each edge.
    pub edges: Vec<[usize; 2]>,
    /// The radius of the largest sphere about the origin that lies inside the solid.
    pub inner_radius_m: f64,
    /// The radius of the smallest sphere about the origin that holds the solid.
    pub outer_radius_m: f64,
}

/// One face of a polytope: its plane, and its corners.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facet {
    /// The unit normal of the face, which points out of the solid.
    pub normal: Vec3,
    /// The distance of the face's plane from the origin.
    pub offset_m: f64,
    /// The indices of the face's vertices, anticlockwise from outside.
    pub corners: Vec<usize>,
}

/// A flat convex polygon, whose corners run anticlockwise about its normal.
#[derive(Clone)]
pub(super) struct Polygon {
    /// The normal of the polygon's plane.
    pub normal: Vec3,
    /// The corners, in anticlockwise order about the normal.
    pub corners: Vec<Vec3>,
}

impl Polygon {
    /// Returns how far the polygon's plane lies from the origin, along its normal.
    pub fn offset_m(&self) -> f64 {
        self.normal.dot(&self.corners[0])
    }
}

/// Returns the mean of all the corners of `faces`.
pub(super) fn mean_corner(faces: &[Polygon]) -> Vec3 {
    let corners = || faces.iter().flat_map(|face| &face.corners);
    corners().sum::<Vec3>() / corners().count() as f64
}

impl Polytope {
    /// Returns the solid that `polygons` bound, and where its origin lies among them. Corners that
    /// are within about `weld_m` of each other become one.
    pub(super) fn new(polygons: &[Polygon], weld_m: f64) -> (Self, Vec3) {
        let centre = mean_corner(polygons);
        let mut vertex_by_grid_cell = BTreeMap::new();
        let mut vertices = Vec::new();
        let mut faces = Vec::new();
        let mut edges = BTreeSet::new();
        for polygon in polygons {
            let mut corners = Vec::new();
            for corner in &polygon.corners {
                let vertex = corner - centre;
                let grid_cell: [i64; 3] = vertex.map(|x| (x / weld_m).round() as i64).into();
                let index = vertex_by_grid_cell.entry(grid_cell).or_insert_with(|| {
                    vertices.push(vertex);
                    vertices.len() - 1
                });
                corners.push(*index);
            }
            let coincide = |a: usize, b: usize| (vertices[a] - vertices[b]).norm() < 2.0 * weld_m;
            corners.dedup_by(|a, b| coincide(*a, *b));
            if coincide(corners[0], corners[corners.len() - 1]) {
                corners.pop();
            }
            if corners.len() >= 3 {
                edges.extend(cyclic_pairs(&corners).map(|(a, b)| [a.min(b), a.max(b)]));
                faces.push(Facet {
                    normal: polygon.normal,
                    offset_m: polygon.offset_m() - polygon.normal.dot(&centre),
                    corners,
                });
            }
        }
        let face_offsets_m = faces.iter().map(|face| face.offset_m);
        let polytope = Self {
            inner_radius_m: face_offsets_m.fold(f64::MAX, f64::min),
            outer_radius_m: vertices.iter().map(Vec3::norm).fold(0.0, f64::max),
            vertices,
            faces,
            edges: edges.into_iter().collect(),
        };
        (polytope, centre)
    }

    /// Returns the two ends of each side of a face.
    pub(super) fn sides(&self, face: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let pairs = cyclic_pairs(&self.faces[face].corners);
        pairs.map(|(from, to)| (self.vertices[from], self.vertices[to]))
    }

    /// Returns the signed distance from the surface to `point`.
    pub(super) fn distance(&self, point: Vec3) -> SignedDistance {
        let height_m =
            |face: usize| self.faces[face].normal.dot(&point) - self.faces[face].offset_m;
        let mut top_face = 0;
        let mut top_height_m = f64::MIN;
        for face in 0..self.faces.len() {
            if height_m(face) > top_height_m {
                top_face = face;
                top_height_m = height_m(face);
            }
        }
        let normal = self.faces[top_face].normal;
        let is_within =
            |(from, to): (Vec3, Vec3)| (to - from).cross(&normal).dot(&(point - from)) <= 0.0;
        if top_height_m <= 0.0 || self.sides(top_face).all(is_within) {
            return SignedDistance::new(top_height_m, normal);
        }
        // The nearest point is on a side of one of the faces that can be seen from `point`.
        let offset = (0..self.faces.len())
            .filter(|&face| height_m(face) > 0.0)
            .flat_map(|face| self.sides(face))
            .map(|(from, to)| point - Curve::Segment { from, to }.nearest(point))
            .min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
        SignedDistance::from_sphere(offset.unwrap_or(normal), 0.0)
    }
}

/// Returns each corner of a polygon with the one that follows it.
fn cyclic_pairs(corners: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    let following = corners.iter().copied().cycle().skip(1);
    corners.iter().copied().zip(following)
}
