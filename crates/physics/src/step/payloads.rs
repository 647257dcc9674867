//! Finds what each body of an island holds or touches, so that its servos can allow for the load.

use super::mover::Scene;
use super::system::Member;
use super::track::Track;
use crate::multibody::{Grip, Payload};
use crate::{LinkId, Mechanism};

/// Two links that touch, or that a latch holds together.
#[derive(Clone, Copy)]
pub struct Join {
    /// Their bodies' places among the island's members.
    pub members: [usize; 2],
    pub links: [LinkId; 2],
}

#[derive(Clone, Default)]
pub struct Payloads {
    /// In the state last sensed.
    pub joins: Vec<Join>,
    /// For each member, the first member of the payload that it belongs to.
    firsts: Vec<usize>,
    /// By that first member.
    payloads: Vec<Payload>,
    grips: Vec<Grip>,
}

impl Payloads {
    pub fn reserve(&mut self, bodies: usize, joins: usize) {
        self.joins.reserve(joins);
        self.firsts.reserve(bodies);
        self.payloads.reserve(bodies);
        self.grips.reserve(joins);
    }

    /// Tells each member that has servos what it carries, in the state last sensed.
    pub fn tell_servos<B: AsRef<Mechanism>>(
        &mut self,
        scene: &Scene<B>,
        members: &[Member],
        tracks: &mut [Track],
    ) {
        for (carrier, member) in members.iter().enumerate() {
            if tracks[member.body].mover.has_servos()
                && self
                    .joins
                    .iter()
                    .any(|join| join.members.contains(&carrier))
            {
                self.connect(carrier, members);
                self.weigh(carrier, scene, members, tracks);
                tracks[member.body].mover.carry(
                    scene.bodies[member.body].as_ref(),
                    &self.payloads,
                    &self.grips,
                );
            }
        }
    }

    /// Groups the members that are joined other than through the carrier, or through a body that cannot move.
    fn connect(&mut self, carrier: usize, members: &[Member]) {
        self.firsts.clear();
        self.firsts.extend(0..members.len());
        let passes_load = |member: usize| member != carrier && !members[member].state.is_empty();
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for &Join {
                members: [a, b], ..
            } in &self.joins
            {
                if passes_load(a) && passes_load(b) && self.firsts[a] != self.firsts[b] {
                    let first = self.firsts[a].min(self.firsts[b]);
                    self.firsts[a] = first;
                    self.firsts[b] = first;
                    has_changed = true;
                }
            }
        }
    }

    /// Fills in the grips of the carrier, and the payloads that they name.
    fn weigh<B: AsRef<Mechanism>>(
        &mut self,
        carrier: usize,
        scene: &Scene<B>,
        members: &[Member],
        tracks: &[Track],
    ) {
        self.payloads.clear();
        self.payloads.resize(members.len(), Payload::default());
        self.grips.clear();
        for join in &self.joins {
            for (near, far) in [(0, 1), (1, 0)] {
                let other = join.members[far];
                if join.members[near] == carrier {
                    self.grips.push(Grip {
                        link: join.links[near],
                        payload: self.firsts[other],
                    });
                } else if members[other].state.is_empty() {
                    self.payloads[self.firsts[join.members[near]]].is_anchored = true;
                }
            }
        }
        self.grips
            .sort_unstable_by_key(|grip| (grip.payload, grip.link.0));
        self.grips.dedup_by_key(|grip| (grip.payload, grip.link.0));

        for (member, &first) in members.iter().zip(&self.firsts) {
            if !self.grips.iter().any(|grip| grip.payload == first) {
                continue;
            }
            let mechanism = scene.bodies[member.body].as_ref();
            let payload = &mut self.payloads[first];
            payload.is_anchored |= mechanism.fixed;
            let links = mechanism
                .links
                .iter()
                .zip(tracks[member.body].mover.links());
            for (link, frame) in links.skip(usize::from(mechanism.fixed)) {
                payload.mass = payload.mass.joined(&frame.mass_in_world(&link.mass));
            }
        }
    }
}
