//! The standard services that list, read, place, spawn and delete bodies.

use super::control::{FAILED, NOT_FOUND, outcome};
use super::entity_filter::choose;
use super::entity_requests::{BAD_SPAWN_POSE, NAME_NOT_UNIQUE, new_body, placement};
use lodestone_console::Failure;
use lodestone_lockstep::command_queue::Desk;
use lodestone_model::{Command, World, WorldCommand};
use lodestone_physics::{BodyId, Vec3};
use lodestone_ros::inputs::theirs;
use lodestone_ros::{Awaiting, Requests, reply, service, take};
use lodestone_sim::Tick;
use lodestone_topics::{WORLD_FRAME, convert};
use r2r::Node;
use r2r::geometry_msgs::msg::Accel;
use r2r::simulation_interfaces::msg::EntityState;
use r2r::simulation_interfaces::srv::{
    DeleteEntity, GetEntities, GetEntitiesStates, GetEntityState, SetEntityState, SpawnEntity,
};

pub struct Entities {
    list: Requests<GetEntities::Service>,
    get_all: Requests<GetEntitiesStates::Service>,
    get: Requests<GetEntityState::Service>,
    set: Requests<SetEntityState::Service>,
    spawn: Requests<SpawnEntity::Service>,
    delete: Requests<DeleteEntity::Service>,
    pub awaiting: Awaiting,
    /// Each body's angular velocity in the tick before.
    rates_before: Vec<Vec3>,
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
            rates_before: Vec::new(),
        })
    }

    /// For a tick that is about to be left.
    pub fn note(&mut self, tick: &Tick) {
        self.rates_before.clear();
        self.rates_before
            .extend(tick.states.iter().map(|own| own.angular_velocity_world));
    }

    pub fn serve(&mut self, world: &World, tick: &Tick, desk: &mut Desk) {
        let names = |chosen: &[BodyId]| {
            chosen
                .iter()
                .map(|&body| world.bodies[body].name.clone())
                .collect()
        };
        let with_code = |code: u8| move |cause: String| (code, cause);
        if let Some(request) = take(&mut self.list) {
            let chosen = choose(world, &tick.states, &request.message.filters);
            reply(
                request,
                GetEntities::Response {
                    entities: names(chosen.as_deref().unwrap_or_default()),
                    result: outcome(chosen.map(drop)),
                },
            );
        }
        if let Some(request) = take(&mut self.get_all) {
            let chosen = choose(world, &tick.states, &request.message.filters);
            let bodies = chosen.as_deref().unwrap_or_default();
            let (entities, states) = (
                names(bodies),
                bodies
                    .iter()
                    .map(|&body| state(world, tick, body, &self.rates_before))
                    .collect(),
            );
            reply(
                request,
                GetEntitiesStates::Response {
                    entities,
                    states,
                    result: outcome(chosen.map(drop)),
                },
            );
        }
        if let Some(request) = take(&mut self.get) {
            let found = world
                .find(&request.message.entity)
                .map_err(with_code(NOT_FOUND));
            let state = found
                .as_ref()
                .map(|&body| state(world, tick, body, &self.rates_before))
                .unwrap_or_default();
            reply(
                request,
                GetEntityState::Response {
                    state,
                    result: outcome(found.map(drop)),
                },
            );
        }
        if let Some(request) = take(&mut self.set) {
            let response = |result| SetEntityState::Response {
                result: outcome(result),
            };
            match placement((world, &tick.states), &request.message) {
                Ok(command) => {
                    self.awaiting
                        .add(desk.submit_own(command), request, move |verdict| {
                            response(verdict.map_err(with_code(FAILED)))
                        })
                }
                Err(refusal) => reply(request, response(Err(refusal))),
            }
        }
        if let Some(request) = take(&mut self.spawn) {
            match new_body((world, &tick.states), &request.message) {
                Ok(body) => {
                    let entity_name = body.name.clone();
                    self.awaiting.add(
                        desk.submit_own(Command::World(WorldCommand::Spawn(body.into()))),
                        request,
                        move |verdict| SpawnEntity::Response {
                            entity_name: if verdict.is_ok() {
                                entity_name
                            } else {
                                String::new()
                            },
                            result: outcome(
                                verdict.map_err(|cause| (code_of_late_refusal(&cause), cause)),
                            ),
                        },
                    )
                }
                Err(refusal) => reply(
                    request,
                    SpawnEntity::Response {
                        result: outcome(Err(refusal)),
                        entity_name: String::new(),
                    },
                ),
            }
        }
        if let Some(request) = take(&mut self.delete) {
            let (response, body) = (
                |result| DeleteEntity::Response {
                    result: outcome(result),
                },
                request.message.entity.clone(),
            );
            match world.find(&body) {
                Ok(_) => self.awaiting.add(
                    desk.submit_own(Command::World(WorldCommand::Delete { body })),
                    request,
                    move |verdict| response(verdict.map_err(with_code(FAILED))),
                ),
                Err(cause) => reply(request, response(Err((NOT_FOUND, cause)))),
            }
        }
    }
}

/// Of the root link's origin, in world axes. The accelerations are the means over the tick that led here.
fn state(world: &World, tick: &Tick, body: BodyId, rates_before: &[Vec3]) -> EntityState {
    let own = &tick.states[body];
    let was_placed = tick.orders.iter().any(|own| {
        matches!(
            own.command,
            Command::World(WorldCommand::Place { .. }) | Command::World(WorldCommand::Restore)
        )
    });
    let before = rates_before
        .get(body.0)
        .filter(|_| tick.index > 0 && !was_placed);
    let angular = before
        .map(|before| (own.angular_velocity_world - before) / world.tick_s())
        .unwrap_or_default();
    EntityState {
        header: theirs(&convert::header(
            &convert::stamp(world, tick.index),
            WORLD_FRAME,
        )),
        pose: theirs(&convert::pose(&own.pose)),
        twist: theirs(&convert::twist(
            own.velocity_world,
            own.angular_velocity_world,
        )),
        acceleration: Accel {
            linear: theirs(&convert::vector(own.accel_world)),
            angular: theirs(&convert::vector(angular)),
        },
    }
}

/// A verdict crosses processes as words alone.
fn code_of_late_refusal(cause: &str) -> u8 {
    match cause {
        _ if cause.contains("already a body") => NAME_NOT_UNIQUE,
        _ if ["would overlap", "cannot lie"]
            .iter()
            .any(|word| cause.contains(word)) =>
        {
            BAD_SPAWN_POSE
        }
        _ => FAILED,
    }
}
