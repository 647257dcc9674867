//! The `beh/dock` action.

use super::report::RobotTick;
use crate::action_server::{CommandAction, GoalContext};
use lodestone_flight::{DockAction, DockGoal, DockResponse, TimedSetpoint};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::to_r2r;
use lodestone_topics::mobility::dock_state;
use r2r::lodestone_msgs::action::Dock;

const DOCK: u8 = Dock::Goal::DOCK as u8;
const UNDOCK: u8 = Dock::Goal::UNDOCK as u8;

/// A `Dock` goal has a number that is no command.
#[derive(Debug, thiserror::Error)]
#[error("command must be 1 (DOCK) or 2 (UNDOCK), got {0}")]
pub struct UnknownDockCommand(u8);

impl CommandAction for Dock::Action {
    type Report<'a> = RobotTick<'a>;
    type Error = UnknownDockCommand;
    const NAME: &str = "beh/dock";
    const REFUSED: i32 = DockResponse::InvalidCommand as i32;
    const ABANDONED: i32 = DockResponse::Preempted as i32;

    fn command(goal: &Dock::Goal, context: GoalContext) -> Result<Command, Self::Error> {
        let action = match goal.command {
            DOCK => DockAction::Dock {
                berth: goal.berth,
                from_afar: goal.return_dock,
            },
            UNDOCK => DockAction::Undock,
            _ => return Err(UnknownDockCommand(goal.command)),
        };
        let GoalContext { id, robot, .. } = context;
        let command = MobilityCommand::Dock(DockGoal { id, action });
        Ok(Command::mobility(robot, command))
    }

    fn feedback(RobotTick { answer, now, .. }: RobotTick, id: &str) -> Option<Dock::Feedback> {
        (answer.dock.goal_id.as_deref() == Some(id)).then(|| Dock::Feedback {
            state: to_r2r(&dock_state(&answer.dock, now)),
        })
    }

    fn is_urgent(RobotTick { answer, .. }: RobotTick) -> bool {
        answer.dock.previous_state != Some(answer.dock.state)
    }

    fn result(
        response: i32,
        text: &str,
        _: Option<RobotTick>,
        _: &[TimedSetpoint],
    ) -> Dock::Result {
        Dock::Result {
            response,
            fsm_result: text.into(),
        }
    }
}
