//! A latch and a port that are near each other: the pull and the hold between them, and when it closes and opens.

use super::report::{ContactEvent, EventKind};
use super::safe_step::SafeStep;
use super::watch::{END, START, may_miss_peak};
use crate::contact::{Latch, LatchId, Port};
use crate::multibody::{Attachment, Bushing, Frame, SpringDamper};
use crate::{BodyId, LinkId, Mechanism, Pose, Wrench};

/// A port that missed is taken once it has been within every limit for this long. A bounce passes through rest sooner.
const SETTLE_S: f64 = 0.5;
/// In a sub-step a port moves by its gap and at most this share of the offset that its latch allows.
const TRAVEL_SHARE: f64 = 0.05;
/// A break is found to this share of its load.
const BREAK_MARGIN: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TieId {
    pub latch: LatchId,
    pub body: BodyId,
    pub port: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TieState {
    #[default]
    Open,
    /// With how long it has now been within the limits.
    Missed(f64),
    /// With the port's pose at capture, from the latch. Holding it just there adds no energy.
    Held(Pose),
    /// It stays so until the port has left.
    Broken,
}

#[derive(Clone, Copy)]
pub struct Tie {
    pub id: TieId,
    pub state: TieState,
    pub is_armed: bool,
    /// The members that have the latch and the port, and the pair of the two if that is near.
    pub members: [usize; 2],
    pub pair: Option<usize>,
    rates: [SpringDamper; 2],
    /// These two are as last sensed. The load is on the port, about its origin.
    pub frames: [Frame; 2],
    pub load: Wrench,
    /// The hold's force and torque at each instant of the sub-step, and the greatest so far.
    strains: [[f64; 4]; 2],
    peaks: [f64; 2],
}

impl TieId {
    pub fn bodies(&self) -> [BodyId; 2] {
        [self.latch.body, self.body]
    }

    pub fn of<'a>(&self, bodies: &'a [impl AsRef<Mechanism>]) -> (&'a Latch, &'a Port) {
        let [own, other] = self.bodies().map(|body| &bodies[body].as_ref().fittings);
        (&own.latches[self.latch.latch], &other.ports[self.port])
    }
}

impl Tie {
    pub fn new(id: TieId, state: TieState, bodies: &[impl AsRef<Mechanism>]) -> Self {
        let (latch, port) = id.of(bodies);
        let ends = [
            (id.latch.body, latch.mount.link),
            (id.body, port.mount.link),
        ]
        .map(|(body, link)| (bodies[body].as_ref(), link));
        let per_inertia = |(own, link): (&Mechanism, LinkId)| match own.links[link.0]
            .mass
            .inertia_kg_m2
            .trace()
        {
            trace if trace > 0.0 && !own.is_still(link) => 3.0 / trace,
            _ => 0.0,
        };
        let rates = |stiffness: f64, per_mass: f64| SpringDamper {
            stiffness,
            damping: 2.0 * latch.damping_ratio * (stiffness / per_mass.max(1e-12)).sqrt(),
        };
        let rates = [
            rates(
                latch.stiffness_n_m,
                ends.iter().map(|end| 1.0 / end.0.mass_kg()).sum(),
            ),
            rates(
                latch.angular_stiffness_n_m_rad,
                ends.into_iter().map(per_inertia).sum(),
            ),
        ];
        let (frames, load, strains, peaks) = Default::default();
        Self {
            id,
            state,
            is_armed: true,
            members: [0; 2],
            pair: None,
            rates,
            frames,
            load,
            strains,
            peaks,
        }
    }

    pub fn is_held(&self) -> bool {
        matches!(self.state, TieState::Held(_))
    }

    pub fn is_loaded(&self) -> bool {
        self.is_held() || self.load != Wrench::default()
    }

