//! Reads STL, OBJ and COLLADA files. Each reader returns three corners for each triangle.

mod collada;
mod obj;
mod stl;
#[cfg(test)]
mod tests;

use lodestone_input::read_file_limited;
use lodestone_model::{InvalidMesh, Mesh};
use lodestone_physics::Vec3;
use std::path::{Path, PathBuf};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A mesh file that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct MeshFileError {
    path: PathBuf,
    cause: MeshFormatError,
}

#[derive(Debug, thiserror::Error)]
enum MeshFormatError {
    #[error("only STL, OBJ and COLLADA meshes are read")]
    UnknownFormat,
    #[error("not a file")]
    NotAFile,
    #[error("the file is empty")]
    Empty,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("cut short, or not an STL file")]
    StlCutShort,
    #[error("not valid STL: {:.120}", .0.to_string())]
    Stl(std::io::Error),
    #[error("a vertex or face is cut short")]
    ObjCutShort,
    #[error("not valid OBJ: {0}")]
    Obj(tobj::LoadError),
    #[error("not valid COLLADA: {:.120}", .0.to_string())]
    Collada(collada::ColladaError),
    #[error(transparent)]
    Invalid(#[from] InvalidMesh),
}

/// What a mesh file holds.
#[derive(Debug)]
pub struct MeshContents {
    /// Every triangle, in metres, and in the file's order and winding.
    pub triangles: Vec<[Vec3; 3]>,
    /// The mesh as it is drawn.
    pub drawn: Mesh,
}

/// Reads a mesh in the format that the file's extension names.
pub fn read(path: &Path) -> Result<MeshContents, MeshFileError> {
    read_by_extension(path).map_err(|cause| MeshFileError {
        path: path.into(),
        cause,
    })
}

fn read_by_extension(path: &Path) -> Result<MeshContents, MeshFormatError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let corners = match extension.to_str() {
        Some("stl") => stl::corners(contents(path)?)?,
        Some("obj") => obj::corners(&contents(path)?)?,
        Some("dae") => collada::corners(&contents(path)?).map_err(MeshFormatError::Collada)?,
        _ => return Err(MeshFormatError::UnknownFormat),
    };
    Ok(MeshContents {
        triangles: corners.as_chunks().0.to_vec(),
        drawn: Mesh::new(corners)?,
    })
}

fn contents(path: &Path) -> Result<Vec<u8>, MeshFormatError> {
    // Opening a pipe would wait for ever, so this is checked first.
    if !path.metadata()?.is_file() {
        return Err(MeshFormatError::NotAFile);
    }
    let bytes = read_file_limited(path, MAX_FILE_BYTES)?;
    if bytes.is_empty() {
        return Err(MeshFormatError::Empty);
    }
    Ok(bytes)
}
