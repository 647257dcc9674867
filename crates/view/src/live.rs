//! A running simulation. Whoever holds the ROS subscriptions feeds it, and pages follow its latest frame.

use crate::frames::Framer;
use crate::scene;
use crate::trails::Trails;
use lodestone_model::World;
use lodestone_topics::TF_TOPIC;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// For the pages to hear of the end.
const FAREWELL: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct Live {
    state: Arc<Mutex<State>>,
    /// JSON: the number of the scene, the latest frame in it, and whether that is the last.
    pub(crate) news: watch::Sender<Arc<str>>,
}

#[derive(Default)]
struct State {
    world: Option<(World, Framer)>,
    /// It rises whenever the page must fetch the scene again.
    scene_number: u64,
    trails: Trails,
    time_s: f64,
    has_moved: bool,
}

impl Live {
    pub fn set_world(&self, world: World) {
        let mut state = self.state();
        if state
            .world
            .as_ref()
            .is_some_and(|(old, _)| world.revision <= old.revision)
        {
            state.trails = Trails::default();
        }
        let framer = Framer::new(&world);
        state.world = Some((world, framer));
        state.scene_number += 1;
        self.tell(json!({"scene": state.scene_number}));
    }

    /// A message of one of [`crate::drawn_topics`].
    pub fn take(&self, topic: &str, payload: &[u8]) {
        let mut state = self.state();
        state.has_moved |= topic == TF_TOPIC;
        state
            .world
            .iter_mut()
            .for_each(|(_, framer)| framer.take(topic, payload));
    }

    /// Sends a frame, if there is anything new.
    pub fn show(&self) -> Result<(), String> {
        let state = &mut *self.state();
        let has_moved = std::mem::take(&mut state.has_moved);
        let Some((_, framer)) = state.world.as_mut().filter(|_| has_moved) else {
            return Ok(());
        };
        let Some(frame) = framer.frame()? else {
            return Ok(());
        };
        if std::mem::replace(&mut state.time_s, frame.time_s) > frame.time_s {
            (state.trails, state.scene_number) = (Trails::default(), state.scene_number + 1);
        }
        state.trails.add(&frame);
        self.tell(json!({"scene": state.scene_number, "frame": frame}));
        Ok(())
    }

    /// Returns once the pages have let go, or have had time to.
    pub fn end(&self) {
        let mut last: Value = serde_json::from_str(&self.news.borrow()).unwrap_or_default();
        last["is_over"] = true.into();
        self.tell(last);
        let told = Instant::now();
        while self.news.receiver_count() > 0 && told.elapsed() < FAREWELL {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub(crate) fn scene_json(&self) -> String {
        let state = self.state();
        let of_world = |(world, _): &(World, _)| {
            scene::scene(world, &[scene::zones(world, 0.0)], &state.trails)
        };
        let mut scene = state.world.as_ref().map_or(Value::Null, of_world);
        scene["live"] = json!({"scene": state.scene_number});
        scene.to_string()
    }

    fn tell(&self, news: Value) {
        self.news.send_replace(news.to_string().into());
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
