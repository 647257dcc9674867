//! `formation_tool`: a client of the action `/formation/goal`.

use crate::goal::{GoalSession, ProgressLine, conclude};
use crate::monitor::SimulationMonitor;
use lodestone_console::{Failure, FormationArgs};
use lodestone_flight::formation::{FormationShape, FormationTarget};
use lodestone_model::{Command, FormationCommand};
use lodestone_physics::Vec3;
use lodestone_ros::to_r2r;
use lodestone_teleop::Timeouts;
use lodestone_topics::{WORLD_FRAME, convert};
use r2r::geometry_msgs::msg::Quaternion;
use r2r::lodestone_msgs::action::Formation;
use std::time::Duration;

/// The name of the action that the `formation` node serves.
pub const ACTION: &str = "/formation/goal";

/// Fly bodies into a formation in a running simulation
#[derive(clap::Parser)]
#[command(name = "formation", version)]
struct Args {
    #[command(flatten)]
    formation: FormationArgs,
}

/// Runs the `formation` tool with the process's arguments.
pub fn main() -> Result<(), Failure> {
    let Args { formation } = lodestone_ros::parse_arguments();
    let Command::Formation(FormationCommand::Goal { name, goal }) =
        formation.command(String::new())?
    else {
        unreachable!("the flags give only goals");
    };
    let timeouts = Timeouts {
        connect_s: formation.connect.into(),
        active_s: 30.0,
        // Planning for many members takes a while, in which nothing is heard.
        response_s: 600.0,
        deadline_s: None,
    };
    let (monitor, _) = SimulationMonitor::connect(Duration::from_secs_f64(timeouts.connect_s))?;
    let mut session = GoalSession::new(monitor, timeouts);
    let result = session.follow::<Formation::Action>(
        ACTION,
        "/formation/result",
        goal_message(name, goal.target),
        describe,
    )?;
    conclude(result.response, &result.fsm_result)
}

fn goal_message(name: String, target: Option<FormationTarget>) -> Formation::Goal {
    let mut goal = Formation::Goal {
        name,
        ..Default::default()
    };
    let Some(target) = target else {
        goal.release = true;
        return goal;
    };
    let point = |position: Vec3| to_r2r(&convert::vector(position));
    match target.shape {
        FormationShape::Range(range_m) => goal.range = range_m,
        FormationShape::Relative(positions) => {
            goal.positions = positions.into_iter().map(point).collect()
        }
        FormationShape::InWorld(positions) => {
            goal.positions = positions.into_iter().map(point).collect();
            goal.frame_id = WORLD_FRAME.into();
        }
        FormationShape::Dock => goal.dock = true,
    }
    for attitude in target.attitudes {
        // Four NaNs leave that member's attitude to the controller.
        let [x, y, z, w] = attitude.map_or([f64::NAN; 4], |rotation| rotation.coords.into());
        goal.orientations.push(Quaternion { x, y, z, w });
    }
    goal.members = target.members;
    goal.spin = to_r2r(&convert::vector(target.spin_rad_s));
    goal
}

fn describe(Formation::Feedback { state }: Formation::Feedback) -> ProgressLine {
    let text = format!(
        "POS: {:.2} mm ATT: {:.2} deg COILS: {:.0}% WHEELS: {:.0}% [{:.0} s left]",
        state.position_error * 1e3,
        state.attitude_error.to_degrees(),
        state.coil_use.min(9.99) * 100.0,
        state.wheel_use * 100.0,
        state.secs_remaining,
    );
    let state = String::new();
    ProgressLine { text, state }
}
