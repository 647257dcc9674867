//! The server of an action whose goals are commands. Even a bad goal is accepted, so that its
//! result can say why it was refused.

use lodestone_console::Failure;
use lodestone_flight::{GoalOutcome, TimedSetpoint};
use lodestone_lockstep::wire::{CommandId, Rejection};
use lodestone_lockstep::{LockstepClient, RateLimiter};
use lodestone_model::{Command, MobilityCommand, World};
use lodestone_ros::{BAD_GOAL_PREFIX, Incoming, note_reply, ros_failure, take, track_requests};
use r2r::{
    ActionServerCancelRequest, ActionServerGoal, ActionServerGoalRequest, Node,
    WrappedActionTypeSupport,
};
use std::collections::VecDeque;
use std::fmt::Display;
use std::time::Duration;

const FEEDBACK_PERIOD: Duration = Duration::from_millis(100);

/// What a participant's answer to one tick says about its goals.
pub trait GoalReport: Copy {
    /// Returns the goals that ended in this tick.
    fn outcomes(&self) -> impl Iterator<Item = &GoalOutcome>;

    /// Returns the setpoints of a motion that began for the goal `id` in this tick.
    fn new_setpoints(&self, _id: &str) -> &[TimedSetpoint] {
        &[]
    }
}

/// What a goal is read against.
pub struct GoalContext<'a> {
    /// The id that the goal's outcome will have.
    pub id: String,
    /// The robot that the server is for. It is empty for a formation.
    pub robot: &'a str,
    /// The simulation's present world.
    pub world: &'a World,
}

/// The translation between a ROS action and the simulation's commands and answers.
pub trait CommandAction: WrappedActionTypeSupport + 'static {
    /// What feedback and results are made from.
    type Report<'a>: GoalReport;
    /// Why a goal cannot be made into a command.
    type Error: Display;
    /// The action's name.
    const NAME: &str;
    /// The response code of a goal that the simulation did not take.
    const REFUSED: i32;
    /// The response code of a goal that nobody is left to fly.
    const ABANDONED: i32;

    /// Returns the command for a goal.
    fn command(goal: &Self::Goal, context: GoalContext) -> Result<Command, Self::Error>;

    /// Returns the command that cancels a goal.
    fn cancel(robot: &str, goal_id: String) -> Command {
        Command::mobility(robot, MobilityCommand::Cancel { goal_id })
    }

    /// Returns the feedback on the goal `id`, or `None` unless it is under way.
    fn feedback(report: Self::Report<'_>, id: &str) -> Option<Self::Feedback>;

    /// Returns whether this tick's feedback must be sent even if none is due.
    fn is_urgent(_report: Self::Report<'_>) -> bool {
        false
    }

    /// Returns the result of a goal. It has no `report` if it did not end in a tick.
    fn result(
        response: i32,
        text: &str,
        report: Option<Self::Report<'_>>,
        flown: &[TimedSetpoint],
    ) -> Self::Result;
}

/// The server of one action, with its open goals.
pub struct ActionServer<A: CommandAction> {
    robot: String,
    requests: Incoming<ActionServerGoalRequest<A>>,
    /// The requests that wait for the node to have a world.
    waiting: VecDeque<ActionServerGoalRequest<A>>,
    open: Vec<OpenGoal<A>>,
    feedback_timer: RateLimiter,
}

struct OpenGoal<A: CommandAction> {
    id: String,
    command_id: Option<CommandId>,
    handle: ActionServerGoal<A>,
    cancels: Incoming<ActionServerCancelRequest>,
    /// r2r's flag for this cannot be read once it is set.
    is_cancelled: bool,
    flown: Vec<TimedSetpoint>,
}

impl<A: CommandAction> OpenGoal<A> {
    fn finish(mut self, response: i32, text: &str, report: Option<A::Report<'_>>) {
        let result = A::result(response, text, report, &self.flown);
        let sent = if self.is_cancelled {
            self.handle.cancel(result)
        } else if response > 0 {
            self.handle.succeed(result)
        } else {
            self.handle.abort(result)
        };
        if let Err(cause) = sent {
            tracing::warn!("a {} result was lost: {cause}", A::NAME);
        }
        note_reply();
    }

