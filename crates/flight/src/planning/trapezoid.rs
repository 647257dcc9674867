//! A move from rest to rest, along a straight line and about one axis.

use crate::Setpoint;
use lodestone_physics::{Pose, Quat, Vec3, rotation_vector};
use serde::{Deserialize, Serialize};

/// The limits of a trapezoidal profile: in metres for a line, and in radians for a turn.
#[derive(Clone, Copy, Debug)]
pub struct ProfileLimits {
    /// The greatest speed.
    pub speed: f64,
    /// The greatest acceleration.
    pub accel: f64,
}

/// A trapezoidal velocity profile along one coordinate: accelerate, cruise, brake.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Ramp {
    distance: f64,
    accel: f64,
    ramp_s: f64,
}

/// A move from rest to rest, with one trapezoidal profile along a line and one about an axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trapezoid {
    from: Pose,
    to: Pose,
    /// The time that the move takes.
    pub duration_s: f64,
    line: Ramp,
    turn: Ramp,
    direction_world: Vec3,
    axis_body: Vec3,
}

impl ProfileLimits {
    fn min_duration_s(self, distance: f64) -> f64 {
        if distance * self.accel <= self.speed * self.speed {
            2.0 * (distance / self.accel).sqrt()
        } else {
            distance / self.speed + self.speed / self.accel
        }
    }

    /// Returns the limits of the same move made `factor` times slower.
    pub fn slowed(self, factor: f64) -> Self {
        Self {
            speed: self.speed / factor,
            accel: self.accel / (factor * factor),
        }
    }
}

impl Ramp {
    /// Returns the profile that accelerates at `accel`, and cruises as fast as it must to take
    /// `duration_s`.
    fn new(distance: f64, accel: f64, duration_s: f64) -> Self {
        let cruise_s = (duration_s * duration_s - 4.0 * distance / accel)
            .max(0.0)
            .sqrt();
        let ramp_s = if distance > 0.0 {
            2.0 * distance / (accel * (duration_s + cruise_s))
        } else {
            0.0
        };
        Self {
            distance,
            accel,
            ramp_s,
        }
    }

    /// Returns the distance covered and the speed at `time_s`.
    fn at(&self, time_s: f64, duration_s: f64) -> (f64, f64) {
        let Self {
            distance,
            accel,
            ramp_s,
        } = *self;
        let elapsed_s = time_s.min(duration_s);
        let left_s = (duration_s - time_s).max(0.0);
        if elapsed_s < ramp_s {
            (0.5 * accel * elapsed_s * elapsed_s, accel * elapsed_s)
        } else if left_s <= ramp_s {
            (distance - 0.5 * accel * left_s * left_s, accel * left_s)
        } else {
            (accel * ramp_s * (elapsed_s - 0.5 * ramp_s), accel * ramp_s)
        }
    }
}

impl Trapezoid {
    /// Returns the fastest move within the limits. The slower of line and turn sets the duration.
    pub fn new(from: Pose, to: Pose, line: ProfileLimits, turn: ProfileLimits) -> Self {
        let offset = to.translation.vector - from.translation.vector;
        let rotation = rotation_vector(&(from.rotation.inverse() * to.rotation));
        let duration_s = line
            .min_duration_s(offset.norm())
            .max(turn.min_duration_s(rotation.norm()));
        Self {
            from,
            to,
            duration_s,
            line: Ramp::new(offset.norm(), line.accel, duration_s),
            turn: Ramp::new(rotation.norm(), turn.accel, duration_s),
            direction_world: offset.try_normalize(0.0).unwrap_or_default(),
            axis_body: rotation.try_normalize(0.0).unwrap_or_default(),
        }
    }

    /// Returns this move stretched to `min_s`, unless it takes longer already. It keeps its
    /// accelerations, and cruises more slowly.
    pub fn lasting(self, min_s: f64) -> Self {
        if min_s <= self.duration_s {
            return self;
        }
        let stretched = |ramp: Ramp| Ramp::new(ramp.distance, ramp.accel, min_s);
        Self {
            duration_s: min_s,
            line: stretched(self.line),
            turn: stretched(self.turn),
            ..self
        }
    }

