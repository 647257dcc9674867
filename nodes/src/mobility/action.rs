//! The `mob/motion` action. Every goal is accepted, so that a refusal can give its reason in the result.

use super::goals::move_through;
use crate::lockstep::Link;
use crate::lockstep::wire::Ticket;
use crate::ros::{Every, Incoming, POLL, failure, take};
use lodestone_console::Failure;
use lodestone_flight::{Action, Goal, Response};
use lodestone_messages::Message;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::Command;
use lodestone_sim::{MobilityAnswer, topics};
use r2r::lodestone_msgs::action::Motion;
use r2r::lodestone_msgs::msg::MotionProgress;
use r2r::{ActionServerCancelRequest, ActionServerGoal, ActionServerGoalRequest, Node, WrappedTypesupport};
use std::time::Duration;

const FEEDBACK_PERIOD: Duration = Duration::from_millis(100);

pub struct MotionServer {
    robot: String,
    requests: Incoming<ActionServerGoalRequest<Motion::Action>>,
    open: Vec<OpenGoal>,
    feedback: Every,
}

struct OpenGoal {
    id: String,
    ticket: Ticket,
    handle: ActionServerGoal<Motion::Action>,
    cancels: Incoming<ActionServerCancelRequest>,
    /// r2r's own flag cannot be read once it is set.
    cancelled: bool,
}

impl MotionServer {
    pub fn new(node: &mut Node, robot: String) -> Result<Self, Failure> {
        let requests = Box::new(node.create_action_server::<Motion::Action>("mob/motion").map_err(failure)?);
        Ok(Self { robot, requests, open: Vec::new(), feedback: Every::new(FEEDBACK_PERIOD) })
    }

    /// Returns whether a goal or a cancel had arrived.
    pub fn forward(&mut self, link: &mut Link) -> bool {
        let mut arrived = false;
        for goal in &mut self.open {
            if let Some(cancel) = take(&mut goal.cancels) {
                cancel.accept();
                link.submit(Command::Cancel { body: self.robot.clone(), goal_id: goal.id.clone() });
                (goal.cancelled, arrived) = (true, true);
            }
        }
        let Some(request) = take(&mut self.requests) else { return arrived };
        let goal = read_goal(request.uuid.to_string(), &request.goal);
        match request.accept() {
            Ok((handle, cancels)) => {
                let id = goal.id.clone();
                let ticket = link.submit(Command::Goal { body: self.robot.clone(), goal });
                self.open.push(OpenGoal { id, ticket, handle, cancels: Box::new(cancels), cancelled: false });
            }
            Err(cause) => {
                tracing::warn!("a mob/motion goal was dropped, since its client could not be answered: {cause}")
            }
        }
        true
    }

    pub fn refuse(&mut self, ticket: Ticket, reason: &str) {
        self.close(|goal| goal.ticket == ticket, Response::InvalidCommand, &format!("Refused: {reason}"));
    }

    pub fn report(&mut self, answer: &MobilityAnswer, now: &Time) {
        for outcome in &answer.outcomes {
            self.close(|goal| goal.id == outcome.goal_id, outcome.response, &outcome.text);
        }
        if let Some(goal) = self.open.iter().find(|goal| answer.progress.goal_id.as_ref() == Some(&goal.id))
            && self.feedback.is_due()
        {
            let sent = MotionProgress::from_serialized_bytes(&topics::motion_progress(&answer.progress, now).encode())
                .and_then(|MotionProgress { state, progress, perc_complete, secs_remaining, .. }| {
                    goal.handle.publish_feedback(Motion::Feedback { state, progress, perc_complete, secs_remaining })
                });
            sent.unwrap_or_else(|cause| tracing::warn!("mob/motion feedback was lost: {cause}"));
        }
    }

    /// Ends every open goal, so that no client waits for ever.
    pub fn abandon(&mut self, node: &mut Node) {
        if !self.open.is_empty() {
            self.close(|_| true, Response::ControlFailed, "The simulation or its mobility node stopped");
            // Time for the results to leave.
            for _ in 0..25 {
                node.spin_once(Duration::ZERO);
                std::thread::sleep(POLL);
            }
        }
    }

    fn close(&mut self, is_over: impl Fn(&OpenGoal) -> bool, response: Response, text: &str) {
        for mut goal in self.open.extract_if(.., |goal| is_over(goal)) {
            let result = Motion::Result { response: response as i32, fsm_result: text.into() };
            let sent = match result.response {
                _ if goal.cancelled => goal.handle.cancel(result),
                1.. => goal.handle.succeed(result),
                _ => goal.handle.abort(result),
            };
            sent.unwrap_or_else(|cause| tracing::warn!("a mob/motion result was lost: {cause}"));
        }
    }
}

fn read_goal(id: String, goal: &Motion::Goal) -> Goal {
    const STOP: u8 = Motion::Goal::STOP as u8;
    const IDLE: u8 = Motion::Goal::IDLE as u8;
    const MOVE: u8 = Motion::Goal::MOVE as u8;
    const PREP: u8 = Motion::Goal::PREP as u8;
    let invalid = |reason: String| Action::Invalid { response: Response::InvalidCommand, reason };
    let action = match goal.command {
        STOP if !goal.states.is_empty() => {
            invalid(format!("command {STOP} is STOP, which takes no states; MOVE is {MOVE}"))
        }
        STOP => Action::Stop,
        IDLE => Action::Idle,
        PREP => Action::Prep,
        MOVE => {
            let poses = goal.states.iter().map(|pose| PoseStamped::decode(&pose.to_serialized_bytes().ok()?).ok());
            let poses: Option<Vec<_>> = poses.collect();
            poses.map_or_else(
                || invalid("a pose could not be read".into()),
                |poses| move_through(&poses, &goal.reference_frame),
            )
        }
        other => invalid(format!(
            "command must be {STOP} (STOP), {IDLE} (IDLE), {MOVE} (MOVE) or {PREP} (PREP), got {other}"
        )),
    };
    Goal { id, mode: Some(goal.flight_mode.clone()).filter(|mode| !mode.is_empty()), action }
}
