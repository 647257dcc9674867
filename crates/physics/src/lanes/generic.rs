//! Traits that let a formula be written once, and used both for one item and for eight lanes.

use super::{Lanes, Lanes3};
use crate::Vec3;
use std::ops::{Add, Div, Mul, Sub};

/// A scalar in a generic formula: `f64` or [`Lanes`].
pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Mul<f64, Output = Self>
{
    /// Returns the square root, or zero for a value that rounding has made negative.
    fn clamped_sqrt(self) -> Self;
}

/// A three-dimensional vector in a generic formula: [`Vec3`] or [`Lanes3`].
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Self::Number, Output = Self>
{
    /// The type of the vector's components.
    type Number: Number;

    /// Returns the dot product.
    fn dot_product(self, other: Self) -> Self::Number;
    /// Returns the cross product.
    fn cross_product(self, other: Self) -> Self;
}

impl Number for f64 {
    #[inline(always)]
    fn clamped_sqrt(self) -> Self {
        self.max(0.0).sqrt()
    }
}

impl Number for Lanes {
    #[inline(always)]
    fn clamped_sqrt(self) -> Self {
        self.max(Self::ZERO).sqrt()
    }
}

impl Vector for Vec3 {
    type Number = f64;

    #[inline(always)]
    fn dot_product(self, other: Self) -> f64 {
        self.dot(&other)
    }

    #[inline(always)]
    fn cross_product(self, other: Self) -> Self {
        self.cross(&other)
    }
}

impl Vector for Lanes3 {
    type Number = Lanes;

    #[inline(always)]
    fn dot_product(self, other: Self) -> Lanes {
        self.dot(other)
    }

    #[inline(always)]
    fn cross_product(self, other: Self) -> Self {
        self.cross(other)
    }
}
