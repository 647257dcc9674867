//! The coils and magnets where they are, and the loads of one pair of them.
//!
//! Pairs are evaluated where the bodies would coast to by mid-tick. That is the leapfrog rule. It
//! is of second order, and with equal and opposite wrenches it keeps momentum and angular momentum
//! to rounding. The plant holds these loads over the tick, unless it finds that they vary too fast
//! and sub-steps them.

use super::EmffReport;
use crate::Tick;
use lodestone_model::World;
use lodestone_physics::checkpoint::checkpoint;
use lodestone_physics::magnetics::{
    Coil, CoilCoupling, MagneticLaw, MovingCoil, SingularPose, Tone, Tones,
};
use lodestone_physics::step::MagneticLoad;
use lodestone_physics::{BodyId, LinkId, Vec3, Wrench, with_body_ids};

/// The pairs of a source with fewer before it than this are too few to be worth a checkpoint.
const MIN_PAIRS_PER_CHECKPOINT: usize = 16;

/// A coil or a magnet, in world axes.
#[derive(Clone, Debug)]
pub struct PlacedSource {
    /// The body that carries the source.
    pub body: BodyId,
    /// The link that carries the source.
    pub link: LinkId,
    /// The index among the body's coils, or `None` for a magnet.
    pub coil_index: Option<usize>,
    /// The source's geometry and motion.
    pub moving: MovingCoil,
    /// The source's current. A magnet is a coil at one ampere.
    pub current: Tones,
    /// The vector from the link's centre of mass to the coil's centre.
    lever_m: Vec3,
}

impl PlacedSource {
    /// Returns the source's geometry.
    #[inline]
    pub fn coil(&self) -> &Coil {
        &self.moving.coil
    }

    /// Returns whether the source's current is one that does not alternate.
    #[inline]
    pub fn is_steady(&self) -> bool {
        matches!(&self.current[..], [only] if !only.is_ac())
    }

    /// Returns whether two sources are on one link, so that their loads cancel.
    #[inline]
    pub fn shares_link(&self, other: &Self) -> bool {
        self.body == other.body && self.link == other.link
    }
}

/// Two sources on different links.
#[derive(Clone, Copy)]
pub struct SourcePair {
    /// The index of the first source.
    pub a: usize,
    /// The index of the second source.
    pub b: usize,
    /// The load on `b` and the mutual inductance, at one ampere in each.
    pub coupling: CoilCoupling,
}

/// Coils or magnets of two bodies have met, where their force has no value.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the coils of {} and {}: {cause}", .names[0], .names[1])]
pub struct CoilsIntersect {
    /// The two bodies.
    pub bodies: [BodyId; 2],
    names: [String; 2],
    cause: SingularPose,
}

/// A world's coils and magnets, a little ahead of a tick.
pub struct PlacedSources<'a> {
    /// The world that the sources are in.
    pub world: &'a World,
    /// The tick that the sources have coasted from.
    pub tick: &'a Tick,
    /// The sources in the order of the bodies, and each body's coils before its magnets.
    pub list: Vec<PlacedSource>,
    /// The interactions that the plant sub-steps, which are left out of the loads.
    pub substepped: Option<&'a MagneticLaw>,
    ahead_s: f64,
}

impl<'a> PlacedSources<'a> {
    /// Places the sources where their links would coast to in `ahead_s`. `current_of` gives the
    /// current of a body's coil, or `None` to leave it out. `list` only lends its storage.
    pub fn new(
        world: &'a World,
        tick: &'a Tick,
        ahead_s: f64,
        mut list: Vec<PlacedSource>,
        current_of: impl Fn(BodyId, usize) -> Option<Tones>,
    ) -> Self {
        list.clear();
        for (id, (body, state)) in with_body_ids(world.bodies.iter().zip(&tick.states)) {
            let mut place = |coil_index, link: LinkId, coil: &Coil, current| {
                let link_state = body.mechanism.link_state(state, link);
                let com_m = body.mechanism.links[link.0].mass.com_m;
                let world_from_link = link_state.extrapolated_pose(com_m, ahead_s);
                let (_, velocity) = link_state.point_motion(coil.centre_m);
                list.push(PlacedSource {
                    body: id,
                    link,
                    coil_index,
                    moving: MovingCoil {
                        coil: coil.transformed(&world_from_link),
                        velocity,
                        omega: link_state.omega,
                    },
                    current,
                    lever_m: world_from_link.rotation * (coil.centre_m - com_m),
                });
            };
            for (index, mounted) in body.coils.iter().enumerate() {
                if let Some(current) = current_of(id, index) {
                    place(Some(index), mounted.link, &mounted.coil, current);
                }
            }
            for (link, coil) in &body.magnets {
                place(None, *link, coil, Tones::from([Tone::ONE]));
            }
        }
        Self {
            world,
            tick,
            list,
            substepped: None,
            ahead_s,
        }
    }

