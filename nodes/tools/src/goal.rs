//! Sends one goal to an action, and follows it to its end within the user's time limits.

use crate::SessionError;
use crate::monitor::SimulationMonitor;
use futures::FutureExt;
use lodestone_console::{Failure, print};
use lodestone_lockstep::RateLimiter;
use lodestone_messages::lodestone_msgs::MotionResult;
use lodestone_ros::{
    ABANDONED_PREFIX, ActionClient, ActionEvent, BAD_GOAL_PREFIX, Subscription, poll, ros_failure,
};
use lodestone_teleop::Timeouts;
use r2r::{Node, QosProfile, WrappedActionTypeSupport, WrappedServiceTypeSupport};
use std::time::{Duration, Instant};

/// How long a tool waits for the result of a goal that it has cancelled.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(2);
/// A simulation that is silent for this long after it has abandoned a goal has ended.
const END_TIMEOUT: Duration = Duration::from_secs(2);

/// What a tool knows of the node that has its goal.
#[derive(PartialEq)]
enum ServerState {
    /// It is sending feedback, and will send the result.
    Serving,
    /// The simulation has waited for a node since the last feedback, so it may have been killed.
    Missing,
    /// It has abandoned the goal, because it or the simulation was stopped, or for a reset.
    Gone,
}

/// The result of one of our actions. They all have a response code and a text.
pub trait GoalResult {
    /// Returns the outcome in words.
    fn text(&self) -> &str;

    /// Returns a result that has only an outcome's code and text.
    fn from_outcome(outcome: MotionResult) -> Self;
}

macro_rules! impl_goal_result {
    ($($action:ident),*) => {$(
        impl GoalResult for r2r::lodestone_msgs::action::$action::Result {
            fn text(&self) -> &str {
                &self.fsm_result
            }

            #[allow(clippy::needless_update, reason = "only some results have more fields")]
            fn from_outcome(outcome: MotionResult) -> Self {
                Self {
                    response: outcome.response,
                    fsm_result: outcome.fsm_result,
                    ..Default::default()
                }
            }
        }
    )*};
}

impl_goal_result!(Motion, Arm, Dock, Formation);

/// A line of progress, and the name of the state that it was made in.
pub struct ProgressLine {
    /// The line to show.
    pub text: String,
    /// A change of this is logged at once.
    pub state: String,
}

/// A tool's talk with the simulation about one goal.
pub struct GoalSession {
    /// The tool's node, and its view of the simulation.
    pub monitor: SimulationMonitor,
    timeouts: Timeouts,
    /// How long the server has not been heard. It leaves out pauses, which are nobody's delay.
    server_silence: Duration,
    is_accepted: bool,
}

impl GoalSession {
    /// Starts the time limits.
    pub fn new(monitor: SimulationMonitor, timeouts: Timeouts) -> Self {
        Self {
            monitor,
            timeouts,
            server_silence: Duration::ZERO,
            is_accepted: false,
        }
    }

