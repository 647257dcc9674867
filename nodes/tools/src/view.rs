//! Feeds the 3D view from the public topics, so that it shows a bag that is being played as well as
//! a simulation.

use lodestone_console::{BrowserArgs, Failure};
use lodestone_lockstep::{POLL, RateLimiter};
use lodestone_messages::lodestone_msgs as msg;
use lodestone_record::recorded;
use lodestone_ros as ros;
use lodestone_ros::{Incoming, Subscription, ros_failure};
use lodestone_topics::WORLD_TOPIC;
use lodestone_view::{LiveView, ViewServer, ViewSource, drawn_topics};
use r2r::QosProfile;
use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

const FRAME_PERIOD: Duration = Duration::from_millis(25);

/// Watch the running simulation in 3D, in a browser
#[derive(clap::Parser)]
#[command(name = "view", version)]
struct Args {
    #[command(flatten)]
    browser: BrowserArgs,
}

struct LiveFeed {
    node: ros::OwnedNode,
    worlds: Subscription<msg::World>,
    drawn: HashMap<String, Incoming<Vec<u8>>>,
    live: LiveView,
}

/// Runs the `view` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { browser } = ros::parse_arguments();
    let stop = lodestone_console::stop_flag()?;
    let mut node = ros::create_node(&format!("_lodestone_view_{}", std::process::id()))?;
    let latched = QosProfile::default().keep_last(1).transient_local();
    let worlds = Subscription::new(&mut node, WORLD_TOPIC, latched)?;
    let mut feed = LiveFeed {
        node,
        worlds,
        drawn: HashMap::new(),
        live: LiveView::default(),
    };
    let port = ViewServer::open(browser.port).map_err(Failure::run)?;
    browser.announce(
        &port
            .serve(ViewSource::Live(feed.live.clone()))
            .map_err(Failure::run)?,
    );

    let mut frames = RateLimiter::new(FRAME_PERIOD);
    loop {
        // Sleeping, and not waiting for messages, keeps a fast simulation from waking this often.
        std::thread::sleep(POLL);
        let is_over = stop.load(Ordering::Relaxed);
        feed.listen()?;
        if (frames.is_due() || is_over)
            && let Err(cause) = feed.live.publish_frame()
        {
            tracing::warn!("a frame was left out: {cause}");
        }
        if is_over {
            feed.live.end();
            return Ok(());
        }
    }
}

impl LiveFeed {
    fn listen(&mut self) -> Result<(), Failure> {
        self.node.spin_once(Duration::ZERO);
        for (topic, messages) in &mut self.drawn {
            if let Some(payload) = ros::take(messages) {
                self.live.receive(topic, &payload);
            }
        }
        let Some(message) = self.worlds.take() else {
            return Ok(());
        };
        let world = recorded::world_from_message(&message)
            .map_err(|cause| Failure::Run(format!("{WORLD_TOPIC}: {cause}")))?;
        for topic in drawn_topics(&world) {
            if !self.drawn.contains_key(&topic.name) {
                // Best effort, so that the simulation never waits for a picture.
                let qos = QosProfile::default().best_effort().keep_last(1);
                let messages = self
                    .node
                    .subscribe_raw(&topic.name, topic.schema.name, qos)
                    .map_err(ros_failure)?;
                self.drawn.insert(topic.name, Box::new(messages));
            }
        }
        self.live.set_world(world);
        Ok(())
    }
}
