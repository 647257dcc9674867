//! Cuts boxes, cylinders and funnels into triangles, so that they can meet meshes.

use super::{MeshSurface, TriangleMesh};
use crate::Vec3;
use crate::contact::Shape;
use nalgebra::Vector2;
use std::f64::consts::{PI, SQRT_2, TAU};
use std::sync::Arc;

/// The number of sides of a cylinder's prism. Its contacts are then moved onto the true cylinder.
const CYLINDER_SIDES: u32 = 256;
/// The number of sides of a funnel. They stray from its circles by 0.0005% of their radii.
const FUNNEL_SIDES: u32 = 1024;

/// The meshes of the solids that have met a mesh so far.
#[derive(Clone, Debug, Default)]
pub struct Tessellations(Vec<(Shape, Arc<TriangleMesh>)>);

impl Tessellations {
    /// Returns the mesh of a solid, or `None` for a plane or a shape that is round all over.
    pub fn mesh_of(&mut self, shape: &Shape) -> Option<Arc<TriangleMesh>> {
        if let Shape::Mesh(mesh) = shape {
            return Some(mesh.clone());
        }
        if let Some((_, mesh)) = self.0.iter().find(|(known, _)| known == shape) {
            return Some(mesh.clone());
        }
        let mesh = Arc::new(TriangleMesh::prepare(surface_of(shape)?));
        self.0.push((shape.clone(), mesh.clone()));
        Some(mesh)
    }
}

fn surface_of(shape: &Shape) -> Option<MeshSurface> {
    let cylinder = |radius_m: f64, half_length_m: f64| {
        [
            Vector2::new(0.0, half_length_m),
            Vector2::new(radius_m, half_length_m),
            Vector2::new(radius_m, -half_length_m),
            Vector2::new(0.0, -half_length_m),
        ]
    };
    match *shape {
        Shape::Box { half_m } => {
            let mut cube = revolve(&cylinder(SQRT_2, 1.0), 4);
            for vertex in &mut cube.vertices {
                *vertex = vertex.map(f64::round).component_mul(&half_m);
            }
            Some(cube)
        }
        Shape::Cylinder {
            radius_m,
            half_length_m,
        } => {
            // The polygon holds the circle, so no contact of the true cylinder is missed.
            let corner_radius_m = radius_m / (PI / f64::from(CYLINDER_SIDES)).cos();
            let profile = cylinder(corner_radius_m, half_length_m);
            Some(revolve(&profile, CYLINDER_SIDES))
        }
        Shape::Funnel(funnel) => Some(revolve(&funnel.profile(), FUNNEL_SIDES)),
        Shape::Sphere { .. }
        | Shape::Ring { .. }
        | Shape::Capsule { .. }
        | Shape::Wire(_)
        | Shape::Plane
        | Shape::Mesh(_) => None,
    }
}

/// Returns the surface that a section sweeps about the z axis. The section's corners are each a
/// radius and a z, and run clockwise.
fn revolve(section: &[Vector2<f64>], sides: u32) -> MeshSurface {
    let mut section = section.to_vec();
    section.dedup();
    let mut vertices = Vec::new();
    // The first vertex of each corner's circle, and how many it has.
    let mut circles = Vec::new();
    for corner in &section {
        let count = if corner.x > 0.0 { sides } else { 1 };
        circles.push((vertices.len() as u32, count));
        for side in 0..count {
            let (sine, cosine) = (TAU * (f64::from(side) + 0.5) / f64::from(sides)).sin_cos();
            vertices.push(Vec3::new(corner.x * cosine, corner.x * sine, corner.y));
        }
    }
    let vertex = |corner: usize, side: u32| {
        let (first, count) = circles[corner % circles.len()];
        first + side % count
    };
    let mut triangles = Vec::new();
    for corner in 0..section.len() {
        for side in 0..sides {
            let [a, b] = [side, side + 1].map(|side| vertex(corner, side));
            let [c, d] = [side, side + 1].map(|side| vertex(corner + 1, side));
            if c != d {
                triangles.push([a, c, d]);
            }
            if a != b {
                triangles.push([a, d, b]);
            }
        }
    }
    MeshSurface {
        vertices,
        triangles,
    }
}
