//! Spatial (6D) vectors and inertias, as in Featherstone's spatial vector algebra.

use crate::{MassProperties, Mat3, Vec3};
use nalgebra::{Matrix6, Vector6};

/// A motion or a load about a tree's reference point, with its angular part first.
pub(super) type SpatialVector = Vector6<f64>;

/// Returns the spatial vector that has these two parts.
#[inline]
pub(super) fn spatial(angular: Vec3, linear: Vec3) -> SpatialVector {
    SpatialVector::new(
        angular.x, angular.y, angular.z, linear.x, linear.y, linear.z,
    )
}

/// Returns the angular and the linear part of a spatial vector.
#[inline]
pub(super) fn split_spatial(vector: &SpatialVector) -> (Vec3, Vec3) {
    (
        Vec3::new(vector[0], vector[1], vector[2]),
        Vec3::new(vector[3], vector[4], vector[5]),
    )
}

/// A rigid body's inertia about a tree's reference point, where inertias simply add.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpatialInertia {
    /// The body's mass.
    pub mass: f64,
    /// The mass times the position of its centre.
    pub first_moment: Vec3,
    /// The inertia tensor about the reference point.
    pub second_moment: Mat3,
}

impl SpatialInertia {
    /// Converts mass properties that are in world axes, with the centre of mass measured from the
    /// reference point.
    #[inline]
    pub fn new(mass: &MassProperties) -> Self {
        Self {
            mass: mass.mass_kg,
            first_moment: mass.com_m * mass.mass_kg,
            second_moment: mass.inertia_about(Vec3::zeros()),
        }
    }

    /// Joins another body rigidly to this one.
    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.mass += other.mass;
        self.first_moment += other.first_moment;
        self.second_moment += other.second_moment;
    }

    /// Returns the body's spatial momentum when it has this spatial velocity.
    #[inline]
    pub fn momentum(&self, motion: &SpatialVector) -> SpatialVector {
        let (omega, velocity) = split_spatial(motion);
        spatial(
            self.second_moment * omega + self.first_moment.cross(&velocity),
            velocity * self.mass - self.first_moment.cross(&omega),
        )
    }

    /// Returns the inertia as the 6×6 matrix that maps a motion to its momentum.
    #[inline(always)]
    pub fn matrix(&self) -> Matrix6<f64> {
        let m = self.mass;
        let h = &self.first_moment;
        let i = &self.second_moment;
        Matrix6::from([
            [i.m11, i.m21, i.m31, 0.0, -h.z, h.y],
            [i.m12, i.m22, i.m32, h.z, 0.0, -h.x],
            [i.m13, i.m23, i.m33, -h.y, h.x, 0.0],
            [0.0, h.z, -h.y, m, 0.0, 0.0],
            [-h.z, 0.0, h.x, 0.0, m, 0.0],
            [h.y, -h.x, 0.0, 0.0, 0.0, m],
        ])
    }
}
