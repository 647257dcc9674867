//! A manipulator: joints that are commanded together, by the motion of their tip.

use super::{BodyDraft, Part};
use crate::checks::{index_of, optional, refuse};
use lodestone_flight::Manipulator;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::positive;
use lodestone_model::{Body, find_axis, find_frame};
use schemars::JsonSchema;
use serde::Deserialize;

/// The manipulator of a body that has joints.
#[derive(Deserialize, JsonSchema)]
pub struct ManipulatorKeys {
    /// A set of joints that a script's `manipulator` lines command by the motion of their tip.
    manipulator: Option<ManipulatorSpec>,
}

/// A set of joints that is commanded by the motion of its tip.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ManipulatorSpec {
    /// The names of the joints, from 1 to 20 of them.
    joints: Vec<String>,
    /// The link whose motion is commanded.
    tip: String,
    /// The input that engages the joints' brakes.
    brakes: Option<String>,
    /// The greatest speed of the tip, in m/s.
    max_speed_m_s: f64,
    /// The greatest rate of any joint, in rad/s.
    max_rate_rad_s: f64,
    /// The joints' goals wait while a joint lags by more than this, in rad. The default is 0.1.
    max_lag_rad: Option<f64>,
}

impl Part for ManipulatorKeys {
    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        if let Some(spec) = &self.manipulator {
            let manipulator = spec.manipulator(&draft.body).at_key("manipulator")?;
            draft.body.manipulator = Some(manipulator);
        }
        Ok(())
    }
}

impl ManipulatorSpec {
    fn manipulator(&self, body: &Body) -> Result<Manipulator, KeyError> {
        if !(1..=20).contains(&self.joints.len()) {
            return refuse("joints", "a manipulator has from 1 to 20 joints");
        }
        let tip = &body.frames[find_frame(&body.frames, &self.tip).at_key("tip")?];
        let mut axes = Vec::new();
        for name in &self.joints {
            axes.push(find_axis(&body.mechanism, name).at_key("joints")?);
        }
        Ok(Manipulator {
            axes,
            tip: (tip.link, tip.link_from_frame),
            brakes: optional("brakes", self.brakes.as_ref(), |key, name| {
                index_of("input", name, &body.mechanism.linkage.inputs).at_key(key)
            })?,
            max_speed_m_s: positive("max_speed_m_s", self.max_speed_m_s)?,
            max_rate_rad_s: positive("max_rate_rad_s", self.max_rate_rad_s)?,
            max_lag_rad: positive("max_lag_rad", self.max_lag_rad.unwrap_or(0.1))?,
        })
    }
}
