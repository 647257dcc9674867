//! The `mobility` node: one per robot, in its namespace. One process may hold those of a whole fleet.

mod arm;
mod dock;
mod goal_rate;
mod guest_topics;
mod motion;
mod motion_goal;
mod perch;
mod report;
mod services;
mod zones;

use crate::action_server::ActionServer;
use crate::participant::{self, Adapter, FleetMembers, ParticipantNode, set_command};
use crate::tf_listener::TfListener;
use goal_rate::GoalRateLimit;
use guest_topics::GuestTopics;
use lodestone_console::Failure;
use lodestone_flight::MotionGoal;
use lodestone_lockstep::wire::{CommandId, CommandResult};
use lodestone_lockstep::{LockstepClient, ThrottledLog};
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::{Command, MobilityCommand, World, check};
use lodestone_ros::{self as ros, ABANDONED_PREFIX, NamedValues, ParameterError, Subscription};
use lodestone_sim::{Answer, Role, Tick};
use lodestone_tools::spawn::spawn_command;
use r2r::lodestone_msgs::action::{Arm, Dock, Motion, Perch};
use r2r::{Node, QosProfile};
use report::RobotTick;
use serde_json::{Value, json};
use services::RobotServices;
use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

/// The topic that takes a pose as a goal. It is also the id of every such goal.
const GOAL_TOPIC: &str = "mob/goal";

/// Flies the robot whose name is this node's namespace: --ros-args -r __ns:=/NAME
#[derive(Clone, clap::Parser)]
#[command(name = "mobility", version)]
struct Args {
    /// Spawn the robot from this model, unless the simulation has it already
    #[arg(long)]
    model: Option<String>,

    /// Where to spawn it: "x y z", or "x y z qx qy qz qw"
    #[arg(long, default_value = "0 0 0", allow_hyphen_values = true)]
    #[arg(requires = "model")]
    pose: String,

    /// Fly all these robots from one process, each as a node in its own namespace
    #[arg(long, value_name = "ROBOT", num_args = 1.., conflicts_with = "model")]
    fleet: Vec<String>,

    /// Fly the spawned robots that dynamics names, which starts this process itself
    #[arg(long, hide = true, conflicts_with_all = ["model", "fleet"])]
    adopt: bool,
}

struct MobilityNode {
    robot: String,
    args: Args,
    /// Whether the node has looked for its robot in the present run.
    has_joined: bool,
    spawn_command: Option<CommandId>,
    goal_poses: Subscription<PoseStamped>,
    goal_rate: GoalRateLimit,
    motion: ActionServer<Motion::Action>,
    arm: ActionServer<Arm::Action>,
    dock: ActionServer<Dock::Action>,
    perch: ActionServer<Perch::Action>,
    tf_listener: Rc<RefCell<TfListener>>,
    guests: GuestTopics,
    services: RobotServices,
    log: ThrottledLog,
}

/// Runs the node until the simulation ends.
pub fn main() -> Result<(), Failure> {
    let args: Args = ros::parse_arguments();
    if args.adopt || !args.fleet.is_empty() {
        return fly_fleet(&args);
    }
    let mut node = ros::create_node("mobility")?;
    let namespace = node.namespace().map_err(ros::ros_failure)?;
    let robot = namespace.trim_start_matches('/');
    if robot.is_empty() {
        return Err(Failure::bad_input(
            "name the robot by the node's namespace: --ros-args -r __ns:=/honey",
        ));
    }
    let tf_listener = Rc::new(RefCell::new(TfListener::new()?));
    let adapter = MobilityNode::new(&mut node, robot, args, tf_listener)?;
    participant::run(node, Role::mobility_node_name(robot), adapter)
}

fn fly_fleet(args: &Args) -> Result<(), Failure> {
    let mut names = HashSet::new();
    for robot in &args.fleet {
        check::body_name(robot).map_err(|cause| Failure::bad_input(format!("--fleet: {cause}")))?;
        if !names.insert(robot) {
            return Err(Failure::bad_input(format!(
                "--fleet: {robot} is given twice"
            )));
        }
    }
    let tf_listener = Rc::new(RefCell::new(TfListener::new()?));
    let create = |robot: &str| {
        let name = Role::mobility_node_name(robot);
        let mut node = ros::create_node_in(&format!("/{robot}"), "mobility")?;
        if node.fully_qualified_name().map_err(ros::ros_failure)? != name {
            return Err(Failure::bad_input(
                "--fleet names its nodes itself, so __ns and __node cannot be remapped",
            ));
        }
        let adapter = MobilityNode::new(&mut node, robot, args.clone(), tf_listener.clone())?;
        ParticipantNode::new(node, name, adapter)
    };
    let members = if args.adopt {
        FleetMembers::Adopted
    } else {
        FleetMembers::Named(&args.fleet)
    };
    participant::run_fleet(members, &create)
}

