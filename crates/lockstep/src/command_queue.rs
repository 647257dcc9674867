//! Commands from the live graph. They wait here for the gap between two ticks, and each is taken
//! once, however often its sender repeats it.

use crate::wire::{CommandId, CommandResult, InstanceId, LIVENESS_TIMEOUT, Rejection};
use lodestone_model::Command;
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

/// The length of the queue beyond which a command from a topic replaces the oldest such command.
const MAX_STREAMED: usize = 1000;

/// Where a command came from, and so who waits for its result.
#[derive(Clone, Copy, PartialEq)]
pub enum CommandOrigin {
    /// The command came in a client's heartbeat.
    Client(InstanceId, CommandId),
    /// The command came by a service of `dynamics` itself.
    Service(CommandId),
    /// The command came on a topic of `dynamics` itself, and nobody waits.
    Topic,
}

/// The commands that the simulation has yet to take, in order of arrival.
#[derive(Default)]
pub struct CommandQueue {
    clients: HashMap<InstanceId, ClientRecord>,
    queue: VecDeque<(CommandOrigin, Command)>,
    last_service_id: CommandId,
}

struct ClientRecord {
    last_heard: Instant,
    latest_id: CommandId,
    /// The results, each kept until the client stops repeating its command.
    results: Vec<(CommandId, CommandResult)>,
}

impl CommandQueue {
    /// Queues those of a heartbeat's commands that are new, and returns the results of any others.
    pub(crate) fn receive(
        &mut self,
        sender: InstanceId,
        commands: Vec<(CommandId, Command)>,
    ) -> Vec<(CommandId, CommandResult)> {
        let client = self.clients.entry(sender).or_insert(ClientRecord {
            last_heard: Instant::now(),
            latest_id: 0,
            results: Vec::new(),
        });
        client.last_heard = Instant::now();
        let is_wanted = |id: CommandId| commands.iter().any(|(wanted, _)| *wanted == id);
        client.results.retain(|(id, _)| is_wanted(*id));
        self.queue.retain(|(origin, _)| match *origin {
            CommandOrigin::Client(client, id) => client != sender || is_wanted(id),
            CommandOrigin::Service(_) | CommandOrigin::Topic => true,
        });
        for (id, command) in commands {
            if id > client.latest_id {
                client.latest_id = id;
                let origin = CommandOrigin::Client(sender, id);
                self.queue.push_back((origin, command));
            }
        }
        client.results.clone()
    }

    pub(crate) fn extend_timeouts(&mut self, by: Duration) {
        let now = Instant::now();
        for client in self.clients.values_mut() {
            client.last_heard = now.min(client.last_heard + by);
        }
    }

    /// Queues a command from a topic. While the simulation is paused, only the latest are kept.
    pub fn push_from_topic(&mut self, command: Command) {
        let mut origins = self.queue.iter().map(|(origin, _)| *origin);
        if self.queue.len() >= MAX_STREAMED
            && let Some(oldest) = origins.position(|origin| origin == CommandOrigin::Topic)
        {
            self.queue.remove(oldest);
        }
        self.queue.push_back((CommandOrigin::Topic, command));
    }

    /// Queues a command from a service, and returns the id that its result will have.
    pub fn push_from_service(&mut self, command: Command) -> CommandId {
        self.last_service_id += 1;
        let origin = CommandOrigin::Service(self.last_service_id);
        self.queue.push_back((origin, command));
        self.last_service_id
    }

    /// Passes every waiting command to `submit`, unless its sender gave up during a pause.
    pub fn submit_all(
        &mut self,
        mut submit: impl FnMut(Command) -> CommandResult,
    ) -> Vec<(CommandOrigin, CommandResult)> {
        let mut results = Vec::new();
        for (origin, command) in self.queue.drain(..) {
            if let CommandOrigin::Client(sender, id) = origin
                && let Some(client) = self.clients.get_mut(&sender)
            {
                let result = if client.last_heard.elapsed() > 3 * LIVENESS_TIMEOUT {
                    Err(Rejection::SenderGone)
                } else {
                    submit(command)
                };
                client.results.push((id, result.clone()));
                results.push((origin, result));
            } else {
                results.push((origin, submit(command)));
            }
        }
        results
    }

    /// Starts a new run. Commands from services stay, since their callers wait for a reply.
    pub(crate) fn restart(&mut self) {
        self.queue
            .retain(|(origin, _)| matches!(origin, CommandOrigin::Service(_)));
        self.clients.clear();
    }
}
