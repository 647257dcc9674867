//! A tool's short visit to a running simulation.

use lodestone_console::Failure;
use lodestone_model::World;
use lodestone_ros::{Event, Link};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A `dynamics` that is busy with one hard tick is silent too, so this is generous.
const LOST_AFTER: Duration = Duration::from_secs(10);

pub struct Session {
    pub link: Link,
    stop: Arc<AtomicBool>,
    told_pause: Option<String>,
}

impl Session {
    pub fn connect(patience: Duration) -> Result<(Self, Rc<World>), Failure> {
        let stop = lodestone_console::stop_flag()?;
        let (mut link, started, mut has_told) = (Link::new(None)?, Instant::now(), false);
        loop {
            link.spin()?;
            if let Some(world) = link.world.clone() {
                return Ok((
                    Self {
                        link,
                        stop,
                        told_pause: None,
                    },
                    world,
                ));
            } else if stop.load(Ordering::Relaxed) || started.elapsed() > patience {
                return Err(Failure::run(
                    "no simulation answered; start one with `lodestone up`, on the same ROS_DOMAIN_ID",
                ));
            } else if started.elapsed() > Duration::from_secs(3)
                && !std::mem::replace(&mut has_told, true)
            {
                tracing::info!("waiting for a simulation");
            }
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Fails when the simulation is gone.
    pub fn spin(&mut self) -> Result<Vec<Event>, Failure> {
        let events = self.link.spin()?;
        if events
            .iter()
            .any(|event| matches!(event, Event::Ended | Event::NewSimulation))
        {
            return Err(Failure::run("the simulation ended first, or was reset"));
        } else if self.link.silence() > LOST_AFTER {
            return Err(Failure::run("the simulation no longer answers"));
        }
        if self.told_pause != self.link.paused {
            self.told_pause.clone_from(&self.link.paused);
            self.told_pause
                .iter()
                .for_each(|reason| tracing::warn!("the simulation is {reason}"));
        }
        Ok(events)
    }
}
