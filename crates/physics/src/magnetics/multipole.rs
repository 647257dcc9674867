//! Thin coils that are far apart, by the series of their multipoles.
//!
//! The mutual inductance is a sum of the Taylor coefficients of 1/|e + s·a + t·b| in s and t, where e is the line of centres and
//! a and b are the axes. Its derivatives are sums of the coefficients of that function's cube, which a recurrence gives.

use super::MU_0;
use crate::lanes::{Lanes, Lanes3};
use std::f64::consts::PI;

const MAX_ORDER: usize = 8;
/// Two rows and columns of zeros stand for negative powers.
const SIZE: usize = 2 * MAX_ORDER + 3;

/// For each order, the greatest ((a + b)/r)² at which it meets a tolerance.
pub struct Reaches([f64; MAX_ORDER]);

impl Reaches {
    /// What order L leaves out is under (L + 2)² times that ratio to the power L, and less for radii that are alike.
    pub fn of(tolerance: f64, [least_m, most_m]: [f64; 2]) -> Self {
        let of_alike = 2.0 * (least_m + most_m).powi(2) / (least_m * most_m);
        Self(std::array::from_fn(|index| {
            let order = index as f64 + 1.0;
            (tolerance / (order + 2.0).powi(2).min(of_alike)).powf(1.0 / order)
        }))
    }

    pub fn widest(&self) -> f64 {
        self.0[MAX_ORDER - 1]
    }

    #[inline(always)]
    pub fn order_for(&self, ratios: Lanes) -> usize {
        let mut order = 1;
        while order < MAX_ORDER && ratios.has_any_above(Lanes::splat(self.0[order - 1])) {
            order += 1;
        }
        order
    }
}

pub struct FarPairs {
    /// From a to b.
    pub line: Lanes3,
    pub range_m: Lanes,
    pub axes: [Lanes3; 2],
    /// Each radius over the range, squared.
    pub sizes: [Lanes; 2],
    /// The product of their ampere-turns.
    pub strength: Lanes,
}

pub struct FarLoads {
    pub force_on_b: Lanes3,
    /// Each about its own centre.
    pub torques: [Lanes3; 2],
}

pub struct Series {
    cube: [[Lanes; SIZE]; SIZE],
}

impl Series {
    pub fn new() -> Self {
        let mut cube = [[Lanes::ZERO; SIZE]; SIZE];
        cube[2][2] = Lanes::splat(1.0);
        Self { cube }
    }

    #[inline(always)]
    pub fn loads(&mut self, pairs: &FarPairs, order: usize) -> FarLoads {
        let (line, [axis_a, axis_b]) = (pairs.line, pairs.axes);
        self.expand(line.dot(axis_a), line.dot(axis_b), axis_a.dot(axis_b), order);
        let [mut by_a, mut by_b, mut by_axes, mut by_range] = [Lanes::ZERO; 4];
        // The weights are binomial coefficients of −½, times powers of the sizes.
        let mut of_a = pairs.strength * (-PI * MU_0);
        for (i, step) in (1..=order).zip(&BINOMIAL_STEPS[1..]) {
            of_a = of_a * pairs.sizes[0] * *step;
            let mut weight = of_a;
            for j in 1..=order + 1 - i {
                weight = weight * (pairs.sizes[1] * BINOMIAL_STEPS[j]);
                let (before, row) = (&self.cube[2 * i], &self.cube[2 * i + 1]);
                (by_a, by_b) = (by_a + weight * before[2 * j + 1], by_b + weight * row[2 * j]);
                (by_axes, by_range) = (by_axes + weight * before[2 * j], by_range + weight * row[2 * j + 1]);
            }
        }
        FarLoads {
            force_on_b: axis_a * by_a + axis_b * by_b + line * by_range,
            torques: [
                axis_a.cross(line * by_a + axis_b * by_axes) * pairs.range_m,
                axis_b.cross(line * by_b + axis_a * by_axes) * pairs.range_m,
            ],
        }
    }

    /// By rising degree, since those of one degree do not wait for each other. Each has code of its own, with no indices to check.
    #[inline(always)]
    fn expand(&mut self, along_a: Lanes, along_b: Lanes, between: Lanes, order: usize) {
        let cosines = [along_a, along_b, between + between];
        macro_rules! by_order {
            ($($order:literal)*) => {$(
                self.fill::<{ 2 * $order - 1 }, 1>(&cosines);
                if order == $order {
                    // Of the last degree, only odd powers are used.
                    return self.fill::<{ 2 * $order }, 2>(&cosines);
                }
                self.fill::<{ 2 * $order }, 1>(&cosines);
            )*};
        }
        by_order!(1 2 3 4 5 6 7 8);
    }

    #[inline(always)]
    fn fill<const DEGREE: usize, const STRIDE: usize>(&mut self, &[along_a, along_b, twice_between]: &[Lanes; 3]) {
        let (cube, share) = (&mut self.cube, 1.0 / DEGREE as f64);
        let (of_a, of_b, of_older) = (along_a * (-2.0 - share), along_b * (-2.0 - share), 1.0 + share);
        let mut power = STRIDE - 1;
        while power <= DEGREE {
            let (l, k) = (power + 2, DEGREE - power + 2);
            let older = cube[l - 2][k] + cube[l][k - 2] + twice_between * cube[l - 1][k - 1];
            cube[l][k] = of_a * cube[l - 1][k] + of_b * cube[l][k - 1] - older * of_older;
            power += STRIDE;
        }
    }
}

/// Each binomial coefficient of −½ over the one before.
const BINOMIAL_STEPS: [f64; MAX_ORDER + 1] = {
    let (mut steps, mut index) = ([0.0; MAX_ORDER + 1], 1);
    while index <= MAX_ORDER {
        steps[index] = 0.5 / index as f64 - 1.0;
        index += 1;
    }
    steps
};
