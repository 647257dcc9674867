//! A participant is a function of the world, its memory and a tick. It has no clock and does no I/O.

mod contact;
mod emff;
mod events;
mod formation;
mod mating;
mod mobility;

pub(crate) use emff::HeldLoads;
pub use emff::{CoilReading, Electrics, EmffAnswer, EmffReport, Power};
pub(crate) use formation::FORMATION;
pub use formation::FormationAnswer;
pub use mating::berths;
pub use mobility::{MobilityAnswer, Robot};

use crate::Tick;
use events::prepend;
use lodestone_flight::formation::Formation;
use lodestone_model::{Command, World};
use lodestone_physics::contact::ContactLaw;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Emff,
    Contact,
    /// Of the body with this index.
    Mobility(usize),
    Formation,
}

/// All that a participant keeps from tick to tick. Handed to a restarted node, it carries on as before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Memory {
    /// By body.
    Emff(Vec<Electrics>),
    Contact(contact::Arming),
    Mobility(usize, Box<Robot>),
    Formation(Box<Formation>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    Emff(EmffAnswer),
    Contact(ContactLaw),
    Mobility(Box<MobilityAnswer>),
    Formation(Box<FormationAnswer>),
}

impl Answer {
    /// For the next tick to deliver.
    pub fn commands(&self) -> &[Command] {
        match self {
            Self::Formation(own) => &own.commands,
            Self::Mobility(own) => &own.commands,
            Self::Emff(_) | Self::Contact(_) => &[],
        }
    }

    /// Leaves out what happens once, so that it can be held over.
    pub fn clear_events(&mut self) {
        match self {
            Self::Emff(own) => own.warnings.clear(),
            Self::Contact(_) => {}
            Self::Mobility(own) => own.clear_events(),
            Self::Formation(own) => {
                own.commands.clear();
                own.outcomes.clear();
                own.losses.clear();
                own.warnings.clear();
            }
        }
    }

    /// Takes those over from an earlier answer that was never used.
    pub fn take_events(&mut self, earlier: &mut Self) {
        match (self, earlier) {
            (Self::Emff(own), Self::Emff(earlier)) => {
                prepend(&mut own.warnings, &mut earlier.warnings)
            }
            (Self::Mobility(own), Self::Mobility(earlier)) => own.take_events(earlier),
            (Self::Formation(own), Self::Formation(earlier)) => {
                prepend(&mut own.commands, &mut earlier.commands);
                prepend(&mut own.outcomes, &mut earlier.outcomes);
                prepend(&mut own.losses, &mut earlier.losses);
                prepend(&mut own.warnings, &mut earlier.warnings);
            }
            _ => {}
        }
    }
}

impl Role {
    pub const FORMATION_NODE: &str = "/formation";

    /// Who must answer each tick, in the order in which answers are combined.
    pub fn roster(world: &World) -> impl Iterator<Item = Self> {
        let robots = world.robots().map(|robot| Self::Mobility(robot.0));
        [Self::Emff, Self::Contact]
            .into_iter()
            .chain(robots)
            .chain(world.has_formation.then_some(Self::Formation))
    }

    /// Brings a list that has something for each role into line with the roster.
    pub fn follow<T>(
        world: &World,
        members: &mut Vec<T>,
        role_of: impl Fn(&T) -> Self,
        new: impl Fn(Self) -> T,
    ) {
        members.retain(|member| role_of(member).is_wanted(world));
        for (place, role) in Self::roster(world).enumerate() {
            if members
                .get(place)
                .is_none_or(|member| role_of(member) != role)
            {
                members.insert(place, new(role));
            }
        }
    }

    /// Whether it is still on the roster.
    pub fn is_wanted(self, world: &World) -> bool {
        !matches!(self, Self::Mobility(body) if world.bodies.get(body).is_none_or(|body| body.is_deleted))
    }

    pub fn node_name(self, world: &World) -> String {
        match self {
            Self::Emff => "/emff".into(),
            Self::Contact => "/contact".into(),
            Self::Formation => Self::FORMATION_NODE.into(),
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
            Self::Contact => Memory::Contact(Default::default()),
            Self::Formation => Memory::Formation(Box::default()),
            Self::Mobility(body) => {
                Memory::Mobility(body, Box::new(Robot::new(&world.bodies[body])))
            }
        }
    }
}

impl Memory {
    pub fn role(&self) -> Role {
        match *self {
            Self::Emff(_) => Role::Emff,
            Self::Contact(_) => Role::Contact,
            Self::Formation(_) => Role::Formation,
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
            Self::Emff(bodies) => {
                let mut answer = EmffAnswer::default();
                emff::step(world, bodies, tick, ticks, &mut answer)
                    .map(|()| Answer::Emff(answer))?
            }
            Self::Formation(own) => {
                Answer::Formation(formation::step(world, own, tick, ticks).into())
            }
            Self::Contact(arming) => Answer::Contact(arming.step(world, tick)),
            Self::Mobility(body, robot) => {
                Answer::Mobility(Box::new(robot.step(world, *body, tick, ticks, None)?))
            }
        })
    }

    /// As [`Self::step`], but in the room of its answer to the tick before, which must have had the same world.
    pub(crate) fn step_over(
        &mut self,
        world: &World,
        tick: &Tick,
        answer: &mut Answer,
    ) -> Result<(), String> {
        match (self, answer) {
            (Self::Emff(bodies), Answer::Emff(own)) => emff::step(world, bodies, tick, 1, own)?,
            (Self::Contact(arming), Answer::Contact(law)) => arming.update(world, tick, law),
            (Self::Mobility(body, robot), Answer::Mobility(own)) => {
                **own = robot.step(world, *body, tick, 1, Some(own))?
            }
            (other, answer) => *answer = other.step(world, tick)?,
        }
        Ok(())
    }
}
