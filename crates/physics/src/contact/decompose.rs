//! Convex decomposition: cuts a closed mesh into convex pieces that fill it exactly, by binary
//! space partitioning along the planes of its triangles.

use super::clipping::ClipPolygon;
use super::faces::box_face_corners;
use super::polytope::{Polygon, mean_corner};
use super::{Bounds, Collider, Polytope, Shape};
use crate::{Pose, Vec3};
use std::f64::consts::TAU;

const MAX_TRIANGLES: usize = 5000;
const MAX_CONCAVE_TRIANGLES: usize = 2000;
const MAX_PIECES: usize = 256;
/// Points within this fraction of the mesh's size of a plane lie on it. Mesh files hold about seven
/// digits.
const FLATNESS: f64 = 1e-5;
/// How many planes are compared for each cut.
const CANDIDATE_PLANES: usize = 24;

/// Why a mesh cannot be used as a collision shape.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    /// The mesh has this many triangles, which is too many.
    #[error(
        "it has {0} triangles, and the most is {MAX_TRIANGLES}, or {MAX_CONCAVE_TRIANGLES} if it is concave"
    )]
    TooFine(usize),
    /// The mesh would need too many convex pieces.
    #[error("it is concave, and would take more than {MAX_PIECES} convex pieces")]
    TooIntricate,
    /// The mesh does not enclose a volume consistently.
    #[error("it is not closed, or its triangles do not all face the same way")]
    Open,
    /// The mesh is empty, or too thin.
    #[error("it has no volume")]
    Flat,
}

/// Returns convex colliders that together fill a closed mesh. `corners` has three points for each
/// of its triangles.
pub fn convex_pieces(corners: &[Vec3]) -> Result<Vec<Collider>, MeshError> {
    let triangle_count = corners.len() / 3;
    let points = corners.iter().map(|&point| Bounds::between(point, point));
    let bounds = points.reduce(Bounds::union).ok_or(MeshError::Flat)?;
    let diagonal = bounds.max - bounds.min;
    let margin_m = FLATNESS * diagonal.norm();
    if triangle_count > MAX_TRIANGLES {
        return Err(MeshError::TooFine(triangle_count));
    } else if diagonal.min() <= 10.0 * margin_m {
        return Err(MeshError::Flat);
    }
    let mut triangles = Vec::new();
    for &[a, b, c] in corners.as_chunks().0 {
        if let Some(normal) = (b - a).cross(&(c - a)).try_normalize(margin_m * margin_m) {
            let corners = vec![a, b, c];
            triangles.push(Polygon { normal, corners });
        }
    }
    let cutter = MeshCutter {
        triangles,
        margin_m,
    };
    let enclosure = box_cell(bounds.grown(1e3 * margin_m));
    let cells = match cutter.as_one_cell(&enclosure, corners)? {
        Some(whole) => vec![whole],
        None if triangle_count > MAX_CONCAVE_TRIANGLES => {
            return Err(MeshError::TooFine(triangle_count));
        }
        None => cutter.partition(enclosure)?,
    };
    let mut pieces = Vec::new();
    for cell in &cells {
        let (polytope, origin) = Polytope::new(cell, 0.1 * margin_m);
        if polytope.faces.len() >= 4 && polytope.inner_radius_m > margin_m {
            let shape = Shape::Polytope(polytope.into());
            pieces.push(Collider::new(shape, Pose::from(origin)));
        }
    }
    if pieces.is_empty() {
        return Err(MeshError::Flat);
    } else if pieces.len() > 1 {
        for (index, collider) in pieces.iter_mut().enumerate() {
            collider.piece = Some((index, 0.5 * diagonal.norm()));
        }
    }
    Ok(pieces)
}

/// A convex part of space, given by its faces.
type ConvexCell = Vec<Polygon>;

/// The points x for which normal · x = offset. What lies behind it is kept by a cut.
#[derive(Clone, Copy)]
struct CuttingPlane {
    normal: Vec3,
    offset_m: f64,
}

