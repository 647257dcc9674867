//! Sub-steps a group of bodies through one tick, and reports what passed between them.

use super::StepError;
use super::broad_phase::Group;
use super::gauges::Gauges;
use super::history::{AnchorId, History, recall};
use super::mover::{NUDGE, Scene};
use super::report::{ContactReport, EventKind, GaugeReading, Hold, POINTS_PER_PAIR, TouchPoint};
use super::system::{Member, RELATIVE_TOLERANCE, System, Workings};
use super::tie::Tie;
use super::track::{Track, Way};
use super::watch::{END, INSTANTS, LATE, MIDDLE, START, Watch};
use crate::contact::{Anchor, ContactLaw, GaugeKind};
use crate::integrate::{Integrator, Pace};
use crate::magnetics::{MagneticLaw, MagneticLink};
use crate::{BodyId, Mechanism, Vec3, Wrench};

/// Of a bound on a nutation's phase. At this, it loses under 1e-8 of its size in each radian.
const NUTATION_STEP_RAD: f64 = 0.12;
/// Ends the search for a peak at a jump in force.
const FINEST_PEAK_S: f64 = 1e-8;
/// A tick's record of sub-steps stops at this many points.
const MAX_SUBSTEP_POINTS: usize = 20_000;
/// Magnetic loads may have this many sub-steps in a tick, or as many as contact may if that is more.
const MAX_MAGNETIC_SUBSTEPS: u32 = 100_000;

#[derive(Clone, Default)]
pub struct Island {
    solver: Integrator,
    workings: Workings,
    gauges: Gauges,
    /// Contact points, each with its pair's place in the group.
    kept: Vec<(usize, TouchPoint)>,
    /// Of the group that the solver had last: its leader, and how many entries of its state move and how many there are.
    last_layout: Option<[usize; 3]>,
}

/// One group on its way through the tick.
struct Passage<'a, B> {
    system: System<'a, B>,
    solver: &'a mut Integrator,
    gauges: Option<&'a mut Gauges>,
    kept: &'a mut Vec<(usize, TouchPoint)>,
    law: &'a ContactLaw,
    report: &'a mut ContactReport,
}

fn anchored<'a>(group: &Group<'a>) -> impl Iterator<Item = AnchorId> + use<'a> {
    let shapes = group.shapes;
    group.pairs.iter().flat_map(move |pair| {
        pair.contacts(shapes)
            .filter(|near| near[0].is_anchored())
            .map(|near| (pair.bodies, near[0].wholes))
    })
}

fn has_joint_gauge(mechanism: &Mechanism) -> bool {
    mechanism
        .fittings
        .gauges
        .iter()
        .any(|own| matches!(own.kind, GaugeKind::Joint { .. }))
}

impl Island {
    pub fn reserve(&mut self, tracks: &[Track], pairs: usize, fittings: usize) {
        let size = tracks
            .iter()
            .map(|track| track.mover.size() + 12)
            .sum::<usize>()
            + 3 * pairs;
        let (own, links) = (
            &mut self.workings,
            tracks.iter().map(|track| track.start_links.len()).sum(),
        );
        self.solver.reserve(size);
        self.gauges.reserve(size, links, fittings);
        self.kept.reserve(POINTS_PER_PAIR * pairs);
        own.change.reserve(size);
        own.loads.reserve(links);
        own.loads_with_magnetic.reserve(links);
        own.members.reserve(2 * (pairs + fittings) + 1);
        own.watches.reserve(pairs);
        own.payloads.reserve(tracks.len(), pairs + fittings);
        own.ties.reserve(2 * fittings);
        own.points.reserve(POINTS_PER_PAIR * pairs);
        own.part_loads
            .reserve(2 * (POINTS_PER_PAIR * pairs + fittings));
        own.sensed_rates.reserve(3 * pairs);
        own.pressed.reserve(4 * POINTS_PER_PAIR);
    }

    pub fn reserve_magnetic(&mut self, sources: usize) {
        self.workings.magnetic.reserve(sources);
    }

