//! The `mobility` nodes that `dynamics` starts, for robots that were spawned without one.

use lodestone_lockstep::NodeRegistry;
use lodestone_ros::children;
use lodestone_sim::Role;
use std::collections::{HashMap, HashSet};
use std::process::Child;

/// The child processes that fly spawned robots.
#[derive(Default)]
pub struct SpawnedNodes {
    running: HashMap<String, Child>,
    /// The robots whose nodes were stopped, and may look alive for a moment longer.
    stopped: HashSet<String>,
}

impl SpawnedNodes {
    /// Starts a robot's node, unless it has one.
    pub fn start(&mut self, robot: String, nodes: &NodeRegistry) {
        let name = Role::mobility_node_name(&robot);
        let was_stopped = self.stopped.remove(&robot);
        if !was_stopped && (nodes.is_alive(&name) || self.running.contains_key(&robot)) {
            return;
        }
        match children::command(&name).spawn() {
            Ok(child) => {
                self.running.insert(robot, child);
            }
            Err(cause) => tracing::error!("cannot start {name}: {cause}"),
        }
    }

    /// Stops the nodes of the robots that are not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (robot, mut child) in self.running.extract_if(|robot, _| !is_wanted(robot)) {
            children::stop(&mut child);
            self.stopped.insert(robot);
        }
    }

    /// Forgets the nodes that were killed.
    pub fn reap(&mut self) {
        self.running
            .retain(|_, child| matches!(child.try_wait(), Ok(None)));
    }
}
