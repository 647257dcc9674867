//! Hears the frames that other programs publish, so that a goal can be given in any of them.

use lodestone_console::Failure;
use lodestone_lockstep::{IDLE_POLL, LockstepClient, RateLimiter};
use lodestone_messages::geometry_msgs::TransformStamped;
use lodestone_messages::tf2_msgs::TFMessage;
use lodestone_ros::{OwnedNode, Subscription, create_node};
use lodestone_topics::convert::body_frame;
use lodestone_topics::{FrameTree, TF_TOPIC};
use r2r::QosProfile;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// A moving frame is forgotten after this long without news, as tf2 does by default.
const CACHE_TIME: Duration = Duration::from_secs(10);
/// How often to look for another publisher of moving frames.
const DISCOVERY_PERIOD: Duration = Duration::from_millis(250);
/// How many messages may wait between two polls.
const QUEUE_DEPTH: usize = 100;

/// The frames of `/tf` and `/tf_static`, for all the robots of one process.
pub struct TfListener {
    node: OwnedNode,
    static_messages: Subscription<TFMessage>,
    /// The simulation publishes on `/tf` in every tick, so this waits for another publisher.
    moving_messages: Option<Subscription<TFMessage>>,
    static_frames: FrameTree,
    /// The latest of each moving frame, by name, and when it came.
    moving_frames: HashMap<String, (TransformStamped, Instant)>,
    poll_timer: RateLimiter,
    discovery_timer: RateLimiter,
}

impl TfListener {
    /// Starts to listen, on a hidden node of its own.
    pub fn new() -> Result<Self, Failure> {
        let mut node = create_node(&format!("_lodestone_tf_{}", std::process::id()))?;
        let latched = QosProfile::default()
            .keep_last(QUEUE_DEPTH)
            .transient_local();
        Ok(Self {
            static_messages: Subscription::new(&mut node, "/tf_static", latched)?,
            node,
            moving_messages: None,
            static_frames: FrameTree::default(),
            moving_frames: HashMap::new(),
            poll_timer: RateLimiter::new(IDLE_POLL),
            discovery_timer: RateLimiter::new(DISCOVERY_PERIOD),
        })
    }

    /// Takes the messages that have come, if that is due.
    pub fn poll(&mut self, client: &LockstepClient) -> Result<(), Failure> {
        if self.moving_messages.is_none()
            && self.discovery_timer.is_due()
            && let Ok(publishers) = self.node.get_publishers_info_by_topic(TF_TOPIC, false)
            && publishers
                .iter()
                .any(|publisher| is_foreign(&publisher.node_name))
        {
            let qos = QosProfile::default().best_effort().keep_last(QUEUE_DEPTH);
            self.moving_messages = Some(Subscription::new(&mut self.node, TF_TOPIC, qos)?);
        }
        if self.poll_timer.is_due() {
            self.take_messages(client);
        }
        Ok(())
    }

    fn take_messages(&mut self, client: &LockstepClient) {
        let now = Instant::now();
        for _ in 0..QUEUE_DEPTH {
            self.node.spin_once(Duration::ZERO);
            let fixed = self.static_messages.take();
            let moving = self.moving_messages.as_mut().and_then(Subscription::take);
            if fixed.is_none() && moving.is_none() {
                break;
            }
            self.static_frames
                .add(&fixed.unwrap_or_default().transforms);
            let foreign = moving.filter(|message| !is_simulations_own(message, client));
            for transform in foreign.unwrap_or_default().transforms {
                let name = transform.child_frame_id.clone();
                self.moving_frames.insert(name, (transform, now));
            }
        }
        self.moving_frames
            .retain(|_, (_, heard)| now - *heard < CACHE_TIME);
    }

    /// Returns every frame that is known now. The simulation's own come from its latest tick.
    pub fn frames(&mut self, client: &LockstepClient) -> FrameTree {
        self.take_messages(client);
        let mut tree = self.static_frames.clone();
        for (transform, _) in self.moving_frames.values() {
            tree.add(std::slice::from_ref(transform));
        }
        if let Some(world) = &client.world {
            tree.add_simulation(world, client.latest_tick.as_ref());
        }
        tree
    }
}

/// Returns whether a publisher's node is known to be another than the simulation's. A publisher is
/// discovered a moment before its node is.
fn is_foreign(node_name: &str) -> bool {
    !["dynamics", "_NODE_NAME_UNKNOWN_"].contains(&node_name)
}

/// Returns whether a message has the frame of one of the simulation's bodies. Such frames come from
/// the latest tick instead, so that they go when their body does.
fn is_simulations_own(message: &TFMessage, client: &LockstepClient) -> bool {
    // Between two runs there is no world to tell by, and what is queued is of the old run.
    let Some(world) = &client.world else {
        return true;
    };
    let first = message.transforms.first();
    first.is_some_and(|first| {
        let mut bodies = world.bodies.iter();
        bodies.any(|body| body_frame(body) == first.child_frame_id)
    })
}