    /// Sets each member's end. Returns whether one went beyond its reach, which is then made longer.
    pub fn advance<B: AsRef<Mechanism>>(
        &mut self,
        (scene, law, magnetic_law): (&Scene<B>, &ContactLaw, &MagneticLaw),
        tracks: &mut [Track],
        group: Group,
        (before, after): (&History, &mut History),
        report: &mut ContactReport,
    ) -> Result<bool, StepError> {
        let gauges = &scene.bodies[group.leader].as_ref().fittings.gauges;
        let is_adaptive = |body: BodyId| scene.bodies[body].as_ref().linkage.stepping.is_adaptive;
        if group.pairs.is_empty()
            && !is_adaptive(group.leader)
            && group.ties.is_empty()
            && group.interactions.is_empty()
            && !has_joint_gauge(scene.bodies[group.leader].as_ref())
        {
            report.gauges.extend(
                (0..gauges.len())
                    .map(|gauge| GaugeReading::unloaded(group.leader, gauge, scene.step_s)),
            );
            return Ok(false);
        }
        self.gather(scene, tracks, &group, (law, magnetic_law), before);
        let Self {
            solver,
            workings: own,
            gauges,
            kept,
            last_layout,
        } = self;
        let (is_adaptive, layout) = (
            own.members.iter().any(|own| is_adaptive(own.body)),
            [
                group.leader.0,
                solver.step.nudges.len(),
                solver.step.state.len(),
            ],
        );
        let follows_on = last_layout.replace(layout) == Some(layout) && is_adaptive;
        let has_gauges = own
            .members
            .iter()
            .any(|own| !scene.bodies[own.body].as_ref().fittings.gauges.is_empty());
        // A step's error goes as the fifth power of its length.
        let strictness = 32_f64.powi(law.halvings.into()) * (RELATIVE_TOLERANCE / law.tolerance.0);
        let system = System {
            scene,
            tracks,
            group,
            magnetic_law,
            own,
            strictness,
        };
        Passage {
            system,
            solver,
            gauges: has_gauges.then_some(gauges),
            kept,
            law,
            report,
        }
        .integrate(is_adaptive, follows_on)?;

        self.tell(scene.step_s, report);
        self.report_magnetic(magnetic_law, report);
        let (state, own) = (&self.solver.step.state, &self.workings);
        after.paces.push((group.leader, self.solver.pace));
        after
            .ties
            .extend(own.ties.iter().map(|tie| (tie.id, tie.state)));
        after.anchors.extend(
            anchored(&group).zip(
                state[own.anchors.clone()]
                    .chunks(Anchor::SIZE)
                    .map(Anchor::read_from),
            ),
        );
        let mut reached_further = false;
        // A body that is here only for its gauges keeps its free flight, so that watching it changes nothing.
        let replaces_flight = is_adaptive || own.members.len() > 1 || own.magnetic.is_active();
        for member in own
            .members
            .iter()
            .filter(|member| replaces_flight && !member.state.is_empty())
        {
            let track = &mut tracks[member.body];
            track.end.copy_from_slice(&state[member.state.clone()]);
            if track.way == Way::Coasted {
                track.way = Way::Moved;
            }
            if member.travel_m > track.reach_m {
                (track.reach_m, reached_further) = (2.0 * member.travel_m, true);
            }
        }
        Ok(reached_further)
    }

