//! Finds the interactions whose loads vary too fast to be held, and adds them to the magnetic law.

use super::broad_phase::{FAR_VARIATION, InfluenceSphere, find_far_gap_m};
use super::ripple::{MAX_BEAT_VARIATION, STRUCTURAL_RIPPLE_HZ, ripple_cutoff_hz};
use super::summary::{CurrentChange, MagneticSummary};
use super::variation::{MAX_HELD_VARIATION, SourceScales, Variation};
use crate::frame::MovingFrame;
use crate::magnetics::averaging::{Averaging, Tone};
use crate::magnetics::law::{Interaction, MagneticLaw, MagneticLink, reserved_pairs};
use crate::{Mechanism, Vec3};

/// At this variation a held load is wholly wrong, and it cannot get worse.
const SATURATED_VARIATION: f64 = 12.0;
/// Among up to this many links, all loads are held or none, which conserves angular momentum best.
/// Among more, each pair is decided by itself, and a broad phase rules out the far ones.
const FEW_LINKS: usize = 8;
/// Among more fast interactions than this, each counts only by its fraction of the strongest load
/// on its links.
const FEW_INTERACTIONS: usize = 64;

/// Decides which magnetic loads of a tick must be sub-stepped. It keeps only scratch between ticks.
///
/// It is asked first with the bodies' states as the tick begins. It is asked again with where a
/// trial of the tick left them, since a blow, a push or a servo may have taken them off the path
/// for which the held loads were found.
#[derive(Clone, Default)]
pub struct HoldCheck {
    summary: MagneticSummary,
    /// The broad phase's sphere for each link of the law.
    spheres: Vec<InfluenceSphere>,
    fast: Vec<FastInteraction>,
    /// A bound on the variation of every interaction, from the last search.
    max_variation: f64,
    /// The least gap between two wires, from the last search.
    min_gap_m: f64,
}

/// An interaction whose variation is too great for it to be held.
#[derive(Clone, Copy)]
struct FastInteraction {
    interaction: Interaction,
    /// It is infinite if the interaction must be sub-stepped, however weak it is.
    variation: f64,
    strength_j: f64,
}

impl HoldCheck {
    /// Allocates scratch for that many sources.
    pub fn reserve(&mut self, sources: usize) {
        self.summary.sources.reserve(sources);
        self.summary.links.reserve(sources);
        self.spheres.reserve(sources);
        self.fast.reserve(reserved_pairs(sources));
    }

    /// Begins a tick. `frame_at_start` gives a link's frame as the tick begins.
    pub fn begin(
        &mut self,
        law: &MagneticLaw,
        bodies: &[impl AsRef<Mechanism>],
        current_change: CurrentChange,
        mut frame_at_start: impl FnMut(&MagneticLink) -> MovingFrame,
    ) {
        self.summary.begin(law, current_change);
        for link in &law.links {
            let mechanism = bodies[link.body].as_ref();
            let frame = frame_at_start(link);
            self.summary.add_link(law, link, mechanism, &frame);
        }
    }

    /// Records where a trial of the tick left each link. Returns false if that surely changes no
    /// decision, so that [`Self::add_fast_interactions`] need not be called again.
    pub fn record_trial(
        &mut self,
        law: &MagneticLaw,
        frame_at_end: impl FnMut(&MagneticLink) -> MovingFrame,
    ) -> bool {
        let load_error = self.summary.record_trial(law, frame_at_end, self.min_gap_m);
        // Either link of a pair may add that error, and each counts twice in the variation.
        self.summary.has_ac || self.max_variation + 4.0 * load_error > MAX_HELD_VARIATION
    }

    /// Adds to the law the interactions that vary too fast to hold. Returns true if it added any.
    pub fn add_fast_interactions(&mut self, law: &mut MagneticLaw) -> bool {
        let is_all_or_none =
            law.network.is_some() || law.induced.is_some() || law.links.len() <= FEW_LINKS;
        if is_all_or_none && !law.interactions.is_empty() {
            return false;
        }
        self.find_fast(law);
        if self.fast.is_empty()
            && !self.summary.current_change.supply_switches
            && law.induced.is_none()
        {
            return false;
        }
        if is_all_or_none {
            self.add_every_interaction(law);
            return true;
        }
        self.drop_weak_and_known(law);
        let interactions = &mut law.interactions;
        interactions.extend(self.fast.iter().map(|fast| fast.interaction));
        interactions.sort_unstable_by_key(|interaction| interaction.links);
        !self.fast.is_empty()
    }

