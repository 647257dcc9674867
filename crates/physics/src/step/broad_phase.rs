//! The broad phase: which shapes and latches could meet during a tick, and the islands of bodies
//! that they and the sub-stepped forces join.
//!
//! Candidates come from sweep and prune over bounding spheres, and islands from union-find.

use super::body_stepper::BodyStepper;
use super::contact_cache::{ContactCache, lookup};
use super::latch_pair::{LatchPairId, LatchState};
use super::shape_id::ShapeId;
use super::{StepConditions, StepInput};
use crate::contact::{
    FrictionLaw, LatchId, Manifold, Material, PlacedShape, SHARING_BAND_FRACTION, Shape,
};
use crate::{BodyId, LinkId, Mechanism, Vec3};
use std::ops::Range;

/// Two bodies, the lower index first, that have shapes within reach of each other.
#[derive(Clone)]
pub struct NearBodies {
    pub bodies: [BodyId; 2],
    /// Their range in [`Island::shapes`].
    shapes: Range<usize>,
}

/// Two shapes that are within reach of each other.
#[derive(Clone)]
pub struct NearShapes {
    pub ids: [ShapeId; 2],
    /// The first piece of each shape's mesh. Pairs that have the same are next to each other in
    /// the list, and make one contact.
    pub first_pieces: [ShapeId; 2],
    pub material: Material,
}

impl NearShapes {
    /// Returns whether friction between the two is a spring to an anchor, which has a state.
    pub fn is_anchored(&self) -> bool {
        self.material.friction_law == FrictionLaw::Anchored && self.material.friction > 0.0
    }
}

/// Something that joins bodies, with the leader of the island that it belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge<T> {
    leader: BodyId,
    pub item: T,
}

impl<T> Edge<T> {
    /// Returns an edge whose island is not known yet.
    fn unassigned(item: T) -> Self {
        let leader = BodyId(0);
        Self { leader, item }
    }

    /// Returns the edges of one island, from a list that is sorted by leader.
    fn led_by(edges: &[Self], leader: BodyId) -> &[Self] {
        let start = edges.partition_point(|edge| edge.leader < leader);
        let end = edges.partition_point(|edge| edge.leader <= leader);
        &edges[start..end]
    }
}

/// Bodies that must be stepped together. Two islands share no body that moves, or that has a load
/// sensor.
#[derive(Clone, Copy)]
pub struct Island<'a> {
    /// The first of the bodies that no other island shares. It names the island.
    pub leader: BodyId,
    pub pairs: &'a [Edge<NearBodies>],
    /// The near shapes of all islands.
    pub shapes: &'a [NearShapes],
    pub latches: &'a [Edge<LatchPairId>],
    /// Indices among the magnetic law's interactions.
    pub interactions: &'a [Edge<usize>],
    /// Indices among the tick's couplings.
    pub couplings: &'a [Edge<usize>],
}

impl<'a> Island<'a> {
    /// Returns the possible contacts of two bodies. Each is a list of pairs of convex pieces.
    pub fn contacts(&self, pair: &NearBodies) -> impl Iterator<Item = &'a [NearShapes]> + use<'a> {
        self.shapes[pair.shapes.clone()].chunk_by(|a, b| a.first_pieces == b.first_pieces)
    }

    /// Returns whether anything acts between the island's links, or may do so.
    pub fn has_edges(&self) -> bool {
        !(self.pairs.is_empty()
            && self.latches.is_empty()
            && self.interactions.is_empty()
            && self.couplings.is_empty())
    }
}

/// A sphere that holds a body throughout the tick.
#[derive(Clone, Copy)]
struct SweptSphere {
    body: BodyId,
    centre: Vec3,
    radius_m: f64,
}

/// The islands of the present tick, and scratch for finding them.
#[derive(Clone, Default)]
pub struct BroadPhase {
    shapes: Vec<NearShapes>,
    pairs: Vec<Edge<NearBodies>>,
    latches: Vec<Edge<LatchPairId>>,
    interactions: Vec<Edge<usize>>,
    couplings: Vec<Edge<usize>>,
    leaders: Vec<BodyId>,
    spheres: Vec<SweptSphere>,
    /// For each of two bodies, the shapes that come near the other's sphere.
    candidates: [Vec<ShapeId>; 2],
    /// The union-find forest: for each body, another of its island, or itself if it leads that.
    parents: Vec<BodyId>,
    manifold: Manifold,
}

