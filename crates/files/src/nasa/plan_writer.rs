//! Writes what a robot flew as a plan in NASA's `.fplan` format.

use lodestone_flight::{FlightParams, TimedSetpoint, UnknownFlightMode};
use serde_json::{Value, json};

/// The greatest `speed` of a segment that NASA's loader accepts.
const MAX_SPEED_M_S: f64 = 1.0;

/// Returns the text of a plan called `name` that flies `motions` again, each as a segment between
/// two stations. It has every field that NASA's loader requires, and the limits of the flight mode.
pub fn plan_text(
    name: &str,
    params: &FlightParams,
    mode_name: &str,
    motions: &[Vec<TimedSetpoint>],
) -> Result<String, UnknownFlightMode> {
    let mode = params.mode(mode_name)?;
    let speed_m_s = mode.max_velocity_m_s.min(MAX_SPEED_M_S);
    let tolerance_m = params.planner.endpoint_tolerance_m;
    let mut sequence = Vec::new();
    if let Some(first) = motions.iter().flatten().next() {
        sequence.push(station(first, 0, tolerance_m));
    }
    for (index, rows) in motions.iter().enumerate() {
        let waypoints: Vec<_> = rows
            .iter()
            .map(|row| waypoint(row, rows[0].time_s))
            .collect();
        sequence.push(json!({
            "type": "Segment",
            "name": format!("{index}-{}", index + 1),
            "speed": speed_m_s,
            "tolerance": tolerance_m,
            "faceForward": false,
            "stopAtEnd": true,
            "waypointType": "PoseVelAccel",
            "waypoints": waypoints,
        }));
        if let Some(last) = rows.last() {
            sequence.push(station(last, index + 1, tolerance_m));
        }
    }
    let plan = json!({
        "type": "ModuleBayPlan",
        "xpjson": "0.1",
        "name": name,
        "valid": true,
        "site": {"type": "Site", "id": "iss", "name": "ISS"},
        "defaultSpeed": speed_m_s,
        "defaultTolerance": tolerance_m,
        "operatingLimits": {
            "profileName": mode_name,
            "flightMode": mode_name,
            "targetLinearVelocity": mode.max_velocity_m_s,
            "targetLinearAccel": mode.max_accel_m_s2,
            "targetAngularVelocity": mode.max_omega_rad_s,
            "targetAngularAccel": mode.max_alpha_rad_s2,
            "collisionDistance": params.safety.stand_off_m,
        },
        "sequence": sequence,
    });
    Ok(format!("{plan}\n"))
}

fn station(row: &TimedSetpoint, index: usize, tolerance_m: f64) -> Value {
    let position = row.setpoint.pose.translation;
    let (roll, pitch, yaw) = row.setpoint.pose.rotation.euler_angles();
    json!({
        "type": "ModuleBayStation",
        "name": index.to_string(),
        "coordinate": {
            "type": "ModuleBayPoint",
            "x": position.x, "y": position.y, "z": position.z,
            "roll": roll.to_degrees(), "pitch": pitch.to_degrees(), "yaw": yaw.to_degrees(),
        },
        "stopOnArrival": true,
        "tolerance": tolerance_m,
        "sequence": [],
    })
}

/// Returns the 20 numbers of a waypoint, with its time counted from `start_s`.
fn waypoint(TimedSetpoint { time_s, setpoint }: &TimedSetpoint, start_s: f64) -> Vec<f64> {
    let mut numbers = vec![time_s - start_s];
    numbers.extend(&setpoint.pose.translation.vector);
    numbers.extend(&setpoint.velocity);
    numbers.extend(&setpoint.accel);
    numbers.extend(&setpoint.pose.rotation.coords);
    numbers.extend(&setpoint.omega);
    numbers.extend(&setpoint.alpha);
    numbers
}
