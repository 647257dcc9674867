//! The colours and textures that a mesh file gives its triangles.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

/// How a surface of a mesh looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeshMaterial {
    /// Red, green and blue in sRGB, and opacity, from 0 to 1. It tints the texture. With neither a
    /// colour nor a texture, the surface takes the colour of the shape.
    pub colour: Option<[f64; 4]>,
    /// The index of an image among the mesh's textures.
    pub texture: Option<usize>,
}

/// The material of one triangle, and where it lies in that material's texture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrianglePaint {
    /// An index into [`FilePaint::materials`].
    pub material: u32,
    /// Each corner's place in the image, from (0, 0) at the bottom left to (1, 1) at the top right.
    pub texture_coordinates: [[f32; 2]; 3],
}

/// The colours and textures of all the triangles in a mesh file.
#[derive(Debug, Default)]
pub struct FilePaint {
    /// The materials that the triangles refer to.
    pub materials: Vec<MeshMaterial>,
    /// The bytes of each image file that the materials refer to.
    pub textures: Vec<Vec<u8>>,
    /// The paint of each triangle.
    pub triangles: Vec<TrianglePaint>,
}

/// The colours and textures of the triangles that are drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshPaint {
    /// The mesh's faces from first to last, in runs of one material.
    pub groups: Vec<FaceGroup>,
    /// The image files, each as base64.
    pub textures: Vec<String>,
    /// Two little-endian `f32` for each corner of each face, as base64. It is empty if there is no
    /// texture.
    pub texture_coordinates: String,
}

/// Consecutive faces of a mesh that have one material.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaceGroup {
    /// The number of faces.
    pub face_count: usize,
    /// How they look.
    pub material: MeshMaterial,
}

impl FilePaint {
    /// Returns the paint of the triangles at these `indices`, or `None` if they are all plain.
    pub(crate) fn select(&self, indices: impl Iterator<Item = usize>) -> Option<MeshPaint> {
        let mut groups: Vec<FaceGroup> = Vec::new();
        let mut coordinates = Vec::new();
        for index in indices {
            let triangle = self.triangles.get(index)?;
            let material = *self.materials.get(triangle.material as usize)?;
            match groups.last_mut() {
                Some(group) if group.material == material => group.face_count += 1,
                _ => groups.push(FaceGroup {
                    face_count: 1,
                    material,
                }),
            }
            if !self.textures.is_empty() {
                let numbers = triangle.texture_coordinates.as_flattened();
                coordinates.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
            }
        }
        if groups
            .iter()
            .all(|group| group.material == MeshMaterial::default())
        {
            return None;
        }
        Some(MeshPaint {
            groups,
            textures: self
                .textures
                .iter()
                .map(|image| BASE64_STANDARD.encode(image))
                .collect(),
            texture_coordinates: BASE64_STANDARD.encode(coordinates),
        })
    }
}
