//! Finds what each body of an island holds or touches, so that its servos can allow for the load.

use super::StepInput;
use super::body_stepper::BodyStepper;
use super::island_equations::IslandMember;
use crate::LinkId;
use crate::multibody::{Grip, Payload};

/// Two links that touch, or that a latch holds together.
#[derive(Clone, Copy)]
pub struct LoadPath {
    /// The indices of the links' bodies among the island's members.
    pub members: [usize; 2],
    pub links: [LinkId; 2],
}

/// Scratch for finding the payloads of an island's members.
#[derive(Clone, Default)]
pub struct PayloadFinder {
    /// The load paths in the state that was evaluated last.
    pub paths: Vec<LoadPath>,
    /// For each member, the payload that it is part of. A payload has the index of its first
    /// member.
    payload_of: Vec<usize>,
    payloads: Vec<Payload>,
    grips: Vec<Grip>,
}

impl PayloadFinder {
    /// Allocates ahead, so that a tick need not.
    pub fn reserve(&mut self, bodies: usize, paths: usize) {
        self.paths.reserve(paths);
        self.payload_of.reserve(bodies);
        self.payloads.reserve(bodies);
        self.grips.reserve(paths);
    }

    /// Tells each member that has servos what it carries, in the state that was evaluated last.
    pub fn update_servos(
        &mut self,
        input: &StepInput,
        members: &[IslandMember],
        steppers: &mut [BodyStepper],
    ) {
        for (carrier, member) in members.iter().enumerate() {
            let is_carriers = |path: &LoadPath| path.members.contains(&carrier);
            if steppers[member.body].equations.has_servos() && self.paths.iter().any(is_carriers) {
                self.group_members(carrier, members);
                self.find_grips(carrier, members);
                self.sum_masses(input, members, steppers);
                let equations = &mut steppers[member.body].equations;
                equations.set_payloads(input.mechanism(member.body), &self.payloads, &self.grips);
            }
        }
    }

    /// Groups the members that are joined other than through the carrier or an immovable body.
    fn group_members(&mut self, carrier: usize, members: &[IslandMember]) {
        self.payload_of.clear();
        self.payload_of.extend(0..members.len());
        let passes_load = |member: usize| member != carrier && members[member].can_move();
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for path in &self.paths {
                let [a, b] = path.members;
                if passes_load(a) && passes_load(b) && self.payload_of[a] != self.payload_of[b] {
                    let first = self.payload_of[a].min(self.payload_of[b]);
                    self.payload_of[a] = first;
                    self.payload_of[b] = first;
                    has_changed = true;
                }
            }
        }
    }

    /// Finds where the carrier grips each payload, and which payloads rest on an immovable body.
    fn find_grips(&mut self, carrier: usize, members: &[IslandMember]) {
        self.payloads.clear();
        self.payloads.resize(members.len(), Payload::default());
        self.grips.clear();
        for path in &self.paths {
            for side in 0..2 {
                let near = path.members[side];
                let far = path.members[1 - side];
                if near == carrier {
                    self.grips.push(Grip {
                        link: path.links[side],
                        payload: self.payload_of[far],
                    });
                } else if !members[far].can_move() {
                    self.payloads[self.payload_of[near]].is_anchored = true;
                }
            }
        }
        self.grips
            .sort_unstable_by_key(|grip| (grip.payload, grip.link.0));
        self.grips.dedup_by_key(|grip| (grip.payload, grip.link.0));
    }

    /// Adds up the mass of each payload that is gripped.
    fn sum_masses(
        &mut self,
        input: &StepInput,
        members: &[IslandMember],
        steppers: &[BodyStepper],
    ) {
        for (member, &index) in members.iter().zip(&self.payload_of) {
            if !self.grips.iter().any(|grip| grip.payload == index) {
                continue;
            }
            let mechanism = input.mechanism(member.body);
            let payload = &mut self.payloads[index];
            payload.is_anchored |= mechanism.fixed;
            let frames = steppers[member.body].equations.links();
            let links = mechanism.links.iter().zip(frames);
            for (link, frame) in links.skip(usize::from(mechanism.fixed)) {
                payload.mass = payload.mass.joined(&frame.mass_in_world(&link.mass));
            }
        }
    }
}
