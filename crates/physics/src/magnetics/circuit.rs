//! Coils as series circuits that induce currents in each other: V = R·I + q/C + d(L·I)/dt.
//!
//! The equations are linear, so each frequency is followed by itself, as RMS phasors in a frame that turns with it. DC
//! is the frequency zero, and so is the whole of a resolved signal. The implicit midpoint rule is stable at any step,
//! has the exact steady state, and balances the energy to rounding.

use super::drive::STEPS_PER_CYCLE;
use super::{AcMode, Drive};
use nalgebra::{Complex, DMatrix, DVector};
use serde::{Deserialize, Serialize};
use std::f64::consts::{SQRT_2, TAU};

type Phasor = Complex<f64>;

/// In one tick.
pub const MAX_STEPS: f64 = 1e6;
/// For phasors: to a time constant, and at most in a tick.
const STEPS_PER_DECAY: f64 = 8.0;
const MAX_PHASOR_STEPS: f64 = 64.0;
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CircuitState {
    /// One over the capacitance that is switched in.
    elastance: f64,
    /// Each frequency, with its current and its charge.
    tones: Vec<(f64, Phasor, Phasor)>,
}

/// One coil in one tick.
pub struct Branch<'a> {
    pub circuit: &'a Circuit,
    pub drive: Drive,
    pub has_power: bool,
    /// From motion through the fields of magnets and the Earth.
    pub back_emf_v: f64,
}

pub struct Network<'a> {
    pub branches: Vec<Branch<'a>>,
    /// Self and mutual, at mid-tick; and their rates.
    pub inductance_h: DMatrix<f64>,
    pub inductance_rate: DMatrix<f64>,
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

/// What one coil did in a tick.
#[derive(Clone, Debug, Default)]
pub struct BranchFlow {
    /// Its mean phasor at each frequency.
    pub tones: Vec<Drive>,
    pub peak_voltage_v: f64,
    pub is_limited: bool,
    pub energies: Energies,
}

pub struct Flow {
    /// The mean product of each two currents.
    pub products: DMatrix<f64>,
    pub branches: Vec<BranchFlow>,
}

#[derive(Debug, thiserror::Error)]
pub enum CircuitError {
    #[error("their mutual inductance is too great for their own; raise inductance_h")]
    Overcoupled,
    #[error("resolving them takes more than {MAX_STEPS} sub-steps in a tick; shorten tick_s")]
    TooFast,
}

impl Circuit {
    /// That its voltage can drive, with no other coil near.
    pub fn most_current_a(&self, frequency_hz: f64) -> f64 {
        let (drive, omega) = (Drive { frequency_hz, ..Drive::default() }, TAU * frequency_hz);
        let reactance = || omega * self.inductance_h - self.elastance(&drive) / omega;
        let volts_per_ampere =
            if drive.is_ac() { SQRT_2 * self.resistance_ohm.hypot(reactance()) } else { self.resistance_ohm };
        self.max_voltage_v.unwrap_or(f64::INFINITY) / volts_per_ampere
    }

    fn elastance(&self, drive: &Drive) -> f64 {
        let wanted = (TAU * drive.frequency_hz).powi(2) * self.inductance_h;
        let all = self.capacitors_f.iter().map(|farads| 1.0 / farads).filter(|_| drive.is_ac());
        all.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs())).unwrap_or(0.0)
    }
}

impl Energies {
    pub fn add(&mut self, other: &Self) {
        self.supplied_j += other.supplied_j;
        self.heat_j += other.heat_j;
        self.delivered_j += other.delivered_j;
        self.back_emf_j += other.back_emf_j;
        self.stored_j += other.stored_j;
    }
}

impl Branch<'_> {
    fn resistance_ohm(&self) -> f64 {
        self.circuit.resistance_ohm + self.drive.load_ohm
    }
}

fn dot(a: Phasor, b: Phasor) -> f64 {
    a.re * b.re + a.im * b.im
}

