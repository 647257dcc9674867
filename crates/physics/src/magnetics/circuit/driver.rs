//! The voltages that the coils' drivers apply.
//!
//! A driver is a feed-forward voltage source. It applies V = Z·I, which gives the commanded current
//! once all is steady, as far as its supply allows. The impedance matrix is Z = R + iωL + 1/(iωC).

use super::network::{Induction, Network};
use crate::magnetics::averaging::{Phasor, Tone};
use nalgebra::{DMatrix, DVector};
use std::f64::consts::{SQRT_2, TAU};

/// A battery's voltage fades to nothing over the last of its charge, which lasts about this long.
/// So a battery that is charged more slowly than it is drained passes on just what it is given.
const FADE_S: f64 = 1e-5;
/// A battery's voltage fades over at least this much charge, even if no current is commanded.
const MIN_FADE_J: f64 = 1e-9;

/// The voltage that one coil's driver applies.
#[derive(Clone, Debug, Default)]
pub struct DriverVoltage {
    /// The voltage at each frequency of the network.
    pub(super) tones: Vec<Tone>,
    /// The sum of the peak voltages of all the frequencies.
    pub peak_v: f64,
    /// Whether the circuit's greatest voltage, or an empty battery, holds the voltage down.
    pub is_limited: bool,
}

impl Network {
    /// Returns the voltage of each branch's driver. `supply_fraction` gives, for a body, the
    /// fraction of its voltage that its battery sustains.
    pub(super) fn voltages(
        &self,
        induction: &Induction,
        supply_fraction: impl Fn(usize) -> f64,
    ) -> Vec<DriverVoltage> {
        let mut voltages = vec![DriverVoltage::default(); self.branches.len()];
        for (tone, &frequency_hz) in self.frequencies_hz.iter().enumerate() {
            let crest_factor = if frequency_hz > 0.0 { SQRT_2 } else { 1.0 };
            let phasors = self.steady_voltages(induction, tone);
            for (voltage, phasor) in voltages.iter_mut().zip(phasors) {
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
            let max_v = branch.circuit.max_voltage_v.unwrap_or(f64::INFINITY);
            voltage.peak_v = wanted_v.min(max_v) * supply_fraction(branch.body);
            voltage.is_limited = voltage.peak_v < wanted_v;
            if voltage.is_limited {
                for tone in &mut voltage.tones {
                    tone.phasor *= voltage.peak_v / wanted_v;
                }
            }
        }
        voltages
    }

    /// Returns, for each body, the charge below which its battery counts as empty.
    pub(super) fn fade_charges_j(&self) -> Vec<f64> {
        let mut charges_j = vec![MIN_FADE_J; self.accounts.len()];
        for branch in &self.branches {
            let max_current_a = branch.circuit.max_current_a(branch.drive.tuning_hz());
            let current_a = branch.drive.current_a().abs().min(max_current_a);
            charges_j[branch.body] +=
                FADE_S * branch.circuit.resistance_ohm * current_a * current_a;
        }
        charges_j
    }

    /// Returns the voltage of each branch at one frequency, in the steady state. There a driven
    /// coil has its commanded current, and a loaded one has no voltage.
    fn steady_voltages(&self, induction: &Induction, tone: usize) -> Vec<Phasor> {
        let frequency_hz = self.frequencies_hz[tone];
        let omega = TAU * frequency_hz;
        let impedance = |row: usize, column: usize| {
            let branch = &self.branches[row];
            let mut ohms = Phasor::new(0.0, omega * induction.inductance_h[(row, column)]);
            if let Some(reaction) = &induction.reaction {
                ohms += reaction.impedances_ohm[tone][(row, column)];
            }
            if row == column {
                let capacitor_ohm = if omega > 0.0 {
                    branch.state.elastance / omega
                } else {
                    0.0
                };
                ohms += Phasor::new(branch.resistance_ohm(), -capacitor_ohm);
            }
            ohms
        };
        let count = self.branches.len();
        let voltage = |row: usize, currents: &[Phasor]| -> Phasor {
            let drops = (0..count).map(|column| impedance(row, column) * currents[column]);
            drops.sum()
        };

        let mut currents = vec![Phasor::default(); count];
        for (current, branch) in currents.iter_mut().zip(&self.branches) {
            *current = branch.drive.phasor_at(frequency_hz);
        }
        let is_loaded = |branch: usize| self.branches[branch].drive.is_loaded();
        let loaded = Vec::from_iter((0..count).filter(|&branch| is_loaded(branch)));
        if omega > 0.0 && !loaded.is_empty() {
            let size = loaded.len();
            let impedances = DMatrix::from_fn(size, size, |row, column| {
                impedance(loaded[row], loaded[column])
            });
            let induced_v = DVector::from_fn(size, |row, _| -voltage(loaded[row], &currents));
            // Every winding has some resistance, so the matrix is not singular.
            let induced_a = impedances.lu().solve(&induced_v);
            let induced_a = induced_a.unwrap_or_else(|| DVector::zeros(size));
            for (&branch, current) in loaded.iter().zip(&induced_a) {
                currents[branch] = *current;
            }
        }
        let mut voltages = vec![Phasor::default(); count];
        let is_ideal = |branch: usize| self.branches[branch].circuit.is_ideal();
        for row in (0..count).filter(|&branch| !is_loaded(branch) && !is_ideal(branch)) {
            voltages[row] = voltage(row, &currents);
        }
        voltages
    }
}
