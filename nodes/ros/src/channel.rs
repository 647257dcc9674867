//! Carries the lockstep protocol's messages on hidden topics.

use crate::{Subscription, ros_failure};
use lodestone_console::Failure;
use lodestone_lockstep::wire::{
    Heartbeat, Notice, PROTOCOL, TickBatch, TickReplies, TickRequest, encode,
};
use lodestone_messages::Message;
use lodestone_messages::lodestone_msgs::Packet;
use r2r::{Node, PublisherUntyped, QosProfile};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::marker::PhantomData;

/// A message of the protocol, which has a topic of its own.
pub trait WireMessage: Serialize + DeserializeOwned {
    /// The topic's name.
    const TOPIC: &str;
    /// The topic's quality of service.
    const QOS: QosProfile;
}

// Ticks, replies and batches are best effort: reliable delivery would hold later ones up behind a
// lost one, and for good while a killed reader is still matched.
impl WireMessage for TickRequest<'_> {
    const TOPIC: &'static str = "/lodestone/_calls";
    const QOS: QosProfile = QosProfile::default().best_effort().keep_last(1);
}

impl WireMessage for TickReplies<'_> {
    const TOPIC: &'static str = "/lodestone/_replies";
    const QOS: QosProfile = QosProfile::default().best_effort().keep_last(1024);
}

impl WireMessage for TickBatch {
    const TOPIC: &str = "/lodestone/_batches";
    const QOS: QosProfile = QosProfile::default().best_effort().keep_last(128);
}

impl WireMessage for Heartbeat {
    const TOPIC: &str = "/lodestone/_requests";
    const QOS: QosProfile = QosProfile::default().keep_last(256);
}

impl WireMessage for Notice {
    const TOPIC: &str = "/lodestone/_notices";
    const QOS: QosProfile = QosProfile::default().keep_last(256);
}

/// The publisher of one type of the protocol's messages.
pub struct ChannelSender(PublisherUntyped);

impl ChannelSender {
    /// Advertises the topic of `T`.
    pub fn new<T: WireMessage>(node: &mut Node) -> Result<Self, Failure> {
        let publisher = node.create_publisher_untyped(T::TOPIC, Packet::SCHEMA.name, T::QOS);
        publisher.map(Self).map_err(ros_failure)
    }

    /// Publishes a message. One that cannot be sent counts as lost, which the protocol allows.
    pub fn send(&self, message: &impl WireMessage) {
        let packet = Packet {
            protocol: PROTOCOL,
            payload: encode(message),
        };
        let _ = self.0.publish_raw(&packet.encode());
    }
}

/// The subscription to one type of the protocol's messages.
pub struct ChannelReceiver<T> {
    packets: Subscription<Packet>,
    has_warned: bool,
    message_type: PhantomData<T>,
}

impl<T: WireMessage> ChannelReceiver<T> {
    /// Subscribes to the topic of `T`.
    pub fn new(node: &mut Node) -> Result<Self, Failure> {
        Ok(Self {
            packets: Subscription::new(node, T::TOPIC, T::QOS)?,
            has_warned: false,
            message_type: PhantomData,
        })
    }

    /// Returns the message that the last spin brought, if it is of this version of the protocol.
    pub fn take(&mut self) -> Option<T> {
        let packet = self.packets.take()?;
        if packet.protocol == PROTOCOL
            && let Ok(message) = postcard::from_bytes(&packet.payload)
        {
            return Some(message);
        }
        if !self.has_warned {
            self.has_warned = true;
            tracing::warn!(
                "ignoring a node of another Lodestone version on {}",
                T::TOPIC
            );
        }
        None
    }
}
