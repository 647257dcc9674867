//! What the induced currents of the last evaluation do: their loads, their field, their heat, and
//! their reaction on the coils' circuits.

use super::solve::current_parts;
use super::{InducedCurrents, InducedParts};
use crate::magnetics::averaging::{Averaging, Phasor, Tone};
use crate::magnetics::circuit::Reaction;
use crate::magnetics::conductor::{ModeHistory, ModeResponse};
use crate::magnetics::law::MagneticLaw;
use crate::magnetics::model::CoilModel;
use crate::{Vec3, Wrench};
use std::f64::consts::TAU;

/// A coupling of an induced part with something else, as far as it limits the steps and the filter.
pub struct Encounter {
    /// The two links. For the world's field they are the same.
    pub links: [usize; 2],
    /// The length over which the coupling changes.
    pub distance_m: f64,
    /// The share by which motion changes the coupling in a second.
    pub change_per_s: f64,
    /// The size of the magnetic energy that the two share.
    pub strength_j: f64,
    /// The size of the finest eddy that the part follows, or zero for a rod.
    pub resolution_m: f64,
}

impl InducedCurrents {
    fn rod_emitters(&self) -> std::ops::Range<usize> {
        self.emitters.len() - self.rods.len()..self.emitters.len()
    }

    /// Returns the filtered product of each of a link's eddy currents with another current.
    fn mode_products(
        &self,
        conductor: usize,
        other: &[Tone],
        averaging: Averaging,
        time_s: f64,
    ) -> Vec<f64> {
        let tones = &self.now.modes[conductor];
        let mut products = vec![0.0; tones[0].len()];
        for (modes, &frequency_hz) in tones.iter().zip(&self.now.frequencies_hz) {
            // The product is linear in a phasor's two parts.
            let [by_re, by_im] = [Phasor::from(1.0), Phasor::i()].map(|phasor| {
                averaging.product(
                    &[Tone {
                        frequency_hz,
                        phasor,
                    }],
                    other,
                    time_s,
                )
            });
            for (product, mode) in products.iter_mut().zip(modes) {
                *product += by_re * mode.current_a.re + by_im * mode.current_a.im;
            }
        }
        products
    }

