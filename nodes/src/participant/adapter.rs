//! What differs from one participant's node to another's.

use lodestone_console::Failure;
use lodestone_lockstep::LockstepClient;
use lodestone_lockstep::wire::{CommandId, CommandResult};
use lodestone_model::{Command, World, WorldCommand};
use lodestone_ros::{NamedValues, ParameterError};
use lodestone_sim::{Answer, Tick};
use r2r::Node;
use serde_json::Value;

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
