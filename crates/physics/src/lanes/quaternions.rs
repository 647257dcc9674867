//! A quaternion in each of eight SIMD lanes.

use super::numbers::{Lanes, Lanes3};
use crate::Quat;
use std::ops::{Add, Mul};

/// A quaternion in each lane, which need not have unit length.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quaternions {
    /// The imaginary parts.
    pub vector: Lanes3,
    /// The real parts.
    pub scalar: Lanes,
}

impl Quaternions {
    /// Returns the rotation in one lane, whose quaternion must have unit length.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Quat {
        let quaternion =
            nalgebra::Quaternion::from_parts(self.scalar.0[lane], self.vector.lane(lane));
        Quat::new_unchecked(quaternion)
    }

    /// Puts `rotation` in one lane.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, rotation: &Quat) {
        self.vector.set_lane(lane, rotation.imag());
        self.scalar.0[lane] = rotation.w;
    }

    /// Returns the squared length of each quaternion.
    #[inline(always)]
    pub fn norm_squared(self) -> Lanes {
        self.vector.dot(self.vector) + self.scalar * self.scalar
    }

    /// Returns quaternions that stand for the inverse rotations.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self {
            scalar: self.scalar * -1.0,
            ..self
        }
    }

    /// Rotates the vector in each lane. The quaternions may have any length: unlike normalising
    /// them first, the division here can be done while other work goes on.
    #[inline(always)]
    pub fn rotate(self, vector: Lanes3) -> Lanes3 {
        let cross = self.vector.cross(vector);
        let scale = Lanes::splat(2.0) / self.norm_squared();
        vector + (self.vector.cross(cross) + cross * self.scalar) * scale
    }

    /// Returns the quaternion product with the pure quaternion (0, `other`).
    #[inline(always)]
    pub fn times_vector(self, other: Lanes3) -> Self {
        Self {
            vector: other * self.scalar + self.vector.cross(other),
            scalar: self.vector.dot(other) * -1.0,
        }
    }
}

impl Add for Quaternions {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            vector: self.vector + other.vector,
            scalar: self.scalar + other.scalar,
        }
    }
}

impl Mul<Lanes> for Quaternions {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes) -> Self {
        Self {
            vector: self.vector * factor,
            scalar: self.scalar * factor,
        }
    }
}
