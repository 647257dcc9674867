//! Which ripple of an alternating load must be simulated, and how much a beat varies in a tick.

use super::variation::Variation;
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

/// Returns the variation from the fastest beat that is kept between any two of the frequencies.
pub fn fastest_beat_variation(frequencies_hz: &[f64], law: &MagneticLaw) -> f64 {
    let mut fastest_hz: f64 = 0.0;
    for &first_hz in frequencies_hz {
        for &second_hz in frequencies_hz {
            let kept_hz = law.ac.averaging().fastest_kept_hz(first_hz, second_hz);
            fastest_hz = fastest_hz.max(kept_hz.unwrap_or(0.0));
        }
    }
    beat_variation(fastest_hz, law.step_s)
}
