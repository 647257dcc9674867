//! Clusters of thin coils that are far apart, by the series of their multipoles.
//!
//! In axes whose z is the line of centres, the mutual inductance is μ0·π·r·Σ (l + k)!·(−1)ᵐ·Aₗᵐ·conj(Bₖᵐ), over odd l and k.
//! A cluster's moment Aₗᵐ is the sum over its coils of N·I·binom(−½, (l + 1)/2)·(radius/r)ˡ⁺¹·Pₗᵐ(cos θ)·exp(imφ)/(l + m)!, where
//! θ and φ are of the coil's axis. So a pair of clusters costs little more than a pair of coils.

use super::MU_0;
use crate::lanes::{Lanes, Lanes3};
use std::f64::consts::PI;

/// Order L has the terms with l + k up to 2L.
const MAX_ORDER: usize = 8;

/// For each order, the greatest ((a + b)/r)² at which it meets a tolerance.
#[derive(Clone, Debug, Default)]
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

/// A coil of each lane's cluster.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    pub axis: Lanes3,
    pub radius_m: Lanes,
    pub ampere_turns: Lanes,
}

pub struct FarPairs<'a> {
    /// From a to b.
    pub line: Lanes3,
    pub range_m: Lanes,
    pub over_range: Lanes,
    pub members: [&'a [Member]; 2],
    /// It multiplies the loads.
    pub weight: Lanes,
}

pub struct FarLoads {
    pub force_on_b: Lanes3,
    /// Each about its own centre.
    pub torques: [Lanes3; 2],
}

/// The real and the imaginary part.
type Complex = [Lanes; 2];
/// By (l − 1)/2, and by m.
type Moments = [[Complex; MAX_ORDER + 2]; MAX_ORDER];

/// What one cluster feels of the other, in the pair's axes and over μ0·π·r.
#[derive(Clone, Copy, Debug, Default)]
struct Response {
    torque: [Lanes; 3],
    /// Its half of the pull along the line, times the range.
    pull: Lanes,
}

/// Only room.
#[derive(Clone, Debug, Default)]
pub struct Series {
    moments: [Moments; 2],
    powers: [Complex; MAX_ORDER + 2],
    responses: [Response; 2],
}

impl Series {
    #[inline(always)]
    pub fn loads(&mut self, pairs: &FarPairs, order: usize) -> FarLoads {
        let axes = pairs.line.axes_round();
        for (moments, members) in self.moments.iter_mut().zip(pairs.members) {
            expand(
                moments,
                &mut self.powers,
                members,
                &axes,
                pairs.over_range,
                order,
            );
        }
        for (own, response) in self.responses.iter_mut().enumerate() {
            respond(response, &self.moments[own], &self.moments[1 - own], order);
        }
        let ([a, b], scale) = (&self.responses, pairs.weight * (PI * MU_0));
        let in_world = {
            #[inline(always)]
            |[x, y, z]: [Lanes; 3], scale: Lanes| {
                axes[0] * (x * scale) + axes[1] * (y * scale) + axes[2] * (z * scale)
            }
        };
        // The force across the line is what balances the two torques.
        let force = [
            (a.torque[1] + b.torque[1]) * -1.0,
            a.torque[0] + b.torque[0],
            (a.pull + b.pull) * -1.0,
        ];
        FarLoads {
            force_on_b: in_world(force, scale),
            torques: [
                in_world(a.torque, scale * pairs.range_m),
                in_world(b.torque, scale * pairs.range_m),
            ],
        }
    }
}

/// How many m a row of moments needs: those that the other cluster has, and one more for the torque.
#[inline(always)]
fn row_length(row: usize, order: usize) -> usize {
    (2 * row + 1).min(2 * (order - row)) + 1
}

#[inline(always)]
fn expand(
    moments: &mut Moments,
    powers: &mut [Complex; MAX_ORDER + 2],
    members: &[Member],
    axes: &[Lanes3; 3],
    over_range: Lanes,
    order: usize,
) {
    for (place, member) in members.iter().enumerate() {
        let (x, y, z) = (
            member.axis.dot(axes[0]),
            member.axis.dot(axes[1]),
            member.axis.dot(axes[2]),
        );
        // Of −(x + iy). The even ones take the factor z, which leaves a polynomial in z².
        let (twice, z2) = ([x * x - y * y, x * y * 2.0], z * z);
        (powers[0], powers[1]) = ([z, Lanes::ZERO], [x * -1.0, y * -1.0]);
        for m in 2..=order {
            let [re, im] = powers[m - 2];
            powers[m] = [re * twice[0] - im * twice[1], re * twice[1] + im * twice[0]];
        }
        let (size, mut weight) = (member.radius_m * over_range, member.ampere_turns);
        for (row, (moments, polynomials)) in moments[..order].iter_mut().zip(&LEGENDRE).enumerate()
        {
            weight = weight * (size * size);
            let columns = moments[..row_length(row, order)]
                .iter_mut()
                .zip(polynomials)
                .zip(&*powers);
            for (m, ((moment, polynomial), power)) in columns.enumerate() {
                let mut sum = Lanes::splat(polynomial[0]);
                for coefficient in &polynomial[1..=(2 * row + 1 - m) / 2] {
                    sum = sum * z2 + *coefficient;
                }
                let part = [power[0] * (sum * weight), power[1] * (sum * weight)];
                *moment = if place == 0 {
                    part
                } else {
                    [moment[0] + part[0], moment[1] + part[1]]
                };
            }
        }
    }
}

