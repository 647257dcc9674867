//! The equations of motion of a group of bodies, with contact, latch and fast magnetic forces inside them.

use super::broad_phase::{Group, NearShapes};
use super::mover::Scene;
use super::payloads::{Join, Payloads};
use super::report::TouchPoint;
use super::safe_step::SafeStep;
use super::tie::Tie;
use super::track::Track;
use super::watch::{END, Reading, Watch};
use crate::contact::{Anchor, Collider, FrictionLaw, Manifold, Placed, Pressed};
use crate::integrate::Equations;
use crate::magnetics::{MagneticForces, MagneticLaw, MagneticLink};
use crate::multibody::Frame;
use crate::{BodyId, LinkId, Mechanism, Vec3, Wrench};
use std::ops::Range;

// Error allowed in one sub-step.
const POSITION_TOLERANCE_M: f64 = 1e-9;
const SPEED_TOLERANCE_M_S: f64 = 1e-8;
pub const RELATIVE_TOLERANCE: f64 = 1e-6;

/// In one sub-step two shapes close by their gap and at most this share of the thinner one.
const TRAVEL_SHARE: f64 = 0.25;

#[derive(Clone)]
pub struct Member {
    pub body: BodyId,
    /// Its parts of the state, and of the contact loads. A body that cannot move has no state.
    pub state: Range<usize>,
    pub links: Range<usize>,
    /// The furthest any of its surfaces has strayed from the start.
    pub travel_m: f64,
}

/// A load on one part of a body, in world axes about `point`.
#[derive(Clone)]
pub struct PartLoad {
    pub body: BodyId,
    pub part: usize,
    pub point: Vec3,
    pub load: Wrench,
}

/// The state has the members' motions, the anchors and the coils' circuits. Then come integrals on which no rate depends:
/// each member's contact impulse, each pair's, each link's magnetic impulse, and the energies that flow in the circuits.
#[derive(Clone, Default)]
pub struct Workings {
    pub members: Vec<Member>,
    pub anchors: Range<usize>,
    pub circuits: Range<usize>,
    pub magnetic: MagneticForces,
    /// One for each pair, with the pair's two members.
    pub watches: Vec<(Watch, [usize; 2])>,
    pub ties: Vec<Tie>,
    pub payloads: Payloads,
    /// Of contact and latches on each link, in world axes about its centre of mass.
    pub loads: Vec<Wrench>,
    /// The same, with the magnetic loads added.
    pub loads_with_magnetic: Vec<Wrench>,
    /// These two are filled only by a sensing that is asked to take notes. Each point comes after its pair's place.
    pub points: Vec<(usize, TouchPoint)>,
    pub part_loads: Vec<PartLoad>,
    /// The rates of the anchors, and each pair's force on its second body.
    pub sensed_rates: Vec<f64>,
    pub pressed: Vec<Pressed>,
    manifold: Manifold,
    /// From the state last sensed.
    pub safe_step: SafeStep,
    /// The change of state over a sub-step.
    pub change: Vec<f64>,
    /// A pair that is, in that state, about to pass through each other.
    pub too_deep: Option<[BodyId; 2]>,
}

pub struct System<'a, B> {
    pub scene: &'a Scene<'a, B>,
    pub tracks: &'a mut [Track],
    pub group: Group<'a>,
    pub magnetic_law: &'a MagneticLaw,
    pub own: &'a mut Workings,
    /// Errors count this many times over.
    pub strictness: f64,
}

/// One shape of a pair, at one instant.
struct Side<'a> {
    body: BodyId,
    collider: &'a Collider,
    placed: Placed<'a>,
    frame: &'a Frame,
    com: Vec3,
    /// Its link's place in the contact loads.
    load: usize,
    /// How fast turning can move its surface.
    sweep_m_s: f64,
}

fn size_m(a: &Side, b: &Side) -> f64 {
    a.collider.size_m().min(b.collider.size_m())
}

impl NearShapes {
    pub fn is_anchored(&self) -> bool {
        self.material.friction_law == FrictionLaw::Anchored && self.material.friction > 0.0
    }
}

impl Workings {
    pub fn impulse_of_member(&self, index: usize) -> usize {
        self.circuits.end + 6 * index
    }

    pub fn impulse_of_pair(&self, index: usize) -> usize {
        self.impulse_of_member(self.members.len()) + 3 * index
    }

    /// `index` is among the links of the magnetic forces.
    pub fn magnetic_impulse_of_link(&self, index: usize) -> usize {
        self.impulse_of_pair(self.watches.len()) + 6 * index
    }

