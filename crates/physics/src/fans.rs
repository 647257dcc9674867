//! Fan propulsion: each module is an impeller that feeds its nozzles through one plenum.

use crate::Vec3;
use serde::{Deserialize, Serialize};

/// Mounted on a body's root link. The default is none at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fans {
    pub modules: Vec<FanModule>,
    pub air_density_kg_m3: f64,
    pub impeller_diameter_m: f64,
    pub impeller_inertia_kg_m2: f64,
    pub ramp_rad_s2: f64,
    /// Impeller speed of each gear, from gear 1. Gear 0 is off.
    pub gears_rad_s: Vec<f64>,
    pub flap_length_m: f64,
    pub flap_shut_rad: f64,
    pub flap_open_rad: f64,
    pub flap_lag_s: f64,
    /// Pressure coefficient against a module's effective open area (m²), in rising area.
    pub pressure_curve: Vec<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FanModule {
    pub spin_axis: Vec3,
    pub leak_area_m2: f64,
    pub nozzles: Vec<Nozzle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nozzle {
    pub position_m: Vec3,
    pub exhaust: Vec3,
    pub discharge_coefficient: f64,
    pub width_m: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FanState {
    /// One per module.
    pub speeds_rad_s: Vec<f64>,
    /// One per nozzle, module by module, and then one per thruster: from 0 (shut) to 1.
    pub openings: Vec<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FanCommand {
    /// One per module.
    pub speeds_rad_s: Vec<f64>,
    /// One per opening: 0 is shut and 255 fully open.
    pub flaps: Vec<u8>,
}

impl Fans {
    pub fn nozzles(&self) -> impl Iterator<Item = &Nozzle> {
        self.modules.iter().flat_map(|module| &module.nozzles)
    }

    pub fn gear_speed(&self, gear: u8) -> f64 {
        self.gears_rad_s.iter().take(gear.into()).next_back().copied().unwrap_or(0.0)
    }

    pub fn gear_speeds(&self, gear: u8) -> Vec<f64> {
        vec![self.gear_speed(gear); self.modules.len()]
    }

    /// Open area between a nozzle's two flaps, which meet when shut.
    pub fn area(&self, nozzle: &Nozzle, opening: f64) -> f64 {
        if opening == 0.0 {
            return 0.0;
        }
        let angle = self.flap_shut_rad + opening * (self.flap_open_rad - self.flap_shut_rad);
        2.0 * nozzle.width_m * self.flap_length_m * (self.flap_shut_rad.cos() - angle.cos())
    }

    /// The inverse of [`Self::area`].
    pub fn opening(&self, nozzle: &Nozzle, area_m2: f64) -> f64 {
        let cosine = self.flap_shut_rad.cos() - area_m2 / (2.0 * nozzle.width_m * self.flap_length_m);
        (cosine.clamp(-1.0, 1.0).acos() - self.flap_shut_rad) / (self.flap_open_rad - self.flap_shut_rad)
    }

    /// ρω²D², which the pressure coefficient multiplies.
    pub fn pressure_scale(&self, speed_rad_s: f64) -> f64 {
        self.air_density_kg_m3 * (speed_rad_s * self.impeller_diameter_m).powi(2)
    }

    /// Linear between the curve's points, and level beyond its ends.
    pub fn pressure_coefficient(&self, area_m2: f64) -> f64 {
        let curve = &self.pressure_curve;
        let above = curve.partition_point(|point| point[0] < area_m2).clamp(1, curve.len() - 1);
        let ([area_0, value_0], [area_1, value_1]) = (curve[above - 1], curve[above]);
        value_0 + (value_1 - value_0) * ((area_m2 - area_0) / (area_1 - area_0)).clamp(0.0, 1.0)
    }

    /// Thrust of every nozzle in newtons: 2·Cd²·A·Δp. Opening one lowers its module's Δp.
    pub fn thrusts<'a>(&'a self, state: &'a FanState) -> impl Iterator<Item = f64> + 'a {
        let mut openings = &state.openings[..];
        self.modules.iter().zip(&state.speeds_rad_s).flat_map(move |(module, &speed)| {
            let own = module.nozzles.iter().zip(openings.split_off(..module.nozzles.len()).unwrap_or_default());
            let areas = own.map(|(nozzle, &opening)| (nozzle.discharge_coefficient, self.area(nozzle, opening)));
            let effective_area = module.leak_area_m2 + areas.clone().map(|(share, area)| share * area).sum::<f64>();
            let pressure = self.pressure_scale(speed) * self.pressure_coefficient(effective_area);
            areas.map(move |(share, area)| 2.0 * share * share * area * pressure)
        })
    }

    /// Angular momentum of the impellers, in link axes.
    pub fn spin_momentum(&self, state: &FanState) -> Vec3 {
        let spins = self.modules.iter().zip(&state.speeds_rad_s).map(|(module, &speed)| module.spin_axis * speed);
        spins.sum::<Vec3>() * self.impeller_inertia_kg_m2
    }
}
