//! A participant is a function of the world, its memory and a tick. It has no clock and does no I/O.

mod contact;
mod emff;
mod mobility;

pub use emff::EmffAnswer;
pub use mobility::{MobilityAnswer, Robot};

use crate::Tick;
use lodestone_model::World;
use lodestone_physics::contact::ContactLaw;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Emff,
    Contact,
    /// Of the body with this index.
    Mobility(usize),
}

/// All that a participant keeps from tick to tick. Handed to a restarted node, it carries on as before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Memory {
    /// Amperes, by body and coil.
    Emff(Vec<Vec<f64>>),
    Contact,
    Mobility(usize, Box<Robot>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    Emff(EmffAnswer),
    Contact(ContactLaw),
    Mobility(Box<MobilityAnswer>),
}

impl Role {
    /// Who must answer each tick, in the order in which answers are combined. A spawn only adds to the end.
    pub fn roster(world: &World) -> impl Iterator<Item = Self> {
        [Self::Emff, Self::Contact].into_iter().chain(world.robots().map(|robot| Self::Mobility(robot.0)))
    }

    /// Whether it is still on the roster.
    pub fn is_wanted(self, world: &World) -> bool {
        !matches!(self, Self::Mobility(body) if world.bodies.get(body).is_none_or(|body| body.is_deleted))
    }

    pub fn node_name(self, world: &World) -> String {
        match self {
            Self::Emff => "/emff".into(),
            Self::Contact => "/contact".into(),
            Self::Mobility(body) => Self::mobility_node_name(&world.bodies[body].name),
        }
    }

    /// For a robot that may not be in the world yet.
    pub fn mobility_node_name(robot: &str) -> String {
        format!("/{robot}/mobility")
    }

    /// For the first tick that has this role on its roster.
    pub fn first_memory(self, world: &World) -> Memory {
        match self {
            Self::Emff => Memory::Emff(Vec::new()),
            Self::Contact => Memory::Contact,
            Self::Mobility(body) => Memory::Mobility(body, Box::new(Robot::new(&world.bodies[body]))),
        }
    }
}

impl Memory {
    pub fn role(&self) -> Role {
        match *self {
            Self::Emff(_) => Role::Emff,
            Self::Contact => Role::Contact,
            Self::Mobility(body, _) => Role::Mobility(body),
        }
    }

    /// The error says why the run cannot go on.
    pub fn step(&mut self, world: &World, tick: &Tick) -> Result<Answer, String> {
        self.step_after(world, tick, 1)
    }

    /// The same, `ticks` after the one before. On the real-time clock a slow participant skips some.
    pub fn step_after(&mut self, world: &World, tick: &Tick, ticks: u64) -> Result<Answer, String> {
        Ok(match self {
            Self::Emff(currents) => Answer::Emff(emff::step(world, currents, tick)?),
            Self::Contact => Answer::Contact(contact::law(world)),
            Self::Mobility(body, robot) => Answer::Mobility(Box::new(robot.step(world, *body, tick, ticks)?)),
        })
    }
}
