//! Records where the bodies have been, in a bounded number of samples.

use crate::frames::ViewFrame;
use lodestone_physics::Vec3;
use serde::Serialize;

const MAX_SAMPLES: usize = 4000;
/// The most positions in the trails of all bodies together.
const MAX_POINTS: usize = 200_000;

/// The paths that the bodies have taken.
#[derive(Default, Serialize)]
pub struct Trails {
    /// Each sample's time, and the position of each body that was there.
    samples: Vec<(f64, Vec<Option<Vec3>>)>,
    /// The least time between samples. It grows each time that they are thinned.
    #[serde(skip)]
    spacing_s: f64,
}

impl Trails {
    /// Returns whether a frame at this time would be kept.
    pub fn is_due(&self, time_s: f64) -> bool {
        self.samples
            .last()
            .is_none_or(|(last_s, _)| time_s > last_s + self.spacing_s)
    }

    /// Keeps a frame's positions if it is due, and drops every second sample if there are too many.
    pub fn add(&mut self, frame: &ViewFrame) {
        if !self.is_due(frame.time_s) {
            return;
        }
        self.samples
            .push((frame.time_s, frame.positions().collect()));
        let count = self.samples.len();
        if count > MAX_SAMPLES.min(MAX_POINTS / frame.positions().count().max(1)) {
            let (first_s, _) = self.samples[0];
            self.spacing_s = 1.9 * (frame.time_s - first_s) / count as f64;
            self.samples = self.samples.drain(..).step_by(2).collect();
        }
    }
}