    /// Returns the setpoint at `time_s`. Its accelerations are means over the next `step_s`, since
    /// a command holds that long.
    pub fn setpoint(&self, time_s: f64, step_s: f64) -> Setpoint {
        if time_s >= self.duration_s {
            return Setpoint::at_rest(self.to);
        }
        let sample = |ramp: &Ramp| {
            let (covered, speed) = ramp.at(time_s, self.duration_s);
            let (_, next_speed) = ramp.at(time_s + step_s, self.duration_s);
            (covered, speed, (next_speed - speed) / step_s)
        };
        let (distance, speed, accel) = sample(&self.line);
        let (angle, omega, alpha) = sample(&self.turn);
        let position = self.from.translation.vector + self.direction_world * distance;
        let rotation = self.from.rotation * Quat::new(self.axis_body * angle);
        Setpoint {
            pose: Pose::from_parts(position.into(), rotation),
            velocity: self.direction_world * speed,
            accel: self.direction_world * accel,
            omega: self.axis_body * omega,
            alpha: self.axis_body * alpha,
        }
    }

    /// Returns the times at which an acceleration changes, in order.
    pub fn corners(&self) -> [f64; 6] {
        let line_s = self.line.ramp_s;
        let turn_s = self.turn.ramp_s;
        let end_s = self.duration_s;
        let mut corners = [0.0, line_s, turn_s, end_s - turn_s, end_s - line_s, end_s];
        corners.sort_by(f64::total_cmp);
        corners
    }

    /// Returns setpoints spread over every stretch in which both accelerations are constant, ends
    /// included.
    pub fn sample_setpoints(&self) -> Vec<Setpoint> {
        let mut setpoints = Vec::new();
        for ends in self.corners().windows(2) {
            let length_s = ends[1] - ends[0];
            if length_s > 1e-6 {
                for part in 0..=8 {
                    let time_s = ends[0] + length_s * 0.998 * f64::from(part) / 8.0;
                    setpoints.push(self.setpoint(time_s, 1e-3 * length_s));
                }
            }
        }
        setpoints
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::array::uniform3;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn any_pose() -> impl Strategy<Value = Pose> {
        (uniform3(-3.0..3.0), uniform3(-2.0..2.0))
            .prop_map(|(position, turn)| Pose::new(position.into(), turn.into()))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(3),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn integrating_the_accelerations_reaches_the_goal_within_the_limits(
            from in any_pose(),
            to in any_pose(),
            speed in 0.1..1.0,
            accel in 0.01..0.5,
        ) {
            let line = ProfileLimits { speed, accel };
            let turn = ProfileLimits { speed: 0.2, accel: 0.1 };
            let plan = Trapezoid::new(from, to, line, turn);
            let step_s = plan.duration_s / 4000.0;
            let mut pose = from;
            let mut velocity = Vec3::zeros();
            let mut omega = Vec3::zeros();
            for index in 0..4000 {
                let setpoint = plan.setpoint(f64::from(index) * step_s, step_s);
                prop_assert!(setpoint.velocity.norm() <= speed + 1e-9);
                prop_assert!(setpoint.accel.norm() <= accel + 1e-9);
                prop_assert!(setpoint.omega.norm() <= 0.2 + 1e-9);
                prop_assert!(setpoint.alpha.norm() <= 0.1 + 1e-9);
                pose.translation.vector += (velocity + setpoint.accel * step_s / 2.0) * step_s;
                pose.rotation *= Quat::new((omega + setpoint.alpha * step_s / 2.0) * step_s);
                velocity += setpoint.accel * step_s;
                omega += setpoint.alpha * step_s;
            }
            prop_assert!((pose.translation.vector - to.translation.vector).norm() < 1e-4);
            prop_assert!(pose.rotation.angle_to(&to.rotation) < 1e-4);
            prop_assert!(velocity.norm() + omega.norm() < 1e-9);
        }
    }
}
