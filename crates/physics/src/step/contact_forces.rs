//! The normal and friction forces at an island's contact points, and their loads on the links.

use super::ContactForce;
use super::contact_points::{IslandContacts, TouchingShapes};
use super::island_equations::{IslandEquations, PairPoint, PartLoad};
use crate::contact::{AnchorSpring, FrictionAnchor, Material};
use crate::{BodyId, Vec3, Wrench};

/// A point with less than this share of its patch's force is left out of the records.
const MIN_RECORDED_SHARE: f64 = 1e-6;

impl IslandContacts {
    /// Returns the fraction of a patch's friction that a contact's points carry together, up to 1.
    fn share_of(&self, contact: usize) -> f64 {
        let shares = &self.patches.shares[self.shapes[contact].points.clone()];
        let total: f64 = shares.iter().map(|point| point.friction_share).sum();
        total.clamp(1e-12, 1.0)
    }
}

impl IslandEquations<'_> {
    /// Returns the spring of an anchor between two bodies. An implicit step of `step_s` sees the
    /// stretch at its end, which comes to the same as more damping.
    fn anchor_spring_between(
        &self,
        bodies: [BodyId; 2],
        material: &Material,
        step_s: f64,
    ) -> AnchorSpring {
        let [first_kg, second_kg] = bodies.map(|body| self.input.mechanism(body).mass_kg());
        let mut spring = material.anchor_spring(1.0 / (1.0 / first_kg + 1.0 / second_kg));
        spring.damping_n_s_m += step_s * spring.stiffness_n_m;
        spring
    }

    /// Returns the spring of a contact's anchor. Shapes that share a patch share its stiffness.
    pub(super) fn anchor_spring(&self, contact: usize, step_s: f64) -> AnchorSpring {
        let contacts = &self.scratch.contacts;
        let touching = &contacts.touching[contact];
        let material = &self.island.shapes[touching.near].material;
        let bodies = touching.sides.map(|side| side.body);
        let spring = self.anchor_spring_between(bodies, material, step_s);
        spring.scaled(contacts.share_of(contact))
    }

    /// Returns the friction anchor that lies at `entry` among the anchors of `state`.
    pub(super) fn anchor_at(&self, state: &[f64], entry: usize) -> FrictionAnchor {
        FrictionAnchor::read_from(&state[self.scratch.anchors.start + entry..])
    }

    /// Finds the forces at the contact points from the materials' laws. The contacts must have been
    /// found in `state`.
    pub(super) fn find_contact_forces(&mut self, state: &[f64]) {
        self.find_normal_forces();
        self.find_friction(state);
    }

    fn find_normal_forces(&mut self) {
        let contacts = &mut self.scratch.contacts;
        contacts.normal_forces_n.clear();
        contacts
            .normal_forces_n
            .resize(contacts.manifold.points.len(), 0.0);
        contacts.patch_forces_n.clear();
        contacts
            .patch_forces_n
            .resize(contacts.patches.patches.len(), 0.0);
        for (shapes, touching) in contacts.shapes.iter().zip(&contacts.touching) {
            let material = &self.island.shapes[touching.near].material;
            for index in shapes.points.clone() {
                let point = &contacts.manifold.points[index];
                let share = contacts.patches.shares[index];
                let depth_m = contacts.patches.patches[share.patch].depth_m;
                let closing_m_s = -touching
                    .relative_velocity(point.position)
                    .dot(&point.normal);
                let force_n = share.share * material.normal_force(depth_m, closing_m_s);
                contacts.normal_forces_n[index] = force_n;
                contacts.patch_forces_n[share.patch] += force_n;
            }
        }
    }

    fn find_friction(&mut self, state: &[f64]) {
        for contact in 0..self.scratch.contacts.touching.len() {
            let contacts = &mut self.scratch.contacts;
            let touching = &contacts.touching[contact];
            let material = &self.island.shapes[touching.near].material;
            let spin = touching.sides[1].omega - touching.sides[0].omega;
            let places = touching.friction.clone();
            for place in &mut contacts.friction[places.clone()] {
                let patch = contacts.patches.shares[place.point].patch;
                place.normal_force_n = place.load_fraction * contacts.patch_forces_n[patch];
                place.slip = place.slip_of(touching.relative_velocity(place.position), spin);
                if touching.anchor.is_none() {
                    place.friction = material.smooth_friction(place.normal_force_n, place.slip);
                }
            }
            let size_m = touching.size_m;
            if let Some(entry) = touching.anchor {
                let spring = self.anchor_spring(contact, 0.0);
                let anchor = self.anchor_at(state, entry);
                let places = &mut self.scratch.contacts.friction[places];
                anchor.apply_friction(material, &spring, size_m, places);
            }
        }
    }

    /// Finds the derivatives of the friction anchors, from the friction that was found last.
    /// `step_s` is the length of an implicit step, or zero for the derivatives at one instant.
    pub(super) fn find_anchor_derivatives(&mut self, state: &[f64], step_s: f64) {
        if self.scratch.anchors.is_empty() {
            return;
        }
        let mut entry = 0;
        let mut contact = 0;
        for pair in self.island.pairs {
            let near_shapes = &self.island.shapes[pair.item.shapes.clone()];
            for near in near_shapes.iter().filter(|near| near.is_anchored()) {
                let anchor = self.anchor_at(state, entry);
                let contacts = &self.scratch.contacts;
                let is_earlier = |touching: &TouchingShapes| touching.anchor < Some(entry);
                while contacts.touching.get(contact).is_some_and(is_earlier) {
                    contact += 1;
                }
                let derivative = match contacts.touching.get(contact) {
                    Some(touching) if touching.anchor == Some(entry) => anchor.derivative(
                        &self.anchor_spring(contact, step_s),
                        touching.size_m,
                        (touching.sides[0].omega + touching.sides[1].omega) / 2.0,
                        &contacts.friction[touching.friction.clone()],
                    ),
                    _ => {
                        let bodies = pair.item.bodies;
                        anchor.relaxing(&self.anchor_spring_between(bodies, &near.material, step_s))
                    }
                };
                derivative.write_to(&mut self.scratch.contact_derivatives[entry..]);
                entry += FrictionAnchor::SIZE;
            }
        }
    }

    /// Adds the forces at the contact points to the links' loads and to each pair's total, which is
    /// its sample for that instant. If it `records`, the points and the loads on parts are kept.
    pub(super) fn apply_contact_forces(&mut self, instant: usize, records: bool) {
        let scratch = &mut *self.scratch;
        let contacts = &scratch.contacts;
        let pair_forces = &mut scratch.contact_derivatives[scratch.anchors.len()..];
        pair_forces.fill(0.0);
        for monitor in &mut scratch.monitors {
            monitor.samples[instant].force_n = 0.0;
        }
        for (shapes, touching) in contacts.shapes.iter().zip(&contacts.touching) {
            let [a, b] = &touching.sides;
            let sign = if touching.is_reversed { -1.0 } else { 1.0 };
            let mut places = contacts.friction[touching.friction.clone()]
                .iter()
                .peekable();
            // This is the load on the second link, about its centre of mass.
            let mut load = Wrench::default();
            for index in shapes.points.clone() {
                let point = &contacts.manifold.points[index];
                let normal_force_n = contacts.normal_forces_n[index];
                let mut at_point =
                    Wrench::from_force(point.normal * normal_force_n, point.position - b.com);
                while let Some(place) = places.next_if(|place| place.point == index) {
                    at_point += place
                        .wrench_of(place.friction)
                        .shifted(b.com - place.position);
                }
                load += at_point;
                scratch.monitors[touching.pair].samples[instant].force_n += normal_force_n;
                let share = contacts.patches.shares[index];
                let friction_share = if shapes.has_friction {
                    share.friction_share
                } else {
                    0.0
                };
                let is_loaded = at_point.force != Vec3::zeros();
                if records && is_loaded && share.share.max(friction_share) > MIN_RECORDED_SHARE {
                    let point = ContactForce {
                        bodies: self.island.pairs[touching.pair].item.bodies,
                        position: point.position,
                        normal: point.normal * sign,
                        force: at_point.force * sign,
                        depth_m: point.depth_m,
                    };
                    let pair = touching.pair;
                    scratch.points.push(PairPoint { pair, point });
                }
            }
            scratch.contact_loads[b.load_index] += load;
            scratch.contact_loads[a.load_index] += load.shifted(a.com - b.com) * -1.0;
            let pair_force = &mut pair_forces[3 * touching.pair..][..3];
            let total = Vec3::from_column_slice(pair_force) + load.force * sign;
            pair_force.copy_from_slice(total.as_slice());
            if records {
                for (side, load) in [(a, load * -1.0), (b, load)] {
                    scratch.part_loads.push(PartLoad {
                        body: side.body,
                        part: side.part,
                        point: b.com,
                        load,
                    });
                }
            }
        }
    }
}
