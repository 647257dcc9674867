//! The integrals of a source loop's field round a target loop's wire.
//!
//! The wire runs through r(θ) = u·cos θ + v·sin θ about the target's centre, which lies at d from
//! the source's. With n the source's axis, its field there is B = p·n + q·(d + r), for two scalars
//! p and q. Then:
//!
//! ```text
//! F = ∮ dl × B
//! T = ∮ r × (dl × B) = ∮ (r·B)·dl
//! M = ∮ A·dl         = ∮ (Aφ/ρ)·(n × (d + r))·dl
//! ```
//!
//! Only scalars are summed over the nodes, and the cross products are taken once at the end. The
//! SIMD lanes may hold eight nodes of one wire, or one node of each of eight wires.

use super::filament::Filament;
use super::loop_field::{Agm, LoopField, SeriesLimit};
use super::quadrature::NodeAngles;
use crate::Vec3;
use crate::lanes::{Lanes, Lanes3, Vector};
use arrayvec::ArrayVec;

/// The sums over the nodes of, in order: p·cos θ, p·sin θ, q·cos θ, q·sin θ, (r·B)·cos θ,
/// (r·B)·sin θ, q, and A·dl/dθ.
pub type NodeSums = [Lanes; 8];

/// This many blocks of nodes go through the AGM together. They fit in the first-level cache.
const BLOCKS_PER_PASS: usize = 32;

/// The geometry of the integral for one pair of loops, or for one pair in each lane.
#[derive(Clone, Copy)]
pub struct LineIntegral<V: Vector> {
    source_axis: V,
    target_axis: V,
    source_radius_squared: V::Number,
    target_radius_squared: V::Number,
    /// The vector d, from the source's centre to the target's.
    offset: V,
    /// The vectors u and v.
    spokes: [V; 2],
    /// The coefficients of the integrand's `x`, `range_squared` and `sweep`, in that order.
    sinusoids: [[V::Number; 3]; 3],
}

/// The result of the integral for one pair of loops, or for one pair in each lane.
pub struct LoopLoad<V: Vector> {
    /// The force on the target.
    pub force: V,
    /// The torque on the target, about its centre.
    pub torque: V,
    /// The mutual inductance of the pair.
    pub mutual_h: V::Number,
}

/// The function c₀ + c₁·cos θ + c₂·sin θ of the angle round the target.
#[derive(Clone, Copy)]
pub struct Sinusoid([Lanes; 3]);

/// The target's wire in the source's cylindrical coordinates, as functions of the angle round it.
pub struct Integrand {
    /// The distance of the wire along the source's axis.
    pub x: Sinusoid,
    /// The square of the wire's distance from the source's centre.
    pub range_squared: Sinusoid,
    /// Twice the area that the wire sweeps round the source's axis, per radian.
    pub sweep: Sinusoid,
    source_radius_squared: Lanes,
    target_radius_squared: Lanes,
}

impl Sinusoid {
    /// Returns the value less its mean.
    #[inline(always)]
    fn deviation(self, angles: NodeAngles) -> Lanes {
        angles.cos * self.0[1] + angles.sin * self.0[2]
    }

    /// Returns the value at each lane's angle.
    #[inline(always)]
    pub fn at(self, angles: NodeAngles) -> Lanes {
        self.deviation(angles) + self.0[0]
    }
}

impl<V: Vector> LineIntegral<V> {
    /// Prepares the integral round `target`. The `spokes` reach from its centre to its wire, a
    /// quarter turn apart along the current.
    #[inline(always)]
    pub fn new(source: &Filament<V>, target: &Filament<V>, spokes: [V; 2]) -> Self {
        let [u, v] = spokes;
        let axis = source.axis;
        let offset = target.centre_m - source.centre_m;
        let azimuthal = axis.cross_product(offset);
        let target_radius_squared = target.radius_m * target.radius_m;
        let x = [
            offset.dot_product(axis),
            u.dot_product(axis),
            v.dot_product(axis),
        ];
        let range_squared = [
            offset.dot_product(offset) + target_radius_squared,
            u.dot_product(offset) * 2.0,
            v.dot_product(offset) * 2.0,
        ];
        let sweep = [
            target_radius_squared * axis.dot_product(target.axis),
            azimuthal.dot_product(v),
            azimuthal.dot_product(u) * -1.0,
        ];
        Self {
            source_axis: axis,
            target_axis: target.axis,
            source_radius_squared: source.radius_m * source.radius_m,
            target_radius_squared,
            offset,
            spokes,
            sinusoids: [x, range_squared, sweep],
        }
    }

