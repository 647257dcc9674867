//! The loads between two clusters of thin concentric coils that are far apart, by a multipole
//! expansion. A pair of clusters costs little more than a pair of coils.
//!
//! Take axes whose z is the line of centres, which has the length r. With A and B the moments of
//! the two clusters, and θ and φ the polar angles of a coil's axis, the mutual inductance is:
//!
//! ```text
//! M   = μ0·π·r·Σ (l + k)!·(−1)ᵐ·Aₗᵐ·conj(Bₖᵐ)     over odd l and k, and all m
//! Aₗᵐ = Σ N·I·binom(−½, (l + 1)/2)·(radius/r)ˡ⁺¹·Pₗᵐ(cos θ)·exp(imφ)/(l + m)!     over the coils
//! ```
//!
//! The loads are the derivatives of M. Tables are indexed by the row (l − 1)/2, and then by m.

use crate::lanes::{Lanes, Lanes3};
use crate::magnetics::coil::MU_0;
use std::f64::consts::PI;

/// The highest order of the expansion. Order L has the terms with l + k up to 2L.
const MAX_ORDER: usize = 8;

/// For each order of the expansion, the greatest size ratio at which it meets a tolerance. The size
/// ratio of two clusters with radii a and b is ((a + b)/r)².
#[derive(Clone, Debug, Default)]
pub struct OrderLimits([f64; MAX_ORDER]);

impl OrderLimits {
    /// Returns the limits for a relative tolerance, among coils whose radii lie in that range.
    ///
    /// What order L leaves out is under (L + 2)² times the size ratio to the power L, and less for
    /// radii that are alike.
    pub fn new(tolerance: f64, min_radius_m: f64, max_radius_m: f64) -> Self {
        let max_factor =
            2.0 * (min_radius_m + max_radius_m).powi(2) / (min_radius_m * max_radius_m);
        Self(std::array::from_fn(|index| {
            let order = index as f64 + 1.0;
            (tolerance / (order + 2.0).powi(2).min(max_factor)).powf(1.0 / order)
        }))
    }

    /// Returns the greatest size ratio at which the expansion can be used at all.
    pub fn max_size_ratio(&self) -> f64 {
        self.0[MAX_ORDER - 1]
    }

    /// Returns the lowest order that meets the tolerance in every lane.
    #[inline(always)]
    pub fn order_for(&self, size_ratios: Lanes) -> usize {
        let mut order = 1;
        while order < MAX_ORDER && size_ratios.has_any_above(Lanes::splat(self.0[order - 1])) {
            order += 1;
        }
        order
    }
}

/// One coil of each lane's cluster.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClusterCoil {
    /// The coil's unit axis, in world axes.
    pub axis: Lanes3,
    /// The coil's radius.
    pub radius_m: Lanes,
    /// The coil's current times its turns. It is zero where a cluster has no such coil.
    pub ampere_turns: Lanes,
}

/// A pair of clusters, a and b, in each lane.
pub struct ClusterPairs<'a> {
    /// The unit vector from a to b.
    pub direction: Lanes3,
    /// The distance between the clusters' centres.
    pub range_m: Lanes,
    /// One over the distance between the centres, or zero in a lane that is left out.
    pub inverse_range: Lanes,
    /// The coils of a, and those of b.
    pub coils: [&'a [ClusterCoil]; 2],
    /// The factor by which the loads are multiplied.
    pub weight: Lanes,
}

/// The loads between each lane's two clusters, in world axes.
pub struct ClusterLoads {
    /// The force on b. The force on a is its opposite.
    pub force_on_b: Lanes3,
    /// The torque on a, about its centre.
    pub torque_on_a: Lanes3,
    /// The torque on b, about its centre.
    pub torque_on_b: Lanes3,
}

/// A complex number in each lane.
#[derive(Clone, Copy, Debug, Default)]
struct ComplexLanes {
    re: Lanes,
    im: Lanes,
}

impl ComplexLanes {
    #[inline(always)]
    fn new(re: Lanes, im: Lanes) -> Self {
        Self { re, im }
    }
}

/// One complex number for each m.
type MomentRow = [ComplexLanes; MAX_ORDER + 2];
/// The moments Aₗᵐ of a cluster.
type Moments = [MomentRow; MAX_ORDER];

