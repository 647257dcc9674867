//! Forces that the stepper evaluates at every stage of its integrators, without knowing what they
//! are.
//!
//! A force on one link is part of its body's equations, in free flight and in an island alike. A
//! force between several links puts their bodies into one island, whose implicit method takes its
//! Jacobian by finite differences, and so sees the force's stiffness.

use super::input::BodyContext;
use super::{ForceTarget, LoadedLink};
use crate::multibody::MovingFrame;
use crate::{BodyId, Wrench};

/// Evaluates the sub-stepped forces of a tick.
pub trait ForceLaw {
    /// Adds the wrenches of `force` to `links`, which are its targets `time_s` into the tick.
    ///
    /// The integrators also try states that they reject, and go back in time. So the result may
    /// depend on nothing but the arguments.
    fn add_wrenches(&self, force: ForceId, time_s: f64, links: &mut [LoadedLink]);
}

/// Tells a [`ForceLaw`] which of its forces is meant. The stepper only hands it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForceId {
    /// The index of a force model.
    pub model: usize,
    /// The index of one of the groups of links on which that model acts.
    pub group: usize,
}

/// A sub-stepped force that acts on one link, and depends on no other link's motion.
#[derive(Clone, Copy, Debug)]
pub struct LinkForce {
    /// The force's identity in the law.
    pub id: ForceId,
    /// Where the force acts.
    pub target: ForceTarget,
}

/// A sub-stepped force between several links, such as a spring or a tether.
#[derive(Clone, Debug)]
pub struct ForceCoupling {
    /// The force's identity in the law.
    pub id: ForceId,
    /// Where the force acts.
    pub targets: Vec<ForceTarget>,
    /// For each target, its body's place in the stepper's lists. That is the target's own `body`
    /// unless the stepper has only some of a world's bodies.
    pub bodies: Vec<BodyId>,
}

impl LinkForce {
    /// Returns the force's wrench on `link`, in world axes about the link's centre of mass.
    #[inline(always)]
    pub(super) fn wrench(&self, law: &dyn ForceLaw, time_s: f64, link: LoadedLink) -> Wrench {
        let mut links = [link];
        law.add_wrenches(self.id, time_s, &mut links);
        links[0].wrench_about_com()
    }

    /// Returns the force's wrench, in world axes about its link's centre of mass, for a body whose
    /// links are at `frames`.
    #[inline]
    pub(super) fn wrench_at(
        &self,
        context: &BodyContext,
        time_s: f64,
        frames: &[MovingFrame],
    ) -> Wrench {
        let frame = &frames[self.target.link.0];
        let link = LoadedLink::at_frame(self.target, context, time_s, frame);
        self.wrench(context.conditions.forces, time_s, link)
    }
}
