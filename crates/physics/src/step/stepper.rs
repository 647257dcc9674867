//! The order of a tick: free flight, then the islands, then the new states.

use super::broad_phase::BroadPhase;
use super::coasting::{Coasters, Start};
use super::history::History;
use super::island::Island;
use super::mover::Scene;
use super::track::{Track, Way};
use super::{ContactReport, Loads, StepError};
use crate::contact::ContactLaw;
use crate::lanes::WIDTH;
use crate::link::JointState;
use crate::magnetics::MagneticLaw;
use crate::multibody::Frame;
use crate::{BodyId, BodyState, LinkId, Mechanism, with_body_ids};
use std::sync::LazyLock;

/// Holds scratch, and the state of friction and latches. It allocates when it is given new bodies, or more contacts than it has
/// room for, and otherwise never.
#[derive(Clone, Default)]
pub struct Stepper {
    tracks: Vec<Track>,
    /// A lane for each track, used or not.
    coasters: Vec<Coasters>,
    broad_phase: BroadPhase,
    island: Island,
    /// As the last tick left it, and as the present one will.
    history: History,
    next_history: History,
}

impl Stepper {
    /// Makes room for the bodies that it has not seen. One that changes must be readmitted.
    pub fn admit(&mut self, bodies: &[impl AsRef<Mechanism>], report: &mut ContactReport) {
        if self.tracks.len() < bodies.len() {
            self.coasters
                .resize_with(bodies.len().div_ceil(WIDTH), Coasters::default);
            for (body, own) in with_body_ids(bodies).skip(self.tracks.len()) {
                let track = self.new_track(body, own.as_ref());
                self.tracks.push(track);
            }
            let colliders = bodies
                .iter()
                .flat_map(|body| &body.as_ref().links)
                .map(|link| link.colliders.len())
                .sum::<usize>();
            // A sphere in a packing touches twelve others.
            let pairs = 8 * colliders;
            let fittings = bodies.iter().map(|body| &body.as_ref().fittings);
            let fittings = fittings
                .map(|own| own.ports.len() + own.latches.len() + own.gauges.len())
                .sum();
            self.broad_phase.reserve(bodies.len(), pairs, fittings);
            self.island.reserve(&self.tracks, pairs, fittings);
            self.history.reserve(bodies.len(), pairs, fittings);
            self.next_history.reserve(bodies.len(), pairs, fittings);
            report.reserve(pairs, fittings);
        }
    }

    /// Makes room for sub-stepping the loads of that many coils and magnets.
    pub fn reserve_magnetic(&mut self, sources: usize) {
        self.island.reserve_magnetic(sources);
    }

    /// For a body that has changed, but has not grown.
    pub fn readmit(&mut self, body: BodyId, mechanism: &Mechanism) {
        self.tracks[body] = self.new_track(body, mechanism);
    }

    fn new_track(&mut self, body: BodyId, mechanism: &Mechanism) -> Track {
        let track = Track::new(mechanism);
        if track.traits.can_coast {
            self.coasters[body.0 / WIDTH].admit(body.0 % WIDTH, mechanism, track.sweeps_m[0]);
        }
        track
    }

    /// For a body that was put elsewhere, or deleted: it is no longer stuck or latched to anything.
    pub fn let_go(&mut self, body: BodyId) {
        self.history.forget(body);
    }

    /// A whole tick with no sub-stepped magnetic loads. On an error `states` is unchanged.
    pub fn step(
        &mut self,
        bodies: &[impl AsRef<Mechanism>],
        loads: &[Loads],
        law: &ContactLaw,
        step_s: f64,
        states: &mut [BodyState],
        report: &mut ContactReport,
    ) -> Result<(), StepError> {
        static NO_MAGNETICS: LazyLock<MagneticLaw> = LazyLock::new(MagneticLaw::default);
        self.admit(bodies, report);
        self.attempt(
            &Scene {
                bodies,
                loads,
                states,
                step_s,
            },
            law,
            &NO_MAGNETICS,
            report,
        )?;
        self.commit(bodies, loads, step_s, states);
        Ok(())
    }

    /// Finds where the tick ends, for bodies that have been admitted. It may be tried again, until it is committed.
    #[inline]
    pub fn attempt(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        law: &ContactLaw,
        magnetic: &MagneticLaw,
        report: &mut ContactReport,
    ) -> Result<(), StepError> {
        let step_s = scene.step_s;
        let magnetic_pairs = magnetic
            .interactions
            .iter()
            .map(|interaction| magnetic.bodies_of(interaction));
        let touching = report
            .touches
            .iter()
            .filter(|own| own.time_in_contact_s > 0.5 * step_s)
            .map(|own| own.bodies);
        for body in touching
            .chain(report.holds.iter().map(|own| [own.latch.body, own.held]))
            .chain(magnetic_pairs)
            .flatten()
        {
            self.tracks[body].had_company = !scene.bodies[body].as_ref().is_immovable();
        }
        let may_meet = self.fly(scene, law)?;
        if may_meet || !magnetic.interactions.is_empty() {
            self.collide(scene, law, magnetic, report)
        } else {
            report.clear();
            self.next_history.clear();
            Ok(())
        }
    }

    /// A link's frame as the tick begins. Ask before the tick is attempted.
    pub fn link_at_start(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        body: BodyId,
        link: LinkId,
    ) -> Frame {
        if link == LinkId::ROOT {
            return Frame::from(&scene.states[body].root());
        }
        self.tracks[body].expect_company(&scene.context(body));
        self.tracks[body].start_links[link.0]
    }

