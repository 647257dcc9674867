//! Gathers the triangles and materials that the reader of any format finds.

use super::textures::Textures;
use super::{MeshContents, UrdfTexture};
use lodestone_model::{FilePaint, InvalidMesh, Mesh, MeshMaterial, TrianglePaint};
use lodestone_physics::Vec3;
use nalgebra::{Matrix4, Point3};
use std::path::Path;

/// The most triangles that a mesh may have.
pub const MAX_TRIANGLES: usize = 2_000_000;
/// The index of the material that has neither a colour nor a texture.
pub const PLAIN: u32 = 0;

/// The error that a mesh has more triangles than the limit.
#[derive(Debug, thiserror::Error)]
#[error("it has more than the limit of {MAX_TRIANGLES} triangles")]
pub struct TooManyTriangles;

/// A corner of a face.
#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// Where it is, in the file's units until it is placed.
    pub position: Vec3,
    /// Its place in the texture, from the bottom left.
    pub texture_coordinates: [f32; 2],
}

/// The triangles and materials of one mesh file, while it is read.
pub struct Surface<'a> {
    /// The mesh file, from which the files that it names are found.
    pub path: &'a Path,
    /// The images that the materials use.
    pub textures: Textures,
    triangles: Vec<[Vec3; 3]>,
    paints: Vec<TrianglePaint>,
    materials: Vec<MeshMaterial>,
}

impl<'a> Surface<'a> {
    /// Creates an empty surface for the file at `path`.
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            textures: Textures::default(),
            triangles: Vec::new(),
            paints: Vec::new(),
            materials: vec![MeshMaterial::default()],
        }
    }

    /// Returns whether no triangle has been added.
    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// Adds a material, with its colour kept between 0 and 1, and returns its index.
    pub fn add_material(&mut self, mut material: MeshMaterial) -> u32 {
        for part in material.colour.iter_mut().flatten() {
            *part = if part.is_nan() {
                1.0
            } else {
                part.clamp(0.0, 1.0)
            };
        }
        self.materials.push(material);
        self.materials.len() as u32 - 1
    }

    /// Adds one triangle.
    pub fn add(&mut self, corners: [Corner; 3], material: u32) -> Result<(), TooManyTriangles> {
        if self.triangles.len() == MAX_TRIANGLES {
            return Err(TooManyTriangles);
        }
        self.triangles.push(corners.map(|corner| corner.position));
        self.paints.push(TrianglePaint {
            material,
            texture_coordinates: corners.map(|corner| corner.texture_coordinates),
        });
        Ok(())
    }

    /// Adds the triangles of a scene's node. If the node mirrors them, they still face outward.
    pub fn place(
        &mut self,
        triangles: &[[Corner; 3]],
        mesh_from_node: &Matrix4<f64>,
        material: u32,
    ) -> Result<(), TooManyTriangles> {
        let is_mirrored = mesh_from_node.determinant() < 0.0;
        for &(mut corners) in triangles {
            for Corner { position, .. } in &mut corners {
                *position = mesh_from_node
                    .transform_point(&Point3::from(*position))
                    .coords;
            }
            if is_mirrored {
                corners.swap(1, 2);
            }
            self.add(corners, material)?;
        }
        Ok(())
    }

    /// Lays a texture on the triangles that have no material.
    pub fn cover_plain_triangles(&mut self, texture: UrdfTexture) {
        let is_mapped = |paint: &TrianglePaint| paint.texture_coordinates != [[0.0; 2]; 3];
        if self
            .paints
            .iter()
            .any(|paint| paint.material == PLAIN && is_mapped(paint))
        {
            self.materials[PLAIN as usize].texture =
                self.textures.add_file(texture.uri, texture.named_in);
        }
    }

    /// Returns the triangles, and the mesh that draws them.
    pub fn finish(self) -> Result<MeshContents, InvalidMesh> {
        let paint = FilePaint {
            materials: self.materials,
            textures: self.textures.images,
            triangles: self.paints,
        };
        let path = self.path.display();
        Ok(MeshContents {
            drawn: Mesh::painted(&self.triangles, &paint)?,
            triangles: self.triangles,
            paint_warning: self
                .textures
                .first_fault
                .map(|fault| format!("{path}: {fault}")),
        })
    }
}
