//! A participant is a function of the world, its memory and a tick. It has no clock and does no I/O.

mod answers;
mod contact;
mod emff;
mod events;
mod formation;
mod mating;
mod mobility;

pub use answers::{Answer, Answers};
pub(crate) use emff::HeldLoads;
pub use emff::{CoilReading, Electrics, EmffAnswer, EmffReport, Power};
pub(crate) use formation::FORMATION;
pub use formation::FormationAnswer;
pub use mating::berths;
pub use mobility::{MobilityAnswer, Robot};

use crate::Tick;
use lodestone_flight::formation::Formation;
use lodestone_model::World;
use lodestone_physics::BodyId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Emff,
    Contact,
    /// Of the body with this index.
    Mobility(BodyId),
    Formation,
}

/// All that a participant keeps from tick to tick. Handed to a restarted node, it carries on as before.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Memory {
    /// By body.
    Emff(Vec<Electrics>),
    Contact(contact::Arming),
    Mobility(BodyId, Box<Robot>),
    Formation(Box<Formation>),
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
        !matches!(self, Self::Mobility(body) if world.bodies.get(body.0).is_none_or(|body| body.is_deleted))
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

    /// As [`Self::step`], but it writes over its answer to the tick before, which must have had the same world.
    pub(crate) fn step_over(
        &mut self,
        world: &World,
        tick: &Tick,
        answers: &mut Answers,
    ) -> Result<(), String> {
        match self {
            Self::Emff(bodies) => emff::step(world, bodies, tick, 1, &mut answers.emff)?,
            Self::Contact(arming) => arming.update(world, tick, &mut answers.contact),
            Self::Mobility(body, robot) => match answers.search_robots(*body) {
                Ok(index) => {
                    let answer = &mut answers.robots[index];
                    *answer = robot.step(world, *body, tick, 1, Some(answer))?;
                }
                Err(_) => answers.insert(self.step(world, tick)?),
            },
            Self::Formation(formation) => {
                answers.formation = Some(formation::step(world, formation, tick, 1))
            }
        }
        Ok(())
    }
}
