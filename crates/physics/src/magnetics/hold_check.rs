//! Decides which magnetic loads may be held over a tick, and which the plant must sub-step.
//!
//! It is asked first with the bodies' states as the tick begins. It is asked again with where a trial of the tick left
//! them, since a blow, a push or a servo may have taken them off the path for which the held loads were found.

use super::current_size::CurrentSize;
use super::law::USUAL_SOURCES;
use super::variation::{Relative, Scales, Variation};
use super::{Averaging, Current, Interaction, MagneticLaw, MagneticLink, MovingCoil};
use crate::frame::Frame;
use crate::{Mat3, Mechanism, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::f64::consts::TAU;

/// A load is held if its [`Variation`] is at most this. The motion that comes of it is then right to about 1e-4.
const MOST_VARIATION: f64 = 1e-3;
/// Links that are too far apart to be looked at have at most this, which leaves room for what a trial adds.
const FAR_VARIATION: f64 = 0.75 * MOST_VARIATION;
/// A held load is wholly wrong at this variation, and cannot get worse.
const WHOLLY_WRONG: f64 = 12.0;
/// A held beat has the exact impulse, so it counts for no more than this.
const MOST_BEAT_VARIATION: f64 = 0.1;
/// A change of current within the tick shifts a body by about as much as this many ticks of its stiffness do.
const CURRENT_CHANGE_WEIGHT: f64 = 100.0;
/// AC ripple is kept up to this many times the frequency at which the bodies move or could respond.
const RIPPLE_MARGIN: f64 = 8.0;
/// Ripple of frequency ω shakes a body whose load could swing it at Ω, and that gives a steady load which swings it at
/// about Ω²/ω, as with Kapitza's pendulum. Where there is no other steady load, ripple is kept while that is over this.
const SLOWEST_SECULAR_RAD_S: f64 = 1e-3;
/// Leaving out the ripple on a steady load changes a speed by about Ω²/ω gaps a second. It is kept while that is over this.
const SLOWEST_DRIFT_PER_S: f64 = 0.05;
/// Ripple is kept this far on a jointed body, which may resonate, and at most this far for the sake of those two effects.
const STRUCTURAL_RIPPLE_HZ: f64 = 5000.0;
/// Among this many links, all loads are held or none, which keeps angular momentum best. Among more, each pair is judged
/// by itself, and those that are far apart are not looked at one by one.
const FEW_LINKS: usize = 8;
/// Among more fast interactions than this, each counts only by its share of the strongest load on its links.
const FEW_INTERACTIONS: usize = 64;

/// What the currents do in the tick, besides alternating.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CurrentChange {
    /// How far the network's phasors move, as a share of their size.
    pub share: f64,
    /// One of the network's batteries runs flat, or is charged from flat.
    pub supply_switches: bool,
}

/// It keeps its scratch from tick to tick.
#[derive(Clone, Default)]
pub struct HoldCheck {
    /// One per source of the law.
    sources: Vec<SourceState>,
    /// One per link of the law.
    links: Vec<LinkSummary>,
    /// For each link, a centre and a radius. Two links are looked at only if these balls overlap.
    reaches: Vec<(Vec3, f64)>,
    fast: Vec<FastInteraction>,
    current_change: CurrentChange,
    has_ac: bool,
    /// Of the interactions that were last looked at: the greatest variation, and the least gap between two wires.
    most_variation: f64,
    least_gap_m: f64,
}

#[derive(Clone, Copy)]
struct SourceState {
    start: MovingCoil,
    /// From where its first velocity would take its centre, to where the trial did.
    miss_m: Vec3,
    scales: Scales,
    /// The part of its moment that does not average to nothing in a steady field.
    slow_moment_a_m2: f64,
}

impl SourceState {
    fn slow_share(&self) -> f64 {
        self.slow_moment_a_m2 / self.scales.moment_a_m2.max(f64::MIN_POSITIVE)
    }
}

#[derive(Clone, Copy)]
struct LinkSummary {
    /// A ball that holds all its wires.
    centre_m: Vec3,
    radius_m: f64,
    is_still: bool,
    /// It can move, and its body has joints.
    may_resonate: bool,
    /// One of its currents stops within the tick.
    switches_off: bool,
    /// Its loads may vary fast at any distance.
    is_restless: bool,
    /// Of its interactions that were looked at.
    strongest_j: f64,
}

