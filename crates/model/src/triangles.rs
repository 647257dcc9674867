//! Every triangle of a mesh file, packed so that a bag can hold it.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use lodestone_physics::Vec3;
use serde::{Deserialize, Serialize};

/// Triangles that read back to the last bit, in the order and winding in which they were given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedTriangles {
    /// The distinct vertices, as base64 of three little-endian `f64` each.
    pub vertices: String,
    /// The triangles, as base64 of three little-endian `u32` indices each.
    pub faces: String,
}

impl PackedTriangles {
    /// Packs triangles. A vertex that several of them share is kept once.
    pub fn new(triangles: &[[Vec3; 3]]) -> Self {
        let mut vertices: IndexSet<[[u8; 8]; 3], RandomState> = IndexSet::default();
        let mut faces = Vec::new();
        for corner in triangles.as_flattened() {
            let bytes = [corner.x, corner.y, corner.z].map(f64::to_le_bytes);
            let (index, _) = vertices.insert_full(bytes);
            faces.extend((index as u32).to_le_bytes());
        }
        let coordinates: Vec<[u8; 8]> = vertices.into_iter().flatten().collect();
        Self {
            vertices: BASE64_STANDARD.encode(coordinates.as_flattened()),
            faces: BASE64_STANDARD.encode(faces),
        }
    }

    /// Returns the triangles, or `None` if the text is damaged, as it may be in a bag.
    pub fn unpack(&self) -> Option<Vec<[Vec3; 3]>> {
        let vertex_bytes = BASE64_STANDARD.decode(&self.vertices).ok()?;
        let face_bytes = BASE64_STANDARD.decode(&self.faces).ok()?;
        let (vertices, _) = vertex_bytes.as_chunks::<8>().0.as_chunks::<3>();
        let (faces, _) = face_bytes.as_chunks::<4>().0.as_chunks::<3>();
        let corner = |index: [u8; 4]| {
            let bytes = vertices.get(u32::from_le_bytes(index) as usize)?;
            let vertex = Vec3::from(bytes.map(f64::from_le_bytes));
            vertex.iter().all(|x| x.is_finite()).then_some(vertex)
        };
        let triangle = |&[a, b, c]: &[[u8; 4]; 3]| Some([corner(a)?, corner(b)?, corner(c)?]);
        faces.iter().map(triangle).collect()
    }
}