    /// Drops the fast interactions that the law has already and, among many, those that are weak.
    fn drop_weak_and_known(&mut self, law: &MagneticLaw) {
        let are_many = self.fast.len() > FEW_INTERACTIONS;
        self.fast.retain(|fast| {
            let links = fast.interaction.links;
            let [first_j, second_j] = links.map(|link| self.summary.links[link].max_strength_j);
            let fraction = fast.strength_j / first_j.min(second_j);
            let is_weak = fast.variation.is_finite()
                && fast.variation.min(SATURATED_VARIATION) * fraction <= MAX_HELD_VARIATION;
            !(are_many && is_weak || law.has_interaction(links))
        });
    }

    /// Adds every interaction, all with the same filter. A network's currents depend on all its
    /// links, and its energy balances only if all are averaged alike.
    fn add_every_interaction(&self, law: &mut MagneticLaw) {
        let induced_hz = law.induced.as_ref().map_or(0.0, |parts| parts.cutoff_hz);
        let mut averaging = law.ac.averaging().with_min_cutoff(induced_hz);
        for fast in &self.fast {
            averaging = averaging.with_min_cutoff(fast.interaction.averaging.min_cutoff_hz);
        }
        let has_own_currents = law.network.is_some() || law.induced.is_some();
        law.add_every_interaction(
            averaging,
            !has_own_currents && self.fast.iter().all(|fast| fast.interaction.holds_beats),
        );
    }

    /// Lists the fast interactions: between links that the broad phase leaves, and with the field.
    fn find_fast(&mut self, law: &MagneticLaw) {
        self.fast.clear();
        let far_gap_m = if law.links.len() > FEW_LINKS {
            find_far_gap_m(&mut self.summary, law)
        } else {
            f64::INFINITY
        };
        self.max_variation = if far_gap_m.is_finite() {
            FAR_VARIATION
        } else {
            0.0
        };
        self.min_gap_m = far_gap_m;
        self.spheres.clear();
        for link in &self.summary.links {
            self.spheres.push(InfluenceSphere::new(link, far_gap_m));
        }
        for second in 0..self.spheres.len() {
            if law.links[second].field.mid_tick_t != Vec3::zeros() {
                self.examine_in_field(law, second);
            }
            let sphere = self.spheres[second];
            let is_near = |other: &InfluenceSphere| sphere.overlaps(other);
            // Most pairs are far apart, and `position` skips them in a tight loop.
            let mut first = 0;
            while let Some(skipped) = self.spheres[first..second].iter().position(is_near) {
                first += skipped;
                self.examine_pair(law, [first, second]);
                first += 1;
            }
        }
    }

    /// Estimates the variation of the loads between two links, and lists them if they are fast.
    fn examine_pair(&mut self, law: &MagneticLaw, links: [usize; 2]) {
        let summary = &mut self.summary;
        if links.iter().all(|&link| summary.links[link].is_still) {
            return;
        }
        let mut variation = Variation::default();
        let mut mean_stiffness = 0.0;
        for [first, second] in law.source_pairs(links) {
            let a = &summary.sources[first];
            let b = &summary.sources[second];
            let motion = a.pair_motion(b, law);
            self.min_gap_m = self.min_gap_m.min(motion.gap_m);
            let mut part = Variation::between(&a.scales, &b.scales, &motion, law.step_s);
            if summary.has_ac && law.network.is_some() {
                let slow_a = a.slow_fraction();
                let slow_b = b.slow_fraction();
                let slow_with_fast = slow_a * (1.0 - slow_b) + slow_b * (1.0 - slow_a);
                part.zero_mean_stiffness = part.stiffness * slow_with_fast;
            } else if summary.has_ac
                && (law.frequencies_hz(first).nth(1).is_some()
                    || law.frequencies_hz(first).ne(law.frequencies_hz(second)))
            {
                part.zero_mean_stiffness = part.stiffness;
            }
            variation.include(part);
            let currents = [first, second].map(|source| law.sources[source].prescribed_tones());
            mean_stiffness += part.stiffness * summary.mean_share(currents, law.step_s);
        }
        for link in links {
            let link = &mut summary.links[link];
            link.max_strength_j = link.max_strength_j.max(variation.strength_j);
        }
        let averaged = Variation {
            stiffness: mean_stiffness,
            ..variation
        };
        self.list_if_fast(law, links, &variation, &averaged);
    }

