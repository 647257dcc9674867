//! The narrow phase for a mesh: chooses the algorithm by the kind of the other shape.

use super::mesh::{TriangleMesh, pair, plane, round};
use super::{Manifold, PlacedShape, Shape};
use crate::Vec3;
use std::sync::Arc;

impl Manifold {
    /// Adds the points at which `other` pushes a mesh, and returns the greatest depth.
    pub(super) fn collide_with_mesh(
        &mut self,
        other: &PlacedShape,
        mesh: &TriangleMesh,
        placed: &PlacedShape,
    ) -> f64 {
        if let Some((normal, on_plane)) = only_face_in_reach(other, placed) {
            return plane::collide(normal, on_plane, mesh, placed, self);
        }
        if let Some(other_mesh) = self.tessellations.mesh_of(other.shape) {
            return pair::collide([&other_mesh, mesh], [other, placed], self);
        }
        let before = self.length();
        let scratch = &mut self.mesh_scratch;
        let points = &mut self.points;
        let mut deepest_m = f64::MIN;
        if let &Shape::Sphere { radius_m } = other.shape {
            deepest_m =
                round::collide_sphere(mesh, placed, other.centre, radius_m, scratch, points);
        }
        other.visit_tubes(|tube| {
            deepest_m = deepest_m.max(round::collide_tube(mesh, placed, tube, scratch, points));
        });
        self.flip(before);
        deepest_m
    }

    /// Replaces the points from `first` on with those of two solids that are cut into triangles, and
    /// returns their depth. Returns `None`, and changes nothing, if the surfaces do not cross then.
    pub(super) fn collide_as_meshes(
        &mut self,
        placed: [&PlacedShape; 2],
        first: usize,
    ) -> Option<f64> {
        let a = self.tessellations.mesh_of(placed[0].shape)?;
        let b = self.tessellations.mesh_of(placed[1].shape)?;
        let replaced = first..self.points.len();
        let depth_m = pair::collide([&a, &b], placed, self);
        (depth_m > 0.0).then(|| {
            self.points.drain(replaced);
            depth_m
        })
    }

    /// Returns whether two shapes overlap at all. For meshes this is quicker than finding a depth.
    pub fn overlap(&mut self, a: &PlacedShape, b: &PlacedShape) -> bool {
        match self.as_meshes(a, b) {
            Some([first, second]) => {
                let meshes = [&*first, &*second];
                pair::do_cross(meshes, [a, b]) || pair::find_burial(meshes, [a, b]).is_some()
            }
            None => self.find(a, b) > 0.0,
        }
    }

    /// Returns the meshes of two solids, if at least one is a mesh to begin with.
    pub(super) fn as_meshes(
        &mut self,
        a: &PlacedShape,
        b: &PlacedShape,
    ) -> Option<[Arc<TriangleMesh>; 2]> {
        if !matches!(a.shape, Shape::Mesh(_)) && !matches!(b.shape, Shape::Mesh(_)) {
            return None;
        }
        Some([
            self.tessellations.mesh_of(a.shape)?,
            self.tessellations.mesh_of(b.shape)?,
        ])
    }
}

/// Returns the outward normal and a point of the one flat face of `solid` that a mesh can touch, if
/// `solid` is a plane, or a box so wide that it acts as one.
fn only_face_in_reach(solid: &PlacedShape, mesh: &PlacedShape) -> Option<(Vec3, Vec3)> {
    match solid.shape {
        Shape::Plane => Some((solid.axis(2), solid.centre)),
        Shape::Box { half_m } => {
            let centre = solid.local(mesh.centre);
            let (axis, _) = (centre.abs() - half_m).argmax();
            let room_m = |across: usize| half_m[across] - centre[across].abs();
            let least_room_m = room_m((axis + 1) % 3).min(room_m((axis + 2) % 3));
            let is_over_face = least_room_m > mesh.shape.bounding_radius();
            let is_near_face = centre[axis].abs() > 0.5 * half_m[axis];
            let normal = solid.axis(axis) * centre[axis].signum();
            (is_over_face && is_near_face).then(|| (normal, solid.centre + normal * half_m[axis]))
        }
        _ => None,
    }
}
