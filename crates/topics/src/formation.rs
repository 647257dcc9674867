//! The topics of `formation`.

use super::convert::header;
use super::{FORMATION_STATE_TOPIC, Kind, Out, Sink, WORLD_FRAME, mobility};
use lodestone_flight::formation::FormationProgress;
use lodestone_messages::builtin_interfaces::Time;
use lodestone_messages::lodestone_msgs::FormationState;
use lodestone_sim::FormationAnswer;

pub(super) fn write(out: &mut Out<impl Sink>, answer: &FormationAnswer, now: &Time) {
    out.one((FORMATION_STATE_TOPIC, None), || {
        formation_state(&answer.progress, now)
    });
    out.each(("/formation/result", None), Kind::Latched, || {
        answer
            .outcomes
            .iter()
            .map(|outcome| mobility::result(outcome, now))
    });
}

pub fn formation_state(own: &FormationProgress, now: &Time) -> FormationState {
    FormationState {
        header: header(now, WORLD_FRAME),
        goal_id: own.goal_id.clone().unwrap_or_default(),
        members: own.members.clone(),
        position_error: own.position_error_m,
        attitude_error: own.attitude_error_rad,
        coil_use: own.use_of_coils,
        wheel_use: own.use_of_wheels,
        unloading: own.is_unloading,
        perc_complete: 100.0 * own.completed,
        secs_remaining: own.remaining_s,
    }
}
