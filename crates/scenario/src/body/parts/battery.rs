//! The battery that a body's coils draw on and charge.

use super::{BodyDraft, Part};
use crate::checks::refuse;
use lodestone_input::KeyError;
use lodestone_model::Battery;
use lodestone_model::check::{between, positive};
use schemars::JsonSchema;
use serde::Deserialize;

/// The battery of a body whose coils all have a `circuit`.
#[derive(Deserialize, JsonSchema)]
pub struct BatteryKeys {
    /// A battery, which feeds the coils' drivers and stores what the coils and solar cells receive.
    battery: Option<BatterySpec>,
}

/// A battery, which stores energy for a body's coils.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BatterySpec {
    /// The energy of the full battery, in J.
    capacity_j: f64,
    /// The energy in the battery at the start, in J.
    charge_j: f64,
    /// The steady power that all but the coils draws from the battery, in W.
    #[serde(default)]
    load_w: f64,
}

impl Part for BatteryKeys {
    fn build(&self, draft: &mut BodyDraft) -> Result<(), KeyError> {
        let Some(spec) = &self.battery else {
            return Ok(());
        };
        let coils = &draft.body.coils;
        let has_cells = draft.body.panels.iter().any(|panel| panel.efficiency > 0.0);
        if coils.is_empty() && !has_cells && spec.load_w == 0.0 {
            let cause =
                "only coils, solar cells and a load_w use a battery, and this body has none";
            return refuse("battery", cause);
        }
        if let Some(index) = coils.iter().position(|coil| coil.circuit.is_none()) {
            let cause = format!(
                "coil {index} needs its `circuit`, whose resistance says how fast it drains the battery"
            );
            return refuse("battery", cause);
        }
        draft.body.battery = Some(Battery {
            capacity_j: positive("battery.capacity_j", spec.capacity_j)?,
            charge_j: between("battery.charge_j", spec.charge_j, 0.0, spec.capacity_j)?,
            load_w: between("battery.load_w", spec.load_w, 0.0, 1e9)?,
        });
        Ok(())
    }
}