#[derive(Clone, Copy)]
struct FastInteraction {
    interaction: Interaction,
    /// Infinite if it must be sub-stepped, however weak it is.
    variation: f64,
    strength_j: f64,
}

impl HoldCheck {
    /// Makes room for that many sources.
    pub fn reserve(&mut self, sources: usize) {
        self.sources.reserve(sources);
        self.links.reserve(sources);
        self.reaches.reserve(sources);
        self.fast.reserve(sources.min(USUAL_SOURCES).pow(2));
    }

    /// Begins a tick. `start_of` gives a link's frame as the tick begins.
    pub fn begin(
        &mut self,
        law: &MagneticLaw,
        bodies: &[impl AsRef<Mechanism>],
        current_change: CurrentChange,
        mut start_of: impl FnMut(&MagneticLink) -> Frame,
    ) {
        self.sources.clear();
        self.links.clear();
        self.current_change = current_change;
        self.has_ac = (0..law.sources.len())
            .any(|source| law.frequencies_hz(source).iter().any(|hz| *hz > 0.0));
        for link in &law.links {
            self.add_link(law, link, bodies[link.body].as_ref(), &start_of(link));
        }
    }

    fn add_link(
        &mut self,
        law: &MagneticLaw,
        link: &MagneticLink,
        mechanism: &Mechanism,
        frame: &Frame,
    ) {
        let mass = &mechanism.links[link.link.0].mass;
        // A link that is not welded to the world is taken to be free, which it is at the most.
        let is_still = mechanism.is_still(link.link);
        let (per_kg, angular_mobility) = if is_still {
            (0.0, 0.0)
        } else {
            let inverse_inertia = mass.inertia_kg_m2.try_inverse();
            (
                1.0 / mass.mass_kg.max(f64::EPSILON),
                inverse_inertia
                    .as_ref()
                    .map_or(1.0 / f64::EPSILON, eigenvalue_bound),
            )
        };
        let first_centre_m = law.sources[link.sources.start].coil.centre_m;
        let mut summary = LinkSummary {
            centre_m: frame.point(first_centre_m),
            radius_m: 0.0,
            is_still,
            may_resonate: !is_still && !mechanism.linkage.is_empty(),
            switches_off: false,
            is_restless: false,
            strongest_j: 0.0,
        };
        let mut moment_spread = Mat3::zeros();
        for source in &law.sources[link.sources.clone()] {
            let (coil, start) = (&source.coil, source.placed(frame));
            let current = CurrentSize::of(source.current, law);
            let area_m2 = coil.moment_per_ampere();
            let scales = Scales {
                radius_m: coil.radius_m,
                tilt_rad: start.tilt_rate() * law.step_s,
                tilt_miss_rad: 0.0,
                moment_a_m2: area_m2 * current.whole_a,
                susceptibility: area_m2 * area_m2 * current.induced_a_per_wb,
                mobility: per_kg + angular_mobility * (coil.centre_m - mass.com_m).norm_squared(),
                angular_mobility,
            };
            let slow_moment_a_m2 = area_m2 * current.slow_a;
            self.sources.push(SourceState {
                start,
                miss_m: Vec3::zeros(),
                scales,
                slow_moment_a_m2,
            });
            let reach_m =
                (coil.centre_m - first_centre_m).norm() + coil.radius_m + coil.winding_radius_m;
            summary.radius_m = summary.radius_m.max(reach_m);
            summary.switches_off |=
                matches!(source.current, Current::Given { for_s, .. } if for_s < law.step_s);
            moment_spread += coil.axis * scales.moment_a_m2 * coil.axis.transpose();
        }
        // Moments add in full only if they are parallel. This is the most that they can add up to, as a share of that.
        if link.sources.len() > 1 && moment_spread.trace() > 0.0 {
            let coherence = (eigenvalue_bound(&moment_spread) / moment_spread.trace())
                .min(1.0)
                .sqrt();
            for source in &mut self.sources[link.sources.clone()] {
                source.scales.moment_a_m2 *= coherence;
                source.slow_moment_a_m2 *= coherence;
            }
        }
        self.links.push(summary);
    }