impl CuttingPlane {
    /// Returns the plane of `polygon`, facing the other way if `sign` is −1.
    fn through(polygon: &Polygon, sign: f64) -> Self {
        Self {
            normal: polygon.normal * sign,
            offset_m: polygon.offset_m() * sign,
        }
    }

    /// Returns how far `point` lies in front of the plane.
    fn height_m(self, point: &Vec3) -> f64 {
        point.dot(&self.normal) - self.offset_m
    }

    /// Returns whether a corner of `polygon` lies more than `margin_m` in front of the plane.
    fn has_corner_in_front(self, polygon: &Polygon, margin_m: f64) -> bool {
        polygon
            .corners
            .iter()
            .any(|corner| self.height_m(corner) > margin_m)
    }

    /// Returns whether a corner of `polygon` lies more than `margin_m` behind the plane.
    fn has_corner_behind(self, polygon: &Polygon, margin_m: f64) -> bool {
        polygon
            .corners
            .iter()
            .any(|corner| self.height_m(corner) < -margin_m)
    }

    /// Returns the part of `polygon` that is behind the plane, if any is left. A polygon that
    /// stands out by no more than `margin_m` is kept whole.
    fn clip(self, mut polygon: Polygon, margin_m: f64) -> Option<Polygon> {
        if self.has_corner_in_front(&polygon, margin_m) {
            let mut clipped = ClipPolygon::default();
            clipped.corners = polygon.corners;
            clipped.clip(self.normal, self.offset_m);
            polygon.corners = clipped.corners;
        }
        (polygon.corners.len() >= 3).then_some(polygon)
    }
}

fn box_cell(bounds: Bounds) -> ConvexCell {
    let centre = (bounds.min + bounds.max) / 2.0;
    let half_m = (bounds.max - bounds.min) / 2.0;
    let mut faces = Vec::new();
    for axis in 0..3 {
        for sign in [1.0, -1.0] {
            let middle = centre + Vec3::ith(axis, half_m[axis]) * sign;
            let offsets = box_face_corners(half_m, axis, sign);
            faces.push(Polygon {
                normal: Vec3::ith(axis, sign),
                corners: offsets.map(|offset| middle + offset).into(),
            });
        }
    }
    faces
}

/// A mesh that is being cut up.
struct MeshCutter {
    triangles: Vec<Polygon>,
    /// Points within this distance of a plane lie on it.
    margin_m: f64,
}

impl MeshCutter {
    /// Returns the mesh as one cell, or `None` if it is not convex. Which way its triangles face
    /// does not matter here.
    fn as_one_cell(
        &self,
        enclosure: &ConvexCell,
        corners: &[Vec3],
    ) -> Result<Option<ConvexCell>, MeshError> {
        let inside = mean_corner(&self.triangles);
        let mut cell = enclosure.clone();
        let mut coverage = 0.0;
        for triangle in &self.triangles {
            let sign = (triangle.offset_m() - triangle.normal.dot(&inside)).signum();
            let plane = CuttingPlane::through(triangle, sign);
            // A small triangle's plane is known only roughly, far from it.
            let size_m = (triangle.corners[1] - triangle.corners[0]).norm();
            let slack_m = |point: &Vec3| {
                self.margin_m * (1.0 + 0.02 * (point - triangle.corners[0]).norm() / size_m)
            };
            let is_outside = |point: &Vec3| {
                plane.height_m(point) > self.margin_m && plane.height_m(point) > slack_m(point)
            };
            if corners.iter().any(is_outside) {
                return Ok(None);
            }
            cell = self.cell_behind(cell, plane);
            coverage += solid_angle(triangle, inside).abs();
        }
        if (coverage - 1.0).abs() < 1e-3 {
            Ok(Some(cell))
        } else {
            Err(MeshError::Open)
        }
    }

