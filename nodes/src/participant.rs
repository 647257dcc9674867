//! Makes a node of any participant.

use lodestone_console::{Failure, SlowTicks};
use lodestone_lockstep::wire::{Call, Reply, Ticket, Verdict};
use lodestone_model::{Clock, Command, World, WorldCommand};
use lodestone_physics::checkpoint::catch_abandoned;
use lodestone_ros::channel::{Receiver, Sender};
use lodestone_ros::parameter_values::{Named, flatten};
use lodestone_ros::{Event, Link};
use lodestone_ros::{
    Every, OwnedNode, POLL, ParameterHost, ParameterServer, Publishers, parameter_values,
};
use lodestone_sim::{Answer, Tick};
use lodestone_topics as topics;
use r2r::Node;
use serde_json::{Value, json};
use std::sync::atomic::Ordering;
use std::time::Duration;

/// What differs from node to node: its parameters, and the inputs that it forwards as commands.
pub trait Adapter {
    const IS_MOBILITY: bool = false;

    /// Until it is, the node does not listen to the ticks, and so costs them nothing.
    fn is_called(&self, _world: Option<&World>) -> bool {
        true
    }

    /// `None` until the world has what this node serves.
    fn parameters(&self, world: &World) -> Option<Value>;
    fn command_for(&self, values: Named) -> Result<Command, String>;

    /// Called after each spin of the public node. Returns whether anything had arrived.
    fn forward_inputs(&mut self, _node: &mut Node, _link: &mut Link) -> Result<bool, Failure> {
        Ok(false)
    }

    fn on_verdict(&mut self, _ticket: Ticket, verdict: Verdict) -> Result<(), Failure> {
        verdict.unwrap_or_else(|cause| tracing::warn!("refused: {cause}"));
        Ok(())
    }

    fn on_answer(&mut self, _world: &World, _tick: &Tick, _answer: &Answer) {}

    /// The body that this node serves was deleted. One of its name may come again.
    fn on_deletion(&mut self, _node: &mut Node) {}

    /// The simulation is over, as far as this node goes.
    fn on_end(&mut self, _node: &mut Node) {}
}

/// Sets each of `values` at the dotted path that `path_of` gives for its name.
pub fn set_command(values: Named, path_of: impl Fn(&str) -> String) -> Command {
    Command::World(WorldCommand::Set(
        values
            .into_iter()
            .map(|(name, value)| (path_of(&name), value.to_string()))
            .collect(),
    ))
}

struct Participant<A> {
    adapter: A,
    public: Publishers,
    parameters: ParameterServer,
    link: Link,
    replies: Sender,
    slow_ticks: SlowTicks,
    /// From the command line, and not yet sent.
    overrides: Option<Named>,
    override_tickets: Vec<Ticket>,
    /// A call that came before its world.
    early_call: Option<Call<'static>>,
    last_reply: Option<Reply>,
}

/// Serves until the simulation ends or the process is told to stop. `seat` is the node's usual name.
pub fn run<A: Adapter>(mut node: OwnedNode, seat: String, adapter: A) -> Result<(), Failure> {
    let stop = lodestone_console::stop_flag()?;
    let slow_ticks = SlowTicks::watch(format!("{seat}'s answer"), stop.clone());
    let mut link = Link::new(Some(seat))?;
    let mut calls = None::<Receiver<Call>>;
    let mut participant = Participant {
        adapter,
        overrides: Some(parameter_values::overrides(&node, A::IS_MOBILITY)?),
        parameters: ParameterServer::new(&mut node)?,
        public: Publishers::new(node),
        replies: Sender::new::<Reply>(&mut link.node)?,
        link,
        slow_ticks,
        override_tickets: Vec::new(),
        early_call: None,
        last_reply: None,
    };
    let mut public_spin = Every::new(POLL);
    while !stop.load(Ordering::Relaxed) && participant.hear_dynamics()? {
        if calls.is_none()
            && participant
                .adapter
                .is_called(participant.link.world.as_deref())
        {
            calls = Some(Receiver::new(&mut participant.link.node)?);
        }
        if let Some(call) = calls
            .as_mut()
            .and_then(Receiver::take)
            .or_else(|| participant.early_call.take())
        {
            participant.answer(call);
        }
        if public_spin.is_due_at(participant.link.poll()) {
            participant.serve_public()?;
        }
    }
    participant.adapter.on_end(&mut participant.public.node);
    Ok(())
}

