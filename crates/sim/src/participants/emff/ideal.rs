//! Coils with `emff.circuits` off: each carries the current asked for at once, as far as its supply allows.
//!
//! A coil's `circuit` still limits its current by the supply's voltage, and its resistance still drains the battery.

use super::{CoilReading, EmffReport, Interval, Power};
use lodestone_model::{Body, MountedCoil};
use lodestone_physics::magnetics::circuit::{Account, Energies};
use lodestone_physics::magnetics::{Drive, Tone};

/// Enough to find the instant at which a battery runs flat to rounding.
const BISECTIONS: u32 = 50;

/// What a driver is told, with the current clipped to the coil's `max_current_a`.
pub fn clipped(commanded: &Drive, coil: &MountedCoil) -> CoilReading {
    let most_a = coil.max_current_a.unwrap_or(f64::INFINITY);
    let carried = Drive {
        current_a: commanded.current_a.clamp(-most_a, most_a),
        ..*commanded
    };
    CoilReading {
        commanded: *commanded,
        carried,
        voltage_v: 0.0,
        is_limited: carried != *commanded,
    }
}

/// Limits the readings by the body's supply, and draws a tick's energy from its battery if it has one.
pub fn supply(body: &Body, account: &mut Account, now: &Interval, report: &mut EmffReport) {
    let is_flat = account
        .battery
        .is_some_and(|battery| battery.charge_j == 0.0);
    for (reading, coil) in report.coils.iter_mut().zip(&body.coils) {
        // Circuits were turned off after it was given its load.
        reading.is_limited |= reading.carried.is_loaded();
        let Some(circuit) = &coil.circuit else {
            continue;
        };
        let most_v = if is_flat {
            0.0
        } else {
            circuit.max_voltage_v.unwrap_or(f64::INFINITY)
        };
        let wanted_v = reading.carried.current_a.abs()
            * circuit.volts_per_ampere(reading.carried.frequency_hz);
        reading.voltage_v = wanted_v.min(most_v);
        if wanted_v > most_v {
            reading.carried.current_a *= most_v / wanted_v;
            reading.is_limited = true;
        }
    }
    let Some(battery) = account.battery else {
        return;
    };
    let heat_within_j = |duration_s: f64| {
        let watts = |(reading, coil): (&CoilReading, &MountedCoil)| {
            let current: Tone = reading.carried.tone();
            let resistance_ohm = coil
                .circuit
                .as_ref()
                .map_or(0.0, |circuit| circuit.resistance_ohm);
            resistance_ohm
                * now
                    .averaging
                    .mean_product(&current, &current, now.from_s, duration_s)
        };
        duration_s * report.coils.iter().zip(&body.coils).map(watts).sum::<f64>()
    };
    let mut heat_j = heat_within_j(now.step_s);
    if heat_j > battery.charge_j {
        heat_j = battery.charge_j;
        let (mut charged_s, mut flat_s) = (0.0, now.step_s);
        for _ in 0..BISECTIONS {
            let middle_s = 0.5 * (charged_s + flat_s);
            if heat_within_j(middle_s) > heat_j {
                flat_s = middle_s
            } else {
                charged_s = middle_s
            }
        }
        report.runs_flat_after_s = Some(charged_s);
    }
    let flowed = Energies {
        supplied_j: heat_j,
        heat_j,
        ..Energies::default()
    };
    report.power = Some(Power::new(account, &flowed, 0.0, now.step_s));
    account.book(&flowed);
}
