//! Reduces each coil, magnet and link of a tick to the few numbers from which the variation of
//! their loads is estimated.

use super::current_size::CurrentSize;
use super::ripple::{beat_variation, can_hold_beats};
use super::variation::{PairMotion, SourceScales, Variation};
use crate::frame::MovingFrame;
use crate::magnetics::averaging::{AcMode, Tone};
use crate::magnetics::law::{LinkSource, MagneticLaw, MagneticLink, SourceCurrent};
use crate::magnetics::moving::MovingCoil;
use crate::{Mat3, Mechanism, Vec3};
use serde::{Deserialize, Serialize};
use std::f64::consts::PI;

/// How the currents of a network change within a tick, besides alternating.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CurrentChange {
    /// How far the network's phasors move, as a fraction of their size.
    pub fraction: f64,
    /// Whether one of the network's batteries runs flat, or is charged from flat.
    pub supply_switches: bool,
}

/// The summaries of all the sources and links of a magnetic law, over one tick.
#[derive(Clone, Default)]
pub struct MagneticSummary {
    /// The summary of each source of the law.
    pub sources: Vec<SourceSummary>,
    /// The summary of each link of the law.
    pub links: Vec<LinkSummary>,
    /// How the network's currents change within the tick.
    pub current_change: CurrentChange,
    /// Whether any source may carry an alternating current.
    pub has_ac: bool,
    /// The least difference between two frequencies, if any coil is given several tones.
    slowest_beat_hz: Option<f64>,
}

/// The motion and the strength of one coil or magnet over a tick.
#[derive(Clone)]
pub struct SourceSummary {
    /// The source as the tick begins.
    pub start: MovingCoil,
    /// The vector from where the source's initial velocity would take its centre, to where a trial
    /// of the tick did.
    pub travel_error_m: Vec3,
    /// The source's size, strength and mobility.
    pub scales: SourceScales,
    /// The part of the source's moment whose load does not average to nothing in a steady field.
    pub slow_moment_a_m2: f64,
}

/// The extent and the behaviour over a tick of one link that carries sources.
#[derive(Clone, Copy)]
pub struct LinkSummary {
    /// The centre of a sphere that holds all the link's wires.
    pub centre_m: Vec3,
    /// The radius of a sphere that holds all the link's wires.
    pub radius_m: f64,
    /// Whether the link is welded to the world.
    pub is_still: bool,
    /// Whether the link can move, and its body has joints.
    pub may_resonate: bool,
    /// Whether one of the link's currents stops within the tick.
    pub switches_off: bool,
    /// Whether the link's loads may vary fast at any distance. The broad phase sets this.
    pub varies_at_any_range: bool,
    /// The strength of the strongest of the link's interactions that the check has examined.
    pub max_strength_j: f64,
}

impl SourceSummary {
    /// Returns the fraction of the moment whose load does not average to nothing in a steady field.
    pub fn slow_fraction(&self) -> f64 {
        self.slow_moment_a_m2 / self.scales.moment_a_m2.max(f64::MIN_POSITIVE)
    }

    /// Returns how this source and another lie and move relative to each other.
    #[inline]
    pub fn pair_motion(&self, other: &Self, law: &MagneticLaw) -> PairMotion {
        let [a, b] = [&self.start, &other.start];
        PairMotion {
            gap_m: law.model.rough_clearance(&a.coil, &b.coil),
            range_m: (b.coil.centre_m - a.coil.centre_m).norm(),
            travel_m: (b.velocity - a.velocity).norm() * law.step_s,
            travel_error_m: (other.travel_error_m - self.travel_error_m).norm(),
        }
    }
}

impl MagneticSummary {
    /// Begins a tick with no links. The caller adds each of the law's links, in order.
    pub fn begin(&mut self, law: &MagneticLaw, current_change: CurrentChange) {
        self.sources.clear();
        self.links.clear();
        self.current_change = current_change;
        self.has_ac =
            (0..law.sources.len()).any(|source| law.frequencies_hz(source).any(|hz| hz > 0.0));
        let has_several_tones = |source: &LinkSource| matches!(&source.current, SourceCurrent::Prescribed { tones, .. } if tones.len() > 1);
        self.slowest_beat_hz = None;
        if self.has_ac && law.ac == AcMode::Averaged && law.sources.iter().any(has_several_tones) {
            let mut frequencies_hz = law.distinct_frequencies_hz(0..law.sources.len());
            frequencies_hz.push(0.0);
            frequencies_hz.sort_by(f64::total_cmp);
            let beats_hz = frequencies_hz.windows(2).map(|pair| pair[1] - pair[0]);
            self.slowest_beat_hz = beats_hz.filter(|beat_hz| *beat_hz > 0.0).reduce(f64::min);
        }
    }

    /// Returns whether the beats of a load that has this `variation` need no sub-steps.
    pub fn can_hold_beats(&self, variation: &Variation, step_s: f64) -> bool {
        self.slowest_beat_hz
            .is_some_and(|slowest_hz| can_hold_beats(variation, slowest_hz, step_s))
    }

    /// Returns what the beats of a load add to its `variation`.
    pub fn beat_variation(&self, variation: &Variation, fastest_hz: f64, step_s: f64) -> f64 {
        if self.can_hold_beats(variation, step_s) {
            0.0
        } else {
            beat_variation(fastest_hz, step_s)
        }
    }