    fn gather<B: AsRef<Mechanism>>(
        &mut self,
        scene: &Scene<B>,
        tracks: &mut [Track],
        group: &Group,
        (law, magnetic_law): (&ContactLaw, &MagneticLaw),
        before: &History,
    ) {
        let (own, step) = (&mut self.workings, &mut self.solver.step);
        own.magnetic.begin(
            magnetic_law,
            group
                .interactions
                .iter()
                .map(|&(_, place)| magnetic_law.interactions[place]),
        );
        let magnetic_bodies = own
            .magnetic
            .links
            .iter()
            .map(|link| magnetic_law.links[link.place].body);
        let joined = group
            .pairs
            .iter()
            .flat_map(|pair| pair.bodies)
            .chain(group.ties.iter().flat_map(|tie| tie.1.bodies()));
        own.members.clear();
        own.members.extend(
            joined
                .chain(magnetic_bodies)
                .chain([group.leader])
                .map(|body| Member {
                    body,
                    state: 0..0,
                    links: 0..0,
                    travel_m: 0.0,
                }),
        );
        own.members.sort_unstable_by_key(|member| member.body);
        own.members.dedup_by_key(|member| member.body);
        step.state.clear();
        step.nudges.clear();
        own.loads.clear();
        for member in &mut own.members {
            let (track, context, first) = (
                &mut tracks[member.body],
                scene.context(member.body),
                step.state.len(),
            );
            if track.way == Way::Coasted {
                track.mover.begin(&context, &mut track.start);
            }
            if context.mechanism.is_immovable() {
                track.mover.locate(&context, 0.0, &track.start);
            } else {
                step.state.extend(&track.start);
                step.nudges
                    .extend((0..track.start.len()).map(|index| track.mover.nudge(index)));
            }
            (member.state, member.links) = (
                first..step.state.len(),
                own.loads.len()..own.loads.len() + track.start_links.len(),
            );
            own.loads.resize(member.links.end, Wrench::default());
        }
        let first_anchor = step.state.len();
        for id in anchored(group) {
            let Anchor { shift_m, twist_m } = recall(&before.anchors, &id);
            step.state.extend(shift_m.iter().chain(&twist_m));
        }
        own.anchors = first_anchor..step.state.len();
        step.nudges.resize(own.anchors.end, NUDGE);
        if let Some(circuits) = &own.magnetic.circuits {
            circuits.pack(&mut step.state, &mut step.nudges);
        }
        own.circuits = own.anchors.end..step.state.len();
        own.sensed_rates
            .resize(own.anchors.len() + 3 * group.pairs.len(), 0.0);

        let places = |bodies: [BodyId; 2]| {
            bodies.map(|body| own.members.partition_point(|member| member.body < body))
        };
        own.watches.clear();
        own.watches.extend(
            group
                .pairs
                .iter()
                .map(|pair| (Watch::new(pair.bodies), places(pair.bodies))),
        );
        step.state.resize(own.circuit_flows().end, 0.0);
        own.ties.clear();
        own.ties.extend(group.ties.iter().map(|&(_, id)| {
            let (mut tie, [a, b]) = (
                Tie::new(id, recall(&before.ties, &id), scene.bodies),
                id.bodies(),
            );
            (tie.is_armed, tie.members) = (!law.released.contains(&id.latch), places([a, b]));
            tie.pair = group
                .pairs
                .iter()
                .position(|pair| pair.bodies == [a.min(b), a.max(b)]);
            tie
        }));
        self.solver.pace = recall(&before.paces, &group.leader);
        self.kept.clear();
        self.gauges.readings.clear();
    }

    fn tell(&self, step_s: f64, report: &mut ContactReport) {
        let (state, own) = (&self.solver.step.state, &self.workings);
        for (index, (watch, _)) in own
            .watches
            .iter()
            .enumerate()
            .filter(|own| own.1.0.touch.max_penetration_m > 0.0)
        {
            let impulse_n_s = Vec3::from_column_slice(&state[own.impulse_of_pair(index)..][..3]);
            report.touches.push(super::Touch {
                impulse_n_s,
                ..watch.touch
            });
            report.events.extend(watch.events());
        }
        for (index, member) in own.members.iter().enumerate() {
            report.add_load(
                member.body,
                Wrench::read_from(&state[own.impulse_of_member(index)..]) * (1.0 / step_s),
            );
        }
        report.points.extend(self.kept.iter().map(|point| point.1));
        report
            .holds
            .extend(own.ties.iter().filter(|tie| tie.is_held()).map(|tie| Hold {
                latch: tie.id.latch,
                held: tie.id.body,
            }));
        report.gauges.extend(&self.gauges.readings);
    }

    fn report_magnetic(&self, law: &MagneticLaw, report: &mut ContactReport) {
        let (state, own) = (&self.solver.step.state, &self.workings);
        for (index, loaded) in own.magnetic.links.iter().enumerate() {
            let MagneticLink { body, link, .. } = law.links[loaded.place];
            let impulse = Wrench::read_from(&state[own.magnetic_impulse_of_link(index)..]);
            report
                .magnetic_loads
                .push((body, link, impulse * (1.0 / law.step_s)));
        }
        if let Some(network) = own.magnetic.final_network(law, &state[own.circuit_flows()]) {
            report.network = Some(network);
        }
    }
}

