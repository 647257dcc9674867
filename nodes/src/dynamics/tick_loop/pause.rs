//! Pauses and resets, which happen between two ticks.

use super::{Interruption, TickLoop};
use crate::dynamics::control::ResetScope;
use crate::dynamics::error::ServiceError;
use lodestone_lockstep::POLL;
use lodestone_model::{Command, WorldCommand};
use lodestone_sim::Pacer;

impl TickLoop {
    /// Makes any reset that was asked for, and waits until the next tick may begin.
    pub(super) fn wait_while_paused(&mut self) -> Result<(), Interruption> {
        loop {
            let result = match self.control.take_reset() {
                Some(scope) => self.reset(scope)?,
                None => Ok(()),
            };
            self.control.send_replies(result);
            self.graph.server.is_paused = !self.control.try_begin_tick();
            if !self.graph.server.is_paused {
                return Ok(());
            }
            // A run that starts paused has had no tick to publish its world.
            self.graph.public.publish_world(self.dynamics.world());
            self.listen(POLL)?;
            self.take_commands();
            self.pacer = Pacer::default();
        }
    }

    /// A reset of the time ends this run. The inner error is why a reset was refused.
    fn reset(&mut self, scope: ResetScope) -> Result<Result<(), ServiceError>, Interruption> {
        if scope.time && scope.state && scope.spawned {
            return Err(Interruption::Reset(self.first_scenario.clone().into()));
        }
        let result = self.reset_bodies(scope);
        self.take_commands();
        if result.is_ok() && scope.time {
            let states = &self.dynamics.tick().states;
            let next = self.first_scenario.resumed(self.dynamics.world(), states);
            return Err(Interruption::Reset(next.into()));
        }
        Ok(result)
    }

    fn reset_bodies(&mut self, scope: ResetScope) -> Result<(), ServiceError> {
        let mut commands = Vec::new();
        for (_, body) in self.dynamics.world().present() {
            if scope.spawned && self.first_scenario.world.find(&body.name).is_err() {
                let body = body.name.clone();
                commands.push(WorldCommand::Delete { body });
            }
        }
        if scope.state {
            commands.push(WorldCommand::Restore);
        }
        for command in commands {
            self.dynamics
                .submit(Command::World(command))
                .map_err(ServiceError::failed)?;
        }
        Ok(())
    }
}
