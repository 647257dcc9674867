//! The topics of the lockstep protocol.

use crate::{Subscription, failure};
use lodestone_console::Failure;
use lodestone_lockstep::wire::*;
use lodestone_messages::Message;
use lodestone_messages::lodestone_msgs::Packet;
use r2r::{Node, PublisherUntyped, QosProfile};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::marker::PhantomData;

pub trait Channel: Serialize + DeserializeOwned {
    const TOPIC: &str;
    const QOS: QosProfile;
}

// Ticks, replies and batches are best effort: reliable delivery would hold later ones up behind a lost one,
// and for good while a killed reader is still matched.
impl Channel for Call<'_> {
    const TOPIC: &'static str = "/lodestone/_calls";
    const QOS: QosProfile = QosProfile::default().best_effort().keep_last(1);
}

impl Channel for Reply {
    const TOPIC: &str = "/lodestone/_replies";
    const QOS: QosProfile = QosProfile::default().best_effort().keep_last(1024);
}

impl Channel for Request {
    const TOPIC: &str = "/lodestone/_requests";
    const QOS: QosProfile = QosProfile::default().keep_last(256);
}

impl Channel for Notice {
    const TOPIC: &str = "/lodestone/_notices";
    const QOS: QosProfile = QosProfile::default().keep_last(256);
}

impl Channel for Batch {
    const TOPIC: &str = "/lodestone/_batches";
    const QOS: QosProfile = QosProfile::default().best_effort().keep_last(128);
}

pub struct Sender(PublisherUntyped);

impl Sender {
    pub fn new<T: Channel>(node: &mut Node) -> Result<Self, Failure> {
        node.create_publisher_untyped(T::TOPIC, Packet::SCHEMA.name, T::QOS)
            .map(Self)
            .map_err(failure)
    }

    pub fn send(&self, value: &impl Channel) {
        // One that could not be sent is one more that was lost.
        let _ = self.0.publish_raw(
            &Packet {
                protocol: PROTOCOL,
                payload: encode(value),
            }
            .encode(),
        );
    }
}

pub struct Receiver<T> {
    packets: Subscription<Packet>,
    has_warned: bool,
    carries: PhantomData<T>,
}

impl<T: Channel> Receiver<T> {
    pub fn new(node: &mut Node) -> Result<Self, Failure> {
        Ok(Self {
            packets: Subscription::new(node, T::TOPIC, T::QOS)?,
            has_warned: false,
            carries: PhantomData,
        })
    }

    pub fn take(&mut self) -> Option<T> {
        let packet = self.packets.take()?;
        let value = postcard::from_bytes(&packet.payload)
            .ok()
            .filter(|_| packet.protocol == PROTOCOL);
        if value.is_none() && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(
                "ignoring a node of another Lodestone version on {}",
                T::TOPIC
            );
        }
        value
    }
}
