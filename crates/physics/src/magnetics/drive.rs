//! The current that a coil is to carry.

use nalgebra::Complex;
use serde::{Deserialize, Serialize};
use std::f64::consts::{PI, SQRT_2, TAU};

/// The mean force follows a beat, or a current, that is slower than this, and a faster one averages to nothing.
const FOLLOWED_BEAT_HZ: f64 = 1.0;
/// The midpoint rule then shifts a resonance by 5e-5.
pub(super) const STEPS_PER_CYCLE: f64 = 256.0;

/// DC, or √2·I·cos(2πft + φ) on the simulation's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drive {
    /// RMS, if it has a frequency. It may be negative.
    pub current_a: f64,
    pub frequency_hz: f64,
    pub phase_rad: f64,
    /// Above zero, the coil is not driven but feeds this load, tuned to the frequency.
    pub load_ohm: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AcMode {
    /// Over a cycle.
    #[default]
    Averaged,
    /// Each tick is sub-stepped through its cycles.
    Resolved,
}

impl AcMode {
    /// Whether a current of this frequency is followed through its cycle.
    pub fn resolves(self, frequency_hz: f64) -> bool {
        self == Self::Resolved || frequency_hz < FOLLOWED_BEAT_HZ
    }
}

impl Drive {
    pub fn dc(current_a: f64) -> Self {
        Self { current_a, ..Self::default() }
    }

    /// The current's sign keeps the phase within a quarter turn of zero.
    pub fn of_phasor(phasor: Complex<f64>, frequency_hz: f64) -> Self {
        let sign = 1_f64.copysign(phasor.re);
        let current_a = sign * phasor.re.hypot(phasor.im) + 0.0;
        Self { current_a, frequency_hz, phase_rad: (sign * phasor.im).atan2(sign * phasor.re), load_ohm: 0.0 }
    }

    pub fn is_ac(&self) -> bool {
        self.frequency_hz > 0.0
    }

    pub fn phasor(&self) -> Complex<f64> {
        let (sine, cosine) = if self.is_ac() { self.phase_rad.sin_cos() } else { (0.0, 1.0) };
        Complex::new(cosine, sine) * self.current_a
    }

    pub fn at(&self, time_s: f64) -> f64 {
        if self.is_ac() {
            SQRT_2 * self.current_a * (TAU * self.frequency_hz * time_s + self.phase_rad).cos()
        } else {
            self.current_a
        }
    }

    /// The mean of the two currents' product over a tick, to which the load between the coils is proportional.
    #[inline]
    pub fn mean_product(&self, other: &Self, mode: AcMode, from_s: f64, step_s: f64) -> f64 {
        if self.is_ac() || other.is_ac() {
            self.alternating_product(other, mode, from_s, step_s)
        } else {
            self.current_a * other.current_a
        }
    }

    fn alternating_product(&self, other: &Self, mode: AcMode, from_s: f64, step_s: f64) -> f64 {
        let (beat_hz, fastest_hz) = (self.frequency_hz - other.frequency_hz, self.frequency_hz.max(other.frequency_hz));
        if mode.resolves(fastest_hz) {
            let steps = (fastest_hz * step_s * STEPS_PER_CYCLE).ceil().clamp(1.0, super::circuit::MAX_STEPS);
            let times = (0..steps as u32).map(|step| from_s + (f64::from(step) + 0.5) * step_s / steps);
            times.map(|time_s| self.at(time_s) * other.at(time_s)).sum::<f64>() / steps
        } else if self.is_ac() && other.is_ac() && beat_hz.abs() < FOLLOWED_BEAT_HZ {
            let (phase_rad, half_turn) = (TAU * beat_hz * (from_s + 0.5 * step_s), PI * beat_hz * step_s);
            let smear = if half_turn == 0.0 { 1.0 } else { half_turn.sin() / half_turn };
            self.current_a * other.current_a * (phase_rad + self.phase_rad - other.phase_rad).cos() * smear
        } else {
            0.0
        }
    }
}