    pub fn circuit_flows(&self) -> Range<usize> {
        let first = self.magnetic_impulse_of_link(self.magnetic.links.len());
        first
            ..first
                + self
                    .magnetic
                    .circuits
                    .as_ref()
                    .map_or(0, |circuits| circuits.flow_count())
    }

    /// Adds their points to the manifold.
    fn meet(&mut self, [a, b]: &[Side; 2], reading: &mut Reading) {
        let is_piece = a.collider.piece.or(b.collider.piece).is_some();
        let depth_m = self
            .manifold
            .add(&a.placed, &b.placed, size_m(a, b), is_piece);
        reading.depth_m = reading.depth_m.max(depth_m);
        let closing = (b.frame.velocity_at(b.com) - a.frame.velocity_at(a.com)).norm()
            + a.sweep_m_s
            + b.sweep_m_s;
        let (half_a, half_b) = (
            a.placed.shape.half_thickness(),
            b.placed.shape.half_thickness(),
        );
        if depth_m > (1.0 - TRAVEL_SHARE) * (half_a + half_b) {
            self.too_deep = Some([a.body, b.body]);
        }
        let margin_m = TRAVEL_SHARE * half_a.min(half_b);
        self.safe_step
            .limit((-depth_m).max(0.0) + margin_m, margin_m, closing);
    }

    /// Leaves the forces of the manifold's points in `pressed`.
    fn press(&mut self, [a, b]: &[Side; 2], near: &NearShapes, reading: &mut Reading) {
        self.manifold.share_out(size_m(a, b));
        self.pressed.clear();
        for &point in &self.manifold.points {
            let relative =
                b.frame.velocity_at(point.position) - a.frame.velocity_at(point.position);
            let parting = relative.dot(&point.normal);
            let push_n = point.share * near.material.normal_force(point.depth_m, -parting);
            let slip = relative - point.normal * parting;
            let friction = if near.is_anchored() {
                Vec3::zeros()
            } else {
                near.material.smooth_friction(push_n, slip)
            };
            self.pressed.push(Pressed {
                point,
                push_n,
                slip,
                friction,
            });
            reading.force_n += push_n;
            if point.depth_m >= reading.depth_m {
                reading.closing_m_s = -parting;
            }
        }
    }
}

