//! The contact points of two meshes in one region.
//!
//! Two polyhedra can touch in three ways: a corner of the first on a face of the second, a corner
//! of the second on a face of the first, or two ridges across each other. Each such *candidate* has
//! a normal, and a depth along it whose gradient is that normal, so its spring conserves energy.
//!
//! A candidate is a *peak* if the surfaces beside it fall away on all sides. A move along its
//! normal by its depth then parts the two, as far as they are convex. Of the ways to part the same
//! features, only the shortest is a true contact.

use super::features::{Feature, MeshInRegion, RegionFeatures, Ridge};
use super::triangle::{Triangle, TrianglePart, line_approach};
use super::{MAX_LEAN, lean_factor};
use crate::Vec3;
use crate::contact::Bounds;
use crate::contact::point::PATCH_COSINE;
use std::f64::consts::TAU;

/// The cosine of 2°. Candidates whose normals are closer than this never rule each other out.
const PARALLEL_COSINE: f64 = 0.9994;
/// A corner may miss a face, or a ridge another, by this many times the meshes' rounding.
const MISS_ROUNDINGS: f64 = 3.0;

/// A way in which two meshes may touch.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The point of each surface. The first lies `depth_m` beyond the second along the normal.
    pub witnesses: [Vec3; 2],
    /// The direction in which the second mesh is pushed.
    pub normal: Vec3,
    pub depth_m: f64,
    pub weight: f64,
    /// The vertices of each mesh's corner, ridge or face. One with fewer than three repeats some.
    pub vertices: [[u32; 3]; 2],
    is_peak: bool,
    /// For features that meet only once they are continued beyond a valley: how deep the region
    /// must be for that to be a contact. It is zero for features that meet.
    needs_depth_m: f64,
    /// The normal of a face of the same mesh that covers a witness, and which mesh that is.
    cover: Option<(usize, Vec3)>,
}

/// The two meshes of a region, and the bounds on a search in it.
pub struct CandidateSearch<'a> {
    pub meshes: [MeshInRegion<'a>; 2],
    pub features: &'a [RegionFeatures; 2],
    /// No contact is deeper than this.
    pub max_depth_m: f64,
}

/// Returns how deep a region must be for features to count that miss each other by
/// `miss_m` at a valley that bends by `concavity`. Behind a valley lies a wedge that is under
/// neither face, and its width grows with the depth.
fn depth_to_bridge_m(miss_m: f64, concavity: f64) -> f64 {
    miss_m / (2.0 * concavity)
}

/// Returns false if a flank of either ridge rises steeply into the other mesh, along their common
/// normal. This quick test rules most pairs out.
#[inline]
fn may_ridges_touch([first, second]: [&Ridge; 2]) -> bool {
    let across = (first.ends[1] - first.ends[0]).cross(&(second.ends[1] - second.ends[0]));
    let outward = across * (first.ends[0] - second.ends[0]).dot(&across).signum();
    let rise = first.rise(outward).max(second.rise(-outward));
    rise <= 0.0 || rise * rise < (2.0 * MAX_LEAN).powi(2) * across.norm_squared()
}

