//! Which shapes and latches could meet during a tick, and the groups of bodies that they join.

use super::history::History;
use super::mover::Scene;
use super::shape_id::{ShapeId, shapes_of};
use super::tie::{TieId, TieState};
use super::track::Track;
use crate::contact::{ContactLaw, LEVEL_SHARE, LatchId, Manifold, Material, Placed, Shape};
use crate::magnetics::MagneticLaw;
use crate::{BodyId, LinkId, Mechanism, Vec3, with_body_ids};
use std::ops::Range;

/// Two bodies, lower index first, that have shapes within reach of each other.
#[derive(Clone)]
pub struct NearPair {
    pub bodies: [BodyId; 2],
    /// In [`BroadPhase::shapes`].
    pub shapes: Range<usize>,
    leader: BodyId,
}

#[derive(Clone)]
pub struct NearShapes {
    pub ids: [ShapeId; 2],
    /// Those that have the same are next to each other, and touch as one.
    pub wholes: [ShapeId; 2],
    pub material: Material,
}

impl NearPair {
    pub fn contacts<'a>(
        &self,
        shapes: &'a [NearShapes],
    ) -> impl Iterator<Item = &'a [NearShapes]> + use<'a> {
        shapes[self.shapes.clone()].chunk_by(|a, b| a.wholes == b.wholes)
    }
}

/// Bodies that must be stepped together. Two groups share no body that moves, or that has a gauge.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    /// The first such body.
    pub leader: BodyId,
    pub pairs: &'a [NearPair],
    pub shapes: &'a [NearShapes],
    /// Each after its leader.
    pub ties: &'a [(BodyId, TieId)],
    /// Places among the magnetic law's interactions, each after its leader.
    pub interactions: &'a [(BodyId, usize)],
}

/// It holds a body throughout the tick.
#[derive(Clone, Copy)]
struct Ball {
    body: BodyId,
    centre: Vec3,
    radius_m: f64,
}

#[derive(Clone, Default)]
pub struct BroadPhase {
    shapes: Vec<NearShapes>,
    pairs: Vec<NearPair>,
    ties: Vec<(BodyId, TieId)>,
    interactions: Vec<(BodyId, usize)>,
    groups: Vec<BodyId>,
    balls: Vec<Ball>,
    /// Of each of two bodies, the shapes that come near the other's ball.
    candidates: [Vec<ShapeId>; 2],
    /// For each body, another of its group, or itself if it leads that.
    leaders: Vec<BodyId>,
    manifold: Manifold,
}

