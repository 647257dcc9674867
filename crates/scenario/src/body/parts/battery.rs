//! The battery that a body's coils draw on and charge.

use super::{BodyDraft, Part};
use crate::checks::refuse;
use lodestone_input::Fault;
use lodestone_model::Battery;
use lodestone_model::check::{between, positive};
use serde::Deserialize;

/// The battery of a body whose coils all have a `circuit`.
#[derive(Deserialize)]
pub struct BatteryKeys {
    /// A battery, which feeds the coils' drivers and stores what the coils receive.
    battery: Option<Battery>,
}

impl Part for BatteryKeys {
    fn build(&self, draft: &mut BodyDraft) -> Result<(), Fault> {
        let Some(battery) = self.battery else {
            return Ok(());
        };
        let coils = &draft.body.coils;
        if coils.is_empty() {
            let cause = "only coils draw on a battery or charge it, and this body has none";
            return refuse("battery", cause);
        }
        if let Some(index) = coils.iter().position(|coil| coil.circuit.is_none()) {
            let cause = format!(
                "coil {index} needs its `circuit`, whose resistance says how fast it drains the battery"
            );
            return refuse("battery", cause);
        }
        positive("battery.capacity_j", battery.capacity_j)?;
        between(
            "battery.charge_j",
            battery.charge_j,
            0.0,
            battery.capacity_j,
        )?;
        draft.body.devices.battery = Some(battery);
        Ok(())
    }
}
