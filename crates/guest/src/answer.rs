//! Turns a guest's answer into commands.

use lodestone_flight::GuestInput;
use lodestone_messages::lodestone_msgs::{GuestActuation, GuestAnswer, GuestControl, GuestLoad};
use lodestone_model::{
    CoilCommand, Command, MobilityCommand, PlantCommand, Push, World, WorldError,
};
use lodestone_physics::step::Axes;
use lodestone_sim::Lockstep;
use lodestone_topics::inputs;

/// The level of a `GuestControl` that gives a force and a torque.
pub const WRENCH: u8 = 0;
/// The level of a `GuestControl` that gives a setpoint for the robot's own controller.
pub const SETPOINT: u8 = 1;
/// The level of a `GuestControl` that gives the impellers' speeds and the nozzles' openings.
pub const NOZZLES: u8 = 2;
/// The level of a `GuestControl` that gives the nozzles' openings alone.
pub const FLAPS: u8 = 3;

/// The reason why a guest's answer, or a part of it, cannot be carried out.
#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    /// A control has a level that does not exist.
    #[error("a control's level is 0 (WRENCH), 1 (SETPOINT), 2 (NOZZLES) or 3 (FLAPS), got {0}")]
    UnknownLevel(u8),
    /// A control gives a speed for an impeller that the robot lacks.
    #[error("{body} has {impellers} impellers, and was given more speeds")]
    TooManySpeeds {
        /// The robot's name.
        body: String,
        /// The number of impellers that the robot has.
        impellers: usize,
    },
    /// A control's setpoint is not valid.
    #[error(transparent)]
    BadSetpoint(#[from] inputs::PoseMessageError),
    /// A control is for a body that is not a robot, or the world refuses one of the commands.
    #[error(transparent)]
    Refused(#[from] WorldError),
}

/// Gives the simulation all the commands of a guest's answer, or none of them.
pub fn submit_answer(simulation: &mut Lockstep, answer: &GuestAnswer) -> Result<(), AnswerError> {
    let commands = commands(answer, simulation.world()).collect::<Result<_, _>>()?;
    Ok(simulation.submit_all(commands)?)
}

/// Returns the commands that an answer stands for, with an error in the place of each that cannot
/// be read. None of them changes the [`World`].
pub fn commands(
    answer: &GuestAnswer,
    world: &World,
) -> impl Iterator<Item = Result<Command, AnswerError>> {
    let controls = answer.controls.iter().map(|control| guide(control, world));
    let loads = answer.loads.iter().map(|load| push(load, world.tick_s()));
    let coils_and_wheels = |actuation| {
        [
            drive_coils(actuation),
            drive_tones(actuation),
            drive_wheels(actuation),
        ]
    };
    let actuations = answer.actuations.iter().flat_map(coils_and_wheels);
    controls.chain(loads.chain(actuations.flatten()).map(Ok))
}

fn guide(control: &GuestControl, world: &World) -> Result<Command, AnswerError> {
    let input = match control.level {
        WRENCH => GuestInput::Wrench(inputs::wrench(&control.wrench)),
        SETPOINT => inputs::setpoint(&control.setpoint)?,
        NOZZLES => speeds_and_openings(control, world)?,
        FLAPS => inputs::nozzles(&control.nozzles, 0),
        level => return Err(AnswerError::UnknownLevel(level)),
    };
    let command = MobilityCommand::Guide(input);
    Ok(Command::mobility(&control.body, command))
}

fn speeds_and_openings(control: &GuestControl, world: &World) -> Result<GuestInput, AnswerError> {
    let (_, _, vehicle) = world.robot(Some(&control.body))?;
    let impellers = vehicle.fans.modules.len();
    let mut thrusters = control.nozzles.iter().skip(impellers);
    if thrusters.any(|goal| goal.motor_speed > 0) {
        let body = control.body.clone();
        return Err(AnswerError::TooManySpeeds { body, impellers });
    }
    Ok(inputs::nozzles(&control.nozzles, impellers))
}

/// Returns the command that applies a guest's load for one tick.
fn push(load: &GuestLoad, tick_s: f64) -> Command {
    let wrench = inputs::wrench(&load.wrench);
    let push = Push {
        link: (!load.link.is_empty()).then(|| load.link.clone()),
        force_n: wrench.force,
        torque_n_m: wrench.torque,
        axes: if load.in_body_axes {
            Axes::Body
        } else {
            Axes::World
        },
        for_s: Some(tick_s),
    };
    Command::plant(&load.body, PlantCommand::Push(push))
}

fn drive_coils(actuation: &GuestActuation) -> Option<Command> {
    if actuation.coils.is_empty() {
        return None;
    }
    let drives = CoilCommand::Drives(inputs::drives(&actuation.coils));
    Some(Command::coils(&actuation.body, drives))
}

fn drive_tones(actuation: &GuestActuation) -> Option<Command> {
    if actuation.tones.is_empty() {
        return None;
    }
    let drives = CoilCommand::Drives(inputs::drives_with_tones(&actuation.tones));
    Some(Command::coils(&actuation.body, drives))
}

fn drive_wheels(actuation: &GuestActuation) -> Option<Command> {
    if actuation.wheel_torques.is_empty() {
        return None;
    }
    let torques = PlantCommand::WheelTorques(actuation.wheel_torques.clone());
    Some(Command::plant(&actuation.body, torques))
}
