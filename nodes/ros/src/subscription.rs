//! Taking what a spin has brought.

use super::error::failure;
use futures::{FutureExt, Stream, StreamExt};
use lodestone_console::Failure;
use lodestone_messages::Message;
use r2r::{Node, QosProfile};
use std::marker::PhantomData;

pub type Incoming<T> = Box<dyn Stream<Item = T> + Unpin>;

/// Each spin takes one message per subscription into a channel that drops what does not fit,
/// so every stream must be emptied after every spin.
pub fn take<T>(stream: &mut Incoming<T>) -> Option<T> {
    stream.next().now_or_never().flatten()
}

/// A subscription that is decoded by our own CDR.
pub struct Subscription<M>(Incoming<Vec<u8>>, PhantomData<M>);

impl<M: Message> Subscription<M> {
    pub fn new(node: &mut Node, topic: &str, qos: QosProfile) -> Result<Self, Failure> {
        Ok(Self(
            Box::new(
                node.subscribe_raw(topic, M::SCHEMA.name, qos)
                    .map_err(failure)?,
            ),
            PhantomData,
        ))
    }

    pub fn take(&mut self) -> Option<M> {
        let decoded = M::decode(&take(&mut self.0)?);
        decoded
            .inspect_err(|cause| tracing::warn!("a {} was ignored: {cause}", M::SCHEMA.name))
            .ok()
    }
}
