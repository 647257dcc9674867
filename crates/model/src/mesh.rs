//! A mesh as the world keeps it: its true extent, and triangles few enough to send and draw.

use crate::{FilePaint, MeshPaint};
use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use lodestone_physics::Vec3;
use serde::{Deserialize, Serialize};
use std::hash::{DefaultHasher, Hash, Hasher};

/// With three corners each, every vertex of this many triangles still has a 16-bit index.
const MAX_DRAWN_TRIANGLES: usize = 20_000;
/// The number of grid cells along the longest side, in the first try at simplifying.
const FINEST_CELLS: f64 = 256.0;

/// A triangle mesh, simplified if its file has too many triangles to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// The number of triangles in the file, which may be more than are drawn.
    pub triangle_count: usize,
    /// The corner of the bounding box with the lowest coordinates.
    pub min: Vec3,
    /// The corner of the bounding box with the highest coordinates.
    pub max: Vec3,
    /// The vertices that are drawn, as base64 of three little-endian `f32` each.
    pub vertices: String,
    /// The triangles that are drawn, as base64 of three little-endian `u16` indices each.
    pub faces: String,
    /// The colours and textures of the faces, if the file gives any.
    pub paint: Option<MeshPaint>,
}

/// Why a list of corners is not a mesh.
#[derive(Debug, thiserror::Error)]
pub enum InvalidMesh {
    /// The list is empty.
    #[error("the mesh has no triangles")]
    Empty,
    /// A coordinate is NaN, or too large for an `f32`.
    #[error("a vertex is not finite")]
    NotFinite,
}

impl Mesh {
    /// Builds a mesh from triangles, and from the colours and textures that their file gives them.
    pub fn painted(triangles: &[[Vec3; 3]], paint: &FilePaint) -> Result<Self, InvalidMesh> {
        let corners = triangles.as_flattened();
        let first = *corners.first().ok_or(InvalidMesh::Empty)?;
        if !corners.iter().flatten().all(|&x| (x as f32).is_finite()) {
            return Err(InvalidMesh::NotFinite);
        }
        let min = corners.iter().fold(first, |min, corner| min.inf(corner));
        let max = corners.iter().fold(first, |max, corner| max.sup(corner));
        let triangle_count = triangles.len();
        let faces = (0..triangle_count).map(|triangle| Face {
            vertices: [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
            triangle,
        });
        let separate = IndexedMesh {
            vertices: corners.to_vec(),
            faces: faces.collect(),
        };
        let welded = separate.clustered(|vertex| vertex.map(f64::to_bits).into());
        drop(separate);
        let mut drawn = welded.simplified(min, max);
        drawn.faces.sort_by_key(|face| {
            paint
                .triangles
                .get(face.triangle)
                .map(|paint| paint.material)
        });
        let (vertices, faces) = drawn.packed();
        Ok(Self {
            triangle_count,
            min,
            max,
            vertices: BASE64_STANDARD.encode(vertices),
            faces: BASE64_STANDARD.encode(faces),
            paint: paint.select(drawn.faces.iter().map(|face| face.triangle)),
        })
    }

    /// Returns a hash of the mesh's contents, so that equal meshes have equal ids.
    pub fn id(&self) -> String {
        let bounds = self.min.iter().chain(&self.max);
        let bounds: Vec<u64> = bounds.map(|bound| bound.to_bits()).collect();
        let mut hasher = DefaultHasher::new();
        (self.triangle_count, bounds, &self.vertices, &self.faces).hash(&mut hasher);
        if let Some(paint) = &self.paint {
            serde_json::json!(paint).to_string().hash(&mut hasher);
        }
        format!("{:016x}", hasher.finish())
    }

    /// Returns three corners for each triangle that is drawn.
    pub fn corners(&self) -> Vec<Vec3> {
        let vertex_bytes = BASE64_STANDARD.decode(&self.vertices).unwrap_or_default();
        let face_bytes = BASE64_STANDARD.decode(&self.faces).unwrap_or_default();
        let mut coordinates = Vec::new();
        for &bytes in vertex_bytes.as_chunks().0 {
            coordinates.push(f64::from(f32::from_le_bytes(bytes)));
        }
        let (vertices, _) = coordinates.as_chunks::<3>();
        let mut corners = Vec::new();
        for &bytes in face_bytes.as_chunks().0 {
            let index = usize::from(u16::from_le_bytes(bytes));
            corners.push(vertices.get(index).copied().unwrap_or_default().into());
        }
        corners
    }
}

/// Triangles that refer to their vertices by index.
struct IndexedMesh {
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
}

/// A face of an [`IndexedMesh`].
struct Face {
    vertices: [usize; 3],
    /// The index of the file's triangle that it comes from, and whose paint it has.
    triangle: usize,
}

impl IndexedMesh {
    /// Simplifies by vertex clustering, on ever coarser grids, until few enough faces are left.
    fn simplified(self, min: Vec3, max: Vec3) -> Self {
        if self.faces.len() <= MAX_DRAWN_TRIANGLES {
            return self;
        }
        let mut cell_m = (max - min).max() / FINEST_CELLS;
        loop {
            let coarse =
                self.clustered(|vertex| ((vertex - min) / cell_m).map(|x| x as u64).into());
            if coarse.faces.len() <= MAX_DRAWN_TRIANGLES {
                return coarse;
            }
            cell_m *= 1.4;
        }
    }

