//! From a request to place or spawn a body to what it asks for.

use super::control::{NOT_FOUND, Refusal};
use lodestone_input::addressed_file;
use lodestone_model::{Body, Command, World, WorldCommand, check};
use lodestone_physics::{BodyState, LinkState, Vec3};
use lodestone_ros::inputs;
use lodestone_ros::inputs::{is_world_frame, ours};
use lodestone_scenario::new_body_of_text;
use lodestone_topics::WORLD_FRAME;
use r2r::simulation_interfaces::srv::{SetEntityState, SpawnEntity};
use std::path::Path;

// Of SetEntityState, and then of SpawnEntity.
const BAD_STATE_POSE: u8 = 101;
pub const NAME_NOT_UNIQUE: u8 = 101;
const NAME_INVALID: u8 = 102;
const UNSUPPORTED_FORMAT: u8 = 103;
const NO_RESOURCE: u8 = 104;
const NAMESPACE_INVALID: u8 = 105;
const RESOURCE_PARSE_ERROR: u8 = 106;
pub const BAD_SPAWN_POSE: u8 = 109;

/// The world's, or a body's.
fn frame((world, states): (&World, &[BodyState]), name: &str) -> Result<Option<LinkState>, String> {
    if is_world_frame(name) {
        return Ok(None);
    }
    let body = world.find(name.trim_start_matches('/').trim_end_matches("/body"));
    let refusal = |_| {
        format!(
            "a pose must be in the frame '{WORLD_FRAME}' or '<body>/body', or have none, got '{name:.80}'"
        )
    };
    body.map(|body| Some(states[body].root())).map_err(refusal)
}

fn in_world(
    now: (&World, &[BodyState]),
    frame_name: &str,
    pose: &r2r::geometry_msgs::msg::Pose,
    [velocity, omega]: [Vec3; 2],
) -> Result<LinkState, String> {
    let pose = inputs::pose(&ours(pose)?)?;
    let Some(frame) = frame(now, frame_name)? else {
        return Ok(LinkState {
            pose,
            velocity,
            omega,
        });
    };
    let (carried, turn) = (frame.carried(&pose), frame.pose.rotation);
    Ok(LinkState {
        velocity: carried.velocity + turn * velocity,
        omega: carried.omega + turn * omega,
        ..carried
    })
}

pub fn placement(
    now @ (world, _): (&World, &[BodyState]),
    SetEntityState::Request { entity, state }: &SetEntityState::Request,
) -> Result<Command, Refusal> {
    world.find(entity).map_err(|cause| (NOT_FOUND, cause))?;
    let rates =
        [&state.twist.linear, &state.twist.angular].map(|rate| [rate.x, rate.y, rate.z].into());
    let root = in_world(now, &state.header.frame_id, &state.pose, rates)
        .map_err(|cause| (BAD_STATE_POSE, cause))?;
    Ok(Command::World(WorldCommand::Place {
        body: entity.clone(),
        root,
    }))
}

pub fn new_body(
    now @ (world, _): (&World, &[BodyState]),
    request: &SpawnEntity::Request,
) -> Result<Body, Refusal> {
    let name = free_name(world, request)?;
    let LinkState { pose, .. } = in_world(
        now,
        &request.initial_pose.header.frame_id,
        &request.initial_pose.pose,
        Default::default(),
    )
    .map_err(|cause| (BAD_SPAWN_POSE, cause))?;
    let pose = Vec::from_iter(
        pose.translation
            .vector
            .iter()
            .chain(&pose.rotation.coords)
            .map(f64::to_string),
    )
    .join(" ");
    let file = addressed_file(&request.uri, Path::new(""));
    let (uri, text) = (
        file.as_deref()
            .and_then(Path::to_str)
            .unwrap_or(&request.uri),
        &request.resource_string,
    );
    let is_foreign = [".sdf", ".usd", ".usda", ".mjcf"]
        .iter()
        .any(|ending| uri.ends_with(ending))
        || uri.contains("://")
        || text.contains("<sdf");
    let built = match (uri, text.len()) {
        _ if is_foreign => {
            return Err((
                UNSUPPORTED_FORMAT,
                "a model is a shipped name, or a URDF, xacro or YAML file, or URDF or YAML text"
                    .into(),
            ));
        }
        ("", 0) => return Err((NO_RESOURCE, "give a uri or a resource_string".into())),
        ("", _) => new_body_of_text(&world, &name, text, &pose),
        _ => lodestone_scenario::new_body(&world, &name, uri, &pose),
    };
    let (body, warnings) = built.map_err(|error| (RESOURCE_PARSE_ERROR, error.to_string()))?;
    warnings
        .iter()
        .for_each(|warning| tracing::warn!("{warning}"));
    Ok(body)
}

fn free_name(world: &World, request: &SpawnEntity::Request) -> Result<String, Refusal> {
    let namespace = request.entity_namespace.trim_matches('/');
    let wanted = [request.name.as_str(), namespace]
        .into_iter()
        .find(|name| !name.is_empty());
    let wanted = wanted
        .or_else(|| name_of_resource(request))
        .unwrap_or(if request.allow_renaming { "body" } else { "" });
    let is_namespace = request.name.is_empty() && !namespace.is_empty();
    let code = if is_namespace {
        NAMESPACE_INVALID
    } else {
        NAME_INVALID
    };
    check::name(wanted).map_err(|cause| (code, cause.to_string()))?;
    if !["", wanted].contains(&namespace) {
        return Err((NAMESPACE_INVALID, "a body's namespace is its name".into()));
    }
    let others = (2..)
        .map(|number| format!("{}_{number}", wanted.trim_end_matches('_')))
        .take_while(|_| request.allow_renaming);
    let free = [wanted.into()]
        .into_iter()
        .chain(others)
        .find(|name: &String| world.find(name).is_err());
    free.ok_or_else(|| {
        (
            NAME_NOT_UNIQUE,
            format!("there is already a body called '{wanted}'"),
        )
    })
}

/// That of the shipped model or the file, or the one in a URDF's text, if a body may have it.
fn name_of_resource(request: &SpawnEntity::Request) -> Option<&str> {
    let name = if request.uri.is_empty() {
        let pattern = regex_lite::Regex::new(r#"<robot\s[^>]*?\bname\s*=\s*["']([^"']*)"#).ok()?;
        pattern.captures(&request.resource_string)?.get(1)?.as_str()
    } else {
        request.uri.rsplit('/').next()?.split('.').next()?
    };
    check::name(name).is_ok().then_some(name)
}
