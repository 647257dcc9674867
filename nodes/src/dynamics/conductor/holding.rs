//! Pauses and resets.

use super::{Conductor, Halt};
use crate::dynamics::control::{FAILED, Scope};
use lodestone_model::{Command, WorldCommand};
use lodestone_ros::POLL;

impl Conductor {
    /// Between two ticks: resets, and waits while it is paused. Returns whether it had to.
    pub(super) fn hold(&mut self) -> Result<bool, Halt> {
        let mut has_waited = false;
        loop {
            let reset = self
                .control
                .take_reset()
                .map_or(Ok(Ok(())), |scope| self.reset(scope))?;
            self.control
                .send_replies(reset.map_err(|cause| (FAILED, cause)));
            self.exchange.is_held = !self.control.lets_tick_begin();
            if !self.exchange.is_held {
                return Ok(has_waited);
            }
            self.listen(POLL)?;
            self.take_commands();
            has_waited = true;
        }
    }

    /// One that sets the time back ends this run. The inner error is why it was refused.
    fn reset(&mut self, scope: Scope) -> Result<Result<(), String>, Halt> {
        if scope.time && scope.state && scope.spawned {
            return Err(Halt::Reset(self.first_scenario.clone().into()));
        }
        let spawned = self.dynamics.world().present().filter(|(_, body)| {
            scope.spawned && self.first_scenario.world.find(&body.name).is_err()
        });
        let commands: Vec<Command> = spawned
            .map(|(_, body)| {
                Command::World(WorldCommand::Delete {
                    body: body.name.clone(),
                })
            })
            .chain(scope.state.then_some(Command::World(WorldCommand::Restore)))
            .collect();
        let done = commands
            .into_iter()
            .try_for_each(|command| self.dynamics.submit(command));
        self.take_commands();
        match done {
            Ok(()) if scope.time => Err(Halt::Reset(
                self.first_scenario
                    .resumed(self.dynamics.world(), &self.dynamics.tick().states)
                    .into(),
            )),
            done => Ok(done),
        }
    }
}
