//! What the stepper is given for one tick.

use super::{BodyLoads, ForceCoupling, ForceId, ForceLaw, LoadedLink};
use crate::contact::ContactLaw;
use crate::magnetics::MagneticLaw;
use crate::orbit::WorldFrame;
use crate::{BodyId, BodyState, Mechanism};
use std::sync::LazyLock;

/// What all bodies share during one tick: its length, the world's frame, and the laws that are
/// evaluated inside the sub-steps.
#[derive(Clone, Copy)]
pub struct StepConditions<'a> {
    /// The length of the tick.
    pub step_s: f64,
    /// The frame that the states are in. The stepper applies its uniform gravity. The terms of an
    /// orbit depend on the motion, so they must come through `forces`.
    pub frame: WorldFrame,
    /// The materials of the bodies, and the limits on the sub-steps of an island.
    pub contact: &'a ContactLaw,
    /// The magnetic loads that change too fast to be held over the tick.
    pub magnetic: &'a MagneticLaw,
    /// The law of every [`super::LinkForce`] and [`ForceCoupling`].
    pub forces: &'a dyn ForceLaw,
    /// The sub-stepped forces that act between several links.
    pub couplings: &'a [ForceCoupling],
}

struct NoForces;

impl ForceLaw for NoForces {
    fn add_wrenches(&self, _: ForceId, _: f64, _: &mut [LoadedLink]) {}
}

impl StepConditions<'_> {
    /// Returns the conditions of a tick in an inertial frame with no gravity, where nothing
    /// collides and no force is sub-stepped.
    #[inline]
    pub fn new(step_s: f64) -> Self {
        static NO_LAWS: LazyLock<(ContactLaw, MagneticLaw)> = LazyLock::new(Default::default);
        let (contact, magnetic) = &*NO_LAWS;
        Self {
            step_s,
            frame: WorldFrame::default(),
            contact,
            magnetic,
            forces: &NoForces,
            couplings: &[],
        }
    }
}

/// A list of bodies, each of which has a mechanism.
///
/// The stepper is not generic over the list, so all of it is compiled and optimised in this crate.
pub trait Mechanisms {
    /// Returns the mechanism of a body.
    fn mechanism(&self, body: BodyId) -> &Mechanism;
}

impl<B: AsRef<Mechanism>> Mechanisms for Vec<B> {
    fn mechanism(&self, body: BodyId) -> &Mechanism {
        self[body.0].as_ref()
    }
}

impl<B: AsRef<Mechanism>> Mechanisms for &[B] {
    fn mechanism(&self, body: BodyId) -> &Mechanism {
        self[body.0].as_ref()
    }
}

/// Every body as a tick begins. The three lists have an entry for each body.
pub struct StepInput<'a> {
    /// What each body is made of.
    pub bodies: &'a dyn Mechanisms,
    /// What acts on each body alone.
    pub loads: &'a [BodyLoads],
    /// Where each body is, and how it moves.
    pub states: &'a [BodyState],
    /// What all bodies share.
    pub conditions: &'a StepConditions<'a>,
}

/// One body as a tick begins.
pub struct BodyContext<'a> {
    /// The body's index in the stepper's lists.
    pub body: BodyId,
    /// What the body is made of.
    pub mechanism: &'a Mechanism,
    /// What acts on the body alone.
    pub loads: &'a BodyLoads,
    /// Where the body is, and how it moves.
    pub state: &'a BodyState,
    /// What all bodies share.
    pub conditions: &'a StepConditions<'a>,
}

impl<'a> StepInput<'a> {
    #[inline]
    pub(super) fn mechanism(&self, body: BodyId) -> &'a Mechanism {
        self.bodies.mechanism(body)
    }

    #[inline]
    pub(super) fn context(&self, body: BodyId) -> BodyContext<'a> {
        BodyContext {
            body,
            mechanism: self.mechanism(body),
            loads: &self.loads[body],
            state: &self.states[body],
            conditions: self.conditions,
        }
    }
}
