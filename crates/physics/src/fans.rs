//! Fan propulsion: each module is an impeller that feeds its nozzles through one plenum.

use crate::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// One for each nozzle and thruster. A usual vehicle's need no allocation.
pub type ByNozzle<T = f64> = SmallVec<[T; 16]>;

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

/// A nozzle has two, which meet when shut.
#[derive(Clone, Copy)]
pub struct Flaps {
    length_m: f64,
    shut_rad: f64,
    travel_rad: f64,
    shut_cosine: f64,
}

impl Flaps {
    /// Between them, in metres. The open area is that times the nozzle's width.
    #[inline]
    pub fn gap_m(self, opening: f64) -> f64 {
        if opening == 0.0 {
            0.0
        } else {
            2.0 * self.length_m
                * (self.shut_cosine - (self.shut_rad + opening * self.travel_rad).cos())
        }
    }

    /// The inverse of [`Self::gap_m`].
    #[inline]
    pub fn opening(self, gap_m: f64) -> f64 {
        let cosine = self.shut_cosine - gap_m / (2.0 * self.length_m);
        if gap_m == 0.0 {
            0.0
        } else {
            (cosine.clamp(-1.0, 1.0).acos() - self.shut_rad) / self.travel_rad
        }
    }
}

impl Fans {
    pub fn nozzles(&self) -> impl Iterator<Item = &Nozzle> {
        self.modules.iter().flat_map(|module| &module.nozzles)
    }

    pub fn gear_speed(&self, gear: u8) -> f64 {
        self.gears_rad_s
            .iter()
            .take(gear.into())
            .next_back()
            .copied()
            .unwrap_or(0.0)
    }

    pub(crate) fn gear_speeds(&self, gear: u8) -> Vec<f64> {
        vec![self.gear_speed(gear); self.modules.len()]
    }

    #[inline]
    pub fn flaps(&self) -> Flaps {
        Flaps {
            length_m: self.flap_length_m,
            shut_rad: self.flap_shut_rad,
            travel_rad: self.flap_open_rad - self.flap_shut_rad,
            shut_cosine: self.flap_shut_rad.cos(),
        }
    }

    /// ρω²D², which the pressure coefficient multiplies.
    pub fn pressure_scale(&self, speed_rad_s: f64) -> f64 {
        self.air_density_kg_m3 * (speed_rad_s * self.impeller_diameter_m).powi(2)
    }

    /// Linear between the curve's points, and level beyond its ends.
    pub fn pressure_coefficient(&self, area_m2: f64) -> f64 {
        let curve = &self.pressure_curve;
        let above = curve
            .partition_point(|point| point[0] < area_m2)
            .clamp(1, curve.len() - 1);
        let ([area_0, value_0], [area_1, value_1]) = (curve[above - 1], curve[above]);
        value_0 + (value_1 - value_0) * ((area_m2 - area_0) / (area_1 - area_0)).clamp(0.0, 1.0)
    }

    /// Thrust of every nozzle in newtons: 2·Cd²·A·Δp. Opening one lowers its module's Δp.
    pub fn thrusts(&self, state: &FanState) -> ByNozzle {
        let (flaps, mut all) = (self.flaps(), ByNozzle::new());
        for (module, &speed) in self.modules.iter().zip(&state.speeds_rad_s) {
            let (first, mut effective_area) = (all.len(), module.leak_area_m2);
            for (nozzle, &opening) in module.nozzles.iter().zip(state.openings.iter().skip(first)) {
                let own_area = nozzle.discharge_coefficient * nozzle.width_m * flaps.gap_m(opening);
                effective_area += own_area;
                all.push(2.0 * nozzle.discharge_coefficient * own_area);
            }
            let pressure = self.pressure_scale(speed) * self.pressure_coefficient(effective_area);
            all[first..].iter_mut().for_each(|own| *own *= pressure);
        }
        all
    }

    /// Angular momentum of the impellers, in link axes.
    pub fn spin_momentum(&self, state: &FanState) -> Vec3 {
        let spins = self
            .modules
            .iter()
            .zip(&state.speeds_rad_s)
            .map(|(module, &speed)| module.spin_axis * speed);
        spins.sum::<Vec3>() * self.impeller_inertia_kg_m2
    }
}
