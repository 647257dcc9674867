//! The `mobility` node: one per robot, in its namespace.

mod arm;
mod dock;
mod flood;
mod guest_topics;
mod motion;
mod report;
mod services;

use crate::action_server::Server;
use crate::participant;
use crate::participant::{Adapter, set_command};
use flood::{FloodGuard, TOPIC_GOAL_ID};
use guest_topics::GuestTopics;
use lodestone_console::Failure;
use lodestone_flight::Goal;
use lodestone_lockstep::wire::{Ticket, Verdict};
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::{Command, MobilityCommand, World};
use lodestone_ros as ros;
use lodestone_ros::Link;
use lodestone_ros::parameter_values::Named;
use lodestone_ros::{Complaints, Subscription};
use lodestone_sim::{Answer, Role, Tick};
use lodestone_tools::spawn::spawn_command;
use lodestone_topics as topics;
use r2r::lodestone_msgs::action::{Arm, Dock, Motion};
use r2r::{Node, QosProfile};
use report::Report;
use serde_json::{Value, json};
use services::Services;

/// Flies the robot whose name is this node's namespace: --ros-args -r __ns:=/NAME
#[derive(clap::Parser)]
#[command(name = "mobility", version)]
struct Args {
    /// Spawn the robot from this model, unless the simulation has it already
    #[arg(long)]
    model: Option<String>,

    /// Where to spawn it: "x y z", or "x y z qx qy qz qw"
    #[arg(
        long,
        default_value = "0 0 0",
        allow_hyphen_values = true,
        requires = "model"
    )]
    pose: String,
}

struct Mobility {
    robot: String,
    args: Args,
    /// In the present simulation.
    has_arrived: bool,
    spawn_ticket: Option<Ticket>,
    goals: Subscription<PoseStamped>,
    flood: FloodGuard,
    motion: Server<Motion::Action>,
    arm: Server<Arm::Action>,
    dock: Server<Dock::Action>,
    guests: GuestTopics,
    services: Services,
    complaints: Complaints,
}

pub fn main() -> Result<(), Failure> {
    let args: Args = ros::parse_arguments();
    let mut node = ros::create_node("mobility")?;
    let robot = node
        .namespace()
        .map_err(ros::failure)?
        .trim_start_matches('/')
        .to_owned();
    if robot.is_empty() {
        return Err(Failure::BadInput(
            "name the robot by the node's namespace: --ros-args -r __ns:=/honey".into(),
        ));
    }
    let mobility = Mobility {
        args,
        has_arrived: false,
        spawn_ticket: None,
        goals: Subscription::new(&mut node, TOPIC_GOAL_ID, QosProfile::default())?,
        flood: FloodGuard::new(),
        motion: Server::new(&mut node, &robot)?,
        arm: Server::new(&mut node, &robot)?,
        dock: Server::new(&mut node, &robot)?,
        guests: GuestTopics::new(&mut node, &robot)?,
        services: Services::new(&mut node, &robot)?,
        complaints: Complaints::default(),
        robot,
    };
    participant::run(node, Role::mobility_node_name(&mobility.robot), mobility)
}

impl Mobility {
    fn forward_guests(&mut self, node: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        let own = link
            .world
            .as_ref()
            .and_then(|world| world.robots().find(|robot| robot.1.name == self.robot));
        let inputs = self
            .guests
            .take(node, own.map_or(0, |robot| robot.2.fans.modules.len()))?;
        let arrived = !inputs.is_empty();
        for input in inputs.into_iter().flatten() {
            match input {
                Ok(input) => link.submit_instead(
                    Command::mobility(self.robot.clone(), MobilityCommand::Guide(input)),
                    |other| {
                        matches!(
                            other,
                            Command::Mobility {
                                command: MobilityCommand::Guide(_),
                                ..
                            }
                        )
                    },
                ),
                Err(cause) => self.complaints.warn(format!("refused: {cause}")),
            }
        }
        Ok(arrived)
    }

