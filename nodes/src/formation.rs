//! The `formation` node, and its action `/formation/goal`.

use crate::action_server::{ActionServer, CommandAction, GoalContext, GoalReport};
use crate::participant::{self, Adapter, set_command};
use lodestone_console::Failure;
use lodestone_flight::formation::{FormationGoal, FormationShape, FormationTarget};
use lodestone_flight::{GoalOutcome, MotionResponse, TimedSetpoint};
use lodestone_lockstep::LockstepClient;
use lodestone_lockstep::wire::{CommandId, CommandResult};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_model::{Command, FormationCommand, World, unit_quaternion};
use lodestone_physics::Vec3;
use lodestone_ros::{self as ros, ABANDONED_PREFIX, NamedValues, ParameterError, to_r2r};
use lodestone_sim::{Answer, FormationAnswer, Role, Tick};
use lodestone_topics::{self as topics, inputs::is_world_frame};
use r2r::Node;
use r2r::lodestone_msgs::action::Formation;
use serde_json::{Value, json};

/// Flies bodies in formation on their coils. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "formation", version)]
struct Args {}

struct FormationNode {
    server: ActionServer<Formation::Action>,
}

/// Runs the node until the simulation ends.
pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let mut node = ros::create_node("formation")?;
    let server = ActionServer::new(&mut node, "")?;
    participant::run(node, Role::FORMATION_NODE.into(), FormationNode { server })
}

impl Adapter for FormationNode {
    fn is_needed(&self, world: Option<&World>) -> bool {
        world.is_some_and(|world| world.has_formation())
    }

    fn parameters(&self, world: &World) -> Option<Value> {
        Some(json!(world.settings.formation))
    }

    fn parameter_command(&self, values: NamedValues) -> Result<Command, ParameterError> {
        Ok(set_command(values, |name| format!("formation.{name}")))
    }

    fn forward_inputs(
        &mut self,
        _: &mut Node,
        client: &mut LockstepClient,
    ) -> Result<bool, Failure> {
        Ok(self.server.forward(client, |_, _| true))
    }

    fn on_result(&mut self, id: CommandId, result: CommandResult) -> Result<(), Failure> {
        if let Err(rejection) = result {
            self.server.refuse(id, &rejection);
        }
        Ok(())
    }

    fn on_answer(&mut self, world: &World, tick: &Tick, answer: &Answer) {
        if let Answer::Formation(answers) = answer {
            let now = &topics::stamp(world, tick.index);
            self.server.report(FormationTick { answers, now });
        }
    }

    fn on_end(&mut self) {
        let reason = format!("{ABANDONED_PREFIX}, or its formation node stopped");
        self.server.abandon(&reason);
    }

    fn serve_results(&mut self) {
        self.server.serve_results();
    }
}

/// The formation controllers' answers to one tick.
#[derive(Clone, Copy)]
pub struct FormationTick<'a> {
    answers: &'a [FormationAnswer],
    now: &'a Time,
}

impl GoalReport for FormationTick<'_> {
    fn outcomes(&self) -> impl Iterator<Item = &GoalOutcome> {
        self.answers.iter().flat_map(|answer| &answer.outcomes)
    }
}

/// Why the fields of a `Formation` goal make no goal.
#[derive(Debug, thiserror::Error)]
pub enum FormationFieldError {
    /// The goal asks for a docking and for something else.
    #[error("a docking takes two members' names, or none, and nothing else")]
    DockingAndMore,
    /// The goal asks for no shape, or for several.
    #[error("give positions, with the frame 'world' or none; or a range; or dock; or release")]
    NoSingleShape,
    /// An orientation is not a rotation.
    #[error(transparent)]
    Orientation(#[from] lodestone_model::check::QuaternionError),
}

impl CommandAction for Formation::Action {
    type Report<'a> = FormationTick<'a>;
    type Error = FormationFieldError;
    const NAME: &str = lodestone_tools::formation::ACTION;
    const REFUSED: i32 = MotionResponse::InvalidCommand as i32;
    const ABANDONED: i32 = MotionResponse::ControlFailed as i32;

    fn command(goal: &Formation::Goal, context: GoalContext) -> Result<Command, Self::Error> {
        Ok(Command::Formation(FormationCommand::Goal {
            name: goal.name.clone(),
            goal: FormationGoal {
                id: context.id,
                target: target(goal)?,
            },
        }))
    }

    fn cancel(_: &str, goal_id: String) -> Command {
        Command::Formation(FormationCommand::Cancel { goal_id })
    }

    fn feedback(FormationTick { answers, now }: FormationTick, id: &str) -> Option<Self::Feedback> {
        let has_goal = |answer: &&FormationAnswer| answer.progress.goal_id.as_deref() == Some(id);
        let progress = &answers.iter().find(has_goal)?.progress;
        Some(Formation::Feedback {
            state: to_r2r(&topics::formation_state(progress, now)),
        })
    }

    fn result(
        response: i32,
        text: &str,
        _: Option<FormationTick>,
        _: &[TimedSetpoint],
    ) -> Self::Result {
        Formation::Result {
            response,
            fsm_result: text.into(),
        }
    }
}

/// Returns `None` for a goal that releases the formation.
fn target(goal: &Formation::Goal) -> Result<Option<FormationTarget>, FormationFieldError> {
    let points = goal.positions.iter();
    let positions = Vec::from_iter(points.map(|point| Vec3::new(point.x, point.y, point.z)));
    let has_range = goal.range != 0.0;
    let has_positions = !positions.is_empty();
    let shape = match (goal.release, has_range, has_positions, &*goal.frame_id) {
        (false, false, false, "") if goal.dock => FormationShape::Dock,
        _ if goal.dock => return Err(FormationFieldError::DockingAndMore),
        (true, false, false, _) => return Ok(None),
        (false, true, false, "") => FormationShape::Range(goal.range),
        (false, false, true, "") => FormationShape::Relative(positions),
        (false, false, true, frame) if is_world_frame(frame) => FormationShape::InWorld(positions),
        _ => return Err(FormationFieldError::NoSingleShape),
    };
    let mut attitudes = Vec::new();
    for orientation in &goal.orientations {
        let xyzw = [orientation.x, orientation.y, orientation.z, orientation.w];
        // Four NaNs leave that member's attitude to the controller.
        if xyzw.iter().all(|part| part.is_nan()) {
            attitudes.push(None);
        } else {
            attitudes.push(Some(unit_quaternion(xyzw)?));
        }
    }
    Ok(Some(FormationTarget {
        members: goal.members.clone(),
        shape,
        attitudes,
        spin_rad_s: Vec3::new(goal.spin.x, goal.spin.y, goal.spin.z),
    }))
}
