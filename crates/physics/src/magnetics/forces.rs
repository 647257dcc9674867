//! The sub-stepped magnetic loads of one group of bodies, at any pose and instant of a tick.

use super::circuit::{Induction, Network, NetworkEquations};
use super::law::USUAL_SOURCES;
use super::{
    Averaging, Coupling, Current, Interaction, MagneticLaw, MagneticLink, MovingCoil, Tone,
};
use crate::frame::Frame;
use crate::{Vec3, Wrench};
use std::f64::consts::TAU;

/// In one sub-step two wires close by at most this share of their gap, so that a weak load on a fast body is followed too.
const CLOSING_SHARE: f64 = 0.25;
/// In one sub-step a coil turns, or a beat advances, by at most this angle. The error control alone could step over
/// whole cycles of a weak load.
const MOST_PHASE_RAD: f64 = 1.0;
/// Wires this near, as a share of the smaller radius, are about to cross. Ever shorter sub-steps would not get there.
const TOUCHING_SHARE: f64 = 4.0 * super::TOUCH_SHARE;
/// The same for magnets, which have next to no radius.
const TOUCHING_M: f64 = 1e-5;

/// It keeps its scratch from tick to tick.
#[derive(Clone, Default)]
pub struct MagneticForces {
    interactions: Vec<Interaction>,
    /// The links that they concern, sorted.
    pub links: Vec<LoadedLink>,
    /// By source of the law.
    placed: Vec<MovingCoil>,
    /// For every pair of sources in turn, kept while their links stay where they are.
    couplings: Vec<PairGeometry>,
    pub circuits: Option<NetworkEquations>,
    induction: Induction,
    /// The longest sub-step that follows the fastest beat.
    beat_step_s: f64,
    /// The longest sub-step from the state last sensed in which no wire can pass through another.
    pub safe_step_s: f64,
    /// The two bodies whose wires could meet soonest from that state.
    pub nearest: Option<[usize; 2]>,
    /// Two bodies whose wires are about to cross in that state.
    pub touching: Option<[usize; 2]>,
    /// The network had no solution in a state that was tried.
    pub was_overcoupled: bool,
}

#[derive(Clone)]
pub struct LoadedLink {
    /// Its place in the law.
    pub place: usize,
    /// In world axes about its centre of mass, as last sensed.
    pub load: Wrench,
    com_m: Vec3,
    frame: Option<Frame>,
    has_moved: bool,
}

#[derive(Clone, Copy, Default)]
struct PairGeometry {
    coupling: Coupling,
    clearance_m: f64,
}

impl MagneticForces {
    /// Makes room for a few bodies' worth of a world's sources.
    pub fn reserve(&mut self, sources: usize) {
        let pairs = sources.min(USUAL_SOURCES).pow(2);
        self.interactions.reserve(pairs);
        self.links.reserve(2 * pairs);
        self.couplings.reserve(pairs);
        self.placed.reserve(sources);
    }

    pub fn is_active(&self) -> bool {
        !self.interactions.is_empty()
    }

    /// Prepares for some of the law's interactions, which may be none.
    pub fn begin(&mut self, law: &MagneticLaw, interactions: impl Iterator<Item = Interaction>) {
        self.interactions.clear();
        self.interactions.extend(interactions);
        self.links.clear();
        self.circuits = None;
        self.safe_step_s = f64::INFINITY;
        self.nearest = None;
        self.touching = None;
        self.was_overcoupled = false;
        if !self.is_active() {
            return;
        }
        let unloaded = |place| LoadedLink {
            place,
            load: Wrench::default(),
            com_m: Vec3::zeros(),
            frame: None,
            has_moved: true,
        };
        self.links.extend(
            self.interactions
                .iter()
                .flat_map(|interaction| interaction.links)
                .map(unloaded),
        );
        self.links.sort_unstable_by_key(|link| link.place);
        self.links.dedup_by_key(|link| link.place);
        self.placed
            .resize(law.sources.len(), law.sources[0].placed(&Frame::default()));
        let pairs = self
            .interactions
            .iter()
            .filter(|interaction| !interaction.is_with_field());
        self.couplings.resize(
            pairs.map(|pair| law.source_pairs(pair.links).count()).sum(),
            PairGeometry::default(),
        );
        self.circuits = law.network.as_ref().map(NetworkEquations::new);
        let beats_hz = self
            .interactions
            .iter()
            .filter_map(|each| law.fastest_kept_hz(each.links, each.averaging));
        self.beat_step_s = MOST_PHASE_RAD / (TAU * beats_hz.fold(0.0, f64::max));
    }

    /// Finds each link's load, `after_s` into the tick. `locate` gives a link's frame and its centre of mass.
    /// Where wires touch, the loads are NaN, so that the sub-step is tried again shorter.
    pub fn sense(
        &mut self,
        law: &MagneticLaw,
        after_s: f64,
        circuit_state: &[f64],
        locate: impl Fn(&MagneticLink) -> (Frame, Vec3),
    ) {
        self.safe_step_s = self.beat_step_s;
        self.touching = None;
        for link in &mut self.links {
            let (frame, com_m) = locate(&law.links[link.place]);
            link.has_moved = link
                .frame
                .is_none_or(|last| (last.origin, last.axes) != (frame.origin, frame.axes));
            link.frame = Some(frame);
            link.com_m = com_m;
            link.load = Wrench::default();
            for source in law.links[link.place].sources.clone() {
                self.placed[source] = law.sources[source].placed(&frame);
                self.safe_step_s = self
                    .safe_step_s
                    .min(MOST_PHASE_RAD / self.placed[source].tilt_rate());
            }
        }
        if let Some(circuits) = &mut self.circuits {
            circuits.unpack(circuit_state);
            self.induction = circuits.network.fixed_induction();
        }
        let (mut next_pair, mut soonest_s) = (0, f64::INFINITY);
        for index in 0..self.interactions.len() {
            let interaction = self.interactions[index];
            if interaction.is_with_field() {
                self.add_field_loads(law, &interaction, after_s);
                continue;
            }
            let meeting_s = self.add_pair_loads(law, &interaction, after_s, &mut next_pair);
            if meeting_s <= soonest_s {
                soonest_s = meeting_s;
                self.nearest = Some(law.bodies_of(&interaction));
            }
        }
        self.safe_step_s = self.safe_step_s.min(CLOSING_SHARE * soonest_s);
    }

