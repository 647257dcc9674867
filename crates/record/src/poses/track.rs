//! The motion of one body, as samples between which it can be interpolated.

use lodestone_physics::{LinkState, Pose, Quat, Vec3, rotation_vector};

/// A velocity is estimated from the poses this long before and after, which damps their noise.
const DIFFERENCE_SPAN_S: f64 = 0.05;

/// The state of a body at one time.
#[derive(Clone, Copy, Debug)]
pub struct TrackSample {
    /// The time from the start of the bag.
    pub time_s: f64,
    /// The body's pose and velocity, in the axes of the track's frame.
    pub state: LinkState,
}

/// The motion of a body. It has at least one sample, and their times rise.
#[derive(Clone, Debug)]
pub struct Track(Vec<TrackSample>);

/// Returns the rotation vector, in the fixed frame's axes, that turns one pose into another.
fn turn_between(from: &Pose, to: &Pose) -> Vec3 {
    rotation_vector(&(to.rotation * from.rotation.inverse()))
}

impl Track {
    /// Returns the track of samples in any order, or `None` if there are none. Of several at one
    /// time, the first is kept.
    pub fn new(mut samples: Vec<TrackSample>) -> Option<Self> {
        samples.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        samples.dedup_by_key(|sample| sample.time_s);
        (!samples.is_empty()).then_some(Self(samples))
    }

    /// Returns the samples, in order of time.
    pub fn samples(&self) -> &[TrackSample] {
        &self.0
    }

    /// Returns the time of the first sample.
    pub fn start_s(&self) -> f64 {
        self.0[0].time_s
    }

    /// Returns the time of the last sample.
    pub fn end_s(&self) -> f64 {
        self.0[self.0.len() - 1].time_s
    }

    /// Returns whether a time lies within the track, or no more than `margin_s` outside it.
    pub fn covers(&self, time_s: f64, margin_s: f64) -> bool {
        (self.start_s() - margin_s..=self.end_s() + margin_s).contains(&time_s)
    }

    /// Makes every sample later by `offset_s`.
    pub fn shift(&mut self, offset_s: f64) {
        for sample in &mut self.0 {
            sample.time_s += offset_s;
        }
    }

    /// Replaces each sample's state with the one that `state_at` gives for its time.
    pub(super) fn set_states(&mut self, state_at: impl Fn(f64) -> LinkState) {
        for sample in &mut self.0 {
            sample.state = state_at(sample.time_s);
        }
    }

    /// Returns the state at a time. Between two samples the body moves along a line and turns about
    /// one axis, and beyond the ends its state is held.
    pub fn state_at(&self, time_s: f64) -> LinkState {
        let next = self.0.partition_point(|sample| sample.time_s <= time_s);
        let before = &self.0[next.saturating_sub(1)];
        let Some(after) = self.0.get(next).filter(|_| time_s > before.time_s) else {
            return before.state;
        };
        let share = (time_s - before.time_s) / (after.time_s - before.time_s);
        let [from, to] = [&before.state, &after.state];
        let start_m = from.pose.translation.vector;
        let position_m = start_m.lerp(&to.pose.translation.vector, share);
        let rotation = Quat::new(turn_between(&from.pose, &to.pose) * share) * from.pose.rotation;
        LinkState {
            pose: Pose::from_parts(position_m.into(), rotation),
            velocity: from.velocity.lerp(&to.velocity, share),
            omega: from.omega.lerp(&to.omega, share),
        }
    }

    /// Estimates each velocity that is not finite from the poses, by a central difference. So too if
    /// all of them are zero, since some sources leave their twist unset.
    pub(super) fn estimate_missing_velocities(&mut self) {
        let states = || self.0.iter().map(|sample| &sample.state);
        let lacks_velocity = states().all(|state| state.velocity == Vec3::zeros());
        let lacks_omega = states().all(|state| state.omega == Vec3::zeros());
        for index in 0..self.0.len() {
            let TrackSample { time_s, state } = self.0[index];
            let needs_velocity = lacks_velocity || !state.velocity.norm().is_finite();
            let needs_omega = lacks_omega || !state.omega.norm().is_finite();
            if !needs_velocity && !needs_omega {
                continue;
            }
            let from_s = (time_s - DIFFERENCE_SPAN_S).max(self.start_s());
            let to_s = (time_s + DIFFERENCE_SPAN_S).min(self.end_s());
            let [from, to] = [from_s, to_s].map(|time_s| self.state_at(time_s).pose);
            // A lone sample has no span, and is taken to be at rest.
            let span_s = (to_s - from_s).max(f64::MIN_POSITIVE);
            let state = &mut self.0[index].state;
            if needs_velocity {
                state.velocity = (to.translation.vector - from.translation.vector) / span_s;
            }
            if needs_omega {
                state.omega = turn_between(&from, &to) / span_s;
            }
        }
    }
}