impl BroadPhase {
    pub fn reserve(&mut self, bodies: usize, pairs: usize, fittings: usize) {
        self.balls.reserve(bodies);
        self.leaders.reserve(bodies);
        self.groups.reserve(bodies + pairs + 2 * fittings);
        self.pairs.reserve(pairs);
        self.shapes.reserve(pairs);
        self.ties.reserve(2 * fittings);
        self.interactions.reserve(pairs);
        self.candidates
            .iter_mut()
            .for_each(|list| list.reserve(pairs));
    }

    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        fn led<T>(all: &[T], leader: BodyId, leader_of: impl Fn(&T) -> BodyId) -> &[T] {
            &all[all.partition_point(|own| leader_of(own) < leader)
                ..all.partition_point(|own| leader_of(own) <= leader)]
        }
        self.groups.iter().map(|&leader| Group {
            leader,
            pairs: led(&self.pairs, leader, |pair| pair.leader),
            shapes: &self.shapes,
            ties: led(&self.ties, leader, |tie| tie.0),
            interactions: led(&self.interactions, leader, |interaction| interaction.0),
        })
    }

    pub fn has_near(&self, body: BodyId) -> bool {
        self.pairs.iter().any(|pair| pair.bodies.contains(&body))
            || self.ties.iter().any(|tie| tie.1.bodies().contains(&body))
    }

    pub fn find(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        tracks: &[Track],
        (law, magnetic): (&ContactLaw, &MagneticLaw),
        before: &History,
    ) {
        self.interactions.clear();
        self.pairs.clear();
        self.shapes.clear();
        self.ties.clear();
        self.groups.clear();
        if tracks.len() > 1 {
            self.sweep(scene, tracks, law);
            self.find_ties(scene, tracks, before);
        }
        let has_gauges = |body: BodyId| !scene.bodies[body].as_ref().fittings.gauges.is_empty();
        let is_group = |body: BodyId| tracks[body].traits.is_island;
        if self.pairs.is_empty()
            && self.ties.is_empty()
            && magnetic.interactions.is_empty()
            && !(0..tracks.len()).map(BodyId).any(is_group)
        {
            return;
        }
        // A fixed body's circuits are part of the state, so it can be in only one group.
        let is_in_network = |body: BodyId| {
            magnetic.network.is_some()
                && !magnetic.interactions.is_empty()
                && magnetic
                    .links
                    .binary_search_by_key(&body, |link| link.body)
                    .is_ok()
        };
        let is_shared = |body: BodyId| {
            scene.bodies[body].as_ref().is_immovable() && !has_gauges(body) && !is_in_network(body)
        };
        let magnetic_pairs = || {
            magnetic
                .interactions
                .iter()
                .map(|interaction| magnetic.bodies_of(interaction))
        };
        self.leaders.clear();
        self.leaders.extend((0..tracks.len()).map(BodyId));
        let joined = self
            .pairs
            .iter()
            .map(|pair| pair.bodies)
            .chain(self.ties.iter().map(|tie| tie.1.bodies()));
        for bodies in joined
            .chain(magnetic_pairs())
            .filter(|bodies| !bodies.iter().any(|&body| is_shared(body)))
        {
            let [a, b] = bodies.map(|body| leader(&mut self.leaders, body));
            self.leaders[a.max(b)] = a.min(b);
        }
        let mut leader_of = |bodies: [BodyId; 2]| {
            leader(&mut self.leaders, bodies[usize::from(is_shared(bodies[0]))])
        };
        self.pairs
            .iter_mut()
            .for_each(|pair| pair.leader = leader_of(pair.bodies));
        self.ties
            .iter_mut()
            .for_each(|tie| tie.0 = leader_of(tie.1.bodies()));
        self.interactions
            .extend(magnetic_pairs().map(&mut leader_of).zip(0..));
        self.groups
            .extend(self.interactions.iter().map(|interaction| interaction.0));
        self.groups.extend(
            (0..tracks.len())
                .map(BodyId)
                .filter(|&body| is_group(body))
                .map(|body| leader_of([body; 2])),
        );
        self.groups.extend(
            self.pairs
                .iter()
                .map(|pair| pair.leader)
                .chain(self.ties.iter().map(|tie| tie.0)),
        );
        self.groups.sort_unstable();
        self.groups.dedup();
        self.pairs
            .sort_unstable_by_key(|pair| (pair.leader, pair.bodies));
        self.ties.sort_unstable();
        self.interactions.sort_unstable();
    }

    /// Sweeps the bodies' balls along the axis on which they are spread most.
    fn sweep(&mut self, scene: &Scene<impl AsRef<Mechanism>>, tracks: &[Track], law: &ContactLaw) {
        self.balls.clear();
        for body in (0..tracks.len())
            .map(BodyId)
            .filter(|&body| law.is_solid(body))
        {
            let (track, centre) = (&tracks[body], tracks[body].start_links[0].origin);
            self.balls.extend(
                track
                    .extent_m(scene.bodies[body].as_ref())
                    .map(|extent| Ball {
                        body,
                        centre,
                        radius_m: extent + track.reach_m,
                    }),
            );
        }
        let mean = self.balls.iter().map(|ball| ball.centre).sum::<Vec3>()
            / self.balls.len().max(1) as f64;
        let axis = self
            .balls
            .iter()
            .map(|ball| (ball.centre - mean).abs())
            .sum::<Vec3>()
            .imax();
        let low_m = |ball: &Ball| ball.centre[axis] - ball.radius_m;
        self.balls
            .sort_unstable_by(|a, b| low_m(a).total_cmp(&low_m(b)));
        for index in 0..self.balls.len() {
            let own = self.balls[index];
            for later in index + 1..self.balls.len() {
                let other = self.balls[later];
                if low_m(&other) > own.centre[axis] + own.radius_m {
                    break;
                } else if (other.centre - own.centre).norm_squared()
                    <= (own.radius_m + other.radius_m).powi(2)
                {
                    self.compare(
                        scene,
                        tracks,
                        law,
                        if own.body < other.body {
                            [own, other]
                        } else {
                            [other, own]
                        },
                    );
                }
            }
        }
    }

    fn compare(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        tracks: &[Track],
        law: &ContactLaw,
        balls: [Ball; 2],
    ) {
        let bodies = balls.map(|ball| ball.body);
        let mechanisms = bodies.map(|body| scene.bodies[body].as_ref());
        if mechanisms[0].is_immovable() && mechanisms[1].is_immovable() {
            return;
        }
        let placed = |side: usize, id: ShapeId| {
            id.of(mechanisms[side])
                .placed(&tracks[bodies[side]].start_links[id.link])
        };
        for (side, list) in self.candidates.iter_mut().enumerate() {
            let (other, reach_m) = (balls[1 - side], tracks[bodies[side]].reach_m);
            let is_near = |Placed { shape, centre, .. }| {
                *shape == Shape::Plane
                    || (centre - other.centre).norm()
                        <= shape.bounding_radius() + reach_m + other.radius_m
            };
            list.clear();
            list.extend(shapes_of(mechanisms[side]).filter(|&id| is_near(placed(side, id))));
        }
        let (first, reach_m) = (
            self.shapes.len(),
            tracks[bodies[0]].reach_m + tracks[bodies[1]].reach_m,
        );
        for ids in self.candidates[0]
            .iter()
            .flat_map(|&a| self.candidates[1].iter().map(move |&b| [a, b]))
        {
            let both_still = (0..2).all(|side| mechanisms[side].is_still(LinkId(ids[side].link)));
            let [a, b] = [0, 1].map(|side| ids[side].of(mechanisms[side]));
            let level_m = if a.piece.or(b.piece).is_some() {
                LEVEL_SHARE * a.size_m().min(b.size_m())
            } else {
                0.0
            };
            if !both_still
                && a.meets(b)
                && self.manifold.find(&placed(0, ids[0]), &placed(1, ids[1])) >= -reach_m - level_m
            {
                let material = law.between(bodies, [a.surface, b.surface]);
                let wholes = [0, 1].map(|side| ids[side].whole(mechanisms[side]));
                self.shapes.push(NearShapes {
                    ids,
                    wholes,
                    material,
                });
            }
        }
        self.shapes[first..].sort_unstable_by_key(|own| (own.wholes, own.ids));
        self.pairs
            .extend((self.shapes.len() > first).then_some(NearPair {
                bodies,
                shapes: first..self.shapes.len(),
                leader: BodyId::default(),
            }));
    }

    fn find_ties(
        &mut self,
        scene: &Scene<impl AsRef<Mechanism>>,
        tracks: &[Track],
        before: &History,
    ) {
        let all = || with_body_ids(scene.bodies.iter().map(AsRef::as_ref).zip(tracks));
        for (own, (mechanism, track)) in all().filter(|(_, (_, track))| track.traits.has_latches) {
            for (index, latch) in mechanism.fittings.latches.iter().enumerate() {
                let (seat, reach_m) = (
                    latch.mount.frame(&track.start_links).origin,
                    latch.reach_m() + track.reach_m,
                );
                for (body, (other, other_track)) in all().filter(|other| other.0 != own) {
                    for (port, fitting) in other
                        .fittings
                        .ports
                        .iter()
                        .enumerate()
                        .filter(|port| port.1.fits == latch.fits)
                    {
                        let id = TieId {
                            latch: LatchId {
                                body: own,
                                latch: index,
                            },
                            body,
                            port,
                        };
                        let gap_m =
                            (fitting.mount.frame(&other_track.start_links).origin - seat).norm();
                        let can_move = !(mechanism.is_still(latch.mount.link)
                            && other.is_still(fitting.mount.link));
                        let is_held =
                            matches!(super::history::recall(&before.ties, &id), TieState::Held(_));
                        self.ties.extend(
                            (is_held || can_move && gap_m <= reach_m + other_track.reach_m)
                                .then_some((BodyId::default(), id)),
                        );
                    }
                }
            }
        }
    }
}

fn leader(leaders: &mut [BodyId], mut body: BodyId) -> BodyId {
    while leaders[body] != body {
        leaders[body] = leaders[leaders[body]];
        body = leaders[body];
    }
    body
}
