//! The equations of motion of an island: its bodies' own, with the forces of contact, latches,
//! fast magnetic interactions and couplings between them.

use super::body_stepper::{BodyStepper, Reach};
use super::broad_phase::Island;
use super::contact_monitor::{ContactMonitor, END};
use super::contact_points::IslandContacts;
use super::latch_pair::LatchPair;
use super::payloads::{LoadPath, PayloadFinder};
use super::safe_step::SafeStep;
use super::{ContactForce, LoadedLink, StepInput};
use crate::integrate::OdeSystem;
use crate::magnetics::{MagneticForces, MagneticLink};
use crate::{BodyId, LinkId, Vec3, Wrench};
use std::ops::Range;

/// The error that one sub-step may have in a position.
const POSITION_TOLERANCE_M: f64 = 1e-9;
/// The error that one sub-step may have in a speed, however slow the body is.
const SPEED_TOLERANCE_M_S: f64 = 1e-8;
/// The further error that one sub-step may have in a speed, as a fraction of it.
pub const RELATIVE_TOLERANCE: f64 = 1e-6;

/// One body of an island.
#[derive(Clone)]
pub struct IslandMember {
    pub body: BodyId,
    /// The body's entries in the island's state vector. An immovable body has none.
    pub entries: Range<usize>,
    /// The body's links in the island's lists of loads.
    pub links: Range<usize>,
    /// The furthest that any of its surfaces has strayed from where it began the tick.
    pub travel: Reach,
}

impl IslandMember {
    /// Returns whether the body has any freedom to move.
    pub fn can_move(&self) -> bool {
        !self.entries.is_empty()
    }
}

/// A load of contact or of a latch on one URDF link of a body, in world axes about `point`.
#[derive(Clone)]
pub struct PartLoad {
    pub body: BodyId,
    pub part: usize,
    pub point: Vec3,
    pub load: Wrench,
}

/// A contact point, with the index of its pair of bodies in the island.
#[derive(Clone, Copy)]
pub struct PairPoint {
    pub pair: usize,
    pub point: ContactForce,
}

/// A load of a magnetic interaction or of a coupling, in world axes about a link's centre of mass.
#[derive(Clone)]
pub struct FieldLoad {
    pub body: BodyId,
    pub link: LinkId,
    /// The URDF link that bears the load, if that is known.
    pub part: Option<usize>,
    pub load: Wrench,
}

/// The layout of an island's state vector, and the results of the last evaluation of its forces.
///
/// The state vector has the members' states, the friction anchors and the coils' circuits. Then
/// come integrals on which no derivative depends: each member's contact impulse, each pair's, each
/// link's magnetic impulse, and the energies that flow in the circuits.
#[derive(Clone, Default)]
pub struct IslandScratch {
    /// The island's bodies, sorted.
    pub members: Vec<IslandMember>,
    /// The entries of the friction anchors.
    pub anchors: Range<usize>,
    /// The entries of the coils' circuits.
    pub circuits: Range<usize>,
    pub magnetic: MagneticForces,
    /// A monitor for each of the island's pairs of bodies.
    pub monitors: Vec<ContactMonitor>,
    pub latches: Vec<LatchPair>,
    pub payloads: PayloadFinder,
    /// The load of contact and latches on each link, in world axes about its centre of mass.
    pub contact_loads: Vec<Wrench>,
    /// The loads that act at a distance.
    pub field_loads: Vec<FieldLoad>,
    /// The sum of the contact and field loads on each link, if there are any field loads.
    pub total_loads: Vec<Wrench>,
    /// The contact points. Only an evaluation that `records` fills this.
    pub points: Vec<PairPoint>,
    /// The loads that load sensors need. Only an evaluation that `records` fills this.
    pub part_loads: Vec<PartLoad>,
    /// The derivatives of the anchors, and then each pair's force on its second body.
    pub contact_derivatives: Vec<f64>,
    /// The points, the patches and the forces of the contacts.
    pub contacts: IslandContacts,
    /// The targets of one coupling.
    pub coupled_links: Vec<LoadedLink>,
    /// The limits on a sub-step from the state that was evaluated last.
    pub safe_step: SafeStep,
    /// The change of the state over a sub-step.
    pub state_change: Vec<f64>,
    /// Two bodies that are about to pass through each other, in the state that was evaluated last.
    pub too_deep: Option<[BodyId; 2]>,
    /// How many times the forces have been evaluated since this was last reset.
    pub evaluations: u64,
}

