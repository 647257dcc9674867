//! Which bodies a request's filters choose.

use super::control::{FAILED, Refusal, UNSUPPORTED};
use lodestone_model::{Body, World};
use lodestone_physics::{BodyId, BodyState, Vec3};
use r2r::simulation_interfaces::msg::{Bounds, EntityFilters};

const ROBOT: u8 = 1;
const DYNAMIC_OBJECT: u8 = 4;
const STATIC_OBJECT: u8 = 5;
const NO_BOUNDS: u8 = 0;
const SPHERE: u8 = 3;

pub fn choose(
    world: &World,
    states: &[BodyState],
    filters: &EntityFilters,
) -> Result<Vec<BodyId>, Refusal> {
    if !filters.tags.tags.is_empty() {
        return Err((UNSUPPORTED, "bodies have no tags".into()));
    }
    let sphere = sphere(&filters.bounds)?;
    let pattern = regex_lite::Regex::new(&filters.filter).map_err(|cause| {
        (
            FAILED,
            format!("the filter is no regular expression: {cause}"),
        )
    })?;
    let category = |body: &Body| match body.vehicle {
        Some(_) => ROBOT,
        None if body.mechanism.is_immovable() => STATIC_OBJECT,
        None => DYNAMIC_OBJECT,
    };
    let is_chosen = |&(index, body): &(BodyId, &Body)| {
        pattern.is_match(&body.name)
            && (filters.categories.is_empty()
                || filters
                    .categories
                    .iter()
                    .any(|own| own.category == category(body)))
            && sphere.is_none_or(|(centre, radius_m)| {
                distance_m(body, &states[index], centre) <= radius_m
            })
    };
    Ok(world
        .present()
        .filter(is_chosen)
        .map(|(index, _)| index)
        .collect())
}

/// Its centre and its radius.
fn sphere(bounds: &Bounds) -> Result<Option<(Vec3, f64)>, Refusal> {
    match (bounds.type_, &bounds.points[..]) {
        (NO_BOUNDS, _) => Ok(None),
        (SPHERE, [centre, radius]) => Ok(Some((Vec3::new(centre.x, centre.y, centre.z), radius.x))),
        (SPHERE, _) => Err((
            FAILED,
            "a sphere has two points: its centre, and one whose x is its radius".into(),
        )),
        _ => Err((UNSUPPORTED, "the only bounds are a sphere".into())),
    }
}

/// To the ball round the nearest of its shapes, or to its origin.
fn distance_m(body: &Body, state: &BodyState, point: Vec3) -> f64 {
    let shapes = body.mechanism.shapes(state).into_iter();
    shapes
        .map(|own| (own.centre - point).norm() - own.shape.bounding_radius())
        .fold((state.position() - point).norm(), f64::min)
}