impl Network<'_> {
    pub fn advance(
        &self,
        states: &mut [&mut CircuitState],
        mode: AcMode,
        from_s: f64,
        step_s: f64,
    ) -> Result<Flow, CircuitError> {
        let count = self.branches.len();
        self.inductance_h.clone().cholesky().ok_or(CircuitError::Overcoupled)?;
        let mut flow = Flow { products: DMatrix::zeros(count, count), branches: vec![BranchFlow::default(); count] };
        for ((branch, state), own) in self.branches.iter().zip(&mut *states).zip(&mut flow.branches) {
            let elastance = branch.circuit.elastance(&branch.drive);
            if elastance != state.elastance {
                // A capacitor that is switched out is discharged.
                let charges = state.tones.iter_mut().map(|tone| std::mem::take(&mut tone.2).norm_sqr());
                own.energies.heat_j += 0.5 * state.elastance * charges.sum::<f64>();
                state.elastance = elastance;
            }
        }
        let supply = self.supply(states, &mut flow);
        let driven = supply.iter().map(|own| own.0).filter(|hz| !mode.resolves(*hz) || *hz == 0.0);
        let ringing =
            states.iter().flat_map(|state| &state.tones).filter(|tone| tone.1.norm_sqr() > RUNG_DOWN_A.powi(2));
        let frequencies = distinct(driven.chain(ringing.map(|tone| tone.0)));
        states.iter_mut().for_each(|state| state.tones.retain(|tone| frequencies.contains(&tone.0)));

        let decay = self.branches.iter().map(|own| own.resistance_ohm() / own.circuit.inductance_h).fold(0.0, f64::max);
        let phasor_steps = (step_s * decay * STEPS_PER_DECAY).ceil().clamp(1.0, MAX_PHASOR_STEPS);
        for frequency_hz in frequencies {
            if frequency_hz == 0.0 {
                let resolved = || supply.iter().filter(|own| mode.resolves(own.0));
                let least_hz = if mode == AcMode::Resolved { decay / TAU } else { 0.0 };
                let fastest_hz = resolved().map(|own| own.0).fold(least_hz, f64::max);
                let steps = Some((fastest_hz * step_s * STEPS_PER_CYCLE).ceil().max(phasor_steps))
                    .filter(|steps| *steps <= MAX_STEPS);
                let voltage = |coil: usize, after_s: f64| {
                    let each = resolved().map(|(hz, volts)| Drive::of_phasor(volts[coil], *hz).at(from_s + after_s));
                    Phasor::from(each.sum::<f64>())
                };
                self.follow(states, 0.0, step_s, steps.ok_or(CircuitError::TooFast)?, voltage, &mut flow)?;
            } else {
                let volts = supply.iter().find(|own| own.0 == frequency_hz && !mode.resolves(own.0));
                let voltage = |coil: usize, _| volts.map_or(Phasor::default(), |own| own.1[coil]);
                self.follow(states, frequency_hz, step_s, phasor_steps, voltage, &mut flow)?;
            }
        }
        flow.add_beats(from_s, step_s);
        Ok(flow)
    }

    /// For each frequency, the voltages that give the currents asked for once all is steady, as far as limits allow.
    fn supply(&self, states: &[&mut CircuitState], flow: &mut Flow) -> Vec<(f64, DVector<Phasor>)> {
        let (count, is_driven) = (self.branches.len(), |coil: usize| self.branches[coil].drive.load_ohm == 0.0);
        let frequencies = (0..count).filter(|coil| is_driven(*coil)).map(|coil| self.branches[coil].drive.frequency_hz);
        let voltages = |frequency_hz: f64| {
            let omega = TAU * frequency_hz;
            let mut impedance = self.inductance_h.map(|henries| Phasor::new(0.0, omega * henries));
            for (coil, branch) in self.branches.iter().enumerate() {
                let reactance = if omega > 0.0 { states[coil].elastance / omega } else { 0.0 };
                impedance[(coil, coil)] += Phasor::new(branch.resistance_ohm(), -reactance);
            }
            // A driven coil has its current, and a loaded one no voltage.
            let given = DMatrix::from_fn(count, count, |row, column| {
                if is_driven(row) { f64::from(row == column).into() } else { impedance[(row, column)] }
            });
            let wanted = DVector::from_fn(count, |coil, _| {
                let drive = &self.branches[coil].drive;
                if is_driven(coil) && drive.frequency_hz == frequency_hz { drive.phasor() } else { Phasor::default() }
            });
            let volts = impedance * given.lu().solve(&wanted).unwrap_or(wanted);
            (frequency_hz, volts.map_with_location(|coil, _, own| own * f64::from(is_driven(coil))))
        };
        let mut supply = Vec::from_iter(distinct(frequencies.chain([0.0])).into_iter().map(voltages));
        for (coil, (branch, own)) in self.branches.iter().zip(&mut flow.branches).enumerate() {
            let peak = |(hz, volts): &(f64, DVector<Phasor>)| {
                volts[coil].norm_sqr().sqrt() * if *hz > 0.0 { SQRT_2 } else { 1.0 }
            };
            let wanted_v: f64 = supply.iter().map(peak).sum();
            let most_v = if branch.has_power { branch.circuit.max_voltage_v.unwrap_or(f64::INFINITY) } else { 0.0 };
            (own.peak_voltage_v, own.is_limited) = (wanted_v.min(most_v), wanted_v > most_v);
            supply.iter_mut().filter(|_| own.is_limited).for_each(|tone| tone.1[coil] *= most_v / wanted_v);
        }
        supply
    }

    /// Takes one frequency through the tick. `voltage` is of a coil, at a time from the tick's start.
    fn follow(
        &self,
        states: &mut [&mut CircuitState],
        frequency_hz: f64,
        step_s: f64,
        steps: f64,
        voltage: impl Fn(usize, f64) -> Phasor,
        flow: &mut Flow,
    ) -> Result<(), CircuitError> {
        let (count, h) = (self.branches.len(), step_s / steps);
        let (inductance, rate) = (self.inductance_h.map(Phasor::from), self.inductance_rate.map(Phasor::from));
        let turn = Phasor::new(1.0, 0.5 * TAU * frequency_hz * h);
        let mut system = &inductance * (turn * 2.0);
        for (coil, branch) in self.branches.iter().enumerate() {
            system[(coil, coil)] += h * branch.resistance_ohm() + 0.5 * h * h * states[coil].elastance / turn;
        }
        let inverse = system.try_inverse().ok_or(CircuitError::Overcoupled)?;
        let tone =
            |coil: usize| states[coil].tones.iter().find(|own| own.0 == frequency_hz).copied().unwrap_or_default();
        let (mut current, mut charge) =
            (DVector::from_fn(count, |coil, _| tone(coil).1), DVector::from_fn(count, |coil, _| tone(coil).2));
        let (mut mean, is_dc) = (DVector::<Phasor>::zeros(count), f64::from(frequency_hz == 0.0));
        let flux = |current: &DVector<Phasor>, after_s: f64| {
            &inductance * current + &rate * current * Phasor::from(after_s - 0.5 * step_s)
        };

        for step in 0..steps as u32 {
            let middle_s = (f64::from(step) + 0.5) * h;
            let volts = DVector::from_fn(count, |coil, _| voltage(coil, middle_s));
            let known = flux(&current, middle_s).map_with_location(|coil, _, flux| {
                let opposed = is_dc * self.branches[coil].back_emf_v + states[coil].elastance * charge[coil] / turn;
                flux * 2.0 + (volts[coil] - opposed) * h
            });
            // The change of inductance within a tick is so small that one correction for it is enough.
            let change = turn * (2.0 * (middle_s - 0.5 * step_s)) + h;
            let back_emf = &rate * (&inverse * &known);
            let middle = &inverse * (known - &back_emf * change);
            for (coil, (branch, own)) in self.branches.iter().zip(&mut flow.branches).enumerate() {
                let (now, energies) = (middle[coil], &mut own.energies);
                energies.supplied_j += h * dot(volts[coil], now);
                energies.heat_j += h * branch.circuit.resistance_ohm * now.norm_sqr();
                energies.delivered_j += h * branch.drive.load_ohm * now.norm_sqr();
                energies.back_emf_j += h * dot(back_emf[coil] + is_dc * branch.back_emf_v, now);
                (0..count).for_each(|other| flow.products[(other, coil)] += dot(now, middle[other]) / steps);
                charge[coil] = (charge[coil] * 2.0 + now * h) / turn - charge[coil];
                (current[coil], mean[coil]) = (now * 2.0 - current[coil], mean[coil] + now / steps);
            }
        }

        let linked = flux(&current, step_s);
        for (coil, (state, own)) in states.iter_mut().zip(&mut flow.branches).enumerate() {
            own.energies.stored_j +=
                0.5 * (dot(current[coil], linked[coil]) + state.elastance * charge[coil].norm_sqr());
            own.tones.push(Drive::of_phasor(mean[coil], frequency_hz));
            state.tones.retain(|tone| tone.0 != frequency_hz);
            state.tones.push((frequency_hz, current[coil], charge[coil]));
        }
        Ok(())
    }
}

impl Flow {
    /// Between frequencies that nearly agree.
    fn add_beats(&mut self, from_s: f64, step_s: f64) {
        for (a, first) in self.branches.iter().enumerate() {
            for (b, second) in self.branches.iter().enumerate() {
                let pairs = first.tones.iter().flat_map(|own| second.tones.iter().map(move |other| (own, other)));
                let beats = pairs.filter(|(own, other)| own.frequency_hz != other.frequency_hz);
                self.products[(a, b)] +=
                    beats.map(|(own, other)| own.mean_product(other, AcMode::Averaged, from_s, step_s)).sum::<f64>();
            }
        }
    }
}

fn distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
