//! Reads Wavefront OBJ. Only a fault in a vertex or a face makes a file unreadable, and never one
//! in a material, a texture or a normal.

use super::surface::{Corner, PLAIN, Surface};
use super::textures::{PaintError, find_file};
use super::{MeshFormatError, contents, polygon};
use encoding_rs::UTF_8;
use lodestone_model::MeshMaterial;
use lodestone_physics::Vec3;
use std::collections::HashMap;
use std::path::PathBuf;

const MAX_MTL_BYTES: u64 = 4 << 20;

/// What is wrong with a line of an OBJ file.
#[derive(Debug, thiserror::Error)]
pub enum ObjError {
    /// A vertex has fewer than three coordinates, or the file ends inside a face.
    #[error("a vertex or face is cut short")]
    CutShort,
    /// A coordinate is not a number.
    #[error("'{0:.40}' is not a number")]
    NotANumber(String),
    /// A face refers to a vertex that the lines above it do not give.
    #[error("there is no vertex '{0:.40}'")]
    NoSuchVertex(String),
}

/// A material of an MTL file, which is added to the surface once a face has it.
struct LibraryMaterial {
    material: tobj::Material,
    library: PathBuf,
    index: Option<u32>,
}

/// Adds the triangles of an OBJ file to `surface`. Polygons are cut into triangles.
pub fn read(bytes: Vec<u8>, surface: &mut Surface) -> Result<(), MeshFormatError> {
    let text = UTF_8.decode(&bytes).0;
    let mut vertices = Vertices::default();
    let mut library = HashMap::new();
    let mut material = PLAIN;
    let mut corners = Vec::new();
    let mut triangles = Vec::new();
    let mut statement = String::new();
    let lines = text.lines().flat_map(|text| text.split('\r'));
    let unfinished_line = (!text.ends_with(['\r', '\n'])).then(|| lines.clone().count());
    for (text, line) in lines.zip(1..) {
        if let Some(continued) = text.strip_suffix('\\') {
            statement.extend([continued, " "]);
            continue;
        }
        statement.push_str(text);
        let at_line = |cause| MeshFormatError::Obj { line, cause };
        let (keyword, rest) = split_statement(&statement);
        let words = rest
            .split('#')
            .next()
            .unwrap_or_default()
            .split_whitespace();
        match keyword {
            "v" => vertices.add_position(words).map_err(at_line)?,
            "vt" => vertices.add_texture_coordinates(words),
            "f" => {
                corners.clear();
                for word in words {
                    corners.push(vertices.corner(word).map_err(at_line)?);
                }
                // Old exporters write a loose edge as a face of two corners, which has no triangle.
                if corners.len() < 3 && Some(line) == unfinished_line {
                    return Err(at_line(ObjError::CutShort));
                }
                polygon::triangulate(&corners, &[], &mut triangles);
                for triangle in triangles.drain(..) {
                    surface.add(triangle, material)?;
                }
            }
            "mtllib" => add_libraries(rest, surface, &mut library),
            "usemtl" => {
                material = library
                    .get_mut(rest)
                    .map_or(PLAIN, |entry| entry.index(surface))
            }
            _ => {}
        }
        statement.clear();
    }
    Ok(())
}

fn split_statement(statement: &str) -> (&str, &str) {
    let statement = statement.trim();
    let (keyword, rest) = statement
        .split_once(char::is_whitespace)
        .unwrap_or((statement, ""));
    (keyword, rest.trim_start())
}

/// The positions and texture coordinates so far, which faces refer to by number.
#[derive(Default)]
struct Vertices {
    positions: Vec<Vec3>,
    texture_coordinates: Vec<[f32; 2]>,
}

impl Vertices {
    fn add_position<'a>(
        &mut self,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<(), ObjError> {
        let mut position = Vec3::zeros();
        for coordinate in &mut position {
            let word = words.next().ok_or(ObjError::CutShort)?;
            *coordinate = word
                .parse()
                .map_err(|_| ObjError::NotANumber(word.into()))?;
        }
        self.positions.push(position);
        Ok(())
    }