    /// Returns whether the loads between two sources are among those that are found here.
    #[inline]
    pub fn interact(&self, a: usize, b: usize) -> bool {
        let a = &self.list[a];
        let b = &self.list[b];
        !a.shares_link(b) && !self.is_substepped(a, b)
    }

    #[inline]
    fn is_substepped(&self, a: &PlacedSource, b: &PlacedSource) -> bool {
        self.substepped
            .is_some_and(|law| law.is_substepped((a.body, a.link), (b.body, b.link)))
    }

    /// Returns every pair of sources that interact, each with its coupling.
    pub fn pairs(&self) -> impl Iterator<Item = Result<SourcePair, CoilsIntersect>> {
        let indices = (0..self.list.len()).flat_map(|b| {
            if b >= MIN_PAIRS_PER_CHECKPOINT {
                checkpoint();
            }
            (0..b).map(move |a| (a, b))
        });
        indices
            .filter(|&(a, b)| self.interact(a, b))
            .map(|(a, b)| self.pair(a, b))
    }

    /// Returns two sources with their coupling.
    pub fn pair(&self, a: usize, b: usize) -> Result<SourcePair, CoilsIntersect> {
        match self.couple(&self.list[a], &self.list[b]) {
            Ok(coupling) => Ok(SourcePair { a, b, coupling }),
            Err(cause) => {
                let bodies = [self.list[a].body, self.list[b].body];
                Err(CoilsIntersect {
                    bodies,
                    names: bodies.map(|body| self.world.bodies[body].name.clone()),
                    cause,
                })
            }
        }
    }

    fn couple(&self, a: &PlacedSource, b: &PlacedSource) -> Result<CoilCoupling, SingularPose> {
        let model = self.world.settings.emff.model;
        let tolerance = self.world.settings.emff.tolerance;
        let travel_m = a.moving.closing_speed(&b.moving, model) * self.ahead_s;
        let distance_m = (b.coil().centre_m - a.coil().centre_m).norm();
        let is_near = distance_m <= a.coil().radius_m + b.coil().radius_m + travel_m;
        if is_near && model.clearance(a.coil(), b.coil()) <= travel_m {
            // Coasting would take the wires through each other, which contact may well prevent.
            // The plant sub-steps such a pair, so this value is only reported.
            return model.couple(&self.coil_at_tick(a), &self.coil_at_tick(b), tolerance);
        }
        model.couple(a.coil(), b.coil(), tolerance)
    }

    /// Returns a source's geometry where the tick has it, before any coasting.
    fn coil_at_tick(&self, source: &PlacedSource) -> Coil {
        let mechanism = &self.world.bodies[source.body].mechanism;
        let link = mechanism.link_state(&self.tick.states[source.body], source.link);
        let coasted =
            link.extrapolated_pose(mechanism.links[source.link.0].mass.com_m, self.ahead_s);
        source.coil().transformed(&(link.pose * coasted.inverse()))
    }

    /// Starts each source's load with the torque m × B of the environment's field. Until
    /// [`Self::finish_loads`], each load is about its source's centre.
    pub fn begin_loads(
        &self,
        mean_currents_a: &[f64],
        reports: &[EmffReport],
        loads: &mut Vec<MagneticLoad>,
    ) {
        loads.clear();
        loads.extend(
            self.list
                .iter()
                .zip(mean_currents_a)
                .map(|(source, &mean_a)| {
                    let is_held = !self.is_substepped(source, source);
                    let current_a = if is_held { mean_a } else { 0.0 };
                    // On the real-time clock a new body may have no report yet.
                    let report = reports.get(source.body.0);
                    let field_t = report.map_or(Vec3::zeros(), |report| report.field.mid_tick_t);
                    MagneticLoad {
                        body: source.body,
                        link: source.link,
                        wrench: Wrench {
                            force: Vec3::zeros(),
                            torque: source.coil().moment().cross(&field_t) * current_a,
                        },
                    }
                }),
        );
    }

    /// Adds a pair's loads. `product` is the mean product of the two currents, in A².
    pub fn add_pair(&self, pair: &SourcePair, product: f64, loads: &mut [MagneticLoad]) {
        let [on_a, on_b] = self.pair_loads(pair, product);
        loads[pair.a].wrench += on_a;
        loads[pair.b].wrench += on_b;
    }

    /// Returns the loads on a pair's sources `a` and `b`, each about its centre.
    #[inline]
    pub fn pair_loads(&self, pair: &SourcePair, product: f64) -> [Wrench; 2] {
        let on_b = pair.coupling.on_b * product;
        let moving_b = &self.list[pair.b].moving;
        [self.list[pair.a].moving.reaction(moving_b, on_b), on_b]
    }

    /// Moves each load from its source's centre to its link's centre of mass.
    pub fn finish_loads(&self, loads: &mut [MagneticLoad]) {
        for (source, load) in self.list.iter().zip(loads) {
            load.wrench = load.wrench.shifted(-source.lever_m);
        }
    }
}
