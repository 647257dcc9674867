//! A sphere or a tube against a mesh. They touch wherever the distance from the centre, or the
//! centre line, to the surface has a local minimum that is less than the radius.
//!
//! That needs no inside and outside, so an open mesh is solid from both sides.

use super::chords::{ChordChain, chord_count};
use super::oriented_box::OrientedBox;
use super::triangle::line_approach;
use super::{MAX_LEAN, MeshScratch, TriangleMesh, lean_factor};
use crate::contact::distance::SignedDistance;
use crate::contact::tube::Tube;
use crate::contact::{ContactPoint, PlacedShape};
use crate::{Mat3, Vec3};
use std::ops::Range;

/// Adds the points at which a mesh pushes a sphere. Returns the greatest depth, or a bound on the
/// gap as a negative depth.
pub fn collide_sphere(
    mesh: &TriangleMesh,
    placed: &PlacedShape,
    centre: Vec3,
    radius_m: f64,
    scratch: &mut MeshScratch,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let distance_m = mesh.find_nearest_points(placed.local(centre), radius_m, &mut scratch.nearest);
    for nearest in &scratch.nearest {
        let mut surface = nearest.to_centre;
        surface.normal = placed.axes * surface.normal;
        points.push(ContactPoint::on_sphere(centre, radius_m, surface).with_weight(nearest.weight));
    }
    radius_m - distance_m
}

/// Adds the points at which a mesh pushes a tube. Returns the greatest depth, or a bound on the gap
/// as a negative depth.
pub fn collide_tube(
    mesh: &TriangleMesh,
    placed: &PlacedShape,
    tube: Tube,
    scratch: &mut MeshScratch,
    points: &mut Vec<ContactPoint>,
) -> f64 {
    let first = points.len();
    scratch.lobes.seeds.clear();
    let mut gap_m = f64::MAX;
    for index in 0..tube.curves.len() {
        let chain = ChordChain {
            tube,
            placed,
            index,
        };
        let mut search = TubeSearch {
            mesh,
            reach_m: tube.radius_m + chain.sagitta_m(1),
            chain,
            scratch,
            points,
        };
        gap_m = gap_m.min(search.add_chords(0..chord_count(&tube.curves[index])));
    }
    let added = &mut points[first..];
    let size_m = mesh.radius_m.min(tube.frame.shape.bounding_radius());
    scratch.lobes.separate(mesh, placed, 0, size_m, added);
    let depths_m = added.iter().map(|point| point.depth_m);
    depths_m.fold(-gap_m.max(0.0), f64::max)
}

/// A search for the contacts of one curve of a tube, in the frame of the mesh.
struct TubeSearch<'a> {
    mesh: &'a TriangleMesh,
    chain: ChordChain<'a>,
    /// How far the tube reaches from a chord.
    reach_m: f64,
    scratch: &'a mut MeshScratch,
    points: &'a mut Vec<ContactPoint>,
}

/// A place at which a chord comes near the surface.
struct ChordContact {
    /// How far along the curve it is, in chords.
    along: f64,
    centre: Vec3,
    /// The distance from the surface to the centre, and the direction in which that is pushed.
    to_centre: SignedDistance,
    /// The projection onto the directions across the surface's face, edge or vertex.
    across: Mat3,
    seed: u32,
    weight: f64,
}

