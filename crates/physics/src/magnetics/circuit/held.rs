//! One tick of a network whose inductances are held at their mid-tick values, solved in closed form.
//!
//! The drivers' sine waves and a constant 1 join the currents and the charges in one state x, so that x′ = A·x. Forces
//! and powers are all quadratic in x, and so they follow from the mean of x·xᵀ over the tick.

use super::exponential::Exponential;
use super::{Energies, Induction, Network, Overcoupled, Voltage};
use crate::magnetics::averaging::rotation;
use crate::magnetics::{Averaging, Phasor, Tone};
use nalgebra::{DMatrix, DVector};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// What a network did in one tick.
pub struct Flow {
    /// For each branch, its mean current at each frequency.
    pub mean_currents: Vec<Vec<Tone>>,
    /// One per branch.
    pub voltages: Vec<Voltage>,
    /// One per body.
    pub energies: Vec<Energies>,
    /// How far the currents' phasors moved, as a share of their size.
    pub current_change: f64,
    /// A battery ran flat, or was charged from flat, so the voltages did not hold throughout.
    pub supply_switches: bool,
    /// The mean of x·xᵀ.
    products: DMatrix<f64>,
}

/// Where things are in the state. It begins with the branches' currents, and ends with the constant.
struct Layout {
    /// For each branch that has a capacitor, the place of its charge.
    charges: Vec<Option<usize>>,
    /// For each frequency that is driven, the place of √2·cos ωt. The next entry is √2·sin ωt.
    waves: Vec<Option<usize>>,
    constant: usize,
}

impl Flow {
    /// The mean product of two currents, each given by its branch. `None` is a magnet, whose current is 1 A.
    pub fn mean_product(&self, branches: [Option<usize>; 2]) -> f64 {
        match branches {
            [Some(first), Some(second)] => self.products[(first, second)],
            [Some(branch), None] | [None, Some(branch)] => {
                self.products[(branch, self.products.ncols() - 1)]
            }
            [None, None] => 1.0,
        }
    }
}

impl Layout {
    fn new(network: &Network, voltages: &[Voltage]) -> Self {
        let mut size = network.branches.len();
        let mut take = |entries: usize| {
            size += entries;
            size - entries
        };
        let charges = network
            .branches
            .iter()
            .map(|branch| branch.has_capacitor().then(|| take(1)))
            .collect();
        let is_driven = |tone: usize| {
            tone > 0
                && voltages
                    .iter()
                    .any(|voltage| voltage.tones[tone].rms() > 0.0)
        };
        let waves = (0..network.frequencies_hz.len())
            .map(|tone| is_driven(tone).then(|| take(2)))
            .collect();
        Self {
            charges,
            waves,
            constant: take(1),
        }
    }

    fn size(&self) -> usize {
        self.constant + 1
    }

