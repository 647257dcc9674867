//! A mesh against a mesh.
//!
//! Two meshes touch where their surfaces cross, or if one is buried in the other. The steps are to find the curve in which they cross
//! ([`super::crossings`]), the regions that it bounds ([`super::region`]), the features of each
//! region ([`super::features`]), and the contact points among those ([`super::candidates`]).

use super::candidates::{Candidate, CandidateSearch};
use super::crossings::{RelativePose, visit_crossings};
use super::cylinder::CylinderContact;
use super::features::{MeshInRegion, RegionFeatures};
use super::region::RegionFinder;
use super::{TriangleMesh, plane};
use crate::contact::point::PATCH_COSINE;
use crate::contact::{Bounds, ContactPoint, Manifold, PlacedShape};
use crate::{Mat3, Vec3};

/// No contact is deeper than this many times the thickness of its region.
const DEPTH_MARGIN: f64 = 1.5;
/// A search of all that is near first looks this deep, as a fraction of the region's size.
const FIRST_WIDE_FRACTION: f64 = 0.025;
/// Points that are closer than this fraction of their depth are the same point, found twice.
const SAME_POINT_FRACTION: f64 = 0.02;

/// The scratch for finding the contacts of two meshes.
#[derive(Clone, Debug, Default)]
pub struct PairScratch {
    regions: RegionFinder,
    features: [RegionFeatures; 2],
    candidates: Vec<Candidate>,
    peaks: Vec<Candidate>,
}

/// Returns whether the surfaces of two meshes cross.
pub fn do_cross(meshes: [&TriangleMesh; 2], placed: [&PlacedShape; 2]) -> bool {
    let mut has_crossing = false;
    visit_crossings(meshes, &RelativePose::between(placed[0], placed[1]), |_| {
        has_crossing = true;
        false
    });
    has_crossing
}

/// Returns a lower bound on the gap between two meshes, or zero if that may be under `reach_m`.
pub fn gap_bound_m(meshes: [&TriangleMesh; 2], placed: [&PlacedShape; 2], reach_m: f64) -> f64 {
    let pose = RelativePose::between(placed[0], placed[1]);
    let [first, second] = meshes.map(|mesh| &mesh.tree);
    let gap_m = first.visit_near_leaves(second, &pose, reach_m, |_, _| false);
    if gap_m > reach_m && find_burial(meshes, placed).is_some() {
        0.0
    } else {
        gap_m
    }
}

/// A mesh that lies wholly inside another, as a thin plate does once it has sunk into a floor.
pub struct Burial {
    /// Which of the two meshes is buried.
    side: usize,
    /// The nearest point of the other's surface, and its outward normal there.
    on_surface: Vec3,
    outward: Vec3,
}

/// Returns how the smaller of two meshes whose surfaces do not cross lies in the larger, if it does.
pub fn find_burial(meshes: [&TriangleMesh; 2], placed: [&PlacedShape; 2]) -> Option<Burial> {
    let side = usize::from(meshes[1].radius_m <= meshes[0].radius_m);
    let around = placed[1 - side];
    let vertex = around.local(placed[side].point(meshes[side].vertex(0)));
    if !meshes[1 - side].contains(vertex) {
        return None;
    }
    let surface = meshes[1 - side].distance(vertex, 0.0);
    (surface.distance_m < -meshes[1 - side].rounding_m()).then(|| Burial {
        side,
        on_surface: around.point(vertex - surface.normal * surface.distance_m),
        outward: around.axes * surface.normal,
    })
}

impl Burial {
    /// Adds the points at which the nearest face pushes the buried mesh out, and returns their depth.
    fn collide(
        &self,
        meshes: [&TriangleMesh; 2],
        placed: [&PlacedShape; 2],
        manifold: &mut Manifold,
    ) -> f64 {
        let before = manifold.length();
        let depth_m = plane::collide(
            self.outward,
            self.on_surface,
            meshes[self.side],
            placed[self.side],
            manifold,
        );
        if self.side == 0 {
            manifold.flip(before);
        }
        depth_m
    }
}

