//! Sends one goal to an action, and follows it to its end within the user's time limits.

use crate::SessionError;
use crate::monitor::SimulationMonitor;
use futures::FutureExt;
use lodestone_console::{Failure, print};
use lodestone_lockstep::RateLimiter;
use lodestone_messages::Message;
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
/// A node that is silent for this long after its goal's outcome was published has lost the goal.
const RESULT_TIMEOUT: Duration = Duration::from_secs(3);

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

    /// Returns whether the server gave the goal up before its end. Only the text tells, since the
    /// response code is shared with other failures.
    fn is_abandoned(&self) -> bool {
        self.text().starts_with(ABANDONED_PREFIX)
    }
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

impl_goal_result!(Motion, Arm, Dock, Perch, Formation);

/// A line of progress, and the name of the state that it was made in.
pub struct ProgressLine {
    /// The line to show.
    pub text: String,
    /// A change of this is logged at once.
    pub state: String,
}

/// Shows a goal's progress: on the terminal's status line, or else in the log.
fn progress_display() -> impl FnMut(ProgressLine) {
    let status_line = lodestone_console::status_line();
    let mut log_timer = RateLimiter::new(Duration::from_secs(1));
    let mut last_state = String::new();
    move |ProgressLine { text, state }| {
        if !status_line.is_hidden() {
            status_line.set_message(text);
        } else if log_timer.is_due() || state != last_state {
            tracing::info!("{text}");
        }
        last_state = state;
    }
}

/// A goal that has been sent, and what is known of it.
struct SentGoal<A: WrappedActionTypeSupport> {
    client: ActionClient<A>,
    server: ServerState,
    outcome_topic: Subscription<MotionResult>,
    /// The outcomes from the topic that may be this goal's. Its id is known once it is accepted.
    outcomes: Vec<MotionResult>,
    cancelled_at: Option<Instant>,
}

