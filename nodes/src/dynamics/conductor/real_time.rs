//! The real-time clock, which waits for nothing but itself.

use super::{Conductor, Halt};
use lodestone_ros::POLL;
use lodestone_ros::children;
use lodestone_sim::Pace;
use std::time::Duration;

impl Conductor {
    /// Takes commands until the next tick is due.
    pub(super) fn keep_time(&mut self, pace: &mut Pace) -> Result<(), Halt> {
        let period = Duration::from_nanos(self.dynamics.world().tick_ns);
        self.dynamics
            .timing()
            .into_iter()
            .for_each(|timing| timing.overruns += u64::from(pace.left(period).is_none()));
        self.exchange.check_backlog()?;
        loop {
            self.take_commands();
            let Some(left) = pace.wait(period) else {
                return Ok(());
            };
            self.listen(left.saturating_sub(Pace::SLEEP_MARGIN).min(POLL))?;
        }
    }

    /// Answers count if they come in the first half of the tick. The second is for the step.
    pub(super) fn call_in_real_time(&mut self, pace: &Pace) -> Result<(), Halt> {
        let (index, window) = (
            self.dynamics.tick().index,
            Duration::from_nanos(self.dynamics.world().tick_ns / 2),
        );
        self.call();
        // Even a tick that is late reads what has come, or nothing ever would.
        for _ in 0..self.roster.unanswered(index).count() {
            self.listen(Duration::ZERO)?;
        }
        while let Some(left) = pace
            .left(window)
            .filter(|_| self.roster.unanswered(index).next().is_some())
        {
            self.listen(left.min(POLL))?;
        }
        let late = self.roster.unanswered(index);
        let gone = late.filter(|name| {
            self.exchange.seats.holder(name).is_some() && !self.exchange.seats.is_alive(name)
        });
        let missed: Vec<String> = gone.map(Into::into).collect();
        for name in missed.iter().filter(|name| !self.missed.contains(name)) {
            tracing::warn!(
                "{name} is silent, and its last answer is held over. To start it again:\n    {}",
                children::command_line(name)
            );
        }
        self.missed = missed;
        let late = self.roster.unanswered(index).count() as u64;
        self.dynamics
            .timing()
            .into_iter()
            .for_each(|timing| timing.late_answers += late);
        Ok(())
    }
}
