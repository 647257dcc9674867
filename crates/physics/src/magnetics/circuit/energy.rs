//! The account of the energy that passes through a body's coils, and its battery.

use serde::{Deserialize, Serialize};

/// The energies of one body's coils over a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CoilEnergies {
    /// The energy that the drivers supplied.
    pub supplied_j: f64,
    /// The energy that was lost as heat.
    pub heat_j: f64,
    /// The energy that was delivered to loads.
    pub delivered_j: f64,
    /// The work that was done against the back-EMF of motion.
    pub back_emf_j: f64,
    /// The energy in the capacitors and the field at the end. Each coil has half of what it shares
    /// with another.
    pub stored_j: f64,
}

/// The battery that supplies a body's coils.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BatteryState {
    /// The energy that the battery holds when it is full.
    pub capacity_j: f64,
    /// The energy that the battery holds now.
    pub charge_j: f64,
}

/// The running account of one body's electrical energy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EnergyAccount {
    /// The energies since the run began.
    pub totals: CoilEnergies,
    /// The body's battery, or `None` if its supply never runs out.
    pub battery: Option<BatteryState>,
}

impl EnergyAccount {
    /// Adds the energies of a stretch of time to the totals, and to the battery. A full battery
    /// sheds what it is given.
    pub fn record(&mut self, energies: &CoilEnergies) {
        self.totals.supplied_j += energies.supplied_j;
        self.totals.heat_j += energies.heat_j;
        self.totals.delivered_j += energies.delivered_j;
        self.totals.back_emf_j += energies.back_emf_j;
        self.totals.stored_j = energies.stored_j;
        if let Some(battery) = &mut self.battery {
            let charge_j = battery.charge_j + energies.delivered_j - energies.supplied_j;
            battery.charge_j = charge_j.clamp(0.0, battery.capacity_j);
        }
    }
}
