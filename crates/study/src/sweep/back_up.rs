//! Finds a case's safe start by running it backward in time from the state that was drawn.

use super::case::{CaseError, CaseResult};
use super::spec::BackUpSpec;
use crate::base::to_settings;
use lodestone_input::InputError;
use lodestone_model::Scenario;
use lodestone_physics::BodyState;
use lodestone_scenario::with_settings;
use serde_json::json;
use std::ops::ControlFlow;

/// How a run backward in time ended.
pub enum BackUpEnd {
    /// The bodies came to the safe start, and `settings` put them there.
    SafeStart { settings: Vec<String> },
    /// Bodies touched on the way, so the case cannot be tested. `outcome` is the scenario's.
    Contact { outcome: Option<String> },
}

/// Returns `scenario` with time reversed: every velocity is negated, and nothing acts but what the
/// bodies do to each other.
pub fn reversed_scenario(scenario: &Scenario, spec: &BackUpSpec) -> Result<Scenario, InputError> {
    let mut settings = vec![
        "script=[]".into(),
        "expect=[]".into(),
        "states=null".into(),
        "facility=null".into(),
        "stop=null".into(),
        format!("stop.until={}", json!(spec.until)),
    ];
    settings.extend(to_settings(&spec.set));
    let mut scenario = with_settings(scenario, &settings)?;
    for body in &mut scenario.world.bodies {
        negate_velocities(&mut body.start.state);
    }
    Ok(scenario)
}

/// Runs a [`reversed_scenario`] until its stop condition holds or bodies touch, and adds the run's
/// warnings to `row`.
pub fn back_up(reversed: &Scenario, row: &mut CaseResult) -> Result<BackUpEnd, CaseError> {
    let mut states = Vec::new();
    let summary = lodestone::run(reversed, None, |finished| {
        states.clone_from(&finished.tick.states);
        if finished.tick.last_step.pairs.is_empty() {
            return ControlFlow::Continue(());
        }
        ControlFlow::Break(())
    });
    row.add_warnings(&summary.warnings);
    if !summary.contacts.is_empty() {
        let outcome = summary.logic.outcome;
        return Ok(BackUpEnd::Contact { outcome });
    }
    if summary.logic.stopped_by.is_none() {
        let time_s = summary.time_s;
        return Err(match summary.failures.into_iter().next() {
            Some(failure) => CaseError::BackUpFailed { failure },
            None => CaseError::BackUpTimedOut { time_s },
        });
    }
    let mut settings = Vec::new();
    for (body, mut state) in reversed.world.bodies.iter().zip(states) {
        if body.start.state.pose == state.pose {
            continue;
        }
        negate_velocities(&mut state);
        let keys = json!({
            "position_m": state.position(),
            "orientation": state.pose.rotation,
            "rpy_deg": [0, 0, 0],
            "velocity_m_s": state.velocity_world,
            "body_rate_rad_s": state.body_rate(),
        });
        settings.push(format!("bodies.{}={keys}", body.name));
    }
    Ok(BackUpEnd::SafeStart { settings })
}

fn negate_velocities(state: &mut BodyState) {
    state.velocity_world = -state.velocity_world;
    state.angular_velocity_world = -state.angular_velocity_world;
    for joint in &mut state.linkage.joints {
        joint.velocity = -joint.velocity;
    }
}
