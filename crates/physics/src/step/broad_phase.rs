//! Which shapes could touch during a tick, grouped into islands.

use super::mover::{Scene, Track};
use crate::contact::{Collider, ContactLaw, Manifold, Material};
use crate::{Mechanism, Vec3};
use std::ops::Range;

/// A shape, by its link and its place among that link's.
#[derive(Clone, Copy)]
pub struct ShapeId {
    pub link: usize,
    index: usize,
}

impl ShapeId {
    pub fn of(self, mechanism: &Mechanism) -> &Collider {
        &mechanism.links[self.link].colliders[self.index]
    }
}

fn shapes_of(mechanism: &Mechanism) -> impl Iterator<Item = ShapeId> {
    let links = mechanism.links.iter().enumerate();
    links.flat_map(|(link, own)| (0..own.colliders.len()).map(move |index| ShapeId { link, index }))
}

/// Two bodies, lower index first, that have shapes within reach of each other.
pub struct NearPair {
    pub bodies: [usize; 2],
    pub material: Material,
    /// In [`BroadPhase::shapes`].
    pub shapes: Range<usize>,
    island: usize,
}

struct Bounds {
    body: usize,
    centre: Vec3,
    radius_m: f64,
}

#[derive(Default)]
pub struct BroadPhase {
    pub shapes: Vec<[ShapeId; 2]>,
    pairs: Vec<NearPair>,
    bounds: Vec<Bounds>,
    /// For each body, another of its island, or itself if it leads that.
    leaders: Vec<usize>,
    manifold: Manifold,
}

impl BroadPhase {
    pub fn reserve(&mut self, bodies: usize, pairs: usize) {
        self.bounds.reserve(bodies);
        self.leaders.reserve(bodies);
        self.pairs.reserve(pairs);
        self.shapes.reserve(pairs);
    }

    /// Groups of pairs that share no moving body.
    pub fn islands(&self) -> impl Iterator<Item = &[NearPair]> {
        self.pairs.chunk_by(|a, b| a.island == b.island)
    }

    pub fn find(&mut self, scene: &Scene<impl AsRef<Mechanism>>, tracks: &[Track], law: &ContactLaw) {
        self.pairs.clear();
        self.shapes.clear();
        if tracks.len() > 1 {
            self.sweep(scene, tracks, law);
        }
        if self.pairs.is_empty() {
            return;
        }
        let is_still = |body: usize| scene.bodies[body].as_ref().is_immovable();
        self.leaders.clear();
        self.leaders.extend(0..tracks.len());
        for pair in self.pairs.iter().filter(|pair| !pair.bodies.into_iter().any(is_still)) {
            let [a, b] = pair.bodies.map(|body| leader(&mut self.leaders, body));
            self.leaders[a.max(b)] = a.min(b);
        }
        for pair in &mut self.pairs {
            pair.island = leader(&mut self.leaders, pair.bodies[usize::from(is_still(pair.bodies[0]))]);
        }
        self.pairs.sort_unstable_by_key(|pair| (pair.island, pair.bodies));
    }

    /// Sweeps the bodies' bounding spheres along x.
    fn sweep(&mut self, scene: &Scene<impl AsRef<Mechanism>>, tracks: &[Track], law: &ContactLaw) {
        let mechanism = |body: usize| scene.bodies[body].as_ref();
        let placed =
            |body: usize, shape: ShapeId| shape.of(mechanism(body)).placed(&tracks[body].start_links[shape.link]);
        self.bounds.clear();
        for body in (0..law.surfaces.len()).filter(|&body| law.surfaces[body].is_some()) {
            let centre = tracks[body].start_links[0].origin;
            let extents = shapes_of(mechanism(body)).map(|shape| {
                let Collider { shape: own, link_from_shape } = shape.of(mechanism(body));
                (tracks[body].start_links[shape.link].point(link_from_shape.translation.vector) - centre).norm()
                    + own.bounding_radius()
            });
            self.bounds.extend(extents.reduce(f64::max).map(|extent| Bounds {
                body,
                centre,
                radius_m: extent + tracks[body].reach_m,
            }));
        }
        self.bounds.sort_unstable_by(|a, b| (a.centre.x - a.radius_m).total_cmp(&(b.centre.x - b.radius_m)));

        for (index, own) in self.bounds.iter().enumerate() {
            for other in self.bounds[index + 1..]
                .iter()
                .take_while(|other| other.centre.x - other.radius_m <= own.centre.x + own.radius_m)
            {
                let bodies @ [a, b] = [own.body.min(other.body), own.body.max(other.body)];
                let both_still = mechanism(a).is_immovable() && mechanism(b).is_immovable();
                if both_still || (other.centre - own.centre).norm() > own.radius_m + other.radius_m {
                    continue;
                }
                let (first, reach_m) = (self.shapes.len(), tracks[a].reach_m + tracks[b].reach_m);
                let is_still = |body: usize, shape: ShapeId| mechanism(body).fixed && shape.link == 0;
                let all =
                    shapes_of(mechanism(a)).flat_map(|on_a| shapes_of(mechanism(b)).map(move |on_b| [on_a, on_b]));
                let moving = all.filter(|&[on_a, on_b]| !(is_still(a, on_a) && is_still(b, on_b)));
                self.shapes.extend(
                    moving.filter(|&[on_a, on_b]| self.manifold.find(&placed(a, on_a), &placed(b, on_b)) >= -reach_m),
                );
                if let (true, Some(of_a), Some(of_b)) = (self.shapes.len() > first, &law.surfaces[a], &law.surfaces[b])
                {
                    self.pairs.push(NearPair {
                        bodies,
                        material: of_a.against(of_b),
                        shapes: first..self.shapes.len(),
                        island: 0,
                    });
                }
            }
        }
    }
}

fn leader(leaders: &mut [usize], mut body: usize) -> usize {
    while leaders[body] != body {
        leaders[body] = leaders[leaders[body]];
        body = leaders[body];
    }
    body
}
