//! A move from rest to rest, along a straight line and about one axis.

use crate::Setpoint;
use lodestone_physics::{Pose, Quat, Vec3, rotation_vector};
use serde::{Deserialize, Serialize};

/// Top speed and acceleration: in metres for the line, in radians for the turn.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub speed: f64,
    pub accel: f64,
}

/// Accelerate, cruise, brake.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Ramp {
    distance: f64,
    accel: f64,
    ramp_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trapezoid {
    from: Pose,
    pub to: Pose,
    pub duration_s: f64,
    line: Ramp,
    turn: Ramp,
    direction_world: Vec3,
    axis_body: Vec3,
}

impl Limits {
    fn least_time(self, distance: f64) -> f64 {
        if distance * self.accel <= self.speed * self.speed {
            2.0 * (distance / self.accel).sqrt()
        } else {
            distance / self.speed + self.speed / self.accel
        }
    }

    /// The limits of the same move made `factor` times slower.
    pub fn slowed(self, factor: f64) -> Self {
        Self {
            speed: self.speed / factor,
            accel: self.accel / (factor * factor),
        }
    }
}

impl Ramp {
    /// Keeps its acceleration, and cruises as fast as it must to take `duration_s`.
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

    /// Distance covered and speed.
    fn at(&self, time_s: f64, duration_s: f64) -> (f64, f64) {
        let (elapsed_s, left_s) = (time_s.min(duration_s), (duration_s - time_s).max(0.0));
        if elapsed_s < self.ramp_s {
            (
                0.5 * self.accel * elapsed_s * elapsed_s,
                self.accel * elapsed_s,
            )
        } else if left_s <= self.ramp_s {
            (
                self.distance - 0.5 * self.accel * left_s * left_s,
                self.accel * left_s,
            )
        } else {
            (
                self.accel * self.ramp_s * (elapsed_s - 0.5 * self.ramp_s),
                self.accel * self.ramp_s,
            )
        }
    }
}

impl Trapezoid {
    /// The slower of line and turn sets the duration.
    pub fn new(from: Pose, to: Pose, line: Limits, turn: Limits) -> Self {
        let offset = to.translation.vector - from.translation.vector;
        let rotation = rotation_vector(&(from.rotation.inverse() * to.rotation));
        let duration_s = line
            .least_time(offset.norm())
            .max(turn.least_time(rotation.norm()));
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

    /// The same move in `least_s`, unless it takes longer already. It keeps its accelerations, and cruises more slowly.
    pub fn lasting(self, least_s: f64) -> Self {
        if least_s <= self.duration_s {
            return self;
        }
        let stretched = |ramp: Ramp| Ramp::new(ramp.distance, ramp.accel, least_s);
        Self {
            duration_s: least_s,
            line: stretched(self.line),
            turn: stretched(self.turn),
            ..self
        }
    }

    /// Accelerations are means over the next `step_s`, since a command holds that long.
    pub fn setpoint(&self, time_s: f64, step_s: f64) -> Setpoint {
        if time_s >= self.duration_s {
            return Setpoint::at_rest(self.to);
        }
        let sample = |ramp: &Ramp| {
            let (covered, speed) = ramp.at(time_s, self.duration_s);
            (
                covered,
                speed,
                (ramp.at(time_s + step_s, self.duration_s).1 - speed) / step_s,
            )
        };
        let ((distance, speed, accel), (angle, omega, alpha)) =
            (sample(&self.line), sample(&self.turn));
        let position = self.from.translation.vector + self.direction_world * distance;
        Setpoint {
            pose: Pose::from_parts(
                position.into(),
                self.from.rotation * Quat::new(self.axis_body * angle),
            ),
            velocity: self.direction_world * speed,
            accel: self.direction_world * accel,
            omega: self.axis_body * omega,
            alpha: self.axis_body * alpha,
        }
    }

    /// The times at which an acceleration changes, in order.
    pub fn corners(&self) -> [f64; 6] {
        let (line_s, turn_s) = (self.line.ramp_s, self.turn.ramp_s);
        let mut corners = [
            0.0,
            line_s,
            turn_s,
            self.duration_s - turn_s,
            self.duration_s - line_s,
            self.duration_s,
        ];
        corners.sort_by(f64::total_cmp);
        corners
    }

    /// Setpoints spread over every stretch in which both accelerations are constant, ends included.
    pub fn survey(&self) -> Vec<Setpoint> {
        let corners = self.corners();
        let stretches = corners
            .windows(2)
            .map(|ends| (ends[0], ends[1] - ends[0]))
            .filter(|stretch| stretch.1 > 1e-6);
        let sample = |(start_s, length_s): (f64, f64)| {
            (0..=8).map(move |part| {
                self.setpoint(
                    start_s + length_s * 0.998 * f64::from(part) / 8.0,
                    1e-3 * length_s,
                )
            })
        };
        stretches.flat_map(sample).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn any_pose() -> impl Strategy<Value = Pose> {
        (
            prop::array::uniform3(-3.0..3.0),
            prop::array::uniform3(-2.0..2.0),
        )
            .prop_map(|(position, turn)| Pose::new(position.into(), turn.into()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn integrating_the_accelerations_reaches_the_goal_within_the_limits(
            from in any_pose(),
            to in any_pose(),
            speed in 0.1..1.0,
            accel in 0.01..0.5,
        ) {
            let (line, turn) = (Limits { speed, accel }, Limits { speed: 0.2, accel: 0.1 });
            let plan = Trapezoid::new(from, to, line, turn);
            let step_s = plan.duration_s / 4000.0;
            let (mut pose, mut velocity, mut omega) = (from, Vec3::zeros(), Vec3::zeros());
            for index in 0..4000 {
                let setpoint = plan.setpoint(f64::from(index) * step_s, step_s);
                prop_assert!(setpoint.velocity.norm() <= speed + 1e-9 && setpoint.accel.norm() <= accel + 1e-9);
                prop_assert!(setpoint.omega.norm() <= 0.2 + 1e-9 && setpoint.alpha.norm() <= 0.1 + 1e-9);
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
