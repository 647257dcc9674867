//! A study's random draws, screened for starts in contact and reduced to one of each sigma class.

use super::spec::StudySpec;
use super::variables::{Distribution, Variable};
use crate::base::to_settings;
use lodestone_input::{Document, InputError};
use lodestone_model::Scenario;
use lodestone_physics::{BodyState, Quat, Vec3};
use lodestone_scenario::with_settings;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::SeedableRng;
use rayon::prelude::*;
use std::collections::HashSet;

const MAX_DRAWS: usize = 10_000_000;

/// One value for each drawn variable.
type Draw = Vec<f64>;

/// The draws of a study. One that has only listed variables has a single, empty draw.
#[derive(Default)]
pub struct Draws {
    /// The draws that are run.
    pub kept: Vec<Draw>,
    /// How many of the draws passed the screen for contact.
    pub clear_count: usize,
}

impl Draws {
    /// Draws the random variables, and thins the draws as `spec` asks.
    pub fn new(
        document: &Document,
        spec: &StudySpec,
        variables: &[Variable],
        scenario: &Scenario,
    ) -> Result<Self, InputError> {
        let mut paths = Vec::new();
        let mut distributions = Vec::new();
        for variable in variables {
            if let Variable::Drawn { path, distribution } = variable {
                paths.push(path.as_str());
                distributions.push(*distribution);
            }
        }
        let count = match (spec.draws, distributions.is_empty()) {
            (None, true) if !spec.sigma_classes => 1,
            (Some(count @ 1..=MAX_DRAWS), false) => count,
            (_, true) => {
                let cause = "no variable is drawn; give one `uniform` or `normal`";
                return Err(document.error(&["draws"], cause));
            }
            (_, false) => {
                let cause = format!("drawn variables need `draws`, from 1 to {MAX_DRAWS}");
                return Err(document.error(&["draws"], cause));
            }
        };
        let mut rng = Pcg64::seed_from_u64(spec.seed.unwrap_or(1));
        let mut kept: Vec<Draw> = Vec::with_capacity(count);
        for _ in 0..count {
            kept.push(distributions.iter().map(|d| d.sample(&mut rng)).collect());
        }
        if let Some(screen) = &spec.screen {
            kept = clear_of_contact(scenario, &to_settings(&screen.set), &paths, kept)
                .map_err(|cause| document.error(&["screen"], cause))?;
        }
        let clear_count = kept.len();
        if spec.sigma_classes {
            keep_one_per_sigma_class(&distributions, &mut kept);
        }
        Ok(Self { kept, clear_count })
    }
}

/// The reason why draws cannot be screened for contact.
#[derive(Debug, thiserror::Error)]
enum ScreenError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(
        "screening needs a drawn variable whose path is bodies.NAME.position_m.N or \
         bodies.NAME.rpy_deg.N"
    )]
    NoPoseIsDrawn,
    #[error("every draw starts in contact")]
    AllInContact,
}

/// A drawn variable that sets one coordinate of a body's starting pose.
struct PoseVariable {
    /// The place of the variable's value in a draw.
    index: usize,
    body: usize,
    /// Whether it sets one of roll, pitch and yaw, and not one of x, y and z.
    is_angle: bool,
    axis: usize,
}

impl PoseVariable {
    fn parse(scenario: &Scenario, index: usize, path: &str) -> Option<Self> {
        let keys: Vec<&str> = path.split('.').collect();
        let ["bodies", body, key @ ("position_m" | "rpy_deg"), axis] = keys[..] else {
            return None;
        };
        Some(Self {
            index,
            body: scenario.world.find(body).ok()?.0,
            is_angle: key == "rpy_deg",
            axis: axis.parse().ok().filter(|axis| *axis < 3)?,
        })
    }
}

/// Returns the draws in which no moved body touches another, in `scenario` with `settings`.
///
/// Loading the scenario anew for each draw would take a hundred times as long. So this places the
/// bodies itself, and only the variables that set their poses count.
fn clear_of_contact(
    scenario: &Scenario,
    settings: &[String],
    paths: &[&str],
    draws: Vec<Draw>,
) -> Result<Vec<Draw>, ScreenError> {
    let scenario = with_settings(scenario, settings)?;
    let parse = |(index, path): (usize, &&str)| PoseVariable::parse(&scenario, index, path);
    let variables: Vec<_> = paths.iter().enumerate().filter_map(parse).collect();
    if variables.is_empty() {
        return Err(ScreenError::NoPoseIsDrawn);
    }
    let clear: Vec<Draw> = draws
        .into_par_iter()
        .filter(|draw| !starts_in_contact(&scenario, &variables, draw))
        .collect();
    if clear.is_empty() {
        return Err(ScreenError::AllInContact);
    }
    Ok(clear)
}

fn starts_in_contact(scenario: &Scenario, variables: &[PoseVariable], draw: &Draw) -> bool {
    let bodies = &scenario.world.bodies;
    let mut states: Vec<BodyState> = Vec::with_capacity(bodies.len());
    for (index, body) in bodies.iter().enumerate() {
        let mut state = body.start.state.clone();
        let mut root = state.root();
        let mut rpy_deg = body.start.rpy_deg;
        for variable in variables.iter().filter(|variable| variable.body == index) {
            if variable.is_angle {
                rpy_deg[variable.axis] = draw[variable.index];
            } else {
                root.pose.translation.vector[variable.axis] = draw[variable.index];
            }
        }
        root.pose.rotation *= rotation(body.start.rpy_deg).inverse() * rotation(rpy_deg);
        state.place(root);
        states.push(state);
    }
    let is_moved = |body: usize| variables.iter().any(|variable| variable.body == body);
    let touch = |a: usize, b: usize| {
        let mechanism = &bodies[a].mechanism;
        let overlaps = mechanism.overlaps(&states[a], &bodies[b].mechanism, &states[b]);
        !overlaps.is_empty()
    };
    let mut pairs = (0..bodies.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.any(|(a, b)| {
        (is_moved(a) || is_moved(b)) && bodies[a].collide && bodies[b].collide && touch(a, b)
    })
}

fn rotation(rpy_deg: Vec3) -> Quat {
    let rpy_rad = rpy_deg.map(f64::to_radians);
    Quat::from_euler_angles(rpy_rad.x, rpy_rad.y, rpy_rad.z)
}

/// Keeps the first draw of each sigma class.
///
/// Each value is labelled by how many sample standard deviations it lies from the centre of its
/// distribution, rounded up. Draws with the same labels are one class.
fn keep_one_per_sigma_class(distributions: &[Distribution], draws: &mut Vec<Draw>) {
    let count = draws.len() as f64;
    let mut labellers = Vec::new();
    for (index, distribution) in distributions.iter().enumerate() {
        let Some(centre) = distribution.centre() else {
            continue;
        };
        let values = || draws.iter().map(|draw| draw[index]);
        let mean = values().sum::<f64>() / count;
        let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let sigma = variance.sqrt();
        labellers.push(move |draw: &Draw| ((draw[index] - centre).abs() / sigma).ceil() as u32);
    }
    let mut classes: HashSet<Vec<u32>> = HashSet::new();
    draws.retain(|draw| classes.insert(labellers.iter().map(|label| label(draw)).collect()));
}
