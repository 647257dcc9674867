//! Finds and reads the images and material files that a mesh names. One that cannot be read never
//! stops a run.

use super::{FileError, contents};
use crate::package::{self, UriError};
use percent_encoding::percent_decode_str;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The greatest size of all the images of one mesh, since a bag holds them.
const MAX_TEXTURE_MIB: u64 = 32;
const MAX_TEXTURE_BYTES: u64 = MAX_TEXTURE_MIB << 20;
/// How the files of the formats that browsers draw begin: PNG, JPEG, GIF, BMP and WebP.
const SIGNATURES: [&[u8]; 5] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"BM", b"RIFF"];

/// Why a material or a texture is left out.
#[derive(Debug, thiserror::Error)]
pub(super) enum PaintError {
    #[error(transparent)]
    NotFound(#[from] UriError),
    #[error("{0}: {1}")]
    Unreadable(String, FileError),
    #[error("{0}: not valid MTL: {1}")]
    Mtl(String, tobj::LoadError),
    #[error("{0} is not a PNG, JPEG, GIF, BMP or WebP image")]
    ImageFormat(String),
    #[error("with {0}, the textures exceed the limit of {MAX_TEXTURE_MIB} MiB")]
    TooLarge(String),
    #[error("{:.200}", .0.to_string())]
    Gltf(#[from] super::gltf::GltfError),
}

/// The images of one mesh.
#[derive(Default)]
pub struct Textures {
    /// The bytes of each image file.
    pub images: Vec<Vec<u8>>,
    /// Why the first material or texture that is left out could not be read.
    pub(super) first_fault: Option<PaintError>,
    indices_by_name: HashMap<String, Option<usize>>,
}

impl Textures {
    /// Returns the index of the image that the file `named_in` refers to as `uri`.
    pub fn add_file(&mut self, uri: &str, named_in: &Path) -> Option<usize> {
        self.add(uri, || {
            let path = find_file(uri, named_in)?;
            contents(&path, MAX_TEXTURE_BYTES)
                .map_err(|cause| PaintError::Unreadable(uri.into(), cause))
        })
    }

    /// Returns the index of the image of this `name`. It is `read` if it is new.
    pub(super) fn add(
        &mut self,
        name: &str,
        read: impl FnOnce() -> Result<Vec<u8>, PaintError>,
    ) -> Option<usize> {
        if let Some(&index) = self.indices_by_name.get(name) {
            return index;
        }
        let added = read().and_then(|image| self.push(name, image));
        let index = added.map_err(|fault| self.report(fault)).ok();
        self.indices_by_name.insert(name.into(), index);
        index
    }

    /// Notes that a material or a texture is left out.
    pub(super) fn report(&mut self, fault: PaintError) {
        self.first_fault.get_or_insert(fault);
    }

    fn push(&mut self, name: &str, image: Vec<u8>) -> Result<usize, PaintError> {
        if !SIGNATURES.iter().any(|start| image.starts_with(start)) {
            return Err(PaintError::ImageFormat(name.into()));
        }
        let earlier_bytes: usize = self.images.iter().map(Vec::len).sum();
        if (earlier_bytes + image.len()) as u64 > MAX_TEXTURE_BYTES {
            return Err(PaintError::TooLarge(name.into()));
        }
        self.images.push(image);
        Ok(self.images.len() - 1)
    }
}

/// Returns the file that a mesh refers to as `uri`.
///
/// Exporters write the paths of their own machines, so a file of the same name serves too if it is
/// beside the mesh, or where a Gazebo model keeps its textures.
pub fn find_file(uri: &str, named_in: &Path) -> Result<PathBuf, UriError> {
    package::resolve(uri, named_in).or_else(|error| {
        let decoded = percent_decode_str(uri)
            .decode_utf8_lossy()
            .replace('\\', "/");
        let name = decoded.rsplit('/').next().unwrap_or_default();
        let candidates = [&decoded, name, &format!("../materials/textures/{name}")];
        let found = candidates
            .iter()
            .find_map(|uri| package::resolve(uri, named_in).ok());
        found.ok_or(error)
    })
}