/// The load on one cluster from the other, in the pair's axes and divided by μ0·π·r.
#[derive(Clone, Copy, Debug, Default)]
struct ScaledLoad {
    torque: [Lanes; 3],
    /// This cluster's half of the attraction along the line of centres, times the range.
    attraction: Lanes,
}

/// The scratch in which the expansion is evaluated.
#[derive(Clone, Debug, Default)]
pub struct MultipoleScratch {
    moments: [Moments; 2],
    powers: MomentRow,
    loads: [ScaledLoad; 2],
}

impl MultipoleScratch {
    /// Returns the loads between each lane's two clusters, expanded to that order.
    #[inline(always)]
    pub fn loads(&mut self, pairs: &ClusterPairs, order: usize) -> ClusterLoads {
        let axes = pairs.direction.orthonormal_basis();
        for (moments, coils) in self.moments.iter_mut().zip(pairs.coils) {
            let powers = &mut self.powers;
            expand(moments, powers, coils, &axes, pairs.inverse_range, order);
        }
        for (side, load) in self.loads.iter_mut().enumerate() {
            scaled_load(load, &self.moments[side], &self.moments[1 - side], order);
        }
        let [a, b] = &self.loads;
        let scale = pairs.weight * (PI * MU_0);
        let to_world = {
            #[inline(always)]
            |[x, y, z]: [Lanes; 3], scale: Lanes| {
                axes[0] * (x * scale) + axes[1] * (y * scale) + axes[2] * (z * scale)
            }
        };
        // The force across the line of centres is what balances the two torques.
        let force = [
            (a.torque[1] + b.torque[1]) * -1.0,
            a.torque[0] + b.torque[0],
            (a.attraction + b.attraction) * -1.0,
        ];
        ClusterLoads {
            force_on_b: to_world(force, scale),
            torque_on_a: to_world(a.torque, scale * pairs.range_m),
            torque_on_b: to_world(b.torque, scale * pairs.range_m),
        }
    }
}

/// Returns how many m a row of moments needs: those that the other cluster has, and one more for
/// the torque.
#[inline(always)]
fn row_length(row: usize, order: usize) -> usize {
    (2 * row + 1).min(2 * (order - row)) + 1
}

/// Writes the moments of a cluster, in the pair's `axes`. `powers` is scratch.
#[inline(always)]
fn expand(
    moments: &mut Moments,
    powers: &mut MomentRow,
    coils: &[ClusterCoil],
    axes: &[Lanes3; 3],
    inverse_range: Lanes,
    order: usize,
) {
    for (index, coil) in coils.iter().enumerate() {
        let x = coil.axis.dot(axes[0]);
        let y = coil.axis.dot(axes[1]);
        let z = coil.axis.dot(axes[2]);
        // These are the powers of −(x + iy). The even ones take a factor z, which leaves the rest
        // of Pₗᵐ a polynomial in z².
        let square = ComplexLanes::new(x * x - y * y, x * y * 2.0);
        let z_squared = z * z;
        powers[0] = ComplexLanes::new(z, Lanes::ZERO);
        powers[1] = ComplexLanes::new(x * -1.0, y * -1.0);
        for m in 2..=order {
            let ComplexLanes { re, im } = powers[m - 2];
            powers[m].re = re * square.re - im * square.im;
            powers[m].im = re * square.im + im * square.re;
        }
        let size = coil.radius_m * inverse_range;
        let mut weight = coil.ampere_turns;
        let rows = moments[..order].iter_mut().zip(&LEGENDRE);
        for (row, (moments, polynomials)) in rows.enumerate() {
            weight = weight * (size * size);
            let moments = &mut moments[..row_length(row, order)];
            let columns = moments.iter_mut().zip(polynomials).zip(&*powers);
            for (m, ((moment, polynomial), power)) in columns.enumerate() {
                let mut legendre = Lanes::splat(polynomial[0]);
                for coefficient in &polynomial[1..=(2 * row + 1 - m) / 2] {
                    legendre = legendre * z_squared + *coefficient;
                }
                let factor = legendre * weight;
                let term = ComplexLanes::new(power.re * factor, power.im * factor);
                *moment = if index == 0 {
                    term
                } else {
                    ComplexLanes::new(moment.re + term.re, moment.im + term.im)
                };
            }
        }
    }
}