    /// Limits `safe_step` so that the port cannot pass the latch unseen.
    pub fn sense(
        &mut self,
        latch: &Latch,
        frames: [Frame; 2],
        instant: usize,
        safe_step: &mut SafeStep,
    ) {
        let mut hold = Wrench::default();
        if let TieState::Held(latch_from_port) = &self.state {
            let (ends, [linear, angular]) = (
                [Attachment {
                    link: LinkId::ROOT,
                    link_from_frame: Pose::identity(),
                }; 2],
                self.rates,
            );
            let bushing = Bushing {
                ends,
                linear: [linear; 3],
                twist: angular,
                swing: angular,
            };
            hold = bushing.load(&[frames[0].carried(latch_from_port), frames[1]]);
        }
        (self.strains[0][instant], self.strains[1][instant]) =
            (hold.force.norm(), hold.torque.norm());
        let pull = latch
            .magnet
            .as_ref()
            .filter(|_| self.is_armed)
            .map(|magnet| magnet.pull(&frames));
        (self.frames, self.load) = (frames, hold + pull.unwrap_or_default());
        let (outside_m, least_m) = (
            self.offset_m() - latch.max_offset_m,
            TRAVEL_SHARE * latch.max_offset_m,
        );
        let of_magnet_m = latch.magnet.as_ref().map_or(f64::MAX, |own| {
            (self.offset_m() - latch.reach_m()).max(0.5 * own.range_m)
        });
        if self.is_armed && !self.is_held() {
            safe_step.limit(
                outside_m.max(least_m).min(of_magnet_m),
                least_m,
                self.speed_m_s(),
            );
        }
    }

    /// Whether the sub-step is too long to show a peak of the hold, or the moment at which it breaks.
    pub fn is_coarse(&self, latch: &Latch) -> bool {
        let is_past = |instant: usize, share: f64| self.is_overloaded(latch, instant, share);
        // A torque of next to nothing is only rounding.
        let has_peak = |kind: usize| {
            self.strains[kind][END] > 1e-6 && may_miss_peak(self.strains[kind], self.peaks[kind])
        };
        self.is_held()
            && (has_peak(0)
                || has_peak(1)
                || !is_past(START, 1.0) && (1..=END).any(|own| is_past(own, 1.0 + BREAK_MARGIN)))
    }

    /// After a sub-step of `step_s`, with its end last sensed. Returns what happened, if anything did.
    pub fn update(
        &mut self,
        latch: &Latch,
        is_touching: bool,
        is_free: bool,
        step_s: f64,
    ) -> Option<EventKind> {
        for (strains, peak) in self.strains.iter_mut().zip(&mut self.peaks) {
            *peak = if step_s > 0.0 {
                strains.iter().copied().fold(*peak, f64::max)
            } else {
                0.0
            };
            strains[START] = strains[END];
        }
        let is_there = self.offset_m() <= latch.max_offset_m;
        let is_fit = self.speed_m_s() <= latch.max_speed_m_s
            && latch.angle_rad(&self.frames) <= latch.max_angle_rad;
        let may_close = is_free && (is_touching || !latch.needs_touch);
        let held =
            || TieState::Held(self.frames[0].state().pose.inverse() * self.frames[1].state().pose);
        let (state, event) = match self.state {
            TieState::Held(_) if !self.is_armed => (TieState::Open, Some(EventKind::Release)),
            TieState::Held(_) if self.is_overloaded(latch, END, 1.0) => {
                (TieState::Broken, Some(EventKind::Break))
            }
            TieState::Held(_) => (self.state, None),
            _ if !is_there || !self.is_armed => (TieState::Open, None),
            TieState::Open if may_close && is_fit => (held(), Some(EventKind::Capture)),
            TieState::Open if may_close => (TieState::Missed(0.0), Some(EventKind::Miss)),
            TieState::Missed(_) if !is_fit => (TieState::Missed(0.0), None),
            TieState::Missed(fit_s) if may_close && fit_s >= SETTLE_S => {
                (held(), Some(EventKind::Capture))
            }
            TieState::Missed(fit_s) => (TieState::Missed(fit_s + step_s), None),
            TieState::Open | TieState::Broken => (self.state, None),
        };
        self.state = state;
        event
    }

    pub fn event(&self, kind: EventKind, after_s: f64) -> ContactEvent {
        ContactEvent {
            kind,
            after_s,
            bodies: self.id.bodies(),
            latch: Some(self.id.latch.latch),
            speed_m_s: self.speed_m_s(),
        }
    }

    fn is_overloaded(&self, latch: &Latch, instant: usize, share: f64) -> bool {
        let mut limits = [latch.break_force_n, latch.break_torque_n_m]
            .into_iter()
            .zip(&self.strains);
        limits.any(|(limit, strains)| limit.is_some_and(|limit| strains[instant] > share * limit))
    }

    fn offset_m(&self) -> f64 {
        (self.frames[1].origin - self.frames[0].origin).norm()
    }

    fn speed_m_s(&self) -> f64 {
        (self.frames[1].velocity - self.frames[0].velocity_at(self.frames[1].origin)).norm()
    }
}