impl CandidateSearch<'_> {
    /// Fills `found` with every way in which the meshes may touch in the region.
    pub fn list(&self, found: &mut Vec<Candidate>) {
        found.clear();
        for corner_side in 0..2 {
            for corner in &self.features[corner_side].corners.features {
                let faces = &self.features[1 - corner_side].faces;
                for face in faces.within(corner.bounds.grown(self.max_depth_m)) {
                    self.add_corner_on_face(corner_side, corner, face, found);
                }
            }
        }
        for first in &self.features[0].ridges.features {
            let ridges = &self.features[1].ridges;
            for second in ridges.within(first.bounds.grown(self.max_depth_m)) {
                if may_ridges_touch([&first.geometry, &second.geometry]) {
                    self.add_crossed_ridges([first, second], found);
                }
            }
        }
        self.drop_covered(found);
    }

    fn tolerance_m(&self) -> f64 {
        let [first, second] = self.meshes.map(|placed| placed.mesh.rounding_m());
        MISS_ROUNDINGS * first.min(second)
    }

    fn add_corner_on_face(
        &self,
        corner_side: usize,
        corner: &Feature<Vec3>,
        face: &Feature<Triangle>,
        found: &mut Vec<Candidate>,
    ) {
        let face_side = 1 - corner_side;
        let pointed = &self.meshes[corner_side];
        let flat = &self.meshes[face_side];
        let height_m = face.geometry.height_m(corner.geometry);
        let depth_m = height_m.abs();
        if height_m >= 0.0 && !flat.is_two_sided || depth_m > self.max_depth_m {
            return;
        }
        let facing = -height_m.signum();
        let outward = face.geometry.normal * facing;
        let inward = pointed.local_direction(-outward);
        let lean = pointed.mesh.vertex_lean(corner.index, inward, MAX_LEAN);
        if lean >= MAX_LEAN {
            return;
        }
        let on_plane = corner.geometry + outward * depth_m;
        let (on_face, part) = face.geometry.closest_point(on_plane);
        let miss_m = (on_face - on_plane).norm();
        let misses = miss_m > self.tolerance_m();
        if misses && (flat.mesh.adjacency.is_convex || miss_m > 2.0 * self.max_depth_m) {
            return;
        }
        let mut needs_depth_m = 0.0;
        if misses {
            needs_depth_m = depth_to_bridge_m(miss_m, flat.concavity(face.index, part, facing));
        }
        if needs_depth_m > self.max_depth_m {
            return;
        }
        if !pointed.is_two_sided && !pointed.faces_along(corner.index, inward) {
            return;
        }
        let weight = pointed.mesh.adjacency.corner_weights[corner.index as usize].max(1e-9);
        let mut candidate = Candidate {
            witnesses: [on_plane, corner.geometry],
            normal: outward,
            depth_m,
            weight: weight * lean_factor(lean),
            vertices: [
                flat.mesh.surface.triangles[face.index as usize],
                [corner.index; 3],
            ],
            is_peak: lean == 0.0,
            needs_depth_m,
            cover: None,
        };
        if face_side == 1 {
            candidate.witnesses.reverse();
            candidate.vertices.reverse();
            candidate.normal = -outward;
        }
        found.push(candidate);
    }

    fn add_crossed_ridges(&self, ridges: [&Feature<Ridge>; 2], found: &mut Vec<Candidate>) {
        let segments = ridges.map(|ridge| &ridge.geometry.ends);
        let Some(approach) = line_approach(segments[0], segments[1]) else {
            return;
        };
        let overlap_m = (segments[0][0] - segments[1][0]).dot(&approach.normal);
        let depth_m = overlap_m.abs();
        if depth_m > self.max_depth_m {
            return;
        }
        let normal = approach.normal * overlap_m.signum();
        let mut witnesses = [Vec3::zeros(); 2];
        let mut vertices = [[0; 3]; 2];
        let mut needs_depth_m = 0.0_f64;
        let mut lean = 0.0_f64;
        for (side, outward) in [normal, -normal].into_iter().enumerate() {
            let placed = &self.meshes[side];
            let [from, to] = *segments[side];
            let fraction = approach.fractions[side];
            let edge = placed.mesh.edge(ridges[side].index);
            let beyond = (-fraction).max(fraction - 1.0);
            let miss_m = beyond.max(0.0) * (to - from).norm();
            if miss_m > self.tolerance_m() {
                if placed.mesh.adjacency.is_convex || miss_m > 2.0 * self.max_depth_m {
                    return;
                }
                let end = edge.ends[usize::from(fraction > 0.0)];
                let rise = placed
                    .mesh
                    .vertex_lean(end, placed.local_direction(outward), 1.0);
                needs_depth_m = needs_depth_m.max(depth_to_bridge_m(miss_m, rise));
            }
            let outward = placed.local_direction(outward);
            lean = lean.max(placed.mesh.edge_lean(edge, outward));
            let [a, b] = edge
                .triangles
                .map(|face| placed.mesh.normals[face as usize]);
            let is_from_behind = !placed.is_two_sided && (a + b).dot(&outward) < -2.0 * MAX_LEAN;
            if lean >= MAX_LEAN || is_from_behind || needs_depth_m > self.max_depth_m {
                return;
            }
            witnesses[side] = from.lerp(&to, fraction);
            vertices[side] = [edge.ends[0], edge.ends[1], edge.ends[1]];
        }
        found.push(Candidate {
            witnesses,
            normal,
            depth_m,
            weight: approach.sine.min(1.0).asin() / TAU * lean_factor(lean),
            vertices,
            is_peak: lean == 0.0,
            needs_depth_m,
            cover: None,
        });
    }

    /// Drops the candidates on faces that another part of the same mesh covers, as at a seam.
    ///
    /// Where two parts make a valley, each covers a strip of the other. Both strips still push.
    fn drop_covered(&self, found: &mut Vec<Candidate>) {
        for side in 0..2 {
            if self.meshes[side].mesh.adjacency.has_seams {
                for candidate in found.iter_mut().filter(|found| found.needs_depth_m == 0.0) {
                    candidate.cover = candidate.cover.or(self.find_cover(candidate, side));
                }
            }
        }
        for index in 0..found.len() {
            if let Some((side, cover)) = found[index].cover {
                let covers_back = |other: &Candidate| {
                    other
                        .cover
                        .is_some_and(|(other_side, _)| other_side == side)
                        && other.outward(side).dot(&cover) > PARALLEL_COSINE
                };
                if !found.iter().any(covers_back) {
                    found[index].weight = f64::NAN;
                }
            }
        }
        found.retain(|candidate| !candidate.weight.is_nan());
    }

    /// Looks for a face of one mesh that lies over the space just outside its witness.
    fn find_cover(&self, candidate: &Candidate, side: usize) -> Option<(usize, Vec3)> {
        let outward = candidate.outward(side);
        let rounding_m = self.meshes[side].mesh.rounding_m();
        let offset_m = 100.0 * rounding_m;
        let probe = candidate.witnesses[side] + outward * offset_m;
        let reach_m = self.max_depth_m + offset_m;
        let faces = &self.features[side].faces;
        for face in faces.within(Bounds::between(probe, probe).grown(reach_m)) {
            let triangle = &face.geometry;
            let alignment = triangle.normal.dot(&outward);
            let height_m = triangle.height_m(probe);
            // The back of a thin wall does not cover its front.
            if (-0.5..0.99).contains(&alignment) && (-reach_m..0.98 * offset_m).contains(&height_m)
            {
                let on_plane = probe - triangle.normal * height_m;
                let (on_face, _) = triangle.closest_point(on_plane);
                if (on_face - on_plane).norm() < MISS_ROUNDINGS * rounding_m {
                    return Some((side, triangle.normal));
                }
            }
        }
        None
    }

    /// Drops the candidates that a shallower peak would part too, those beyond a valley that the
    /// region is too shallow to bridge, and those that support no peak.
    pub fn drop_longer_ways(&self, found: &mut Vec<Candidate>, peaks: &mut Vec<Candidate>) {
        self.list_peaks(found, peaks, |peak| peak.needs_depth_m == 0.0);
        found.retain(|candidate| !peaks.iter().any(|peak| self.rules_out(peak, candidate)));
        let meeting = found.iter().filter(|found| found.needs_depth_m == 0.0);
        let peak_depths_m = meeting
            .filter(|found| found.is_peak)
            .map(|peak| peak.depth_m);
        let region_depth_m = peak_depths_m.fold(0.0, f64::max);
        found.retain(|found| found.needs_depth_m <= region_depth_m.max(found.depth_m));

        self.list_peaks(found, peaks, |peak| peak.needs_depth_m > 0.0);
        found.retain(|candidate| !peaks.iter().any(|peak| self.rules_out(peak, candidate)));
        self.list_peaks(found, peaks, |_| true);
        found.retain(|candidate| peaks.iter().any(|peak| peak.faces_like(candidate)));
    }

    /// Lists the peaks that are wanted, but only one of those that share their two tangent planes.
    fn list_peaks(
        &self,
        found: &[Candidate],
        peaks: &mut Vec<Candidate>,
        is_wanted: impl Fn(&Candidate) -> bool,
    ) {
        peaks.clear();
        for candidate in found
            .iter()
            .filter(|found| found.is_peak && is_wanted(found))
        {
            let is_same = |peak: &Candidate| {
                let shift_m = (peak.witnesses[0] - candidate.witnesses[0]).dot(&peak.normal);
                peak.normal.dot(&candidate.normal) > 1.0 - 1e-8
                    && shift_m.abs() + (peak.depth_m - candidate.depth_m).abs()
                        < 10.0 * self.tolerance_m()
            };
            if !peaks.iter().any(is_same) {
                peaks.push(*candidate);
            }
        }
    }

    /// Returns whether the move that undoes `peak` is a shorter way to part the features of
    /// `candidate`. It parts all that lies behind the peak's two tangent planes.
    fn rules_out(&self, peak: &Candidate, candidate: &Candidate) -> bool {
        if peak.depth_m >= candidate.depth_m || peak.normal.dot(&candidate.normal) > PARALLEL_COSINE
        {
            return false;
        }
        (0..2).all(|side| {
            let placed = &self.meshes[side];
            let outward = peak.outward(side);
            let limit_m = peak.witnesses[side].dot(&outward) + 10.0 * placed.mesh.rounding_m();
            let mut vertices = candidate.vertices[side].into_iter();
            vertices.all(|vertex| placed.vertex(vertex).dot(&outward) <= limit_m)
        })
    }
}

