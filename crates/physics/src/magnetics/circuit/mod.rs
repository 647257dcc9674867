//! Coils as series RLC circuits that induce currents in each other: V = R·I + q/C + d(L·I)/dt.
//!
//! The equations are linear, so each frequency is followed by itself, as RMS phasors in a frame
//! that turns with it. DC is the frequency zero. While the coils move slowly, [`Network::advance`]
//! solves a whole tick in closed form. While they move fast, the plant integrates
//! `NetworkEquations` together with the bodies.

mod branch;
mod closed_form;
mod driver;
mod energy;
mod equations;
mod exponential;
mod network;

pub use branch::{Branch, Circuit, CircuitState};
pub use closed_form::NetworkSolution;
pub use driver::DriverVoltage;
pub use energy::{BatteryState, CoilEnergies, EnergyAccount};
pub(crate) use equations::NetworkEquations;
pub use network::{Induction, Network, Overcoupled, Reaction};
