//! Finds the contact points of one region in which two meshes overlap.

use super::TriangleMesh;
use super::candidates::{Candidate, CandidateSearch};
use super::crossings::RelativePose;
use super::features::{MeshInRegion, RegionFeatures};
use super::region::RegionFinder;
use super::way_out::RegionOverlap;
use crate::contact::Bounds;
use crate::{Mat3, Vec3};

/// No contact is deeper than this many times the thickness of its region.
const DEPTH_MARGIN: f64 = 1.5;
/// A search of all that is near first looks this deep, as a fraction of the region's size.
const FIRST_WIDE_FRACTION: f64 = 0.025;
/// A region that is thicker than this fraction of the smaller mesh's radius is seldom a true
/// contact, but an integrator's wild trial. It is searched in full only up to this many pairs.
const THICK_FRACTION: f64 = 0.1;
const MAX_THICK_RIDGE_PAIRS: usize = 200_000;
/// The same for open meshes, whose regions may also be thick because they have run through a hole.
const MAX_THICK_OPEN_PAIRS: usize = 10_000;
/// Points that are closer than this fraction of their depth are the same point, found twice.
const SAME_POINT_FRACTION: f64 = 0.02;

/// The contact points of the present region, and the scratch for finding them.
#[derive(Clone, Debug, Default)]
pub struct RegionContacts {
    /// The axes of the region's frame, in the first mesh's. Its z axis is across the region, where
    /// that is thinnest, so that boxes along its axes fit the features closely.
    pub axes: Mat3,
    /// The contact points, in that frame.
    pub candidates: Vec<Candidate>,
    features: [RegionFeatures; 2],
    peaks: Vec<Candidate>,
    /// The candidates that face as a spanning peak does, until it is known whether they are needed.
    spanning_way: Vec<Candidate>,
    /// The corners of the volume that the meshes share.
    corners: Vec<Vec3>,
}

/// Returns axes whose z is the direction of the vector area of the present region's crossing curve.
fn region_axes(regions: &RegionFinder) -> Mat3 {
    let origin = regions.curve().next().unwrap_or_default()[0];
    let mut area = Vec3::zeros();
    let mut longest = Vec3::zeros();
    for [from, to] in regions.curve() {
        area += (from - origin).cross(&(to - origin));
        if (to - from).norm_squared() > longest.norm_squared() {
            longest = to - from;
        }
    }
    let z = area.try_normalize(0.0).unwrap_or_else(Vec3::z);
    let any_across = || z.cross(&Vec3::ith(z.iamin(), 1.0)).normalize();
    let across = z.cross(&longest).try_normalize(1e-3 * longest.norm());
    let y = across.unwrap_or_else(any_across);
    Mat3::from_columns(&[y.cross(&z), y, z])
}

fn rounding_m(meshes: [&TriangleMesh; 2]) -> f64 {
    meshes[0].rounding_m().max(meshes[1].rounding_m())
}

impl RegionContacts {
    /// Sets the frame of the present region, and makes its crossing curve the corners. Returns the
    /// meshes in that frame.
    fn begin<'a>(
        &mut self,
        meshes: [&'a TriangleMesh; 2],
        pose: &RelativePose,
        regions: &RegionFinder,
        are_two_sided: [bool; 2],
    ) -> [MeshInRegion<'a>; 2] {
        let axes = region_axes(regions);
        self.axes = axes;
        self.corners.clear();
        self.corners
            .extend(regions.curve().flatten().map(|end| axes.tr_mul(&end)));
        let poses = [
            (Mat3::identity(), Vec3::zeros()),
            (pose.rotation, pose.offset),
        ];
        [0, 1].map(|side| MeshInRegion {
            mesh: meshes[side],
            rotation: axes.tr_mul(&poses[side].0),
            offset: axes.tr_mul(&poses[side].1),
            is_two_sided: are_two_sided[side],
        })
    }

