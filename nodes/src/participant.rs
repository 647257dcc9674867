//! The node that every participant runs: it answers ticks, and forwards its inputs as commands.

use lodestone_console::{Failure, SlowTicks};
use lodestone_lockstep::wire::{CommandId, CommandResult, RemoteError, TickReply, TickRequest};
use lodestone_lockstep::{ClientEvent, LockstepClient, POLL, RateLimiter};
use lodestone_model::{Clock, Command, World, WorldCommand};
use lodestone_physics::checkpoint::catch_abandoned;
use lodestone_ros::{
    self as ros, ChannelReceiver, ChannelSender, Connection, NamedValues, OwnedNode,
    ParameterError, ParameterHost, ParameterServer, Publishers,
};
use lodestone_sim::{Answer, Memory, Tick};
use r2r::Node;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The most spins of a public node in a row, so that a flood of input cannot starve the tick.
pub const MAX_PUBLIC_SPINS: usize = 32;

/// What differs from node to node: its parameters, and the inputs that it forwards as commands.
pub trait Adapter {
    /// Whether the node takes the parameters that `params/mobility.yaml` gives to every node.
    const IS_MOBILITY: bool = false;

    /// Returns whether the node has ticks to answer. Until it has, it costs them nothing.
    fn is_needed(&self, _world: Option<&World>) -> bool {
        true
    }

    /// Returns the node's parameters, or `None` until the world has what the node serves.
    fn parameters(&self, world: &World) -> Option<Value>;

    /// Returns the command that sets these parameters.
    fn parameter_command(&self, values: NamedValues) -> Result<Command, ParameterError>;

    /// Sends on what the last spin of the public node brought. Returns whether anything had come.
    fn forward_inputs(
        &mut self,
        node: &mut Node,
        client: &mut LockstepClient,
    ) -> Result<bool, Failure>;

    /// Takes the result of a command that [`Self::forward_inputs`] sent.
    fn on_result(&mut self, id: CommandId, result: CommandResult) -> Result<(), Failure>;

    /// Sees the node's answer to a tick, after it has been sent.
    fn on_answer(&mut self, _world: &World, _tick: &Tick, _answer: &Answer) {}

    /// Hears that the body that the node serves was deleted. One of its name may come again.
    fn on_deletion(&mut self) {}

    /// Hears that the simulation is over, as far as this node goes. It must answer every client that
    /// still waits.
    fn on_end(&mut self) {}

    /// Answers the requests for results that the last spin brought, while the node is exiting.
    fn serve_results(&mut self) {}
}

/// Returns the command that sets each value at the dotted path that `path_of` gives for its name.
pub fn set_command(values: NamedValues, path_of: impl Fn(&str) -> String) -> Command {
    let change = |(name, value): (String, Value)| (path_of(&name), value.to_string());
    Command::World(WorldCommand::Set(values.into_iter().map(change).collect()))
}

struct ParticipantNode<A> {
    adapter: A,
    public: Publishers,
    parameters: ParameterServer,
    connection: Connection,
    replies: ChannelSender,
    slow_ticks: SlowTicks,
    /// The parameters from the command line that have not been sent yet.
    overrides: NamedValues,
    /// The commands that were sent for them, and have no result yet.
    override_commands: Vec<CommandId>,
    /// A request that came before its world.
    early_request: Option<TickRequest<'static>>,
    last_reply: Option<TickReply>,
}

/// Serves as the node `name`, until the simulation ends or the process is told to stop.
pub fn run<A: Adapter>(
    mut public_node: OwnedNode,
    name: String,
    adapter: A,
) -> Result<(), Failure> {
    let stop = lodestone_console::stop_flag()?;
    let slow_ticks = SlowTicks::watch(format!("{name}'s answer"), stop.clone());
    let mut connection = Connection::new(Some(name))?;
    let mut node = ParticipantNode {
        adapter,
        overrides: ros::overrides(&public_node, A::IS_MOBILITY)?,
        parameters: ParameterServer::new(&mut public_node)?,
        public: Publishers::new(public_node),
        replies: ChannelSender::new::<TickReply>(&mut connection.node)?,
        connection,
        slow_ticks,
        override_commands: Vec::new(),
        early_request: None,
        last_reply: None,
    };
    let outcome = node.serve(&stop);
    node.adapter.on_end();
    node.parameters.reject_all();
    ros::await_delivery(&mut node.public.node, || node.adapter.serve_results());
    outcome
}

impl<A: Adapter> ParticipantNode<A> {
    /// Answers ticks and clients, until the simulation ends or `stop` is set.
    fn serve(&mut self, stop: &AtomicBool) -> Result<(), Failure> {
        let mut requests = None;
        let mut public_spin = RateLimiter::new(POLL);
        while !stop.load(Ordering::Relaxed) && self.listen()? {
            let world = self.connection.client.world.as_deref();
            if requests.is_none() && self.adapter.is_needed(world) {
                requests = Some(ChannelReceiver::new(&mut self.connection.node)?);
            }
            let request = requests.as_mut().and_then(ChannelReceiver::take);
            if let Some(request) = request.or_else(|| self.early_request.take()) {
                self.answer(request);
            }
            if public_spin.is_due_at(self.connection.client.poll_period()) {
                self.serve_public()?;
            }
        }
        Ok(())
    }

