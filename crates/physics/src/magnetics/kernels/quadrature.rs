//! The trapezoidal rule round a wire: ∮ f dθ ≈ (2π/n)·Σ f(2πk/n).
//!
//! The integrand is periodic and analytic, so the rule converges geometrically. The relative error
//! of n nodes is under 10·(1 + gap/radius)⁴⁻ⁿ. The SIMD lanes hold either eight nodes of one wire
//! ([`TrapezoidRule`]), or one node of each of eight wires ([`node_table`]).

use crate::lanes::{Lanes, WIDTH};
use std::f64::consts::{FRAC_1_SQRT_2 as COS_45, TAU};
use std::sync::{LazyLock, OnceLock};

/// Rules of up to this many blocks have their angles in a table.
const MAX_TABLED_BLOCKS: usize = 16;
/// The greatest number of nodes for which [`node_table`] has a table.
pub const MAX_NODES_PER_LANE: usize = 96;

/// The angles of every block of every tabled rule. The rule of one block comes first.
static BLOCK_ANGLES: LazyLock<[Vec<NodeAngles>; MAX_TABLED_BLOCKS]> = LazyLock::new(|| {
    std::array::from_fn(|last| {
        let rule = TrapezoidRule { blocks: last + 1 };
        Vec::from_iter((0..=last).map(|block| rule.compute_angles(block)))
    })
});

/// The angle round the wire of each lane's node.
#[derive(Clone, Copy)]
pub struct NodeAngles {
    /// The cosine of each angle.
    pub cos: Lanes,
    /// The sine of each angle.
    pub sin: Lanes,
}

/// Evenly spaced nodes round one wire, in blocks of one node per lane.
#[derive(Clone, Copy)]
pub struct TrapezoidRule {
    /// The number of blocks of nodes.
    pub blocks: usize,
}

impl TrapezoidRule {
    /// Returns the rule with the fewest blocks that meets a relative tolerance, for a wire of that
    /// radius which is at least `gap_m` from the other wire.
    #[inline(always)]
    pub fn for_tolerance(radius_m: f64, gap_m: f64, tolerance: f64) -> Self {
        let decay_per_four_nodes = (radius_m / (radius_m + gap_m)).powi(4);
        let mut blocks = 1;
        let mut error = 10.0 * decay_per_four_nodes;
        while error > tolerance {
            // Several are tried at a time, since a branch that depends on the pose is mispredicted.
            for _ in 0..6 {
                blocks += usize::from(error > tolerance);
                error *= decay_per_four_nodes * decay_per_four_nodes;
            }
        }
        Self { blocks }
    }

    /// Returns the angle between two neighbouring nodes, in radians.
    #[inline(always)]
    pub fn spacing(self) -> f64 {
        TAU / (WIDTH * self.blocks) as f64
    }

    /// Returns the angles of the nodes of one block, which lie an eighth of a turn apart.
    #[inline(always)]
    pub fn angles(self, block: usize) -> NodeAngles {
        if self.blocks <= MAX_TABLED_BLOCKS {
            BLOCK_ANGLES[self.blocks - 1][block]
        } else {
            self.compute_angles(block)
        }
    }

    #[inline(never)]
    fn compute_angles(self, block: usize) -> NodeAngles {
        let eighths_cos = Lanes([1.0, COS_45, 0.0, -COS_45, -1.0, -COS_45, 0.0, COS_45]);
        let eighths_sin = Lanes([0.0, COS_45, 1.0, COS_45, 0.0, -COS_45, -1.0, -COS_45]);
        let (sin, cos) = (self.spacing() * block as f64).sin_cos();
        NodeAngles {
            cos: eighths_cos * cos - eighths_sin * sin,
            sin: eighths_sin * cos + eighths_cos * sin,
        }
    }
}

/// Returns the number of nodes that each lane's wire needs, once it is rounded down:
/// 5 + `log_accuracy`/ln(1 + gap/radius), where `log_accuracy` is ln(10/tolerance).
#[inline(always)]
pub fn nodes_per_lane(gap_over_radius: Lanes, log_accuracy: f64) -> Lanes {
    // The series of the logarithm is cut short, which errs toward more nodes.
    let root = (gap_over_radius + 1.0).sqrt().sqrt();
    let ratio = (root - 1.0) / (root + 1.0);
    Lanes::splat(log_accuracy) / (ratio * (ratio * ratio * (8.0 / 3.0) + 8.0)) + 5.0
}

/// Returns the cosine and the sine of the angle of each of `count` evenly spaced nodes.
pub fn node_table(count: usize) -> &'static [[f64; 2]] {
    static TABLES: [OnceLock<Vec<[f64; 2]>>; MAX_NODES_PER_LANE + 1] =
        [const { OnceLock::new() }; MAX_NODES_PER_LANE + 1];
    let angles = (0..count).map(|node| TAU * node as f64 / count as f64);
    TABLES[count].get_or_init(|| angles.map(|angle| [angle.cos(), angle.sin()]).collect())
}