    /// Calls `add` with each load's link, the point that it is about, and the load in world axes.
    pub fn for_each_load(
        &self,
        law: &MagneticLaw,
        parts: &InducedParts,
        averaging: Averaging,
        mut add: impl FnMut(usize, Vec3, Wrench),
    ) {
        let time_s = law.from_s + self.after_s;
        let mut add_pair = |[target, source]: [usize; 2], point_m: Vec3, load: Wrench| {
            add(target, point_m, load);
            if source != target {
                add(source, point_m, load * -1.0);
            }
        };
        let field_load = |link: usize, moment: Vec3| Wrench {
            force: Vec3::zeros(),
            torque: moment.cross(&law.field_at(link, self.after_s)),
        };
        for (own, state) in self.rod_emitters().zip(&self.rods) {
            let rod = &self.emitters[own];
            let centre_m = rod.placed.coil.centre_m;
            let steady_t = averaging.product(&rod.currents, &[Tone::ONE], time_s);
            add_pair(
                [rod.link; 2],
                centre_m,
                field_load(rod.link, rod.placed.coil.moment() * steady_t),
            );
            // A later rod adds its load with this one itself.
            for (coupling, other) in state.couplings[..own].iter().zip(&self.emitters) {
                if let Some(coupling) = coupling.filter(|_| other.link != rod.link) {
                    let product = averaging.product(&rod.currents, &other.currents, time_s);
                    add_pair([rod.link, other.link], centre_m, coupling.on_rod * product);
                }
            }
        }

        let in_world = |link: usize, load: Wrench| {
            let axes = self.places[link].frame.axes;
            Wrench {
                force: axes * load.force,
                torque: axes * load.torque,
            }
        };
        for (conductor, (link, modes)) in parts.conductors.iter().enumerate() {
            let frame = &self.places[*link].frame;
            let steady_a = self.mode_products(conductor, &[Tone::ONE], averaging, time_s);
            let moment: Vec3 = modes
                .moments_m2
                .iter()
                .zip(steady_a)
                .map(|(moment, amperes)| moment * amperes)
                .sum();
            add_pair(
                [*link; 2],
                frame.origin,
                field_load(*link, frame.axes * moment),
            );
            for (coupling, other) in self.couplings[conductor].iter().zip(&self.emitters) {
                if let Some(coupling) = coupling
                    .as_ref()
                    .filter(|_| other.link != *link && !other.is_dead)
                {
                    let products =
                        self.mode_products(conductor, &other.currents, averaging, time_s);
                    add_pair(
                        [*link, other.link],
                        frame.origin,
                        in_world(*link, coupling.load(modes, &products)),
                    );
                }
            }
        }

        for (sides, pair) in &self.pairs {
            let [first_link, link] = sides.map(|side| parts.conductors[side].0);
            let modes = sides.map(|side| &*parts.conductors[side].1);
            let mut load = Wrench::default();
            for (first, &frequency_hz) in self.now.modes[sides[0]]
                .iter()
                .zip(&self.now.frequencies_hz)
            {
                for (currents_a, phasor) in current_parts(first)
                    .iter()
                    .zip([Phasor::from(1.0), Phasor::i()])
                {
                    if currents_a.iter().any(|&current_a| current_a != 0.0) {
                        let products = self.mode_products(
                            sides[1],
                            &[Tone {
                                frequency_hz,
                                phasor,
                            }],
                            averaging,
                            time_s,
                        );
                        load += pair.load(modes, [currents_a, &products]);
                    }
                }
            }
            add_pair(
                [link, first_link],
                self.places[link].frame.origin,
                in_world(link, load),
            );
        }
    }

    /// Returns the field of the rods and the eddy currents at a point, with AC filtered.
    pub fn field_t(&self, law: &MagneticLaw, parts: &InducedParts, point_m: Vec3) -> Vec3 {
        let averaging = law.ac.averaging();
        let time_s = law.from_s + self.after_s;
        let mut field_t = Vec3::zeros();
        for rod in &self.emitters[self.rod_emitters()] {
            let per_tesla = CoilModel::Exact
                .field(&rod.placed.coil, point_m)
                .unwrap_or_default();
            field_t += per_tesla * averaging.product(&rod.currents, &[Tone::ONE], time_s);
        }
        for (conductor, (link, modes)) in parts.conductors.iter().enumerate() {
            let frame = &self.places[*link].frame;
            let currents_a = self.mode_products(conductor, &[Tone::ONE], averaging, time_s);
            field_t += frame.axes
                * modes.field_t(&currents_a, frame.axes.tr_mul(&(point_m - frame.origin)));
        }
        field_t
    }

    /// Returns the power that the eddy currents of one conducting link turn into heat. That of AC
    /// is its mean.
    pub fn heat_w(&self, parts: &InducedParts, conductor: usize) -> f64 {
        let decay_per_s = &parts.conductors[conductor].1.decay_per_s;
        let of_tone = |modes: &Vec<ModeHistory>| -> f64 {
            modes
                .iter()
                .zip(decay_per_s)
                .map(|(mode, ohms)| mode.current_a.norm_sqr() * ohms)
                .sum()
        };
        self.now.modes[conductor].iter().map(of_tone).sum()
    }

    /// Returns the polarisation of one rod: its value for DC, or else its peak.
    pub fn polarisation_t(&self, rod: usize) -> f64 {
        let tones = &self.emitters[self.rod_emitters().start + rod].currents;
        let steady_t = tones[0].phasor.re;
        let swing_t: f64 = tones[1..].iter().map(Tone::rms).sum();
        steady_t + (std::f64::consts::SQRT_2 * swing_t).copysign(steady_t)
    }

