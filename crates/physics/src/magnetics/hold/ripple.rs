//! Which ripple of an alternating load must be simulated, and how much a beat varies in a tick.

use super::variation::{MAX_HELD_VARIATION, Variation};
use crate::Mechanism;
use crate::magnetics::induced::Encounter;
use crate::magnetics::law::MagneticLaw;
use std::f64::consts::TAU;

/// A held beat has the exact impulse, so its variation counts for no more than this.
pub const MAX_BEAT_VARIATION: f64 = 0.1;
/// Ripple is kept up to this many times the frequency at which the bodies move or could respond.
const RIPPLE_MARGIN: f64 = 8.0;
/// Ripple of frequency ω shakes a body whose load could swing it at Ω. As with Kapitza's pendulum,
/// that gives a steady load which swings it at about Ω²/ω. Where there is no other steady load,
/// ripple is kept while that rate is over this.
const MIN_SECULAR_RAD_S: f64 = 1e-3;
/// Leaving out the ripple on a steady load changes a speed by about Ω²/ω gaps a second. Ripple is
/// kept while that rate is over this.
const MIN_DRIFT_PER_S: f64 = 0.05;
/// Ripple is kept up to this frequency on a jointed body, which may resonate. It is also the most
/// that is kept for the sake of the secular load and the drift.
pub const STRUCTURAL_RIPPLE_HZ: f64 = 5000.0;

/// Returns the frequency up to which the ripple of a load must be kept.
pub fn ripple_cutoff_hz(variation: &Variation, step_s: f64) -> f64 {
    let motion_hz = RIPPLE_MARGIN * variation.total().sqrt() / (TAU * step_s);
    let secular = variation.zero_mean_stiffness / MIN_SECULAR_RAD_S;
    let drift = variation.stiffness / MIN_DRIFT_PER_S;
    let shaking_hz = secular.max(drift) / (TAU * step_s.powi(2));
    motion_hz.max(shaking_hz.min(STRUCTURAL_RIPPLE_HZ))
}

/// Returns the variation of a load that oscillates at that frequency.
pub fn beat_variation(frequency_hz: f64, step_s: f64) -> f64 {
    let angle_rad = TAU * frequency_hz * step_s;
    angle_rad.powi(2).min(MAX_BEAT_VARIATION)
}

/// Returns whether the beats of a load are too quick to need sub-steps, where coils carry several
/// tones. Each beat is then a ripple on the steady load of a shared tone, and the held load has its
/// exact impulse. Against that load, what a beat of ω adds to a motion at Ω goes as (Ω/ω)².
pub fn can_hold_beats(variation: &Variation, slowest_beat_hz: f64, step_s: f64) -> bool {
    variation.total() <= MAX_HELD_VARIATION * (TAU * slowest_beat_hz * step_s).powi(2)
}

/// Returns the frequency up to which the ripple of one coupling of an induced part must be kept.
pub fn induced_cutoff_hz(
    encounter: &Encounter,
    law: &MagneticLaw,
    bodies: &[impl AsRef<Mechanism>],
) -> f64 {
    let mut inverse_mass = 0.0;
    for link in encounter.links.map(|link| &law.links[link]) {
        let mechanism = bodies[link.body].as_ref();
        if mechanism.is_still(link.link) {
            continue;
        }
        if !mechanism.linkage.is_empty() {
            return STRUCTURAL_RIPPLE_HZ;
        }
        inverse_mass += 1.0 / mechanism.mass_kg();
    }
    let is_within_link = encounter.links[0] == encounter.links[1];
    let strength_j = if is_within_link {
        0.0
    } else {
        encounter.strength_j
    };
    let variation = Variation {
        motion: (encounter.change_per_s * law.step_s).powi(2),
        stiffness: strength_j * inverse_mass * (2.0 * law.step_s / encounter.distance_m).powi(2),
        zero_mean_stiffness: 0.0,
        strength_j,
    };
    ripple_cutoff_hz(&variation, law.step_s)
}
