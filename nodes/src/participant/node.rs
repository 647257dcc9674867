//! One participant's node: its answer to each tick, its parameters, and its users' inputs.

use super::Adapter;
use lodestone_console::Failure;
use lodestone_lockstep::wire::{
    CommandId, CommandResult, InstanceId, RemoteError, TickReply, TickRequest,
};
use lodestone_lockstep::{ACTIVE_FOR, LockstepClient, POLL, RateLimiter};
use lodestone_model::{Clock, Command, World, WorldCommand};
use lodestone_physics::checkpoint::catch_abandoned;
use lodestone_ros::{
    self as ros, NamedValues, OwnedNode, ParameterError, ParameterHost, ParameterServer, Publishers,
};
use lodestone_sim::{Memory, Tick};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::time::{Duration, Instant};

/// The most spins of a public node in a row, so that a flood of input cannot starve the tick.
pub const MAX_PUBLIC_SPINS: usize = 32;

/// A node that users see, and that answers ticks in one role.
pub struct ParticipantNode<A> {
    /// The node's full name.
    pub name: String,
    adapter: A,
    public: Publishers,
    parameters: ParameterServer,
    /// The parameters from the command line that have not been sent yet.
    overrides: NamedValues,
    /// The commands that were sent for them, and have no result yet.
    override_commands: Vec<CommandId>,
    /// Whether all those parameters are in place.
    is_ready: bool,
    /// The other commands that this node has sent, and that have no result yet.
    sent_commands: Vec<CommandId>,
    last_reply: Option<TickReply>,
    /// Whether the last reply has yet to be published on the node's topics.
    is_unpublished: bool,
    spin_timer: RateLimiter,
    last_input: Option<Instant>,
}

impl<A: Adapter> ParticipantNode<A> {
    /// Offers the parameter services on `public_node`, whose full name is `name`.
    pub fn new(mut public_node: OwnedNode, name: String, adapter: A) -> Result<Self, Failure> {
        Ok(Self {
            name,
            adapter,
            overrides: ros::overrides(&public_node, A::IS_MOBILITY)?,
            parameters: ParameterServer::new(&mut public_node)?,
            public: Publishers::new(public_node),
            override_commands: Vec::new(),
            is_ready: false,
            sent_commands: Vec::new(),
            last_reply: None,
            is_unpublished: false,
            spin_timer: RateLimiter::new(POLL),
            last_input: None,
        })
    }

    /// Returns whether the node has ticks to answer.
    pub(super) fn is_needed(&self, world: Option<&World>) -> bool {
        self.adapter.is_needed(world)
    }

    /// Returns whether the command `id` is this node's.
    pub(super) fn has_sent(&self, id: CommandId) -> bool {
        self.override_commands.contains(&id) || self.sent_commands.contains(&id)
    }

    /// Takes the result of one of this node's commands.
    pub(super) fn take_result(
        &mut self,
        client: &mut LockstepClient,
        id: CommandId,
        result: CommandResult,
    ) -> Result<(), Failure> {
        ros::log_as(&self.name);
        if self.override_commands.contains(&id) {
            result.map_err(|cause| Failure::bad_input(format!("parameter {cause}")))?;
            self.override_commands.retain(|waiting| *waiting != id);
        } else if !self.parameters.resolve(id, &result) {
            self.adapter.on_result(id, result)?;
        }
        client.forward_warnings(&self.name);
        Ok(())
    }

    /// Prepares for a run that has taken the place of the one before.
    pub(super) fn restart(&mut self) -> Result<(), Failure> {
        self.adapter.on_end();
        self.public.reset();
        self.overrides = ros::overrides(&self.public.node, A::IS_MOBILITY)?;
        self.is_ready = false;
        self.last_reply = None;
        Ok(())
    }

