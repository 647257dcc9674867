//! Gathers contact points into patches, and gives each point its share of its patch's force.
//!
//! A material's law gives a whole patch one force, from the patch's greatest depth. So a corner, an
//! edge and a face all have the material's stiffness, however many points, triangles or shapes
//! stand for them.

use super::patch_area::PatchArea;
use super::seams::{do_patches_adjoin, drop_covered_points};
use super::{Bounds, ContactPoint, Manifold, PlacedShape};
use crate::Vec3;
use crate::union_find::UnionFind;
use std::ops::Range;

/// A point's share of its patch's force goes as its depth to a high power, which lies in this range.
///
/// The spring's energy depends on the greatest depth alone, so it is conserved exactly only if the
/// whole force acts at the deepest point. That point would jump about on a face that lies flat. A
/// high power keeps the force at the deepest point, and shares it among those that are level.
const SHARING_POWERS: [f64; 2] = [64.0, 2048.0];
/// The power of a patch whose points are spread as far as the radius of gyration. A smaller patch
/// has a higher one, so that a link rocks no faster on it.
const POWER_AT_GYRATION_RADIUS: f64 = 128.0;
/// The least weight of a point, which lets any point carry a patch alone.
const MIN_WEIGHT: f64 = 1e-9;

/// Two shapes that touch, and what they have added to a manifold.
#[derive(Clone, Debug)]
pub struct ShapeContact {
    /// Their range in the manifold's points.
    pub points: Range<usize>,
    /// Their range in the manifold's outline.
    pub outline: Range<usize>,
    /// A name for each shape, which is the same wherever that shape appears.
    pub shapes: [[usize; 2]; 2],
    /// A number for the rigid link that carries each shape, the lower first. All links that are
    /// fixed to the world have the same.
    pub links: [usize; 2],
    /// Whether there is friction between the shapes.
    pub has_friction: bool,
    /// Whether either shape is a mesh with seams of its own.
    pub has_seams: bool,
    /// The square of the smaller radius of gyration of the links that can move.
    pub gyration_m2: f64,
}

/// A connected area in which two rigid links touch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Patch {
    /// The greatest depth of its points.
    pub depth_m: f64,
    /// The centre of its friction.
    pub centre: Vec3,
    /// The power of a point's depth that its share of the force goes as.
    pub sharing_power: f64,
    /// The index of the contact that has its first point.
    first_contact: usize,
    /// Whether it reaches across a seam, or may do so.
    has_seams: bool,
    total_weight: f64,
    /// The weighted sum of the squared distances of its points from its centre.
    spread_m2: f64,
    area: PatchArea,
}

/// A contact point's part in its patch.
#[derive(Clone, Copy, Debug, Default)]
pub struct PatchShare {
    /// The index of the patch.
    pub patch: usize,
    /// The fraction of the patch's normal force that acts at the point.
    pub share: f64,
    /// The fraction of the patch's friction that the point stands for. Friction stores no energy, so
    /// it is spread as broadly as the pressure is.
    pub friction_share: f64,
}

/// The patches of a manifold, with the scratch for finding them.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    pub patches: Vec<Patch>,
    /// The share of each of the manifold's points.
    pub shares: Vec<PatchShare>,
    groups: UnionFind,
    /// The patch that each segment of the manifold's outline bounds, if its area is needed.
    outline_patches: Vec<Option<usize>>,
    /// The patches of one contact, each with the box that holds its points.
    patch_bounds: Vec<(usize, Bounds)>,
}

impl Patch {
    /// Returns the places at which the friction of one of the patch's points acts, in equal parts.
    ///
    /// The points lie on the patch's border, but pressure acts all over it. So friction acts on two
    /// rings nearer the centre, which have the mean radius and the polar moment of the area.
    #[inline]
    pub fn friction_positions(&self, point: &ContactPoint) -> impl ExactSizeIterator<Item = Vec3> {
        let arm = point.position - self.centre;
        let centre = self.centre;
        let scales = self.area.ring_scales();
        scales.iter().map(move |scale| centre + arm * *scale)
    }
}

impl Patches {
    /// Allocates ahead for that many points.
    pub fn reserve(&mut self, points: usize) {
        self.patches.reserve(points);
        self.shares.reserve(points);
        self.groups.reserve(points);
        self.outline_patches.reserve(points);
        self.patch_bounds.reserve(points);
    }

