//! Refuses a flood of goals, each of which would pre-empt the last. It goes by wall time, since that is the sender's.

use lodestone_flight::{Action, Goal, Response};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::Every;
use lodestone_ros::Link;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub const TOPIC_GOAL_ID: &str = "mob/goal";
const MAX_RATE_HZ: usize = 200;
const WINDOW: Duration = Duration::from_millis(250);
/// A flood is over once no goal has come for this long.
const CALM: Duration = Duration::from_millis(500);

pub struct FloodGuard {
    arrivals: VecDeque<Instant>,
    last: Option<Command>,
    flooded_at: Option<Instant>,
    telling: Every,
}

impl FloodGuard {
    pub fn new() -> Self {
        Self {
            arrivals: VecDeque::new(),
            last: None,
            flooded_at: None,
            telling: Every::new(CALM),
        }
    }

    /// Whether to pass the goal on. When a flood begins it stops the robot, and while that lasts it says why.
    pub fn admits(&mut self, command: &Command, link: &mut Link) -> bool {
        self.arrivals.retain(|arrival| arrival.elapsed() < WINDOW);
        self.arrivals.push_back(Instant::now());
        let is_fast = self.arrivals.len() as f64 > MAX_RATE_HZ as f64 * WINDOW.as_secs_f64();
        let unstamped = match command {
            Command::Mobility {
                body,
                command: MobilityCommand::Goal(goal),
            } => Command::mobility(body.clone(), MobilityCommand::Goal(goal.unstamped())),
            other => other.clone(),
        };
        let is_repeat = self.last.as_ref() == Some(&unstamped);
        self.last = Some(unstamped);
        let was_flooded = self.flooded_at.is_some_and(|when| when.elapsed() < CALM);
        // One goal that is sent again and again is one move, however fast it comes.
        if !was_flooded && (!is_fast || is_repeat) {
            return !is_fast;
        }
        self.flooded_at = Some(Instant::now());
        let mut send = |action| {
            link.submit(Command::mobility(
                command.body().unwrap_or_default(),
                MobilityCommand::Goal(Goal::new(TOPIC_GOAL_ID, action)),
            ))
        };
        if !was_flooded {
            send(Action::Stop);
        }
        if self.telling.is_due() {
            let reason = format!(
                "a flood of goals, over {MAX_RATE_HZ} a second; to steer, use gnc/ctl/setpoint"
            );
            send(Action::Invalid {
                response: Response::InvalidCommand,
                reason,
            });
        }
        false
    }
}
