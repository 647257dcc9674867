//! One tick of a network whose inductances are held at their mid-tick values, in closed form.
//!
//! The drivers' sine waves and a constant 1 join the currents and the charges in one state x, so
//! that x′ = A·x. Forces and powers are all quadratic in x, and so they follow from the mean of
//! x·xᵀ over the tick.

use super::branch::Branch;
use super::driver::DriverVoltage;
use super::energy::CoilEnergies;
use super::exponential::MatrixExponential;
use super::network::{Induction, Network, Overcoupled};
use crate::magnetics::averaging::{Averaging, Phasor, Tone, unit_phasor};
use crate::magnetics::dense::multiply;
use nalgebra::{DMatrix, DVector};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// The currents, voltages and energies of a network over one tick.
pub struct NetworkSolution {
    /// For each branch, its mean current at each frequency.
    pub mean_currents: Vec<Vec<Tone>>,
    /// The voltage that each branch's driver applied.
    pub voltages: Vec<DriverVoltage>,
    /// The energies of each body over the tick.
    pub energies: Vec<CoilEnergies>,
    /// How far the currents' phasors moved, as a fraction of their size.
    pub current_change: f64,
    /// Whether a battery ran flat, or was charged from flat, so that the voltages did not hold
    /// throughout the tick.
    pub supply_switches: bool,
    /// The mean of x·xᵀ.
    products: DMatrix<f64>,
}

impl NetworkSolution {
    /// Returns the mean product of two currents over the tick. Each is given by its branch. `None`
    /// is a magnet, whose current is 1 A.
    pub fn mean_product(&self, branches: [Option<usize>; 2]) -> f64 {
        let constant = self.products.ncols() - 1;
        match branches {
            [Some(first), Some(second)] => self.products[(first, second)],
            [Some(branch), None] | [None, Some(branch)] => self.products[(branch, constant)],
            [None, None] => 1.0,
        }
    }
}

/// The indices of the entries of the state x, which begins with the branches' currents.
struct NetworkLayout {
    /// For each branch that has a capacitor, the index of its charge.
    charges: Vec<Option<usize>>,
    /// For each frequency that is driven, the index of √2·cos ωt. The next entry is √2·sin ωt.
    waves: Vec<Option<usize>>,
    /// The index of the constant 1, which comes last.
    constant: usize,
}

impl NetworkLayout {
    fn new(network: &Network, voltages: &[DriverVoltage]) -> Self {
        let mut next = network.branches.len();
        let mut charges = vec![None; network.branches.len()];
        for (charge, branch) in charges.iter_mut().zip(&network.branches) {
            if branch.has_capacitor() {
                *charge = Some(next);
                next += 1;
            }
        }
        let mut waves = vec![None; network.frequencies_hz.len()];
        for (tone, wave) in waves.iter_mut().enumerate().skip(1) {
            let is_imposed = |branch: &Branch| {
                branch.circuit.is_ideal() && branch.state.currents[tone].rms() > 0.0
            };
            if voltages.iter().any(|driver| driver.tones[tone].rms() > 0.0)
                || network.branches.iter().any(is_imposed)
            {
                *wave = Some(next);
                next += 2;
            }
        }
        Self {
            charges,
            waves,
            constant: next,
        }
    }

    fn size(&self) -> usize {
        self.constant + 1
    }

    /// Returns a driver's voltage as a sum over entries of the state: each one's index and factor.
    fn voltage_terms(&self, voltage: &DriverVoltage) -> Vec<(usize, f64)> {
        let mut terms = vec![(self.constant, voltage.tones[0].phasor.re)];
        for (wave, tone) in self.waves.iter().zip(&voltage.tones) {
            if let Some(cosine) = *wave {
                terms.extend([(cosine, tone.phasor.re), (cosine + 1, -tone.phasor.im)]);
            }
        }
        terms
    }
}

