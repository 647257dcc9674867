//! A network as differential equations, for the plant to integrate with the bodies' motion.
//!
//! The phasors of each frequency ω, in the frame that turns with it, follow:
//!
//! ```text
//! L·(I′ + iω·I) = V − R·I − q/C − L′·I − back-EMF
//!     q′ + iω·q = I
//! ```

use super::driver::DriverVoltage;
use super::energy::CoilEnergies;
use super::network::{Induction, Network, Overcoupled};
use crate::magnetics::averaging::{Averaging, Phasor, Tone};
use nalgebra::DMatrix;
use std::f64::consts::TAU;

/// The error that one sub-step may make in a current, as a fraction of it.
const RELATIVE_TOLERANCE: f64 = 1e-6;
/// A weak current may also err by this fraction of the current at which its coil would have the
/// energy of the strongest coil.
const TOLERANCE_OF_STRONGEST: f64 = 1e-8;
/// Any current may err by this much.
const ABSOLUTE_TOLERANCE_A: f64 = 1e-12;
/// The error allowed in a battery's charge, as a fraction of the charge over which it fades.
const CHARGE_TOLERANCE: f64 = 1e-2;

// The order of each body's energy flows.
const SUPPLIED: usize = 0;
const HEAT: usize = 1;
const DELIVERED: usize = 2;
const BACK_EMF: usize = 3;
const FLOWS_PER_BODY: usize = 4;

/// The differential equations of a network over one tick.
///
/// The state has the phasors of the currents and charges, and then the charge of each battery. The
/// energy flows are further integrals, on which no rate depends.
#[derive(Clone, Default)]
pub struct NetworkEquations {
    /// The network, with the currents and charges that were last unpacked. Its accounts stay as the
    /// tick found them.
    pub network: Network,
    /// The meaning of each entry of the state, up to the batteries.
    entries: Vec<PhasorEntry>,
    /// The bodies that have a battery.
    batteries: Vec<usize>,
    /// For each body, the charge over which its battery fades.
    fade_charges_j: Vec<f64>,
    /// For each body, the fraction of its voltage that its battery now sustains.
    supply_fractions: Vec<f64>,
    /// The greatest strength of any commanded current. A strength is |I|·√L, the root of twice the
    /// coil's energy.
    commanded_strength: f64,
}

/// One entry of the state: the real or the imaginary part of one current or charge.
#[derive(Clone, Copy)]
struct PhasorEntry {
    branch: usize,
    tone: usize,
    is_charge: bool,
    is_imaginary: bool,
}

impl PhasorEntry {
    fn part_of(&self, phasor: Phasor) -> f64 {
        if self.is_imaginary {
            phasor.im
        } else {
            phasor.re
        }
    }

    fn phasor(&self, network: &Network) -> Phasor {
        let state = &network.branches[self.branch].state;
        if self.is_charge {
            state.charges[self.tone].phasor
        } else {
            state.currents[self.tone].phasor
        }
    }

    fn set(&self, network: &mut Network, value: f64) {
        let state = &mut network.branches[self.branch].state;
        let phasor = if self.is_charge {
            &mut state.charges[self.tone].phasor
        } else {
            &mut state.currents[self.tone].phasor
        };
        if self.is_imaginary {
            phasor.im = value
        } else {
            phasor.re = value
        }
    }
}

impl NetworkEquations {
    /// Lays out the state of a network as the tick begins.
    pub fn new(network: &Network) -> Self {
        let mut entries = Vec::new();
        let mut commanded_strength: f64 = 0.0;
        for (index, branch) in network.branches.iter().enumerate() {
            let strength = branch.drive.current_a().abs() * branch.circuit.inductance_h.sqrt();
            commanded_strength = commanded_strength.max(strength);
            for tone in 0..network.frequencies_hz.len() {
                for is_charge in [false, true] {
                    for is_imaginary in [false, true] {
                        // DC has no imaginary part.
                        if (branch.has_capacitor() || !is_charge) && (tone > 0 || !is_imaginary) {
                            entries.push(PhasorEntry {
                                branch: index,
                                tone,
                                is_charge,
                                is_imaginary,
                            });
                        }
                    }
                }
            }
        }
        let body_count = network.accounts.len();
        let has_battery = |body: &usize| network.accounts[*body].battery.is_some();
        Self {
            network: network.clone(),
            entries,
            batteries: (0..body_count).filter(has_battery).collect(),
            fade_charges_j: network.fade_charges_j(),
            supply_fractions: vec![1.0; body_count],
            commanded_strength,
        }
    }

    /// Returns the number of energy flows that are integrated beside the state.
    pub fn flow_count(&self) -> usize {
        FLOWS_PER_BODY * self.network.accounts.len()
    }

