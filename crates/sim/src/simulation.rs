//! The plant and every participant in one process. A clone has the same future, to the last bit.

use crate::participants::berths;
use crate::{Answers, Dynamics, Finished, ForceError, ForceModel, Memory, Role, Tick, Timing};
use lodestone_flight::Berth;
use lodestone_model::{Command, Scenario, World};
use lodestone_physics::BodyId;

#[derive(Clone)]
pub struct Simulation {
    pub(crate) dynamics: Dynamics,
    memories: Vec<Memory>,
    answers: Answers,
}

/// Errors are causes in words. Each tick takes its commands, is answered once, and then advances.
impl Simulation {
    pub fn new(scenario: &Scenario) -> Result<Self, String> {
        Ok(Self {
            dynamics: Dynamics::new(scenario)?,
            memories: Vec::new(),
            answers: Answers::default(),
        })
    }

    pub fn world(&self) -> &World {
        self.dynamics.world()
    }

    pub fn tick(&self) -> &Tick {
        self.dynamics.tick()
    }

    pub fn is_at_end(&self) -> bool {
        self.dynamics.is_at_end()
    }

    /// Those that the body could dock in.
    pub fn berths(&self, body: BodyId) -> Vec<Berth> {
        berths(self.world(), self.tick(), body)
    }

    pub fn timing(&mut self) -> Option<&mut Timing> {
        self.dynamics.timing()
    }

    /// A refused one changes nothing.
    pub fn submit(&mut self, command: Command) -> Result<(), String> {
        self.dynamics.submit(command)
    }

    /// Adds a force model, which acts from the coming step on. One that is refused changes nothing.
    ///
    /// The model stays through spawns, deletions and a restore, and a clone of the simulation has a
    /// clone of it. It is not a command, so a bag does not record it.
    pub fn add_force_model(&mut self, model: impl ForceModel + 'static) -> Result<(), ForceError> {
        self.dynamics.add_force_model(Box::new(model))
    }

    /// Takes all of the commands, or none. Several may be given only if none of them changes the world.
    pub fn submit_all(&mut self, commands: Vec<Command>) -> Result<(), String> {
        if commands.len() > 1 {
            for command in &commands {
                self.dynamics.vet(command)?;
            }
        }
        for command in commands {
            self.submit(command)?;
        }
        Ok(())
    }

    pub fn answer(&mut self) -> Result<Finished<'_>, String> {
        let (world, tick) = (self.dynamics.world(), self.dynamics.tick());
        if tick.revised {
            self.answers = ask(&self.dynamics, &mut self.memories)?;
        } else {
            for memory in &mut self.memories {
                memory.step_over(world, tick, &mut self.answers)?;
            }
        }
        Ok(self.finished())
    }

    /// Once it has been answered.
    pub fn finished(&self) -> Finished<'_> {
        self.dynamics.finished(&self.answers)
    }

    /// What the participants would answer now. Nothing changes.
    pub fn preview(&self) -> Result<Answers, String> {
        ask(&self.dynamics, &mut self.memories.clone())
    }

    pub fn advance(&mut self) -> Result<(), String> {
        self.dynamics.advance(&self.answers)
    }
}

fn ask(dynamics: &Dynamics, memories: &mut Vec<Memory>) -> Result<Answers, String> {
    let (world, tick) = (dynamics.world(), dynamics.tick());
    Role::follow(world, memories, Memory::role, |role| {
        role.first_memory(world)
    });
    memories
        .iter_mut()
        .map(|memory| memory.step(world, tick))
        .collect()
}