    /// Returns a bound on the share of a load that is left in its mean over the tick, where coils
    /// carry several tones. `currents` are those whose product gives the load.
    pub fn mean_share(&self, currents: [Option<&[Tone]>; 2], step_s: f64) -> f64 {
        let (Some(_), [Some(first), Some(second)]) = (self.slowest_beat_hz, currents) else {
            return 1.0;
        };
        let mut kept = 0.0;
        for a in first {
            for b in second {
                kept += a.rms() * b.rms()
                    / (PI * (a.frequency_hz - b.frequency_hz).abs() * step_s).max(1.0);
            }
        }
        let [first_a2, second_a2] =
            [first, second].map(|tones| tones.iter().map(|tone| tone.rms().powi(2)).sum::<f64>());
        (kept / (first_a2 * second_a2).sqrt()).min(1.0)
    }

    /// Adds a link of `mechanism` and its sources. `frame` is the link's as the tick begins.
    pub fn add_link(
        &mut self,
        law: &MagneticLaw,
        link: &MagneticLink,
        mechanism: &Mechanism,
        frame: &MovingFrame,
    ) {
        let mass = &mechanism.links[link.link.0].mass;
        let is_still = mechanism.is_still(link.link);
        let mut inverse_mass = 0.0;
        let mut angular_mobility = 0.0;
        // A link that is not welded to the world is taken to be free, which is the worst case.
        if !is_still {
            inverse_mass = 1.0 / mass.mass_kg.max(f64::EPSILON);
            angular_mobility = match mass.inertia_kg_m2.try_inverse() {
                Some(inverse_inertia) => eigenvalue_bound(&inverse_inertia),
                None => 1.0 / f64::EPSILON,
            };
        }
        let first_source = law.sources[link.sources.clone()].first();
        let first_centre_m = first_source.map_or(mass.com_m, |source| source.coil.centre_m);
        let mut radius_m: f64 = 0.0;
        let mut switches_off = false;
        let mut moment_spread = Mat3::zeros();
        for source in &law.sources[link.sources.clone()] {
            let coil = &source.coil;
            let start = source.placed(frame);
            let current = CurrentSize::new(&source.current, law);
            let area_m2 = coil.moment_per_ampere();
            let lever_squared = (coil.centre_m - mass.com_m).norm_squared();
            let scales = SourceScales {
                radius_m: coil.radius_m,
                tilt_rad: start.tilt_rate() * law.step_s,
                tilt_error_rad: 0.0,
                moment_a_m2: area_m2 * current.total_a,
                susceptibility: area_m2 * area_m2 * current.induced_a_per_wb,
                mobility: inverse_mass + angular_mobility * lever_squared,
                angular_mobility,
            };
            self.sources.push(SourceSummary {
                start,
                travel_error_m: Vec3::zeros(),
                scales,
                slow_moment_a_m2: area_m2 * current.slow_a,
            });
            let offset_m = (coil.centre_m - first_centre_m).norm();
            radius_m = radius_m.max(offset_m + coil.radius_m + coil.winding_radius_m);
            if let SourceCurrent::Prescribed {
                duration_s: for_s, ..
            } = source.current
            {
                switches_off |= for_s < law.step_s;
            }
            let direction = coil.moment() / area_m2.max(f64::MIN_POSITIVE);
            moment_spread += direction * scales.moment_a_m2 * direction.transpose();
        }
        discount_skewed_moments(&mut self.sources[link.sources.clone()], &moment_spread);
        self.links.push(LinkSummary {
            centre_m: frame.point(first_centre_m),
            radius_m,
            is_still,
            may_resonate: !is_still && !mechanism.linkage.is_empty(),
            switches_off,
            varies_at_any_range: false,
            max_strength_j: 0.0,
        });
    }

    /// Records how far a trial of the tick left each source from its predicted pose.
    ///
    /// Returns a bound on the fraction by which that changes any load, if no two wires are nearer
    /// than `gap_m`.
    pub fn record_trial(
        &mut self,
        law: &MagneticLaw,
        mut frame_at_end: impl FnMut(&MagneticLink) -> MovingFrame,
        gap_m: f64,
    ) -> f64 {
        let mut max_load_error: f64 = 0.0;
        for (link, summary) in law.links.iter().zip(&self.links) {
            if summary.is_still {
                continue;
            }
            let frame = frame_at_end(link);
            for index in link.sources.clone() {
                let local = &law.sources[index].coil;
                let source = &mut self.sources[index];
                let start = &source.start;
                source.travel_error_m =
                    frame.point(local.centre_m) - start.coil.centre_m - start.velocity * law.step_s;
                let turn_error_rad = |on_link: Vec3, at_start: Vec3| {
                    let predicted = at_start + start.omega.cross(&at_start) * law.step_s;
                    (frame.axes * on_link - predicted).norm()
                };
                source.scales.tilt_error_rad = turn_error_rad(local.axis, start.coil.axis);
                if let (Some(on_link), Some(at_start)) = (&local.shape, &start.coil.shape)
                    && !on_link.winding.is_round()
                {
                    source.scales.tilt_error_rad += turn_error_rad(on_link.across, at_start.across);
                }
                let error_m = source.travel_error_m.norm();
                max_load_error = max_load_error.max(source.scales.load_error(error_m, gap_m));
            }
        }
        max_load_error
    }
}

/// Scales down the moments of one link's sources to the most that they can add up to, since they
/// add in full only if they are parallel. `spread` is Σ m·n·nᵀ, over moments m with axes n.
#[inline]
fn discount_skewed_moments(sources: &mut [SourceSummary], spread: &Mat3) {
    if sources.len() > 1 && spread.trace() > 0.0 {
        let coherence = (eigenvalue_bound(spread) / spread.trace()).min(1.0).sqrt();
        for source in sources {
            source.scales.moment_a_m2 *= coherence;
            source.slow_moment_a_m2 *= coherence;
        }
    }
}

/// Returns Gershgorin's bound on the greatest eigenvalue. It is exact for a diagonal matrix.
fn eigenvalue_bound(matrix: &Mat3) -> f64 {
    matrix.abs().column_sum().max()
}