    /// Appends the network's state, and a finite-difference step for each of its entries.
    pub fn pack(&self, state: &mut Vec<f64>, difference_steps: &mut Vec<f64>) {
        for entry in &self.entries {
            let value = entry.part_of(entry.phasor(&self.network));
            let typical_a = self.commanded_strength / self.root_inductance(entry.branch);
            state.push(value);
            difference_steps.push(1e-8 * typical_a.max(value.abs()).max(1e-2));
        }
        for &body in &self.batteries {
            let battery = self.network.accounts[body].battery;
            state.push(battery.map_or(0.0, |battery| battery.charge_j));
            difference_steps.push(1e-4 * self.fade_charges_j[body]);
        }
    }

    /// Sets the currents, the charges and the batteries' voltages from a state.
    pub fn unpack(&mut self, state: &[f64]) {
        for (entry, &value) in self.entries.iter().zip(state) {
            entry.set(&mut self.network, value);
        }
        for (&body, charge_j) in self.batteries.iter().zip(&state[self.entries.len()..]) {
            self.supply_fractions[body] = (charge_j / self.fade_charges_j[body]).clamp(0.0, 1.0);
        }
    }

    /// Writes the time derivatives of the state that was last unpacked, and of the energy flows.
    pub fn derivatives(
        &self,
        induction: &Induction,
        averaging: Averaging,
        time_s: f64,
        state_rates: &mut [f64],
        flow_rates: &mut [f64],
    ) -> Result<(), Overcoupled> {
        let network = &self.network;
        let mut current_rates = self.inductor_voltages(induction, averaging, time_s, flow_rates);
        induction.solve(current_rates.as_view_mut())?;
        self.add_induced_powers(induction, &current_rates, averaging, time_s, flow_rates);

        let (phasor_rates, battery_rates) = state_rates.split_at_mut(self.entries.len());
        for (entry, rate) in self.entries.iter().zip(phasor_rates) {
            let branch = &network.branches[entry.branch];
            let fixed_frame_rate = if entry.is_charge {
                branch.state.currents[entry.tone].phasor * branch.resonance_rad_s()
            } else {
                let re = current_rates[(entry.branch, 2 * entry.tone)];
                let im = current_rates[(entry.branch, 2 * entry.tone + 1)];
                Phasor::new(re, im)
            };
            let i_omega = Phasor::new(0.0, TAU * network.frequencies_hz[entry.tone]);
            *rate = entry.part_of(fixed_frame_rate - entry.phasor(network) * i_omega);
        }
        for (&body, rate) in self.batteries.iter().zip(battery_rates) {
            let powers_w = &flow_rates[FLOWS_PER_BODY * body..];
            *rate = powers_w[DELIVERED] - powers_w[SUPPLIED];
        }
        Ok(())
    }

    /// Returns the voltage across each branch's inductance, and writes each body's powers. Each
    /// frequency has a column for its real part and one for its imaginary part.
    fn inductor_voltages(
        &self,
        induction: &Induction,
        averaging: Averaging,
        time_s: f64,
        flow_rates: &mut [f64],
    ) -> DMatrix<f64> {
        let network = &self.network;
        let drivers = self.driver_voltages(induction);
        let mut voltages = DMatrix::zeros(drivers.len(), 2 * network.frequencies_hz.len());
        flow_rates.fill(0.0);
        for (row, (branch, driver)) in network.branches.iter().zip(&drivers).enumerate() {
            let currents = &branch.state.currents;
            let back_emfs = self.back_emfs(induction, row);
            for (tone, back_emf) in back_emfs.iter().enumerate() {
                let capacitor_v = branch.state.charges[tone].phasor
                    * (branch.resonance_rad_s() * branch.circuit.inductance_h);
                let resistor_v = currents[tone].phasor * branch.resistance_ohm();
                let voltage = if branch.circuit.is_ideal() {
                    // Its row holds the rate of its current.
                    currents[tone].phasor * Phasor::new(0.0, TAU * back_emf.frequency_hz)
                } else {
                    driver.tones[tone].phasor - resistor_v - capacitor_v - back_emf.phasor
                };
                voltages[(row, 2 * tone)] = voltage.re;
                voltages[(row, 2 * tone + 1)] = voltage.im;
            }
            let current_squared = averaging.product(currents, currents, time_s);
            let powers_w = &mut flow_rates[FLOWS_PER_BODY * branch.body..];
            powers_w[SUPPLIED] += averaging.product(&driver.tones, currents, time_s);
            powers_w[HEAT] += branch.circuit.resistance_ohm * current_squared;
            powers_w[DELIVERED] += branch.drive.load_ohm * current_squared;
            powers_w[BACK_EMF] += averaging.product(&back_emfs, currents, time_s);
        }
        voltages
    }

    /// Returns the voltage of each branch's driver, for the state that was last unpacked.
    pub fn driver_voltages(&self, induction: &Induction) -> Vec<DriverVoltage> {
        self.network
            .voltages(induction, |body| self.supply_fractions[body])
    }

