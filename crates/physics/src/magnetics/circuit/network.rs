//! The circuits of all the coils of a world, and the inductances that couple them.

use super::branch::Branch;
use super::energy::EnergyAccount;
use crate::magnetics::averaging::{Averaging, Phasor, Tone};
use nalgebra::{DMatrix, DMatrixViewMut};
use serde::{Deserialize, Serialize};

/// A frequency that nothing drives is dropped once its currents have decayed below this.
const NEGLIGIBLE_CURRENT_A: f64 = 1e-6;

/// The circuits of every coil of a world, at one instant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The coils, in the order of the bodies and then of each body's coils.
    pub branches: Vec<Branch>,
    /// The energy account of each body.
    pub accounts: Vec<EnergyAccount>,
    /// The frequencies that are followed, in rising order and beginning with DC.
    pub(super) frequencies_hz: Vec<f64>,
    /// Each two branches that are on one link, with their mutual inductance.
    fixed_mutuals_h: Vec<([usize; 2], f64)>,
}

/// The terms that the coils' positions and motion contribute to a network's equations.
#[derive(Clone, Debug, Default)]
pub struct Induction {
    /// The matrix L of self and mutual inductances, by branch.
    pub(super) inductance_h: DMatrix<f64>,
    /// The rate of change of L, in H/s.
    pub(super) inductance_rate: DMatrix<f64>,
    /// The voltage in each branch from the changing flux of magnets and of the world's field.
    pub(super) back_emf_v: Vec<f64>,
    /// The branches that are ideal current sources.
    ideal: Vec<usize>,
    /// What the rods and the conductors add, if the world has any.
    pub(in crate::magnetics) reaction: Option<Reaction>,
}

/// What iron and eddy currents add to a network's equations.
#[derive(Clone, Debug)]
pub struct Reaction {
    /// The change of the matrix L, for the part of them that follows the branches' currents at once.
    pub(in crate::magnetics) inductance_h: DMatrix<f64>,
    /// The rest of the voltage that they induce, by branch and frequency.
    pub(in crate::magnetics) voltages_v: DMatrix<Phasor>,
    /// For each frequency, the change of the impedance matrix once all is steady.
    pub(in crate::magnetics) impedances_ohm: Vec<DMatrix<Phasor>>,
}

impl Reaction {
    /// Returns no reaction, on that many branches at that many frequencies.
    pub(in crate::magnetics) fn none(branches: usize, frequencies: usize) -> Self {
        Self {
            inductance_h: DMatrix::zeros(branches, branches),
            voltages_v: DMatrix::zeros(branches, frequencies),
            impedances_ohm: vec![DMatrix::zeros(branches, branches); frequencies],
        }
    }
}

/// The error that a network's inductance matrix is not positive definite, so that its equations
/// have no physical solution.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "the coils' circuits: their mutual inductance is too great for their own; raise inductance_h"
)]
pub struct Overcoupled;