impl Network {
    /// Takes the network through the tick of `step_s` that begins at `from_s`. `induction` has the
    /// inductances of mid-tick.
    pub fn advance(
        &mut self,
        induction: &Induction,
        averaging: Averaging,
        from_s: f64,
        step_s: f64,
    ) -> Result<NetworkSolution, Overcoupled> {
        let was_empty = self.empty_batteries();
        let voltages = self.voltages(induction, |body| if was_empty[body] { 0.0 } else { 1.0 });
        let layout = NetworkLayout::new(self, &voltages);
        let matrix = self.state_matrix(&layout, induction, &voltages)?;
        let max_rate_rad_s = self.max_rate_rad_s(&layout, &matrix);
        let current_rates = matrix.rows(0, self.branches.len()).into_owned();
        let exponential = MatrixExponential::new(matrix, max_rate_rad_s, step_s);

        let tones = 0..self.frequencies_hz.len();
        let starts = Vec::from_iter(tones.map(|tone| self.analytic_state(&layout, tone, from_s)));
        let products = exponential.mean_products(self.averaged_products(&starts, averaging));
        let branches = self.branches.iter();
        let start_currents = Vec::from_iter(branches.map(|branch| branch.state.currents.clone()));
        let mut mean_currents = start_currents.clone();
        let end_s = from_s + step_s;
        for (tone, start) in starts.iter().enumerate() {
            let omega = TAU * self.frequencies_hz[tone];
            let mean = exponential.mean_phasor(start, omega) * self.phasor_factor(tone, from_s);
            let end = exponential.propagate(start) * self.phasor_factor(tone, end_s);
            for (index, branch) in self.branches.iter_mut().enumerate() {
                mean_currents[index][tone].phasor = mean[index];
                branch.state.currents[tone].phasor = end[index];
                branch.state.charges[tone].phasor =
                    layout.charges[index].map_or(Phasor::default(), |charge| end[charge]);
            }
        }

        let mut energies = self.energies(&layout, induction, &voltages, &products, step_s);
        self.add_ideal_supplies(induction, &current_rates, &products, step_s, &mut energies);
        let end_inductance = &induction.inductance_h + &induction.inductance_rate * (0.5 * step_s);
        let stored_j = self.stored_energies_j(&end_inductance, averaging, end_s);
        for (body, account) in self.accounts.iter_mut().enumerate() {
            energies[body].stored_j = stored_j[body];
            account.record(&energies[body]);
        }
        Ok(NetworkSolution {
            current_change: self.current_change(&start_currents),
            supply_switches: self.has_supply_switched(&voltages, &was_empty),
            mean_currents,
            voltages,
            energies,
            products,
        })
    }

    /// Returns, for each body, whether it has a battery that is empty.
    fn empty_batteries(&self) -> Vec<bool> {
        let batteries = self.accounts.iter().map(|account| account.battery);
        std::iter::zip(batteries, self.fade_charges_j())
            .map(|(battery, fade_j)| battery.is_some_and(|battery| battery.charge_j <= fade_j))
            .collect()
    }

    /// Returns whether a battery on which a driver draws has run flat, or been charged from flat.
    fn has_supply_switched(&self, voltages: &[DriverVoltage], was_empty: &[bool]) -> bool {
        let is_empty = self.empty_batteries();
        self.branches.iter().zip(voltages).any(|(branch, voltage)| {
            let wants_voltage = voltage.peak_v > 0.0 || voltage.is_limited;
            wants_voltage && is_empty[branch.body] != was_empty[branch.body]
        })
    }

    /// Returns the matrix A of x′ = A·x.
    fn state_matrix(
        &self,
        layout: &NetworkLayout,
        induction: &Induction,
        voltages: &[DriverVoltage],
    ) -> Result<DMatrix<f64>, Overcoupled> {
        let count = self.branches.len();
        let mut matrix = DMatrix::zeros(layout.size(), layout.size());
        // The first rows hold the voltage across each inductance, until they are divided by L.
        let mut current_block = matrix.view_mut((0, 0), (count, count));
        current_block.copy_from(&-&induction.inductance_rate);
        for (row, branch) in self.branches.iter().enumerate() {
            matrix[(row, row)] -= branch.resistance_ohm();
            matrix[(row, layout.constant)] -= induction.back_emf_v[row];
            for (column, factor) in layout.voltage_terms(&voltages[row]) {
                matrix[(row, column)] += factor;
            }
            if let Some(charge) = layout.charges[row] {
                matrix[(row, charge)] = -branch.resonance_rad_s() * branch.circuit.inductance_h;
                matrix[(charge, row)] = branch.resonance_rad_s();
            }
        }
        for (row, branch) in self.branches.iter().enumerate() {
            if branch.circuit.is_ideal() {
                matrix.row_mut(row).fill(0.0);
                for (wave, current) in layout.waves.iter().zip(&branch.state.currents) {
                    if let Some(cosine) = *wave {
                        let rate = current.phasor * Phasor::new(0.0, TAU * current.frequency_hz);
                        matrix[(row, cosine)] = rate.re;
                        matrix[(row, cosine + 1)] = -rate.im;
                    }
                }
            }
        }
        induction.solve(matrix.rows_mut(0, count))?;
        for (wave, frequency_hz) in layout.waves.iter().zip(&self.frequencies_hz) {
            if let Some(cosine) = *wave {
                matrix[(cosine, cosine + 1)] = -TAU * frequency_hz;
                matrix[(cosine + 1, cosine)] = TAU * frequency_hz;
            }
        }
        Ok(matrix)
    }

    /// Returns Gershgorin's bound on the eigenvalues of A, with each current and charge scaled to
    /// its energy. It is also at least every angular frequency of the network.
    fn max_rate_rad_s(&self, layout: &NetworkLayout, matrix: &DMatrix<f64>) -> f64 {
        let mut scales = Vec::new();
        for (index, branch) in self.branches.iter().enumerate() {
            if branch.circuit.is_ideal() {
                continue;
            }
            let scale = branch.circuit.inductance_h.sqrt();
            scales.push((index, scale));
            if let Some(charge) = layout.charges[index] {
                scales.push((charge, scale));
            }
        }
        let mut max_rate: f64 = 0.0;
        for &(row, row_scale) in &scales {
            let mut row_sum = 0.0;
            for &(column, column_scale) in &scales {
                row_sum += matrix[(row, column)].abs() * row_scale / column_scale;
            }
            max_rate = max_rate.max(row_sum);
        }
        for frequency_hz in &self.frequencies_hz {
            max_rate = max_rate.max(TAU * frequency_hz);
        }
        max_rate
    }

