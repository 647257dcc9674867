//! The narrow phase of an island: the contact points of its near shapes in one state, and the
//! normal and friction forces at them.

use super::ContactForce;
use super::broad_phase::{NearBodies, NearShapes};
use super::contact_monitor::ContactSample;
use super::island_equations::{IslandEquations, IslandScratch, PairPoint, PartLoad};
use super::payloads::LoadPath;
use crate::contact::{Collider, FrictionAnchor, LoadedPoint, PlacedShape};
use crate::multibody::MovingFrame;
use crate::{BodyId, LinkId, Mechanism, Vec3, Wrench};

/// In one sub-step two shapes may close by their gap plus this fraction of the thinner one.
const TRAVEL_FRACTION: f64 = 0.25;

/// One of the two shapes of a contact, at one instant.
struct ContactSide<'a> {
    body: BodyId,
    collider: &'a Collider,
    placed: PlacedShape<'a>,
    frame: &'a MovingFrame,
    com: Vec3,
    /// The index of the shape's link in the island's loads.
    load_index: usize,
    /// How fast the link's turning can move its surface.
    sweep_m_s: f64,
}

/// Returns the size of the smaller of two shapes.
fn size_m([a, b]: &[ContactSide; 2]) -> f64 {
    a.collider.size_m().min(b.collider.size_m())
}

impl<B: AsRef<Mechanism>> IslandEquations<'_, B> {
    /// Adds the loads of every contact, and takes each pair's sample for that instant of the
    /// sub-step. The bodies must be located in `state`.
    pub(super) fn evaluate_contacts(&mut self, state: &[f64], instant: usize, records: bool) {
        let scratch = &mut *self.scratch;
        let mut anchor_offset = 0;
        for (index, edge) in self.island.pairs.iter().enumerate() {
            let pair: &NearBodies = &edge.item;
            let mechanisms = pair.bodies.map(|body| self.input.mechanism(body));
            let members = scratch.monitors[index].members;
            let first_loads = members.map(|member| scratch.members[member].links.start);
            let side = |near: &NearShapes, side: usize| {
                let id = near.ids[side];
                let stepper = &self.steppers[pair.bodies[side]];
                let collider = id.collider(mechanisms[side]);
                let frame = &stepper.equations.links()[id.link];
                ContactSide {
                    body: pair.bodies[side],
                    collider,
                    placed: collider.placed(frame),
                    frame,
                    com: frame.point(mechanisms[side].links[id.link].mass.com_m),
                    load_index: first_loads[side] + id.link,
                    sweep_m_s: frame.omega.norm() * stepper.sweeps_m[id.link],
                }
            };
            let mut sample = ContactSample {
                depth_m: f64::NEG_INFINITY,
                ..ContactSample::default()
            };
            let mut total_force = Vec3::zeros();
            for pieces in self.island.contacts(pair) {
                let near = &pieces[0];
                let sides = &[side(near, 0), side(near, 1)];
                scratch.manifold.points.clear();
                scratch.add_points(sides, &mut sample);
                for piece in &pieces[1..] {
                    scratch.add_points(&[side(piece, 0), side(piece, 1)], &mut sample);
                }
                scratch.find_point_forces(sides, near, &mut sample);
                if !scratch.point_forces.is_empty() {
                    let links = near.ids.map(|id| LinkId(id.link));
                    scratch.payloads.paths.push(LoadPath { members, links });
                }
                if near.is_anchored() {
                    let anchor =
                        FrictionAnchor::read_from(&state[scratch.anchors.start + anchor_offset..]);
                    let rate = scratch.add_anchored_friction(sides, near, mechanisms, anchor);
                    rate.write_to(&mut scratch.contact_derivatives[anchor_offset..]);
                    anchor_offset += FrictionAnchor::SIZE;
                }
                scratch.apply_point_forces(sides, near, index, records, &mut total_force);
            }
            let first = scratch.anchors.len() + 3 * index;
            scratch.contact_derivatives[first..first + 3].copy_from_slice(total_force.as_slice());
            scratch.monitors[index].samples[instant] = sample;
        }
    }
}

