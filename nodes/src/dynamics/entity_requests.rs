//! Reads the requests to place a body and to spawn one.

use super::error::{ServiceError, code};
use lodestone_files::XacroError;
use lodestone_input::{InputError, InputErrorKind, path_from_file_url, shipped_models};
use lodestone_model::{Body, World, WorldCommand, check};
use lodestone_physics::{BodyId, BodyState, LinkState, Vec3};
use lodestone_ros::from_r2r;
use lodestone_scenario::{spawn_body_from_model, spawn_body_from_text};
use lodestone_topics::{WORLD_FRAME, inputs};
use r2r::simulation_interfaces::msg::EntityState;
use r2r::simulation_interfaces::srv::{SetEntityState, SpawnEntity};
use std::path::Path;

const MODEL_ENDINGS: [&str; 4] = [".urdf", ".xacro", ".yaml", ".yml"];

/// Returns the body that a request names.
pub fn find_body(world: &World, name: &str) -> Result<BodyId, ServiceError> {
    let found = world.find(name);
    found.map_err(|cause| ServiceError::new(code::NOT_FOUND, cause))
}

/// Returns a pose and a twist in the world's frame. They may be given in a body's.
fn in_world_frame(
    world: &World,
    states: &[BodyState],
    given: &EntityState,
    error_code: u8,
) -> Result<LinkState, ServiceError> {
    let pose = from_r2r(&given.pose).map_err(|cause| ServiceError::new(error_code, cause))?;
    let pose = inputs::pose(&pose).map_err(|cause| ServiceError::new(error_code, cause))?;
    let [velocity, omega] =
        [&given.twist.linear, &given.twist.angular].map(|rate| Vec3::new(rate.x, rate.y, rate.z));
    let name = &given.header.frame_id;
    if inputs::is_world_frame(name) {
        return Ok(LinkState {
            pose,
            velocity,
            omega,
        });
    }
    let Ok(body) = world.find(name.trim_start_matches('/').trim_end_matches("/body")) else {
        let cause = format!(
            "a pose must be in the frame '{WORLD_FRAME}' or '<body>/body', or have none, got '{name:.80}'"
        );
        return Err(ServiceError::new(error_code, cause));
    };
    let frame = states[body].root();
    let mut state = frame.attached_frame(&pose);
    state.velocity += frame.pose.rotation * velocity;
    state.omega += frame.pose.rotation * omega;
    Ok(state)
}

/// Returns the command for a request to `set_entity_state`.
pub fn place_command(
    world: &World,
    states: &[BodyState],
    request: &SetEntityState::Request,
) -> Result<WorldCommand, ServiceError> {
    find_body(world, &request.entity)?;
    Ok(WorldCommand::Place {
        body: request.entity.clone(),
        root: in_world_frame(world, states, &request.state, code::BAD_STATE_POSE)?,
    })
}

/// Builds the body for a request to `spawn_entity`.
pub fn spawn_body(
    world: &World,
    states: &[BodyState],
    request: &SpawnEntity::Request,
) -> Result<Body, ServiceError> {
    let name = free_name(world, request)?;
    let at_rest = EntityState {
        header: request.initial_pose.header.clone(),
        pose: request.initial_pose.pose.clone(),
        ..Default::default()
    };
    let pose = in_world_frame(world, states, &at_rest, code::BAD_SPAWN_POSE)?.pose;
    let numbers = pose.translation.vector.iter().chain(&pose.rotation.coords);
    let pose = Vec::from_iter(numbers.map(f64::to_string)).join(" ");

    let file = path_from_file_url(&request.uri, Path::new(""));
    let uri = file
        .as_deref()
        .and_then(Path::to_str)
        .unwrap_or(&request.uri);
    let text = &request.resource_string;
    let is_model_file = MODEL_ENDINGS
        .iter()
        .any(|ending| uri.to_lowercase().ends_with(ending));
    let is_foreign_file = uri.contains(['.', '/']) && !is_model_file;
    let built = if is_foreign_file || uri.contains("://") || text.contains("<sdf") {
        let cause =
            "a model is a shipped name, or a URDF, xacro or YAML file, or URDF or YAML text";
        return Err(ServiceError::new(code::UNSUPPORTED_FORMAT, cause));
    } else if !uri.is_empty() {
        spawn_body_from_model(world, &name, uri, &pose)
    } else if !text.is_empty() {
        spawn_body_from_text(world, &name, text, &pose)
    } else {
        let cause = "give a uri or a resource_string";
        return Err(ServiceError::new(code::NO_RESOURCE, cause));
    };
    let (body, warnings) = built.map_err(|cause| {
        let error_code = match cause.kind() {
            InputErrorKind::MissingAsset => code::MISSING_ASSETS,
            _ => code::RESOURCE_PARSE_ERROR,
        };
        ServiceError::new(error_code, told_to_client(&cause, uri))
    })?;
    for warning in warnings {
        tracing::warn!("{warning}");
    }
    Ok(body)
}

/// Returns what a client is told of a model that does not load. An error may quote its file, and a
/// client may name any file of this machine, so only errors in the client's own text are passed on.
fn told_to_client(error: &InputError, uri: &str) -> String {
    let is_in_request = error.place().starts_with("resource") || shipped_models().contains(&uri);
    let quotes_nothing = error.kind() == InputErrorKind::Overlap
        || error.cause() == XacroError::NotPermitted.to_string();
    if is_in_request || quotes_nothing {
        return error.to_string();
    }
    // The log would reach the client too, on /rosout.
    eprintln!("spawn_entity: {error}");
    "the model does not load; /dynamics has printed why, and so does `lodestone check`".into()
}

fn free_name(world: &World, request: &SpawnEntity::Request) -> Result<String, ServiceError> {
    let namespace = request.entity_namespace.trim_matches('/');
    let (wanted, error_code) = if !request.name.is_empty() {
        (request.name.as_str(), code::NAME_INVALID)
    } else if !namespace.is_empty() {
        (namespace, code::NAMESPACE_INVALID)
    } else {
        let fallback = if request.allow_renaming { "body" } else { "" };
        (
            name_of_resource(request).unwrap_or(fallback),
            code::NAME_INVALID,
        )
    };
    check::body_name(wanted).map_err(|cause| ServiceError::new(error_code, cause))?;
    if !namespace.is_empty() && namespace != wanted {
        let cause = "a body's namespace is its name";
        return Err(ServiceError::new(code::NAMESPACE_INVALID, cause));
    }
    if world.find(wanted).is_ok() && !request.allow_renaming {
        let cause = format!("there is already a body called '{wanted}'");
        return Err(ServiceError::new(code::NAME_NOT_UNIQUE, cause));
    }
    let mut name = wanted.to_owned();
    let mut number = 1;
    while world.find(&name).is_ok() {
        number += 1;
        name = format!("{}_{number}", wanted.trim_end_matches('_'));
    }
    Ok(name)
}

/// Returns the name of the shipped model, the file or the URDF's robot, if a body may have it.
fn name_of_resource(request: &SpawnEntity::Request) -> Option<&str> {
    let name = if request.uri.is_empty() {
        let pattern = regex_lite::Regex::new(r#"<robot\s[^>]*?\bname\s*=\s*["']([^"']*)"#).ok()?;
        pattern.captures(&request.resource_string)?.get(1)?.as_str()
    } else {
        request.uri.rsplit('/').next()?.split('.').next()?
    };
    check::body_name(name).is_ok().then_some(name)
}
