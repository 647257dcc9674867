//! The `beh/dock` action.

use super::report::Report;
use crate::action_server::Behaviour;
use lodestone_flight::{DockAction, DockGoal, DockResponse, Row};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::inputs::theirs;
use lodestone_topics::mobility::dock_state;
use r2r::lodestone_msgs::action::Dock;

impl Behaviour for Dock::Action {
    type Report<'a> = Report<'a>;
    const NAME: &str = "beh/dock";
    const REFUSED: i32 = DockResponse::InvalidCommand as i32;
    const ABANDONED: i32 = DockResponse::Preempted as i32;

    fn command(robot: &str, id: String, goal: &Dock::Goal) -> Result<Command, String> {
        let action = match goal.command {
            1 => DockAction::Dock {
                berth: goal.berth,
                from_afar: goal.return_dock,
            },
            2 => DockAction::Undock,
            other => {
                return Err(format!(
                    "command must be 1 (DOCK) or 2 (UNDOCK), got {other}"
                ));
            }
        };
        Ok(Command::mobility(
            robot,
            MobilityCommand::Dock(DockGoal { id, action }),
        ))
    }

    fn feedback(Report { answer, now, .. }: Report, id: &str) -> Option<Dock::Feedback> {
        (answer.dock.goal_id.as_deref() == Some(id)).then(|| Dock::Feedback {
            state: theirs(&dock_state(&answer.dock, now)),
        })
    }

    fn has_news(Report { answer, .. }: Report) -> bool {
        answer.dock.was != Some(answer.dock.state)
    }

    fn result(response: i32, text: &str, _: Option<Report>, _: &[Row]) -> Dock::Result {
        Dock::Result {
            response,
            fsm_result: text.into(),
        }
    }
}
