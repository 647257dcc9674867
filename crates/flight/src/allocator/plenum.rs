//! From thrusts to openings, given that the nozzles of a module share its pressure.

use lodestone_physics::Propulsion;
use lodestone_physics::fans::{ByNozzle, FanModule, Fans};

/// For `scale` times `thrusts`; `None` if they cannot be given.
pub fn openings(
    Propulsion { fans, thrusters }: Propulsion,
    speeds_rad_s: &[f64],
    thrusts: &[f64],
    scale: f64,
) -> Option<ByNozzle> {
    let (flaps, mut all) = (fans.flaps(), ByNozzle::new());
    for (module, pressure) in
        fans.modules
            .iter()
            .zip(pressures(fans, speeds_rad_s, thrusts, scale)?)
    {
        for (nozzle, thrust) in module.nozzles.iter().zip(&thrusts[all.len()..]) {
            all.push(flaps.opening(
                scale * thrust
                    / (2.0 * nozzle.discharge_coefficient.powi(2) * nozzle.width_m * pressure),
            ));
        }
    }
    for (thruster, thrust) in thrusters.iter().zip(&thrusts[all.len()..]) {
        all.push(Some(scale * thrust / thruster.thrust_n).filter(|valve| *valve <= 1.0 + 1e-9)?);
    }
    Some(all)
}

/// How many times `thrusts` can be given.
pub fn capacity(
    Propulsion { fans, thrusters }: Propulsion,
    speeds_rad_s: &[f64],
    thrusts: &[f64],
) -> f64 {
    let (of_nozzles, of_thrusters) = thrusts.split_at(thrusts.len() - thrusters.len());
    let limits = thrusters
        .iter()
        .zip(of_thrusters)
        .map(|(thruster, thrust)| thruster.thrust_n / thrust.abs());
    limits.fold(fan_capacity(fans, speeds_rad_s, of_nozzles), f64::min)
}

fn fan_capacity(fans: &Fans, speeds_rad_s: &[f64], thrusts: &[f64]) -> f64 {
    let greatest = thrusts.iter().copied().fold(0.0, f64::max);
    if greatest == 0.0 {
        return f64::INFINITY;
    }
    // No nozzle gives more than it would fully open at the highest pressure there is.
    let top_speed = speeds_rad_s.iter().copied().fold(0.0, f64::max);
    let top_area = fans
        .nozzles()
        .map(|nozzle| nozzle.width_m)
        .fold(0.0, f64::max)
        * fans.flaps().gap_m(1.0);
    let top_thrust =
        2.0 * top_area * fans.pressure_scale(top_speed) * fans.pressure_coefficient(0.0);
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
fn pressures(
    fans: &Fans,
    speeds_rad_s: &[f64],
    mut thrusts: &[f64],
    scale: f64,
) -> Option<ByNozzle> {
    let full_gap_m = fans.flaps().gap_m(1.0);
    let of_module = |(module, &speed): (&FanModule, &f64)| {
        let own = module
            .nozzles
            .iter()
            .zip(thrusts.split_off(..module.nozzles.len())?);
        // Σ Cd·A·Δp.
        let demand: f64 = own
            .clone()
            .map(|(nozzle, thrust)| scale * thrust / (2.0 * nozzle.discharge_coefficient))
            .sum();
        let area = effective_area(
            fans,
            module.leak_area_m2,
            demand / fans.pressure_scale(speed),
        )?;
        let pressure = fans.pressure_scale(speed) * fans.pressure_coefficient(area);
        let fits = own.into_iter().all(|(nozzle, thrust)| {
            scale * thrust
                <= 2.0
                    * nozzle.discharge_coefficient.powi(2)
                    * nozzle.width_m
                    * full_gap_m
                    * pressure
        });
        fits.then_some(pressure)
    };
    fans.modules
        .iter()
        .zip(speeds_rad_s)
        .map(of_module)
        .collect()
}

/// The least S with (S − leak)·Cp(S) = `demand`. On each straight piece of Cp that is a quadratic.
fn effective_area(fans: &Fans, leak_m2: f64, demand: f64) -> Option<f64> {
    fans.pressure_curve
        .windows(2)
        .filter(|piece| piece[1][0] > leak_m2)
        .find_map(|piece| {
            let slope = (piece[1][1] - piece[0][1]) / (piece[1][0] - piece[0][0]);
            let at_leak = piece[0][1] + slope * (leak_m2 - piece[0][0]);
            let area = leak_m2
                + 2.0 * demand / (at_leak + (at_leak * at_leak + 4.0 * slope * demand).sqrt());
            (area <= piece[1][0]).then_some(area)
        })
}
