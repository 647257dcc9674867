//! Products of alternating signals, and which of their oscillations are averaged away.
//!
//! The load between two coils is proportional to the product of their currents. For two tones with
//! phasors a and b, that product oscillates at the difference of their frequencies, which is the
//! beat, and at their sum:
//!
//! ```text
//! i₁·i₂ = Re(a·conj(b)·e^(2πi·(f₁ − f₂)·t)) + Re(a·b·e^(2πi·(f₁ + f₂)·t))
//! ```
//!
//! A term is kept in full up to a cutoff frequency, and fades smoothly to nothing at twice the
//! cutoff, so no result jumps as a frequency is varied.

use crate::smooth_step;
use nalgebra::Complex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

/// The RMS amplitude and the phase of a sinusoid, as a complex number.
pub type Phasor = Complex<f64>;

/// One frequency of a current or a voltage. The signal is √2·Re(phasor·e^(2πi·f·t)), or for DC the
/// real phasor itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tone {
    /// The frequency f of the signal. Zero is DC.
    pub frequency_hz: f64,
    /// The RMS amplitude of the signal, and its phase at time zero.
    pub phasor: Phasor,
}

/// How the ripple in the loads of alternating currents is simulated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AcMode {
    /// Ripple that is too fast for the bodies to respond to is left out.
    #[default]
    Averaged,
    /// All ripple is simulated.
    Resolved,
}

/// The low-pass filter on a product of tones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Averaging {
    /// The lowest cutoff frequency. If both tones are above it, the lower of them is the cutoff.
    pub min_cutoff_hz: f64,
}

/// One of the two oscillations in a product of tones.
#[derive(Clone, Copy, Debug)]
pub struct ProductTerm {
    /// The frequency of the oscillation. That of the beat may be negative.
    pub frequency_hz: f64,
    /// The fraction of the oscillation that the filter keeps, from 0 to 1.
    pub weight: f64,
}

impl Tone {
    /// The constant 1. Its product with a signal is that signal, averaged.
    pub const ONE: Self = Self::dc(1.0);

    /// Returns a constant signal.
    pub const fn dc(value: f64) -> Self {
        Self {
            frequency_hz: 0.0,
            phasor: Phasor::new(value, 0.0),
        }
    }

    /// Returns a signal of that frequency whose amplitude is zero.
    pub(super) fn zero(frequency_hz: f64) -> Self {
        Self {
            frequency_hz,
            phasor: Phasor::default(),
        }
    }

    /// Returns whether the signal alternates.
    #[inline]
    pub fn is_ac(&self) -> bool {
        self.frequency_hz > 0.0
    }

    /// Returns the signal's RMS value. It avoids `Complex::norm`, which is slow.
    #[inline]
    pub fn rms(&self) -> f64 {
        if self.is_ac() {
            self.phasor.norm_sqr().sqrt()
        } else {
            self.phasor.re.abs()
        }
    }

    /// Returns the phasor z for which the signal is √2·Re(z·e^(2πi·f·t)), whether it is AC or DC.
    #[inline]
    pub(super) fn analytic_phasor(&self) -> Phasor {
        if self.is_ac() {
            self.phasor
        } else {
            self.phasor * FRAC_1_SQRT_2
        }
    }
}

/// Returns e^(i·angle).
#[inline]
pub fn unit_phasor(angle_rad: f64) -> Phasor {
    let (sin, cos) = angle_rad.sin_cos();
    Phasor::new(cos, sin)
}

impl AcMode {
    /// Returns the filter that this mode applies between bodies that move slowly.
    pub fn averaging(self) -> Averaging {
        match self {
            Self::Averaged => Averaging::DEFAULT,
            Self::Resolved => Averaging::DEFAULT.with_min_cutoff(f64::INFINITY),
        }
    }
}

impl Averaging {
    /// The filter for bodies that move slowly. With it, mains frequency is the lowest that averages
    /// to nothing against a steady field.
    pub const DEFAULT: Self = Self {
        min_cutoff_hz: 25.0,
    };