    /// Finds the patches of the `contacts` in a manifold. A point at a seam that another shape
    /// covers is left out of its contact. `placed` gives the two shapes of a contact by its index.
    pub fn find<'a>(
        &mut self,
        manifold: &mut Manifold,
        contacts: &mut [ShapeContact],
        placed: impl Fn(usize) -> [PlacedShape<'a>; 2],
    ) {
        drop_covered_points(&mut manifold.points, contacts, &placed);
        let points = &manifold.points;
        self.groups.reset(points.len());
        for contact in contacts.iter().filter(|contact| contact.points.len() > 1) {
            self.group_within(points, contact.points.clone());
        }
        for second in 1..contacts.len() {
            for first in 0..second {
                if contacts[first].links == contacts[second].links {
                    let ranges = [first, second].map(|index| contacts[index].points.clone());
                    self.group_across(points, ranges, [placed(first), placed(second)]);
                }
            }
        }
        self.list_patches(points, contacts);
        let has_areas = !manifold.outline.is_empty() && self.patches.len() < points.len();
        if has_areas {
            self.find_centroids(manifold, contacts);
            self.balance_seams(&mut manifold.points, contacts);
        }
        self.share_friction(&manifold.points, contacts);
        self.share_normal_forces(&manifold.points, contacts);
        if has_areas {
            self.find_rings(manifold);
        }
    }

    /// Groups the points of two shapes. Peaks that face alike are linked, so a chain of them may go
    /// right round a cone.
    fn group_within(&mut self, points: &[ContactPoint], range: Range<usize>) {
        let peaks = || range.clone().filter(|index| points[*index].is_peak);
        let mut group_count = 0;
        for peak in peaks() {
            group_count += 1;
            for earlier in peaks().take_while(|earlier| *earlier < peak) {
                let [a, b] = [&points[peak], &points[earlier]];
                if a.lobe == b.lobe && a.faces_like(b) && self.groups.unite(peak, earlier) {
                    group_count -= 1;
                }
                if group_count == 1 {
                    break;
                }
            }
        }
        for support in range.clone().filter(|index| !points[*index].is_peak) {
            let nearest = nearest_point(points, peaks(), points[support].position);
            self.groups.unite(support, nearest.unwrap_or(range.start));
        }
    }

    /// Merges the groups of two contacts between the same two links, where they adjoin.
    fn group_across(
        &mut self,
        points: &[ContactPoint],
        ranges: [Range<usize>; 2],
        shapes: [[PlacedShape; 2]; 2],
    ) {
        let [firsts, seconds] = ranges;
        let mut last_tried = None;
        for first in firsts.clone() {
            for second in seconds.clone() {
                let groups = [self.groups.find(first), self.groups.find(second)];
                if groups[0] == groups[1]
                    || last_tried == Some(groups)
                    || !points[first].faces_like(&points[second])
                {
                    continue;
                }
                last_tried = Some(groups);
                let sets = &self.groups;
                let members = |range: &Range<usize>, group: usize| {
                    let indices = range
                        .clone()
                        .filter(move |index| sets.peek(*index) == group);
                    indices.map(|index| &points[index])
                };
                let patches = [members(&firsts, groups[0]), members(&seconds, groups[1])];
                if do_patches_adjoin(patches, &shapes) {
                    self.groups.unite(first, second);
                }
            }
        }
    }

    /// Makes a patch of each group, and finds its depth.
    fn list_patches(&mut self, points: &[ContactPoint], contacts: &[ShapeContact]) {
        self.patches.clear();
        self.shares.clear();
        self.shares.resize(points.len(), PatchShare::default());
        for (number, contact) in contacts.iter().enumerate() {
            for index in contact.points.clone() {
                // A group is named by its first point, which has therefore got its patch already.
                let first = self.groups.find(index);
                if first == index {
                    self.shares[index].patch = self.patches.len();
                    self.patches.push(Patch {
                        first_contact: number,
                        area: PatchArea::at(&points[index]),
                        ..Patch::default()
                    });
                }
                self.shares[index].patch = self.shares[first].patch;
                let patch = &mut self.patches[self.shares[index].patch];
                patch.depth_m = patch.depth_m.max(points[index].depth_m);
                patch.has_seams |= contact.has_seams || number != patch.first_contact;
            }
        }
    }

    /// Gives each segment of the outline to a patch, and finds the centroids of the areas that
    /// friction or a seam needs.
    fn find_centroids(&mut self, manifold: &Manifold, contacts: &[ShapeContact]) {
        self.outline_patches.clear();
        self.outline_patches.resize(manifold.outline.len(), None);
        for contact in contacts.iter().filter(|contact| !contact.points.is_empty()) {
            let shares = &self.shares[contact.points.clone()];
            let points = &manifold.points[contact.points.clone()];
            bound_patches(shares, points, &mut self.patch_bounds);
            for index in contact.outline.clone() {
                let segment = manifold.outline[index];
                let patch = nearest_patch(&self.patch_bounds, (segment[0] + segment[1]) / 2.0);
                if contact.has_friction || self.patches[patch].has_seams {
                    self.patches[patch].area.add_to_centroid(segment);
                    self.outline_patches[index] = Some(patch);
                }
            }
        }
    }

    /// Changes the weights in each patch that has seams, so that it presses at its centroid while
    /// it lies flat.
    fn balance_seams(&self, points: &mut [ContactPoint], contacts: &[ShapeContact]) {
        let patches = self.patches.iter().enumerate();
        for (number, patch) in
            patches.filter(|(_, patch)| patch.has_seams && patch.area.is_closed())
        {
            let members =
                point_indices(contacts).filter(|index| self.shares[*index].patch == number);
            let balance = patch
                .area
                .balance(members.clone().map(|index| &points[index]));
            for index in members {
                points[index].weight *= balance.factor_at(points[index].position);
            }
        }
    }

