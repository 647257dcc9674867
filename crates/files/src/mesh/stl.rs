//! Reads binary and ASCII STL, after normalising what the `stl_io` crate would refuse.

use super::MeshFormatError;
use encoding_rs::UTF_8;
use lodestone_physics::Vec3;
use std::io::Cursor;

const TITLE_BYTES: usize = 80;
const TRIANGLE_BYTES: u64 = 50;

/// Returns three corners for each triangle of an STL file.
pub fn corners(mut bytes: Vec<u8>) -> Result<Vec<Vec3>, MeshFormatError> {
    if is_binary(&bytes) {
        // A binary file's title may start with "solid", which would make it pass for ASCII.
        bytes[..TITLE_BYTES].fill(0);
    } else {
        bytes = normalise_ascii(&UTF_8.decode(&bytes).0)?.into_bytes();
    }
    let mut reader = Cursor::new(bytes);
    let mut corners = Vec::new();
    for triangle in stl_io::create_stl_reader(&mut reader).map_err(MeshFormatError::Stl)? {
        for vertex in triangle.map_err(MeshFormatError::Stl)?.vertices {
            corners.push(vertex.0.map(f64::from).into());
        }
    }
    Ok(corners)
}

/// A binary file holds as many triangles as its header counts. Text that is read as a count
/// promises far more than the size limit allows.
fn is_binary(bytes: &[u8]) -> bool {
    let after_title = bytes.get(TITLE_BYTES..).unwrap_or_default();
    let Some((count, triangles)) = after_title.split_first_chunk() else {
        return false;
    };
    u64::from(u32::from_le_bytes(*count)) * TRIANGLE_BYTES <= triangles.len() as u64
}

/// Exporters write capitals, nameless or several solids, and NaN normals. This removes them all.
fn normalise_ascii(text: &str) -> Result<String, MeshFormatError> {
    let text = text.trim().to_ascii_lowercase();
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let last_line = text.lines().next_back().unwrap_or_default();
    if !text.starts_with("solid") || !last_line.trim().starts_with("endsolid") {
        return Err(MeshFormatError::StlCutShort);
    }
    let mut plain = String::from("solid mesh\n");
    for line in text.lines().map(str::trim) {
        if line.starts_with("facet") {
            plain.push_str("facet normal 0 0 0\n");
        } else if !line.starts_with("solid") && !line.starts_with("endsolid") {
            plain.extend([line, "\n"]);
        }
    }
    Ok(plain + "endsolid\n")
}
