//! Reads the triangles of a COLLADA `<geometry>`. Lines and normals are passed over.

use super::{ColladaError, ElementFault, Library, child, children, descendant, number, words};
use crate::mesh::surface::{Corner, MAX_TRIANGLES, TooManyTriangles};
use crate::mesh::{MeshFormatError, polygon};
use roxmltree::{Node, NodeId};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

const FACE_ELEMENTS: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];

/// Triangles that share a material.
pub struct Primitive<'a> {
    /// The name by which an instance of the geometry binds a material to them.
    pub symbol: Option<&'a str>,
    /// The triangles, in the geometry's frame and the file's unit.
    pub triangles: Vec<[Corner; 3]>,
}

/// The numbers of a `<source>`, which are read in tuples.
struct Source {
    numbers: Vec<f64>,
    offset: usize,
    stride: usize,
}

impl Source {
    fn read(source: Node, default_stride: usize) -> Result<Self, ColladaError> {
        let array = child(source, "float_array")
            .ok_or_else(|| ElementFault::Lacks("<float_array>").at(source))?;
        let accessor = descendant(source, "accessor").unwrap_or(source);
        Ok(Self {
            numbers: words(array, number)?,
            offset: whole_attribute(accessor, "offset", 0)?,
            stride: whole_attribute(accessor, "stride", default_stride)?,
        })
    }

    fn tuple<const N: usize>(&self, index: usize) -> Option<[f64; N]> {
        let start = index.checked_mul(self.stride)?.checked_add(self.offset)?;
        self.numbers.get(start..)?.first_chunk().copied()
    }
}

/// A source, and which of each corner's indices refers to it.
struct Input {
    source: Rc<Source>,
    offset: usize,
}

/// How the indices of a primitive become corners.
struct CornerLayout {
    indices_per_corner: usize,
    positions: Input,
    texture_coordinates: Option<Input>,
}

/// Returns the primitives of a geometry that have faces.
pub(super) fn read<'a>(
    geometry: Node<'a, 'a>,
    library: &Library<'a>,
) -> Result<Vec<Primitive<'a>>, MeshFormatError> {
    let mut sources = HashMap::new();
    let mut primitives = Vec::new();
    let mut triangle_count = 0;
    for element in children(geometry, "mesh").flat_map(|mesh| mesh.children()) {
        let has_faces = child(element, "p").or(child(element, "ph")).is_some();
        if !FACE_ELEMENTS.contains(&element.tag_name().name()) || !has_faces {
            continue;
        }
        let layout = CornerLayout::read(element, library, &mut sources)?;
        let triangles = layout.triangles(element)?;
        triangle_count += triangles.len();
        if triangle_count > MAX_TRIANGLES {
            return Err(TooManyTriangles.into());
        }
        let symbol = element.attribute("material");
        primitives.push(Primitive { symbol, triangles });
    }
    Ok(primitives)
}

