//! Answers the questions of `teleop_tool` about a robot, in the words of NASA's tool.

use crate::goal::GoalSession;
use lodestone_console::Failure;
use lodestone_flight::{DockState, FlightParams, PerchState, Vehicle};
use lodestone_messages::diagnostic_msgs::DiagnosticArray;
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_messages::lodestone_msgs as msg;
use lodestone_model::Body;
use lodestone_sim::Role;
use lodestone_teleop::RobotQuery;
use r2r::QosProfile;
use serde_json::json;

const LATCHED: QosProfile = QosProfile::default().keep_last(1).transient_local();

/// Returns the answer to a question about the robot `body`, as lines of text.
pub fn answer(
    session: &mut GoalSession,
    body: &Body,
    vehicle: Vehicle,
    query: RobotQuery,
) -> Result<String, Failure> {
    let moves = &vehicle.params.moves;
    Ok(match query {
        RobotQuery::Pose => pose(session, &body.name)?,
        RobotQuery::State => format!("Mobility State: {}", state(session, body, vehicle)?),
        RobotQuery::Faults => faults(session, &body.name)?,
        RobotQuery::FaceForward if moves.face_forward => "Face forward mode is enabled.".into(),
        RobotQuery::FaceForward => "Face forward mode is disabled.".into(),
        RobotQuery::OperatingLimits => operating_limits(vehicle.params)?,
        RobotQuery::Planner => {
            let name = json!(moves.planner);
            format!("Planner is set to {}.", name.as_str().unwrap_or_default())
        }
    })
}

fn pose(session: &mut GoalSession, robot: &str) -> Result<String, Failure> {
    let topic = format!("/{robot}/loc/pose");
    let PoseStamped { pose, .. } = session.receive(&topic, QosProfile::default())?;
    let position = pose.position;
    let rotation = pose.orientation;
    Ok(format!(
        "Position: {:.4} {:.4} {:.4}\nOrientation (x y z w): {:.4} {:.4} {:.4} {:.4}",
        position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w
    ))
}

fn state(session: &mut GoalSession, body: &Body, vehicle: Vehicle) -> Result<String, Failure> {
    let topic = |name| format!("/{}/{name}", body.name);
    if !body.mechanism.docking.ports.is_empty() {
        let dock: msg::DockState = session.receive(&topic("beh/dock/state"), LATCHED)?;
        if dock.state == DockState::Docked as i8 {
            return Ok("Docked".into());
        } else if dock.state != DockState::Undocked as i8 {
            return Ok(dock.fsm_state);
        }
    }
    if vehicle.arm.is_some() {
        let perch: msg::PerchState = session.receive(&topic("beh/perch/state"), LATCHED)?;
        if perch.state == PerchState::Perched as i8 {
            return Ok("Perched".into());
        } else if perch.state != PerchState::Unperched as i8 {
            return Ok(perch.fsm_state);
        }
    }
    let motion: msg::MotionState = session.receive(&topic("mob/state"), LATCHED)?;
    let word = match motion.fsm_state.as_str() {
        "IDLE" | "IDLING" => "Drifting",
        "STOPPED" => "Stopped",
        "STOPPING" => "Stopping",
        _ => "Flying",
    };
    Ok(word.into())
}

fn faults(session: &mut GoalSession, robot: &str) -> Result<String, Failure> {
    let report: DiagnosticArray = session.receive("/diagnostics", QosProfile::default())?;
    let own_node = Role::mobility_node_name(robot);
    let mut text = String::new();
    for status in report.status.iter().filter(|status| status.level > 0) {
        if status.name == own_node || !status.name.ends_with("/mobility") {
            text += &format!("\n{}: {}", status.name, status.message);
        }
    }
    if text.is_empty() {
        return Ok("There are no faults occurring in the system.".into());
    }
    Ok(format!("Current faults:{text}"))
}

fn operating_limits(params: &FlightParams) -> Result<String, Failure> {
    let mode = params.mode(&params.default_mode).map_err(Failure::run)?;
    let moves = &params.moves;
    let mut text = format!("Flight Mode: {}\n", params.default_mode);
    for (name, own_limit, mode_limit) in [
        ("Linear Velocity", moves.velocity_m_s, mode.max_velocity_m_s),
        ("Linear Acceleration", moves.accel_m_s2, mode.max_accel_m_s2),
        ("Angular Velocity", moves.omega_rad_s, mode.max_omega_rad_s),
        (
            "Angular Acceleration",
            moves.alpha_rad_s2,
            mode.max_alpha_rad_s2,
        ),
    ] {
        let limit = if own_limit < 0.0 {
            mode_limit
        } else {
            own_limit
        };
        text += &format!("Target {name}: {limit}\n");
    }
    Ok(format!(
        "{text}Collision Distance: {}",
        params.safety.stand_off_m
    ))
}
