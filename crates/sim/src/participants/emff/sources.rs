//! Coils and magnets where they are, and the loads between them.
//!
//! Pairs are evaluated where the bodies would coast to by mid-tick. That is the leapfrog rule: second
//! order, and with equal and opposite wrenches it keeps momentum and angular momentum to rounding.
//! The plant holds these loads over the tick, unless it finds that they vary too fast and sub-steps them.

use crate::Tick;
use lodestone_model::World;
use lodestone_physics::checkpoint::checkpoint;
use lodestone_physics::magnetics::{
    Coil, CoilModel, Coupling, Crowd, MagneticLaw, MovingCoil, Singular, Tone,
};
use lodestone_physics::{BodyId, LinkId, Vec3, Wrench, with_body_ids};

/// By source: its body and link, and a load in world axes.
pub type Loads = Vec<(BodyId, LinkId, Wrench)>;

#[derive(Clone, Debug)]
pub struct Source {
    pub body: BodyId,
    pub link: LinkId,
    /// Its place among the body's coils. `None` is a magnet.
    pub index: Option<usize>,
    pub coil: Coil,
    pub current: Tone,
    /// From the link's centre of mass to the coil's centre.
    arm: Vec3,
    pub velocity: Vec3,
    pub omega: Vec3,
}

/// Two sources on different links, by their places.
#[derive(Clone, Copy)]
pub struct Pair {
    pub a: usize,
    pub b: usize,
    pub coupling: Coupling,
}

pub struct Sources<'a> {
    pub world: &'a World,
    pub all: Vec<Source>,
    tick: &'a Tick,
    ahead_s: f64,
    /// The interactions that it lists are left out of the loads.
    substepped: Option<&'a MagneticLaw>,
}

impl<'a> Sources<'a> {
    /// `current_of` a body's coil is `None` for one that is to be left out. `all` is only room.
    pub fn new(
        world: &'a World,
        tick: &'a Tick,
        ahead_s: f64,
        mut all: Vec<Source>,
        current_of: impl Fn(BodyId, usize) -> Option<Tone>,
    ) -> Self {
        all.clear();
        for (body, (own, state)) in with_body_ids(world.bodies.iter().zip(&tick.states)) {
            let coils = own.coils.iter().enumerate();
            let coils = coils.filter_map(|(index, mounted)| {
                Some((
                    Some(index),
                    mounted.link,
                    mounted.coil,
                    current_of(body, index)?,
                ))
            });
            let magnets = own
                .devices
                .magnets
                .iter()
                .map(|&(link, coil)| (None, link, coil, Tone::ONE));
            let mut links = None;
            for (index, link, coil, current) in coils.chain(magnets) {
                let now = match link {
                    LinkId::ROOT => state.root(),
                    _ => links.get_or_insert_with(|| own.mechanism.link_states(state))[link.0],
                };
                let com_link = own.mechanism.links[link.0].mass.com_m;
                let world_from_link = now.coasted_pose(com_link, ahead_s);
                let (arm, velocity) = (
                    world_from_link.rotation * (coil.centre_m - com_link),
                    now.point(coil.centre_m).1,
                );
                all.push(Source {
                    body,
                    link,
                    index,
                    coil: coil.transformed(&world_from_link),
                    current,
                    arm,
                    velocity,
                    omega: now.omega,
                });
            }
        }
        Self {
            world,
            all,
            tick,
            ahead_s,
            substepped: None,
        }
    }

    /// The same, without the loads that the plant sub-steps.
    pub fn without(self, substepped: &'a MagneticLaw) -> Self {
        Self {
            substepped: Some(substepped),
            ..self
        }
    }

    /// Nothing is left out for the plant to sub-step.
    pub fn has_every_pair(&self) -> bool {
        self.substepped.is_none()
    }