    /// Estimates the variation of the world's field's load on a link, and lists it if it is fast.
    fn examine_in_field(&mut self, law: &MagneticLaw, link: usize) {
        if self.summary.links[link].is_still {
            return;
        }
        let mut whole = Variation::default();
        let mut averaged = Variation::default();
        let mut mean_stiffness = 0.0;
        for index in law.links[link].sources.clone() {
            let source = &self.summary.sources[index];
            let slow_scales = SourceScales {
                moment_a_m2: source.slow_moment_a_m2,
                ..source.scales
            };
            whole.include(Variation::in_field(
                &source.scales,
                &law.links[link].field,
                law.step_s,
            ));
            let slow = Variation::in_field(&slow_scales, &law.links[link].field, law.step_s);
            averaged.include(slow);
            let currents = [
                law.sources[index].prescribed_tones(),
                Some(&[Tone::ONE][..]),
            ];
            mean_stiffness += slow.stiffness * self.summary.mean_share(currents, law.step_s);
        }
        whole.zero_mean_stiffness = whole.stiffness - averaged.stiffness;
        averaged.stiffness = mean_stiffness;
        self.list_if_fast(law, [link; 2], &whole, &averaged);
    }

    /// Lists an interaction if it varies too fast. `whole` is the variation for the currents with
    /// all their ripple, and `averaged` for what is left once the ripple is averaged.
    fn list_if_fast(
        &mut self,
        law: &MagneticLaw,
        links: [usize; 2],
        whole: &Variation,
        averaged: &Variation,
    ) {
        if whole.strength_j == 0.0 {
            return;
        }
        let [first, second] = links.map(|link| &self.summary.links[link]);
        let mut variation = averaged.with_current_change(self.summary.current_change.fraction);
        let mut averaging = law.ac.averaging();
        let mut holds_beats = self.summary.can_hold_beats(whole, law.step_s);
        if self.summary.has_ac {
            averaging = averaging.with_min_cutoff(ripple_cutoff_hz(whole, law.step_s));
            if first.may_resonate || second.may_resonate {
                averaging = averaging.with_min_cutoff(STRUCTURAL_RIPPLE_HZ);
            }
            let Some(fastest_hz) = law.fastest_kept_hz(links, averaging) else {
                return;
            };
            variation += self.summary.beat_variation(whole, fastest_hz, law.step_s);
            if keeps_extra_ripple(law, links, averaging) {
                variation = variation.max(MAX_BEAT_VARIATION);
                holds_beats = false;
            }
        }
        if first.switches_off || second.switches_off {
            variation = f64::INFINITY;
            holds_beats = false;
        }
        self.max_variation = self.max_variation.max(variation);
        if variation > MAX_HELD_VARIATION {
            self.fast.push(FastInteraction {
                interaction: Interaction {
                    links,
                    averaging,
                    holds_beats,
                },
                variation,
                strength_j: whole.strength_j,
            });
        }
    }
}

/// Returns whether a filter keeps any ripple between two links that their held loads lack. Held
/// loads always have the default filter of the law's AC mode.
fn keeps_extra_ripple(law: &MagneticLaw, links: [usize; 2], averaging: Averaging) -> bool {
    let mut differs = false;
    law.for_each_frequency_pair(links, |first_hz, second_hz| {
        let weights = |filter: Averaging| filter.terms(first_hz, second_hz).map(|term| term.weight);
        differs |= weights(averaging) != weights(law.ac.averaging());
    });
    differs
}
