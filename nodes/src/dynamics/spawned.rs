//! The nodes that a command called for, and that nobody had started: a spawned robot's, or `formation`.

use lodestone_lockstep::registry::Seats;
use lodestone_ros::children;
use std::process::Child;

#[derive(Default)]
pub struct SpawnedNodes {
    /// By their names.
    running: Vec<(String, Child)>,
    /// Their seats may look taken for a moment longer.
    stopped: Vec<String>,
}

impl SpawnedNodes {
    pub fn start(&mut self, name: String, seats: &Seats) {
        let was_ours = self.stopped.extract_if(.., |own| *own == name).count() > 0;
        if was_ours || !seats.is_alive(&name) && self.running.iter().all(|own| own.0 != name) {
            match children::command(&name).spawn() {
                Ok(child) => self.running.push((name, child)),
                Err(cause) => tracing::error!("cannot start {name}: {cause}"),
            }
        }
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (name, mut child) in self.running.extract_if(.., |own| !is_wanted(&own.0)) {
            children::stop(&mut child);
            self.stopped.push(name);
        }
    }

    /// Of those that were killed.
    pub fn reap(&mut self) {
        self.running
            .retain_mut(|own| matches!(own.1.try_wait(), Ok(None)));
    }
}