    /// The network's rates, for the state last sensed.
    pub fn circuit_rates(
        &mut self,
        law: &MagneticLaw,
        after_s: f64,
        state_rates: &mut [f64],
        flow_rates: &mut [f64],
    ) {
        let Some(circuits) = &self.circuits else {
            return;
        };
        let time_s = law.from_s + after_s;
        if circuits
            .rates(
                &self.induction,
                self.network_averaging(),
                time_s,
                state_rates,
                flow_rates,
            )
            .is_err()
        {
            self.was_overcoupled = true;
            state_rates.fill(f64::NAN);
        }
    }

    /// The network at the end of the tick, which must have been sensed last.
    pub fn final_network(&self, law: &MagneticLaw, flows: &[f64]) -> Option<Network> {
        let end_s = law.from_s + law.step_s;
        self.circuits.as_ref().map(|circuits| {
            circuits.finish(&self.induction, self.network_averaging(), end_s, flows)
        })
    }

    /// With a network, all interactions have the same.
    fn network_averaging(&self) -> Averaging {
        self.interactions[0].averaging
    }

    fn link_index(&self, place: usize) -> usize {
        self.links.partition_point(|link| link.place < place)
    }

    fn currents<'a>(&'a self, law: &'a MagneticLaw, source: usize, after_s: f64) -> &'a [Tone] {
        match (&law.sources[source].current, &self.circuits) {
            (Current::Given { tone, for_s }, _) if after_s <= *for_s => std::slice::from_ref(tone),
            (Current::OfBranch(branch), Some(circuits)) => {
                circuits.network.branches[*branch].state.currents()
            }
            (Current::Given { .. } | Current::OfBranch(_), _) => &[],
        }
    }

    fn add_field_loads(&mut self, law: &MagneticLaw, interaction: &Interaction, after_s: f64) {
        let (link, field_t) = (self.link_index(interaction.links[0]), law.field_at(after_s));
        for source in law.links[interaction.links[0]].sources.clone() {
            let currents = self.currents(law, source, after_s);
            let current_a =
                interaction
                    .averaging
                    .product(currents, &[Tone::ONE], law.from_s + after_s);
            let placed = &self.placed[source];
            self.links[link].load.torque += placed.coil.moment().cross(&field_t) * current_a;
            if let Some(branch) = law.sources[source].branch() {
                self.induction
                    .add_back_emf(branch, placed.flux_rate(field_t, law.field.rate_t_s));
            }
        }
    }

    /// Returns the least time in which their wires could meet.
    fn add_pair_loads(
        &mut self,
        law: &MagneticLaw,
        interaction: &Interaction,
        after_s: f64,
        next_pair: &mut usize,
    ) -> f64 {
        let [first_link, second_link] = interaction.links.map(|place| self.link_index(place));
        let has_moved = self.links[first_link].has_moved || self.links[second_link].has_moved;
        let (mut on_second, mut meeting_s) = (Wrench::default(), f64::INFINITY);
        for [first, second] in law.source_pairs(interaction.links) {
            let (a, b) = (&self.placed[first], &self.placed[second]);
            if has_moved {
                self.couplings[*next_pair] = PairGeometry::of(law, a, b);
            }
            let PairGeometry {
                coupling,
                clearance_m,
            } = self.couplings[*next_pair];
            *next_pair += 1;
            let [first_currents, second_currents] =
                [first, second].map(|source| self.currents(law, source, after_s));
            let product = interaction.averaging.product(
                first_currents,
                second_currents,
                law.from_s + after_s,
            );
            on_second +=
                (coupling.on_b * product).shifted(self.links[second_link].com_m - b.coil.centre_m);
            if self.circuits.is_some() {
                let branches = [first, second].map(|source| law.sources[source].branch());
                self.induction.add_pair(
                    branches,
                    coupling.mutual_h.unwrap_or(0.0),
                    a.mutual_rate(b, &coupling),
                );
            }
            if clearance_m
                <= (TOUCHING_SHARE * a.coil.radius_m.min(b.coil.radius_m)).max(TOUCHING_M)
            {
                self.touching = Some(law.bodies_of(interaction));
            }
            meeting_s = meeting_s.min(clearance_m / a.closing_speed(b, law.model));
        }
        let between_centres = self.links[first_link].com_m - self.links[second_link].com_m;
        self.links[first_link].load += (on_second * -1.0).shifted(between_centres);
        self.links[second_link].load += on_second;
        meeting_s
    }
}

impl PairGeometry {
    fn of(law: &MagneticLaw, a: &MovingCoil, b: &MovingCoil) -> Self {
        let clearance_m = law.model.rough_clearance(&a.coil, &b.coil);
        let undefined = Coupling {
            on_b: Wrench::default() * f64::NAN,
            mutual_h: None,
        };
        Self {
            coupling: law
                .model
                .couple_at(&a.coil, &b.coil, clearance_m, law.tolerance)
                .unwrap_or(undefined),
            clearance_m,
        }
    }
}