    /// Notes where a trial of the tick left each link. Returns false if that surely changes nothing.
    pub fn observe(
        &mut self,
        law: &MagneticLaw,
        mut end_of: impl FnMut(&MagneticLink) -> Frame,
    ) -> bool {
        let mut most_change: f64 = 0.0;
        for (link, summary) in law.links.iter().zip(&self.links) {
            if summary.is_still {
                continue;
            }
            let frame = end_of(link);
            for source in link.sources.clone() {
                let (coil, state) = (&law.sources[source].coil, &mut self.sources[source]);
                let MovingCoil {
                    coil: first,
                    velocity,
                    omega,
                } = state.start;
                state.miss_m = frame.point(coil.centre_m) - first.centre_m - velocity * law.step_s;
                let predicted_axis = first.axis + omega.cross(&first.axis) * law.step_s;
                state.scales.tilt_miss_rad = (frame.axes * coil.axis - predicted_axis).norm();
                most_change = most_change.max(
                    state
                        .scales
                        .change_from_miss(state.miss_m.norm(), self.least_gap_m),
                );
            }
        }
        // Either link of a pair may add that change, and each counts twice in the variation.
        self.has_ac || self.most_variation + 4.0 * most_change > MOST_VARIATION
    }

    /// Adds to the law the interactions that vary too fast to be held. Returns whether it added any.
    pub fn add_fast_interactions(&mut self, law: &mut MagneticLaw) -> bool {
        let is_all_or_none = law.network.is_some() || law.links.len() <= FEW_LINKS;
        if is_all_or_none && !law.interactions.is_empty() {
            return false;
        }
        self.find_fast(law);
        if self.fast.is_empty() && !self.current_change.supply_switches {
            return false;
        }
        if is_all_or_none {
            self.add_every_interaction(law);
            return true;
        }
        let (links, is_crowded) = (&self.links, self.fast.len() > FEW_INTERACTIONS);
        self.fast.retain(|fast| {
            let strongest_j = fast.interaction.links.map(|link| links[link].strongest_j);
            let share = fast.strength_j / strongest_j[0].min(strongest_j[1]);
            let is_weak = fast.variation.is_finite()
                && fast.variation.min(WHOLLY_WRONG) * share <= MOST_VARIATION;
            !(is_crowded && is_weak || law.has_interaction(fast.interaction.links))
        });
        law.interactions
            .extend(self.fast.iter().map(|fast| fast.interaction));
        law.interactions
            .sort_unstable_by_key(|interaction| interaction.links);
        !self.fast.is_empty()
    }

    /// A network's currents depend on all its links, and its energy balances only if all are averaged alike.
    fn add_every_interaction(&self, law: &mut MagneticLaw) {
        let cutoffs_hz = self
            .fast
            .iter()
            .map(|fast| fast.interaction.averaging.least_cutoff_hz);
        let averaging = law.ac.averaging().keeping(cutoffs_hz.fold(0.0, f64::max));
        for first in 0..law.links.len() {
            law.interactions
                .extend((first..law.links.len()).map(|second| Interaction {
                    links: [first, second],
                    averaging,
                }));
        }
    }

    fn find_fast(&mut self, law: &MagneticLaw) {
        self.fast.clear();
        let far_gap_m = if law.links.len() > FEW_LINKS {
            self.far_gap_m(law)
        } else {
            f64::INFINITY
        };
        self.most_variation = if far_gap_m.is_finite() {
            FAR_VARIATION
        } else {
            0.0
        };
        self.least_gap_m = far_gap_m;
        self.reaches.clear();
        self.reaches.extend(self.links.iter().map(|link| {
            let reach_m = if link.is_restless {
                f64::INFINITY
            } else {
                link.radius_m + 0.5 * far_gap_m
            };
            (link.centre_m, reach_m)
        }));
        let has_field = law.field.mid_tick_t != Vec3::zeros();
        for second in 0..self.links.len() {
            if has_field {
                self.examine_in_field(law, second);
            }
            let (centre_m, reach_m) = self.reaches[second];
            let is_near = |(other_centre_m, other_reach_m): &(Vec3, f64)| {
                (other_centre_m - centre_m).norm_squared() < (reach_m + other_reach_m).powi(2)
            };
            let mut first = 0;
            while let Some(skipped) = self.reaches[first..second].iter().position(is_near) {
                first += skipped;
                self.examine_pair(law, [first, second]);
                first += 1;
            }
        }
    }