impl MobilityNode {
    /// Offers the robot's topics, services and actions on `node`, which is in its namespace.
    fn new(
        node: &mut Node,
        robot: &str,
        args: Args,
        tf_listener: Rc<RefCell<TfListener>>,
    ) -> Result<Self, Failure> {
        let mut adapter = Self {
            robot: robot.into(),
            args,
            has_joined: false,
            spawn_command: None,
            goal_poses: Subscription::new(node, GOAL_TOPIC, QosProfile::default())?,
            goal_rate: GoalRateLimit::new(),
            // The services come first, so that a client that has found an action has found them too.
            services: RobotServices::new(node, robot)?,
            motion: ActionServer::new(node, robot)?,
            arm: ActionServer::new(node, robot)?,
            dock: ActionServer::new(node, robot)?,
            perch: ActionServer::new(node, robot)?,
            guests: GuestTopics::new(node, robot)?,
            tf_listener: tf_listener.clone(),
            log: ThrottledLog::default(),
        };
        adapter.motion.tf_listener = Some(tf_listener);
        Ok(adapter)
    }

    /// Spawns the robot if the world lacks it, and this node was given a model.
    fn join(&mut self, world: &World, client: &mut LockstepClient) -> Result<(), Failure> {
        if world.find(&self.robot).is_ok() {
            world.robot(Some(&self.robot)).map_err(Failure::bad_input)?;
        } else if let Some(model) = &self.args.model {
            let command = spawn_command(world, &self.robot, model, &self.args.pose)?;
            self.spawn_command = Some(client.submit(command));
        } else {
            tracing::info!("waiting for {} to be spawned", self.robot);
        }
        self.has_joined = true;
        Ok(())
    }

    fn forward_goal_pose(&mut self, client: &mut LockstepClient) -> bool {
        let Some(pose) = self.goal_poses.take() else {
            return false;
        };
        let frames = || self.tf_listener.borrow_mut().frames(client);
        let action = motion_goal::move_through(&self.robot, &[pose], "", &frames);
        let goal = MotionGoal::new(GOAL_TOPIC, action.unwrap_or_else(Into::into));
        let command = Command::mobility(self.robot.clone(), MobilityCommand::Goal(goal));
        if self.goal_rate.admits(&command, client) {
            client.submit_streamed(command, |other| {
                other.goal_id() == Some(GOAL_TOPIC) && other.body() == Some(&self.robot)
            });
        }
        true
    }

    fn abandon_goals(&mut self, reason: &str) {
        self.motion.abandon(reason);
        self.arm.abandon(reason);
        self.dock.abandon(reason);
        self.perch.abandon(reason);
    }
}

impl Adapter for MobilityNode {
    const IS_MOBILITY: bool = true;

    fn parameters(&self, world: &World) -> Option<Value> {
        let (_, _, vehicle) = world
            .robots()
            .find(|(_, body, _)| body.name == self.robot)?;
        Some(json!(vehicle.params))
    }

    fn parameter_command(&self, values: NamedValues) -> Result<Command, ParameterError> {
        let path_of = |name: &str| format!("bodies.{}.mobility.{name}", self.robot);
        Ok(set_command(values, path_of))
    }

    fn forward_inputs(
        &mut self,
        node: &mut Node,
        client: &mut LockstepClient,
    ) -> Result<bool, Failure> {
        if !self.has_joined
            && let Some(world) = client.world.clone()
        {
            self.join(&world, client)?;
        }
        self.tf_listener.borrow_mut().poll(client)?;
        self.services.serve(client);
        let mut has_input = self
            .motion
            .forward(client, |goal, client| self.goal_rate.admits(goal, client));
        has_input |= self.arm.forward(client, |_, _| true);
        has_input |= self.dock.forward(client, |_, _| true);
        has_input |= self.perch.forward(client, |_, _| true);
        has_input |= self.guests.forward(node, client, &mut self.log)?;
        has_input |= self.forward_goal_pose(client);
        Ok(has_input)
    }

    fn on_result(&mut self, id: CommandId, result: CommandResult) -> Result<(), Failure> {
        if self.spawn_command == Some(id) {
            result.map_err(Failure::bad_input)?;
            tracing::info!("spawned {}", self.robot);
        } else if !self.services.pending.resolve(id, &result)
            && let Err(rejection) = result
        {
            self.log.warn(format!("refused: {rejection}"));
            self.motion.refuse(id, &rejection);
            self.arm.refuse(id, &rejection);
            self.dock.refuse(id, &rejection);
            self.perch.refuse(id, &rejection);
        }
        Ok(())
    }

    fn on_answer(&mut self, world: &World, tick: &Tick, answer: &Answer) {
        let Answer::Mobility(answer) = answer else {
            return;
        };
        let report = RobotTick {
            body: &world.bodies[answer.body],
            answer,
            now: &lodestone_topics::stamp(world, tick.index),
        };
        self.motion.report(report);
        self.arm.report(report);
        self.dock.report(report);
        self.perch.report(report);
        // Nobody waits for the outcome of a published goal, so a failure would go unseen.
        for outcome in answer.outcomes() {
            if outcome.goal_id == GOAL_TOPIC && outcome.response < 0 {
                self.log
                    .warn(format!("a goal for {}: {}", self.robot, outcome.text));
            }
        }
    }

    fn on_deletion(&mut self) {
        self.abandon_goals("The robot was deleted");
    }

    fn on_end(&mut self) {
        let reason = format!("{ABANDONED_PREFIX}, or its mobility node stopped");
        self.abandon_goals(&reason);
        self.services.pending.reject_all();
        self.has_joined = false;
    }

    fn serve_results(&mut self) {
        self.motion.serve_results();
        self.arm.serve_results();
        self.dock.serve_results();
        self.perch.serve_results();
    }
}
