//! Refuses a flood of goals, each of which would pre-empt the last. It goes by wall time, since
//! that is the sender's.

use super::GOAL_TOPIC;
use lodestone_flight::{MotionAction, MotionGoal, MotionResponse};
use lodestone_lockstep::{LockstepClient, RateLimiter};
use lodestone_model::{Command, MobilityCommand};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MAX_RATE_HZ: f64 = 200.0;
const WINDOW: Duration = Duration::from_millis(250);
/// A flood is over once no goal has come for this long.
const COOLDOWN: Duration = Duration::from_millis(500);

/// A sliding-window limit on the rate of one robot's goals.
pub struct GoalRateLimit {
    arrivals: VecDeque<Instant>,
    last_goal: Option<MotionGoal>,
    last_refused: Option<Instant>,
    refusal_timer: RateLimiter,
}

impl GoalRateLimit {
    /// Starts with no goals in the window.
    pub fn new() -> Self {
        Self {
            arrivals: VecDeque::new(),
            last_goal: None,
            last_refused: None,
            refusal_timer: RateLimiter::new(COOLDOWN),
        }
    }

    /// Returns whether to pass a goal on. When a flood begins it stops the robot, and while that
    /// lasts it says why.
    pub fn admits(&mut self, command: &Command, client: &mut LockstepClient) -> bool {
        let Command::Mobility {
            body,
            command: MobilityCommand::Goal(goal),
        } = command
        else {
            return true;
        };
        self.arrivals.retain(|arrival| arrival.elapsed() < WINDOW);
        self.arrivals.push_back(Instant::now());
        let is_fast = self.arrivals.len() as f64 > MAX_RATE_HZ * WINDOW.as_secs_f64();
        let previous_goal = self.last_goal.replace(goal.unstamped());
        let was_flooded = self
            .last_refused
            .is_some_and(|when| when.elapsed() < COOLDOWN);
        // One goal that is sent again and again is one move, however fast it comes.
        if !was_flooded && (!is_fast || previous_goal == self.last_goal) {
            return !is_fast;
        }
        self.last_refused = Some(Instant::now());
        let mut send = |action| {
            let goal = MobilityCommand::Goal(MotionGoal::new(GOAL_TOPIC, action));
            client.submit(Command::mobility(body.clone(), goal));
        };
        if !was_flooded {
            send(MotionAction::Stop);
        }
        if self.refusal_timer.is_due() {
            send(MotionAction::Invalid {
                response: MotionResponse::InvalidCommand,
                reason: format!(
                    "a flood of goals, over {MAX_RATE_HZ} a second; to steer, use gnc/ctl/setpoint"
                ),
            });
        }
        false
    }
}