    /// Searches the features of each mesh that lie inside the other. `turned` is the mesh that is
    /// touched from behind, if either is. Returns whether that made sense of the region.
    pub fn search_inside(
        &mut self,
        meshes: [&TriangleMesh; 2],
        pose: &RelativePose,
        regions: &RegionFinder,
        turned: Option<usize>,
    ) -> bool {
        if regions.has_leaked {
            return false;
        }
        let placed = self.begin(
            meshes,
            pose,
            regions,
            [0, 1].map(|side| turned == Some(side)),
        );
        let curve = Bounds::around(&self.corners);
        for (side, placed) in regions.sides.iter().zip(&placed) {
            let inside = side
                .inside_vertices
                .iter()
                .map(|vertex| placed.vertex(*vertex));
            self.corners.extend(inside);
        }
        let bounds = Bounds::around(&self.corners);
        let has_holes = meshes.iter().any(|mesh| !mesh.is_closed());
        if has_holes
            && !curve
                .grown(0.5 * (curve.max - curve.min).norm())
                .contains(&bounds)
        {
            return false;
        }

        let max_depth_m = DEPTH_MARGIN * (bounds.max.z - bounds.min.z) + rounding_m(meshes);
        self.list_features(&placed, regions, bounds.grown(max_depth_m), true);
        let [first, second] = self
            .features
            .each_ref()
            .map(|features| features.ridges.features.len());
        let is_thick = max_depth_m > THICK_FRACTION * meshes[0].radius_m.min(meshes[1].radius_m);
        let max_pairs = if has_holes {
            MAX_THICK_OPEN_PAIRS
        } else {
            MAX_THICK_RIDGE_PAIRS
        };
        if is_thick && first * second > max_pairs {
            return false;
        }
        let search = CandidateSearch {
            meshes: placed,
            features: &self.features,
            max_depth_m,
        };
        search.list(&mut self.candidates);
        let overlap = RegionOverlap {
            meshes,
            pose,
            axes: self.axes,
            corners: &self.corners,
        };
        let spanning = overlap.spanning_peak(&self.candidates);
        if let Some(spanning) = &spanning {
            self.spanning_way.clear();
            self.spanning_way.extend(
                self.candidates
                    .iter()
                    .filter(|found| found.faces_like(spanning)),
            );
        }
        search.drop_longer_ways(&mut self.candidates, &mut self.peaks);
        if spanning.is_some_and(|spanning| overlap.is_better_way(&spanning, &self.peaks)) {
            self.candidates.clone_from(&self.spanning_way);
            search.drop_longer_ways(&mut self.candidates, &mut self.peaks);
        }
        self.merge_repeats();
        !self.candidates.is_empty() && !self.may_be_from_behind(meshes)
    }

    /// Searches all the features that are near the crossing curve, for the shortest way out.
    ///
    /// Inside and outside mean little where a corner has gone right through a thin wall, or the
    /// surfaces have holes.
    pub fn search_near(
        &mut self,
        meshes: [&TriangleMesh; 2],
        pose: &RelativePose,
        regions: &mut RegionFinder,
    ) {
        let placed = self.begin(meshes, pose, regions, meshes.map(|mesh| !mesh.is_closed()));
        let curve = Bounds::around(&self.corners);
        let size_m = (curve.max - curve.min).norm();
        let mut max_depth_m = FIRST_WIDE_FRACTION * size_m + rounding_m(meshes);
        loop {
            regions.widen(meshes, pose, DEPTH_MARGIN * max_depth_m);
            self.list_features(&placed, regions, curve.grown(max_depth_m), false);
            let search = CandidateSearch {
                meshes: placed,
                features: &self.features,
                max_depth_m,
            };
            search.list(&mut self.candidates);
            search.drop_longer_ways(&mut self.candidates, &mut self.peaks);
            if !self.candidates.is_empty() || max_depth_m > size_m {
                break;
            }
            max_depth_m *= 3.0;
        }
        if let Some(shallowest) = self
            .peaks
            .iter()
            .min_by(|a, b| a.depth_m.total_cmp(&b.depth_m))
        {
            self.candidates.retain(|found| found.faces_like(shallowest));
        }
        self.merge_repeats();
    }

    fn list_features(
        &mut self,
        placed: &[MeshInRegion; 2],
        regions: &RegionFinder,
        limits: Bounds,
        only_inside: bool,
    ) {
        for (index, features) in self.features.iter_mut().enumerate() {
            features.list(&placed[index], &regions.sides[index], &limits, only_inside);
        }
    }

    /// Returns whether the contact is so deep that the other mesh more likely touches the back of
    /// an open one.
    fn may_be_from_behind(&self, meshes: [&TriangleMesh; 2]) -> bool {
        let depths_m = self.candidates.iter().map(|found| found.depth_m);
        let depth_m = depths_m.fold(0.0, f64::max);
        (0..2).any(|side| !meshes[side].is_closed() && depth_m > meshes[1 - side].half_thickness_m)
    }

    /// Keeps one of the candidates that lie at the same place and face the same way, as they do
    /// where the corners of two equal faces line up.
    fn merge_repeats(&mut self) {
        let candidates = &mut self.candidates;
        let place_m = |found: &Candidate| found.witnesses[0].x + 0.37 * found.witnesses[0].y;
        candidates.sort_unstable_by(|a, b| place_m(a).total_cmp(&place_m(b)));
        let mut kept = 0;
        for index in 0..candidates.len() {
            let candidate = candidates[index];
            let radius_m = SAME_POINT_FRACTION * candidate.depth_m;
            let earlier = candidates[..kept].iter_mut().rev();
            let repeated = earlier
                .take_while(|other| place_m(&candidate) - place_m(other) < 2.0 * radius_m)
                .find(|other| {
                    (other.witnesses[0] - candidate.witnesses[0]).norm() < radius_m
                        && other.normal.dot(&candidate.normal) > 1.0 - 1e-6
                });
            match repeated {
                Some(other) => other.weight = other.weight.max(candidate.weight),
                None => {
                    candidates[kept] = candidate;
                    kept += 1;
                }
            }
        }
        candidates.truncate(kept);
    }
}
