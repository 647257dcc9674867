//! The standard services that list, read, place, spawn and delete bodies.

use super::control::{FAILED, NOT_FOUND, Refusal, UNSUPPORTED, outcome};
use super::desk::Desk;
use crate::ros::inputs::{self, is_world_frame, ours, theirs};
use crate::ros::{Awaiting, Requests, reply, service, take};
use lodestone_console::Failure;
use lodestone_model::{Body, Command, World, check_name};
use lodestone_physics::{LinkState, Pose};
use lodestone_sim::Tick;
use lodestone_sim::topics::{WORLD_FRAME, convert};
use r2r::Node;
use r2r::geometry_msgs::msg::Accel;
use r2r::simulation_interfaces::msg::{EntityFilters, EntityState};
use r2r::simulation_interfaces::srv::{
    DeleteEntity, GetEntities, GetEntitiesStates, GetEntityState, SetEntityState, SpawnEntity,
};

// Of SetEntityState, and then of SpawnEntity.
const BAD_STATE_POSE: u8 = 101;
const NAME_NOT_UNIQUE: u8 = 101;
const NAME_INVALID: u8 = 102;
const UNSUPPORTED_FORMAT: u8 = 103;
const NO_RESOURCE: u8 = 104;
const NAMESPACE_INVALID: u8 = 105;
const RESOURCE_PARSE_ERROR: u8 = 106;
const BAD_SPAWN_POSE: u8 = 109;

const ROBOT: u8 = 1;
const DYNAMIC_OBJECT: u8 = 4;
const STATIC_OBJECT: u8 = 5;
const MAX_RESOURCE_BYTES: usize = 4 << 20;

pub struct Entities {
    list: Requests<GetEntities::Service>,
    get_all: Requests<GetEntitiesStates::Service>,
    get: Requests<GetEntityState::Service>,
    set: Requests<SetEntityState::Service>,
    spawn: Requests<SpawnEntity::Service>,
    delete: Requests<DeleteEntity::Service>,
    pub awaiting: Awaiting,
}

impl Entities {
    pub fn new(node: &mut Node) -> Result<Self, Failure> {
        Ok(Self {
            list: service(node, "get_entities")?,
            get_all: service(node, "get_entities_states")?,
            get: service(node, "get_entity_state")?,
            set: service(node, "set_entity_state")?,
            spawn: service(node, "spawn_entity")?,
            delete: service(node, "delete_entity")?,
            awaiting: Awaiting::default(),
        })
    }

    pub fn serve(&mut self, world: &World, tick: &Tick, desk: &mut Desk) {
        let names = |chosen: &[usize]| chosen.iter().map(|&body| world.bodies[body].name.clone()).collect();
        let with_code = |code: u8| move |cause: String| (code, cause);
        if let Some(request) = take(&mut self.list) {
            let chosen = choose(world, &request.message.filters);
            reply(
                request,
                GetEntities::Response {
                    entities: names(chosen.as_deref().unwrap_or_default()),
                    result: outcome(chosen.map(drop)),
                },
            );
        }
        if let Some(request) = take(&mut self.get_all) {
            let chosen = choose(world, &request.message.filters);
            let bodies = chosen.as_deref().unwrap_or_default();
            let (entities, states) = (names(bodies), bodies.iter().map(|&body| state(world, tick, body)).collect());
            reply(request, GetEntitiesStates::Response { entities, states, result: outcome(chosen.map(drop)) });
        }
        if let Some(request) = take(&mut self.get) {
            let found = world.find(&request.message.entity).map_err(with_code(NOT_FOUND));
            let state = found.as_ref().map(|&body| state(world, tick, body)).unwrap_or_default();
            reply(request, GetEntityState::Response { state, result: outcome(found.map(drop)) });
        }
        if let Some(request) = take(&mut self.set) {
            let response = |result| SetEntityState::Response { result: outcome(result) };
            match placement(world, &request.message) {
                Ok(command) => self.awaiting.add(desk.submit_own(command), request, move |verdict| {
                    response(verdict.map_err(with_code(FAILED)))
                }),
                Err(refusal) => reply(request, response(Err(refusal))),
            }
        }
        if let Some(request) = take(&mut self.spawn) {
            match new_body(world, &request.message) {
                Ok(body) => {
                    let entity_name = body.name.clone();
                    self.awaiting.add(desk.submit_own(Command::Spawn(body.into())), request, move |verdict| {
                        SpawnEntity::Response {
                            entity_name: if verdict.is_ok() { entity_name } else { String::new() },
                            result: outcome(verdict.map_err(with_code(BAD_SPAWN_POSE))),
                        }
                    })
                }
                Err(refusal) => {
                    reply(request, SpawnEntity::Response { result: outcome(Err(refusal)), entity_name: String::new() })
                }
            }
        }
        if let Some(request) = take(&mut self.delete) {
            let ticket = desk.submit_own(Command::Delete { body: request.message.entity.clone() });
            self.awaiting.add(ticket, request, move |verdict| DeleteEntity::Response {
                result: outcome(verdict.map_err(with_code(NOT_FOUND))),
            });
        }
    }
}

