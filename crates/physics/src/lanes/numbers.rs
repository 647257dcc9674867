//! A number, or a vector, in each lane.

use crate::Vec3;
use std::ops::{Add, Div, Mul, Sub};

pub const WIDTH: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f64; WIDTH]);

/// A vector in each lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes3(pub [Lanes; 3]);

impl Lanes {
    pub const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; WIDTH])
    }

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

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| self.0[lane].sqrt(),
        )
    }

    /// `other` wherever either is a NaN.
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

    /// Zero in the lanes where `mask` is, whatever they held.
    #[inline(always)]
    pub fn unless_zero(self, mask: Self) -> Self {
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

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let Self([a, b, c, d, e, f, g, h]) = self;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    #[inline(always)]
    pub fn has_any_above(self, other: Self) -> bool {
        (0..WIDTH).fold(
            false,
            #[inline(always)]
            |any, lane| any | (self.0[lane] > other.0[lane]),
        )
    }
}

macro_rules! by_lane {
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
by_lane!(Add add, Sub sub, Mul mul, Div div);

impl Lanes3 {
    #[inline(always)]
    pub fn splat(vector: Vec3) -> Self {
        Self([
            Lanes::splat(vector.x),
            Lanes::splat(vector.y),
            Lanes::splat(vector.z),
        ])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: Vec3) {
        (self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane]) = (vector.x, vector.y, vector.z);
    }

    #[inline(always)]
    pub fn sum(self) -> Vec3 {
        Vec3::new(self.0[0].sum(), self.0[1].sum(), self.0[2].sum())
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> Lanes {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    /// Right-handed, with this unit vector as z, and with no branch on its direction.
    #[inline(always)]
    pub fn axes_round(self) -> [Self; 3] {
        let Self([x, y, z]) = self;
        let sign = Lanes::from_fn(
            #[inline(always)]
            |lane| 1_f64.copysign(z.0[lane]),
        );
        let bend = Lanes::splat(-1.0) / (sign + z);
        let both = x * y * bend;
        let first = Self([sign * x * x * bend + 1.0, sign * both, sign * x * -1.0]);
        [first, Self([both, y * y * bend + sign, y * -1.0]), self]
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