impl IslandScratch {
    /// Returns the index of a body among the members.
    pub fn member_index(&self, body: BodyId) -> usize {
        self.members.partition_point(|member| member.body < body)
    }

    /// Returns the members that are not immovable.
    pub fn moving_members(&self) -> impl Iterator<Item = &IslandMember> {
        self.members.iter().filter(|member| member.can_move())
    }

    /// Returns the first entry of a member's contact impulse.
    pub fn member_impulse_entry(&self, member: usize) -> usize {
        self.circuits.end + 6 * member
    }

    /// Returns the first entry of the impulse between a pair of bodies.
    pub fn pair_impulse_entry(&self, pair: usize) -> usize {
        self.member_impulse_entry(self.members.len()) + 3 * pair
    }

    /// Returns the first entry of the impulse on one of the links of the magnetic forces.
    pub fn magnetic_impulse_entry(&self, link: usize) -> usize {
        self.pair_impulse_entry(self.monitors.len()) + 6 * link
    }

    /// Returns the entries of the energies that flow in the circuits. They are the last.
    pub fn circuit_flow_entries(&self) -> Range<usize> {
        let first = self.magnetic_impulse_entry(self.magnetic.links.len());
        let circuits = self.magnetic.circuits.as_ref();
        first..first + circuits.map_or(0, |circuits| circuits.flow_count())
    }
}

/// An island as one system y′ = f(t, y).
pub struct IslandEquations<'a> {
    pub input: &'a StepInput<'a>,
    /// The steppers of all bodies, in the island or not.
    pub steppers: &'a mut [BodyStepper],
    pub island: Island<'a>,
    pub scratch: &'a mut IslandScratch,
    /// The factor by which errors are multiplied before they meet the tolerances.
    pub error_scale: f64,
}

