//! Which process holds each node's name, and whether it is alive.

use crate::wire::{Dismissal, InstanceId, LIVENESS_TIMEOUT, NodeClaim};
use std::collections::HashMap;
use std::time::{Duration, Instant};

struct Registration {
    holder: InstanceId,
    last_heard: Instant,
    ready: bool,
    /// The other processes that want the name, and since when.
    contenders: HashMap<InstanceId, Instant>,
}

/// The process that holds each node's name.
#[derive(Default)]
pub struct NodeRegistry(HashMap<String, Registration>);

impl NodeRegistry {
    /// A second process gets a name once its holder falls silent, and is dismissed if that lives on.
    pub(crate) fn claim(&mut self, claim: &NodeClaim, sender: InstanceId) -> Result<(), Dismissal> {
        let name = &claim.name;
        let now = Instant::now();
        let fresh = || Registration {
            holder: sender,
            last_heard: now,
            ready: false,
            contenders: HashMap::new(),
        };
        let entry = self.0.entry(name.into()).or_insert_with(fresh);
        if entry.holder != sender {
            if now - entry.last_heard <= LIVENESS_TIMEOUT {
                let wanted_since = *entry.contenders.entry(sender).or_insert(now);
                if entry.last_heard > wanted_since + LIVENESS_TIMEOUT / 2 {
                    return Err(Dismissal::DuplicateName { name: name.into() });
                }
                return Ok(());
            }
            *entry = fresh();
        }
        entry.last_heard = now;
        entry.ready = claim.is_ready;
        Ok(())
    }

    pub(crate) fn extend_timeouts(&mut self, by: Duration) {
        let now = Instant::now();
        for entry in self.0.values_mut() {
            entry.last_heard = now.min(entry.last_heard + by);
        }
    }

    /// After a reset, each node has its start-up parameters to send again.
    pub(crate) fn clear_ready(&mut self) {
        for entry in self.0.values_mut() {
            entry.ready = false;
        }
    }

    /// Returns the process that held a name last, alive or not.
    pub fn holder(&self, name: &str) -> Option<InstanceId> {
        self.0.get(name).map(|entry| entry.holder)
    }

    /// Returns whether a node has been heard within [`LIVENESS_TIMEOUT`].
    pub fn is_alive(&self, name: &str) -> bool {
        let entry = self.0.get(name);
        entry.is_some_and(|entry| entry.last_heard.elapsed() <= LIVENESS_TIMEOUT)
    }

    /// Returns whether a node is alive, and its start-up parameters are in place.
    pub fn is_ready(&self, name: &str) -> bool {
        self.is_alive(name) && self.0[name].ready
    }
}