/// Adds the points at which the first mesh pushes the second, and the outline of their contact.
/// Returns the greatest depth, or a bound on the gap as a negative depth.
pub fn collide(
    meshes: [&TriangleMesh; 2],
    placed: [&PlacedShape; 2],
    manifold: &mut Manifold,
) -> f64 {
    let pose = RelativePose::between(placed[0], placed[1]);
    let lobes = &mut manifold.mesh_scratch.lobes;
    let scratch = &mut manifold.mesh_scratch.pair;
    let crossings = &mut scratch.regions.crossings;
    crossings.clear();
    let gap_m = visit_crossings(meshes, &pose, |crossing| {
        crossings.push(crossing);
        true
    });
    if crossings.is_empty() {
        return match find_burial(meshes, placed) {
            Some(burial) => burial.collide(meshes, placed, manifold),
            None => -gap_m,
        };
    }
    for crossing in crossings {
        let side = crossing.ends.map(|end| placed[0].point(end));
        manifold.outline.push(side);
    }

    let first = manifold.points.len();
    let mut deepest_m = 0.0_f64;
    lobes.seeds.clear();
    scratch.regions.begin(meshes);
    while scratch.regions.next_region(meshes, &pose) {
        let frame = scratch.find_contacts(meshes, &pose);
        for candidate in &scratch.candidates {
            let point = contact_point(candidate, &frame, meshes, placed);
            deepest_m = deepest_m.max(point.depth_m);
            if point.depth_m > 0.0 {
                manifold.points.push(point);
                lobes
                    .seeds
                    .push(candidate.vertices.map(|vertices| vertices[0]));
            }
        }
    }
    let size_m = meshes[0].radius_m.min(meshes[1].radius_m);
    for side in 0..2 {
        lobes.separate(
            meshes[side],
            placed[side],
            side,
            size_m,
            &mut manifold.points[first..],
        );
    }
    deepest_m
}

/// The frame of a region within the first mesh's. Its z axis is across the region, where that is
/// thinnest, so that boxes along its axes fit the features closely.
struct RegionFrame {
    axes: Mat3,
}

impl PairScratch {
    /// Fills `candidates` with the contact points of the present region, and returns its frame.
    fn find_contacts(&mut self, meshes: [&TriangleMesh; 2], pose: &RelativePose) -> RegionFrame {
        let frame = self.region_frame();
        let mut placed = [
            MeshInRegion {
                mesh: meshes[0],
                rotation: frame.axes.transpose(),
                offset: Vec3::zeros(),
                is_two_sided: false,
            },
            MeshInRegion {
                mesh: meshes[1],
                rotation: frame.axes.tr_mul(&pose.rotation),
                offset: frame.axes.tr_mul(&pose.offset),
                is_two_sided: false,
            },
        ];
        let rounding_m = meshes[0].rounding_m().max(meshes[1].rounding_m());
        let curve = self.curve_bounds(&frame);
        if !self.regions.has_leaked {
            let mut bounds = curve;
            for (side, placed) in self.regions.sides.iter().zip(&placed) {
                for &vertex in &side.inside_vertices {
                    let position = placed.vertex(vertex);
                    bounds = bounds.union(Bounds::between(position, position));
                }
            }
            let max_depth_m = DEPTH_MARGIN * (bounds.max.z - bounds.min.z) + rounding_m;
            let size_m = (curve.max - curve.min).norm();
            let has_holes = meshes.iter().any(|mesh| !mesh.is_closed());
            let has_spilled = has_holes && !curve.grown(0.5 * size_m).contains(&bounds);
            if !has_spilled
                && self.search(placed, bounds, max_depth_m, true)
                && !self.may_be_from_behind(meshes)
            {
                self.merge_repeats();
                return frame;
            }
        }

        // A corner has gone right through a thin wall, or a sheet is touched from behind, or the
        // surfaces have holes. Inside and outside mean little then, so all that is near is tried.
        for placed in &mut placed {
            placed.is_two_sided = !placed.mesh.is_closed();
        }
        let size_m = (curve.max - curve.min).norm();
        let mut max_depth_m = FIRST_WIDE_FRACTION * size_m + rounding_m;
        loop {
            self.regions.widen(meshes, pose, DEPTH_MARGIN * max_depth_m);
            if self.search(placed, curve, max_depth_m, false) || max_depth_m > size_m {
                break;
            }
            max_depth_m *= 3.0;
        }
        let peaks = self.candidates.iter().filter(|found| found.is_peak());
        if let Some(&shallowest) = peaks.min_by(|a, b| a.depth_m.total_cmp(&b.depth_m)) {
            self.candidates
                .retain(|found| found.normal.dot(&shallowest.normal) > PATCH_COSINE);
        }
        self.merge_repeats();
        frame
    }

