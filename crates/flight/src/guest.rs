//! What a guest's own controller can command, at three levels.

use crate::{Setpoint, Vehicle};
use lodestone_physics::Wrench;
use serde::{Deserialize, Serialize};

/// In newtons, or newton-metres. Any more is surely a mistake.
const MAX_WRENCH: f64 = 1e6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GuestInput {
    /// It is carried forward from `when_s`, or with none, from its arrival.
    Setpoint {
        setpoint: Setpoint,
        when_s: Option<f64>,
    },
    /// In body axes, about the centre of mass.
    Wrench(Wrench),
    /// With no speeds, the impellers keep the flight mode's.
    Nozzles {
        speeds_rad_s: Vec<f64>,
        flaps: Vec<u8>,
    },
}

impl GuestInput {
    /// The error says why this vehicle cannot take it.
    pub fn check(&self, vehicle: &Vehicle) -> Result<(), String> {
        let (count, modules) = (vehicle.propulsion().count(), vehicle.fans.modules.len());
        match self {
            Self::Setpoint { setpoint, .. } => setpoint.check(),
            Self::Wrench(Wrench { force, torque })
                if force
                    .iter()
                    .chain(torque)
                    .all(|part| part.abs() <= MAX_WRENCH) =>
            {
                Ok(())
            }
            Self::Wrench(_) => Err(format!("a wrench must be numbers within ±{MAX_WRENCH}")),
            Self::Nozzles { flaps, .. } if flaps.len() != count => Err(format!(
                "this vehicle has {count} nozzles or thrusters, but {} positions were given",
                flaps.len()
            )),
            Self::Nozzles { speeds_rad_s, .. } if ![0, modules].contains(&speeds_rad_s.len()) => {
                Err(format!(
                    "this vehicle has {modules} impellers, but {} speeds were given",
                    speeds_rad_s.len()
                ))
            }
            Self::Nozzles { speeds_rad_s, .. }
                if speeds_rad_s
                    .iter()
                    .all(|speed| speed.is_finite() && *speed >= 0.0) =>
            {
                Ok(())
            }
            Self::Nozzles { .. } => Err("an impeller's speed must be a number from 0 up".into()),
        }
    }
}
