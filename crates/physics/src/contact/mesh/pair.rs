//! A mesh against a mesh.
//!
//! Two meshes touch where their surfaces cross, or if one is buried in the other. The steps are to
//! find the curve in which they cross ([`super::crossings`]), the regions that it bounds
//! ([`super::region`]), and the contact points of each region ([`super::region_contacts`]).

use super::candidates::Candidate;
use super::crossings::{RelativePose, visit_crossings};
use super::cylinder::CylinderContact;
use super::{MeshScratch, TriangleMesh, plane};
use crate::contact::{ContactPoint, Manifold, PlacedShape};
use crate::{Mat3, Vec3};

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
    let scratch = &mut manifold.mesh_scratch;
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
    let mut search = PairSearch {
        meshes,
        placed,
        pose: &pose,
        scratch,
        points: &mut manifold.points,
    };
    // An open mesh may be touched from either side.
    let open_sides = (0..2).filter(|side| !meshes[*side].is_closed());
    let mut readings = [None].into_iter().chain(open_sides.map(Some));
    let has_holes = meshes.iter().any(|mesh| !mesh.is_closed());
    if !has_holes || !readings.any(|turned| search.try_inside(turned)) {
        search.add_all_regions();
    }
    let size_m = meshes[0].radius_m.min(meshes[1].radius_m);
    let points = &mut manifold.points[first..];
    for side in 0..2 {
        scratch
            .lobes
            .separate(meshes[side], placed[side], side, size_m, points);
    }
    points.iter().map(|point| point.depth_m).fold(0.0, f64::max)
}

/// A search for the contact points of two meshes whose crossings are known.
struct PairSearch<'a> {
    meshes: [&'a TriangleMesh; 2],
    placed: [&'a PlacedShape<'a>; 2],
    pose: &'a RelativePose,
    scratch: &'a mut MeshScratch,
    points: &'a mut Vec<ContactPoint>,
}

impl PairSearch<'_> {
    /// Adds the points of all regions, if each has a clear inside when the mesh `turned` is turned
    /// over. Returns whether they have.
    fn try_inside(&mut self, turned: Option<usize>) -> bool {
        let first = self.points.len();
        self.scratch.lobes.seeds.clear();
        if let Some(mesh) = turned {
            self.scratch.regions.turn_over(mesh);
        }
        self.scratch.regions.begin(self.meshes);
        let mut is_clear = true;
        while is_clear && self.scratch.regions.next_region(self.meshes, self.pose) {
            let MeshScratch {
                regions,
                region_contacts,
                ..
            } = self.scratch;
            is_clear = region_contacts.search_inside(self.meshes, self.pose, regions, turned);
            if is_clear {
                self.add_region();
            }
        }
        if !is_clear {
            self.points.truncate(first);
            if let Some(mesh) = turned {
                self.scratch.regions.turn_over(mesh);
            }
        }
        is_clear
    }

    /// Adds the points of all regions, with a wider search of those that have no clear inside.
    fn add_all_regions(&mut self) {
        self.scratch.lobes.seeds.clear();
        self.scratch.regions.begin(self.meshes);
        while self.scratch.regions.next_region(self.meshes, self.pose) {
            let MeshScratch {
                regions,
                region_contacts,
                ..
            } = self.scratch;
            if !region_contacts.search_inside(self.meshes, self.pose, regions, None) {
                region_contacts.search_near(self.meshes, self.pose, regions);
            }
            self.add_region();
        }
    }

    /// Adds the points of the region that was searched last.
    fn add_region(&mut self) {
        let region = &self.scratch.region_contacts;
        for candidate in &region.candidates {
            let point = contact_point(candidate, &region.axes, self.meshes, self.placed);
            if point.depth_m > 0.0 {
                self.points.push(point);
                self.scratch
                    .lobes
                    .seeds
                    .push(candidate.vertices.map(|vertices| vertices[0]));
            }
        }
    }
}

/// Returns a candidate as a point in the world.
fn contact_point(
    candidate: &Candidate,
    region_axes: &Mat3,
    meshes: [&TriangleMesh; 2],
    placed: [&PlacedShape; 2],
) -> ContactPoint {
    let mut normal = placed[0].axes * (region_axes * candidate.normal);
    let mut witnesses = candidate
        .witnesses
        .map(|witness| placed[0].point(region_axes * witness));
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
