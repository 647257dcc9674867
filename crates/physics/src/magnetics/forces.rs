//! The sub-stepped magnetic loads of one group of bodies, at any pose and instant of a tick.
//!
//! The load between two sources is their coupling at one ampere, times the filtered product of
//! their currents. The world's uniform field B gives a source of moment m the torque m × B.

use super::averaging::{Averaging, Tone};
use super::circuit::{DriverVoltage, Induction, Network, NetworkEquations};
use super::coil::{Coil, CoilCoupling, TOUCH_FRACTION};
use super::induced::{EddyState, InducedCurrents, InducedParts, LinkPlace};
use super::law::{Interaction, MagneticLaw, MagneticLink, SourceCurrent, reserved_pairs};
use super::moving::MovingCoil;
use crate::frame::MovingFrame;
use crate::{BodyId, Vec3, Wrench};
use std::f64::consts::TAU;

/// In one sub-step two wires close by at most this fraction of their gap, so that a weak load on a
/// fast body is followed too.
const MAX_CLOSING_FRACTION: f64 = 0.25;
/// In one sub-step a coil turns, or a beat advances, by at most this angle. The error control alone
/// could step over whole cycles of a weak load.
const MAX_PHASE_RAD: f64 = 1.0;
/// In one sub-step the flux through a conductor changes by at most this fraction. The integrator
/// does not see the error of its currents, which goes as the square of this or less.
const MAX_FLUX_CHANGE: f64 = 0.15;

/// Wires are about to cross if they are this near, as a fraction of the smaller radius. Ever
/// shorter sub-steps would not get there.
const CROSSING_FRACTION: f64 = 4.0 * TOUCH_FRACTION;
/// Sources of any radius are about to cross if they are this near. A magnet has next to no radius.
const CROSSING_M: f64 = 1e-5;

/// Evaluates the sub-stepped magnetic loads of a group of bodies. It keeps only scratch between
/// ticks.
#[derive(Clone, Default)]
pub struct MagneticForces {
    interactions: Vec<Interaction>,
    /// The links that the interactions concern, in the law's order.
    pub links: Vec<MagneticLinkLoad>,
    /// Each source of the law, in world axes.
    placed: Vec<MovingCoil>,
    /// The geometry of every pair of sources in turn. It is kept while their links do not move.
    geometries: Vec<PairGeometry>,
    /// The product of each of those pairs' currents, if it is held and has been found.
    held_products: Vec<Option<f64>>,
    /// The equations of the coils' circuits, if the law has a network.
    pub(crate) circuits: Option<NetworkEquations>,
    induction: Induction,
    /// The currents in the rods and the conductors, if the law has any.
    pub induced: InducedCurrents,
    /// Whether the law has conductors, whose currents depend on the sub-steps before.
    pub(crate) has_history: bool,
    /// The longest sub-step that follows the fastest beat.
    beat_step_s: f64,
    /// The longest sub-step from the state last evaluated in which no two wires can cross.
    pub safe_step_s: f64,
    /// The two bodies whose wires could meet soonest from the state last evaluated.
    pub nearest: Option<[BodyId; 2]>,
    /// Two bodies whose wires are about to cross in the state last evaluated.
    pub touching: Option<[BodyId; 2]>,
    /// Whether the network had no solution in any state that was tried in this tick.
    pub was_overcoupled: bool,
}

/// A link that has sub-stepped magnetic loads.
#[derive(Clone)]
pub struct MagneticLinkLoad {
    /// The link's index in [`MagneticLaw::links`].
    pub law_index: usize,
    /// The load in the state last evaluated, in world axes and about the link's centre of mass.
    pub load: Wrench,
    com_m: Vec3,
    frame: Option<MovingFrame>,
    has_moved: bool,
    /// Whether its velocity differs from that in the evaluation before.
    has_accelerated: bool,
}

/// What depends only on the poses of two sources.
#[derive(Clone, Copy, Default)]
struct PairGeometry {
    coupling: CoilCoupling,
    clearance_m: f64,
}

