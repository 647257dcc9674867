//! Products of alternating signals, and which of their oscillations are averaged away.
//!
//! The load between two coils is proportional to the product of their currents. For two tones that product oscillates
//! at the difference of their frequencies, which is the beat, and at their sum. A term is kept in full up to a cutoff
//! frequency and fades smoothly to nothing at twice the cutoff, so no result jumps as a frequency is varied.

use crate::smooth_step;
use nalgebra::Complex;
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

pub type Phasor = Complex<f64>;

/// One frequency of a current or a voltage: √2·Re(phasor·e^(2πi·f·t)), or for DC the real phasor itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tone {
    pub frequency_hz: f64,
    pub phasor: Phasor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AcMode {
    /// Ripple that is too fast for the bodies to respond to is left out.
    #[default]
    Averaged,
    /// Nothing is left out.
    Resolved,
}

/// The low-pass filter on a product of tones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Averaging {
    /// The cutoff is this, or the lower of the two tones' frequencies if that is greater.
    pub least_cutoff_hz: f64,
}

/// One of the two oscillations in a product of tones.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub frequency_hz: f64,
    /// The share of it that is kept, from 0 to 1.
    pub weight: f64,
}

impl Tone {
    /// A constant 1. Its product with a signal is that signal, averaged.
    pub const ONE: Self = Self::dc(1.0);

    pub const fn dc(value: f64) -> Self {
        Self {
            frequency_hz: 0.0,
            phasor: Complex::new(value, 0.0),
        }
    }

    #[inline]
    pub fn is_ac(&self) -> bool {
        self.frequency_hz > 0.0
    }

    /// The RMS value. Unlike `Complex::norm`, this is quick.
    #[inline]
    pub fn rms(&self) -> f64 {
        if self.is_ac() {
            self.phasor.norm_sqr().sqrt()
        } else {
            self.phasor.re.abs()
        }
    }

    /// The phasor z for which the signal is √2·Re(z·e^(2πi·f·t)), whether it is AC or DC.
    #[inline]
    pub(super) fn analytic_phasor(&self) -> Phasor {
        if self.is_ac() {
            self.phasor
        } else {
            self.phasor * FRAC_1_SQRT_2
        }
    }
}

/// e^(i·angle)
#[inline]
pub(super) fn rotation(angle_rad: f64) -> Phasor {
    let (sine, cosine) = angle_rad.sin_cos();
    Complex::new(cosine, sine)
}

impl AcMode {
    /// For bodies that move slowly.
    pub fn averaging(self) -> Averaging {
        match self {
            Self::Averaged => Averaging::USUAL,
            Self::Resolved => Averaging {
                least_cutoff_hz: f64::INFINITY,
            },
        }
    }
}

impl Averaging {
    /// Mains frequency is the lowest that averages to nothing against a steady field.
    pub const USUAL: Self = Self {
        least_cutoff_hz: 25.0,
    };

    /// The same, but keeping every term up to `frequency_hz`.
    pub fn keeping(self, frequency_hz: f64) -> Self {
        Self {
            least_cutoff_hz: self.least_cutoff_hz.max(frequency_hz),
        }
    }

    /// The difference term and the sum term. The difference may be negative.
    #[inline]
    pub fn terms(self, first_hz: f64, second_hz: f64) -> [Term; 2] {
        let cutoff_hz = self.least_cutoff_hz.max(first_hz.min(second_hz));
        [first_hz - second_hz, first_hz + second_hz].map(|frequency_hz| Term {
            frequency_hz,
            weight: 1.0 - smooth_step(frequency_hz.abs() / cutoff_hz - 1.0),
        })
    }

    /// The frequency of the fastest term that is kept, or `None` if the whole product averages to nothing.
    pub fn fastest_kept_hz(self, first_hz: f64, second_hz: f64) -> Option<f64> {
        let kept = self
            .terms(first_hz, second_hz)
            .into_iter()
            .filter(|term| term.weight > 0.0);
        kept.map(|term| term.frequency_hz.abs()).reduce(f64::max)
    }

    /// The mean of the product over `duration_s` from `from_s`, in closed form. With no duration, its value then.
    #[inline]
    pub fn mean_product(self, first: &Tone, second: &Tone, from_s: f64, duration_s: f64) -> f64 {
        if first.is_ac() || second.is_ac() {
            self.mean_alternating_product(first, second, from_s, duration_s)
        } else {
            first.phasor.re * second.phasor.re
        }
    }

    /// The product, at one instant, of two signals that are each a sum of tones.
    pub fn product(self, first: &[Tone], second: &[Tone], time_s: f64) -> f64 {
        let with_second = |a: &Tone| {
            second
                .iter()
                .map(|b| self.mean_product(a, b, time_s, 0.0))
                .sum::<f64>()
        };
        first.iter().map(with_second).sum()
    }

    fn mean_alternating_product(
        self,
        first: &Tone,
        second: &Tone,
        from_s: f64,
        duration_s: f64,
    ) -> f64 {
        let (a, b) = (first.analytic_phasor(), second.analytic_phasor());
        let terms = self.terms(first.frequency_hz, second.frequency_hz);
        let mut mean = 0.0;
        for (term, amplitude) in terms.into_iter().zip([a * b.conj(), a * b]) {
            if term.frequency_hz == 0.0 {
                mean += amplitude.re;
            } else if term.weight > 0.0 {
                let at_middle =
                    amplitude * rotation(TAU * term.frequency_hz * (from_s + 0.5 * duration_s));
                mean += term.weight * at_middle.re * sinc(PI * term.frequency_hz * duration_s);
            }
        }
        mean
    }
}

fn sinc(angle_rad: f64) -> f64 {
    if angle_rad == 0.0 {
        1.0
    } else {
        angle_rad.sin() / angle_rad
    }
}
