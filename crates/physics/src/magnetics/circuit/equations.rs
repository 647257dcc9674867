//! A network as differential equations, for the plant to integrate together with the bodies' motion.

use super::{Energies, Induction, Network, Overcoupled};
use crate::magnetics::{Averaging, Phasor, Tone};
use nalgebra::DMatrix;
use std::f64::consts::TAU;

/// The error that one sub-step may make in a current, as a share of it.
const RELATIVE_TOLERANCE: f64 = 1e-6;
/// A weak current is held to this share of the current that would have the energy of the strongest coil.
const TOLERANCE_OF_STRONGEST: f64 = 1e-8;
const ABSOLUTE_TOLERANCE_A: f64 = 1e-12;
/// As a share of the charge over which a battery fades.
const CHARGE_TOLERANCE: f64 = 1e-2;
/// Energy supplied, heat, energy delivered and work against back-EMF.
const FLOWS_PER_BODY: usize = 4;

/// Its state has the phasors of the currents and charges, and then the charge of each battery. Its flows are
/// integrals on which no rate depends.
#[derive(Clone, Default)]
pub struct NetworkEquations {
    /// With the currents and charges last unpacked. Its accounts stay as the tick found them.
    pub network: Network,
    /// What each of the first entries of the state is.
    entries: Vec<Entry>,
    /// The bodies that have a battery.
    batteries: Vec<usize>,
    /// By body: the charge over which its battery fades, and the share of its voltage that it now sustains.
    fade_charges_j: Vec<f64>,
    supply_shares: Vec<f64>,
    /// Of the strongest current that is asked for, times the root of its coil's inductance.
    asked_strength: f64,
}

/// The real or the imaginary part of one phasor.
#[derive(Clone, Copy)]
struct Entry {
    branch: usize,
    tone: usize,
    is_charge: bool,
    is_imaginary: bool,
}

impl Entry {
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
        let tones = if self.is_charge {
            &mut state.charges
        } else {
            &mut state.currents
        };
        let phasor = &mut tones[self.tone].phasor;
        if self.is_imaginary {
            phasor.im = value
        } else {
            phasor.re = value
        }
    }
}

impl NetworkEquations {
    pub fn new(network: &Network) -> Self {
        let mut entries = Vec::new();
        for (index, branch) in network.branches.iter().enumerate() {
            for tone in 0..network.frequencies_hz.len() {
                for (is_charge, is_imaginary) in
                    [(false, false), (false, true), (true, false), (true, true)]
                {
                    // DC has no imaginary part.
                    if (branch.has_capacitor() || !is_charge) && (tone > 0 || !is_imaginary) {
                        entries.push(Entry {
                            branch: index,
                            tone,
                            is_charge,
                            is_imaginary,
                        });
                    }
                }
            }
        }
        let bodies = 0..network.accounts.len();
        let strengths = network
            .branches
            .iter()
            .map(|branch| branch.drive.current_a.abs() * branch.circuit.inductance_h.sqrt());
        Self {
            network: network.clone(),
            entries,
            batteries: bodies
                .clone()
                .filter(|&body| network.accounts[body].battery.is_some())
                .collect(),
            fade_charges_j: network.fade_charges_j(),
            supply_shares: vec![1.0; bodies.len()],
            asked_strength: strengths.fold(0.0, f64::max),
        }
    }

    pub fn flow_count(&self) -> usize {
        FLOWS_PER_BODY * self.network.accounts.len()
    }

    /// Appends its state, and for each entry a small change for taking differences.
    pub fn pack(&self, state: &mut Vec<f64>, nudges: &mut Vec<f64>) {
        for entry in &self.entries {
            let value = entry.part_of(entry.phasor(&self.network));
            let usual_a = self.asked_strength
                / self.network.branches[entry.branch]
                    .circuit
                    .inductance_h
                    .sqrt();
            state.push(value);
            nudges.push(1e-8 * usual_a.max(value.abs()).max(1e-2));
        }
        for &body in &self.batteries {
            state.push(
                self.network.accounts[body]
                    .battery
                    .map_or(0.0, |battery| battery.charge_j),
            );
            nudges.push(1e-4 * self.fade_charges_j[body]);
        }
    }

    pub fn unpack(&mut self, state: &[f64]) {
        for (entry, &value) in self.entries.iter().zip(state) {
            entry.set(&mut self.network, value);
        }
        for (&body, charge_j) in self.batteries.iter().zip(&state[self.entries.len()..]) {
            self.supply_shares[body] = (charge_j / self.fade_charges_j[body]).clamp(0.0, 1.0);
        }
    }

