//! Mass, centre of mass and inertia.

use crate::{Mat3, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// The mass, centre of mass and inertia of a rigid link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MassProperties {
    /// The mass of the link.
    pub mass_kg: f64,
    /// The centre of mass, in the link's frame.
    pub com_m: Vec3,
    /// The inertia tensor about the centre of mass, in the link's axes.
    pub inertia_kg_m2: Mat3,
}

/// Why no solid body can have some mass properties.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MassError {
    /// The mass, in kilograms, is not positive and finite.
    #[error("mass must be positive, got {0} kg")]
    Mass(f64),
    /// The inertia tensor is not symmetric.
    #[error(
        "inertia must be symmetric, but row {row} column {column} is {upper} and its mirror is {lower}"
    )]
    Asymmetric {
        /// The row of the entry above the diagonal, counted from 1.
        row: usize,
        /// The column of the entry above the diagonal, counted from 1.
        column: usize,
        /// The entry above the diagonal.
        upper: f64,
        /// Its mirror image below the diagonal.
        lower: f64,
    },
    /// One of these principal moments is not positive.
    #[error(
        "no body can have this inertia: its principal moments, {0:.6?} kg·m², must all be positive"
    )]
    NotPositive([f64; 3]),
    /// These principal moments break the triangle inequality.
    #[error(
        "no body can have this inertia: of its principal moments, {0:.6?} kg·m², \
         the largest exceeds the sum of the other two"
    )]
    Triangle([f64; 3]),
}

impl MassProperties {
    /// Checks that a solid body can have these mass properties.
    pub fn check(&self) -> Result<(), MassError> {
        self.check_moments(1e-14)
    }

    /// Checks the mass properties of one part of a body, which may be a point mass or a thin rod.
    pub fn check_part(&self) -> Result<(), MassError> {
        if self.inertia_kg_m2 == Mat3::zeros() {
            return self.check_mass();
        }
        self.check_moments(-1e-6)
    }

    fn check_mass(&self) -> Result<(), MassError> {
        if self.mass_kg > 0.0 && self.mass_kg.is_finite() {
            Ok(())
        } else {
            Err(MassError::Mass(self.mass_kg))
        }
    }

    /// The smallest principal moment must be above `min_fraction` of the inertia's largest entry.
    fn check_moments(&self, min_fraction: f64) -> Result<(), MassError> {
        self.check_mass()?;
        let inertia = &self.inertia_kg_m2;
        let size = inertia.amax();
        for (row, column) in [(0, 1), (0, 2), (1, 2)] {
            let upper = inertia[(row, column)];
            let lower = inertia[(column, row)];
            if (upper - lower).abs() > 1e-9 * size {
                return Err(MassError::Asymmetric {
                    row: row + 1,
                    column: column + 1,
                    upper,
                    lower,
                });
            }
        }
        // The eigenvalue iteration never ends on NaN, and overflows on huge entries unless scaled.
        if size == 0.0 || inertia.iter().any(|entry| !entry.is_finite()) {
            return Err(MassError::NotPositive(inertia.diagonal().into()));
        }
        let mut moments: [f64; 3] = ((inertia / size).symmetric_eigenvalues() * size).into();
        moments.sort_by(f64::total_cmp);
        if moments[0] <= min_fraction * size {
            return Err(MassError::NotPositive(moments));
        }
        // A flat plate lies on the bound, and its figures are usually rounded.
        if moments[2] > (moments[0] + moments[1]) * (1.0 + 1e-3) {
            return Err(MassError::Triangle(moments));
        }
        Ok(())
    }