    /// Marks the restless links, and returns a gap beyond which the loads between any others can be held.
    fn far_gap_m(&mut self, law: &MagneticLaw) -> f64 {
        let (mut worst, mut travel_m, mut miss_m) = (Scales::default(), 0.0_f64, 0.0_f64);
        let reference = self.sources[0];
        for (link, summary) in law.links.iter().zip(&mut self.links) {
            let sources = &self.sources[link.sources.clone()];
            let mut of_link = sources
                .iter()
                .map(|source| source.scales)
                .fold(Scales::default(), Scales::worse);
            of_link.moment_a_m2 = sources.iter().map(|source| source.scales.moment_a_m2).sum();
            of_link.susceptibility = sources
                .iter()
                .map(|source| source.scales.susceptibility)
                .sum();
            summary.is_restless = of_link.turning_variation() > MOST_VARIATION / 8.0
                || summary.switches_off
                || self.has_ac && summary.may_resonate;
            if summary.is_restless {
                continue;
            }
            worst = worst.worse(of_link);
            for source in sources {
                travel_m =
                    travel_m.max((source.start.velocity - reference.start.velocity).norm_squared());
                miss_m = miss_m.max((source.miss_m - reference.miss_m).norm_squared());
            }
        }
        let frequencies_hz = self.distinct_frequencies_hz(law);
        let beat_variation = fastest_beat_variation(&frequencies_hz, law);
        let (travel_m, miss_m) = (2.0 * travel_m.sqrt() * law.step_s, 2.0 * miss_m.sqrt());
        let can_be_held = |gap_m: &f64| {
            let relative = Relative {
                gap_m: *gap_m,
                range_m: *gap_m,
                travel_m,
                miss_m,
            };
            let mut variation = Variation::between(&worst, &worst, &relative, law.step_s);
            if frequencies_hz.len() > 1 {
                variation.of_unlike_stiffness = variation.of_stiffness;
            }
            let keeps_usual_averaging = !self.has_ac
                || ripple_cutoff_hz(&variation, law) <= Averaging::USUAL.least_cutoff_hz;
            keeps_usual_averaging
                && self.with_current_change(&variation) + beat_variation <= FAR_VARIATION
        };
        let first_gap_m = worst.radius_m.max(1e-3);
        let gaps_m = std::iter::successors(Some(first_gap_m), |gap_m| Some(1.5 * gap_m));
        gaps_m.take(40).find(can_be_held).unwrap_or(f64::INFINITY)
    }

    /// Of all the sources. With no AC it is empty.
    fn distinct_frequencies_hz(&self, law: &MagneticLaw) -> SmallVec<[f64; 8]> {
        let mut frequencies_hz = SmallVec::new();
        for frequency_hz in (0..law.sources.len())
            .filter(|_| self.has_ac)
            .flat_map(|source| law.frequencies_hz(source))
        {
            if !frequencies_hz.contains(frequency_hz) {
                frequencies_hz.push(*frequency_hz);
            }
        }
        frequencies_hz
    }

    fn examine_pair(&mut self, law: &MagneticLaw, links: [usize; 2]) {
        if links.iter().all(|&link| self.links[link].is_still) {
            return;
        }
        let mut variation = Variation::default();
        for [first, second] in law.source_pairs(links) {
            let (a, b) = (&self.sources[first], &self.sources[second]);
            let relative = Relative {
                gap_m: law.model.rough_clearance(&a.start.coil, &b.start.coil),
                range_m: (b.start.coil.centre_m - a.start.coil.centre_m).norm(),
                travel_m: (b.start.velocity - a.start.velocity).norm() * law.step_s,
                miss_m: (b.miss_m - a.miss_m).norm(),
            };
            self.least_gap_m = self.least_gap_m.min(relative.gap_m);
            let mut of_pair = Variation::between(&a.scales, &b.scales, &relative, law.step_s);
            if self.has_ac && law.network.is_some() {
                let (slow_a, slow_b) = (a.slow_share(), b.slow_share());
                of_pair.of_unlike_stiffness =
                    of_pair.of_stiffness * (slow_a * (1.0 - slow_b) + slow_b * (1.0 - slow_a));
            } else if self.has_ac && law.frequencies_hz(first) != law.frequencies_hz(second) {
                of_pair.of_unlike_stiffness = of_pair.of_stiffness;
            }
            variation = variation.and(of_pair);
        }
        for link in links {
            self.links[link].strongest_j = self.links[link].strongest_j.max(variation.strength_j);
        }
        self.judge(law, links, &variation, &variation);
    }

