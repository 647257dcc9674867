//! The pose and the velocity with which a body's root link starts.

use super::{BodyDraft, Part};
use crate::checks::refuse;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{self, between};
use lodestone_physics::orbit::OrbitState;
use lodestone_physics::{Pose, Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// Where a body starts, and how it moves then.
#[derive(Deserialize, JsonSchema)]
pub struct InitialStateKeys {
    /// The position of the root link's origin in the world, in m.
    position_m: [f64; 3],
    /// The orientation of the root link in the world, as x, y, z, w.
    orientation: [f64; 4],
    /// A further roll, pitch and yaw, in degrees. The body turns about its z, y and x in turn.
    rpy_deg: [f64; 3],
    /// The velocity of the root link's origin in world axes, in m/s.
    velocity_m_s: [f64; 3],
    /// The angular velocity in body axes, in rad/s.
    body_rate_rad_s: [f64; 3],
    /// The position and the velocity relative to the Earth at the orbit's epoch, in place of
    /// `position_m` and `velocity_m_s`.
    orbit_state: Option<OrbitState>,
}

impl Part for InitialStateKeys {
    fn defaults() -> Value {
        json!({
            "position_m": [0, 0, 0], "orientation": [0, 0, 0, 1], "rpy_deg": [0, 0, 0],
            "velocity_m_s": [0, 0, 0], "body_rate_rad_s": [0, 0, 0],
        })
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let is_fixed = draft.body.mechanism.fixed;
        check_rate("velocity_m_s", self.velocity_m_s, is_fixed)?;
        check_rate("body_rate_rad_s", self.body_rate_rad_s, is_fixed)?;

        draft.body.start.rpy_deg = self.rpy_deg.into();
        let mut pose = self.pose()?;
        let mut velocity_m_s = self.velocity_m_s.into();
        if let Some(orbit_state) = &self.orbit_state {
            [pose.translation.vector, velocity_m_s] = self
                .state_in_world(orbit_state, draft)
                .at_key("orbit_state")?;
        }
        let state = &mut draft.body.start.state;
        state.pose = pose * draft.urdf.start;
        state.velocity_world = velocity_m_s;
        state.angular_velocity_world = state.pose.rotation * Vec3::from(self.body_rate_rad_s);

        let is_in_plane = check::is_in_plane(state.velocity_world, state.angular_velocity_world);
        if draft.world.settings.environment.air_bearing && !is_in_plane {
            let cause = "on an air bearing a body moves along x and y, and turns about z";
            return refuse("", cause);
        }
        Ok(())
    }
}

impl InitialStateKeys {
    fn state_in_world(&self, state: &OrbitState, draft: &BodyDraft) -> Result<[Vec3; 2], KeyError> {
        let Some(track) = draft.world.settings.environment.track() else {
            return refuse("", "this needs `world: orbit`");
        };
        if self.position_m != [0.0; 3] || self.velocity_m_s != [0.0; 3] {
            refuse("", "give this, or position_m and velocity_m_s")
        } else if draft.body.mechanism.fixed {
            refuse(
                "",
                "a fixed body stays where it is in the world, and has no orbit of its own",
            )
        } else if !draft.builder.is_at_start {
            refuse(
                "",
                "this is a state at the epoch, so a body that is spawned takes position_m and velocity_m_s",
            )
        } else {
            track.state_in_world(state).at_key("")
        }
    }

    fn pose(&self) -> Result<Pose, KeyError> {
        let mut rotation = check::unit_quaternion(self.orientation).at_key("orientation")?;
        if self.rpy_deg != [0.0; 3] {
            for angle_deg in self.rpy_deg {
                between("rpy_deg", angle_deg, -360.0, 360.0)?;
            }
            let [roll, pitch, yaw] = self.rpy_deg.map(f64::to_radians);
            rotation *= Quat::from_euler_angles(roll, pitch, yaw);
        }
        let position = check::position("position_m", self.position_m.into())?;
        Ok(Pose::from_parts(position.into(), rotation))
    }
}

fn check_rate(key: &str, rate: [f64; 3], is_fixed: bool) -> Result<(), KeyError> {
    if is_fixed && rate != [0.0; 3] {
        return refuse(key, "a fixed body cannot move");
    }
    for component in rate {
        between(key, component, -1e5, 1e5)?;
    }
    Ok(())
}
