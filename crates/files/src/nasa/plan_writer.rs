//! Writes what a robot flew as a plan in NASA's `.fplan` format.

use lodestone_flight::TimedSetpoint;
use serde_json::{Value, json};

/// Returns the text of a plan that flies `motions` again, each as a segment between two stations.
pub fn plan_text(mode: &str, motions: &[Vec<TimedSetpoint>]) -> String {
    let mut sequence = Vec::new();
    if let Some(first) = motions.iter().flatten().next() {
        sequence.push(station(first));
    }
    for rows in motions {
        let waypoints: Vec<_> = rows
            .iter()
            .map(|row| waypoint(row, rows[0].time_s))
            .collect();
        sequence.push(json!({"type": "Segment", "waypoints": waypoints}));
        if let Some(last) = rows.last() {
            sequence.push(station(last));
        }
    }
    let plan = json!({
        "type": "ModuleBayPlan",
        "xpjson": "0.1",
        "operatingLimits": {"flightMode": mode},
        "sequence": sequence,
    });
    format!("{plan}\n")
}

fn station(row: &TimedSetpoint) -> Value {
    let position = row.setpoint.pose.translation;
    let (roll, pitch, yaw) = row.setpoint.pose.rotation.euler_angles();
    let coordinate = json!({
        "x": position.x, "y": position.y, "z": position.z,
        "roll": roll.to_degrees(), "pitch": pitch.to_degrees(), "yaw": yaw.to_degrees(),
    });
    json!({"type": "ModuleBayStation", "coordinate": coordinate, "sequence": []})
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
