//! Fills an [`Archive`] from the disk, and reads from it.
//!
//! The archive is plain data in `lodestone-model`, because a world carries it. This module holds
//! the I/O. The keys that it makes are stored in bags, so their spelling must not change.

use crate::xacro::{self, Arguments};
use crate::{mesh, package};
use lodestone_input::{FindError, InputError, InputErrorKind, InputFile, InputFileKind, Layer};
use lodestone_model::{
    Archive, MeshFile, ModelFiles, PackedTriangles, XacroExpander, XacroPermission,
};
use lodestone_physics::Vec3;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;

/// A mesh file that has been read into an archive.
pub struct ArchivedMesh {
    /// The mesh's key in [`Archive::meshes`].
    pub id: String,
    /// The absolute path of the file, on the machine that read it.
    pub path: String,
}

/// Why a mesh file is of no use.
///
/// The cause is text because the archive stores it, so that a rerun gives the same message.
#[derive(Debug, thiserror::Error)]
pub enum ArchivedMeshError {
    /// The name leads to no file.
    #[error("{message}")]
    NotFound { message: String },
    /// The file exists, but is not a mesh that can be read.
    #[error("{message}")]
    Unreadable { message: String },
}

impl ArchivedMeshError {
    /// Returns the category of an error that has this cause.
    pub fn kind(&self) -> InputErrorKind {
        match self {
            Self::NotFound { .. } => InputErrorKind::MissingAsset,
            Self::Unreadable { .. } => InputErrorKind::Other,
        }
    }
}

/// Reads files from an archive, and from the disk if the archive does not have them yet.
pub trait ReadFiles {
    /// Creates an archive with one model that is in no file. `name`'s extension gives its format.
    fn with_model_text(name: &str, text: &str) -> Self;

    /// Returns the text of a file.
    fn text(&mut self, file: &InputFile) -> Result<String, InputError>;

    /// Returns the values of a YAML file.
    fn layer(&mut self, file: &InputFile) -> Result<Layer, InputError>;

    /// Finds the URDF and YAML files of a model, by its shipped name or its path from `folder`.
    fn find_model(&mut self, name: &str, folder: &Path) -> Result<ModelFiles, FindError>;

    /// Finds a scenario that another builds on, by its shipped name or its path from `folder`.
    fn find_scenario(&mut self, name: &str, folder: &Path) -> Result<InputFile, FindError>;

    /// Reads the mesh that the file `named_in` refers to as `uri`.
    fn read_mesh(
        &mut self,
        named_in: &InputFile,
        uri: &str,
    ) -> Result<ArchivedMesh, ArchivedMeshError>;

    /// Returns every triangle of the mesh that `file` refers to as `uri`, in metres, and in the
    /// order and winding that the mesh gives them. The archive keeps them for a rerun.
    fn read_triangles(
        &mut self,
        file: &InputFile,
        uri: &str,
    ) -> Result<Vec<[Vec3; 3]>, ArchivedMeshError>;

    /// Lets an archive from a bag expand xacro files on disk, if `settings` ask for another model.
    fn allow_xacro_for(&mut self, settings: &[String]);
}

impl ReadFiles for Archive {
    fn with_model_text(name: &str, text: &str) -> Self {
        let file = InputFile::Disk(name.into());
        let text = text.trim_start_matches('\u{feff}');
        let files = ModelFiles {
            urdf: (!file.is_yaml()).then(|| file.clone()),
            yaml: file.is_yaml().then(|| file.clone()),
        };
        Self {
            texts: [(file_key(&file), text.into())].into(),
            models: [(name_key(name, Path::new("")), files)].into(),
            expander: XacroExpander::without_python(),
            ..Self::default()
        }
    }

    fn text(&mut self, file: &InputFile) -> Result<String, InputError> {
        cached(&mut self.texts, file_key(file), || file.read())
    }

    fn layer(&mut self, file: &InputFile) -> Result<Layer, InputError> {
        Layer::from_text(file, self.text(file)?)
    }

    fn find_model(&mut self, name: &str, folder: &Path) -> Result<ModelFiles, FindError> {
        let find = || InputFile::find(InputFileKind::Model, name, folder).map(with_sibling);
        cached(&mut self.models, name_key(name, folder), find)
    }

    fn find_scenario(&mut self, name: &str, folder: &Path) -> Result<InputFile, FindError> {
        let find = || InputFile::find(InputFileKind::Scenario, name, folder);
        cached(&mut self.scenarios, name_key(name, folder), find)
    }

    fn read_mesh(
        &mut self,
        named_in: &InputFile,
        uri: &str,
    ) -> Result<ArchivedMesh, ArchivedMeshError> {
        read_textured_mesh(self, named_in, uri, None)
    }

    fn read_triangles(
        &mut self,
        file: &InputFile,
        uri: &str,
    ) -> Result<Vec<[Vec3; 3]>, ArchivedMeshError> {
        let ArchivedMesh { id, path } = self.read_mesh(file, uri)?;
        if let Some(triangles) = self.triangle_cache.0.get(&path) {
            let entry = self.collision_triangles.entry(path);
            entry.or_insert_with(|| PackedTriangles::new(triangles).into());
            return Ok(triangles.to_vec());
        }
        let stored = match self.collision_triangles.get(&path) {
            Some(packed) => packed.unpack(),
            // The recorded run only drew this mesh.
            None => self
                .meshes
                .get(&id)
                .map(|mesh| mesh.corners().as_chunks().0.to_vec()),
        };
        stored.ok_or_else(|| ArchivedMeshError::Unreadable {
            message: format!("{path}: the recorded mesh is missing or damaged"),
        })
    }

