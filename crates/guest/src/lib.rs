//! What a guest is shown of a tick, and the commands that its answer stands for. Every way of running shares these.

mod process;

pub use process::{Controller, ControllerProcess};

use lodestone_flight::GuestInput;
use lodestone_messages::lodestone_msgs::{
    GuestActuation, GuestAnswer, GuestBody, GuestControl, GuestLoad, GuestTick,
};
use lodestone_model::{CoilCommand, Command, MobilityCommand, PlantCommand, Push, World};
use lodestone_physics::step::Axes;
use lodestone_physics::{BodyId, Wrench};
use lodestone_sim::{Simulation, Tick};
use lodestone_topics::{WORLD_FRAME, convert, inputs};

/// The levels of a `GuestControl`.
pub const WRENCH: u8 = 0;
pub const SETPOINT: u8 = 1;
pub const NOZZLES: u8 = 2;
pub const FLAPS: u8 = 3;

pub fn shown_tick(world: &World, tick: &Tick, serial: u64) -> GuestTick {
    GuestTick {
        header: convert::header(&convert::stamp(world, tick.index), WORLD_FRAME),
        serial,
        tick: tick.index,
        step_s: world.tick_s(),
        bodies: world
            .present()
            .map(|own| shown_body(world, tick, own.0))
            .collect(),
    }
}

pub fn shown_body(world: &World, tick: &Tick, index: BodyId) -> GuestBody {
    let (body, state, estimate) = (
        &world.bodies[index],
        &tick.states[index],
        tick.estimate(index),
    );
    GuestBody {
        name: body.name.clone(),
        pose: convert::pose(&state.pose),
        twist: convert::nasa_twist(&state.root()),
        estimated_pose: convert::pose(&estimate.pose),
        estimated_twist: convert::nasa_twist(&estimate),
        inertia: convert::inertia(&body.mechanism.locked_mass(state)),
        wheel_momentum: state
            .wheels
            .iter()
            .map(|wheel| wheel.momentum_n_m_s)
            .collect(),
    }
}

/// None of them changes the world. An error is one that could not be read.
pub fn commands(
    answer: &GuestAnswer,
    world: &World,
) -> impl Iterator<Item = Result<Command, String>> {
    let controls = answer.controls.iter().map(|own| guide(own, world));
    let loads = answer.loads.iter().map(|load| push(load, world.tick_s()));
    controls.chain(
        loads
            .chain(answer.actuations.iter().flat_map(actuate))
            .map(Ok),
    )
}

fn guide(control: &GuestControl, world: &World) -> Result<Command, String> {
    let input = match control.level {
        WRENCH => GuestInput::Wrench(inputs::wrench(&control.wrench)),
        SETPOINT => inputs::setpoint(&control.setpoint)?,
        NOZZLES => {
            let impellers = world.robot(Some(&control.body))?.2.fans.modules.len();
            if control
                .nozzles
                .iter()
                .skip(impellers)
                .any(|own| own.motor_speed > 0)
            {
                return Err(format!(
                    "{} has {impellers} impellers, and was given more speeds",
                    control.body
                ));
            }
            inputs::nozzles(&control.nozzles, impellers)
        }
        FLAPS => inputs::nozzles(&control.nozzles, 0),
        other => {
            return Err(format!(
                "a control's level is 0 (WRENCH), 1 (SETPOINT), 2 (NOZZLES) or 3 (FLAPS), got {other}"
            ));
        }
    };
    Ok(Command::mobility(
        control.body.clone(),
        MobilityCommand::Guide(input),
    ))
}

fn push(load: &GuestLoad, tick_s: f64) -> Command {
    let Wrench {
        force: force_n,
        torque: torque_n_m,
    } = inputs::wrench(&load.wrench);
    let (link, axes) = (
        Some(load.link.clone()).filter(|link| !link.is_empty()),
        if load.in_body_axes {
            Axes::Body
        } else {
            Axes::World
        },
    );
    Command::plant(
        &load.body,
        PlantCommand::Push(Push {
            link,
            force_n,
            torque_n_m,
            axes,
            for_s: Some(tick_s),
        }),
    )
}

fn actuate(
    GuestActuation {
        body,
        coils,
        wheel_torques,
    }: &GuestActuation,
) -> impl Iterator<Item = Command> {
    let of_coils = (!coils.is_empty())
        .then(|| Command::coils(body.clone(), CoilCommand::Drives(inputs::drives(coils))));
    let of_wheels = (!wheel_torques.is_empty()).then(|| {
        Command::plant(
            body.clone(),
            PlantCommand::WheelTorques(wheel_torques.clone()),
        )
    });
    of_coils.into_iter().chain(of_wheels)
}

/// Gives the simulation all the commands of a guest's answer, or none.
pub fn submit_answer(simulation: &mut Simulation, answer: &GuestAnswer) -> Result<(), String> {
    let commands = commands(answer, simulation.world()).collect::<Result<_, _>>()?;
    simulation.submit_all(commands)
}
