//! The field of one circular loop, by the arithmetic-geometric mean, with a series for its last steps.
//!
//! The textbook form in K and E cancels badly near the axis and far away. This equal form does not.

use super::MU_0;
use crate::lanes::Lanes;

/// Per ampere-turn. The last two are divided by ρ, so that they are regular on the axis.
pub struct LoopField {
    pub axial_t: Lanes,
    pub radial_t_per_m: Lanes,
    pub potential_t: Lanes,
}

/// The greatest elliptic parameter at which the series are good enough.
#[derive(Clone, Copy)]
pub struct SeriesReach(f64);

/// Of 2K(m)/π and of 4(K − E)/(πm), in rising powers of m.
const SERIES: [[f64; 8]; 2] = {
    let (mut series, mut coefficient, mut power) = ([[0.0; 8]; 2], 1.0, 0);
    while power < 8 {
        let (odd, even) = (2.0 * power as f64 + 1.0, 2.0 * power as f64 + 2.0);
        series[0][power] = coefficient;
        coefficient *= (odd * odd) / (even * even);
        series[1][power] = coefficient * 2.0 * even / odd;
        power += 1;
    }
    series
};

impl SeriesReach {
    pub const TO_ROUNDING: Self = Self(0.01);

    /// The first term left out is m⁸/14 at most.
    #[inline(always)]
    pub fn of(tolerance: f64) -> Self {
        match tolerance {
            1e-6.. => Self(0.17),
            1e-9.. => Self(0.07),
            _ => Self::TO_ROUNDING,
        }
    }
}

/// A point on its way to the field there.
#[derive(Clone, Copy)]
pub struct Means {
    x: Lanes,
    range_squared: Lanes,
    /// The squares of the distances to the nearest and the farthest of the wire, multiplied.
    distances: Lanes,
    /// Both are carried as squares.
    arithmetic: Lanes,
    geometric: Lanes,
    /// The square of the next term, times that of the mean.
    next: Lanes,
    sum: Lanes,
    /// One over the arithmetic mean and over `distances`, once settled.
    over_all: Lanes,
}

impl Means {
    /// At `x` along the axis of a loop, and √`range_squared` from its centre.
    #[inline(always)]
    pub fn new(radius_squared: Lanes, x: Lanes, range_squared: Lanes) -> Self {
        let inside = radius_squared - range_squared;
        let distances = inside * inside + radius_squared * 4.0 * (x * x);
        let geometric = distances.sqrt();
        let arithmetic = (radius_squared + range_squared + geometric) * 0.5;
        let (next, sum, over_all) = (radius_squared, Lanes::ZERO, Lanes::ZERO);
        Self {
            x,
            range_squared,
            distances,
            arithmetic,
            geometric,
            next,
            sum,
            over_all,
        }
    }

    #[inline(always)]
    fn rho_squared(&self) -> Lanes {
        self.range_squared - self.x * self.x
    }

    /// Takes all through as many rounds as any needs, and returns the weight of the next term. Each pass over them is
    /// short and has no branch, so that the processor has the roots of several under way at once.
    #[inline(always)]
    pub fn settle(all: &mut [Self], reach: SeriesReach) -> f64 {
        let mut weight = 1.0;
        // Convergence is quadratic: wires a micron apart take five rounds.
        for _ in 0..16 {
            let mut excess = Lanes::ZERO;
            for own in &*all {
                excess = (own.rho_squared() * own.next - own.arithmetic * own.arithmetic * reach.0)
                    .max(excess);
            }
            if !excess.has_any_above(Lanes::ZERO) {
                break;
            }
            for own in &mut *all {
                let (term, product) = (
                    own.next / own.arithmetic,
                    (own.arithmetic * own.geometric).sqrt(),
                );
                (own.arithmetic, own.geometric) = (
                    (own.arithmetic + own.geometric) * 0.25 + product * 0.5,
                    product,
                );
                (own.sum, own.next) = (
                    own.sum + term * weight,
                    own.rho_squared() * term * term * 0.0625,
                );
            }
            weight *= 2.0;
        }
        for own in all {
            own.over_all = Lanes::splat(1.0) / (own.arithmetic.sqrt() * own.distances);
        }
        weight
    }

    #[inline(always)]
    pub fn field(&self, radius_squared: Lanes, weight: f64) -> LoopField {
        let (
            Self {
                x,
                range_squared,
                distances,
                over_all,
                next,
                sum,
                ..
            },
            a2,
        ) = (*self, radius_squared);
        let (rho2, inside, both) = (self.rho_squared(), a2 - range_squared, a2 + range_squared);
        let over_mean = (over_all * distances) * (over_all * distances);
        let term = next * over_mean;
        let parameter = rho2 * over_mean * term;

        let scale = over_all * (0.25 * MU_0);
        let plain = polynomial(&SERIES[0], parameter) * scale;
        let summed = sum * plain + term * weight * scale * polynomial(&SERIES[1], parameter);
        LoopField {
            axial_t: plain * (a2 * 2.0 * (inside + x * x + x * x)) - summed * (rho2 * inside),
            radial_t_per_m: x * (plain * (a2 * 4.0) - summed * both),
            potential_t: summed * distances,
        }
    }
}

#[inline(always)]
pub fn loop_field(
    radius_squared: Lanes,
    x: Lanes,
    range_squared: Lanes,
    reach: SeriesReach,
) -> LoopField {
    let mut means = [Means::new(radius_squared, x, range_squared)];
    let weight = Means::settle(&mut means, reach);
    means[0].field(radius_squared, weight)
}

/// By Estrin's scheme, whose steps do not wait for each other.
#[inline(always)]
fn polynomial(c: &[f64; 8], m: Lanes) -> Lanes {
    let m2 = m * m;
    let (low, high) = (
        (m * c[1] + c[0]) + m2 * (m * c[3] + c[2]),
        (m * c[5] + c[4]) + m2 * (m * c[7] + c[6]),
    );
    low + m2 * m2 * high
}
