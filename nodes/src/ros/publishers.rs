//! A node's public topics.

use lodestone_model::World;
use lodestone_sim::topics::{Sink, Topic, TopicKey};
use r2r::{Node, PublisherUntyped, QosProfile};
use std::collections::HashMap;

/// The node that users see, which makes a publisher for each topic when it first hears of it.
pub struct Publishers {
    pub node: Node,
    /// `None` where ROS refused to make one.
    by_topic: HashMap<TopicKey, Option<PublisherUntyped>>,
}

impl Publishers {
    pub fn new(node: Node) -> Self {
        Self { node, by_topic: HashMap::new() }
    }

    /// For a new simulation, in which the same index may be another body.
    pub fn forget(&mut self) {
        self.by_topic.clear();
    }
}

impl Sink for Publishers {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        let publisher = self.by_topic.entry(topic.key()).or_insert_with(|| {
            let qos = if topic.latched {
                QosProfile::default().keep_last(1).transient_local()
            } else {
                QosProfile::default().keep_last(100)
            };
            let name = topic.full_name(world);
            let made = self.node.create_publisher_untyped(&name, topic.schema.name, qos);
            made.inspect_err(|cause| tracing::warn!("cannot publish {name}: {cause}")).ok()
        });
        let has_readers = |publisher: &PublisherUntyped| {
            publisher.get_inter_process_subscription_count().is_ok_and(|count| count > 0)
        };
        publisher.as_ref().is_some_and(|publisher| topic.latched || has_readers(publisher))
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        if let Some(Some(publisher)) = self.by_topic.get(&topic.key())
            && let Err(cause) = publisher.publish_raw(payload)
        {
            tracing::warn!("a message on {} was lost: {cause}", topic.full_name(world));
        }
    }
}