    /// Returns this filter, widened if need be so that it keeps every term up to `frequency_hz`.
    pub fn with_min_cutoff(self, frequency_hz: f64) -> Self {
        let min_cutoff_hz = self.min_cutoff_hz.max(frequency_hz);
        Self { min_cutoff_hz }
    }

    /// Returns the difference term and the sum term of a product of two frequencies.
    #[inline]
    pub fn terms(self, first_hz: f64, second_hz: f64) -> [ProductTerm; 2] {
        let cutoff_hz = self.min_cutoff_hz.max(first_hz.min(second_hz));
        [first_hz - second_hz, first_hz + second_hz].map(|frequency_hz| ProductTerm {
            frequency_hz,
            weight: 1.0 - smooth_step(frequency_hz.abs() / cutoff_hz - 1.0),
        })
    }

    /// Returns the frequency of the fastest term that is kept of a product of two frequencies, or
    /// `None` if the whole product averages to nothing.
    pub fn fastest_kept_hz(self, first_hz: f64, second_hz: f64) -> Option<f64> {
        let terms = self.terms(first_hz, second_hz);
        let kept = terms.into_iter().filter(|term| term.weight > 0.0);
        kept.map(|term| term.frequency_hz.abs()).reduce(f64::max)
    }

    /// Returns the frequency of the fastest term that is kept of the products of some frequencies.
    pub fn fastest_kept_among(self, frequencies_hz: &[f64]) -> f64 {
        let mut fastest_hz: f64 = 0.0;
        for &first_hz in frequencies_hz {
            for &second_hz in frequencies_hz {
                fastest_hz =
                    fastest_hz.max(self.fastest_kept_hz(first_hz, second_hz).unwrap_or(0.0));
            }
        }
        fastest_hz
    }

    /// Returns the mean of the filtered product of two tones over `duration_s` from `from_s`, in
    /// closed form. With a duration of zero, it is the value at `from_s`.
    #[inline]
    pub fn mean_product(self, first: &Tone, second: &Tone, from_s: f64, duration_s: f64) -> f64 {
        if first.is_ac() || second.is_ac() {
            self.mean_ac_product(first, second, from_s, duration_s)
        } else {
            first.phasor.re * second.phasor.re
        }
    }

    /// Returns the filtered product, at one instant, of two signals that are each a sum of tones.
    pub fn product(self, first: &[Tone], second: &[Tone], time_s: f64) -> f64 {
        self.mean_of_sums(first, second, time_s, 0.0)
    }

    /// Returns the mean of the filtered product of two signals that are each a sum of tones.
    #[inline]
    pub fn mean_of_sums(
        self,
        first: &[Tone],
        second: &[Tone],
        from_s: f64,
        duration_s: f64,
    ) -> f64 {
        if let ([a], [b]) = (first, second) {
            return self.mean_product(a, b, from_s, duration_s);
        }
        let times_second = |a: &Tone| -> f64 {
            let products = second
                .iter()
                .map(|b| self.mean_product(a, b, from_s, duration_s));
            products.sum()
        };
        first.iter().map(times_second).sum()
    }

    /// The mean of a sinusoid over a time T is its value at the middle, times sinc(π·f·T).
    fn mean_ac_product(self, first: &Tone, second: &Tone, from_s: f64, duration_s: f64) -> f64 {
        let a = first.analytic_phasor();
        let b = second.analytic_phasor();
        let terms = self.terms(first.frequency_hz, second.frequency_hz);
        let middle_s = from_s + 0.5 * duration_s;
        let mut mean = 0.0;
        for (term, amplitude) in terms.into_iter().zip([a * b.conj(), a * b]) {
            if term.frequency_hz == 0.0 {
                mean += amplitude.re;
            } else if term.weight > 0.0 {
                let at_middle = amplitude * unit_phasor(TAU * term.frequency_hz * middle_s);
                mean += term.weight * at_middle.re * sinc(PI * term.frequency_hz * duration_s);
            }
        }
        mean
    }
}

pub(super) fn sinc(angle_rad: f64) -> f64 {
    if angle_rad == 0.0 {
        1.0
    } else {
        angle_rad.sin() / angle_rad
    }
}
