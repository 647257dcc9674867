//! The `mob/motion` action.

use super::motion_goal::read_goal;
use super::report::RobotTick;
use crate::action_server::{CommandAction, GoalContext};
use lodestone_flight::{MotionGoal, MotionResponse, TimedSetpoint};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::to_r2r;
use lodestone_topics::mobility::{control_state, flight_mode, motion_progress, motion_state};
use r2r::lodestone_msgs::action::Motion;
use std::convert::Infallible;
use std::time::Duration;

impl CommandAction for Motion::Action {
    type Report<'a> = RobotTick<'a>;
    type Error = Infallible;
    const NAME: &str = "mob/motion";
    const REFUSED: i32 = MotionResponse::InvalidCommand as i32;
    const ABANDONED: i32 = MotionResponse::ControlFailed as i32;

    fn command(message: &Motion::Goal, context: GoalContext) -> Result<Command, Infallible> {
        let goal = read_goal(message, &context)
            .unwrap_or_else(|error| MotionGoal::new(&context.id, error.into()));
        Ok(Command::mobility(
            context.robot,
            MobilityCommand::Goal(goal),
        ))
    }

    fn feedback(RobotTick { answer, now, .. }: RobotTick, id: &str) -> Option<Motion::Feedback> {
        let progress = &answer.pilot.progress;
        if progress.goal_id.as_deref() != Some(id) {
            return None;
        }
        let state = motion_state(answer.previous_activity, progress.activity, now);
        let message = motion_progress(progress, now);
        Some(Motion::Feedback {
            state: to_r2r(&state),
            progress: to_r2r(&message.progress),
            perc_complete: message.perc_complete,
            secs_remaining: message.secs_remaining,
        })
    }

    fn result(
        response: i32,
        text: &str,
        report: Option<RobotTick>,
        flown: &[TimedSetpoint],
    ) -> Self::Result {
        let mut result = Motion::Result {
            response,
            fsm_result: text.into(),
            ..Default::default()
        };
        if let Some(RobotTick { body, answer, now }) = report
            && let Some(vehicle) = body.vehicle()
        {
            result.flight_mode = to_r2r(&flight_mode(vehicle, &answer.pilot.progress.mode, now));
        }
        for row in flown {
            let time = Duration::from_nanos((row.time_s * 1e9).round() as u64);
            let stamp = Time {
                sec: time.as_secs() as i32,
                nanosec: time.subsec_nanos(),
            };
            result
                .segment
                .push(to_r2r(&control_state(&row.setpoint, &stamp)));
        }
        result
    }
}
