//! Which shapes could touch during a tick, grouped into islands.

use super::motion::Mover;
use crate::contact::{Collider, ContactLaw, Manifold, Material};
use std::collections::BTreeMap;

/// Two bodies, lower index first, and those of their shapes that are within reach of each other.
pub struct NearPair<'a> {
    pub bodies: [usize; 2],
    pub material: Material,
    pub colliders: Vec<[&'a Collider; 2]>,
}

/// Groups of pairs that share no moving body. `reaches` bounds how far each body's surface moves.
pub fn islands<'a>(movers: &[Mover<'a>], reaches: &[f64], law: &ContactLaw) -> Vec<Vec<NearPair<'a>>> {
    let pairs = near_pairs(movers, reaches, law);
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut leaders: Vec<usize> = (0..movers.len()).collect();
    for pair in pairs.iter().filter(|pair| pair.bodies.iter().all(|&body| !movers[body].is_fixed())) {
        let [a, b] = pair.bodies.map(|body| leader(&mut leaders, body));
        leaders[a.max(b)] = a.min(b);
    }
    let mut islands: BTreeMap<usize, Vec<NearPair>> = BTreeMap::new();
    for pair in pairs {
        let moving = pair.bodies[usize::from(movers[pair.bodies[0]].is_fixed())];
        islands.entry(leader(&mut leaders, moving)).or_default().push(pair);
    }
    islands.into_values().collect()
}

fn leader(leaders: &mut [usize], mut body: usize) -> usize {
    while leaders[body] != body {
        leaders[body] = leaders[leaders[body]];
        body = leaders[body];
    }
    body
}

/// Sweeps the bodies' bounding spheres along x.
fn near_pairs<'a>(movers: &[Mover<'a>], reaches: &[f64], law: &ContactLaw) -> Vec<NearPair<'a>> {
    let solid = law.surfaces.iter().enumerate().filter_map(|(body, surface)| Some((body, surface.as_ref()?)));
    let mut spheres: Vec<_> = solid
        .map(|(body, surface)| (movers[body].start_com, movers[body].bounding_radius() + reaches[body], body, surface))
        .collect();
    spheres.sort_by(|a, b| (a.0.x - a.1).total_cmp(&(b.0.x - b.1)));

    let mut pairs = Vec::new();
    for (index, &(centre, radius, body, surface)) in spheres.iter().enumerate() {
        let ahead = spheres[index + 1..].iter().take_while(|other| other.0.x - other.1 <= centre.x + radius);
        for &(other_centre, other_radius, other, other_surface) in ahead {
            let both_fixed = movers[body].is_fixed() && movers[other].is_fixed();
            if both_fixed || (other_centre - centre).norm() > radius + other_radius {
                continue;
            }
            let bodies = [body.min(other), body.max(other)];
            let colliders = near_colliders(bodies.map(|body| &movers[body]), reaches[body] + reaches[other]);
            if !colliders.is_empty() {
                pairs.push(NearPair { bodies, material: surface.against(other_surface), colliders });
            }
        }
    }
    pairs.sort_by_key(|pair| pair.bodies);
    pairs
}

fn near_colliders<'a>(movers: [&Mover<'a>; 2], reach_m: f64) -> Vec<[&'a Collider; 2]> {
    let [pose_a, pose_b] = movers.map(|mover| mover.world_from_link(&mover.kinematics(&mover.start, 0.0)));
    let mut manifold = Manifold::default();
    let all = movers[0].colliders().iter().flat_map(|a| movers[1].colliders().iter().map(move |b| [a, b]));
    all.filter(|[a, b]| manifold.find(&a.placed(&pose_a), &b.placed(&pose_b)) >= -reach_m).collect()
}