impl Candidate {
    /// Returns the outward normal of one mesh's surface.
    pub fn outward(&self, side: usize) -> Vec3 {
        if side == 0 { self.normal } else { -self.normal }
    }

    /// Returns whether the normals of two candidates are alike enough for one patch.
    pub fn faces_like(&self, other: &Self) -> bool {
        self.normal.dot(&other.normal) > PATCH_COSINE
    }

    /// Returns whether the surfaces beside the candidate fall away on all sides.
    pub fn is_peak(&self) -> bool {
        self.is_peak
    }
}

impl MeshInRegion<'_> {
    /// Returns the sine of the sharpest valley at a part of a triangle, as it is seen from the
    /// front if `facing` is 1, or from the back if it is −1.
    fn concavity(&self, triangle: u32, part: TrianglePart, facing: f64) -> f64 {
        let mesh = self.mesh;
        match part {
            TrianglePart::Face => 0.0,
            TrianglePart::Side(side) => {
                let edge = mesh.edge(mesh.adjacency.triangle_edges[triangle as usize][side]);
                let bend = if edge.is_border() { 0.0 } else { edge.bend };
                (-f64::from(bend) * facing).max(0.0)
            }
            TrianglePart::Corner(corner) => {
                let vertex = mesh.surface.triangles[triangle as usize][corner];
                mesh.vertex_lean(vertex, mesh.normals[triangle as usize] * facing, 1.0)
            }
        }
    }

    /// Returns whether the front of a triangle at a vertex looks along `direction`. At the bottom
    /// of a pit none does, though the surface falls away from it on all sides.
    fn faces_along(&self, vertex: u32, direction: Vec3) -> bool {
        let mesh = self.mesh;
        let edges = mesh.adjacency.edges_at(vertex);
        let mut triangles = edges.flat_map(|edge| mesh.edge(edge).triangles);
        triangles.any(|triangle| mesh.normals[triangle as usize].dot(&direction) > -MAX_LEAN)
    }
}
