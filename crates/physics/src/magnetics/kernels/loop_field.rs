//! The magnetic field and vector potential of one thin circular loop.
//!
//! Take a loop of radius a, and a point at x along its axis, ρ from the axis and R from the centre.
//! The nearest and the farthest of the wire are r₁ and r₂ away. With K and E the complete elliptic
//! integrals of the parameter m = 4aρ/r₂², one ampere gives:
//!
//! ```text
//! Bx = μ0/(2π·r₂)·(K + E·(a² − R²)/r₁²)
//! Bρ = μ0·x/(2π·ρ·r₂)·(E·(a² + R²)/r₁² − K)
//! Aφ = μ0·r₂/(2π·ρ)·((1 − m/2)·K − E)
//! ```
//!
//! That textbook form cancels badly near the axis and far away. This module evaluates an equal form
//! that does not, from the arithmetic-geometric mean (AGM) of r₁ and r₂. Power series stand in for
//! the last iterations of the AGM.

use crate::lanes::Lanes;
use crate::magnetics::coil::MU_0;

/// The AGM converges quadratically: wires that are a micron apart take five iterations.
const MAX_ITERATIONS: usize = 16;

/// The power series of 2K(m)/π and of 4(K − E)/(πm), in rising powers of m.
const ELLIPTIC_SERIES: [[f64; 8]; 2] = {
    let mut series = [[0.0; 8]; 2];
    let mut coefficient = 1.0;
    let mut power = 0;
    while power < 8 {
        let odd = 2.0 * power as f64 + 1.0;
        let even = odd + 1.0;
        series[0][power] = coefficient;
        coefficient *= (odd * odd) / (even * even);
        series[1][power] = coefficient * 2.0 * even / odd;
        power += 1;
    }
    series
};

/// The field of a loop at each lane's point, per ampere-turn.
pub struct LoopField {
    /// The field along the axis, Bx.
    pub axial_t: Lanes,
    /// The radial field over the distance from the axis, Bρ/ρ, which is regular on the axis.
    pub radial_t_per_m: Lanes,
    /// The vector potential over the distance from the axis, Aφ/ρ, which is regular on the axis.
    pub potential_t: Lanes,
}

/// The greatest elliptic parameter m at which the series may take over from the AGM.
#[derive(Clone, Copy)]
pub struct SeriesLimit(f64);

impl SeriesLimit {
    /// The limit at which the series are good to rounding.
    pub const FULL_PRECISION: Self = Self(0.01);

    /// Returns the limit for a relative tolerance. The first term left out is at most m⁸/14.
    #[inline(always)]
    pub fn for_tolerance(tolerance: f64) -> Self {
        match tolerance {
            1e-6.. => Self(0.17),
            1e-9.. => Self(0.07),
            _ => Self::FULL_PRECISION,
        }
    }
}

/// The state of the AGM iteration for each lane's point.
///
/// Iteration n has the arithmetic mean aₙ, the geometric mean gₙ, and cₙ = √(aₙ² − gₙ²).
#[derive(Clone, Copy)]
pub struct Agm {
    /// The distance of the point along the loop's axis.
    x: Lanes,
    /// R², from the loop's centre.
    range_squared: Lanes,
    /// r₁²·r₂².
    distance_product: Lanes,
    /// aₙ².
    arithmetic: Lanes,
    /// gₙ².
    geometric: Lanes,
    /// (aₙ·cₙ/ρ)², from which the next term of `sum` comes.
    next: Lanes,
    /// The sum of 2ⁿ⁻¹·(cₙ/ρ)² over the iterations that are done, which gives K − E.
    sum: Lanes,
    /// 1/(aₙ·r₁²·r₂²). It is set once the iteration has converged.
    reciprocal: Lanes,
}