impl MagneticForces {
    /// Allocates scratch for a few bodies' worth of the sources of a world that has that many.
    pub fn reserve(&mut self, sources: usize) {
        let pairs = reserved_pairs(sources);
        self.interactions.reserve(pairs);
        self.links.reserve(2 * pairs);
        self.geometries.reserve(pairs);
        self.held_products.reserve(pairs);
        self.placed.reserve(sources);
    }

    /// Returns whether the group has any sub-stepped magnetic loads in this tick.
    pub fn is_active(&self) -> bool {
        !self.interactions.is_empty()
    }

    /// Begins a tick with some of the law's interactions, which may be none.
    pub fn begin(&mut self, law: &MagneticLaw, interactions: impl Iterator<Item = Interaction>) {
        self.interactions.clear();
        self.interactions.extend(interactions);
        self.links.clear();
        self.circuits = None;
        self.safe_step_s = f64::INFINITY;
        self.nearest = None;
        self.touching = None;
        self.was_overcoupled = false;
        self.has_history = false;
        if !self.is_active() {
            return;
        }
        let mut pair_count = 0;
        let mut fastest_beat_hz: f64 = 0.0;
        for interaction in &self.interactions {
            self.links
                .extend(interaction.links.map(MagneticLinkLoad::new));
            if !interaction.is_with_field() {
                pair_count += law.source_pairs(interaction.links).count();
            }
            if !interaction.holds_beats
                && let Some(beat_hz) = law.fastest_kept_hz(interaction.links, interaction.averaging)
            {
                fastest_beat_hz = fastest_beat_hz.max(beat_hz);
            }
        }
        self.links.sort_unstable_by_key(|link| link.law_index);
        self.links.dedup_by_key(|link| link.law_index);
        if let Some(parts) = &law.induced {
            self.induced.begin(law, parts);
            self.has_history = !parts.conductors.is_empty();
            let frequencies_hz = self.induced.frequencies_hz();
            fastest_beat_hz =
                fastest_beat_hz.max(self.shared_averaging().fastest_kept_among(frequencies_hz));
        }
        let placeholder = MovingCoil::at_rest(Coil::circle(1.0, 0.0));
        self.placed.resize(law.sources.len(), placeholder);
        self.geometries.resize(pair_count, PairGeometry::default());
        self.held_products.clear();
        self.held_products.resize(pair_count, None);
        self.circuits = law.network.as_deref().map(NetworkEquations::new);
        self.beat_step_s = MAX_PHASE_RAD / (TAU * fastest_beat_hz);
    }

    /// Finds each link's load, `after_s` into the tick. `locate` gives a link's frame and its
    /// centre of mass.
    ///
    /// Where wires touch, the loads are NaN, so that the sub-step is tried again shorter.
    pub fn evaluate(
        &mut self,
        law: &MagneticLaw,
        after_s: f64,
        circuit_state: &[f64],
        locate: impl Fn(&MagneticLink) -> (MovingFrame, Vec3),
    ) {
        self.safe_step_s = self.beat_step_s;
        self.touching = None;
        self.place_sources(law, locate);
        if let Some(circuits) = &mut self.circuits {
            circuits.unpack(circuit_state);
            self.induction = circuits.network.fixed_induction();
        }
        let mut next_pair = 0;
        let mut soonest_s = f64::INFINITY;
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
        self.safe_step_s = self.safe_step_s.min(MAX_CLOSING_FRACTION * soonest_s);
        if let Some(parts) = &law.induced {
            self.add_induced_loads(law, parts, after_s);
        }
    }

    /// Finds each link's load as the tick begins, with every interaction of the law.
    pub fn evaluate_start(
        &mut self,
        law: &MagneticLaw,
        locate: impl Fn(&MagneticLink) -> (MovingFrame, Vec3),
    ) {
        self.begin(law, law.interactions.iter().copied());
        let mut circuit_state = Vec::new();
        if let Some(circuits) = &self.circuits {
            circuits.pack(&mut circuit_state, &mut Vec::new());
        }
        self.evaluate(law, 0.0, &circuit_state, locate);
    }

    /// Returns the voltage of each branch's driver in the state last evaluated.
    pub fn driver_voltages(&self) -> Vec<DriverVoltage> {
        let circuits = self.circuits.as_ref();
        circuits.map_or(Vec::new(), |circuits| {
            circuits.driver_voltages(&self.induction)
        })
    }

