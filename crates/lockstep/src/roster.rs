//! The participants, and what each has answered.

use crate::registry::Seats;
use crate::wire::{Handover, Instance, Reply};
use lodestone_model::World;
use lodestone_sim::{Answer, Answers, Memory, Order, Role, Tick};

/// On the real-time clock, commands wait for a participant that is behind. Beyond this many the oldest are dropped.
const MAX_UNDELIVERED: usize = 256;

struct Member {
    name: String,
    /// After its latest answer.
    memory: Memory,
    /// The first tick that it has not answered.
    next_index: u64,
    /// The process that gave that answer, and so has this memory itself.
    answered_by: Option<Instance>,
    answer: Option<Answer>,
}

/// In the order in which answers are combined.
#[derive(Default)]
pub struct Roster {
    members: Vec<Member>,
    /// Of earlier ticks, by their index, that someone has not answered.
    pub undelivered: Vec<(u64, Order)>,
}

impl Roster {
    pub fn follow(&mut self, world: &World, next_index: u64) {
        let member = |role: Role| Member {
            name: role.node_name(world),
            memory: role.first_memory(world),
            next_index,
            answered_by: None,
            answer: None,
        };
        Role::follow(
            world,
            &mut self.members,
            |member| member.memory.role(),
            member,
        );
    }

    pub fn unanswered(&self, index: u64) -> impl Iterator<Item = &str> {
        self.members
            .iter()
            .filter(move |member| member.next_index <= index)
            .map(|member| member.name.as_str())
    }

    pub fn handovers(&self, seats: &Seats) -> Vec<Handover> {
        let handover = |member: &Member| {
            let to = seats
                .holder(&member.name)
                .filter(|&holder| member.answered_by != Some(holder))?;
            Some(Handover {
                to,
                next_index: member.next_index,
                memory: member.memory.clone(),
            })
        };
        self.members.iter().filter_map(handover).collect()
    }

    /// The error is a participant's reason why the run cannot go on.
    pub fn accept(&mut self, reply: Reply, seats: &Seats) -> Result<(), String> {
        let is_sender = |member: &&mut Member| {
            member.next_index <= reply.index && seats.holder(&member.name) == Some(reply.sender)
        };
        let Some(member) = self.members.iter_mut().find(is_sender) else {
            return Ok(());
        };
        let mut answer = reply.answer?;
        // Two late answers may come within one tick, and the end of a goal must not be lost with the first.
        member
            .answer
            .iter_mut()
            .for_each(|earlier| answer.take_events(earlier));
        (member.answer, member.memory) = (Some(answer), reply.memory);
        (member.next_index, member.answered_by) = (reply.index + 1, Some(reply.sender));
        Ok(())
    }

    /// Everyone's latest answer. For a member that has none yet, the one that it is about to give.
    pub fn answers(&mut self, world: &World, tick: &Tick) -> Result<Answers, String> {
        let oldest = self
            .members
            .iter()
            .map(|member| member.next_index)
            .min()
            .unwrap_or(u64::MAX);
        self.undelivered.extend(
            tick.orders
                .iter()
                .filter(|_| oldest <= tick.index)
                .map(|order| (tick.index, order.clone())),
        );
        self.undelivered.retain(|order| order.0 >= oldest);
        self.undelivered
            .drain(..self.undelivered.len().saturating_sub(MAX_UNDELIVERED));

        let latest = |member: &mut Member| {
            let held = match &mut member.answer {
                Some(answer) => answer,
                none => none.insert(member.memory.clone().step(
                    world,
                    &Tick {
                        orders: Vec::new(),
                        ..tick.clone()
                    },
                )?),
            };
            let answer = held.clone();
            held.clear_events();
            Ok(answer)
        };
        self.members.iter_mut().map(latest).collect()
    }
}