    fn abandon_goals(&mut self, node: &mut Node, reason: &str) {
        self.motion.abandon(node, reason);
        self.arm.abandon(node, reason);
        self.dock.abandon(node, reason);
    }

    fn arrive(&mut self, world: &World, link: &mut Link) -> Result<(), Failure> {
        match (world.find(&self.robot), &self.args.model) {
            (Ok(_), _) => drop(world.robot(Some(&self.robot)).map_err(Failure::BadInput)?),
            (Err(_), Some(model)) => {
                self.spawn_ticket =
                    Some(link.submit(spawn_command(world, &self.robot, model, &self.args.pose)?))
            }
            (Err(_), None) => tracing::info!("waiting for {} to be spawned", self.robot),
        }
        Ok(())
    }
}

impl Adapter for Mobility {
    const IS_MOBILITY: bool = true;

    fn parameters(&self, world: &World) -> Option<Value> {
        world
            .robots()
            .find(|robot| robot.1.name == self.robot)
            .map(|robot| json!(robot.2.params))
    }

    fn command_for(&self, values: Named) -> Result<Command, String> {
        Ok(set_command(values, |name| {
            format!("bodies.{}.mobility.{name}", self.robot)
        }))
    }

    fn forward_inputs(&mut self, node: &mut Node, link: &mut Link) -> Result<bool, Failure> {
        if let Some(world) = link.world.clone()
            && !std::mem::replace(&mut self.has_arrived, true)
        {
            self.arrive(&world, link)?;
        }
        self.services.serve(link);
        let mut arrived = self
            .motion
            .forward(link, |command, link| self.flood.admits(command, link));
        arrived |= self.arm.forward(link, |_, _| true)
            | self.dock.forward(link, |_, _| true)
            | self.forward_guests(node, link)?;
        if let Some(pose) = self.goals.take() {
            let goal = Goal::new(
                TOPIC_GOAL_ID,
                motion::or_invalid(motion::move_through(&self.robot, &[pose], "")),
            );
            let command = Command::mobility(self.robot.clone(), MobilityCommand::Goal(goal));
            if self.flood.admits(&command, link) {
                link.submit_latest(command, |other| other.goal_id() == Some(TOPIC_GOAL_ID));
            }
            arrived = true;
        }
        Ok(arrived)
    }

    fn on_verdict(&mut self, ticket: Ticket, verdict: Verdict) -> Result<(), Failure> {
        match verdict {
            _ if self.services.awaiting.settle(ticket, &verdict) => {}
            Ok(()) if self.spawn_ticket == Some(ticket) => tracing::info!("spawned {}", self.robot),
            Err(cause) if self.spawn_ticket == Some(ticket) => {
                return Err(Failure::BadInput(cause));
            }
            Err(cause) => {
                self.complaints.warn(format!("refused: {cause}"));
                self.motion.refuse(ticket, &cause);
                self.arm.refuse(ticket, &cause);
                self.dock.refuse(ticket, &cause);
            }
            Ok(()) => {}
        }
        Ok(())
    }

    fn on_answer(&mut self, world: &World, tick: &Tick, answer: &Answer) {
        let Answer::Mobility(answer) = answer else {
            return;
        };
        let report = Report {
            body: &world.bodies[answer.body],
            answer,
            now: &topics::stamp(world, tick.index),
        };
        self.motion.report(report);
        self.arm.report(report);
        self.dock.report(report);
        // Nobody waits for the answer to a published goal, so a failure would go unseen.
        for outcome in answer
            .outcomes()
            .filter(|outcome| outcome.goal_id == TOPIC_GOAL_ID && outcome.response < 0)
        {
            self.complaints
                .warn(format!("a goal for {}: {}", self.robot, outcome.text));
        }
    }

    fn on_deletion(&mut self, node: &mut Node) {
        self.abandon_goals(node, "The robot was deleted");
    }

    fn on_end(&mut self, node: &mut Node) {
        self.abandon_goals(
            node,
            "The simulation was stopped or reset, or its mobility node stopped",
        );
        self.has_arrived = false;
    }
}
