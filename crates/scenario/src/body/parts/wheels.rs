//! Reaction wheels, and the momentum that they start with.

use super::{BodyDraft, Part};
use crate::checks::refuse;
use lodestone_input::{AtKey, KeyError};
use lodestone_model::check::{between, direction};
use lodestone_physics::{Wheel, WheelState};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_WHEELS: usize = 20;

/// The reaction wheels of a body, of which it may have 20.
#[derive(Deserialize, JsonSchema)]
pub struct WheelKeys {
    /// The reaction wheels, which are all on the root link.
    wheels: Vec<Wheel>,
    /// The angular momentum of each wheel at the start, in N·m·s. The default is none.
    wheel_momentum_n_m_s: Option<Vec<f64>>,
}

impl Part for WheelKeys {
    fn defaults() -> Value {
        json!({"wheels": []})
    }

    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let count = self.wheels.len();
        if count > MAX_WHEELS {
            return refuse("wheels", format!("a body has at most {MAX_WHEELS} wheels"));
        }
        draft.body.wheels = self.wheels.clone();
        for (index, wheel) in draft.body.wheels.iter_mut().enumerate() {
            check_and_normalize(wheel).at_key(&format!("wheels.{index}"))?;
        }

        let key = "wheel_momentum_n_m_s";
        let momenta = self
            .wheel_momentum_n_m_s
            .clone()
            .unwrap_or(vec![0.0; count]);
        if momenta.len() != count {
            let cause = format!("there are {count} wheel(s), but {} value(s)", momenta.len());
            return refuse(key, cause);
        }
        for (wheel, momentum) in self.wheels.iter().zip(momenta) {
            let limit = wheel.max_momentum_n_m_s;
            draft.body.start.state.wheels.push(WheelState {
                momentum_n_m_s: between(key, momentum, -limit, limit)?,
                command_n_m: 0.0,
            });
        }
        Ok(())
    }
}

fn check_and_normalize(wheel: &mut Wheel) -> Result<(), KeyError> {
    wheel.axis = direction("axis", wheel.axis)?;
    between("max_torque_n_m", wheel.max_torque_n_m, 1e-9, 1e6)?;
    between("max_momentum_n_m_s", wheel.max_momentum_n_m_s, 1e-9, 1e6)?;
    Ok(())
}
