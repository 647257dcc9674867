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
use crate::{BodyState, Mechanism};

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
            self.coasters.resize_with(bodies.len().div_ceil(WIDTH), Coasters::default);
            for (body, own) in bodies.iter().enumerate().skip(self.tracks.len()) {
                let track = self.new_track(body, own.as_ref());
                self.tracks.push(track);
            }
            let colliders =
                bodies.iter().flat_map(|body| &body.as_ref().links).map(|link| link.colliders.len()).sum::<usize>();
            // A sphere in a packing touches twelve others.
            let pairs = 8 * colliders;
            let fittings = bodies.iter().map(|body| &body.as_ref().fittings);
            let fittings = fittings.map(|own| own.ports.len() + own.latches.len() + own.gauges.len()).sum();
            self.broad_phase.reserve(bodies.len(), pairs, fittings);
            self.island.reserve(&self.tracks, pairs, fittings);
            self.history.reserve(bodies.len(), pairs, fittings);
            self.next_history.reserve(bodies.len(), pairs, fittings);
            report.reserve(pairs, fittings);
        }
    }

    /// For a body that has changed, but has not grown.
    pub fn readmit(&mut self, body: usize, mechanism: &Mechanism) {
        self.tracks[body] = self.new_track(body, mechanism);
    }

    fn new_track(&mut self, body: usize, mechanism: &Mechanism) -> Track {
        let track = Track::new(mechanism);
        if track.traits.can_coast {
            self.coasters[body / WIDTH].admit(body % WIDTH, mechanism, track.sweeps_m[0]);
        }
        track
    }

    /// For a body that was put elsewhere, or deleted: it is no longer stuck or latched to anything.
    pub fn let_go(&mut self, body: usize) {
        self.history.forget(body);
    }

    /// On an error `states` is unchanged.
    pub fn step(
        &mut self,
        bodies: &[impl AsRef<Mechanism>],
        loads: &[Loads],
        law: &ContactLaw,
        step_s: f64,
        states: &mut [BodyState],
        report: &mut ContactReport,
    ) -> Result<(), StepError> {
        self.admit(bodies, report);
        let scene = Scene { bodies, loads, states, step_s };
        let touching = report.touches.iter().filter(|own| own.time_in_contact_s > 0.5 * step_s).map(|own| own.bodies);
        for body in touching.chain(report.holds.iter().map(|own| [own.latch.body, own.held])).flatten() {
            self.tracks[body].had_company = !bodies[body].as_ref().is_immovable();
        }
        let may_meet = self.fly(&scene, law)?;
        if may_meet {
            self.collide(&scene, law, report)?;
        } else {
            report.clear();
            self.history.clear();
        }
        let per_step = 1.0 / step_s;
        for (body, (track, state)) in self.tracks.iter_mut().zip(states).enumerate() {
            let velocity_before = state.velocity_world;
            match track.way {
                Way::Coasted => self.coasters[body / WIDTH].land(body % WIDTH, state),
                _ => track.mover.store(bodies[body].as_ref(), &loads[body], step_s, &mut track.end, state),
            }
            state.accel_world = (state.velocity_world - velocity_before) * per_step;
        }
        Ok(())
    }

    /// Each body as if it were alone. Returns whether any may be in an island.
    fn fly(&mut self, scene: &Scene<impl AsRef<Mechanism>>, law: &ContactLaw) -> Result<bool, StepError> {
        let (is_alone, mut may_meet) = (scene.bodies.len() == 1, false);
        let may_touch = |body: usize, track: &Track| !is_alone && (law.is_solid(body) || track.traits.can_mate);
        for (first, (tracks, coasters)) in
            (0..).step_by(WIDTH).zip(self.tracks.chunks_mut(WIDTH).zip(&mut self.coasters))
        {
            let (mut start, mut has_boarded) = (Start::AT_REST, false);
            for (lane, track) in tracks.iter_mut().enumerate() {
                let body = first + lane;
                may_meet |= may_touch(body, track) || track.traits.is_island || track.had_company;
                if std::mem::take(&mut track.had_company) || track.traits.is_adaptive {
                    track.expect_company(&scene.context(body));
                } else if track.traits.can_coast
                    && coasters.board(lane, &scene.loads[body], &scene.states[body], &mut start)
                {
                    (track.way, has_boarded) = (Way::Coasted, true);
                } else {
                    track.fly(&scene.context(body), may_touch(body, track)).ok_or(StepError::Diverged { body })?;
                }
            }
            if !has_boarded {
                continue;
            }
            coasters.fly(&start, scene.step_s);
            for (lane, track) in tracks.iter_mut().enumerate().filter(|own| own.1.way == Way::Coasted) {
                let body = first + lane;
                track.reach_m =
                    Some(coasters.reach_m.0[lane]).filter(|own| *own < 1e140).ok_or(StepError::Diverged { body })?;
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
        report: &mut ContactReport,
    ) -> Result<(), StepError> {
        loop {
            report.clear();
            self.next_history.clear();
            self.broad_phase.find(scene, &self.tracks, law, &self.history);
            let mut reached_further = false;
            for (body, track) in self.tracks.iter_mut().enumerate() {
                if track.way == Way::Expected && !track.traits.is_adaptive && !self.broad_phase.has_near(body) {
                    track.fly(&scene.context(body), true).ok_or(StepError::Diverged { body })?;
                    reached_further = true;
                }
            }
            if reached_further {
                continue;
            }
            for group in self.broad_phase.groups() {
                // Knocked beyond its reach, a body may have passed one that was left out.
                let histories = (&self.history, &mut self.next_history);
                reached_further |= self.island.advance((scene, law), &mut self.tracks, group, histories, report)?;
            }
            if !reached_further {
                self.next_history.sort();
                std::mem::swap(&mut self.history, &mut self.next_history);
                report.events.sort_unstable_by(|a, b| a.after_s.total_cmp(&b.after_s).then(a.bodies.cmp(&b.bodies)));
                report.gauges.sort_unstable_by_key(|own| (own.body, own.gauge));
                return Ok(());
            }
        }
    }
}