impl Agm {
    /// Takes the first iteration, for a point at `x` along a loop's axis and √`range_squared` from
    /// its centre.
    #[inline(always)]
    pub fn new(radius_squared: Lanes, x: Lanes, range_squared: Lanes) -> Self {
        let inside = radius_squared - range_squared;
        let distance_product = inside * inside + radius_squared * 4.0 * (x * x);
        let geometric = distance_product.sqrt();
        Self {
            x,
            range_squared,
            distance_product,
            arithmetic: (radius_squared + range_squared + geometric) * 0.5,
            geometric,
            next: radius_squared,
            sum: Lanes::ZERO,
            reciprocal: Lanes::ZERO,
        }
    }

    #[inline(always)]
    fn rho_squared(&self) -> Lanes {
        self.range_squared - self.x * self.x
    }

    /// Takes all the points through as many iterations as any of them needs, and returns the weight
    /// 2ⁿ⁻¹ of the next term.
    ///
    /// Each pass over the points is short and has no branch, so that the processor has the square
    /// roots of several under way at once.
    #[inline(always)]
    pub fn converge(points: &mut [Self], limit: SeriesLimit) -> f64 {
        let mut weight = 1.0;
        for _ in 0..MAX_ITERATIONS {
            let mut excess = Lanes::ZERO;
            for point in &*points {
                let allowed = point.arithmetic * point.arithmetic * limit.0;
                excess = (point.rho_squared() * point.next - allowed).max(excess);
            }
            if !excess.has_any_above(Lanes::ZERO) {
                break;
            }
            for point in &mut *points {
                let term = point.next / point.arithmetic;
                let product = (point.arithmetic * point.geometric).sqrt();
                point.arithmetic = (point.arithmetic + point.geometric) * 0.25 + product * 0.5;
                point.geometric = product;
                point.sum = point.sum + term * weight;
                point.next = point.rho_squared() * term * term * 0.0625;
            }
            weight *= 2.0;
        }
        for point in points {
            let denominator = point.arithmetic.sqrt() * point.distance_product;
            point.reciprocal = Lanes::splat(1.0) / denominator;
        }
        weight
    }

    /// Returns the field at a point that has converged. `weight` is what [`Self::converge`] gave.
    #[inline(always)]
    pub fn field(&self, radius_squared: Lanes, weight: f64) -> LoopField {
        let x = self.x;
        let rho_squared = self.rho_squared();
        let inside = radius_squared - self.range_squared;
        let outside = radius_squared + self.range_squared;
        let inverse_mean = self.reciprocal * self.distance_product;
        let inverse_mean_squared = inverse_mean * inverse_mean;
        let term = self.next * inverse_mean_squared;
        let parameter = rho_squared * inverse_mean_squared * term;

        let scale = self.reciprocal * (0.25 * MU_0);
        let k_part = polynomial(&ELLIPTIC_SERIES[0], parameter) * scale;
        let sum_part =
            self.sum * k_part + term * weight * scale * polynomial(&ELLIPTIC_SERIES[1], parameter);
        LoopField {
            axial_t: k_part * (radius_squared * 2.0 * (inside + x * x + x * x))
                - sum_part * (rho_squared * inside),
            radial_t_per_m: x * (k_part * (radius_squared * 4.0) - sum_part * outside),
            potential_t: sum_part * self.distance_product,
        }
    }
}

/// Returns each lane's loop's field at `x` along its axis and √`range_squared` from its centre.
#[inline(always)]
pub fn loop_field(
    radius_squared: Lanes,
    x: Lanes,
    range_squared: Lanes,
    limit: SeriesLimit,
) -> LoopField {
    let mut points = [Agm::new(radius_squared, x, range_squared)];
    let weight = Agm::converge(&mut points, limit);
    points[0].field(radius_squared, weight)
}

/// Evaluates Σ cᵢ·mⁱ by Estrin's scheme, whose steps do not wait for each other.
#[inline(always)]
fn polynomial(c: &[f64; 8], m: Lanes) -> Lanes {
    let m2 = m * m;
    let low = (m * c[1] + c[0]) + m2 * (m * c[3] + c[2]);
    let high = (m * c[5] + c[4]) + m2 * (m * c[7] + c[6]);
    low + m2 * m2 * high
}