    /// Returns a frame whose z axis is the direction of the crossing curve's vector area.
    fn region_frame(&self) -> RegionFrame {
        let regions = &self.regions;
        let ends = |index: &u32| regions.crossings[*index as usize].ends;
        let [origin, _] = ends(&regions.region_crossings[0]);
        let mut area = Vec3::zeros();
        let mut longest = Vec3::zeros();
        for [from, to] in regions.region_crossings.iter().map(ends) {
            area += (from - origin).cross(&(to - origin));
            if (to - from).norm_squared() > longest.norm_squared() {
                longest = to - from;
            }
        }
        let z = area.try_normalize(0.0).unwrap_or_else(Vec3::z);
        let any_across = || z.cross(&Vec3::ith(z.iamin(), 1.0)).normalize();
        let across = z.cross(&longest).try_normalize(1e-3 * longest.norm());
        let y = across.unwrap_or_else(any_across);
        let axes = Mat3::from_columns(&[y.cross(&z), y, z]);
        RegionFrame { axes }
    }

    fn curve_bounds(&self, frame: &RegionFrame) -> Bounds {
        let regions = &self.regions;
        let bounds = regions.region_crossings.iter().map(|index| {
            let [from, to] = regions.crossings[*index as usize].ends;
            Bounds::between(frame.axes.tr_mul(&from), frame.axes.tr_mul(&to))
        });
        bounds.reduce(Bounds::union).unwrap_or_default()
    }

    /// Searches the features near `bounds` for contact points, and returns whether it found any.
    fn search(
        &mut self,
        meshes: [MeshInRegion; 2],
        bounds: Bounds,
        max_depth_m: f64,
        only_inside: bool,
    ) -> bool {
        let limits = bounds.grown(max_depth_m);
        for (index, features) in self.features.iter_mut().enumerate() {
            let side = &self.regions.sides[index];
            features.list(&meshes[index], side, &limits, only_inside);
        }
        let search = CandidateSearch {
            meshes,
            features: &self.features,
            max_depth_m,
        };
        search.run(&mut self.candidates, &mut self.peaks)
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

/// Returns a candidate as a point in the world.
fn contact_point(
    candidate: &Candidate,
    frame: &RegionFrame,
    meshes: [&TriangleMesh; 2],
    placed: [&PlacedShape; 2],
) -> ContactPoint {
    let mut normal = placed[0].axes * (frame.axes * candidate.normal);
    let mut witnesses = candidate
        .witnesses
        .map(|witness| placed[0].point(frame.axes * witness));
    for (side, sign) in [(0, 1.0), (1, -1.0)] {
        let other = 1 - side;
        let vertices = candidate.vertices[other];
        let corners = vertices.map(|vertex| placed[other].point(meshes[other].vertex(vertex)));
        let rough = CylinderContact {
            on_cylinder: witnesses[side],
            on_mesh: witnesses[other],
            outward: normal * sign,
        };
        if let Some(exact) = rough.on_true_cylinder(placed[side], corners) {
            witnesses[side] = exact.on_cylinder;
            witnesses[other] = exact.on_mesh;
            normal = exact.outward * sign;
        }
    }
    let depth_m = (witnesses[0] - witnesses[1]).dot(&normal);
    let position = (witnesses[0] + witnesses[1]) / 2.0;
    ContactPoint::new(position, normal, depth_m).with_weight(candidate.weight)
}
