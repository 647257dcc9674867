//! The server of an action whose goals are commands. Even a bad goal is accepted, so that its
//! result can say why it was refused.

use crate::tf_listener::TfListener;
use lodestone_console::Failure;
use lodestone_flight::{GoalOutcome, TimedSetpoint};
use lodestone_lockstep::wire::{CommandId, Rejection};
use lodestone_lockstep::{LockstepClient, RateLimiter};
use lodestone_model::{Command, MobilityCommand, World};
use lodestone_ros::{ActionEndpoints, BAD_GOAL_PREFIX, GoalEnd, GoalRequest};
use lodestone_topics::FrameTree;
use r2r::uuid::Uuid;
use r2r::{Node, WrappedActionTypeSupport};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Display;
use std::rc::Rc;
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
    /// Returns the tf frames as they are now, which is costly.
    pub frames: &'a dyn Fn() -> FrameTree,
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
    /// Where the frames come from, for an action whose goals may name one.
    pub tf_listener: Option<Rc<RefCell<TfListener>>>,
    robot: String,
    endpoints: ActionEndpoints<A>,
    /// The requests that wait for the node to have a world.
    waiting: VecDeque<GoalRequest<A>>,
    open: Vec<OpenGoal>,
    feedback_timer: RateLimiter,
}

struct OpenGoal {
    uuid: Uuid,
    /// The UUID as the text by which the simulation knows the goal.
    id: String,
    command_id: Option<CommandId>,
    is_cancelled: bool,
    flown: Vec<TimedSetpoint>,
}

impl OpenGoal {
    fn finish<A: CommandAction>(
        self,
        endpoints: &mut ActionEndpoints<A>,
        response: i32,
        text: &str,
        report: Option<A::Report<'_>>,
    ) {
        let end = if self.is_cancelled {
            GoalEnd::Canceled
        } else if response > 0 {
            GoalEnd::Succeeded
        } else {
            GoalEnd::Aborted
        };
        endpoints.finish(
            self.uuid,
            end,
            A::result(response, text, report, &self.flown),
        );
    }

    fn refuse<A: CommandAction>(self, endpoints: &mut ActionEndpoints<A>, reason: impl Display) {
        self.finish(
            endpoints,
            A::REFUSED,
            &format!("{BAD_GOAL_PREFIX}{reason}"),
            None,
        );
    }
}

impl<A: CommandAction> ActionServer<A> {
    /// Offers the action.
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        Ok(Self {
            tf_listener: None,
            robot: robot.into(),
            endpoints: ActionEndpoints::new(node, A::NAME)?,
            waiting: VecDeque::new(),
            open: Vec::new(),
            feedback_timer: RateLimiter::new(FEEDBACK_PERIOD),
        })
    }

    /// Serves the requests that the last spin brought, and returns whether there were any. A goal that
    /// `admits` turns down is rejected.
    pub fn forward(
        &mut self,
        client: &mut LockstepClient,
        admits: impl FnOnce(&Command, &mut LockstepClient) -> bool,
    ) -> bool {
        let mut has_input = self.serve_results();
        has_input |= self.forward_cancels(client);
        self.waiting.extend(self.endpoints.take_goal());
        let Some(world) = &client.world else {
            return has_input;
        };
        let Some(request) = self.waiting.pop_front() else {
            return has_input;
        };
        // An id of all zeros is how a client cancels every goal.
        if request.id.is_nil() || self.endpoints.knows(request.id) {
            self.endpoints.reject(request);
            return true;
        }
        let mut goal = OpenGoal {
            uuid: request.id,
            id: request.id.to_string(),
            command_id: None,
            is_cancelled: false,
            flown: Vec::new(),
        };
        let frames = || match &self.tf_listener {
            Some(listener) => listener.borrow_mut().frames(client),
            None => FrameTree::default(),
        };
        let context = GoalContext {
            id: goal.id.clone(),
            robot: &self.robot,
            world,
            frames: &frames,
        };
        match A::command(&request.goal, context) {
            Ok(command) if admits(&command, client) => {
                self.endpoints.accept(request);
                goal.command_id = Some(client.submit(command));
                self.open.push(goal);
            }
            Ok(_) => self.endpoints.reject(request),
            Err(error) => {
                self.endpoints.accept(request);
                goal.refuse(&mut self.endpoints, error);
            }
        }
        true
    }

    /// Answers a request for a result, and returns whether there was one.
    pub fn serve_results(&mut self) -> bool {
        self.endpoints.serve_results()
    }

    fn forward_cancels(&mut self, client: &mut LockstepClient) -> bool {
        let Some(cancelled) = self.endpoints.take_cancels() else {
            return false;
        };
        for goal in &mut self.open {
            if cancelled.contains(&goal.uuid) {
                client.submit(A::cancel(&self.robot, goal.id.clone()));
                goal.is_cancelled = true;
            }
        }
        true
    }

    /// Ends the goal whose command the simulation did not take, if it is one of this server's.
    pub fn refuse(&mut self, id: CommandId, rejection: &Rejection) {
        for goal in self.open.extract_if(.., |goal| goal.command_id == Some(id)) {
            match rejection {
                Rejection::Invalid(_) => goal.refuse(&mut self.endpoints, rejection),
                Rejection::SenderGone | Rejection::Restarted | Rejection::Ended => {
                    let text = format!("Refused: {rejection}");
                    goal.finish(&mut self.endpoints, A::REFUSED, &text, None);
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
                goal.finish(
                    &mut self.endpoints,
                    outcome.response,
                    &outcome.text,
                    Some(report),
                );
            }
        }
        if !self.open.is_empty() && (self.feedback_timer.is_due() || A::is_urgent(report)) {
            for goal in &self.open {
                if let Some(feedback) = A::feedback(report, &goal.id) {
                    self.endpoints.publish_feedback(goal.uuid, feedback);
                }
            }
        }
    }

    /// Ends every open goal, so that no client waits for ever.
    pub fn abandon(&mut self, reason: &str) {
        for goal in self.open.drain(..) {
            goal.finish(&mut self.endpoints, A::ABANDONED, reason, None);
        }
    }
}
