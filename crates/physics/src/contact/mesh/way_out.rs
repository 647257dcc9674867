//! Checks that the contact points of a region are a true way out of it.
//!
//! Each point knows only its own two features. Where the thin rims of two tubes press end to end,
//! some of those features are parted sooner by a move sideways, but the tubes as a whole are not.

use super::TriangleMesh;
use super::candidates::Candidate;
use super::crossings::{RelativePose, visit_crossings};
use crate::contact::Bounds;
use crate::{Mat3, Vec3};

/// A move is tried this much further than its points ask, to clear the facets beside them.
const OVERSHOOT: f64 = 1.2;
/// How many times the points' demands are met in turn, to find one move for them all.
const PROJECTIONS: usize = 4;

/// The overlap of two meshes in one region.
pub struct RegionOverlap<'a> {
    pub meshes: [&'a TriangleMesh; 2],
    pub pose: &'a RelativePose,
    /// The axes of the region's frame, in the first mesh's.
    pub axes: Mat3,
    /// The corners of the volume that the meshes share, in the region's frame.
    pub corners: &'a [Vec3],
}

impl RegionOverlap<'_> {
    /// Returns the shallowest peak that has the whole overlap about between its two tangent planes,
    /// if there is a choice between peaks that face different ways.
    pub fn spanning_peak(&self, found: &[Candidate]) -> Option<Candidate> {
        let peaks = found.iter().filter(|candidate| candidate.is_peak());
        let shallowest = peaks
            .clone()
            .min_by(|a, b| a.depth_m.total_cmp(&b.depth_m))?;
        if peaks.clone().all(|peak| peak.faces_like(shallowest)) {
            return None;
        }
        let mut spanning = None::<&Candidate>;
        for peak in [shallowest].into_iter().chain(peaks) {
            if spanning.is_none_or(|so_far| peak.depth_m < so_far.depth_m) && self.spans(peak) {
                spanning = Some(peak);
            }
        }
        spanning.copied()
    }

    /// Returns whether the `spanning` peak is a better way out than the `peaks` that face other
    /// ways: whether it parts the meshes, and they either go further or do not.
    pub fn is_better_way(&self, spanning: &Candidate, peaks: &[Candidate]) -> bool {
        let others = peaks.iter().filter(|peak| !peak.faces_like(spanning));
        let Some(others_m) = others.clone().map(|peak| peak.depth_m).reduce(f64::max) else {
            return false;
        };
        (others_m > spanning.depth_m || !self.is_parted_by(others))
            && self.is_parted_by([spanning].into_iter())
    }

    fn spans(&self, peak: &Candidate) -> bool {
        let margin_m = (OVERSHOOT - 1.0) * peak.depth_m;
        let [top_m, bottom_m] = peak.witnesses.map(|witness| witness.dot(&peak.normal));
        let slab = bottom_m - margin_m..top_m + margin_m;
        self.corners
            .iter()
            .all(|corner| slab.contains(&corner.dot(&peak.normal)))
    }

    /// Returns whether the meshes no longer cross in the region, after the least move that undoes
    /// all of these `peaks`.
    fn is_parted_by<'a>(&self, peaks: impl Iterator<Item = &'a Candidate> + Clone) -> bool {
        let mut shift = Vec3::zeros();
        for _ in 0..PROJECTIONS {
            for peak in peaks.clone() {
                shift += peak.normal * (peak.depth_m - shift.dot(&peak.normal)).max(0.0);
            }
        }
        let moved = RelativePose {
            rotation: self.pose.rotation,
            offset: self.pose.offset + self.axes * shift * OVERSHOOT,
        };
        let region = Bounds::around(self.corners).grown(OVERSHOOT * shift.norm());
        let mut is_parted = true;
        visit_crossings(self.meshes, &moved, |crossing| {
            let [from, to] = crossing.ends.map(|end| self.axes.tr_mul(&end));
            is_parted = !region.overlaps(&Bounds::between(from, to));
            is_parted
        });
        is_parted
    }
}
