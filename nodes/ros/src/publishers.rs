//! A node's public topics.

use crate::OwnedNode;
use lodestone_messages::{Message, lodestone_msgs as msg};
use lodestone_model::World;
use lodestone_topics::{Topic, TopicKey, TopicKind, TopicSink};
use r2r::{Node, PublisherUntyped, QosProfile};
use std::collections::HashMap;

/// The node that users see, as a [`TopicSink`]. It advertises each topic when it first hears of it.
pub struct Publishers {
    /// The public node.
    pub node: OwnedNode,
    /// The publishers by a key that is quick to look up, and that holds for one run.
    by_key: HashMap<TopicKey, Option<PublisherUntyped>>,
    by_name: HashMap<String, Advertised>,
    /// The revision of the world that was published ahead of its tick.
    early_revision: Option<u32>,
}

struct Advertised {
    /// It is `None` if ROS refused to make one.
    publisher: Option<PublisherUntyped>,
    is_latched: bool,
}

impl Publishers {
    /// Takes a node that has no topics yet.
    pub fn new(node: OwnedNode) -> Self {
        Self {
            node,
            by_key: HashMap::new(),
            by_name: HashMap::new(),
            early_revision: None,
        }
    }

    /// Publishes the world now, for clients that need it before the next tick is finished. That
    /// tick then leaves it out.
    pub fn publish_world(&mut self, world: &World) {
        lodestone_topics::write_world(self, world);
        self.early_revision = Some(world.revision);
    }

    /// Prepares for a new run, in which the same index may be another body. What was latched goes,
    /// so that nobody gets it late. The other publishers stay matched, so that nobody misses the
    /// first ticks.
    pub fn reset(&mut self) {
        self.by_key.clear();
        self.early_revision = None;
        for (_, topic) in self.by_name.extract_if(|_, topic| topic.is_latched) {
            if let Some(publisher) = topic.publisher {
                self.node.destroy_publisher_untyped(publisher);
            }
        }
    }
}

fn advertise(node: &mut Node, name: &str, topic: &Topic) -> Advertised {
    let is_latched = topic.kind == TopicKind::Latched;
    let qos = if is_latched {
        QosProfile::default().keep_last(1).transient_local()
    } else {
        QosProfile::default().keep_last(100)
    };
    let publisher = node
        .create_publisher_untyped(name, topic.schema.name, qos)
        .inspect_err(|cause| tracing::warn!("cannot publish {name}: {cause}"))
        .ok();
    Advertised {
        publisher,
        is_latched,
    }
}

impl TopicSink for Publishers {
    fn wants(&mut self, world: &World, topic: &Topic) -> bool {
        if self.early_revision == Some(world.revision)
            && topic.schema.name == msg::World::SCHEMA.name
        {
            return false;
        }
        let publisher = self.by_key.entry(topic.key()).or_insert_with(|| {
            let entry = self.by_name.entry(topic.full_name(world));
            let known = entry.or_insert_with_key(|name| advertise(&mut self.node, name, topic));
            known.publisher.clone()
        });
        let Some(publisher) = publisher else {
            return false;
        };
        topic.kind == TopicKind::Latched
            || publisher
                .get_inter_process_subscription_count()
                .is_ok_and(|count| count > 0)
    }

    fn write(&mut self, world: &World, topic: &Topic, payload: &[u8]) {
        if let Some(Some(publisher)) = self.by_key.get(&topic.key())
            && let Err(cause) = publisher.publish_raw(payload)
        {
            tracing::warn!("a message on {} was lost: {cause}", topic.full_name(world));
        }
    }
}