    fn add_texture_coordinates<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) {
        let mut next = || {
            words
                .next()
                .and_then(|word| word.parse().ok())
                .unwrap_or(0.0)
        };
        self.texture_coordinates.push([next(), next()]);
    }

    /// Returns the corner that is written as vertex/texture/normal.
    fn corner(&self, word: &str) -> Result<Corner, ObjError> {
        let mut numbers = word.split('/');
        let position = numbered(&self.positions, numbers.next());
        Ok(Corner {
            position: position.ok_or_else(|| ObjError::NoSuchVertex(word.into()))?,
            texture_coordinates: numbered(&self.texture_coordinates, numbers.next())
                .unwrap_or_default(),
        })
    }
}

/// Returns the item with this number, which counts from 1, or back from the end if it is negative.
fn numbered<T: Copy>(items: &[T], number: Option<&str>) -> Option<T> {
    let number: isize = number?.parse().ok()?;
    let index = if number < 0 {
        items.len().checked_add_signed(number)?
    } else {
        number.unsigned_abs().checked_sub(1)?
    };
    items.get(index).copied()
}

/// Reads the MTL files of an `mtllib` statement: one whose name may have spaces, or several.
fn add_libraries(
    names: &str,
    surface: &mut Surface,
    library: &mut HashMap<String, LibraryMaterial>,
) {
    let is_listed = |word: &str| word.to_lowercase().ends_with(".mtl");
    let is_one_file = !names.split_whitespace().all(is_listed);
    let names = if is_one_file {
        vec![names]
    } else {
        names.split_whitespace().collect()
    };
    for name in names {
        match read_library(name, surface) {
            Ok(entries) => {
                library.extend(entries.map(|entry| (entry.material.name.clone(), entry)))
            }
            Err(fault) => surface.textures.report(fault),
        }
    }
}

fn read_library(
    name: &str,
    surface: &Surface,
) -> Result<impl Iterator<Item = LibraryMaterial> + use<>, PaintError> {
    let path = find_file(name, surface.path)?;
    let bytes = contents(&path, MAX_MTL_BYTES)
        .map_err(|cause| PaintError::Unreadable(name.into(), cause))?;
    let mut drawn = String::new();
    for line in UTF_8.decode(&bytes).0.split(['\r', '\n']) {
        if ["newmtl", "Kd", "d", "map_Kd"].contains(&split_statement(line).0) {
            drawn.extend([line, "\n"]);
        }
    }
    let (materials, _) = tobj::load_mtl_buf(&mut drawn.as_bytes())
        .map_err(|cause| PaintError::Mtl(name.into(), cause))?;
    Ok(materials.into_iter().map(move |material| LibraryMaterial {
        material,
        library: path.clone(),
        index: None,
    }))
}

impl LibraryMaterial {
    /// Returns the material's index in `surface`.
    fn index(&mut self, surface: &mut Surface) -> u32 {
        *self.index.get_or_insert_with(|| {
            let texture = self
                .material
                .diffuse_texture
                .as_deref()
                .and_then(|statement| {
                    // Options, such as `-s 1 1 1`, come before the file's name.
                    let last_word = statement.split_whitespace().next_back()?;
                    let name = if statement.starts_with('-') {
                        last_word
                    } else {
                        statement
                    };
                    surface.textures.add_file(name, &self.library)
                });
            // Exporters leave a grey or a black beside a texture, which is not meant to tint it.
            let diffuse = texture.map(|_| [1.0; 3]).or(self.material.diffuse);
            let opacity = self
                .material
                .dissolve
                .filter(|opacity| *opacity > 0.0)
                .unwrap_or(1.0);
            let colour = diffuse.map(|[red, green, blue]| [red, green, blue, opacity]);
            surface.add_material(MeshMaterial { colour, texture })
        })
    }
}
