//! Stored collision meshes. They are large, and many bodies may share one, so a message holds each
//! only where it first occurs, and its number after that.

use crate::convert::Stores;
use base64::prelude::{BASE64_STANDARD, Engine};
use lodestone_physics::Vec3;
use lodestone_physics::contact::{MeshSurface, TriangleMesh};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::RefCell;
use std::sync::Arc;

thread_local! {
    /// The meshes so far in the message that this thread is writing or reading.
    static MESHES: RefCell<Vec<Arc<TriangleMesh>>> = const { RefCell::new(Vec::new()) };
}

/// Writes or reads one message, within which the meshes are numbered.
pub fn in_one_message<T>(work: impl FnOnce() -> T) -> T {
    MESHES.take();
    let result = work();
    MESHES.take();
    result
}

/// A mesh of a collider.
pub struct StoredCollisionMesh(Arc<TriangleMesh>);

/// A collision mesh as the JSON has it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeshJson {
    /// The vertices and the triangles, as base64 of little-endian `f32` and `u32` triples.
    Surface { vertices: String, triangles: String },
    /// The mesh of this number among those that the message has held so far.
    SameAs(usize),
}

impl From<&MeshSurface> for MeshJson {
    fn from(surface: &MeshSurface) -> Self {
        let coordinates = surface.vertices.iter().flatten();
        let vertices = coordinates.flat_map(|&x| (x as f32).to_le_bytes());
        let indices = surface.triangles.iter().flatten();
        let triangles = indices.flat_map(|index| index.to_le_bytes());
        Self::Surface {
            vertices: BASE64_STANDARD.encode(Vec::from_iter(vertices)),
            triangles: BASE64_STANDARD.encode(Vec::from_iter(triangles)),
        }
    }
}

/// Returns the triples of four-byte numbers that base64 text holds.
fn decode_triples<E: Error>(text: &str) -> Result<Vec<[[u8; 4]; 3]>, E> {
    let bytes = BASE64_STANDARD.decode(text).map_err(E::custom)?;
    let (numbers, _) = bytes.as_chunks();
    Ok(numbers.as_chunks().0.to_vec())
}

impl Serialize for StoredCollisionMesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = MESHES.with_borrow_mut(|meshes| {
            if let Some(number) = meshes.iter().position(|mesh| *mesh == self.0) {
                return MeshJson::SameAs(number);
            }
            meshes.push(self.0.clone());
            self.0.surface().into()
        });
        json.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StoredCollisionMesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match MeshJson::deserialize(deserializer)? {
            MeshJson::SameAs(number) => {
                let mesh = MESHES.with_borrow(|meshes| meshes.get(number).cloned());
                let missing = || D::Error::custom(format!("there is no mesh number {number}"));
                mesh.map(Self).ok_or_else(missing)
            }
            MeshJson::Surface {
                vertices,
                triangles,
            } => {
                let vertex =
                    |xyz: [[u8; 4]; 3]| Vec3::from(xyz.map(|x| f32::from_le_bytes(x).into()));
                let triangle = |indices: [[u8; 4]; 3]| indices.map(u32::from_le_bytes);
                let surface = MeshSurface {
                    vertices: decode_triples(&vertices)?.into_iter().map(vertex).collect(),
                    triangles: decode_triples(&triangles)?
                        .into_iter()
                        .map(triangle)
                        .collect(),
                };
                let mesh = Arc::new(TriangleMesh::try_from(surface).map_err(D::Error::custom)?);
                MESHES.with_borrow_mut(|meshes| meshes.push(mesh.clone()));
                Ok(Self(mesh))
            }
        }
    }
}

impl Stores<Arc<TriangleMesh>> for StoredCollisionMesh {
    fn store(mesh: &Arc<TriangleMesh>) -> Self {
        Self(mesh.clone())
    }

    fn load(&self) -> Arc<TriangleMesh> {
        self.0.clone()
    }
}
