//! Rules out the pairs of links that are so far apart that their loads can surely be held.
//!
//! It finds the gap at which even the worst pair of sources varies little, and gives each link a
//! sphere that reaches half of that gap beyond its wires.

use super::ripple::ripple_cutoff_hz;
use super::summary::{LinkSummary, MagneticSummary};
use super::variation::{MAX_HELD_VARIATION, PairMotion, SourceScales, Variation};
use crate::Vec3;
use crate::magnetics::averaging::Averaging;
use crate::magnetics::law::MagneticLaw;
use smallvec::SmallVec;

/// The variation of a pair that is ruled out is at most this, which leaves a margin for what a
/// trial of the tick adds.
pub const FAR_VARIATION: f64 = 0.75 * MAX_HELD_VARIATION;
/// The search for the gap tries this many, each half as wide again as the last.
const GAPS_TRIED: usize = 40;

/// A sphere round one link. Two links are examined only if their spheres overlap.
#[derive(Clone, Copy)]
pub struct InfluenceSphere {
    centre_m: Vec3,
    radius_m: f64,
}

impl InfluenceSphere {
    /// Returns the sphere of a link, for the gap that [`find_far_gap_m`] gave.
    pub fn new(link: &LinkSummary, far_gap_m: f64) -> Self {
        let centre_m = link.centre_m;
        let radius_m = if link.varies_at_any_range {
            f64::INFINITY
        } else {
            link.radius_m + 0.5 * far_gap_m
        };
        Self { centre_m, radius_m }
    }

    /// Returns whether two spheres overlap.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (other.centre_m - self.centre_m).norm_squared() < (self.radius_m + other.radius_m).powi(2)
    }
}

/// Marks the links whose loads may vary fast at any range. Returns a gap beyond which the loads
/// between any other two can be held, or infinity if it finds none.
pub fn find_far_gap_m(summary: &mut MagneticSummary, law: &MagneticLaw) -> f64 {
    let mut worst = SourceScales::default();
    // Motion is measured from the first source. Two sources differ by at most twice as much.
    let Some(reference) = summary.sources.first() else {
        return f64::INFINITY;
    };
    let mut max_speed_squared: f64 = 0.0;
    let mut max_error_squared: f64 = 0.0;
    for (link, link_summary) in law.links.iter().zip(&mut summary.links) {
        let sources = &summary.sources[link.sources.clone()];
        let scales = sources.iter().map(|source| source.scales);
        let link_scales = SourceScales {
            moment_a_m2: scales.clone().map(|source| source.moment_a_m2).sum(),
            susceptibility: scales.clone().map(|source| source.susceptibility).sum(),
            ..scales.fold(SourceScales::default(), SourceScales::max)
        };
        let turns_fast = link_scales.turning_variation() > MAX_HELD_VARIATION / 8.0;
        let may_ring = summary.has_ac && link_summary.may_resonate;
        link_summary.varies_at_any_range = turns_fast || link_summary.switches_off || may_ring;
        if link_summary.varies_at_any_range {
            continue;
        }
        worst = worst.max(link_scales);
        for source in sources {
            let velocity = source.start.velocity - reference.start.velocity;
            let error_m = source.travel_error_m - reference.travel_error_m;
            max_speed_squared = max_speed_squared.max(velocity.norm_squared());
            max_error_squared = max_error_squared.max(error_m.norm_squared());
        }
    }
    let gap_m = worst.radius_m.max(1e-3);
    let nearest = PairMotion {
        gap_m,
        range_m: gap_m,
        travel_m: 2.0 * max_speed_squared.sqrt() * law.step_s,
        travel_error_m: 2.0 * max_error_squared.sqrt(),
    };
    widen_until_held(summary, law, &worst, nearest)
}

/// Moves two of the `worst` sources apart until their load can be held, and returns that gap.
fn widen_until_held(
    summary: &MagneticSummary,
    law: &MagneticLaw,
    worst: &SourceScales,
    mut pair: PairMotion,
) -> f64 {
    let frequencies_hz = if summary.has_ac {
        law.distinct_frequencies_hz(0..law.sources.len())
    } else {
        SmallVec::new()
    };
    let fastest_beat_hz = law.ac.averaging().fastest_kept_among(&frequencies_hz);
    for _ in 0..GAPS_TRIED {
        let mut variation = Variation::between(worst, worst, &pair, law.step_s);
        if frequencies_hz.len() > 1 {
            variation.zero_mean_stiffness = variation.stiffness;
        }
        let keeps_default_filter = !summary.has_ac
            || ripple_cutoff_hz(&variation, law.step_s) <= Averaging::DEFAULT.min_cutoff_hz;
        let total = variation.with_current_change(summary.current_change.fraction)
            + summary.beat_variation(&variation, fastest_beat_hz, law.step_s);
        if keeps_default_filter && total <= FAR_VARIATION {
            return pair.gap_m;
        }
        pair.gap_m *= 1.5;
        pair.range_m = pair.gap_m;
    }
    f64::INFINITY
}
