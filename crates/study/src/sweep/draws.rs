//! A study's random draws, screened for starts in contact and reduced to one of each sigma class.

use super::variables::Law;
use lodestone_model::Scenario;
use lodestone_physics::{BodyState, Quat, Vec3};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::SeedableRng;
use rayon::prelude::*;
use std::collections::HashSet;

/// One value for each drawn variable.
pub type Draw = Vec<f64>;

pub fn draw(laws: &[Law], count: usize, seed: u64) -> Vec<Draw> {
    let mut rng = Pcg64::seed_from_u64(seed);
    (0..count)
        .map(|_| laws.iter().map(|law| law.draw(&mut rng)).collect())
        .collect()
}

/// A variable that sets part of a body's starting pose: the body, and a place among x, y, z, roll, pitch and yaw.
fn pose_part(scenario: &Scenario, path: &str) -> Option<(usize, usize)> {
    let ["bodies", body, key, index] = path.split('.').collect::<Vec<_>>()[..] else {
        return None;
    };
    let first = 3 * ["position_m", "rpy_deg"]
        .iter()
        .position(|own| *own == key)?;
    Some((
        scenario.world.find(body).ok()?.0,
        first + index.parse::<usize>().ok().filter(|own| *own < 3)?,
    ))
}

/// Those in which no moved body touches another. Reading the scenario anew for each would take a hundred times as long,
/// so it places the bodies itself, and only their poses count.
pub fn clear_of_contact(
    scenario: &Scenario,
    paths: &[&str],
    draws: Vec<Draw>,
) -> Result<Vec<Draw>, String> {
    let (bodies, parts) = (
        &scenario.world.bodies,
        Vec::from_iter(paths.iter().map(|path| pose_part(scenario, path))),
    );
    let is_moved = |body: usize| parts.iter().flatten().any(|own| own.0 == body);
    if parts.iter().all(Option::is_none) {
        return Err(
            "screening needs a drawn variable whose path is bodies.NAME.position_m.N or bodies.NAME.rpy_deg.N".into()
        );
    }
    let is_clear = |draw: &Draw| {
        let states = Vec::from_iter(bodies.iter().enumerate().map(|(index, body)| {
            let mut state: BodyState = body.start.state.clone();
            let (mut root, mut turn) = (state.root(), body.start.rpy_deg);
            for ((_, part), &value) in parts
                .iter()
                .zip(draw)
                .filter_map(|(own, value)| Some((own.filter(|own| own.0 == index)?, value)))
            {
                if part < 3 {
                    root.pose.translation.vector[part] = value
                } else {
                    turn[part - 3] = value
                }
            }
            root.pose.rotation *= turned(body.start.rpy_deg).inverse() * turned(turn);
            state.place(root);
            state
        }));
        let pairs = (0..bodies.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut solid = pairs.filter(|&(a, b)| {
            (is_moved(a) || is_moved(b)) && bodies[a].collide && bodies[b].collide
        });
        solid.all(|(a, b)| {
            bodies[a]
                .mechanism
                .overlaps(&states[a], &bodies[b].mechanism, &states[b])
                .is_empty()
        })
    };
    Ok(draws.into_par_iter().filter(is_clear).collect())
}

fn turned(rpy_deg: Vec3) -> Quat {
    Quat::from_euler_angles(
        rpy_deg.x.to_radians(),
        rpy_deg.y.to_radians(),
        rpy_deg.z.to_radians(),
    )
}

/// Each value is labelled by how many standard deviations of these draws it lies from its law's centre, rounded up.
/// The first draw with each set of labels is kept.
pub fn one_of_each_class(laws: &[Law], mut draws: Vec<Draw>) -> Vec<Draw> {
    let count = draws.len() as f64;
    let scales = Vec::from_iter(laws.iter().enumerate().filter_map(|(index, law)| {
        let mean = draws.iter().map(|own| own[index]).sum::<f64>() / count;
        let variance = draws
            .iter()
            .map(|own| (own[index] - mean).powi(2))
            .sum::<f64>()
            / (count - 1.0);
        Some((index, law.centre()?, variance.sqrt()))
    }));
    let mut seen = HashSet::new();
    draws.retain(|own| {
        seen.insert(Vec::from_iter(scales.iter().map(
            |&(index, centre, sigma)| ((own[index] - centre).abs() / sigma).ceil() as u32,
        )))
    });
    draws
}