    /// Calls `visit` for each coupling of a rod or a conductor with another link or the world's field.
    pub fn for_each_encounter(
        &self,
        law: &MagneticLaw,
        parts: &InducedParts,
        mut visit: impl FnMut(Encounter),
    ) {
        let size = |tones: &[Tone]| tones.iter().map(Tone::rms).sum::<f64>();
        for (own, state) in self.rod_emitters().zip(&self.rods) {
            let rod = &self.emitters[own];
            for (coupling, other) in state.couplings.iter().zip(&self.emitters) {
                if let Some(coupling) =
                    coupling.filter(|_| other.link != rod.link && !other.is_dead)
                {
                    let closing_m_s = rod.placed.closing_speed(&other.placed, law.model);
                    visit(Encounter {
                        links: [other.link, rod.link],
                        distance_m: coupling.clearance_m,
                        change_per_s: closing_m_s / coupling.clearance_m + rod.placed.tilt_rate(),
                        strength_j: coupling.mutual_h.abs()
                            * size(&rod.currents)
                            * size(&other.currents),
                        resolution_m: 0.0,
                    });
                }
            }
        }
        for (conductor, (link, modes)) in parts.conductors.iter().enumerate() {
            let resolution_m = modes.resolution_m();
            if law.links[*link].field.mid_tick_t != Vec3::zeros() {
                visit(Encounter {
                    links: [*link; 2],
                    distance_m: f64::INFINITY,
                    change_per_s: self.places[*link].frame.omega.norm(),
                    strength_j: 0.0,
                    resolution_m,
                });
            }
            for (index, (coupling, other)) in self.couplings[conductor]
                .iter()
                .zip(&self.emitters)
                .enumerate()
            {
                let Some(coupling) = coupling.as_ref().filter(|_| !other.is_dead) else {
                    continue;
                };
                let source = self.seen_from_link(law, parts, index, *link);
                let speed_m_s = source.velocity.norm() + source.tilt_rate() * source.coil.radius_m;
                let fluxes_wb = self.now.modes[conductor]
                    .iter()
                    .map(|tone| dot(&coupling.mutuals_h, tone, |mode| mode.current_a).norm());
                visit(Encounter {
                    links: [other.link, *link],
                    distance_m: coupling.distance_m,
                    change_per_s: speed_m_s / coupling.distance_m.max(resolution_m)
                        + source.tilt_rate(),
                    strength_j: fluxes_wb.sum::<f64>() * size(&other.currents),
                    resolution_m,
                });
            }
        }
    }

    /// Returns what the induced currents add to the equations of a network with that many branches.
    pub fn reaction(
        &self,
        law: &MagneticLaw,
        parts: &InducedParts,
        branch_count: usize,
    ) -> Reaction {
        let mut reaction = Reaction::none(branch_count, self.now.frequencies_hz.len());
        for rod in 0..parts.rods.len() {
            self.add_rod_reaction(law, parts, rod, &mut reaction);
        }
        for conductor in 0..parts.conductors.len() {
            self.add_conductor_reaction(parts, conductor, &mut reaction);
        }
        reaction
    }