impl Network {
    /// Builds the network at `time_s`, from branches that have new drives and the states that they
    /// were left in. `fixed_mutuals_h` has each two branches on one link, and their inductance.
    ///
    /// Each branch is tuned to its drive, and given a tone for every frequency that is driven or
    /// still rings.
    pub fn new(
        mut branches: Vec<Branch>,
        mut accounts: Vec<EnergyAccount>,
        fixed_mutuals_h: Vec<([usize; 2], f64)>,
        averaging: Averaging,
        time_s: f64,
    ) -> Self {
        let mut frequencies_hz = vec![0.0];
        for branch in &mut branches {
            accounts[branch.body].totals.heat_j += branch.retune(averaging, time_s);
            frequencies_hz.extend(
                branch
                    .drive
                    .live_tones()
                    .iter()
                    .map(|tone| tone.frequency_hz),
            );
            for tone in branch.state.currents.iter().chain(&branch.state.charges) {
                if tone.rms() > NEGLIGIBLE_CURRENT_A {
                    frequencies_hz.push(tone.frequency_hz);
                }
            }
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

    /// Returns the frequencies that the network follows, in rising order and beginning with DC.
    pub fn frequencies_hz(&self) -> &[f64] {
        &self.frequencies_hz
    }

    /// Returns the inductances that do not depend on where the links are. The caller adds the rest.
    pub fn fixed_induction(&self) -> Induction {
        let count = self.branches.len();
        let mut induction = Induction {
            inductance_h: DMatrix::zeros(count, count),
            inductance_rate: DMatrix::zeros(count, count),
            back_emf_v: vec![0.0; count],
            ideal: (0..count)
                .filter(|&index| self.branches[index].circuit.is_ideal())
                .collect(),
            reaction: None,
        };
        for (index, branch) in self.branches.iter().enumerate() {
            induction.inductance_h[(index, index)] = branch.circuit.inductance_h;
        }
        for &(branches, mutual_h) in &self.fixed_mutuals_h {
            induction.add_pair(branches.map(Some), mutual_h, 0.0);
        }
        induction
    }

    /// Gives each ideal source its commanded current. In that instant, every other branch keeps
    /// its flux.
    pub fn impose_ideal_currents(&mut self, induction: &Induction) -> Result<(), Overcoupled> {
        if induction.ideal.is_empty() {
            return Ok(());
        }
        for (tone, &frequency_hz) in self.frequencies_hz.iter().enumerate() {
            let mut jumps_a = DMatrix::zeros(self.branches.len(), 2);
            for &index in &induction.ideal {
                let branch = &self.branches[index];
                let jump_a =
                    branch.drive.phasor_at(frequency_hz) - branch.state.currents[tone].phasor;
                jumps_a
                    .row_mut(index)
                    .copy_from_slice(&[jump_a.re, jump_a.im]);
            }
            induction.solve(jumps_a.as_view_mut())?;
            for (branch, jump_a) in self.branches.iter_mut().zip(jumps_a.row_iter()) {
                branch.state.currents[tone].phasor += Phasor::new(jump_a[0], jump_a[1]);
            }
        }
        Ok(())
    }

    /// Returns the energy in each body's capacitors and coils: its part of q²/(2C) + ½·Iᵀ·L·I.
    pub(super) fn stored_energies_j(
        &self,
        inductance_h: &DMatrix<f64>,
        averaging: Averaging,
        time_s: f64,
    ) -> Vec<f64> {
        let mut stored_j = vec![0.0; self.accounts.len()];
        for (row, branch) in self.branches.iter().enumerate() {
            let currents = &branch.state.currents;
            stored_j[branch.body] += branch.capacitor_energy_j(averaging, time_s);
            for (column, other) in self.branches.iter().enumerate() {
                let product = averaging.product(currents, &other.state.currents, time_s);
                stored_j[branch.body] += 0.5 * inductance_h[(row, column)] * product;
            }
        }
        stored_j
    }
}

impl Induction {
    /// Adds the mutual inductance of two coils or magnets, and its rate in H/s. Each is given by
    /// its branch, and a magnet has none.
    pub fn add_pair(&mut self, branches: [Option<usize>; 2], mutual_h: f64, mutual_rate: f64) {
        match branches {
            [Some(first), Some(second)] => {
                for cell in [(first, second), (second, first)] {
                    self.inductance_h[cell] = mutual_h;
                    self.inductance_rate[cell] = mutual_rate;
                }
            }
            [Some(branch), None] | [None, Some(branch)] => self.add_back_emf(branch, mutual_rate),
            [None, None] => {}
        }
    }

    /// Adds the rate of change of an outside flux through one branch's coil.
    pub fn add_back_emf(&mut self, branch: usize, flux_rate_v: f64) {
        self.back_emf_v[branch] += flux_rate_v;
    }

    /// Turns each column of voltages across the inductances into the rates of the currents. The row
    /// of an ideal source holds the rate of its current already, and keeps it.
    pub(super) fn solve(&self, mut columns: DMatrixViewMut<f64>) -> Result<(), Overcoupled> {
        let mut inductance_h = self.inductance_h.clone();
        if let Some(reaction) = &self.reaction {
            inductance_h += &reaction.inductance_h;
        }
        for &source in &self.ideal {
            inductance_h.row_mut(source).fill(0.0);
        }
        for &source in &self.ideal {
            for mut column in columns.column_iter_mut() {
                let rate = column[source];
                column.axpy(-rate, &inductance_h.column(source), 1.0);
            }
            inductance_h.column_mut(source).fill(0.0);
            inductance_h[(source, source)] = 1.0;
        }
        inductance_h
            .cholesky()
            .ok_or(Overcoupled)?
            .solve_mut(&mut columns);
        Ok(())
    }
}

/// Returns one tone for each of the frequencies. It is zero where `tones` has none.
fn at_frequencies(tones: &[Tone], frequencies_hz: &[f64]) -> Vec<Tone> {
    let tone_at = |&frequency_hz: &f64| {
        let known = tones.iter().find(|tone| tone.frequency_hz == frequency_hz);
        known.copied().unwrap_or(Tone::zero(frequency_hz))
    };
    frequencies_hz.iter().map(tone_at).collect()
}
