//! The `beh/arm` action.

use super::report::RobotTick;
use crate::action_server::{CommandAction, GoalContext};
use lodestone_flight::{ArmAction, ArmGoal, ArmResponse, TimedSetpoint};
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::to_r2r;
use lodestone_topics::mobility::arm_state;
use r2r::lodestone_msgs::action::Arm;
use std::convert::Infallible;

impl CommandAction for Arm::Action {
    type Report<'a> = RobotTick<'a>;
    type Error = Infallible;
    const NAME: &str = "beh/arm";
    const REFUSED: i32 = ArmResponse::NotAllowed as i32;
    const ABANDONED: i32 = ArmResponse::Preempted as i32;

    fn command(goal: &Arm::Goal, context: GoalContext) -> Result<Command, Infallible> {
        let pan = Some(goal.pan.into());
        let tilt = Some(goal.tilt.into());
        // The numbers are those of Arm.action.
        let action = match goal.command {
            0 => ArmAction::Stop,
            1 => ArmAction::Deploy,
            2 => ArmAction::Stow,
            3 => ArmAction::Move { pan, tilt: None },
            4 => ArmAction::Move { pan: None, tilt },
            5 => ArmAction::Move { pan, tilt },
            6 => ArmAction::Gripper(goal.gripper.into()),
            7 => ArmAction::Gripper(100.0),
            8 => ArmAction::Gripper(0.0),
            9 => ArmAction::DisableServos,
            other => ArmAction::Invalid {
                response: ArmResponse::InvalidCommand,
                reason: format!("command must be from 0 to 9, got {other}"),
            },
        };
        let goal = ArmGoal {
            id: context.id,
            // The arm checks it too, but a bag cannot hold a NaN.
            action: action.checked(),
        };
        Ok(Command::mobility(context.robot, MobilityCommand::Arm(goal)))
    }

    fn feedback(RobotTick { answer, now, .. }: RobotTick, id: &str) -> Option<Arm::Feedback> {
        let arm = answer.arm.as_ref()?;
        let [pan, tilt, gripper] = arm.values.map(|value| value as f32);
        (arm.goal_id.as_deref() == Some(id)).then(|| Arm::Feedback {
            state: to_r2r(&arm_state(answer.previous_arm_state, arm.state, now)),
            pan,
            tilt,
            gripper,
        })
    }

    fn result(response: i32, text: &str, _: Option<RobotTick>, _: &[TimedSetpoint]) -> Arm::Result {
        Arm::Result {
            response,
            fsm_result: text.into(),
        }
    }
}
