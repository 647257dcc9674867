//! A quaternion in each lane.

use super::numbers::{Lanes, Lanes3};
use crate::Quat;
use std::ops::{Add, Mul};

#[derive(Clone, Copy, Debug, Default)]
pub struct Quaternions {
    pub vector: Lanes3,
    pub scalar: Lanes,
}

impl Quaternions {
    /// It must have unit length.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Quat {
        Quat::new_unchecked(nalgebra::Quaternion::from_parts(
            self.scalar.0[lane],
            self.vector.lane(lane),
        ))
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, rotation: &Quat) {
        self.vector.set_lane(lane, rotation.imag());
        self.scalar.0[lane] = rotation.w;
    }

    #[inline(always)]
    pub fn norm_squared(self) -> Lanes {
        self.vector.dot(self.vector) + self.scalar * self.scalar
    }

    /// As a rotation.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self {
            scalar: self.scalar * -1.0,
            ..self
        }
    }

    /// They may have any length. Unlike normalising, this division can be done while other work goes on.
    #[inline(always)]
    pub fn rotate(self, vector: Lanes3) -> Lanes3 {
        let across = self.vector.cross(vector);
        vector
            + (self.vector.cross(across) + across * self.scalar)
                * (Lanes::splat(2.0) / self.norm_squared())
    }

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