    fn allow_xacro_for(&mut self, settings: &[String]) {
        let changes_model =
            |setting: &String| setting.contains("xacro_args") || setting.contains("model");
        if self.expander.permission == XacroPermission::Nothing
            && settings.iter().any(changes_model)
        {
            self.expander.permission = XacroPermission::PlainArguments;
        }
    }
}

/// Reads the mesh that the file `named_in` refers to as `uri`. The image at `texture_uri` covers
/// the surfaces that have no material of their own.
pub(crate) fn read_textured_mesh(
    archive: &mut Archive,
    named_in: &InputFile,
    uri: &str,
    texture_uri: Option<&str>,
) -> Result<ArchivedMesh, ArchivedMeshError> {
    let mut key = format!("{uri} in {}", file_key(named_in));
    if let Some(texture_uri) = texture_uri {
        key += &format!(" with {texture_uri}");
    }
    if !archive.mesh_files.contains_key(&key) {
        let added = add_mesh_file(archive, named_in, uri, texture_uri);
        archive.mesh_files.insert(key.clone(), added);
    }
    let MeshFile { path, id, .. } = archive.mesh_files[&key]
        .clone()
        .map_err(|message| ArchivedMeshError::NotFound { message })?;
    let id = id.map_err(|message| ArchivedMeshError::Unreadable { message })?;
    Ok(ArchivedMesh { id, path })
}

/// Returns why a material or a texture of a mesh is left out, if one is.
pub(crate) fn paint_warning(archive: &Archive, mesh: &ArchivedMesh) -> Option<String> {
    let files = archive.mesh_files.values().flatten();
    let mut same_mesh =
        files.filter(|file| file.path == mesh.path && file.id.as_ref() == Ok(&mesh.id));
    same_mesh.find_map(|file| file.paint_warning.clone())
}

/// Finds a mesh file and parses it, unless the archive has it already under another name.
fn add_mesh_file(
    archive: &mut Archive,
    named_in: &InputFile,
    uri: &str,
    texture_uri: Option<&str>,
) -> Result<MeshFile, String> {
    let found = package::resolve(uri, named_in.path()).map_err(|error| error.to_string())?;
    let canonical = found.canonicalize().unwrap_or_else(|_| found.clone());
    let path: String = canonical.to_string_lossy().into();
    let urdf_texture = texture_uri.map(|uri| format!("{uri} in {}", file_key(named_in)));
    let mut known_files = archive.mesh_files.values().flatten();
    if let Some(known) =
        known_files.find(|known| known.path == path && known.urdf_texture == urdf_texture)
    {
        return Ok(known.clone());
    }
    let texture = texture_uri.map(|uri| mesh::UrdfTexture {
        uri,
        named_in: named_in.path(),
    });
    let mut paint_warning = None;
    let id = match mesh::read(&found, texture) {
        Ok(contents) => {
            let id = contents.drawn.id();
            archive.meshes.insert(id.clone(), contents.drawn.into());
            archive
                .triangle_cache
                .0
                .insert(path.clone(), Arc::new(contents.triangles));
            paint_warning = contents.paint_warning;
            Ok(id)
        }
        Err(error) => Err(error.to_string()),
    };
    Ok(MeshFile {
        path,
        id,
        paint_warning,
        urdf_texture,
    })
}

/// Returns the URDF that a xacro file expands to, and adds xacro's warnings to `warnings`.
///
/// The files that xacro reads are kept with the archive's other texts.
pub(crate) fn expand_xacro(
    archive: &mut Archive,
    file: &InputFile,
    arguments: &Arguments,
    warnings: &mut Vec<String>,
) -> Result<String, InputError> {
    let key = format!("{} {arguments:?}", file_key(file));
    if !archive.expansions.contains_key(&key) {
        let text = archive.text(file)?;
        let expansion = xacro::expand(&archive.expander, file, &text, arguments)?;
        for (path, text) in expansion.files {
            let included = InputFile::Disk(path);
            let kept = archive
                .texts
                .entry(file_key(&included))
                .or_insert_with(|| text.clone());
            if !kept.lines().eq(text.lines()) {
                let cause =
                    "it has changed since the run read it, so it cannot take other xacro_args";
                return Err(InputError::new(included, cause));
            }
        }
        archive.expansions.insert(key.clone(), expansion.urdf);
        if !expansion.warnings.is_empty() {
            archive
                .xacro_warnings
                .insert(key.clone(), expansion.warnings);
        }
    }
    if let Some(kept) = archive.xacro_warnings.get(&key) {
        warnings.extend_from_slice(kept);
    }
    Ok(archive.expansions[&key].clone())
}

/// Pairs a model's YAML file with the URDF beside it, or its URDF with the YAML file beside it.
fn with_sibling(file: InputFile) -> ModelFiles {
    let sibling = |extensions: &[&str]| {
        extensions
            .iter()
            .find_map(|extension| file.sibling(extension))
    };
    if file.is_yaml() {
        ModelFiles {
            urdf: sibling(&InputFile::URDF_EXTENSIONS),
            yaml: Some(file),
        }
    } else {
        ModelFiles {
            yaml: sibling(&["yaml", "yml"]),
            urdf: Some(file),
        }
    }
}

fn file_key(file: &InputFile) -> String {
    match file {
        InputFile::Shipped(..) => format!("shipped:{file}"),
        InputFile::Disk(_) => file.to_string(),
    }
}

fn name_key(name: &str, folder: &Path) -> String {
    format!("{name} in {}/", folder.display())
}

/// Returns the value at `key`, which is computed and stored if it is missing. Errors are not kept.
fn cached<T: Clone, E>(
    cache: &mut BTreeMap<String, T>,
    key: String,
    compute: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    match cache.entry(key) {
        Entry::Occupied(entry) => Ok(entry.get().clone()),
        Entry::Vacant(entry) => Ok(entry.insert(compute()?).clone()),
    }
}
