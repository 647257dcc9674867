//! Coils as finite loops, with one ampere in each.
//!
//! The exact field B and vector potential A of one loop, the source, are integrated round the
//! other, the target: F = ∮ dl × B, T = ∮ r × (dl × B) and M = ∮ A·dl. A round cross-section is
//! the sum of some thin filaments.

use super::filament::Filament;
use super::line_integral::{Integrand, LineIntegral, NodeSums};
use super::loop_field::{SeriesLimit, loop_field};
use super::quadrature::TrapezoidRule;
use super::{gap, gauss, shaped};
use crate::lanes::{Lanes, Lanes3};
use crate::magnetics::coil::{Coil, CoilCoupling};
use crate::{Vec3, VectorPath, Wrench};
use arrayvec::ArrayVec;
use std::f64::consts::TAU;

/// The outer filaments of a winding lie at this fraction, √⅔, of the radius of its section.
const OUTER_FILAMENT_FRACTION: f64 = 0.816_496_580_927_726;
/// Every filament lies under its winding's surface by at least this fraction of that radius.
const OUTERMOST_DEPTH: f64 = 0.05;

/// The most filaments on one circle of a round cross-section, and the most circles.
const MAX_FILAMENTS_ROUND: f64 = 16.0;
const MAX_CIRCLES: f64 = 3.0;

/// The relative error allowed in the field at a point, where that takes any quadrature.
const FIELD_TOLERANCE: f64 = 1e-10;

/// The geometric mean distance of a disc from itself, over its radius, is e^(−1/4).
const DISC_MEAN_DISTANCE: f64 = 0.7788;
/// The quadrature for wires that cross, whose integrand is too sharp for the usual error bound.
const CROSSING_RULE: TrapezoidRule = TrapezoidRule { blocks: 32 };

/// Returns the coupling of two coils. `gap_m` is a positive lower bound on the distance between
/// their windings.
pub fn couple(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> CoilCoupling {
    let thickness_m = a.winding_radius_m + b.winding_radius_m;
    if thickness_m == 0.0 {
        return couple_filaments(a, b, gap_m, tolerance);
    }
    let filament_gap_m = gap_m + OUTERMOST_DEPTH * thickness_m;
    let mut on_b = Wrench::default();
    let mut mutual_h = 0.0;
    for source in filaments(a, gap_m, tolerance) {
        for target in filaments(b, gap_m, tolerance) {
            let part = couple_filaments(&source, &target, filament_gap_m, tolerance);
            on_b += part.on_b.shifted(b.centre_m - target.centre_m);
            mutual_h += part.mutual_h.unwrap_or_default();
        }
    }
    let mutual_h = Some(mutual_h);
    CoilCoupling { on_b, mutual_h }
}

/// Returns the field of a coil at a point, in tesla.
pub fn field(coil: &Coil, point: Vec3) -> Vec3 {
    let parts = filaments(coil, gap::point_gap(coil, point), FIELD_TOLERANCE);
    parts
        .map(|part| shaped::PlacedWinding::new(&part).field_t(point, FIELD_TOLERANCE))
        .sum()
}

/// Returns the field of each lane's thin loop, per ampere-turn, at `offset` from its centre.
#[inline(always)]
pub fn field_in_lanes(radius: Lanes, axis: Lanes3, offset: Lanes3, limit: SeriesLimit) -> Lanes3 {
    let x = offset.dot(axis);
    let field = loop_field(radius * radius, x, offset.dot(offset), limit);
    axis * field.axial_t + (offset - axis * x) * field.radial_t_per_m
}

/// Returns the mutual inductance of two coils whose wires may cross, by Neumann's integral
/// M = μ0/(4π)·∮∮ dl·dl′/√(r² + d²).
///
/// The distance d keeps the wires apart. It is the geometric mean distance of the thicker winding,
/// and at least 1% of the target's radius.
pub fn mutual_through_crossing(source: &Coil, target: &Coil) -> f64 {
    let winding_radius_m = source.winding_radius_m.max(target.winding_radius_m);
    let apart_m = (DISC_MEAN_DISTANCE * winding_radius_m).max(0.01 * target.radius_m);
    let integrand = Integrand::from_pair(&line_integral(source, target));
    let radius_squared = Lanes::splat(source.radius_m.powi(2));
    let block_flux = |block: usize| {
        let angles = CROSSING_RULE.angles(block);
        let x = integrand.x.at(angles);
        let field = loop_field(
            radius_squared,
            (x * x + apart_m * apart_m).sqrt(),
            integrand.range_squared.at(angles) + apart_m * apart_m,
            SeriesLimit::FULL_PRECISION,
        );
        (field.potential_t * integrand.sweep.at(angles)).sum()
    };
    let flux: f64 = (0..CROSSING_RULE.blocks).map(block_flux).sum();
    flux * source.turns * target.turns * CROSSING_RULE.spacing()
}

/// Returns the thin loops that stand for a round cross-section, as it is seen from `gap_m` away. Any
/// other coil stands for itself.
///
/// Where that is enough, they are the points of a cubature rule of degree five on a disc: six on a
/// circle, and one in the middle. Otherwise they lie on circles at Gauss nodes of the area.
pub fn filaments(coil: &Coil, gap_m: f64, tolerance: f64) -> impl Iterator<Item = Coil> {
    let section_m = coil.winding_radius_m;
    let nearness = section_m / (section_m + gap_m.max(1e-3 * section_m));
    // Each circle has a radius as a share of the section's, a share of the turns, and a count.
    let mut circles = ArrayVec::<(f64, f64, u32), 3>::new();
    if section_m == 0.0 {
        circles.push((0.0, 1.0, 1));
    } else if 10.0 * nearness.powi(6) <= tolerance {
        circles.extend([(OUTER_FILAMENT_FRACTION, 0.75, 6), (0.0, 0.25, 1)]);
    } else {
        // Across a straight wire the field is harmonic, so only the wire's bend needs more circles.
        let accuracy = (0.1 * tolerance).ln();
        let count = (accuracy / nearness.ln())
            .ceil()
            .clamp(8.0, MAX_FILAMENTS_ROUND) as u32;
        let bend = nearness * section_m / coil.radius_m;
        let circle_count = (0.5 * accuracy / bend.ln()).ceil().clamp(2.0, MAX_CIRCLES);
        for node in gauss::rule(circle_count as usize) {
            circles.push(((0.5 + 0.5 * node.place).sqrt(), node.share, count));
        }
    }
    circles.into_iter().flat_map(move |(radius, share, count)| {
        (0..count).map(move |step| {
            let (sin, cos) = (TAU * f64::from(step) / f64::from(count)).sin_cos();
            Coil {
                centre_m: coil.centre_m + coil.axis * (radius * section_m * sin),
                radius_m: coil.radius_m + radius * section_m * cos,
                turns: coil.turns * share / f64::from(count),
                winding_radius_m: 0.0,
                ..coil.clone()
            }
        })
    })
}

fn couple_filaments(a: &Coil, b: &Coil, gap_m: f64, tolerance: f64) -> CoilCoupling {
    if a.shape.is_some() || b.shape.is_some() {
        return shaped::couple(a, b, tolerance);
    }
    let [source, target] = source_and_target(a, b);
    coupling_on_b(a, b, integrate(source, target, gap_m, tolerance))
}

/// Orders two coils as source and target. The integral is taken round the smaller coil, which needs
/// fewer nodes.
#[inline(always)]
pub fn source_and_target<'a>(a: &'a Coil, b: &'a Coil) -> [&'a Coil; 2] {
    if b.radius_m <= a.radius_m {
        [a, b]
    } else {
        [b, a]
    }
}