/// Bodies have no tags, so none matches one.
fn choose(world: &World, filters: &EntityFilters) -> Result<Vec<usize>, Refusal> {
    if filters.bounds.type_ != 0 {
        return Err((UNSUPPORTED, "entities cannot be chosen by bounds".into()));
    }
    let pattern = regex_lite::Regex::new(&filters.filter)
        .map_err(|cause| (FAILED, format!("the filter is no regular expression: {cause}")))?;
    let category = |body: &Body| match body.vehicle {
        Some(_) => ROBOT,
        None if body.mechanism.is_immovable() => STATIC_OBJECT,
        None => DYNAMIC_OBJECT,
    };
    let is_chosen = |body: &Body| {
        pattern.is_match(&body.name)
            && filters.tags.tags.is_empty()
            && (filters.categories.is_empty() || filters.categories.iter().any(|own| own.category == category(body)))
    };
    Ok(world.present().filter(|(_, body)| is_chosen(body)).map(|(index, _)| index).collect())
}

/// Of the root link's origin, in world axes. The angular acceleration is not kept.
fn state(world: &World, tick: &Tick, body: usize) -> EntityState {
    let own = &tick.states[body];
    EntityState {
        header: theirs(&convert::header(&convert::stamp(world, tick.index), WORLD_FRAME)),
        pose: theirs(&convert::pose(&own.pose)),
        twist: theirs(&convert::twist(own.velocity_world, own.angular_velocity_world)),
        acceleration: Accel { linear: theirs(&convert::vector(own.accel_world)), ..Accel::default() },
    }
}

fn pose_in_world(frame: &str, pose: &r2r::geometry_msgs::msg::Pose) -> Result<Pose, String> {
    if is_world_frame(frame) {
        inputs::pose(&ours(pose)?)
    } else {
        Err(format!("a pose must be in the frame '{WORLD_FRAME}' or have none, got '{frame:.80}'"))
    }
}

fn placement(
    world: &World,
    SetEntityState::Request { entity, state }: &SetEntityState::Request,
) -> Result<Command, Refusal> {
    world.find(entity).map_err(|cause| (NOT_FOUND, cause))?;
    let pose = pose_in_world(&state.header.frame_id, &state.pose).map_err(|cause| (BAD_STATE_POSE, cause))?;
    let [velocity, omega] = [&state.twist.linear, &state.twist.angular].map(|rate| [rate.x, rate.y, rate.z].into());
    Ok(Command::Place { body: entity.clone(), root: LinkState { pose, velocity, omega } })
}

fn new_body(world: &World, request: &SpawnEntity::Request) -> Result<Body, Refusal> {
    let name = free_name(world, request)?;
    let pose = pose_in_world(&request.initial_pose.header.frame_id, &request.initial_pose.pose)
        .map_err(|cause| (BAD_SPAWN_POSE, cause))?;
    let pose =
        Vec::from_iter(pose.translation.vector.iter().chain(&pose.rotation.coords).map(f64::to_string)).join(" ");
    let (uri, text) = (request.uri.strip_prefix("file://").unwrap_or(&request.uri), &request.resource_string);
    let is_foreign = [".sdf", ".usd", ".usda", ".mjcf"].iter().any(|ending| uri.ends_with(ending))
        || uri.contains("://")
        || text.contains("<sdf");
    let built = match (uri, text.len()) {
        _ if is_foreign => {
            return Err((
                UNSUPPORTED_FORMAT,
                "a model is a shipped name, or a URDF, xacro or YAML file or text".into(),
            ));
        }
        ("", 0) => return Err((NO_RESOURCE, "give a uri or a resource_string".into())),
        ("", ..=MAX_RESOURCE_BYTES) => world.new_body_of_text(&name, text, &pose),
        ("", _) => {
            return Err((
                RESOURCE_PARSE_ERROR,
                format!("the text is larger than the limit of {} MiB", MAX_RESOURCE_BYTES >> 20),
            ));
        }
        _ => world.new_body(&name, uri, &pose),
    };
    let (body, warnings) = built.map_err(|error| (RESOURCE_PARSE_ERROR, error.to_string()))?;
    warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(body)
}

fn free_name(world: &World, request: &SpawnEntity::Request) -> Result<String, Refusal> {
    let namespace = request.entity_namespace.trim_matches('/');
    let wanted = [request.name.as_str(), namespace].into_iter().find(|name| !name.is_empty());
    let wanted = wanted.unwrap_or(if request.allow_renaming { "body" } else { "" });
    check_name(wanted).map_err(|cause| (NAME_INVALID, cause))?;
    if !["", wanted].contains(&namespace) {
        return Err((NAMESPACE_INVALID, "a body's namespace is its name".into()));
    }
    let others =
        (2..).map(|number| format!("{}_{number}", wanted.trim_end_matches('_'))).take_while(|_| request.allow_renaming);
    let free = [wanted.into()].into_iter().chain(others).find(|name: &String| world.find(name).is_err());
    free.ok_or_else(|| (NAME_NOT_UNIQUE, format!("there is already a body called '{wanted}'")))
}