    /// Returns the nearest inertia tensor that a body can have, or `None` if this one is possible
    /// or is not finite. The tensor must be symmetric.
    ///
    /// The principal axes stay, and the moments are projected onto the cone in which none exceeds
    /// the sum of the others. That is the least change in the Frobenius norm.
    pub fn repaired_inertia(&self) -> Option<Mat3> {
        let inertia = self.inertia_kg_m2;
        let with_mass = Self {
            mass_kg: 1.0,
            ..*self
        };
        if with_mass.check_part().is_ok() || inertia.iter().any(|entry| !entry.is_finite()) {
            return None;
        }
        let size = inertia.amax();
        let mut principal = (inertia / size).symmetric_eigen();
        let moments = &mut principal.eigenvalues;
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| moments[a].total_cmp(&moments[b]));
        let [least, middle, greatest] = order.map(|index| moments[index]);
        let shift = (greatest - middle - least) / 3.0;
        let repaired = if least + shift >= 0.0 {
            [least + shift, middle + shift, greatest - shift]
        } else {
            // The nearest body is a thin rod, or a point.
            let across = ((middle + greatest) / 2.0).max(0.0);
            [0.0, across, across]
        };
        for (index, moment) in order.into_iter().zip(repaired) {
            moments[index] = moment * size;
        }
        Some(principal.recompose().symmetric_part())
    }

    /// Returns these mass properties as they are seen from the parent frame.
    pub fn transformed(&self, parent_from_link: &Pose) -> Self {
        let rotated = self.rotated(parent_from_link.rotation.to_rotation_matrix().matrix());
        Self {
            com_m: parent_from_link.translation.vector + rotated.com_m,
            ..rotated
        }
    }

    /// Returns these mass properties in a frame with the same origin, in which the link's axes are
    /// the columns of `axes`.
    #[inline]
    pub fn rotated(&self, axes: &Mat3) -> Self {
        Self {
            mass_kg: self.mass_kg,
            com_m: axes * self.com_m,
            inertia_kg_m2: axes * self.inertia_kg_m2 * axes.transpose(),
        }
    }

    /// Returns a bound on the frequency of nutation, in rad/s, for each N·m·s that rotors hold
    /// about any axis.
    pub(crate) fn nutation_per_momentum(&self) -> f64 {
        (self.inertia_kg_m2.trace() / self.inertia_kg_m2.determinant()).sqrt()
    }

    /// Returns the mass properties of two parts welded together. Both must be given in one frame.
    pub fn joined(&self, other: &Self) -> Self {
        if self.mass_kg == 0.0 || other.mass_kg == 0.0 {
            let massive = if self.mass_kg == 0.0 { other } else { self };
            return Self {
                inertia_kg_m2: self.inertia_kg_m2 + other.inertia_kg_m2,
                ..*massive
            };
        }
        let mass_kg = self.mass_kg + other.mass_kg;
        let com_m = (self.com_m * self.mass_kg + other.com_m * other.mass_kg) / mass_kg;
        Self {
            mass_kg,
            com_m,
            inertia_kg_m2: self.inertia_about(com_m) + other.inertia_about(com_m),
        }
    }

    /// Returns the inertia tensor about `point`, by the parallel-axis theorem.
    #[inline]
    pub fn inertia_about(&self, point: Vec3) -> Mat3 {
        let arm = self.com_m - point;
        self.inertia_kg_m2
            + (Mat3::identity() * arm.norm_squared() - arm * arm.transpose()) * self.mass_kg
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contact::{Collider, Shape, uniform_mass_properties};

    fn with_moments(x: f64, y: f64, z: f64) -> MassProperties {
        let inertia_kg_m2 = Mat3::from_diagonal(&Vec3::new(x, y, z));
        MassProperties {
            mass_kg: 1.0,
            com_m: Vec3::zeros(),
            inertia_kg_m2,
        }
    }

    #[test]
    fn two_cubes_side_by_side_make_a_brick() {
        let solid = |half_m, mass_kg| {
            uniform_mass_properties(
                &[Collider::new(Shape::Box { half_m }, Pose::identity())],
                mass_kg,
            )
        };
        let cube = solid(Vec3::repeat(0.5), 2.0);
        let joined = cube.joined(&cube.transformed(&Pose::translation(1.0, 0.0, 0.0)));
        let brick = solid(Vec3::new(1.0, 0.5, 0.5), 4.0);
        assert_eq!(joined.com_m, Vec3::new(0.5, 0.0, 0.0));
        assert!((joined.inertia_kg_m2 - brick.inertia_kg_m2).norm() < 1e-14);
    }

    #[test]
    fn no_possible_inertia_is_nearer_than_the_repaired_one() {
        let turn = Pose::rotation(Vec3::new(0.3, -0.7, 1.1));
        for [x, y, z] in [
            [1.0, 2.0, 3.3],
            [0.0, 0.0, 6.0],
            [-2.0, 5.0, 9.0],
            [-3.0, 4.0, 4.5],
        ] {
            let given = with_moments(x, y, z).transformed(&turn);
            let inertia_kg_m2 = given.repaired_inertia().unwrap();
            assert_eq!(
                MassProperties {
                    inertia_kg_m2,
                    ..given
                }
                .check_part(),
                Ok(())
            );
            let change = (inertia_kg_m2 - given.inertia_kg_m2).norm();
            // Every body's moments are sums of two of its three second moments of mass.
            for index in 0..40 * 40 * 40 {
                let [a, b, c] =
                    [index % 40, index / 40 % 40, index / 1600].map(|n| f64::from(n) / 5.0);
                assert!(change <= Vec3::new(b + c - x, a + c - y, a + b - z).norm() + 1e-12);
            }
        }
        assert_eq!(with_moments(1.0, 1.0, 2.0).repaired_inertia(), None);
    }

    #[test]
    fn only_possible_inertias_pass() {
        assert_eq!(with_moments(1.0, 1.0, 2.0).check(), Ok(()));
        assert!(matches!(
            with_moments(1.0, 1.0, 2.1).check(),
            Err(MassError::Triangle(_))
        ));
        assert!(matches!(
            with_moments(1.0, -1.0, 1.0).check(),
            Err(MassError::NotPositive(_))
        ));
        assert!(matches!(
            with_moments(1.0, f64::NAN, 1.0).check(),
            Err(MassError::NotPositive(_))
        ));
        let mut skewed = with_moments(1.0, 1.0, 1.0);
        skewed.inertia_kg_m2[(0, 2)] = 0.1;
        assert!(matches!(
            skewed.check(),
            Err(MassError::Asymmetric {
                row: 1,
                column: 3,
                ..
            })
        ));
    }
}
