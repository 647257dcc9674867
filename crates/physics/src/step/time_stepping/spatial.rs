//! Motions and loads as vectors of six, about the centre of a patch.

use crate::Vec3;
use nalgebra::Vector6;

/// A motion of one link against another, or a load between them, about a patch's centre. Its
/// angular part comes first.
pub type Spatial = Vector6<f64>;

/// Joins an angular and a linear part.
#[inline]
pub fn spatial(angular: Vec3, linear: Vec3) -> Spatial {
    Spatial::new(
        angular.x, angular.y, angular.z, linear.x, linear.y, linear.z,
    )
}

/// Returns the angular and the linear part.
#[inline]
pub fn split(vector: &Spatial) -> (Vec3, Vec3) {
    (vector.xyz(), Vec3::new(vector[3], vector[4], vector[5]))
}

/// The motion of a patch's second link against its first, for a unit rate of one DOF.
#[derive(Clone, Copy)]
pub struct JacobianColumn {
    pub dof: usize,
    pub motion: Spatial,
}

/// Returns the motion of a patch's second link against its first, at some velocities of the DOFs.
#[inline]
pub fn relative_motion(columns: &[JacobianColumn], velocities: &[f64]) -> Spatial {
    let motions = columns
        .iter()
        .map(|column| column.motion * velocities[column.dof]);
    motions.sum()
}
