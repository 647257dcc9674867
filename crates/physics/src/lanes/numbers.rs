//! A number, or a three-dimensional vector, in each of eight SIMD lanes.

use crate::Vec3;
use std::ops::{Add, Div, Mul, Sub};

/// The number of lanes.
pub const WIDTH: usize = 8;

/// A number in each lane. Arithmetic works lane by lane.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; WIDTH]);

/// A three-dimensional vector in each lane, stored as its x, y and z components.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes3(pub [Lanes; 3]);

impl Lanes {
    /// Zero in every lane.
    pub const ZERO: Self = Self::splat(0.0);

    /// Returns `value` in every lane.
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; WIDTH])
    }

    /// Returns `value(lane)` in each lane.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f64) -> Self {
        Self([
            value(0),
            value(1),
            value(2),
            value(3),
            value(4),
            value(5),
            value(6),
            value(7),
        ])
    }

    /// Returns the square root of each lane.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| self.0[lane].sqrt(),
        )
    }

    /// Returns the greater of the two in each lane, and `other` wherever either is a NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| {
                if self.0[lane] > other.0[lane] {
                    self.0[lane]
                } else {
                    other.0[lane]
                }
            },
        )
    }

    /// Returns these values, but zero in the lanes where `mask` is zero, even in place of a NaN.
    #[inline(always)]
    pub fn masked_by(self, mask: Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| {
                if mask.0[lane] == 0.0 {
                    0.0
                } else {
                    self.0[lane]
                }
            },
        )
    }

    /// Returns the sum of all the lanes, added in a fixed order.
    #[inline(always)]
    pub fn sum(self) -> f64 {
        let Self([a, b, c, d, e, f, g, h]) = self;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// Returns whether any lane is greater than the same lane of `other`.
    #[inline(always)]
    pub fn has_any_above(self, other: Self) -> bool {
        let mut is_any_above = false;
        for lane in 0..WIDTH {
            is_any_above |= self.0[lane] > other.0[lane];
        }
        is_any_above
    }
}

macro_rules! impl_lanewise {
    ($($Trait:ident $method:ident),*) => {$(
        impl $Trait for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(#[inline(always)] |lane| self.0[lane].$method(other.0[lane]))
            }
        }

        impl $Trait<f64> for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}
impl_lanewise!(Add add, Sub sub, Mul mul, Div div);

impl Lanes3 {
    /// Returns `vector` in every lane.
    #[inline(always)]
    pub fn splat(vector: Vec3) -> Self {
        Self([
            Lanes::splat(vector.x),
            Lanes::splat(vector.y),
            Lanes::splat(vector.z),
        ])
    }

    /// Returns the vector in one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        let Self([x, y, z]) = self;
        Vec3::new(x.0[lane], y.0[lane], z.0[lane])
    }

    /// Puts `vector` in one lane.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
        let Self([x, y, z]) = self;
        x.0[lane] = vector.x;
        y.0[lane] = vector.y;
        z.0[lane] = vector.z;
    }

    /// Returns the sum of the vectors in all the lanes.
    #[inline(always)]
    pub fn sum(self) -> Vec3 {
        Vec3::new(self.0[0].sum(), self.0[1].sum(), self.0[2].sum())
    }

    /// Returns the dot product in each lane.
    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> Lanes {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    /// Returns the cross product in each lane.
    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// Returns a right-handed orthonormal basis that has this unit vector as z. It does not branch
    /// on the vector's direction.
    #[inline(always)]
    pub fn orthonormal_basis(self) -> [Self; 3] {
        let Self([x, y, z]) = self;
        let sign = Lanes::from_fn(
            #[inline(always)]
            |lane| 1_f64.copysign(z.0[lane]),
        );
        let scale = Lanes::splat(-1.0) / (sign + z);
        let xy = x * y * scale;
        let first = Self([sign * x * x * scale + 1.0, sign * xy, sign * x * -1.0]);
        let second = Self([xy, y * y * scale + sign, y * -1.0]);
        [first, second, self]
    }
}

impl Add for Lanes3 {
    type Output = Self;
    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl Sub for Lanes3 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl Mul<Lanes> for Lanes3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: Lanes) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
