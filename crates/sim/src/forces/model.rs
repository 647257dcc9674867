//! The trait that every force model implements.

use super::{LinkSelection, LoadedLink};
use lodestone_model::{FacilityPart, World};
use lodestone_physics::MassProperties;
use lodestone_physics::orbit::WorldFrame;

/// A law that puts forces and torques on links.
///
/// A model first [selects](Self::select) one or more *groups* of links. It is then
/// [applied](Self::apply) to each group in turn: it reads how those links move, and adds wrenches
/// to them. Air drag has a group of one link for each body; a tether has one group of two.
///
/// A model is cloned with the simulation, so derive `Clone` for it.
///
/// ```
/// use lodestone_model::World;
/// use lodestone_sim::{Evaluation, ForceContext, ForceModel, LinkSelection, LoadedLink};
///
/// /// A spring of no length between the centres of mass of two bodies.
/// #[derive(Clone)]
/// struct Spring {
///     stiffness_n_m: f64,
/// }
///
/// impl ForceModel for Spring {
///     fn name(&self) -> &str {
///         "spring"
///     }
///
///     fn evaluation(&self) -> Evaluation {
///         Evaluation::SubStepped
///     }
///
///     fn select(&self, _world: &World, selection: &mut LinkSelection) {
///         selection.add_group(["chaser", "target"]);
///     }
///
///     fn apply(&self, _context: &ForceContext, links: &mut [LoadedLink]) {
///         let pull = (links[1].position() - links[0].position()) * self.stiffness_n_m;
///         links[0].add_force(pull);
///         links[1].add_force(-pull);
///     }
/// }
/// ```
pub trait ForceModel: dyn_clone::DynClone + Send + Sync {
    /// Returns the name by which errors refer to the model.
    fn name(&self) -> &str;

    /// Returns how often the model must be applied. It is asked once, when the model is added.
    fn evaluation(&self) -> Evaluation;

    /// Chooses the groups of links that the model acts on.
    ///
    /// It is called when the model is added, and again after a body is spawned or deleted or a
    /// setting changes.
    fn select(&self, world: &World, selection: &mut LinkSelection);

    /// Adds the model's wrenches to one group. `links` are in the order in which they were
    /// selected, and must stay in it.
    ///
    /// The integrators also try states that they reject, and go back in time. So the result may
    /// depend on nothing but the model and the arguments.
    fn apply(&self, context: &ForceContext, links: &mut [LoadedLink]);
}

dyn_clone::clone_trait_object!(ForceModel);

/// How often a force model is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluation {
    /// The model is applied once, to the state in which a tick begins, and its wrenches are held
    /// over the tick. That is the cheapest, and suits a force that hardly changes within a tick. A
    /// spring that is held gains energy.
    Held,
    /// The model is applied at every stage of the error-controlled integrators, so the motion does
    /// not depend on the length of the tick. The bodies of a group of several links are integrated
    /// together, by an implicit method when they are stiff.
    ///
    /// The steps follow the force that they meet, so a pulse far shorter than a tick may be missed.
    SubStepped,
}

/// What a force model knows besides the motion of its links.
pub struct ForceContext<'a> {
    /// The bodies and the settings.
    pub world: &'a World,
    /// The frame that the links' motions are in, at this time: its uniform gravity, and whether it turns.
    pub frame: &'a WorldFrame,
    /// The time on the simulation's clock.
    pub time_s: f64,
    /// The index of the group that the model is applied to, among those that it has.
    pub group: usize,
}

impl ForceContext<'_> {
    /// Returns the mass properties of a rigid link, in [its axes](LoadedLink::link_axes).
    #[inline]
    pub fn mass(&self, link: &LoadedLink) -> &MassProperties {
        let target = link.target();
        let mut mechanism = &self.world.bodies[target.body].mechanism;
        // A test facility makes the root of each of its articles immovable, and keeps the true mass
        // with the vehicle that the article stands for.
        if let Some(facility) = &self.world.facility
            && facility.settings.part != FacilityPart::Watch
            && target.link.0 == 0
            && let Some(side) = facility.bodies.iter().position(|&body| body == target.body)
        {
            mechanism = &facility.vehicles[side].0;
        }
        &mechanism.links[target.link.0].mass
    }
}
