//! A lockstep client on a hidden node.

use crate::{ChannelReceiver, ChannelSender, OwnedNode, create_hidden_node};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{Heartbeat, Notice};
use lodestone_lockstep::{ClientError, ClientEvent, LockstepClient};

/// A process's connection to `dynamics`.
pub struct Connection {
    /// The hidden node that carries the private traffic.
    pub node: OwnedNode,
    /// The protocol's state, which has the world and takes commands.
    pub client: LockstepClient,
    heartbeats: ChannelSender,
    notices: ChannelReceiver<Notice>,
}

impl Connection {
    /// Starts to listen.
    pub fn new() -> Result<Self, Failure> {
        let mut node = create_hidden_node()?;
        Ok(Self {
            heartbeats: ChannelSender::new::<Heartbeat>(&mut node)?,
            notices: ChannelReceiver::new(&mut node)?,
            node,
            client: LockstepClient::new(),
        })
    }

    /// Sends the heartbeat if it is due, and waits a moment for any message on the hidden node.
    pub fn spin(&mut self) -> Result<Vec<ClientEvent>, Failure> {
        if let Some(heartbeat) = self.client.due_heartbeat() {
            self.heartbeats.send(heartbeat);
        }
        self.node.spin_once(self.client.poll_period());
        let events = self.client.receive(self.notices.take());
        events.map_err(|error| match error {
            ClientError::Dismissed(_) => Failure::bad_input(error),
            ClientError::BadWorld(_) => Failure::run(error),
        })
    }
}