impl<B: AsRef<Mechanism>> System<'_, B> {
    /// Finds the loads, and each pair's and tie's reading for that instant of the sub-step.
    pub fn sense(&mut self, time_s: f64, state: &[f64], instant: usize, takes_notes: bool) {
        for member in self
            .own
            .members
            .iter()
            .filter(|member| !member.state.is_empty())
        {
            self.tracks[member.body].mover.locate(
                &self.scene.context(member.body),
                time_s,
                &state[member.state.clone()],
            );
        }
        let own = &mut *self.own;
        own.loads.fill(Wrench::default());
        own.points.clear();
        own.payloads.joins.clear();
        own.part_loads.clear();
        own.safe_step = SafeStep::default();
        own.too_deep = None;
        self.sense_contacts(state, instant, takes_notes);
        self.sense_ties(instant, takes_notes);
        if self.own.magnetic.is_active() {
            self.sense_magnetic(time_s, state);
        }
    }

    fn sense_magnetic(&mut self, time_s: f64, state: &[f64]) {
        let Workings {
            magnetic,
            circuits,
            members,
            loads,
            loads_with_magnetic,
            safe_step,
            ..
        } = &mut *self.own;
        let locate = |&MagneticLink { body, link, .. }: &MagneticLink| {
            let frame = self.tracks[body].mover.links()[link.0];
            (
                frame,
                frame.point(self.scene.bodies[body].as_ref().links[link.0].mass.com_m),
            )
        };
        magnetic.sense(self.magnetic_law, time_s, &state[circuits.clone()], locate);
        safe_step.length_s = safe_step.length_s.min(magnetic.safe_step_s);
        loads_with_magnetic.clone_from(loads);
        for loaded in &magnetic.links {
            let MagneticLink { body, link, .. } = self.magnetic_law.links[loaded.place];
            let member = &members[members.partition_point(|member| member.body < body)];
            loads_with_magnetic[member.links.start + link.0] += loaded.load;
        }
    }

    fn sense_contacts(&mut self, state: &[f64], instant: usize, takes_notes: bool) {
        let (own, mut anchor) = (&mut *self.own, 0);
        for (index, pair) in self.group.pairs.iter().enumerate() {
            let (mut reading, mut total) = (
                Reading {
                    depth_m: f64::NEG_INFINITY,
                    ..Reading::default()
                },
                Vec3::zeros(),
            );
            let mechanisms = pair.bodies.map(|body| self.scene.bodies[body].as_ref());
            let first_loads = own.watches[index]
                .1
                .map(|member| own.members[member].links.start);
            for pieces in pair.contacts(self.group.shapes) {
                let side = |near: &NearShapes, side: usize| {
                    let (id, track) = (near.ids[side], &self.tracks[pair.bodies[side]]);
                    let (collider, frame) =
                        (id.of(mechanisms[side]), &track.mover.links()[id.link]);
                    Side {
                        body: pair.bodies[side],
                        collider,
                        placed: collider.placed(frame),
                        frame,
                        com: frame.point(mechanisms[side].links[id.link].mass.com_m),
                        load: first_loads[side] + id.link,
                        sweep_m_s: frame.omega.norm() * track.sweeps_m[id.link],
                    }
                };
                let near = &pieces[0];
                let sides @ [a, b] = &[side(near, 0), side(near, 1)];
                own.manifold.points.clear();
                own.meet(sides, &mut reading);
                pieces[1..]
                    .iter()
                    .for_each(|other| own.meet(&[side(other, 0), side(other, 1)], &mut reading));
                own.press(sides, near, &mut reading);
                if !own.pressed.is_empty() {
                    let links = near.ids.map(|id| LinkId(id.link));
                    own.payloads.joins.push(Join {
                        members: own.watches[index].1,
                        links,
                    });
                }
                if near.is_anchored() {
                    let mass_kg =
                        1.0 / (1.0 / mechanisms[0].mass_kg() + 1.0 / mechanisms[1].mass_kg());
                    let (now, omega) = (
                        Anchor::read_from(&state[own.anchors.start + anchor..]),
                        (a.frame.omega + b.frame.omega) / 2.0,
                    );
                    now.hold(
                        &near.material,
                        mass_kg,
                        size_m(a, b),
                        omega,
                        &mut own.pressed,
                    )
                    .write_to(&mut own.sensed_rates[anchor..]);
                    anchor += Anchor::SIZE;
                }
                let mut bear = |point: Vec3, load: Wrench| {
                    own.loads[b.load] += load.shifted(b.com - point);
                    own.loads[a.load] += load.shifted(a.com - point) * -1.0;
                    total += load.force;
                    if takes_notes {
                        let on = |side: &Side, load| PartLoad {
                            body: side.body,
                            part: side.collider.part,
                            point,
                            load,
                        };
                        own.part_loads.extend([on(a, load * -1.0), on(b, load)]);
                    }
                };
                for Pressed {
                    point,
                    push_n,
                    friction,
                    ..
                } in own.pressed.iter().filter(|own| own.push_n > 0.0)
                {
                    let (force, position) = (point.normal * *push_n + friction, point.position);
                    bear(
                        position,
                        Wrench {
                            force,
                            torque: Vec3::zeros(),
                        },
                    );
                    let (bodies, normal, depth_m) = (pair.bodies, point.normal, point.depth_m);
                    own.points.extend(takes_notes.then_some((
                        index,
                        TouchPoint {
                            bodies,
                            position,
                            normal,
                            force,
                            depth_m,
                        },
                    )));
                }
                if let Some(load) = own.manifold.sharing.rocking_load(&near.material, b.com) {
                    bear(b.com, load);
                }
            }
            own.sensed_rates[own.anchors.len() + 3 * index..][..3]
                .copy_from_slice(total.as_slice());
            own.watches[index].0.readings[instant] = reading;
        }
    }

    fn sense_ties(&mut self, instant: usize, takes_notes: bool) {
        let Workings {
            ties,
            members,
            loads,
            part_loads,
            payloads,
            safe_step,
            ..
        } = &mut *self.own;
        for tie in ties {
            let ((latch, port), bodies) = (tie.id.of(self.scene.bodies), tie.id.bodies());
            let (mounts, links) = (
                [&latch.mount, &port.mount],
                bodies.map(|body| self.tracks[body].mover.links()),
            );
            tie.sense(
                latch,
                [0, 1].map(|side| mounts[side].frame(links[side])),
                instant,
                safe_step,
            );
            if tie.is_held() {
                payloads.joins.push(Join {
                    members: tie.members,
                    links: mounts.map(|mount| mount.link),
                });
            }
            for (side, load) in [tie.load * -1.0, tie.load].into_iter().enumerate() {
                let (link, body, point) = (mounts[side].link.0, bodies[side], tie.frames[1].origin);
                let com = links[side][link]
                    .point(self.scene.bodies[body].as_ref().links[link].mass.com_m);
                loads[members[tie.members[side]].links.start + link] += load.shifted(com - point);
                part_loads.extend(takes_notes.then_some(PartLoad {
                    body,
                    part: mounts[side].part,
                    point,
                    load,
                }));
            }
        }
    }

    /// The most by which the speed of any member's surfaces differs between two states.
    pub fn speed_change_m_s(&mut self, before: &[f64], after: &[f64]) -> f64 {
        let Workings {
            members, change, ..
        } = &mut *self.own;
        change.clear();
        change.extend(
            after
                .iter()
                .zip(before)
                .map(|(after, before)| after - before),
        );
        let moving = members.iter().filter(|member| !member.state.is_empty());
        let changes = moving.map(|Member { body, state, .. }| {
            self.tracks[*body]
                .mover
                .deviation(&after[state.clone()], &change[state.clone()])
                .speed_error
        });
        changes.fold(0.0, f64::max)
    }

    /// For the state last sensed.
    pub fn move_members(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]) {
        let own = &*self.own;
        let all_loads = if own.magnetic.is_active() {
            &own.loads_with_magnetic
        } else {
            &own.loads
        };
        for (index, member) in own.members.iter().enumerate() {
            let (context, loads) = (
                self.scene.context(member.body),
                &own.loads[member.links.clone()],
            );
            let mover = &mut self.tracks[member.body].mover;
            let com =
                |link: usize| mover.links()[link].point(context.mechanism.links[link].mass.com_m);
            let loaded = (1..loads.len()).filter(|&link| loads[link] != Wrench::default());
            let total = loaded.fold(loads[0], |sum, link| {
                sum + loads[link].shifted(com(0) - com(link))
            });
            total.write_to(&mut rates[own.impulse_of_member(index)..]);
            if !member.state.is_empty() {
                let loads = &all_loads[member.links.clone()];
                mover.rates(
                    &context,
                    time_s,
                    &state[member.state.clone()],
                    loads,
                    &mut rates[member.state.clone()],
                );
            }
        }
        let (of_anchors, of_pairs) = own.sensed_rates.split_at(own.anchors.len());
        rates[own.anchors.clone()].copy_from_slice(of_anchors);
        rates[own.impulse_of_pair(0)..][..of_pairs.len()].copy_from_slice(of_pairs);
        for (index, link) in own.magnetic.links.iter().enumerate() {
            link.load
                .write_to(&mut rates[own.magnetic_impulse_of_link(index)..]);
        }
        if own.magnetic.circuits.is_some() {
            let circuits = own.circuits.clone();
            let (before_flows, flows) = rates.split_at_mut(own.circuit_flows().start);
            self.own.magnetic.circuit_rates(
                self.magnetic_law,
                time_s,
                &mut before_flows[circuits],
                flows,
            );
        }
    }
}

