//! The topics of the formation controller.

use super::convert::header;
use super::{FORMATION_STATE_TOPIC, Kind, Sink, TopicWriter, WORLD_FRAME, mobility};
use lodestone_flight::formation::FormationProgress;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::FormationState;
use lodestone_sim::FormationAnswer;

/// Writes the formation's progress, and the results of the goals that have ended.
pub(super) fn write(out: &mut TopicWriter<impl Sink>, answer: &FormationAnswer, now: &Time) {
    out.sample(FORMATION_STATE_TOPIC, || {
        formation_state(&answer.progress, now)
    });
    out.write("/formation/result", Kind::Latched, || {
        mobility::results(&answer.outcomes, now)
    });
}

/// Converts a formation's progress into its message.
pub fn formation_state(progress: &FormationProgress, now: &Time) -> FormationState {
    FormationState {
        header: header(now, WORLD_FRAME),
        goal_id: progress.goal_id.clone().unwrap_or_default(),
        members: progress.members.clone(),
        position_error: progress.position_error_m,
        attitude_error: progress.attitude_error_rad,
        coil_use: progress.use_of_coils,
        wheel_use: progress.use_of_wheels,
        unloading: progress.is_unloading,
        perc_complete: 100.0 * progress.completed,
        secs_remaining: progress.remaining_s,
    }
}