    /// Returns the analytic signal z of one frequency, whose part of the real state is √2·Re z.
    fn analytic_state(&self, layout: &NetworkLayout, tone: usize, time_s: f64) -> DVector<Phasor> {
        let mut phasors = DVector::zeros(layout.size());
        for (index, branch) in self.branches.iter().enumerate() {
            phasors[index] = branch.state.currents[tone].phasor;
            if let Some(charge) = layout.charges[index] {
                phasors[charge] = branch.state.charges[tone].phasor;
            }
        }
        if tone == 0 {
            phasors[layout.constant] = Phasor::from(1.0);
        } else if let Some(cosine) = layout.waves[tone] {
            phasors[cosine] = Phasor::from(1.0);
            phasors[cosine + 1] = -Phasor::i();
        }
        phasors * self.phasor_factor(tone, time_s).inv()
    }

    /// Returns the factor that turns the analytic signal of one frequency into its phasors.
    fn phasor_factor(&self, tone: usize, time_s: f64) -> Phasor {
        if tone == 0 {
            Phasor::from(1.0 / FRAC_1_SQRT_2)
        } else {
            unit_phasor(-TAU * self.frequencies_hz[tone] * time_s)
        }
    }

    /// Returns x·xᵀ without the terms that are averaged away, from the analytic signals.
    fn averaged_products(&self, states: &[DVector<Phasor>], averaging: Averaging) -> DMatrix<f64> {
        let size = states[0].len();
        let mut products = DMatrix::zeros(size, size);
        for (first, &first_hz) in states.iter().zip(&self.frequencies_hz) {
            let mut kept = DVector::<Phasor>::zeros(size);
            for (second, &second_hz) in states.iter().zip(&self.frequencies_hz) {
                let [difference, sum] = averaging.terms(first_hz, second_hz);
                kept += second.map(|value| value.conj() * difference.weight + value * sum.weight);
            }
            products += DMatrix::from_fn(size, size, |row, column| (first[row] * kept[column]).re);
        }
        products
    }

    /// Returns the energy that flowed on each body, from `products`, the mean of x·xᵀ.
    fn energies(
        &self,
        layout: &NetworkLayout,
        induction: &Induction,
        voltages: &[DriverVoltage],
        products: &DMatrix<f64>,
        step_s: f64,
    ) -> Vec<CoilEnergies> {
        let mut energies = vec![CoilEnergies::default(); self.accounts.len()];
        for (row, branch) in self.branches.iter().enumerate() {
            // The integral over the tick of this branch's current times one entry of the state.
            let integral = |column: usize| products[(row, column)] * step_s;
            let energy = &mut energies[branch.body];
            for (column, factor) in layout.voltage_terms(&voltages[row]) {
                energy.supplied_j += factor * integral(column);
            }
            energy.heat_j += branch.circuit.resistance_ohm * integral(row);
            energy.delivered_j += branch.drive.load_ohm * integral(row);
            energy.back_emf_j += induction.back_emf_v[row] * integral(layout.constant);
            for other in 0..self.branches.len() {
                energy.back_emf_j += induction.inductance_rate[(row, other)] * integral(other);
            }
        }
        energies
    }

    /// Adds what each ideal source supplies, which is its current times all that is induced in it.
    /// `current_rates` has I′ for each branch, as a row of factors on the state.
    fn add_ideal_supplies(
        &self,
        induction: &Induction,
        current_rates: &DMatrix<f64>,
        products: &DMatrix<f64>,
        step_s: f64,
        energies: &mut [CoilEnergies],
    ) {
        for (row, branch) in self.branches.iter().enumerate() {
            if branch.circuit.is_ideal() {
                let with_current = products.row(row);
                let mutuals_h = induction.inductance_h.rows(row, 1).into_owned();
                let power_w = multiply(&mutuals_h, current_rates)
                    .row(0)
                    .dot(&with_current)
                    + induction
                        .inductance_rate
                        .row(row)
                        .dot(&with_current.columns(0, self.branches.len()))
                    + induction.back_emf_v[row] * with_current[products.ncols() - 1];
                energies[branch.body].supplied_j += power_w * step_s;
            }
        }
    }

    /// Returns how far the currents' phasors have moved from `start_currents`, as a fraction of
    /// their size. Each coil is weighted by its inductance.
    fn current_change(&self, start_currents: &[Vec<Tone>]) -> f64 {
        let mut change = 0.0;
        let mut size = f64::MIN_POSITIVE;
        for (branch, start_tones) in self.branches.iter().zip(start_currents) {
            let inductance_h = branch.circuit.inductance_h;
            for (end, start) in branch.state.currents.iter().zip(start_tones) {
                change += inductance_h * (end.phasor - start.phasor).norm_sqr();
                size += inductance_h * end.phasor.norm_sqr().max(start.phasor.norm_sqr());
            }
        }
        (change / size).sqrt()
    }
}