impl<A: WrappedActionTypeSupport + 'static> SentGoal<A> {
    /// Keeps the outcome that the last spin brought. Returns this goal's, if it has ever come.
    fn receive_outcome(&mut self) -> Option<&MotionResult> {
        self.outcomes.extend(self.outcome_topic.take());
        let goal_id = self.client.goal_id()?;
        self.outcomes.retain(|outcome| outcome.goal_id == goal_id);
        self.outcomes.first()
    }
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
        self.wait_for_value(name, || Ok(is_done()?.then_some(())))
    }

    /// Spins as [`Self::wait_for`] does, until `take` gives a value.
    fn wait_for_value<T>(
        &mut self,
        name: &str,
        mut take: impl FnMut() -> Result<Option<T>, Failure>,
    ) -> Result<T, Failure> {
        loop {
            if let Some(value) = take()? {
                return Ok(value);
            }
            if let Some(flag) = self.spin()? {
                let name = name.into();
                return Err(SessionError::NoServer { name, flag }.into());
            }
            if self.monitor.is_interrupted() {
                return Err(SessionError::Interrupted.into());
            }
        }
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
    ) -> Result<S::Response, Failure> {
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
        self.wait_for_value(&name, || poll(&mut response))
    }

    /// Subscribes to a topic, and returns the first message that comes.
    pub fn receive<M: Message>(&mut self, topic: &str, qos: QosProfile) -> Result<M, Failure> {
        let mut messages = Subscription::new(&mut self.monitor.node, topic, qos)?;
        self.wait_for_value(topic, || Ok(messages.take()))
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
        let mut goal = self.send::<A>(action, result_topic, goal)?;
        let mut display = progress_display();
        let mut show_feedback = |feedback| display(describe(feedback));
        loop {
            let passed_limit = self.spin()?;
            if let Some(result) = self.receive_events(&mut goal, &mut show_feedback)? {
                return Ok(result);
            }
            self.watch_server(&mut goal);
            if let Some(result) = self.recover_result(&mut goal) {
                return Ok(result);
            }
            self.check_simulation_goes_on(&goal)?;
            self.cancel_if_due(&mut goal, passed_limit)?;
        }
    }

    /// Subscribes to an action's outcomes, connects to its server, and sends the goal.
    fn send<A: WrappedActionTypeSupport + 'static>(
        &mut self,
        action: &str,
        result_topic: &str,
        goal: A::Goal,
    ) -> Result<SentGoal<A>, Failure> {
        let latched = QosProfile::default().keep_last(16).transient_local();
        let outcome_topic = Subscription::new(&mut self.monitor.node, result_topic, latched)?;
        let mut client = self.connect::<A>(action)?;
        client.send(goal)?;
        Ok(SentGoal {
            client,
            server: ServerState::Serving,
            outcome_topic,
            outcomes: Vec::new(),
            cancelled_at: None,
        })
    }

    /// Deals with what the goal's server has sent. Returns the result, unless it was abandoned.
    fn receive_events<A: WrappedActionTypeSupport<Result: GoalResult> + 'static>(
        &mut self,
        goal: &mut SentGoal<A>,
        mut show_feedback: impl FnMut(A::Feedback),
    ) -> Result<Option<A::Result>, Failure> {
        while let Some(event) = goal.client.next_event()? {
            self.server_silence = Duration::ZERO;
            match event {
                ActionEvent::Accepted => self.is_accepted = true,
                ActionEvent::Feedback(feedback) => {
                    if goal.server == ServerState::Missing {
                        goal.server = ServerState::Serving;
                    }
                    self.monitor.note_alive();
                    show_feedback(feedback);
                }
                ActionEvent::Finished(result) if result.is_abandoned() => {
                    goal.server = ServerState::Gone;
                }
                ActionEvent::Finished(result) => return Ok(Some(result)),
            }
        }
        Ok(None)
    }

    /// Notes when the goal's server may have gone. Its silence then counts against no time limit,
    /// since the robot flies on.
    fn watch_server<A: WrappedActionTypeSupport>(&mut self, goal: &mut SentGoal<A>) {
        if goal.server == ServerState::Serving && self.monitor.is_waiting_for_node() {
            goal.server = ServerState::Missing;
        }
        if goal.server != ServerState::Serving && self.is_accepted {
            self.server_silence = Duration::ZERO;
        }
    }

    /// Returns a result that is made from the goal's published outcome, if the server is not going
    /// to send its own, which has more fields.
    fn recover_result<A: WrappedActionTypeSupport<Result: GoalResult> + 'static>(
        &self,
        goal: &mut SentGoal<A>,
    ) -> Option<A::Result> {
        let is_lost = goal.server != ServerState::Serving || self.server_silence > RESULT_TIMEOUT;
        let outcome = goal.receive_outcome()?;
        is_lost.then(|| GoalResult::from_outcome(outcome.clone()))
    }

    /// Fails if the goal was abandoned because the simulation ended or was reset.
    fn check_simulation_goes_on<A: WrappedActionTypeSupport>(
        &self,
        goal: &SentGoal<A>,
    ) -> Result<(), Failure> {
        let has_ended = self.monitor.was_reset || self.monitor.silence() > END_TIMEOUT;
        if goal.server == ServerState::Gone && has_ended {
            return Err(SessionError::Ended.into());
        }
        Ok(())
    }

    /// Cancels the goal at Ctrl-C or a time limit. Fails if no result confirms that in time.
    fn cancel_if_due<A: WrappedActionTypeSupport + 'static>(
        &self,
        goal: &mut SentGoal<A>,
        passed_limit: Option<&str>,
    ) -> Result<(), Failure> {
        if let Some(cancelled_at) = goal.cancelled_at {
            if cancelled_at.elapsed() > CANCEL_TIMEOUT {
                return Err(SessionError::CancelUnconfirmed.into());
            }
        } else if passed_limit.is_some() || self.monitor.is_interrupted() {
            if let Some(flag) = passed_limit {
                tracing::warn!("the time that {flag} allows has passed");
            }
            goal.client.cancel();
            goal.cancelled_at = Some(Instant::now());
        }
        Ok(())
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
