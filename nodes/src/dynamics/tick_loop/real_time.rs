//! The stages of a tick on the real-time clock, which waits for nothing but itself.

use super::{Interruption, TickLoop};
use lodestone_lockstep::POLL;
use lodestone_ros::children;
use lodestone_sim::Pacer;
use std::time::Duration;

impl TickLoop {
    /// Sends the tick once. Answers count if they come in its first half, since the second is for
    /// the step.
    pub(super) fn collect_answers_in_time(&mut self) -> Result<(), Interruption> {
        self.send_tick();
        // Even a tick that is late reads what has come, or nothing ever would.
        for _ in 0..self.unanswered().count() {
            self.listen(Duration::ZERO)?;
        }
        let window = Duration::from_nanos(self.dynamics.world().tick_ns / 2);
        while let Some(left) = self.pacer.time_until_due(window)
            && self.unanswered().next().is_some()
        {
            self.listen(left.min(POLL))?;
        }
        self.warn_of_silent_nodes();
        let late_answers = self.unanswered().count() as u64;
        if let Some(timing) = self.dynamics.timing() {
            timing.late_answers += late_answers;
        }
        Ok(())
    }

    fn warn_of_silent_nodes(&mut self) {
        let nodes = &self.graph.server.nodes;
        let is_silent = |name: &&str| nodes.holder(name).is_some() && !nodes.is_alive(name);
        let silent = Vec::from_iter(self.unanswered().filter(is_silent).map(String::from));
        let mut newly_silent = silent.clone();
        newly_silent.retain(|name| !self.silent_nodes.contains(name));
        if !newly_silent.is_empty() {
            tracing::warn!(
                "{} is silent, and its last answer is held over. To start it again:{}",
                children::describe_nodes(&newly_silent),
                children::command_lines(&newly_silent)
            );
        }
        self.silent_nodes = silent;
    }

    /// Takes commands until the next tick is due.
    pub(super) fn wait_for_deadline(&mut self) -> Result<(), Interruption> {
        let period = Duration::from_nanos(self.dynamics.world().tick_ns);
        if let Some(timing) = self.dynamics.timing() {
            timing.overruns += u64::from(self.pacer.time_until_due(period).is_none());
        }
        self.graph.server.check_backlog()?;
        loop {
            self.take_commands();
            let Some(left) = self.pacer.wait(period) else {
                return Ok(());
            };
            self.listen(left.saturating_sub(Pacer::SLEEP_MARGIN).min(POLL))?;
        }
    }
}
