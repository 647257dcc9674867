//! Reads a goal of `mob/motion`, or a pose on `mob/goal`.
//!
//! What cannot be flown becomes an invalid action, whose refusal is published like any outcome.

use crate::action_server::GoalContext;
use lodestone_flight::{
    Attitude, MotionAction, MotionGoal, MotionResponse, MoveOptions, PlanStep, Segment,
    SegmentError, StampedPose, Waypoint,
};
use lodestone_input::{InputFile, Layer, Layers};
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::{check, unit_quaternion};
use lodestone_ros::from_r2r;
use lodestone_topics::FrameTree;
use lodestone_topics::inputs::{self, is_world_frame};
use r2r::lodestone_msgs::action::Motion;
use std::cell::LazyCell;
use std::error::Error;
use std::f64::consts::TAU;

const MAX_WAYPOINTS: usize = 1000;
const STOP: u8 = Motion::Goal::STOP as u8;
const IDLE: u8 = Motion::Goal::IDLE as u8;
const EXEC: u8 = Motion::Goal::EXEC as u8;
const MOVE: u8 = Motion::Goal::MOVE as u8;
const PREP: u8 = Motion::Goal::PREP as u8;
const PLAN: u8 = Motion::Goal::PLAN as u8;

/// Why the fields of a motion goal make no goal.
#[derive(Debug, thiserror::Error)]
pub enum MotionFieldError {
    /// The goal has a number that is no command.
    #[error(
        "command must be 0 (STOP), 1 (IDLE), 2 (EXEC), 3 (MOVE), 4 (PREP) or 5 (PLAN), got {0}"
    )]
    UnknownCommand(u8),
    /// The goal has poses, but its command was left at zero.
    #[error("command 0 is STOP, which takes no states; MOVE is 3, and EXEC is 2")]
    StopWithStates,
    /// A field is filled in that only another kind of goal reads.
    #[error("`{field}` is only for {kind}")]
    Misplaced {
        field: &'static str,
        kind: &'static str,
    },
    /// A list has too many numbers, or too few.
    #[error("`{field}` takes {expected}, got {count} numbers")]
    NumberCount {
        field: &'static str,
        expected: &'static str,
        count: usize,
    },
    /// A heading is infinite, or not a number.
    #[error("a heading must be a finite number, got {0}")]
    BadHeading(f64),
    /// A move has more poses than are allowed.
    #[error("a move has at most {MAX_WAYPOINTS} poses, got {0}")]
    TooManyPoses(usize),
    /// What is named here has another frame than the world's, the only one that it may have.
    #[error("{0} must be in the world's frame")]
    NotInWorldFrame(&'static str),
    /// No transforms lead from the world to this frame.
    #[error("the frame '{0:.80}' is not in tf, or nothing links it to 'world'")]
    UnknownFrame(String),
    /// A pose names one frame, and the goal another.
    #[error("a pose is in the frame '{own:.80}', but reference_frame is '{reference:.80}'")]
    TwoFrames { own: String, reference: String },
    /// A segment has only one setpoint.
    #[error("a segment needs at least two setpoints")]
    SingleSetpoint,
    /// A segment's setpoints do not make a trajectory.
    #[error(transparent)]
    Segment(#[from] SegmentError),
    /// A pose, the plan or the options cannot be read.
    #[error(transparent)]
    BadValue(Box<dyn Error>),
}

use MotionFieldError::{Misplaced, NotInWorldFrame, NumberCount};

fn bad_value(cause: impl Into<Box<dyn Error>>) -> MotionFieldError {
    MotionFieldError::BadValue(cause.into())
}

impl From<MotionFieldError> for MotionAction {
    fn from(error: MotionFieldError) -> Self {
        let response = match &error {
            NotInWorldFrame(_)
            | MotionFieldError::UnknownFrame(_)
            | MotionFieldError::TwoFrames { .. } => MotionResponse::InvalidReferenceFrame,
            MotionFieldError::SingleSetpoint => MotionResponse::ViolatesMinimumSetpoints,
            MotionFieldError::Segment(cause) => cause.response(),
            _ => MotionResponse::InvalidCommand,
        };
        let reason = error.to_string();
        Self::Invalid { response, reason }
    }
}

/// Returns the goal that a message of the `Motion` action asks for.
pub fn read_goal(
    message: &Motion::Goal,
    context: &GoalContext,
) -> Result<MotionGoal, MotionFieldError> {
    check_fields_fit_command(message)?;
    let GoalContext {
        id,
        robot,
        world,
        frames,
    } = context;
    let vehicle = || match world.robot(Some(robot)) {
        Ok((_, _, vehicle)) => Ok(vehicle),
        Err(cause) => Err(bad_value(cause)),
    };
    let mut goal = MotionGoal::new(id, MotionAction::Stop);
    goal.mode = Some(message.flight_mode.clone()).filter(|mode| !mode.is_empty());
    match message.command {
        STOP => {}
        IDLE => goal.action = MotionAction::Idle,
        PREP => goal.action = MotionAction::Prep,
        MOVE if has_partial_pose(message) => {
            goal.action = MotionAction::Move(vec![partial_pose(message)?]);
        }
        MOVE => {
            let poses: Result<Vec<_>, _> = message.states.iter().map(from_r2r).collect();
            let poses = poses.map_err(bad_value)?;
            goal.action = move_through(robot, &poses, &message.reference_frame, frames)?;
        }
        EXEC => goal.action = MotionAction::Exec(vec![segment(message)?]),
        PLAN => {
            let notices = lodestone_teleop::load_plan(&mut goal, &message.plan, world, vehicle()?);
            for notice in notices.map_err(bad_value)? {
                tracing::warn!("{notice}");
            }
        }
        _ => return Err(MotionFieldError::UnknownCommand(message.command)),
    }
    if !message.options.trim().is_empty() {
        let defaults = goal.options.unwrap_or(vehicle()?.params.moves);
        goal.options = Some(options(&message.options, &defaults)?);
    }
    Ok(goal)
}

fn has_partial_pose(message: &Motion::Goal) -> bool {
    !message.position.is_empty() || !message.attitude.is_empty()
}

fn check_fields_fit_command(message: &Motion::Goal) -> Result<(), MotionFieldError> {
    let is = |command| message.command == command;
    let has_states = !message.states.is_empty() || !message.segment.is_empty();
    let is_in_world = is_world_frame(&message.reference_frame);
    let misplaced = |field, kind| Err(Misplaced { field, kind });
    if is(STOP) && has_states {
        Err(MotionFieldError::StopWithStates)
    } else if has_partial_pose(message) && (!is(MOVE) || has_states) {
        let field = if message.position.is_empty() {
            "attitude"
        } else {
            "position"
        };
        misplaced(field, "a MOVE (3) that has no states and no segment")
    } else if !message.plan.is_empty() && (!is(PLAN) || has_states) {
        misplaced("plan", "a PLAN (5) that has no states and no segment")
    } else if has_partial_pose(message) && !is_in_world {
        Err(NotInWorldFrame("a position or an attitude"))
    } else if is(EXEC) && !is_in_world {
        Err(NotInWorldFrame("a segment"))
    } else if is(PLAN) && !is_in_world {
        Err(NotInWorldFrame("a plan"))
    } else {
        Ok(())
    }
}

/// Reads `position` and `attitude`. What they leave out stays as it is.
fn partial_pose(message: &Motion::Goal) -> Result<Waypoint, MotionFieldError> {
    let wrong_count = |field, expected, count| {
        Err(NumberCount {
            field,
            expected,
            count,
        })
    };
    if message.position.len() > 3 {
        return wrong_count("position", "x, x y or x y z", message.position.len());
    }
    let mut position_m = [None; 3];
    for (axis, &value) in message.position.iter().enumerate() {
        position_m[axis] = Some(Waypoint::check_coordinate(value).map_err(bad_value)?);
    }
    let attitude = match message.attitude[..] {
        [] => Attitude::Keep,
        [heading] if heading.is_finite() => Attitude::Heading(heading % TAU),
        [heading] => return Err(MotionFieldError::BadHeading(heading)),
        [x, y, z, w] => Attitude::Absolute(unit_quaternion([x, y, z, w]).map_err(bad_value)?),
        _ => return wrong_count("attitude", "a heading or x y z w", message.attitude.len()),
    };
    Ok(Waypoint {
        position_m,
        attitude,
    })
}

fn segment(message: &Motion::Goal) -> Result<PlanStep, MotionFieldError> {
    if message.segment.len() == 1 {
        return Err(MotionFieldError::SingleSetpoint);
    }
    let mut rows = Vec::new();
    for state in &message.segment {
        rows.push(inputs::row(&from_r2r(state).map_err(bad_value)?).map_err(bad_value)?);
    }
    Ok(PlanStep::Segment(Segment::new(rows, true)?))
}

/// Lays a YAML map over the robot's options. The pilot checks the limits against the flight mode.
fn options(yaml: &str, defaults: &MoveOptions) -> Result<MoveOptions, MotionFieldError> {
    let overrides = Layer::from_text(&InputFile::Disk("options".into()), yaml.into());
    let layers = Layers(vec![
        Layer::built_in(defaults),
        overrides.map_err(bad_value)?,
    ]);
    let options: MoveOptions = layers.parse().map_err(bad_value)?;
    let wait_s = check::time("wait_s", options.wait_s);
    wait_s.map_err(|fault| bad_value(layers.locate(&fault)))?;
    Ok(options)
}

/// Returns the frame of a pose. As in NASA's software, a reference frame other than the world's
/// holds whether the pose's header is empty or says `world`.
fn frame_of<'a>(pose: &'a PoseStamped, reference: &'a str) -> Result<&'a str, MotionFieldError> {
    let own = pose.header.frame_id.trim_start_matches('/');
    let reference = reference.trim_start_matches('/');
    if is_world_frame(reference) {
        Ok(own)
    } else if is_world_frame(own) || own == reference {
        Ok(reference)
    } else {
        Err(MotionFieldError::TwoFrames {
            own: own.into(),
            reference: reference.into(),
        })
    }
}

/// Returns the move through these poses, each of which may be in any frame that `frames` gives. A
/// frame is taken where it is now, and the move does not follow it.
pub fn move_through(
    robot: &str,
    poses: &[PoseStamped],
    reference_frame: &str,
    frames: &dyn Fn() -> FrameTree,
) -> Result<MotionAction, MotionFieldError> {
    if poses.len() > MAX_WAYPOINTS {
        return Err(MotionFieldError::TooManyPoses(poses.len()));
    }
    let body_frame = format!("{robot}/body");
    let mut names = Vec::new();
    for pose in poses {
        let name = frame_of(pose, reference_frame)?;
        // NASA's robot that has no namespace calls its own frame `body`.
        names.push(if name == "body" { &body_frame } else { name });
    }
    // The pilot places these itself, by the pose that it has when the goal reaches it.
    let from_here = !names.is_empty() && names.iter().all(|name| *name == body_frame);
    let tree = LazyCell::new(frames);
    let mut stamped = Vec::new();
    for (PoseStamped { header, pose }, name) in poses.iter().zip(names) {
        let mut pose = inputs::pose(pose).map_err(bad_value)?;
        if !from_here && !is_world_frame(name) {
            let unknown = || MotionFieldError::UnknownFrame(name.into());
            pose = tree.in_world(name).ok_or_else(unknown)? * pose;
        }
        stamped.push(StampedPose {
            pose,
            stamp_s: f64::from(header.stamp.sec) + f64::from(header.stamp.nanosec) / 1e9,
        });
    }
    Ok(MotionAction::StampedMove {
        poses: stamped,
        from_here,
    })
}