    /// For the state last unpacked: L·I′ = V − R·I − q/C − L′·I − back-EMF, in each frequency's turning frame.
    pub fn rates(
        &self,
        induction: &Induction,
        averaging: Averaging,
        time_s: f64,
        state_rates: &mut [f64],
        flow_rates: &mut [f64],
    ) -> Result<(), Overcoupled> {
        let network = &self.network;
        let voltages = network.voltages(induction, |body| self.supply_shares[body]);
        // Each frequency has a column for its real part and one for its imaginary part.
        let mut current_rates =
            DMatrix::zeros(network.branches.len(), 2 * network.frequencies_hz.len());
        flow_rates.fill(0.0);
        for (row, (branch, voltage)) in network.branches.iter().zip(&voltages).enumerate() {
            let currents = &branch.state.currents;
            let back_emfs = self.back_emfs(induction, row);
            for (tone, back_emf) in back_emfs.iter().enumerate() {
                let of_capacitor = branch.state.charges[tone].phasor
                    * (branch.resonance_rad_s() * branch.circuit.inductance_h);
                let of_resistance = currents[tone].phasor * branch.resistance_ohm();
                let across_inductance =
                    voltage.tones[tone].phasor - of_resistance - of_capacitor - back_emf.phasor;
                current_rates[(row, 2 * tone)] = across_inductance.re;
                current_rates[(row, 2 * tone + 1)] = across_inductance.im;
            }
            let squared = averaging.product(currents, currents, time_s);
            let flows = &mut flow_rates[FLOWS_PER_BODY * branch.body..];
            flows[0] += averaging.product(&voltage.tones, currents, time_s);
            flows[1] += branch.circuit.resistance_ohm * squared;
            flows[2] += branch.drive.load_ohm * squared;
            flows[3] += averaging.product(&back_emfs, currents, time_s);
        }
        induction
            .inductance_h
            .clone()
            .cholesky()
            .ok_or(Overcoupled)?
            .solve_mut(&mut current_rates);

        for (entry, rate) in self.entries.iter().zip(&mut *state_rates) {
            let (branch, tone) = (&network.branches[entry.branch], entry.tone);
            let in_fixed_frame = if entry.is_charge {
                branch.state.currents[tone].phasor * branch.resonance_rad_s()
            } else {
                Phasor::new(
                    current_rates[(entry.branch, 2 * tone)],
                    current_rates[(entry.branch, 2 * tone + 1)],
                )
            };
            let of_turning =
                entry.phasor(network) * Phasor::new(0.0, TAU * network.frequencies_hz[tone]);
            *rate = entry.part_of(in_fixed_frame - of_turning);
        }
        for (&body, rate) in self
            .batteries
            .iter()
            .zip(&mut state_rates[self.entries.len()..])
        {
            let flowing = energies_of(flow_rates, body);
            *rate = flowing.delivered_j - flowing.supplied_j;
        }
        Ok(())
    }

    /// The size of a `change` to `state`, as a multiple of the error that one sub-step may have.
    pub fn error(&self, state: &[f64], change: &[f64]) -> f64 {
        let branches = &self.network.branches;
        let mut sizes_a = vec![0.0_f64; branches.len()];
        for (entry, value) in self.entries.iter().zip(state) {
            sizes_a[entry.branch] = sizes_a[entry.branch].max(value.abs());
        }
        let root_inductance = |branch: usize| branches[branch].circuit.inductance_h.sqrt();
        let strengths = sizes_a
            .iter()
            .enumerate()
            .map(|(branch, size_a)| size_a * root_inductance(branch));
        let strongest = strengths.fold(self.asked_strength, f64::max);
        let of_currents = self.entries.iter().map(|entry| {
            RELATIVE_TOLERANCE * sizes_a[entry.branch]
                + TOLERANCE_OF_STRONGEST * strongest / root_inductance(entry.branch)
                + ABSOLUTE_TOLERANCE_A
        });
        let of_batteries =
            self.batteries
                .iter()
                .zip(&state[self.entries.len()..])
                .map(|(&body, charge_j)| {
                    RELATIVE_TOLERANCE * charge_j.abs()
                        + CHARGE_TOLERANCE * self.fade_charges_j[body]
                });
        let ratios = of_currents
            .chain(of_batteries)
            .zip(change)
            .map(|(tolerance, change)| change.abs() / tolerance);
        ratios.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// The network at the end of the tick, for the state last unpacked, with the tick's `flows` booked.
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
            account.book(&Energies {
                stored_j: stored_j[body],
                ..energies_of(flows, body)
            });
            if let Some(battery) = &mut account.battery
                && self.supply_shares[body] < 1.0
            {
                battery.charge_j = 0.0;
            }
        }
        network
    }

    /// In one branch, at each frequency.
    fn back_emfs(&self, induction: &Induction, row: usize) -> Vec<Tone> {
        let silent = |&frequency_hz: &f64| Tone {
            frequency_hz,
            phasor: Phasor::default(),
        };
        let mut tones = Vec::from_iter(self.network.frequencies_hz.iter().map(silent));
        tones[0].phasor.re = induction.back_emf_v[row];
        for (column, other) in self.network.branches.iter().enumerate() {
            for (tone, current) in tones.iter_mut().zip(&other.state.currents) {
                tone.phasor += current.phasor * induction.inductance_rate[(row, column)];
            }
        }
        tones
    }
}

fn energies_of(flows: &[f64], body: usize) -> Energies {
    let flows = &flows[FLOWS_PER_BODY * body..];
    Energies {
        supplied_j: flows[0],
        heat_j: flows[1],
        delivered_j: flows[2],
        back_emf_j: flows[3],
        stored_j: 0.0,
    }
}
