//! One robot's flight software. It answers with commands for the fans, never a wrench.

use crate::Tick;
use lodestone_flight::{Outcome, Pilot, Progress};
use lodestone_model::{Body, Command, World};
use lodestone_physics::fans::FanCommand;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MobilityAnswer {
    pub body: usize,
    pub fans: FanCommand,
    pub progress: Progress,
    /// The goals that ended in this tick.
    pub outcomes: Vec<Outcome>,
}

pub fn first_pilot(body: &Body) -> Pilot {
    Pilot::new(body.start.flight_mode.clone(), body.start.holding.then_some(body.start.state.pose))
}

pub fn step(world: &World, index: usize, pilot: &mut Pilot, tick: &Tick, ticks: u64) -> Result<MobilityAnswer, String> {
    let Body { name, vehicle, mechanism, .. } = &world.bodies[index];
    let vehicle = vehicle.as_ref().ok_or_else(|| format!("{name} is not a robot"))?;
    for command in tick.commands() {
        match command {
            Command::Goal { body, goal } if body == name => pilot.accept(vehicle, goal),
            Command::Cancel { body, goal_id } if body == name => pilot.cancel(goal_id),
            _ => {}
        }
    }
    let state = &tick.states[index];
    let (fans, progress) = pilot.step(vehicle, &mechanism.locked_mass(state), state, world.time_s(ticks));
    Ok(MobilityAnswer { body: index, fans, progress, outcomes: pilot.take_outcomes() })
}
