//! Takes what a spin has brought.

use crate::ros_failure;
use futures::{FutureExt, Stream, StreamExt};
use lodestone_console::Failure;
use lodestone_messages::Message;
use r2r::{Node, QosProfile};
use std::marker::PhantomData;

/// One of r2r's streams of messages or requests.
pub type Incoming<T> = Box<dyn Stream<Item = T> + Unpin>;

/// Returns a stream's next item, if it has come. Each spin puts one message per subscription into
/// a channel that drops what does not fit, so every stream must be emptied after every spin.
pub fn take<T>(stream: &mut Incoming<T>) -> Option<T> {
    stream.next().now_or_never().flatten()
}

/// A subscription whose messages are types of `lodestone_messages`.
pub struct Subscription<M>(Incoming<Vec<u8>>, PhantomData<M>);

impl<M: Message> Subscription<M> {
    /// Subscribes to a topic.
    pub fn new(node: &mut Node, topic: &str, qos: QosProfile) -> Result<Self, Failure> {
        let payloads = node.subscribe_raw(topic, M::SCHEMA.name, qos);
        Ok(Self(Box::new(payloads.map_err(ros_failure)?), PhantomData))
    }

    /// Returns the message that the last spin brought. One that cannot be read is warned of.
    pub fn take(&mut self) -> Option<M> {
        M::decode(&take(&mut self.0)?)
            .inspect_err(|cause| tracing::warn!("a {} was ignored: {cause}", M::SCHEMA.name))
            .ok()
    }
}
