//! The topics of the formation controllers.

use super::convert::{header, stamped_pose};
use super::topic::TopicName;
use super::{
    FORMATION_STATE_TOPIC, NAMED_FORMATION_STATE_TOPIC, TopicKind, TopicSink, TopicWriter,
    WORLD_FRAME, mobility, on_body,
};
use lodestone_flight::formation::FormationProgress;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::FormationState;
use lodestone_sim::FormationAnswer;

/// Writes each formation's progress, and the results of the goals that have ended.
pub(super) fn write(
    out: &mut TopicWriter<impl TopicSink>,
    answers: &[FormationAnswer],
    now: &Time,
) {
    for (index, answer) in answers.iter().enumerate() {
        let topic = match answer.name.as_str() {
            "" => TopicName::from(FORMATION_STATE_TOPIC),
            name => TopicName::from(NAMED_FORMATION_STATE_TOPIC).with_part(index, name),
        };
        out.sample(topic, || formation_state(&answer.progress, now));
        for (body, estimate) in &answer.estimates {
            out.sample(on_body(*body, "loc/pose"), || stamped_pose(now, estimate));
        }
    }
    out.write("/formation/result", TopicKind::Latched, || {
        answers
            .iter()
            .flat_map(|answer| mobility::results(&answer.outcomes, now))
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
