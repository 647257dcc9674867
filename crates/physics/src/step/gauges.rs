//! Reads a group's gauges at instants of its sub-steps.

use super::report::{Extremes, GaugeReading, Sample};
use super::system::{Member, System};
use crate::contact::{Gauge, GaugeKind};
use crate::magnetics::MagneticLink;
use crate::multibody::Frame;
use crate::{LinkId, MassProperties, Mechanism, Vec3, Wrench};

/// A link's acceleration is the change in its velocity from this long before to this long after, along the rates.
const NUDGE_S: f64 = 1e-6;

#[derive(Clone, Default)]
pub struct Gauges {
    pub readings: Vec<GaugeReading>,
    rates: Vec<f64>,
    nudged: Vec<f64>,
    /// Of one member's links: before, after, and now.
    links: [Vec<Frame>; 3],
}

impl Gauges {
    pub fn reserve(&mut self, size: usize, links: usize, gauges: usize) {
        self.readings.reserve(gauges);
        self.rates.reserve(size);
        self.nudged.reserve(size);
        self.links.iter_mut().for_each(|list| list.reserve(links));
    }

    /// The system must have sensed that state last, taking notes. Its members are left located there.
    pub fn read<B: AsRef<Mechanism>>(
        &mut self,
        system: &mut System<B>,
        time_s: f64,
        state: &[f64],
    ) {
        let (scene, mut has_rates, mut next) = (system.scene, false, 0);
        for index in 0..system.own.members.len() {
            let body = system.own.members[index].body;
            let gauges = &scene.bodies[body].as_ref().fittings.gauges;
            if gauges
                .iter()
                .any(|gauge| matches!(gauge.kind, GaugeKind::Joint { .. }))
            {
                if !std::mem::replace(&mut has_rates, true) {
                    self.rates.resize(state.len(), 0.0);
                    system.move_members(time_s, state, &mut self.rates);
                }
                self.follow_links(system, index, time_s, state);
            }
            for (number, gauge) in gauges.iter().enumerate() {
                let frame = gauge.mount.frame(system.tracks[body].mover.links());
                let Wrench { force, torque } =
                    self.load(system, &system.own.members[index], gauge, frame.origin);
                let (force, torque) = (frame.axes.tr_mul(&force), frame.axes.tr_mul(&torque));
                let last = Sample {
                    time_s,
                    load: [force.x, force.y, force.z, torque.x, torque.y, torque.z],
                };
                match self.readings.get_mut(next) {
                    Some(reading) => {
                        reading.last = last;
                        reading.greatest = [
                            reading.greatest[0].max(force.norm()),
                            reading.greatest[1].max(torque.norm()),
                        ];
                        reading.extremes.extend(&Extremes::of(last));
                    }
                    None => self.readings.push(GaugeReading {
                        body,
                        gauge: number,
                        last,
                        extremes: Extremes::of(last),
                        greatest: [force.norm(), torque.norm()],
                    }),
                }
                next += 1;
            }
        }
    }

    fn follow_links<B: AsRef<Mechanism>>(
        &mut self,
        system: &mut System<B>,
        member: usize,
        time_s: f64,
        state: &[f64],
    ) {
        let Member {
            body, state: own, ..
        } = &system.own.members[member];
        let mover = &mut system.tracks[*body].mover;
        for (links, ahead_s) in self.links.iter_mut().zip([-NUDGE_S, NUDGE_S, 0.0]) {
            if !own.is_empty() {
                self.nudged.clear();
                self.nudged.extend(
                    own.clone()
                        .map(|index| state[index] + ahead_s * self.rates[index]),
                );
                mover.locate(&system.scene.context(*body), time_s + ahead_s, &self.nudged);
            }
            links.clear();
            links.extend_from_slice(mover.links());
        }
    }

    /// In world axes, about `origin`.
    fn load<B: AsRef<Mechanism>>(
        &self,
        system: &System<B>,
        member: &Member,
        gauge: &Gauge,
        origin: Vec3,
    ) -> Wrench {
        let touching = |parts: &std::ops::Range<usize>| {
            let own = system
                .own
                .part_loads
                .iter()
                .filter(|own| own.body == member.body && parts.contains(&own.part));
            own.fold(Wrench::default(), |sum, own| {
                sum + own.load.shifted(origin - own.point)
            })
        };
        match &gauge.kind {
            GaugeKind::Touch { parts } => touching(parts),
            GaugeKind::Latch(latch) => {
                let own =
                    system.own.ties.iter().filter(|tie| {
                        (tie.id.latch.body, tie.id.latch.latch) == (member.body, *latch)
                    });
                own.fold(Wrench::default(), |sum, tie| {
                    sum + tie.load.shifted(origin - tie.frames[1].origin) * -1.0
                })
            }
            GaugeKind::Joint {
                parts,
                links,
                welded,
            } => {
                let (context, now) = (system.scene.context(member.body), &self.links[2]);
                let mass_of = |link: LinkId| &context.mechanism.links[link.0].mass;
                let masses = links
                    .iter()
                    .map(|&link| (link, mass_of(link)))
                    .chain([(gauge.mount.link, welded)]);
                let of_masses = masses.map(|(link, mass)| {
                    self.unspent_weight(link, mass, context.loads.gravity_m_s2, origin)
                });
                let pushes = context
                    .loads
                    .on_links
                    .iter()
                    .filter(|own| links.contains(&own.link) || parts.contains(&own.part));
                let of_pushes = pushes.map(|own| {
                    let frame = &now[own.link.0];
                    own.in_world(|vector| frame.axes * vector)
                        .shifted(origin - frame.point(mass_of(own.link).com_m))
                });
                let of_magnets = system.own.magnetic.links.iter().filter_map(|loaded| {
                    let MagneticLink { body, link, .. } = system.magnetic_law.links[loaded.place];
                    let is_beyond = body == member.body && links.contains(&link);
                    is_beyond.then(|| {
                        loaded
                            .load
                            .shifted(origin - now[link.0].point(mass_of(link).com_m))
                    })
                });
                of_masses
                    .chain(of_pushes)
                    .chain(of_magnets)
                    .fold(touching(parts), |sum, load| sum + load)
            }
        }
    }

    /// The weight of some of a link's mass, less what accelerates it.
    fn unspent_weight(
        &self,
        link: LinkId,
        mass: &MassProperties,
        gravity_m_s2: Vec3,
        origin: Vec3,
    ) -> Wrench {
        let [before, after] = [0, 1].map(|when| {
            let frame = &self.links[when][link.0];
            let spin = frame.axes * (mass.inertia_kg_m2 * frame.axes.tr_mul(&frame.omega));
            Wrench {
                force: frame.velocity_at(frame.point(mass.com_m)) * mass.mass_kg,
                torque: spin,
            }
        });
        let weight = Wrench {
            force: gravity_m_s2 * mass.mass_kg,
            torque: Vec3::zeros(),
        };
        (weight + (before + after * -1.0) * (0.5 / NUDGE_S))
            .shifted(origin - self.links[2][link.0].point(mass.com_m))
    }
}