    /// Cuts `enclosure` until no triangle passes through a cell. Returns the cells inside the mesh.
    fn partition(&self, enclosure: ConvexCell) -> Result<Vec<ConvexCell>, MeshError> {
        let mut waiting = vec![(enclosure, self.triangles.clone())];
        let mut inside_cells = Vec::new();
        while let Some((cell, surface)) = waiting.pop() {
            let stride = surface.len().div_ceil(CANDIDATE_PLANES).max(1);
            let candidates = surface.iter().step_by(stride);
            let Some(splitter) = candidates.min_by_key(|polygon| self.cut_cost(polygon, &surface))
            else {
                if self.is_inside(&cell)? {
                    inside_cells.push(cell);
                }
                if inside_cells.len() > MAX_PIECES {
                    return Err(MeshError::TooIntricate);
                }
                continue;
            };
            for sign in [1.0, -1.0] {
                let plane = CuttingPlane::through(splitter, sign);
                let part = self.cell_behind(cell.clone(), plane);
                if part.len() >= 4 {
                    let surface_behind = surface
                        .iter()
                        .filter(|polygon| plane.has_corner_behind(polygon, self.margin_m))
                        .filter_map(|polygon| plane.clip(polygon.clone(), self.margin_m));
                    waiting.push((part, surface_behind.collect()));
                }
            }
        }
        Ok(inside_cells)
    }

    /// Returns whether a cell that no triangle passes through is inside the mesh, and no sliver.
    /// The winding number copes with shells that overlap, and with cavities.
    fn is_inside(&self, cell: &ConvexCell) -> Result<bool, MeshError> {
        let centre = mean_corner(cell);
        let is_near =
            |face: &Polygon| face.offset_m() - face.normal.dot(&centre) < 2.0 * self.margin_m;
        if cell.iter().any(is_near) {
            return Ok(false);
        }
        let angle = |triangle| solid_angle(triangle, centre);
        let winding_number: f64 = self.triangles.iter().map(angle).sum();
        if (winding_number - winding_number.round()).abs() > 0.02 {
            return Err(MeshError::Open);
        }
        Ok(winding_number.abs() > 0.5)
    }

    /// Returns the cost of cutting along the plane of `splitter`: zero if all `polygons` lie behind
    /// it, and otherwise one more than the number that it would split.
    fn cut_cost(&self, splitter: &Polygon, polygons: &[Polygon]) -> usize {
        let plane = CuttingPlane::through(splitter, 1.0);
        let mut is_any_in_front = false;
        let mut split_count = 0;
        for polygon in polygons {
            if plane.has_corner_in_front(polygon, self.margin_m) {
                is_any_in_front = true;
                split_count += usize::from(plane.has_corner_behind(polygon, self.margin_m));
            }
        }
        usize::from(is_any_in_front) + split_count
    }

    /// Returns the part of `cell` that lies behind `plane`, closed by a new face on the plane.
    fn cell_behind(&self, cell: ConvexCell, plane: CuttingPlane) -> ConvexCell {
        let is_in_front = |face| plane.has_corner_in_front(face, self.margin_m);
        let is_behind = |face| plane.has_corner_behind(face, self.margin_m);
        if !cell.iter().any(is_in_front) {
            return cell;
        } else if !cell.iter().any(is_behind) {
            return Vec::new();
        }
        // The new face starts as a square on the plane that is larger than the mesh.
        let normal = plane.normal;
        let reach_m = 4.0 * self.margin_m / FLATNESS;
        let u = normal.cross(&Vec3::ith(normal.iamin(), 1.0)).normalize() * reach_m;
        let v = normal.cross(&u);
        let centre = mean_corner(&cell);
        let on_plane = centre + normal * (plane.offset_m - normal.dot(&centre));
        let mut cap = ClipPolygon::default();
        cap.corners = [u, v, -u, -v].map(|arm| on_plane + arm).into();
        for face in &cell {
            cap.clip(face.normal, face.offset_m());
        }
        let mut faces = Vec::from_iter(cell.into_iter().filter_map(|face| plane.clip(face, 0.0)));
        let corners = cap.corners;
        if corners.len() >= 3 {
            faces.push(Polygon { normal, corners });
        }
        faces
    }
}

/// Returns the signed solid angle of a triangle seen from a point, as a fraction of the whole
/// sphere, by van Oosterom and Strackee's formula.
fn solid_angle(triangle: &Polygon, from: Vec3) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|corner| (triangle.corners[corner] - from).normalize());
    let triple_product = a.dot(&b.cross(&c));
    triple_product.atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a)) / TAU
}