impl IslandScratch {
    /// Adds the contact points of two convex shapes to the manifold, and limits the next sub-step
    /// so that they cannot pass through each other.
    fn add_points(&mut self, sides: &[ContactSide; 2], sample: &mut ContactSample) {
        let [a, b] = sides;
        let is_piece = a.collider.piece.is_some() || b.collider.piece.is_some();
        let depth_m = self
            .manifold
            .add_pair(&a.placed, &b.placed, size_m(sides), is_piece);
        sample.depth_m = sample.depth_m.max(depth_m);
        let relative_velocity = b.frame.velocity_at(b.com) - a.frame.velocity_at(a.com);
        let max_closing_m_s = relative_velocity.norm() + a.sweep_m_s + b.sweep_m_s;
        let half_a_m = a.placed.shape.half_thickness();
        let half_b_m = b.placed.shape.half_thickness();
        if depth_m > (1.0 - TRAVEL_FRACTION) * (half_a_m + half_b_m) {
            self.too_deep = Some([a.body, b.body]);
        }
        let margin_m = TRAVEL_FRACTION * half_a_m.min(half_b_m);
        let gap_m = (-depth_m).max(0.0);
        self.safe_step
            .limit(gap_m + margin_m, margin_m, max_closing_m_s);
    }

    /// Fills `point_forces` for the manifold's points. Anchored friction is left out.
    fn find_point_forces(
        &mut self,
        sides: &[ContactSide; 2],
        near: &NearShapes,
        sample: &mut ContactSample,
    ) {
        let [a, b] = sides;
        self.manifold.share_load(size_m(sides));
        self.point_forces.clear();
        for &point in &self.manifold.points {
            let velocity =
                b.frame.velocity_at(point.position) - a.frame.velocity_at(point.position);
            let parting_m_s = velocity.dot(&point.normal);
            let push_n = point.share * near.material.normal_force(point.depth_m, -parting_m_s);
            let slip = velocity - point.normal * parting_m_s;
            let friction = if near.is_anchored() {
                Vec3::zeros()
            } else {
                near.material.smooth_friction(push_n, slip)
            };
            self.point_forces.push(LoadedPoint {
                point,
                normal_force_n: push_n,
                slip,
                friction,
            });
            sample.force_n += push_n;
            if point.depth_m >= sample.depth_m {
                sample.closing_m_s = -parting_m_s;
            }
        }
    }

    /// Gives `point_forces` the friction of an anchor. Returns the anchor's derivative.
    #[inline]
    fn add_anchored_friction(
        &mut self,
        sides: &[ContactSide; 2],
        near: &NearShapes,
        mechanisms: [&Mechanism; 2],
        anchor: FrictionAnchor,
    ) -> FrictionAnchor {
        let reduced_mass_kg = 1.0 / (1.0 / mechanisms[0].mass_kg() + 1.0 / mechanisms[1].mass_kg());
        let mean_omega = (sides[0].frame.omega + sides[1].frame.omega) / 2.0;
        anchor.apply_friction(
            &near.material,
            reduced_mass_kg,
            size_m(sides),
            mean_omega,
            &mut self.point_forces,
        )
    }

    /// Adds `point_forces` to the loads of both links, and to the pair's `total_force`.
    #[inline]
    fn apply_point_forces(
        &mut self,
        [a, b]: &[ContactSide; 2],
        near: &NearShapes,
        pair: usize,
        records: bool,
        total_force: &mut Vec3,
    ) {
        let mut apply = |point: Vec3, load: Wrench| {
            self.contact_loads[b.load_index] += load.shifted(b.com - point);
            self.contact_loads[a.load_index] += load.shifted(a.com - point) * -1.0;
            *total_force += load.force;
            if records {
                let on_part = |side: &ContactSide, load| PartLoad {
                    body: side.body,
                    part: side.collider.part,
                    point,
                    load,
                };
                self.part_loads.push(on_part(a, load * -1.0));
                self.part_loads.push(on_part(b, load));
            }
        };
        for pressed in self
            .point_forces
            .iter()
            .filter(|point| point.normal_force_n > 0.0)
        {
            let point = &pressed.point;
            let force = point.normal * pressed.normal_force_n + pressed.friction;
            let torque = Vec3::zeros();
            apply(point.position, Wrench { force, torque });
            if records {
                let point = ContactForce {
                    bodies: [a.body, b.body],
                    position: point.position,
                    normal: point.normal,
                    force,
                    depth_m: point.depth_m,
                };
                self.points.push(PairPoint { pair, point });
            }
        }
        if let Some(load) = self.manifold.sharing.rocking_load(&near.material, b.com) {
            apply(b.com, load);
        }
    }
}
