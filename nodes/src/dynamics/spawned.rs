//! The `mobility` nodes that `dynamics` starts, for robots that were spawned without one.

use lodestone_lockstep::NodeRegistry;
use lodestone_lockstep::wire::MAX_SEPARATE_ROBOTS;
use lodestone_ros::children;
use lodestone_sim::Role;
use std::collections::{HashMap, HashSet};
use std::process::Child;

/// The child processes that fly spawned robots. The first few robots have one each, and one fleet
/// process adopts the rest.
#[derive(Default)]
pub struct SpawnedNodes {
    /// The robots that the fleet process is to fly.
    pub adopted: Vec<String>,
    fleet: Option<Child>,
    running: HashMap<String, Child>,
    /// The robots whose nodes were stopped, and may look alive for a moment longer.
    stopped: HashSet<String>,
}

impl SpawnedNodes {
    /// Starts a robot's node, unless it has one.
    pub fn start(&mut self, robot: String, nodes: &NodeRegistry) {
        let name = Role::mobility_node_name(&robot);
        let was_stopped = self.stopped.remove(&robot);
        let is_started = self.running.contains_key(&robot) || self.adopted.contains(&robot);
        if !was_stopped && (nodes.is_alive(&name) || is_started) {
            return;
        }
        if let Err(cause) = self.start_or_adopt(robot, &name) {
            tracing::error!("cannot start {name}: {cause}");
        }
    }

    fn start_or_adopt(&mut self, robot: String, name: &str) -> std::io::Result<()> {
        if self.fleet.is_none() && self.running.len() < MAX_SEPARATE_ROBOTS {
            self.running.insert(robot, children::command(name).spawn()?);
            return Ok(());
        }
        if self.fleet.is_none() {
            self.fleet = Some(children::command("mobility").arg("--adopt").spawn()?);
        }
        self.adopted.push(robot);
        Ok(())
    }

    /// Stops the nodes of the robots that are not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (robot, mut child) in self.running.extract_if(|robot, _| !is_wanted(robot)) {
            children::stop(&mut child);
            self.stopped.insert(robot);
        }
        let unwanted = self.adopted.extract_if(.., |robot| !is_wanted(robot));
        self.stopped.extend(unwanted);
    }

    /// Stops every process.
    pub fn stop_all(&mut self) {
        self.retain(|_| false);
        if let Some(mut fleet) = self.fleet.take() {
            children::stop(&mut fleet);
        }
    }

    /// Forgets the nodes that were killed.
    pub fn reap(&mut self) {
        let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None));
        self.running.retain(|_, child| is_running(child));
        if self.fleet.take_if(|fleet| !is_running(fleet)).is_some() {
            self.adopted.clear();
        }
    }
}
