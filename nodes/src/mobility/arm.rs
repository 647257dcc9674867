//! The `beh/arm` action.

use super::report::Report;
use crate::action_server::Behaviour;
use lodestone_flight::{ArmAction, ArmGoal, ArmResponse, Row};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::inputs::theirs;
use lodestone_topics::mobility::arm_state;
use r2r::lodestone_msgs::action::Arm;

impl Behaviour for Arm::Action {
    type Report<'a> = Report<'a>;
    const NAME: &str = "beh/arm";
    const REFUSED: i32 = ArmResponse::NotAllowed as i32;
    const ABANDONED: i32 = ArmResponse::Preempted as i32;

    fn command(robot: &str, id: String, goal: &Arm::Goal) -> Result<Command, String> {
        let (pan, tilt) = (Some(goal.pan.into()), Some(goal.tilt.into()));
        // In the order of their numbers.
        let actions = [
            ArmAction::Stop,
            ArmAction::Deploy,
            ArmAction::Stow,
            ArmAction::Move { pan, tilt: None },
            ArmAction::Move { pan: None, tilt },
            ArmAction::Move { pan, tilt },
            ArmAction::Gripper(goal.gripper.into()),
            ArmAction::Gripper(100.0),
            ArmAction::Gripper(0.0),
            ArmAction::DisableServos,
        ];
        let reason = format!(
            "command must be from 0 to {}, got {}",
            actions.len() - 1,
            goal.command
        );
        let action = actions
            .into_iter()
            .nth(goal.command.into())
            .unwrap_or(ArmAction::Invalid {
                response: ArmResponse::InvalidCommand,
                reason,
            });
        // Checked here as well, since a bag cannot hold a NaN.
        Ok(Command::mobility(
            robot,
            MobilityCommand::Arm(ArmGoal {
                id,
                action: action.checked(),
            }),
        ))
    }

    fn feedback(Report { answer, now, .. }: Report, id: &str) -> Option<Arm::Feedback> {
        let arm = answer
            .arm
            .as_ref()
            .filter(|arm| arm.goal_id.as_deref() == Some(id))?;
        let [pan, tilt, gripper] = arm.values.map(|value| value as f32);
        Some(Arm::Feedback {
            state: theirs(&arm_state(answer.previous_arm_state, arm.state, now)),
            pan,
            tilt,
            gripper,
        })
    }

    fn result(response: i32, text: &str, _: Option<Report>, _: &[Row]) -> Arm::Result {
        Arm::Result {
            response,
            fsm_result: text.into(),
        }
    }
}