impl TubeSearch<'_> {
    /// Adds the points of some chords, and returns a bound on their gap.
    fn add_chords(&mut self, chords: Range<i32>) -> f64 {
        let ends = [self.chain.joint(chords.start), self.chain.joint(chords.end)];
        if chords.len() > 1 {
            let reach_m = self.chain.tube.radius_m + self.chain.sagitta_m(chords.len());
            let mut is_near = false;
            let cost = |bounds: &OrientedBox| bounds.segment_distance_m(ends[0], ends[1]);
            let distance_m = self.mesh.tree.search(cost, reach_m, |_| {
                is_near = true;
                f64::MIN
            });
            if !is_near {
                return distance_m - reach_m;
            }
            let middle = chords.start + chords.len() as i32 / 2;
            let first_half_m = self.add_chords(chords.start..middle);
            return first_half_m.min(self.add_chords(middle..chords.end));
        }

        let forward = (ends[1] - ends[0]).normalize();
        let before = self.chain.joint_before(chords.start);
        let backward = before.map_or(forward, |joint| (joint - ends[0]).normalize());
        let mut distance_m = self.add_joint(chords.start, ends[0], [forward, backward]);
        if self.chain.is_last(chords.start) {
            distance_m = distance_m.min(self.add_joint(chords.end, ends[1], [-forward; 2]));
        }
        distance_m.min(self.add_crossings(chords.start, ends)) - self.reach_m
    }

    /// Adds the points of the sphere at a joint, from which the tube goes on in two directions.
    /// Returns the joint's distance from the surface, or a bound on it.
    fn add_joint(&mut self, chord: i32, centre: Vec3, onward: [Vec3; 2]) -> f64 {
        let nearest = &mut self.scratch.nearest;
        let distance_m = self.mesh.find_nearest_points(centre, self.reach_m, nearest);
        for index in 0..nearest.len() {
            let nearest = self.scratch.nearest[index];
            let normal = nearest.to_centre.normal;
            let lean = (-onward[0].dot(&normal)).max(-onward[1].dot(&normal));
            if lean < MAX_LEAN {
                self.add_point(ChordContact {
                    along: chord.into(),
                    centre,
                    to_centre: nearest.to_centre,
                    across: nearest.across,
                    seed: nearest.seed,
                    weight: nearest.weight * lean_factor(lean),
                });
            }
        }
        distance_m
    }

    /// Adds the points at which the mesh's ridges and corners meet a chord between its ends.
    /// Returns their least distance, or a bound on it.
    fn add_crossings(&mut self, chord: i32, ends: [Vec3; 2]) -> f64 {
        let mesh = self.mesh;
        let reach_m = self.reach_m;
        let vertex_count = mesh.surface.vertices.len() as u32;
        // Edges are marked after the vertices.
        let mark_count = vertex_count as usize + mesh.adjacency.edges.len();
        self.scratch.marks.reset(mark_count);
        let mut least_m = f64::MAX;
        let visit = |triangle: u32| {
            for vertex in mesh.surface.triangles[triangle as usize] {
                if self.scratch.marks.insert(vertex) {
                    least_m = least_m.min(self.add_corner(chord, ends, vertex));
                }
            }
            for edge in mesh.adjacency.triangle_edges[triangle as usize] {
                if self.scratch.marks.insert(vertex_count + edge) {
                    least_m = least_m.min(self.add_ridge(chord, ends, edge));
                }
            }
            reach_m
        };
        let cost = |bounds: &OrientedBox| bounds.segment_distance_m(ends[0], ends[1]);
        let left_out_m = mesh.tree.search(cost, reach_m, visit);
        least_m.min(left_out_m)
    }

    /// Adds the point at which a vertex meets a chord between its ends, if it does. Returns the
    /// distance between the two.
    fn add_corner(&mut self, chord: i32, [from, to]: [Vec3; 2], vertex: u32) -> f64 {
        let position = self.mesh.vertex(vertex);
        let fraction = (position - from).dot(&(to - from)) / (to - from).norm_squared();
        let centre = from.lerp(&to, fraction.clamp(0.0, 1.0));
        let to_centre = SignedDistance::from_sphere(centre - position, 0.0);
        let is_corner = self.mesh.adjacency.corner_weights[vertex as usize] > 0.0;
        if is_corner && to_centre.distance_m < self.reach_m && (0.0..=1.0).contains(&fraction) {
            let lean = self.mesh.vertex_lean(vertex, to_centre.normal, MAX_LEAN);
            if lean < MAX_LEAN {
                self.add_point(ChordContact {
                    along: f64::from(chord) + fraction,
                    centre,
                    to_centre,
                    across: Mat3::identity(),
                    seed: vertex,
                    weight: lean_factor(lean),
                });
            }
        }
        to_centre.distance_m
    }

    /// Adds the point at which an edge crosses a chord, if it does. Returns the distance between
    /// the two, or infinity if they are closest at an end of either.
    fn add_ridge(&mut self, chord: i32, ends: [Vec3; 2], index: u32) -> f64 {
        let mesh = self.mesh;
        let edge = mesh.edge(index);
        let edge_ends = edge.ends.map(|end| mesh.vertex(end));
        let is_within = |fraction: &f64| (0.0..=1.0).contains(fraction);
        let approach = line_approach(&ends, &edge_ends);
        let Some(approach) = approach.filter(|approach| approach.fractions.iter().all(is_within))
        else {
            return f64::INFINITY;
        };
        let centre = ends[0].lerp(&ends[1], approach.fractions[0]);
        let height_m = (centre - edge_ends[0]).dot(&approach.normal);
        let is_ridge = edge.bend > 0.0 || edge.bend < 0.0 && !mesh.is_closed();
        if !is_ridge || height_m.abs() >= self.reach_m {
            return height_m.abs();
        }
        // The centre line may have sunk below the ridge of a solid.
        let side = if mesh.is_closed() && !edge.is_border() {
            let [a, b] = edge
                .triangles
                .map(|triangle| mesh.normals[triangle as usize]);
            (a + b).dot(&approach.normal).signum()
        } else {
            height_m.signum()
        };
        let to_centre = SignedDistance::new(height_m * side, approach.normal * side);
        let lean = mesh.edge_lean(edge, to_centre.normal);
        let is_beyond_wall = || to_centre.distance_m < 0.0 && !mesh.contains(centre);
        if lean < MAX_LEAN && !is_beyond_wall() {
            let direction = (edge_ends[1] - edge_ends[0]).normalize();
            self.add_point(ChordContact {
                along: f64::from(chord) + approach.fractions[0],
                centre,
                to_centre,
                across: Mat3::identity() - direction * direction.transpose(),
                seed: edge.ends[0],
                weight: approach.sine * lean_factor(lean),
            });
        }
        height_m.abs()
    }

    /// Adds a contact as a point in the world, at its place on the true curve.
    fn add_point(&mut self, contact: ChordContact) {
        let ChordContact {
            mut centre,
            mut to_centre,
            across,
            ..
        } = contact;
        let on_surface = centre - to_centre.normal * to_centre.distance_m;
        if to_centre.distance_m > 0.0
            && let Some(on_arc) = self
                .chain
                .nearest_on_arc(contact.along, on_surface, &across)
        {
            centre = on_arc;
            to_centre = SignedDistance::from_sphere(across * (on_arc - on_surface), 0.0);
        }
        let placed = self.chain.placed;
        to_centre.normal = placed.axes * to_centre.normal;
        let point =
            ContactPoint::on_sphere(placed.point(centre), self.chain.tube.radius_m, to_centre);
        if point.depth_m > 0.0 {
            self.points.push(point.with_weight(contact.weight));
            self.scratch.lobes.seeds.push([contact.seed, 0]);
        }
    }
}