impl<B: AsRef<Mechanism>> Equations for System<'_, B> {
    fn rates(&mut self, time_s: f64, state: &[f64], rates: &mut [f64]) {
        self.sense(time_s, state, END, false);
        self.own
            .payloads
            .tell_servos(self.scene, &self.own.members, self.tracks);
        self.move_members(time_s, state, rates);
    }

    fn error(&self, state: &[f64], change: &[f64]) -> f64 {
        let of_members = self
            .own
            .members
            .iter()
            .filter(|member| !member.state.is_empty())
            .map(|member| {
                let own = self.tracks[member.body]
                    .mover
                    .deviation(&state[member.state.clone()], &change[member.state.clone()]);
                own.speed_error / (SPEED_TOLERANCE_M_S + RELATIVE_TOLERANCE * own.speed)
                    + own.position / POSITION_TOLERANCE_M
            });
        let of_anchors = change[self.own.anchors.clone()]
            .iter()
            .map(|metres| metres.abs() / POSITION_TOLERANCE_M);
        let places = &self.own.circuits;
        let circuits = self.own.magnetic.circuits.iter();
        let of_circuits = circuits
            .map(|circuits| circuits.error(&state[places.clone()], &change[places.clone()]));
        of_members
            .chain(of_anchors)
            .chain(of_circuits)
            .map(|ratio| ratio * self.strictness)
            .fold(0.0, |worst, ratio| {
                if ratio > worst || ratio.is_nan() {
                    ratio
                } else {
                    worst
                }
            })
    }
}
