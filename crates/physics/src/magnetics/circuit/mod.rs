//! Coils as series circuits that induce currents in each other: V = R·I + q/C + d(L·I)/dt.
//!
//! The equations are linear, so each frequency is followed by itself, as RMS phasors in a frame that turns with it.
//! DC is the frequency zero. While the coils move slowly, [`Network::advance`] solves a whole tick in closed form.
//! While they move fast, the plant integrates [`NetworkEquations`] together with the bodies.

mod driver;
mod equations;
mod exponential;
mod held;

pub use driver::Voltage;
pub(crate) use equations::NetworkEquations;
pub use held::Flow;

use super::{Averaging, Drive, Phasor, Tone};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use std::f64::consts::{SQRT_2, TAU};

/// A frequency that nothing drives is forgotten below this.
const RUNG_DOWN_A: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circuit {
    pub resistance_ohm: f64,
    pub inductance_h: f64,
    /// AC passes through the one that tunes it best. DC passes through none.
    pub capacitors_f: Vec<f64>,
    /// At its peak.
    pub max_voltage_v: Option<f64>,
}

/// What flows in one coil's circuit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CircuitState {
    /// One over the capacitance that is switched in.
    elastance: f64,
    /// One for each frequency of the network.
    currents: Vec<Tone>,
    /// The capacitor's charge at each frequency, given as the current that would store the same energy in the coil.
    charges: Vec<Tone>,
}

/// One coil of a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub body: usize,
    pub circuit: Circuit,
    pub drive: Drive,
    pub state: CircuitState,
}

/// One body's account of its energy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub so_far: Energies,
    /// `None` if its supply never runs out.
    pub battery: Option<BatteryState>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BatteryState {
    pub capacity_j: f64,
    pub charge_j: f64,
}

/// Every coil of a world, at one instant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// In the order of the bodies, and of each body's coils.
    pub branches: Vec<Branch>,
    /// One per body.
    pub accounts: Vec<Account>,
    /// In rising order, beginning with DC.
    frequencies_hz: Vec<f64>,
    /// Each two branches that are on one link, with their mutual inductance.
    fixed_mutuals_h: Vec<([usize; 2], f64)>,
}

/// What the coils' positions and motion contribute to a network's equations.
#[derive(Clone, Debug, Default)]
pub struct Induction {
    /// Self and mutual, by branch.
    inductance_h: DMatrix<f64>,
    inductance_rate: DMatrix<f64>,
    /// From the changing flux of magnets and of the world's field.
    back_emf_v: Vec<f64>,
}

/// In joules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Energies {
    pub supplied_j: f64,
    pub heat_j: f64,
    /// To a load.
    pub delivered_j: f64,
    /// Work against the back-EMF of motion.
    pub back_emf_j: f64,
    /// In capacitors and the field, at the end. Each coil has half of what it shares with another.
    pub stored_j: f64,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "the coils' circuits: their mutual inductance is too great for their own; raise inductance_h"
)]
pub struct Overcoupled;

impl Circuit {
    /// The peak voltage that drives one ampere, RMS if it is AC, with no other coil near.
    pub fn volts_per_ampere(&self, frequency_hz: f64) -> f64 {
        if frequency_hz == 0.0 {
            return self.resistance_ohm;
        }
        let omega = TAU * frequency_hz;
        SQRT_2
            * self
                .resistance_ohm
                .hypot(omega * self.inductance_h - self.elastance(frequency_hz) / omega)
    }

    /// That its voltage can drive, with no other coil near.
    pub fn most_current_a(&self, frequency_hz: f64) -> f64 {
        self.max_voltage_v.unwrap_or(f64::INFINITY) / self.volts_per_ampere(frequency_hz)
    }

    /// One over the capacitance that tunes it best to that frequency, or zero if no capacitor is switched in.
    fn elastance(&self, frequency_hz: f64) -> f64 {
        let resonant = (TAU * frequency_hz).powi(2) * self.inductance_h;
        let choices = self
            .capacitors_f
            .iter()
            .map(|farads| 1.0 / farads)
            .filter(|_| frequency_hz > 0.0);
        choices
            .min_by(|a, b| (a - resonant).abs().total_cmp(&(b - resonant).abs()))
            .unwrap_or(0.0)
    }
}

impl CircuitState {
    /// One tone for each frequency of its network.
    pub fn currents(&self) -> &[Tone] {
        &self.currents
    }
}

impl Account {
    /// Books what flowed in a stretch of time. A full battery sheds what it is given.
    pub fn book(&mut self, flowed: &Energies) {
        self.so_far.supplied_j += flowed.supplied_j;
        self.so_far.heat_j += flowed.heat_j;
        self.so_far.delivered_j += flowed.delivered_j;
        self.so_far.back_emf_j += flowed.back_emf_j;
        self.so_far.stored_j = flowed.stored_j;
        if let Some(battery) = &mut self.battery {
            battery.charge_j = (battery.charge_j + flowed.delivered_j - flowed.supplied_j)
                .clamp(0.0, battery.capacity_j);
        }
    }
}

