//! One motion under way, and whether the robot keeps to it.

use super::fit;
use crate::planning::Motion;
use crate::{Echo, FlightMode, Refusal, Response, Situation, TrackingError};
use lodestone_physics::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    pub motion: Motion,
    pub elapsed_s: f64,
    /// How long the tracking error has been above the mode's tolerance.
    astray_s: f64,
}

pub fn is_slow(Situation { vehicle, state, .. }: &Situation) -> bool {
    let planning = &vehicle.params.planner;
    state.velocity_world.norm() < planning.stopped_m_s
        && state.angular_velocity_world.norm() < planning.stopped_rad_s
}

impl Leg {
    pub fn new(motion: Motion) -> Self {
        Self {
            motion,
            elapsed_s: 0.0,
            astray_s: 0.0,
        }
    }

    /// Returns whether it is over.
    pub fn advance(&mut self, now: &Situation, mode: &FlightMode) -> Result<bool, Refusal> {
        let planning = &now.vehicle.params.planner;
        self.elapsed_s += now.step_s;
        let error = self
            .motion
            .setpoint(self.elapsed_s, now.step_s)
            .error(now.state);
        let violation = violation(&error, mode);
        self.astray_s = if violation.is_some() {
            self.astray_s + now.step_s
        } else {
            0.0
        };
        if let Some(violation) = violation.filter(|_| self.astray_s > planning.violation_s) {
            return Err(violation);
        }
        let overdue_s = self.elapsed_s - self.motion.duration_s();
        if overdue_s < planning.settle_s {
            Ok(overdue_s >= 0.0
                && is_slow(now)
                && error.position_m < planning.settled_m
                && error.attitude_rad < planning.settled_rad)
        } else if error.position_m > planning.endpoint_tolerance_m {
            let text = format!(
                "End-point tolerance violated: {:.3} m from the goal",
                error.position_m
            );
            Err((Response::ToleranceViolationPositionEndpoint, text))
        } else if error.attitude_rad > planning.endpoint_tolerance_rad {
            let text = format!(
                "Attitude tolerance violated: {:.1}° from the goal",
                error.attitude_rad.to_degrees()
            );
            Err((Response::ToleranceViolationAttitude, text))
        } else {
            Ok(true)
        }
    }

    /// The way that it is going, in world axes; `None` for a turn on the spot.
    pub fn heading(&self, step_s: f64) -> Option<Vec3> {
        let setpoint = self.motion.setpoint(self.elapsed_s, step_s);
        (setpoint.velocity + setpoint.accel * (0.5 * step_s)).try_normalize(1e-7)
    }

    /// Something that the motion would run into, once it is time to brake for it.
    pub fn obstacle(&self, now: &Situation, stuck: &[Option<f64>]) -> Option<Echo> {
        let echo = now.echo.filter(|echo| {
            self.heading(now.step_s)
                .is_some_and(|own| own.dot(&echo.direction) > 0.9)
        })?;
        if echo.range_m > fit::stopping_m(now, stuck) + now.vehicle.params.safety.stand_off_m {
            return None;
        }
        // How far it goes on that way, before it stops or turns off.
        let times = (0..)
            .map(|tenths| self.elapsed_s + 0.1 * f64::from(tenths))
            .take(3000);
        let ahead = times.map(|time_s| {
            self.motion.setpoint(time_s, 1.0).pose.translation.vector - now.state.position()
        });
        let on_line = ahead.take_while(|offset| {
            offset.cross(&echo.direction).norm() < now.vehicle.params.safety.stand_off_m
        });
        on_line
            .map(|offset| offset.dot(&echo.direction))
            .any(|along_m| along_m > echo.range_m)
            .then_some(echo)
    }

    /// The share that is done, and the seconds that are left.
    pub fn progress(&self) -> (f64, f64) {
        let left_s = (self.motion.duration_s() - self.elapsed_s).max(0.0);
        (
            if left_s > 0.0 {
                self.elapsed_s / self.motion.duration_s()
            } else {
                1.0
            },
            left_s,
        )
    }
}

fn violation(error: &TrackingError, mode: &FlightMode) -> Option<Refusal> {
    let kinds = [
        (
            error.position_m,
            mode.tolerance_m,
            Response::ToleranceViolationPosition,
        ),
        (
            error.attitude_rad,
            mode.tolerance_rad,
            Response::ToleranceViolationAttitude,
        ),
        (
            error.velocity_m_s,
            mode.tolerance_m_s,
            Response::ToleranceViolationVelocity,
        ),
        (
            error.omega_rad_s,
            mode.tolerance_rad_s,
            Response::ToleranceViolationOmega,
        ),
    ];
    let (size, _, response) = kinds
        .into_iter()
        .find(|&(size, tolerance, _)| tolerance > 0.0 && size > tolerance)?;
    let text = match response {
        Response::ToleranceViolationPosition => format!("Position tolerance violated: {size:.3} m"),
        Response::ToleranceViolationAttitude => {
            format!("Attitude tolerance violated: {:.1}°", size.to_degrees())
        }
        Response::ToleranceViolationVelocity => {
            format!("Velocity tolerance violated: {size:.3} m/s")
        }
        _ => format!("Rate tolerance violated: {:.1}°/s", size.to_degrees()),
    };
    Some((response, text + " off the plan"))
}
