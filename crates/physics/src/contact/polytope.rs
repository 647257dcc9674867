//! A convex solid with flat faces.

use super::Curve;
use super::curve::from_core;
use crate::Vec3;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Its origin lies inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Polytope {
    pub(super) vertices: Vec<Vec3>,
    pub(super) faces: Vec<Facet>,
    pub(super) edges: Vec<[usize; 2]>,
    /// Of balls about the origin.
    pub(super) inner_radius_m: f64,
    pub(super) outer_radius_m: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Facet {
    pub normal: Vec3,
    pub offset_m: f64,
    /// Anticlockwise from outside.
    pub corners: Vec<usize>,
}

/// Its corners run anticlockwise about its normal.
#[derive(Clone)]
pub(super) struct Polygon {
    pub normal: Vec3,
    pub corners: Vec<Vec3>,
}

impl Polygon {
    pub fn offset_m(&self) -> f64 {
        self.normal.dot(&self.corners[0])
    }
}

pub(super) fn middle(faces: &[Polygon]) -> Vec3 {
    let corners = || faces.iter().flat_map(|face| &face.corners);
    corners().sum::<Vec3>() / corners().count() as f64
}

impl Polytope {
    /// With where its origin lies. Corners that are within about `weld_m` become one.
    pub(super) fn new(polygons: &[Polygon], weld_m: f64) -> (Self, Vec3) {
        let (centre, mut numbers, mut vertices, mut faces) =
            (middle(polygons), BTreeMap::new(), Vec::new(), Vec::new());
        for polygon in polygons {
            let mut number = |corner: &Vec3| {
                *numbers
                    .entry(<[i64; 3]>::from(
                        (corner - centre).map(|part| (part / weld_m).round() as i64),
                    ))
                    .or_insert_with(|| {
                        vertices.push(corner - centre);
                        vertices.len() - 1
                    })
            };
            let mut corners = Vec::from_iter(polygon.corners.iter().map(&mut number));
            corners.dedup_by(|a, b| (vertices[*a] - vertices[*b]).norm() < 2.0 * weld_m);
            corners.truncate(
                corners.len()
                    - usize::from(
                        (vertices[corners[0]] - vertices[corners[corners.len() - 1]]).norm()
                            < 2.0 * weld_m,
                    ),
            );
            if corners.len() >= 3 {
                faces.push(Facet {
                    normal: polygon.normal,
                    offset_m: polygon.offset_m() - polygon.normal.dot(&centre),
                    corners,
                });
            }
        }
        let sides = faces
            .iter()
            .flat_map(|face| face.corners.iter().zip(face.corners.iter().cycle().skip(1)));
        let edges = BTreeSet::from_iter(sides.map(|(&a, &b)| [a.min(b), a.max(b)]))
            .into_iter()
            .collect();
        let inner_radius_m = faces
            .iter()
            .map(|face| face.offset_m)
            .fold(f64::MAX, f64::min);
        let outer_radius_m = vertices.iter().map(Vec3::norm).fold(0.0, f64::max);
        (
            Self {
                vertices,
                faces,
                edges,
                inner_radius_m,
                outer_radius_m,
            },
            centre,
        )
    }

    /// The ends of each side of a face.
    pub(super) fn sides(&self, face: usize) -> impl Iterator<Item = (Vec3, Vec3)> {
        let corners = &self.faces[face].corners;
        corners
            .iter()
            .zip(corners.iter().cycle().skip(1))
            .map(|(&from, &to)| (self.vertices[from], self.vertices[to]))
    }

    pub(super) fn distance(&self, point: Vec3) -> (f64, Vec3) {
        let above = |face: usize| self.faces[face].normal.dot(&point) - self.faces[face].offset_m;
        let highest = (0..self.faces.len())
            .map(|face| (above(face), face))
            .fold((f64::MIN, 0), |a, b| if b.0 > a.0 { b } else { a });
        let normal = self.faces[highest.1].normal;
        if highest.0 <= 0.0
            || self
                .sides(highest.1)
                .all(|(from, to)| (to - from).cross(&normal).dot(&(point - from)) <= 0.0)
        {
            return (highest.0, normal);
        }
        let sides = (0..self.faces.len())
            .filter(|&face| above(face) > 0.0)
            .flat_map(|face| self.sides(face));
        let offsets = sides.map(|(from, to)| point - Curve::Segment { from, to }.nearest(point));
        from_core(
            offsets
                .min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))
                .unwrap_or(normal),
            0.0,
        )
    }
}