    fn examine_in_field(&mut self, law: &MagneticLaw, link: usize) {
        if self.links[link].is_still {
            return;
        }
        let (mut of_whole, mut of_slow) = (Variation::default(), Variation::default());
        for source in &self.sources[law.links[link].sources.clone()] {
            let slow = Scales {
                moment_a_m2: source.slow_moment_a_m2,
                ..source.scales
            };
            of_whole = of_whole.and(Variation::in_field(&source.scales, &law.field, law.step_s));
            of_slow = of_slow.and(Variation::in_field(&slow, &law.field, law.step_s));
        }
        of_whole.of_unlike_stiffness = of_whole.of_stiffness - of_slow.of_stiffness;
        self.judge(law, [link; 2], &of_whole, &of_slow);
    }

    /// `of_whole` is for the currents with all their ripple, and `of_mean` for what is left once that is averaged.
    fn judge(
        &mut self,
        law: &MagneticLaw,
        links: [usize; 2],
        of_whole: &Variation,
        of_mean: &Variation,
    ) {
        if of_whole.strength_j == 0.0 {
            return;
        }
        let mut variation = self.with_current_change(of_mean);
        let mut cutoff_hz = 0.0;
        if self.has_ac {
            let may_resonate = links.iter().any(|&link| self.links[link].may_resonate);
            cutoff_hz = ripple_cutoff_hz(of_whole, law).max(if may_resonate {
                STRUCTURAL_RIPPLE_HZ
            } else {
                0.0
            });
            let averaging = law.ac.averaging().keeping(cutoff_hz);
            let Some(fastest_hz) = law.fastest_kept_hz(links, averaging) else {
                return;
            };
            variation += beat_variation(fastest_hz, law);
            // The held loads have the usual averaging, so they lack any ripple that is kept beyond it.
            law.for_each_frequency_pair(links, |first_hz, second_hz| {
                let weights = |averaging: Averaging| {
                    averaging.terms(first_hz, second_hz).map(|term| term.weight)
                };
                if weights(averaging) != weights(law.ac.averaging()) {
                    variation = variation.max(MOST_BEAT_VARIATION);
                }
            });
        }
        if links.iter().any(|&link| self.links[link].switches_off) {
            variation = f64::INFINITY;
        }
        self.most_variation = self.most_variation.max(variation);
        if variation > MOST_VARIATION {
            let interaction = Interaction {
                links,
                averaging: law.ac.averaging().keeping(cutoff_hz),
            };
            self.fast.push(FastInteraction {
                interaction,
                variation,
                strength_j: of_whole.strength_j,
            });
        }
    }

    fn with_current_change(&self, variation: &Variation) -> f64 {
        variation.total()
            + variation.of_stiffness * CURRENT_CHANGE_WEIGHT * self.current_change.share
    }
}

/// Gershgorin's bound on the greatest eigenvalue. It is exact for a diagonal matrix.
fn eigenvalue_bound(matrix: &Mat3) -> f64 {
    matrix.abs().column_sum().max()
}

/// Between any two of the frequencies.
fn fastest_beat_variation(frequencies_hz: &[f64], law: &MagneticLaw) -> f64 {
    let pairs = frequencies_hz
        .iter()
        .flat_map(|first| frequencies_hz.iter().map(move |second| (*first, *second)));
    let beats_hz =
        pairs.filter_map(|(first, second)| law.ac.averaging().fastest_kept_hz(first, second));
    beat_variation(beats_hz.fold(0.0, f64::max), law)
}

fn beat_variation(frequency_hz: f64, law: &MagneticLaw) -> f64 {
    (TAU * frequency_hz * law.step_s)
        .powi(2)
        .min(MOST_BEAT_VARIATION)
}

fn ripple_cutoff_hz(variation: &Variation, law: &MagneticLaw) -> f64 {
    let for_motion_hz = RIPPLE_MARGIN * variation.total().sqrt() / (TAU * law.step_s);
    let for_steady_load = variation.of_unlike_stiffness / SLOWEST_SECULAR_RAD_S;
    let for_drift = variation.of_stiffness / SLOWEST_DRIFT_PER_S;
    let for_shaking_hz = for_steady_load.max(for_drift) / (TAU * law.step_s.powi(2));
    for_motion_hz.max(for_shaking_hz.min(STRUCTURAL_RIPPLE_HZ))
}