    fn refuse(self, reason: impl Display) {
        self.finish(A::REFUSED, &format!("{BAD_GOAL_PREFIX}{reason}"), None);
    }
}

impl<A: CommandAction> ActionServer<A> {
    /// Offers the action.
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        let requests = node.create_action_server::<A>(A::NAME);
        let goal_service = format!("{}/_action/send_goal", A::NAME);
        Ok(Self {
            robot: robot.into(),
            requests: track_requests(node, &goal_service, requests.map_err(ros_failure)?)?,
            waiting: VecDeque::new(),
            open: Vec::new(),
            feedback_timer: RateLimiter::new(FEEDBACK_PERIOD),
        })
    }

    /// Sends on any cancels and a goal, and returns whether there were any. A goal that `admits`
    /// turns down is rejected.
    pub fn forward(
        &mut self,
        client: &mut LockstepClient,
        admits: impl FnOnce(&Command, &mut LockstepClient) -> bool,
    ) -> bool {
        let mut has_input = false;
        for goal in &mut self.open {
            if let Some(cancel) = take(&mut goal.cancels) {
                cancel.accept();
                client.submit(A::cancel(&self.robot, goal.id.clone()));
                goal.is_cancelled = true;
                has_input = true;
            }
        }
        if let Some(request) = take(&mut self.requests) {
            self.waiting.push_back(request);
        }
        let Some(world) = &client.world else {
            return has_input;
        };
        let Some(request) = self.waiting.pop_front() else {
            return has_input;
        };
        let context = GoalContext {
            id: request.uuid.to_string(),
            robot: &self.robot,
            world,
        };
        let answered = match A::command(&request.goal, context) {
            Ok(command) if admits(&command, client) => self.accept(request, Ok(command), client),
            Ok(_) => request.reject(),
            Err(error) => self.accept(request, Err(error), client),
        };
        note_reply();
        if let Err(cause) = answered {
            let name = A::NAME;
            tracing::warn!(
                "a {name} goal was dropped, since its client could not be answered: {cause}"
            );
        }
        true
    }

    fn accept(
        &mut self,
        request: ActionServerGoalRequest<A>,
        command: Result<Command, A::Error>,
        client: &mut LockstepClient,
    ) -> r2r::Result<()> {
        let (handle, cancels) = request.accept()?;
        let mut goal = OpenGoal {
            id: handle.uuid.to_string(),
            command_id: None,
            handle,
            cancels: Box::new(cancels),
            is_cancelled: false,
            flown: Vec::new(),
        };
        match command {
            Ok(command) => {
                goal.command_id = Some(client.submit(command));
                self.open.push(goal);
            }
            Err(error) => goal.refuse(error),
        }
        Ok(())
    }

    /// Ends the goal whose command the simulation did not take, if it is one of this server's.
    pub fn refuse(&mut self, id: CommandId, rejection: &Rejection) {
        for goal in self.open.extract_if(.., |goal| goal.command_id == Some(id)) {
            match rejection {
                Rejection::Invalid(_) => goal.refuse(rejection),
                Rejection::SenderGone | Rejection::Restarted | Rejection::Ended => {
                    goal.finish(A::REFUSED, &format!("Refused: {rejection}"), None);
                }
            }
        }
    }

    /// Sends the results of the goals that ended in a tick, and feedback on the others.
    pub fn report(&mut self, report: A::Report<'_>) {
        for goal in &mut self.open {
            goal.flown.extend(report.new_setpoints(&goal.id));
        }
        for outcome in report.outcomes() {
            for goal in self.open.extract_if(.., |goal| goal.id == outcome.goal_id) {
                goal.finish(outcome.response, &outcome.text, Some(report));
            }
        }
        if !self.open.is_empty() && (self.feedback_timer.is_due() || A::is_urgent(report)) {
            for goal in &self.open {
                if let Some(feedback) = A::feedback(report, &goal.id)
                    && let Err(cause) = goal.handle.publish_feedback(feedback)
                {
                    tracing::warn!("{} feedback was lost: {cause}", A::NAME);
                }
            }
        }
    }

    /// Ends every open goal, so that no client waits for ever.
    pub fn abandon(&mut self, reason: &str) {
        for goal in self.open.drain(..) {
            goal.finish(A::ABANDONED, reason, None);
        }
    }
}