impl<A: Adapter> Participant<A> {
    /// Returns false once the simulation has ended.
    fn hear_dynamics(&mut self) -> Result<bool, Failure> {
        for event in self.link.spin()? {
            match event {
                Event::Verdict(ticket, verdict) if self.override_tickets.contains(&ticket) => {
                    verdict.map_err(|cause| Failure::BadInput(format!("parameter {cause}")))?;
                    self.override_tickets.retain(|waiting| *waiting != ticket);
                }
                Event::Verdict(ticket, verdict) if self.parameters.settle(ticket, &verdict) => {}
                Event::Verdict(ticket, verdict) => self.adapter.on_verdict(ticket, verdict)?,
                Event::NewSimulation => {
                    self.adapter.on_end(&mut self.public.node);
                    self.public.forget();
                    self.overrides = Some(parameter_values::overrides(
                        &self.public.node,
                        A::IS_MOBILITY,
                    )?);
                    (self.early_call, self.last_reply) = (None, None);
                }
                Event::Ended => return Ok(false),
                Event::Goal(_) => {}
            }
        }
        if !self.link.request.ready {
            self.get_ready()?;
        }
        Ok(true)
    }

    /// Sends those start-up parameters that differ from the world's.
    fn get_ready(&mut self) -> Result<(), Failure> {
        let Some(present) = self
            .link
            .world
            .as_ref()
            .and_then(|world| self.adapter.parameters(world))
        else {
            return Ok(());
        };
        let present = flatten(&present);
        let differing = self
            .overrides
            .take()
            .into_iter()
            .flatten()
            .filter(|value| !present.contains(value));
        // A new flight mode or material is valid only whole, so values go together where they can.
        let mut settings = Vec::new();
        for value in differing {
            match self
                .adapter
                .command_for(vec![value])
                .map_err(Failure::BadInput)?
            {
                Command::World(WorldCommand::Set(changes)) => settings.extend(changes),
                other => self.override_tickets.push(self.link.submit(other)),
            }
        }
        if !settings.is_empty() {
            self.override_tickets.push(
                self.link
                    .submit(Command::World(WorldCommand::Set(settings))),
            );
        }
        if self.override_tickets.is_empty() {
            self.link.request.ready = true;
            self.link.send_soon();
        }
        Ok(())
    }

    fn answer(&mut self, mut call: Call<'static>) {
        let (index, own) = (call.tick.index, self.link.request.sender);
        let is_gone = |reply: &mut Reply| {
            self.link
                .world
                .as_ref()
                .is_some_and(|world| !reply.memory.role().is_wanted(world))
        };
        if self.last_reply.take_if(is_gone).is_some() {
            self.adapter.on_deletion(&mut self.public.node);
            self.public.forget();
        }
        let handed = call
            .handovers
            .iter()
            .find(|handover| handover.to == own)
            .map(|handover| (handover.next_index, &handover.memory));
        let kept = self
            .last_reply
            .as_ref()
            .map(|reply| (reply.index + 1, &reply.memory));
        let (next_index, mut memory) = match (
            &self.last_reply,
            handed.into_iter().chain(kept).max_by_key(|start| start.0),
        ) {
            _ if call.epoch != self.link.epoch() => return,
            (Some(reply), _) if reply.index == index => return self.replies.send(reply),
            (_, Some((next_index, memory))) if next_index <= index => (next_index, memory.clone()),
            _ => return,
        };
        let Some(world) = self
            .link
            .world
            .as_ref()
            .filter(|world| world.revision == call.tick.revision)
        else {
            self.early_call = Some(call);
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
            let skipped = call
                .undelivered
                .iter()
                .filter(|order| order.0 >= next_index)
                .map(|order| order.1.clone());
            call.tick.to_mut().orders.splice(..0, skipped);
        }
        self.slow_ticks.begin_tick(world.time_s(index));
        // It is abandoned only when this process has been told to stop.
        let Ok(answer) =
            catch_abandoned(|| memory.step_after(world, &call.tick, index + 1 - next_index))
        else {
            return;
        };
        let reply = Reply {
            epoch: call.epoch,
            sender: own,
            index,
            answer,
            memory,
        };
        self.replies.send(&reply);
        if let Ok(answer) = &reply.answer {
            topics::write_answer(&mut self.public, world, &call.tick, answer);
            self.adapter.on_answer(world, &call.tick, answer);
        }
        (self.early_call, self.last_reply) = (None, Some(reply));
    }

    fn serve_public(&mut self) -> Result<(), Failure> {
        // The cap keeps a flood of input from starving the tick.
        for _ in 0..32 {
            // Never a blocking spin: once an r2r action goal is ten seconds old, it would not block.
            self.public.node.spin_once(Duration::ZERO);
            self.parameters.serve(&mut Host {
                adapter: &self.adapter,
                link: &mut self.link,
            });
            if !self
                .adapter
                .forward_inputs(&mut self.public.node, &mut self.link)?
            {
                break;
            }
        }
        Ok(())
    }
}

struct Host<'a, A> {
    adapter: &'a A,
    link: &'a mut Link,
}

impl<A: Adapter> ParameterHost for Host<'_, A> {
    fn trees(&self) -> [Value; 2] {
        let settable = self
            .link
            .world
            .as_ref()
            .and_then(|world| self.adapter.parameters(world));
        [settable.unwrap_or(json!({})), json!({})]
    }

    fn change(&mut self, values: Named) -> Result<Option<Ticket>, String> {
        Ok(Some(self.link.submit(self.adapter.command_for(values)?)))
    }
}
