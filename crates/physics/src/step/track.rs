//! One body's way through a tick.

use super::jointed::Jointed;
use super::mover::{Context, Mover};
use super::rigid::Rigid;
use crate::multibody::Frame;
use crate::{Link, Mechanism, Vec3};

const RESTING_REACH_M: f64 = 1e-4;
/// For what a body does between the two ends of a tick.
pub const REACH_MARGIN: f64 = 1.5;

/// How its end was found.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// It has no end yet, and its reach is a guess.
    Expected,
    /// By its mover, alone or in an island.
    Moved,
    /// In a lane, which holds its end. Its mover has not begun.
    Coasted,
}

/// What each tick asks of its mechanism. Kept here, that need not be fetched from memory.
#[derive(Clone, Copy)]
pub struct Traits {
    pub can_coast: bool,
    pub can_mate: bool,
    pub has_latches: bool,
    pub is_adaptive: bool,
    /// It is one even when it touches nothing.
    pub is_island: bool,
}

#[derive(Clone)]
pub struct Track {
    pub mover: Box<dyn Mover>,
    pub start: Vec<f64>,
    pub end: Vec<f64>,
    /// These two are kept only for a body that may touch another.
    pub start_links: Vec<Frame>,
    /// A bound on how far any of its surfaces moves.
    pub reach_m: f64,
    pub way: Way,
    /// It touched or held another in the tick before.
    pub had_company: bool,
    pub traits: Traits,
    /// For each link, how far its surfaces move per radian of turn about its centre of mass.
    pub sweeps_m: Vec<f64>,
    /// Of the root link's shapes from its origin.
    root_extent_m: Option<f64>,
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
            let mounts = mechanism
                .fittings
                .mating_mounts()
                .filter(|own| own.link.0 == index);
            let of_mounts =
                mounts.map(|own| (own.link_from_frame.translation.vector - link.mass.com_m).norm());
            link.colliders
                .iter()
                .map(|shape| shape.sweep_per_rad(link.mass.com_m))
                .chain(of_mounts)
                .reduce(f64::max)
        };
        let is_adaptive = mechanism.linkage.stepping.is_adaptive;
        let sweeps = || mechanism.links.iter().enumerate().map(sweep);
        Self {
            start: vec![0.0; mover.size()],
            end: vec![0.0; mover.size()],
            start_links: vec![Frame::default(); mechanism.links.len()],
            reach_m: 0.0,
            way: Way::Expected,
            had_company: false,
            traits: Traits {
                can_coast: mechanism.linkage.is_empty() && !mechanism.fixed,
                can_mate: mechanism.fittings.can_mate(),
                has_latches: !mechanism.fittings.latches.is_empty(),
                is_adaptive,
                is_island: is_adaptive || !mechanism.fittings.gauges.is_empty(),
            },
            sweeps_m: sweeps().map(Option::unwrap_or_default).collect(),
            root_extent_m: (mechanism.root().colliders.iter())
                .map(|own| {
                    own.link_from_shape.translation.vector.norm() + own.shape.bounding_radius()
                })
                .reduce(f64::max),
            can_meet: sweeps().map(|own| own.is_some()).collect(),
            mover,
        }
    }

    /// Sets both the start and the end to the state that the tick finds.
    fn begin(&mut self, context: &Context) {
        self.start.resize(self.mover.size_in(context), 0.0);
        self.mover.begin(context, &mut self.start);
        self.end.clone_from(&self.start);
    }

    pub fn fly(&mut self, context: &Context, may_touch: bool) -> Option<()> {
        self.way = Way::Moved;
        self.begin(context);
        self.mover.fly(context, &mut self.end)?;
        if may_touch {
            self.mover.locate(context, 0.0, &self.start);
            self.start_links.copy_from_slice(self.mover.links());
            self.mover.locate(context, context.step_s, &self.end);
            let reaches = self
                .solid_links(context.mechanism)
                .map(|(com, sweep_m, start, end)| {
                    let speed = start
                        .velocity_at(start.point(com))
                        .norm()
                        .max(end.velocity_at(end.point(com)).norm());
                    speed * context.step_s
                        + (start.omega.norm().max(end.omega.norm()) * context.step_s).min(2.0)
                            * sweep_m
                });
            self.reach_m = REACH_MARGIN * reaches.fold(self.travel(context.mechanism), f64::max);
        }
        Some(())
    }

    /// For a body that touches or holds another, and so will most likely be sub-stepped. It is taken to move as it now does:
    /// a free fall would make neighbours of all that lie beside it, and one great group of them.
    pub fn expect_company(&mut self, context: &Context) {
        self.begin(context);
        self.mover.locate(context, 0.0, &self.start);
        self.start_links.copy_from_slice(self.mover.links());
        let speeds = self
            .solid_links(context.mechanism)
            .map(|(com, sweep_m, start, _)| {
                start.velocity_at(start.point(com)).norm() + start.omega.norm() * sweep_m
            });
        (self.reach_m, self.way) = (
            RESTING_REACH_M + 2.0 * context.step_s * speeds.fold(0.0, f64::max),
            Way::Expected,
        );
    }

    /// How far its shapes reach from its root link's origin as the tick begins, if it has any.
    #[inline]
    pub fn extent_m(&self, mechanism: &Mechanism) -> Option<f64> {
        let of_others = self
            .start_links
            .iter()
            .enumerate()
            .skip(1)
            .flat_map(|(link, frame)| {
                mechanism.links[link].colliders.iter().map(|own| {
                    (frame.point(own.link_from_shape.translation.vector)
                        - self.start_links[0].origin)
                        .norm()
                        + own.shape.bounding_radius()
                })
            });
        self.root_extent_m
            .into_iter()
            .chain(of_others)
            .reduce(f64::max)
    }

    /// How far any surface, as last located, lies from where the tick found it.
    pub fn travel(&self, mechanism: &Mechanism) -> f64 {
        let travels = self
            .solid_links(mechanism)
            .map(|(com, sweep_m, start, now)| {
                (now.point(com) - start.point(com)).norm()
                    + (now.axes - start.axes).norm() * std::f64::consts::FRAC_1_SQRT_2 * sweep_m
            });
        travels.fold(0.0, f64::max)
    }

    /// Each link that can meet another: its centre of mass, its sweep, and its frame at the start and as last located.
    fn solid_links<'a>(
        &'a self,
        mechanism: &'a Mechanism,
    ) -> impl Iterator<Item = (Vec3, f64, &'a Frame, &'a Frame)> {
        let links = mechanism
            .links
            .iter()
            .zip(&self.sweeps_m)
            .zip(self.start_links.iter().zip(self.mover.links()));
        links
            .zip(&self.can_meet)
            .filter(|own| *own.1)
            .map(|(((link, &sweep_m), (start, now)), _)| (link.mass.com_m, sweep_m, start, now))
    }
}
