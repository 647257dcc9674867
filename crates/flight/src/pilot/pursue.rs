//! How a pilot presses on with its goal, and what it does when the way is barred.

use super::leg::Leg;
use super::task::{Next, Purpose};
use super::{Phase, Pilot};
use crate::{Echo, FlightMode, Response, Situation};

/// A robot that something keeps moving will never stop, and its goal must not wait for ever.
const STOP_TIMEOUT_S: f64 = 300.0;

impl Pilot {
    /// Takes the goal one step further, now that the impellers are at speed.
    pub(super) fn pursue(&mut self, now: &Situation, mode: &FlightMode) {
        let Some(task) = &mut self.task else { return };
        match (task.purpose, &self.phase) {
            (Purpose::Idle, _) => self.finish(Response::Success, "Idle: drifting"),
            (Purpose::Prep, _) => self.finish(Response::Success, "Impellers at speed"),
            (Purpose::Stop, Phase::Holding(_) | Phase::Lost) => {
                self.finish(Response::Success, "Stopped")
            }
            (Purpose::Fly(_), Phase::Holding(held)) => {
                match task.next(now, &self.stuck, mode, held) {
                    Ok(Next::Stay) => {}
                    Ok(Next::Fly(motion)) => {
                        self.departure = motion.rows(now.time_s, task.options.rate_hz);
                        self.phase = Phase::Flying(Leg::new(motion).into());
                    }
                    Ok(Next::AlreadyAt(pose)) => {
                        self.phase = Phase::Holding(pose);
                        self.finish(Response::AlreadyThere, "Already at the goal");
                    }
                    Ok(Next::Done) => {
                        self.finish(Response::Success, "Motion completed successfully")
                    }
                    Err((response, text)) => self.finish(response, &text),
                }
            }
            (_, Phase::Stopping) => {
                task.stopping_s += now.step_s;
                if task.stopping_s > STOP_TIMEOUT_S {
                    self.finish(
                        Response::ControlFailed,
                        "The fans could not bring the robot to rest",
                    );
                }
            }
            _ => {}
        }
    }

    /// After the zones may have changed.
    pub fn check_way_again(&mut self, now: &Situation) {
        if let (Some(task), Phase::Flying(leg)) = (&self.task, &self.phase)
            && let Err((response, text)) = task.check_zones(now, &leg.motion, leg.elapsed_s)
        {
            self.abort(response, &text);
        }
    }

    pub(super) fn meet_obstacle(&mut self, echo: &Echo) {
        match self
            .task
            .as_mut()
            .filter(|task| task.options.check_collisions)
        {
            Some(task) if task.goes_round(echo) && task.has_replans_left() => {
                task.replan(echo);
                self.phase = Phase::Stopping;
            }
            Some(task) => {
                let response = if task.goes_round(echo) {
                    Response::ReplanFailed
                } else {
                    Response::ObstacleDetected
                };
                self.abort(
                    response,
                    &format!("Obstacle detected {:.2} m ahead", echo.range_m),
                );
            }
            None => {}
        }
    }
}
