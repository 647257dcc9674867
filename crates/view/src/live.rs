//! The view of a running simulation. Whoever holds the ROS subscriptions feeds it, and pages follow
//! its latest frame.

use crate::frames::{FrameBuilder, UndecodableMessage};
use crate::scene;
use crate::trails::Trails;
use lodestone_model::World;
use lodestone_topics::TF_TOPIC;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// How long the pages are given to hear that the simulation has ended.
const DISCONNECT_TIMEOUT: Duration = Duration::from_millis(500);

/// The view of a running simulation. Its clones share one state.
#[derive(Clone, Default)]
pub struct LiveView {
    state: Arc<Mutex<LiveState>>,
    /// The latest update as JSON: the scene's number, its latest frame, and whether that is the
    /// last.
    pub(crate) updates: watch::Sender<Arc<str>>,
}

#[derive(Default)]
struct LiveState {
    world: Option<World>,
    builder: Option<FrameBuilder>,
    /// A number that rises whenever the page must fetch the scene again.
    scene_number: u64,
    trails: Trails,
    time_s: f64,
    has_new_poses: bool,
}

impl LiveView {
    /// Replaces the world that is drawn. One that is no later revision of the last starts new
    /// trails.
    pub fn set_world(&self, world: World) {
        let mut state = self.state();
        if state
            .world
            .as_ref()
            .is_some_and(|old| world.revision <= old.revision)
        {
            state.trails = Trails::default();
        }
        state.builder = Some(FrameBuilder::new(&world));
        state.world = Some(world);
        state.scene_number += 1;
        self.publish(json!({"scene": state.scene_number}));
    }

    /// Keeps a message of one of [`crate::drawn_topics`] for the next frame.
    pub fn receive(&self, topic: &str, payload: &[u8]) {
        let mut state = self.state();
        state.has_new_poses |= topic == TF_TOPIC;
        if let Some(builder) = &mut state.builder {
            builder.receive(topic, payload);
        }
    }

    /// Sends the pages a frame, if poses have come since the last one.
    pub fn publish_frame(&self) -> Result<(), UndecodableMessage> {
        let state = &mut *self.state();
        let has_new_poses = std::mem::take(&mut state.has_new_poses);
        let Some(builder) = state.builder.as_mut().filter(|_| has_new_poses) else {
            return Ok(());
        };
        let Some(frame) = builder.build()? else {
            return Ok(());
        };
        if frame.time_s < state.time_s {
            // The simulation was reset.
            state.trails = Trails::default();
            state.scene_number += 1;
        }
        state.time_s = frame.time_s;
        state.trails.add(&frame);
        self.publish(json!({"scene": state.scene_number, "frame": frame}));
        Ok(())
    }

    /// Tells the pages that the simulation has ended, and waits briefly for them to disconnect.
    pub fn end(&self) {
        let mut last: Value = serde_json::from_str(&self.updates.borrow()).unwrap_or_default();
        last["is_over"] = true.into();
        self.publish(last);
        let published_at = Instant::now();
        while self.updates.receiver_count() > 0 && published_at.elapsed() < DISCONNECT_TIMEOUT {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub(crate) fn scene_json(&self) -> String {
        let state = self.state();
        let mut scene = match &state.world {
            Some(world) => scene::scene(world, &[scene::zones(world, 0.0)], &state.trails),
            None => Value::Null,
        };
        scene["live"] = json!({"scene": state.scene_number});
        scene.to_string()
    }

    fn publish(&self, update: Value) {
        self.updates.send_replace(update.to_string().into());
    }

    fn state(&self) -> MutexGuard<'_, LiveState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
