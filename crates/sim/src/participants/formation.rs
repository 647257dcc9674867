//! The formation controller. It answers with commands for `emff`, the wheels and `mobility`, which the next tick delivers.

use crate::Tick;
use lodestone_flight::formation::{
    Actuation, Crew, Formation, FormationGoal, FormationProgress, LatchRequest, Member, MemberCoil,
};
use lodestone_flight::{Action, Goal, GuestInput, Hull, LatchName, Outcome, Response};
use lodestone_model::{
    CoilCommand, Command, FormationCommand, LatchOrder, MobilityCommand, MountedCoil, PlantCommand,
    World, WorldCommand,
};
use lodestone_physics::magnetics::Coil;
use lodestone_physics::step::Hold;
use serde::{Deserialize, Serialize};

/// In results it stands for the body of a formation's goal. It is also the id of the goal that stops a robot which the
/// formation lets go.
pub const FORMATION: &str = "formation";
/// The rest is for what the other coils induce.
const VOLTAGE_SHARE: f64 = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FormationAnswer {
    pub commands: Vec<Command>,
    pub progress: FormationProgress,
    pub outcomes: Vec<Outcome>,
    /// Each time that the formation was lost in this tick, with the id of the goal that made it.
    pub losses: Vec<Outcome>,
    pub warnings: Vec<String>,
}

/// `ticks` have passed since the last step.
pub fn step(world: &World, formation: &mut Formation, tick: &Tick, ticks: u64) -> FormationAnswer {
    let (before, crew_of) = (formation.members().to_vec(), |names: &[String]| {
        crew(world, tick, ticks, names)
    });
    let outside = || {
        tick.orders
            .iter()
            .filter(|order| !order.is_relayed)
            .map(|order| &order.command)
    };
    for command in outside() {
        let member = command
            .body()
            .filter(|body| formation.members().iter().any(|name| name == body));
        match (command, member) {
            (Command::Formation(FormationCommand::Goal(FormationGoal { id, target: None })), _) => {
                formation.release(id)
            }
            (
                Command::Formation(FormationCommand::Goal(FormationGoal {
                    id,
                    target: Some(target),
                })),
                _,
            ) => {
                let accepted = world.with_members(target).and_then(|target| {
                    crew_of(&target.members).map(|crew| formation.accept(&crew, id, &target))
                });
                accepted.unwrap_or_else(|reason| formation.refuse(id, &reason));
            }
            (Command::Formation(FormationCommand::Cancel { goal_id }), _) => {
                crew_of(formation.members())
                    .iter()
                    .for_each(|crew| formation.cancel(crew, goal_id))
            }
            (Command::World(WorldCommand::Restore), _) => formation.give_up(
                Response::ControlFailed,
                "Every body was put back at its start",
            ),
            (
                Command::World(WorldCommand::Place { .. })
                | Command::World(WorldCommand::Delete { .. }),
                Some(_),
            ) => formation.lose(
                Response::ControlFailed,
                "A member was deleted, or put elsewhere",
            ),
            (_, Some(name)) if hardware(command).is_some() => formation.give_up(
                Response::Preempted,
                &format!("Pre-empted by a command for {name}"),
            ),
            _ => {}
        }
    }
    let (actuations, progress) = crew_of(formation.members())
        .map(|crew| formation.step(&crew))
        .unwrap_or_default();
    let mut commands = Vec::from_iter(actuations.into_iter().flat_map(commands_for));
    let is_taken_over = |own: &Command| {
        outside().any(|other| (other.body(), hardware(other)) == (own.body(), hardware(own)))
    };
    let let_go = before
        .iter()
        .filter(|name| !formation.members().contains(name));
    commands.extend(
        let_go
            .flat_map(|name| switch_off(world, name))
            .filter(|own| !is_taken_over(own)),
    );
    for request in formation.latches.drain(..) {
        let (LatchName { body, latch }, order) = match request {
            LatchRequest::Arm(latch) => (latch, LatchOrder::Arm),
            LatchRequest::Release(latch) => (latch, LatchOrder::Release),
        };
        commands.push(Command::Latch { body, latch, order });
    }
    FormationAnswer {
        commands,
        progress,
        outcomes: std::mem::take(&mut formation.outcomes),
        losses: std::mem::take(&mut formation.losses),
        warnings: std::mem::take(&mut formation.warnings),
    }
}

#[derive(PartialEq)]
enum Hardware {
    Coils,
    Wheels,
    Fans,
}

