//! The `beh/perch` action.

use super::report::RobotTick;
use crate::action_server::{CommandAction, GoalContext};
use lodestone_flight::{PerchAction, PerchGoal, PerchResponse, TimedSetpoint};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::to_r2r;
use lodestone_topics::mobility::perch_state;
use r2r::lodestone_msgs::action::Perch;

const PERCH: u8 = Perch::Goal::PERCH as u8;
const UNPERCH: u8 = Perch::Goal::UNPERCH as u8;

/// A `Perch` goal has a number that is no command.
#[derive(Debug, thiserror::Error)]
#[error("command must be 1 (PERCH) or 2 (UNPERCH), got {0}")]
pub struct UnknownPerchCommand(u8);

impl CommandAction for Perch::Action {
    type Report<'a> = RobotTick<'a>;
    type Error = UnknownPerchCommand;
    const NAME: &str = "beh/perch";
    const REFUSED: i32 = PerchResponse::InvalidCommand as i32;
    const ABANDONED: i32 = PerchResponse::Preempted as i32;

    fn command(goal: &Perch::Goal, context: GoalContext) -> Result<Command, Self::Error> {
        let action = match goal.command {
            PERCH => PerchAction::Perch,
            UNPERCH => PerchAction::Unperch,
            _ => return Err(UnknownPerchCommand(goal.command)),
        };
        let GoalContext { id, robot, .. } = context;
        let command = MobilityCommand::Perch(PerchGoal { id, action });
        Ok(Command::mobility(robot, command))
    }

    fn feedback(RobotTick { answer, now, .. }: RobotTick, id: &str) -> Option<Perch::Feedback> {
        (answer.perch.goal_id.as_deref() == Some(id)).then(|| Perch::Feedback {
            state: to_r2r(&perch_state(&answer.perch, now)),
        })
    }

    fn is_urgent(RobotTick { answer, .. }: RobotTick) -> bool {
        answer.perch.previous_state != Some(answer.perch.state)
    }

    fn result(
        response: i32,
        text: &str,
        _: Option<RobotTick>,
        _: &[TimedSetpoint],
    ) -> Perch::Result {
        Perch::Result {
            response,
            fsm_result: text.into(),
        }
    }
}
