//! How large a source's current is, or may become within a tick.

use crate::magnetics::averaging::Averaging;
use crate::magnetics::circuit::Branch;
use crate::magnetics::law::{MagneticLaw, SourceCurrent};

/// The size of a source's current, summed over its frequencies. For AC it is the RMS value.
#[derive(Default)]
pub struct CurrentSize {
    /// The whole current.
    pub total_a: f64,
    /// The part of the current whose load does not average to nothing in a steady field.
    pub slow_a: f64,
    /// The current that a change of flux through the coil would induce within the tick.
    pub induced_a_per_wb: f64,
}

impl CurrentSize {
    /// Returns the size of the current of one of the law's sources.
    #[inline]
    pub fn new(current: &SourceCurrent, law: &MagneticLaw) -> Self {
        let mut size = Self::default();
        match (current, &law.network) {
            (SourceCurrent::Prescribed { tones, .. }, _) => {
                for tone in tones {
                    size.add_tone(tone.rms(), tone.frequency_hz);
                }
                if tones.len() > 1 {
                    // Only tones of one frequency give a steady load, so they add by their squares.
                    let rms_a = f64::sqrt(tones.iter().map(|tone| tone.rms().powi(2)).sum());
                    size.slow_a *= rms_a / size.total_a;
                    size.total_a = rms_a;
                }
            }
            (SourceCurrent::Branch(branch), Some(network)) => {
                size.add_branch(&network.branches[*branch], law.step_s)
            }
            (SourceCurrent::Branch(_), None) => {}
        }
        size
    }

    /// Counts each frequency by its present current, or by its commanded one if that is greater.
    fn add_branch(&mut self, branch: &Branch, step_s: f64) {
        // An induced current decays as it builds up.
        if !branch.circuit.is_ideal() {
            self.induced_a_per_wb =
                1.0 / (branch.circuit.inductance_h + branch.resistance_ohm() * step_s);
        }
        for tone in branch.state.currents() {
            let commanded_a = branch.drive.phasor_at(tone.frequency_hz).norm();
            self.add_tone(tone.rms().max(commanded_a), tone.frequency_hz);
        }
    }

    #[inline]
    fn add_tone(&mut self, current_a: f64, frequency_hz: f64) {
        self.total_a += current_a;
        let filter = Averaging::DEFAULT;
        if frequency_hz == 0.0 || filter.fastest_kept_hz(frequency_hz, 0.0).is_some() {
            self.slow_a += current_a;
        }
    }
}