    /// Spins the node once. Returns the flag of a time limit that has passed.
    fn spin(&mut self) -> Result<Option<&'static str>, Failure> {
        self.server_silence += self.monitor.spin()?;
        if self.monitor.is_paused() {
            self.server_silence = Duration::ZERO;
        }
        let (flag, limit_s) = if self.is_accepted {
            ("-response", self.timeouts.response_s)
        } else {
            ("-active", self.timeouts.active_s)
        };
        if self.server_silence.as_secs_f64() > limit_s {
            return Ok(Some(flag));
        }
        // The deadline is the user's, and so it also runs through a pause.
        if let (Some(start), Some(limit_s)) = (self.monitor.connected_at, self.timeouts.deadline_s)
            && start.elapsed().as_secs_f64() > limit_s
        {
            return Ok(Some("-deadline"));
        }
        Ok(None)
    }

    /// Spins until `is_done`, while there is no goal that would need to be cancelled.
    fn wait_for(
        &mut self,
        name: &str,
        mut is_done: impl FnMut() -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        while !is_done()? {
            if let Some(flag) = self.spin()? {
                let name = name.into();
                return Err(SessionError::NoServer { name, flag }.into());
            }
            if self.monitor.is_interrupted() {
                return Err(SessionError::Interrupted.into());
            }
        }
        Ok(())
    }

    /// Returns a client of an action, once it and its server have found each other.
    pub fn connect<A: WrappedActionTypeSupport + 'static>(
        &mut self,
        name: &str,
    ) -> Result<ActionClient<A>, Failure> {
        let mut client = ActionClient::new(&mut self.monitor.node, name)?;
        self.wait_for(name, || client.try_connect())?;
        Ok(client)
    }

    /// Calls one of a robot's services, and waits for its response.
    pub fn call<S: WrappedServiceTypeSupport + 'static>(
        &mut self,
        robot: &str,
        service: &str,
        request: S::Request,
    ) -> Result<(), Failure> {
        let name = format!("/{robot}/{service}");
        let client = self
            .monitor
            .node
            .create_client::<S>(&name, QosProfile::default());
        let client = client.map_err(ros_failure)?;
        let mut found = Some(
            Node::is_available(&client)
                .map_err(ros_failure)?
                .boxed_local(),
        );
        // A node that knows this action client also knows the service's, which was made before it.
        self.connect::<r2r::lodestone_msgs::action::Motion::Action>(&format!(
            "/{robot}/mob/motion"
        ))?;
        self.wait_for(&name, || Ok(poll(&mut found)?.is_some()))?;
        let mut response = Some(client.request(&request).map_err(ros_failure)?.boxed_local());
        self.wait_for(&name, || Ok(poll(&mut response)?.is_some()))
    }

    /// Sends a goal, shows its feedback and returns its result. Ctrl-C or a time limit cancels it.
    ///
    /// An action goal does not survive a restart of its server's node, although the robot flies on.
    /// The outcome is then taken from the latched `result_topic`.
    pub fn follow<A: WrappedActionTypeSupport<Result: GoalResult> + 'static>(
        &mut self,
        action: &str,
        result_topic: &str,
        goal: A::Goal,
        mut describe: impl FnMut(A::Feedback) -> ProgressLine,
    ) -> Result<A::Result, Failure> {
        let latched = QosProfile::default().keep_last(16).transient_local();
        let mut outcomes: Subscription<MotionResult> =
            Subscription::new(&mut self.monitor.node, result_topic, latched)?;
        let mut client = self.connect::<A>(action)?;
        client.send(goal)?;
        let mut server = ServerState::Serving;
        let status_line = lodestone_console::status_line();
        let mut log_timer = RateLimiter::new(Duration::from_secs(1));
        let mut last_state = String::new();
        let mut cancelled_at = None;
        loop {
            let passed_limit = self.spin()?;
            while let Some(event) = client.next_event()? {
                self.server_silence = Duration::ZERO;
                match event {
                    ActionEvent::Accepted => self.is_accepted = true,
                    ActionEvent::Finished(result) => {
                        if !result.text().starts_with(ABANDONED_PREFIX) {
                            return Ok(result);
                        }
                        server = ServerState::Gone;
                    }
                    ActionEvent::Feedback(feedback) => {
                        if server == ServerState::Missing {
                            server = ServerState::Serving;
                        }
                        self.monitor.note_alive();
                        let ProgressLine { text, state } = describe(feedback);
                        if !status_line.is_hidden() {
                            status_line.set_message(text);
                        } else if log_timer.is_due() || state != last_state {
                            tracing::info!("{text}");
                        }
                        last_state = state;
                    }
                }
            }
            if server == ServerState::Serving && self.monitor.is_waiting_for_node() {
                server = ServerState::Missing;
            }
            let outcome = outcomes.take();
            if server != ServerState::Serving && self.is_accepted {
                self.server_silence = Duration::ZERO;
                if let Some(outcome) = outcome
                    && Some(&outcome.goal_id) == client.goal_id().as_ref()
                {
                    return Ok(GoalResult::from_outcome(outcome));
                }
            }
            let has_ended = self.monitor.was_reset || self.monitor.silence() > END_TIMEOUT;
            if server == ServerState::Gone && has_ended {
                return Err(SessionError::Ended.into());
            }
            if cancelled_at.is_none() && (passed_limit.is_some() || self.monitor.is_interrupted()) {
                if let Some(flag) = passed_limit {
                    tracing::warn!("the time that {flag} allows has passed");
                }
                client.cancel();
                cancelled_at = Some(Instant::now());
            }
            if cancelled_at.is_some_and(|since| since.elapsed() > CANCEL_TIMEOUT) {
                return Err(SessionError::CancelUnconfirmed.into());
            }
        }
    }
}

/// Fails if a result's text says that the simulation never took the goal.
pub fn check_was_flown(text: &str) -> Result<(), Failure> {
    if let Some(reason) = text.strip_prefix(BAD_GOAL_PREFIX) {
        return Err(Failure::bad_input(reason));
    }
    Ok(())
}

/// Prints a goal's result, and fails unless its response code is above zero.
pub fn conclude(response: i32, text: &str) -> Result<(), Failure> {
    check_was_flown(text)?;
    print(format_args!("Result: {text} (response: {response})\n"));
    if response > 0 {
        Ok(())
    } else {
        Err(Failure::Status(1))
    }
}
