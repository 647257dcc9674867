//! Finds the rods' polarisations and the eddy currents that agree with each other, by the
//! Gauss-Seidel method.

use super::{EddyState, InducedCurrents, InducedParts};
use crate::magnetics::averaging::{Phasor, Tone, unit_phasor};
use crate::magnetics::conductor::{FluxModel, ModeHistory, ModeResponse};
use crate::magnetics::law::MagneticLaw;
use std::f64::consts::{SQRT_2, TAU};

/// The sweeps end once no current changes by more than this share of its part's.
const TOLERANCE: f64 = 1e-10;
const MAX_SWEEPS: usize = 300;

/// Returns a mode's current, given its conducting link, its frequency, its index and its flux.
type CurrentLaw<'a> = &'a dyn Fn([usize; 3], &ModeHistory) -> Phasor;

/// Returns the real and the imaginary parts of some modes' currents.
pub(super) fn current_parts(modes: &[ModeHistory]) -> [Vec<f64>; 2] {
    let currents = modes.iter().map(|mode| mode.current_a);
    [
        currents.clone().map(|current| current.re).collect(),
        currents.map(|current| current.im).collect(),
    ]
}

/// Returns the value at a time of an AC signal that has this phasor.
fn value_at(phasor: Phasor, frequency_hz: f64, time_s: f64) -> f64 {
    SQRT_2 * (phasor * unit_phasor(TAU * frequency_hz * time_s)).re
}

impl InducedCurrents {
    /// Finds the currents a step after those of `start`.
    pub(super) fn solve_step(
        &mut self,
        law: &MagneticLaw,
        parts: &InducedParts,
        start: &EddyState,
        step_s: f64,
    ) {
        let is_motion_alone =
            law.network.is_none() && parts.rods.is_empty() && parts.conductors.len() == 1;
        let model = if is_motion_alone {
            FluxModel::MotionAlone
        } else {
            FluxModel::WithOtherChanges
        };
        let mut responses: Vec<Vec<Vec<ModeResponse>>> = Vec::new();
        for ((_, modes), tones) in parts.conductors.iter().zip(&start.modes) {
            let of_tone = |(histories, frequency_hz): (&Vec<ModeHistory>, &f64)| {
                let omega = TAU * frequency_hz;
                let turning = (omega, unit_phasor(-omega * step_s));
                let response = |(history, &decay_per_s)| {
                    ModeResponse::new(history, decay_per_s, turning, step_s, model)
                };
                histories
                    .iter()
                    .zip(&modes.decay_per_s)
                    .map(response)
                    .collect()
            };
            responses.push(
                tones
                    .iter()
                    .zip(&start.frequencies_hz)
                    .map(of_tone)
                    .collect(),
            );
        }
        self.now.modes.clone_from(&start.modes);
        self.sweep_until_agreed(law, parts, &|[conductor, tone, mode], now| {
            responses[conductor][tone][mode].current_a(now.flux_wb, now.flux_rate_v)
        });
    }

    /// Finds the currents as the tick begins. A command may just have changed a coil's current, and
    /// in that instant each mode keeps its whole flux.
    pub(super) fn solve_start(&mut self, law: &MagneticLaw, parts: &InducedParts) {
        let before = self.carried_over(law, parts);
        self.now.modes.clone_from(&before.modes);
        self.sweep_until_agreed(law, parts, &|[conductor, tone, mode], now| {
            let before = &before.modes[conductor][tone][mode];
            if tone == 0 && parts.eddies.is_none() {
                Phasor::default()
            } else {
                before.current_a - (now.flux_wb - before.flux_wb)
            }
        });
        if before.frequencies_hz.len() > 1 && !parts.conductors.is_empty() {
            self.move_transients_to_dc(law, parts, &before);
            self.sweep_until_agreed(law, parts, &|_, now| now.current_a);
        }
    }