impl IslandEquations<'_> {
    /// Locates the members in `state`, and finds all the forces between them. Pairs and latches
    /// keep the result as their sample for that `instant` of the sub-step. If it `records`, the
    /// contact points and the loads on parts are kept too.
    pub fn evaluate_forces(&mut self, time_s: f64, state: &[f64], instant: usize, records: bool) {
        self.evaluate_all_but_contact_forces(time_s, state, instant, records);
        if !self.island.pairs.is_empty() {
            self.find_contact_forces(state);
            self.find_anchor_derivatives(state, 0.0);
            self.apply_contact_forces(instant, records);
        }
    }

    /// Does what [`Self::evaluate_forces`] does, but finds only where the contacts are.
    pub fn evaluate_all_but_contact_forces(
        &mut self,
        time_s: f64,
        state: &[f64],
        instant: usize,
        records: bool,
    ) {
        let scratch = &mut *self.scratch;
        scratch.evaluations += 1;
        for member in scratch.moving_members() {
            let context = self.input.context(member.body);
            let equations = &mut self.steppers[member.body].equations;
            equations.locate(&context, time_s, &state[member.entries.clone()]);
        }
        scratch.contact_loads.fill(Wrench::default());
        scratch.field_loads.clear();
        scratch.points.clear();
        scratch.payloads.paths.clear();
        scratch.part_loads.clear();
        scratch.safe_step = SafeStep::default();
        scratch.too_deep = None;
        if !self.island.pairs.is_empty() {
            self.find_contacts(instant);
        }
        self.evaluate_latches(instant, records);
        if self.scratch.magnetic.is_active() {
            self.evaluate_magnetic(time_s, state);
        }
        for coupling in self.island.couplings {
            self.evaluate_coupling(coupling.item, time_s);
        }
    }

    fn evaluate_latches(&mut self, instant: usize, records: bool) {
        let scratch = &mut *self.scratch;
        for pair in &mut scratch.latches {
            let latch = pair.id.latch(self.input.bodies);
            let mounts = [&latch.mount, &pair.id.port(self.input.bodies).mount];
            let bodies = pair.id.bodies();
            let links = bodies.map(|body| self.steppers[body].equations.links());
            let frames = [mounts[0].frame(links[0]), mounts[1].frame(links[1])];
            pair.evaluate(latch, frames, instant, &mut scratch.safe_step);
            if pair.is_closed() {
                scratch.payloads.paths.push(LoadPath {
                    members: pair.members,
                    links: mounts.map(|mount| mount.link),
                });
            }
            let point = pair.frames[1].origin;
            for (side, load) in [pair.load * -1.0, pair.load].into_iter().enumerate() {
                let body = bodies[side];
                let link = mounts[side].link.0;
                let mass = &self.input.mechanism(body).links[link].mass;
                let com = links[side][link].point(mass.com_m);
                let first_load = scratch.members[pair.members[side]].links.start;
                scratch.contact_loads[first_load + link] += load.shifted(com - point);
                if records {
                    scratch.part_loads.push(PartLoad {
                        body,
                        part: mounts[side].part,
                        point,
                        load,
                    });
                }
            }
        }
    }

    fn evaluate_magnetic(&mut self, time_s: f64, state: &[f64]) {
        let law = self.input.conditions.magnetic;
        let scratch = &mut *self.scratch;
        let locate = |&MagneticLink { body, link, .. }: &MagneticLink| {
            let frame = self.steppers[body].equations.links()[link.0];
            let mass = &self.input.mechanism(body).links[link.0].mass;
            (frame, frame.point(mass.com_m))
        };
        let magnetic = &mut scratch.magnetic;
        magnetic.evaluate(law, time_s, &state[scratch.circuits.clone()], locate);
        scratch.safe_step.length_s = scratch.safe_step.length_s.min(magnetic.safe_step_s);
        for loaded in &magnetic.links {
            let MagneticLink { body, link, .. } = law.links[loaded.law_index];
            scratch.field_loads.push(FieldLoad {
                body,
                link,
                part: None,
                load: loaded.load,
            });
        }
    }

    /// Adds the loads of the coupling with that index to the field loads, and leaves its targets
    /// in `coupled_links`.
    pub(super) fn evaluate_coupling(&mut self, index: usize, time_s: f64) {
        let conditions = self.input.conditions;
        let coupling = &conditions.couplings[index];
        let links = &mut self.scratch.coupled_links;
        links.clear();
        for (&body, &target) in coupling.bodies.iter().zip(&coupling.targets) {
            let context = self.input.context(body);
            let frame = &self.steppers[body].equations.links()[target.link.0];
            links.push(LoadedLink::at_frame(target, &context, time_s, frame));
        }
        conditions.forces.add_wrenches(coupling.id, time_s, links);
        for (index, target) in coupling.targets.iter().enumerate() {
            self.scratch.field_loads.push(FieldLoad {
                body: coupling.bodies[index],
                link: target.link,
                part: Some(target.part),
                load: links[index].wrench_about_com(),
            });
        }
    }

    /// Returns the most by which the speed of any member's surfaces differs between two states.
    pub fn speed_change_m_s(&mut self, before: &[f64], after: &[f64]) -> f64 {
        let change = &mut self.scratch.state_change;
        change.clear();
        change.extend(after.iter().zip(before).map(|(new, old)| new - old));
        let mut max_m_s = 0.0_f64;
        for member in self.scratch.moving_members() {
            let change = &self.scratch.state_change[member.entries.clone()];
            let equations = &self.steppers[member.body].equations;
            let norms = equations.error_norms(&after[member.entries.clone()], change);
            max_m_s = max_m_s.max(norms.speed_m_s);
        }
        max_m_s
    }

    /// Finds the derivatives of `state`, whose forces must have been evaluated last.
    pub fn find_derivatives(&mut self, time_s: f64, state: &[f64], derivatives: &mut [f64]) {
        self.find_member_derivatives(time_s, state, derivatives);
        self.find_interaction_derivatives(time_s, derivatives);
    }

    /// Finds the derivatives of all the entries that follow the members' states.
    pub fn find_interaction_derivatives(&mut self, time_s: f64, derivatives: &mut [f64]) {
        let scratch = &mut *self.scratch;
        for (index, member) in scratch.members.iter().enumerate() {
            let mechanism = self.input.mechanism(member.body);
            let frames = self.steppers[member.body].equations.links();
            let com = |link: usize| frames[link].point(mechanism.links[link].mass.com_m);
            let contact_loads = &scratch.contact_loads[member.links.clone()];
            let mut about_root = contact_loads[0];
            for (link, load) in contact_loads.iter().enumerate().skip(1) {
                if *load != Wrench::default() {
                    about_root += load.shifted(com(0) - com(link));
                }
            }
            about_root.write_to(&mut derivatives[scratch.member_impulse_entry(index)..]);
        }
        let (anchor_rates, pair_forces) =
            scratch.contact_derivatives.split_at(scratch.anchors.len());
        derivatives[scratch.anchors.clone()].copy_from_slice(anchor_rates);
        let first_pair = scratch.pair_impulse_entry(0);
        derivatives[first_pair..][..pair_forces.len()].copy_from_slice(pair_forces);
        for (index, link) in scratch.magnetic.links.iter().enumerate() {
            let first = scratch.magnetic_impulse_entry(index);
            link.load.write_to(&mut derivatives[first..]);
        }
        if scratch.magnetic.circuits.is_some() {
            let law = self.input.conditions.magnetic;
            let (earlier, flows) = derivatives.split_at_mut(scratch.circuit_flow_entries().start);
            let circuits = &mut earlier[scratch.circuits.clone()];
            scratch
                .magnetic
                .circuit_derivatives(law, time_s, circuits, flows);
        }
    }

    /// Finds the derivatives of each member's state.
    fn find_member_derivatives(&mut self, time_s: f64, state: &[f64], derivatives: &mut [f64]) {
        let scratch = &mut *self.scratch;
        let mut link_loads = &scratch.contact_loads;
        if !scratch.field_loads.is_empty() {
            scratch.total_loads.clone_from(&scratch.contact_loads);
            for field in &scratch.field_loads {
                let first_load = scratch.members[scratch.member_index(field.body)]
                    .links
                    .start;
                scratch.total_loads[first_load + field.link.0] += field.load;
            }
            link_loads = &scratch.total_loads;
        }
        for member in scratch.moving_members() {
            self.steppers[member.body].equations.derivatives(
                &self.input.context(member.body),
                time_s,
                &state[member.entries.clone()],
                &link_loads[member.links.clone()],
                &mut derivatives[member.entries.clone()],
            );
        }
    }

    /// Tells the members' servos what they carry, in the state that was evaluated last.
    pub fn update_servos(&mut self) {
        let scratch = &mut *self.scratch;
        let payloads = &mut scratch.payloads;
        payloads.update_servos(self.input, &scratch.members, self.steppers);
    }
}