    /// A link's frame where the last attempt left it.
    pub fn link_at_end(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        body: BodyId,
        link: LinkId,
    ) -> Frame {
        let track = &mut self.tracks[body];
        if track.way == Way::Coasted {
            let mut landed = BodyState {
                pose: scene.states[body].pose,
                ..BodyState::default()
            };
            self.coasters[body.0 / WIDTH].land(body.0 % WIDTH, &mut landed);
            return Frame::from(&landed.root());
        }
        track
            .mover
            .locate(&scene.context(body), scene.step_s, &track.end);
        track.mover.links()[link.0]
    }

    /// By axis, the greatest position and velocity in the last tick, for a body whose loads ask to keep them.
    pub fn joint_peaks(&self, body: BodyId) -> &[JointState] {
        self.tracks[body].mover.joint_peaks()
    }

    /// Takes `states` to where the last attempt ended. It must have succeeded, with these same arguments.
    #[inline]
    pub fn commit(
        &mut self,
        bodies: &[impl AsRef<Mechanism>],
        loads: &[Loads],
        step_s: f64,
        states: &mut [BodyState],
    ) {
        std::mem::swap(&mut self.history, &mut self.next_history);
        let per_step = 1.0 / step_s;
        for (body, (track, state)) in with_body_ids(self.tracks.iter_mut().zip(states)) {
            let velocity_before = state.velocity_world;
            match track.way {
                Way::Coasted => self.coasters[body.0 / WIDTH].land(body.0 % WIDTH, state),
                _ => track.mover.store(
                    bodies[body].as_ref(),
                    &loads[body],
                    step_s,
                    &mut track.end,
                    state,
                ),
            }
            state.accel_world = (state.velocity_world - velocity_before) * per_step;
        }
    }

    /// Each body as if it were alone. Returns whether any may be in an island.
    fn fly(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        law: &ContactLaw,
    ) -> Result<bool, StepError> {
        let (is_alone, mut may_meet) = (scene.bodies.len() == 1, false);
        let may_touch = |body: BodyId, track: &Track| {
            !is_alone && (law.is_solid(body) || track.traits.can_mate)
        };
        for (first, (tracks, coasters)) in (0..)
            .step_by(WIDTH)
            .zip(self.tracks.chunks_mut(WIDTH).zip(&mut self.coasters))
        {
            let (mut start, mut has_boarded) = (Start::AT_REST, false);
            for (lane, track) in tracks.iter_mut().enumerate() {
                let body = BodyId(first + lane);
                may_meet |= may_touch(body, track) || track.traits.is_island || track.had_company;
                if std::mem::take(&mut track.had_company) || track.traits.is_adaptive {
                    track.expect_company(&scene.context(body));
                } else if track.traits.can_coast
                    && coasters.board(lane, &scene.loads[body], &scene.states[body], &mut start)
                {
                    (track.way, has_boarded) = (Way::Coasted, true);
                } else {
                    track
                        .fly(&scene.context(body), may_touch(body, track))
                        .ok_or(StepError::Diverged { body })?;
                }
            }
            if !has_boarded {
                continue;
            }
            coasters.fly(&start, scene.step_s);
            for (lane, track) in tracks
                .iter_mut()
                .enumerate()
                .filter(|own| own.1.way == Way::Coasted)
            {
                let body = BodyId(first + lane);
                let Some(reach_m) = coasters.reach_m(lane) else {
                    track
                        .fly(&scene.context(body), may_touch(body, track))
                        .ok_or(StepError::Diverged { body })?;
                    continue;
                };
                track.reach_m = reach_m;
                if may_touch(body, track) {
                    track.start_links[0] = (&scene.states[body].root()).into();
                }
            }
        }
        Ok(may_meet)
    }

    /// Replaces the free flight of every body that may touch another.
    fn collide(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        law: &ContactLaw,
        magnetic: &MagneticLaw,
        report: &mut ContactReport,
    ) -> Result<(), StepError> {
        let is_magnetic = |body: BodyId| {
            magnetic
                .interactions
                .iter()
                .any(|each| magnetic.bodies_of(each).contains(&body))
        };
        loop {
            report.clear();
            self.next_history.clear();
            self.broad_phase
                .find(scene, &self.tracks, (law, magnetic), &self.history);
            let mut reached_further = false;
            for (body, track) in with_body_ids(&mut self.tracks) {
                if track.way == Way::Expected
                    && !track.traits.is_adaptive
                    && !self.broad_phase.has_near(body)
                    && !is_magnetic(body)
                {
                    track
                        .fly(&scene.context(body), true)
                        .ok_or(StepError::Diverged { body })?;
                    reached_further = true;
                }
            }
            if reached_further {
                continue;
            }
            for group in self.broad_phase.groups() {
                // Knocked beyond its reach, a body may have passed one that was left out.
                let histories = (&self.history, &mut self.next_history);
                reached_further |= self.island.advance(
                    (scene, law, magnetic),
                    &mut self.tracks,
                    group,
                    histories,
                    report,
                )?;
            }
            if !reached_further {
                self.next_history.sort();
                report.events.sort_unstable_by(|a, b| {
                    a.after_s
                        .total_cmp(&b.after_s)
                        .then(a.bodies.cmp(&b.bodies))
                });
                report
                    .gauges
                    .sort_unstable_by_key(|own| (own.body, own.gauge));
                return Ok(());
            }
        }
    }
}