/// Turns the load on the target of [`source_and_target`] into the load on `b`. If `b` is the
/// source, that is the reaction.
#[inline(always)]
pub fn coupling_on_b(a: &Coil, b: &Coil, on_target: CoilCoupling) -> CoilCoupling {
    if b.radius_m <= a.radius_m {
        return on_target;
    }
    let on_b = (on_target.on_b * -1.0).shifted(b.centre_m - a.centre_m);
    CoilCoupling { on_b, ..on_target }
}

/// Integrates the source's field round the target, with eight nodes of the one wire in the lanes.
fn integrate(source: &Coil, target: &Coil, gap_m: f64, tolerance: f64) -> CoilCoupling {
    VectorPath::chosen().run(
        #[inline(always)]
        || {
            let rule = TrapezoidRule::for_tolerance(target.radius_m, gap_m, tolerance);
            let integral = line_integral(source, target);
            let mut sums = NodeSums::default();
            Integrand::from_pair(&integral).sum(
                rule.blocks,
                #[inline(always)]
                |block| rule.angles(block),
                SeriesLimit::for_tolerance(tolerance),
                &mut sums,
            );
            let scale = source.turns * target.turns * rule.spacing();
            reduce_lanes(&integral, &sums, scale)
        },
    )
}

/// Adds up the lanes of the sums and forms the coupling. It is not inlined, since the compiler
/// keeps a loop's sums in vectors only if they end by being stored.
#[inline(never)]
fn reduce_lanes(integral: &LineIntegral<Vec3>, sums: &NodeSums, scale: f64) -> CoilCoupling {
    let load = integral.load(&sums.map(Lanes::sum), scale);
    CoilCoupling {
        on_b: Wrench {
            force: load.force,
            torque: load.torque,
        },
        mutual_h: Some(load.mutual_h),
    }
}

#[inline(always)]
fn line_integral(source: &Coil, target: &Coil) -> LineIntegral<Vec3> {
    let source = Filament::from_coil(source);
    LineIntegral::new(&source, &Filament::from_coil(target), target.spokes())
}
