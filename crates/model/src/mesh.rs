//! A mesh as the world keeps it: its true extent, and triangles few enough to send and draw.

use base64::prelude::{BASE64_STANDARD, Engine};
use lodestone_physics::Vec3;
use lodestone_physics::contact::{Collider, MeshError, convex_pieces};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// With three corners each, every vertex still has a 16-bit index.
const MAX_DRAWN_TRIANGLES: usize = 20_000;
/// Along the longest side, in the first try at simplifying.
const FINEST_CELLS: f64 = 256.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// In the file, which may be more than are drawn.
    pub triangle_count: usize,
    /// The corners of the bounding box.
    pub least: Vec3,
    pub most: Vec3,
    /// The vertices that are drawn, as base64 of three little-endian `f32` each.
    pub vertices: String,
    /// The triangles that are drawn, as base64 of three little-endian `u16` indices each.
    pub faces: String,
}

struct Indexed {
    vertices: Vec<Vec3>,
    faces: Vec<[usize; 3]>,
}

impl Mesh {
    /// `corners` holds three for each triangle.
    pub fn new(corners: Vec<Vec3>) -> Result<Self, String> {
        let Some(&first) = corners.first() else {
            return Err("the mesh has no triangles".into());
        };
        if !corners
            .iter()
            .flatten()
            .all(|value| (*value as f32).is_finite())
        {
            return Err("a vertex is not finite".into());
        }
        let (least, most) = corners.iter().fold((first, first), |(least, most), at| {
            (least.inf(at), most.sup(at))
        });
        let triangle_count = corners.len() / 3;
        let faces = (0..triangle_count)
            .map(|face| [3 * face, 3 * face + 1, 3 * face + 2])
            .collect();
        let whole = Indexed {
            vertices: corners,
            faces,
        }
        .merged(|vertex| vertex.map(f64::to_bits).into());
        let (mut drawn, mut cell_m) = (None, (most - least).max() / FINEST_CELLS);
        while drawn.as_ref().unwrap_or(&whole).faces.len() > MAX_DRAWN_TRIANGLES {
            drawn = Some(
                whole.merged(|vertex| ((vertex - least) / cell_m).map(|cells| cells as u64).into()),
            );
            cell_m *= 1.4;
        }
        let (vertices, faces) = drawn.unwrap_or(whole).packed();
        Ok(Self {
            triangle_count,
            least,
            most,
            vertices,
            faces,
        })
    }

    /// Equal meshes have equal ids.
    pub fn id(&self) -> String {
        let mut hasher = DefaultHasher::new();
        let bounds = self
            .least
            .iter()
            .chain(&self.most)
            .map(|bound| bound.to_bits())
            .collect::<Vec<_>>();
        (self.triangle_count, bounds, &self.vertices, &self.faces).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// Convex ones that fill it exactly. The error is why there are none.
    pub fn pieces(&self, scale: Vec3) -> Result<Vec<Collider>, String> {
        let corners = Vec::from_iter(
            self.corners()
                .iter()
                .map(|corner| corner.component_mul(&scale)),
        );
        let is_whole = self.triangle_count <= MAX_DRAWN_TRIANGLES;
        let pieces = if is_whole {
            convex_pieces(&corners)
        } else {
            Err(MeshError::TooFine(self.triangle_count))
        };
        pieces.map_err(|cause| cause.to_string())
    }

    /// Three for each triangle that is drawn.
    pub fn corners(&self) -> Vec<Vec3> {
        let [vertices, faces] = [&self.vertices, &self.faces]
            .map(|text| BASE64_STANDARD.decode(text).unwrap_or_default());
        let numbers: Vec<f64> = vertices
            .as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes).into())
            .collect();
        let vertex = |index: &[u8; 2]| {
            numbers
                .as_chunks::<3>()
                .0
                .get(usize::from(u16::from_le_bytes(*index)))
                .copied()
        };
        faces
            .as_chunks()
            .0
            .iter()
            .map(|index| vertex(index).unwrap_or_default().into())
            .collect()
    }
}

impl Indexed {
    /// The vertices of each cell become their mean. Faces that collapse or coincide go.
    fn merged(&self, cell_of: impl Fn(Vec3) -> [u64; 3]) -> Self {
        let (mut cells, mut sums) = (HashMap::new(), Vec::<(Vec3, f64)>::new());
        let merge = |&vertex: &Vec3| {
            let index = *cells.entry(cell_of(vertex)).or_insert(sums.len());
            sums.resize(cells.len(), Default::default());
            sums[index] = (sums[index].0 + vertex, sums[index].1 + 1.0);
            index
        };
        let (new_indices, mut seen) = (
            self.vertices.iter().map(merge).collect::<Vec<_>>(),
            HashSet::new(),
        );
        let faces = self
            .faces
            .iter()
            .map(|face| face.map(|index| new_indices[index]))
            .filter(|face| {
                let mut sorted = *face;
                sorted.sort_unstable();
                sorted[0] < sorted[1] && sorted[1] < sorted[2] && seen.insert(sorted)
            });
        Self {
            faces: faces.collect(),
            vertices: sums.into_iter().map(|(sum, count)| sum / count).collect(),
        }
    }

    /// Without the vertices that no face uses.
    fn packed(&self) -> (String, String) {
        let (mut numbers, mut vertices, mut faces) = (HashMap::new(), Vec::new(), Vec::new());
        for &index in self.faces.as_flattened() {
            let next = numbers.len() as u16;
            let number = numbers.entry(index).or_insert_with(|| {
                vertices.extend(
                    self.vertices[index]
                        .iter()
                        .flat_map(|&value| (value as f32).to_le_bytes()),
                );
                next
            });
            faces.extend(number.to_le_bytes());
        }
        (
            BASE64_STANDARD.encode(vertices),
            BASE64_STANDARD.encode(faces),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn a_fine_sphere_is_drawn_with_fewer_triangles_and_keeps_its_volume() {
        let at = |row: u32, column: u32| {
            let (polar, around) = (f64::from(row) * PI / 200.0, f64::from(column) * PI / 200.0);
            Vec3::new(
                polar.sin() * around.cos(),
                polar.sin() * around.sin(),
                polar.cos(),
            )
        };
        let quads = (0..200).flat_map(|row| (0..400).map(move |column| (row, column)));
        let corners = quads.flat_map(|(r, c)| {
            [
                at(r, c),
                at(r + 1, c),
                at(r + 1, c + 1),
                at(r, c),
                at(r + 1, c + 1),
                at(r, c + 1),
            ]
        });
        let mesh = Mesh::new(corners.collect()).unwrap();
        let drawn = mesh.corners();
        assert_eq!((mesh.triangle_count, mesh.most.z), (160_000, 1.0));
        assert!((MAX_DRAWN_TRIANGLES / 3..=MAX_DRAWN_TRIANGLES).contains(&(drawn.len() / 3)));
        let volume: f64 = drawn
            .as_chunks()
            .0
            .iter()
            .map(|[a, b, c]| a.dot(&b.cross(c)) / 6.0)
            .sum();
        assert!((volume / (4.0 * PI / 3.0) - 1.0).abs() < 0.01, "{volume}");
    }
}