    /// Returns the last tick's currents at this tick's frequencies. One that is no longer driven
    /// goes on as DC.
    fn carried_over(&self, law: &MagneticLaw, parts: &InducedParts) -> EddyState {
        let mut state = self.now.clone();
        let Some(last) = &parts.eddies else {
            return state;
        };
        for (tones, last_tones) in state.modes.iter_mut().zip(&last.modes) {
            for (last_modes, frequency_hz) in last_tones.iter().zip(&last.frequencies_hz) {
                if let Some(tone) = state
                    .frequencies_hz
                    .iter()
                    .position(|known| known == frequency_hz)
                {
                    tones[tone].clone_from(last_modes);
                    continue;
                }
                for (steady, last) in tones[0].iter_mut().zip(last_modes) {
                    steady.current_a += value_at(last.current_a, *frequency_hz, law.from_s);
                    steady.flux_wb += value_at(last.flux_wb, *frequency_hz, law.from_s);
                }
            }
        }
        state
    }

    /// Leaves each frequency with the steady answer to its jump in flux. The rest of the jump does
    /// not alternate but only decays, so it is followed as DC, where it needs no short steps.
    fn move_transients_to_dc(
        &mut self,
        law: &MagneticLaw,
        parts: &InducedParts,
        before: &EddyState,
    ) {
        for (conductor, (_, modes)) in parts.conductors.iter().enumerate() {
            let tones = &mut self.now.modes[conductor];
            for (tone, &frequency_hz) in before.frequencies_hz.iter().enumerate().skip(1) {
                let phase = unit_phasor(TAU * frequency_hz * law.from_s) * SQRT_2;
                for (mode, &decay_per_s) in modes.decay_per_s.iter().enumerate() {
                    let jump_wb =
                        tones[tone][mode].flux_wb - before.modes[conductor][tone][mode].flux_wb;
                    let moved_a = jump_wb
                        * (1.0 - ModeResponse::steady_share(decay_per_s, TAU * frequency_hz));
                    tones[tone][mode].current_a += moved_a;
                    tones[0][mode].current_a -= (moved_a * phase).re;
                }
            }
        }
    }

    fn sweep_until_agreed(
        &mut self,
        law: &MagneticLaw,
        parts: &InducedParts,
        current_law: CurrentLaw,
    ) {
        let is_alone = parts.rods.len() + parts.conductors.len() == 1;
        for _ in 0..MAX_SWEEPS {
            let mut has_changed = false;
            for rod in 0..parts.rods.len() {
                has_changed |= self.update_rod(law, parts, rod);
            }
            for conductor in 0..parts.conductors.len() {
                has_changed |= self.update_conductor(law, parts, conductor, current_law);
            }
            if is_alone || !has_changed {
                return;
            }
        }
    }

    /// Finds one rod's polarisation from the present currents. Returns whether that changed it.
    fn update_rod(&mut self, law: &MagneticLaw, parts: &InducedParts, rod: usize) -> bool {
        let own = law.sources.len() + rod;
        let (link, iron) = &parts.rods[rod];
        let moment = self.emitters[own].placed.coil.moment();
        let state = &mut self.rods[rod];
        state.fluxes_wb.clear();
        state
            .fluxes_wb
            .resize(self.now.frequencies_hz.len(), Phasor::default());
        state.fluxes_wb[0].re = moment.dot(&law.field_at(*link, self.after_s));
        for (tone, flux_wb) in state.fluxes_wb.iter_mut().enumerate() {
            for (coupling, emitter) in state.couplings.iter().zip(&self.emitters) {
                *flux_wb += emitter.currents[tone].phasor
                    * coupling.map_or(0.0, |coupling| coupling.mutual_h);
            }
            for (couplings, tones) in self.couplings.iter().zip(&self.now.modes) {
                let mutuals_h = couplings[own]
                    .iter()
                    .flat_map(|coupling| &coupling.mutuals_h);
                *flux_wb += mutuals_h
                    .zip(&tones[tone])
                    .map(|(mutual_h, mode)| mode.current_a * mutual_h)
                    .sum::<Phasor>();
            }
        }

        // The mean field along the rod is its flux over its moment.
        let fields_t =
            state
                .fluxes_wb
                .iter()
                .zip(&self.now.frequencies_hz)
                .map(|(flux_wb, &frequency_hz)| Tone {
                    frequency_hz,
                    phasor: flux_wb / moment.norm(),
                });
        state.gain = iron.gain_for(fields_t.clone());
        let mut change = Change::default();
        for (polarisation, field_t) in self.emitters[own].currents.iter_mut().zip(fields_t) {
            change.replace(&mut polarisation.phasor, field_t.phasor * state.gain.secant);
        }
        change.is_significant()
    }