    /// Sends those start-up parameters that differ from the world's, and then reports ready.
    pub(super) fn get_ready(&mut self, client: &mut LockstepClient) -> Result<(), Failure> {
        let world = client.world.as_ref().filter(|_| !self.is_ready);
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
            self.is_ready = true;
            client.report_ready(&self.name);
        }
        Ok(())
    }

    /// Forgets the last reply if the body that it was for has been deleted.
    pub(super) fn notice_deletion(&mut self, world: &World) {
        let is_for_deleted = |reply: &mut TickReply| !reply.memory.role().is_wanted(world);
        if self.last_reply.take_if(is_for_deleted).is_some() {
            self.adapter.on_deletion();
            self.public.reset();
        }
    }

    /// Computes the reply to a tick of `world`, unless the node has it already or has no part in it.
    pub(super) fn answer(&mut self, client: &LockstepClient, world: &World, request: &TickRequest) {
        let index = request.tick.index;
        let sender = client.heartbeat.sender;
        let Some((next_index, memory)) = self.newest_memory(request, sender) else {
            return;
        };
        if next_index > index || !memory.role().is_wanted(world) {
            return;
        }
        let mut tick = Cow::Borrowed(&*request.tick);
        if next_index < index {
            // In lockstep no tick is skipped, so another process has answered those in between.
            if world.clock == Clock::Lockstep {
                return;
            }
            let undelivered = request.undelivered.iter();
            let mut skipped = undelivered
                .filter(|old| old.tick_index >= next_index)
                .peekable();
            if skipped.peek().is_some() {
                let issued = &mut tick.to_mut().issued;
                issued.splice(..0, skipped.map(|old| old.issued.clone()));
            }
        }
        let mut memory = memory.clone();
        let step = || memory.answer_after(world, &tick, index + 1 - next_index);
        // A step is abandoned only when this process has been told to stop.
        let Ok(answer) = catch_abandoned(step) else {
            return;
        };
        self.last_reply = Some(TickReply {
            epoch: request.epoch,
            sender,
            index,
            answer: answer.map_err(RemoteError::new),
            memory,
        });
        self.is_unpublished = true;
    }

    /// Returns the newer of the memory that is handed over and the one that this node has, with the
    /// first tick that it has not seen.
    fn newest_memory<'a>(
        &'a self,
        request: &'a TickRequest,
        instance: InstanceId,
    ) -> Option<(u64, &'a Memory)> {
        let mut handovers = request.handovers.iter();
        let handover =
            handovers.find(|handed| handed.to == instance && handed.node_name == self.name);
        let handed = handover.map(|handed| (handed.next_index, &handed.memory));
        match &self.last_reply {
            Some(reply) if handed.is_none_or(|(next_index, _)| next_index <= reply.index + 1) => {
                Some((reply.index + 1, &reply.memory))
            }
            _ => handed,
        }
    }

    /// Returns the node's reply to the tick `index`, if it has one.
    pub(super) fn reply_to(&self, index: u64) -> Option<&TickReply> {
        self.last_reply
            .as_ref()
            .filter(|reply| reply.index == index)
    }

    /// Publishes the answer to `tick` on the node's topics and actions, if it is new.
    pub(super) fn publish_answer(
        &mut self,
        client: &mut LockstepClient,
        world: &World,
        tick: &Tick,
    ) {
        if std::mem::take(&mut self.is_unpublished)
            && let Some(TickReply {
                answer: Ok(answer), ..
            }) = &self.last_reply
        {
            ros::log_as(&self.name);
            lodestone_topics::write_answer(&mut self.public, world, tick, answer);
            self.adapter.on_answer(world, tick, answer);
            client.forward_warnings(&self.name);
        }
    }

    /// Serves the node's users: often if one has just been heard, and else once in `idle_period`.
    pub(super) fn serve_if_due(
        &mut self,
        client: &mut LockstepClient,
        idle_period: Duration,
    ) -> Result<(), Failure> {
        let is_active = self
            .last_input
            .is_some_and(|when| when.elapsed() < ACTIVE_FOR);
        let period = if is_active { POLL } else { idle_period };
        if !self.spin_timer.is_due_at(period) {
            return Ok(());
        }
        ros::log_as(&self.name);
        let first_new_id = client.last_command_id() + 1;
        for _ in 0..MAX_PUBLIC_SPINS {
            self.public.node.spin_once(Duration::ZERO);
            let adapter = &self.adapter;
            self.parameters
                .serve(&mut AdapterParameters { adapter, client });
            if !self.adapter.forward_inputs(&mut self.public.node, client)? {
                break;
            }
            self.last_input = Some(Instant::now());
            client.note_activity();
        }
        for id in first_new_id..=client.last_command_id() {
            self.sent_commands.push(id);
            self.last_input = Some(Instant::now());
        }
        self.sent_commands.retain(|&id| client.is_waiting_for(id));
        client.forward_warnings(&self.name);
        Ok(())
    }

    /// Ends the goals of a robot that this process no longer flies.
    pub(super) fn retire(&mut self) {
        self.adapter.on_deletion();
        self.end();
    }

    /// Answers every client that still waits, since the node is about to go.
    pub(super) fn end(&mut self) {
        self.adapter.on_end();
        self.parameters.reject_all();
    }

    /// Answers requests for the results of goals, after the node has ended.
    pub(super) fn serve_results(&mut self) {
        self.public.node.spin_once(Duration::ZERO);
        self.adapter.serve_results();
    }

    /// Returns the ROS node, to be taken down.
    pub(super) fn into_ros_node(self) -> OwnedNode {
        self.public.node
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