    /// Finds each point's share of its patch's friction, and each patch's centre.
    fn share_friction(&mut self, points: &[ContactPoint], contacts: &[ShapeContact]) {
        for index in point_indices(contacts) {
            let PatchShare {
                patch,
                friction_share,
                ..
            } = &mut self.shares[index];
            *friction_share = points[index].weight.max(MIN_WEIGHT) * points[index].depth_m.powi(2);
            self.patches[*patch].total_weight += *friction_share;
        }
        for index in point_indices(contacts) {
            let PatchShare {
                patch,
                friction_share,
                ..
            } = &mut self.shares[index];
            let patch = &mut self.patches[*patch];
            *friction_share /= patch.total_weight;
            patch.centre += points[index].position * *friction_share;
        }
        for index in point_indices(contacts) {
            let PatchShare {
                patch,
                friction_share,
                ..
            } = self.shares[index];
            let patch = &mut self.patches[patch];
            let radius_m = (points[index].position - patch.centre).norm();
            patch.area.load_radius_m += friction_share * radius_m;
            patch.spread_m2 += friction_share * radius_m * radius_m;
        }
    }

    /// Finds each point's share of its patch's normal force.
    fn share_normal_forces(&mut self, points: &[ContactPoint], contacts: &[ShapeContact]) {
        let [min_power, max_power] = SHARING_POWERS;
        for patch in &mut self.patches {
            let gyration_m2 = contacts[patch.first_contact].gyration_m2;
            let power = POWER_AT_GYRATION_RADIUS * gyration_m2 / patch.spread_m2;
            patch.sharing_power = power.min(max_power).max(min_power);
            patch.total_weight = 0.0;
        }
        for index in point_indices(contacts) {
            let PatchShare { patch, share, .. } = &mut self.shares[index];
            let patch = &mut self.patches[*patch];
            *share = points[index].weight.max(MIN_WEIGHT);
            if points[index].depth_m < patch.depth_m {
                *share *= (points[index].depth_m / patch.depth_m).powf(patch.sharing_power);
            }
            patch.total_weight += *share;
        }
        for index in point_indices(contacts) {
            let PatchShare { patch, share, .. } = &mut self.shares[index];
            *share /= self.patches[*patch].total_weight;
        }
    }

    /// Finds the rings on which the friction of each patch acts.
    fn find_rings(&mut self, manifold: &Manifold) {
        for (segment, patch) in manifold.outline.iter().zip(&self.outline_patches) {
            if let Some(patch) = patch.map(|patch| &mut self.patches[patch])
                && patch.area.is_load_spread(patch.depth_m)
            {
                patch.area.add_to_moments(*segment);
            }
        }
        for patch in &mut self.patches {
            patch.area.find_rings();
        }
    }
}

/// Returns the indices of the points of all contacts.
fn point_indices(contacts: &[ShapeContact]) -> impl Iterator<Item = usize> + Clone {
    contacts.iter().flat_map(|contact| contact.points.clone())
}

/// Returns which of some points is nearest to `position`.
fn nearest_point(
    points: &[ContactPoint],
    indices: impl Iterator<Item = usize>,
    position: Vec3,
) -> Option<usize> {
    let distance_m2 = |index: &usize| (points[*index].position - position).norm_squared();
    indices.min_by(|a, b| distance_m2(a).total_cmp(&distance_m2(b)))
}

/// Lists the patches that some points belong to, each with the box that holds its points.
fn bound_patches(
    shares: &[PatchShare],
    points: &[ContactPoint],
    patch_bounds: &mut Vec<(usize, Bounds)>,
) {
    patch_bounds.clear();
    for (share, point) in shares.iter().zip(points) {
        let at_point = Bounds::between(point.position, point.position);
        match patch_bounds
            .iter_mut()
            .find(|(patch, _)| *patch == share.patch)
        {
            Some((_, bounds)) => *bounds = bounds.union(at_point),
            None => patch_bounds.push((share.patch, at_point)),
        }
    }
}

/// Returns the patch whose box is nearest to `position`. Of two that hold it, that is the smaller.
#[inline]
fn nearest_patch(patch_bounds: &[(usize, Bounds)], position: Vec3) -> usize {
    let distance_m2 = |bounds: &Bounds| {
        let outside = position.sup(&bounds.min).inf(&bounds.max) - position;
        outside.norm_squared() + 1e-3 * (bounds.max - bounds.min).norm_squared()
    };
    let nearest = patch_bounds
        .iter()
        .min_by(|a, b| distance_m2(&a.1).total_cmp(&distance_m2(&b.1)));
    nearest.map_or(0, |(patch, _)| *patch)
}