    /// Finds one link's eddy currents from the present currents. Returns whether that changed them.
    fn update_conductor(
        &mut self,
        law: &MagneticLaw,
        parts: &InducedParts,
        conductor: usize,
        current_law: CurrentLaw,
    ) -> bool {
        let mut change = Change::default();
        for tone in 0..self.now.frequencies_hz.len() {
            let mut modes = std::mem::take(&mut self.now.modes[conductor][tone]);
            self.find_fluxes(law, parts, [conductor, tone], &mut modes);
            for (index, mode) in modes.iter_mut().enumerate() {
                let current_a = current_law([conductor, tone, index], mode);
                change.replace(&mut mode.current_a, current_a);
            }
            self.now.modes[conductor][tone] = modes;
        }
        change.is_significant()
    }

    /// Writes the flux through each of one link's modes at one frequency, and its rate by motion.
    fn find_fluxes(
        &self,
        law: &MagneticLaw,
        parts: &InducedParts,
        [conductor, tone]: [usize; 2],
        modes: &mut [ModeHistory],
    ) {
        let (link, shapes) = &parts.conductors[conductor];
        let frame = &self.places[*link].frame;
        let steady = if tone == 0 { 1.0 } else { 0.0 };
        let world_field_t = law.field_at(*link, self.after_s) * steady;
        let field_t = frame.axes.tr_mul(&world_field_t);
        let rate_t_s = frame.axes.tr_mul(
            &(law.links[*link].field.rate_t_s * steady - frame.omega.cross(&world_field_t)),
        );
        for (mode, moment) in modes.iter_mut().zip(&shapes.moments_m2) {
            mode.flux_wb = moment.dot(&field_t).into();
            mode.flux_rate_v = moment.dot(&rate_t_s).into();
        }

        for (coupling, emitter) in self.couplings[conductor].iter().zip(&self.emitters) {
            let current_a = emitter.currents[tone].phasor;
            if let Some(coupling) = coupling
                && current_a != Phasor::default()
            {
                for ((mode, mutual_h), rate) in modes
                    .iter_mut()
                    .zip(&coupling.mutuals_h)
                    .zip(&coupling.mutual_rates)
                {
                    mode.flux_wb += current_a * mutual_h;
                    mode.flux_rate_v += current_a * rate;
                }
            }
        }

        for (sides, pair) in &self.pairs {
            let Some(side) = sides.iter().position(|&side| side == conductor) else {
                continue;
            };
            let both = sides.map(|side| &*parts.conductors[side].1);
            let other_parts = current_parts(&self.now.modes[sides[1 - side]][tone]);
            for (currents_a, unit) in other_parts.iter().zip([Phasor::from(1.0), Phasor::i()]) {
                if currents_a.iter().any(|&current_a| current_a != 0.0) {
                    for (mode, flux_wb) in
                        modes.iter_mut().zip(pair.fluxes_wb(both, side, currents_a))
                    {
                        mode.flux_wb += unit * flux_wb;
                    }
                }
            }
        }
    }
}

/// How far a sweep has moved one part's currents, and how large they are.
#[derive(Default)]
struct Change {
    moved_squared: f64,
    size_squared: f64,
}

impl Change {
    fn replace(&mut self, current: &mut Phasor, new: Phasor) {
        self.moved_squared += (new - *current).norm_sqr();
        self.size_squared += new.norm_sqr();
        *current = new;
    }

    fn is_significant(&self) -> bool {
        self.moved_squared > TOLERANCE * TOLERANCE * self.size_squared
    }
}
