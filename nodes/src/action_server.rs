//! An action whose goals are commands. Every goal is accepted, so that a refusal can give its reason in the result.

use lodestone_console::Failure;
use lodestone_flight::{Outcome, Row};
use lodestone_lockstep::wire::Ticket;
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::Link;
use lodestone_ros::{Every, Incoming, POLL, failure, take};
use r2r::{
    ActionServerCancelRequest, ActionServerGoal, ActionServerGoalRequest, Node,
    WrappedActionTypeSupport,
};
use std::time::Duration;

const FEEDBACK_PERIOD: Duration = Duration::from_millis(100);

/// What a participant made of one tick.
pub trait GoalReport: Copy {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome>;

    /// The setpoints of a motion that begins for this goal.
    fn departure(&self, _id: &str) -> &[Row] {
        &[]
    }
}

pub trait Behaviour: WrappedActionTypeSupport + 'static {
    type Report<'a>: GoalReport;
    const NAME: &str;
    /// The codes for a goal that `dynamics` did not take, and for one that nobody is left to fly.
    const REFUSED: i32;
    const ABANDONED: i32;

    /// The error is why the goal cannot even be sent on.
    fn command(robot: &str, id: String, goal: &Self::Goal) -> Result<Command, String>;

    fn cancel(robot: &str, goal_id: String) -> Command {
        Command::mobility(robot, MobilityCommand::Cancel { goal_id })
    }

    /// `None` unless that goal is under way.
    fn feedback(report: Self::Report<'_>, id: &str) -> Option<Self::Feedback>;

    /// Whether there is feedback that must not wait for its turn.
    fn has_news(_report: Self::Report<'_>) -> bool {
        false
    }

    fn result(
        response: i32,
        text: &str,
        report: Option<Self::Report<'_>>,
        flown: &[Row],
    ) -> Self::Result;
}

pub struct Server<B: Behaviour> {
    robot: String,
    requests: Incoming<ActionServerGoalRequest<B>>,
    open: Vec<OpenGoal<B>>,
    feedback: Every,
}

struct OpenGoal<B: Behaviour> {
    id: String,
    ticket: Ticket,
    handle: ActionServerGoal<B>,
    cancels: Incoming<ActionServerCancelRequest>,
    /// r2r's own flag cannot be read once it is set.
    cancelled: bool,
    flown: Vec<Row>,
}

impl<B: Behaviour> Server<B> {
    pub fn new(node: &mut Node, robot: &str) -> Result<Self, Failure> {
        let requests = Box::new(node.create_action_server::<B>(B::NAME).map_err(failure)?);
        Ok(Self {
            robot: robot.into(),
            requests,
            open: Vec::new(),
            feedback: Every::new(FEEDBACK_PERIOD),
        })
    }

    /// Returns whether a goal or a cancel had arrived. One that `admits` turns down is rejected.
    pub fn forward(
        &mut self,
        link: &mut Link,
        admits: impl FnOnce(&Command, &mut Link) -> bool,
    ) -> bool {
        let mut arrived = false;
        for goal in &mut self.open {
            if let Some(cancel) = take(&mut goal.cancels) {
                cancel.accept();
                link.submit(B::cancel(&self.robot, goal.id.clone()));
                (goal.cancelled, arrived) = (true, true);
            }
        }
        let Some(request) = take(&mut self.requests) else {
            return arrived;
        };
        let id = request.uuid.to_string();
        let command = B::command(&self.robot, id.clone(), &request.goal);
        let answered = match command.as_ref().is_ok_and(|command| !admits(command, link)) {
            true => request.reject(),
            false => request.accept().map(|(handle, cancels)| {
                let (ticket, cancels) = (
                    command.map(|command| link.submit(command)),
                    Box::new(cancels),
                );
                // Tickets count from 1.
                let own = ticket.clone().unwrap_or(0);
                self.open.push(OpenGoal {
                    id,
                    ticket: own,
                    handle,
                    cancels,
                    cancelled: false,
                    flown: Vec::new(),
                });
                ticket
                    .err()
                    .into_iter()
                    .for_each(|reason| self.refuse(own, &reason));
            }),
        };
        answered.unwrap_or_else(|cause| {
            tracing::warn!(
                "a {} goal was dropped, since its client could not be answered: {cause}",
                B::NAME
            )
        });
        true
    }

    pub fn refuse(&mut self, ticket: Ticket, reason: &str) {
        self.close(
            |goal| goal.ticket == ticket,
            B::REFUSED,
            &format!("Refused: {reason}"),
            None,
        );
    }

    pub fn report(&mut self, report: B::Report<'_>) {
        self.open
            .iter_mut()
            .for_each(|goal| goal.flown.extend(report.departure(&goal.id)));
        for outcome in report.outcomes() {
            self.close(
                |goal| goal.id == outcome.goal_id,
                outcome.response,
                &outcome.text,
                Some(report),
            );
        }
        if !self.open.is_empty() && (self.feedback.is_due() || B::has_news(report)) {
            for goal in &self.open {
                let sent = B::feedback(report, &goal.id)
                    .map_or(Ok(()), |feedback| goal.handle.publish_feedback(feedback));
                sent.unwrap_or_else(|cause| {
                    tracing::warn!("{} feedback was lost: {cause}", B::NAME)
                });
            }
        }
    }

    /// Ends every open goal, so that no client waits for ever.
    pub fn abandon(&mut self, node: &mut Node, reason: &str) {
        if !self.open.is_empty() {
            self.close(|_| true, B::ABANDONED, reason, None);
            // Time for the results to leave.
            for _ in 0..25 {
                node.spin_once(Duration::ZERO);
                std::thread::sleep(POLL);
            }
        }
    }

    fn close(
        &mut self,
        is_over: impl Fn(&OpenGoal<B>) -> bool,
        response: i32,
        text: &str,
        report: Option<B::Report<'_>>,
    ) {
        for mut goal in self.open.extract_if(.., |goal| is_over(goal)) {
            let result = B::result(response, text, report, &goal.flown);
            let sent = match response {
                _ if goal.cancelled => goal.handle.cancel(result),
                1.. => goal.handle.succeed(result),
                _ => goal.handle.abort(result),
            };
            sent.unwrap_or_else(|cause| tracing::warn!("a {} result was lost: {cause}", B::NAME));
        }
    }
}
