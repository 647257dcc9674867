//! The series RLC circuit of one coil: its components, its command and its state.

use crate::magnetics::averaging::{Averaging, Tone};
use crate::magnetics::drive::{CoilDrive, DriveTone};
use serde::{Deserialize, Serialize};
use std::f64::consts::{SQRT_2, TAU};

/// The components of one coil's circuit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circuit {
    /// The resistance of the winding.
    pub resistance_ohm: f64,
    /// The self-inductance of the coil.
    pub inductance_h: f64,
    /// The tuning capacitors. AC passes through the one that tunes it best, and DC through none.
    pub capacitors_f: Vec<f64>,
    /// The greatest peak voltage that the driver can apply, or `None` if it has no limit.
    pub max_voltage_v: Option<f64>,
}

/// The currents and the charges in one coil's circuit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CircuitState {
    /// One over the capacitance that is switched in, or zero if none is.
    pub(super) elastance: f64,
    /// The current at each frequency of the network.
    pub(super) currents: Vec<Tone>,
    /// The capacitor's charge at each frequency, given as the current that would store the same
    /// energy in the coil: q/√(LC).
    pub(super) charges: Vec<Tone>,
}

/// One coil of a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    /// The body that carries the coil.
    pub body: usize,
    /// The components of the coil's circuit.
    pub circuit: Circuit,
    /// The command that the coil's driver follows.
    pub drive: CoilDrive,
    /// The currents and the charges in the coil's circuit.
    pub state: CircuitState,
}

impl Circuit {
    /// What stands for the circuit of an ideal current source, which carries its command whatever
    /// is induced in it.
    pub const IDEAL: Self = Self {
        resistance_ohm: 0.0,
        inductance_h: 0.0,
        capacitors_f: Vec::new(),
        max_voltage_v: None,
    };

    /// Returns whether this is [`Self::IDEAL`].
    pub fn is_ideal(&self) -> bool {
        self.inductance_h == 0.0
    }

    /// Returns the peak voltage that a command needs, with no other coil near. The peaks of its
    /// tones add up.
    #[inline]
    pub fn peak_voltage_v(&self, drive: &CoilDrive) -> f64 {
        let tuning_hz = drive.tuning_hz();
        let of_tone = |tone: &DriveTone| {
            tone.current_a.abs() * self.volts_per_ampere(tone.frequency_hz, tuning_hz)
        };
        drive.tones.iter().map(of_tone).sum()
    }

    /// Returns the peak voltage that drives one ampere, with no other coil near. That is R for DC,
    /// and √2·|R + i·(ωL − 1/(ωC))| for one RMS ampere of AC. The capacitor is the one for `tuning_hz`.
    pub fn volts_per_ampere(&self, frequency_hz: f64, tuning_hz: f64) -> f64 {
        if frequency_hz == 0.0 {
            return self.resistance_ohm;
        }
        let omega = TAU * frequency_hz;
        let reactance_ohm = omega * self.inductance_h - self.elastance(tuning_hz) / omega;
        SQRT_2 * self.resistance_ohm.hypot(reactance_ohm)
    }

    /// Returns the greatest current that the driver's voltage can drive, with no other coil near.
    pub fn max_current_a(&self, frequency_hz: f64) -> f64 {
        self.max_voltage_v.unwrap_or(f64::INFINITY)
            / self.volts_per_ampere(frequency_hz, frequency_hz)
    }

    /// Returns one over the capacitance that tunes the coil best to that frequency, or zero if no
    /// capacitor is switched in.
    fn elastance(&self, frequency_hz: f64) -> f64 {
        let resonant = (TAU * frequency_hz).powi(2) * self.inductance_h;
        let choices = self.capacitors_f.iter().map(|farads| 1.0 / farads);
        match choices.min_by(|a, b| (a - resonant).abs().total_cmp(&(b - resonant).abs())) {
            Some(best) if frequency_hz > 0.0 => best,
            _ => 0.0,
        }
    }
}

impl CircuitState {
    /// Returns the coil's current at each frequency of its network.
    pub fn currents(&self) -> &[Tone] {
        &self.currents
    }
}

impl Branch {
    /// Returns the resistance of the winding and its load together.
    pub(in crate::magnetics) fn resistance_ohm(&self) -> f64 {
        self.circuit.resistance_ohm + self.drive.load_ohm
    }

    pub(super) fn has_capacitor(&self) -> bool {
        self.state.elastance > 0.0
    }

    /// Returns the resonant frequency 1/√(LC), or zero if no capacitor is switched in.
    pub(super) fn resonance_rad_s(&self) -> f64 {
        if self.has_capacitor() {
            (self.state.elastance / self.circuit.inductance_h).sqrt()
        } else {
            0.0
        }
    }

    /// Returns the energy in the capacitor at that instant.
    pub(super) fn capacitor_energy_j(&self, averaging: Averaging, time_s: f64) -> f64 {
        let charges = &self.state.charges;
        0.5 * self.circuit.inductance_h * averaging.product(charges, charges, time_s)
    }

    /// Switches in the capacitor that suits the drive. Returns the heat from discharging the one
    /// that is switched out.
    pub(super) fn retune(&mut self, averaging: Averaging, time_s: f64) -> f64 {
        let elastance = self.circuit.elastance(self.drive.tuning_hz());
        if elastance == self.state.elastance {
            return 0.0;
        }
        let heat_j = self.capacitor_energy_j(averaging, time_s);
        self.state.charges.clear();
        self.state.elastance = elastance;
        heat_j
    }
}