impl OdeSystem for IslandEquations<'_> {
    fn rates(&mut self, time_s: f64, state: &[f64], derivatives: &mut [f64]) {
        self.evaluate_forces(time_s, state, END, false);
        self.update_servos();
        self.find_derivatives(time_s, state, derivatives);
    }

    fn error(&self, state: &[f64], change: &[f64]) -> f64 {
        let scratch = &*self.scratch;
        let mut worst = 0.0;
        // Unlike `max`, this keeps a NaN, so that the step is rejected.
        let mut include = |ratio: f64| {
            let ratio = ratio * self.error_scale;
            if ratio > worst || ratio.is_nan() {
                worst = ratio;
            }
        };
        for member in scratch.moving_members() {
            let entries = member.entries.clone();
            let equations = &self.steppers[member.body].equations;
            let norms = equations.error_norms(&state[entries.clone()], &change[entries]);
            let allowed_m_s = SPEED_TOLERANCE_M_S + RELATIVE_TOLERANCE * norms.reference_speed_m_s;
            include(norms.speed_m_s / allowed_m_s + norms.position_m / POSITION_TOLERANCE_M);
        }
        for change_m in &change[scratch.anchors.clone()] {
            include(change_m.abs() / POSITION_TOLERANCE_M);
        }
        if let Some(circuits) = &scratch.magnetic.circuits {
            let entries = scratch.circuits.clone();
            include(circuits.error(&state[entries.clone()], &change[entries]));
        }
        worst
    }
}
