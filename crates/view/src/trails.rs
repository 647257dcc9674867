//! Where the bodies have been, in a bounded number of samples.

use crate::frames::Frame;
use lodestone_physics::Vec3;
use serde::Serialize;

const MAX_SAMPLES: usize = 4000;
/// Of all bodies together.
const MAX_POINTS: usize = 200_000;

#[derive(Default, Serialize)]
pub struct Trails {
    /// A time, and the position of each body that was there.
    samples: Vec<(f64, Vec<Option<Vec3>>)>,
    /// It grows each time that they are thinned.
    #[serde(skip)]
    spacing_s: f64,
}

impl Trails {
    pub fn wants(&self, time_s: f64) -> bool {
        self.samples
            .last()
            .is_none_or(|last| time_s > last.0 + self.spacing_s)
    }

    pub fn add(&mut self, frame: &Frame) {
        if !self.wants(frame.time_s) {
            return;
        }
        self.samples
            .push((frame.time_s, frame.positions().collect()));
        let count = self.samples.len();
        if count > MAX_SAMPLES.min(MAX_POINTS / frame.positions().count().max(1)) {
            self.spacing_s = 1.9 * (frame.time_s - self.samples[0].0) / count as f64;
            self.samples = self.samples.drain(..).step_by(2).collect();
        }
    }
}
