//! Coils with `emff.circuits` off: each carries the current that is asked for at once, as far as
//! its supply allows.
//!
//! A coil's `circuit` still limits its current by the supply's voltage, and its resistance still
//! drains the battery.

use super::{AnswerInterval, CoilPower, CoilReading, EmffReport};
use lodestone_model::{Body, MountedCoil};
use lodestone_physics::magnetics::CoilDrive;
use lodestone_physics::magnetics::circuit::{CoilEnergies, EnergyAccount};

/// Enough bisections to find the instant at which a battery runs out, to rounding.
const BISECTIONS: u32 = 50;

/// Returns the reading of a coil that carries the commanded current, up to its `max_current_a`.
pub fn clip_current(commanded: &CoilDrive, coil: &MountedCoil) -> CoilReading {
    let mut carried = commanded.clone();
    let is_limited = carried.limit_to(coil.max_current_a.unwrap_or(f64::INFINITY));
    CoilReading {
        commanded: commanded.clone(),
        carried,
        mean_current_a: 0.0,
        voltage_v: 0.0,
        is_limited,
    }
}

/// Finds the voltage of each of a body's coils, and lowers any current that needs too much.
pub fn limit_by_supply(body: &Body, account: &EnergyAccount, readings: &mut [CoilReading]) {
    let charge_j = account.battery.map(|battery| battery.charge_j);
    for (reading, coil) in readings.iter_mut().zip(&body.coils) {
        // A coil can have a load here if circuits were turned off after it was given one.
        reading.is_limited |= reading.carried.is_loaded();
        let Some(circuit) = &coil.circuit else {
            continue;
        };
        let max_v = if charge_j == Some(0.0) {
            0.0
        } else {
            circuit.max_voltage_v.unwrap_or(f64::INFINITY)
        };
        let carried = &mut reading.carried;
        let wanted_v = circuit.peak_voltage_v(carried);
        reading.voltage_v = wanted_v.min(max_v);
        if wanted_v > max_v {
            for tone in &mut carried.tones {
                tone.current_a *= max_v / wanted_v;
            }
            reading.is_limited = true;
        }
    }
}

/// Counts the heat of a body's coils over the interval, and draws it from its battery. That is done
/// for a body that has a battery, and for one that is in orbit and has a circuit.
pub fn account_for_heat(
    body: &Body,
    account: &mut EnergyAccount,
    interval: &AnswerInterval,
    report: &mut EmffReport,
) {
    let is_satellite =
        report.sunlight.is_some() && body.coils.iter().any(|coil| coil.circuit.is_some());
    if account.battery.is_none() && !is_satellite {
        return;
    }
    let charge_j = account
        .battery
        .map_or(f64::INFINITY, |battery| battery.charge_j);
    let heat_within_j = |duration_s: f64| {
        let averaging = &interval.averaging;
        let mut heat_w = 0.0;
        for (reading, coil) in report.coils.iter().zip(&body.coils) {
            if let Some(circuit) = &coil.circuit {
                let tones = reading.carried.live_tones();
                let mean_square =
                    averaging.mean_of_sums(&tones, &tones, interval.from_s, duration_s);
                heat_w += circuit.resistance_ohm * mean_square;
            }
        }
        duration_s * heat_w
    };
    let mut heat_j = heat_within_j(interval.step_s);
    if heat_j > charge_j {
        heat_j = charge_j;
        let mut charged_s = 0.0;
        let mut empty_s = interval.step_s;
        for _ in 0..BISECTIONS {
            let middle_s = 0.5 * (charged_s + empty_s);
            if heat_within_j(middle_s) > heat_j {
                empty_s = middle_s;
            } else {
                charged_s = middle_s;
            }
        }
        report.runs_flat_after_s = Some(charged_s);
    }
    let flowed = CoilEnergies {
        supplied_j: heat_j,
        heat_j,
        ..CoilEnergies::default()
    };
    report.power = Some(CoilPower::new(account, &flowed, 0.0, interval.step_s));
    account.record(&flowed);
}
