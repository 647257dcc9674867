//! Reads glTF 2.0, as JSON or as binary GLB: walks the scene, and places each mesh.
//!
//! The format is in metres with y up. It is turned to have z up, as in RViz.

mod data;
mod schema;

use super::surface::{Corner, PLAIN, Surface};
use super::{FileError, MAX_FILE_BYTES, MAX_SCENE_ELEMENTS, MeshFormatError, polygon};
use crate::package::UriError;
use data::{Buffers, MAX_ELEMENTS};
use encoding_rs::UTF_8;
use lodestone_model::MeshMaterial;
use lodestone_physics::{Quat, Vec3};
use nalgebra::{Matrix4, Quaternion, Vector4};
use schema::{Document, Node, Primitive};
use std::collections::HashMap;

/// The extensions without which a file's triangles cannot be read.
const COMPRESSIONS: [&str; 3] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];
/// The modes of a primitive that has faces. The others are points and lines.
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// Why a glTF file cannot be read.
#[derive(Debug, thiserror::Error)]
pub(super) enum GltfError {
    #[error("the file is cut short")]
    CutShort,
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("it needs {0}, which is not read; export it without compression")]
    Compressed(String),
    #[error("there is no {list}[{index}]")]
    NoSuchItem { list: &'static str, index: usize },
    #[error(transparent)]
    NotFound(#[from] UriError),
    #[error("{0}: {1}")]
    File(String, FileError),
    #[error("a data URI is not base64: {0}")]
    Base64(#[from] base64::DecodeError),
    #[error("bufferViews[{0}] reaches beyond its buffer, which may be cut short")]
    ViewOutOfRange(usize),
    #[error("bufferViews[{0}] is too short for its accessor")]
    ViewTooShort(usize),
    #[error("accessors[{0}] has the wrong type")]
    AccessorType(usize),
    #[error("accessors[{0}] has more than the limit of {MAX_ELEMENTS} elements")]
    AccessorTooLong(usize),
    #[error("accessors[{0}] has an index that is out of range")]
    IndexOutOfRange(usize),
}

/// Returns an item of the document's `list`.
fn item<'a, T>(items: &'a [T], list: &'static str, index: usize) -> Result<&'a T, GltfError> {
    items
        .get(index)
        .ok_or(GltfError::NoSuchItem { list, index })
}

/// Adds the triangles of a glTF file's default scene to `surface`.
pub fn read(bytes: Vec<u8>, surface: &mut Surface) -> Result<(), MeshFormatError> {
    let (json, binary_chunk) = data::split_container(&bytes)?;
    let json = UTF_8.decode(json).0;
    let document: Document =
        serde_json::from_str(json.trim_end_matches('\0')).map_err(GltfError::from)?;
    let mut required = document.extensions_required.iter();
    if let Some(name) = required.find(|name| COMPRESSIONS.contains(&name.as_str())) {
        return Err(GltfError::Compressed(name.clone()).into());
    }
    let mut reader = SceneReader {
        document: &document,
        buffers: Buffers::read(&document, binary_chunk, surface.path)?,
        surface,
        materials: HashMap::new(),
        vertices: Vertices::default(),
    };
    let z_up_from_y_up =
        Matrix4::from_columns(&[Vector4::x(), Vector4::z(), -Vector4::y(), Vector4::w()]);
    if document.scenes.is_empty() {
        for mesh in 0..document.meshes.len() {
            reader.place_mesh(mesh, &z_up_from_y_up)?;
        }
        return Ok(());
    }
    let roots = &item(&document.scenes, "scenes", document.scene)?.nodes;
    let mut stack = Vec::from_iter(roots.iter().rev().map(|&root| (root, z_up_from_y_up)));
    let mut visits = stack.len();
    while let Some((index, mesh_from_parent)) = stack.pop() {
        let node = item(&document.nodes, "nodes", index)?;
        let placement = mesh_from_parent * parent_from_node(node);
        if let Some(mesh) = node.mesh {
            visits += reader.place_mesh(mesh, &placement)?;
        }
        stack.extend(node.children.iter().rev().map(|&child| (child, placement)));
        visits += node.children.len();
        if visits > MAX_SCENE_ELEMENTS {
            return Err(MeshFormatError::TooManyElements);
        }
    }
    Ok(())
}

fn parent_from_node(node: &Node) -> Matrix4<f64> {
    if let Some(columns) = &node.matrix {
        return Matrix4::from_column_slice(columns);
    }
    let translation = Vec3::from(node.translation.unwrap_or_default());
    let [x, y, z, w] = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    let rotation = Quat::try_new(Quaternion::new(w, x, y, z), 0.0).unwrap_or_default();
    let scale = Vec3::from(node.scale.unwrap_or([1.0; 3]));
    Matrix4::new_translation(&translation)
        * rotation.to_homogeneous()
        * Matrix4::new_nonuniform_scaling(&scale)
}

/// Places the meshes of a document. Each material is read once.
struct SceneReader<'a, 's, 'p> {
    document: &'a Document,
    buffers: Buffers<'a>,
    surface: &'s mut Surface<'p>,
    /// The index in the surface of each of the document's materials that has been used.
    materials: HashMap<usize, u32>,
    /// The vertices of the last primitive, which the next one often shares.
    vertices: Vertices,
}

/// The vertices of a primitive, and the accessors that they were read from.
#[derive(Default)]
struct Vertices {
    position_accessor: Option<usize>,
    texture_accessor: Option<usize>,
    corners: Vec<Corner>,
}

impl SceneReader<'_, '_, '_> {
    /// Places a mesh, and returns how many primitives it has.
    fn place_mesh(
        &mut self,
        index: usize,
        placement: &Matrix4<f64>,
    ) -> Result<usize, MeshFormatError> {
        let primitives = &item(&self.document.meshes, "meshes", index)?.primitives;
        for primitive in primitives {
            let triangles: Vec<[Corner; 3]> = match primitive.mode.unwrap_or(TRIANGLES) {
                TRIANGLES => self.corners(primitive)?.as_chunks().0.to_vec(),
                TRIANGLE_STRIP => polygon::strip(&self.corners(primitive)?).collect(),
                TRIANGLE_FAN => polygon::fan(&self.corners(primitive)?).collect(),
                _ => continue,
            };
            let material = primitive.material.and_then(|index| self.material(index));
            self.surface
                .place(&triangles, placement, material.unwrap_or(PLAIN))?;
        }
        Ok(primitives.len())
    }

    /// Returns the corners of a primitive's faces, in the order of its indices.
    fn corners(&mut self, primitive: &Primitive) -> Result<Vec<Corner>, GltfError> {
        let Some(&positions) = primitive.attributes.get("POSITION") else {
            return Ok(Vec::new());
        };
        let texture_accessor = self.texture_accessor(primitive);
        if self.vertices.position_accessor != Some(positions)
            || self.vertices.texture_accessor != texture_accessor
        {
            self.vertices = self.read_vertices(positions, texture_accessor)?;
        }
        let vertices = &self.vertices.corners;
        let Some(accessor) = primitive.indices else {
            return Ok(vertices.clone());
        };
        let indices = self.buffers.accessor::<1>(accessor)?;
        let corner = |[index]: [f64; 1]| vertices.get(index as usize).copied();
        let corners: Option<Vec<_>> = indices.into_iter().map(corner).collect();
        corners.ok_or(GltfError::IndexOutOfRange(accessor))
    }

    fn read_vertices(
        &self,
        positions: usize,
        texture_accessor: Option<usize>,
    ) -> Result<Vertices, GltfError> {
        let in_texture = texture_accessor.and_then(|index| self.buffers.accessor(index).ok());
        let mut in_texture = in_texture.into_iter().flatten();
        let mut corners = Vec::new();
        for position in self.buffers.accessor::<3>(positions)? {
            // The format counts from the top of the image.
            let [across, down] = in_texture.next().unwrap_or([0.0, 1.0]);
            corners.push(Corner {
                position: position.into(),
                texture_coordinates: [across as f32, 1.0 - down as f32],
            });
        }
        Ok(Vertices {
            position_accessor: Some(positions),
            texture_accessor,
            corners,
        })
    }

    /// Returns the accessor of the texture coordinates that a primitive's material uses.
    fn texture_accessor(&self, primitive: &Primitive) -> Option<usize> {
        let material = primitive
            .material
            .and_then(|index| self.document.materials.get(index));
        let texture = material
            .and_then(|material| material.pbr_metallic_roughness.base_color_texture.as_ref());
        let set = texture.map_or(0, |texture| texture.tex_coord);
        primitive
            .attributes
            .get(&format!("TEXCOORD_{set}"))
            .copied()
    }

    /// Returns the index in the surface of one of the document's materials.
    fn material(&mut self, index: usize) -> Option<u32> {
        if let Some(&known) = self.materials.get(&index) {
            return Some(known);
        }
        let material = self.document.materials.get(index)?;
        let base = &material.pbr_metallic_roughness;
        let [red, green, blue, alpha] = base.base_color_factor.unwrap_or([1.0; 4]);
        let opacity = if material.alpha_mode.as_deref() == Some("BLEND") {
            alpha
        } else {
            1.0
        };
        let colour = Some([srgb(red), srgb(green), srgb(blue), opacity]);
        let texture = base
            .base_color_texture
            .as_ref()
            .and_then(|texture| self.texture(texture.index));
        let added = self.surface.add_material(MeshMaterial { colour, texture });
        self.materials.insert(index, added);
        Some(added)
    }

    /// Returns the index in the surface of the image of one of the document's textures.
    fn texture(&mut self, index: usize) -> Option<usize> {
        let index = self.document.textures.get(index)?.source?;
        let path = self.surface.path;
        self.surface.textures.add(&format!("images[{index}]"), || {
            let image = item(&self.document.images, "images", index)?;
            match image.buffer_view {
                Some(view) => Ok(self.buffers.view(view)?.to_vec()),
                None => Ok(data::read_uri(
                    image.uri.as_deref().unwrap_or_default(),
                    path,
                    MAX_FILE_BYTES,
                )?),
            }
        })
    }
}

/// Encodes a linear intensity by the transfer function of sRGB.
fn srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}
