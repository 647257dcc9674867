//! The `mobility` node: one per robot, in its namespace.

mod action;
mod goals;

use crate::lockstep::Link;
use crate::lockstep::participant::{self, Adapter, set_command};
use crate::lockstep::wire::{Ticket, Verdict};
use crate::ros::{self, Subscription, parameter_values::Named};
use crate::tools::spawn::spawn_command;
use action::MotionServer;
use lodestone_console::Failure;
use lodestone_flight::Goal;
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::{Command, World};
use lodestone_sim::{Answer, Role, Tick, topics};
use r2r::{Node, QosProfile};
use serde_json::{Value, json};

const TOPIC_GOAL_ID: &str = "mob/goal";

/// Flies the robot whose name is this node's namespace: --ros-args -r __ns:=/NAME
#[derive(clap::Parser)]
#[command(name = "mobility", version)]
struct Args {
    /// Spawn the robot from this model, unless the simulation has it already
    #[arg(long)]
    model: Option<String>,

    /// Where to spawn it: "x y z", or "x y z qx qy qz qw"
    #[arg(long, default_value = "0 0 0", allow_hyphen_values = true, requires = "model")]
    pose: String,
}

struct Mobility {
    robot: String,
    args: Args,
    /// In the present simulation.
    has_arrived: bool,
    spawn_ticket: Option<Ticket>,
    goals: Subscription<PoseStamped>,
    action: MotionServer,
}

pub fn main() -> Result<(), Failure> {
    let args: Args = ros::parse_arguments();
    let mut node = ros::create_node("mobility")?;
    let robot = node.namespace().map_err(ros::failure)?.trim_start_matches('/').to_owned();
    if robot.is_empty() {
        return Err(Failure::BadInput("name the robot by the node's namespace: --ros-args -r __ns:=/honey".into()));
    }
    let goals = Subscription::new(&mut node, "mob/goal", QosProfile::default())?;
    let action = MotionServer::new(&mut node, robot.clone())?;
    let seat = Role::mobility_node_name(&robot);
    participant::run(node, seat, Mobility { robot, args, has_arrived: false, spawn_ticket: None, goals, action })
}

impl Mobility {
    fn arrive(&mut self, world: &World, link: &mut Link) -> Result<(), Failure> {
        match (world.find(&self.robot), &self.args.model) {
            (Ok(_), _) => drop(world.robot(Some(&self.robot)).map_err(Failure::BadInput)?),
            (Err(_), Some(model)) => {
                self.spawn_ticket = Some(link.submit(spawn_command(world, &self.robot, model, &self.args.pose)?))
            }
            (Err(_), None) => tracing::info!("waiting for {} to be spawned", self.robot),
        }
        Ok(())
    }
}

impl Adapter for Mobility {
    const IS_MOBILITY: bool = true;

    fn parameters(&self, world: &World) -> Option<Value> {
        world.robots().find(|robot| robot.1.name == self.robot).map(|robot| json!(robot.2.params))
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        Ok(set_command(values, |name| format!("bodies.{}.mobility.{name}", self.robot)))
    }

    fn forward_inputs(&mut self, _: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        if let Some(world) = link.world.clone()
            && !std::mem::replace(&mut self.has_arrived, true)
        {
            self.arrive(&world, link)?;
        }
        let mut arrived = self.action.forward(link);
        if let Some(pose) = self.goals.take() {
            let goal = Goal { id: TOPIC_GOAL_ID.into(), mode: None, action: goals::move_through(&[pose], "") };
            let alike = |other: &Command| matches!(other, Command::Goal { goal, .. } if goal.id == TOPIC_GOAL_ID);
            link.submit_latest(Command::Goal { body: self.robot.clone(), goal }, alike);
            arrived = true;
        }
        Ok(arrived)
    }

    fn on_verdict(&mut self, ticket: Ticket, verdict: Verdict) -> Result<(), Failure> {
        match verdict {
            Ok(()) if self.spawn_ticket == Some(ticket) => tracing::info!("spawned {}", self.robot),
            Err(cause) if self.spawn_ticket == Some(ticket) => return Err(Failure::BadInput(cause)),
            Err(cause) => {
                tracing::warn!("refused: {cause}");
                self.action.refuse(ticket, &cause);
            }
            Ok(()) => {}
        }
        Ok(())
    }

    fn on_answer(&mut self, world: &World, tick: &Tick, answer: &Answer) {
        let Answer::Mobility(answer) = answer else { return };
        self.action.report(answer, &topics::stamp(world, tick.index));
        // Nobody waits for the answer to a published goal, so a failure would go unseen.
        for outcome in
            answer.outcomes.iter().filter(|outcome| outcome.goal_id == TOPIC_GOAL_ID && (outcome.response as i32) < 0)
        {
            tracing::warn!("/{}/mob/goal: {}", self.robot, outcome.text);
        }
    }

    fn on_end(&mut self, node: &mut Node) {
        self.action.abandon(node);
        self.has_arrived = false;
    }
}
