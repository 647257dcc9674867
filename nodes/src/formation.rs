//! The `formation` node, and its action `/formation/goal`.

use crate::action_server::{Behaviour, GoalReport, Server};
use crate::participant;
use crate::participant::{Adapter, set_command};
use lodestone_console::Failure;
use lodestone_flight::formation::{FormationGoal, Shape, Target};
use lodestone_flight::{Outcome, Response, Row};
use lodestone_lockstep::wire::{Ticket, Verdict};
use lodestone_messages::builtin_interfaces::Time;
use lodestone_model::{Command, FormationCommand, World, unit_quaternion};
use lodestone_physics::Vec3;
use lodestone_ros as ros;
use lodestone_ros::Link;
use lodestone_ros::inputs::{is_world_frame, theirs};
use lodestone_ros::parameter_values::Named;
use lodestone_sim::{Answer, FormationAnswer, Role, Tick};
use lodestone_topics as topics;
use r2r::Node;
use r2r::lodestone_msgs::action::Formation;
use serde_json::{Value, json};

/// Flies bodies in formation on their coils. It takes only --ros-args.
#[derive(clap::Parser)]
#[command(name = "formation", version)]
struct Args {}

struct FormationNode(Server<Formation::Action>);

pub fn main() -> Result<(), Failure> {
    let Args {} = ros::parse_arguments();
    let mut node = ros::create_node("formation")?;
    let server = Server::new(&mut node, "")?;
    participant::run(node, Role::FORMATION_NODE.into(), FormationNode(server))
}

impl Adapter for FormationNode {
    fn is_called(&self, world: Option<&World>) -> bool {
        world.is_some_and(|world| world.has_formation)
    }

    fn parameters(&self, world: &World) -> Option<Value> {
        Some(json!(world.settings.formation))
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        Ok(set_command(values, |name| format!("formation.{name}")))
    }

    fn forward_inputs(&mut self, _: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        Ok(self.0.forward(link, |_, _| true))
    }

    fn on_verdict(&mut self, ticket: Ticket, verdict: Verdict) -> Result<(), Failure> {
        verdict.unwrap_or_else(|cause| self.0.refuse(ticket, &cause));
        Ok(())
    }

    fn on_answer(&mut self, world: &World, tick: &Tick, answer: &Answer) {
        if let Answer::Formation(answer) = answer {
            self.0.report(Report {
                answer,
                now: &topics::stamp(world, tick.index),
            });
        }
    }

    fn on_end(&mut self, node: &mut Node) {
        self.0.abandon(
            node,
            "The simulation was stopped or reset, or its formation node stopped",
        );
    }
}

#[derive(Clone, Copy)]
pub struct Report<'a> {
    answer: &'a FormationAnswer,
    now: &'a Time,
}

impl GoalReport for Report<'_> {
    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.answer.outcomes.iter()
    }
}

impl Behaviour for Formation::Action {
    type Report<'a> = Report<'a>;
    const NAME: &str = "/formation/goal";
    const REFUSED: i32 = Response::InvalidCommand as i32;
    const ABANDONED: i32 = Response::ControlFailed as i32;

    fn command(_: &str, id: String, goal: &Formation::Goal) -> Result<Command, String> {
        let positions = Vec::from_iter(
            goal.positions
                .iter()
                .map(|own| Vec3::new(own.x, own.y, own.z)),
        );
        let shape = match (
            goal.release,
            goal.range == 0.0,
            positions.is_empty(),
            goal.frame_id.as_str(),
        ) {
            (false, true, true, "") if goal.dock => Shape::Dock,
            _ if goal.dock => {
                return Err("a docking takes two members' names, or none, and nothing else".into());
            }
            (true, true, true, _) => {
                return Ok(Command::Formation(FormationCommand::Goal(FormationGoal {
                    id,
                    target: None,
                })));
            }
            (false, false, true, "") => Shape::Range(goal.range),
            (false, true, false, "") => Shape::Relative(positions),
            (false, true, false, frame) if is_world_frame(frame) => Shape::InWorld(positions),
            _ => return Err(
                "give positions, with the frame 'world' or none; or a range; or dock; or release"
                    .into(),
            ),
        };
        let attitudes = goal
            .orientations
            .iter()
            .map(|own| unit_quaternion([own.x, own.y, own.z, own.w]).map(Some));
        let spin_rad_s = Vec3::new(goal.spin.x, goal.spin.y, goal.spin.z);
        let target = Target {
            members: goal.members.clone(),
            shape,
            attitudes: attitudes.collect::<Result<_, _>>()?,
            spin_rad_s,
        };
        Ok(Command::Formation(FormationCommand::Goal(FormationGoal {
            id,
            target: Some(target),
        })))
    }

    fn cancel(_: &str, goal_id: String) -> Command {
        Command::Formation(FormationCommand::Cancel { goal_id })
    }

    fn feedback(Report { answer, now }: Report, id: &str) -> Option<Formation::Feedback> {
        let progress =
            Some(&answer.progress).filter(|progress| progress.goal_id.as_deref() == Some(id))?;
        Some(Formation::Feedback {
            state: theirs(&topics::formation_state(progress, now)),
        })
    }

    fn result(response: i32, text: &str, _: Option<Report>, _: &[Row]) -> Formation::Result {
        Formation::Result {
            response,
            fsm_result: text.into(),
        }
    }
}