/// What a command takes charge of.
fn hardware(command: &Command) -> Option<Hardware> {
    match command {
        Command::Coils {
            command: CoilCommand::Currents(_),
            ..
        }
        | Command::Coils {
            command: CoilCommand::Drives(_),
            ..
        } => Some(Hardware::Coils),
        Command::Plant {
            command: PlantCommand::WheelTorques(_),
            ..
        } => Some(Hardware::Wheels),
        Command::Mobility {
            command:
                MobilityCommand::Goal(Goal {
                    action: Action::Invalid { .. } | Action::Prep,
                    ..
                }),
            ..
        } => None,
        Command::Mobility {
            command: MobilityCommand::Goal(_),
            ..
        }
        | Command::Mobility {
            command: MobilityCommand::Guide(_),
            ..
        }
        | Command::Mobility {
            command: MobilityCommand::Dock(_),
            ..
        } => Some(Hardware::Fans),
        _ => None,
    }
}

fn commands_for(
    Actuation {
        member,
        drives,
        wheel_torques,
        wrench,
    }: Actuation,
) -> impl Iterator<Item = Command> {
    let commands = [
        drives.map(|drives| Command::coils(member.clone(), CoilCommand::Drives(drives))),
        wheel_torques.map(|torques_n_m| {
            Command::plant(member.clone(), PlantCommand::WheelTorques(torques_n_m))
        }),
        wrench.map(|wrench| {
            Command::mobility(member, MobilityCommand::Guide(GuestInput::Wrench(wrench)))
        }),
    ];
    commands.into_iter().flatten()
}

fn switch_off(world: &World, name: &str) -> Vec<Command> {
    let Ok(body) = world.find(name).map(|index| &world.bodies[index]) else {
        return Vec::new();
    };
    let commands = [
        Command::coils(name, CoilCommand::Currents(vec![0.0; body.coils.len()])),
        Command::plant(
            name,
            PlantCommand::WheelTorques(vec![0.0; body.devices.wheels.len()]),
        ),
    ];
    let stop = body.vehicle.as_ref().map(|_| {
        Command::mobility(
            name,
            MobilityCommand::Goal(Goal::new(FORMATION, Action::Stop)),
        )
    });
    commands.into_iter().chain(stop).collect()
}

fn crew<'a>(
    world: &'a World,
    tick: &'a Tick,
    ticks: u64,
    names: &[String],
) -> Result<Crew<'a>, lodestone_model::WorldError> {
    let (params, environment, time_s) = (
        &world.settings.formation,
        &world.settings.environment,
        world.time_s(tick.index),
    );
    let member = |name: &String| {
        let index = world.member(name)?;
        let (body, state) = (&world.bodies[index], &tick.states[index]);
        let coil = |(mounted, placed): (&MountedCoil, Coil)| MemberCoil {
            coil: placed.transformed(&state.pose.inverse()),
            resistance_ohm: mounted
                .circuit
                .as_ref()
                .map_or(1.0, |circuit| circuit.resistance_ohm),
            max_current_a: most_current_a(world, mounted),
        };
        Ok(Member {
            name: &body.name,
            state: tick.estimate(index),
            mass: body.mechanism.locked_mass(state),
            coils: body
                .coils
                .iter()
                .zip(body.placed_coils(state))
                .map(coil)
                .collect(),
            wheels: &body.devices.wheels,
            wheel_states: &state.wheels,
            vehicle: body.vehicle.as_ref(),
            fittings: &body.mechanism.fittings,
            hull: Box::new(|| Hull::of(&body.mechanism, state)),
        })
    };
    let between_members = |hold: &Hold| {
        let (own, other) = (&world.bodies[hold.latch.body], &world.bodies[hold.held]);
        let latch = own.mechanism.fittings.latches.get(hold.latch.latch)?;
        (names.contains(&own.name) && names.contains(&other.name)).then(|| LatchName {
            body: own.name.clone(),
            latch: latch.name.clone(),
        })
    };
    Ok(Crew {
        holds: tick
            .contacts
            .holds
            .iter()
            .filter_map(between_members)
            .collect(),
        members: names
            .iter()
            .map(member)
            .collect::<Result<_, lodestone_model::WorldError>>()?,
        params,
        time_s,
        step_s: world.time_s(ticks),
        frame: environment.frame(),
        is_planar: environment.air_bearing,
        field_t: environment.field_t(time_s),
    })
}

fn most_current_a(
    world: &World,
    MountedCoil {
        circuit,
        max_current_a,
        ..
    }: &MountedCoil,
) -> f64 {
    let (params, circuit) = (&world.settings.formation, circuit.as_ref());
    let of_voltage_a = circuit.map_or(f64::INFINITY, |own| {
        VOLTAGE_SHARE * own.most_current_a(params.frequency_hz)
    });
    max_current_a
        .unwrap_or(params.max_current_a)
        .min(of_voltage_a)
}