impl<B: AsRef<Mechanism>> Passage<'_, B> {
    /// A blow begins with explicit steps, unless a member is stiff by itself and so `is_adaptive`.
    fn integrate(&mut self, is_adaptive: bool, follows_on: bool) -> Result<(), StepError> {
        let tick_s = self.system.scene.step_s;
        self.solver.begin(&mut self.system, 0.0, follows_on);
        if !is_adaptive && !self.is_loaded(END) && self.system.own.circuits.is_empty() {
            self.solver.pace = Pace::default();
        }
        self.work_latches(0.0);
        self.take_notes();
        let (mut safe, share) = (
            self.system.own.safe_step,
            0.5_f64.powi(self.law.halvings.into()),
        );
        let is_magnetic = self.system.own.magnetic.is_active();
        let touches_nothing = self.system.own.watches.is_empty() && self.system.own.ties.is_empty();
        let least_limit = if is_magnetic && touches_nothing {
            MAX_MAGNETIC_SUBSTEPS
        } else {
            0
        };
        for _ in 0..self.law.max_substeps.max(least_limit) {
            let left_s = tick_s - self.solver.step.time_s;
            self.report.attempts += 1;
            let longest_s = safe
                .length_s
                .min(self.longest_for_members_s())
                .min(1.001 * tick_s);
            if !self
                .solver
                .attempt(&mut self.system, share * longest_s, left_s)
            {
                continue;
            }
            // A body that starts slowly and is pushed hard may have gone much further than its first speed said.
            let step = &self.solver.step;
            if !safe.allows(
                step.length_s,
                self.system.speed_change_m_s(&step.state, &step.trial),
            ) {
                self.solver.shorten(0.5);
                continue;
            } else if let Some(bodies) = self.system.own.too_deep {
                return Err(StepError::TooDeep { bodies });
            } else if let Some(bodies) = self.system.own.magnetic.touching {
                return Err(StepError::CoilsMeet { bodies });
            }
            let (next_safe, step_s) = (self.system.own.safe_step, self.solver.step.length_s);
            for member in self
                .system
                .own
                .members
                .iter_mut()
                .filter(|member| !member.state.is_empty())
            {
                let travel_m = self.system.tracks[member.body]
                    .travel(self.system.scene.bodies[member.body].as_ref());
                member.travel_m = member.travel_m.max(travel_m);
            }
            let crossing = self
                .system
                .own
                .watches
                .iter()
                .filter_map(|own| own.0.crossing())
                .reduce(f64::min);
            if let Some(share) = crossing
                .filter(|_| step_s > FINEST_PEAK_S)
                .or_else(|| (!self.look_within()).then_some(0.5))
            {
                self.solver.shorten(share);
                continue;
            }
            self.solver.accept();
            self.take_notes();
            safe = if self.work_latches(step_s) {
                self.system.own.safe_step
            } else {
                next_safe
            };
            if step_s == left_s {
                if !self.system.own.circuits.is_empty() {
                    // The energy that the circuits store is found from the state last sensed.
                    self.system
                        .sense(tick_s, &self.solver.step.state, END, false);
                }
                return Ok(());
            }
        }
        let own = &self.system.own;
        if own.magnetic.was_overcoupled {
            return Err(StepError::Overcoupled);
        } else if is_magnetic && !self.is_loaded(START) {
            let bodies = own
                .magnetic
                .nearest
                .unwrap_or([self.system.group.leader; 2]);
            return Err(StepError::MagneticTooFast { bodies });
        }
        let deepest = own.watches.iter().map(|own| &own.0).max_by(|a, b| {
            a.readings[START]
                .depth_m
                .total_cmp(&b.readings[START].depth_m)
        });
        let bodies = deepest
            .map(|watch| watch.touch.bodies)
            .or(own.ties.first().map(|tie| tie.id.bodies()));
        Err(bodies.map_or(
            StepError::Diverged {
                body: self.system.group.leader,
            },
            |bodies| StepError::TooStiff { bodies },
        ))
    }

    /// The longest next step that cannot miss the waves of a member's joint goal, or wear away its nutation. That is so
    /// small a turn that the tolerance of contact would not keep it.
    fn longest_for_members_s(&self) -> f64 {
        let of_member = |member: &Member| {
            let context = self.system.scene.context(member.body);
            let nutation_rad_s = self.system.tracks[member.body]
                .mover
                .nutation_rad_s(&context);
            context
                .loads
                .longest_step_s(self.solver.step.time_s)
                .min(NUTATION_STEP_RAD / nutation_rad_s)
        };
        self.system
            .own
            .members
            .iter()
            .map(of_member)
            .fold(f64::INFINITY, f64::min)
    }

    fn is_loaded(&self, instant: usize) -> bool {
        let own = &self.system.own;
        own.watches.iter().any(|own| own.0.is_touching(instant))
            || own.ties.iter().any(Tie::is_loaded)
    }

    /// Looks inside the step just attempted. Returns false, and records nothing, if it is too long to show a peak.
    fn look_within(&mut self) -> bool {
        let feels_inertia =
            |own: &Member| has_joint_gauge(self.system.scene.bodies[own.body].as_ref());
        if !self.is_loaded(START)
            && !self.is_loaded(END)
            && !self.system.own.members.iter().any(feels_inertia)
        {
            return true;
        }
        let (time_s, step_s) = (self.solver.step.time_s, self.solver.step.length_s);
        for instant in [LATE, MIDDLE] {
            let state = self.solver.within(INSTANTS[instant]);
            self.system.sense(
                time_s + INSTANTS[instant] * step_s,
                state,
                instant,
                instant == MIDDLE,
            );
        }
        let (own, bodies) = (&mut *self.system.own, self.system.scene.bodies);
        let is_coarse = own.watches.iter().any(|own| own.0.is_coarse())
            || own
                .ties
                .iter()
                .any(|tie| tie.is_coarse(tie.id.of(bodies).0));
        if is_coarse && step_s > FINEST_PEAK_S {
            return false;
        }
        let presses_harder = |pair: usize| {
            own.watches[pair].0.readings[MIDDLE].force_n > own.watches[pair].0.kept_force_n
        };
        self.kept.retain(|point| !presses_harder(point.0));
        self.kept
            .extend(own.points.iter().filter(|point| presses_harder(point.0)));
        own.watches
            .iter_mut()
            .for_each(|own| own.0.add_step(time_s, step_s));
        self.record_points(time_s + 0.5 * step_s);
        if let Some(gauges) = &mut self.gauges {
            gauges.read(
                &mut self.system,
                time_s + 0.5 * step_s,
                self.solver.within(0.5),
            );
        }
        true
    }

    /// At the state that the solver has come to.
    fn take_notes(&mut self) {
        let step = &self.solver.step;
        for Member { body, state, .. } in &self.system.own.members {
            if self.system.scene.loads[*body].keeps_joint_peaks {
                self.system.tracks[*body]
                    .mover
                    .note_joint_peaks(&step.state[state.clone()], step.time_s == 0.0);
            }
        }
        if self.gauges.is_some() || self.law.records_substeps || !self.system.own.ties.is_empty() {
            self.system.sense(step.time_s, &step.state, END, true);
            self.gauges
                .iter_mut()
                .for_each(|gauges| gauges.read(&mut self.system, step.time_s, &step.state));
        }
        self.system
            .own
            .watches
            .iter_mut()
            .for_each(|(watch, _)| watch.readings[START] = watch.readings[END]);
        if step.time_s > 0.0 {
            self.record_points(step.time_s);
        }
    }

    fn record_points(&mut self, time_s: f64) {
        if self.law.records_substeps && self.report.substeps.len() < MAX_SUBSTEP_POINTS {
            self.report
                .substeps
                .extend(self.system.own.points.iter().map(|point| (time_s, point.1)));
        }
    }

    /// Closes and opens them after a step of `step_s`. Returns whether that changed the equations.
    fn work_latches(&mut self, step_s: f64) -> bool {
        let (own, time_s, mut has_changed) =
            (&mut *self.system.own, self.solver.step.time_s, false);
        for index in 0..own.ties.len() {
            let Tie { id, pair, .. } = own.ties[index];
            let is_taken = own.ties.iter().any(|tie| {
                tie.is_held()
                    && (tie.id.latch == id.latch
                        || (tie.id.body, tie.id.port) == (id.body, id.port))
            });
            let is_touching = pair.is_some_and(|pair| own.watches[pair].0.is_touching(END));
            if let Some(kind) = own.ties[index].update(
                id.of(self.system.scene.bodies).0,
                is_touching,
                !is_taken,
                step_s,
            ) {
                self.report.events.push(own.ties[index].event(kind, time_s));
                has_changed |= kind != EventKind::Miss;
            }
        }
        if has_changed {
            self.solver.begin(&mut self.system, time_s, false);
            self.take_notes();
        }
        has_changed
    }
}