/// Writes the load on the `target` cluster from the `source` cluster. The torque is the derivative
/// of the inductance as the target turns, which mixes each of its moments with those of m ± 1.
#[inline(always)]
fn scaled_load(load: &mut ScaledLoad, target: &Moments, source: &Moments, order: usize) {
    *load = ScaledLoad::default();
    for (row, moments) in target[..order].iter().enumerate() {
        let k = 2 * row + 1;
        let source_rows = order - row;
        for m in 0..=k.min(2 * source_rows - 1) {
            let mut re = Lanes::ZERO;
            let mut im = Lanes::ZERO;
            for source_row in m / 2..source_rows {
                let moment = &source[source_row][m];
                let factor = SIGNED_FACTORIALS[m % 2][row + source_row];
                re = re + moment.re * factor;
                im = im + moment.im * factor;
            }
            let same = &moments[m];
            let above = &moments[m + 1];
            let below = &moments[m.saturating_sub(1)];
            let [radial, raising, lowering, twist] = LADDER[row][m];
            let above = ComplexLanes::new(above.re * raising, above.im * raising);
            let below = ComplexLanes::new(below.re * lowering, below.im * lowering);
            let [x, y, z] = load.torque;
            *load = ScaledLoad {
                torque: [
                    x + im * (above.re + below.re) - re * (above.im + below.im),
                    y + re * (above.re - below.re) + im * (above.im - below.im),
                    z + (im * same.re - re * same.im) * twist,
                ],
                attraction: load.attraction + (re * same.re + im * same.im) * radial,
            };
        }
    }
}

const fn factorial(n: usize) -> f64 {
    if n == 0 {
        1.0
    } else {
        n as f64 * factorial(n - 1)
    }
}

/// (−1)ᵐ·(l + k)!, indexed by the parity of m and then by the sum of the two rows.
const SIGNED_FACTORIALS: [[f64; MAX_ORDER]; 2] = {
    let mut table = [[0.0; MAX_ORDER]; 2];
    let mut row_sum = 0;
    while row_sum < MAX_ORDER {
        table[0][row_sum] = factorial(2 * row_sum + 2);
        table[1][row_sum] = -table[0][row_sum];
        row_sum += 1;
    }
    table
};

/// The factors that differentiating a moment gives, with the term of −m counted in: for the range,
/// for the ladder operators that raise and lower m, and for a twist about the line of centres.
const LADDER: [[[f64; 4]; MAX_ORDER + 1]; MAX_ORDER] = {
    let mut table = [[[0.0; 4]; MAX_ORDER + 1]; MAX_ORDER];
    let mut index = 0;
    while index < MAX_ORDER * (MAX_ORDER + 1) {
        let row = index % MAX_ORDER;
        let column = index / MAX_ORDER;
        let k = 2.0 * row as f64 + 1.0;
        let m = column as f64;
        let radial = if column == 0 { k + 0.5 } else { 2.0 * k + 1.0 };
        let raising = if m < k { k + m + 1.0 } else { 0.0 };
        let lowering = if column == 0 { 0.0 } else { k - m + 1.0 };
        table[row][column] = [radial, raising, lowering, 2.0 * m];
        index += 1;
    }
    table
};

/// The mth derivative of the Legendre polynomial Pₗ, times binom(−½, (l + 1)/2)/(l + m)!. Each
/// entry has its coefficients in falling powers of z².
const LEGENDRE: [[[f64; MAX_ORDER]; MAX_ORDER + 1]; MAX_ORDER] = {
    let mut table = [[[0.0; MAX_ORDER]; MAX_ORDER + 1]; MAX_ORDER];
    let mut binomial = 1.0;
    let mut row = 0;
    while row < MAX_ORDER {
        binomial *= 0.5 / (row + 1) as f64 - 1.0;
        let l = 2 * row + 1;
        let mut index = 0;
        while index < MAX_ORDER * (MAX_ORDER + 1) {
            let m = index / MAX_ORDER;
            let term = index % MAX_ORDER;
            if 2 * term + m <= l {
                let divisor = factorial(term)
                    * factorial(l - term)
                    * factorial(l - 2 * term - m)
                    * factorial(l + m);
                let size = binomial * factorial(2 * (l - term)) / (divisor * (1_u32 << l) as f64);
                table[row][m][term] = if term.is_multiple_of(2) { size } else { -size };
            }
            index += 1;
        }
        row += 1;
    }
    table
};