impl Branch {
    /// Of the winding and its load.
    pub(super) fn resistance_ohm(&self) -> f64 {
        self.circuit.resistance_ohm + self.drive.load_ohm
    }

    fn has_capacitor(&self) -> bool {
        self.state.elastance > 0.0
    }

    /// 1/√(LC), or zero with no capacitor.
    fn resonance_rad_s(&self) -> f64 {
        (self.state.elastance / self.circuit.inductance_h).sqrt()
    }

    /// Switches in the capacitor that suits its drive. Returns the heat from discharging the one that is switched out.
    fn retune(&mut self, averaging: Averaging, time_s: f64) -> f64 {
        let elastance = self.circuit.elastance(self.drive.frequency_hz);
        if elastance == self.state.elastance {
            return 0.0;
        }
        let charges = &mut self.state.charges;
        let heat_j = 0.5 * self.circuit.inductance_h * averaging.product(charges, charges, time_s);
        charges.clear();
        self.state.elastance = elastance;
        heat_j
    }
}

impl Network {
    /// The branches have new drives, and the states that they were left in. Each is tuned to its drive, and given a
    /// tone for every frequency that is driven or still rings.
    pub fn new(
        mut branches: Vec<Branch>,
        mut accounts: Vec<Account>,
        fixed_mutuals_h: Vec<([usize; 2], f64)>,
        averaging: Averaging,
        time_s: f64,
    ) -> Self {
        let mut frequencies_hz = vec![0.0];
        for branch in &mut branches {
            accounts[branch.body].so_far.heat_j += branch.retune(averaging, time_s);
            if branch.drive.current_a != 0.0 {
                frequencies_hz.push(branch.drive.frequency_hz);
            }
            let tones = branch.state.currents.iter().chain(&branch.state.charges);
            frequencies_hz.extend(
                tones
                    .filter(|tone| tone.rms() > RUNG_DOWN_A)
                    .map(|tone| tone.frequency_hz),
            );
        }
        frequencies_hz.sort_by(f64::total_cmp);
        frequencies_hz.dedup();
        for branch in &mut branches {
            branch.state.currents = at_frequencies(&branch.state.currents, &frequencies_hz);
            branch.state.charges = at_frequencies(&branch.state.charges, &frequencies_hz);
        }
        Self {
            branches,
            accounts,
            frequencies_hz,
            fixed_mutuals_h,
        }
    }

    pub fn frequencies_hz(&self) -> &[f64] {
        &self.frequencies_hz
    }

    /// With only what does not depend on where the links are. The caller adds the rest.
    pub fn fixed_induction(&self) -> Induction {
        let count = self.branches.len();
        let mut inductance_h = DMatrix::zeros(count, count);
        for (index, branch) in self.branches.iter().enumerate() {
            inductance_h[(index, index)] = branch.circuit.inductance_h;
        }
        let mut induction = Induction {
            inductance_h,
            inductance_rate: DMatrix::zeros(count, count),
            back_emf_v: vec![0.0; count],
        };
        for &(branches, mutual_h) in &self.fixed_mutuals_h {
            induction.add_pair(branches.map(Some), mutual_h, 0.0);
        }
        induction
    }

    /// The energy in each body's capacitors and coils, for those inductances.
    fn stored_energies_j(
        &self,
        inductance_h: &DMatrix<f64>,
        averaging: Averaging,
        time_s: f64,
    ) -> Vec<f64> {
        let mut stored_j = vec![0.0; self.accounts.len()];
        for (
            row,
            Branch {
                body,
                circuit,
                state,
                ..
            },
        ) in self.branches.iter().enumerate()
        {
            stored_j[*body] += 0.5
                * circuit.inductance_h
                * averaging.product(&state.charges, &state.charges, time_s);
            for (column, other) in self.branches.iter().enumerate() {
                let product = averaging.product(&state.currents, &other.state.currents, time_s);
                stored_j[*body] += 0.5 * inductance_h[(row, column)] * product;
            }
        }
        stored_j
    }
}

impl Induction {
    /// Adds two coils or magnets, each given by its branch. A magnet has none.
    pub fn add_pair(&mut self, branches: [Option<usize>; 2], mutual_h: f64, mutual_rate: f64) {
        match branches {
            [Some(first), Some(second)] => {
                for place in [(first, second), (second, first)] {
                    self.inductance_h[place] = mutual_h;
                    self.inductance_rate[place] = mutual_rate;
                }
            }
            [Some(branch), None] | [None, Some(branch)] => self.add_back_emf(branch, mutual_rate),
            [None, None] => {}
        }
    }

    pub fn add_back_emf(&mut self, branch: usize, flux_rate_v: f64) {
        self.back_emf_v[branch] += flux_rate_v;
    }
}

/// One tone for each of the frequencies, zero where `tones` has none.
fn at_frequencies(tones: &[Tone], frequencies_hz: &[f64]) -> Vec<Tone> {
    let tone_at = |&frequency_hz: &f64| {
        let known = tones.iter().find(|tone| tone.frequency_hz == frequency_hz);
        known.copied().unwrap_or(Tone {
            frequency_hz,
            phasor: Phasor::default(),
        })
    };
    frequencies_hz.iter().map(tone_at).collect()
}