impl CornerLayout {
    fn read<'a>(
        primitive: Node<'a, 'a>,
        library: &Library<'a>,
        sources: &mut HashMap<NodeId, Rc<Source>>,
    ) -> Result<Self, ColladaError> {
        let mesh = primitive.parent().unwrap_or(primitive);
        let mut inputs = Vec::new();
        let mut indices_per_corner = 1;
        for input in children(primitive, "input") {
            let offset = whole_attribute(input, "offset", 0)?;
            indices_per_corner = offset.saturating_add(1).max(indices_per_corner);
            if input.attribute("semantic") == Some("VERTEX") {
                let shared =
                    children(mesh, "vertices").flat_map(|vertices| children(vertices, "input"));
                inputs.extend(shared.map(|shared| (shared, offset)));
            } else {
                inputs.push((input, offset));
            }
        }
        let mut read_input = |semantic: &'static str, stride| {
            let lacking = || ElementFault::Lacks(semantic).at(primitive);
            let found = inputs
                .iter()
                .find(|(input, _)| input.attribute("semantic") == Some(semantic));
            let Some(&(input, offset)) = found else {
                return Ok(None);
            };
            // Exporters repeat the ids of sources, so the geometry's own come first.
            let id = input
                .attribute("source")
                .map(|url| url.trim_start_matches('#'));
            let own = children(mesh, "source").find(|source| source.attribute("id") == id);
            let element = own.or(library.get("source", id)).ok_or_else(lacking)?;
            let source = match sources.entry(element.id()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(Source::read(element, stride)?.into()).clone(),
            };
            Ok::<_, ColladaError>(Some(Input { source, offset }))
        };
        Ok(Self {
            indices_per_corner,
            positions: read_input("POSITION", 3)?
                .ok_or_else(|| ElementFault::Lacks("POSITION").at(primitive))?,
            texture_coordinates: read_input("TEXCOORD", 2).unwrap_or(None),
        })
    }

    fn triangles(&self, primitive: Node) -> Result<Vec<[Corner; 3]>, MeshFormatError> {
        let mut triangles = Vec::new();
        for list in children(primitive, "p") {
            let corners = self.corners(list)?;
            match primitive.tag_name().name() {
                "triangles" => match corners.as_chunks() {
                    (whole, []) => triangles.extend_from_slice(whole),
                    _ => return Err(ElementFault::Count.at(list).into()),
                },
                "polylist" => cut_polylist(primitive, &corners, &mut triangles)?,
                "tristrips" => triangles.extend(polygon::strip(&corners)),
                "trifans" => triangles.extend(polygon::fan(&corners)),
                _ => polygon::triangulate(&corners, &[], &mut triangles),
            }
            if triangles.len() > MAX_TRIANGLES {
                return Err(TooManyTriangles.into());
            }
        }
        for holed in children(primitive, "ph") {
            let outline = child(holed, "p").ok_or_else(|| ElementFault::Lacks("<p>").at(holed))?;
            let mut corners = self.corners(outline)?;
            let mut hole_starts = Vec::new();
            for hole in children(holed, "h") {
                let rim = self.corners(hole)?;
                if rim.len() >= 3 {
                    hole_starts.push(corners.len());
                    corners.extend(rim);
                }
            }
            polygon::triangulate(&corners, &hole_starts, &mut triangles);
        }
        Ok(triangles)
    }

    /// Returns the corners that a list of indices names.
    fn corners(&self, list: Node) -> Result<Vec<Corner>, MeshFormatError> {
        // Some exporters write -1 for a texture coordinate or a normal that is missing.
        let indices = words(list, |word| {
            word.parse::<isize>().ok().map(isize::cast_unsigned)
        })?;
        if indices.len() % self.indices_per_corner != 0 {
            return Err(ElementFault::Count.at(list).into());
        }
        if indices.len() / self.indices_per_corner > 3 * MAX_TRIANGLES {
            return Err(TooManyTriangles.into());
        }
        let mut corners = Vec::new();
        for corner in indices.chunks_exact(self.indices_per_corner) {
            let index = corner[self.positions.offset];
            let position = self.positions.source.tuple::<3>(index);
            let position = position.ok_or_else(|| ElementFault::IndexOutOfRange(index).at(list))?;
            let in_texture = self
                .texture_coordinates
                .as_ref()
                .and_then(|input| input.source.tuple(corner[input.offset]));
            corners.push(Corner {
                position: position.into(),
                texture_coordinates: in_texture.unwrap_or([0.0; 2]).map(|part| part as f32),
            });
        }
        Ok(corners)
    }
}

/// Cuts the polygons of a `<polylist>`, whose `<vcount>` says how many corners each has.
fn cut_polylist(
    polylist: Node,
    mut corners: &[Corner],
    triangles: &mut Vec<[Corner; 3]>,
) -> Result<(), ColladaError> {
    let counts =
        child(polylist, "vcount").ok_or_else(|| ElementFault::Lacks("<vcount>").at(polylist))?;
    for count in words(counts, |word| word.parse::<usize>().ok())? {
        let face = corners
            .split_off(..count)
            .ok_or_else(|| ElementFault::Count.at(polylist))?;
        polygon::triangulate(face, &[], triangles);
    }
    Ok(())
}

fn whole_attribute(element: Node, name: &str, default: usize) -> Result<usize, ColladaError> {
    let Some(word) = element.attribute(name) else {
        return Ok(default);
    };
    let parsed = word.trim().parse::<u32>();
    parsed
        .map(|whole| whole as usize)
        .map_err(|_| ElementFault::NotANumber(word.into()).at(element))
}