    /// A driver's voltage as a sum over entries of the state: each entry's place, and its factor.
    fn voltage_terms(&self, voltage: &Voltage) -> Vec<(usize, f64)> {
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
    /// Takes it from `from_s` to the end of the tick. `induction` is that of mid-tick.
    pub fn advance(
        &mut self,
        induction: &Induction,
        averaging: Averaging,
        from_s: f64,
        step_s: f64,
    ) -> Result<Flow, Overcoupled> {
        let was_empty = self.empty_batteries();
        let voltages = self.voltages(induction, |body| if was_empty[body] { 0.0 } else { 1.0 });
        let layout = Layout::new(self, &voltages);
        let matrix = self.state_matrix(&layout, induction, &voltages)?;
        let fastest_rad_s = self.fastest_rate(&layout, &matrix);
        let exponential = Exponential::new(matrix, fastest_rad_s, step_s);

        let starts = Vec::from_iter(
            (0..self.frequencies_hz.len()).map(|tone| self.analytic_state(&layout, tone, from_s)),
        );
        let products = exponential.mean_products(self.averaged_products(&starts, averaging));
        let before = Vec::from_iter(
            self.branches
                .iter()
                .map(|branch| branch.state.currents.clone()),
        );
        let mut mean_currents = before.clone();
        for (tone, start) in starts.iter().enumerate() {
            let omega = TAU * self.frequencies_hz[tone];
            let mean =
                exponential.mean_phasor(start, omega) * self.phasor_per_analytic(tone, from_s);
            let end = exponential.end(start) * self.phasor_per_analytic(tone, from_s + step_s);
            for (index, branch) in self.branches.iter_mut().enumerate() {
                mean_currents[index][tone].phasor = mean[index];
                branch.state.currents[tone].phasor = end[index];
                branch.state.charges[tone].phasor =
                    layout.charges[index].map_or(Phasor::default(), |place| end[place]);
            }
        }

        let mut energies = self.energies(&layout, induction, &voltages, &products, step_s);
        let inductance_at_end =
            &induction.inductance_h + &induction.inductance_rate * (0.5 * step_s);
        let stored_j = self.stored_energies_j(&inductance_at_end, averaging, from_s + step_s);
        for ((account, flowed), stored_j) in
            self.accounts.iter_mut().zip(&mut energies).zip(stored_j)
        {
            flowed.stored_j = stored_j;
            account.book(flowed);
        }
        let is_empty = self.empty_batteries();
        let supply_switches = self
            .branches
            .iter()
            .zip(&voltages)
            .any(|(branch, voltage)| {
                let wants_voltage = voltage.peak_v > 0.0 || voltage.is_limited;
                wants_voltage && is_empty[branch.body] != was_empty[branch.body]
            });
        let current_change = self.current_change(&before);
        Ok(Flow {
            mean_currents,
            voltages,
            energies,
            current_change,
            supply_switches,
            products,
        })
    }

    /// By body.
    fn empty_batteries(&self) -> Vec<bool> {
        let batteries = self
            .accounts
            .iter()
            .map(|account| account.battery)
            .zip(self.fade_charges_j());
        batteries
            .map(|(battery, fade_j)| battery.is_some_and(|battery| battery.charge_j <= fade_j))
            .collect()
    }

    /// The A of x′ = A·x.
    fn state_matrix(
        &self,
        layout: &Layout,
        induction: &Induction,
        voltages: &[Voltage],
    ) -> Result<DMatrix<f64>, Overcoupled> {
        let count = self.branches.len();
        let mut matrix = DMatrix::zeros(layout.size(), layout.size());
        // The first rows hold the voltage across each inductance, until they are divided by the inductances.
        matrix
            .view_mut((0, 0), (count, count))
            .copy_from(&-&induction.inductance_rate);
        for (row, branch) in self.branches.iter().enumerate() {
            matrix[(row, row)] -= branch.resistance_ohm();
            matrix[(row, layout.constant)] -= induction.back_emf_v[row];
            for (place, factor) in layout.voltage_terms(&voltages[row]) {
                matrix[(row, place)] += factor;
            }
            if let Some(charge) = layout.charges[row] {
                matrix[(row, charge)] = -branch.resonance_rad_s() * branch.circuit.inductance_h;
                matrix[(charge, row)] = branch.resonance_rad_s();
            }
        }
        induction
            .inductance_h
            .clone()
            .cholesky()
            .ok_or(Overcoupled)?
            .solve_mut(&mut matrix.rows_mut(0, count));
        for (wave, frequency_hz) in layout.waves.iter().zip(&self.frequencies_hz) {
            if let Some(cosine) = *wave {
                matrix[(cosine, cosine + 1)] = -TAU * frequency_hz;
                matrix[(cosine + 1, cosine)] = TAU * frequency_hz;
            }
        }
        Ok(matrix)
    }

    /// Gershgorin's bound on the eigenvalues, with each current and charge scaled to its energy.
    fn fastest_rate(&self, layout: &Layout, matrix: &DMatrix<f64>) -> f64 {
        let mut scales = Vec::new();
        for (index, branch) in self.branches.iter().enumerate() {
            let places = [Some(index), layout.charges[index]].into_iter().flatten();
            scales.extend(places.map(|place| (place, branch.circuit.inductance_h.sqrt())));
        }
        let row_sum = |&(row, row_scale): &(usize, f64)| {
            scales
                .iter()
                .map(|&(column, scale)| matrix[(row, column)].abs() * row_scale / scale)
                .sum::<f64>()
        };
        let of_waves = self
            .frequencies_hz
            .iter()
            .map(|frequency_hz| TAU * frequency_hz);
        scales
            .iter()
            .map(row_sum)
            .chain(of_waves)
            .fold(0.0, f64::max)
    }

    /// The complex state z of one frequency, whose part of the real state is √2·Re z.
    fn analytic_state(&self, layout: &Layout, tone: usize, time_s: f64) -> DVector<Phasor> {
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
        phasors * self.phasor_per_analytic(tone, time_s).inv()
    }

    /// What turns that complex state into the phasors of its frequency.
    fn phasor_per_analytic(&self, tone: usize, time_s: f64) -> Phasor {
        if tone == 0 {
            Phasor::from(1.0 / FRAC_1_SQRT_2)
        } else {
            rotation(-TAU * self.frequencies_hz[tone] * time_s)
        }
    }

    /// x·xᵀ without the terms that are averaged away, from the complex state of each frequency.
    fn averaged_products(&self, states: &[DVector<Phasor>], averaging: Averaging) -> DMatrix<f64> {
        let size = states[0].len();
        let mut products = DMatrix::zeros(size, size);
        for (first, &first_hz) in states.iter().zip(&self.frequencies_hz) {
            let mut partner = DVector::<Phasor>::zeros(size);
            for (second, &second_hz) in states.iter().zip(&self.frequencies_hz) {
                let [difference, sum] = averaging.terms(first_hz, second_hz);
                partner +=
                    second.map(|value| value.conj() * difference.weight + value * sum.weight);
            }
            products +=
                DMatrix::from_fn(size, size, |row, column| (first[row] * partner[column]).re);
        }
        products
    }

    /// What flowed on each body, from the mean of x·xᵀ.
    fn energies(
        &self,
        layout: &Layout,
        induction: &Induction,
        voltages: &[Voltage],
        products: &DMatrix<f64>,
        step_s: f64,
    ) -> Vec<Energies> {
        let mut energies = vec![Energies::default(); self.accounts.len()];
        for (row, branch) in self.branches.iter().enumerate() {
            let integral = |place: usize| products[(row, place)] * step_s;
            let flowed = &mut energies[branch.body];
            for (place, factor) in layout.voltage_terms(&voltages[row]) {
                flowed.supplied_j += factor * integral(place);
            }
            flowed.heat_j += branch.circuit.resistance_ohm * integral(row);
            flowed.delivered_j += branch.drive.load_ohm * integral(row);
            flowed.back_emf_j += induction.back_emf_v[row] * integral(layout.constant);
            for other in 0..self.branches.len() {
                flowed.back_emf_j += induction.inductance_rate[(row, other)] * integral(other);
            }
        }
        energies
    }

    /// From the currents `before`, with each coil weighted by its inductance.
    fn current_change(&self, before: &[Vec<Tone>]) -> f64 {
        let (mut change, mut size) = (0.0, f64::MIN_POSITIVE);
        for (branch, before) in self.branches.iter().zip(before) {
            for (now, before) in branch.state.currents.iter().zip(before) {
                change += branch.circuit.inductance_h * (now.phasor - before.phasor).norm_sqr();
                size += branch.circuit.inductance_h
                    * now.phasor.norm_sqr().max(before.phasor.norm_sqr());
            }
        }
        (change / size).sqrt()
    }
}