    /// Returns the eddy currents of the state last evaluated, if there are any conductors.
    pub(crate) fn eddies(&self) -> Option<EddyState> {
        self.has_history.then(|| self.induced.eddies().clone())
    }

    /// Adds the loads of the rods and the conductors, and their reaction on the circuits. With
    /// induced parts every link of the law is here, so the two lists have the same indices.
    fn add_induced_loads(&mut self, law: &MagneticLaw, parts: &InducedParts, after_s: f64) {
        let mut induced = std::mem::take(&mut self.induced);
        let places = self.links.iter().map(|link| LinkPlace {
            frame: link.frame.unwrap_or_default(),
            has_moved: link.has_moved || link.has_accelerated,
        });
        induced.evaluate(law, parts, after_s, places, |source| {
            self.currents(law, source, after_s)
        });
        induced.for_each_load(
            law,
            parts,
            self.shared_averaging(),
            |link, point_m, load| {
                let link = &mut self.links[link];
                link.load += load.shifted(link.com_m - point_m);
            },
        );
        induced.for_each_encounter(law, parts, |encounter| {
            self.safe_step_s = self
                .safe_step_s
                .min(MAX_FLUX_CHANGE / encounter.change_per_s);
        });
        if let Some(circuits) = &self.circuits {
            let branch_count = circuits.network.branches.len();
            self.induction.reaction = Some(induced.reaction(law, parts, branch_count));
        }
        self.induced = induced;
    }

    /// Moves the sources to where their links are, clears the links' loads, and limits the sub-step
    /// by how fast the sources tilt.
    #[inline]
    fn place_sources(
        &mut self,
        law: &MagneticLaw,
        locate: impl Fn(&MagneticLink) -> (MovingFrame, Vec3),
    ) {
        for link in &mut self.links {
            let (frame, com_m) = locate(&law.links[link.law_index]);
            let differs =
                |last: MovingFrame| last.origin != frame.origin || last.axes != frame.axes;
            link.has_moved = link.frame.is_none_or(differs);
            let moves_otherwise =
                |last: MovingFrame| last.velocity != frame.velocity || last.omega != frame.omega;
            link.has_accelerated = link.frame.is_none_or(moves_otherwise);
            link.frame = Some(frame);
            link.com_m = com_m;
            link.load = Wrench::default();
            for source in law.links[link.law_index].sources.clone() {
                self.placed[source] = law.sources[source].placed(&frame);
                let tilt_step_s = MAX_PHASE_RAD / self.placed[source].tilt_rate();
                self.safe_step_s = self.safe_step_s.min(tilt_step_s);
            }
        }
    }

    /// Writes the time derivatives of the network's state and energy flows, for the state last
    /// evaluated. If the network has no solution, those of the state are NaN.
    pub fn circuit_derivatives(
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
        let averaging = self.shared_averaging();
        let solved =
            circuits.derivatives(&self.induction, averaging, time_s, state_rates, flow_rates);
        if solved.is_err() {
            self.was_overcoupled = true;
            state_rates.fill(f64::NAN);
        }
    }

    /// Returns the network at the end of the tick, which must be the state last evaluated. `flows`
    /// has the integrals of the energy flows over the tick.
    pub fn final_network(&self, law: &MagneticLaw, flows: &[f64]) -> Option<Network> {
        let circuits = self.circuits.as_ref()?;
        let end_s = law.from_s + law.step_s;
        Some(circuits.finish(&self.induction, self.shared_averaging(), end_s, flows))
    }

    /// Returns the filter that all interactions have, with a network or with induced parts.
    fn shared_averaging(&self) -> Averaging {
        self.interactions[0].averaging
    }

    /// Returns the index in `self.links` of one of the law's links.
    fn link_index(&self, law_index: usize) -> usize {
        self.links
            .partition_point(|link| link.law_index < law_index)
    }

