//! The `mob/motion` action, and the poses of `mob/goal`.
//!
//! What cannot be flown becomes an invalid action, whose refusal is then published like any outcome.

use super::report::Report;
use crate::action_server::Behaviour;
use lodestone_flight::{Action, Goal, PlanStep, Refusal, Response, Row, Segment, StampedPose};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::{Command, MobilityCommand};
use lodestone_ros::inputs;
use lodestone_ros::inputs::{is_world_frame, ours, theirs};
use lodestone_topics::mobility::{control_state, flight_mode, motion_progress, motion_state};
use r2r::lodestone_msgs::action::Motion;

const MAX_WAYPOINTS: usize = 1000;
const STOP: u8 = Motion::Goal::STOP as u8;
const IDLE: u8 = Motion::Goal::IDLE as u8;
const EXEC: u8 = Motion::Goal::EXEC as u8;
const MOVE: u8 = Motion::Goal::MOVE as u8;
const PREP: u8 = Motion::Goal::PREP as u8;

impl Behaviour for Motion::Action {
    type Report<'a> = Report<'a>;
    const NAME: &str = "mob/motion";
    const REFUSED: i32 = Response::InvalidCommand as i32;
    const ABANDONED: i32 = Response::ControlFailed as i32;

    fn command(robot: &str, id: String, goal: &Motion::Goal) -> Result<Command, String> {
        let (mode, action) = (
            Some(goal.flight_mode.clone()).filter(|mode| !mode.is_empty()),
            or_invalid(action(robot, goal)),
        );
        Ok(Command::mobility(
            robot,
            MobilityCommand::Goal(Goal {
                id,
                mode,
                action,
                options: None,
            }),
        ))
    }

    fn feedback(Report { answer, now, .. }: Report, id: &str) -> Option<Motion::Feedback> {
        let own = Some(&answer.decision.progress)
            .filter(|progress| progress.goal_id.as_deref() == Some(id))?;
        let (state, whole) = (
            motion_state(answer.previous_activity, own.activity, now),
            motion_progress(own, now),
        );
        let (perc_complete, secs_remaining) = (whole.perc_complete, whole.secs_remaining);
        Some(Motion::Feedback {
            state: theirs(&state),
            progress: theirs(&whole.progress),
            perc_complete,
            secs_remaining,
        })
    }

    fn result(response: i32, text: &str, report: Option<Report>, flown: &[Row]) -> Motion::Result {
        let mode = report.and_then(|own| {
            Some(flight_mode(
                own.body.vehicle.as_ref()?,
                &own.answer.decision.progress.mode,
                own.now,
            ))
        });
        let stamp = |time_ns: u64| Time {
            sec: (time_ns / 1_000_000_000) as i32,
            nanosec: (time_ns % 1_000_000_000) as u32,
        };
        let segment = flown.iter().map(|row| {
            theirs(&control_state(
                &row.setpoint,
                &stamp((row.time_s * 1e9).round() as u64),
            ))
        });
        Motion::Result {
            response,
            fsm_result: text.into(),
            flight_mode: theirs(&mode.unwrap_or_default()),
            segment: segment.collect(),
        }
    }
}

fn invalid(reason: String) -> Refusal {
    (Response::InvalidCommand, reason)
}

pub fn or_invalid(action: Result<Action, Refusal>) -> Action {
    action.unwrap_or_else(|(response, reason)| Action::Invalid { response, reason })
}

fn action(robot: &str, goal: &Motion::Goal) -> Result<Action, Refusal> {
    match goal.command {
        STOP if !(goal.states.is_empty() && goal.segment.is_empty()) => Err(invalid(format!(
            "command {STOP} is STOP, which takes no states; MOVE is {MOVE}, and EXEC is {EXEC}"
        ))),
        STOP => Ok(Action::Stop),
        IDLE => Ok(Action::Idle),
        PREP => Ok(Action::Prep),
        MOVE => move_through(
            robot,
            &goal
                .states
                .iter()
                .map(ours)
                .collect::<Result<Vec<_>, _>>()
                .map_err(invalid)?,
            &goal.reference_frame,
        ),
        EXEC if !is_world_frame(&goal.reference_frame) => Err((
            Response::InvalidReferenceFrame,
            "a segment must be in the world's frame".into(),
        )),
        EXEC if goal.segment.len() == 1 => Err((
            Response::ViolatesMinimumSetpoints,
            "a segment needs at least two setpoints".into(),
        )),
        EXEC => {
            let rows = goal
                .segment
                .iter()
                .map(|state| inputs::row(&ours(state)?))
                .collect::<Result<_, _>>()
                .map_err(invalid)?;
            Ok(Action::Exec(vec![PlanStep::Segment(Segment::new(
                rows, true,
            )?)]))
        }
        other => Err(invalid(format!(
            "command must be {STOP} (STOP), {IDLE} (IDLE), {EXEC} (EXEC), {MOVE} (MOVE) or {PREP} (PREP), got {other}"
        ))),
    }
}

/// A pose that has no frame is in the reference frame.
pub fn move_through(
    robot: &str,
    poses: &[PoseStamped],
    reference_frame: &str,
) -> Result<Action, Refusal> {
    let own_frame = format!("{robot}/body");
    let frames = poses
        .iter()
        .map(|pose| pose.header.frame_id.as_str())
        .chain([reference_frame])
        .filter(|frame| !frame.is_empty());
    let is_own = |frame: &str| frame.trim_start_matches('/') == own_frame;
    let is_relative = frames.clone().any(is_own);
    if let Some(frame) = frames.into_iter().find(|frame| {
        if is_relative {
            !is_own(frame)
        } else {
            !is_world_frame(frame)
        }
    }) {
        let reason = format!(
            "a goal's poses must all be in the frame 'world', or all in '{own_frame}'; got '{frame:.80}'"
        );
        return Err((Response::InvalidReferenceFrame, reason));
    } else if poses.len() > MAX_WAYPOINTS {
        return Err(invalid(format!(
            "a move has at most {MAX_WAYPOINTS} poses, got {}",
            poses.len()
        )));
    }
    let stamped = |message: &PoseStamped| {
        let Time { sec, nanosec } = message.header.stamp;
        Ok(StampedPose {
            pose: inputs::pose(&message.pose)?,
            stamp_s: f64::from(sec) + f64::from(nanosec) / 1e9,
        })
    };
    let poses = poses
        .iter()
        .map(stamped)
        .collect::<Result<_, _>>()
        .map_err(invalid)?;
    Ok(Action::StampedMove {
        poses,
        from_here: is_relative,
    })
}
