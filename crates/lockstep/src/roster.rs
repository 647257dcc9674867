//! The participants of a run, and what each has answered.

use crate::NodeRegistry;
use crate::wire::{
    Epoch, Handover, InstanceId, RemoteError, TickReply, TickRequest, UndeliveredCommand,
};
use lodestone_model::World;
use lodestone_sim::{Answer, Answers, Memory, Role, Tick};
use std::borrow::Cow;

/// How many commands wait for a participant that is behind the real-time clock. The oldest go first.
const MAX_UNDELIVERED: usize = 256;

struct RosterEntry {
    node_name: String,
    /// The participant's memory after its latest answer.
    memory: Memory,
    /// The first tick that it has not answered.
    next_index: u64,
    /// The process that gave the latest answer, and so has this memory itself.
    answered_by: Option<InstanceId>,
    answer: Option<Answer>,
}

/// The participants of a run, in the order of [`Role::roster`].
#[derive(Default)]
pub struct Roster {
    entries: Vec<RosterEntry>,
    undelivered: Vec<UndeliveredCommand>,
}

impl Roster {
    /// Adds and removes participants to match the world. New ones start at the tick `next_index`.
    pub fn update(&mut self, world: &World, next_index: u64) {
        let new_entry = |role: Role| RosterEntry {
            node_name: role.node_name(world),
            memory: role.first_memory(world),
            next_index,
            answered_by: None,
            answer: None,
        };
        let role_of = |entry: &RosterEntry| entry.memory.role();
        Role::update_for_roster(world, &mut self.entries, role_of, new_entry);
    }

    /// Returns the names of the nodes that have not answered the tick `index`.
    pub fn unanswered(&self, index: u64) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter();
        let behind = entries.filter(move |entry| entry.next_index <= index);
        behind.map(|entry| entry.node_name.as_str())
    }

    /// Returns the request for a tick, with the memory for each process that is new to its role.
    pub fn request<'a>(
        &'a self,
        epoch: Epoch,
        tick: &'a Tick,
        nodes: &NodeRegistry,
    ) -> TickRequest<'a> {
        let mut handovers = Vec::new();
        for entry in &self.entries {
            if let Some(holder) = nodes.holder(&entry.node_name)
                && entry.answered_by != Some(holder)
            {
                handovers.push(Handover {
                    to: holder,
                    node_name: entry.node_name.clone(),
                    next_index: entry.next_index,
                    memory: entry.memory.clone(),
                });
            }
        }
        TickRequest {
            epoch,
            tick: Cow::Borrowed(tick),
            handovers,
            undelivered: Cow::Borrowed(&self.undelivered),
        }
    }

    /// Stores a reply, unless it is stale. The error is a participant's reason to end the run.
    pub fn accept(&mut self, reply: TickReply, nodes: &NodeRegistry) -> Result<(), RemoteError> {
        let Some(entry) = self.entries.iter_mut().find(|entry| {
            entry.memory.role() == reply.memory.role()
                && entry.next_index <= reply.index
                && nodes.holder(&entry.node_name) == Some(reply.sender)
        }) else {
            return Ok(());
        };
        let mut answer = reply.answer?;
        // Two late answers may come within one tick, and the first may hold the end of a goal.
        if let Some(earlier) = &mut entry.answer {
            answer.take_events(earlier);
        }
        entry.answer = Some(answer);
        entry.memory = reply.memory;
        entry.next_index = reply.index + 1;
        entry.answered_by = Some(reply.sender);
        Ok(())
    }

    /// Returns everyone's latest answer. For a participant that has given none yet, which happens
    /// only on the real-time clock, it computes the one that the participant is about to give.
    pub fn answers(&mut self, world: &World, tick: &Tick) -> Result<Answers, RemoteError> {
        self.keep_undelivered(tick);
        let latest = |entry: &mut RosterEntry| {
            let held = match &mut entry.answer {
                Some(answer) => answer,
                missing => {
                    let mut without_commands = tick.clone();
                    without_commands.issued.clear();
                    let answer = entry.memory.clone().answer(world, &without_commands);
                    missing.insert(answer.map_err(RemoteError::new)?)
                }
            };
            let answer = held.clone();
            held.clear_events();
            Ok(answer)
        };
        self.entries.iter_mut().map(latest).collect()
    }

    fn keep_undelivered(&mut self, tick: &Tick) {
        let next_indices = self.entries.iter().map(|entry| entry.next_index);
        let oldest = next_indices.min().unwrap_or(u64::MAX);
        if oldest <= tick.index {
            for issued in &tick.issued {
                self.undelivered.push(UndeliveredCommand {
                    tick_index: tick.index,
                    issued: issued.clone(),
                });
            }
        }
        self.undelivered.retain(|kept| kept.tick_index >= oldest);
        let excess = self.undelivered.len().saturating_sub(MAX_UNDELIVERED);
        self.undelivered.drain(..excess);
    }
}
