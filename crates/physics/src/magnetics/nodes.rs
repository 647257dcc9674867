//! Evenly spaced nodes round a wire, eight at a time or singly.

use crate::lanes::{Lanes, WIDTH};
use std::f64::consts::{FRAC_1_SQRT_2 as HALF_ROOT, TAU};
use std::sync::{LazyLock, OnceLock};

const MAX_TABLED: usize = 16;
pub const MAX_SINGLY: usize = 96;

/// For each count of blocks.
static DIRECTIONS: LazyLock<[Vec<Directions>; MAX_TABLED]> = LazyLock::new(|| {
    std::array::from_fn(|last| {
        (0..=last)
            .map(|block| Nodes { blocks: last + 1 }.computed(block))
            .collect()
    })
});

/// The cosines and the sines of one block's angles.
pub type Directions = (Lanes, Lanes);

#[derive(Clone, Copy)]
pub struct Nodes {
    pub blocks: usize,
}

impl Nodes {
    /// The integrand is periodic and analytic, so the error of n nodes is under 10·(1 + gap/radius)⁴⁻ⁿ.
    #[inline(always)]
    pub fn fewest(radius_m: f64, gap_m: f64, tolerance: f64) -> Self {
        let gain_of_four = (radius_m / (radius_m + gap_m)).powi(4);
        let (mut blocks, mut error) = (1, 10.0 * gain_of_four);
        while error > tolerance {
            // Several at a time, since a branch that depends on the pose is mispredicted.
            for _ in 0..6 {
                (blocks, error) = (
                    blocks + usize::from(error > tolerance),
                    error * (gain_of_four * gain_of_four),
                );
            }
        }
        Self { blocks }
    }

    /// The angle between two.
    #[inline(always)]
    pub fn spacing(self) -> f64 {
        TAU / (WIDTH * self.blocks) as f64
    }

    #[inline(always)]
    pub fn directions(self, block: usize) -> Directions {
        if self.blocks <= MAX_TABLED {
            DIRECTIONS[self.blocks - 1][block]
        } else {
            self.computed(block)
        }
    }

    /// A block's lie an eighth of a turn apart.
    #[inline(never)]
    fn computed(self, block: usize) -> Directions {
        let cosines = Lanes([
            1.0, HALF_ROOT, 0.0, -HALF_ROOT, -1.0, -HALF_ROOT, 0.0, HALF_ROOT,
        ]);
        let sines = Lanes([
            0.0, HALF_ROOT, 1.0, HALF_ROOT, 0.0, -HALF_ROOT, -1.0, -HALF_ROOT,
        ]);
        let (sine, cosine) = (self.spacing() * block as f64).sin_cos();
        (
            cosines * cosine - sines * sine,
            sines * cosine + cosines * sine,
        )
    }
}

/// By the bound of [`Nodes::fewest`], once it is rounded down. `digits` is ln(10/tolerance).
#[inline(always)]
pub fn fewest_singly(gaps_over_radius: Lanes, digits: f64) -> Lanes {
    // The series of the logarithm is cut short, which errs toward more nodes.
    let root = (gaps_over_radius + 1.0).sqrt().sqrt();
    let ratio = (root - 1.0) / (root + 1.0);
    Lanes::splat(digits) / (ratio * (ratio * ratio * (8.0 / 3.0) + 8.0)) + 5.0
}

/// The cosine and the sine of each node's angle.
pub fn singly(count: usize) -> &'static [[f64; 2]] {
    static TABLES: [OnceLock<Vec<[f64; 2]>>; MAX_SINGLY + 1] =
        [const { OnceLock::new() }; MAX_SINGLY + 1];
    let angles = (0..count).map(|node| TAU * node as f64 / count as f64);
    TABLES[count].get_or_init(|| angles.map(|angle| [angle.cos(), angle.sin()]).collect())
}
