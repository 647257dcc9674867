//! The mean products of many currents that each have several tones.
//!
//! Taking every tone with every other costs the square of their number for each pair of coils. But
//! few frequencies are in use, so each current is filtered once against all of them.

use super::averaging::{Averaging, Phasor, Tone, sinc, unit_phasor};
use std::f64::consts::{PI, TAU};

/// The currents of one interval of time, ready for the mean of any two's product.
#[derive(Clone, Debug, Default)]
pub struct ToneProducts {
    /// The frequencies in use, in rising order.
    frequencies_hz: Vec<f64>,
    /// For each two frequencies, what the mean keeps of their difference term and their sum term.
    weights: Vec<[f64; 2]>,
    /// For each current, its tones: the index of the frequency, and the analytic signal mid-way.
    signals: Vec<Vec<(usize, Phasor)>>,
    /// For each current and frequency, the factor on another signal whose real part is their mean.
    responses: Vec<Phasor>,
}

impl ToneProducts {
    /// Takes the currents for the interval of `duration_s` from `from_s`.
    pub fn arrange<'a>(
        &mut self,
        currents: impl Iterator<Item = &'a [Tone]> + Clone,
        averaging: Averaging,
        from_s: f64,
        duration_s: f64,
    ) {
        let frequencies_hz = &mut self.frequencies_hz;
        frequencies_hz.clear();
        frequencies_hz.extend(currents.clone().flatten().map(|tone| tone.frequency_hz));
        frequencies_hz.sort_by(f64::total_cmp);
        frequencies_hz.dedup();
        self.weights.clear();
        for &first_hz in &*frequencies_hz {
            for &second_hz in &*frequencies_hz {
                self.weights.push(averaging.terms(first_hz, second_hz).map(
                    |term| match term.weight {
                        0.0 => 0.0,
                        weight => weight * sinc(PI * term.frequency_hz * duration_s),
                    },
                ));
            }
        }

        let count = frequencies_hz.len();
        let middle_s = from_s + 0.5 * duration_s;
        let signal = |tone: &Tone| {
            let index = frequencies_hz.partition_point(|&known_hz| known_hz < tone.frequency_hz);
            (
                index,
                tone.analytic_phasor() * unit_phasor(TAU * tone.frequency_hz * middle_s),
            )
        };
        self.signals.clear();
        self.signals
            .extend(currents.map(|tones| tones.iter().map(signal).collect()));
        self.responses.clear();
        self.responses
            .resize(self.signals.len() * count, Phasor::default());
        for (signals, responses) in self
            .signals
            .iter()
            .zip(self.responses.chunks_mut(count.max(1)))
        {
            for &(index, signal) in signals {
                for (response, [difference, sum]) in
                    responses.iter_mut().zip(&self.weights[index * count..])
                {
                    *response += signal.conj() * difference + signal * sum;
                }
            }
        }
    }

    /// Returns the mean of the filtered product of the currents with those indices.
    #[inline]
    pub fn mean(&self, first: usize, second: usize) -> f64 {
        let responses = &self.responses[first * self.frequencies_hz.len()..];
        let terms = self.signals[second].iter();
        terms
            .map(|&(index, signal)| (responses[index] * signal).re)
            .sum()
    }
}
