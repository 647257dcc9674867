//! Splits the setpoints of a `Motion` result, which are one list, into the motions of a plan.

use lodestone_flight::TimedSetpoint;

/// A rate below this, in SI units, counts as none.
const AT_REST: f64 = 1e-6;

/// Returns the motions that the rows were made of. Each is flown from rest to rest.
pub fn split_motions(rows: &[TimedSetpoint]) -> Vec<Vec<TimedSetpoint>> {
    let motions = rows.chunk_by(|row, next| !starts_new_motion(row, next));
    // A single row has no duration, and is no segment.
    motions
        .filter(|rows| rows.len() > 1)
        .map(<[TimedSetpoint]>::to_vec)
        .collect()
}

fn starts_new_motion(row: &TimedSetpoint, next: &TimedSetpoint) -> bool {
    let is_at_rest =
        |row: &TimedSetpoint| row.setpoint.velocity.norm() + row.setpoint.omega.norm() < AT_REST;
    let sets_off = next.setpoint.accel.norm() + next.setpoint.alpha.norm() > AT_REST;
    let has_jumped = row.setpoint.pose != next.setpoint.pose;
    // A motion that was broken off has rows that are later than the start of the next.
    next.time_s <= row.time_s || is_at_rest(row) && is_at_rest(next) && (sets_off || has_jumped)
}
