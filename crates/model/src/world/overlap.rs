//! Checks that a body is not put inside another.

use crate::{Body, Settings, World};
use lodestone_input::{InputErrorKind, KeyError};
use lodestone_physics::magnetics::check_wires_clear;
use lodestone_physics::{BodyId, BodyState, with_body_ids};

/// Bodies may start pressed together by this much, as when one rests on the other.
const MAX_START_OVERLAP_M: f64 = 1e-3;
/// An overlap is also refused if its stored energy would part the bodies faster than this.
const MAX_FLING_M_S: f64 = 0.05;
/// A smaller overlap than this is rounding.
const NOTICEABLE_OVERLAP_M: f64 = 1e-7;

impl Settings {
    /// Checks that a `new` body can be put beside an `old` one, each in the given state. Returns a
    /// warning if they would press on each other.
    pub fn check_apart(
        &self,
        (new, new_state): (&Body, &BodyState),
        (old, old_state): (&Body, &BodyState),
    ) -> Result<Option<String>, KeyError> {
        let distance_m = (new_state.position() - old_state.position()).norm();
        if distance_m > 1.01 * (new.bounding_radius_m() + old.bounding_radius_m()) {
            return Ok(None);
        }
        let new_name = &new.name;
        let old_name = &old.name;
        for old_coil in old.placed_coils(old_state) {
            for new_coil in new.placed_coils(new_state) {
                if let Err(cause) = check_wires_clear(&old_coil, &new_coil) {
                    let coils = format!("the coils of '{old_name}' and '{new_name}'");
                    return Err(KeyError::new(
                        "",
                        format!("{coils} cannot lie like this: {cause}"),
                    ));
                }
            }
        }
        if !old.collide || !new.collide || old.mechanism.fixed && new.mechanism.fixed {
            return Ok(None);
        }
        let overlaps = old.mechanism.overlaps(old_state, &new.mechanism, new_state);
        let max_depth_m = overlaps
            .iter()
            .map(|(depth_m, _)| *depth_m)
            .fold(0.0, f64::max);
        if max_depth_m <= NOTICEABLE_OVERLAP_M {
            return Ok(None);
        }

        let law = self.contact_law([old, new]);
        let mut force_n = 0.0;
        let mut stored_j = 0.0;
        for (depth_m, surfaces) in overlaps {
            let material = law.material_between([BodyId(0), BodyId(1)], surfaces);
            force_n += material.normal_force(depth_m, 0.0);
            stored_j += material.stored_energy_j(depth_m);
        }
        let [old_kg, new_kg] = [old, new].map(|body| body.mechanism.mass_kg());
        let reduced_mass_kg = 1.0 / (1.0 / old_kg + 1.0 / new_kg);
        let speed_m_s = (2.0 * stored_j / reduced_mass_kg).sqrt();
        let is_resting = force_n <= 2.0 * old_kg.min(new_kg) * self.environment.gravity_m_s2.norm();

        let depth_mm = max_depth_m * 1e3;
        let excess = if max_depth_m > MAX_START_OVERLAP_M {
            format!("{max_depth_m:.4} m")
        } else if speed_m_s > MAX_FLING_M_S && !is_resting {
            format!("{depth_mm:.4} mm, which would fling them apart at {speed_m_s:.2} m/s")
        } else {
            return Ok(Some(format!(
                "'{new_name}' overlaps '{old_name}' by {depth_mm:.4} mm, \
                 so they start pressed together with about {force_n:.3} N"
            )));
        };
        let cause = format!(
            "'{new_name}' would overlap '{old_name}' by {excess}; \
             move it, or give one `collide: false`"
        );
        Err(KeyError::with_kind(InputErrorKind::Overlap, cause))
    }
}

impl World {
    /// Checks that a `new` body can be added while the others are in `states`. Returns warnings.
    pub fn check_spawn_is_clear<'a>(
        &self,
        new: &Body,
        states: impl IntoIterator<Item = &'a BodyState>,
    ) -> Result<Vec<String>, KeyError> {
        self.check_name_is_free(&new.name)?;
        let mut warnings = Vec::new();
        for old in self.bodies.iter().zip(states) {
            warnings.extend(self.settings.check_apart((new, &new.start.state), old)?);
        }
        Ok(warnings)
    }

    /// Checks that a body can be moved to `state` while the others are in `states`.
    pub fn check_state_is_clear(
        &self,
        body: BodyId,
        state: &BodyState,
        states: &[BodyState],
    ) -> Result<(), KeyError> {
        for (id, other) in with_body_ids(self.bodies.iter().zip(states)) {
            if id != body {
                self.settings
                    .check_apart((&self.bodies[body], state), other)?;
            }
        }
        Ok(())
    }
}