    /// Adds the powers that depend on the currents' rates: the rest of what iron and eddy currents
    /// take, and what the ideal sources supply.
    fn add_induced_powers(
        &self,
        induction: &Induction,
        current_rates: &DMatrix<f64>,
        averaging: Averaging,
        time_s: f64,
        flow_rates: &mut [f64],
    ) {
        for (row, branch) in self.network.branches.iter().enumerate() {
            let currents = &branch.state.currents;
            let power_w = |inductance_h: &DMatrix<f64>| {
                let voltage =
                    |part: usize| inductance_h.row(row).tr_dot(&current_rates.column(part));
                let voltages = currents.iter().enumerate().map(|(tone, current)| Tone {
                    phasor: Phasor::new(voltage(2 * tone), voltage(2 * tone + 1)),
                    ..*current
                });
                averaging.product(&Vec::from_iter(voltages), currents, time_s)
            };
            let reaction_w = induction
                .reaction
                .as_ref()
                .map_or(0.0, |reaction| power_w(&reaction.inductance_h));
            let powers_w = &mut flow_rates[FLOWS_PER_BODY * branch.body..];
            powers_w[BACK_EMF] += reaction_w;
            if branch.circuit.is_ideal() {
                let back_emf_w =
                    averaging.product(&self.back_emfs(induction, row), currents, time_s);
                powers_w[SUPPLIED] += power_w(&induction.inductance_h) + reaction_w + back_emf_w;
            }
        }
    }

    /// Returns the size of a `change` to `state`, as a multiple of the error that one sub-step may
    /// have.
    pub fn error(&self, state: &[f64], change: &[f64]) -> f64 {
        let mut sizes_a = vec![0.0_f64; self.network.branches.len()];
        for (entry, value) in self.entries.iter().zip(state) {
            sizes_a[entry.branch] = sizes_a[entry.branch].max(value.abs());
        }
        let mut max_strength = self.commanded_strength;
        for (branch, size_a) in sizes_a.iter().enumerate() {
            max_strength = max_strength.max(size_a * self.root_inductance(branch));
        }
        let phasor_tolerances = self.entries.iter().map(|entry| {
            RELATIVE_TOLERANCE * sizes_a[entry.branch]
                + TOLERANCE_OF_STRONGEST * max_strength / self.root_inductance(entry.branch)
                + ABSOLUTE_TOLERANCE_A
        });
        let batteries = self.batteries.iter().zip(&state[self.entries.len()..]);
        let battery_tolerances = batteries.map(|(&body, charge_j)| {
            RELATIVE_TOLERANCE * charge_j.abs() + CHARGE_TOLERANCE * self.fade_charges_j[body]
        });
        let tolerances = phasor_tolerances.chain(battery_tolerances);
        let ratios = std::iter::zip(tolerances, change).map(|(limit, change)| change.abs() / limit);
        ratios.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// Returns the network at the end of the tick: the state that was last unpacked, with the
    /// tick's energy `flows` added to the accounts.
    pub fn finish(
        &self,
        induction: &Induction,
        averaging: Averaging,
        time_s: f64,
        flows: &[f64],
    ) -> Network {
        let mut network = self.network.clone();
        let stored_j = network.stored_energies_j(&induction.inductance_h, averaging, time_s);
        for (body, account) in network.accounts.iter_mut().enumerate() {
            let flows_j = &flows[FLOWS_PER_BODY * body..];
            account.record(&CoilEnergies {
                supplied_j: flows_j[SUPPLIED],
                heat_j: flows_j[HEAT],
                delivered_j: flows_j[DELIVERED],
                back_emf_j: flows_j[BACK_EMF],
                stored_j: stored_j[body],
            });
            if let Some(battery) = &mut account.battery
                && self.supply_fractions[body] < 1.0
            {
                battery.charge_j = 0.0;
            }
        }
        network
    }

    /// An ideal source has no inductance of its own, so it counts as the least that a coil may have.
    fn root_inductance(&self, branch: usize) -> f64 {
        self.network.branches[branch]
            .circuit
            .inductance_h
            .max(1e-12)
            .sqrt()
    }

    /// Returns the voltage that motion and eddy currents induce in one branch at each frequency, L′·I
    /// included.
    fn back_emfs(&self, induction: &Induction, row: usize) -> Vec<Tone> {
        let mut tones = Vec::from_iter(self.network.frequencies_hz.iter().copied().map(Tone::zero));
        tones[0].phasor.re = induction.back_emf_v[row];
        if let Some(reaction) = &induction.reaction {
            for (tone, voltage_v) in tones.iter_mut().zip(&reaction.voltages_v.row(row)) {
                tone.phasor += voltage_v;
            }
        }
        for (column, other) in self.network.branches.iter().enumerate() {
            for (tone, current) in tones.iter_mut().zip(&other.state.currents) {
                tone.phasor += current.phasor * induction.inductance_rate[(row, column)];
            }
        }
        tones
    }
}
