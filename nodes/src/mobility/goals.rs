//! From ROS's poses to checked waypoints.

use lodestone_flight::{Action, Attitude, Response, Waypoint};
use lodestone_messages::geometry_msgs::PoseStamped;
use lodestone_model::unit_quaternion;
use lodestone_sim::topics::WORLD_FRAME;

const MAX_WAYPOINTS: usize = 1000;

/// Poses that cannot be flown to give an invalid action, whose refusal is then published like any outcome.
pub fn move_through(poses: &[PoseStamped], reference_frame: &str) -> Action {
    let mut frames = poses.iter().map(|pose| pose.header.frame_id.as_str()).chain([reference_frame]);
    if let Some(frame) = frames.find(|frame| !["", WORLD_FRAME].contains(&frame.trim_start_matches('/'))) {
        let reason = format!("goals must be in the frame '{WORLD_FRAME}' or have none, got '{frame:.80}'");
        return Action::Invalid { response: Response::InvalidReferenceFrame, reason };
    }
    let waypoints = match poses.len() {
        count if count > MAX_WAYPOINTS => Err(format!("a move has at most {MAX_WAYPOINTS} poses, got {count}")),
        _ => poses.iter().map(waypoint).collect(),
    };
    waypoints.map_or_else(|reason| Action::Invalid { response: Response::InvalidCommand, reason }, Action::Move)
}

fn waypoint(stamped: &PoseStamped) -> Result<Waypoint, String> {
    let (position, rotation) = (&stamped.pose.position, &stamped.pose.orientation);
    let [x, y, z] = [position.x, position.y, position.z].map(Waypoint::check_coordinate);
    let attitude = unit_quaternion([rotation.x, rotation.y, rotation.z, rotation.w]).map(Attitude::Absolute);
    Ok(Waypoint { position_m: [Some(x?), Some(y?), Some(z?)], attitude: attitude? })
}
