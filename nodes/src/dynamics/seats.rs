//! Which process speaks for each node, and what it has answered.

use crate::lockstep::wire::{Instance, Reply, Request, SILENCE};
use lodestone_model::World;
use lodestone_sim::{Answer, Memory, Role};
use std::collections::HashMap;
use std::time::Instant;

struct Seat {
    instance: Instance,
    heard: Instant,
    ready: bool,
    /// Others who want the seat, and since when.
    rivals: HashMap<Instance, Instant>,
}

/// Seats by node name.
#[derive(Default)]
pub struct Seats(HashMap<String, Seat>);

impl Seats {
    /// A rival gets the seat once its holder falls silent. It is refused if the holder lives on.
    pub fn claim(&mut self, name: &str, request: &Request) -> Result<(), String> {
        let now = Instant::now();
        let fresh = || Seat { instance: request.sender, heard: now, ready: false, rivals: HashMap::new() };
        let seat = self.0.entry(name.into()).or_insert_with(fresh);
        if seat.instance != request.sender {
            if now - seat.heard <= SILENCE {
                let since = *seat.rivals.entry(request.sender).or_insert(now);
                let is_taken = seat.heard > since + SILENCE / 2;
                return if is_taken { Err(format!("duplicate name: {name} is running already")) } else { Ok(()) };
            }
            *seat = fresh();
        }
        (seat.heard, seat.ready) = (now, request.ready);
        Ok(())
    }

    /// Whoever had the seat last, alive or not.
    pub fn holder(&self, name: &str) -> Option<Instance> {
        self.0.get(name).map(|seat| seat.instance)
    }

    pub fn is_alive(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|seat| seat.heard.elapsed() <= SILENCE)
    }

    pub fn is_ready(&self, name: &str) -> bool {
        self.is_alive(name) && self.0[name].ready
    }
}

struct Member {
    name: String,
    /// After its latest answer.
    memory: Memory,
    /// The process that gave that answer, and so has this memory itself.
    answered_by: Option<Instance>,
    answer: Option<Answer>,
}

/// The participants, in the order in which their answers are combined.
#[derive(Default)]
pub struct Roster(Vec<Member>);

impl Roster {
    pub fn grow(&mut self, world: &World) {
        let member = |role: Role| Member {
            name: role.node_name(world),
            memory: role.first_memory(world),
            answered_by: None,
            answer: None,
        };
        self.0.extend(Role::roster(world).skip(self.0.len()).map(member));
    }

    pub fn unanswered(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|member| member.answer.is_none()).map(|member| member.name.as_str())
    }

    pub fn handovers(&self, seats: &Seats) -> Vec<(Instance, Memory)> {
        let handover = |member: &Member| {
            let holder = seats.holder(&member.name).filter(|&holder| member.answered_by != Some(holder))?;
            Some((holder, member.memory.clone()))
        };
        self.0.iter().filter(|member| member.answer.is_none()).filter_map(handover).collect()
    }

    /// For the present tick. The error is a participant's reason why the run cannot go on.
    pub fn accept(&mut self, reply: Reply, seats: &Seats) -> Result<(), String> {
        let is_sender =
            |member: &&mut Member| member.answer.is_none() && seats.holder(&member.name) == Some(reply.sender);
        if let Some(member) = self.0.iter_mut().find(is_sender) {
            (member.answer, member.memory, member.answered_by) =
                (Some(reply.answer?), reply.memory, Some(reply.sender));
        }
        Ok(())
    }

    /// `None` until everyone has answered.
    pub fn take_answers(&mut self) -> Option<Vec<Answer>> {
        let is_complete = self.0.iter().all(|member| member.answer.is_some());
        is_complete.then(|| self.0.iter_mut().filter_map(|member| member.answer.take()).collect())
    }
}
