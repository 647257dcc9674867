//! A mode's current after a step of time, from the flux that it has had meanwhile.
//!
//! At the angular frequency ω, the phasors of the current x and of the outside flux Φ follow
//!
//! ```text
//! x′ + (1/τ + iω)·x = −(Φ′ + iω·Φ)
//! ```
//!
//! Over a step, Φ is taken to be a polynomial in time, for which this has a closed form. So no mode
//! is too fast for any step, and the integrator need not carry hundreds of stiff states.

use crate::magnetics::averaging::Phasor;
use serde::{Deserialize, Serialize};

/// Below this size of an exponent, its integrals come from their series.
const SMALL_EXPONENT: f64 = 0.25;

/// One mode at one frequency, at the start of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModeHistory {
    /// The mode's current.
    pub current_a: Phasor,
    /// The flux through it of everything else.
    pub flux_wb: Phasor,
    /// The rate at which motion changes that flux.
    #[serde(skip)]
    pub flux_rate_v: Phasor,
}

/// What is known of how the flux changes.
#[derive(Clone, Copy, PartialEq)]
pub enum FluxModel {
    /// Motion is the only cause, so the flux is the cubic that has both ends' values and rates.
    MotionAlone,
    /// Other currents change too. What motion does not explain is spread evenly over the step.
    WithOtherChanges,
}

/// A mode's current at the end of a step, as a function of its flux then.
#[derive(Clone, Copy)]
pub struct ModeResponse {
    with_no_flux_a: Phasor,
    a_per_wb: Phasor,
    a_per_v: Phasor,
}

impl ModeResponse {
    /// Returns the response after `step_s`. `rotation` is e^(−iω·step).
    #[inline]
    pub fn new(
        start: &ModeHistory,
        decay_per_s: f64,
        (omega, rotation): (f64, Phasor),
        step_s: f64,
        model: FluxModel,
    ) -> Self {
        let exponent = Phasor::new(-decay_per_s * step_s, -omega * step_s);
        let decay = rotation * exponent.re.exp();
        let integrals = power_integrals(exponent, decay);
        let turn = Phasor::new(0.0, omega * step_s);
        // The flux's term in (t/step)ⁿ takes this much from the current.
        let weight = |power: usize| integrals[power - 1] * power as f64 + turn * integrals[power];
        let [linear, quadratic, cubic] = [weight(1), weight(2), weight(3)];
        let [by_change, by_first_rate, by_last_rate] = match model {
            FluxModel::MotionAlone => [
                quadratic * 3.0 - cubic * 2.0,
                linear - quadratic * 2.0 + cubic,
                cubic - quadratic,
            ],
            FluxModel::WithOtherChanges => [
                linear,
                (linear - quadratic) * 0.5,
                (quadratic - linear) * 0.5,
            ],
        };
        Self {
            with_no_flux_a: decay * start.current_a
                + (by_change - turn * integrals[0]) * start.flux_wb
                - by_first_rate * start.flux_rate_v * step_s,
            a_per_wb: by_change,
            a_per_v: by_last_rate * step_s,
        }
    }

    /// Returns the current, for the flux and its rate at the end of the step.
    #[inline]
    pub fn current_a(&self, flux_wb: Phasor, flux_rate_v: Phasor) -> Phasor {
        self.with_no_flux_a - self.a_per_wb * flux_wb - self.a_per_v * flux_rate_v
    }

    /// Returns the share of a steady flux that a mode's current cancels: iω/(1/τ + iω).
    pub fn steady_share(decay_per_s: f64, omega: f64) -> Phasor {
        Phasor::new(0.0, omega) / Phasor::new(decay_per_s, omega)
    }
}

/// Returns the integrals of e^(z·(1 − u))·uⁿ from 0 to 1, for n from 0 to 3. `decay` is e^z.
#[inline]
fn power_integrals(z: Phasor, decay: Phasor) -> [Phasor; 4] {
    let mut integrals = [Phasor::default(); 4];
    if z.norm_sqr() > SMALL_EXPONENT * SMALL_EXPONENT {
        let per_z = z.inv();
        integrals[0] = (decay - 1.0) * per_z;
        for power in 1..4 {
            integrals[power] = (integrals[power - 1] * power as f64 - 1.0) * per_z;
        }
        return integrals;
    }
    // Run downward, the same recurrence sums the series.
    let mut integral = Phasor::default();
    for power in (0..13).rev() {
        integral = (z * integral + 1.0) / (power + 1) as f64;
        if let Some(slot) = integrals.get_mut(power) {
            *slot = integral;
        }
    }
    integrals
}
