//! Reads STL, OBJ, COLLADA and glTF files, with their colours and textures.

mod collada;
mod gltf;
mod obj;
mod polygon;
mod stl;
mod surface;
#[cfg(test)]
mod tests;
mod textures;

use lodestone_input::read_file_limited;
use lodestone_model::{InvalidMesh, Mesh};
use lodestone_physics::Vec3;
use std::path::{Path, PathBuf};
use surface::{Surface, TooManyTriangles};

/// This holds a million triangles in the wordiest format, which is ASCII STL.
const MAX_FILE_BYTES: u64 = 512 << 20;
/// The most nodes, with their children, that a scene may place. Nodes may instance each other, and
/// so multiply without end.
const MAX_SCENE_ELEMENTS: usize = 1_000_000;

/// A mesh file that cannot be read, and why.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct MeshFileError {
    path: PathBuf,
    cause: MeshFormatError,
}

#[derive(Debug, thiserror::Error)]
enum MeshFormatError {
    #[error("only STL, OBJ, COLLADA and glTF meshes are read")]
    UnknownFormat,
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cut short, or not an STL file")]
    StlCutShort,
    #[error("not valid STL: facet {facet}: {:.120}", cause.to_string())]
    Stl { facet: usize, cause: std::io::Error },
    #[error("not valid OBJ: line {line}: {cause}")]
    Obj { line: usize, cause: obj::ObjError },
    #[error("not valid COLLADA: {:.160}", .0.to_string())]
    Collada(#[from] collada::ColladaError),
    #[error("not valid glTF: {:.240}", .0.to_string())]
    Gltf(#[from] gltf::GltfError),
    #[error(transparent)]
    TooManyTriangles(#[from] TooManyTriangles),
    #[error("its scene places over {MAX_SCENE_ELEMENTS} elements")]
    TooManyElements,
    #[error(transparent)]
    Invalid(#[from] InvalidMesh),
}

/// Why the bytes of a mesh, or of a file that it names, cannot be had.
#[derive(Debug, thiserror::Error)]
enum FileError {
    #[error("not a file")]
    NotAFile,
    #[error("the file is empty")]
    Empty,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What a mesh file holds.
#[derive(Debug)]
pub struct MeshContents {
    /// Every triangle, in metres, and in the file's order and winding.
    pub triangles: Vec<[Vec3; 3]>,
    /// The mesh as it is drawn.
    pub drawn: Mesh,
    /// Why a material or a texture is left out, for the first that is.
    pub paint_warning: Option<String>,
}

/// An image that a URDF lays on those surfaces of a mesh that have no material of their own.
#[derive(Clone, Copy)]
pub struct UrdfTexture<'a> {
    /// The image's address.
    pub uri: &'a str,
    /// The file that gives that address.
    pub named_in: &'a Path,
}

/// Reads a mesh in the format that the file's extension names.
pub fn read(path: &Path, texture: Option<UrdfTexture>) -> Result<MeshContents, MeshFileError> {
    read_by_extension(path, texture).map_err(|cause| MeshFileError {
        path: path.into(),
        cause,
    })
}

fn read_by_extension(
    path: &Path,
    texture: Option<UrdfTexture>,
) -> Result<MeshContents, MeshFormatError> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let read_into = match extension.to_str() {
        Some("stl") => stl::read,
        Some("obj") => obj::read,
        Some("dae") => collada::read,
        Some("gltf" | "glb") => gltf::read,
        _ => return Err(MeshFormatError::UnknownFormat),
    };
    let mut surface = Surface::new(path);
    read_into(contents(path, MAX_FILE_BYTES)?, &mut surface)?;
    if let Some(texture) = texture {
        surface.cover_plain_triangles(texture);
    }
    Ok(surface.finish()?)
}

fn contents(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    // Opening a pipe would wait for ever, so this is checked first.
    if !path.metadata()?.is_file() {
        return Err(FileError::NotAFile);
    }
    let bytes = read_file_limited(path, max_bytes)?;
    if bytes.is_empty() {
        return Err(FileError::Empty);
    }
    Ok(bytes)
}