    /// Waits a moment for `dynamics`. Returns false once the simulation has ended.
    fn listen(&mut self) -> Result<bool, Failure> {
        for event in self.connection.spin()? {
            match event {
                ClientEvent::Result(id, result) => {
                    if self.override_commands.contains(&id) {
                        result.map_err(|cause| Failure::bad_input(format!("parameter {cause}")))?;
                        self.override_commands.retain(|waiting| *waiting != id);
                    } else if !self.parameters.resolve(id, &result) {
                        self.adapter.on_result(id, result)?;
                    }
                }
                ClientEvent::NewSimulation => {
                    self.adapter.on_end();
                    self.public.reset();
                    self.overrides = ros::overrides(&self.public.node, A::IS_MOBILITY)?;
                    self.early_request = None;
                    self.last_reply = None;
                }
                ClientEvent::Ended => return Ok(false),
            }
        }
        if !self.connection.client.heartbeat.ready {
            self.send_overrides()?;
        }
        Ok(true)
    }

    /// Sends those start-up parameters that differ from the world's, and then reports ready.
    fn send_overrides(&mut self) -> Result<(), Failure> {
        let client = &mut self.connection.client;
        let world = client.world.as_ref();
        let Some(present) = world.and_then(|world| self.adapter.parameters(world)) else {
            return Ok(());
        };
        let present = ros::flatten(&present);
        // A new flight mode or material is valid only whole, so values go together where they can.
        let mut settings = Vec::new();
        for value in self
            .overrides
            .drain(..)
            .filter(|value| !present.contains(value))
        {
            match self
                .adapter
                .parameter_command(vec![value])
                .map_err(Failure::bad_input)?
            {
                Command::World(WorldCommand::Set(changes)) => settings.extend(changes),
                other => self.override_commands.push(client.submit(other)),
            }
        }
        if !settings.is_empty() {
            let command = Command::World(WorldCommand::Set(settings));
            self.override_commands.push(client.submit(command));
        }
        if self.override_commands.is_empty() {
            client.heartbeat.ready = true;
            client.send_soon();
        }
        Ok(())
    }

    /// Answers a tick. A request may be stale, repeated, or ahead of its world.
    fn answer(&mut self, mut request: TickRequest<'static>) {
        self.notice_deletion();
        let client = &self.connection.client;
        let index = request.tick.index;
        if request.epoch != client.heartbeat.epoch {
            return;
        }
        if let Some(reply) = &self.last_reply
            && reply.index == index
        {
            return self.replies.send(reply);
        }
        let Some((next_index, memory)) = self
            .newest_memory(&request)
            .filter(|(next, _)| *next <= index)
        else {
            return;
        };
        let mut memory = memory.clone();
        let world = client.world.as_ref();
        let Some(world) = world.filter(|world| world.revision == request.tick.revision) else {
            self.early_request = Some(request);
            return;
        };
        if !memory.role().is_wanted(world) {
            return;
        }
        if next_index < index {
            // In lockstep no tick is skipped, so another process has answered those in between.
            if world.clock == Clock::Lockstep {
                return;
            }
            let skipped = request
                .undelivered
                .iter()
                .filter(|old| old.tick_index >= next_index);
            let issued = &mut request.tick.to_mut().issued;
            issued.splice(..0, skipped.map(|old| old.issued.clone()));
        }

        self.slow_ticks.begin_tick(world.time_s(index));
        let step = || memory.answer_after(world, &request.tick, index + 1 - next_index);
        // A step is abandoned only when this process has been told to stop.
        let Ok(answer) = catch_abandoned(step) else {
            return;
        };
        let reply = TickReply {
            epoch: request.epoch,
            sender: client.heartbeat.sender,
            index,
            answer: answer.map_err(RemoteError::new),
            memory,
        };
        self.replies.send(&reply);
        if let Ok(answer) = &reply.answer {
            lodestone_topics::write_answer(&mut self.public, world, &request.tick, answer);
            self.adapter.on_answer(world, &request.tick, answer);
        }
        self.early_request = None;
        self.last_reply = Some(reply);
    }

    fn notice_deletion(&mut self) {
        if let (Some(reply), Some(world)) = (&self.last_reply, &self.connection.client.world)
            && !reply.memory.role().is_wanted(world)
        {
            self.last_reply = None;
            self.adapter.on_deletion();
            self.public.reset();
        }
    }

    /// Returns the newer of the memory that is handed over and the one that this process has, with
    /// the first tick that it has not seen.
    fn newest_memory<'a>(&'a self, request: &'a TickRequest) -> Option<(u64, &'a Memory)> {
        let instance = self.connection.client.heartbeat.sender;
        let handover = request
            .handovers
            .iter()
            .find(|handed| handed.to == instance);
        let handed = handover.map(|handed| (handed.next_index, &handed.memory));
        match &self.last_reply {
            Some(reply) if handed.is_none_or(|(next_index, _)| next_index <= reply.index + 1) => {
                Some((reply.index + 1, &reply.memory))
            }
            _ => handed,
        }
    }

    fn serve_public(&mut self) -> Result<(), Failure> {
        let client = &mut self.connection.client;
        for _ in 0..MAX_PUBLIC_SPINS {
            self.public.node.spin_once(Duration::ZERO);
            let adapter = &self.adapter;
            self.parameters
                .serve(&mut AdapterParameters { adapter, client });
            if !self.adapter.forward_inputs(&mut self.public.node, client)? {
                break;
            }
            client.note_activity();
        }
        Ok(())
    }
}

struct AdapterParameters<'a, A> {
    adapter: &'a A,
    client: &'a mut LockstepClient,
}

impl<A: Adapter> ParameterHost for AdapterParameters<'_, A> {
    fn settable(&self) -> Value {
        let world = self.client.world.as_ref();
        let tree = world.and_then(|world| self.adapter.parameters(world));
        tree.unwrap_or(json!({}))
    }

    fn change(&mut self, values: NamedValues) -> Result<Option<CommandId>, ParameterError> {
        let command = self.adapter.parameter_command(values)?;
        Ok(Some(self.client.submit(command)))
    }
}
