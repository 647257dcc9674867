//! What the stepper needs of a body, rigid or jointed.

use super::Loads;
use super::jointed::Jointed;
use super::rigid::Rigid;
use crate::multibody::Frame;
use crate::{BodyState, Link, Mechanism, Vec3, Wrench};

/// In metres, radians and their rates: far below any depth or slip speed, and far above rounding.
pub const NUDGE: f64 = 1e-9;
const RESTING_REACH_M: f64 = 1e-4;

/// Every body as a tick finds it.
pub struct Scene<'a, B> {
    pub bodies: &'a [B],
    pub loads: &'a [Loads],
    pub states: &'a [BodyState],
    pub step_s: f64,
}

/// One body as a tick finds it.
pub struct Context<'a> {
    pub mechanism: &'a Mechanism,
    pub loads: &'a Loads,
    pub state: &'a BodyState,
    pub step_s: f64,
}

impl<'a, B: AsRef<Mechanism>> Scene<'a, B> {
    pub fn context(&self, body: usize) -> Context<'a> {
        Context {
            mechanism: self.bodies[body].as_ref(),
            loads: &self.loads[body],
            state: &self.states[body],
            step_s: self.step_s,
        }
    }
}

/// The error of a sub-step in one body, and the speed to judge it by.
pub struct Deviation {
    pub position: f64,
    pub speed_error: f64,
    pub speed: f64,
}

/// A body's equations of motion, over a state `y` whose layout is its own. Times count from the start of the tick.
pub trait Mover: dyn_clone::DynClone + Send + Sync {
    fn size(&self) -> usize;
    fn begin(&mut self, context: &Context, y: &mut [f64]);
    /// Through the whole tick, touching nothing. `None` if the motion cannot be followed.
    fn fly(&mut self, context: &Context, y: &mut [f64]) -> Option<()>;
    fn locate(&mut self, context: &Context, time_s: f64, y: &[f64]);
    /// As last located.
    fn links(&self) -> &[Frame];
    /// For the `y` last located. `contact` has a load for each link, in world axes about its centre of mass.
    fn rates(&mut self, context: &Context, time_s: f64, y: &[f64], contact: &[Wrench], rates: &mut [f64]);
    fn deviation(&self, y: &[f64], error: &[f64]) -> Deviation;
    /// A small change to that entry of `y`, for taking differences.
    fn nudge(&self, _index: usize) -> f64 {
        NUDGE
    }
    fn store(&mut self, mechanism: &Mechanism, loads: &Loads, step_s: f64, y: &mut [f64], state: &mut BodyState);
}

dyn_clone::clone_trait_object!(Mover);

/// One body's way through a tick.
#[derive(Clone)]
pub struct Track {
    pub mover: Box<dyn Mover>,
    pub start: Vec<f64>,
    pub end: Vec<f64>,
    /// These two are kept only for a body that may touch another.
    pub start_links: Vec<Frame>,
    /// A bound on how far any of its surfaces moves.
    pub reach_m: f64,
    /// If not, it has no end yet, and its reach is a guess.
    pub has_flown: bool,
    /// For each link, how far its surfaces move per radian of turn about its centre of mass.
    pub sweeps_m: Vec<f64>,
    /// For each link, whether it has a shape, a port or a latch.
    can_meet: Vec<bool>,
}

impl Track {
    pub fn new(mechanism: &Mechanism) -> Self {
        let mover: Box<dyn Mover> = if mechanism.linkage.is_empty() {
            Box::new(Rigid::new(mechanism))
        } else {
            Box::new(Jointed::new(mechanism))
        };
        let sweep = |(index, link): (usize, &Link)| {
            let mounts = mechanism.fittings.mating_mounts().filter(|own| own.link.0 == index);
            let of_mounts = mounts.map(|own| (own.link_from_frame.translation.vector - link.mass.com_m).norm());
            link.colliders.iter().map(|shape| shape.sweep_per_rad(link.mass.com_m)).chain(of_mounts).reduce(f64::max)
        };
        let sweeps = || mechanism.links.iter().enumerate().map(sweep);
        Self {
            start: vec![0.0; mover.size()],
            end: vec![0.0; mover.size()],
            start_links: vec![Frame::default(); mechanism.links.len()],
            reach_m: 0.0,
            has_flown: false,
            sweeps_m: sweeps().map(Option::unwrap_or_default).collect(),
            can_meet: sweeps().map(|own| own.is_some()).collect(),
            mover,
        }
    }

    pub fn fly(&mut self, context: &Context, may_touch: bool) -> Option<()> {
        self.has_flown = true;
        self.mover.begin(context, &mut self.start);
        self.end.copy_from_slice(&self.start);
        self.mover.fly(context, &mut self.end)?;
        if may_touch {
            self.mover.locate(context, 0.0, &self.start);
            self.start_links.copy_from_slice(self.mover.links());
            self.mover.locate(context, context.step_s, &self.end);
            let reaches = self.solid_links(context.mechanism).map(|(com, sweep_m, start, end)| {
                let speed = start.velocity_at(start.point(com)).norm().max(end.velocity_at(end.point(com)).norm());
                speed * context.step_s + (start.omega.norm().max(end.omega.norm()) * context.step_s).min(2.0) * sweep_m
            });
            self.reach_m = 1.5 * reaches.fold(self.travel(context.mechanism), f64::max);
        }
        Some(())
    }

    /// For a body that touches or holds another, and so will most likely be sub-stepped. It is taken to move as it now does:
    /// a free fall would make neighbours of all that lie beside it, and one great group of them.
    pub fn expect_company(&mut self, context: &Context) {
        self.mover.begin(context, &mut self.start);
        self.end.copy_from_slice(&self.start);
        self.mover.locate(context, 0.0, &self.start);
        self.start_links.copy_from_slice(self.mover.links());
        let speeds = self
            .solid_links(context.mechanism)
            .map(|(com, sweep_m, start, _)| start.velocity_at(start.point(com)).norm() + start.omega.norm() * sweep_m);
        (self.reach_m, self.has_flown) = (RESTING_REACH_M + 2.0 * context.step_s * speeds.fold(0.0, f64::max), false);
    }

    /// How far any surface, as last located, lies from where the tick found it.
    pub fn travel(&self, mechanism: &Mechanism) -> f64 {
        let travels = self.solid_links(mechanism).map(|(com, sweep_m, start, now)| {
            (now.point(com) - start.point(com)).norm()
                + (now.axes - start.axes).norm() * std::f64::consts::FRAC_1_SQRT_2 * sweep_m
        });
        travels.fold(0.0, f64::max)
    }

    /// Each link that can meet another: its centre of mass, its sweep, and its frame at the start and as last located.
    fn solid_links<'a>(&'a self, mechanism: &'a Mechanism) -> impl Iterator<Item = (Vec3, f64, &'a Frame, &'a Frame)> {
        let links = mechanism.links.iter().zip(&self.sweeps_m).zip(self.start_links.iter().zip(self.mover.links()));
        links
            .zip(&self.can_meet)
            .filter(|own| *own.1)
            .map(|(((link, &sweep_m), (start, now)), _)| (link.mass.com_m, sweep_m, start, now))
    }
}
