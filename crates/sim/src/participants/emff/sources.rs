//! Coils and magnets where they are, and the loads between them.
//!
//! Pairs are evaluated where the bodies would coast to by mid-tick. That is the leapfrog rule: second
//! order, and with equal and opposite wrenches it keeps momentum and angular momentum to rounding.

use crate::Tick;
use lodestone_model::World;
use lodestone_physics::magnetics::{Coil, CoilModel, Coupling, Drive};
use lodestone_physics::{LinkId, Vec3, Wrench};

pub struct Source {
    pub body: usize,
    pub link: LinkId,
    /// Its place among the body's coils. `None` is a magnet.
    pub index: Option<usize>,
    pub coil: Coil,
    pub drive: Drive,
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
    ahead_s: f64,
}

impl<'a> Sources<'a> {
    /// `drive_of` a body's coil is `None` for one that is to be left out.
    pub fn new(world: &'a World, tick: &Tick, ahead_s: f64, drive_of: impl Fn(usize, usize) -> Option<Drive>) -> Self {
        let mut all = Vec::new();
        for (body, (own, state)) in world.bodies.iter().zip(&tick.states).enumerate() {
            let coils = own.coils.iter().enumerate();
            let coils = coils
                .filter_map(|(index, mounted)| Some((Some(index), mounted.link, mounted.coil, drive_of(body, index)?)));
            let magnets = own.devices.magnets.iter().map(|&(link, coil)| (None, link, coil, Drive::dc(1.0)));
            let mut links = None;
            for (index, link, coil, drive) in coils.chain(magnets) {
                let now = links.get_or_insert_with(|| own.mechanism.link_states(state))[link.0];
                let com_link = own.mechanism.links[link.0].mass.com_m;
                let world_from_link = now.coasted_pose(com_link, ahead_s);
                let (arm, velocity) =
                    (world_from_link.rotation * (coil.centre_m - com_link), now.point(coil.centre_m).1);
                all.push(Source {
                    body,
                    link,
                    index,
                    coil: coil.transformed(&world_from_link),
                    drive,
                    arm,
                    velocity,
                    omega: now.omega,
                });
            }
        }
        Self { world, all, ahead_s }
    }

    /// The error is why a pair has no force.
    pub fn pairs(&self) -> impl Iterator<Item = Result<Pair, String>> {
        let places = (0..self.all.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        places.filter(|&(a, b)| !self.all[a].shares_link(&self.all[b])).map(|(a, b)| {
            let [first, second] = [a, b].map(|own| &self.world.bodies[self.all[own].body].name);
            let coupling = self.couple(&self.all[a], &self.all[b]);
            Ok(Pair {
                a,
                b,
                coupling: coupling.map_err(|cause| format!("the coils of {first} and {second}: {cause}"))?,
            })
        })
    }

    /// On each, in world axes about its link's centre of mass. `product` is the mean product of two's currents.
    pub fn loads(
        &self,
        pairs: impl Iterator<Item = Result<Pair, String>>,
        product: impl Fn(usize, usize) -> f64,
        steady_a: &[f64],
        field_t: Vec3,
    ) -> Result<Vec<(usize, LinkId, Wrench)>, String> {
        let in_field = |(own, amperes): (&Source, &f64)| Wrench {
            torque: own.coil.moment().cross(&field_t) * *amperes,
            ..Wrench::default()
        };
        let mut about_centres = Vec::from_iter(self.all.iter().zip(steady_a).map(in_field));
        for pair in pairs {
            let Pair { a, b, coupling } = pair?;
            let on_b = coupling.on_b * product(a, b);
            about_centres[b] += on_b;
            about_centres[a] += (on_b * -1.0).shifted(self.all[a].coil.centre_m - self.all[b].coil.centre_m);
        }
        Ok(self.all.iter().zip(about_centres).map(|(own, load)| (own.body, own.link, load.shifted(-own.arm))).collect())
    }

    /// Of the mutual inductance, which is the power of the loads at one ampere in each.
    pub fn mutual_rate(&self, Pair { a, b, coupling }: &Pair) -> f64 {
        let (a, b) = (&self.all[*a], &self.all[*b]);
        let on_a = (coupling.on_b * -1.0).shifted(a.coil.centre_m - b.coil.centre_m);
        coupling.on_b.force.dot(&(b.velocity - a.velocity))
            + coupling.on_b.torque.dot(&b.omega)
            + on_a.torque.dot(&a.omega)
    }

    fn couple(&self, a: &Source, b: &Source) -> Result<Coupling, String> {
        // A singular pose is almost never met at mid-tick exactly, but passing one gives nonsense.
        let (settings, rim_speed) =
            (&self.world.settings.emff, |own: &Source| own.omega.cross(&own.coil.axis).norm() * own.coil.radius_m);
        let rims = if settings.model == CoilModel::Exact { rim_speed(a) + rim_speed(b) } else { 0.0 };
        let travel_m = ((b.velocity - a.velocity).norm() + rims) * self.ahead_s;
        let near = (b.coil.centre_m - a.coil.centre_m).norm() <= a.coil.radius_m + b.coil.radius_m + travel_m;
        if near && settings.model.clearance(&a.coil, &b.coil) < travel_m {
            return Err(format!("within this tick {}", settings.model.singularity()));
        }
        settings.model.couple(&a.coil, &b.coil, settings.tolerance).map_err(|cause| cause.to_string())
    }
}

impl Source {
    pub fn shares_link(&self, other: &Self) -> bool {
        (self.body, self.link) == (other.body, other.link)
    }
}
