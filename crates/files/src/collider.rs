//! Makes colliders of mesh files.

use crate::{ArchivedMeshError, ReadFiles};
use lodestone_input::InputFile;
use lodestone_model::Archive;
use lodestone_physics::Vec3;
use lodestone_physics::contact::{Collider, MeshError};
use std::sync::PoisonError;

/// Why a mesh file gives no collider.
#[derive(Debug, thiserror::Error)]
pub enum MeshColliderError {
    /// The file cannot be found or read.
    #[error(transparent)]
    File(#[from] ArchivedMeshError),
    /// The file's triangles are no use for collision.
    #[error("{uri} cannot collide: {cause}")]
    Unusable {
        /// The name by which the mesh was asked for.
        uri: String,
        /// What is wrong with the triangles.
        cause: MeshError,
    },
}

/// Returns the collider of the mesh that `file` refers to as `uri`, scaled along each axis. A mesh
/// is prepared once, however many links, bodies or cases of a sweep use it.
pub fn read_mesh_collider(
    archive: &mut Archive,
    file: &InputFile,
    uri: &str,
    scale: Vec3,
) -> Result<Collider, MeshColliderError> {
    let mut triangles = archive.read_triangles(file, uri)?;
    let key = (
        archive.read_mesh(file, uri)?.path,
        scale.map(f64::to_bits).into(),
    );
    let colliders = archive.mesh_colliders.0.lock();
    let mut colliders = colliders.unwrap_or_else(PoisonError::into_inner);
    if let Some(collider) = colliders.get(&key) {
        return Ok(collider.clone());
    }
    let is_mirrored = scale.product() < 0.0;
    for corners in &mut triangles {
        *corners = corners.map(|corner| corner.component_mul(&scale));
        if is_mirrored {
            corners.reverse();
        }
    }
    let collider =
        Collider::from_triangles(&triangles).map_err(|cause| MeshColliderError::Unusable {
            uri: uri.into(),
            cause,
        })?;
    colliders.insert(key, collider.clone());
    Ok(collider)
}
