//! Reads Wavefront OBJ with the `tobj` crate.

use super::MeshFormatError;
use encoding_rs::UTF_8;
use lodestone_physics::Vec3;

/// Returns three corners for each triangle of an OBJ file. Polygons are split into triangles.
pub fn corners(bytes: &[u8]) -> Result<Vec<Vec3>, MeshFormatError> {
    let shape = vertices_and_faces(&UTF_8.decode(bytes).0)?;
    let options = tobj::LoadOptions {
        triangulate: true,
        ..Default::default()
    };
    let no_materials = |_: &_| Ok(Default::default());
    let (models, _) = tobj::load_obj_buf(&mut shape.as_bytes(), &options, no_materials)
        .map_err(MeshFormatError::Obj)?;
    let mut corners = Vec::new();
    for tobj::Model { mesh, .. } in models {
        for index in mesh.indices {
            let position = &mesh.positions[3 * index as usize..][..3];
            corners.push(Vec3::from_column_slice(position));
        }
    }
    Ok(corners)
}

/// Keeps only the shape, so that materials, textures and normals cannot make a file unreadable.
fn vertices_and_faces(text: &str) -> Result<String, MeshFormatError> {
    let joined_lines = text.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut shape = String::new();
    for line in joined_lines.split(['\r', '\n']) {
        let without_comment = line.split('#').next().unwrap_or_default();
        let words: Vec<&str> = without_comment.split_whitespace().collect();
        match words[..] {
            ["v" | "f", ..] if words.len() < 4 => return Err(MeshFormatError::ObjCutShort),
            ["v", x, y, z, ..] => shape.extend(["v ", x, " ", y, " ", z, "\n"]),
            ["f", ..] => {
                for word in words {
                    // A corner is written as vertex/texture/normal.
                    shape.extend([word.split('/').next().unwrap_or(word), " "]);
                }
                shape.push('\n');
            }
            _ => {}
        }
    }
    Ok(shape)
}