    /// Forms the result from the [`NodeSums`]. `scale` is the product of both coils' turns and the
    /// angle between two nodes.
    #[inline(always)]
    pub fn load(&self, sums: &[V::Number; 8], scale: V::Number) -> LoopLoad<V> {
        let [u, v] = self.spokes;
        let [
            p_cos,
            p_sin,
            q_cos,
            q_sin,
            outward_cos,
            outward_sin,
            q,
            flux,
        ] = *sums;
        // dl = (v·cos θ − u·sin θ)·dθ
        let force = (v * p_cos - u * p_sin).cross_product(self.source_axis)
            + (v * q_cos - u * q_sin).cross_product(self.offset)
            - self.target_axis * (self.target_radius_squared * q);
        LoopLoad {
            force: force * scale,
            torque: (v * outward_cos - u * outward_sin) * scale,
            mutual_h: flux * scale,
        }
    }
}

impl Integrand {
    /// Returns the integrand of one pair of loops, the same in every lane.
    #[inline(always)]
    pub fn from_pair(integral: &LineIntegral<Vec3>) -> Self {
        let splat = {
            #[inline(always)]
            |[mean, cos, sin]: [f64; 3]| {
                Sinusoid([Lanes::splat(mean), Lanes::splat(cos), Lanes::splat(sin)])
            }
        };
        let [x, range_squared, sweep] = integral.sinusoids;
        Self {
            x: splat(x),
            range_squared: splat(range_squared),
            sweep: splat(sweep),
            source_radius_squared: Lanes::splat(integral.source_radius_squared),
            target_radius_squared: Lanes::splat(integral.target_radius_squared),
        }
    }

    /// Returns the integrand of a different pair of loops in each lane.
    #[inline(always)]
    pub fn from_lanes(integral: &LineIntegral<Lanes3>) -> Self {
        let [x, range_squared, sweep] = integral.sinusoids;
        Self {
            x: Sinusoid(x),
            range_squared: Sinusoid(range_squared),
            sweep: Sinusoid(sweep),
            source_radius_squared: integral.source_radius_squared,
            target_radius_squared: integral.target_radius_squared,
        }
    }

    /// Adds that many blocks of nodes to `sums`. `block_angles` gives the angles of one block.
    #[inline(always)]
    pub fn sum(
        &self,
        blocks: usize,
        block_angles: impl Fn(usize) -> NodeAngles,
        limit: SeriesLimit,
        sums: &mut NodeSums,
    ) {
        for first in (0..blocks).step_by(BLOCKS_PER_PASS) {
            // A `SmallVec` is 5 to 8% slower here.
            let mut points = ArrayVec::<Agm, BLOCKS_PER_PASS>::new();
            for block in first..blocks.min(first + BLOCKS_PER_PASS) {
                let angles = block_angles(block);
                let x = self.x.at(angles);
                let range_squared = self.range_squared.at(angles);
                points.push(Agm::new(self.source_radius_squared, x, range_squared));
            }
            let weight = Agm::converge(&mut points, limit);
            for (block, point) in (first..).zip(&points) {
                let angles = block_angles(block);
                let field = point.field(self.source_radius_squared, weight);
                self.add_block(angles, field, sums);
            }
        }
    }

    #[inline(always)]
    fn add_block(&self, angles: NodeAngles, field: LoopField, sums: &mut NodeSums) {
        let x_deviation = self.x.deviation(angles);
        let range_deviation = self.range_squared.deviation(angles);
        let q = field.radial_t_per_m;
        let p = field.axial_t - q * (x_deviation + self.x.0[0]);
        let outward = p * x_deviation + q * (range_deviation * 0.5 + self.target_radius_squared);
        let flux = field.potential_t * self.sweep.at(angles);
        let terms = [
            p * angles.cos,
            p * angles.sin,
            q * angles.cos,
            q * angles.sin,
            outward * angles.cos,
            outward * angles.sin,
            q,
            flux,
        ];
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum = *sum + term;
        }
    }
}
