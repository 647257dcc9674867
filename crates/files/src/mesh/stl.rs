//! Reads binary and ASCII STL, after normalising what the `stl_io` crate would refuse.

use super::MeshFormatError;
use super::surface::{Corner, MAX_TRIANGLES, PLAIN, Surface, TooManyTriangles};
use encoding_rs::UTF_8;
use std::io::Cursor;

const TITLE_BYTES: usize = 80;
const TRIANGLE_BYTES: u64 = 50;

/// Adds the triangles of an STL file to `surface`.
pub fn read(mut bytes: Vec<u8>, surface: &mut Surface) -> Result<(), MeshFormatError> {
    match binary_triangle_count(&bytes) {
        Some(count) if count as usize > MAX_TRIANGLES => return Err(TooManyTriangles.into()),
        // A binary file's title may start with "solid", which would make it pass for ASCII.
        Some(_) => bytes[..TITLE_BYTES].fill(0),
        None => bytes = normalise_ascii(&UTF_8.decode(&bytes).0)?.into_bytes(),
    }
    let mut reader = Cursor::new(bytes);
    let at_facet = |facet| move |cause| MeshFormatError::Stl { facet, cause };
    let triangles = stl_io::create_stl_reader(&mut reader).map_err(at_facet(1))?;
    for (triangle, facet) in triangles.zip(1..) {
        let corners = triangle
            .map_err(at_facet(facet))?
            .vertices
            .map(|vertex| Corner {
                position: vertex.0.map(f64::from).into(),
                ..Corner::default()
            });
        surface.add(corners, PLAIN)?;
    }
    Ok(())
}

/// A binary file holds as many triangles as its header counts. Text that is read as a count
/// promises far more than the size limit allows.
fn binary_triangle_count(bytes: &[u8]) -> Option<u32> {
    let (count, triangles) = bytes.get(TITLE_BYTES..)?.split_first_chunk()?;
    let count = u32::from_le_bytes(*count);
    (u64::from(count) * TRIANGLE_BYTES <= triangles.len() as u64).then_some(count)
}

/// Exporters write capitals, nameless or several solids, and NaN normals. This removes them all.
fn normalise_ascii(text: &str) -> Result<String, MeshFormatError> {
    let starts_with = |line: &str, word: &str| {
        line.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let text = text.trim();
    let lines = text.split(['\r', '\n']).map(str::trim_ascii);
    let last_line = lines.clone().next_back().unwrap_or_default();
    if !starts_with(text, "solid") || !starts_with(last_line, "endsolid") {
        return Err(MeshFormatError::StlCutShort);
    }
    let mut plain = String::from("solid mesh\n");
    let mut facets = 0;
    for line in lines.filter(|line| !line.is_empty()) {
        if starts_with(line, "facet") {
            plain.push_str("facet normal 0 0 0\n");
            facets += 1;
            if facets > MAX_TRIANGLES {
                return Err(TooManyTriangles.into());
            }
        } else if !starts_with(line, "solid") && !starts_with(line, "endsolid") {
            plain.extend([line, "\n"]);
        }
    }
    plain.make_ascii_lowercase();
    Ok(plain + "endsolid\n")
}