    /// Returns each emitter that is a branch and has a coupling: its branch, currents and coupling.
    fn coupled_branches<'a, C>(
        &'a self,
        couplings: &'a [Option<C>],
    ) -> Vec<(usize, &'a [Tone], &'a C)> {
        let emitters = self.emitters.iter().zip(couplings);
        let branches = emitters.filter_map(|(emitter, coupling)| {
            Some((emitter.branch?, &emitter.currents[..], coupling.as_ref()?))
        });
        branches.collect()
    }

    /// A rod's polarisation is J = g·Φ, so a coil that shares M with it gets the voltage (M·J)′.
    fn add_rod_reaction(
        &self,
        law: &MagneticLaw,
        parts: &InducedParts,
        rod: usize,
        reaction: &mut Reaction,
    ) {
        let state = &self.rods[rod];
        let own = &self.emitters[self.rod_emitters().start + rod];
        let gain = if own.currents.len() > 1 {
            state.gain.secant
        } else {
            state.gain.tangent
        };
        let gain = gain / own.placed.coil.moment().norm();
        let link = parts.rods[rod].0;
        let field_rate_v = own.placed.flux_rate(
            law.field_at(link, self.after_s),
            law.links[link].field.rate_t_s,
        );
        let branches = self.coupled_branches(&state.couplings);
        for (tone, polarisation) in own.currents.iter().enumerate() {
            let i_omega = Phasor::new(0.0, TAU * polarisation.frequency_hz);
            let mut rate_v = Phasor::from(if tone == 0 { field_rate_v } else { 0.0 })
                + i_omega * state.fluxes_wb[tone];
            for (coupling, emitter) in state.couplings.iter().zip(&self.emitters) {
                rate_v += emitter.currents[tone].phasor
                    * coupling.map_or(0.0, |coupling| coupling.mutual_rate);
            }
            for (_, currents, coupling) in &branches {
                rate_v -= i_omega * currents[tone].phasor * coupling.mutual_h;
            }
            for &(row, _, first) in &branches {
                reaction.voltages_v[(row, tone)] +=
                    polarisation.phasor * first.mutual_rate + rate_v * (gain * first.mutual_h);
                for &(column, _, second) in &branches {
                    let inductance_h = gain * first.mutual_h * second.mutual_h;
                    reaction.impedances_ohm[tone][(row, column)] += i_omega * inductance_h;
                    if tone == 0 {
                        reaction.inductance_h[(row, column)] += inductance_h;
                    }
                }
            }
        }
    }

    /// A coil that shares M with a mode gets the voltage (M·x)′, where x′ comes from the mode's own
    /// equation. The part of x′ that follows the coils' rates acts as a negative inductance.
    fn add_conductor_reaction(
        &self,
        parts: &InducedParts,
        conductor: usize,
        reaction: &mut Reaction,
    ) {
        let decay_per_s = &parts.conductors[conductor].1.decay_per_s;
        let branches = self.coupled_branches(&self.couplings[conductor]);
        for (tone, (modes, frequency_hz)) in self.now.modes[conductor]
            .iter()
            .zip(&self.now.frequencies_hz)
            .enumerate()
        {
            let i_omega = Phasor::new(0.0, TAU * frequency_hz);
            let rate = |(mode, decay): (&ModeHistory, &f64)| {
                -(mode.current_a * decay + mode.flux_rate_v + i_omega * mode.flux_wb)
            };
            let mut rates = Vec::from_iter(modes.iter().zip(decay_per_s).map(rate));
            for (_, currents, coupling) in &branches {
                for (rate, mutual_h) in rates.iter_mut().zip(&coupling.mutuals_h) {
                    *rate += i_omega * currents[tone].phasor * mutual_h;
                }
            }
            let shares = Vec::from_iter(
                decay_per_s
                    .iter()
                    .map(|&decay| ModeResponse::steady_share(decay, i_omega.im)),
            );
            for &(row, _, first) in &branches {
                reaction.voltages_v[(row, tone)] +=
                    dot(&first.mutual_rates, modes, |mode| mode.current_a)
                        + dot(&first.mutuals_h, &rates, |rate| *rate);
                for &(column, _, second) in &branches {
                    let products = Vec::from_iter(
                        first
                            .mutuals_h
                            .iter()
                            .zip(&second.mutuals_h)
                            .map(|(a, b)| a * b),
                    );
                    reaction.impedances_ohm[tone][(row, column)] -=
                        i_omega * dot(&products, &shares, |share| *share);
                    if tone == 0 {
                        reaction.inductance_h[(row, column)] -= products.iter().sum::<f64>();
                    }
                }
            }
        }
    }
}

/// Returns the sum of some real factors, each times the phasor of an item.
fn dot<T>(factors: &[f64], items: &[T], phasor_of: impl Fn(&T) -> Phasor) -> Phasor {
    factors
        .iter()
        .zip(items)
        .map(|(factor, item)| phasor_of(item) * factor)
        .sum()
}
