//! Advances every body by one tick.
//!
//! A body that cannot reach another takes classical Runge-Kutta steps. Bodies that can are
//! gathered into islands, and only those are sub-stepped adaptively; and so is a jointed body that asks for it.

mod broad_phase;
mod gauges;
mod history;
mod island;
mod jointed;
mod mover;
mod report;
mod rigid;
mod system;
mod tie;
mod watch;

pub use island::MAX_SUBSTEP_POINTS;
pub use jointed::MAX_SUBSTEPS;
pub use report::{ContactEvent, ContactReport, EventKind, Extremes, GaugeReading, Hold, Sample, Touch, TouchPoint};

use crate::contact::ContactLaw;
use crate::multibody::Road;
use crate::{BodyState, LinkId, Mechanism, Vec3, Wrench};
use broad_phase::BroadPhase;
use history::History;
use island::Island;
use mover::{Scene, Track};

/// What acts on one body throughout a tick, besides contact.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    pub on_links: Vec<LinkLoad>,
    pub gravity_m_s2: Vec3,
    /// Air drag on the root link is this times its speed squared.
    pub drag_kg_m: f64,
    /// Angular momentum of rotors in the root link's axes, at the start and the end of the tick.
    pub rotor_momentum: [Vec3; 2],
    pub road: Road,
    pub bearing: Option<Bearing>,
    /// Of the world's axes about z, if they go round an orbit.
    pub orbit_rad_s: Option<f64>,
}

impl Loads {
    /// `progress` is the share of the tick that has passed.
    #[inline(always)]
    fn rotors(&self, progress: f64) -> Vec3 {
        self.rotor_momentum[0] * (1.0 - progress) + self.rotor_momentum[1] * progress
    }
}

/// An air bearing with no friction. It lets a body move along world x and y, and turn about z.
#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    /// Of the root link's origin.
    pub height_m: f64,
    /// World z, in the root link's axes.
    pub normal_link: Vec3,
}

impl Bearing {
    /// One that holds a body as it is.
    pub fn under(state: &BodyState) -> Self {
        Self { height_m: state.position().z, normal_link: state.pose.rotation.inverse() * Vec3::z() }
    }
}

/// A load on a link.
#[derive(Clone, Copy, Debug)]
pub struct LinkLoad {
    pub link: LinkId,
    /// As [`crate::contact::Collider::part`], if that is known, and otherwise zero.
    pub part: usize,
    /// From the link's centre of mass to where the wrench is about, in the link's axes.
    pub offset: Vec3,
    pub wrench: Wrench,
    pub axes: Axes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axes {
    #[default]
    World,
    /// The load turns with the link.
    Body,
}

impl LinkLoad {
    pub fn about_com(link: LinkId, wrench: Wrench, axes: Axes) -> Self {
        Self { link, part: 0, offset: Vec3::zeros(), wrench, axes }
    }

    /// In world axes about the centre of mass. `turned` takes the link's axes to the world's.
    #[inline(always)]
    fn in_world(&self, turned: impl Fn(Vec3) -> Vec3) -> Wrench {
        let Wrench { force, torque } = self.wrench;
        let wrench = if self.axes == Axes::World {
            self.wrench
        } else {
            Wrench { force: turned(force), torque: turned(torque) }
        };
        if self.offset == Vec3::zeros() { wrench } else { wrench.shifted(-turned(self.offset)) }
    }
}

/// Bodies are named by their index.
#[derive(Debug, PartialEq)]
pub enum StepError {
    /// Its state is no longer finite, or it spins too fast to follow.
    Diverged { body: usize },
    /// The contact between these two needs more sub-steps than the law allows.
    TooStiff { bodies: [usize; 2] },
    /// These two are nearly at each other's middle, where the force would change sides.
    TooDeep { bodies: [usize; 2] },
}

/// Holds scratch, and the state of friction and latches. It allocates when it is given new bodies, or more contacts than it has
/// room for, and otherwise never.
#[derive(Clone, Default)]
pub struct Stepper {
    tracks: Vec<Track>,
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
            self.tracks.extend(bodies[self.tracks.len()..].iter().map(|body| Track::new(body.as_ref())));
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
        self.tracks[body] = Track::new(mechanism);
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
        self.tracks.iter_mut().for_each(|track| track.has_flown = true);
        let touching = report.touches.iter().filter(|own| own.time_in_contact_s > 0.5 * step_s).map(|own| own.bodies);
        for body in touching.chain(report.holds.iter().map(|own| [own.latch.body, own.held])).flatten() {
            self.tracks[body].has_flown = bodies[body].as_ref().is_immovable();
        }
        for (body, track) in self.tracks.iter_mut().enumerate() {
            let may_touch = bodies.len() > 1 && (law.is_solid(body) || bodies[body].as_ref().fittings.can_mate());
            if track.has_flown && !bodies[body].as_ref().linkage.stepping.is_adaptive {
                track.fly(&scene.context(body), may_touch).ok_or(StepError::Diverged { body })?;
            } else {
                track.expect_company(&scene.context(body));
            }
        }
        self.collide(&scene, law, report)?;
        for (((track, body), loads), state) in self.tracks.iter_mut().zip(bodies).zip(loads).zip(states) {
            let velocity_before = state.velocity_world;
            track.mover.store(body.as_ref(), loads, step_s, &mut track.end, state);
            state.accel_world = (state.velocity_world - velocity_before) / step_s;
        }
        Ok(())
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
                let is_adaptive = scene.bodies[body].as_ref().linkage.stepping.is_adaptive;
                if !track.has_flown && !is_adaptive && !self.broad_phase.has_near(body) {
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