    /// Whether the loads between two sources are among those found here.
    #[inline]
    pub fn interact(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.all[a], &self.all[b]);
        !a.shares_link(b) && !self.is_substepped(a, b)
    }

    #[inline]
    fn is_substepped(&self, a: &Source, b: &Source) -> bool {
        self.substepped
            .is_some_and(|law| law.is_substepped((a.body, a.link), (b.body, b.link)))
    }

    /// The error is why a pair has no force.
    pub fn pairs(&self) -> impl Iterator<Item = Result<Pair, CoilsMeet>> {
        let places = (0..self.all.len()).flat_map(|b| {
            // The first rows are too short to be worth a checkpoint.
            if b >= 16 {
                checkpoint();
            }
            (0..b).map(move |a| (a, b))
        });
        places
            .filter(|&(a, b)| self.interact(a, b))
            .map(|(a, b)| self.pair(a, b))
    }

    pub fn pair(&self, a: usize, b: usize) -> Result<Pair, CoilsMeet> {
        self.couple(&self.all[a], &self.all[b])
            .map(|coupling| Pair { a, b, coupling })
            .map_err(|cause| {
                let bodies = [a, b].map(|source| self.all[source].body);
                CoilsMeet {
                    bodies,
                    names: bodies.map(|body| self.world.bodies[body].name.clone()),
                    cause,
                }
            })
    }

    /// With the torque of the world's field. Until they are finished, loads are about the sources' centres.
    pub fn begin_loads(&self, steady_a: &[f64], field_t: Vec3, loads: &mut Loads) {
        let in_field = |(own, amperes): (&Source, &f64)| {
            let amperes = if self.is_substepped(own, own) {
                0.0
            } else {
                *amperes
            };
            (
                own.body,
                own.link,
                Wrench {
                    torque: own.coil.moment().cross(&field_t) * amperes,
                    ..Wrench::default()
                },
            )
        };
        loads.clear();
        loads.extend(self.all.iter().zip(steady_a).map(in_field));
    }

    /// `product` is the mean product of their currents.
    pub fn add_pair(&self, pair: &Pair, product: f64, loads: &mut Loads) {
        self.loads_of(pair, product)
            .into_iter()
            .for_each(|(source, load)| loads[source].2 += load);
    }

    pub fn loads_of(&self, &Pair { a, b, coupling }: &Pair, product: f64) -> [(usize, Wrench); 2] {
        let on_b = coupling.on_b * product;
        [
            (b, on_b),
            (
                a,
                (on_b * -1.0).shifted(self.all[a].coil.centre_m - self.all[b].coil.centre_m),
            ),
        ]
    }

    /// They are then about their links' centres of mass.
    pub fn finish_loads(&self, loads: &mut Loads) {
        self.all
            .iter()
            .zip(loads)
            .for_each(|(own, load)| load.2 = load.2.shifted(-own.arm));
    }

    /// At a point on `body`. The error is the body in whose coil or magnet that lies.
    pub fn field_t(
        &self,
        point: Vec3,
        steady_a: &[f64],
        crowd: Option<&Crowd>,
        body: BodyId,
    ) -> Result<Vec3, BodyId> {
        let mut near_t = Ok(Vec3::zeros());
        let mut add = |index: usize| {
            let (source, amperes) = (&self.all[index], steady_a[index]);
            // A point model would be far out among a body's own coils.
            let model = if source.body == body {
                CoilModel::Exact
            } else {
                self.world.settings.emff.model
            };
            if let (Ok(sum), true) = (near_t, amperes != 0.0) {
                near_t = model
                    .field(&source.coil, point)
                    .map(|unit| sum + unit * amperes)
                    .map_err(|_| source.body);
            }
        };
        let far_t = crowd.map(|crowd| crowd.far_field(point, &mut add));
        if far_t.is_none() {
            (0..self.all.len()).for_each(add);
        }
        near_t.map(|own| own + far_t.unwrap_or_default())
    }

    /// Of the mutual inductance.
    pub fn mutual_rate(&self, Pair { a, b, coupling }: &Pair) -> f64 {
        self.all[*a]
            .moving()
            .mutual_rate(&self.all[*b].moving(), coupling)
    }

    fn couple(&self, a: &Source, b: &Source) -> Result<Coupling, Singular> {
        let settings = &self.world.settings.emff;
        let travel_m = a.moving().closing_speed(&b.moving(), settings.model) * self.ahead_s;
        let near = (b.coil.centre_m - a.coil.centre_m).norm()
            <= a.coil.radius_m + b.coil.radius_m + travel_m;
        if near && settings.model.clearance(&a.coil, &b.coil) <= travel_m {
            // Coasting would take the wires through each other, which contact may well prevent. The plant sub-steps
            // such a pair, so this value is only reported.
            return settings
                .model
                .couple(&self.at_tick(a), &self.at_tick(b), settings.tolerance);
        }
        settings.model.couple(&a.coil, &b.coil, settings.tolerance)
    }

    /// Its coil where the tick finds it.
    fn at_tick(&self, source: &Source) -> Coil {
        let mechanism = &self.world.bodies[source.body].mechanism;
        let link = mechanism.link_states(&self.tick.states[source.body])[source.link.0];
        let coasted = link.coasted_pose(mechanism.links[source.link.0].mass.com_m, self.ahead_s);
        source.coil.transformed(&(link.pose * coasted.inverse()))
    }
}

impl Source {
    #[inline]
    pub fn moving(&self) -> MovingCoil {
        MovingCoil {
            coil: self.coil,
            velocity: self.velocity,
            omega: self.omega,
        }
    }

    #[inline]
    pub fn shares_link(&self, other: &Self) -> bool {
        (self.body, self.link) == (other.body, other.link)
    }
}

/// Coils or magnets of two bodies have met, where their force has no value.
#[derive(Debug, thiserror::Error)]
#[error("the coils of {} and {}: {cause}", .names[0], .names[1])]
pub struct CoilsMeet {
    /// The two bodies.
    pub bodies: [BodyId; 2],
    names: [String; 2],
    cause: Singular,
}

// TEMPORARY
impl From<CoilsMeet> for String {
    fn from(error: CoilsMeet) -> Self {
        error.to_string()
    }
}