/// The torque is the change of the inductance as `own` turns, which mixes each of its moments with those of m ± 1.
#[inline(always)]
fn respond(response: &mut Response, own: &Moments, other: &Moments, order: usize) {
    *response = Response::default();
    for (row, moments) in own[..order].iter().enumerate() {
        let (k, other_rows) = (2 * row + 1, order - row);
        for m in 0..=k.min(2 * other_rows - 1) {
            let [mut re, mut im] = [Lanes::ZERO; 2];
            for other_row in m / 2..other_rows {
                let (moment, factor) = (
                    &other[other_row][m],
                    SIGNED_FACTORIALS[m % 2][row + other_row],
                );
                (re, im) = (re + moment[0] * factor, im + moment[1] * factor);
            }
            let ([same, above, below], [of_same, of_above, of_below, of_twist]) = (
                [&moments[m], &moments[m + 1], &moments[m.saturating_sub(1)]],
                LADDER[row][m],
            );
            let (above, below) = (
                [above[0] * of_above, above[1] * of_above],
                [below[0] * of_below, below[1] * of_below],
            );
            let Response {
                torque: [x, y, z],
                pull,
            } = *response;
            *response = Response {
                torque: [
                    x + im * (above[0] + below[0]) - re * (above[1] + below[1]),
                    y + re * (above[0] - below[0]) + im * (above[1] - below[1]),
                    z + (im * same[0] - re * same[1]) * of_twist,
                ],
                pull: pull + (re * same[0] + im * same[1]) * of_same,
            };
        }
    }
}

const fn factorial(of: usize) -> f64 {
    if of == 0 {
        1.0
    } else {
        of as f64 * factorial(of - 1)
    }
}

/// (l + k)! and its negative, by the sum of the two rows.
const SIGNED_FACTORIALS: [[f64; MAX_ORDER]; 2] = {
    let (mut table, mut rows) = ([[0.0; MAX_ORDER]; 2], 0);
    while rows < MAX_ORDER {
        (table[0][rows], table[1][rows]) = (factorial(2 * rows + 2), -factorial(2 * rows + 2));
        rows += 1;
    }
    table
};

/// By row and m, with −m counted in: the factors of the pull, of the moments above and below, and of the torque about the line.
const LADDER: [[[f64; 4]; MAX_ORDER + 1]; MAX_ORDER] = {
    let (mut table, mut index) = ([[[0.0; 4]; MAX_ORDER + 1]; MAX_ORDER], 0);
    while index < MAX_ORDER * (MAX_ORDER + 1) {
        let (row, column) = (index % MAX_ORDER, index / MAX_ORDER);
        let (k, m) = (2.0 * row as f64 + 1.0, column as f64);
        let (same, below) = if column == 0 {
            (k + 0.5, 0.0)
        } else {
            (2.0 * k + 1.0, k - m + 1.0)
        };
        table[row][column] = [same, if m < k { k + m + 1.0 } else { 0.0 }, below, 2.0 * m];
        index += 1;
    }
    table
};

/// By row and m: the mth derivative of Pₗ over (l + m)!, times the row's binomial coefficient, in falling powers of z².
const LEGENDRE: [[[f64; MAX_ORDER]; MAX_ORDER + 1]; MAX_ORDER] = {
    let (mut table, mut binomial, mut row) =
        ([[[0.0; MAX_ORDER]; MAX_ORDER + 1]; MAX_ORDER], 1.0, 0);
    while row < MAX_ORDER {
        binomial *= 0.5 / (row + 1) as f64 - 1.0;
        let (l, mut index) = (2 * row + 1, 0);
        while index < MAX_ORDER * (MAX_ORDER + 1) {
            let (m, term) = (index / MAX_ORDER, index % MAX_ORDER);
            if 2 * term + m <= l {
                let below = factorial(term)
                    * factorial(l - term)
                    * factorial(l - 2 * term - m)
                    * factorial(l + m);
                let size = binomial * factorial(2 * (l - term)) / (below * (1_u32 << l) as f64);
                table[row][m][term] = if term % 2 == 0 { size } else { -size };
            }
            index += 1;
        }
        row += 1;
    }
    table
};