impl BroadPhase {
    /// Allocates ahead, so that a tick need not.
    pub fn reserve(&mut self, bodies: usize, pairs: usize, docking_parts: usize) {
        self.spheres.reserve(bodies);
        self.parents.reserve(bodies);
        self.leaders.reserve(bodies + pairs + 2 * docking_parts);
        self.pairs.reserve(pairs);
        self.shapes.reserve(pairs);
        self.latches.reserve(2 * docking_parts);
        self.interactions.reserve(pairs);
        for candidates in &mut self.candidates {
            candidates.reserve(pairs);
        }
    }

    /// Returns the islands that the last update found.
    pub fn islands(&self) -> impl Iterator<Item = Island<'_>> {
        self.leaders.iter().map(|&leader| Island {
            leader,
            pairs: Edge::led_by(&self.pairs, leader),
            shapes: &self.shapes,
            latches: Edge::led_by(&self.latches, leader),
            interactions: Edge::led_by(&self.interactions, leader),
            couplings: Edge::led_by(&self.couplings, leader),
        })
    }

    /// Returns whether a body is near another, or has part in a force that its island sub-steps.
    pub fn is_joined(&self, conditions: &StepConditions, body: BodyId) -> bool {
        let magnetic = conditions.magnetic;
        let has_body = |bodies: &[BodyId]| bodies.contains(&body);
        let mut interactions = magnetic.interactions.iter();
        let mut couplings = conditions.couplings.iter();
        self.pairs.iter().any(|pair| has_body(&pair.item.bodies))
            || self.latches.iter().any(|id| has_body(&id.item.bodies()))
            || interactions.any(|interaction| has_body(&magnetic.bodies_of(interaction)))
            || couplings.any(|coupling| has_body(&coupling.bodies))
    }

    /// Finds the islands, from where the bodies begin the tick and how far they reach.
    pub fn update(
        &mut self,
        input: &StepInput<impl AsRef<Mechanism>>,
        steppers: &[BodyStepper],
        cache: &ContactCache,
    ) {
        self.pairs.clear();
        self.shapes.clear();
        self.latches.clear();
        self.interactions.clear();
        self.couplings.clear();
        self.leaders.clear();
        if steppers.len() > 1 {
            self.sweep_and_prune(input, steppers);
            self.find_latches(input, steppers, cache);
        }
        let conditions = input.conditions;
        let interactions = 0..conditions.magnetic.interactions.len();
        self.interactions.extend(interactions.map(Edge::unassigned));
        let couplings = 0..conditions.couplings.len();
        self.couplings.extend(couplings.map(Edge::unassigned));
        if !self.pairs.is_empty()
            || !self.latches.is_empty()
            || !self.interactions.is_empty()
            || !self.couplings.is_empty()
            || steppers.iter().any(|body| body.flags.is_always_island)
        {
            self.form_islands(input, steppers);
        }
    }

    /// Gives every edge its island's leader, and lists the leaders.
    fn form_islands(&mut self, input: &StepInput<impl AsRef<Mechanism>>, steppers: &[BodyStepper]) {
        let magnetic = input.conditions.magnetic;
        let couplings = input.conditions.couplings;
        let interaction_bodies = |index: usize| magnetic.bodies_of(&magnetic.interactions[index]);
        // A fixed body's circuits are part of the state, so it can be in only one island.
        let has_circuits = magnetic.network.is_some() && !magnetic.interactions.is_empty();
        let is_in_network = |body: BodyId| {
            let links = &magnetic.links;
            has_circuits && links.binary_search_by_key(&body, |link| link.body).is_ok()
        };
        let is_shared = |body: BodyId| {
            let mechanism = input.mechanism(body);
            mechanism.is_immovable()
                && mechanism.docking.load_sensors.is_empty()
                && !is_in_network(body)
        };

        self.parents.clear();
        self.parents.extend((0..steppers.len()).map(BodyId));
        let mut unite = |bodies: &[BodyId]| {
            let mut unshared = bodies.iter().filter(|&&body| !is_shared(body));
            let Some(&first) = unshared.next() else {
                return;
            };
            for &other in unshared {
                let [a, b] = [first, other].map(|body| find_leader(&mut self.parents, body));
                self.parents[a.max(b)] = a.min(b);
            }
        };
        for pair in &self.pairs {
            unite(&pair.item.bodies);
        }
        for latch in &self.latches {
            unite(&latch.item.bodies());
        }
        for interaction in &self.interactions {
            unite(&interaction_bodies(interaction.item));
        }
        for coupling in couplings {
            unite(&coupling.bodies);
        }

        let mut assign = |bodies: &[BodyId]| {
            let unshared = bodies.iter().find(|&&body| !is_shared(body));
            let body = *unshared.unwrap_or(&bodies[bodies.len() - 1]);
            let leader = find_leader(&mut self.parents, body);
            self.leaders.push(leader);
            leader
        };
        for pair in &mut self.pairs {
            pair.leader = assign(&pair.item.bodies);
        }
        for latch in &mut self.latches {
            latch.leader = assign(&latch.item.bodies());
        }
        for interaction in &mut self.interactions {
            interaction.leader = assign(&interaction_bodies(interaction.item));
        }
        for coupling in &mut self.couplings {
            coupling.leader = assign(&couplings[coupling.item].bodies);
        }
        for (index, stepper) in steppers.iter().enumerate() {
            if stepper.flags.is_always_island {
                assign(&[BodyId(index)]);
            }
        }

        self.leaders.sort_unstable();
        self.leaders.dedup();
        self.pairs
            .sort_unstable_by_key(|pair| (pair.leader, pair.item.bodies));
        self.latches.sort_unstable();
        self.interactions.sort_unstable();
        self.couplings.sort_unstable();
    }

    /// Sweeps the bodies' spheres along the axis on which they are spread most.
    fn sweep_and_prune(
        &mut self,
        input: &StepInput<impl AsRef<Mechanism>>,
        steppers: &[BodyStepper],
    ) {
        self.spheres.clear();
        for (index, stepper) in steppers.iter().enumerate() {
            let body = BodyId(index);
            if input.conditions.contact.is_solid(body)
                && let Some(extent_m) = stepper.extent_m(input.mechanism(body))
            {
                self.spheres.push(SweptSphere {
                    body,
                    centre: stepper.start_links[0].origin,
                    radius_m: extent_m + stepper.reach_m,
                });
            }
        }
        let centres = self.spheres.iter().map(|sphere| sphere.centre);
        let mean = centres.clone().sum::<Vec3>() / self.spheres.len().max(1) as f64;
        let spread: Vec3 = centres.map(|centre| (centre - mean).abs()).sum();
        let axis = spread.imax();
        let low_m = |sphere: &SweptSphere| sphere.centre[axis] - sphere.radius_m;
        self.spheres
            .sort_unstable_by(|a, b| low_m(a).total_cmp(&low_m(b)));
        for index in 0..self.spheres.len() {
            let a = self.spheres[index];
            for later in index + 1..self.spheres.len() {
                let b = self.spheres[later];
                if low_m(&b) > a.centre[axis] + a.radius_m {
                    break;
                }
                if (b.centre - a.centre).norm_squared() <= (a.radius_m + b.radius_m).powi(2) {
                    let ordered = if a.body < b.body { [a, b] } else { [b, a] };
                    self.find_near_shapes(input, steppers, ordered);
                }
            }
        }
    }

    /// Lists the shapes of two bodies that are within reach of each other.
    fn find_near_shapes(
        &mut self,
        input: &StepInput<impl AsRef<Mechanism>>,
        steppers: &[BodyStepper],
        spheres: [SweptSphere; 2],
    ) {
        let bodies = spheres.map(|sphere| sphere.body);
        let mechanisms = bodies.map(|body| input.mechanism(body));
        if mechanisms[0].is_immovable() && mechanisms[1].is_immovable() {
            return;
        }
        let steppers = bodies.map(|body| &steppers[body]);
        let placed = |side: usize, id: ShapeId| {
            let frame = &steppers[side].start_links[id.link];
            id.collider(mechanisms[side]).placed(frame)
        };
        for (side, candidates) in self.candidates.iter_mut().enumerate() {
            let other = spheres[1 - side];
            let is_near = |id: &ShapeId| {
                let PlacedShape { shape, centre, .. } = placed(side, *id);
                *shape == Shape::Plane
                    || (centre - other.centre).norm()
                        <= shape.bounding_radius() + steppers[side].reach_m + other.radius_m
            };
            candidates.clear();
            candidates.extend(ShapeId::all(mechanisms[side]).filter(is_near));
        }
        let first = self.shapes.len();
        let reach_m = steppers[0].reach_m + steppers[1].reach_m;
        for &id_a in &self.candidates[0] {
            for &id_b in &self.candidates[1] {
                let a = id_a.collider(mechanisms[0]);
                let b = id_b.collider(mechanisms[1]);
                let are_both_still = mechanisms[0].is_still(LinkId(id_a.link))
                    && mechanisms[1].is_still(LinkId(id_b.link));
                if are_both_still || !a.may_touch(b) {
                    continue;
                }
                // A piece of a mesh that is nearly level with a contact takes a share of it.
                let level_m = if a.piece.is_some() || b.piece.is_some() {
                    SHARING_BAND_FRACTION * a.size_m().min(b.size_m())
                } else {
                    0.0
                };
                if self.manifold.find(&placed(0, id_a), &placed(1, id_b)) >= -reach_m - level_m {
                    let law = input.conditions.contact;
                    self.shapes.push(NearShapes {
                        ids: [id_a, id_b],
                        first_pieces: [
                            id_a.first_piece(mechanisms[0]),
                            id_b.first_piece(mechanisms[1]),
                        ],
                        material: law.material_between(bodies, [a.surface, b.surface]),
                    });
                }
            }
        }
        self.shapes[first..].sort_unstable_by_key(|near| (near.first_pieces, near.ids));
        let shapes = first..self.shapes.len();
        if !shapes.is_empty() {
            self.pairs
                .push(Edge::unassigned(NearBodies { bodies, shapes }));
        }
    }

    /// Lists each latch and port that fit each other, and are closed or within reach.
    fn find_latches(
        &mut self,
        input: &StepInput<impl AsRef<Mechanism>>,
        steppers: &[BodyStepper],
        cache: &ContactCache,
    ) {
        for (index, stepper) in steppers.iter().enumerate() {
            if stepper.flags.has_latches {
                let body = BodyId(index);
                for latch in 0..input.mechanism(body).docking.latches.len() {
                    self.find_ports(input, steppers, cache, LatchId { body, latch });
                }
            }
        }
    }

    fn find_ports(
        &mut self,
        input: &StepInput<impl AsRef<Mechanism>>,
        steppers: &[BodyStepper],
        cache: &ContactCache,
        latch_id: LatchId,
    ) {
        let mechanism = input.mechanism(latch_id.body);
        let stepper = &steppers[latch_id.body];
        let latch = &mechanism.docking.latches[latch_id.latch];
        let latch_origin = latch.mount.frame(&stepper.start_links).origin;
        let reach_m = latch.reach_m() + stepper.reach_m;
        for (index, port_stepper) in steppers.iter().enumerate() {
            let port_body = BodyId(index);
            let port_mechanism = input.mechanism(port_body);
            for (port_index, port) in port_mechanism.docking.ports.iter().enumerate() {
                if port_body == latch_id.body || port.fits != latch.fits {
                    continue;
                }
                let id = LatchPairId {
                    latch: latch_id,
                    port_body,
                    port: port_index,
                };
                let port_origin = port.mount.frame(&port_stepper.start_links).origin;
                let is_near = (port_origin - latch_origin).norm() <= reach_m + port_stepper.reach_m;
                let are_both_still = mechanism.is_still(latch.mount.link)
                    && port_mechanism.is_still(port.mount.link);
                let is_closed = matches!(lookup(&cache.latches, &id), LatchState::Closed { .. });
                if is_closed || (is_near && !are_both_still) {
                    self.latches.push(Edge::unassigned(id));
                }
            }
        }
    }
}

/// Returns the root of a body's tree in the union-find forest, and halves the path to it.
fn find_leader(parents: &mut [BodyId], mut body: BodyId) -> BodyId {
    while parents[body] != body {
        parents[body] = parents[parents[body]];
        body = parents[body];
    }
    body
}
