//! The voltages that the coils' drivers apply.
//!
//! A driver applies the voltage that would give the current asked for once all is steady, as far as its supply allows.

use super::{Induction, Network};
use crate::magnetics::{Phasor, Tone};
use nalgebra::{DMatrix, DVector};
use std::f64::consts::{SQRT_2, TAU};

/// A battery's voltage fades to nothing over the last of its charge, which lasts about this long. So one that is
/// charged more slowly than it is drained passes on just what it is given.
const FADE_S: f64 = 1e-5;
const LEAST_FADE_J: f64 = 1e-9;

/// What one driver applies.
#[derive(Clone, Debug, Default)]
pub struct Voltage {
    /// One for each frequency of the network.
    pub(super) tones: Vec<Tone>,
    pub peak_v: f64,
    /// By the circuit's greatest voltage, or by an empty battery.
    pub is_limited: bool,
}

impl Network {
    /// One for each branch. `supply_share` gives, for a body, the share of its voltage that its battery sustains.
    pub(super) fn voltages(
        &self,
        induction: &Induction,
        supply_share: impl Fn(usize) -> f64,
    ) -> Vec<Voltage> {
        let mut voltages = vec![Voltage::default(); self.branches.len()];
        for &frequency_hz in &self.frequencies_hz {
            let crest_factor = if frequency_hz > 0.0 { SQRT_2 } else { 1.0 };
            for (voltage, phasor) in voltages
                .iter_mut()
                .zip(self.steady_voltages(induction, frequency_hz))
            {
                let tone = Tone {
                    frequency_hz,
                    phasor,
                };
                voltage.peak_v += crest_factor * tone.rms();
                voltage.tones.push(tone);
            }
        }
        for (voltage, branch) in voltages.iter_mut().zip(&self.branches) {
            let wanted_v = voltage.peak_v;
            voltage.peak_v = wanted_v.min(branch.circuit.max_voltage_v.unwrap_or(f64::INFINITY))
                * supply_share(branch.body);
            voltage.is_limited = voltage.peak_v < wanted_v;
            if voltage.is_limited {
                for tone in &mut voltage.tones {
                    tone.phasor *= voltage.peak_v / wanted_v;
                }
            }
        }
        voltages
    }

    /// For each body, the charge below which its battery counts as empty.
    pub(super) fn fade_charges_j(&self) -> Vec<f64> {
        let mut charges_j = vec![LEAST_FADE_J; self.accounts.len()];
        for branch in &self.branches {
            let current_a = branch
                .drive
                .current_a
                .abs()
                .min(branch.circuit.most_current_a(branch.drive.frequency_hz));
            charges_j[branch.body] +=
                FADE_S * branch.circuit.resistance_ohm * current_a * current_a;
        }
        charges_j
    }

    /// By branch. In the steady state a driven coil has the current asked for, and a loaded one has no voltage.
    fn steady_voltages(&self, induction: &Induction, frequency_hz: f64) -> Vec<Phasor> {
        let omega = TAU * frequency_hz;
        let impedance = |row: usize, column: usize| {
            let branch = &self.branches[row];
            let mut ohms = Phasor::new(0.0, omega * induction.inductance_h[(row, column)]);
            if row == column {
                let of_capacitor = if omega > 0.0 {
                    branch.state.elastance / omega
                } else {
                    0.0
                };
                ohms += Phasor::new(branch.resistance_ohm(), -of_capacitor);
            }
            ohms
        };
        let voltage = |row: usize, currents: &[Phasor]| -> Phasor {
            currents
                .iter()
                .enumerate()
                .map(|(column, current)| impedance(row, column) * current)
                .sum()
        };

        let mut currents = vec![Phasor::default(); self.branches.len()];
        for (current, branch) in currents.iter_mut().zip(&self.branches) {
            if branch.drive.frequency_hz == frequency_hz {
                *current = branch.drive.tone().phasor;
            }
        }
        let is_loaded = |branch: usize| self.branches[branch].drive.is_loaded();
        let loaded = Vec::from_iter((0..currents.len()).filter(|&branch| is_loaded(branch)));
        if omega > 0.0 && !loaded.is_empty() {
            let among_loaded = DMatrix::from_fn(loaded.len(), loaded.len(), |row, column| {
                impedance(loaded[row], loaded[column])
            });
            let induced_v =
                DVector::from_fn(loaded.len(), |row, _| -voltage(loaded[row], &currents));
            // Every winding has some resistance, so the matrix is not singular.
            let induced_a = among_loaded
                .lu()
                .solve(&induced_v)
                .unwrap_or_else(|| DVector::zeros(loaded.len()));
            for (&branch, current) in loaded.iter().zip(&induced_a) {
                currents[branch] = *current;
            }
        }
        (0..currents.len())
            .map(|row| {
                if is_loaded(row) {
                    Phasor::default()
                } else {
                    voltage(row, &currents)
                }
            })
            .collect()
    }
}
