//! Finds the bodies that a request's filters choose.

use super::error::{ServiceError, code};
use lodestone_model::{Body, World};
use lodestone_physics::{BodyId, BodyState, Vec3};
use r2r::simulation_interfaces::msg::{Bounds, EntityFilters};

const ROBOT: u8 = 1;
const DYNAMIC_OBJECT: u8 = 4;
const STATIC_OBJECT: u8 = 5;
const NO_BOUNDS: u8 = 0;
const SPHERE: u8 = 3;

/// Returns the bodies that pass every filter.
pub fn choose(
    world: &World,
    states: &[BodyState],
    filters: &EntityFilters,
) -> Result<Vec<BodyId>, ServiceError> {
    if !filters.tags.tags.is_empty() {
        return Err(ServiceError::new(code::UNSUPPORTED, "bodies have no tags"));
    }
    let sphere = sphere(&filters.bounds)?;
    let pattern = regex_lite::Regex::new(&filters.filter).map_err(|cause| {
        ServiceError::failed(format!("the filter is no regular expression: {cause}"))
    })?;
    let categories = Vec::from_iter(filters.categories.iter().map(|wanted| wanted.category));
    let mut chosen = Vec::new();
    for (id, body) in world.present() {
        if pattern.is_match(&body.name)
            && (categories.is_empty() || categories.contains(&category(body)))
            && sphere
                .is_none_or(|(centre, radius_m)| distance_m(body, &states[id], centre) <= radius_m)
        {
            chosen.push(id);
        }
    }
    Ok(chosen)
}

fn category(body: &Body) -> u8 {
    match body.flight_software {
        Some(_) => ROBOT,
        None if body.mechanism.is_immovable() => STATIC_OBJECT,
        None => DYNAMIC_OBJECT,
    }
}

/// Returns the centre and the radius of the bounds, if there are any.
fn sphere(bounds: &Bounds) -> Result<Option<(Vec3, f64)>, ServiceError> {
    match (bounds.type_, &bounds.points[..]) {
        (NO_BOUNDS, _) => Ok(None),
        (SPHERE, [centre, radius]) => Ok(Some((Vec3::new(centre.x, centre.y, centre.z), radius.x))),
        (SPHERE, _) => Err(ServiceError::failed(
            "a sphere has two points: its centre, and one whose x is its radius",
        )),
        _ => Err(ServiceError::new(
            code::UNSUPPORTED,
            "the only bounds are a sphere",
        )),
    }
}

/// Returns the distance to the nearest bounding sphere of a body's shapes, or to its origin.
fn distance_m(body: &Body, state: &BodyState, point: Vec3) -> f64 {
    let shapes = body.mechanism.shapes(state).into_iter();
    shapes
        .map(|placed| (placed.centre - point).norm() - placed.shape.bounding_radius())
        .fold((state.position() - point).norm(), f64::min)
}
