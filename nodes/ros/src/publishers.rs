//! A node's public topics.

use lodestone_model::World;
use lodestone_topics::{Kind, Sink, Topic, TopicKey};
use r2r::{PublisherUntyped, QosProfile};
use std::collections::HashMap;

/// The node that users see, which makes a publisher for each topic when it first hears of it.
pub struct Publishers {
    pub node: super::OwnedNode,
    /// `None` where ROS refused to make one.
    by_topic: HashMap<TopicKey, Option<PublisherUntyped>>,
    /// Each with whether it is latched.
    by_name: HashMap<String, (Option<PublisherUntyped>, bool)>,
}

impl Publishers {
    pub fn new(node: super::OwnedNode) -> Self {
        Self {
            node,
            by_topic: HashMap::new(),
            by_name: HashMap::new(),
        }
    }

    /// For a new simulation, in which the same index may be another body. What was latched goes, so that nobody gets
    /// it late. The other publishers stay matched, so that nobody misses the first ticks.
    pub fn forget(&mut self) {
        self.by_topic.clear();
        let latched = self.by_name.extract_if(|_, (_, is_latched)| *is_latched);
        latched
            .filter_map(|(_, (publisher, _))| publisher)
            .for_each(|publisher| self.node.destroy_publisher_untyped(publisher));
    }
}

impl Sink for Publishers {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        let is_latched = topic.kind == Kind::Latched;
        let publisher = self.by_topic.entry(topic.key()).or_insert_with(|| {
            let qos = if is_latched {
                QosProfile::default().keep_last(1).transient_local()
            } else {
                QosProfile::default().keep_last(100)
            };
            let name = topic.full_name(world);
            let made = self.by_name.entry(name).or_insert_with_key(|name| {
                let made = self
                    .node
                    .create_publisher_untyped(name, topic.schema.name, qos);
                (
                    made.inspect_err(|cause| tracing::warn!("cannot publish {name}: {cause}"))
                        .ok(),
                    is_latched,
                )
            });
            made.0.clone()
        });
        let has_readers = |publisher: &PublisherUntyped| {
            publisher
                .get_inter_process_subscription_count()
                .is_ok_and(|count| count > 0)
        };
        publisher
            .as_ref()
            .is_some_and(|publisher| is_latched || has_readers(publisher))
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        if let Some(Some(publisher)) = self.by_topic.get(&topic.key())
            && let Err(cause) = publisher.publish_raw(payload)
        {
            tracing::warn!("a message on {} was lost: {cause}", topic.full_name(world));
        }
    }
}