    /// Returns the tones of a source's current, `after_s` into the tick.
    fn currents<'a>(&'a self, law: &'a MagneticLaw, source: usize, after_s: f64) -> &'a [Tone] {
        match (&law.sources[source].current, &self.circuits) {
            (SourceCurrent::Prescribed { tones, duration_s }, _) if after_s <= *duration_s => tones,
            (SourceCurrent::Branch(branch), Some(circuits)) => {
                circuits.network.branches[*branch].state.currents()
            }
            (SourceCurrent::Prescribed { .. } | SourceCurrent::Branch(_), _) => &[],
        }
    }

    /// Adds the torque of the world's field on one link, and the voltages that it induces.
    fn add_field_loads(&mut self, law: &MagneticLaw, interaction: &Interaction, after_s: f64) {
        let links = interaction.links;
        let link = self.link_index(links[0]);
        let field_t = law.field_at(links[0], after_s);
        for source in law.links[links[0]].sources.clone() {
            let currents = self.currents(law, source, after_s);
            let current_a = interaction.product(law, [currents, &[Tone::ONE]], after_s);
            let placed = &self.placed[source];
            self.links[link].load.torque += placed.coil.moment().cross(&field_t) * current_a;
            if let Some(branch) = law.sources[source].branch() {
                let flux_rate_v = placed.flux_rate(field_t, law.links[links[0]].field.rate_t_s);
                self.induction.add_back_emf(branch, flux_rate_v);
            }
        }
    }

    /// Adds the loads between two links, and their mutual inductances. Returns the least time in
    /// which their wires could meet. `next_pair` counts through `self.geometries`.
    fn add_pair_loads(
        &mut self,
        law: &MagneticLaw,
        interaction: &Interaction,
        after_s: f64,
        next_pair: &mut usize,
    ) -> f64 {
        let links = interaction.links;
        let [first_link, second_link] = links.map(|link| self.link_index(link));
        let has_moved = self.links[first_link].has_moved || self.links[second_link].has_moved;
        let second_com_m = self.links[second_link].com_m;
        let mut on_second = Wrench::default();
        let mut meeting_s = f64::INFINITY;
        for sources in law.source_pairs(links) {
            let [a, b] = sources.map(|source| &self.placed[source]);
            if has_moved {
                self.geometries[*next_pair] = PairGeometry::new(law, &a.coil, &b.coil);
            }
            let pair = self.geometries[*next_pair];
            *next_pair += 1;
            let product = self.held_products[*next_pair - 1].unwrap_or_else(|| {
                interaction.product(
                    law,
                    sources.map(|source| self.currents(law, source, after_s)),
                    after_s,
                )
            });
            self.held_products[*next_pair - 1] = interaction.holds_beats.then_some(product);
            on_second += (pair.coupling.on_b * product).shifted(second_com_m - b.coil.centre_m);
            if self.circuits.is_some() {
                let branches = sources.map(|source| law.sources[source].branch());
                let mutual_h = pair.coupling.mutual_h.unwrap_or(0.0);
                let mutual_rate = a.mutual_rate(b, &pair.coupling);
                self.induction.add_pair(branches, mutual_h, mutual_rate);
            }
            let smaller_radius_m = a.coil.radius_m.min(b.coil.radius_m);
            if pair.clearance_m <= (CROSSING_FRACTION * smaller_radius_m).max(CROSSING_M) {
                self.touching = Some(law.bodies_of(interaction));
            }
            meeting_s = meeting_s.min(pair.clearance_m / a.closing_speed(b, law.model));
        }
        let between_centres = self.links[first_link].com_m - second_com_m;
        self.links[first_link].load += (on_second * -1.0).shifted(between_centres);
        self.links[second_link].load += on_second;
        meeting_s
    }
}

impl MagneticLinkLoad {
    fn new(law_index: usize) -> Self {
        Self {
            law_index,
            load: Wrench::default(),
            com_m: Vec3::zeros(),
            frame: None,
            has_moved: true,
            has_accelerated: true,
        }
    }
}

impl PairGeometry {
    /// Returns the geometry of two coils. At a singular pose, the load is NaN.
    fn new(law: &MagneticLaw, a: &Coil, b: &Coil) -> Self {
        let clearance_m = law.model.rough_clearance(a, b);
        Self {
            coupling: law.couple(a, b, clearance_m),
            clearance_m,
        }
    }
}
