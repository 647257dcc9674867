//! The standard services that list, read, place, spawn and delete bodies.

use super::entity_filter::choose;
use super::entity_requests::{find_body, place_command, spawn_body};
use super::error::{ServiceError, code, result_message};
use lodestone_console::Failure;
use lodestone_lockstep::CommandQueue;
use lodestone_lockstep::wire::Rejection;
use lodestone_model::{Command, World, WorldCommand};
use lodestone_physics::{BodyId, Vec3};
use lodestone_ros::{PendingReplies, Requests, reply, service, take, to_r2r};
use lodestone_sim::Tick;
use lodestone_topics::{WORLD_FRAME, convert};
use r2r::Node;
use r2r::geometry_msgs::msg::Accel;
use r2r::simulation_interfaces::msg::EntityState;
use r2r::simulation_interfaces::srv::{
    DeleteEntity, GetEntities, GetEntitiesStates, GetEntityState, SetEntityState, SpawnEntity,
};

/// The services of `simulation_interfaces` that deal with bodies.
pub struct EntityServices {
    /// The requests that wait for the simulation to take their commands.
    pub pending: PendingReplies,
    list: Requests<GetEntities::Service>,
    get_all: Requests<GetEntitiesStates::Service>,
    get: Requests<GetEntityState::Service>,
    set: Requests<SetEntityState::Service>,
    spawn: Requests<SpawnEntity::Service>,
    delete: Requests<DeleteEntity::Service>,
    /// Each body's angular velocity in the tick before, in world axes.
    previous_rates: Vec<Vec3>,
}

impl EntityServices {
    /// Offers the services.
    pub fn new(node: &mut Node) -> Result<Self, Failure> {
        Ok(Self {
            pending: PendingReplies::default(),
            list: service(node, "get_entities")?,
            get_all: service(node, "get_entities_states")?,
            get: service(node, "get_entity_state")?,
            set: service(node, "set_entity_state")?,
            spawn: service(node, "spawn_entity")?,
            delete: service(node, "delete_entity")?,
            previous_rates: Vec::new(),
        })
    }

    /// Keeps the angular velocities of a tick that is about to be left, for the accelerations.
    pub fn remember_rates(&mut self, tick: &Tick) {
        let rates = tick.states.iter().map(|state| state.angular_velocity_world);
        self.previous_rates.clear();
        self.previous_rates.extend(rates);
    }

    /// Deals with the requests that the last spin brought.
    pub fn serve(&mut self, world: &World, tick: &Tick, commands: &mut CommandQueue) {
        self.serve_queries(world, tick);
        self.serve_changes(world, tick, commands);
    }

    fn serve_queries(&mut self, world: &World, tick: &Tick) {
        let name = |&body: &BodyId| world.bodies[body].name.clone();
        let state = |&body: &BodyId| entity_state(world, tick, body, &self.previous_rates);
        if let Some(request) = take(&mut self.list) {
            let chosen = choose(world, &tick.states, &request.message.filters);
            let result = result_message(&chosen);
            let entities = chosen.unwrap_or_default().iter().map(name).collect();
            reply(request, GetEntities::Response { entities, result });
        }
        if let Some(request) = take(&mut self.get_all) {
            let chosen = choose(world, &tick.states, &request.message.filters);
            let bodies = chosen.as_deref().unwrap_or_default();
            let response = GetEntitiesStates::Response {
                entities: bodies.iter().map(name).collect(),
                states: bodies.iter().map(state).collect(),
                result: result_message(&chosen),
            };
            reply(request, response);
        }
        if let Some(request) = take(&mut self.get) {
            let found = find_body(world, &request.message.entity);
            let result = result_message(&found);
            let state = found.as_ref().map(state).unwrap_or_default();
            reply(request, GetEntityState::Response { state, result });
        }
    }

    fn serve_changes(&mut self, world: &World, tick: &Tick, commands: &mut CommandQueue) {
        let mut submit = |command| commands.push_from_service(Command::World(command));
        if let Some(request) = take(&mut self.set) {
            let response = |outcome| SetEntityState::Response {
                result: result_message(&outcome),
            };
            match place_command(world, &tick.states, &request.message) {
                Ok(command) => self.pending.add(submit(command), request, move |result| {
                    response(result.map_err(ServiceError::failed))
                }),
                Err(error) => reply(request, response(Err(error))),
            }
        }
        if let Some(request) = take(&mut self.spawn) {
            let response = |name| SpawnEntity::Response {
                result: result_message(&name),
                entity_name: name.unwrap_or_default(),
            };
            match spawn_body(world, &tick.states, &request.message) {
                Ok(body) => {
                    let name = body.name.clone();
                    let id = submit(WorldCommand::Spawn(body.into()));
                    self.pending.add(id, request, move |result| {
                        response(result.map(|()| name).map_err(spawn_error))
                    });
                }
                Err(error) => reply(request, response(Err(error))),
            }
        }
        if let Some(request) = take(&mut self.delete) {
            let response = |outcome| DeleteEntity::Response {
                result: result_message(&outcome),
            };
            let body = request.message.entity.clone();
            if let Err(error) = find_body(world, &body) {
                return reply(request, response(Err(error)));
            }
            let id = submit(WorldCommand::Delete { body });
            self.pending.add(id, request, move |result| {
                response(result.map_err(ServiceError::failed))
            });
        }
    }
}

/// The state is that of the root link's origin, in world axes. The accelerations are the means over
/// the tick that led here.
fn entity_state(world: &World, tick: &Tick, body: BodyId, previous_rates: &[Vec3]) -> EntityState {
    let state = &tick.states[body];
    let rate = state.angular_velocity_world;
    let was_placed = tick.issued.iter().any(|issued| {
        matches!(
            issued.command,
            Command::World(WorldCommand::Place { .. } | WorldCommand::Restore)
        )
    });
    let angular_accel = match previous_rates.get(body.0) {
        Some(previous) if tick.index > 0 && !was_placed => (rate - previous) / world.tick_s(),
        _ => Vec3::zeros(),
    };
    let now = convert::stamp(world, tick.index);
    EntityState {
        header: to_r2r(&convert::header(&now, WORLD_FRAME)),
        pose: to_r2r(&convert::pose(&state.pose)),
        twist: to_r2r(&convert::twist(state.velocity_world, rate)),
        acceleration: Accel {
            linear: to_r2r(&convert::vector(state.accel_world)),
            angular: to_r2r(&convert::vector(angular_accel)),
        },
    }
}

/// A rejection has only words, since it may cross processes, so the code is chosen by those.
fn spawn_error(rejection: Rejection) -> ServiceError {
    let cause = rejection.to_string();
    if cause.contains("already a body") {
        ServiceError::new(code::NAME_NOT_UNIQUE, cause)
    } else if cause.contains("would overlap") || cause.contains("cannot lie") {
        ServiceError::new(code::BAD_SPAWN_POSE, cause)
    } else {
        ServiceError::failed(cause)
    }
}