    /// Replaces the vertices of each cell by their mean, and drops faces that collapse or coincide.
    fn clustered(&self, cell_of: impl Fn(Vec3) -> [u64; 3]) -> Self {
        let mut cells = HashMap::default();
        let mut vertices = Vec::new();
        let mut counts = Vec::new();
        let mut new_indices = Vec::with_capacity(self.vertices.len());
        for &vertex in &self.vertices {
            let index = *cells.entry(cell_of(vertex)).or_insert(vertices.len());
            vertices.resize(cells.len(), Vec3::zeros());
            counts.resize(cells.len(), 0.0);
            vertices[index] += vertex;
            counts[index] += 1.0;
            new_indices.push(index);
        }
        for (sum, count) in vertices.iter_mut().zip(counts) {
            *sum /= count;
        }
        let mut seen = HashSet::default();
        let mut faces = Vec::new();
        for face in &self.faces {
            let face = Face {
                vertices: face.vertices.map(|index| new_indices[index]),
                triangle: face.triangle,
            };
            let mut sorted = face.vertices;
            sorted.sort_unstable();
            if sorted[0] < sorted[1] && sorted[1] < sorted[2] && seen.insert(sorted) {
                faces.push(face);
            }
        }
        Self { vertices, faces }
    }

    /// Returns the bytes of the vertices and of the faces, without vertices that no face uses.
    fn packed(&self) -> (Vec<u8>, Vec<u8>) {
        let mut used = IndexSet::new();
        let mut faces = Vec::new();
        for index in self.faces.iter().flat_map(|face| face.vertices) {
            let (packed_index, _) = used.insert_full(index);
            faces.extend((packed_index as u16).to_le_bytes());
        }
        let coordinates = used.iter().flat_map(|&index| &self.vertices[index]);
        let vertices = coordinates.flat_map(|&x| (x as f32).to_le_bytes());
        (vertices.collect(), faces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn a_fine_sphere_is_drawn_with_fewer_triangles_and_keeps_its_volume() {
        let point = |row: u32, column: u32| {
            let polar = f64::from(row) * PI / 200.0;
            let azimuth = f64::from(column) * PI / 200.0;
            let radius = polar.sin();
            Vec3::new(radius * azimuth.cos(), radius * azimuth.sin(), polar.cos())
        };
        let mut corners = Vec::new();
        for row in 0..200 {
            for column in 0..400 {
                for (down, across) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
                    corners.push(point(row + down, column + across));
                }
            }
        }
        let mesh = Mesh::painted(corners.as_chunks().0, &FilePaint::default()).unwrap();
        let drawn = mesh.corners();
        assert_eq!((mesh.triangle_count, mesh.max.z), (160_000, 1.0));
        assert!((MAX_DRAWN_TRIANGLES / 3..=MAX_DRAWN_TRIANGLES).contains(&(drawn.len() / 3)));
        let tetrahedra = drawn.as_chunks().0.iter();
        let volume: f64 = tetrahedra.map(|[a, b, c]| a.dot(&b.cross(c)) / 6.0).sum();
        assert!((volume / (4.0 * PI / 3.0) - 1.0).abs() < 0.01, "{volume}");
    }
}
