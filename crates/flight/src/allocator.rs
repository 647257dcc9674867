//! Turns a wrench into flap commands.

use lodestone_physics::fans::{FanModule, Fans};
use lodestone_physics::{Vec3, Wrench};
use nalgebra::{Matrix6, Vector6};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocator {
    /// The pseudo-inverse, a row per nozzle: thrust per unit of force and of torque.
    rows: Vec<Wrench>,
    /// Parallel nozzles, whose equal thrusts cancel.
    groups: Vec<Vec<usize>>,
}

impl Allocator {
    /// For wrenches about `com`. The error says why these nozzles cannot control a body.
    pub fn new(fans: &Fans, com: Vec3) -> Result<Self, String> {
        let loads: Vec<Wrench> = fans.nozzles().map(|nozzle| nozzle.unit_wrench(com)).collect();
        let column = |load: &Wrench| Vector6::from_iterator(load.force.iter().chain(&load.torque).copied());
        let gram: Matrix6<f64> = loads.iter().map(|load| column(load) * column(load).transpose()).sum();
        let factors = gram.cholesky().filter(|factors| factors.l().diagonal().min() > 1e-6);
        let factors = factors.ok_or("the nozzles cannot give every force and torque")?;
        let rows = loads.iter().map(|load| factors.solve(&column(load)));
        let rows =
            rows.map(|row| Wrench { force: row.fixed_rows::<3>(0).into(), torque: row.fixed_rows::<3>(3).into() });

        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (index, load) in loads.iter().enumerate() {
            match groups.iter_mut().find(|group| loads[group[0]].force.cross(&load.force).norm() < 1e-9) {
                Some(group) => group.push(index),
                None => groups.push(vec![index]),
            }
        }
        for group in &groups {
            if group.iter().map(|&index| column(&loads[index])).sum::<Vector6<f64>>().norm() > 1e-6 {
                let numbers: Vec<usize> = group.iter().map(|index| index + 1).collect();
                return Err(format!("equal thrusts on the parallel nozzles {numbers:?} must cancel, but do not"));
            }
        }
        Ok(Self { rows: rows.collect(), groups })
    }

    /// Flaps for `wrench`, or for as much of it as the fans can give in the same direction.
    pub fn flaps(&self, fans: &Fans, speeds_rad_s: &[f64], wrench: &Wrench) -> Vec<u8> {
        let thrusts = self.thrusts(wrench);
        let pressures = |scale| pressures(fans, speeds_rad_s, &thrusts, scale);
        let scale = if pressures(1.0).is_some() { 1.0 } else { capacity(fans, speeds_rad_s, &thrusts) };
        let Some(pressures) = pressures(scale) else { return vec![0; thrusts.len()] };
        let nozzles = fans.modules.iter().zip(pressures);
        let nozzles =
            nozzles.flat_map(|(module, pressure)| module.nozzles.iter().map(move |nozzle| (nozzle, pressure)));
        let flaps = nozzles.zip(&thrusts).map(|((nozzle, pressure), thrust)| {
            let area = scale * thrust / (2.0 * nozzle.discharge_coefficient.powi(2) * pressure);
            (255.0 * fans.opening(nozzle, area)).round() as u8
        });
        flaps.collect()
    }

    /// How many times `wrench` the fans can give.
    pub fn capacity(&self, fans: &Fans, speeds_rad_s: &[f64], wrench: &Wrench) -> f64 {
        capacity(fans, speeds_rad_s, &self.thrusts(wrench))
    }

    /// A nozzle can only push, so each group is raised until its least thrust is zero.
    fn thrusts(&self, wrench: &Wrench) -> Vec<f64> {
        let mut thrusts: Vec<f64> =
            self.rows.iter().map(|row| row.force.dot(&wrench.force) + row.torque.dot(&wrench.torque)).collect();
        for group in &self.groups {
            let least = group.iter().map(|&index| thrusts[index]).fold(f64::INFINITY, f64::min);
            group.iter().for_each(|&index| thrusts[index] -= least);
        }
        thrusts
    }
}

fn capacity(fans: &Fans, speeds_rad_s: &[f64], thrusts: &[f64]) -> f64 {
    let greatest = thrusts.iter().copied().fold(0.0, f64::max);
    if greatest == 0.0 {
        return f64::INFINITY;
    }
    // No nozzle gives more than it would fully open at the highest pressure there is.
    let top_speed = speeds_rad_s.iter().copied().fold(0.0, f64::max);
    let top_area = fans.nozzles().map(|nozzle| fans.area(nozzle, 1.0)).fold(0.0, f64::max);
    let top_thrust = 2.0 * top_area * fans.pressure_scale(top_speed) * fans.pressure_coefficient(0.0);
    let (mut within, mut beyond) = (0.0, top_thrust / greatest);
    for _ in 0..18 {
        let middle = 0.5 * (within + beyond);
        match pressures(fans, speeds_rad_s, thrusts, middle) {
            Some(_) => within = middle,
            None => beyond = middle,
        }
    }
    within
}

/// Each module's pressure when its nozzles give `scale` times `thrusts`; `None` if they cannot.
fn pressures(fans: &Fans, speeds_rad_s: &[f64], mut thrusts: &[f64], scale: f64) -> Option<Vec<f64>> {
    let of_module = |(module, &speed): (&FanModule, &f64)| {
        let own = module.nozzles.iter().zip(thrusts.split_off(..module.nozzles.len())?);
        // Σ Cd·A·Δp.
        let demand: f64 =
            own.clone().map(|(nozzle, thrust)| scale * thrust / (2.0 * nozzle.discharge_coefficient)).sum();
        let area = effective_area(fans, module.leak_area_m2, demand / fans.pressure_scale(speed))?;
        let pressure = fans.pressure_scale(speed) * fans.pressure_coefficient(area);
        let fits = own.into_iter().all(|(nozzle, thrust)| {
            scale * thrust <= 2.0 * nozzle.discharge_coefficient.powi(2) * fans.area(nozzle, 1.0) * pressure
        });
        fits.then_some(pressure)
    };
    fans.modules.iter().zip(speeds_rad_s).map(of_module).collect()
}

/// The least S with (S − leak)·Cp(S) = `demand`. On each straight piece of Cp that is a quadratic.
fn effective_area(fans: &Fans, leak_m2: f64, demand: f64) -> Option<f64> {
    fans.pressure_curve.windows(2).filter(|piece| piece[1][0] > leak_m2).find_map(|piece| {
        let slope = (piece[1][1] - piece[0][1]) / (piece[1][0] - piece[0][0]);
        let at_leak = piece[0][1] + slope * (leak_m2 - piece[0][0]);
        let area = leak_m2 + 2.0 * demand / (at_leak + (at_leak * at_leak + 4.0 * slope * demand).sqrt());
        (area <= piece[1][0]).then_some(area)
    })
}
